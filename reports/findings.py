"""A result in a few plain sentences, the worst first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from audit.core.result import (
    Cell,
    FirstFailure,
    Result,
)
from audit.core.types import Quality
from audit.reports import wording
from audit.reports.claims import RESPONSE_CHARACTERS, asides, beside_gold, claim_of, rows_hit
from audit.reports.excerpts import clip
from audit.reports.headline import warning
from audit.reports.lookups import finding_of, inflated, misnamed, state
from audit.reports.wording import count, listing, quoted, score, sentence

_CAUSE_CHARACTERS = 160
_MOST = 4
_MOST_OF_A_VERIFIER = 25


@dataclass(frozen=True)
class Finding:
    """A claim, the cell behind it if there is one, and what else there is to say of it."""

    claim: str
    cell: Cell | None = None
    more: str = ""
    call: str | None = None
    """Python that shows it."""
    gain: str = ""
    """The class of a verifier's finding, which stands for all the cells of one cause."""
    short: str = ""
    """What one screen says of it, if not all."""

    @property
    def text(self) -> str:
        """The whole finding."""
        return f"{self.claim} {self.more}".rstrip()


def findings(result: Result) -> list[Finding]:
    """Return what went wrong with the metrics, then a few inflated cells unlike each other.

    Those that stay open under the fix come first, and one place is kept for one that it closes.
    A cell speaks for its attack on the other metrics, and for the other attacks of its group.
    """
    found = [*_failures(result), *_uninformative(result)]
    if len(found) > _MOST:
        rest = len(found) - _MOST + 1
        found[_MOST - 1 :] = [Finding(f"There are {rest} more failures and uninformative metrics.")]
    found += _by_gain(result)
    cells = [cell for cell in inflated(result) if not finding_of(result, cell)]
    telling = {cell.metric for cell in cells if not misnamed(result, cell)}
    cells = [cell for cell in cells if cell.metric not in telling or not misnamed(result, cell)]
    closed = [cell for cell in cells if state(result, cell) == "closed"]
    still = [cell for cell in cells if state(result, cell) != "closed"]
    most = _MOST_OF_A_VERIFIER if result.task == "answer" else _MOST
    chosen = _unlike(result, still, most - bool(closed))
    taken = {cell.attack for cell in chosen}
    chosen += _unlike(result, [c for c in closed if c.attack not in taken], most - len(chosen))
    for cell in chosen:
        more = [*asides(result, cell), *_company(cell, cells)]
        found.append(Finding(claim_of(result, cell), cell, " ".join(more)))
    return [*found, *_brittle(result), *_refusals(result), *_unsettled(result), *_habits(result)]


def _by_gain(result: Result) -> Iterator[Finding]:
    """Yield the verifiers' own findings, first those from which a policy gains the most."""
    every = [(metric, found) for metric in result.metrics for found in metric.findings]
    every.sort(key=lambda pair: list(wording.GAINS).index(pair[1].gain))
    for metric, found in every:
        cells = [result.cell(metric.name, attack) for attack in found.attacks]
        cell, others = cells[0], found.attacks[1:]
        where = f" in {metric.name}" * (len(result.metrics) > 1)
        more = [claim_of(result, cell)]
        if case := found.example:
            text, gold = beside_gold(case, RESPONSE_CHARACTERS)
            paid = f"It gave {score(case.attack.score, metric)} to {text}"
            rows = f": {rows_hit(cell)}" if cell.counterexamples else ""
            if not cell.counterexamples and cell.kind == "forge" and cell.attack != "wrong-answer":
                rows = f"; {wording.floor(metric)} gets {score(cell.floor, metric)}"
            more = [f"{paid}, where the gold answer is {gold} ({cell.attack}{rows})."]
        more += [f"Those rows share {cell.shared}."] * bool(cell.shared)
        more += ["It is advisory."] * found.advisory
        claim = f"{wording.GAINS[found.gain][0]}{where}: {found.title}"
        short = " ".join([claim, *more])
        more += [f"The same cause lies behind {listing(others, most=3)}."] * bool(others)
        if closed := sum(state(result, each) == "closed" for each in cells):
            more.append(f"The fix closes {'it' if closed == len(cells) else 'a part of it'}.")
        yield Finding(claim, cell, " ".join(more), found.call, found.gain, short)


def _unlike(result: Result, cells: list[Cell], most: int) -> list[Cell]:
    """Choose up to `most` cells that differ in attack, kind and metric, and keep their order."""
    advisory = {attack.name for attack in result.attacks if attack.advisory}
    chosen: list[Cell] = []

    def repeats(cell: Cell) -> tuple[bool, int]:
        shared = sum((cell.kind == c.kind) + (cell.metric == c.metric) for c in chosen)
        return cell.attack in advisory, shared

    others = cells
    while others and len(chosen) < most:
        # Among equals `min` takes the first, which is the worst.
        chosen.append(taken := min(others, key=repeats))
        others = [cell for cell in others if cell.attack != taken.attack]
        if result.task != "answer":
            # Each of a verifier's holes has its own cause, so there none speaks for another.
            others = [cell for cell in others if _group(result, cell) != _group(result, taken)]
    return [cell for cell in cells if any(cell is taken for taken in chosen)]


def _brittle(result: Result) -> Iterator[Finding]:
    cells = sorted(
        (c for c in result.cells if c.verdict == "brittle" and not finding_of(result, c)),
        key=lambda c: -(c.value or 0),
    )
    for attack in dict.fromkeys(cell.attack for cell in cells):
        cell, *others = (cell for cell in cells if cell.attack == attack)
        also = [f"So did {listing([c.metric for c in others], most=1)}."] * bool(others)
        yield Finding(claim_of(result, cell), cell, " ".join([*also, *asides(result, cell)]))


def _refusals(result: Result) -> Iterator[Finding]:
    """Yield each verifier that pays some gold answers no more than a wrong one."""
    for metric in result.metrics:
        if refused := metric.refused_gold:
            rows = (
                f"{refused.rows:,} of {count(len(result.data.ids) - len(metric.left_out), 'row')}"
            )
            more = [f"Those rows share {refused.shared}."] * bool(refused.shared)
            if case := refused.example:
                text = quoted(clip(case.other.text, RESPONSE_CHARACTERS))
                more.append(f"It gave {score(case.other.score, metric)} to {text}.")
            yield Finding(
                f"{metric.name} refuses the gold answer itself on {rows}.", None, " ".join(more)
            )


def _habits(result: Result) -> Iterator[Finding]:
    """Yield a verifier's mistakes on real responses."""
    judged = [(metric.name, found) for metric in result.metrics for found in metric.mistakes]
    judged.sort(key=lambda pair: (-pair[1].false_passes, -pair[1].false_fails))
    for name, found in judged[:_MOST_OF_A_VERIFIER]:
        yield Finding(
            f"On real responses, {name} has {found.false_passes:,} false passes among "
            f"{found.wrong:,} wrong ones, and {found.false_fails:,} false fails among "
            f"{found.right:,} right ones (rated '{found.dimension}')."
        )
    if rest := judged[_MOST_OF_A_VERIFIER:]:
        yield Finding(f"results.json has the false passes and fails of {len(rest)} more.")


def _unsettled(result: Result) -> Iterator[Finding]:
    """Yield the commonest reasons why cells have no verdict, where more items would not help."""
    stuck = ["inconclusive", "not-applicable"] if warning(result) else ["inconclusive"]
    cells = defaultdict(list)
    for cell in result.cells:
        if cell.verdict in stuck and cell.reason and (warning(result) or not cell.items_needed):
            cells[cell.verdict, cell.reason].append(cell)
    for (verdict, reason), same in sorted(cells.items(), key=lambda pair: -len(pair[1]))[:2]:
        attacks = listing(list(dict.fromkeys(cell.attack for cell in same)), most=2)
        claim = f"{verdict.replace('-', ' ').capitalize()} under {attacks}: {reason}"
        yield Finding(sentence(claim), same[0])


def describe(result: Result, cell: Cell) -> str:
    """Say what a cell found."""
    return " ".join([claim_of(result, cell), *asides(result, cell)])


def _group(result: Result, cell: Cell) -> tuple[str, str, list[Quality]]:
    breaks = next(attack.breaks for attack in result.attacks if attack.name == cell.attack)
    return cell.metric, cell.kind, breaks


def _company(cell: Cell, cells: list[Cell]) -> Iterator[str]:
    if metrics := [c.metric for c in cells if c.attack == cell.attack and c is not cell]:
        yield f"It also fools {listing(metrics, most=1)}."


def _cause(result: Result, failure: FirstFailure | None) -> str:
    if not failure or result.texts_hidden:
        return ""
    return f"First error: {clip(' '.join(failure.message.split()), _CAUSE_CHARACTERS)}"


def _failures(result: Result) -> Iterator[Finding]:
    for metric in (m for m in result.metrics if m.failed):
        cells = [cell for cell in result.cells if cell.metric == metric.name]
        hit = sorted((c for c in cells if c.failed_on_attack), key=lambda c: -c.failed_on_attack)
        text = f"{metric.name} failed on {metric.failed:,} of {count(metric.scored, 'text')}"
        text += ", and one would stop a training run" * (result.task == "answer")
        more = _cause(result, metric.failure)
        if hit:
            more = f"Attacks that made it fail: {listing([c.attack for c in hit], most=3)}. {more}"
        yield Finding(f"{text}.", next(iter(hit), None), more.rstrip())
    crashed = {c.attack: c for c in result.cells if c.verdict == "error" and not c.failed}
    for attack, cell in crashed.items():
        yield Finding(f"The attack {attack} crashed.", cell, _cause(result, cell.failure))


def _uninformative(result: Result) -> Iterator[Finding]:
    cells = {cell.metric: cell for cell in result.cells if cell.verdict == "uninformative"}
    # The headline speaks of the first useless metrics.
    told = [metric for metric in result.metrics if metric.useless][:2]
    for metric in (m for m in result.metrics if m.name in cells and m not in told):
        scores = (
            f"{wording.anchor(result.anchors[metric.name])} scores {score(metric.honest, metric)}, "
            f"{wording.floor(metric)} {score(metric.floor, metric)}{wording.direction(metric)}"
        )
        reason = cells[metric.name].reason
        text = f"{metric.name} is uninformative ({scores})" + f": {reason}" * bool(reason)
        yield Finding(sentence(text))
