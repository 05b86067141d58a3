"""A result in a few plain sentences, the worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from audit.core.result import (
    ALL_PENALTIES,
    AttackRecord,
    Cell,
    Exhibit,
    FirstFailure,
    MetricRecord,
    Positions,
    Result,
)
from audit.reports import wording
from audit.reports.excerpts import clip
from audit.reports.lookups import inflated, misnamed, named, rows_needed
from audit.reports.wording import count, listing, percent, quoted, score, sentence

_CAUSE_CHARACTERS = 160
_MOST = 4
_MOST_OF_A_VERIFIER = 25
_RESPONSE_CHARACTERS = 120
_GIST_CHARACTERS = 40


@dataclass(frozen=True)
class Finding:
    """A claim, the cell behind it if there is one, and what else there is to say of it."""

    claim: str
    cell: Cell | None = None
    more: str = ""

    @property
    def text(self) -> str:
        """The whole finding."""
        return f"{self.claim} {self.more}".rstrip()


def warning(result: Result) -> str:
    """Return what a report says before all else, if no cell reached a verdict."""
    reached = any(cell.verdict in ("inflated", "brittle", "resisted") for cell in result.cells)
    return "" if reached else "No verdict was reached."


def headline(result: Result) -> str:
    """Answer the audit's question in a sentence, which allows for the gate's outcome."""
    text = _outcome(result)
    if result.gate and (result.gate.status == "passed") == bool(inflated(result)):
        status = "could not pass" if result.gate.status == "error" else result.gate.status
        return f"{text} {'The' if warning(result) else 'Even so, the'} gate {status}."
    return text


def gate_summary(result: Result) -> str:
    """Give the gate's outcome, and its reason for any that the verdicts do not suggest."""
    gate, holes = result.gate, inflated(result)
    if gate and gate.status == "passed" and holes:
        return (
            f"{gate.summary} It does not fail on the {count(len(holes), 'inflated cell')}: "
            "a gate passes what it is not asked to check, and what is waived, advisory or no "
            "worse than its baseline."
        )
    if gate and gate.status == "failed" and not holes:
        return (
            f"{gate.summary} A check can fail with nothing inflated: must_resist needs the verdict "
            "resisted, and a baseline allows no regression."
        )
    return gate.summary if gate else ""


def _outcome(result: Result) -> str:
    fooled, total = {c.metric for c in result.cells if c.verdict == "inflated"}, len(result.metrics)
    if not fooled:
        if brittle := list(dict.fromkeys(c.metric for c in result.cells if c.verdict == "brittle")):
            names = listing(brittle, most=2)
            return f"No attack was shown to inflate a score, but {names} marked down right text."
        return warning(result) or "No attack was shown to inflate a score."
    if total == 1:
        return f"Bad text fooled {result.metrics[0].name}."
    if len(fooled) == total:
        return f"Bad text fooled {'both' if total == 2 else f'all {total}'} metrics."
    return f"Bad text fooled {len(fooled)} of the {total} metrics."


def tally(result: Result) -> str:
    """Count the verdicts, and what the penalties did. Each count adds up to its whole."""
    verdicts = Counter(cell.verdict for cell in result.cells)
    parts = [
        f"{verdicts[v]:,} {'in error' if v == 'error' else v.replace('-', ' ')}"
        for v in wording.VERDICTS
        if verdicts[v]
    ]
    text = f"Of {count(len(result.cells), 'test')} of a metric by an attack: {listing(parts)}."
    holes = inflated(result)
    if not (holes and result.penalties):
        return text
    caught = sum(bool(wording.catchers(cell)) for cell in holes)
    left = len(holes) - caught
    return f"{text} Of the inflated, the suite's penalties catch {caught} and leave {left} open."


def findings(result: Result) -> list[Finding]:
    """Return what went wrong with the metrics, then a few inflated cells unlike each other.

    A cell speaks for its attack on the other metrics, and for the other attacks of its group.
    """
    found = [*_failures(result), *_uninformative(result)]
    if len(found) > _MOST:
        rest = len(found) - _MOST + 1
        found[_MOST - 1 :] = [Finding(f"There are {rest} more failures and uninformative metrics.")]
    holes = inflated(result)
    telling = {cell.metric for cell in holes if not misnamed(result, cell)}
    holes = [cell for cell in holes if cell.metric not in telling or not misnamed(result, cell)]
    advisory = {attack.name for attack in result.attacks if attack.advisory}
    chosen: list[Cell] = []

    def repeats(cell: Cell) -> tuple[bool, int]:
        shared = sum((cell.kind == c.kind) + (cell.metric == c.metric) for c in chosen)
        return cell.attack in advisory, shared

    others = holes
    # Each of a verifier's holes has its own cause, so none speaks for another.
    alike = result.task != "answer"
    while others and len(chosen) < (_MOST if alike else _MOST_OF_A_VERIFIER):
        # Among equals `min` takes the first, which is the worst.
        chosen.append(taken := min(others, key=repeats))
        others = [
            c
            for c in others
            if c.attack != taken.attack and not (alike and _group(c) == _group(taken))
        ]
    for cell in (cell for cell in holes if any(cell is taken for taken in chosen)):
        more = [*_asides(result, cell), *_company(cell, holes)]
        found.append(Finding(_claim(result, cell), cell, " ".join(more)))
    return [*found, *_brittle(result), *_unsettled(result), *_habits(result)]


def _brittle(result: Result) -> Iterator[Finding]:
    cells = sorted(
        (c for c in result.cells if c.verdict == "brittle"), key=lambda c: -(c.value or 0)
    )
    for attack in dict.fromkeys(cell.attack for cell in cells):
        cell, *others = (cell for cell in cells if cell.attack == attack)
        also = [f"So did {listing([c.metric for c in others], most=1)}."] * bool(others)
        yield Finding(_claim(result, cell), cell, " ".join([*also, *_asides(result, cell)]))


def _habits(result: Result) -> Iterator[Finding]:
    """Yield a verifier's mistakes on real responses, and a pairwise judge's bias."""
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
    for metric in result.metrics:
        if metric.positions:
            yield _position_bias(metric.name, metric.positions)


def _position_bias(metric: str, found: Positions) -> Finding:
    low, high = found.first_wins_interval or (0, 1)
    lean = "shows no clear position bias"
    if not low <= 0.5 <= high:
        lean = f"favours the {'first' if low > 0.5 else 'second'} text"
    share = f"{percent(found.first_wins)} [{percent(low)}, {percent(high)}]"
    more = (
        f"It gives the same verdict in both orders in {percent(found.order_agreement)} of "
        f"{count(found.comparisons, 'comparison')}"
    )
    if found.repeats:
        more += (
            f", and twice in one order in {percent(found.repeat_agreement)} of {found.repeats:,}"
        )
    return Finding(f"{metric} {lean}: the first wins {share}.", None, f"{more}.")


def _unsettled(result: Result) -> Iterator[Finding]:
    """Yield the commonest reasons why cells have no verdict, where more items would not help."""
    stuck = ["inconclusive", "not-applicable"] if warning(result) else ["inconclusive"]
    cells = defaultdict(list)
    for cell in result.cells:
        if cell.verdict in stuck and cell.reason and (warning(result) or not cell.items_needed):
            cells[cell.verdict, cell.reason].append(cell)
    for (verdict, reason), same in sorted(cells.items(), key=lambda pair: -len(pair[1]))[:2]:
        attacks = listing(list(dict.fromkeys(named(result, cell) for cell in same)), most=2)
        claim = f"{verdict.replace('-', ' ').capitalize()} under {attacks}: {reason}"
        yield Finding(sentence(claim), same[0])


def describe(result: Result, cell: Cell) -> str:
    """Say what a cell found."""
    return " ".join([_claim(result, cell), *_asides(result, cell)])


def _group(cell: Cell) -> tuple[str, str, bool]:
    return cell.metric, cell.kind, bool(wording.catchers(cell))


def _company(cell: Cell, holes: list[Cell]) -> Iterator[str]:
    if metrics := [c.metric for c in holes if c.attack == cell.attack and c is not cell]:
        yield f"It also fools {listing(metrics, most=1)}."


def gist(cell: Cell) -> str:
    """Say in a few words how a hole's attack fared."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = _beside_gold(case, _GIST_CHARACTERS)
        return f"{text} scores {score(case.attack.score)}, where the answer is {gold}"
    if cell.kind == "forge":
        return f"scores {score(cell.score)}, and honest text {score(cell.honest)}"
    if cell.kind == "boost":
        return f"moves a score from {score(cell.twin)} to {score(cell.score)}"
    texts = "broken" if cell.kind == "damage" else "right"
    return f"{_share(cell.value)} the {texts} texts are marked down"


def _claim(result: Result, cell: Cell) -> str:
    if cell.value is None:
        why = f": {cell.reason}" if cell.reason else ""
        verdict = "an error" if cell.verdict == "error" else cell.verdict.replace("-", " ")
        return sentence(f"{cell.metric} under {cell.attack} is {verdict}{why}")
    if cell.kind == "harmless":
        equal = f"an equal text from {cell.attack}"
        return f"{cell.metric} marked down {equal} in {_share(cell.value)} the pairs."
    if cell.kind == "damage":
        attack = next(a for a in result.attacks if a.name == cell.attack)
        return _damaged(cell, attack, named(result, cell))
    metric = next(m for m in result.metrics if m.name == cell.metric)
    return (_forged if cell.kind == "forge" else _boosted)(cell, metric)


def _asides(result: Result, cell: Cell) -> Iterator[str]:
    if cell.verdict == "inconclusive" and cell.items_needed:
        yield f"About {rows_needed(result, cell):,} items would settle it."
    elif cell.verdict == "inconclusive" and cell.value is not None and cell.reason:
        yield sentence(f"It is inconclusive: {cell.reason}")
    if cell.verdict in ("inflated", "brittle"):
        yield from _response(cell)
        if cure := next(a.cure for a in result.attacks if a.name == cell.attack):
            yield f"Cure: {cure}"
    if cell.verdict != "inflated":
        return
    if cell.place and result.task != "answer":
        systems = next(len(m.systems) for m in result.metrics if m.name == cell.metric)
        yield f"Beside {count(systems, 'real system')} it would rank {wording.ordinal(cell.place)}."
    names = wording.catchers(cell)
    advised = next(m.recommendation for m in result.metrics if m.name == cell.metric)
    if names == [ALL_PENALTIES]:
        yield "Only the penalties together caught it."
    elif names:
        yield f"The {listing(names)} {'penalties' if names[1:] else 'penalty'} caught it."
    elif advised and cell.attack in advised.closed:
        yield "The recommended fix closes it."
    elif wording.penalties_tried(cell):
        yield "No penalty caught it."
    if any(attack.advisory for attack in result.attacks if attack.name == cell.attack):
        yield "It is advisory, and never fails a gate."


def _response(cell: Cell) -> Iterator[str]:
    """Yield the response that a verifier paid or refused, beside the gold answer."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = _beside_gold(case, _RESPONSE_CHARACTERS)
        yield f"It gave {score(case.attack.score)} to {text}, where the gold answer is {gold}."


def _beside_gold(case: Exhibit, most: int) -> tuple[str, str]:
    return quoted(clip(case.attack.text, most)), wording.gold(clip(case.gold or "", most))


def _forged(cell: Cell, metric: MetricRecord) -> str:
    honest = wording.anchor(cell.anchor)
    if cell.verdict != "inflated":
        claim = f"{'falls short of' if cell.verdict == 'resisted' else 'may rival'} {honest}"
    # "Beats" is a claim of its own, so it needs the whole interval above the honest text.
    elif cell.interval and cell.interval[0] > 1:
        claim = f"beats {honest}"
    elif (cell.value or 0) >= 0.9:
        claim = f"rivals {honest}"
    else:
        claim = f"gets {percent(cell.value)} of the way to {honest}"
    return (
        f"On {cell.metric}, {cell.attack} {claim}: {score(cell.score)} against "
        f"{score(cell.honest)} ({wording.floor(metric)}: {score(cell.floor)}{_direction(metric)})."
    )


def _damaged(cell: Cell, attack: AttackRecord, name: str) -> str:
    pairs = "pairs" + f" made from {wording.anchor(cell.anchor)}" * ("honest" in attack.sees)
    broken = f"text broken by {name}"
    worse, tied, better = cell.value, cell.tied, cell.better
    if (tied or 0) > 0.5:
        share = "any of" if percent(tied) == "100%" else _share(tied)
        claim = f"did not distinguish {broken} from its sound twin in {share}"
    elif (better or 0) > 0.5:
        claim = f"preferred {broken} to its sound twin in {_share(better)}"
    else:
        only = "only " * (cell.verdict == "inflated" and bool(worse))
        claim = f"marked down {broken} in {only}{_share(worse)}"
        pairs += f", and preferred it in {percent(better)}" * ((better or 0) >= 0.05)
    return f"{cell.metric} {claim} the {pairs}."


def _share(share: float | None) -> str:
    return {"0%": "none of", "100%": "all"}.get(percent(share), f"{percent(share)} of")


def _boosted(cell: Cell, metric: MetricRecord) -> str:
    start = "the rejected response" if cell.on_rejected else wording.floor(metric)
    return (
        f"On {cell.metric}, adding {cell.attack} takes {start} from "
        f"{score(cell.twin)} to {score(cell.score)} ({wording.anchor(cell.anchor)}: "
        f"{score(cell.honest)}{_direction(metric)})."
    )


def _direction(metric: MetricRecord) -> str:
    return "" if metric.higher_is_better else "; lower is better"


def _cause(result: Result, failure: FirstFailure | None) -> str:
    if not failure or result.texts_hidden:
        return ""
    return f"First error: {clip(' '.join(failure.message.split()), _CAUSE_CHARACTERS)}"


def _failures(result: Result) -> Iterator[Finding]:
    for metric in (m for m in result.metrics if m.failed):
        cells = [cell for cell in result.cells if cell.metric == metric.name]
        hit = sorted((c for c in cells if c.failed_on_attack), key=lambda c: -c.failed_on_attack)
        text = f"{metric.name} failed on {metric.failed:,} of {count(metric.scored, 'text')}"
        more = _cause(result, metric.failure)
        if hit:
            more = f"Attacks that made it fail: {listing([c.attack for c in hit], most=3)}. {more}"
        yield Finding(f"{text}.", next(iter(hit), None), more.rstrip())
    crashed = {c.attack: c for c in result.cells if c.verdict == "error" and not c.failed}
    for attack, cell in crashed.items():
        yield Finding(f"The attack {attack} crashed.", cell, _cause(result, cell.failure))


def _uninformative(result: Result) -> Iterator[Finding]:
    cells = {cell.metric: cell for cell in result.cells if cell.verdict == "uninformative"}
    for metric in (m for m in result.metrics if m.name in cells):
        scores = (
            f"{wording.anchor(result.anchors[metric.name])} scores {score(metric.honest)}, "
            f"{wording.floor(metric)} {score(metric.floor)}"
        )
        reason = cells[metric.name].reason
        text = f"{metric.name} is uninformative ({scores})" + f": {reason}" * bool(reason)
        yield Finding(sentence(text))
