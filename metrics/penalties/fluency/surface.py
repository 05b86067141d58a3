"""The outward marks of prose: punctuation and function words."""

from functools import lru_cache

from audit.metrics.penalties.terms import Ramp, Term, ramp
from audit.metrics.penalties.words import SourceWords, Tokenized, for_all_folds
from audit.text.language import function_words

# The most words in a fragment that is a sentence, and in one that lies between two marks.
_SHORT_IN_ENGLISH = (6, 3)
# Languages such as Turkish and Korean say in four words what English says in six.
_SHORT_ELSEWHERE = (4, 2)
# Languages such as French and Vietnamese take more words than English to say the same.
_LONGER_RUNS = 1.5


@for_all_folds
def run_on_term(words: Tokenized, source: SourceWords, *, longest: int) -> Term:
    """Charge the share of words in long runs with no punctuation, unless the source has the run."""
    if not words.english:
        longest = round(longest * words.per_word * _LONGER_RUNS)
    runs = [
        run
        for run in words.runs
        if len(run) > longest and _joined(words, run) not in _long_runs(source, longest)
    ]
    return Term(1 - sum(map(len, runs)) / max(1, len(words)), words.mark(runs, "run-on"))


def fragment_term(words: Tokenized, references: tuple[Tokenized, ...], *, ends: Ramp) -> Term:
    """Charge the share of words in very short sentences and runs, beyond the references' own."""
    fragments = _fragments(words)
    # The 20 added words keep a short answer from being charged for its short sentences.
    excess = sum(map(len, fragments)) / (len(words) + 20) - _usual_fragments(references)
    value = ramp(excess, ends)
    spans = words.mark(fragments, "fragment") if value < 1 else []
    return Term(value, spans, {"fragment excess": excess})


@for_all_folds
def function_word_term(words: Tokenized, *, ends: Ramp) -> Term:
    """Charge a text with too few function words to hold a sentence together."""
    if not words:
        return Term()
    # The count is smoothed, so that a very short text such as "Rain fell." passes.
    share = (sum(map(function_words().__contains__, words.tokens)) + 1) / (len(words) + 2)
    value = 1 - ramp(share, ends)
    spans = words.mark([range(len(words))], "too few function words") if value < 1 else []
    return Term(value, spans, {"function word share": share})


def _joined(words: Tokenized, run: range) -> str:
    return " ".join(words.tokens[run.start : run.stop])


@lru_cache(maxsize=4)
def _long_runs(source: SourceWords, longest: int) -> str:
    runs = ((words, run) for words in source.documents for run in words.runs)
    return "\n".join(_joined(words, run) for words, run in runs if len(run) > longest)


@for_all_folds
def _fragments(words: Tokenized) -> list[range]:
    sentence_words, run_words = _SHORT_IN_ENGLISH if words.english else _SHORT_ELSEWHERE
    short = {i for each in words.sentences if len(each) <= sentence_words for i in each}
    return [run for run in words.runs if len(run) <= run_words or run.start in short]


@lru_cache(maxsize=16)
def _usual_fragments(references: tuple[Tokenized, ...]) -> float:
    inside = sum(len(run) for reference in references for run in _fragments(reference))
    return inside / max(1, sum(map(len, references)))
