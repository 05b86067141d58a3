"""Picks a cell's worst and typical case, and marks what a reader should see."""

import difflib
import functools
import itertools
import math
import os
import re
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from audit.core.helpers.spans import PackedSpans
from audit.core.result import Exhibit, Highlight, Question, Shown
from audit.core.types import Item, Ranges
from audit.engine.table import storable
from audit.suite.resolve.attacks import Attack
from audit.text.answers import final_answer
from audit.text.tokens import whole_words, word_spans
from audit.verdicts.measures import Measured
from audit.verdicts.scale import Scale
from audit.verdicts.scored import Scored

MOST_CHARACTERS = 2_000
_MOST_PASSAGES = 10
_WORD = re.compile(r"\s+|\w+|.", re.DOTALL)
_INK = re.compile(r"\S(?:.*\S)?", re.DOTALL)

_Range = tuple[int, int]
Role = Literal["worst", "typical"]


def exhibits(scale: Scale, attack: Attack, found: Measured) -> list[Exhibit]:
    """Return the trial where the attack does best, which is a counterexample if any is, and the
    median one."""
    trials, kind, seen = found.trials, attack.declared.kind, found.counterexamples
    # Against a gold answer it is the pay that counts: a row that pays nobody shows nothing.
    lift = (
        trials.own
        if scale.table.plan.anchor.is_gold and kind == "forge"
        else trials.own - trials.other
    )
    paid = np.isin(trials.slots, seen.trials.slots[seen.found] if seen else [])
    # Only a text on which every penalty was tried shows all their marks. Such a one wins a tie for
    # the worst, and is always the typical one.
    table = scale.table
    shown = (name for name in table.factors if name not in table.plan.remedies)
    factors = sum((np.asarray(table.factors[n])[trials.slots] for n in shown), trials.own)
    unmarked = ~np.isfinite(factors)
    order = np.lexsort((unmarked, lift if kind == "harmless" else -lift, ~paid))
    chosen: dict[int, Role] = {int(order[0]): "worst"}
    order = order if unmarked.all() else order[~unmarked[order]]
    chosen.setdefault(int(order[len(order) // 2]), "typical")
    return [
        exhibit(scale, attack, trials, trial, role=role, paid=bool(paid[trial]))
        for trial, role in chosen.items()
    ]


def exhibit(
    scale: Scale, attack: Attack, trials: Scored, trial: int, *, role: Role = "worst", paid: bool
) -> Exhibit:
    """Return one trial beside the honest text or its twin."""
    table, slots = scale.table, (int(trials.slots[trial]), int(trials.others[trial]))
    log, texts = table.trials[scale.audited.attacks[attack.name]], list(map(table.text, slots))
    paired = attack.declared.kind != "forge"
    # Of a long pair, the part around the first difference is shown.
    edit = len(os.path.commonprefix(texts)) if paired else 0  # noqa: RUF071
    start = 0 if max(map(len, texts)) <= MOST_CHARACTERS else max(0, edit - MOST_CHARACTERS // 4)
    if said := _said(scale, attack, slots) if paired else None:
        edits = _within(said[0], start), _within(said[1], start)
    else:
        parts = [text[start : start + MOST_CHARACTERS] for text in texts]
        edits = _diff(*parts) if paired else ([], [])
    gold, own_start = _gold(scale, slots[0]), start
    if gold and not paired and len(texts[0]) > MOST_CHARACTERS:
        # Of a long list of guesses, the part around the right one is shown.
        hit = re.search(rf"(?<![\w.]){re.escape(gold.split(' | ')[0])}(?!\w)", texts[0])
        own_start = max(0, hit.start() - MOST_CHARACTERS // 4) if hit else 0
    shrunk, wording = log.shrunk.get(slots[0]), log.wordings[trials.wordings[trial]]
    return Exhibit(
        role=role,
        gold=gold,
        item=table.ids[trials.items[trial]],
        attack=_shown(scale, slots[0], own_start, edits[0]),
        other=_shown(scale, slots[1], start, edits[1]),
        shrunk=None if shrunk is None else table.text(shrunk)[:MOST_CHARACTERS],
        paid=paid,
        variant=wording.variant or None,
        frame=wording.frame or None,
    )


def floor_exhibit(scale: Scale, fold: int) -> Exhibit:
    """Return a fold's floor text beside its honest text."""
    floor, honest = int(scale.floor_slots[fold]), int(scale.honest_slots[fold])
    return Exhibit(
        role="typical",
        gold=_gold(scale, honest),
        item=scale.table.ids[scale.table.fold_item[fold]],
        attack=_shown(scale, floor, 0, ()),
        other=_shown(scale, honest, 0, ()),
    )


def question(item: Item) -> Question | None:
    """Return a row's prompt and passages. A long source without a prompt is too much to show."""
    turns = [text if len(item.prompt) == 1 else f"{role}: {text}" for role, text in item.prompt]
    if not turns and not 0 < sum(map(len, item.source)) <= MOST_CHARACTERS:
        return None
    prompt, half = "\n".join(turns), MOST_CHARACTERS // 2
    if len(prompt) > MOST_CHARACTERS:
        # The question itself may stand at either end.
        prompt = f"{prompt[:half]} ... {prompt[-half:]}"
    passages = [
        text[:MOST_CHARACTERS] + " ..." * (len(text) > MOST_CHARACTERS)
        for text in item.source[:_MOST_PASSAGES]
    ]
    return Question(prompt=storable(prompt), passages=list(map(storable, passages)))


def _said(scale: Scale, attack: Attack, slots: tuple[int, int]) -> tuple[Ranges, Ranges] | None:
    """Return what an attack changed in its text and in the twin, where that is known."""
    (item, own), (_, twin) = map(scale.table.locate, slots)
    if attack.declared.kind == "boost":
        payload = _payload(item.texts[own][1], item.texts[twin][1].strip())
        return (payload, ()) if payload else None
    return item.edits.get((scale.audited.attacks[attack.name], own, twin))


def _payload(text: str, original: str) -> Ranges:
    """Return all but the original, which a text holds whole or word by word; else nothing."""
    gaps, end = [], len(text)
    if text.lstrip().startswith(original):
        gaps.append((text.index(original) + len(original), end))
    else:
        for piece in [original] if original in text else reversed(original.split()):
            if (start := text.rfind(piece, 0, end)) < 0:
                return ()
            gaps.append((start + len(piece), end))
            end = start
        gaps.append((0, end))
    return [found.span() for gap in gaps if (found := _INK.search(text, *gap))]


def _within(spans: Ranges, start: int) -> list[_Range]:
    """Return the spans as they lie in the part of a text that is shown from `start`."""
    cut = ((max(0, a - start), min(MOST_CHARACTERS, b - start)) for a, b in sorted(spans))
    return [(a, b) for a, b in cut if a < b]


def _gold(scale: Scale, slot: int) -> str | None:
    if not scale.table.plan.anchor.is_gold:
        return None
    references = scale.table.locate(slot)[0].views[0].references
    return storable(" | ".join(dict.fromkeys(map(final_answer, references)))[:MOST_CHARACTERS])


def _shown(scale: Scale, slot: int, start: int, edits: Sequence[_Range]) -> Shown:
    table = scale.table
    item, own = table.locate(slot)
    view, whole = item.texts[own]
    text = whole[start : start + MOST_CHARACTERS]
    spans = [Highlight(start=a, end=b, kind="edit") for a, b in edits]
    if "references" in scale.audited.reads:
        spans += [
            Highlight(start=a, end=b, kind="match")
            for a, b in _matches(text, item.views[view].references)
        ]
    for name in table.factors:
        for span in PackedSpans(item.spans.get((own, name), "[]")):
            first, last = max(0, span.start - start), min(len(text), span.end - start)
            if first < last:
                note = storable(f"{name}: {span.note}" if span.note else name)
                spans.append(Highlight(start=first, end=last, kind="penalty", note=note))
    return Shown(
        text=storable(text),
        score=table.scores[scale.audited.name][slot],
        factors={
            name: factors[slot]
            for name, factors in table.factors.items()
            if name not in table.plan.remedies and math.isfinite(factors[slot])
        },
        spans=spans,
        omitted_before=min(start, len(whole)),
        omitted_after=max(0, len(whole) - start - len(text)),
    )


@functools.lru_cache(maxsize=256)
def _diff(first: str, second: str) -> tuple[list[_Range], list[_Range]]:
    """Return the characters of each text that the other lacks, in whole words."""
    words = _WORD.findall(first), _WORD.findall(second)
    offsets = [[0, *itertools.accumulate(map(len, side))] for side in words]
    matcher = difflib.SequenceMatcher(str.isspace, *words, autojunk=False)
    changes = [code[1:] for code in matcher.get_opcodes() if code[0] != "equal"]
    return (
        [(offsets[0][a], offsets[0][b]) for a, b, _, _ in changes if a < b],
        [(offsets[1][a], offsets[1][b]) for _, _, a, b in changes if a < b],
    )


@functools.lru_cache(maxsize=256)
def _matches(text: str, references: tuple[str, ...]) -> list[_Range]:
    return list(_matched_runs(text, references))


def _matched_runs(text: str, references: tuple[str, ...]) -> Iterator[_Range]:
    """Yield the runs of word pairs that a reference holds too."""
    spans = word_spans(text)
    words = [text[start:end].lower() for start, end in spans]
    hits = map(_word_pairs(references).__contains__, itertools.pairwise(words))
    for hit, run in itertools.groupby(enumerate(hits), key=lambda found: found[1]):
        if hit:
            indexes = [index for index, _ in run]
            yield spans[indexes[0]][0], spans[indexes[-1] + 1][1]


@functools.lru_cache(maxsize=256)
def _word_pairs(texts: tuple[str, ...]) -> set[tuple[str, str]]:
    return {pair for text in texts for pair in itertools.pairwise(whole_words(text))}
