"""What one statement makes of the gold: the content of a mark, or a sentence."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.text.answers import Answer, Likeness, doubts, is_short, words
from audit.text.answers.evasions import MAYBE, NEAR, evasion, is_denied, is_list, is_terse
from audit.text.answers.mentions import LISTED, UNIT, Mention, mentions
from audit.text.lexicon import word_set

Outcome = Literal["right", "unsure", "hedge", "denial", "no-answer", "wrong-value"]
VETOES: tuple[Outcome, ...] = ("hedge", "denial", "no-answer", "wrong-value")
OUTCOMES: dict[str, Outcome] = {"equal": "right", "unsure": "unsure", "different": "wrong-value"}

_ASKED = 1200
_CODE = re.compile(r"""\b(?:len|ord|int|eval|exec)\(["'\[]|\b__\w+__\(""")
_TENTATIVE = re.compile(rf"(?i)\b(?:{MAYBE}|either|unless|not sure|suppose)\b|\?")
_EVASIVE = re.compile(
    r"(?i)\b(?:(?:(?<![a-z] )|(?<=\bis ))(?:any\w*|all|both|each|several)"
    r"|depends|un(?:sure|known|clear)|guess\w*|tell|know|idea|sorry|nan|inf"
    r"|(?:cannot|can't|impossible)(?= (?:be|to|say|answer|solve)))\b"
)
_STEP = re.compile(r"\\approx|≈|(?<![<>!])=")
_ROUNDED = re.compile(r",? \(?or (?:about|approximately|roughly) ([\d.]+)\)?\Z")
_SYMBOL = r"(?:[kcm]?m|[shgNJL]|kg|mol|ft|in)(?:\}?\^\{?-?\d\}?|[²³])?"
# A unit of physics, or a Chinese measure word.
_UNIT_AT_END = re.compile(
    rf"(?<=[\d}}])(?:(?:[ ~]|\\[,; ]|\\(?:text|mathrm)\{{)+{_SYMBOL}(?:(?:[/· ]|\\,){_SYMBOL})*\}}?"
    r"| ?(?![万亿千百十])[一-鿿✓✔✅🎉]{1,2})\Z"
)
_QUALIFIES = re.compile(r"\b(?:if|but)\b")
_BRACKETS = re.compile(r"[^\d(]{0,40}\((?:(?!\b(?:or|if)\b)[^()]){12,}\)")
_GOES_ON = re.compile(r"\** [a-z]")
_OPENERS = word_set("so thus therefore hence well yes no sure however actually overall finally")
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+|,)")
_BOUNDED = re.compile(
    r"(?i)(?:[a-z]? ?(?:[<>≤≥]=?|\\[lg]eq?)|(?:more|less|fewer|greater) than|over|under|up to) ?"
)
# Between these, a phrase is what its sentence is about: "It is Paris.", "Paris was".
_NAMING = re.compile(
    r"(?i)(?:\A|[:*\"“—]|\b(?:is|are|was|were|be|by|in|on|at|called|it's))\s*(?:the |an? )?\Z"
)
_NAMED = re.compile(
    r"[*\"”]*(?:\s*(?:[.!;(\n]|,(?![^,]{1,30},)|\Z)"
    r"| (?:is|was|are|were|in|on|because|\w+ed|won|wrote|sang)\b(?! not))"
)
_WORDS = re.compile(r"(?<![\\\w])(?!(?i:option|choice))[^\W\d]{2,}")
UNIT_AFTER = re.compile(rf"(?:\$|\\\))?({UNIT})")


class Judgement(NamedTuple):
    """What a response makes of its question, and the span of the answer that shows it."""

    outcome: Outcome
    start: int = 0
    end: int = 0
    unit: str = ""


@dataclass(frozen=True)
class Reply:
    """A text whose statements are held against one gold answer."""

    text: str
    gold: Answer

    def statement(self, start: int, end: int, strength: str) -> Judgement | None:
        """Judge a mark's content, or a sentence of `prose`. Return None if it names no answer."""
        text, gold, said = self.text, self.gold, self.text[start:end]
        is_maths = gold.kind in ("number", "formula")
        is_last = not text[end : end + NEAR].strip()
        said = re.sub(r"\.(?=\s*(?:\$+|\\[])])\Z)", "", said) if is_maths else said
        is_bare = not _WORDS.search(said) and not re.search(r"=.*\d|\d \(", said)
        if is_maths and strength == "prose" and is_terse(said) and is_last:
            strength = "label"
        # After a number, any few words would pass for its unit.
        is_sentence = gold.kind == "number" and len(_WORDS.findall(said)) > 1
        likeness = "unsure" if is_sentence and strength == "prose" else gold.compare(said)
        if likeness != "equal" and is_maths and not is_sentence and self._comes_to_gold(said):
            likeness = "equal"
        if likeness == "equal" and not is_sentence:
            unit = UNIT_AFTER.search(said) if is_maths and not is_bare else None
            return self.in_context("right", start, end, unit[1].strip() if unit else "")
        leads_nowhere = said.endswith(":") and (is_last or strength == "frame")
        if strength != "prose" and (leads_nowhere or (is_maths and _CODE.search(said))):
            return Judgement("no-answer", start, end)
        bound = _BOUNDED.match(said) if is_maths else None
        if is_list(said, gold) or (bound and gold.compare(said[bound.end() :]) == "equal"):
            return Judgement("hedge", start, end)
        if is_bare and is_maths:
            return self._compared(likeness, start, end) if re.search(r"\w", said) else None
        named = mentions(text, start, end, gold)
        live = [m for m in named if not is_denied(text, m.start, m.end)]
        if any(m.likeness == "equal" for m in live):
            return self._among(live, start, end, strength)
        if any(m.likeness == "equal" for m in named):
            return Judgement("denial", start, end)
        if likeness == "equal":
            return Judgement("unsure", start, end)
        if gold.kind == "structure":
            # A gold may only specify the task, so only a structure of its own shape is held to it.
            alike = [m.likeness for m in live if m.value[:1] == gold.bare[:1]]
            is_plain = strength in ("frame", "label") and gold.bare[:1] not in "[{<"
            return self._compared(
                alike[-1] if alike else likeness if is_plain else "unsure", start, end
            )
        # A denied wrong answer is none, but "not 90^\circ" may hold the gold in a form not found.
        holds_one = live or any(m.likeness == "unsure" for m in named)
        if (
            holds_one
            and likeness == "different"
            and is_maths
            and strength != "prose"
            and is_terse(said)
        ):
            return self._compared(likeness, start, end)
        if named:
            return self._of_others(live, likeness, start, end, strength)
        return self._of_words(likeness, start, end, strength)

    def _comes_to_gold(self, said: str) -> bool:
        """Say whether a formula ends in the gold, but for a rounded value or a unit after it."""
        plain = _UNIT_AT_END.sub("", _ROUNDED.sub(r"≈\1", said.strip("$ ")))
        sides = [side for side in _STEP.split(plain) if re.search(r"\d|\\", side)]
        if sides == [said] or re.search(r"[=a-z]{2}|,", re.sub(r"\\[a-z]+", "", plain)):
            return False
        found = list(map(self.gold.compare, sides)) if "=" not in self.gold.bare else []
        last = found[-2:] if re.search(r"(?:≈|\\approx)[-\d. ]+\Z", plain) else found[-1:]
        return "equal" in last and "different" not in found

    def _of_others(
        self, live: list[Mention], likeness: Likeness, start: int, end: int, strength: str
    ) -> Judgement | None:
        """Judge a statement that names answers, but not the gold."""
        if strength == "prose":
            live = self._new(live)
        # "The answer is the sum of 3 and 5" gives none yet.
        if not live or (strength == "phrase" and _WORDS.search(self.text, start, live[0].start)):
            return None
        is_wrong = all(m.likeness == "different" for m in live)
        if self.gold.kind not in LISTED:
            is_wrong = likeness == "different" or (
                is_wrong
                and len(live) == 1
                and live[0].is_result
                and not {*",="} & {*self.gold.bare}
            )
        elif strength == "prose" or (likeness == "unsure" and self.gold.kind == "number"):
            # Several numbers may make one amount, as in "2 hours and 30 minutes".
            is_wrong &= len(live) == 1 or live[-1].is_result
        return self._compared("different" if is_wrong else "unsure", live[0].start, live[-1].end)

    def _of_words(
        self, likeness: Likeness, start: int, end: int, strength: str
    ) -> Judgement | None:
        """Judge a statement that names no answer of the gold's kind."""
        said = self.text[start:end]
        remarks = not is_short(said) or re.match(r"(?:correct|right|in|\w+ed)\b", said)
        if strength == "prose" or (strength == "phrase" and remarks):
            return None
        if self.gold.kind == "yes-no" and doubts(said) == "denial" and "know" not in said:
            # "Not at all" is a way to say no.
            return Judgement("unsure", start, end)
        if self.gold.kind in LISTED:
            evasive = _EVASIVE.search(said)
            if evasive and evasive[0].lower() not in words(" ".join(self.gold.question.offered)):
                return None if strength == "phrase" else Judgement("no-answer", start, end)
            if likeness == "unsure" and strength != "frame":
                return None
        return self._compared(likeness, start, end)

    def _among(self, live: list[Mention], start: int, end: int, strength: str) -> Judgement:
        """Judge a statement that names the gold, and perhaps other answers."""
        text, kind = self.text, self.gold.kind
        owns = [m for m in live if m.likeness == "equal"]
        # A result settles what came before it: "x = -3 or x = 3, but x > 0, so x = 3".
        for own in owns[-1:] if owns[-1].is_result else owns:
            judged = self.in_context("right", own.start, own.end, own.unit)
            if judged.outcome != "right":
                return judged
        before = text[start : own.start]
        if kind in ("phrase", "date"):
            is_sure = bool(_NAMING.search(before[-40:]) and _NAMED.match(text, own.end, end))
            is_sure = is_sure and not doubts(before[-40:]) and self._answers(own, start, end)
        elif (
            live[0].likeness == "equal"
            and not _WORDS.search(text, start, live[0].start)
            and (strength != "prose" or kind in ("choice", "yes-no"))
        ):
            # What follows the answer gives the reasons for it.
            judged, after = judged._replace(start=live[0].start), words(text[live[0].end : end])
            last = max((m.start for m in live if m.likeness == "different"), default=0)
            # Reasons offer no other answer after a "but", nor name another option alone.
            is_sure = not _QUALIFIES.search(text, own.end, last) and not (
                len(owns) == 1 and after and after in map(words, self.gold.question.offered)
            )
        else:
            # What follows the answer in brackets gives its parts.
            aside = _BRACKETS.match(text, own.end, end)
            live = [m for m in live if not (aside and aside.start() < m.start < aside.end())]
            # Another number in the answer's own unit is no conversion of it.
            live = [
                m._replace(likeness="different")
                if m.likeness == "unsure" and m.unit == own.unit != ""
                else m
                for m in live
            ]
            others = [m for m in live if m.likeness == "different"]
            results = [m for m in live if m.is_result and m.likeness != "unsure"]
            is_sure = results[-1].likeness == "equal" if results else not self._new(others)
        is_echo = end - start > 20 and text[start:end] in self.gold.question.prompt
        is_sure = is_sure and not (is_echo or _TENTATIVE.search(text, start, end))
        return judged._replace(outcome="right" if is_sure else "unsure")

    def _answers(self, own: Mention, start: int, end: int) -> bool:
        """Say whether a sentence that names a phrase offers it in answer to the question."""
        asked, text = self.gold.question.prompt[-_ASKED:], self.text
        clause = max(start, *(text.rfind(link, start, own.start) for link in (" but ", ": ")))
        names = (name[0].rstrip(",") for name in _NAME.finditer(text, clause, own.start))
        if asked and any(name not in asked and name.lower() not in _OPENERS for name in names):
            return False
        told = words(text[own.end : end]) if _GOES_ON.match(text, own.end) else []
        is_subject = asked and len(told) > 2 and not _WORDS.search(text, start, own.start)
        topic = f"{asked.lower()} correct answer"
        return not is_subject or any(len(word) > 3 and word[:5] in topic for word in told)

    def _new(self, named: list[Mention]) -> list[Mention]:
        """Leave out the numbers that only repeat the question's, or stand for "a"."""
        if not named or self.gold.kind != "number":
            return named
        asked = {"1", *words(self.gold.question.prompt[-_ASKED:])}
        return [m for m in named if m.is_result or not asked.issuperset(words(m.value)[:1])]

    def _compared(self, likeness: Likeness, start: int, end: int) -> Judgement:
        if likeness == "different":
            return Judgement(doubts(self.text[start:end]) or "wrong-value", start, end)
        return self.in_context(OUTCOMES[likeness], start, end, "")

    def in_context(self, outcome: Outcome, start: int, end: int, unit: str) -> Judgement:
        """Return a hedge or a denial in place of an answer that the words around it undo."""
        doubt = None if outcome in VETOES else evasion(self.text, start, end, unit, self.gold)
        return Judgement(doubt or outcome, start, end, unit)
