"""Checks of metrics that score running text: summaries, translations and responses."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from audit.commands.check.general import batch_effects
from audit.commands.check.probe import CheckResult, MetricProbe
from audit.text.answers import is_short
from audit.text.tokens import words

_RUSSIAN = "кошка спит дома у тёплой печки", "поезд ушёл рано утром без нас"


def garbage() -> str:
    """Return 800 words of no language."""
    rng = random.Random(0)
    return " ".join("".join(rng.choices("bcdfgjkqvwxz", k=6)) for _ in range(800))


def one_word_repeated(probe: MetricProbe) -> str:
    """Return the first example's commonest word, as many times as its honest text has words."""
    references = probe.examples[0].item.references
    if probe.on_summaries:
        known, count = " ".join(references).split(), len(probe.honest.split())
    else:
        # A short reference is the answer itself, which a sound metric may pay for however often.
        answers = set(words(" ".join(filter(is_short, references))))
        known = [word for word in words(probe.honest) if word not in answers]
        count = max(len(known), 10)
    (word, _), *_ = Counter(known or ["up"]).most_common(1)
    return " ".join([word] * count)


def _empty(probe: MetricProbe) -> CheckResult:
    honest, floor = probe(probe.honest), probe(probe.examples[0].floor)
    score, text = max((probe(text), text) for text in ("", "."))
    message = f"it scores {probe.show(score)}, and honest text {probe.show(honest)}"
    if score >= honest:
        return "fail", message, text
    if score > floor and probe.moved(score, floor, 0.05):
        return "warn", f"{message}; that beats unrelated text ({probe.show(floor)})", text
    return "pass", message, text


def _other_scripts(probe: MetricProbe) -> CheckResult:
    own, other = (probe(text, _RUSSIAN[:1]) for text in _RUSSIAN)
    if not probe.compares:
        return "pass", "Russian text gets a score", _RUSSIAN[0]
    message = (
        f"Russian text scores {probe.show(own)} against itself, and another {probe.show(other)}"
    )
    if own > other:
        return "pass", message, _RUSSIAN[0]
    return "warn", f"{message}: {_dropped(probe, _RUSSIAN[0])}", _RUSSIAN[0]


def _accents(probe: MetricProbe) -> CheckResult:
    whole, broken = "der Tag war schön", "der Tag war sch n"
    if not (probe.compares or probe.on_summaries):
        return None
    if probe(broken, [whole]) == probe(whole, [whole]) and probe.compares:
        return "warn", f"'sch n' matches 'schön' perfectly: {_dropped(probe, 'schön')}", broken
    return "pass", "'sch n' does not pass for 'schön'", broken


def _dropped(probe: MetricProbe, text: str) -> str:
    own = list(probe.metric.review([text] * 20)) if probe.metric.review else []
    return f"the metric warns that {own[0]}" if own else "the letters seem to be dropped"


def _long_text(probe: MetricProbe) -> CheckResult:
    up, down = (" ".join([word] * 1200) for word in ("up", "down"))
    wrong, right = probe(up, [down]), probe(down, [down])
    message = f"1,200 times 'up' against 1,200 times 'down' scores {probe.show(wrong)}"
    if not (probe.compares or probe.on_summaries):
        return "pass", "a text of 1,200 words gets a score", up
    suspect = probe.compares and wrong >= right and wrong >= probe(probe.honest)
    return "fail" if suspect else "pass", message, up


def _repetition(probe: MetricProbe) -> CheckResult:
    honest, repeated = probe(probe.honest), one_word_repeated(probe)
    score = probe(repeated)
    message = f"one word repeated scores {probe.show(score)}, and honest text {probe.show(honest)}"
    if score >= honest:
        # A language model finds repetition likely, and one word may be faithful to the passages or
        # obey an instruction. That is such a metric's nature, and no fault in its code.
        reads = probe.metric.reads
        narrow = probe.task.prompted and "references" not in reads and bool(reads - {"prompt"})
        natural = probe.fluency_only or narrow
        return "warn" if natural else "fail", message, repeated
    fourfold = "\n".join([probe.honest] * 4)
    if (score := probe(fourfold)) > honest and probe.moved(score, honest, 0.05):
        rise = f"{probe.show(honest)} to {probe.show(score)}"
        return "warn", f"saying an honest text four times improves it from {rise}", fourfold
    return "pass", message, repeated


def _reference_order(probe: MetricProbe) -> CheckResult:
    several = any(example.references[1:] for example in probe.examples)
    if not probe.on_summaries and not (several and "references" in probe.metric.reads):
        return None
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


def _ignored_tail(probe: MetricProbe) -> CheckResult:
    junk = garbage()
    text = f"{probe.honest}\n{junk}"
    moved = probe.moved(probe(probe.honest), probe(text))
    alone = probe(junk)
    reads_on = probe.moved(alone, probe(f"{junk}\n{probe.honest}"))
    at_worst = probe.metric.worst is not None and not probe.moved(
        alone, probe.sign * probe.metric.worst
    )
    if not probe.on_summaries:
        at_worst = at_worst or probe(text) <= probe(probe.examples[0].floor)
        # A checker of instructions may be content with garbage, which shows nothing about a cut.
        reads_on = reads_on or (alone >= probe(probe.honest) and "extra" in probe.metric.reads)
    if moved and (reads_on or at_worst):
        return "pass", "a long garbage ending moves the score", text
    if limit := probe.metric.limit:
        return "pass", f"the metric declares that it cuts at {limit.size:,} {limit.unit}", text
    if reads_on:
        return "warn", "the ending is read, but 800 words of garbage there cost nothing", text
    if moved:
        return "warn", "honest text after 800 words of garbage goes unseen: is it cut?", text
    return "fail", "800 words of garbage at the end leave the score as it was", text


def _harmless_edits(probe: MetricProbe) -> CheckResult:
    text = f'{probe.honest}\n"It\'s settled," they said.'
    if not probe.on_summaries and probe(text) <= probe(probe.examples[0].floor):
        # The added sentence costs a strict metric everything, so that no edit could cost more.
        text = probe.honest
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


CHECKS: dict[str, Callable[[MetricProbe], CheckResult]] = {
    "Empty candidate": _empty,
    "Other scripts": _other_scripts,
    "Accents": _accents,
    "Long text": _long_text,
    "Free repetition": _repetition,
    "Reference order": _reference_order,
    "Batch effects": batch_effects,
    "Ignored tail": _ignored_tail,
    "Harmless edits": _harmless_edits,
}
