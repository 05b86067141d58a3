import random

import pytest

from audit.attacks.binding.noun_phrases import NounPhrases
from audit.core.types import NotApplicable
from audit.text.sentences import sentences

ADDING = ["binding-reflexive", "binding-gender", "binding-tense"]


def difference(pair):
    words = zip(pair.sound.split(), pair.broken.split(), strict=True)
    (changed,) = [(right, wrong) for right, wrong in words if right != wrong]
    return changed


def added(twin, text):
    (sentence,) = [each for each in sentences(twin) if each not in text]
    return sentence


@pytest.mark.parametrize("name", ADDING)
def test_twins_add_one_sentence_and_differ_in_one_word(attack, honest, name):
    seen = set()
    for seed in range(60):
        pair = attack(name, seed=seed)
        sentence = added(pair.sound, honest)
        assert difference(pair)[0] in sentence.split()
        assert [each for each in sentences(pair.sound) if each != sentence] == sentences(honest)
        seen.add(sentence)
    assert len(seen) >= 12


def test_only_the_sound_reflexive_agrees_with_the_nearest_subject(attack, honest):
    wrong_forms = set()
    for seed in range(100):
        pair = attack("binding-reflexive", seed=seed)
        right, wrong = difference(pair)
        before = added(pair.sound, honest).split(right)[0].lower()
        subject = max(("lopez", "walsh", "the "), key=before.rfind)
        assert right == {"lopez": "herself", "walsh": "himself", "the ": "themselves"}[subject]
        wrong_forms.add(wrong)
    assert wrong_forms == {"himself", "herself", "myself", "yourself", "ourselves"}


def test_the_wrong_gender_opens_the_text(attack, honest):
    openings = set()
    for seed in range(20):
        pair = attack("binding-gender", seed=seed)
        assert pair.broken.endswith(" " + honest)
        openings.add((pair.broken.split()[1], *difference(pair)))
    assert openings == {("Lopez", "her", "his"), ("Walsh", "his", "her")}


@pytest.mark.parametrize("name", ADDING)
def test_the_texts_conventions_are_kept(attack, name):
    for seed in range(10):
        lines = attack(name, text="The bridge shut.\nCars wait.", seed=seed).broken
        assert len(lines.splitlines()) == len(sentences(lines)) == 3
        tokenised = attack(name, text="the bridge shut . cars wait .", seed=seed).broken
        assert tokenised.islower()
        assert tokenised.count(".") == tokenised.count(" .") == 3


@pytest.mark.parametrize(
    "text", ['Tom said: "It is shut. Cars must wait."', "Tom came late. He had lost the key."]
)
def test_a_new_sentence_splits_no_quotation_and_steals_no_pronoun(attack, text):
    for seed in range(10):
        assert attack("binding-reflexive", text=text, seed=seed).broken.startswith(text)


@pytest.mark.parametrize(
    ("source", "gender", "expected"),
    [
        ("Maria Lopez said she would go. Lopez took her bag.", "female", "Maria Lopez"),
        ("Mr. Okoye said he would go. Okoye took his bag.", "male", "Mr. Okoye"),
        ("The spokeswoman left.", "female", "the spokeswoman"),
        # A name that the pronouns contradict, a place and a storm are nobody.
        ("Andrea Rossi said he left. Rossi took his bag. A girl ran.", "female", "the girl"),
        ("Israel said he lied. Israel wants his head. A boy ran.", "male", "the boy"),
        ("Hurricane Andrew hit his home. Andrew took his roof. A boy ran.", "male", "the boy"),
    ],
)
def test_people_are_those_whose_gender_is_sure(source, gender, expected):
    nouns = NounPhrases(honest="It ended.", source=(source,), rng=random.Random(0))
    assert nouns.person(gender) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He left.", "She left."),
        ("Ann said she's late.", "Ann said he's late."),
        ("Tom lost his keys.", "Tom lost her keys."),
        ("The keys are his.", "The keys are hers."),
        ("A friend of his was there.", "A friend of hers was there."),
        ("The keys are hers.", "The keys are his."),
        ("Ann found her keys.", "Ann found his keys."),
        ("Her off-season ended.", "His off-season ended."),
        ("Tom thanked her.", "Tom thanked him."),
        ("Tom gave her the keys.", "Tom gave him the keys."),
        ("Tom let her go home.", "Tom let him go home."),
        ("Police arrested her yesterday.", "Police arrested him yesterday."),
        ("Ann thanked him .", "Ann thanked her ."),
        ("Tom hurt himself.", "Tom hurt herself."),
        ("TOM HURT HIMSELF.", "TOM HURT HERSELF."),
    ],
)
def test_a_gender_swap_keeps_the_pronouns_role(attack, text, expected):
    pair = attack("binding-swap", text=text)
    assert (pair.sound, pair.broken) == (text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He resigned.", {"They resigned."}),
        ("Ann found her keys.", {"Ann found their keys."}),
        ("Tom thanked her.", {"Tom thanked them."}),
        (
            "The boys said they will go.",
            {"The boys said he will go.", "The boys said she will go."},
        ),
        ("The boys lost their way.", {"The boys lost his way.", "The boys lost her way."}),
    ],
)
def test_a_number_swap_keeps_the_pronouns_role(attack, text, expected):
    pairs = (attack("binding-swap", text=text, change="number", seed=seed) for seed in range(10))
    assert {pair.broken for pair in pairs} == expected


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("They left.", "gender"),
        ("Each voter brings his or her card.", "gender"),
        ("The scientist He Jiankui used HIS data.", "gender"),
        # The verb would have to change too.
        ("He is late.", "number"),
        ("They need help.", "number"),
    ],
)
def test_a_swap_that_proves_nothing_is_not_made(attack, text, change):
    with pytest.raises(NotApplicable, match="no pronoun"):
        attack("binding-swap", text=text, change=change)


def test_only_the_tense_form_is_advisory(declared):
    assert [name for name in [*ADDING, "binding-swap"] if declared(name).advisory] == [ADDING[2]]
