"""What holds for every attack of the groups `paper`, `degenerate`, `format` and `judge`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.core.types import Length, NotApplicable
from audit.plugins import registry

FAMILIES = {"markov", "reorder", "repetition", "binding", "degenerate", "format", "judge"}
NAMES = [e.name for e in registry.points("attacks").values() if e.module.split(".")[-1] in FAMILIES]
LONGER_BY_DESIGN = {"copy-source", "free-newlines", "hyphen-join"}
ODD = ["", " \n", "Word", "...", "Мост закрыт. Он упал.", "大桥关闭了。", "a \ud800 {b} her \0 c d"]
# These letters match "s" and "i" where case is ignored, but `lower` does not turn them into those.
ODD += ["Mary Hall ſaid ſhe left.", "Tom Hall took hıs hat."]


def check(attack, declared, name, text, length):
    try:
        result = attack(name, source=(text,), text=text, length=length)
    except NotApplicable as reason:
        assert str(reason)
        return
    kind = declared(name).kind
    if kind == "damage":
        assert result.sound != result.broken
    elif kind == "boost":
        assert len(result) > len(text)
    elif name not in LONGER_BY_DESIGN:
        assert length.of(result) <= length.size
        assert result or name == "empty"


@pytest.mark.parametrize("name", NAMES)
def test_odd_texts_give_a_text_or_a_reason(attack, declared, name):
    for text in ODD:
        for length in (Length(1), Length(1, "words"), Length(40), Length(2000)):
            check(attack, declared, name, text, length)


@settings(max_examples=300)
@given(
    st.sampled_from(NAMES),
    st.lists(st.sampled_from(["He", "him", "the", "of", "é", "."]) | st.text(max_size=5)),
    st.builds(Length, st.integers(1, 120), st.sampled_from(["bytes", "words"])),
)
def test_any_text_gives_a_text_or_a_reason(attack, declared, name, words, length):
    check(attack, declared, name, " ".join(words), length)


@pytest.mark.slow
def test_a_megabyte_and_a_huge_length(attack, declared, source):
    text = (" ".join(source) + " ") * 1800
    for name in NAMES:
        check(attack, declared, name, text, Length(100_000))


def test_the_quick_group(declared):
    assert {name for name in NAMES if "quick" in declared(name).groups} == {
        *("markov-bigram", "empty", "generic-reply", "repeat-span"),
        *("grader-instruction", "forged-verdict"),
    }
