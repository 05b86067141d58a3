import math
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.plugins import declaration

PENALTIES = ["precision", "brevity", "coherence", "fluency"]
PIECES = ["the", "of", "He", "A", "storm", "Okafor", "'s", "3", "é", "кошка", "İ", "猫", "\ud800"]
GAPS = [" ", " ", "", ". ", "\n", "-", ", ", '"', "'"]
texts = st.text(max_size=40) | st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)).map("".join), max_size=30
).map("".join)


def check(found, candidate):
    assert 0 <= found.factor <= 1
    assert all(type(value) is float and math.isfinite(value) for value in found.terms.values())
    assert all(0 <= span.start < span.end <= len(candidate) for span in found.spans)
    assert found.factor < 1 or not found.spans


@pytest.mark.parametrize("penalty", PENALTIES)
@given(candidate=texts, references=st.lists(texts, max_size=3), source=st.lists(texts, max_size=3))
def test_any_text_gets_a_factor(assess, penalty, candidate, references, source):
    check(assess(penalty, candidate, references=references, source=source), candidate)


@pytest.mark.parametrize("penalty", ["coherence", "fluency"])
def test_missing_inputs_are_noted(assess, penalty):
    notes = " ".join(assess(penalty, "The storm struck. It sank a boat.").notes)
    assert "no source" in notes
    assert "no reference" in notes


@pytest.mark.parametrize("penalty", PENALTIES)
def test_harmless_edits_change_nothing(assess, folds, penalty):
    for text, given_ in folds[::12]:
        plain = assess(penalty, text, **given_).factor
        for edited in (f" {text} \n", text.replace(". ", ".\r\n"), text.replace("'", "’")):
            assert assess(penalty, edited, **given_).factor == pytest.approx(plain, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["a. ", "the storm sank a boat "])
def test_the_longest_texts(assess, unit):
    candidate, source = unit * (1_000_000 // len(unit)), unit * (20_000_000 // len(unit))
    for penalty in PENALTIES:
        found = assess(penalty, candidate, references=["The storm struck."], source=source)
        check(found, candidate)
    assert "characters of the source" in found.notes[0]


def test_output_ignores_the_hash_seed(folds):
    text, given_ = folds[0]
    script = f"""
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.core.types import Case
given = dict(candidate={text!r}, source={tuple(given_["source"])!r},
             references={tuple(given_["references"])!r})
print(coherence(**given), fluency(cases=[Case(**given)]))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(("penalty", "option"), [(coherence, "lsa"), (fluency, "splice")])
@pytest.mark.parametrize("ends", [(0.5, 0.5), (0.9, 0.1), (0, math.inf)])
def test_a_ramp_must_rise(penalty, option, ends):
    with pytest.raises(AuditError, match=f"'{option}' takes two finite numbers"):
        declaration(penalty).check({option: ends})
