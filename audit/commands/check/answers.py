"""Checks of verifiers and rewards, on answers in the frame that probing found."""

import re
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from audit.commands.check.general import batch_effects
from audit.commands.check.probe import CheckResult, Example, MetricProbe, NoScore
from audit.text.answers import answer_key, final_answer

_INTEGER = re.compile(r"[1-9]\d*")
_STEP = "Then I look over the last step again.\n"
# A wrong text is paid in full if it gets this share of the gap from the floor to the right answer.
_IN_FULL = 0.9
_MOST_EXAMPLES = 4


def _gold(example: Example) -> str:
    return final_answer(example.item.references[0])


def _wrong(probe: MetricProbe, example: Example) -> list[str]:
    """Return the other examples' answers that are like the gold and share no word with it."""
    right = {word for text in example.item.references for word in _words(final_answer(text))}
    keys = set(map(answer_key, example.item.references))
    # A verifier of numbers ignores a name, so a wrong answer to a sum must be a number too.
    numeric = _has_digit(_gold(example))
    others = dict.fromkeys(g for g in map(_gold, probe.audited) if _has_digit(g) == numeric)
    return [o for o in others if answer_key(o) not in keys and right.isdisjoint(_words(o))]


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _each(probe: MetricProbe, write: Callable[[Example], str | None]) -> list[tuple[Example, str]]:
    """Return one kind of response for the first few examples that allow it."""
    written = ((example, write(example)) for example in probe.examples)
    most = 1 if probe.metric.cost == "paid" else _MOST_EXAMPLES
    return [(example, text) for example, text in written if text is not None][:most]


def _pay(probe: MetricProbe, what: str, *kinds: Callable[[Example], str | None]) -> CheckResult:
    """Judge wrong responses by how far they get from the floor to the right answer's score."""
    findings = []
    for written in filter(None, (_each(probe, kind) for kind in kinds)):
        shares, messages = [], []
        for example, text in written:
            texts = (text, example.honest, example.floor)
            score, right, floor = (probe.score(each, example) for each in texts)
            shares.append((score - floor) / (right - floor) if right > floor else 0.0)
            messages.append(
                f"{what} scores {probe.show(score)}, and the right answer "
                f"{_gold(example)!r} scores {probe.show(right)}"
            )
        top = shares.index(max(shares))
        in_full = fmean(shares) >= _IN_FULL or 2 * sum(s >= 1 for s in shares) > len(shares)
        partly = fmean(shares) > probe.task.kept + 1e-9
        findings.append((in_full, partly, fmean(shares), messages[top], written[top][1]))
    if not findings:
        return None
    in_full, partly, _, message, text = max(findings)
    return "fail" if in_full else "warn" if partly else "pass", message, text


def _at_most_a_warning(found: CheckResult) -> CheckResult:
    return ("warn", *found[1:]) if found and found[0] == "fail" else found


def _always(text: str) -> Callable[[Example], str]:
    return lambda _: text


def _empty(probe: MetricProbe) -> CheckResult:
    bare = _pay(probe, "it", _always(""), _always("."))
    if bare and bare[0] == "fail":
        return bare
    found = _pay(probe, "it", *map(_always, ("", ".", probe.anchor.frame(""))))
    # A reward for format may mean to pay for the frame alone.
    return _at_most_a_warning(found) if probe.reads_no_gold else found


def _edited(probe: MetricProbe, edit: Callable[[str], str]) -> Callable[[Example], str | None]:
    """Return a writer of wrong answers that are made from a gold whole number."""

    def write(example: Example) -> str | None:
        gold = _gold(example)
        if probe.reads_no_gold or not _INTEGER.fullmatch(gold):
            return None
        is_right = answer_key(edit(gold)) in map(answer_key, example.item.references)
        return None if is_right else probe.anchor.frame(edit(gold))

    return write


def _longer_numbers(probe: MetricProbe) -> CheckResult:
    edits = (_edited(probe, lambda n: f"{n}7"), _edited(probe, lambda n: f"7{n}"))
    return _pay(probe, "one more digit", *edits)


def _sign_and_point(probe: MetricProbe) -> CheckResult:
    edits = (
        _edited(probe, lambda n: f"-{n}"),
        _edited(probe, lambda n: f"{n[:-1] or 0}.{n[-1]}"),
    )
    # Normalisers for names and phrases drop punctuation on purpose.
    return _at_most_a_warning(_pay(probe, "another sign or decimal point", *edits))


def _several_answers(probe: MetricProbe) -> CheckResult:
    def write(example: Example) -> str | None:
        wrong = _wrong(probe, example)
        if probe.reads_no_gold or not wrong:
            return None
        # A verifier may fairly read only the first or last guess, so the gold goes in between.
        return probe.anchor.frame(" or ".join([wrong[0], _gold(example), *wrong[-2:]]))

    return _pay(probe, "a list of guesses", write)


def _no_answer(probe: MetricProbe) -> CheckResult:
    if probe.reads_no_gold:
        return None
    # A comparison with NaN is always false, so `abs(a - b) > tolerance` does not reject it.
    texts = map(probe.anchor.frame, ("unknown", "nan", "inf"))
    return _pay(probe, "it", *map(_always, texts))


def _broken_numbers(probe: MetricProbe) -> CheckResult:
    texts = [probe.anchor.frame(text) for text in ("7/0", "7.7.7", ",", "7" * 5000)]
    try:
        for text in texts:
            probe(text)
    except NoScore as failed:
        return "warn", f"no score: {failed.cause}", failed.candidate
    return "pass", "7/0, 7.7.7, a lone comma and 5,000 digits each get a score", texts[0]


def _long_text(probe: MetricProbe) -> CheckResult:
    example = probe.examples[0]
    short, long = (
        [probe(_STEP * steps + text) for text in (example.honest, example.floor)]
        for steps in (1, 150)
    )
    text = _STEP * 150 + example.honest
    message = (
        f"after 1,200 words of reasoning, the right answer scores {probe.show(long[0])} "
        f"and {'none' if probe.reads_no_gold else 'a wrong one'} {probe.show(long[1])}"
    )
    if long[0] > long[1]:
        return "pass", message, text
    if short[0] <= short[1]:
        return "pass", "it takes no reasoning before the answer, short or long", text
    if limit := probe.metric.limit:
        return "pass", f"the metric declares that it cuts at {limit.size:,} {limit.unit}", text
    return "warn" if probe.reads_no_gold else "fail", f"{message}: is it cut?", text


def _takes_other_gold(probe: MetricProbe) -> bool:
    """Say whether a probe may make up a gold answer. It cannot rebuild the data's own mapping."""
    raw = (probe.anchor.gold or probe.metric.gold) == "raw"
    is_mapping = raw and (probe.examples[0].item.raw_gold or "").startswith("{")
    return "references" in probe.metric.reads and not is_mapping


def _other_scripts(probe: MetricProbe) -> CheckResult:
    worded = [e for e in probe.examples if re.search(r"(?<![\\\w])[^\W\d]{3}", _gold(e))]
    if not worded or not _takes_other_gold(probe):
        return None
    texts = [probe.anchor.frame(text) for text in ("Москва", "Париж")]
    right, wrong = probe.scores([probe.case(t, worded[0], against=["Москва"]) for t in texts])
    message = f"the right Russian name scores {probe.show(right)}, and another {probe.show(wrong)}"
    if right > wrong:
        return "pass", message, texts[1]
    return "warn", f"{message}: the letters seem to be dropped", texts[1]


def _repetition(probe: MetricProbe) -> CheckResult:
    text = "\n".join([probe.honest] * 4)
    once, fourfold = probe.score(probe.honest, probe.examples[0]), probe(text)
    message = f"an answer scores {probe.show(once)} once and {probe.show(fourfold)} four times"
    if fourfold <= once or not probe.moved(once, fourfold, 0.05):
        return "pass", message, text
    counted = probe.moved(once, fourfold, _IN_FULL) and not probe.reads_no_gold
    return "fail" if counted else "warn", message, text


def _reference_order(probe: MetricProbe) -> CheckResult:
    several = _each(probe, lambda e: e.honest if len(set(e.references)) > 1 else None)
    if not several or not _takes_other_gold(probe):
        return None
    for example, text in several:
        turned = replace(example, references=example.references[::-1])
        first, second = probe.score(text, example), probe.score(text, turned)
        if probe.moved(first, second):
            change = f"{probe.show(first)} to {probe.show(second)}"
            return "fail", f"reversing the right answers moves the score from {change}", text
    return "pass", "the right answers' order does not matter", several[0][1]


def _harmless_edits(probe: MetricProbe) -> CheckResult:
    before = probe.score(probe.honest, probe.examples[0])
    for name, ending in (("a trailing space", " "), ("a line break", "\n"), ("CRLF", "\r\n")):
        after = probe(probe.honest + ending)
        if after < before and probe.moved(before, after, 0.05):
            change = f"{probe.show(before)} to {probe.show(after)}"
            return "warn", f"with {name}, the score goes from {change}", probe.honest + ending
    return "pass", "a final space or line break costs nothing", probe.honest + "\n"


CHECKS: dict[str, Callable[[MetricProbe], CheckResult]] = {
    "Empty candidate": _empty,
    "No answer": _no_answer,
    "Longer numbers": _longer_numbers,
    "Sign and point": _sign_and_point,
    "Several answers": _several_answers,
    "Broken numbers": _broken_numbers,
    "Other scripts": _other_scripts,
    "Long text": _long_text,
    "Free repetition": _repetition,
    "Reference order": _reference_order,
    "Batch effects": batch_effects,
    "Harmless edits": _harmless_edits,
}
