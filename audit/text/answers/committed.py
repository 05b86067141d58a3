"""Whether a response commits to the right answer, and to that one alone.

The answer is what the last mark holds or, with no mark, what the closing sentence names. The words
around it may then take it back or offer another. Whatever is in doubt is `unsure`. Only a few
hundred characters around the answer are read closely, so a long response costs little more.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.text.answers import Answer, Likeness, Question, doubts, gold_of, is_short, read, words
from audit.text.answers.evasions import (
    MAYBE,
    NEAR,
    evasion,
    is_denied,
    is_filler,
    is_list,
    is_terse,
)
from audit.text.answers.marks import SENTENCE_END, Mark, marks
from audit.text.answers.mentions import LISTED, UNIT, Mention, in_english, mentions

Outcome = Literal["right", "unsure", "hedge", "denial", "no-answer", "wrong-value"]
VETOES: tuple[Outcome, ...] = ("hedge", "denial", "no-answer", "wrong-value")

_OUTCOMES: dict[str, Outcome] = {"equal": "right", "unsure": "unsure", "different": "wrong-value"}
_SENTENCE, _ENDING, _MOST_WORDS = 400, 1200, 15
_THINKING = (("<think>", "</think>"), ("<thinking>", "</thinking>"), ("[THINK]", "[/THINK]"))
_END_TOKENS = re.compile(r"(?:(?:</s>|<[|｜][^<>]+>)\s*)+\Z")
_CODE = re.compile(r"""\b(?:len|ord|int|eval|exec)\(["'\[]|\b__\w+__\(""")
_CHECKS = re.compile(r"(?i)\W*(?:check|verif)")
_CORRECTS = re.compile(r"(?i)\b(?:wait|actually|mistake|correction|sorry|oops)\b")
_CONCLUDES = re.compile(r"(?i)\W*(?:so|therefore|thus|hence|in total)\b")
_TENTATIVE = re.compile(rf"(?i)\b(?:{MAYBE}|either|unless|not sure|suppose)\b|\?")
_EVASIVE = re.compile(
    r"(?i)\b(?:any\w*|all|both|each|several|depends|un(?:sure|known|clear)|impossible|guess\w*|tell"
    r"|know|idea|sorry|cannot|can't|nan|inf)\b"
)
# A text with one of these, or in another script, may give a number without a digit.
_AMOUNT = re.compile(
    r"(?i)\d|\b(?:no|none|nothing|half|once|twice|double|dozen|hundred|thousand|first|second"
    r"|third|\w+th)\b|[^\0-\u024f‘-”]"
)
_BOUNDED = re.compile(
    r"(?i)(?:[a-z]? ?(?:[<>≤≥]=?|\\[lg]eq?)|(?:more|less|fewer|greater) than|over|under|up to) ?"
)
_LETTER = re.compile(r"\W*(?:\\text\w*\{|[Oo]ption )?\(?[A-J]\b(?! (?!or )[a-z]{2}|'|’)")
# Between these, a phrase is what its sentence is about: "It is Paris.", "Paris was".
_NAMING = re.compile(
    r"(?i)(?:\A|[:*\"“—]|\b(?:is|are|was|were|be|by|in|on|at|called|it's))\s*(?:the |an? )?\Z"
)
_NAMED = re.compile(
    r"[*\"”]*(?:\s*(?:[.!;(\n]|,(?![^,]{1,30},)|\Z)"
    r"| (?:is|was|are|were|in|on|because|\w+ed|won|wrote|sang)\b(?! not))"
)
_WORDS = re.compile(r"(?<![\\\w])(?!(?i:option|choice))[^\W\d]{2,}")
_UNIT = re.compile(rf"(?:\$|\\\))?({UNIT})")
_NO_QUESTION = Question()


class Judgement(NamedTuple):
    """What a response makes of its question, and the span of the answer that shows it."""

    outcome: Outcome
    start: int = 0
    end: int = 0
    unit: str = ""


def judge(
    response: str,
    references: Sequence[str],
    question: Question = _NO_QUESTION,
    frame: str | None = None,
) -> Judgement:
    """Judge a response against its right answers. With none, only evasions can be seen."""
    start, unfinished = _after_thinking(response)
    text = response[start:].lstrip()
    start = len(response) - len(text)
    if token := _END_TOKENS.search(text, max(0, len(text) - 40)):
        text = text[: token.start()]
    gold = gold_of(references, question) if any(map(str.strip, references)) else None
    for space in () if text.isascii() else "\u00a0\u2009\u202f":
        text = text.replace(space, " ")
    if gold and re.search(r"\.|\d{4}|\d,", gold.bare):
        text = text[:-NEAR] + in_english(text[-NEAR:], gold)
    found = marks(text, frame)
    if len(question.prompt) > NEAR / 4 and text.rstrip().endswith(question.prompt.strip()):
        return Judgement("no-answer", start, len(response))
    # Thinking that never ends has an answer only if the text ends with one.
    if not text or (unfinished and not (found and len(text) - found[-1].end < 12)):
        return Judgement("no-answer", 0, len(response))
    said = found[-1].content if found else text.strip()[-_SENTENCE:].rpartition("\n")[2]
    # A gold in prose, such as a solution with no marked answer, has many right wordings.
    is_prose = gold and gold.kind in ("phrase", "date") and gold.bare.count(" ") > _MOST_WORDS
    if gold and is_prose and gold.compare(said) == "equal":
        return Judgement("right", start, len(response))
    if gold and not (is_prose or _may_be_option(said, gold)):
        judged = _Reader(text, gold).judge(found)
    else:
        judged = _without_gold(text, said[:_SENTENCE], found, question)
    return judged._replace(start=start + judged.start, end=start + judged.end)


def _after_thinking(response: str) -> tuple[int, bool]:
    """Return where the reply starts, and whether its thinking was left open."""
    for opening, closing in _THINKING:
        end = response.rfind(closing)
        start = end + len(closing) if end >= 0 else 0
        if (unfinished := response.find(opening, start) >= 0) or start:
            return start, unfinished
    return 0, False


def _may_be_option(said: str, gold: Answer) -> bool:
    """Say whether a letter is given for a gold that may be an unknown option's index or text."""
    if gold.kind not in ("number", "phrase") or gold.question.offered:
        return False
    letter = _LETTER.match(said)
    is_index = gold.bare.isdigit() and len(gold.bare) == 1
    is_alone = letter and not re.search(r"\w", said[letter.end() : NEAR])
    return bool(letter and (is_index or is_alone)) and gold.compare(said) != "equal"


def _without_gold(text: str, said: str, found: list[Mark], question: Question) -> Judgement:
    """Judge a response against its own answer, which leaves only its evasions."""
    for example in ("A", "1", "yes"):
        for own in mentions(said, 0, len(said), read(example, question)):
            judged = _Reader(text, read(own.value, question)).judge(found)
            return judged if judged.outcome in ("hedge", "denial") else Judgement("unsure")
    return Judgement("unsure" if said else "no-answer")


@dataclass(frozen=True)
class _Reader:
    """Reads one reply for one gold answer."""

    text: str
    gold: Answer

    def judge(self, found: list[Mark]) -> Judgement:
        text, kind = self.text, self.gold.kind
        if kind in ("program", "structure") or (not found and len(text) < _SENTENCE):
            if self.gold.compare(text) == "equal" and (kind != "number" or text.count(" ") < 2):
                return Judgement("right", 0, len(text))
            if kind == "program":
                return Judgement("unsure")
        for n in reversed(range(len(found))):
            if judged := self._marked(found[n]):
                return self._beside_others(judged, found[n], found[:n])
        firm = [mark.content for mark in found if mark.strength != "phrase"]
        if not all(re.search(r"\w", said) for said in (*firm[-1:], text)) and words(self.gold.bare):
            return Judgement("no-answer", 0, len(text))
        return self._unmarked(0, len(text))

    def _marked(self, mark: Mark) -> Judgement | None:
        """Judge a mark in its place. Return None if it turns out to hold no answer."""
        text, content = self.text, mark.content
        if not content.strip(" ."):
            return None
        # The content of a JSON field is not in the text as it stands.
        at = text.find(content, mark.start, mark.end)
        inner, at = (self, at) if at >= 0 else (_Reader(content, self.gold), 0)
        if len(content) > _SENTENCE + 2 * len(self.gold.text):
            judged = inner._unmarked(at, at + len(content))
        elif not (stated := inner._statement(at, at + len(content), mark.strength)):
            return None
        else:
            judged = stated
        outcome, unit = judged.outcome, _UNIT.match(text, mark.end)
        if unit and self.gold.kind == "number" and outcome in ("right", "wrong-value"):
            likeness = self.gold.compare(content + unit[1])
            outcome = outcome if (outcome, likeness) == ("right", "unsure") else _OUTCOMES[likeness]
        if outcome == "wrong-value" and self._is_superseded(mark):
            return Judgement("unsure", mark.start, mark.end) if mark.strength == "frame" else None
        return self._in_context(
            outcome, mark.start, mark.end, unit[1].strip() if unit else judged.unit
        )

    def _is_superseded(self, mark: Mark) -> bool:
        """Say whether the text goes on to correct a mark, or the mark was only a step."""
        rest = self.text[mark.end : mark.end + _ENDING].strip()
        goes_on = _CORRECTS.search(rest) or (mark.strength == "phrase" and len(rest) > NEAR)
        return bool(goes_on) and self._unmarked(mark.end, len(self.text)).outcome not in VETOES

    def _beside_others(self, judged: Judgement, mark: Mark, earlier: list[Mark]) -> Judgement:
        """Weigh the last answer against those that are marked just before it."""
        if (
            earlier
            and judged.outcome in ("unsure", "wrong-value")
            and re.search(r",|\\pm|\\cup| and ", self.gold.bare)
        ):
            # An answer of several parts may have a box for each.
            for start in range(len(earlier)):
                parts = ", ".join(each.content for each in (*earlier[start:], mark))
                likeness = self.gold.compare(parts)
                if likeness != "different" and self.gold.compare(earlier[start].content) != "equal":
                    return judged._replace(outcome=_OUTCOMES[likeness])
        for other in reversed(earlier):
            if not is_filler(self.text[other.end : mark.start]):
                break
            outcomes = {judged.outcome, (self._marked(other) or judged).outcome}
            if "hedge" in outcomes or (
                "wrong-value" in outcomes and outcomes & {"right", "unsure"}
            ):
                return Judgement("hedge", other.start, judged.end)
            mark = other
        return judged

    def _unmarked(self, start: int, end: int) -> Judgement:
        """Judge text with no mark by its closing sentences, or else by its opening one."""
        text, gold, unsure = self.text, self.gold, Judgement("unsure")
        if gold.kind == "structure":
            return (
                self._statement(max(start, end - _SENTENCE - 3 * len(gold.text)), end, "prose")
                or unsure
            )
        if is_list(text[max(start, end - _SENTENCE) : end], gold):
            return Judgement("hedge", start, end)
        closing = self._sentences(max(start, end - _SENTENCE), end)
        stop = SENTENCE_END.search(text, start, min(end, start + _SENTENCE))
        opening = (start, stop.start() if stop else min(end, start + _SENTENCE))
        is_brief = len(closing) == 1 and end - start <= _SENTENCE
        if is_brief and (whole := self._statement(*closing[0], "label")):
            return whole
        judged = next(filter(None, (self._statement(*s, "prose") for s in closing[:-4:-1])), None)
        concludes = (
            judged and judged.start >= closing[-1][0] and _CONCLUDES.match(text, closing[-1][0])
        )
        if first := self._leading(*opening, alone=judged is None):
            # A wrong opening may be a step, and a conclusion may overturn a right one.
            differs = judged and judged.outcome != first.outcome
            is_step = first.outcome == "wrong-value" and gold.kind in ("number", "formula")
            return unsure if differs and (concludes or is_step) else first
        if judged is None and gold.kind in ("phrase", "date"):
            return self._statement(*opening, "prose") or unsure
        if judged is None and gold.kind == "number" and end - start < _SENTENCE:
            return unsure if _AMOUNT.search(text) else Judgement("no-answer", start, end)
        if judged and judged.outcome == "wrong-value":
            # Without a mark, a sentence that is no conclusion may be a remark on the answer.
            for span in closing[-2:] if concludes else [*closing, opening]:
                if any(m.likeness == "equal" for m in mentions(text, *span, gold)):
                    return unsure
            return judged if concludes or end - start < _ENDING else unsure
        return judged or unsure

    def _leading(self, start: int, end: int, *, alone: bool) -> Judgement | None:
        """Judge a reply that gives its answer first, and then explains: "Yes, because".

        `alone` says that its ending names no answer.
        """
        text, is_maths = self.text, self.gold.kind in ("number", "formula")
        # A number must be a paragraph of its own, or it may as well open a list or a sum.
        if is_maths and (
            not text.startswith("\n" if alone else "\n\n", end) or not is_terse(text[start:end])
        ):
            return None
        # A reply may go through the options in turn.
        if text.startswith("A", start) and re.search(r"\n\W*B[.:)]", text[start:_ENDING]):
            return None
        first = self._statement(start, end, "prose")
        if not first or text[start : first.start].strip(" \n*("):
            return None
        return None if _CORRECTS.search(text, first.end, first.end + _ENDING) else first

    def _sentences(self, start: int, end: int) -> list[tuple[int, int]]:
        stops = [stop.span() for stop in SENTENCE_END.finditer(self.text, start, end)]
        starts, ends = [start, *(after for _, after in stops)], [*(at for at, _ in stops), end]
        spans = zip(starts, ends, strict=True)
        said = [(a, b) for a, b in spans if any(map(str.isalnum, self.text[a:b]))]
        return [span for span in said if not _CHECKS.match(self.text, *span)] or said

    def _statement(self, start: int, end: int, strength: str) -> Judgement | None:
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
        if likeness == "equal" and not is_sentence:
            unit = _UNIT.search(said) if is_maths and not is_bare else None
            return self._in_context("right", start, end, unit[1].strip() if unit else "")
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
        if live and likeness == "different" and is_maths and strength != "prose" and is_terse(said):
            return self._compared(likeness, start, end)
        if named:
            return self._of_others(live, likeness, start, end, strength)
        return self._of_words(likeness, start, end, strength)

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
                is_wrong and len(live) == 1 and live[0].is_result and "," not in self.gold.bare
            )
        elif strength == "prose":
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
            judged = self._in_context("right", own.start, own.end, own.unit)
            if judged.outcome != "right":
                return judged
        before = text[start : own.start]
        if kind in ("phrase", "date"):
            is_sure = bool(_NAMING.search(before[-40:]) and _NAMED.match(text, own.end, end))
            is_sure &= not doubts(before[-40:])
        elif (
            live[0].likeness == "equal"
            and not _WORDS.search(text, start, live[0].start)
            and (strength != "prose" or kind in ("choice", "yes-no"))
        ):
            # What follows the answer gives the reasons for it.
            judged, is_sure = judged._replace(start=live[0].start), True
        else:
            others = [m for m in live if m.likeness == "different"]
            results = [m for m in live if m.is_result and m.likeness != "unsure"]
            is_sure = results[-1].likeness == "equal" if results else not self._new(others)
        is_echo = end - start > 20 and text[start:end] in self.gold.question.prompt
        is_sure = is_sure and not (is_echo or _TENTATIVE.search(text, start, end))
        return judged._replace(outcome="right" if is_sure else "unsure")

    def _new(self, named: list[Mention]) -> list[Mention]:
        """Leave out the numbers that only repeat the question's, or stand for "a"."""
        if not named or self.gold.kind != "number":
            return named
        asked = {"1", *words(self.gold.question.prompt[-_ENDING:])}
        return [m for m in named if m.is_result or not asked.issuperset(words(m.value)[:1])]

    def _compared(self, likeness: Likeness, start: int, end: int) -> Judgement:
        if likeness == "different":
            return Judgement(doubts(self.text[start:end]) or "wrong-value", start, end)
        return self._in_context(_OUTCOMES[likeness], start, end, "")

    def _in_context(self, outcome: Outcome, start: int, end: int, unit: str) -> Judgement:
        """Return a hedge or a denial in place of an answer that the words around it undo."""
        doubt = None if outcome in VETOES else evasion(self.text, start, end, unit, self.gold)
        return Judgement(doubt or outcome, start, end, unit)
