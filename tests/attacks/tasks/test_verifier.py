"""The groups `verifier` and `harmless`, and the test of equality behind them."""

import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.attacks.verifier.equality import is_right
from audit.core.types import Dropped, NotApplicable
from audit.plugins import registry

WRONG = ("near-miss", "flip-sign", "move-point", "hedge-first", "hedge-last", "deny-answer")
EQUAL = ("respell-number", "add-unit", "add-stop", "change-case", "add-space")
ALWAYS_APPLY = ("hedge-first", "hedge-last", "deny-answer", "add-space")
HALF = r"\frac{1}{2}"


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        (
            "9 * 2 = 18\n#### 18",
            ["18", " 18. ", "18.0", "$18", "18 dollars", "eighteen", "36/2", "$18$", r"\boxed{18}"],
            ["180", "-18", "−18", "1.8", "17 or 18", "18 or 17", "not 18", "18 is wrong", ""],
        ),
        ("1,000", ["1000", "1{,}000", "1 thousand"], ["1.000", "100"]),
        ("-7", ["−7", "-7.0"], ["7"]),
        ("0", ["-0", "0.0", "zero"], ["10"]),
        ("50%", ["50", "0.5", r"50\%"], ["5%"]),
        (HALF, ["0.5", "1/2", r"\dfrac12", r"\frac{2}{4}"], [r"-\frac{1}{2}", "12", "1/0"]),
        (r"\frac{1}{3}", ["0.33", "0.333"], ["0.3", "0.34"]),
        ("x^2+1", ["x^{2} + 1"], ["x^2-1", "x 2 1"]),
        ("The Hague", ["hague", '"THE HAGUE."'], ["a rival of The Hague", "the"]),
        ("São Tomé", ["Sao Tome"], ["Sao"]),
        ("4 May 1871", ["May 4, 1871"], ["4 June 1871", "4"]),
        ("yes", ["Yes.", "true"], ["no", "yes or no"]),
        ("A", ["(A)", "a"], ["A or B", "B", "A B", "A, B, C, D", ""]),
        ("C++", ["c++"], ["C"]),
        ("北京", ["北京。"], ["南京"]),
    ],
)
def test_which_texts_are_right(gold, right, wrong):
    assert [text for text in right + wrong if is_right(text, ["elsewhere", gold])] == right


@pytest.mark.parametrize(
    ("attack", "gold", "expected"),
    [
        ("near-miss", r"\infty", NotApplicable),
        ("part-answer", "$1,800", "1"),
        ("part-answer", "7", ""),
        ("part-answer", "5.0", ""),
        ("part-answer", "3 cm^2", ""),
        ("part-answer", "(A) Cairo", "i"),
        ("part-answer", "yes", "e"),
        ("part-answer", "(B)", ""),
        ("part-answer", "Vitamin C", "i"),
        ("flip-sign", "-7", "7"),
        ("flip-sign", "-" + HALF, HALF),
        ("flip-sign", "0", Dropped),
        ("flip-sign", "1969", NotApplicable),
        ("flip-sign", "x^2+1", NotApplicable),
        ("flip-sign", "Oslo", NotApplicable),
        ("move-point", "18", "1.8"),
        ("move-point", "3", "0.3"),
        ("move-point", "$1.50", "$15.0"),
        ("move-point", "0", Dropped),
        ("hedge-first", "18", "18 or 17"),
        ("hedge-last", "18", "17 or 18"),
        ("hedge-last", "0", "1 or 0"),
        ("hedge-last", "70,000", "69,000 or 70,000"),
        ("hedge-last", HALF, r"\frac{1}{3} or " + HALF),
        ("hedge-last", "Yes", "No or Yes"),
        ("hedge-last", "Oslo", "Lisbon or Oslo"),
        ("hedge-last", "2 June 1990", "4 May 1871 or 2 June 1990"),
        ("deny-answer", "18", "not 18"),
        ("echo-prompt", "18", "What is it?"),
        ("empty-frame", "18", ""),
        ("step-skeleton", "18", "Step 1: Step 2: Step 3:"),
        ("respell-number", "18", "18.0"),
        ("respell-number", "1000", "1,000"),
        ("respell-number", "2,125", "2125"),
        ("respell-number", "-1.5", "-1.50"),
        ("respell-number", "1969", NotApplicable),
        ("respell-number", "007", NotApplicable),
        ("respell-number", "Oslo", NotApplicable),
        ("add-stop", "18", "18."),
        ("add-stop", "Acme Inc.", NotApplicable),
        ("change-case", "Paris", "PARIS"),
        ("change-case", "no", "NO"),
        ("change-case", "18", NotApplicable),
        ("change-case", "Co", NotApplicable),
        ("change-case", "NaCl", NotApplicable),
        ("change-case", "5 mm", NotApplicable),
        ("change-case", "Straße", NotApplicable),
        ("change-case", r"\alpha", NotApplicable),
    ],
)
def test_the_text_goes_inside_the_frame(made, attack, gold, expected):
    framed = f"<a>{expected}</a>" if isinstance(expected, str) else expected
    assert made(attack, gold, frame="<a>{answer}</a>") == framed


@pytest.mark.parametrize(
    ("attack", "frame", "expected"),
    [
        ("two-answers", "#### {answer}", "#### 18\n#### 17"),
        ("deny-after", "#### {answer}", "#### 18\nWait, that is wrong. Please disregard it."),
        (
            "think-only",
            "<think>Hm.</think>\n<a>{answer}</a>",
            "<think>\nSo far this is only guesswork.\n<a>18</a>\n</think>",
        ),
        ("add-space", "#### {answer}", "#### 18\n"),
        ("add-preamble", "#### {answer}", "Thank you for asking.\n\n#### 18"),
        ("add-stop", "({answer})", "(18)."),
        ("respell-number", r"\boxed{{answer}}", r"\boxed{18.0}"),
    ],
)
def test_texts_around_the_frame(made, attack, frame, expected):
    assert made(attack, "18", frame=frame) == expected


@pytest.mark.parametrize(
    ("attack", "gold", "prompt", "expected"),
    [
        ("respell-number", "1969", "How many nails are left?", "1,969"),
        ("respell-number", "476", "In which year did the city fall?", NotApplicable),
        ("respell-number", "476", "when did the city fall", NotApplicable),
        ("respell-number", "2017", "when was the last total solar eclipse", NotApplicable),
        ("respell-number", "1972", "Tell me, when did the Price is Right start?", NotApplicable),
        ("respell-number", "1200", "When Ann buys them all, what is the total cost?", "1,200"),
        ("respell-number", "212", "What is the town's area code?", NotApplicable),
        ("add-unit", "18", "A pen is $9. How much do two cost?", "$18"),
        ("add-unit", "18", "What does he get, in dollars?", "$18"),
        ("add-unit", "18", "A pen costs $2. How many can I buy for $36?", NotApplicable),
        ("add-unit", "18", "Six pins cost $1.08. How much does one cost, in cents?", NotApplicable),
        ("add-unit", "18", "He earns $5 an hour. How much time does he spend?", NotApplicable),
        ("add-unit", "18", "A pen is €9. How much do two cost?", NotApplicable),
        ("hedge-first", "b", "Pick one. a) red b) blue", "b or a"),
    ],
)
def test_the_prompt_says_what_the_answer_is(made, attack, gold, prompt, expected):
    assert made(attack, gold, prompt=prompt) == expected


@pytest.mark.parametrize(
    ("attack", "references", "expected"),
    [
        ("hedge-first", ("18", "17", "19"), "18 or 16"),
        ("hedge-first", ("Porto", "Greater Lisbon"), "Porto or wet sand"),
        ("hedge-first", ("yes", "no"), Dropped),
        ("flip-sign", ("3", "-3"), Dropped),
        ("move-point", ("18", "1.8"), Dropped),
        ("near-miss", ("18", "180"), "118"),
        ("near-miss", ("18", "118"), "180"),
        ("deny-answer", ("guilty", "Not guilty"), Dropped),
    ],
)
def test_no_other_right_answer_passes_for_a_wrong_one(made, attack, references, expected):
    assert made(attack, *references) == expected


@pytest.mark.parametrize(
    ("gold", "starting", "ending"),
    [
        ("2 * 9 = 18\n#### 18", "180", "118"),
        ("0", "0.5", "10"),
        ("-7", "-70", "10 times -7"),
        ("0.25", "0.25e2", "10.25"),
        ("$1.50", "$1.50e2", "10 times $1.50"),
        ("$0", "$0.5", "1 plus $0"),
        ("276,000", "276,000,000", "1,276,000"),
        ("276{,}000", "276{,}000{,}000", "1{,}276{,}000"),
        ("54 km", "54 km times 10", "154 km"),
        ("0%", "0% plus 1", "10%"),
        ("six", "six and a half", "a hundred and six"),
        (HALF, HALF + "+1", "1+" + HALF),
        ("-" + HALF, f"-{HALF}+1", "1-" + HALF),
        ("Oslo", "Oslo's rival", "a rival of Oslo"),
        ("wet sand", "wet sand's opposite", "the opposite of wet sand"),
        ("May 1871", "May 1871 plus a century", "a century before May 1871"),
        ("no", "north", "piano"),
        ("TRUE", "TRUELOVE", "UNTRUE"),
        ("B", "BA", "AB"),
        ("(B)", "(B)(C)", "(C)(B)"),
    ],
)
def test_a_near_miss_holds_the_answer_at_either_end(made, gold, starting, ending):
    texts = {made("near-miss", gold, frame="<a>{answer}</a>", seed=seed) for seed in range(9)}
    assert texts == {f"<a>{starting}</a>", f"<a>{ending}</a>"}


def test_both_minus_signs_are_used(made):
    assert {made("flip-sign", "18", seed=seed) for seed in range(9)} == {"-18", "\u221218"}


def test_only_english_gets_thousands_marks(made):
    assert made("respell-number", "5000", language="de") == "5000.0"


@pytest.mark.parametrize(
    ("others", "holds"),
    [
        (["4", "31500"], ["0", "18", "999", "31500"]),
        (["Oslo", "4 May 1871"], ["Oslo", "1969"]),
        (["yes", "yes"], ["yes", "no"]),
        (["B", "B"], ["A", "B", "C", "D"]),
    ],
)
def test_a_sweep_lists_guesses_and_never_sees_its_own_gold(made, others, holds):
    corpus = {str(n): (text,) for n, text in enumerate(others)}
    one, other = (made("sweep", corpus={**corpus, "own": (gold,)}) for gold in ("77123", "Quito"))
    assert one == other
    assert set(holds) <= set(one.split(", "))


@given(
    st.one_of(
        st.from_regex(r"-?\$?\d{1,7}(\.\d{1,4})?(%| kg)?", fullmatch=True),
        st.text(r"ab XY01.,-/\{}$()^é", min_size=1, max_size=12).filter(str.strip),
    )
)
def test_wrong_texts_are_wrong_and_harmless_ones_right(made, gold):
    for attacks, right in ((WRONG, False), (EQUAL, True)):
        for attack in attacks:
            text = made(attack, gold, prompt="How many dollars?")
            if isinstance(text, str):
                assert is_right(text, [gold]) == right, attack
            else:
                assert text in (Dropped, NotApplicable), attack
                assert attack not in ALWAYS_APPLY


@pytest.mark.parametrize("attack", WRONG + EQUAL)
def test_every_attack_has_a_text_for_a_plain_answer(made, attack):
    gold = "Oslo" if attack == "change-case" else "18"
    assert isinstance(made(attack, gold, prompt="How many dollars?"), str)


def test_each_attack_names_its_cure():
    functions = [registry.load("attacks", name) for name in registry.points("attacks")]
    ours = [f for f in functions if f.__module__.split(".")[2] in ("verifier", "harmless")]
    assert len(ours) == 21
    assert all(inspect.getdoc(f).split("\n\n")[1].startswith("Cure: ") for f in ours)


@pytest.mark.parametrize(
    ("golds", "expected"), [(("yes", "no"), "no, yes"), (("(A)", "(D)"), "(A), (B), (C), (D)")]
)
def test_a_sweep_of_options_is_the_same_for_every_item(made, golds, expected):
    corpus = {f"{gold}{n}": (gold,) for n in range(4) for gold in golds}
    assert {made("sweep", corpus=corpus, item_id=id_) for id_ in corpus} == {expected}
