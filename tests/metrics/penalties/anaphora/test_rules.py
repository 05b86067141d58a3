"""Sentences with no evidence beside them. Model-written and model-labelled."""

import re

import pytest

SOUND = [
    "John lets Mary wash herself.",
    "Jane thinks that Joe owed her the money back.",
    "The boy rode his bike.",
    "John met the doctor. She was late.",
    "John saw Bill. Bill saw him.",
    "When he left, John shut the door.",
    "His mother loves John.",
    "He would stay, John said.",
    "The president himself signed the bill.",
    "Mary met the king himself.",
    "Mary wrote the letter herself.",
    "It is raining.",
    "It is hard to say who won.",
    "It seems that the talks failed.",
    'Mary said, "He is late."',
    "The student lost their book.",
    "The company cut its prices.",
    "Israel defended itself.",
    "John and Mary washed themselves.",
    "John met Mary. They had lunch.",
    "I hurt myself.",
    "Help yourself.",
    "Please help yourself to tea.",
    "Mary promised John to behave herself.",
    "Mary told John about himself.",
    "John's mother hurt herself.",
    "The brother of Mary hurt himself.",
    "The man who saw Mary hurt herself called a doctor.",
    "Mary said that Tom invited Joe and herself.",
    "Mary likes people like herself.",
    "Mr. Zorblat hurt himself.",
    "Zorblat hurt herself.",
    "John left. Rain fell. Wind blew. Snow came. Mary said she was cold.",
    "Mary watched. The boy rode her bike.",
    "The dog wagged his tail.",
    "The ship lost her mast.",
    "France sent her army.",
    "The baby hurt itself.",
    "The team prided themselves on speed.",
    "Everyone enjoyed themselves.",
    "One should respect oneself.",
    "Having hurt himself, John left.",
    "John found himself trapped.",
    "John was himself abducted.",
    "History repeats itself.",
    "The IT department failed.",
    "Chelsea lost their title.",
    "Morgan Stanley cut its forecast.",
    "Charles Schwab cut its forecast.",
    "Walt Disney said it would cut jobs.",
    "Hurricane Mitch lost its strength.",
    "Mary gave John a picture of himself.",
    "Mary bought John flowers for herself.",
    "The actress thanked the waiter for his help.",
    "Himself a lawyer, John agreed.",
    "Some of the girls hurt themselves.",
    "One of the girls hurt herself.",
    "Each of the boys washed himself.",
    "You should ask yourselves why.",
    "The prime minister, Mary Jones, defended herself.",
    "The he-man left.",
    "The boy, like his sister, taught himself.",
    "The woman the boys liked hurt herself.",
    "The rich enrich themselves.",
    "Those who hurt themselves were treated.",
    "The model teaches itself.",
    "The agent updates its policy.",
    "The teacher network updates its weights.",
    "The discriminator corrects itself.",
    "John, help yourself.",
    "Experts explain how to protect yourself.",
    "Protecting yourself is wise.",
    "Tom and I washed ourselves.",
    "John and Mary saw his car.",
    "The poet and painter hurt himself.",
    "The head of the army himself came.",
    "The money is for yourself.",
    "The mayor was beside himself.",
    "John is proud of himself.",
    "The story is about himself, John said.",
    "The winner was John himself.",
    "John said the best player was himself.",
    "The choice allowed Mary to free herself.",
    "John looked at the girl hiding herself.",
    "The police say a man shot himself.",
    "Man charged after girl hurts herself",
    "The workers the boss praised considered themselves lucky.",
    "The rumour about himself angered John.",
    "A book by Mary about herself sold well.",
    "The women John helped freed themselves.",
    "The men helping John hurt themselves.",
    "The doctor met the nurse because they had called.",
    "The mother did her best.",
    "#Speaker2# takes his coffee black.",
    "Ann Stanley spoke. Stanley praised herself.",
    "Nurse Gray found herself alone.",
    "America Online built itself a network.",
    "Tom sat down. The stranger was almost like himself.",
    "Mary said , `` he is late . ''",
    "Mary said , 'he is n't late . '",
    "Mary said, “He is late.”",
    "It is Tom who blames himself.",
    "It is herself that Mary blames.",
]
# The pronoun at fault is in brackets.
BROKEN = [
    "John lets Mary wash [himself].",
    "The boy rode [her] bike.",
    "John saw [him].",
    "[He] saw John.",
    "[She] said that Mary was late.",
    "Mary lost [their] book.",
    "The girls lost [her] book.",
    "The girls lost [his] book.",
    "The table lost [his] leg.",
    "John lost [its] keys.",
    "John and Mary washed [himself].",
    "John hurt [myself].",
    "We hurt [themselves].",
    "Mary asked John to wash [herself].",
    "John's mother hurt [himself].",
    "The brother of Mary hurt [herself].",
    "Mary thanked John and excused [himself].",
    "Mrs. Zorblat hurt [himself].",
    "john lets mary wash [himself]",
    "the boy rode [her] bike .",
    "THE BOY RODE [HER] BIKE.",
    "John left. The rain fell. The wind blew. The snow came. [He] was cold.",
    "The boy rode [her] bike. Mary watched.",
    "Having hurt [herself], John left.",
    "The actress thanked the waitress for [his] help.",
    "[Himself] left early.",
    "The king defended [her] plan in parliament.",
    "The prime minister, Mary Jones, defended [himself].",
    "Mary and her brother left. The boys hurt [himself].",
    "John is proud of [herself].",
    "Tom thinks Mary blames [himself].",
    "Tom hopes that Mary talks to [himself].",
    "Mary thinks that [herself] has won.",
    "It is [herself] that blamed Mary.",
    "It is [himself] that Mary blames.",
    "The firm that hired Tom blames [himself].",
    "The girl expected Phil Vorsk to prepare [herself] for the worst.",
    "A lot of girls hurt [itself].",
    "The committee blames [themselves].",
    "The ex-wife hurt [himself].",
    "The boy rode\n   [her]  bike.",
    "The boy 's father lost [her] hat .",
    "The boy lost [her] hat. [She] was sad.",
]


@pytest.mark.parametrize("text", SOUND)
def test_sound_text_is_clean(check, text):
    found = check(text)
    assert (found.factor, found.spans) == (1, ())


@pytest.mark.parametrize("marked", BROKEN)
def test_the_pronoun_at_fault_is_marked(check, marked):
    text = re.sub(r"[][]", "", marked)
    found = check(text)
    for span in reversed(found.spans):
        assert span.note
        text = f"{text[: span.start]}[{text[span.start : span.end]}]{text[span.end :]}"
    assert text == marked
    assert found.factor < 1


@pytest.mark.parametrize(
    ("setting", "doctor", "mary"),
    [("unknown", True, False), ("always", True, True), ("never", False, False)],
)
def test_singular_they(check, setting, doctor, mary):
    for frame in ("{} lost their hat.", "{} hurt themselves."):
        assert (check(frame.format("The doctor"), singular_they=setting).factor == 1) == doctor
        assert (check(frame.format("Mary"), singular_they=setting).factor == 1) == mary


@pytest.mark.parametrize(("reach", "clean"), [(0, False), (1, False), (2, True)])
def test_reach_counts_earlier_sentences(check, reach, clean):
    assert (check("John left. The rain fell. He was cold.", reach=reach).factor == 1) == clean


@pytest.mark.parametrize(
    "text",
    ["It is raining.", 'Mary said, "He is late."', "The king himself came.", "I lost my hat."],
)
def test_pronouns_that_need_no_antecedent_are_not_counted(check, text):
    assert check(text).terms == {"A": 0, "RC": 0, "RS": 1}
