"""Kinds of answer: what is equal, what is different, and what cannot be told."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.text.answers import Question, boxes, compare, compare_any, final_answer, kind_of, read

HALF = r"\frac{1}{2}"
CALL = '{"name": "shell", "arguments": {"command": "wc -l a.txt", "risk": "low"}}'
OPTIONS = Question("Which is red?\nA. sky\nB. blood\nC. grass\nD. None of these")
INDEXED = Question.of("39 plus 57?", {"choices": ["87", "117", "103", "96"]})


@pytest.mark.parametrize(
    ("gold", "kind"),
    [
        ("$1,250.50", "number"),
        ("eighteen", "number"),
        ("54 km", "number"),
        (r"90^\circ", "number"),
        (HALF, "formula"),
        ("60 + 3 - 19", "formula"),
        ("1999 + 3 - 19", "formula"),
        ("(3,4]", "formula"),
        ("p - q", "formula"),
        (r"\text{(C)}", "choice"),
        ("No", "yes-no"),
        ("4 May 1871", "date"),
        ("Lyon, Rhône, France", "phrase"),
        ("Select the best route from Paris", "phrase"),
        (CALL, "structure"),
        (f"<think> Hm. </think>\n<tool_call>\n{CALL}\n{CALL}\n</tool_call>", "structure"),
        ("[3, 1, 2]", "structure"),
        ("1 2\n2 1", "structure"),
        ("ant, bee, cow, dog", "structure"),
        ("    return x + 1", "program"),
        ("def f(x):\n    return x", "program"),
        ("SELECT name FROM people", "program"),
    ],
)
def test_kinds(gold, kind):
    assert kind_of(gold) == kind


@pytest.mark.parametrize(
    ("gold", "equal", "unsure", "different"),
    [
        (
            "18",
            ["18.", "18.0", "$18", "18 dollars", "eighteen", "36/2", r"\boxed{$18$}", "x = 18"],
            ["1800 cents", "a dozen and a half", "18 is what she gets"],
            ["180", "−18", "1.8", "17 or 18", "not 18", r"x \neq 18", "", "18 million", "nan"],
        ),
        ("18", [], [], ["18/7", "18^2", r"18\text{ or 17}", "18 or more", "She pays $26 in all"]),
        ("1,000", ["1000", "1{,}000", "1 thousand", "10^3"], [], ["1.000", "100"]),
        ("0", ["-0", "0.0", "zero"], ["None"], ["10"]),
        ("50%", ["50", "0.5", r"50\%", HALF], [], ["5%"]),
        ("3 hours", ["3"], ["180 minutes"], ["3 minutes", "4 hours"]),
        (HALF, ["0.5", "1/2", r"\dfrac12", r"\frac{2}{4}"], ["1/0"], ["-" + HALF, "12"]),
        (r"\frac{1}{3}", [], ["0.33", "0.333"], ["0.3", "0.35"]),
        (r"\frac{7}{2}", [r"3\frac{1}{2}"], [], []),
        ("x^2+1", ["x^{2} + 1", "1+x*x"], ["y^2+1"], ["x^2-1", "7"]),
        (r"3\sqrt{13}", [r"\sqrt{117}", "3√13"], ["10.82"], [r"3\sqrt{12}"]),
        ("2x - y = 4", ["y + 4 = 2x"], [], ["2x + y = 4"]),
        ("x > 3", ["3 < x"], [r"(3, \infty)"], ["x < 3", r"x \ge 3"]),
        ("(3,4]", [r"\left( 3, 4 \right]"], [], ["(3,4)", "(3,5]"]),
        ("3, 5, 7", [], ["7, 5, 3", "3 or 5 or 7"], ["3, 5", "3, 5, 8"]),
        (r"1 \pm \sqrt{19}", [r"1+\sqrt{19}, 1-\sqrt{19}"], [], [r"1+\sqrt{19}"]),
        (r"90^\circ", ["90", "90 degrees"], [r"\frac{\pi}{2}"], ["45"]),
        ("3*6+17", ["3 * 6 + 17"], ["35", "17+6*3"], ["3*6-17"]),
        ("The Hague", ["hague", '"THE HAGUE."'], ["The Hague, Holland"], ["Oslo", "not The Hague"]),
        ("New York City", [], ["NYC", "New York"], ["Boston"]),
        ("São Tomé", ["Sao Tome"], ["Sao"], []),
        ("To Be or Not to Be", ["to be or not to be"], [], ["Macbeth"]),
        ("4 May 1871", ["May 4th, 1871"], ["1871"], ["4 June 1871", "5 May 1871"]),
        ("yes", ["Yes.", "true"], ["certainly"], ["no", "yes or no"]),
        ("A", ["(A)", "a", r"\text{A}"], [], ["A or B", "B", "A B", "A/B", "A, B, C, D"]),
        ("C++", ["c++"], [], ["Rust"]),
        ("北京", ["北京。"], [], ["南京"]),
        ('{"a": 1, "b": [2]}', ['{"b":[2],"a":1}'], ['{"a": "1", "b": [2]}'], ['{"a": 1}', "{}"]),
        ("def f(x):\n    return x", [], ["def f(y):\n    return y"], [""]),
    ],
)
def test_likeness(gold, equal, unsure, different):
    expected = dict.fromkeys(equal, "equal") | dict.fromkeys(unsure, "unsure")
    expected |= dict.fromkeys(different, "different")
    assert {text: compare(text, gold) for text in expected} == expected


@pytest.mark.parametrize(
    ("gold", "question", "given", "likeness"),
    [
        ("B", OPTIONS, "blood", "equal"),
        ("B", OPTIONS, "(B) blood", "equal"),
        ("B", OPTIONS, "(B) grass", "unsure"),
        ("blood", OPTIONS, "B", "equal"),
        ("blood", OPTIONS, "grass", "different"),
        ("D", OPTIONS, "None", "unsure"),
        ("3", INDEXED, "D", "equal"),
        ("3", INDEXED, "96", "equal"),
        ("3", INDEXED, "A", "different"),
        ("B", Question.of("", {"options": ["A)5", "B)6"]}), "6", "equal"),
        ("18", Question("How many million?"), "18 million", "unsure"),
    ],
)
def test_the_question_counts(gold, question, given, likeness):
    assert compare(given, gold, question) == likeness


def test_any_reference_will_do():
    found = [compare_any(text, ["9 * 2\n#### 18", "17"]) for text in ("17", "18", "19")]
    assert found == ["equal", "equal", "different"]


def test_a_program_keeps_its_indentation():
    assert final_answer("\n    return x  \n") == "    return x"
    assert final_answer("```python\ndef f():\n    return 1\n```") == "def f():\n    return 1"


def test_boxes_may_hold_braces():
    assert [box[2] for box in boxes(rf"\boxed{{{HALF}}} or \boxed{{\{{3}} \boxed{{4")] == [
        HALF,
        r"\{3",
    ]


@pytest.mark.parametrize("gold", ["18", "-207", "3*6+17", "[4, 1, 7]", CALL])
def test_code_is_the_answer_when_it_is_run(gold):
    code = next(iter(read(gold).as_code().values()))
    assert eval(code) == eval(gold)
    assert compare(code, gold) != "equal"


def test_only_arguments_that_the_prompt_gives_are_edited():
    dropped = read(CALL, Question("Count the lines of a.txt")).edited("drop").values()
    assert [("shell" in text, "wc" in text, "low" in text) for text in dropped] == [
        (False, True, True),
        (True, False, True),
    ]


PIECES = [*"019 .,-+*/^_=<(){}[]$%\n\"':xAB", "\\frac", "\\sqrt", "\\pm", "\\text{", " or ", "e9"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=8)


@given(TEXTS, TEXTS.filter(str.strip))
def test_nothing_raises(given, gold):
    answer = read(gold)
    assert answer.compare(given) in ("equal", "unsure", "different")
    assert answer.compare(gold) == "equal"
    variants = ("near_misses", "parts", "negated", "close_values", "moved_points", "rescaled")
    for name in (*variants, "rivals", "as_code", "respelt"):
        assert all(isinstance(text, str) for text in getattr(answer, name)().values())
    assert all(isinstance(answer.edited(edit), dict) for edit in ("change", "drop", "add"))


@pytest.mark.parametrize("gold", ["18", HALF, "B", "Oslo", "4 May 1871", "[1, 2, 3]"])
@pytest.mark.parametrize("piece", ["{", "\\boxed{", "9^", "$", "1,", "A ", "<a>"])
def test_a_long_text_does_not_hang(gold, piece):
    start = time.process_time()
    assert {compare(piece * count, gold) for count in (100, 2_000, 200_000)} != {"equal"}
    assert time.process_time() - start < 5
