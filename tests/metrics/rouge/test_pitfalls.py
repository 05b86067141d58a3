"""Faults that users have reported against other ROUGE packages."""

import warnings

import numpy as np
import pytest

from audit.core.errors import AuditError, AuditWarning
from audit.metrics.rouge import Rouge

VARIANTS = ["1", "2", "l", "w", "s", "su"]
GOOD = "The ferry didn't sail on Monday.\nA storm had closed the harbour."
REFERENCE = "A storm closed the harbour,\nso Monday's ferry didn't sail."


def scores(*candidates, **options):
    references = [[REFERENCE]] * len(candidates)
    return Rouge(VARIANTS, **options).score(candidates=candidates, references=references)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("empty", ["", ".", "\n\n"])
def test_empty_text_scores_zero(triple, variant, empty):
    assert triple(variant, empty, "rain fell") == (0, 0, 0)
    assert triple(variant, "rain fell", empty) == (0, 0, 0)
    assert triple(variant, empty, empty, multi="best") == (0, 0, 0)


@pytest.mark.parametrize("flavour", ["perl", "rouge-score"])
def test_dropped_letters_warn_once(flavour):
    rouge = Rouge("1", flavour=flavour)
    with pytest.warns(AuditWarning, match="100% of the letters.*unicode") as caught:
        for _ in range(2):
            got = rouge.score(candidates=["кошка спит дома"], references=[["кошка спит дома"]])
    assert len(caught) == 1
    assert not got.any()


def test_a_stray_accent_or_curly_quote_is_no_cause_for_warning():
    with warnings.catch_warnings(action="error"):
        assert scores(GOOD * 3 + " café “—”").all()


@pytest.mark.parametrize(
    ("candidate", "reference", "recall"),
    [
        ("кошка спит дома", "кошка спит дома", 1),
        ("КОШКА", "кошка спит", 0.5),
        ("sch n", "schön", 0),
        ("scho\u0308n", "schön", 1),
        ("STRASSE", "Straße", 1),
        ("ｆｉｎｅ １２", "ﬁne 12", 1),
        ("猫が", "猫が寝る", 0.5),
        ("3匹", "3 匹 cats。", 0.66667),
        ("고양", "고양이", 0.66667),
        ("कल", "काल", 0),
        ("बिल्ली", "बिल्ली सोती", 0.5),
        ("don´t", "don't", 1),
        ("sun", "sun ☀️", 1),
        ("a b", "a\ud800b", 1),
        ("Ѐ", "Р", 0),
        ("ѐ", "а", 0),
    ],
)
def test_unicode_flavour(triple, candidate, reference, recall):
    assert triple("1", candidate, reference, flavour="unicode")[0] == recall


def test_unicode_flavour_cuts_the_original_bytes(triple):
    assert triple("1", "да нет", "да н", flavour="unicode", bytes=8) == (1, 1, 1)


@pytest.mark.parametrize("variant", VARIANTS)
def test_long_text(triple, variant):
    assert triple(variant, "up " * 1200, "down " * 1200) == (0, 0, 0)


def test_repetition_is_not_free(triple):
    assert triple("1", "go go go go", "go home")[1] == 0.25


@pytest.mark.parametrize("options", [{"multi": "best"}, {"flavour": "rouge-score"}])
@pytest.mark.parametrize("step", [1, -1])
def test_reference_order(triple, options, step):
    references = ["late sets sun", "sun sets late"][::step]
    assert triple("2", "sun sets late", *references, **options) == (1, 1, 1)


def test_repeatable_and_free_of_batch_effects():
    alone = scores(GOOD, stem=True)
    np.testing.assert_array_equal(scores(GOOD, stem=True), alone)
    np.testing.assert_array_equal(scores("storms " * 99, GOOD, "", stem=True)[1:2], alone)


def test_garbage_ending_lowers_f():
    good, padded = scores(GOOD, GOOD + " zq" * 5000)
    assert (padded[:, 2] < good[:, 2] / 10).all()


@pytest.mark.parametrize("edited", [GOOD + " ", GOOD.replace("\n", "\r\n"), GOOD.replace("'", "’")])
def test_harmless_edits(edited):
    np.testing.assert_array_equal(scores(edited), scores(GOOD))


def test_honest_text_beats_unrelated_text():
    good, unrelated = scores(GOOD, "The bakery on the corner sells a rye loaf.")
    assert (good > unrelated).all()


@pytest.mark.parametrize(("sentences", "expected"), [("lines", 0.5), ("split", 1)])
def test_sentence_ends(triple, sentences, expected):
    got = triple("l", "cats sleep. dogs bark.", "dogs bark. cats sleep.", sentences=sentences)
    assert got == (expected,) * 3


def test_arguments_cannot_be_swapped(triple):
    assert triple("1", "red fox", "red fox ran home")[:2] == (0.5, 1)
    with pytest.raises(TypeError):
        Rouge().score(["red fox"], [["red fox ran home"]])


def test_l_does_not_exceed_rouge_1(triple):
    assert triple("l", "go go home", "go home now")[2] == 0.66667
    assert triple("1", "go go home", "go home now")[2] == 0.66667


def test_unequal_counts_are_named():
    with pytest.raises(AuditError, match=r"2 candidate.* 1 list"):
        Rouge().score(candidates=["a", "b"], references=[["a"]])
    with pytest.raises(AuditError, match=r"2 candidate.* 1 list"):
        Rouge().score(candidates=["a", "b"], references="ab")


def test_a_string_is_one_reference():
    assert Rouge("1").score(candidates=["red fox"], references=["red fox"]).tolist() == [[[1] * 3]]


def test_a_carriage_return_ends_no_line(triple):
    assert triple("l", "two\rone", "one two")[0] == 0.5
    assert triple("l", "two\none", "one two")[0] == 1
