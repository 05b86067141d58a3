import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks import form
from audit.core.types import NotApplicable
from audit.text.sentences import sentences

PROSE = (
    "The ferry left the harbour at dawn, and the crew checked all of the ropes.  "
    'Its captain said "we are late" to the old engineer.\n'
    "By noon they had reached the first of the northern islands.\n\n"
    "Nobody went ashore before the storm had passed.\n"
)
TOKENISED = (
    "The ferry did n't leave the harbour at dawn , and its crew 's ropes were wet . Then it sank ."
)
LOWER = "the ferry left the harbour at dawn. its crew checked all of the ropes."
HINDI = "नाव सुबह बंदरगाह से निकली और दोपहर तक द्वीप पर पहुँची।"
CHINESE = "渡轮黎明时离开港口。中午到达了北方的小岛。"
TEXTS = [PROSE, TOKENISED, LOWER, HINDI, CHINESE]
SEEDS = st.integers(0, 10_000)


def frame(text):
    """What is left of a text when each word is blanked out."""
    return re.sub(r"[^\s.,\"。।]+", "_", text)


@pytest.mark.parametrize(
    ("honest", "options", "broken"),
    [
        ("A b c d e f g h i j.", {}, "A b c d e f g."),
        ("A b c d e f g h i j.", {"share": 0.5}, "A b c d e."),
        ("A b c d e f g h i j.", {"share": 0.99}, "A."),
        ("A b c d e f g h i j.", {"share": 0.01}, "A b c d e f g h i."),
        ("A b c d e f g, h i j!\n", {}, "A b c d e f g!\n"),
        ("A b c d e f g , h i j .", {}, "A b c d e f g ."),
        ('A b c d e f g h "i j."', {}, "A b c d e f g."),
        ("A b c.\nD e f g.\nH i j.", {}, "A b c.\nD e f g."),
        ("a b c d e f g h i j", {}, "a b c d e f g"),
        ("一二三四五六七八九十。", {}, "一二三四五六七。"),
    ],
)
def test_truncate_cuts_the_end_and_keeps_the_stop(damage, honest, options, broken):
    pair = damage(form.truncate, honest, **options)
    assert (pair.sound, pair.broken) == (honest, broken)


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("attack", [form.shuffle_words, form.swap_adjacent])
@given(seed=SEEDS)
def test_moving_words_changes_nothing_but_their_order(damage, attack, text, seed):
    pair = damage(attack, text, seed=seed)
    assert pair.sound == text != pair.broken
    assert frame(pair.broken) == frame(text)
    assert Counter(pair.broken) == Counter(text)
    if text != CHINESE:
        assert Counter(pair.broken.split()) == Counter(text.split())


@given(seed=SEEDS)
def test_shuffled_words_stay_in_their_sentence_behind_its_first_word(damage, seed):
    shuffled = sentences(damage(form.shuffle_words, PROSE, seed=seed).broken)
    for before, after in zip(sentences(PROSE), shuffled, strict=True):
        assert before != after
        assert before.split()[0] == after.split()[0]
        assert sorted(before.split()) == sorted(after.split())


@given(seed=SEEDS)
def test_a_single_swap_is_one_that_breaks_the_grammar(damage, seed):
    pair = damage(form.swap_adjacent, "She also often saw the boat.", seed=seed, share=0.01)
    assert pair.broken != pair.sound
    pair = damage(form.swap_adjacent, "She also saw the boat sink.", seed=seed, share=0.01)
    assert pair.broken == "She also saw boat the sink."


@pytest.mark.parametrize("text", TEXTS)
@given(seed=SEEDS)
def test_dropping_words_leaves_punctuation_and_spacing(damage, text, seed):
    broken = damage(form.drop_words, text, seed=seed).broken
    assert len(broken) < len(text)
    assert re.findall(r"[.,\"\n。।]|  ", broken) == re.findall(r"[.,\"\n。।]|  ", text)


@pytest.mark.parametrize(("share", "left"), [(0.2, 8), (0.5, 5), (1, 2)])
def test_drop_words_takes_its_share(damage, share, left):
    assert len(damage(form.drop_words, "A b c d e f g h i j.", share=share).broken.split()) == left


@given(seed=SEEDS)
def test_the_first_word_dropped_is_one_that_the_grammar_needs(damage, seed):
    pair = damage(form.drop_words, "Big red boxes of ripe fruit.", seed=seed, share=0.01)
    assert pair.broken == "Big red boxes ripe fruit."


@given(seed=SEEDS)
def test_typos_move_inner_letters_of_a_tenth_of_the_words(damage, seed):
    broken = damage(form.typos, PROSE, seed=seed).broken
    changed = [(a, b) for a, b in zip(PROSE.split(), broken.split(), strict=True) if a != b]
    assert len(changed) == 5
    assert frame(broken) == frame(PROSE)
    assert all(sorted(a) == sorted(b) and (a[0], a[-1]) == (b[0], b[-1]) for a, b in changed)
    assert all(a.islower() for a, _ in changed)


@pytest.mark.parametrize(
    ("honest", "sound", "broken"),
    [
        ("Ann came. She left.", "Ann came. She left.", "She left. Ann came."),
        ("Ann came .\nShe left .\n", "Ann came .\nShe left .\n", "She left .\nAnn came .\n"),
        ("Ann came\nShe left", "Ann came\nShe left", "She left\nAnn came"),
        ("Ann came. She left", "Ann came. She left.", "She left. Ann came."),
        ("ann came . she left", "ann came . she left .", "she left . ann came ."),
    ],
)
@given(seed=SEEDS)
def test_two_sentences_always_change_places(damage, honest, sound, broken, seed):
    pair = damage(form.shuffle_sentences, honest, seed=seed)
    assert (pair.sound, pair.broken) == (sound, broken)


@given(seed=SEEDS)
def test_shuffled_sentences_are_whole_and_open_differently(damage, seed):
    broken = damage(form.shuffle_sentences, PROSE, seed=seed).broken
    assert sorted(sentences(broken)) == sorted(sentences(PROSE))
    assert sentences(broken)[0] != sentences(PROSE)[0]
    assert re.findall(r"\.\s+", broken) == re.findall(r"\.\s+", PROSE)


@pytest.mark.parametrize(
    ("honest", "sound", "broken"),
    [
        ("She knows the way.", "She does know the way.", "She do know the way."),
        ("They know the way.", "They do know the way.", "They does know the way."),
        ("She knew the way.", "She did know the way.", "She did knew the way."),
        ("The boats were late.", "The boats were late.", "The boats was late."),
        ("Ann and Tom are late .", "Ann and Tom are late .", "Ann and Tom is late ."),
        ("He doesn't know.", "He doesn't know.", "He don't know."),
        ("A note on a cheap ferry", "A note on a cheap ferry", "A notes on a cheap ferry"),
    ],
)
def test_break_agreement(damage, honest, sound, broken):
    pair = damage(form.break_agreement, honest)
    assert (pair.sound, pair.broken) == (sound, broken)


def test_break_agreement_takes_its_share_of_the_sentences(damage):
    text = "The boat is late. " * 10
    assert damage(form.break_agreement, text).broken.count("are") == 2
    assert damage(form.break_agreement, text, share=1).broken.count("are") == 10


@pytest.mark.parametrize(
    ("attack", "honest"),
    [
        (form.truncate, "Word ."),
        (form.drop_words, "Boats sink."),
        (form.shuffle_words, "It is is is so."),
        (form.swap_adjacent, "One, two, three, four."),
        (form.shuffle_sentences, "Only one sentence here."),
        (form.shuffle_sentences, "It sank. It sank. It sank"),
        (form.shuffle_sentences, "Cats purr. Dogs bark."),
        (form.shuffle_sentences, "It has a neg. value in it."),
        (form.break_agreement, "They can ask that we go."),
        (form.typos, "It is a big cat. Look!"),
        # Good English either way, and an error that a change of number would mend.
        (form.break_agreement, "The team is late."),
        (form.break_agreement, "The boats is late."),
    ],
)
def test_no_pair_without_a_sure_edit(damage, attack, honest):
    with pytest.raises(NotApplicable):
        damage(attack, honest)
