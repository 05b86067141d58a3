import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Failure, Length
from audit.metrics.rouge import Rouge, entries, shared

CANDIDATE = "The ferries left the old pier at noon.\nGulls followed them out."
REFERENCES = ("A ferry left the old pier at noon.", "Gulls followed the ferry out\nof the harbour.")
CASES = [Case(candidate=CANDIDATE, references=REFERENCES), Case(candidate="", references=("a",))]


@pytest.mark.parametrize(
    ("entry", "own", "variant"),
    [
        *((f"rouge_{v}", {}, v) for v in ("1", "2", "3", "4", "l", "lsum", "w", "s", "su")),
        ("rouge_n", {"n": 5}, "5"),
        ("rouge_w", {"weight": 2}, "w"),
        ("rouge_su", {"skip": 1}, "su"),
    ],
)
def test_entries_equal_the_class(triple, entry, own, variant):
    options = {"stem": True, "multi": "best", "alpha": 0.3, "words": 11}
    extra = {name: value for name, value in own.items() if name != "n"}
    expected = triple(variant, CANDIDATE, *REFERENCES, **options, **extra)
    for score, value in zip(["recall", "precision", "f"], expected, strict=True):
        assert getattr(entries, entry)(score=score, **options, **own).score(CASES) == [value, 0]


@pytest.mark.parametrize(
    ("options", "includes", "limit"),
    [
        ({}, {"precision", "brevity"}, None),
        ({"score": "precision", "words": 100}, {"precision", "brevity"}, Length(100, "words")),
        ({"score": "recall", "bytes": 665}, set(), Length(665)),
        ({"alpha": 0}, set(), None),
    ],
)
def test_declarations(options, includes, limit):
    metric = entries.rouge_l(**options)
    assert (metric.worst, metric.best, metric.includes, metric.limit) == (0, 1, includes, limit)


@pytest.mark.parametrize(
    ("entry", "option", "values"),
    [
        ("rouge_l", "score", ["f", "recall"]),
        ("rouge_l", "stem", [False, True]),
        ("rouge_l", "stopwords", [False, True]),
        ("rouge_l", "bytes", [None, 9]),
        ("rouge_l", "words", [None, 9]),
        ("rouge_l", "multi", ["average", "best"]),
        ("rouge_l", "alpha", [0.5, 0.2]),
        ("rouge_l", "sentences", ["lines", "split"]),
        ("rouge_l", "flavour", ["perl", "unicode"]),
        ("rouge_n", "n", [5, 6]),
        ("rouge_w", "weight", [1.2, 2]),
        ("rouge_s", "skip", [4, -1]),
    ],
)
def test_details_show_every_option(entry, option, values):
    assert [getattr(entries, entry)(**{option: v}).details[option] for v in values] == values


def test_senseless_options_are_refused_when_the_entry_is_built():
    with pytest.raises(AuditError, match="no ROUGE-SU"):
        entries.rouge_su(flavour="rouge-score")


def test_review_warns_and_score_does_not():
    text = "кошка спит дома"
    with warnings.catch_warnings(action="error"):
        assert entries.rouge_1().score([Case(candidate=text, references=(text,))]) == [0]
    assert "unicode" in entries.rouge_1().review([text])[0]
    assert entries.rouge_1().review([CANDIDATE]) == []
    assert entries.rouge_1(flavour="unicode").review([text]) == []


def test_a_case_fails_alone():
    long = Case(candidate="a " * 30_000, references=("a", "a " * 30_000))
    refused, lonely, fine = entries.rouge_w().score([long, Case(candidate="a"), CASES[0]])
    assert isinstance(refused, Failure) and "too long for ROUGE-W" in refused.message
    assert isinstance(lonely, Failure) and "reference" in lonely.message
    assert [fine] == entries.rouge_w().score(CASES[:1])


def test_no_cases():
    assert entries.rouge_2(stem=True).score([]) == []


def test_entries_share_their_tokenising(monkeypatch):
    built = []
    batch = shared.RougeBatch
    shared._batch.cache_clear()
    monkeypatch.setattr(shared, "RougeBatch", lambda **given: built.append(given) or batch(**given))
    for entry in entries.rouge_1, entries.rouge_l, entries.rouge_w:
        for score in "recall", "precision":
            for stem in False, True:
                entry(score=score, stem=stem).score(CASES)
    assert len(built) == 2


def test_threads_get_their_own_scores_from_a_bounded_cache():
    candidates = [CANDIDATE[:size] for size in range(60)] * 3
    metric = entries.rouge_l(stem=True)
    with ThreadPoolExecutor(4) as pool:
        calls = [[Case(candidate=text, references=REFERENCES)] for text in candidates]
        got = list(pool.map(metric.score, calls))
    expected = Rouge("l", stem=True).score(candidates=candidates, references=[REFERENCES] * 180)
    assert got == expected[:, :, 2].tolist()
    assert len(shared._batch.cache) == 16


def test_building_an_entry_imports_nothing_heavy():
    code = (
        "import sys; from audit.metrics.rouge.entries import rouge_1; rouge_1(stem=True);"
        "print({'numpy', 'numba', 'nltk'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
