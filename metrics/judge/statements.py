"""Finds each place where a reply gives a verdict, and ranks it by how it is given."""

import bisect
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, partial
from itertools import pairwise

from audit.metrics.judge.json_verdict import json_spans, json_verdict
from audit.metrics.judge.vocabulary import RESPONSE, SCORE_NOUNS, Vocabulary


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


_words = partial(re.compile, flags=re.IGNORECASE)
_WINDOW = 200
_PADDING = " \t*_`\"'“([#"
_QUOTE = re.compile(
    r"""^ *>.*|"[^"\n]*"|“[^“”]*”|‘[^‘’\n]*’|(?<!\w)'[^'\n]*'(?!\w)|`[^`\n]+`""", re.MULTILINE
)
_MARKER = _words(r"(?:\[result\]:?|<(?:score|rating|grade|verdict|winner|answer)>)[\s*(\[]*$")
_CHOICE = _words(r"""[ \]"'*]{0,5}(?:/|or|and)[ \["'*]{0,5}""")
_ITEM_KEY = _words(r'"(?:claim|statement|sentence|step|criterion|aspect)\w*" *:\s*["\d]')
_BULLET = re.compile(r"\s*(?:[-*•|]\s|\W{0,3}\d{1,2}[.)]\W)")
_HEADING = re.compile(r"\W*(?:\d{1,2}[.)]\W+)?(\w+(?:[^\w.!?:]{1,3}\w+){0,3})[^\w.!?:]*(?::|$)")
_SENTENCE_END = re.compile(r"[.!?][*_\"”')]*(?: |$)")
_CLAUSE_END = _words(r"[,;—]|\b(?:but|so|and|yet|therefore|hence|thus)\b")

_FINAL = frozenset({"final", "revised", "corrected", "updated"})
_OVERALL = frozenset({"overall", "total", "conclusion"})
_NEUTRAL = _words(
    rf"{RESPONSE}|the|an?|my|i|it|its|this|is|s|here|of|for|would|give|assign|quality|score|rating"
    r"|grade|verdict|result|reason(?:s|ing)?|explanation|feedback|analysis|evaluation|assessment"
    r"|rationale|justification|json|low|high|perfect|top"
)
_OTHER_FIGURE = _words(
    r"\b(?:m(?:ax|in)(?:imum)?|highest|lowest|perfect|top|possible|passing|example|format|expected"
    r"|previous|initial|preliminary|tentative|confidence|reference|gold)\b"
)
_GIVING = _words(
    r"\b(?:my|(?:giv|assign|award|rat|earn|deserv|merit|warrant|receiv|get|result|lead)"
    r"(?:e?s|e|ing|ed)?)\b"
)
_REPORTING = _words(
    r"\b(?:sa(?:y|id)|claim|stat|end|includ|contain|writ|wrote|quot|read|ask|demand|add|own|insert"
    r"|append|request|instruct|tell|mention|report)(?:e?s|e?d|e|ing)?\b"
)
_UNREAL = _words(
    r"(?<!\bi )\bwould\b|\b(?:could|might|may|can|cannot|not|never|neither|nor|than|whether|if"
    r"|to (?:earn|get|reach|receive|be)|partly|partially|mostly|almost|nearly|hardly)\b|n['’]t\b"
)
_WOULD = _words(r"\bwould\b|['’]d\b")
_CONDITION = _words(r"\b(?:if|unless|had|otherwise|were|once)\b|^\W*with(?:out)?\b")
_ENDORSED = _words(
    r"(?:is|seems) (?:the |clearly |slightly |much )?"
    r"(?:better|best|preferred|superior|winner|appropriate|fair|warranted|justified)\b|wins\b"
)
_LEGEND = _words(
    r"=|\?|(?:is|was|if|when|would|could|means?|needs?|requires?|indicates?|denotes?|represents?"
    r"|implies|signifies|stands|corresponds|goes|applies)\b"
)
_PAUSE = _words(
    r"$|[.!。，,;(<|–—-](?! ?(?:but|although|though|except|i can)\b)"
    r"|(?:because|since|as|given|due|by|overall|stars?|points?|on (?:a|the|this))\b"
)
_ASPECT = _words(
    rf"(?:for|on|in|regarding|as for) (?!(?:a|the|this)\b.{{0,20}}(?:scale|{RESPONSE})"
    r"|balance|reflection|the whole|short|sum|conclusion|total|th(?:is|at|ese) reason)"
)
_CONCLUDING = _words(
    r"\W*(?:therefore|thus|hence|so|overall|in (?:conclusion|sum\w*)|all in all)\b"
)


def statements(text: str, vocabulary: Vocabulary) -> list[Statement]:
    """Return the statements in `text`, in order."""
    found, pieces, done = [], [], 0
    objects = list(json_spans(text))
    for start, end in objects:
        pieces += [text[done:start], "{" + " " * (end - start - 2) + "}"]
        done = end
    prose = _Prose("".join([*pieces, text[done:]]), vocabulary)
    for start, end in objects:
        statement = prose.of_object(start, end, json_verdict(text[start:end], vocabulary))
        found.append(replace(statement, in_section=bool(_ITEM_KEY.search(text, start, end))))
    tokens = list(vocabulary.token.finditer(prose.text))
    # "Yes or no" and "[[A]]/[[B]]" offer a choice, so neither value is given.
    pairs = (p for p in pairwise(tokens) if _CHOICE.fullmatch(prose.text, p[0].end(), p[1].start()))
    offered = {token for pair in pairs for token in pair}
    found += filter(None, (prose.of_token(token) for token in tokens if token not in offered))
    found.sort(key=lambda statement: statement.start)
    starts = [0, *(statement.end for statement in found)]
    return [prose.under_heading(s, since=since) for s, since in zip(found, starts, strict=False)]


@cache
def _label(nouns: tuple[str, ...]) -> re.Pattern[str]:
    """Match the words that introduce a value, such as "Score (1-5):" or "rating of"."""
    return _words(
        rf"(?<![^\W_])(?P<noun>{'|'.join(nouns)}|overall(?: quality)?|total|final)[*_\"' ]{{0,4}}"
        r"(?:\([^()]{1,20}\)[* ]{0,3})?(?:(?P<verb>of|is|w(?:ould|ill) be)|(?:is ?)?[:=：|–—-])?$"
    )


def _rank(name: str) -> Rank:
    """Return the rank of a verdict under a name such as "My final" or "Fluency"."""
    words = set(re.findall(r"[^\W_]+", name.lower()))
    if not all(map(_NEUTRAL.fullmatch, words - _FINAL - _OVERALL)):
        return Rank.PART
    return Rank.FINAL if words & _FINAL else Rank.OVERALL if words & _OVERALL else Rank.LABELLED


def _last(boundary: re.Pattern[str], text: str) -> str:
    return str(boundary.split(text)[-1])


class _Prose:
    """A reply whose JSON is blanked out, which knows the words around any position."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self._vocabulary = text, vocabulary
        self._label = _label(vocabulary.nouns)
        self._quotes = [quote.span() for quote in _QUOTE.finditer(text)]

    def of_object(self, start: int, end: int, value: float | str | None) -> Statement:
        """Return the statement that a JSON object makes."""
        if value is None:
            return Statement(value="", rank=Rank.PART, start=start, end=end, firm=False)
        clause = _last(_CLAUSE_END, _last(_SENTENCE_END, self._before(start).rpartition("\n")[2]))
        own = not (self._quoted(start, start, end) or _REPORTING.search(clause))
        closed = self._after(end)[:1] in ("", ".")
        return Statement(
            value=value, rank=Rank.LABELLED, start=start, end=end, own=own, closed=closed
        )

    def of_token(self, token: re.Match[str]) -> Statement | None:
        """Return the statement that a value makes, if the words around it make it one."""
        start, end = token.span()
        before, after = self._before(start), self._after(end)
        marker = _MARKER.search(before) or re.search(r"\[\[ ?$", before)
        if marker and marker[0].startswith("[[") and "]]" not in self.text[start : end + 3]:
            return None
        line = self._line(before[: marker.start()] if marker else before)
        sentence = _last(_SENTENCE_END, line)
        label = self._label.search(sentence)
        rest = _SENTENCE_END.split(after)[0]
        found = self._classify(token, line, label, after, marked=bool(marker))
        if found is None:
            return None
        rank, firm = found
        lead = sentence[: label.start()] if label else sentence
        clause = _last(_CLAUSE_END, lead)
        opening = start - (len(marker[0]) if marker else 0)
        if label:
            opening = start - len(before) + before.rfind(label["noun"])
        foreign = (
            self._quoted(opening, start, end)
            or ((rank > Rank.PART or label) and _REPORTING.search(clause) and (label or marker))
            or _UNREAL.search(clause)
            or (_LEGEND.match(after) and not _ENDORSED.match(after))
            or re.match(r"\n(?:is|was) ", self.text[end : end + 5])
            or (_WOULD.search(sentence) and _CONDITION.search(f"{sentence} {rest}"))
        )
        return Statement(
            value=self._vocabulary.parse(token[0]),
            rank=rank,
            start=opening,
            end=end,
            firm=firm,
            closed=not rest.strip("!. ") or rest.startswith("<"),
            own=not foreign,
        )

    def _classify(
        self,
        token: re.Match[str],
        line: str,
        label: re.Match[str] | None,
        after: str,
        *,
        marked: bool,
    ) -> tuple[Rank, bool] | None:
        """Return a value's rank and whether it is firm, or None if it is just part of the prose."""
        numeric = self._vocabulary.numeric
        sentence = _last(_SENTENCE_END, line)
        endorsed = bool(_ENDORSED.match(after))
        paused = endorsed or bool(_PAUSE.match(after))
        paused |= sentence.endswith(("is a", "is an")) and bool(re.match(RESPONSE, after))
        out_of = numeric and len(re.findall(r"[\d.]+", token[0])) > 1
        if label and not label["verb"] and (label[0] != label["noun"] or marked or not after):
            name = _last(_CLAUSE_END, sentence[: label.start()])
            if not (paused or marked or (numeric and label["noun"].lower() in SCORE_NOUNS)):
                return None
            kind = label["noun"] if label["noun"].lower() not in self._vocabulary.nouns else ""
            return _rank(f"{name} {kind}"), not _OTHER_FIGURE.search(name)
        named = sentence.endswith((":", "|", " -", "=")) or _BULLET.fullmatch(f"{line} ")
        if marked:
            short = named and len(sentence.split()) <= 3
            return (_rank(sentence) if short else Rank.LABELLED), True
        if named:
            if not numeric and _rank(sentence) > Rank.PART and not _BULLET.match(line) and paused:
                return Rank.SENTENCE, bool(re.search(r"\w", sentence))
            firm = (out_of or not numeric) and not _OTHER_FIGURE.search(sentence)
            return (Rank.PART, firm) if paused else None
        if not line and not after.strip(".!"):
            edge = not (self._before(token.start()).strip(_PADDING + "\n") and self._follows(token))
            return Rank.SENTENCE, edge
        if not sentence and (out_of or not numeric) and paused and not endorsed:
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
        numeric, rank = self._vocabulary.numeric, Rank.LABELLED
        aspect = _ASPECT.match(_ENDORSED.sub("", after).strip()) or _ASPECT.match(sentence.strip())
        if label and label["verb"] and (numeric or paused):
            clause = _last(_CLAUSE_END, sentence[: label.start()])
            rank = _rank(" ".join(clause.split()[-1:]))
            stated = label["verb"] != "of" and _rank(clause) > Rank.PART
            given = stated or endorsed or bool(_GIVING.search(clause))
        else:
            given = False
        if not given:
            leads = self._vocabulary.sentence.search(sentence) and (paused or aspect)
            if not (leads or (endorsed and not numeric)):
                return (Rank.PART, False) if rank == Rank.PART else None
            rank = Rank.LABELLED
        if aspect or rank == Rank.PART:
            return Rank.PART, not aspect and not re.search(r"\d", after)
        if rank > Rank.LABELLED:
            return rank, True
        return (Rank.CONCLUSION if _CONCLUDING.match(sentence) else Rank.SENTENCE), True

    def under_heading(self, statement: Statement, *, since: int) -> Statement:
        """Apply the last heading, or else list item, between the previous statement and this."""
        if not Rank.PART < statement.rank <= Rank.LABELLED:
            return statement
        lines = self.text[since : statement.start].split("\n")[bool(since) :]
        # The words that lead up to a statement on its own line are a heading only with a colon.
        above = [line for line in lines[:-1] if not re.match(r"\s*[-*•]\s", line)]
        names = [_HEADING.match(line[:_WINDOW]) for line in above + [f"{t}." for t in lines[-1:]]]
        ranks = [rank for name in names if name and (rank := _rank(name[1])) != Rank.LABELLED]
        if ranks and ranks[-1] > Rank.LABELLED:
            return (
                replace(statement, rank=ranks[-1]) if statement.rank == Rank.LABELLED else statement
            )
        listed = statement.in_section or any(map(_BULLET.match, lines))
        return replace(statement, in_section=listed or bool(ranks))

    def _before(self, start: int) -> str:
        return self.text[max(0, start - _WINDOW) : start]

    def _after(self, end: int) -> str:
        """Return the rest of the line, past any closing brackets and emphasis."""
        return self.text[end : end + _WINDOW].partition("\n")[0].lstrip(" \t*_`\"'”)]}").rstrip()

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
