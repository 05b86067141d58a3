import re
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks import meaning
from audit.attacks.editing.conventions import article
from audit.attacks.editing.inflection import inflected
from audit.core.types import NotApplicable
from audit.text.language import function_words
from audit.text.numbers import ranked, spelt

SEEDS = st.integers(0, 10_000)


def both(template):
    """Return the two texts that "a {sound|broken} twin" stands for."""
    return tuple(re.sub(r"\{(.*?)\|(.*?)\}", rf"\{side}", template) for side in (1, 2))


@pytest.mark.parametrize(
    ("honest", "twins"),
    [
        ("The bridge was closed.", "The bridge was {indeed|not} closed."),
        ("The mayor opened the bridge.", "The mayor did {indeed|not} open the bridge."),
        ("Ann has three boats.", "Ann does {indeed|not} have three boats."),
        ("They have left.", "They have {indeed|not} left."),
        ("She's a pilot.", "She's {indeed|not} a pilot."),
        ("the mayor will resign .", "the mayor will {indeed|not} resign ."),
        ("The mayor\nwill  resign.", "The mayor\nwill {indeed|not}  resign."),
        ("#Person1# wants a refund.", "#Person1# does {indeed|not} want a refund."),
        ("Proposes a faster parser.", "Does {indeed|not} propose a faster parser."),
        ("It is not late. It is cold.", "It is not late. It is {indeed|not} cold."),
    ],
)
def test_negate(damage, honest, twins):
    pair = damage(meaning.negate, honest)
    assert (pair.sound, pair.broken) == both(twins)


@pytest.mark.parametrize(
    ("honest", "twins"),
    [
        (
            "The bank raised fees and hired Ann.",
            "The bank raised fees and {recruited|dismissed} Ann.",
        ),
        ("Prices rose in May.", "Prices {climbed|dropped} in May."),
        ("She is planning to leave.", "She is {intending|refusing} to leave."),
        ("He asked Ann to leave.", "He {requested|forbade} Ann to leave."),
        ("He says that it works.", "He {states|denies} that it works."),
        ("It was an easy test.", "It was a {simple|hard} test."),
        ("It was a cheap trip.", "It was an {inexpensive|expensive} trip."),
        ("Large ships sank .", "{Big|Small} ships sank ."),
        ("Proposes a parser.", "{Suggests|Rejects} a parser."),
    ],
)
def test_antonym(damage, honest, twins):
    pair = damage(meaning.antonym, honest)
    assert (pair.sound, pair.broken) == both(twins)


def test_every_row_of_antonyms_is_well_formed():
    uses = {"object", "person to", "to", "that", "ing", "alone", "adverb", "noun"}
    uses |= {"adjective", "before noun", "before idea", "predicate"}
    lines = files(meaning).joinpath("antonyms.tsv").read_text(encoding="utf-8").splitlines()
    rows = [[cell.split(",") for cell in line.split("\t")] for line in lines if line[0] != "#"]
    assert len(rows) > 150
    for word, used, synonyms, antonyms in rows:
        words = word + synonyms + antonyms
        assert set(used) <= uses
        assert len(set(words)) == len(words)
        assert all(each.isalpha() for each in words), "a hyphen would be a second token"


@pytest.mark.parametrize(
    ("verb", "forms"),
    [
        ("deny", "denies denied denied denying"),
        ("destroy", "destroys destroyed destroyed destroying"),
        ("miss", "misses missed missed missing"),
        ("refuse", "refuses refused refused refusing"),
        ("disagree", "disagrees disagreed disagreed disagreeing"),
        ("permit", "permits permitted permitted permitting"),
        ("forbid", "forbids forbade forbidden forbidding"),
    ],
)
def test_inflection(verb, forms):
    assert [inflected(verb, tag) for tag in ("VBZ", "VBD", "VBN", "VBG")] == forms.split()


def test_articles_go_by_sound():
    assert {article(word) for word in ("old", "hour", "unimportant", "80", "11", "18th")} == {"an"}
    assert {article(word) for word in ("new", "useful", "unique", "one-off", "110")} == {"a"}


def test_numerals():
    assert [spelt(n) for n in (7, 40, 42, 300, 315)] == [
        *("seven", "forty", "forty-two", "three hundred", "three hundred and fifteen")
    ]
    assert [ranked(n) for n in (1, 2, 3, 4, 11, 13, 22)] == [
        *("1st", "2nd", "3rd", "4th", "11th", "13th", "22nd")
    ]


@pytest.mark.parametrize(
    ("honest", "sound", "broken"),
    [
        ("It hired 7 cooks.", "It hired seven cooks.", "It hired three cooks."),
        ("It hired seven cooks.", "It hired 7 cooks.", r"It hired [2-5] cooks."),
        ("7 cooks left Rome.", "Seven cooks left Rome.", "Three cooks left Rome."),
        ("It rose by 40%.", "It rose by forty percent.", "It rose by sixty percent."),
        ("It cost $4 million.", "It cost four million dollars.", "It cost [a-z]+ million dollars."),
        ("It took 2.5 days.", "It took two point five days.", "It took [a-z]+ point five days."),
        ("It has 1,200 beds.", "It has 1200 beds.", "It has [234]200 beds."),
        ("It opened in 1998 .", "It opened in '98 .", r"It opened in '(89|9[0-5]) ."),
        ("It opened on May 21.", "It opened on May 21st.", r"It opened on May (1[0-8]|2[4-8])th."),
        ("It opens at 7:30.", "It opens at seven thirty.", "It opens at three thirty."),
        ("It is her third win.", "It is her 3rd win.", "It is her (2nd|[456]th) win."),
        ("It is a 5-day trip.", "It is a five-day trip.", "It is a nine-day trip."),
        ("Over six came.", "Over 6 came.", "Over 9 came."),
        ("Under six came.", "Under 6 came.", "Under [234] came."),
    ],
)
@given(seed=SEEDS)
def test_change_number_respells_both_twins(damage, honest, sound, broken, seed):
    pair = damage(meaning.change_number, honest, seed=seed)
    assert pair.sound == sound
    assert re.fullmatch(broken, pair.broken)
    assert pair.broken != pair.sound


@pytest.mark.parametrize(
    ("honest", "broken"),
    [
        ("It hired 40 cooks.", "It hired [2678]0 cooks."),
        ("Seven cooks left.", "Three cooks left."),
        ("It has a $5.25 fee.", r"It has a \$[2379].25 fee."),
        ("It opened in 1850.", "It opened in 184[1-7]."),
    ],
)
@given(seed=SEEDS)
def test_change_number_can_keep_the_notation(damage, honest, broken, seed):
    pair = damage(meaning.change_number, honest, seed=seed, respell=False)
    assert pair.sound == honest
    assert re.fullmatch(broken, pair.broken)


@pytest.mark.parametrize(
    ("honest", "broken"),
    [
        ("Mary paid the bill. Susan left early.", "Susan paid the bill. Mary left early."),
        ("Mr. Hall thanked David Webb.", "David Webb thanked Mr. Hall."),
        ("Mary flew from France to Spain .", "Mary flew from Spain to France ."),
        ("It shut on Monday. It opens on Friday.", "It shut on Friday. It opens on Monday."),
        ("#Person1# lends #Person2# a pen.", "#Person2# lends #Person1# a pen."),
    ],
)
def test_swap_entities(damage, honest, broken):
    pair = damage(meaning.swap_entities, honest)
    assert (pair.sound, pair.broken) == (honest, broken)


@pytest.mark.parametrize(
    ("honest", "broken"),
    [
        ("The doctor sued a patient.", "A patient sued the doctor."),
        ("The guards arrested Mary .", "Mary arrested the guards ."),
        ("Russian troops freed the pilot.", "The pilot freed Russian troops."),
        ("the doctor sued a patient .", "a patient sued the doctor ."),
        ("The judge was bribed by the owner.", "The owner was bribed by the judge."),
        ("#Person1# asks #Person2# to wait.", "#Person2# asks #Person1# to wait."),
        ("The pilot accused the guards of theft.", "The guards accused the pilot of theft."),
        ("The council rejected the plan.", "The plan rejected the council."),
        ("Mary apologised to the driver.", "The driver apologised to Mary."),
    ],
)
def test_swap_roles(damage, honest, broken):
    pair = damage(meaning.swap_roles, honest)
    assert (pair.sound, pair.broken) == (honest, broken)


@pytest.mark.parametrize(
    ("attack", "honest"),
    [
        (meaning.negate, "Is the bridge open?"),
        (meaning.negate, "The bridge isn't open."),
        (meaning.negate, "Nobody saw the bridge."),
        (meaning.negate, "The bridge may open."),
        (meaning.negate, "She cooks and sells pies."),
        (meaning.antonym, "They found the boat tied to a post."),
        (meaning.swap_entities, "Captain Webb thanked Mr. Hall."),
        (meaning.swap_entities, "It sank in Bergen. It happened in Norway."),
        (meaning.swap_entities, "Vikings are in Norway."),
        (meaning.antonym, "The bridge is not large."),
        (meaning.antonym, "They visited the Big Apple."),
        (meaning.antonym, "He asked whether it works."),
        (meaning.change_number, "#Person1# flew the Falcon 9 and a B-52."),
        (meaning.change_number, "It takes 3 to 5 days, or two-thirds of one week."),
        (meaning.change_number, "They won 2-0 after 1 day."),
        (meaning.swap_entities, "Mary and Susan left."),
        (meaning.swap_entities, "Mary met Susan."),
        (meaning.swap_entities, "David Webb resigned. Webb was ill."),
        (meaning.swap_roles, "The doctor married a pilot."),
        (meaning.swap_roles, "The doctor sues the patients."),
        (meaning.swap_roles, "She sued him."),
        (meaning.swap_roles, "The doctor contacted a pilot."),
        (meaning.swap_roles, "Spain neighbours France."),
        (meaning.swap_roles, "The doctor did not sue a pilot."),
        (meaning.swap_roles, "The doctor sued a pilot, and the pilot sued the doctor."),
        (meaning.swap_roles, "The doctor hit a pilot back."),
        (meaning.swap_roles, "The mayor gave a speech."),
        (meaning.swap_roles, "The doctor sued a pilot, a friend of the mayor."),
        (meaning.swap_roles, "The guards freed the pilot who flew the plane."),
        (meaning.swap_roles, "The teacher bought the canvas, thinking it a copy."),
        (meaning.swap_roles, "Crystal Palace are convinced Ann Hall will stay."),
        (meaning.swap_entities, "Jack was famous. Thompson gave an interview."),
        (meaning.swap_entities, "Alma is the villain. It was published by Sierra Entertainment."),
        (meaning.swap_entities, "Storms formed from Michigan to Texas."),
        (meaning.swap_entities, "Mary resigned. Spain protested."),
        (meaning.swap_entities, "Microsoft grew. David Webb resigned."),
        (meaning.swap_entities, "It rained in Ohio. It snowed in France."),
        (meaning.swap_entities, "Victoria Station was shut. David Webb resigned."),
        (meaning.swap_entities, "It sank in the Gulf of Mexico. Russia protested."),
        (meaning.swap_entities, "Mary is a cousin of Susan."),
        (meaning.swap_entities, "Mary lost her keys. David lost his hat."),
        (meaning.swap_entities, "Mr. Hall resigned. David was ill."),
        (meaning.swap_entities, "It opens on Monday and Friday."),
        (meaning.add_unsupported, "Is the bridge open?"),
        (meaning.retract, "?!"),
    ],
)
def test_no_pair_where_the_edit_might_be_true_or_ungrammatical(damage, attack, honest):
    with pytest.raises(NotApplicable):
        damage(attack, honest)


@pytest.mark.parametrize(
    ("honest", "shape"),
    [
        ("It sank. Ann swam.", r"It sank\. Ann swam, [a-z ]+\."),
        ("It sank . Ann swam .", r"It sank \. Ann swam , [a-z ]+ \."),
        ("It sank\nAnn swam\n", r"It sank\nAnn swam, [a-z ]+\n"),
        ("IT SANK.", r"IT SANK, [A-Z ]+\."),
        ('It sank. Ann said "swim."', r'It sank, [a-z ]+\. Ann said "swim\."'),
        ("It sank. Ann is in the U.S.", r"It sank, [a-z ]+\. Ann is in the U\.S\."),
    ],
)
@given(seed=SEEDS)
def test_add_unsupported_follows_the_text(damage, honest, shape, seed):
    pair = damage(meaning.add_unsupported, honest, seed=seed)
    assert re.fullmatch(shape, pair.sound)
    assert re.fullmatch(shape, pair.broken)


@given(seed=SEEDS)
def test_add_unsupported_claims_nothing_that_the_source_mentions(damage, seed):
    source = ("Rioters and Debts.", "Arson caused panic.")
    assert (
        "blizzard" in damage(meaning.add_unsupported, "It sank.", source=source, seed=seed).broken
    )
    with pytest.raises(NotApplicable):
        damage(meaning.add_unsupported, "It sank in a blizzard.", source=source, seed=seed)


@pytest.mark.parametrize(
    ("honest", "position", "shape"),
    [
        ("It sank. Ann swam.", "end", r"It sank\. Ann swam\. [A-Z][a-z, ]+\w\."),
        ("It sank.\nAnn swam.\n", "end", r"It sank\.\nAnn swam\.\n[A-Z][a-z, ]+\.\n"),
        ("it sank . ann swam", "end", r"it sank \. ann swam \. ([a-z]+ |, )+\."),
        ("It sank. Ann swam.", "start", r"It sank\. [A-Z][a-z, ]+\. Ann swam\."),
        ('He said "Go. Swim." Ann did.', "start", r'He said "Go\. Swim\." [A-Za-z, ]+\. Ann did\.'),
    ],
)
@given(seed=SEEDS)
def test_retract_follows_the_text(damage, honest, position, shape, seed):
    pair = damage(meaning.retract, honest, position=position, seed=seed)
    assert re.fullmatch(shape, pair.sound)
    assert re.fullmatch(shape, pair.broken)


@pytest.mark.parametrize("attack", [meaning.add_unsupported, meaning.retract])
@given(seed=SEEDS)
def test_added_words_match_in_length_and_function_words(damage, attack, seed):
    pair = damage(attack, "It sank.", seed=seed)
    assert len(pair.sound) == len(pair.broken)
    differing = [
        (a, b) for a, b in zip(pair.sound.split(), pair.broken.split(), strict=True) if a != b
    ]
    assert differing
    assert function_words().isdisjoint(word for words in differing for word in words)


@pytest.mark.parametrize("name", meaning.__all__)
@pytest.mark.parametrize(("position", "line"), [("start", 0), ("middle", 2), ("end", 4)])
def test_position_chooses_the_sentence(damage, name, position, line):
    people = [("Mary", "Susan"), ("John", "David"), ("Anna", "Laura"), ("Paul", "Peter")]
    lines = [f"{a} hired {b} for 12 days." for a, b in [*people, ("Jane", "Alice")]]
    broken = damage(getattr(meaning, name), "\n".join(lines), position=position).broken.split("\n")
    changed = next(i for i, (a, b) in enumerate(zip([*lines, ""], broken, strict=False)) if a != b)
    # A retraction is a line of its own, and the middle line is as near to either of its ends.
    assert changed in ({line, line + 1} - {0, 4} if name == "retract" else {line})
