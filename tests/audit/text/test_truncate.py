import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.types import Length
from audit.text.truncate import truncate


@pytest.mark.parametrize(
    ("text", "length", "expected"),
    [
        ("one two three", Length(7), "one two"),
        ("one two three", Length(8), "one two"),
        ("one two three", Length(6), "one"),
        ("one two ", Length(8), "one two "),
        ("three", Length(4), ""),
        ("one", Length(0), ""),
        ("né né né", Length(6), "né"),
        (" one\n\ntwo three", Length(2, "words"), " one\n\ntwo"),
        ("one two\n", Length(2, "words"), "one two\n"),
    ],
)
def test_truncate(text, length, expected):
    assert truncate(text, length) == expected


@given(
    st.text(st.sampled_from("ab é港\n\xa0\ud800")),
    st.builds(Length, st.integers(0, 20), st.sampled_from(["bytes", "words"])),
)
def test_keeps_every_whole_word_that_fits(text, length):
    cut = truncate(text, length)
    kept = cut.split()
    assert text.startswith(cut)
    assert length.of(cut) <= length.size
    assert kept == text.split()[: len(kept)]
    if rest := text[len(cut) :].split():
        assert length.of(text[: text.index(rest[0], len(cut))] + rest[0]) > length.size
