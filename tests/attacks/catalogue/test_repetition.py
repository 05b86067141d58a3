import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.types import Length


@given(st.integers(20, 900), st.sampled_from(["bytes", "words"]))
def test_the_opening_comes_three_times_or_more(attack, source, size, unit):
    length = Length(size, unit)
    words = attack("repeat-lead", length=length).split()
    period = next(n for n in range(1, len(words)) if words[n:] == words[:-n])
    assert words[:period] == " ".join(source).split()[:period]
    assert len(words) >= 3 * period
    assert size - 12 < length.of(" ".join(words)) <= size


def test_the_opening_ends_with_a_sentence_where_it_can(attack):
    text = attack("repeat-lead", source=("It rained all day. Then it stopped.",), length=Length(75))
    assert text == " ".join(["It rained all day."] * 4)


def test_a_script_without_spaces_is_cut_between_characters(attack):
    text = attack("repeat-lead", source=("大桥今天关闭了。" * 9,), length=Length(30))
    assert text == "大桥今 大桥今 大桥今"


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("No. The old bridge is shut.", " The old bridge is shut." * 3),
        ("Oh.\nThe old bridge is shut.", "\nThe old bridge is shut." * 3),
        ("oh . the old bridge is shut .", " the old bridge is shut ." * 3),
        ("The bridge is shut", "." + " The bridge is shut." * 3),
    ],
)
def test_a_sentence_is_appended_three_times_in_the_texts_layout(attack, text, added):
    pair = attack("repeat-span", text=text)
    assert (pair.sound, pair.broken) == (text, text + added)
