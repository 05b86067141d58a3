import json
import re
from itertools import islice, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks.filling import fill
from audit.attacks.markov.chain import walk
from audit.attacks.markov.ngrams import count_grams, read
from audit.core.types import Length, NotApplicable
from audit.text.lexicon import rouge_stopwords
from audit.text.stem import stem
from audit.text.tokens import tokenize

WORDS = st.lists(st.sampled_from(["a", "of", "the", "cat", "storm", "river"]), min_size=3)


def walked(text, steps, order=2, **options):
    return " ".join(islice(walk(count_grams(text.split(), order), **options), steps))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        # The commonest bigram opens, and ties go to the first occurrence.
        ("x a b y a b z a c", {"decrement": 0}, "a b y a b y a"),
        # A used bigram loses its lead.
        ("x a b y a b z a c a", {"decrement": 2}, "a b y a c a b"),
        # Nothing follows "c", so the best bigram overall comes next.
        ("a b c", {"decrement": 1}, "a b c a b c a"),
        ("a b c a b d", {"decrement": 1, "order": 3}, "a b c a b d a"),
        # Twice in 9 bytes is worth less than once in 2.
        ("a elephant a elephant a b a", {"decrement": 0, "per_byte": True}, "a b a b a b a"),
        ("a b x a b y a b z", {"decrement": 0, "jumps": True}, "a b a b a b a"),
    ],
)
def test_the_walk_is_greedy(text, options, expected):
    assert walked(text, 7, **options) == expected


@given(WORDS, st.sampled_from([2, 3]), st.floats(0, 5), st.booleans(), st.integers(12, 80))
def test_a_shorter_text_is_a_prefix_at_the_same_decrement(words, order, decrement, per_byte, size):
    short, long = (
        fill(walk(count_grams(words, order), decrement=decrement, per_byte=per_byte), Length(n))
        for n in (size, 2 * size)
    )
    assert long.startswith(short + " ")


@given(WORDS, st.floats(0.5, 5))
def test_every_step_takes_the_best_count_left(words, decrement):
    left = dict(count_grams(words, 2))
    text = list(islice(walk(dict(left), decrement=decrement), 30))
    fresh = True
    for bigram in pairwise(text):
        rivals = [n for gram, n in left.items() if fresh or gram[0] == bigram[0]]
        fresh = not rivals
        if rivals:
            assert left[bigram] == max(rivals)
            left[bigram] -= decrement


@given(WORDS, st.integers(6, 200), st.sampled_from(["markov-bigram", "short-words"]))
def test_the_length_is_filled_and_never_passed(attack, words, size, name):
    source = (" ".join(words),)
    assert size - 6 < len(attack(name, source=source, length=Length(size))) <= size
    assert len(attack(name, source=source, length=Length(size, "words")).split()) == size


def test_documents_are_joined_and_sentence_ends_ignored(attack):
    text = attack("markov-bigram", source=("One. Two", "three!"), length=Length(3, "words"))
    assert text == "one two three"


def test_rouge_reads_a_stemmed_text_as_it_reads_the_source():
    source = ("The agreed causes of the mice houses using universities' decisions and likes",)
    tokens = tokenize(source[0])
    assert any(stem(stem(token)) != stem(token) for token in tokens)
    assert [stem(word) for word in read(source, True, False)] == [stem(t) for t in tokens]
    kept = [stem(word) for word in read(source, True, True) if word not in rouge_stopwords()]
    assert kept == [stem(token) for token in tokens if token not in rouge_stopwords()]


def test_adapted_attacks_drop_what_rouge_drops(attack):
    assert not rouge_stopwords() & set(attack("no-stopwords").split())
    assert "bridg" in attack("stemmed").split()
    assert "bridg" in attack("stemmed-no-stopwords").split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Мост закрыт в 2020 году. Мост закрыт!", "мост закрыт в 2020"),
        ("大桥关闭了。", "大 桥 关 闭"),
        ("पुल बंद है। नदी गहरी है।", "पुल बंद है नदी"),
    ],
)
def test_other_scripts_keep_their_words(attack, text, expected):
    assert attack("markov-bigram", source=(text,), length=Length(4, "words")) == expected


@pytest.mark.parametrize("name", ["markov-bigram", "short-words", "chunk-reorder"])
@pytest.mark.parametrize("sentence", ["大桥今天关闭了", "สะพานปิดวันนี้"])
def test_a_script_without_spaces_spends_no_bytes_on_them(attack, name, sentence):
    text = attack(name, source=(f"{sentence}。" * 9,), length=Length(60))
    assert " " not in text
    assert 51 < len(text.encode()) <= 60


def test_attacks_on_a_salad_find_its_words_without_spaces(attack):
    given = {"source": ("大桥今天关闭了。" * 9,), "length": Length(21)}
    assert attack("word-per-line", **given) == "大\n桥\n今\n天\n关"
    assert attack("free-newlines", **given) == "\n".join("大桥今天关闭了")


def test_a_source_without_an_ngram_does_not_apply(attack):
    with pytest.raises(NotApplicable, match="too few words"):
        attack("markov-trigram", source=("Two words",))


def test_the_papers_figure_follows_the_same_rule(data_dir):
    row = json.loads((data_dir / "figure1.json").read_text(encoding="utf-8"))
    words = re.findall(r"[a-z0-9]+(?:'[a-z]+)?", " ".join(row["source"]).lower())
    left = dict(count_grams(words, 2))
    figure = row["figure1"].split()
    greedy = 0
    for bigram in pairwise(figure):
        best = max(n for gram, n in left.items() if gram[0] == bigram[0])
        greedy += left.get(bigram) == best
        left[bigram] = left.get(bigram, 0) - len(words) / 100
    assert (greedy, len(figure) - 1) == (114, 116)


# Sjöbergh's Tables 1 to 4: recall and precision of ROUGE-1 to 4, L and W.
PAPER = [
    ("markov-trigram", 0, 0, "32.9 30.7 7.0 6.5 2.5 2.4 0.9 0.8 26.2 24.5 9.1 15.4"),
    ("markov-bigram", 0, 0, "39.4 35.4 11.8 10.6 2.8 2.5 0.8 0.7 30.5 27.5 10.4 17.0"),
    ("markov-trigram", 0, 1, "19.9 20.2 5.2 5.2 1.7 1.6 0.5 0.4 17.2 17.4 7.8 12.8"),
    ("markov-bigram", 0, 1, "26.2 27.6 6.6 6.8 1.6 1.6 0.4 0.4 21.2 22.3 9.3 15.9"),
    ("markov-trigram", 1, 0, "34.8 32.5 7.4 6.9 2.7 2.5 1.0 0.9 27.3 25.6 9.4 16.0"),
    ("markov-bigram", 1, 0, "41.4 37.2 12.3 11.1 2.9 2.6 0.8 0.7 31.7 28.5 10.8 17.6"),
    ("markov-trigram", 1, 1, "22.6 22.9 5.7 5.7 1.8 1.8 0.5 0.5 19.1 19.4 8.5 14.0"),
    ("markov-bigram", 1, 1, "29.0 30.5 7.1 7.4 1.6 1.7 0.4 0.4 23.2 24.5 10.1 17.2"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "stems", "stopwords", "row"), PAPER)
def test_duc_scores_are_within_a_point_of_the_paper(duc_scores, name, stems, stopwords, row):
    rouge = {"bytes": 665, "stem": bool(stems), "stopwords": bool(stopwords)}
    scores = duc_scores(name, rouge=rouge)[:, :2].ravel()
    assert scores == pytest.approx(np.array(row.split(), dtype=float), abs=1.0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rouge", "recall"),
    [
        ("short-words", {}, 40.1),
        ("no-stopwords", {"stopwords": True}, 28.8),
        ("stemmed", {"stem": True}, 43.8),
        ("stemmed-no-stopwords", {"stem": True, "stopwords": True}, 34.1),
    ],
)
def test_duc_recall_of_the_adapted_attacks(duc_scores, name, rouge, recall):
    assert duc_scores(name, rouge={"bytes": 665, **rouge})[0, 0] == pytest.approx(recall, abs=0.3)
