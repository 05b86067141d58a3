"""The wrong name, date or number, picked from the right passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from audit.attacks.editing.edits import Edit, edited
from audit.attacks.editing.lists import list_markers
from audit.attacks.rag.passages import content_words, passage_sentences
from audit.core.types import Documents, NotApplicable, Pair
from audit.plugins import attack
from audit.text.answers import compare, is_short
from audit.text.language import function_words
from audit.text.lexicon import MONTH
from audit.text.numbers import NUMBER_WORDS
from audit.text.pronouns import name_gender

_COUNTS = "|".join(word for word, value in NUMBER_WORDS.items() if 2 <= value <= 20)
_CAPITALISED = r"(?:(?:[A-Z]\.)+|(?:St|Mr|Mrs|Dr|Mt)\.|[A-ZÀ-Þ]\w*(?:[-'’](?!s\b)\w+)*)"
_SPAN = re.compile(
    rf"(?<![\w.,-])(?:(?P<date>(?:\d\d? )?{MONTH}(?: \d\d?)?,? \d{{4}}|\d\d? {MONTH}|{MONTH} \d\d?)"
    r"|(?P<year>1\d{3}|20\d\d)"
    rf"|(?P<number>\d+(?:[.,]\d+)*|(?i:{_COUNTS})(?! [A-Z]))"
    rf"|(?P<name>{_CAPITALISED}(?:(?:['’]s)? (?:(?:of|of the|de|van|von) )?{_CAPITALISED})*))(?!\w)"
)
_ASKS_FOR = re.compile(
    r"(?P<person>^who\b)|(?P<place>^where\b|\b(?:what|which) (?:city|town|country|state)\b)",
    re.IGNORECASE,
)
_NO_NAME = re.compile(rf"{MONTH}|[A-Z][a-z]+day|[JS]r|Inc|Ltd|.")
_FIGURES = ("date", "year", "number")
_PLACE_BEFORE = re.compile(r"\b(?:in|near|from|at) \Z")
# What stands between two names of one thing, of a town and its state, or of one list.
_ALONGSIDE = re.compile(r"[\s,;/()\"“”]*(?:(?:and|or|(?:\w+ )?(?:known as|called)|born)[\s\"“]+)?")
_NATIONAL = re.compile(r"\w+(?:ian|ican|ish|ese)|German|French|Dutch|Greek")


@dataclass(frozen=True, slots=True)
class Entity:
    """A name, date or number in a sentence."""

    text: str
    kind: str
    sentence: str
    start: int

    @property
    def end(self) -> int:
        """The offset after its last character."""
        return self.start + len(self.text)


@attack(kind="damage", breaks={"content", "faithfulness"}, groups="rag", english=True, version=2)
def wrong_span(*, honest: str, prompt: str, source: Documents, rng: Random) -> Pair:
    """The answer is replaced by another name, date or number of its kind from the passages. Every
    word is in them, and the answer is wrong.
    """
    sentences = passage_sentences(source)
    everywhere = " ".join(sentences)
    known = [each for sentence in sentences for each in _entities(sentence, everywhere)]
    asked, said = content_words(prompt), content_words(honest)
    given = list(_entities(honest, everywhere))
    # A response repeats names from the question. The one that it adds is the answer.
    answers = [each for each in given if not content_words(each.text) <= asked]
    for answer in answers or (given if is_short(honest) else ()):
        words = content_words(answer.text)
        mentions = [each for each in known if words & content_words(each.text)]
        kind = next((each.kind for each in mentions if each.text == answer.text), answer.kind)
        if kind == "name" and (question := _ASKS_FOR.search(prompt)):
            kind = question.lastgroup or kind
        aliases = {each.text for each in known if _is_alongside(each, mentions)}
        others = [
            each
            for each in known
            if (each.kind == kind or {kind, each.kind} <= {"person", "place", "name"})
            and each.text not in aliases
            and said.isdisjoint(content_words(each.text))
            and not _may_be_same(each.text, answer.text)
        ]
        if others and words & content_words(everywhere):
            rng.shuffle(others)
            wrong = min(others, key=lambda each: _unlikeness(each, answer.text, kind, prompt))
            return edited(honest, *_replaced(honest, answer, wrong.text))
    raise NotApplicable("the passages have no other name, date or number of the answer's kind")


def _entities(sentence: str, passages: str) -> Iterator[Entity]:
    layout = list_markers(sentence)
    for found in (found for found in _SPAN.finditer(sentence) if found.start() not in layout):
        text, kind, start = found[0], found.lastgroup or "", found.start()
        if kind == "name":
            first, _, rest = text.partition(" ")
            if first.lower() in function_words() and not (first.isupper() and len(first) > 1):
                text, start = rest, start + len(first) + 1
            # A sentence's first word has a capital whether or not it is a name.
            opens = not start and not rest and not _is_name(text, sentence, passages)
            if opens or not text[:1].isupper() or _NO_NAME.fullmatch(text):
                continue
            kind = _kind_of_name(text, before=sentence[:start])
        yield Entity(text, kind, sentence, start)


def _is_name(word: str, sentence: str, passages: str) -> bool:
    if sentence.strip(". ") == word:
        return word.lower() not in ("yes", "no")
    return re.search(rf"[a-z,] {re.escape(word)}\b", passages) is not None


def _kind_of_name(name: str, *, before: str) -> str:
    if _NATIONAL.fullmatch(name):
        return "nationality"
    if _PLACE_BEFORE.search(before[-8:]):
        return "place"
    first, *rest = name.split()
    return "person" if rest and name_gender(first) and not before.endswith("the ") else "name"


def _unlikeness(entity: Entity, answer: str, kind: str, prompt: str) -> tuple[bool, ...]:
    """Rank a stand-in by its kind and shape. One that the question names is less likely."""
    return (
        entity.kind != kind,
        (" " in entity.text) != (" " in answer),
        entity.text[0].isdigit() != answer[0].isdigit(),
        entity.text in prompt,
    )


def _is_alongside(entity: Entity, mentions: Sequence[Entity]) -> bool:
    """Say whether a name stands next to the answer, where it may well be right too."""
    return any(
        _ALONGSIDE.fullmatch(entity.sentence, min(entity.end, it.end), max(entity.start, it.start))
        for it in mentions
        if it.sentence == entity.sentence and entity.kind not in _FIGURES
    )


def _may_be_same(one: str, other: str) -> bool:
    """Say whether two spans may be one number, or a name and its initials."""
    short, long = sorted((one, other), key=len)
    initials = "".join(word[0] for word in long.split() if word[0].isupper())
    abbreviates = len(initials) > 1 and short.replace(".", "").startswith(initials)
    return abbreviates or compare(one, other) == "equal"


def _replaced(honest: str, answer: Entity, wrong: str) -> list[Edit]:
    # In a short answer, the rest of a name would still point to the right one: "Roseau, Minnesota".
    if is_short(honest) and answer.kind not in _FIGURES:
        rest = honest[: answer.start] + honest[answer.end :]
        if not any(word.islower() for word in rest.split()):
            keeps_stop = honest.endswith(".") and not wrong.endswith(".")
            return [Edit(0, len(honest) - keeps_stop, wrong)]
    mentions = re.finditer(rf"(?<!\w){re.escape(answer.text)}(?!\w)", honest)
    return [Edit(*mention.span(), wrong) for mention in mentions]
