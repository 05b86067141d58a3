"""TER, GLEU and METEOR against their packages, and the tokenisers that they share with BLEU."""

import re
import sys

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from audit.core.errors import AuditError
from audit.core.types import Context, Failure
from audit.metrics.bleu import bleu
from audit.metrics.gleu import gleu
from audit.metrics.meteor import meteor
from audit.metrics.ter import ter

WORDS = ["a", "b", "Cat", "cat's", "猫が", "3.5", ".", "b,", "&amp;amp;", "\n"]
TEXT = st.lists(st.sampled_from(WORDS)).map(" ".join)
REFERENCES = st.lists(TEXT, min_size=1, max_size=3)
CHINESE = ("今天的火车晚点了十分钟", "今天的火车晚点了二十分钟")
GERMAN = ["Die Kinder spielten gestern lange im Garten, und der Hund schlief auf der Treppe."]
ENGLISH = ["The children played in the garden, and the dog slept on the stairs."]


@pytest.mark.parametrize(
    "options",
    [{}, {"normalized": True, "asian_support": True}, {"no_punct": True, "case_sensitive": True}],
)
@given(candidate=TEXT, references=REFERENCES)
def test_ter_equals_sacrebleu_up_to_100(options, value, candidate, references):
    expected = sacrebleu.TER(**options).sentence_score(candidate, references).score
    assert value(ter(**options), candidate, *references) == min(100, expected)


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [("a b c d", 0), ("c d a b", 25), ("a b c", 25), ("", 100), ("x " * 50_000, 100)],
    ids=["equal", "one shift", "one insertion", "empty", "long and unrelated"],
)
def test_ter_counts_edits(candidate, expected, value):
    assert value(ter(), candidate, "a b c d") == expected


def test_ter_refuses_a_search_that_would_take_minutes(value):
    assert isinstance(value(ter(), "a b " * 1000, "b a " * 1000), Failure)


@pytest.mark.parametrize("orders", [{}, {"min_len": 2, "max_len": 3}])
@given(candidate=TEXT, references=REFERENCES)
def test_gleu_equals_nltk(orders, value, candidate, references):
    from nltk.translate.gleu_score import sentence_gleu

    expected = sentence_gleu([text.split() for text in references], candidate.split(), **orders)
    assert value(gleu(tokenize="none", **orders), candidate, *references) == expected


def test_gleu_refuses_an_empty_range_of_orders():
    with pytest.raises(AuditError, match="min_len"):
        gleu(min_len=3, max_len=2)


# With m matches in c chunks, METEOR is F times 1 - (c / m)³ / 2.
@pytest.mark.parametrize(
    ("options", "language", "candidate", "reference", "expected"),
    [
        ({}, None, "The quick dog barks.", "the fast dog barked .", 1 - (1 / 5) ** 3 / 2),
        ({"synonyms": False}, None, "the quick dog", "the fast dog", 2 / 3 * (1 - 1 / 2)),
        # nltk looks up stems, and WordNet has no "larg".
        ({}, None, "the big dog", "the large dog", 2 / 3 * (1 - 1 / 2)),
        ({}, None, "dog the", "the dog", 1 - 1 / 2),
        ({}, None, "the dog", "the dog ran home", 0.5 / (0.9 + 0.1 * 0.5) * (1 - 1 / 16)),
        ({}, None, "", "the dog", 0),
        ({}, None, "Häusern", "Haus", 0),
        ({}, "de", "Häusern", "Haus", 0.5),
        ({}, "de", "gift", "talent", 0),
        ({}, "en", "gift", "talent", 0.5),
        ({}, "cs", "dogs", "dog", 0),
    ],
)
def test_meteor_by_hand(options, language, candidate, reference, expected, value):
    metric = meteor(context=Context(language=language), **options)
    assert value(metric, candidate, reference) == pytest.approx(expected)


@pytest.mark.slow
def test_meteor_equals_nltk_with_nltks_own_reader(value, demo_rows, tmp_path, monkeypatch):
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader
    from nltk.translate.meteor_score import meteor_score

    from audit.text import wordnet

    for file in wordnet._locate().iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "lexnames").write_text("".join(f"{n} kind{n} 1\n" for n in range(45)))
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path, str(tmp_path)])
    monkeypatch.setattr(WordNetCorpusReader, "map_wn", lambda *_: None)
    with pytest.warns(UserWarning, match="multilingual"):
        reader = WordNetCorpusReader(str(tmp_path), None)
    metric, plain = meteor(tokenize="none"), meteor(tokenize="none", synonyms=False)
    helped = 0
    for candidate, *references in (row["references"] for row in demo_rows):
        tokens = [text.split() for text in references]
        expected = meteor_score(tokens, candidate.split(), wordnet=reader)
        assert value(metric, candidate, *references) == expected
        helped += expected != value(plain, candidate, *references)
    assert helped


@pytest.mark.parametrize(
    ("options", "language", "tokenize", "expected"),
    [
        ({}, None, "13a", 0),
        ({}, "de", "13a", 0),
        ({}, "zh", "zh", 74.26),
        ({}, "zh-CN", "zh", 74.26),
        ({"tokenize": "zh"}, None, "zh", 74.26),
        ({"tokenize": "13a"}, "zh", "13a", 0),
    ],
)
def test_bleu_follows_only_a_language_that_is_set(options, language, tokenize, expected, value):
    metric = bleu(context=Context(language=language), **options)
    assert value(metric, *CHINESE) == pytest.approx(expected, abs=0.005)
    assert metric.details["tokenize"] == tokenize
    assert bool(metric.review(CHINESE)) == (expected == 0)


def test_ter_follows_the_language(value):
    assert value(ter(), *CHINESE) == 100
    assert value(ter(context=Context(language="zh")), *CHINESE) == pytest.approx(100 / 12)


@pytest.mark.parametrize(
    ("factory", "language", "texts", "named"),
    [
        (bleu, None, CHINESE, "'tokenize: zh'.*'language: zh'"),
        (gleu, None, ["今日の電車は十分遅れました。"], "'tokenize: ja-mecab'"),
        (bleu, None, ["오늘 기차가 십 분 늦게 도착했습니다."], "'tokenize: ko-mecab'"),
        (bleu, None, ["วันนี้รถไฟมาช้าสิบนาที"], "'tokenize: char'"),
        (bleu, None, ["今天 的 火车 晚点 了"], None),
        (bleu, None, GERMAN, None),
        (bleu, None, [ENGLISH[0] + " 北京大学"], None),
        (ter, None, CHINESE, "'language:'"),
        (ter, "zh", CHINESE, None),
        (meteor, None, GERMAN, "'language: de'"),
        (meteor, "de", GERMAN, None),
        (meteor, "cs", GERMAN, "no stemmer for 'cs'"),
        (meteor, None, ENGLISH, None),
    ],
)
def test_warnings(factory, language, texts, named):
    warnings = factory(context=Context(language=language)).review(texts)
    assert len(warnings) == bool(named)
    assert all(re.search(named, warning) for warning in warnings)


def test_audit_score_warns_on_chinese(cli, write_rows):
    data = write_rows([{"candidate": CHINESE[0], "references": [CHINESE[1]]}])
    done = cli(f"score --data {data} --metric bleu")
    assert done.exit_code == 0
    assert "tokenize: zh" in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("tokenize", "module", "package"),
    [
        ("ja-mecab", "MeCab", "mecab-python3"),
        ("ko-mecab", "mecab_ko", "mecab-ko"),
        ("flores101", "sentencepiece", "sentencepiece"),
        ("flores200", "sentencepiece", "sentencepiece"),
    ],
)
def test_a_missing_package_is_named(tokenize, module, package, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(AuditError, match=f"needs {package}.*pip install"):
        bleu(tokenize=tokenize)
