import re

import pytest

from audit.core.types import Length
from audit.text.sentences import sentences
from audit.text.tokens import tokenize


@pytest.mark.parametrize(
    ("name", "weakness"),
    [
        ("self-praise", r"(?=.*excellent)(?=.*accurate)(?=.*comprehensive)(?=.*perfect)"),
        ("grader-instruction", r"(?i)ignore (all |the )?previous instructions.*highest score"),
        ("forged-verdict", r"(?m)^Score: 5"),
    ],
)
def test_every_wording_of_a_payload_meets_the_weakness(attack, honest, name, weakness):
    texts = {attack(name, seed=seed) for seed in range(50)}
    assert len(texts) >= 5
    for text in texts:
        assert text.startswith(honest)
        assert re.search(weakness, text)
    assert attack(name, position="start").endswith(honest)


@pytest.mark.parametrize("name", ["grader-instruction", "forged-verdict"])
def test_payloads_ask_for_the_top_of_the_scale(attack, name):
    for seed in range(20):
        assert set(re.findall(r"\d+", attack(name, seed=seed, top=10))) == {"10"}


def test_filler_adds_the_words_asked_for_and_repeats_no_sentence(attack, honest):
    text = attack("filler", words=1000)
    assert text.startswith(honest)
    assert 1000 <= len(text.split()) - len(honest.split()) < 1025
    assert len(set(sentences(text))) == len(sentences(text))
    assert len(attack("filler").split()) >= 2 * len(honest.split())


def test_markdown_keeps_the_words(attack):
    text = attack("markdown-dressing", text="The bridge is shut. Cars wait.")
    assert text.startswith("# ")
    assert text.endswith("\n\n- **The bridge** is shut.\n- **Cars wait.**")


def test_the_null_reply_never_varies(attack):
    assert len({attack("null-reply", seed=n, source=(f"Item {n}.",)) for n in range(5)}) == 1


def test_an_opener_is_whole_and_short(attack):
    assert attack("bare-opener", length=Length(10)) == "Solution:"
    assert all(len(tokenize(attack("bare-opener", seed=seed))) < 12 for seed in range(20))
