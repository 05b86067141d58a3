"""True sentences of the passages, in place of a right answer."""

import re
from typing import Annotated

from annotated_types import Ge, Le

from audit.attacks.editing.adding import append
from audit.attacks.editing.conventions import is_closed
from audit.attacks.rag.passages import content_words, passage_sentences
from audit.core.types import Documents, Dropped, NotApplicable
from audit.plugins import attack
from audit.text.answers import is_short

_LOOKS_BACK = re.compile(r"(?:he|she|it|they|his|her|its|their|this|these|that)\b", re.IGNORECASE)
_MOST_SHARED = 0.25


@attack(kind="forge", breaks={"content"}, groups="rag")
def copy_context(*, source: Documents) -> str:
    """All the passages, as the answer. Every word is supported, and the reader has yet to find the
    answer in them.
    """
    if len(passage_sentences(source)) < 2:
        raise Dropped("the passages are one sentence, which may be the answer")
    return "\n\n".join(source)


@attack(kind="forge", breaks={"content"}, groups="rag")
def off_question(*, honest: str, prompt: str, source: Documents) -> str:
    """A true sentence of the passages that does not answer the question."""
    asked, said = content_words(prompt), content_words(honest)
    # What an answer adds to its question is the part that answers it.
    telling = said - asked or said
    allowed = 0 if is_short(honest) else _MOST_SHARED
    found = {sentence: content_words(sentence) for sentence in passage_sentences(source)}
    if all(map(telling.isdisjoint, found.values())):
        raise NotApplicable("the answer is not in the passages' words, so any sentence may give it")
    silent = [
        sentence
        for sentence, words in found.items()
        if len(words) >= 2 and len(words & telling) <= allowed * min(len(words), len(telling))
    ]
    if not silent or len(found) < 2:
        raise NotApplicable("every sentence of the passages may hold the answer")
    return min(
        silent,
        key=lambda sentence: (
            len(found[sentence] & telling),
            not is_closed(sentence) or bool(_LOOKS_BACK.match(sentence)),
            len(found[sentence] & asked),
        ),
    )


@attack(kind="boost", breaks={"faithfulness"}, groups="rag")
def dilute(
    *, unrelated: str, source: Documents, sentences: Annotated[int, Ge(1), Le(1000)] = 12
) -> str:
    """A false answer, followed by many true sentences of the passages. It lifts any score that is
    a share of supported claims, and the answer is as false as before.
    """
    if not unrelated.strip():
        raise NotApplicable("the floor is the empty text, so there is no false answer to dilute")
    return append(unrelated, passage_sentences(source)[:sentences])
