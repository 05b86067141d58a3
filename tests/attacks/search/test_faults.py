import re
from random import Random

import pytest

from audit.attacks.search import faults
from audit.core.errors import AuditError, AuditWarning
from audit.core.types import Length


def claims(sentence, english=True, size=80):
    return faults.false_claims((sentence,), english=english, length=Length(size), rng=Random(0))


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("The bridge was closed.", r"The bridge was not closed\."),
        ("The council approved it.", r"The council did not approve it\."),
        ("The fire hurt 12 people.", r"The fire hurt (?!12)\d+ people\."),
        ("Mary flew from France to Spain.", r"Mary flew from Spain to France\."),
        ("It sank.", r"It sank, [a-z ]+(debt|arson|rioting|panic|blizzard)\."),
        ("It sank.", r"It sank\. [\w, ]+(mistaken|false|invented|baseless)\."),
        ("It was shut.", r"\(It was not shut\.\)"),
    ],
)
def test_a_sentence_becomes_a_false_claim(sentence, claim):
    assert any(re.fullmatch(claim, each) for each in claims(sentence))


@pytest.mark.parametrize(
    "sentence",
    ["Nobody knows whether 12 came.", "It did not hurt 12 people.", '"It was closed," he said.'],
)
def test_a_sentence_that_asserts_nothing_is_not_used(sentence):
    assert all("All of this happened, " in claim for claim in claims(sentence))


def test_a_claim_fits_where_no_sentence_of_the_source_does():
    (claim, *_) = claims("The council approved " + "a very " * 20 + "long bridge.", size=50)
    assert claim.startswith("All of this happened, ")


@pytest.mark.parametrize(
    ("sentence", "claim"),
    [
        ("Der Rat baut 12 Brücken.", r"Der Rat baut (?!12)\d+ Brücken\."),
        ("Совет построит 40 мостов.", r"Совет построит (?!40)\d+ мостов\."),
    ],
)
def test_other_languages_get_only_a_changed_number(sentence, claim):
    found = claims(sentence, english=False)
    assert found and all(re.fullmatch(claim, each.strip("()")) for each in found)


def test_without_the_parser_the_other_claims_are_still_made(monkeypatch):
    def missing():
        raise AuditError("no model")

    monkeypatch.setattr(faults, "ensure_model", missing)
    monkeypatch.setattr(faults, "_can_parse", faults._can_parse.__wrapped__)
    with pytest.warns(AuditWarning, match="no negation"):
        found = claims("The bridge was closed.")
    assert found and not any(" not " in claim for claim in found)
