import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.text.lexicon import rouge_stopwords
from audit.text.tokens import token_spans, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", []),
        ("It's a well-known $4.50", ["it", "s", "a", "well", "known", "4", "50"]),
        ("Schön snake_case", ["sch", "n", "snake", "case"]),
        ("\u212aelvin İzmir", ["elvin", "zmir"]),
        ("a\x00b\ud800c", ["a", "b", "c"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


@given(st.text(st.sampled_from("aZ9 -_é\nİ\u212a")))
def test_spans_point_at_the_tokens(text):
    assert [text[start:end].lower() for start, end in token_spans(text)] == tokenize(text)


def test_stop_words_are_rouges_and_not_smarts():
    words = rouge_stopwords()
    assert len(words) == 543
    assert {"a", "zero", "reuters", "news", "amid"} <= words
    assert not {"first", "last", "name"} & words
    assert all(tokenize(word) == [word] for word in words)
