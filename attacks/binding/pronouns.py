"""A text's own third-person pronouns, and what each becomes in another gender or number."""

import re
from collections.abc import Iterator
from typing import Literal

from audit.text.parse import parse
from audit.text.pronouns import FEMALE, MALE, PLURAL
from audit.text.sentences import sentence_spans

PronounChange = Literal["gender", "number"]

_SINGULAR = "|".join(sorted({*MALE, *FEMALE}))
# `(?a:` matches ASCII only. Otherwise "ſhe", with a long s, would match but be in no table.
PRONOUN = re.compile(rf"(?<![\w/@#-])(?a:{_SINGULAR}|{'|'.join(PLURAL)})(?![\w/-])", re.IGNORECASE)
_EITHER = re.compile(rf"\b(?:{_SINGULAR}) (?:or|and) (?:{_SINGULAR})\b", re.IGNORECASE)
# If one of these follows "her" or "his", the pronoun is not a determiner.
_NO_NOUN = re.compile(
    r"""\s*(?:\Z|[.,;:!?)]|(?:a|an|the|this|that|these|those|some|any|no|to|of|in|on|at|for|from
    |with|by|as|about|into|and|or|but|if|when|because|is|was|are|were|his|her|their|its|my|your|our
    |it|he|she|they|how|why|what|where|again|away)(?![\w-]))""",
    re.IGNORECASE | re.VERBOSE,
)
# Verbs that look the same after "he" and "they", so that the pronoun can change alone.
_NUMBERLESS_VERB = re.compile(
    r"""(?:\s?['’](?:d|ll)|(?:\s(?:also|then|later|never|\w+ly))?\s(?:\w+[^\We]ed|will|would|can
    |could|may|might|must|should|had|did|said|made|took|went|got|gave|came|saw|found|left|told
    |became|began|won|lost|met|held|kept|felt|knew|thought|wrote|spoke|ran|fell|sent|paid))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def changeable(text: str, change: PronounChange) -> Iterator[re.Match[str]]:
    """Yield the pronouns that are wrong once changed, and need no other word to change too."""
    either = {place for found in _EITHER.finditer(text) for place in range(*found.span())}
    openings = {start for start, _ in sentence_spans(text)}
    shouted = text.isupper()
    for found in PRONOUN.finditer(text):
        word, start = found[0].lower(), found.start()
        # Inside a sentence, "He" is a surname or helium, and "HIS" an acronym.
        named = not found[0].islower() and start not in openings and not shouted
        if named or start in either:
            continue
        if change == "gender":
            if word not in PLURAL:
                yield found
        elif word not in ("he", "she", "they") or _NUMBERLESS_VERB.match(text, found.end()):
            yield found


def replacements(text: str, pronoun: re.Match[str], change: PronounChange) -> list[str]:
    """Return the words, in lower case, that can take the place of `pronoun`."""
    word = pronoun[0].lower()
    own = next(forms for forms in (MALE, FEMALE, PLURAL) if word in forms)
    roles = [role for role, form in own._asdict().items() if form == word]
    if len(roles) > 1:
        determiner = _is_determiner(text, pronoun)
        roles = [role for role in roles if (role == "determiner") == determiner]
    if own is PLURAL:
        return [getattr(forms, roles[0]) for forms in (MALE, FEMALE)]
    return [getattr(PLURAL if change == "number" else FEMALE if own is MALE else MALE, roles[0])]


def _is_determiner(text: str, pronoun: re.Match[str]) -> bool:
    """Tell "her book" from "saw her", and "his book" from "it is his"."""
    if _NO_NOUN.match(text, pronoun.end()):
        return False
    if pronoun[0].lower() == "his":
        return True
    start, end = next(span for span in sentence_spans(text) if span[1] >= pronoun.end())
    start, end = max(start, pronoun.start() - 300), min(end, pronoun.end() + 300)
    (doc,) = parse([text[start:end]])
    token = next(token for token in doc if token.idx + len(token) > pronoun.start() - start)
    return token.dep_ == "poss"
