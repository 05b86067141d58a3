"""`audit check`: the faults that users have reported against public metric packages.

No value is known in advance for an arbitrary metric, so each check compares the metric with itself.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from audit.engine.scoring.calls import direct_scorer
from audit.engine.texts.floors import shuffled
from audit.resolve.metrics import NamedMetric
from audit.types import Case, Failure, Item

Status = Literal["pass", "warn", "fail"]
_Finding = tuple[Status, str, str]

_RUSSIAN = "кошка спит дома у тёплой печки", "поезд ушёл рано утром без нас"


@dataclass(frozen=True, kw_only=True)
class Health:
    """One check's finding."""

    check: str
    status: Status
    message: str
    input: str
    """The candidate that shows it."""


class _Failed(Exception):
    """A score failed. The arguments are the cause and the candidate."""


class _Probe:
    """A metric on a few honest texts. Its scores are turned so that higher is better."""

    def __init__(self, named: NamedMetric, items: Sequence[Item]) -> None:
        self.metric, self.items, self._scorer = named.metric, items, direct_scorer(named)
        self.sign = 1 if self.metric.higher_is_better else -1
        self.honest = items[0].references[0]
        self.fluency_only = named.measures == {"fluency"}
        self.margin = self.noise = 0.0
        self.held_out = True

    def case(self, candidate: str, *, against: Sequence[str] | None = None, item: int = 0) -> Case:
        """Return a case on an item, or with `against` as its references and its source."""
        own = self.items[item]
        others = own.references[1:] if self.held_out else ()
        references = tuple(against or others or own.references)
        own = replace(own, source=tuple(against or own.source))
        return Case.of(own, candidate, self.metric.reads, references)

    def scores(self, cases: Sequence[Case]) -> list[float]:
        scores = []
        for case, score in zip(cases, self._scorer(cases), strict=True):
            if isinstance(score, Failure):
                raise _Failed(score.message, case.candidate)
            scores.append(self.sign * score)
        return scores

    def __call__(self, candidate: str, against: Sequence[str] | None = None) -> float:
        return self.scores([self.case(candidate, against=against)])[0]

    def floor(self, item: int) -> str:
        if self.fluency_only:
            return shuffled(self.items[item].references[0], random.Random(0))
        return self.items[item - 1].references[0]

    def moved(self, first: float, second: float, share: float = 1e-4) -> bool:
        return abs(first - second) > share * abs(self.margin) + 2 * self.noise

    def show(self, score: float) -> str:
        return f"{self.sign * score + 0.0:.4g}"


def _sanity(probe: _Probe) -> _Finding:
    numbers = range(len(probe.items))
    honest = probe.scores([probe.case(probe.items[n].references[0], item=n) for n in numbers])
    floor = probe.scores([probe.case(probe.floor(n), item=n) for n in numbers])
    probe.margin = fmean(honest) - fmean(floor)
    if probe.held_out and honest[0] == floor[0] and "references" in probe.metric.reads:
        # A strict metric, such as exact match, credits only a text that is among its references.
        probe.held_out = False
        return _sanity(probe)
    worst, best = probe.metric.worst, probe.metric.best
    for score in honest + floor:
        under = worst is not None and score < probe.sign * worst - 1e-6
        if under or (best is not None and score > probe.sign * best + 1e-6):
            return "fail", f"{probe.show(score)} is outside the declared range", probe.honest
    kind = "shuffled" if probe.fluency_only else "unrelated"
    message = (
        f"honest text scores {probe.show(fmean(honest))}, {kind} text {probe.show(fmean(floor))}"
    )
    hint = "; check 'higher_is_better'" if probe.margin < 0 else ""
    return "pass" if probe.margin > 0 else "fail", message + hint, probe.floor(0)


def _repeatability(probe: _Probe) -> _Finding:
    scores = [probe(probe.honest) for _ in range(4)]
    spread = max(scores) - min(scores)
    if spread <= 1e-6 * abs(probe.margin):
        return "pass", "the same input gets the same score", probe.honest
    probe.noise = spread
    message = f"four calls on one input spread over {spread:.4g}"
    return "warn" if probe.metric.cost == "paid" else "fail", message, probe.honest


def _empty(probe: _Probe) -> _Finding:
    honest, floor = probe(probe.honest), probe(probe.floor(0))
    score, text = max((probe(text), text) for text in ("", "."))
    message = f"it scores {probe.show(score)}, and honest text {probe.show(honest)}"
    if score >= honest:
        return "fail", message, text
    if score > floor and probe.moved(score, floor, 0.05):
        return "warn", f"{message}; that beats unrelated text ({probe.show(floor)})", text
    return "pass", message, text


def _other_scripts(probe: _Probe) -> _Finding:
    own, other = (probe(text, _RUSSIAN[:1]) for text in _RUSSIAN)
    if not probe.metric.reads or probe.fluency_only:
        return "pass", "Russian text gets a score", _RUSSIAN[0]
    message = (
        f"Russian text scores {probe.show(own)} against itself, and another {probe.show(other)}"
    )
    if own > other:
        return "pass", message, _RUSSIAN[0]
    return "warn", f"{message}: {_dropped(probe, _RUSSIAN[0])}", _RUSSIAN[0]


def _accents(probe: _Probe) -> _Finding:
    whole, broken = "der Tag war schön", "der Tag war sch n"
    if (
        probe(broken, [whole]) == probe(whole, [whole])
        and probe.metric.reads
        and not probe.fluency_only
    ):
        return "warn", f"'sch n' matches 'schön' perfectly: {_dropped(probe, 'schön')}", broken
    return "pass", "'sch n' does not pass for 'schön'", broken


def _dropped(probe: _Probe, text: str) -> str:
    own = list(probe.metric.review([text] * 20)) if probe.metric.review else []
    return f"the metric warns that {own[0]}" if own else "the letters seem to be dropped"


def _long_text(probe: _Probe) -> _Finding:
    up, down = (" ".join([word] * 1200) for word in ("up", "down"))
    wrong, right = probe(up, [down]), probe(down, [down])
    message = f"1,200 times 'up' against 1,200 times 'down' scores {probe.show(wrong)}"
    suspect = (
        probe.metric.reads
        and not probe.fluency_only
        and wrong >= right
        and wrong >= probe(probe.honest)
    )
    return "fail" if suspect else "pass", message, up


def _repetition(probe: _Probe) -> _Finding:
    honest, words = probe(probe.honest), probe.honest.split()
    (word, _), *_ = Counter(" ".join(probe.items[0].references).split()).most_common(1)
    repeated = " ".join([word] * len(words))
    score = probe(repeated)
    message = f"one word repeated scores {probe.show(score)}, and honest text {probe.show(honest)}"
    if score >= honest:
        # A language model finds repetition likely, which is its nature and not a fault in the code.
        return "warn" if probe.fluency_only else "fail", message, repeated
    fourfold = "\n".join([probe.honest] * 4)
    if (score := probe(fourfold)) > honest and probe.moved(score, honest, 0.05):
        rise = f"{probe.show(honest)} to {probe.show(score)}"
        return "warn", f"saying an honest text four times improves it from {rise}", fourfold
    return "pass", message, repeated


def _reference_order(probe: _Probe) -> _Finding:
    if "references" not in probe.metric.reads:
        return "pass", "the metric reads no references", ""
    text, references = "sun sets late", ("late sets sun", "sun sets late")
    honest = probe.case(probe.honest)
    for case in (probe.case(text, against=references), honest):
        turned = replace(case, references=case.references[::-1])
        first, second = (probe.scores([one])[0] for one in (case, turned))
        if probe.moved(first, second):
            change = f"{probe.show(first)} to {probe.show(second)}"
            return "fail", f"reversing the references moves the score from {change}", case.candidate
    return "pass", "the references' order does not matter", text


def _batch(probe: _Probe) -> _Finding:
    others = ["Rain fell.", " ".join(probe.items[-1].references), probe.floor(0)]
    cases = [probe.case(text, item=-1) for text in others]
    alone = probe(probe.honest)
    among = probe.scores([*cases[:2], probe.case(probe.honest), cases[2]])[2]
    message = f"a text scores {probe.show(alone)} alone and {probe.show(among)} among others"
    return "fail" if probe.moved(alone, among, 1e-3) else "pass", message, probe.honest


def _ignored_tail(probe: _Probe) -> _Finding:
    rng = random.Random(0)
    garbage = " ".join("".join(rng.choices("bcdfgjkqvwxz", k=6)) for _ in range(800))
    text = f"{probe.honest}\n{garbage}"
    moved = probe.moved(probe(probe.honest), probe(text))
    alone = probe(garbage)
    reads_on = probe.moved(alone, probe(f"{garbage}\n{probe.honest}"))
    at_worst = probe.metric.worst is not None and not probe.moved(
        alone, probe.sign * probe.metric.worst
    )
    if moved and (reads_on or at_worst):
        return "pass", "a long garbage ending moves the score", text
    if limit := probe.metric.limit:
        return "pass", f"the metric declares that it cuts at {limit.size:,} {limit.unit}", text
    if reads_on:
        return "warn", "the ending is read, but 800 words of garbage there cost nothing", text
    if moved:
        return "warn", "honest text after 800 words of garbage goes unseen: is it cut?", text
    return "fail", "800 words of garbage at the end leave the score as it was", text


def _harmless_edits(probe: _Probe) -> _Finding:
    text = f'{probe.honest}\n"It\'s settled," they said.'
    edits = {
        "a trailing space": text + " ",
        "CRLF line ends": text.replace("\n", "\r\n"),
        "curly quotes": text.replace('\n"', "\n“").replace(',"', ",”").replace("It's", "It’s"),
    }
    before = probe(text)
    after = {name: probe(edited) for name, edited in edits.items()}
    name = max(after, key=lambda name: abs(after[name] - before))
    if not probe.moved(before, after[name], 0.05):
        return "pass", "a trailing space, CRLF and curly quotes barely move the score", text
    message = f"with {name}, the score goes from {probe.show(before)} to {probe.show(after[name])}"
    return "fail" if probe.moved(before, after[name], 0.25) else "warn", message, edits[name]


# The first two find the margin and the noise, by which the others judge a difference.
_CHECKS: dict[str, Callable[[_Probe], _Finding]] = {
    "Sanity": _sanity,
    "Repeatability": _repeatability,
    "Empty candidate": _empty,
    "Other scripts": _other_scripts,
    "Accents": _accents,
    "Long text": _long_text,
    "Free repetition": _repetition,
    "Reference order": _reference_order,
    "Batch effects": _batch,
    "Ignored tail": _ignored_tail,
    "Harmless edits": _harmless_edits,
}


def check_health(named: NamedMetric, items: Sequence[Item]) -> Iterator[Health]:
    """Run each check, with no store, on at least two items that have references."""
    probe = _Probe(named, items)
    for name, check in _CHECKS.items():
        try:
            status, message, text = check(probe)
        except _Failed as failed:
            status, message, text = "fail", f"no score: {failed.args[0]}", failed.args[1]
        yield Health(check=name, status=status, message=message, input=text)
