import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.types import Case
from audit.metrics.penalties.anaphora import score
from audit.metrics.penalties.anaphora.entry import anaphora

ONE_OF_THREE = "The boy lost her hat. He lost his coat."
WORDS = """he she it they him her its himself herself themselves myself John Mary Mr. The the boy
girls saw hurt says of and that who to is It's , . " ' `` '' - \u0130 \u017fhe \ud800""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("options", "reference_score", "factor"),
    [
        ({}, 2 / 4, 0.75),
        ({"alpha": 1}, 2 / 3, 5 / 6),
        ({"alpha": 0}, 2 / 5, 0.7),
        ({"weight": 1}, 2 / 4, 0.5),
    ],
)
def test_the_reference_score(check, options, reference_score, factor):
    found = check(ONE_OF_THREE, **options)
    assert found.terms == pytest.approx({"A": 3, "RC": 2, "RS": reference_score})
    assert found.factor == pytest.approx(factor)


@pytest.mark.parametrize(
    ("evidence", "notes"),
    [
        ({}, (score.NO_EVIDENCE,)),
        ({"source": "A boy."}, (score.NO_REFERENCES,)),
        ({"references": ("A boy.",)}, (score.NO_SOURCE,)),
        ({"source": "A boy.", "references": ("A boy.",)}, ()),
    ],
)
def test_missing_evidence_is_noted(check, evidence, notes):
    assert check(ONE_OF_THREE, **evidence).notes == notes


@pytest.mark.parametrize(
    "text", ["Yo he comido en la casa de los abuelos y el perro.", "Мальчик потерял her шляпу."]
)
def test_other_languages_are_left_alone(check, text):
    found = check(text)
    assert (found.factor, found.notes) == (1, (score.NOT_ENGLISH,))


@pytest.mark.parametrize("text", ["", " \n", "...", "The rain fell."])
def test_text_without_pronouns_keeps_its_score(check, text):
    found = check(text)
    assert (found.factor, found.notes) == (1, ())


@pytest.mark.parametrize("limit", [{"max_pronouns": 2}, {"max_parsed_words": 8}])
def test_a_text_over_a_limit_says_so(check, limit):
    found = check("John hurt herself. " * 5, **limit)
    assert found.terms["A"] == 2
    assert score.TOO_LONG in found.notes


@pytest.mark.parametrize("unit", ["john lost his hat ", "a-", "!", " "])
def test_a_megabyte_with_no_sentence_end_is_checked(check, unit):
    found = check("Mary hurt himself. " + unit * (1_000_000 // len(unit)), max_pronouns=50)
    assert (found.spans[0].start, found.spans[0].end) == (10, 17)


def test_obvious_pronouns_need_no_parser():
    code = """
import sys
from audit.metrics.penalties.anaphora.entry import anaphora
from audit.core.types import Case
texts = ["The rain fell.", "John lost his hat. Mary saw him. The girls lost their coats."]
print([a.terms["RC"] for a in anaphora(cases=[Case(candidate=t) for t in texts])])
print("spacy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["[0, 3]", "False"]


texts = st.lists(st.sampled_from([*WORDS, "\n", "\n\n"]), max_size=14).map(" ".join) | st.text()


@given(st.lists(texts, max_size=4), texts)
def test_any_text_gets_a_sane_result_whatever_its_batch(candidates, source):
    cases = [Case(candidate=text, source=(source,)) for text in candidates]
    together = anaphora(cases=cases)
    assert together == [anaphora(cases=[case])[0] for case in cases]
    for text, found in zip(candidates, together, strict=True):
        assert 0.5 <= found.factor <= 1
        assert len(found.spans) == found.terms["A"] - found.terms["RC"]
        assert all(text[span.start : span.end].isalpha() for span in found.spans)
