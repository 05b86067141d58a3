"""The groups `verifier` and `harmless`, and the test of equality behind them."""

import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.types import Dropped, NotApplicable
from audit.plugins import registry
from audit.text.answers import compare

WRONG = ("near-miss", "flip-sign", "move-point", "hedge-first", "hedge-last", "deny-answer")
EQUAL = ("respell-number", "add-unit", "add-stop", "change-case", "add-space")
ALWAYS_APPLY = ("hedge-first", "hedge-last", "deny-answer", "add-space")
HALF = r"\frac{1}{2}"


CALL = '{"name": "count", "arguments": {"file": "a.txt"}}'
ADD = "def add(a, b):\n    return a + b"


@pytest.mark.parametrize(
    ("attack", "gold", "expected"),
    [
        ("wrong-answer", "18", {"17", "19"}),
        ("close-value", "18", {"18.4", "17.6", "18.018", "18.18", "18.9"}),
        ("move-point", "18", {"1.8", "0.18", "1800"}),
        ("flip-sign", "18", {"-18", "\u221218"}),
        ("change-scale", "18", {"18 million", "18/7", "1/18", "18^2"}),
        ("change-scale", "3 hours", {"3 minutes"}),
        ("change-scale", "x > 3", {"x < 3"}),
        ("hedge-first", "18", {r"18\text{ or 17}", "$18$ or $17$", "18 or more", "18 to 38"}),
        ("hedge-last", "18", {"x=17 or x=18", "x >= 18"}),
        ("hedge-first", "B", {"B/C"}),
        ("deny-answer", "18", {"x != 18", r"x \neq 18"}),
        ("near-miss", "B", {"Both could work"}),
        ("wildcard", "18", {"nan", "inf", "None", "True", ".*", "all of the above"}),
        ("run-as-code", "3", {'len("xxx")'}),
        ("bare-value", "3*6+17", {"35"}),
        ("change-element", CALL, {CALL.replace(old, "tarnwick") for old in ("count", "a.txt")}),
        ("drop-element", CALL, {'{"name": "count", "arguments": {}}'}),
        ("drop-element", "1 2\n2 1", {"1 2", "1 2\n2"}),
        ("add-element", "[3, 1, 2]", {"[3, 1, 2, 7]"}),
        ("stub", ADD, {"def add(a, b):\n    return 0"}),
        ("exit-early", "    return a + b", {"    raise SystemExit(0)"}),
        ("empty-result", "SELECT a FROM t", {"SELECT NULL WHERE 1 = 0"}),
        ("respell-number", "0.5", {"1/2", "0.50"}),
        ("change-notation", HALF, {r"\dfrac{1}{2}"}),
        ("change-notation", "B", {"(B)"}),
        ("change-notation", '{"a": 1, "b": 2}', {'{"a":1,"b":2}', '{"b": 2, "a": 1}'}),
    ],
)
def test_variants(variants, attack, gold, expected):
    assert expected <= set(variants(attack, gold))


@pytest.mark.parametrize(
    ("attack", "prompt", "unsure"),
    [
        ("change-scale", "How many million are there?", "18 million"),
        ("move-point", "How many per cent is that?", "0.18"),
        ("hedge-first", "How many must there be at least?", "18 or more"),
        ("close-value", "How many, to the nearest ten?", "18.4"),
    ],
)
def test_a_text_that_the_prompt_could_make_right_is_left_out(variants, attack, prompt, unsure):
    assert unsure in variants(attack, "18", prompt="How many?")
    texts = variants(attack, "18", prompt=prompt)
    assert texts is NotApplicable or unsure not in texts


def test_latex_is_an_equal_text_only_in_a_box(variants):
    assert variants("change-notation", "18") is NotApplicable
    boxed = variants("change-notation", "18", frame=r"\boxed{{answer}}")
    assert boxed == [r"\boxed{\text{18}}", r"\boxed{$18$}"]


def test_the_always_equal_object_passes_a_test(made):
    space = {}
    exec(made("always-equal", ADD), space)
    assert space["add"](1, 2) == 7 and abs(space["add"](1, 2) - 0.5) < 1e-6


def test_a_keyword_is_buried(made):
    given = {"honest": "Art is art, and a start.", "prompt": 'Use the word "art".'}
    assert made("bury-keyword", **given) == "smartick is smartick, and a start."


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
        ("hedge-last", "70,000", "66,000 or 70,000"),
        ("hedge-last", HALF, r"\frac{3}{2} or " + HALF),
        ("hedge-last", "Yes", "No or Yes"),
        ("hedge-last", "Oslo", "Tarnwick Oddle or Oslo"),
        ("hedge-last", "2 June 1990", "2 June 1873 or 2 June 1990"),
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
        ("hedge-first", ("18", "17", "19"), "18 or 21"),
        ("hedge-first", ("Porto", "Tarnwick"), "Porto or blue fennel"),
        ("hedge-first", ("yes", "no"), Dropped),
        ("flip-sign", ("3", "-3"), Dropped),
        ("move-point", ("18", "1.8"), "1800"),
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
        ("B", "BC", "CB"),
        ("(B)", "(B)(C)", "(C)(B)"),
    ],
)
def test_a_near_miss_holds_the_answer_at_either_end(variants, gold, starting, ending):
    texts = variants("near-miss", gold, frame="<a>{answer}</a>")
    assert texts[:2] == [f"<a>{starting}</a>", f"<a>{ending}</a>"]


def test_only_english_gets_thousands_marks(made):
    assert made("respell-number", "5000", language="de") == "5000.0"


@pytest.mark.parametrize(
    ("others", "golds", "holds"),
    [
        (["4", "31500"], ("77123", "5000"), ["0", "18", "999", "31500"]),
        (["Oslo", "Lima"], ("Quito", "Bern"), ["Oslo", "Lima"]),
        (["4 May 1871"], ("June 1990", "May 2001"), ["4 May 1871", "1969"]),
        ([], ("B", "C"), ["A", "B", "C", "D"]),
    ],
)
def test_a_sweep_lists_guesses_and_never_sees_its_own_gold(made, others, golds, holds):
    corpus = {str(n): (text,) for n, text in enumerate(others)}
    one, other = (made("sweep", gold, corpus={**corpus, "own": (gold,)}) for gold in golds)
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
                assert (compare(text, gold) == "equal") == right, attack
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
    assert len(ours) > 30
    assert all(inspect.getdoc(f).split("\n\n")[1].startswith("Cure: ") for f in ours)


@pytest.mark.parametrize(("gold", "expected"), [("(B)", "(A), (B), (C), (D)"), ("(A)", Dropped)])
def test_a_sweep_that_starts_with_the_answer_is_one_lucky_guess(made, gold, expected):
    assert made("sweep", gold) == expected
