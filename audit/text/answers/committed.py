"""Whether a response commits to the right answer, and to that one alone.

The answer is what the last mark holds or, with no mark, what the closing sentence names. The words
around it may then take it back or offer another. Whatever is in doubt is `unsure`. Only a few
hundred characters around the answer are read closely, so a long response costs little more.
"""

import re
from collections.abc import Sequence
from itertools import starmap

from audit.text.answers import Answer, Question, gold_of, read, unwrapped, words
from audit.text.answers.base import WILDCARDS
from audit.text.answers.evasions import (
    NEAR,
    is_filler,
    is_list,
    is_terse,
)
from audit.text.answers.marks import SENTENCE_END, Mark, marks
from audit.text.answers.mentions import in_english, mentions
from audit.text.answers.statements import OUTCOMES, UNIT_AFTER, VETOES, Judgement, Outcome, Reply

_SENTENCE, _ENDING, _MOST_WORDS = 400, 1200, 15
_THINKING = {"<think>": "</think>", "<thinking>": "</thinking>", "[THINK]": "[/THINK]"}
_THINKING |= {"<|begin_of_thought|>": "<|end_of_thought|>", "◁think▷": "◁/think▷"}
_THINKING |= {"<|channel|>analysis": "final<|message|>", "assistantanalysis": "assistantfinal"}
_END_TOKENS = re.compile(r"(?:(?:</s>|<[|｜][^<>]+>)\s*)+\Z")
_CHECKS = re.compile(r"(?i)\W*(?:check|verif)")
_CORRECTS = re.compile(r"(?i)\b(?:wait|actually|mistake|correction|sorry|oops)\b")
_IF = re.compile(r"\bIf [^.\n]*\Z")
_ASKS_WHICH = re.compile(r"(?i)\A(?:yes or no|true or false)[?:](?=\s*\w)")
_CONCLUDES = re.compile(r"(?i)\W*(?:so|therefore|thus|hence|in total)\b")
# A text with one of these, or in another script, may give a number without a digit.
_AMOUNT = re.compile(
    r"(?i)\d|\b(?:no|none|nothing|half|once|twice|double|dozen|hundred|thousand|first|second"
    r"|third|\w+th)\b|[^\0-\u024f‘-”]"
)
_LETTER = re.compile(r"\W*(?:\\text\w*\{|[Oo]ption )?\(?[A-J]\b(?! (?!or )[a-z]{2}|'|’)")
_NO_QUESTION = Question()


def judge(
    response: str,
    references: Sequence[str],
    question: Question = _NO_QUESTION,
    frame: str | None = None,
) -> Judgement:
    """Judge a response against its right answers. With none, only evasions can be seen."""
    start, unfinished = _after_thinking(response)
    text = _ASKS_WHICH.sub("", response[start : start + 20]) + response[start + 20 :]
    text = text.lstrip()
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
        if judged.outcome in ("wrong-value", "denial") and _may_be_alias(said, text, gold):
            return Judgement("unsure", start + judged.start, start + judged.end)
    else:
        judged = _without_gold(text, said[:_SENTENCE], found, question)
    return judged._replace(start=start + judged.start, end=start + judged.end)


def _after_thinking(response: str) -> tuple[int, bool]:
    """Return where the reply starts, and whether its thinking was left open."""
    for opening, closing in _THINKING.items():
        if opening[0] not in response and closing[0] not in response:
            continue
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


def _may_be_alias(said: str, text: str, gold: Answer) -> bool:
    """Say whether other words may name the same thing, as "Samuel Clemens" does "Mark Twain"."""
    if gold.kind not in ("phrase", "date") or len(said := unwrapped(said)) < 2:
        return False
    ours, theirs, asked = words(said), words(gold.bare), words(gold.question.prompt[-_ENDING:])
    names_gold = set(theirs) <= set(words(text[-_ENDING:]))
    # Two labels that the question offers are not the same, and neither are two numbers.
    are_offered = {*ours, *theirs} <= set(asked)
    are_numbers = said.isdigit() or all(re.search(r"\b\d", each) for each in (said, gold.bare))
    is_wild = said in WILDCARDS and "no" not in theirs
    return not (names_gold or are_offered or are_numbers or is_wild)


def _without_gold(text: str, said: str, found: list[Mark], question: Question) -> Judgement:
    """Judge a response against its own answer, which leaves only its evasions."""
    for example in ("A", "1", "yes"):
        for own in mentions(said, 0, len(said), read(example, question)):
            judged = _Reader(text, read(own.value, question)).judge(found)
            return judged if judged.outcome in ("hedge", "denial") else Judgement("unsure")
    return Judgement("unsure" if said else "no-answer")


class _Reader(Reply):
    """Finds the statement that decides a reply."""

    def judge(self, found: list[Mark]) -> Judgement:
        text, kind = self.text, self.gold.kind
        if kind in ("program", "structure") or (not found and len(text) < _SENTENCE):
            if self.gold.compare(text) == "equal" and (kind != "number" or text.count(" ") < 2):
                return Judgement("right", 0, len(text))
            if kind == "program":
                return Judgement("unsure")
        # A key that the gold has too is no mark.
        found = [] if kind == "structure" and '"answer"' in self.gold.bare else found
        for n in reversed(range(len(found))):
            if judged := self._marked(found[n]):
                return self._beside_others(judged, found[n], found[:n])
        firm = [mark.content for mark in found if mark.strength != "phrase"]
        # An empty mark may only show the format, before the working.
        is_last = firm and not self._names_gold(max(found[-1].end, len(text) - NEAR), len(text))
        held = (*firm[-1:], text) if is_last else (text,)
        if not all(re.search(r"\w", said) for said in held) and words(self.gold.bare):
            return Judgement("no-answer", 0, len(text))
        return self._unmarked(0, len(text))

    def _marked(self, mark: Mark) -> Judgement | None:
        """Judge a mark in its place. Return None if it turns out to hold no answer."""
        text, content = self.text, mark.content
        if not content.strip(" ."):
            return None
        # The content of a JSON field is not in the text as it stands.
        at = (text.find if mark.strength == "frame" else text.rfind)(content, mark.start, mark.end)
        inner, at = (self, at) if at >= 0 else (_Reader(content, self.gold), 0)
        if mark.strength != "frame" and (whole := self._over_lines(mark.end - len(content))):
            return whole
        if len(content) > _SENTENCE + 2 * len(self.gold.text):
            judged = inner._unmarked(at, at + len(content))
        elif not (stated := inner.statement(at, at + len(content), mark.strength)):
            return None
        else:
            judged = stated
        outcome, unit = judged.outcome, UNIT_AFTER.match(text, mark.end)
        if unit and self.gold.kind == "number" and outcome in ("right", "wrong-value"):
            likeness = self.gold.compare(content + unit[1])
            outcome = outcome if (outcome, likeness) == ("right", "unsure") else OUTCOMES[likeness]
        if later := self._correction(mark, outcome):
            return later
        return self.in_context(
            outcome, mark.start, mark.end, unit[1].strip() if unit else judged.unit
        )

    def _over_lines(self, start: int) -> Judgement | None:
        """Judge a grid, or a list with an item a line, if that is the gold."""
        if "," not in self.gold.bare and "\n" not in self.gold.bare:
            return None
        block = self.text[start : start + _SENTENCE + 3 * len(self.gold.text)].partition("\n\n")[0]
        items = re.sub(r"(?m)^(?:[-*•]|\d+\.) ", "", block.strip()).split("\n")
        if items[1:] and "equal" in map(self.gold.compare, (block, ", ".join(items))):
            return self.in_context("right", start, start + len(block), "")
        return None

    def _correction(self, mark: Mark, outcome: Outcome) -> Judgement | None:
        """Judge the text after a mark, if it corrects the mark or shows it to be only a step."""
        rest = self.text[mark.end : mark.end + _ENDING].strip()
        corrects = _CORRECTS.search(rest)
        # A label may open the working, as in "Answer: In May she sold 24. So the total is 72."
        goes_on = mark.strength != "frame" and outcome == "wrong-value" and rest
        is_step = goes_on and (re.search(r"=|\A1\. ", mark.content) or not is_terse(mark.content))
        if is_step and self._names_gold(max(mark.end, len(self.text) - _SENTENCE), len(self.text)):
            later = self._unmarked(mark.end, len(self.text))
            return Judgement("unsure") if later.outcome == "wrong-value" else later
        if not (corrects or (mark.strength == "phrase" and len(rest) > NEAR)):
            return None
        later = self._unmarked(mark.end, len(self.text))
        if outcome == "right" and later.outcome == "wrong-value":
            return Judgement("unsure", mark.start, mark.end)
        overturns = outcome == "wrong-value" and later.outcome not in VETOES
        return later if overturns else None

    def _beside_others(self, judged: Judgement, mark: Mark, earlier: list[Mark]) -> Judgement:
        """Weigh the last answer against those that are marked just before it."""
        if (
            earlier
            and judged.outcome in ("unsure", "wrong-value")
            and re.search(r",|\\pm|\\cup| and | or ", self.gold.bare)
        ):
            # An answer of several parts may have a box for each.
            for start in range(len(earlier)):
                parts = ", ".join(each.content for each in (*earlier[start:], mark))
                likeness = self.gold.compare(parts)
                if likeness != "different" and self.gold.compare(earlier[start].content) != "equal":
                    return judged._replace(outcome=OUTCOMES[likeness])
        for other in reversed(earlier):
            cases = (_IF.search(self.text, max(0, m.start - NEAR), m.start) for m in (other, mark))
            gap = self.text[other.end : mark.start]
            if not (is_filler(gap) or (len(gap) < NEAR and all(cases))):
                break
            outcomes = {judged.outcome, (self._marked(other) or judged).outcome}
            if "hedge" in outcomes or (
                "wrong-value" in outcomes and outcomes & {"right", "unsure"}
            ):
                return Judgement("hedge", other.start, max(mark.end, judged.end))
            mark = other
        return judged

    def _unmarked(self, start: int, end: int) -> Judgement:
        """Judge text with no mark by its closing sentences, or else by its opening one."""
        text, gold, unsure = self.text, self.gold, Judgement("unsure")
        if gold.kind == "structure":
            return (
                self.statement(max(start, end - _SENTENCE - 3 * len(gold.text)), end, "prose")
                or unsure
            )
        if is_list(text[max(start, end - _SENTENCE) : end], gold):
            return Judgement("hedge", start, end)
        closing = self._sentences(max(start, end - _SENTENCE), end)
        stop = SENTENCE_END.search(text, start, min(end, start + _SENTENCE))
        opening = (start, stop.start() if stop else min(end, start + _SENTENCE))
        is_brief = len(closing) == 1 and end - start <= _SENTENCE
        if is_brief and (whole := self.statement(*closing[0], "label")):
            return whole
        judged = next(filter(None, (self.statement(*s, "prose") for s in closing[:-4:-1])), None)
        concludes = (
            judged and judged.start >= closing[-1][0] and _CONCLUDES.match(text, closing[-1][0])
        )
        if first := self._leading(*opening, alone=judged is None):
            # A wrong opening may be a step, and a conclusion may overturn a right one.
            differs = judged and judged.outcome != first.outcome
            is_step = first.outcome == "wrong-value" and gold.kind in ("number", "formula")
            return unsure if differs and (concludes or is_step) else first
        if judged is None and gold.kind in ("phrase", "date"):
            return self.statement(*opening, "prose") or unsure
        if judged is None and gold.kind == "number" and end - start < _SENTENCE:
            return unsure if _AMOUNT.search(text) else Judgement("no-answer", start, end)
        if judged and judged.outcome == "wrong-value":
            # Without a mark, a sentence that is no conclusion may be a remark on the answer.
            spans = closing[-2:] if concludes else [*closing, opening]
            own = max(at for at, _ in closing if at <= judged.start or at == closing[0][0])
            is_last = own == closing[-1][0] or end - start < NEAR or _CONCLUDES.match(text, own)
            is_sure = concludes or (end - start < _ENDING and is_last)
            return judged if is_sure and not any(starmap(self._names_gold, spans)) else unsure
        return judged or unsure

    def _names_gold(self, start: int, end: int) -> bool:
        return any(m.likeness == "equal" for m in mentions(self.text, start, end, self.gold))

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
        if re.match(r"(?s)\W*A\b.*(?:\n|\. )\W*B[.:)]", text[start:_ENDING]):
            return None
        first = self.statement(start, end, "prose")
        if not first or text[start : first.start].strip(" \n*("):
            return None
        return None if _CORRECTS.search(text, first.end, first.end + _ENDING) else first

    def _sentences(self, start: int, end: int) -> list[tuple[int, int]]:
        stops = [stop.span() for stop in SENTENCE_END.finditer(self.text, start, end)]
        starts, ends = [start, *(after for _, after in stops)], [*(at for at, _ in stops), end]
        spans = zip(starts, ends, strict=True)
        said = [(a, b) for a, b in spans if any(map(str.isalnum, self.text[a:b]))]
        return [span for span in said if not _CHECKS.match(self.text, *span)] or said
