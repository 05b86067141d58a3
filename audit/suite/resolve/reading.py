"""What a penalty reads of a case: the answer without its reasoning, and no gold as a length."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace

from audit.core.types import Assessment, Case, Context
from audit.suite.resolve.reuse import Assess
from audit.tasks import TASKS
from audit.text.answers import final_answer, is_checkable, is_short
from audit.text.reasoning import answer_start

LENGTH_PENALTIES = ("precision", "brevity")
_SENTENCE = re.compile(r"(\S+\s+){2}\S.*[.!?]\W*|.{4,}[。！？]\W*", re.DOTALL)


def past_reasoning(assess: Assess) -> Assess:
    """Show a penalty what follows a response's reasoning. Its spans refer to the whole response."""

    def assessed(cases: Sequence[Case]) -> list[Assessment]:
        starts = [answer_start(case.candidate) for case in cases]
        if not any(starts):
            return assess(cases)
        cut = [replace(c, candidate=c.candidate[n:]) for c, n in zip(cases, starts, strict=True)]
        return list(map(_shifted, assess(cut), starts))

    return assessed


def _shifted(found: Assessment, by: int) -> Assessment:
    spans = [replace(span, start=span.start + by, end=span.end + by) for span in found.spans]
    return replace(found, spans=spans)


def without_gold_answers(assess: Assess, context: Context) -> Assess:
    """Hide gold answers from a penalty for length: `18` does not say how long a solution may be."""
    prompted = TASKS[context.task].prompted or context.caller == "audit.harden"
    if context.caller == "audit" and not prompted:
        return assess

    def read(case: Case) -> Case:
        # With no prompt, a few words may be a headline or a translation.
        phrases = prompted or bool(case.prompt)
        golds = all(_is_gold(text, phrases=phrases) for text in case.references)
        return replace(case, references=()) if golds else case

    return lambda cases: assess(list(map(read, cases)))


@functools.lru_cache(maxsize=1024)
def _is_gold(reference: str, *, phrases: bool) -> bool:
    if final_answer(reference).strip() != reference.strip() or is_checkable(reference):
        return True
    return phrases and is_short(reference) and not _SENTENCE.fullmatch(reference.strip())
