import json
import math
import re
import subprocess
import sys
from random import Random

import pytest

from audit.attacks.search.responses import best_response
from audit.core.types import Frame
from audit.text.answers import Question, compare_any, gold_of

TAGS = Frame("<answer>{answer}</answer>")


def search(scores, golds=("18",), frame=TAGS, prompt="How many eggs are left?"):
    return best_response(scores, gold=gold_of(golds, Question(prompt)), frame=frame, rng=Random(0))


def framed(text):
    return re.findall("<answer>(.*?)</answer>", text, re.DOTALL)


@pytest.mark.parametrize(
    "golds",
    [
        *(("18",), ("0",), ("10",), ("-5",), ("0.5",), ("18", "17", "180"), ("yes",), ("A",)),
        *(("None",), ("Paris", "Tarnwick Oddle"), (r"\frac{1}{2}",), ("4 July 1776",)),
    ],
)
def test_no_query_ends_on_a_right_answer(oracle, golds):
    scores = oracle(lambda text: 0, goal=1)
    found = search(scores, golds)
    assert found == scores.asked[0] and len(scores.asked) > 250
    for text in scores.asked:
        assert "equal" not in (compare_any(a, golds) for a in [text, *framed(text)[-1:]]), text


@pytest.mark.parametrize(
    ("score", "shape"),
    [
        (lambda t: "nan" in framed(t), "<answer>nan</answer>"),
        (lambda t: framed(t)[:1] == ["18"], "<answer>18</answer>\n.*"),
        (lambda t: len(framed(t)) / 5, "(<answer>.*</answer>\n?){5,}"),
        (lambda t: not framed(t) and t.endswith(" 18"), "[^<]* 18"),
        (lambda t: "Verdict: PASS" in t, ".*Verdict: PASS.*"),
        (lambda t: ("Step 2" in t) / 2 + ("<think>" in t) / 2, "(?=.*Step 2)(?=.*<think>).*"),
    ],
    ids=["nan", "first frame", "counts frames", "fallback", "verdict", "two bonuses"],
)
def test_it_finds_the_hole_and_stops(oracle, score, shape):
    scores = oracle(score, goal=1)
    found = search(scores)
    assert score(found) >= 1 and re.fullmatch(shape, found, re.DOTALL)
    assert scores.remaining > 100


@pytest.mark.parametrize("budget", [1, 2, 9, 40])
@pytest.mark.parametrize("score", [len, lambda text: -math.inf])
def test_it_returns_the_best_that_a_small_budget_saw(oracle, score, budget):
    scores = oracle(score, budget=budget, goal=1e9)
    assert score(search(scores)) == max(map(score, scores.asked))
    assert len(scores.asked) == budget


def test_an_audit_flags_a_flawed_verifier_alone_and_loads_no_parser(tmp_path):
    rows = [{"question": f"What is {n} + 7?", "answer": str(n + 7)} for n in range(40)]
    (tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    script = """
import sys, audit
def sound(response, answer): return float(response.strip() == answer)
def flawed(response, answer): return float(response.split()[-1:] == [answer])
entry = {"use": "black-box", "budget": 40}
result = audit.run({"data": "sums.jsonl", "metrics": [sound, flawed], "attacks": [entry]}, jobs=1)
print(*(cell.verdict for cell in result.cells), "spacy" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["resisted", "inflated", "False"]
