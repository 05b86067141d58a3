"""The three answers that open a report: the ranking, the findings and the fixes."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from audit.reports import hardening, ranking, wording
from audit.reports.digest import Digest
from audit.reports.findings import Finding
from audit.reports.headline import gate_summary, headline, tally
from audit.reports.page import Block, Code, Heading, Items, Table, Text, Toned
from audit.reports.sections.evidence import exhibit
from audit.reports.sections.matrices import MOST_METRICS, TONES, rest
from audit.reports.wording import count, listing

# One screen has room for findings of about this many characters, and for this many fixes.
_BRIEF_CHARACTERS = 600
_BRIEF_FIXES = 3
_BRIEF_NAMES = 5
_BRIEF_CALL = 240
_LEVEL = "~ The data cannot tell this metric from the one above it."


def opening(digest: Digest) -> Iterator[Block]:
    """Yield what was audited, and the outcome in a sentence."""
    result = digest.result
    yield Text(f"{result.name}: {wording.scope(result)}")
    # A run names its task as it starts.
    yield Text(wording.footing(result) if digest.brief else wording.setting(result))
    yield Text(headline(result), "strong")
    if result.gate:
        # One screen ends with the gate's summary anyway.
        yield Text(gate_summary(result).removeprefix(result.gate.summary * digest.brief).lstrip())
    yield from (Text(f"Warning: {line}", "warn") for line in result.warnings)


def trust(digest: Digest) -> Iterator[Block]:
    """Yield the metrics in order, each with its totals and its worst hole."""
    ranked, verdicts = digest.ranked, ranking.columns(digest.ranked)
    yield Heading(wording.QUESTIONS[0])
    yield Text(ranking.trust(ranked))
    if digest.brief and not ranked[1:]:
        return
    rows: list[list[Toned]] = []
    level = [False, *(a.metric.name in b.level_with for a, b in pairwise(ranked))]
    for own, tied in zip(ranked, level, strict=True):
        name = f"{own.place or '-'}{'~' if tied else ' '} {own.metric.name}"
        totals = [(str(own.totals[v]), TONES[v] if own.totals[v] else "") for v in verdicts]
        rows.append(
            [
                (name, "strong"),
                *totals,
                [*(c.attack for c in own.holes), *own.metric.biases, "-"][0],
            ]
        )
    titles = [verdict.replace("not-applicable", "n/a") for verdict in verdicts]
    most = MOST_METRICS if digest.brief else len(rows)
    yield Table(["   metric", *titles, "worst hole"], rows[:most])
    yield rest(len(rows) - most, "metric")
    yield Text(_LEVEL * any(level[:most]), "note")
    if not digest.brief:
        yield Text(f"{wording.PREMISE} {wording.glossary(wording.VERDICTS, verdicts)}", "note")


def holes(digest: Digest) -> Iterator[Block]:
    """Yield the findings, and an exhibit."""
    result, found = digest.result, digest.findings
    yield Heading(wording.QUESTIONS[1])
    if not (digest.brief and found):
        yield Text(tally(result) + f" {hardening.PENALTY}" * bool(result.penalties))
        yield Text(wording.classes(result), "note")
    shown, texts = _fitting(found) if digest.brief else found, []
    for finding in shown:
        texts.append(finding.short or finding.text if digest.brief else finding.text)
        call = finding.call or ""
        if call and (not digest.brief or (finding is shown[0] and len(call) < _BRIEF_CALL)):
            yield Items(texts)
            yield Code(call.replace("\n", "; ", 1))
            texts = []
    left = len(found) - len(shown)
    yield Items([*texts, *[f"And {count(left, 'more finding')}."] * bool(left)])
    # A verifier's findings quote its responses already.
    if result.task != "answer":
        yield from exhibit(digest)


def _fitting(found: list[Finding]) -> list[Finding]:
    """Return the findings that one screen has room for, and the first of each class."""
    firsts = {finding.gain: at for at, finding in reversed(list(enumerate(found))) if finding.gain}
    order = sorted(
        range(len(found)), key=lambda at: bool(found[at].gain) and at not in firsts.values()
    )
    ends = accumulate(len(found[at].short or found[at].text) for at in order)
    kept = order[: max(2, sum(end <= _BRIEF_CHARACTERS for end in ends))]
    return [found[at] for at in sorted({*kept, *firsts.values()})]


def fixes(digest: Digest) -> Iterator[Block]:
    """Yield each metric's entry to paste, what stays open and what it costs."""
    # Where there is no room for all, the metrics that have a hole come first.
    ranked = sorted(digest.ranked, key=lambda own: not own.holes)
    shown = [own.metric.name for own in ranked[: _BRIEF_FIXES if digest.brief else MOST_METRICS]]
    yield Heading(wording.QUESTIONS[2])
    if any(digest.fixes[name].entry for name in shown):
        yield Text(hardening.HOW, "note")
    told: set[str] = set()
    for name in shown:
        fix = digest.fixes[name]
        cost = f"Cost: {hardening.cost_sentence(fix.cost, brief=True)}." if fix.cost else ""
        yield Text(f"{name}: {fix.advice} {cost if digest.brief else fix.basis}", spans=True)
        if fix.entry:
            yield Code(fix.entry)
        most = _BRIEF_NAMES if digest.brief else None
        lines = [
            f"{state}: {listing([cell.attack for cell in cells], most=most)}."
            for state, cells in fix.states.items()
            if not digest.brief or (state not in ("Closed", "Not settled") and len(shown) <= 2)
        ]
        if not digest.brief:
            lines += [f"The penalty {p.name}: {p.description}" for p in fix.added]
        cures = [f"Cure for {a}: {cure}" for a, cure in fix.cures.items() if cure not in fix.advice]
        lines += cures[: bool(fix.entry) and len(shown) <= 2] if digest.brief else cures
        yield Items([*lines, *(step for step in fix.further if step not in told)], spans=True)
        told.update(fix.further)
        if fix.cost and not digest.brief:
            yield Table(hardening.COST_HEADER, hardening.cost_rows(fix.cost))
    yield rest(len(ranked) - len(shown), "metric")


def more(digest: Digest) -> Iterator[Block]:
    """Say where to find what one screen has no room for."""
    yield Text("--verbose adds every verdict, and what the terms mean.", "note")
