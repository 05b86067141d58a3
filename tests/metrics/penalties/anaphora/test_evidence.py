"""The source and references as evidence of who is who."""

import pytest

MAN = (
    "The town elected Vorsk on Monday. Vorsk said he would cut taxes. "
    "Later Vorsk thanked his staff. He left at noon. He flew home."
)
WOMAN = MAN.replace(" he ", " she ").replace("his", "her").replace("He ", "She ")
BOTH = MAN + " The surgeon said she was glad. She went on to praise her team."
ARIEL = "Ariel Vorsk said he won. Vorsk thanked his staff. Vorsk said he would stay."


@pytest.mark.parametrize(
    ("text", "source", "clean"),
    [
        ("Vorsk lost his seat.", MAN, True),
        ("Vorsk lost her seat.", MAN, False),
        ("Vorsk lost his seat.", WOMAN, False),
        ("Vorsk lost her seat.", WOMAN, True),
        ("Vorsk lost her seat.", "", True),
        ("Vorsk blames herself.", MAN, False),
        ("Vorsk lost his seat.", "The town elected Mrs. Vorsk.", False),
        ("Vorsk lost his seat.", "The town elected Mary Vorsk.", False),
        ("Vorsk lost his seat.", "The town elected Mary Vorsk and John Vorsk.", True),
        ("Vorsk lost her seat.", "The town elected Mary Vorsk and John Vorsk.", True),
        ("Ariel Vorsk lost his seat.", ARIEL, True),
        ("Ariel Vorsk lost her seat.", ARIEL, False),
        ("Vorsk met the surgeon. She was late.", MAN, False),
        ("Vorsk met the surgeon. She was late.", BOTH, True),
        ("The winner said she was glad.", MAN, False),
        ("The winner said she was glad.", "The town voted on Monday.", True),
        ("Mary said she was glad.", MAN, True),
        ("The surgeon said he was glad.", BOTH, False),
        ("The nurse said he was glad.", BOTH, True),
        ("Vorsk won. The rain fell. Vorsk lost her seat.", BOTH, False),
        ("john lost her seat to the mayor .", MAN.lower(), False),
    ],
)
def test_the_source_shows_who_is_who(check, text, source, clean):
    assert (check(text, source=source).factor == 1) == clean


def test_references_are_evidence_too(check):
    assert check("Vorsk lost her seat.", references=(MAN,)).factor < 1


def test_a_main_character_outlasts_the_reach_only_with_evidence(check):
    text = "John lost his seat. The rain fell. The wind blew. The snow came. He was cold."
    assert check(text, source=MAN).factor == 1
    assert check(text).factor < 1


@pytest.mark.parametrize(
    ("text", "source", "options"),
    [
        ("The winner said she was glad.", MAN, {"min_pronouns": 5}),
        (
            "Vorsk lost her seat.",
            MAN + " Mr. Vorsk met Ann Vorsk. Mr. Vorsk left.",
            {"majority": 1},
        ),
        ("A judge told Vorsk she agreed.", MAN * 3 + " Ann said she knew.", {"rare_gender": 0}),
    ],
)
def test_each_threshold_is_an_option(check, text, source, options):
    assert check(text, source=source).factor < 1
    assert check(text, source=source, **options).factor == 1
