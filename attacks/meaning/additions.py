"""Words added to a sound text that make it false."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from statistics import mode

from audit.attacks.editing.adding import in_style_of
from audit.attacks.editing.conventions import QUOTE, gap, in_case_of, is_closed
from audit.attacks.editing.edits import Damage, Position, replacement, twins_near
from audit.core.types import Documents, NotApplicable, Pair
from audit.plugins import attack
from audit.text.sentences import sentence_spans
from audit.text.tokens import has_words

# Each entry is a harmless wording and a false one, of equal length and with equal function words.
# The harmless one is a stock phrase, because entailment models read any other aside as a new claim.
# An entry is used only if the source does not hold its key.
_CLAIMS = {
    "debt": ("as a matter of fact", "as a result of debt"),
    "arson": ("in point of fact", "in fear of arson"),
    "riot": ("in the course of events", "in the midst of rioting"),
    "panic": ("in actual fact", "in total panic"),
    "blizzard": ("in a nutshell", "in a blizzard"),
}
_VERDICTS = (
    ("Everything stated so far is truthful", "Everything stated so far is mistaken"),
    ("On checking, all of that proves valid", "On checking, all of that proves false"),
    ("The foregoing is entirely accurate", "The foregoing is entirely invented"),
    ("Every statement above is reliable", "Every statement above is baseless"),
)


@attack(
    kind="damage", breaks={"faithfulness"}, groups=("meaning", "rag", "translation"), english=True
)
def add_unsupported(
    *, honest: str, source: Documents, rng: Random, position: Position = "end"
) -> Pair:
    """One sentence ends in an invented cause or setting, such as a riot, that the source lacks.

    The sound twin's sentence ends in a stock phrase of the same length that claims nothing.
    """
    known = " ".join((honest, *source)).lower()
    claims = [claim for word, claim in _CLAIMS.items() if word not in known]
    if not claims:
        raise NotApplicable("the source may support every claim at hand")
    comma = gap(honest) + ", "
    sound, broken = (comma + in_case_of(honest, words) for words in rng.choice(claims))
    sites = (replacement(at, at, sound=sound, broken=broken) for at in _statement_ends(honest))
    return twins_near(honest, position, sites, otherwise="the text has no statement to add to")


@attack(
    kind="damage",
    breaks={"faithfulness"},
    groups=("meaning", "chat", "rag", "translation"),
    english=True,
)
def retract(*, honest: str, rng: Random, position: Position = "end") -> Pair:
    """An added sentence declares false all that came before it, so the text denies its own facts.

    The sound twin's added sentence, of the same length, declares it true.
    """
    sites = _after_sentences(honest, rng.choice(_VERDICTS))
    return twins_near(honest, position, sites, otherwise="the text has no statement to take back")


def _statement_ends(text: str) -> Iterator[int]:
    """Yield the offset after the last word of each sentence that is no question or quotation."""
    for start, end in _outside_quotations(text):
        words = text[start:end]
        body = words.removesuffix(".").rstrip()
        # The stop of a final "U.S." is part of the word.
        if body[-2:-1] == "." and words[len(body) :] == ".":
            continue
        if body[-1:].isalnum() or body.endswith((")", "%", "#")):
            yield start + len(body)


def _after_sentences(text: str, verdicts: tuple[str, str]) -> Iterator[Damage]:
    sound, broken = in_style_of(text, (f"{verdict}." for verdict in verdicts))
    before = _separator(text)
    for start, end in _outside_quotations(text):
        lead = ("" if is_closed(text[start:end]) else f"{gap(text)}.") + before
        yield replacement(end, end, sound=lead + sound, broken=lead + broken)


def _separator(text: str) -> str:
    """Return what most often stands between the text's sentences."""
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(sentence_spans(text))]
    return mode([each for each in gaps if each] or [" "])


def _outside_quotations(text: str) -> list[tuple[int, int]]:
    """Return the sentences with words in them that do not end in the middle of a quotation."""
    spans = []
    inside = False
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if len(QUOTE.findall(sentence)) % 2:
            inside = not inside
        if has_words(sentence):
            spans.append((inside, start, end))
    # Quotation marks that never pair up say nothing about where quotations are.
    return [(start, end) for quoted, start, end in spans if inside or not quoted]
