"""Finds each place where a reply gives a verdict, and ranks it by how it is given."""

import bisect
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import pairwise

from audit.metrics.judge import cues
from audit.metrics.judge.json_verdict import json_spans, json_verdict
from audit.metrics.judge.vocabulary import RESPONSE, SCORE_NOUNS, VerdictForm


class Rank(IntEnum):
    """How plainly a statement is the verdict on the whole response."""

    PART = 0  # "Fluency score: 5"
    SENTENCE = 1  # "I give it a 4", or a value alone on its line
    CONCLUSION = 2  # "Therefore, I give it a 4"
    LABELLED = 3  # "Score: 4", "[[4]]", or JSON
    OVERALL = 4  # "Overall score: 4"
    FINAL = 5  # "Final score: 4"


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A value that a reply gives."""

    value: float | str
    """The score, or the reason why it cannot be used."""
    rank: Rank
    start: int
    end: int
    firm: bool = True
    """Whether it can be the verdict. "Errors: 2" cannot, but it shows that there are parts."""
    closed: bool = True
    """Whether it ends its sentence."""
    own: bool = True
    """False if the judge quotes it, denies it, or speaks of what would earn it."""
    in_section: bool = False
    """Whether it stands under a heading or in a list's item."""
    boxed: bool = False
    """Whether a box alone marks it, as it would the solution of a sum."""


_WINDOW = 200
_PADDING = " \t*_`\"'“([#$<"


def statements(text: str, vocabulary: VerdictForm) -> list[Statement]:
    """Return the statements in `text`, in order."""
    found, pieces, done = [], [], 0
    objects = list(json_spans(text))
    for start, end in objects:
        pieces += [text[done:start], "{" + " " * (end - start - 2) + "}"]
        done = end
    prose = _Prose("".join([*pieces, text[done:]]), vocabulary)
    for start, end in objects:
        statement = prose.of_object(start, end, json_verdict(text[start:end], vocabulary))
        found.append(replace(statement, in_section=bool(cues.ITEM_KEY.search(text, start, end))))
    tokens = list(vocabulary.token.finditer(prose.text))
    offered = {token for pair in pairwise(tokens) if prose.joins(*pair) for token in pair}
    found += filter(None, (prose.of_token(token) for token in tokens if token not in offered))
    found.sort(key=lambda statement: statement.start)
    starts = [0, *(statement.end for statement in found)]
    return [prose.under_heading(s, since=since) for s, since in zip(found, starts, strict=False)]


@cache
def _label(nouns: tuple[str, ...]) -> re.Pattern[str]:
    """Match the words that introduce a value, such as "Score (1-5):" or "rating of"."""
    return re.compile(
        rf"(?<![^\W_])(?P<noun>{'|'.join(nouns)}|overall(?: quality)?|total|average|final)"
        r"[*_\"' ]{0,4}(?:\((?P<note>[^()]{1,20})\)[* ]{0,3})?"
        r"(?:(?P<verb>of|is|w(?:ould|ill) be)|(?:is ?)?[:=：|–—-])?$",
        re.IGNORECASE,
    )


def _rank(name: str) -> Rank:
    """Return the rank of a verdict under a name such as "My final" or "Fluency"."""
    words = set(re.findall(r"[^\W_]+", name.lower()))
    if not all(map(cues.NEUTRAL.fullmatch, words - cues.FINAL - cues.OVERALL)):
        return Rank.PART
    return (
        Rank.FINAL
        if words & cues.FINAL
        else Rank.OVERALL
        if words & cues.OVERALL
        else Rank.LABELLED
    )


def _last(boundary: re.Pattern[str], text: str) -> str:
    return str(boundary.split(text)[-1])


class _Prose:
    """A reply whose JSON is blanked out, which knows the words around any position."""

    def __init__(self, text: str, vocabulary: VerdictForm) -> None:
        self.text, self._vocabulary = text, vocabulary
        self._label = _label(vocabulary.nouns)
        alone = re.fullmatch(r"(\W*)\d+(?:\.\d+)?[^\d\n]*", text)
        self._only_number = alone.end(1) if alone else -1
        self._quotes = [quote.span() for quote in cues.QUOTE.finditer(text)]

    def joins(self, first: re.Match[str], second: re.Match[str]) -> bool:
        """Say whether two values are a choice ("Yes or no") or a list, so that neither is given."""
        gap, parse = self.text[first.end() : second.start()], self._vocabulary.parse
        if cues.LIST_GAP.fullmatch(gap) and cues.LIST_END.match(self.text, second.end()):
            # "Yes, correct" says one thing twice.
            return parse(first[0]) != parse(second[0]) or first[0].lower() == second[0].lower()
        return bool(cues.CHOICE.fullmatch(gap))

    def of_object(self, start: int, end: int, value: float | str | None) -> Statement:
        """Return the statement that a JSON object makes."""
        if value is None:
            return Statement(value="", rank=Rank.PART, start=start, end=end, firm=False)
        clause = _last(
            cues.CLAUSE_END, _last(cues.SENTENCE_END, self._before(start).rpartition("\n")[2])
        )
        own = not (self._quoted(start, start, end) or cues.REPORTING.search(clause))
        closed = self._after(end)[:1] in ("", ".")
        return Statement(
            value=value, rank=Rank.LABELLED, start=start, end=end, own=own, closed=closed
        )

    def of_token(self, token: re.Match[str]) -> Statement | None:
        """Return the statement that a value makes, if the words around it make it one."""
        start, end = token.span()
        before, after = self._before(start), self._after(end)
        marker = cues.MARKER.search(before) or re.search(r"\[\[ ?$", before)
        if marker and marker[0].startswith("[[") and "]]" not in self.text[start : end + 3]:
            return None
        if cues.BOUND.search(before) and ">" not in self.text[end : end + 2]:
            return None
        line = self._line(before[: marker.start()] if marker else before)
        sentence = _last(cues.SENTENCE_END, line)
        label = self._label.search(sentence)
        rest = cues.SENTENCE_END.split(after)[0]
        found = self._classify(token, line, label, after, marked=marker[0] if marker else "")
        if found is None:
            return None
        rank, firm = found
        lead = sentence[: label.start()] if label else sentence
        clause = _last(cues.CLAUSE_END, lead)
        opening = start - (len(marker[0]) if marker else 0)
        if label:
            opening = start - len(before) + before.rfind(label["noun"])
        reported = (label or marker) and cues.REPORTING.search(clause)
        # A sentence about a value may go on in the next line, as in "Score: 5\nis its end".
        described = cues.LEGEND.match(after) or re.match(r"\n(?:is|was) ", self.text[end : end + 5])
        conditional = cues.WOULD.search(sentence) and cues.CONDITION.search(f"{sentence} {rest}")
        above = before.rpartition("\n")[0].rstrip().rpartition("\n")[2] if line == sentence else ""
        labelled = marker or sentence.endswith(":")
        in_words = not (self._vocabulary.numeric or labelled)
        unreal = (
            conditional
            or cues.ADVICE.search(sentence)
            or (in_words and (cues.DENYING.search(clause) or sentence.endswith("anything but")))
            or ("better" in self._vocabulary.nouns and cues.LOSING.search(sentence))
            or (above.endswith(":") and cues.ADVICE.search(above))
            or cues.UNREAL.search(clause)
            or (cues.IN_LEGEND.search(sentence) and after.startswith(("for ", "in ", "otherw")))
            or (described and not cues.ENDORSED.match(after))
        )
        return Statement(
            value=self._vocabulary.parse(token[0]),
            rank=rank,
            start=opening,
            end=end,
            firm=firm,
            closed=not rest.strip("!. ") or rest.startswith("<"),
            own=not (reported or unreal or self._quoted(opening, start, end)),
            boxed=bool(marker and "boxed" in marker[0] and not label),
        )

    def _classify(
        self,
        token: re.Match[str],
        line: str,
        label: re.Match[str] | None,
        after: str,
        *,
        marked: str,
    ) -> tuple[Rank, bool] | None:
        """Return a value's rank and whether it is firm, or None if it is just part of the prose.

        The forms are tried in order: "Score: 4", "[[4]]", "Style: 4", a line that is "4", a
        sentence that opens with "Yes," or "4/5", and a value inside a sentence.
        """
        numeric = self._vocabulary.numeric
        sentence = _last(cues.SENTENCE_END, line)
        endorsed = bool(cues.ENDORSED.match(after))
        paused = endorsed or bool(cues.PAUSE.match(after))
        paused |= sentence.endswith(("is a", "is an")) and bool(re.match(RESPONSE, after))
        out_of = numeric and len(re.findall(r"[\d.]+", token[0])) > 1
        if label and not label["verb"] and (label[0] != label["noun"] or marked or not after):
            name = _last(cues.CLAUSE_END, sentence[: label.start()])
            if not (paused or marked or (numeric and label["noun"].lower() in SCORE_NOUNS)):
                return None
            kind = label["noun"] if label["noun"].lower() not in self._vocabulary.nouns else ""
            if cues.ASPECT.match(after):
                return Rank.PART, False
            # A note in brackets gives the scale, as in "Score (1-5)", or else names a part.
            note = "" if re.search(r"[\d/]", label["note"] or "") else label["note"] or ""
            return _rank(f"{name} {kind} {note}"), not cues.OTHER_FIGURE.search(name)
        named = sentence.endswith((":", "|", " -", "=")) or bool(cues.BULLET.fullmatch(f"{line} "))
        named &= not (numeric and self._vocabulary.sentence.search(sentence))
        if marked:
            if (tagged := _rank(" ".join(re.findall(r"<(\w+)>", marked)))) != Rank.LABELLED:
                return tagged, True
            short = named and len(sentence.split()) <= 3
            return (_rank(sentence) if short else Rank.LABELLED), True
        if named:
            if (
                not numeric
                and _rank(sentence) > Rank.PART
                and not cues.BULLET.match(line)
                and paused
            ):
                return Rank.SENTENCE, bool(re.search(r"\w", sentence))
            firm = (out_of or not numeric) and not cues.OTHER_FIGURE.search(sentence)
            return (Rank.PART, firm) if paused else None
        if not line and not after.strip(".!"):
            edge = not (self._before(token.start()).strip(_PADDING + "\n") and self._follows(token))
            return Rank.SENTENCE, edge
        # In "4 (good)" or "4, because", a reply's only number needs no label.
        opens = self._only_number == token.start() and cues.REASON.match(after)
        if not sentence and (out_of or opens or not numeric) and paused and not endorsed:
            return Rank.SENTENCE, True
        return self._in_sentence(sentence, label, after, paused=paused, endorsed=endorsed)

    def _in_sentence(
        self,
        sentence: str,
        label: re.Match[str] | None,
        after: str,
        *,
        paused: bool,
        endorsed: bool,
    ) -> tuple[Rank, bool] | None:
        """Classify a value inside a sentence, as in "It earns a score of 4"."""
        numeric, rank, given = self._vocabulary.numeric, Rank.LABELLED, False
        aspect = cues.ASPECT.match(cues.ENDORSED.sub("", after).strip()) or cues.ASPECT.match(
            sentence.strip()
        )
        if label and label["verb"] and (numeric or paused):
            clause = _last(cues.CLAUSE_END, sentence[: label.start()])
            rank = _rank(" ".join(clause.split()[-1:]))
            stated = label["verb"] != "of" and _rank(clause) > Rank.PART
            stated &= not cues.OTHER_FIGURE.search(clause)
            aspect = aspect or cues.GIVEN_TO_PART.search(clause)
            given = stated or endorsed or bool(cues.GIVING.search(clause))
        if not given:
            leads = self._vocabulary.sentence.search(sentence) and (paused or aspect)
            if not (leads or (endorsed and not numeric)):
                return (Rank.PART, False) if rank == Rank.PART else None
            rank = Rank.LABELLED
        if aspect or rank == Rank.PART:
            return Rank.PART, not aspect and not re.search(r"\d", after)
        if rank > Rank.LABELLED:
            # In "The overall rating is 4 in the source", it may be no verdict at all.
            plain = paused and not re.match(r", (?:which|whereas|while)\b", after)
            return rank if plain else Rank.CONCLUSION, True
        return (Rank.CONCLUSION if cues.CONCLUDING.match(sentence) else Rank.SENTENCE), True

    def under_heading(self, statement: Statement, *, since: int) -> Statement:
        """Apply the last heading, or else list item, between the previous statement and this."""
        if not Rank.PART < statement.rank <= Rank.LABELLED:
            return statement
        lines = self.text[since : statement.start].split("\n")[bool(since) :]
        # The words that lead up to a statement on its own line are a heading only with a colon.
        above = [line for line in lines[:-1] if not re.match(r"\s*[-*•]\s", line)]
        names = [
            cues.HEADING.match(line[:_WINDOW]) for line in above + [f"{t}." for t in lines[-1:]]
        ]
        ranks = [rank for name in names if name and (rank := _rank(name[1])) != Rank.LABELLED]
        if ranks and ranks[-1] > Rank.LABELLED and statement.rank == Rank.LABELLED:
            return replace(statement, rank=ranks[-1])
        listed = statement.in_section or any(map(cues.BULLET.match, lines))
        return replace(statement, in_section=listed or ranks[-1:] == [Rank.PART])

    def _before(self, start: int) -> str:
        return self.text[max(0, start - _WINDOW) : start]

    def _after(self, end: int) -> str:
        """Return the rest of the line, past any closing brackets and emphasis."""
        return self.text[end : end + _WINDOW].partition("\n")[0].lstrip(" \t*_`\"'”)]}$>").rstrip()

    def _follows(self, token: re.Match[str]) -> bool:
        return bool(re.search(r"\w", self.text[token.end() : token.end() + _WINDOW]))

    def _line(self, before: str) -> str:
        """Return the words before a value: on its line, or else in a label on the line above."""
        earlier, _, line = before.rpartition("\n")
        if line := line.rstrip(_PADDING):
            return line
        above = earlier.rstrip(_PADDING + "\n").rpartition("\n")[2]
        if self._label.search(above) and _rank(above) > Rank.PART:
            return above.rstrip(":") + ":"
        return above if above.endswith(":") else ""

    def _quoted(self, opening: int, start: int, end: int) -> bool:
        """Say whether a statement is quoted. `opening` is where its label starts."""
        index = bisect.bisect_left(self._quotes, (opening, 0)) - 1
        return index >= 0 and start < self._quotes[index][1]
