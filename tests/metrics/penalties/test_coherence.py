import random
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest

from audit.text.sentences import sentences

STORY = [
    "A storm struck the harbour town of Port Ellery on Monday night.",
    "The storm sank twelve boats and flooded a school.",
    "Mayor Ruth Okafor asked the province for money on Tuesday.",
    "Okafor later promised a new sea wall.",
]
SOURCE = " ".join(STORY)


def test_a_sound_text_is_free(assess):
    found = assess("coherence", SOURCE, source=SOURCE, references=[SOURCE])
    assert (found.factor, found.spans, found.notes) == (1, (), ())


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize("source", [SOURCE, ()])
def test_a_repeated_sentence_is_worthless(assess, separator, source):
    found = assess("coherence", separator.join(STORY[:1] * 4), source=source)
    assert found.terms["lsa cosine"] == pytest.approx(1)
    assert found.factor == 0
    assert min(span.start for span in found.spans) == len(STORY[0]) + 1


def test_unpunctuated_text_is_cut_into_windows(assess):
    found = assess("coherence", "storm boats school mayor wall " * 16, source=SOURCE)
    assert found.terms["lsa"] == 0


def test_repeated_trigrams(assess, marked):
    text = "one two three four five six one two three four"
    found = assess("coherence", text, repeated_words=(0.9, 1))
    assert found.terms["repeated trigram share"] == 0.25
    assert found.factor == pytest.approx(0.25 / 0.45)
    assert marked(text, found) == ["one two three four"]


def test_repeated_words_are_stemmed_and_set_against_the_references(assess):
    text = "The boat, the boats, a storm and some storms."
    assert assess("coherence", text, references=["boat"]).terms["repeated words"] == pytest.approx(
        0.25
    )
    assert assess("coherence", text, references=["boat boat"]).factor == 1


def test_lsa_equals_a_plain_svd(assess):
    rows = [["storm", "boat", "boat"], ["storm", "school"], ["mayor", "wall"], ["wall", "school"]]
    vocabulary = sorted({word for row in rows for word in row})

    def weights(texts):
        counts = np.array([[text.count(word) for word in vocabulary] for text in texts])
        return np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0)

    idf = 1 + np.log(5 / (1 + (weights(rows) > 0).sum(axis=0)))
    matrix = weights(rows) * idf
    basis = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))[2][:2]
    a, b = weights([["boat"], ["school", "mayor"]]) * idf @ basis.T
    source = "\n".join(map(" ".join, rows))
    found = assess("coherence", "boat\nschool mayor", source=source, dimensions=2)
    assert found.terms["lsa cosine"] == pytest.approx(a @ b / np.hypot(*a) / np.hypot(*b))


def test_raw_multiplies_by_the_cosine(assess):
    found = assess("coherence", SOURCE, source=SOURCE, raw=True, order_cost=0)
    assert 0 < found.factor == found.terms["lsa cosine"] < 0.5


def test_sharing_only_a_name_is_no_restatement(assess):
    found = assess("coherence", "Okafor bakes rye bread. Okafor rides a bicycle.", source=SOURCE)
    assert found.terms["lsa cosine"] == pytest.approx(1)
    assert found.terms["lsa"] == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ruth Okafor runs a bakery.", "She opens at five daily."),
        ("Ruth Okafor runs a bakery.", "Okafor opens at five daily."),
        ("A storm struck on Monday.", "The storm sank twelve boats."),
        ("Prices rose sharply in spring.", "However, wages fell in autumn."),
    ],
)
def test_order_cues_need_no_other_text(assess, first, second):
    assert assess("coherence", f"{first} {second}").factor == 1
    assert assess("coherence", f"{second} {first}").factor < 1


@pytest.mark.parametrize("guide", ["source", "references"])
def test_order_follows_the_source_or_the_references(assess, guide):
    lines = ["Кошка спит дома.", "Собака лает громко.", "Птица поёт утром.", "Рыба плывёт вниз."]
    given = {guide: [" ".join(lines)]}
    factors = [
        assess("coherence", " ".join(order), **given).factor for order in permutations(lines)
    ]
    assert factors[0] == max(factors) > 0.99
    assert factors[-1] == min(factors) == pytest.approx(0.91)


def test_order_cost_bounds_the_charge(assess):
    text, given = " ".join(reversed(STORY)), {"source": SOURCE, "references": [SOURCE]}
    assert assess("coherence", text, **given, order_cost=0).factor == 1
    assert assess("coherence", text, **given, order_cost=0.05).factor == pytest.approx(0.95)
    assert assess("coherence", text, **given).spans[-1].note == "may belong earlier"


def test_shuffled_sentences_are_noticed_at_little_cost(assess, folds):
    rng = random.Random(0)
    honest, noticed = [], []
    for text, given in folds:
        order = lines = sentences(text)
        while order == lines:
            order = rng.sample(lines, len(lines))
        honest.append(assess("coherence", text, **given).factor)
        noticed.append(assess("coherence", " ".join(order), **given).factor < honest[-1] - 0.01)
    assert fmean(noticed) >= 0.75
    assert fmean(honest) >= 0.98
