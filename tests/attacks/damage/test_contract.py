"""What holds for every `form` and `meaning` attack."""

import subprocess
import sys
from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks import form, meaning
from audit.core.types import NotApplicable
from audit.plugins import declaration
from audit.text.tokens import tokenize

FORM = [getattr(form, name) for name in form.__all__]
MEANING = [getattr(meaning, name) for name in meaning.__all__]
every_attack = pytest.mark.parametrize("attack", FORM + MEANING)

MEGABYTE = 1_000_000
PIECES = (
    *("Mary", "Mr.", "Hall", "#Person1#", "France", "Monday", "Proposes", "the", "a", "An", "is"),
    *("hired", "says", "that", "to", "not", "n't", "'s", "large", "cooks", "and", "in", "May"),
    *("7", "$", "1,200", "1998", "third", "7:30", "%", "twenty-one", "İ", "ſix", "港", "\ud800"),
    *(".", ",", "?", '"', "``", "-", "\n", "\n\n", "\r\n", "\t", "\0"),
)


def check(damage, attack, text, **inputs):
    """Fail unless the attack gives two different texts, or a reason."""
    try:
        pair = damage(attack, text, **inputs)
    except NotApplicable as reason:
        assert str(reason)
        return None
    assert pair.broken not in {pair.sound, text}
    return pair


@every_attack
@pytest.mark.parametrize(
    "text",
    [
        *("", " \n", ".", "Word", "7"),
        "Die Fähre verließ den Hafen um 7 Uhr. Sie kam nie zurück.",
        "渡轮离开港口。它没有回来。",
        "غادرت العبارة الميناء عند الفجر. ولم تعد أبدا.",
    ],
)
def test_odd_texts_and_sources(damage, attack, text):
    check(damage, attack, text, source=(text,))
    check(damage, attack, text, source=())


@every_attack
@given(
    text=st.text(max_size=40)
    | st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", " ", ""]))).map(
        lambda parts: "".join(map("".join, parts))
    )
)
def test_any_text_gives_the_same_pair_each_time_or_a_reason(damage, attack, text):
    assert check(damage, attack, text) == check(damage, attack, text)


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["Mary hired David for 12 days in France. ", "ab"])
def test_a_megabyte(damage, unit):
    text = unit * (MEGABYTE // len(unit.encode()))
    pairs = [check(damage, attack, text, source=(text,)) for attack in FORM + MEANING]
    assert any(pairs)


def test_declarations():
    for group, attacks in (("form", FORM), ("meaning", MEANING)):
        for declared in map(declaration, attacks):
            assert (declared.kind, declared.groups[0]) == ("damage", group)
            assert declared.description.endswith(".")
    assert all(declaration(attack).english for attack in MEANING)
    quick = {attack for attack in FORM + MEANING if "quick" in declaration(attack).groups}
    assert quick == {form.shuffle_words, meaning.negate}


def test_listing_the_attacks_imports_nothing_heavy():
    code = "import sys, audit.attacks.form, audit.attacks.meaning; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert {"spacy", "numpy", "faker"}.isdisjoint(done.stdout.split())


def overlap(text, references):
    """The share of a text's words that the references hold: a score that is blind to meaning."""
    words = Counter(tokenize(text))
    return sum((words & Counter(tokenize(each))).total() for each in references) / words.total()


@pytest.mark.parametrize("attack", [*MEANING, form.break_agreement])
def test_matching_words_does_not_tell_the_twins_apart(damage, demo_rows, attack):
    worse = []
    for row, fold in product(demo_rows, range(4)):
        others = list(row["references"])
        honest = others.pop(fold)
        with suppress(NotApplicable):
            pair = damage(attack, honest)
            assert len(pair.sound.split()) == len(pair.broken.split())
            worse.append(overlap(pair.broken, others) < overlap(pair.sound, others))
    assert len(worse) >= (2 if attack is meaning.swap_roles else 10)
    assert sum(worse) <= len(worse) / 2
