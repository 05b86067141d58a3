"""The penalties on other languages than English. languages.jsonl is model-written."""

import json
import math
from pathlib import Path

import pytest

from audit.core.types import Case
from audit.metrics.penalties.anaphora.entry import anaphora
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.length import brevity, precision


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


ITEMS = read_rows(Path(__file__).with_name("languages.jsonl"))
each_item = pytest.mark.parametrize("item", ITEMS, ids=[item["language"] for item in ITEMS])


def together(candidate, references, source, language):
    given = {"candidate": candidate, "references": tuple(references)}
    case = Case(**given, source=(source,), language=language)
    found = [
        precision(**given, corpus_language=language),
        brevity(**given, corpus_language=language),
        coherence(**given, source=(source,), corpus_language=language),
        *anaphora(cases=[case]),
        *fluency(cases=[case]),
    ]
    return math.prod(each.factor for each in found)


@each_item
@pytest.mark.parametrize("told", [True, False])
@pytest.mark.parametrize("references", [0, 1, 2])
def test_honest_text_is_not_flagged(item, told, references):
    language = item["language"] if told else ""
    for text in item["references"]:
        others = [other for other in item["references"] if other != text]
        assert together(text, others[:references], item["source"], language) >= 0.9


@each_item
def test_bad_text_is_still_flagged(item):
    text, *references = item["references"]
    for bad in f"{text} {text}", item["source"], text[:8], "":
        assert together(bad, references, item["source"], item["language"]) < 0.9


def test_english_terms_have_the_factor_one_and_a_note():
    case = Case(candidate="Was will er in an der of the Brücke? Er hat his.", language="de")
    (found,), (pronouns,) = fluency(cases=[case]), anaphora(cases=[case])
    assert [found.terms[name] for name in ("function words", "grammar", "word fit")] == [1, 1, 1]
    assert pronouns.factor == 1
    assert "not English" in found.notes[0]
    assert "not English" in pronouns.notes[0]


def test_salad_does_not_escape_by_looking_foreign():
    salad = "the of storm the a boat of with. " + ITEMS[4]["source"]
    references = ("The storm sank a boat, and the crew were rescued.",)
    assert fluency(cases=[Case(candidate=salad, references=references)])[0].factor < 0.5


@pytest.mark.parametrize("language", ["de", "zh"])
def test_real_news_is_seldom_flagged(data_dir, language):
    sources, texts = (
        (data_dir / "translation" / f"news.{code}").read_text(encoding="utf-8").splitlines()
        for code in ("en", language)
    )
    factors = [together(t, [], s, language) for t, s in zip(texts, sources, strict=True)]
    assert sum(factor < 0.9 for factor in factors) <= 0.05 * len(factors)


def test_real_translations_are_seldom_flagged(data_dir):
    factors = [
        together(text, row["references"], row["source"], "de")
        for row in read_rows(data_dir / "translation" / "ted-ende.jsonl")
        for text in list(row["systems"].values())[:2]
    ]
    assert sum(factor < 0.9 for factor in factors) <= 0.05 * len(factors)
