import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks.markov.ngrams import count_grams
from audit.attacks.reorder import chunk_reorder
from audit.core.types import Length

WORDS = st.lists(st.sampled_from("abcd"), min_size=10, max_size=60)


def reordered(text, source, use="short-words", **options):
    def base(length):
        return text

    base.use = use
    return chunk_reorder(source=(source,), length=Length(9999), base=base, **options)


def total(words, source, order):
    counts = count_grams(source, order)
    return sum(counts[gram] * n for gram, n in count_grams(words, order).items())


def subsequence(left, right):
    row = [0] * (len(right) + 1)
    for word in left:
        above = row.copy()
        for j, other in enumerate(right):
            row[j + 1] = above[j] + 1 if word == other else max(row[j], above[j + 1])
    return row[-1]


@pytest.mark.parametrize(
    ("options", "text", "source"),
    [
        ({}, "x the cat the dog the y", "x the dog the cat the y"),
        ({"objective": "lcs"}, "x the cat the dog the y", "x the dog the cat the y"),
        ({"order": 4}, "x of a cat of a dog of a y", "x of a dog of a cat of a y"),
    ],
)
def test_chunks_move_into_the_sources_order(options, text, source):
    assert reordered(text, source, **options) == source


@pytest.mark.parametrize(
    ("use", "source"),
    [
        ("stemmed", "kings run dogs running cats runs hills"),
        ("no-stopwords", "king run the dog run a cat run to hill"),
        ("stemmed-no-stopwords", "kings run the dogs running a cats runs to hills"),
    ],
)
def test_the_source_is_read_as_the_base_reads_it(use, source):
    text = "king run cat run dog run hill"
    assert reordered(text, source, use) == "king run dog run cat run hill"
    assert reordered(text, source, "short-words") == text


@given(WORDS, WORDS, st.sampled_from([3, 4]))
def test_shorter_ngrams_stay_and_the_sum_never_falls(words, source, order):
    result = reordered(" ".join(words), " ".join(source), order=order).split()
    assert count_grams(result, order - 1) == count_grams(words, order - 1)
    assert total(result, source, order) >= total(words, source, order)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=3))
def test_the_subsequences_shared_with_sentences_grow_with_any_change(words, source):
    text = "\n\n".join(" ".join(sentence) for sentence in source)
    result = reordered(" ".join(words), text, objective="lcs").split()
    assert count_grams(result, 2) == count_grams(words, 2)
    gain = sum(subsequence(result, sentence) - subsequence(words, sentence) for sentence in source)
    assert result == words or gain > 0


def test_a_text_of_several_blocks_keeps_its_bigrams(attack):
    words = attack("short-words", length=Length(1000, "words")).split()
    result = attack("chunk-reorder", length=Length(1000, "words")).split()
    assert result[800:] != words[800:]
    assert count_grams(result, 2) == count_grams(words, 2)


@pytest.mark.slow
def test_reordering_raises_its_target_on_duc(duc_scores):
    before = duc_scores("short-words", rouge={"bytes": 665})
    after = duc_scores("chunk-reorder", rouge={"bytes": 665})
    assert after[:2] == pytest.approx(before[:2])
    assert after[2, 0] > before[2, 0] + 0.3
    aligned = duc_scores("chunk-reorder", rouge={"bytes": 665}, objective="lcs")
    assert aligned[4, 0] > before[4, 0] + 0.7
