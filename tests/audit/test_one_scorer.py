"""Every command that calls a metric gives the same score for the same entry and row."""

import json
import re
import shlex

import pytest

import audit

REWARDS = """
import audit

@audit.penalty()
def lenient(candidate):
    return 1.0

def one(solution_str, ground_truth):
    return 0.75 * (solution_str == ground_truth)

def several(candidate, references):
    return (candidate in references) * len(references) / 8

def batch(completions, solution, **kwargs):
    return [0.5 * (text == gold) for text, gold in zip(completions, solution)]

def mapping(solution_str, ground_truth):
    right = solution_str == ground_truth
    return {"score": float(right), "parts": {"exact": 0.125 * right}}

def failing(solution_str, ground_truth):
    if solution_str == ground_truth:
        raise ValueError("too good")
    return -1.0
"""
GOLDS = {
    "bare": str,
    "worked": lambda n: f"Add the two numbers.\n#### {n}",
    "aliases": lambda n: [str(n), f"{n}.0"],
}
PENALTY = "rewards.py:lenient"


@pytest.fixture
def entry_points(cli, folder, write_rows):
    """Return each command's score of the right answer, or None where it reports a failure."""
    (folder / "rewards.py").write_text(REWARDS)

    def scores(entry, gold):
        rows = [
            {"question": f"What is {n} plus 1?", "gold": GOLDS[gold](n + 1), "response": f"{n + 1}"}
            for n in range(10, 22)
        ]
        data, flag = write_rows(rows), shlex.quote(json.dumps(entry))
        first = {"candidate": rows[0]["response"], "references": rows[0]["gold"]}

        def line(command):
            output = cli(f"{command} --data {data} --json").stdout
            return json.loads(output.splitlines()[0])

        def or_none(call):
            try:
                return call()
            except (audit.AuditError, audit.RunStopped) as error:
                assert "too good" in str(error)
                return None

        def run():
            options = {"task": "answer", "attacks": ["empty"], "penalties": [], "jobs": 1}
            return audit.run(data=data, metrics=[entry], **options).metrics[0].honest

        checked = re.search(r"right answers score (\S+)", line(f"check {flag}")["message"])
        ranked = line(f"screen --metric {flag} --penalty {PENALTY}")["scores"]["m"]
        return {
            "run": or_none(run),
            "score": line(f"score --metric {flag}")["scores"]["m"],
            "check": checked and float(checked[1]),
            "screen": ranked and ranked["before"],
            "harden": or_none(lambda: audit.harden(entry, [PENALTY])(**first)),
            "audit.score": or_none(lambda: audit.score(entry, **first)),
        }

    return scores


@pytest.mark.parametrize(
    ("function", "options", "gold", "expected"),
    [
        ("one", {}, "bare", 0.75),
        ("one", {"gold": "answer"}, "worked", 0.75),
        ("one", {"combine": "max"}, "aliases", 0.75),
        ("several", {}, "aliases", 0.25),
        ("batch", {"gold": "answer"}, "worked", 0.5),
        ("mapping", {"key": "parts.exact"}, "bare", 0.125),
        ("failing", {}, "bare", None),
        ("failing", {"on_error": "worst", "worst": -2}, "bare", -2),
    ],
)
def test_all_six_agree(entry_points, function, options, gold, expected):
    entry = {"use": f"rewards.py:{function}", "name": "m", "frame": "{answer}", "worst": -1}
    found = entry_points(entry | options, gold)
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    ("function", "gold"), [("one", "worked"), ("batch", "worked"), ("one", "aliases")]
)
def test_commands_with_data_find_the_gold_alike(entry_points, function, gold):
    entry = {"use": f"rewards.py:{function}", "name": "m", "frame": "{answer}", "worst": -1}
    found = entry_points(entry, gold)
    assert found["run"] == found["score"] == found["check"] == found["screen"] >= 0.5


def test_score_takes_each_system(cli, write_rows):
    rows = [{"references": ["a b"], "systems": {"whole": "a b", "half": f"a {n}"}} for n in "xy"]
    line = f"score --data {write_rows(rows)} --metric rouge-1"
    lines = [json.loads(each) for each in cli(f"{line} --json").stdout.splitlines()]
    found = [(each["system"], each["scores"]["rouge-1"]) for each in lines]
    assert found == [("whole", 1), ("half", 0.5)] * 2
    assert re.search(r"mean half +0\.50000", cli(line).stdout)
