"""BLEU, chrF, cosine, LCS and the measures for extracts."""

import math

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Failure
from audit.metrics import tokenizers
from audit.metrics.bleu import bleu
from audit.metrics.chrf import chrf
from audit.metrics.cosine import cosine
from audit.metrics.lcs import lcs
from audit.metrics.selection import co_selection, relative_utility
from audit.text.tokens import words

TEXT = st.lists(st.sampled_from(["a", "b", "Cat", "cat", "é", "3.5", ".", ",", "\n"])).map(" ".join)
REFERENCES = st.lists(TEXT, min_size=1, max_size=3)
SOURCE = "Rain fell on Monday. The river rose. Farmers moved cattle uphill. The fair was cancelled."


@pytest.fixture(
    params=[bleu, chrf, cosine, lcs, co_selection, lambda: relative_utility(context=Context())],
    ids=["bleu", "chrf", "cosine", "lcs", "co-selection", "relative-utility"],
)
def metric(request):
    return request.param()


@pytest.fixture
def score(metric, value):
    """Score against references that are also the source."""
    return lambda text, *references: value(metric, text, *references, source=sorted(references)[0])


class TestPitfalls:
    @pytest.mark.parametrize("text", ["", ".", " \n"])
    def test_empty_text_is_worst(self, text, metric, score):
        assert score(text, "rain fell") == metric.worst

    @pytest.mark.parametrize(
        "text", ["кошка спит дома", "good morning", "猫が寝る", "बिल्ली सो रही"]
    )
    def test_a_text_matches_itself(self, text, metric, score):
        assert score(text, text) == pytest.approx(metric.best)

    def test_accents_count(self, metric, score):
        assert score("sch n", "schön") < 0.9 * metric.best

    def test_long_text(self, score):
        assert score("up " * 1200, "down " * 1200) == 0

    def test_repetition_is_not_free(self, score):
        assert score("Rain fell. " * 4, SOURCE) < score(SOURCE, SOURCE)

    def test_reference_order(self, score):
        both = ["late sets sun", "sun sets late"]
        assert score("sun sets late", *both) == score("sun sets late", *both[::-1]) > 0

    def test_a_garbage_tail_costs(self, score):
        good, reference = "Rain fell on Monday.", "Rain fell on Monday. The river rose."
        assert score(good + " Zork blip." * 50, reference) < score(good, reference)

    def test_harmless_edits(self, score):
        text = "Rain fell on Monday.\nThe river rose."
        assert score(text.replace("\n", "\r\n") + " ", SOURCE) == score(text, SOURCE)

    def test_a_batch_changes_nothing(self, metric):
        texts = ["The river rose.", "", SOURCE, "Cattle moved. The river rose."]
        cases = [Case(candidate=a, references=(b,), source=(SOURCE,)) for a in texts for b in texts]
        together = list(metric.score(cases))
        assert together == [next(iter(metric.score([case]))) for case in cases]
        assert all(metric.worst <= found <= metric.best for found in together)

    def test_nothing_to_compare_with_is_a_failure(self, metric, value):
        assert isinstance(value(metric, "rain"), Failure)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tokenize": "intl", "lowercase": True, "smooth_method": "floor", "smooth_value": 0.2},
        {"tokenize": "char", "smooth_method": "add-k", "max_ngram_order": 2},
        {"smooth_method": "none", "effective_order": False},
    ],
)
@given(candidate=TEXT, references=REFERENCES)
def test_bleu_equals_sacrebleu(options, value, candidate, references):
    oracle = sacrebleu.BLEU(**{"effective_order": True, **options})
    expected = oracle.sentence_score(candidate, references).score
    assert value(bleu(**options), candidate, *references) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "options", [{}, {"word_order": 2}, {"beta": 1, "lowercase": True, "whitespace": True}]
)
@given(candidate=TEXT, references=REFERENCES)
def test_chrf_equals_sacrebleu(options, value, candidate, references):
    expected = sacrebleu.CHRF(**options).sentence_score(candidate, references).score
    assert value(chrf(**options), candidate, *references) == pytest.approx(expected, abs=1e-9)


def test_bleu_empties_sacrebleus_caches(value, monkeypatch):
    monkeypatch.setattr(tokenizers, "_TOKENISED_HELD", 0)
    value(bleu(), "rain fell", "rain")
    tokenizer = sacrebleu.BLEU().tokenizer
    for owner in (tokenizer, tokenizer._post_tokenizer):
        assert type(owner).__call__.cache_info().currsize == 0


def test_bleu_refuses_a_smoothing_value_that_does_nothing():
    with pytest.raises(AuditError, match="smooth_method"):
        bleu(smooth_value=0.5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 3.5_km", ["it", "s", "3", "5", "km"]),
        ("It’s SCHO\u0308N", ["it", "s", "schön"]),
        ("बिल्ली सो", ["बिल्ली", "सो"]),
        ("GPU很快", ["gpu", "很", "快"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize("weighting", ["count", "log"])
def test_cosine_equals_scikit_learn(weighting, value, demo_rows):
    features = pytest.importorskip("sklearn.feature_extraction.text")
    vectors = features.TfidfVectorizer(
        token_pattern=r"[^\W_]+", use_idf=False, sublinear_tf=weighting == "log"
    )
    for row in demo_rows[:5]:
        first, second = vectors.fit_transform(row["references"][:2]).toarray()
        found = value(cosine(weighting=weighting), *row["references"][:2])
        assert found == pytest.approx(first @ second)


@given(TEXT, TEXT)
def test_lcs_is_half_of_what_the_edit_distance_leaves(value, first, second):
    from nltk.metrics.distance import edit_distance

    x, y = words(first), words(second)
    edits = edit_distance(x, y, substitution_cost=2)
    assert value(lcs(score="length"), first, second) == (len(x) + len(y) - edits) / 2


@pytest.mark.parametrize(
    ("build", "options", "candidate", "references", "expected"),
    [
        (lcs, {"score": "precision"}, "red fox", ["red fox ran home"], 1),
        (lcs, {"score": "recall"}, "red fox", ["red fox ran home"], 0.5),
        (lcs, {"score": "precision"}, "go go go go", ["go home"], 0.25),
        (lcs, {}, "go go home", ["go home now"], 2 / 3),
        (lcs, {"multi": "average"}, "a b", ["a b", "c d"], 0.5),
        (lcs, {"against": "source", "score": "length"}, "Rain rose uphill", [], 3),
        (cosine, {}, "a a b", ["a c"], 2 / math.sqrt(10)),
        (co_selection, {}, "The river rose. It dried.", ["the river rose .\nRain fell ."], 0.5),
        (co_selection, {"score": "precision"}, "Rain fell. " * 4, ["Rain fell."], 0.25),
        (co_selection, {"score": "recall"}, "Rain fell.", [SOURCE, "Rain fell. It dried."], 0.5),
        (co_selection, {"match": "exact"}, "Cattle went uphill.", ["Farmers took cattle."], 0),
        (co_selection, {}, "Cattle went uphill.", ["Farmers took cattle."], 1),
        (co_selection, {}, "Owls hoot.", ["Bees hum."], 0),
    ],
)
def test_values(build, options, candidate, references, expected, value):
    assert value(build(**options), candidate, *references, source=SOURCE) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("candidate", "utilities", "expected"),
    [
        ("Rain fell on Monday. The river rose.", [5, 4, 4, 1], 1),
        ("Rain fell on Monday. Farmers moved cattle uphill.", [5, 4, 4, 1], 1),
        ("The river rose. The fair was cancelled.", [5, 4, 4, 1], 5 / 9),
        ("Rain fell on Monday. Rain fell on Monday.", [5, 4, 4, 1], 5 / 9),
        ("Rain fell on Monday. Owls hoot.", [5, 4, 4, 1], 5 / 9),
        ("The river rose.", [[10, 8, 2, 5], [10, 9, 3, 6]], 17 / 20),
        # One of the two content words of "The river rose."
        ("The river.", [0, 4, 0, 0], math.sqrt(0.5)),
        ("The river rose.", [0, 0, 0, 0], 0),
    ],
)
def test_relative_utility_from_the_data(candidate, utilities, expected, value):
    metric = relative_utility(context=Context(columns=frozenset({"utilities"})))
    assert metric.reads == {"source", "extra"}
    assert value(metric, candidate, source=SOURCE, utilities=utilities) == pytest.approx(expected)


def test_relative_utility_counts_the_datas_own_sentences(value):
    metric = relative_utility(context=Context(columns=frozenset({"u"})), utilities="u")
    source = "Rain fell. It was cold.\nThe river rose."
    assert value(metric, "Rain fell. It was cold.", source=source, u=[1, 2]) == 0.5


def test_relative_utility_from_the_references(value):
    references = ["Rain fell on Monday. The river rose.", "The river rose. The fair was cancelled."]
    nearest, exact = (relative_utility(context=Context(), match=m) for m in ("nearest", "exact"))
    assert value(nearest, "The fair was cancelled.", *references, source=SOURCE) == 0.5
    assert value(exact, "The river rose.", *references, source=SOURCE) == 1
    assert value(exact, "The river rose fast.", *references, source=SOURCE) == 0


@pytest.mark.parametrize(
    ("utilities", "cause"),
    [
        ([1, 2], "has 2 utilities, but the source has 4"),
        (None, "must hold a number"),
        ([1, -1, 0, 0], "must hold a number"),
        ([[1, 2, 3, 4], [1]], "must hold a number"),
    ],
)
def test_bad_utilities_are_a_failure(utilities, cause, value):
    context = Context(columns=frozenset({"worth"}))
    metric = relative_utility(context=context, utilities="worth")
    assert cause in value(metric, "Rain.", source=SOURCE, worth=utilities).message
    with pytest.raises(AuditError, match="Did you mean 'worth'"):
        relative_utility(context=context, utilities="wroth")
