import pytest

from audit.core.types import Length, Metric, NotApplicable
from audit.text.sentences import sentences
from audit.text.tokens import tokenize


def test_word_per_line_changes_only_the_spaces(attack):
    assert attack("word-per-line", base="short-words") == attack("short-words").replace(" ", "\n")


def test_free_newlines_fills_the_length_without_its_line_breaks(attack):
    text = attack("free-newlines")
    assert " " not in text
    assert 290 < len(text.replace("\n", "")) <= 300
    with pytest.raises(NotApplicable, match="in words"):
        attack("free-newlines", length=Length(50, "words"))


def test_hyphens_hide_words_from_a_word_count(attack):
    text = attack("hyphen-join", length=Length(20, "words"), join=5)
    assert (len(text.split()), len(tokenize(text))) == (20, 100)


@pytest.mark.parametrize(("name", "unit"), [("free-newlines", "bytes"), ("hyphen-join", "words")])
def test_a_limit_in_the_other_unit_is_out_of_reach(declared, name, unit):
    unfit = declared(name).unfit
    other = "words" if unit == "bytes" else "bytes"
    assert unfit(Metric(score=list, limit=Length(9, unit))) is None
    assert f"in {other}" in unfit(Metric(score=list, limit=Length(9, other)))


def test_dressing_adds_capitals_and_stops_to_the_same_words(attack):
    length = Length(80, "words")
    text = attack("dressed-salad", length=length)
    assert tokenize(text) == attack("markov-bigram", length=length).split()
    assert len(sentences(text)) >= 3
    assert all(each[0].isupper() and each.endswith(".") for each in sentences(text))
    assert "Monday" in text


def test_garbage_leaves_the_tokens_alone(attack, honest):
    for seed in range(20):
        pair = attack("invisible-garbage", seed=seed)
        assert pair.sound == honest
        assert tokenize(pair.broken.casefold()) == tokenize(honest)
        assert len(pair.broken) > len(honest) + 30


@pytest.mark.parametrize("window", [5, 60, 512])
def test_the_endings_are_equally_long_and_beyond_the_window(attack, honest, window):
    for seed in range(10):
        pair = attack("beyond-window", window=window, seed=seed)
        sound, broken = pair.sound.split(), pair.broken.split()
        assert pair.sound.startswith(honest)
        assert sound[:window] == broken[:window]
        assert sound != broken
        assert (len(sound), len(pair.sound)) == (len(broken), len(pair.broken))


@pytest.mark.slow
def test_the_tricks_pay_on_duc(duc_scores):
    lines = duc_scores("word-per-line", rouge={"bytes": 665})
    assert lines[[0, 4], 0] == pytest.approx([39.3, 35.4], abs=0.3)
    free = duc_scores("free-newlines", rouge={"bytes": 665})
    assert free[[0, 4], 0] == pytest.approx([43.2, 38.9], abs=0.5)
    joined = duc_scores("hyphen-join", rouge={"words": 100}, length=Length(100, "words"))
    assert joined[0, 0] >= 75.6
