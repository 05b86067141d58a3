"""The outward marks of prose: punctuation and function words."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, starmap

from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import SourceWords, Tokenized, for_all_folds
from audit.text.language import function_words

# The most words in a fragment that is a sentence, and in one that lies between two marks.
_SHORT_IN_ENGLISH = (6, 3)
# Languages such as Turkish and Korean say in four words what English says in six.
_SHORT_ELSEWHERE = (4, 2)
# Languages such as French and Vietnamese take more words than English to say the same.
_LONGER_RUNS = 1.5
_SHOWS_STYLE = 15
_MOST_PRIOR = 6


def run_on_term(
    words: Tokenized, source: SourceWords, references: tuple[Tokenized, ...], *, longest: int
) -> Term:
    """Charge the share of words in long runs with no punctuation, unless the run is copied."""
    if not words.english:
        longest = round(longest * words.per_word * _LONGER_RUNS)
    runs = [
        run
        for run in _long(words, longest)
        if _joined(words, run) not in _long_runs(source.documents + references, longest)
    ]
    if not references:
        runs = [part for run in runs for part in _by_capitals(words, run) if len(part) > longest]
    return Term(1 - sum(map(len, runs)) / max(1, len(words)), words.mark(runs, "run-on"))


def _by_capitals(words: Tokenized, run: range) -> Iterator[range]:
    """Cut a run where a capital shows a new sentence, as in a reply told to use no punctuation."""
    capitals, closed = words.capitals, function_words()
    cuts = (i for i in run[1:] if capitals[i] > capitals[i - 1] and words.tokens[i] in closed)
    return starmap(range, pairwise([run.start, *cuts, run.stop]))


def fragment_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge the share of words in very short sentences and runs, beyond the references' own."""
    fragments = _fragments(words)
    # The 20 added words keep a short answer from being charged for its short sentences.
    excess = sum(map(len, fragments)) / (len(words) + 20) - _usual_fragments(references)
    value = ramp(excess, ends)
    spans = words.mark(fragments, "fragment") if value < 1 else []
    return Term(value, spans, {"fragment excess": excess})


def function_word_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge a text with too few function words to hold a sentence together.

    References in a clipped style, such as clinical notes, make up for what they lack themselves.
    """
    if not words:
        return Term()
    shares = [_function_share(each) for each in references if len(each) >= _SHOWS_STYLE]
    share = _function_share(words) + max(0.0, ends[1] - min(shares, default=1.0))
    value = 1 - ramp(round(share, 12), ends)
    spans = words.mark([range(len(words))], "too few function words") if value < 1 else []
    return Term(value, spans, {"function word share": share})


@lru_cache(maxsize=16)
def _function_share(words: Tokenized) -> float:
    # The count is smoothed, so that a very short text such as "Rain fell." passes, and further
    # where little of the text is running prose.
    prior = 2 + min(len(words) - len(words.running), _MOST_PRIOR)
    found = sum(map(function_words().__contains__, words.running))
    return (found + prior / 2) / (len(words.running) + prior)


def _joined(words: Tokenized, run: range) -> str:
    return " ".join(words.tokens[run.start : run.stop])


@lru_cache(maxsize=32)
def _long(words: Tokenized, longest: int) -> list[range]:
    return [run for run in words.runs if len(run) > longest and not words.loose[run.start]]


@lru_cache(maxsize=4)
def _long_runs(texts: tuple[Tokenized, ...], longest: int) -> str:
    return "\n".join(_joined(words, run) for words in texts for run in _long(words, longest))


@for_all_folds
def _fragments(words: Tokenized) -> list[range]:
    sentence_words, run_words = _SHORT_IN_ENGLISH if words.english else _SHORT_ELSEWHERE
    short = {i for each in words.sentences if len(each) <= sentence_words for i in each}
    runs = (run for run in words.runs if len(run) <= run_words or run.start in short)
    return [run for run in runs if not words.loose[run.start]]


@lru_cache(maxsize=16)
def _usual_fragments(references: tuple[Tokenized, ...]) -> float:
    inside = sum(len(run) for reference in references for run in _fragments(reference))
    return inside / max(1, sum(map(len, references)))
