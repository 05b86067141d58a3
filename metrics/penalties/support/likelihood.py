"""Checking texts against their source with a summariser, which knows what a paraphrase is."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from audit.core.types import Case, Span
from audit.metrics.neural.bartscore import TokenScore, check_summariser, summariser
from audit.metrics.penalties.support.rules import Findings
from audit.text.pretrained import find
from audit.text.tokens import has_words

# The cost of each nat of a text's mean loss. The first is free: even true text is not certain.
_FREE = 1.0
_WEIGHT = 0.02
# A token is marked if its loss is over this many nats.
_MARKED = 8.0
_MOST_WINDOWS = 32


def by_model(
    cases: Sequence[Case], *, model: str, revision: str | None, device: str | None
) -> dict[Case, Findings]:
    """Return the findings on each case that has words. Each source is encoded once."""
    checkpoint = find(model, revision=revision)
    check_summariser(checkpoint)
    by_source: dict[str, list[Case]] = defaultdict(list)
    for case in dict.fromkeys(cases):
        if has_words(case.candidate):
            question = f"{case.prompt_text}\n\n" if case.prompt else ""
            by_source[question + case.source_text].append(case)
    found = {}
    for source, group in by_source.items():
        scorer = summariser(checkpoint, device)
        windows = scorer.windows(source)
        readings = [
            [scorer.tokens((window, case.candidate)) for case in group]
            for window in windows[:_MOST_WINDOWS]
        ]
        cut = f"The model read only the first {_MOST_WINDOWS} windows of the source."
        unread = Findings({}, notes=(cut,) if len(windows) > _MOST_WINDOWS else ())
        for case, own in zip(group, zip(*readings, strict=True), strict=True):
            found[case] = from_tokens(case.candidate, own) + unread
    return found


def from_tokens(text: str, readings: Sequence[Sequence[TokenScore]]) -> Findings:
    """Return the findings from a text's tokens under each window. A token takes its best."""
    best = [max(each, key=lambda t: t.log_likelihood) for each in zip(*readings, strict=True)]
    loss = -math.fsum(token.log_likelihood for token in best) / len(best)
    unlikely = {t.end - 1 for t in best if t.start < t.end and t.log_likelihood < -_MARKED}
    spans = tuple(
        Span(*word.span(), "the model finds this unlikely, given the source")
        for word in re.finditer(r"\w+", text)
        if not unlikely.isdisjoint(range(*word.span()))
    )
    return Findings({"model": _WEIGHT * max(0.0, loss - _FREE)}, spans)
