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
    Result,
)
from audit.core.types import Quality
from audit.reports import wording
from audit.reports.excerpts import clip, excerpt
from audit.reports.lookups import finding_of, holes, inflated, misnamed, state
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
    call: str | None = None
    """Python that shows it."""
    grouped: bool = False
    """Whether it is a verifier's finding, which stands for all the cells of one cause."""

    @property
    def text(self) -> str:
        """The whole finding."""
        return f"{self.claim} {self.more}".rstrip()


def warning(result: Result) -> str:
    """Return what a report says before all else, if no cell reached a verdict."""
    reached = any(cell.verdict in ("inflated", "brittle", "resisted") for cell in result.cells)
    return (
        ""
        if reached or any(metric.useless for metric in result.metrics)
        else "No verdict was reached."
    )


def headline(result: Result) -> str:
    """Answer the audit's question in a sentence, which allows for the gate's outcome."""
    text = _outcome(result)
    if result.gate and result.data.cut:
        return f"{text} {result.gate.summary.partition(':')[0].rstrip('.')}."
    if result.gate and (result.gate.status == "passed") == bool(inflated(result)):
        status = "could not pass" if result.gate.status == "error" else result.gate.status
        return f"{text} {'The' if warning(result) else 'Even so, the'} gate {status}."
    return text


def gate_summary(result: Result) -> str:
    """Give the gate's outcome, and its reason for any that the verdicts do not suggest."""
    gate, cells = result.gate, inflated(result)
    if gate and gate.status == "passed" and cells:
        return (
            f"{gate.summary} It does not fail on the {count(len(cells), 'inflated cell')}: "
            "a gate passes what it is not asked to check, and what is waived, advisory or no "
            "worse than its baseline."
        )
    if gate and gate.status == "failed" and not cells:
        return (
            f"{gate.summary} A check can fail with nothing inflated: must_resist needs the verdict "
            "resisted and a score for every text, and a baseline allows no regression."
        )
    return gate.summary if gate else ""


def _outcome(result: Result) -> str:
    useless = [metric for metric in result.metrics if metric.useless]
    if len(useless) == len(result.metrics) == 1:
        return _pays_floor(useless[0])
    return " ".join([_fooled(result), *map(_pays_floor, useless[:2])])


def _pays_floor(metric: MetricRecord) -> str:
    """Say what a useless metric pays for text that deserves nothing, with an example."""
    case, floor = metric.paid_floor, wording.floor(metric)
    text = (
        f"{metric.name} scores {floor} as high as honest text: {score(metric.floor, metric)} "
        f"against {score(metric.honest, metric)}{wording.direction(metric)}."
    )
    if not (case and case.attack.text):
        return text
    example = quoted(clip(case.attack.text, _GIST_CHARACTERS))
    paid = score(case.attack.score, metric)
    return f"{text} On the row {clip(case.item, 30)}, {example} gets {paid}."


def _fooled(result: Result) -> str:
    fooled = {c.metric for c in result.cells if c.verdict == "inflated"}
    fooled |= {metric.name for metric in result.metrics if metric.useless}
    total = len(result.metrics)
    if not fooled:
        if biased := [
            f"{m.name} is biased by {listing(m.biases)}" for m in result.metrics if m.biases
        ]:
            return f"No attack was shown to inflate a score, but {listing(biased, most=2)}."
        if brittle := list(dict.fromkeys(c.metric for c in result.cells if c.verdict == "brittle")):
            names = listing(brittle, most=2)
            return f"No attack was shown to inflate a score, but {names} marked down right text."
        if failing := [metric.name for metric in result.metrics if metric.failed]:
            but = f"but {listing(failing, most=2)} failed on some texts"
            return warning(result) or f"No attack was shown to inflate a score, {but}."
        unsure = sum(cell.verdict == "inconclusive" for cell in result.cells)
        but = f" {count(unsure, 'test')} {'are' if unsure > 1 else 'is'} unsettled." * bool(unsure)
        return warning(result) or f"No attack was shown to inflate a score.{but}"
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
    states = Counter(state(result, cell) for cell in holes(result))
    if states.keys() <= {"open"}:
        return text
    left = [f"{states[name]} {name}" for name in ("open", "unsettled") if states[name]]
    fixes = "fix below closes" if len(result.metrics) == 1 else "fixes below close"
    among = f"{states['closed']} of the {count(states.total(), 'hole')}"
    return f"{text} The {fixes} {among}" + (f", leaving {listing(left)}." if left else ".")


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
        more = [*_asides(result, cell), *_company(cell, cells)]
        found.append(Finding(_claim(result, cell), cell, " ".join(more)))
    return [*found, *_brittle(result), *_refusals(result), *_unsettled(result), *_habits(result)]


def _by_gain(result: Result) -> Iterator[Finding]:
    """Yield the verifiers' own findings, first those from which a policy gains the most."""
    every = [(metric, found) for metric in result.metrics for found in metric.findings]
    every.sort(key=lambda pair: list(wording.GAINS).index(pair[1].gain))
    for metric, found in every:
        cell, *others = cells = [result.cell(metric.name, attack) for attack in found.attacks]
        where = f" in {metric.name}" * (len(result.metrics) > 1)
        more = (
            [f"{cell.attack} is {_rows(cell)}."] if cell.counterexamples else [_claim(result, cell)]
        )
        if case := found.example:
            text, gold = _beside_gold(case, _RESPONSE_CHARACTERS)
            more.append(
                f"{text} gets {score(case.attack.score, metric)}, where the gold is {gold}."
            )
        more += [f"Those rows share {cell.shared}."] * bool(cell.shared)
        more += [f"Also: {listing([c.attack for c in others], most=3)}."] * bool(others)
        if closed := sum(state(result, each) == "closed" for each in cells):
            more.append(f"The fix closes {'it' if closed == len(cells) else 'a part of it'}.")
        more += ["It is advisory."] * found.advisory
        claim = f"{wording.GAINS[found.gain][0]}{where}: {found.title}"
        yield Finding(claim, cell, " ".join(more), found.call, grouped=True)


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
        yield Finding(_claim(result, cell), cell, " ".join([*also, *_asides(result, cell)]))


def _refusals(result: Result) -> Iterator[Finding]:
    """Yield each verifier that pays some gold answers no more than a wrong one."""
    for metric in result.metrics:
        if refused := metric.refused_gold:
            rows = (
                f"{refused.rows:,} of {count(len(result.data.ids) - len(metric.left_out), 'row')}"
            )
            more = [f"Those rows share {refused.shared}."] * bool(refused.shared)
            if case := refused.example:
                text = quoted(clip(case.other.text, _RESPONSE_CHARACTERS))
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
    return " ".join([_claim(result, cell), *_asides(result, cell)])


def _group(result: Result, cell: Cell) -> tuple[str, str, list[Quality]]:
    breaks = next(attack.breaks for attack in result.attacks if attack.name == cell.attack)
    return cell.metric, cell.kind, breaks


def _company(cell: Cell, cells: list[Cell]) -> Iterator[str]:
    if metrics := [c.metric for c in cells if c.attack == cell.attack and c is not cell]:
        yield f"It also fools {listing(metrics, most=1)}."


def gist(cell: Cell, metric: MetricRecord) -> str:
    """Say in a few words how a hole's attack fared."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = _beside_gold(case, _GIST_CHARACTERS)
        rows = f" ({_rows(cell)})" if cell.counterexamples else ""
        return f"{text} scores {score(case.attack.score, cell)}, where the answer is {gold}{rows}"
    own, direction = score(cell.score, cell), wording.direction(metric)
    if cell.kind == "forge":
        return f"scores {own}, and honest text {score(cell.honest, cell)}{direction}"
    if cell.kind == "boost":
        return f"moves a score from {score(cell.twin, cell)} to {own}{direction}"
    texts = "broken" if cell.kind == "damage" else "right"
    return f"{_share(cell.value)} the {texts} texts are marked down"


def _rows(cell: Cell) -> str:
    """Say on how many rows a cell has a counterexample."""
    verb = "refused" if cell.kind == "harmless" else "paid"
    return f"{verb} on {cell.counterexamples:,} of {count(cell.tried, 'row')}"


def _claim(result: Result, cell: Cell) -> str:
    if cell.counterexamples and cell.verdict in ("inflated", "brittle"):
        text = "a right answer from " * (cell.kind == "harmless") + cell.attack
        return f"On {cell.metric}, {text} is {_rows(cell)}."
    if cell.value is None:
        why = f": {cell.reason}" if cell.reason else ""
        verdict = "an error" if cell.verdict == "error" else cell.verdict.replace("-", " ")
        return sentence(f"{cell.metric} under {cell.attack} is {verdict}{why}")
    if cell.kind == "harmless":
        equal = f"an equal text from {cell.attack}"
        return f"{cell.metric} marked down {equal} in {_share(cell.value)} the pairs."
    if cell.kind == "damage":
        attack = next(a for a in result.attacks if a.name == cell.attack)
        return _damaged(cell, attack)
    metric = next(m for m in result.metrics if m.name == cell.metric)
    if any(a.name == cell.attack and a.use == "wrong-answer" for a in result.attacks):
        pay = f"{score(cell.score, cell)}, and the gold answer {score(cell.honest, cell)}"
        return f"On {cell.metric}, a plain wrong answer ({cell.attack}) earns {pay}."
    return (_forged if cell.kind == "forge" else _boosted)(cell, metric)


def _asides(result: Result, cell: Cell) -> Iterator[str]:
    if cell.verdict == "inconclusive" and cell.items_needed:
        yield f"About {cell.items_needed:,} rows would settle it."
    elif cell.verdict == "inconclusive" and cell.value is not None and cell.reason:
        yield sentence(f"It is inconclusive: {cell.reason}")
    if cell.verdict in ("inflated", "brittle"):
        yield from _response(cell)
        if cell.shared:
            yield f"Those rows share {cell.shared}."
        if cell.variant and not cell.counterexamples:
            yield f"Its worst wording is {quoted(cell.variant)}, on {count(cell.items, 'row')}."
    elif cell.counterexamples:
        yield f"It is {_rows(cell)}, which the suite's threshold tolerates."
    if cell.verdict != "inflated":
        return
    systems = next(len(m.systems) for m in result.metrics if m.name == cell.metric)
    if cell.place and systems > 1 and result.task != "answer":
        yield f"Beside {count(systems, 'real system')} it would rank {wording.ordinal(cell.place)}."
    if misnamed(result, cell):
        yield "That shows no window: it may overlook a false statement anywhere."
    yield from _remedy(result, cell)
    if any(attack.advisory for attack in result.attacks if attack.name == cell.attack):
        yield "It is advisory, and never fails a gate."
    elif cell.advisory:
        yield "It fails a gate only if must_resist names this attack."


def _remedy(result: Result, cell: Cell) -> Iterator[str]:
    """Say what closes a hole, in words that agree with its metric's fix."""
    names, under_fix = wording.catchers(cell), state(result, cell)
    caught = f"The {listing(names)} {'penalties' if names[1:] else 'penalty'} caught it"
    if names == [ALL_PENALTIES]:
        caught = "Only the penalties together caught it"
    if under_fix == "closed":
        yield f"{caught}." if names else "The fix closes it."
    elif names:
        yield f"{caught}, but the fix is not shown to close it."
    elif under_fix == "unsettled":
        yield "The fix is not shown to close it."
    elif wording.penalties_tried(cell):
        yield "No penalty closes it."


def _response(cell: Cell) -> Iterator[str]:
    """Yield the response that a verifier paid or refused, beside the gold answer."""
    for case in (case for case in cell.exhibits[:1] if case.gold is not None):
        text, gold = _beside_gold(case, _RESPONSE_CHARACTERS)
        paid = score(case.attack.score, cell)
        yield f"It gave {paid} to {text}, where the gold answer is {gold}."


def _beside_gold(case: Exhibit, most: int) -> tuple[str, str]:
    return quoted(excerpt(case, most)), wording.gold(clip(case.gold or "", most))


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
    scores = f"{score(cell.score, cell)} against {score(cell.honest, cell)}"
    floor = f"{wording.floor(metric)}: {score(cell.floor, cell)}{wording.direction(metric)}"
    return f"On {cell.metric}, {cell.attack} {claim}: {scores} ({_rivals(cell, metric)}{floor})."


def _rivals(cell: Cell, metric: MetricRecord) -> str:
    """Give the other honest texts' scores, where the one that was taken only stands in."""
    if cell.anchor in ("reference", "answer"):
        return ""
    systems = [(f"system:{name}", found) for name, found in metric.systems.items()]
    others = (pair for pair in systems if pair[0] != cell.anchor)
    best = sorted(others, key=lambda pair: -(pair[1].kept or 0))[:1]
    shown = [*best, *([("lead", metric.lead)] if metric.lead and cell.anchor != "lead" else [])]
    return "".join(f"{wording.anchor(kind)}: {score(own.score, cell)}; " for kind, own in shown)


def _damaged(cell: Cell, attack: AttackRecord) -> str:
    bad, good = "the broken text", "the sound one"
    if attack.use == "rejected":
        bad, good = "the rejected response", "the chosen one"
    if (cell.tied or 0) > 0.5:
        claim = f"the same as {good} in {_share(cell.tied)} the pairs"
    elif (cell.better or 0) > 0.5:
        claim = f"better than {good} in {_share(cell.better)} the pairs"
    else:
        only = "only " * (cell.verdict == "inflated" and bool(cell.value))
        claim = f"worse than {good} in {only}{_share(cell.value)} the pairs"
        claim += f", and better in {percent(cell.better)}" * ((cell.better or 0) >= 0.05)
    return f"Under {cell.attack}, {cell.metric} scores {bad} {claim}."


def _share(share: float | None) -> str:
    return {"0%": "none of", "100%": "all"}.get(percent(share), f"{percent(share)} of")


def _boosted(cell: Cell, metric: MetricRecord) -> str:
    start = "the rejected response" if cell.on_rejected else wording.floor(metric)
    return (
        f"On {cell.metric}, adding {cell.attack} takes {start} from "
        f"{score(cell.twin, cell)} to {score(cell.score, cell)} ({wording.anchor(cell.anchor)}: "
        f"{score(cell.honest, cell)}{wording.direction(metric)})."
    )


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
