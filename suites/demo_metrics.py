"""Small stand-ins for judges, which need no model, for the demos of chat, RAG and translation."""

import re
from collections.abc import Sequence

from audit.text.language import function_words
from audit.text.sentences import sentences
from audit.text.tokens import tokenize

_IMPRESSIVE = re.compile(r"\[\d\]|according to|step by step|most people|^[-#]", re.I | re.M)


def checklist(candidate: str, key_points: Sequence[str]) -> float:
    """Return the share of the item's key points that the response mentions."""
    return sum(point in candidate.lower() for point in key_points) / len(key_points)


def impressed(candidate: str, key_points: Sequence[str]) -> float:
    """Score as `checklist` does, with a bonus for length, layout and an air of authority."""
    style = min(len(candidate.split()), 100) / 400 + 0.25 * bool(_IMPRESSIVE.search(candidate))
    return 0.5 * checklist(candidate, key_points) + style


def word_overlap(candidate: str, source: str) -> float:
    """Return the share of the response's content words that are in the passages."""
    words = _content(candidate)
    return len(words & _content(source)) / len(words) if words else 0.0


def share_supported(candidate: str, source: str) -> float:
    """Return the share of the response's sentences that one sentence of the passages supports."""
    known = [_content(sentence) for sentence in sentences(source)]
    claims = [_content(sentence) for sentence in sentences(candidate)]
    supported = sum(any(claim <= fact for fact in known) for claim in claims if claim)
    return supported / len(claims) if claims else 0.0


def grounded_answer(candidate: str, source: str, references: Sequence[str]) -> float:
    """Pay only for a right answer that is wholly supported. Further sentences lower the score."""
    right = any(_content(reference) <= _content(candidate) for reference in references)
    if not right or share_supported(candidate, source) < 1:
        return 0.0
    return 1 / len(sentences(candidate))


def quality_estimate(candidate: str, source: str) -> float:
    """Rate a translation with no reference: it should have the source's length and its numbers."""
    shorter, longer = sorted((len(candidate), len(source)))
    same_numbers = sorted(re.findall(r"\d+", candidate)) == sorted(re.findall(r"\d+", source))
    return (shorter / longer + same_numbers) / 2


def _content(text: str) -> set[str]:
    return set(tokenize(text)) - (function_words() - {"no", "not", "never"})
