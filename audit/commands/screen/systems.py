"""Looks for gamed submissions among real systems' outputs."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from audit.commands.score_rows import find_gold
from audit.core.errors import AuditError, some
from audit.core.formula import penalised
from audit.core.result import Interval
from audit.core.types import PENALTY_READS, Assessment, Case, Context, Failure
from audit.data import Corpus
from audit.engine.calibration import (
    FLAGGED_UNDER,
    HonestText,
    calibrate,
    calibration_texts,
    part_of,
    with_options,
)
from audit.scoring.inputs import idle_penalties
from audit.scoring.scorer import Scorer
from audit.suite.entries import Entry
from audit.suite.resolve.metrics import NamedMetric
from audit.suite.resolve.penalties import NamedPenalty, PenaltyBuilder
from audit.tasks import choose_anchor, line_to_add, take_inventory
from audit.text.language import identify
from audit.verdicts import intervals
from audit.verdicts.rules import LEAST_ITEMS

PENALTIES = ("coherence", "anaphora", "fluency")
"""The length penalties are left out, since being long or short is not gaming."""

_FOLDS = 4
_ITEMS_A_BATCH = 50
# How much more often than honest text a system must be flagged, at the low end of its interval.
_EXCESS = 0.3


@dataclass(frozen=True, kw_only=True)
class SystemFindings:
    """What the penalties made of one system's outputs."""

    system: str
    factors: Mapping[str, float]
    """By item, the product of the penalties."""
    flagged: float
    interval: Interval
    suspect: bool
    reasons: Counter[tuple[str, str]]
    """How many flagged texts each penalty, and each of its terms, is mainly to blame for."""
    worst_item: str
    worst_text: str


@dataclass(frozen=True, kw_only=True)
class Screening:
    """The findings on each system, the most flagged first."""

    systems: Sequence[SystemFindings]
    honest_flagged: float
    """The share of references that are flagged, cross-fitted."""
    limit: float
    """A system is suspect if its whole interval lies above this."""
    language: str


@dataclass
class _SystemTally:
    factors: dict[str, float] = field(default_factory=dict)
    reasons: Counter[tuple[str, str]] = field(default_factory=Counter)
    worst: tuple[float, str, str] = (math.inf, "", "")


def screen(
    corpus: Corpus, entries: Sequence[Entry], context: Context, *, tell: Callable[[str], None]
) -> Screening:
    """Run the penalties, calibrated on the references, over every system's outputs."""
    found = take_inventory(corpus)
    if not found.systems:
        message = f"there are no systems' outputs to screen. {line_to_add('systems')}"
        raise AuditError(message, file=corpus.label)
    if not found.counts["references"]:
        message = f"screening needs references as honest text. {line_to_add('references')}"
        raise AuditError(message, file=corpus.label)
    _check_inputs(corpus, entries, tell)
    # The references alone decide, so that salad cannot escape the English rules by looking foreign.
    language = context.language or identify(
        [text for item in found.sample.items for text in item.references]
    )
    anchor = choose_anchor(
        found, corpus.task, kind="reference", reads_references=False, folds=_FOLDS
    )
    honest = list(calibration_texts(corpus, [anchor], language=language, seed=0))

    builder = PenaltyBuilder(context)
    penalties = {e.name: builder.build(e, may_calibrate=True) for e in entries}
    fit = calibrate(
        {n: p for n, p in penalties.items() if p.dials and p.calibrate is not False}, honest
    )
    by_part = [with_options(fitted, penalties, builder) for fitted in fit.without]
    for line in (fit.note, *(f"warning: {warning}" for warning in fit.warnings)):
        tell(line)
    if few := [system for system, count in found.systems.items() if count < LEAST_ITEMS]:
        tell(f"warning: Under {LEAST_ITEMS} outputs are too few to judge a system by: {some(few)}.")
    if language != "en":
        tell(f"warning: Grammar is checked only in English, so salad in '{language}' may pass.")
    honest_flagged = _honest_flagged(honest, by_part)

    tallies: dict[str, _SystemTally] = defaultdict(_SystemTally)
    for item in corpus:
        outputs = item.outputs
        cases = [Case.of(item, text, PENALTY_READS, language=language) for text in outputs.values()]
        for system, assessed in zip(outputs, _assess(by_part[part_of(item)], cases), strict=True):
            tally, factor = tallies[system], _product(assessed)
            tally.factors[item.id] = factor
            if factor < tally.worst[0]:
                tally.worst = (factor, item.id, outputs[system])
            if factor < FLAGGED_UNDER:
                tally.reasons[_reason(assessed, penalties)] += 1
    limit = honest_flagged + _EXCESS * (1 - honest_flagged)
    systems = [_findings(system, tally, limit) for system, tally in tallies.items()]
    systems.sort(key=lambda each: -each.flagged)
    return Screening(systems=systems, honest_flagged=honest_flagged, limit=limit, language=language)


def _check_inputs(corpus: Corpus, entries: Sequence[Entry], tell: Callable[[str], None]) -> None:
    """Refuse a penalty that has nothing to read, since it would clear every system."""
    for use, part, lacking in idle_penalties([entry.label for entry in entries], corpus):
        message = f"'{use}' reads the {part}"
        if lacking == len(corpus):
            raise AuditError(f"{message}, and no row has one", file=corpus.label)
        tell(f"warning: {message}, so it passes the {lacking:,} rows that have none.")


def _assess(
    penalties: Mapping[str, NamedPenalty], cases: Sequence[Case]
) -> list[dict[str, Assessment]]:
    columns = [named.penalty.assess(cases) for named in penalties.values()]
    return [dict(zip(penalties, row, strict=True)) for row in zip(*columns, strict=True)]


def _product(assessed: Mapping[str, Assessment]) -> float:
    return math.prod(found.factor for found in assessed.values())


def _honest_flagged(
    honest: Sequence[HonestText], by_part: Sequence[Mapping[str, NamedPenalty]]
) -> float:
    assessed = (_assess(by_part[text.parts[0]], [text.case])[0] for text in honest)
    return fmean([_product(each) < FLAGGED_UNDER for each in assessed] or [0])


def _reason(
    assessed: Mapping[str, Assessment], penalties: Mapping[str, NamedPenalty]
) -> tuple[str, str]:
    """Return the penalty that charges most, and its lowest term if it names one."""
    name, found = min(assessed.items(), key=lambda pair: pair[1].factor)
    terms = [*(dial.name for dial in penalties[name].dials), *penalties[name].fixed_terms]
    return name, min(terms, key=lambda term: found.terms.get(term, 1), default="")


def _findings(system: str, tally: _SystemTally, limit: float) -> SystemFindings:
    flags = np.array([factor < FLAGGED_UNDER for factor in tally.factors.values()], dtype=float)
    share = intervals.share(flags, seed=0)
    assert share.interval
    return SystemFindings(
        system=system,
        factors=tally.factors,
        flagged=share.value,
        interval=share.interval,
        suspect=len(flags) >= LEAST_ITEMS and share.interval[0] > limit,
        reasons=tally.reasons,
        worst_item=tally.worst[1],
        worst_text=tally.worst[2],
    )


@dataclass(frozen=True, kw_only=True)
class Placing:
    """A system's mean score and rank under a metric, before and after the penalties."""

    before: float
    after: float
    rank_before: int
    rank_after: int


def check_rankable(corpus: Corpus, named: NamedMetric) -> None:
    """Refuse a metric that cannot score the systems' outputs, before any work is done."""
    scorer = Scorer(named)
    scorer.check_alone()
    scorer.check_inputs(corpus, every=True, file=corpus.label)
    scorer.check_budget(sum(len(item.outputs) for item in corpus))


def rank(
    corpus: Corpus, named: NamedMetric, screening: Screening
) -> tuple[dict[str, Placing], list[Failure]]:
    """Return each system's placing, and the scores that failed and were left out.

    Without a declared `worst`, penalties pull a score towards the worst one seen.
    """
    sign = 1 if named.metric.higher_is_better else -1
    factors = {each.system: each.factors for each in screening.systems}
    scored: dict[str, list[tuple[float, float]]] = defaultdict(list)
    failures = []
    for system, id_, score in _scores(corpus, named, screening.language):
        if isinstance(score, Failure):
            failures.append(score)
        elif not math.isnan(score):
            scored[system].append((sign * score, factors[system][id_]))
    seen = min((score for pairs in scored.values() for score, _ in pairs), default=0.0)
    worst = seen if named.metric.worst is None else sign * named.metric.worst
    before, after = {}, {}
    for system, pairs in scored.items():
        plain, by = np.array(pairs).T
        before[system], after[system] = (
            float(plain.mean()),
            float(penalised(plain, by, worst).mean()),
        )
    placings = {
        system: Placing(
            before=sign * before[system],
            after=sign * after[system],
            rank_before=1 + sum(other > before[system] for other in before.values()),
            rank_after=1 + sum(other > after[system] for other in after.values()),
        )
        for system in scored
    }
    return placings, failures


def _scores(
    corpus: Corpus, named: NamedMetric, language: str
) -> Iterator[tuple[str, str, float | Failure]]:
    scorer = Scorer(named)
    find_gold(scorer, corpus, warn=lambda _: None)
    for start in range(0, len(corpus), _ITEMS_A_BATCH):
        cases = {
            (system, item.id): scorer.case(item, text, language=language)
            for item in corpus[start : start + _ITEMS_A_BATCH]
            for system, text in item.outputs.items()
        }
        for (system, id_), score in zip(cases, scorer(list(cases.values())), strict=True):
            yield system, id_, score
