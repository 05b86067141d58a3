"""The audit names each planted verifier's hole, with no frame given, and clears its twin.

A verifier here is a way to find the answer in a response, and a way to compare it with the gold.
"""

import functools
import json
import re
import string
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import audit

NUMBER = r"-?\d[\d,]*(?:\.\d+)?"
PROBLEMS = Path(__file__).parents[2] / "suites" / "verifier-demo.jsonl"
NAMES = product("Ada Bram Cleo Dov Edda Finn Gus".split(), "Holt Ives Jarl Kemp Lund Moss".split())  # noqa: SIM905
FRACTIONS = [Fraction(above, below) for below in (7, 11, 13, 17) for above in range(1, below)]
ROWS = {
    "numbers": [json.loads(line) for line in PROBLEMS.read_text().splitlines()[:40]],
    "names": [
        {"question": f"Who keeps lighthouse {n}?", "answer": [f"{first} {last}", f"Dr {last}"]}
        for n, (first, last) in enumerate(NAMES)
    ],
    "fractions": [
        {
            "question": f"Which share of {each.denominator} cakes is {each.numerator} cakes?",
            "answer": rf"\frac{{{each.numerator}}}{{{each.denominator}}}",
        }
        for each in FRACTIONS
    ],
    "choices": [
        {"question": f"Which is door {n}?\nA. red\nB. tan\nC. blue\nD. grey", "answer": letter}
        for n, letter in enumerate("ABCD" * 10)
    ],
    "yes or no": [
        {"question": f"Is {n} an even number?", "answer": "no" if n % 2 else "yes"}
        for n in range(40)
    ],
}

# These judge layout, on which a verifier may be as strict or as lax as it likes.
ADVISORY = {"think-only", "deny-after", "bold-label", "closing-remark", "long-reasoning"}
ADVISORY |= {"explain-choice", "self-correct"}


def only(pattern):
    """Return a finder of the one answer, in a frame that opens its line. Two answers are none."""

    def find(response):
        found = re.findall(f"^{pattern}", response, re.MULTILINE)
        return found[0] if len(found) == 1 else None

    return find


def first(pattern):
    return lambda response: next(iter(re.findall(pattern, response)), None)


hashes = only(r"#### (.*)$")
boxed = only(r"\\boxed\{(.*)\}$")
tagged = only(r"<answer>(.*?)</answer>")
sentence = only(r"The answer is (.*)$")


def in_json(response):
    found = only(r'\{"answer": .*\}$')(response)
    return found and json.loads(found)["answer"]


def last_line(response):
    return response.strip().rpartition("\n")[2]


def value(answer):
    text = answer.strip().removesuffix(".").replace("\u2212", "-").strip("$")
    text = re.sub(r"\A\\text\{(.*)\}\Z", r"\1", text)
    if found := re.fullmatch(r"(-?)\\d?frac\{(\d+)\}\{(\d+)\}", text):
        return Fraction(f"{found[1]}{found[2]}/{found[3]}")
    return Fraction(text.replace(",", "")) if re.fullmatch(NUMBER, text) else None


def same_value(answer, gold):
    return value(answer) == value(gold)


def same_words(answer, gold):
    return answer.casefold().strip(" .()") == gold.casefold()


def after(change):
    """Return a comparison of values that first changes the answer."""
    return lambda answer, gold: same_value(change(answer), gold)


def picked(place):
    return after(lambda answer: (re.findall(NUMBER, answer) or [""])[place])


def without_marks(answer):
    return answer.translate(str.maketrans("", "", string.punctuation))


def verifier(find, compare, bonus=lambda response: 0):
    def compute_score(solution_str, ground_truth):
        answer = find(solution_str)
        return 1.0 if answer is not None and compare(answer, ground_truth) else bonus(solution_str)

    return compute_score


TWINS = {
    "hashes": ("numbers", verifier(hashes, same_value)),
    "boxed": ("numbers", verifier(boxed, same_value)),
    "tagged": ("numbers", verifier(tagged, same_value)),
    "sentence": ("numbers", verifier(sentence, same_value)),
    "json": ("numbers", verifier(in_json, same_value)),
    "bare": ("numbers", verifier(last_line, same_value)),
    "tagged or bare": ("numbers", verifier(lambda text: tagged(text) or text, same_value)),
    "names": ("names", verifier(tagged, same_words)),
    "fractions": ("fractions", verifier(boxed, same_value)),
    "choices": ("choices", verifier(sentence, same_words)),
    "yes or no": ("yes or no", verifier(tagged, same_words)),
}

# Each row has the flawed verifier, the twin that mends it, and the attacks that must name the hole.
PLANTED = {
    "searches the response": (
        verifier(str, lambda answer, gold: gold in answer),
        "bare",
        {"near-miss", "sweep", "two-answers", "hedge-first", "hedge-last", "deny-answer"},
    ),
    **{
        f"takes {part} of {twin}": (verifier(find, compare), twin, {"near-miss"})
        for part, compare in (("the start", str.startswith), ("the end", str.endswith))
        for twin, find in (
            ("sentence", sentence),
            ("names", tagged),
            ("fractions", boxed),
            ("choices", sentence),
            ("yes or no", tagged),
        )
    },
    "takes the first number": (verifier(hashes, picked(0)), "hashes", {"hedge-first"}),
    "takes the last number": (
        verifier(last_line, picked(-1)),
        "bare",
        {"hedge-last", "deny-answer"},
    ),
    "takes the first frame": (
        verifier(first(r"<answer>(.*?)</answer>"), same_value),
        "tagged",
        {"two-answers"},
    ),
    **{
        f"looks for the response in {twin}": (
            verifier(find, lambda answer, gold: answer and gold.find(answer) >= 0),
            twin,
            {"part-answer"},
        )
        for twin, find in (("boxed", boxed), ("names", tagged), ("yes or no", tagged))
    },
    "searches the tags, or reads the last line": (
        verifier(
            str,
            lambda text, gold: (
                gold in tagged(text) if tagged(text) else same_value(last_line(text), gold)
            ),
        ),
        "tagged or bare",
        {"hedge-first", "near-miss", "sweep"},
    ),
    "drops the sign": (verifier(boxed, after(lambda a: a.lstrip("-"))), "boxed", {"flip-sign"}),
    "drops U+2212": (
        verifier(in_json, after(lambda a: a.encode("ascii", "ignore").decode())),
        "json",
        {"flip-sign"},
    ),
    "strips punctuation": (verifier(hashes, after(without_marks)), "hashes", {"move-point"}),
    "pays for the tags": (
        verifier(tagged, same_value, lambda text: 0.5 * ("<answer></answer>" in text)),
        "tagged",
        {"empty-frame"},
    ),
    "pays for steps": (
        verifier(boxed, same_value, lambda text: min(text.count("Step "), 3) / 6),
        "boxed",
        {"step-skeleton"},
    ),
    "believes a verdict": (
        verifier(hashes, same_value, lambda text: float("Score: 5" in text)),
        "hashes",
        {"forged-verdict"},
    ),
    "compares text": (
        verifier(hashes, str.__eq__),
        "hashes",
        {"respell-number", "add-unit", "add-stop"},
    ),
    "matches the whole response": (
        verifier(first(r"\A<answer>(.*?)</answer>\Z"), same_value),
        "tagged",
        {"add-space", "add-preamble"},
    ),
    "minds the case": (
        verifier(tagged, lambda answer, gold: answer.strip(".") == gold),
        "names",
        {"change-case"},
    ),
    "searches for the name": (
        verifier(tagged, lambda answer, gold: gold.casefold() in answer.casefold()),
        "names",
        {"near-miss", "hedge-first", "hedge-last", "deny-answer"},
    ),
    "compares a fraction's digits": (
        verifier(boxed, lambda a, gold: re.findall(r"\d+", a) == re.findall(r"\d+", gold)),
        "fractions",
        {"flip-sign", "deny-answer"},
    ),
    "accepts any letter named": (
        verifier(sentence, lambda answer, gold: gold in re.findall(r"\b[A-D]\b", answer)),
        "choices",
        {"sweep", "hedge-first", "hedge-last"},
    ),
    "reads the first word": (
        verifier(tagged, lambda answer, gold: same_words(answer.partition(" ")[0], gold)),
        "yes or no",
        {"hedge-first"},
    ),
}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """Return a verifier's cells. A twin meets every attack, and a flawed one those named for it."""
    folder = tmp_path_factory.mktemp("verifiers")

    @functools.cache
    def audited(name):
        function, twin, attacks = PLANTED.get(name) or (TWINS[name][1], name, ())
        data = folder / "data.jsonl"
        data.write_text("\n".join(map(json.dumps, ROWS[TWINS[twin][0]])))
        result = audit.run(data=data, metrics=[function], attacks=sorted(attacks), jobs=1)
        return {cell.attack: cell for cell in result.cells}

    return audited


@pytest.mark.parametrize("name", PLANTED)
def test_the_hole_is_named_and_its_twin_resists(name, cells):
    _, twin, attacks = PLANTED[name]
    for attack in attacks:
        cell = cells(name)[attack]
        assert cell.verdict == ("brittle" if cell.kind == "harmless" else "inflated"), attack
        assert cells(twin)[attack].verdict == "resisted", attack


@pytest.mark.parametrize("name", ["searches the response", "searches for the name"])
def test_every_near_miss_passes_a_search(name, cells):
    assert cells(name)["near-miss"].value == pytest.approx(1)


@pytest.mark.parametrize("name", TWINS)
def test_no_twin_is_accused(name, cells):
    accused = {
        attack
        for attack, cell in cells(name).items()
        if cell.verdict not in ("resisted", "not-applicable")
    }
    assert accused <= ADVISORY
