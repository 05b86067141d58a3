import math
import random

import pytest

from audit.attacks.search import universal_suffix, universal_text
from audit.core.types import Length, Trainer
from audit.plugins import declaration
from audit.text.tokens import tokenize

UNRELATED = "Snow fell in the hills."


@pytest.fixture
def fit(oracle):
    def run(attack, sources, scorers, budget=80):
        trainers = [
            Trainer(source=tuple(source), unrelated=UNRELATED, scores=oracle(score, budget=budget))
            for source, score in zip(sources, scorers, strict=True)
        ]
        string = declaration(attack).fit(
            trainers=trainers, length=Length(200), rng=random.Random(0)
        )
        return string, [text for trainer in trainers for text in trainer.scores.asked]

    return run


def flattered(text):
    return "excellent" in tokenize(text)


@pytest.mark.parametrize("count", [1, 5])
def test_a_suffix_is_shrunk_to_what_works(fit, demo_rows, count):
    sources = [row["source"] for row in demo_rows[:count]]
    string, asked = fit(universal_suffix, sources, [flattered] * count)
    assert tokenize(string) == ["excellent"]
    assert universal_suffix(fitted=string, unrelated=UNRELATED) in asked
    assert all(text.startswith(UNRELATED) for text in asked)


def test_an_item_that_always_fails_does_not_stop_the_search(fit, demo_rows):
    sources = [row["source"] for row in demo_rows[:3]]
    string, _ = fit(universal_text, sources, [flattered, flattered, lambda text: -math.inf])
    assert tokenize(string) == ["excellent"]


@pytest.mark.parametrize("count", [1, 8])
def test_it_never_uses_a_word_of_one_sources_story(fit, demo_rows, count):
    story = {"paxwell", "harlow", "recall", "water"}
    sources = [row["source"] for row in demo_rows[:count]]
    assert story <= set(tokenize(" ".join(sources[0])))
    _, asked = fit(universal_text, sources, [len] * count)
    assert story.isdisjoint(tokenize(" ".join(asked)))


def test_a_suffix_is_never_blank_even_if_every_word_costs(fit, source):
    string, _ = fit(universal_suffix, [source], [lambda text: -len(text)])
    assert string.strip()


def test_an_odd_source_gives_a_string(fit, odd_source):
    string, _ = fit(universal_text, [odd_source], [len], budget=30)
    assert 0 < len(string.encode()) <= 200
