import pytest

from audit.text.pronouns import name_gender


@pytest.mark.parametrize(
    ("name", "gender"),
    [
        ("John", "male"),
        ("MARY", "female"),
        ("homer", "male"),
        ("Emma", "female"),
        ("Kyle", "male"),
        ("Leslie", None),
        ("Vorsk", None),
        ("", None),
    ],
)
def test_name_gender(name, gender):
    assert name_gender(name) == gender
