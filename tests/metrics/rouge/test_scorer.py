import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.metrics.rouge import Rouge, batch
from audit.metrics.rouge.combine import _rounded
from audit.text.tokens import tokenize

pytestmark = pytest.mark.filterwarnings("ignore::audit.core.errors.AuditWarning")

VARIANTS = ["1", "2", "3", "l", "w", "s", "su"]
PIECES = ["oak ", "elm ", "Elms ", "the ", "\n", ". ", "é", "港", "\x00", "\ud800", "\r", "\u0301"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
groups = st.lists(texts, min_size=1, max_size=3)
limits = st.just({}) | st.dictionaries(
    st.sampled_from(["bytes", "words"]), st.integers(1, 40), max_size=1
)
options = st.fixed_dictionaries(
    {
        "stem": st.booleans(),
        "stopwords": st.booleans(),
        "multi": st.sampled_from(["average", "best"]),
        "alpha": st.floats(0, 1),
        "weight": st.floats(1, 10),
        "skip": st.integers(-1, 6),
        "sentences": st.sampled_from(["lines", "split"]),
        "flavour": st.sampled_from(["perl", "unicode"]),
    }
)


@given(texts, groups, options, limits)
def test_scores_lie_between_0_and_1(candidate, references, options, limit):
    rouge = Rouge(VARIANTS, **options, **limit)
    scores = rouge.score(candidates=[candidate], references=[references])[0]
    assert ((scores >= 0) & (scores <= 1)).all()
    assert (scores[:, 2] <= scores[:, :2].max(axis=1)).all()


@given(texts, groups, options, limits)
def test_l_never_exceeds_rouge_1(candidate, references, options, limit):
    rouge = Rouge(["1", "l"], **options | {"multi": "average"}, **limit)
    unigrams, lcs = rouge.score(candidates=[candidate], references=[references])[0]
    assert (lcs <= unigrams).all()


@given(texts, texts, options)
def test_swapping_the_texts_swaps_recall_and_precision(a, b, options):
    scores = Rouge(["1", "2", "s", "su"], **options).score(candidates=[a, b], references=[b, a])
    np.testing.assert_array_equal(scores[0, :, 0], scores[1, :, 1])


@given(texts)
def test_a_text_matches_itself(text):
    text += " oak elm fir"
    scores = Rouge(["1", "3", "l", "s", "su"]).score(candidates=[text], references=[text])
    assert (scores == 1).all()


@given(st.lists(st.tuples(texts, groups), max_size=5), options, limits)
def test_a_case_scores_the_same_alone(rows, options, limit):
    rouge = Rouge(VARIANTS, **options, **limit)
    together = rouge.score(candidates=[c for c, _ in rows], references=[r for _, r in rows])
    assert together.shape == (len(rows), len(VARIANTS), 3)
    for (candidate, references), scores in zip(rows, together, strict=True):
        alone = rouge.score(candidates=[candidate], references=[references])
        np.testing.assert_array_equal(alone[0], scores)


def test_parts_change_nothing(monkeypatch):
    cases = {"candidates": [f"oak {i} elm" for i in range(9)], "references": ["oak 3 elm 7"] * 9}
    whole = Rouge(VARIANTS).score(**cases)
    monkeypatch.setattr(batch, "_PART_CHARACTERS", 25)
    np.testing.assert_array_equal(Rouge(VARIANTS).score(**cases), whole)


def test_kernel_tells_words_apart_as_the_text_layer_does(triple):
    rng = random.Random(0)

    def text():
        words = ("x" * rng.randrange(26) + "".join(rng.choices("aAb1", k=5)) for _ in range(5000))
        return " ".join(words)

    candidate, reference = text(), text()
    shared = Counter(tokenize(candidate)) & Counter(tokenize(reference))
    assert triple("1", candidate, reference)[0] == shared.total() / 5000


def test_rounds_as_printf_does():
    values = [hits / total for total in (64, 320, 1600, 40_000) for hits in range(0, total, 3)]
    assert [_rounded(value) for value in values] == [float(f"{value:.5f}") for value in values]


@pytest.mark.parametrize(
    ("variant", "candidate", "reference", "options", "recall"),
    [
        ("w", "ten " * 10, "ten " * 10, {}, 0.63096),
        ("su", "b a", "a b", {}, 0),
        ("s", "a x x b", "a b", {"skip": 1}, 0),
        ("s", "a x x b", "a b", {"skip": 2}, 1),
        ("s", "a" + " x" * 99 + " b", "a b", {"skip": -1}, 1),
        ("s", "a" + " x" * 99 + " b", "a b", {"skip": 10**30}, 1),
        ("2", "oak of\nelm", "oak elm", {"stopwords": True}, 1),
        ("1", "oak elms", "oak elm", {"bytes": 7}, 1),
        ("1", " oak elm", "oak elm", {"words": 2}, 0.5),
        ("1", "oak\nelm\nfir", "oak\nelm\nfir", {"bytes": 6}, 1),
        ("l", "oak\nelm\nfir", "oak\nelm\nfir", {"bytes": 6}, 0.66667),
        ("lsum", "b\na", "a b", {}, 1),
    ],
)
def test_the_perls_rules(triple, variant, candidate, reference, options, recall):
    assert triple(variant, candidate, reference, **options)[0] == recall


@pytest.mark.parametrize("variant", ["1", "4", "l", "w", "su"])
def test_a_megabyte_against_a_summary(triple, variant):
    candidate = "the ferry left the pier at noon\n" * 32_000
    assert triple(variant, candidate, "the ferry left the pier", skip=-1)[0] > 0.7


@pytest.mark.parametrize(
    ("variant", "text"),
    [("l", "a\n" * 500_000), ("w", "a " * 30_000), ("s", " ".join(map(str, range(80_000))))],
    ids=["l", "w", "s"],
)
def test_too_much_work_is_refused(variant, text):
    with pytest.raises(AuditError, match=r"candidates\[1\].* too long for ROUGE-"):
        Rouge(variant, skip=-1).score(candidates=["a", text], references=["a", text])


@pytest.mark.parametrize(
    ("variants", "options", "message"),
    [
        ([], {}, "at least one variant"),
        (["0"], {}, "unknown ROUGE variant '0'"),
        (["x"], {}, "Valid: .*su"),
        ([101], {}, "at most 100"),
        (["1"], {"bytes": 5, "words": 5}, "not both"),
        (["1"], {"bytes": 0}, "'bytes' must be"),
        (["1"], {"words": True}, "'words' must be"),
        (["1"], {"stem": "no"}, "true or false"),
        (["1"], {"alpha": float("nan")}, "from 0 to 1"),
        (["w"], {"weight": 0.5}, "from 1 to 10"),
        (["s"], {"skip": 1.5}, "whole number"),
        (["1"], {"flavour": "pearl"}, "Did you mean 'perl'"),
        (["1"], {"multi": "bset"}, "Did you mean 'best'"),
        (["w"], {"flavour": "rouge-score"}, "no ROUGE-W"),
        (["1"], {"flavour": "rouge-score", "stopwords": True}, "stopwords"),
        (["1"], {"flavour": "rouge-score", "bytes": 9}, "length limit"),
        (["1"], {"flavour": "rouge-score", "multi": "average"}, "multi"),
        (["1"], {"flavour": "rouge-score", "alpha": 0.3}, "alpha"),
    ],
)
def test_bad_options(variants, options, message):
    with pytest.raises(AuditError, match=message):
        Rouge(variants, **options)


@pytest.mark.parametrize(
    ("candidates", "references", "message"),
    [
        (["a", None], [["a"], ["b"]], r"candidates\[1\] must be a string, not NoneType"),
        (["a"], [["a", ["b"]]], r"references\[0\]\[1\] must be a string, not list"),
        (["a"], [None], r"references\[0\] must be a list"),
        (["a", "b"], [["a"], []], r"references\[1\] is empty"),
        (3, [["a"]], "candidates must be a list"),
    ],
)
def test_bad_texts(candidates, references, message):
    with pytest.raises(AuditError, match=message):
        Rouge().score(candidates=candidates, references=references)


def test_takes_arrays_and_generators():
    references = (np.array([text]) for text in ["a", "c"])
    scores = Rouge("1").score(candidates=np.array(["a", "b"]), references=references)
    assert scores[:, 0, 2].tolist() == [1, 0]
