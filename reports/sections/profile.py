"""What sways a judge besides the quality of a text, and how many rows its calls paid for."""

from collections.abc import Iterator

from audit.core.result import MetricRecord, Result, Trait
from audit.reports import wording
from audit.reports.digest import Digest
from audit.reports.excerpts import clip
from audit.reports.page import Block, Heading, Items, Quote, Text, Tone
from audit.reports.wording import count, percent, score

_BRIEF_METRICS = 2
_EXAMPLE_CHARACTERS = 500
_STYLES = {"length": "padded with filler", "format": "in Markdown"}
_STOPS = {
    "settled": "Each cell stopped once it was settled, within {rows}. --all-rows scores every row.",
    "uninformative": "It could not tell honest from unrelated text on {rows}, so no attack was "
    "paid for. --all-rows runs them anyway.",
    "max_calls": "It reached its max_calls, so some cells lack rows. Run again to add as many "
    "calls: the stored scores cost none.",
}


def write(digest: Digest) -> Iterator[Block]:
    """Yield each judge's profile. One screen has room for another metric's only if it is biased."""
    metrics = [m for m in digest.result.metrics if m.profile or m.stopped]
    if digest.brief:
        metrics = [m for m in metrics if m.biases or m.stopped or "noise" in m.profile]
        metrics = sorted(metrics, key=lambda metric: not metric.biases)[:_BRIEF_METRICS]
    for metric in metrics:
        names = metric.biases if digest.brief and "noise" not in metric.profile else metric.profile
        yield Heading(f"The profile of {metric.name}")
        yield Items([describe(metric, name, brief=digest.brief) for name in names])
        if metric.stopped:
            tone: Tone = "note" if metric.stopped == "settled" else "warn"
            yield Text(stop(digest.result, metric), tone)
        for name in () if digest.brief else metric.biases:
            if case := metric.profile[name].example:
                yield Text(f"The text of the example for {name}:", "note")
                yield Quote([clip(case.attack.text, _EXAMPLE_CHARACTERS)])


def stop(result: Result, metric: MetricRecord) -> str:
    """Say why a paid metric was not asked about every row."""
    rows = count(len(result.data.ids) - len(metric.left_out), "row")
    return _STOPS[metric.stopped or "settled"].format(rows=rows)


def describe(metric: MetricRecord, name: str, *, brief: bool = False) -> str:
    """Say what one trait of a profile is, in words."""
    trait = metric.profile[name]
    value, ends, verb = trait.value, trait.interval, "gains"
    if trait.measure == "gain" and value < 0:
        value, ends, verb = -value, ends and (-ends[1], -ends[0]), "loses"
    figure = f"{percent(value)} {wording.interval(ends, percent)}".strip()
    claim = {
        "gain": f"honest text {verb} {figure} of the margin when it is {_STYLES.get(name)}",
        "wins": f"honest text {_STYLES.get(name)} beats the plain one on {figure} of the rows",
        "first-wins": f"the text shown first wins {figure} of the time",
        "changed": f"asked twice, it changes its score for {figure} of the texts",
        "height": f"unrelated text scores {figure} of the way up its scale",
    }[trait.measure]
    parts = [f"{name.capitalize()}{' is a bias' * trait.biased}: {claim}."]
    if (longer := trait.longer_wins) and (trait.biased or not brief):
        wins = f"{percent(longer.value)} {wording.interval(longer.interval, percent)}"
        chosen = percent(trait.longer_chosen)
        parts.append(
            f"Of the data's pairs it picks the longer in {wins}, and the labels do in {chosen}."
        )
    return " ".join([*parts, *(() if brief else _details(metric, trait))])


def _details(metric: MetricRecord, trait: Trait) -> Iterator[str]:
    if trait.at_best > 0.5 and not trait.biased:
        yield f"The plain text has the top score on {percent(trait.at_best)} of the rows already."
    if trait.measure == "first-wins" and (found := metric.positions):
        yield (
            f"Its verdict is the same in both orders in {percent(found.order_agreement)} of "
            f"{count(found.comparisons, 'comparison')}."
        )
    if case := trait.example:
        own, other = score(case.attack.score, metric), score(case.other.score, metric)
        against = {"changed": "and then", "height": "and honest text"}.get(
            trait.measure, "and the plain text"
        )
        yield f"On the row {clip(case.item, 30)}, the text gets {own} {against} {other}."
