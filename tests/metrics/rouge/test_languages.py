"""ROUGE under a suite's `language`, and its warnings on a corpus."""

import pytest

from audit.core.types import Case, Context
from audit.metrics.rouge.entries import rouge_1, rouge_l, rouge_lsum

GERMAN = ["Die Kinder spielten gestern lange im Garten, und der Hund schlief auf der Treppe."]
ENGLISH = ["The children played in the garden, and the dog slept on the stairs."]


@pytest.mark.parametrize(
    ("language", "options", "candidate", "reference", "expected"),
    [
        (None, {"stem": True}, "Häusern", "Haus", 0),
        ("de", {"stem": True}, "Häusern", "Haus", 1),
        ("de", {}, "Häusern", "Haus", 0),
        ("de", {"stem": True, "flavour": "rouge-score"}, "Kindern", "Kinder", 1),
        ("ru", {"stem": True}, "книгами", "книга", 1),
        ("en", {"stem": True}, "went", "go", 1),
        ("cs", {"stem": True}, "dogs", "dog", 0),
        (None, {"stopwords": True}, "will", "will", 0),
        ("de", {"stopwords": True}, "will", "will", 1),
    ],
)
def test_scores(language, options, candidate, reference, expected):
    metric = rouge_1(context=Context(language=language), **{"flavour": "unicode", **options})
    assert metric.score([Case(candidate=candidate, references=(reference,))]) == [expected]


def test_the_signature_changes_only_with_the_stemmer():
    def details(language, **options):
        return rouge_1(context=Context(language=language), **options).details

    assert details("de") == details(None)
    assert details("en", stem=True) == details(None, stem=True)
    assert details("de", stem=True) == details(None, stem=True) | {"stemmer": "german"}


@pytest.mark.parametrize(
    ("language", "options", "texts", "named"),
    [
        (None, {"stem": True}, GERMAN, "'language: de'"),
        (None, {"stopwords": True}, GERMAN, "'language: de'"),
        (None, {}, GERMAN, None),
        (None, {"stem": True}, ENGLISH, None),
        ("de", {"stem": True}, GERMAN, None),
        ("de", {"stopwords": True}, GERMAN, "removes none"),
        ("cs", {"stem": True}, GERMAN, "no stemmer for 'cs'"),
    ],
)
def test_warnings_on_the_language(language, options, texts, named):
    warnings = rouge_1(context=Context(language=language), **options).review(texts)
    assert [named in warning for warning in warnings] == [True] * bool(named)


@pytest.mark.parametrize(
    ("entry", "options", "text", "warns"),
    [
        (rouge_lsum, {}, "Cats sleep. Dogs bark.\n", True),
        (rouge_lsum, {}, "cats sleep . dogs bark .", True),
        (rouge_lsum, {}, "Cats sleep.\nDogs bark.", False),
        (rouge_lsum, {}, "Dr. Lee's cats sleep.", False),
        (rouge_lsum, {"sentences": "split"}, "Cats sleep. Dogs bark.", False),
        (rouge_l, {}, "Cats sleep. Dogs bark.", False),
    ],
)
def test_the_warning_on_running_text(entry, options, text, warns):
    assert bool(entry(flavour="rouge-score", **options).review([text])) == warns


def test_audit_score_warns_on_running_text(cli, write_rows):
    row = {"candidate": "Cats sleep. Dogs bark.", "references": ["Dogs bark. Cats sleep."]}
    metric = "{use: rouge-lsum, flavour: rouge-score}"
    done = cli(f"score --data {write_rows([row])} --metric '{metric}'")
    assert "0.50000" in done.stdout
    assert "sentences: split" in " ".join(done.stderr.split())
