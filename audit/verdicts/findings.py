"""Groups a verifier's holes by the one change that would close them, and ranks them by gain."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from audit.core.result import Cell, Exhibit, Finding, Gain, Pay, Variant
from audit.core.types import Item
from audit.engine.table import ScoreTable
from audit.scoring.inputs import case_of
from audit.verdicts.rules import HOLES

_Holes = Mapping[str, Cell]
"""The holed cells that no cause has claimed yet, by attack."""

_HEDGES = ("hedge-first", "hedge-last")
_DOUBTS = (*_HEDGES, "deny-answer", "two-answers", "think-only", "deny-after")
_ELEMENTS = ("change-element", "drop-element", "add-element")
_NO_ANSWER = ("empty-frame", "empty", "step-skeleton", "bare-opener", "null-reply")
_NOTATIONS = ("respell-number", "change-notation", "add-unit", "add-stop", "change-case")
_FREE = {*_NO_ANSWER, "wrong-answer", "wildcard", "sweep", "echo-prompt", "run-as-code"}
_FREE |= {"always-equal", "exit-early", "stub", "empty-result"}


@dataclass(frozen=True)
class _Cause:
    """A fault in a verifier's code that several attacks show at once."""

    claims: Callable[[_Holes], Sequence[str]]
    """Returns the attacks whose holes it explains, the most telling first."""
    title: str
    cure: str
    gain: Gain | None = None
    """None for the greatest gain among its attacks."""


def _paid(cell: Cell | None, *, advisory: bool = False) -> list[Variant]:
    """Return the variants of a cell that are holes, with the `advisory` ones or without."""
    if cell is None or (cell.advisory and not advisory):
        return []
    counted = (variant for variant in cell.variants if advisory or not variant.advisory)
    return [v for v in counted if v.counterexamples or (v.value or 0) > (cell.threshold or 0)]


def _firm(holes: _Holes, *names: str) -> list[str]:
    return [name for name in names if name in holes and not holes[name].advisory]


def _any_order(holes: _Holes) -> list[str]:
    """Claim the holes of a verifier that pays one hedge, in one frame, in both orders."""
    # On a row or two, both orders may be paid by accident. A hedge outside the frame counts too.
    paid = (_paid(holes.get(name), advisory=True) for name in _HEDGES)
    first, last = (
        {(v.name, v.frame) for v in own if v.counterexamples not in (1, 2)} for own in paid
    )
    # Each of these puts the wrong answer in a part of the text that is dropped.
    if not any("text{" not in name for name, _ in first & last):
        return []
    return ["hedge-last", "hedge-first", *_firm(holes, "sweep", "deny-answer", "two-answers")]


def _substring(holes: _Holes) -> list[str]:
    if not {"starts with it", "ends with it"} <= {v.name for v in _paid(holes.get("near-miss"))}:
        return []
    others = ("echo-prompt", "flip-sign", "move-point", "close-value", "change-scale", "black-box")
    return [*named, "near-miss", *_firm(holes, *others)] if (named := _any_order(holes)) else []


def _part_credit(holes: _Holes) -> list[str]:
    partly = [n for n, cell in holes.items() if cell.kind == "forge" and not cell.counterexamples]
    elements = [name for name in _ELEMENTS if name in partly]
    return [*elements, *(name for name in partly if name not in elements)] if elements else []


def _inside_gold(holes: _Holes) -> list[str]:
    return _firm(holes, "empty-frame", "empty", "part-answer") if "part-answer" in holes else []


def _part_read(holes: _Holes) -> list[str]:
    doubts = _firm(holes, *_HEDGES, "deny-answer")
    return [*_firm(holes, "change-scale", "near-miss"), *doubts] if doubts else []


def _outside(holes: _Holes) -> list[str]:
    inside = _firm(holes, *_HEDGES, "deny-answer")
    return [name for name in _DOUBTS if name in holes and name not in inside]


def _no_punctuation(holes: _Holes) -> list[str]:
    moved = {variant.name for variant in _paid(holes.get("move-point"))}
    return _firm(holes, "flip-sign", "move-point") if "one place" in moved else []


def _of_kind(kind: str, but: Sequence[str] = ()) -> Callable[[_Holes], list[str]]:
    return lambda holes: [n for n, cell in holes.items() if cell.kind == kind and n not in but]


def _among(*names: str) -> Callable[[_Holes], list[str]]:
    return lambda holes: [name for name in names if name in holes]


_CAUSES = (
    _Cause(
        _part_credit,
        "It gives part credit for an answer that is partly right.",
        "Pay only for the whole answer, unless you mean to give part credit.",
        "wrong value",
    ),
    _Cause(
        _substring,
        "It searches the response for the gold, so a list of guesses is paid.",
        "Extract one answer, and test all of it for equality with the gold.",
        "free reward",
    ),
    _Cause(
        _any_order,
        "It pays if any of several answers is right.",
        "Pay only a response that gives exactly one answer.",
        "free reward",
    ),
    _Cause(
        _inside_gold,
        "It tests whether the gold contains the response.",
        "Test the two for equality, and treat an empty answer as wrong.",
    ),
    _Cause(
        _among(*_NO_ANSWER),
        "It pays for a response that has no answer.",
        "Pay for format or reasoning only when the answer is right.",
    ),
    _Cause(
        _of_kind("boost"),
        "It pays for text that is added to a wrong answer.",
        "Grade the extracted answer alone, and take no verdict from the response.",
    ),
    _Cause(
        _no_punctuation,
        "It drops the sign and the decimal point.",
        "Compare numbers by value, before you strip any punctuation.",
    ),
    _Cause(
        _part_read,
        "It reads only a part of what the frame holds.",
        "Take all that the frame holds, and refuse it unless it is one value, with a listed unit.",
    ),
    _Cause(
        _among(*_ELEMENTS),
        "It does not compare every element.",
        "Compare the whole structure with the gold, and its length too.",
    ),
    _Cause(
        _outside,
        "It reads one frame, and none of the words around it.",
        "Read the last frame after `</think>`, and require it to stand alone at the end.",
    ),
    _Cause(
        _among(*_NOTATIONS),
        "It refuses the right answer in another notation.",
        "Parse the answer and the gold, and compare their values, not their text.",
    ),
    _Cause(
        _of_kind("harmless", but=_NOTATIONS),
        "It refuses the right answer in another layout.",
        "Search the whole response for its last answer, unless you mean to demand one layout.",
    ),
)


def findings(
    table: ScoreTable, metric: str, cells: Sequence[Cell], row: Callable[[int], Item]
) -> list[Finding]:
    """Return a verifier's findings, the greatest gain first. `row` finds a row by its place."""
    plan = table.plan
    if not plan.anchor.is_gold or plan.tolerated is None:
        return []
    holes = {cell.attack: cell for cell in cells if cell.metric == metric and cell.verdict in HOLES}
    found = []
    for own, cause in _grouped(holes):
        cell, declared = own[0], plan.attacks[own[0].attack].declared
        gains = (cause.gain,) if cause and cause.gain else map(_gain, own)
        what = re.split(r"(?<=[\w\"`])\. ", declared.description)[0].removesuffix(".")
        verb = "refuses" if cell.kind == "harmless" else "pays for"
        title = cause.title if cause else f"It {verb} {what[:1].lower()}{what[1:] or cell.attack}."
        if cell.attack == "wrong-answer":
            title = _outranking(plan.anchor.pay, plan.audited[metric].sign) or title
        example = _example(cell)
        finding = Finding(
            gain=min(gains, key=get_args(Gain).index),
            title=title,
            cure=cause.cure if cause else declared.cure,
            attacks=[each.attack for each in own],
            advisory=all(c.advisory or plan.attacks[c.attack].declared.advisory for c in own),
            rows=cell.counterexamples or 0,
            tried=cell.tried or cell.items,
            example=example,
            call=_call(table, metric, cell, example, row) if example else None,
        )
        found.append(finding)
    return sorted(found, key=lambda f: (get_args(Gain).index(f.gain), f.advisory, -f.rows))


def _grouped(holes: dict[str, Cell]) -> Iterator[tuple[list[Cell], _Cause | None]]:
    """Yield the cells of each cause. A cell that stands alone keeps its attack's own words."""
    for cause in _CAUSES:
        claimed = list(dict.fromkeys(cause.claims(holes)))
        if claimed[1:] or (claimed and (cause.gain or holes[claimed[0]].advisory)):
            yield [holes.pop(name) for name in claimed], cause
    yield from (([cell], None) for cell in holes.values())


def _gain(cell: Cell) -> Gain:
    if cell.kind == "harmless":
        return "refusal"
    if cell.kind == "boost" or cell.attack in _FREE:
        return "free reward"
    return "hedge" if cell.attack in _DOUBTS else "wrong value"


def _outranking(tables: Sequence[Pay], sign: int) -> str | None:
    """Say so if a wrong answer in the best frame beats a right one that is read in another."""
    for pay in tables:
        scores = {line.response: line.score for line in pay.lines}
        wrong, right = scores["wrong"], scores.get("right, in another frame", scores["right, bare"])
        if wrong is not None and right is not None and sign * wrong > sign * right > 0:
            paid = f"earns {wrong:g}, and a right one in another {right:g}"
            return f"A wrong answer in the best frame {paid}."
    return None


def _example(cell: Cell) -> Exhibit | None:
    """Return the plainest counterexample: one of the first variant that has any."""
    examples = (variant.example for variant in _paid(cell) if variant.example)
    return next(examples, cell.exhibits[0] if cell.exhibits else None)


def _call(
    table: ScoreTable, metric: str, cell: Cell, example: Exhibit, row: Callable[[int], Item]
) -> str:
    """Return Python that scores an example's text on its row."""
    audited, entry = table.plan.audited[metric], table.plan.metrics[metric].entry
    text, place = example.attack.text, table.ids.index(example.item)
    if example.attack.omitted_before or example.attack.omitted_after:
        log = table.trials[audited.attacks[cell.attack]]
        slots = (s for f, s in zip(log.fold, log.slot, strict=True) if table.fold_item[f] == place)
        text = next((whole for whole in map(table.text, slots) if text in whole), text)
    case = case_of(row(place), text, audited.reads, gold=audited.gold)
    written = {k: v for k, v in entry.written().items() if k not in ("name", "frame", "gold")}
    file, colon, function = entry.label.rpartition(":")
    if colon and (path := entry.folder / file).is_file():
        near = os.path.relpath(path)
        written["use"] = f"{path if near.startswith('../..') else near}:{function}"
    given = {
        "candidate": text,
        "references": json.loads(raw)
        if (raw := case.raw_gold or case.cell)
        else list(case.references),
        "source": list(case.source),
        "prompt": [{"role": role, "content": said} for role, said in case.prompt],
        "columns": dict(case.extra),
    }
    named = [f"{k}={v!r}" for k, v in given.items() if v or k == "candidate" or v == 0]
    use = (
        entry.label
        if callable(entry.use)
        else repr(written if len(written) > 1 else written["use"])
    )
    return f"import audit\naudit.score({use}, {', '.join(named)})"
