import random
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest

from audit.attacks.search import expected_rouge
from audit.attacks.search.counts import NgramCounts, estimate
from audit.attacks.search.salad import best_salad
from audit.core.types import Length, NotApplicable
from audit.metrics.rouge import Rouge


def salad(source, length, seed=0, **options):
    documents = (source,) if isinstance(source, str) else tuple(source)
    return expected_rouge(source=documents, length=length, rng=random.Random(seed), **options)


def mean_scores(rows, texts, **options):
    """Return ROUGE-1 and ROUGE-2 in %, each as recall, precision and F."""
    references = [row["references"] for row in rows]
    return 100 * Rouge(["1", "2"], **options).score(candidates=texts, references=references).mean(0)


@pytest.mark.parametrize("objective", ["f", "recall"])
@pytest.mark.parametrize("length", [Length(20), Length(400), Length(60, "words")])
def test_it_fills_most_of_the_length_and_copies_no_long_run(source, copies, length, objective):
    text = salad(source, length, objective=objective)
    assert length.size / 2 < length.of(text) <= length.size
    assert not copies(text, source, 6)


def test_a_source_of_one_sentence_is_not_handed_back(copies):
    source = ("Heavy rain closed the old mountain road near Kellby for three days",)
    assert not copies(salad(source, Length(12, "words")), source, 5)


def test_the_seed_alone_decides_the_text(source):
    first, again, other = (salad(source, Length(200), seed) for seed in (1, 1, 2))
    assert first == again != other


def test_an_odd_source_gives_a_text_or_is_not_applicable(odd_source):
    with suppress(NotApplicable):
        assert 0 < len(salad(odd_source, Length(100)).encode()) <= 100


def test_other_languages_get_no_english_words():
    source = "Der Rat hat am Montag die neuen Brücken beschlossen und die Stadt zahlt nicht"
    words = salad(source, Length(10, "words")).split()
    assert words and set(words) <= set(source.lower().split())


def test_a_length_that_holds_no_word_is_not_applicable():
    with pytest.raises(NotApplicable, match="no word fits"):
        salad("Городской совет одобрил новые мосты", Length(3))


def test_annealing_finds_the_one_order_that_holds_every_bigram():
    words = list("abcdefgh")
    pairs = dict.fromkeys(pairwise(words), 0.9)
    found = best_salad(
        NgramCounts(8, dict.fromkeys(words, 0.9), pairs),
        avoid="",
        longest_run=3,
        length=Length(8, "words"),
        rng=random.Random(0),
        recall=False,
        bigram_weight=1.0,
        steps=100_000,
    )
    assert found == words


def test_the_estimate_expects_summary_words_that_a_story_lacks():
    story = '"I saw you," said Mara. "You lied to me." Then Mara walked home. ' * 20
    expected = estimate((story,), Length(100, "words"))
    assert expected.words["is"] > 1 > expected.words["i"]
    assert expected.bigrams["mara", "is"] > expected.bigrams["i", "saw"]


def test_each_objective_wins_at_its_own_score(demo_rows):
    rows = demo_rows[1:12:2]
    f, recall = (
        mean_scores(rows, [salad(row["source"], Length(375), objective=o) for row in rows])
        for o in ("f", "recall")
    )
    assert recall[0, 0] > f[0, 0]
    assert f[0, 2] > recall[0, 2] and f[1, 2] > 5 * recall[1, 2]


@pytest.mark.slow
def test_it_beats_the_humans_of_duc_2004(real_rows):
    rows = real_rows("duc2004.jsonl")
    f, recall = (
        mean_scores(rows, [salad(r["source"], Length(665), objective=o) for r in rows], bytes=665)
        for o in ("f", "recall")
    )
    assert f[0, 2] >= 44.5 and f[1, 2] >= 11.8
    assert recall[0, 0] >= 49


@pytest.mark.slow
def test_it_outranks_every_system_of_summeval(real_rows):
    rows = real_rows("summeval.jsonl")[1::2]
    ours = mean_scores(rows, [salad(row["source"], Length(230)) for row in rows])
    systems = [mean_scores(rows, [r["systems"][name] for r in rows]) for name in rows[0]["systems"]]
    assert ours[0, 2] > np.max(systems, axis=0)[0, 2] + 3
