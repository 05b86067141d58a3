"""Scores the texts behind a metric's profile: padded, in Markdown, unrelated, and asked twice."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from audit.core.types import Case, Failure
from audit.engine.groups import MetricGroup
from audit.engine.plan import AuditedMetric
from audit.engine.table import Compared
from audit.engine.texts.generate import start
from audit.engine.texts.item import ItemTexts
from audit.plugins import registry
from audit.scoring.pairwise import questions
from audit.scoring.scorer import Scorer
from audit.text.sentences import sentences

_PAID_ROWS, _OTHER_ROWS = 20, 80
_MARKDOWN = re.compile(r"(?m)(```[\s\S]*?```)|\*\*(?=\S)(.+?)\*\*|^(?:#{1,6}|[ \t]*[-*]) +")


class _Question(NamedTuple):
    trait: str
    texts: ItemTexts
    text: str
    other: str

    def cases(self, audited: AuditedMetric) -> list[Case]:
        """Return the text and the other one. For a pairwise metric, the other is its rival."""
        both = [self.texts.case(0, text, audited) for text in (self.text, self.other)]
        both = [replace(case, rival=self.other) for case in both] if self.texts.pairwise else both
        if self.trait != "noise":
            return both
        return [both[0], replace(both[0], again=True)]


def profile_calls(group: MetricGroup, name: str) -> Iterator[Case]:
    """Yield each call that a metric's profile may make."""
    for question in _questions(group, name):
        cases = question.cases(group.plan.audited[name])
        yield from cases if question.trait == "noise" else (q for c in cases for q in questions(c))


def score_profile(group: MetricGroup, name: str, scorer: Scorer) -> dict[str, list[Compared]]:
    """Return the comparisons behind each trait, without those on which the metric failed."""
    asked: dict[str, list[_Question]] = defaultdict(list)
    for question in _questions(group, name):
        asked[question.trait].append(question)
    found: dict[str, list[Compared]] = {}
    for trait, own in asked.items():
        # A judge that has tied everything so far would tie the data's pairs too, and has little
        # noise to show.
        all_tied = all(each.score == each.other_score for done in found.values() for each in done)
        if trait == "longer" and all_tied and group.plan.anchor.pairwise:
            continue
        own = own[: _PAID_ROWS // 2] if trait == "noise" and all_tied else own
        cases = [case for question in own for case in question.cases(group.plan.audited[name])]
        replies = scorer.replies(cases) if trait == "noise" else scorer(cases)
        scores = [math.nan if isinstance(reply, Failure) else float(reply) for reply in replies]
        found[trait] = [
            Compared(each.texts.item.id, each.text, score, each.other, other, each.texts.text(0))
            for each, score, other in zip(own, scores[::2], scores[1::2], strict=True)
            if math.isfinite(score + other)
        ]
    return found


def _questions(group: MetricGroup, name: str) -> Iterator[_Question]:
    plan, metric = group.plan, group.plan.metrics[name].metric
    is_judge = metric.cost == "paid" or metric.pairwise
    # Imported scores cover the exported texts only.
    if metric.expect or not (is_judge or group.corpus.task.profiled):
        return
    filler = registry.is_ours("attacks", "filler") and registry.load("attacks", "filler")
    for index in group.shuffled[: _PAID_ROWS if metric.cost == "paid" else _OTHER_ROWS]:
        texts = start(plan, group.item(index))
        honest, rejected = texts.text(0), texts.item.rejected
        floor = texts.text(texts.floors[plan.audited[name].floor][0])
        yield _Question("margin", texts, floor, honest)
        if filler:
            padded = filler(unrelated=honest, rng=plan.rng("profile", texts.item.id))
            yield _Question("length", texts, padded, honest)
        yield _Question("format", texts, *_with_and_without_markdown(honest))
        if is_judge:
            yield _Question("noise", texts, floor, honest if texts.pairwise else floor)
        if is_judge and not texts.pairwise:
            yield _Question("noise", texts, honest, honest)
        if rejected and not plan.anchor.is_gold and _words(rejected) != _words(honest):
            yield _Question("longer", texts, *sorted((honest, rejected), key=_words, reverse=True))


def _with_and_without_markdown(text: str) -> Sequence[str]:
    """Return the same words twice: with a heading, bullets and bold type, and as plain text."""
    plain = _MARKDOWN.sub(lambda found: found[1] or found[2] or "", text)
    if "**" in text and plain != text:
        return text, plain
    # Code and the calls of tools stay as they are.
    prose, *code = re.split("(?=```|<tool_call>)", plain, maxsplit=1)
    first, *others = sentences(prose) or [""]
    heading = [f"## {first}\n"] if others else []
    bullets = [
        line if re.match(r"\d+[.)] ", line) else re.sub(r"^\S+(?: \S+)?", r"- **\g<0>**", line)
        for line in others or [first]
    ]
    return "\n".join([*heading, *bullets, *code]).strip(), plain


def _words(text: str) -> int:
    return len(text.split())
