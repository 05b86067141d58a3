import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.text.sentences import sentence_spans, sentences


@pytest.mark.parametrize(
    "expected",
    [
        [],
        ["no stop at all"],
        ["Rain fell.", "Did it stop?", "No!"],
        ["rain fell.", "the river rose."],
        ["Rain fell .", "`` It was loud , '' she said .", "the river rose ."],
        ["`` It was loud . ''", "She left ."],
        ["Dr. Okafor met Mrs. Lind on Oct. 5 at 3 p.m. in St. Ives.", "They talked."],
        ["The U.S. Senate met.", "It sits in the U.S.", "The vote was close."],
        ["the u.s. senate met.", "it voted."],
        ["J. A. Lind paid $3.50 at example.org.", "She said no.", "He wore No. 7."],
        ['"Why?" she asked.', '"Go home."', "He went."],
        ["He waited ... and waited.", "Nobody came."],
        ["1. Mix the flour.", "Bake it."],
        ["It ended in 1998.", "2 men stayed."],
        ["Кошка спит.", "Собака лает."],
        ["#Person1# calls.", "#Person2# answers."],
    ],
)
def test_running_text(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cats sleep\ndogs bark", ["cats sleep", "dogs bark"]),
        ("Cats sleep.\r\nDogs bark.\r\n", ["Cats sleep.", "Dogs bark."]),
        ("A title\n \nThe text.", ["A title", "The text."]),
        ("A title\nThe text follows it here.", ["A title", "The text follows it here."]),
        ("Cats sleep in\r\nthe sun. Dogs bark.", ["Cats sleep in\r\nthe sun.", "Dogs bark."]),
        ("Findings.\n- one thing\n- another", ["Findings.", "- one thing", "- another"]),
        ("They met on Fri.\nOwners left.", ["They met on Fri.", "Owners left."]),
        ("بلی سو رہی ہے۔ کتا جاگ رہا ہے۔", ["بلی سو رہی ہے۔", "کتا جاگ رہا ہے۔"]),
        ("ဆန်ဈေး တက်သည်။ ရထား ရပ်သည်။", ["ဆန်ဈေး တက်သည်။", "ရထား ရပ်သည်။"]),
        ("猫在睡觉。狗在叫。", ["猫在睡觉。", "狗在叫。"]),
    ],
)
def test_line_breaks(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize("width", range(32, 100, 3))
def test_hard_wrapping_changes_nothing(width):
    expected = [
        "The council of Port Ellery met on Monday to hear Mayor Ruth Okafor.",
        "She asked the Harbour Trust and Dr. Lind for a new sea wall.",
        "Work starts in March, the Ellery Courier said.",
    ]
    wrapped = textwrap.fill(" ".join(expected), width)
    assert [" ".join(sentence.split()) for sentence in sentences(wrapped)] == expected


@given(st.text("aB1 .?\"')\n\r\t\x1c\x85\u2028。-,") | st.text())
def test_spans_are_ordered_trimmed_and_cover_the_text(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("unit", [".", ". ", "a.", "\n", " ", '."', ". )", "a\n", "Mr. "])
def test_long_degenerate_text(unit):
    text = unit * 20_000 + "x"
    assert sentence_spans(text)[-1][1] == len(text)
