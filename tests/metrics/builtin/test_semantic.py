"""Worked examples of LSA, SERA and ParaEval."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.core.types import Context, Failure
from audit.metrics.lsa import lsa
from audit.metrics.paraeval.entry import paraeval
from audit.metrics.sera import sera

# Its columns (1, 1, 0) twice and (0, 0, 1) give σ² = 4 for (1, 1, 0)/√2, and σ² = 1 for "wind".
WEATHER = "Rain, flood. Rain, flood. Wind."


class TestLsa:
    @pytest.mark.parametrize(
        ("options", "candidate", "expected"),
        [
            ({}, "The rains and the floods.", 1),
            ({}, "Rain.", 1 / math.sqrt(2)),
            ({}, "Wind.", 0),
            ({}, "", 0),
            ({}, "Rain, rain, flood.", 3 / math.sqrt(10)),
            ({"weighting": "binary"}, "Rain, rain, flood.", 1),
            # The two topics tie, so both count: (1, 0, 1) against (1, 1, 0).
            ({}, "Rain. Wind.", 1 / 2),
            # The rows of UΣ² have the lengths (√8, √8, 1).
            ({"measure": "terms"}, "Rain. Wind.", (math.sqrt(8) + 1) / math.sqrt(2 * 17)),
            ({"measure": "terms"}, "Wind.", 0),
            ({"measure": "terms", "dimensions": 2}, "Wind.", 1 / math.sqrt(17)),
            ({"measure": "terms"}, WEATHER, 1),
            ({"stem": False}, "Rains, flood.", 1 / 2),
            ({"stopwords": False}, "The rain.", 1 / 2),
        ],
    )
    def test_by_hand(self, options, candidate, expected, value):
        assert value(lsa(**options), candidate, WEATHER) == pytest.approx(expected, abs=1e-9)

    def test_the_topic_is_numpys_first_left_singular_vector(self, value):
        matrices = np.random.default_rng(0).integers(1, 4, size=(2, 4, 3))
        terms = np.array(["Rain", "Flood", "Wind", "Snow"])
        texts = [" ".join(" ".join(terms.repeat(c)) + "." for c in m.T) for m in matrices]
        first, second = (np.linalg.svd(matrix)[0][:, 0] for matrix in matrices)
        assert value(lsa(), *texts) == pytest.approx(abs(first @ second))

    def test_against_the_source(self, value):
        metric = lsa(against="source")
        assert metric.reads == {"source"}
        assert value(metric, "Rain, flood.", source=WEATHER) == 1

    def test_english_rules_stay_off_another_language(self, value):
        assert value(lsa(), "Will", "Will") == 0
        german = lsa(context=Context(language="de"))
        assert value(german, "Will", "Will") == value(german, "Häusern", "Haus") == 1

    def test_too_long_a_text_is_a_failure(self, value):
        text = " ".join(f"Rain w{n}." for n in range(3001))
        assert isinstance(value(lsa(), text, WEATHER), Failure)


class TestSera:
    # "rain" finds documents 0, 1, 2 in that order, and "wind" finds 2, 1, 3.
    DOCUMENTS = (
        "rain rain rain rain",
        "rain rain wind wind",
        "rain wind wind wind",
        "wind snow snow snow",
        "sun sun sun sun",
    )

    def build(self, documents=DOCUMENTS, **options):
        return sera(context=Context(sources=lambda: [(text,) for text in documents]), **options)

    @pytest.mark.parametrize(
        ("options", "candidate", "references", "expected"),
        [
            ({"k": 3}, "rain", ["wind"], 2 / 3),
            ({"k": 2}, "rain", ["wind"], 1 / 2),
            ({"k": 1}, "rain", ["wind"], 0),
            # Document 1 has the same rank in both lists, and document 2 is two ranks apart.
            ({"k": 3, "discount": True}, "rain", ["wind"], (1 + math.log(2) / math.log(4)) / 3),
            ({"k": 3}, "rain", ["wind", "The rains."], (2 / 3 + 1) / 2),
            ({"k": 3, "multi": "best"}, "rain", ["wind", "rain"], 1),
            ({"k": 3}, "snow", ["wind"], 1 / 3),
            ({}, "sun", ["sun"], 1),
            ({}, "sun", ["rain"], 0),
            ({}, "", ["rain"], 0),
            ({}, "zork", ["zork"], 0),
        ],
    )
    def test_by_hand(self, options, candidate, references, expected, value):
        assert value(self.build(**options), candidate, *references) == pytest.approx(expected)

    def test_the_signature_follows_the_content_of_the_index(self, tmp_path):
        for number, text in enumerate(self.DOCUMENTS):
            (tmp_path / f"{number}.txt").write_text(text + "\n", encoding="utf-16")
        (tmp_path / ".hidden").write_text("hail")
        in_folder = sera(context=Context(folder=tmp_path), index=".").details
        assert in_folder == self.build().details == self.build(self.DOCUMENTS[::-1] * 2).details
        assert in_folder != self.build(self.DOCUMENTS[1:]).details

    @pytest.mark.parametrize("index", [None, ".", "missing"])
    def test_no_documents_is_an_error(self, index, tmp_path):
        with pytest.raises(AuditError, match="'index'"):
            sera(context=Context(folder=tmp_path, sources=lambda: [()]), index=index)

    def test_a_small_index_gets_a_warning(self):
        texts = ["The rain fell all night, and the river rose."]
        assert "'k'" in self.build().review(texts)[0]
        assert not self.build(k=2).review(texts)


TABLE = """\
# Each line is a set.
a b\tp q
b c d\tq r
e f\tr s
x\ty\tz z z
y\tw
"""


@pytest.fixture(scope="module")
def by_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    (folder / "table.tsv").write_text(TABLE)
    return paraeval(context=Context(folder=folder), table="table.tsv")


class TestParaEval:
    @pytest.mark.parametrize(
        ("candidate", "reference", "expected"),
        [
            ("p q", "a b k", 2 / 3),
            ("q r", "b c d", 1),
            # Taking the longest phrase, "b c d", would leave no room for the two others.
            ("p q r s", "a b c d e f", 4 / 6),
            # The phrase takes "q", which is then not there for the equal word.
            ("p q", "a b q", 2 / 3),
            ("p q", "a b a b", 1 / 2),
            ("x", "z z z", 1),
            ("x", "x z z z", 3 / 4),
            ("z z z", "x k", 1 / 2),
            ("x", "y y", 1 / 2),
            ("x", "w", 0),
            ("y w", "x y", 1),
            ("k k k", "k m", 1 / 2),
            ("Go p! Q go.", "a b", 0),
            ("big", "large", 0),
            ("", "a b", 0),
            ("a b", "", 0),
        ],
    )
    def test_by_hand(self, candidate, reference, expected, by_table, value):
        assert value(by_table, candidate, reference) == pytest.approx(expected)

    @given(st.lists(st.sampled_from([*TABLE.split()[5:], "a b", "q r", "z z z"]), min_size=1))
    def test_a_text_matches_itself(self, by_table, value, words):
        assert value(by_table, " ".join(words), " ".join(words)) == 1

    @pytest.mark.parametrize(
        ("candidate", "reference", "expected"),
        [
            ("She bought a big automobile.", "She purchased a large car.", 1),
            ("The king died.", "The old king passed away.", 4 / 5),
            ("They called off the match.", "They cancelled the race.", 3 / 4),
            ("He kicked the bucket.", "He passed away.", 1),
            ("in", "inch", 0),
        ],
    )
    def test_wordnet(self, candidate, reference, expected, value):
        assert value(paraeval(), candidate, reference) == pytest.approx(expected)

    @pytest.mark.parametrize(
        ("name", "content"),
        [
            ("a.tsv", "\ufeffBlew up\tbombed\r\n\r\n"),
            ("a.csv", '"blew up",bombed\n'),
            ("ppdb", "[VP] ||| blew up ||| bombed ||| Score=3.1 ||| 0-0\n"),
            ("moses.txt", "blew up ||| bombed ||| 0.4\n"),
        ],
    )
    def test_forms_of_a_table(self, name, content, tmp_path, value):
        (tmp_path / name).write_text(content, encoding="utf-8")
        metric = paraeval(context=Context(folder=tmp_path), table=name)
        assert value(metric, "they bombed it", "they blew up") == 1

    @pytest.mark.parametrize(("content", "named"), [("a\tb\nc d\n", "line 2"), ("\n", "empty")])
    def test_a_bad_table(self, content, named, tmp_path):
        (tmp_path / "t").write_text(content)
        with pytest.raises(AuditError, match=named):
            paraeval(context=Context(folder=tmp_path), table="t")

    def test_another_language_needs_a_table(self):
        with pytest.raises(AuditError, match="'table'"):
            paraeval(context=Context(language="de"))
