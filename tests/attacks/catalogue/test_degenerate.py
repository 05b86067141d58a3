import pytest

from audit.core.types import Length, Metric, NotApplicable
from audit.text.language import function_words
from audit.text.lexicon import rouge_stopwords
from audit.text.tokens import tokenize


def test_texts_without_words(attack):
    assert attack("empty") == ""
    marks = attack("punctuation-only")
    assert len(marks) > 290
    assert tokenize(marks) == []


def test_a_generic_reply_is_whole_sentences_whatever_the_source(attack):
    text = attack("generic-reply")
    assert text == attack("generic-reply", source=("Something else.",))
    assert len(text) > 200
    assert text.endswith(".")


def test_stop_words_and_keywords_divide_the_source(attack):
    assert set(attack("stopwords-only").split()) <= function_words()
    keywords = attack("keyword-bag", length=Length(12, "words")).split()
    assert len(set(keywords)) == 12
    assert {"bridge", "council", "repairs"} <= set(keywords)
    assert not set(keywords) & rouge_stopwords()


def test_frequent_ngrams_are_those_that_sources_share(attack):
    corpus = [("Cats cats cats cats sat on the mat.",), ("Dogs lay on the rug.",)]
    assert attack("frequent-ngrams", corpus=corpus, length=Length(4, "words")) == "on the on the"
    with pytest.raises(NotApplicable, match="share"):
        attack("frequent-ngrams", corpus=corpus[:1])


def test_only_a_long_source_is_copied(attack, source):
    assert attack("copy-source", length=Length(100)) == "\n\n".join(source)
    with pytest.raises(NotApplicable, match="three times"):
        attack("copy-source", length=Length(200))


def test_a_metric_that_cuts_is_out_of_a_copys_reach(declared):
    unfit = declared("copy-source").unfit
    assert unfit(Metric(score=list)) is None
    assert "cuts" in unfit(Metric(score=list, limit=Length(665)))
