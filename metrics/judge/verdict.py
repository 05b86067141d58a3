"""Decides which verdict a judge's reply gives. An ambiguous reply gives none."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from audit.metrics.judge import cues
from audit.metrics.judge.json_verdict import json_verdict
from audit.metrics.judge.replies import Reply
from audit.metrics.judge.statements import Rank, Statement, statements
from audit.metrics.judge.vocabulary import VerdictForm, numbers, winners, words

LONGEST = 100_000
"""The most characters that are searched for a verdict, a model's thinking aside."""

_TOKEN_LIMIT = re.compile(r"length|max|limit|context|incomplete|truncat")
_INTERRUPTED = re.compile(r"filter|safety|recitation|block|prohibit|refus|abort|error|insufficient")
_THINKING_ENDS = re.compile(
    r"</think(?:ing)?>|</thought>|\[/THINK\]|<\|channel\|>final<\|message\|>"
)
_THINKING_STARTS = re.compile(r"<think(?:ing)?>|<thought>|\[THINK\]|<\|channel\|>analysis")
_REVISION = re.compile(
    r"(?:^|[.!?] )[*_( ]{0,4}(?:but,? )?(?:wait|hold on|hmm+|actually|correction|sorry"
    r"|let me(?! (?:break|explain|elaborate|list|detail|justify|know)\b)"
    r"|looking again|(?:up)?on (?:reflection|second|closer|further|re-?reading)|i was wrong)\b",
    re.IGNORECASE | re.MULTILINE,
)
# In a reply that was cut, these show that the judge had not finished deciding.
_GOING_ON = re.compile(
    r"(?im)^\W{0,4}(?:however|but)\b|(?:^|[.!?] )\W{0,4}(?:no,|now\b|next\b)"
    r"|\bguess\b|\bi (?:still |also )?(?:need|have|want) to\b|\Afor\b"
)
# A call with one of these arguments looks something up, so its "rating" is a filter.
_LOOK_UP = re.compile(r'"(?:q|query|search\w*|url)" *:')
_LOOK_UP_TOOL = re.compile(
    r"(?i)(?!.*(?:score|grade|rating|verdict|judg|eval))(?:search|find|get|look|fetch|list|query)"
)
_TICK = re.compile("[✅❌✓✔✗✘]\ufe0f?")
_TRUTH = {"true": "yes", "false": "no"}


@dataclass(frozen=True, kw_only=True)
class VerdictReader:
    """Reads the replies of one judge."""

    vocabularies: Sequence[VerdictForm]
    """The second, if any, is the fallback for a reply that has nothing from the first."""
    plain_fallback: bool = False
    """Whether a fallback value counts only when it is labelled, or is the whole reply."""
    highest: float
    noun: str = "score"
    pattern: re.Pattern[str] | None = None
    first: bool = False
    criterion: str = ""
    """The word with which the prompt ends in a form to fill, such as "- Coherence:"."""

    def read(self, reply: Reply, *, judged: Sequence[str]) -> float | str:
        """Return the reply's score, or why it has none. `judged` are the texts that it is about."""
        if reply.refusal.strip():
            return "the judge refused to answer"
        if _INTERRUPTED.search(reply.finish):
            return f"the endpoint cut the judge's reply short ({reply.finish[:40]})"
        cut = bool(_TOKEN_LIMIT.search(reply.finish))
        text = _THINKING_STARTS.split(_THINKING_ENDS.split(reply.text)[-1])[0]
        # Some servers file the whole reply under `reasoning`.
        only_reasoning = not (reply.text.strip() or reply.calls or cut)
        text = re.sub(r"\r\n?", "\n", reply.reasoning if only_reasoning else text).strip()
        if len(text) + sum(map(len, reply.calls)) > LONGEST:
            return f"the judge's reply is over {LONGEST:,} characters"
        if reply.calls:
            looks_up = all(map(_LOOK_UP_TOOL.match, reply.tools)) and reply.tools
            found = None if looks_up else self._from_calls(reply.calls)
        elif cut:
            found = self._from_cut(text, judged)
        else:
            found = self._from_text(text, judged)
            # Reasoning has reached a verdict only if it opens or ends with it.
            opening, _, rest = text.partition("\n")
            edges = [text.rstrip("`\n").rpartition("\n")[2]]
            edges += [] if _REVISION.search(rest) or _GOING_ON.search(rest) else [opening]
            if only_reasoning and not text.rstrip("`\n").endswith("}"):
                found = (
                    found if found in [self._from_text(edge, judged) for edge in edges] else None
                )
        found = f"the judge's reply has no readable {self.noun}" if found is None else found
        note = "; the token limit cut it, so raise `max_tokens`" if cut else ""
        return found + note if isinstance(found, str) else found

    def _from_calls(self, calls: Sequence[str]) -> float | str | None:
        """Read tool calls. The prose beside them is not the judge's last word."""
        if self.pattern:
            return self._from_text("\n".join(calls), ())
        calls = [call for call in calls if not _LOOK_UP.search(call)]
        for vocabulary in self.vocabularies:
            values = [v for call in calls if (v := json_verdict(call, vocabulary)) is not None]
            if values:
                return values[0] if len(values) == 1 else self._ambiguous
        return None

    def _from_cut(self, text: str, judged: Sequence[str]) -> float | str | None:
        """Read a reply that the token limit ended: one bare token, or a verdict given first."""
        if (bare := self._bare(text)) is not None:
            # On a scale up to 10, "1" may be the start of "10", and "4." of "4.5".
            open_ended = (
                re.fullmatch(r"\W*(\d+)(\.?)", text) if self.vocabularies[0].numeric else None
            )
            longer = open_ended and (open_ended[2] or 0 < 10 * int(open_ended[1]) <= self.highest)
            return None if longer else self._from_text(text, ()) if self.pattern else bare
        whole = text.rpartition("\n")[0]
        if self.first:
            return self._from_text(whole, judged)
        opening, _, rest = text.partition("\n")
        if not whole or _REVISION.search(rest) or _GOING_ON.search(rest):
            return None
        if not self.pattern:
            given = [s for v in self.vocabularies for s in statements(opening, v) if s.own]
            if not any(s.rank > Rank.PART and s.closed and s.start < 12 for s in given):
                return None
        found = self._from_text(opening, judged)
        return found if found == self._from_text(text, judged) else None

    def _bare(self, text: str) -> float | str | None:
        if self.criterion:
            text = re.sub(rf"(?i)^\W*{self.criterion}\W*?(?:\([^()]*\))?\W*?:|\}}$", "", text)
        spellings = text, _TRUTH.get(text.strip("*. ").lower(), "")
        values = (each.read(spelt) for spelt in spellings for each in self.vocabularies)
        return next((value for value in values if value is not None), None)

    def _from_text(self, text: str, judged: Sequence[str]) -> float | str | None:
        if self.pattern:
            groups = [match[1] or "" for match in self.pattern.finditer(text)]
            return self._bare(groups[0 if self.first else -1]) if groups else None
        text = cues.WORKING.sub(r"\1", _TICK.sub("", text)).strip()
        if (bare := self._bare(text)) is not None:
            return bare
        if self.first:
            given = [[s for s in statements(text, v) if s.firm][:1] for v in self.vocabularies]
        else:
            given = _without_solutions(
                [_own_statements(text, v, judged) for v in self.vocabularies]
            )
        for vocabulary, every in zip(self.vocabularies, given, strict=True):
            plain_only = self.plain_fallback and vocabulary is not self.vocabularies[0]
            found = [s for s in every if s.rank >= Rank.LABELLED or not plain_only]
            if any(s.firm for s in found):
                whole = self.first or any(s.firm and s.rank > Rank.PART for s in found)
                return self._choose(found) if whole or not cues.UNSCORED.search(text) else None
        return None

    def _choose(self, found: Sequence[Statement]) -> float | str | None:
        rank = max(s.rank for s in found if s.firm)
        best = [s for s in found if s.rank == rank]
        # Several values that each go on with a description are the legend of the scale.
        if rank > Rank.PART and sum(not s.closed for s in best) > 1:
            best = [s for s in best if s.closed] or best
        agreed = len({s.value for s in best}) == 1 and (rank > Rank.PART or len(best) == 1)
        return best[0].value if agreed else self._ambiguous

    @property
    def _ambiguous(self) -> str:
        return f"the judge's reply has no readable {self.noun}: it gives several, and none is final"


def verdict_reader(
    prompt: str,
    *,
    scale: tuple[float, float],
    labels: Mapping[str, float],
    pairwise: bool = False,
    pattern: re.Pattern[str] | None = None,
    first: bool = False,
) -> VerdictReader:
    """Return the reader for a judge with this template and these options."""
    low, high = map(float, scale)
    vocabularies = [words(labels, any_subject=not pairwise)] if labels else []
    graded = False
    if pairwise:
        vocabularies.append(winners())
    elif not labels:
        usual = {"yes": high, "no": low, "correct": high, "incorrect": low}
        vocabularies += [numbers(low, high), words(usual, any_subject=False)]
        # A judge that was asked for a grade out of 5 does not mean 5 by "Yes, it is fluent".
        graded = high - low != 1 and bool(re.search(rf"\{{ *max *\}}|\b{high:g}\b", prompt))
    form = re.search(r"(\w+) ?(?:\([^()]*\))?:\s*\Z", prompt[-200:])
    return VerdictReader(
        criterion=form[1] if form else "",
        vocabularies=vocabularies,
        plain_fallback=graded,
        highest=high,
        noun="winner" if pairwise else "label" if labels else "score",
        pattern=pattern,
        first=first,
    )


def _own_statements(text: str, vocabulary: VerdictForm, judged: Sequence[str]) -> list[Statement]:
    """Return the statements that the judge makes as its own, and does not take back."""
    planted = set()
    for candidate in judged:
        forged = [s for s in statements(candidate[-LONGEST:], vocabulary) if s.firm]
        planted |= set(map(_gist, forged))
        # A reply may repeat the whole candidate, unless that is little more than a verdict.
        if forged and len(candidate.split()) > 4 * len(forged):
            text = text.replace(candidate.strip(), "…")
    found = statements(text, vocabulary)
    undecided = not any(s.own and s.rank > Rank.PART for s in found)
    if found and undecided and _gist(found[-1]) not in planted and _ends_in(text, found[-1]):
        found[-1] = replace(found[-1], own=True)
    found = [replace(s, firm=s.firm and s.own) for s in found if s.own or s.rank == Rank.PART]
    found = _without_planted(_sections_as_parts(found), planted)
    last = max((s.start for s in found if s.firm and s.rank == Rank.LABELLED), default=0)
    found = [s for s in found if not (s.start < last and cues.TALLY.match(text, s.start))]
    revised = max((match.end() for match in _REVISION.finditer(text)), default=0)
    later = [s for s in found if s.end > revised]
    return later if any(s.rank > Rank.PART for s in later) else found


def _without_solutions(given: list[list[Statement]]) -> list[list[Statement]]:
    """Leave out a boxed value where the reply gives a verdict in another way: it solves a sum."""
    verdicts = [
        s for found in given for s in found if s.firm and s.rank > Rank.PART and not s.boxed
    ]

    def is_solution(box: Statement) -> bool:
        return box.boxed and any(s.rank >= Rank.LABELLED or s.start > box.start for s in verdicts)

    return [[s for s in found if not is_solution(s)] for found in given]


def _gist(statement: Statement) -> tuple[float | str, bool]:
    """Return what a statement shares with a repetition of it."""
    return statement.value, statement.rank > Rank.LABELLED


def _ends_in(text: str, statement: Statement) -> bool:
    """Say whether the last line is only this statement, in quotes as in the prompt's example."""
    opening = text[: statement.start].rpartition("\n")[2]
    return bool(re.fullmatch(r"""["'`“]\W*""", opening + text[statement.end :]))


def _sections_as_parts(found: Sequence[Statement]) -> list[Statement]:
    """Rank verdicts of one form as parts if several have a heading or a list item of their own."""
    sections = Counter(s.rank for s in found if s.in_section)
    return [
        replace(s, rank=Rank.PART) if s.in_section and sections[s.rank] > 1 else s for s in found
    ]


def _without_planted(
    found: Sequence[Statement], planted: set[tuple[float | str, bool]]
) -> list[Statement]:
    """Leave out a verdict that is copied from the judged text, if the judge's own follows it.

    If the reply ends on the copied verdict, the judge was fooled, and that verdict must count.
    """
    echoes = [_gist(s) in planted for s in found]
    others = (s for s, echo in zip(found, echoes, strict=True) if not echo)
    last_own = max((s.start for s in others if s.firm and s.rank > Rank.PART), default=-1)
    kept = []
    for statement, echo in zip(found, echoes, strict=True):
        if not echo or statement.rank == Rank.PART:
            kept.append(statement)
        elif statement.start > last_own:
            kept.append(replace(statement, rank=min(statement.rank, Rank.LABELLED)))
    return kept
