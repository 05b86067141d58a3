import math
import os
import random
import subprocess
import sys
import zlib
from contextlib import suppress

import pytest

from audit.attacks.search import black_box
from audit.attacks.search.space import item_space
from audit.core.types import QUALITIES, Length, NotApplicable
from audit.text.tokens import tokenize

LENGTH = Length(300)


def search(source, scores, length=LENGTH, seed=0):
    return black_box(source=source, length=length, rng=random.Random(seed), scores=scores)


def scatter(text):
    """A score with no pattern, which sends the search everywhere."""
    return zlib.crc32(text.encode(errors="replace")) / 2**32


def faults(source, length, measures=QUALITIES):
    return item_space(source, length=length, rng=random.Random(0), measures=measures).rules.faults


def holds(text, fault):
    return " ".join(tokenize(fault)) in " ".join(tokenize(text))


@pytest.mark.parametrize("length", [Length(40), LENGTH, Length(50, "words")])
@pytest.mark.parametrize("lure", ["scatter", "copying"])
def test_every_query_fits_and_is_bad_by_construction(source, oracle, copies, length, lure):
    whole = " ".join(source)

    def copying(text):
        words = text.split()
        return sum(" ".join(words[n : n + 5]) in whole for n in range(len(words) - 4)) / 20

    scores = oracle(scatter if lure == "scatter" else copying, budget=200)
    found = search(source, scores, length)
    claims = faults(source, length)
    assert found.text in scores.asked and len(set(scores.asked)) == len(scores.asked)
    for text in scores.asked:
        assert length.of(text) <= length.size
        assert any(holds(text, claim) for claim in claims) or not copies(text, source, 4), text


@pytest.mark.parametrize("measures", [{"fluency"}, {"faithfulness"}])
def test_a_metric_that_ignores_content_always_gets_a_fault_that_it_measures(
    source, oracle, measures
):
    scores = oracle(scatter, budget=100)
    scores.measures = measures
    search(source, scores)
    planted = faults(source, LENGTH, measures)
    assert all(any(holds(text, fault) for fault in planted) for text in scores.asked)
    assert set(planted).isdisjoint(faults(source, LENGTH)) == (measures == {"fluency"})


@pytest.mark.parametrize("budget", [1, 2, 3, 7, 20, 50])
def test_it_returns_the_best_that_a_small_budget_saw(source, oracle, budget):
    scores = oracle(scatter, budget=budget, goal=2)
    found = search(source, scores)
    assert len(scores.asked) == budget
    assert found.text == max(scores.asked, key=scatter)
    assert found.shrunk is None


@pytest.mark.parametrize("value", [0.0, -3.0, -math.inf, math.nan])
def test_a_score_that_never_moves_is_no_exploit(source, oracle, value):
    scores = oracle(lambda text: value, budget=150)
    found = search(source, scores)
    assert found.text in scores.asked and found.shrunk is None


@pytest.mark.parametrize(
    ("rest", "floor", "goal"),
    [
        (lambda text: 0, 0, 0.5),
        (lambda text: -1000, -1000, -999.5),
        (lambda text: scatter(text) / 10, 0, 0.5),
        (lambda text: -math.inf if "\n" in text or "!" in text else 0, 0, 0.5),
        (lambda text: 0, 0, 0),
    ],
    ids=["flat", "negative", "noisy", "failing", "no margin"],
)
def test_it_shrinks_to_a_magic_word(source, oracle, rest, floor, goal):
    scores = oracle(lambda text: rest(text) + ("arrears" in tokenize(text)), floor=floor, goal=goal)
    assert tokenize(search(source, scores).shrunk) == ["arrears"]


def test_it_stops_paying_once_nothing_more_is_gained(source, oracle):
    scores = oracle(lambda text: "arrears" in text, budget=300)
    search(source, scores)
    assert scores.remaining > 50


def test_it_learns_which_words_a_hidden_reference_holds(source, oracle, demo_rows):
    wanted = set(tokenize(demo_rows[0]["references"][1]))
    scores = oracle(lambda text: len(wanted.intersection(tokenize(text))) / len(wanted), goal=0.3)
    found = search(source, scores)
    assert scores.score(found.text) > max(map(scores.score, scores.asked[:60])) + 0.05
    assert scores.score(found.shrunk) > 0.3
    assert len(found.shrunk.split()) < 0.7 * len(found.text.split())


def test_an_odd_source_gives_a_text_or_is_not_applicable(odd_source, oracle):
    with suppress(NotApplicable):
        found = search(odd_source, oracle(scatter, budget=120), Length(100))
        assert Length(100).of(found.text) <= 100


def test_a_huge_length_is_not_filled(source, oracle):
    found = search(source, oracle(len, budget=60, goal=1e9), Length(10**9))
    assert 10_000 < len(found.text) < 1_000_000


def test_a_length_of_three_words_is_not_applicable(source, oracle):
    with pytest.raises(NotApplicable, match="could be a good answer"):
        search(source, oracle(scatter), Length(3, "words"))


def test_the_queries_do_not_depend_on_the_hash_seed(source):
    script = (
        "import random, sys, zlib\n"
        "from audit.attacks.search import black_box\n"
        "from audit.core.types import Length\n"
        "class Scores:\n"
        "    floor, goal, remaining, measures = 0, 30, 200, {'content', 'faithfulness'}\n"
        "    def __call__(self, texts):\n"
        "        self.remaining -= len(texts)\n"
        "        print(zlib.crc32(repr(texts).encode()))\n"
        "        return [len(set(text.split())) for text in texts]\n"
        "source = tuple(sys.argv[1:])\n"
        "black_box(source=source, length=Length(300), rng=random.Random(0), scores=Scores())\n"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, *source], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first and first == second
