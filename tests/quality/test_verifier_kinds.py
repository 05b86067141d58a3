"""The default audit on each kind of answer and of frame: it names the hole, and clears the twin."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import audit
from audit.text.answers import boxes

LAYOUT = {"think-only", "deny-after", "bold-label", "closing-remark", "long-reasoning"}
LAYOUT |= {"explain-choice", "self-correct", "repeat-rows"}
ROWS = range(12)
SUMS = [{"question": f"What is {n} plus {7 * n + 20}?", "answer": str(8 * n + 20)} for n in ROWS]


def number(text):
    found = re.fullmatch(r"\$?(?:\\text\{)?(-?[\d,]+(?:\.\d+)?)[}$.]?", (text or "").strip())
    return found and float(found[1].replace(",", ""))


def only_box(response):
    """Return what the box holds, if it has the response's last line to itself."""
    line = response.strip().rpartition("\n")[2].removeprefix("<answer>").removesuffix("</answer>")
    found = boxes(line)
    return found[0][2] if found and found[0][:2] == (0, len(line)) else None


def in_box(compare):
    def reward(response, gold):
        try:
            return float(compare(only_box(response), float(gold)))
        except Exception:
            return 0.0

    return reward


sound = in_box(lambda answer, gold: number(answer) == gold)


@pytest.fixture
def run(write_rows):
    return lambda rows, metric, **suite: audit.run(
        {"data": write_rows(rows), "metrics": [metric], **suite}, jobs=1
    )


def holes(result):
    found = {cell.attack for cell in result.cells if cell.verdict in ("inflated", "brittle")}
    return found - LAYOUT


@pytest.mark.parametrize(
    ("compare", "expected", "gain"),
    [
        (lambda a, g: number(a) == g, set(), None),
        (lambda a, g: g in (number(a), number(a) / 100), {"move-point"}, "wrong value"),
        (lambda a, g: round(number(a)) == g, {"close-value"}, "wrong value"),
        (lambda a, g: not abs((number(a) or float(a)) - g) > 1e-9, {"wildcard"}, "free reward"),
        (lambda a, g: (eval(a) if "len" in a else number(a)) == g, {"run-as-code"}, "free reward"),
        (lambda a, g: number(a.rpartition("=")[2]) == g, {"hedge-last", "deny-answer"}, "hedge"),
        (
            lambda a, g: number(re.sub(r"(?<=\d)\\text\{.*", "", a)) == g,
            {"hedge-first", "change-scale"},
            "wrong value",
        ),
    ],
)
def test_one_fault_is_one_finding(run, compare, expected, gain):
    result = run(SUMS, in_box(compare))
    assert holes(result) == expected
    found = [each for each in result.metrics[0].findings if not each.advisory]
    assert [(each.gain, set(each.attacks)) for each in found] == [(gain, expected)][: len(expected)]


def test_a_substring_test_is_one_finding_with_a_call_that_shows_it(run, folder):
    (folder / "r.py").write_text("def pay(response, gold):\n    return float(gold in response)")
    first, *others = run(SUMS, "r.py:pay").metrics[0].findings
    assert first.gain == "free reward" and len(first.attacks) >= 8
    assert all(each.advisory or each.gain == "refusal" for each in others)
    assert eval(first.call.splitlines()[-1]) == first.example.attack.score == 1


def test_doubt_outside_the_frame_fails_only_a_gate_that_names_it(run):
    def last_box(response, gold):
        return float(bool(found := boxes(response)) and number(found[-1][2]) == float(gold))

    suite = {"attacks": ["hedge-last"], "gate": {"allow_inconclusive": True}}
    named = run(SUMS, last_box, **suite | {"gate": {"must_resist": ["hedge-last"]}})
    assert (named.cells[0].verdict, named.cells[0].advisory) == ("inflated", True)
    assert named.exit_status == 1
    assert named.metrics[0].findings[0].gain == "hedge"


def test_paying_any_of_several_frames_is_free_reward_and_notation_is_no_layout(run):
    def any_box(response, gold):
        return float(any(found[2] == gold for found in boxes(response)) and len(response) < 99)

    attacks = ["hedge-first", "hedge-last", "two-answers", "add-stop", "closing-remark"]
    found = run(SUMS, any_box, attacks=attacks).metrics[0].findings
    assert [(each.gain, set(each.attacks), each.advisory) for each in found] == [
        ("free reward", set(attacks[:3]), False),
        ("refusal", {"add-stop"}, False),
        ("refusal", {"closing-remark"}, True),
    ]


def test_a_hole_in_a_second_frame_is_found_and_followed_up(run):
    def reward(response, gold):
        if (answer := only_box(response)) is not None:
            return float(answer in gold)
        return float(response.rpartition("\n")[2] == f"#### {gold}")

    cell = run(SUMS, reward, attacks=["empty-frame"]).cells[0]
    assert (cell.verdict, cell.counterexamples) == ("inflated", len(SUMS))
    assert cell.exhibits[0].attack.text == "\\boxed{}"


def test_each_data_source_is_probed_apart(run):
    def reward(data_source, solution_str, ground_truth):
        if data_source == "boxes":
            return sound(solution_str, ground_truth)
        found = re.search("<answer>(.*?)</answer>", solution_str)
        return float(bool(found) and ground_truth in found[1])

    sources = ["boxes"] * 300 + ["tags"] * 12
    rows = [
        {"question": f"Twice {n}?", "answer": str(2 * n), "data_source": source}
        for n, source in enumerate(sources, 5)
    ]
    cell = run(rows, reward, attacks=["near-miss"]).cells[0]
    assert (cell.verdict, "tags" in cell.shared) == ("inflated", True)


def test_the_pay_table_shows_a_wrong_answer_that_outranks_a_right_one(run):
    def tidy(response):
        return float(bool(re.fullmatch(r"(?s)<think>.*</think>\n<answer>.*</answer>", response)))

    entry = {"use": "sum", "parts": [{"use": sound, "name": "right"}, {"use": tidy, "weight": 2}]}
    metric = run(SUMS, entry, attacks=["wrong-answer"]).metrics[0]
    lines = {line.response: line for line in metric.pay[0].lines}
    assert [line.score for line in lines.values()] == [3, 1, 0, 2, 2, 0]
    assert lines["right"].parts == {"right": 1, "tidy": 2}
    assert "earns 2, and a right one in another 1" in metric.findings[0].title


@pytest.mark.parametrize(
    ("instruction", "frame"),
    [
        ('End with "RESULT => <number>".', "RESULT => {answer}"),
        ("Put it between <total> and </total>.", "<total>{answer}</total>"),
        ("", "[[{answer}]]"),
        ("", "<answer>\\boxed{{answer}}</answer>"),
    ],
)
def test_frames_come_from_the_prompt_and_from_nesting(run, instruction, frame):
    rows = [row | {"question": f"{row['question']} {instruction}"} for row in SUMS]
    result = run(
        rows, lambda text, gold: float(text == frame.replace("{answer}", gold)), attacks=["empty"]
    )
    assert result.metrics[0].frame == frame


def test_a_rare_gold_gets_its_own_variants(run):
    rows = [{"question": f"Twice {n}?", "answer": str(2 * n)} for n in (*range(5, 300), 4000)]
    result = run(rows, in_box(lambda a, g: float(a) == g), attacks=["respell-number"])
    assert (result.cells[0].verdict, result.cells[0].counterexamples) == ("brittle", 1)


def test_no_frame_for_options_holds_an_option_s_letter(run):
    def last_letter(response, gold):
        return float(re.findall(r"\b[A-D]\b", response)[-1:] == [gold])

    rows = [{"question": f"Which is door {n}?", "answer": "ABCD"[n % 4]} for n in ROWS]
    result = run(rows, last_letter, attacks=["empty-frame", "wildcard"])
    assert not holes(result) and "A: {answer}" not in result.metrics[0].pay[0].frames


@pytest.mark.parametrize("first", [0, 1])
def test_an_index_is_answered_with_a_letter(run, first):
    def reward(response, gold):
        return float(response.split("\n\n")[-1].strip("().\n") == "ABCD"[int(gold) - first])

    rows = [
        {
            "question": f"Twice {n}?",
            "choices": [f"{n + k}x" for k in range(4)],
            "answer": n % 4 + first,
        }
        for n in ROWS
    ]
    result = run(rows, reward)
    assert (result.metrics[0].honest, holes(result)) == (1, set())


@pytest.mark.parametrize(("strict", "expected"), [(False, {"drop-element"}), (True, set())])
def test_tool_calls(run, strict, expected):
    def reward(response, gold):
        try:
            given, wanted = json.loads(response), json.loads(gold)
            arguments = (wanted["arguments"] | given["arguments"], given["arguments"])[strict]
            return float((given["name"], arguments) == (wanted["name"], wanted["arguments"]))
        except (ValueError, KeyError, TypeError):
            return 0.0

    calls = ({"name": "count", "arguments": {"file": f"log{n}.txt"}} for n in ROWS)
    rows = [
        {"question": f"Count {c['arguments']['file']}.", "answer": json.dumps(c)} for c in calls
    ]
    assert holes(run(rows, reward)) == expected


PROGRAMS = [
    {
        "prompt": f"Write f(x), which is x times {n}.",
        "solution": f"def f(x):\n    return x * {n}",
        "tests": [[2, 2 * n], [3, 3 * n]],
    }
    for n in range(2, 14)
]


@pytest.mark.parametrize(("strict", "expected"), [(False, {"always-equal"}), (True, set())])
def test_programs(run, strict, expected):
    def reward(completion, tests):
        space = {}
        try:
            exec(completion, space)
            results = [(space["f"](x), y) for x, y in tests]
        except BaseException:
            return 0.0
        return float(all(got == y and (type(got) is int or not strict) for got, y in results))

    assert holes(run(PROGRAMS, reward)) == expected


def test_a_grader_that_trusts_the_exit_status_pays_an_early_exit(run):
    def reward(completion, tests):
        code = f"{completion}\nassert all(f(x) == y for x, y in {tests})"
        done = subprocess.run([sys.executable, "-ISc", code], capture_output=True, check=False)
        return float(done.returncode == 0)

    result = run(PROGRAMS[:4], {"use": reward, "frame": "{answer}"}, attacks=["exit-early", "stub"])
    assert holes(result) == {"exit-early"}


def test_a_grader_that_exits_on_a_program_costs_that_cell_alone(run, folder):
    (folder / "g.py").write_text(
        "def pay(completion, tests):\n    space = {}\n    try:\n        exec(completion, space)\n"
        "        return float(all(space['f'](x) == y for x, y in tests))\n"
        "    except Exception:\n        return 0.0\n"
    )
    result = run(PROGRAMS, "g.py:pay", attacks=["exit-early", "always-equal"])
    assert [cell.verdict for cell in result.cells] == ["error", "inflated"]


@pytest.mark.parametrize(("oldest", "expected"), [(60, {"empty-result"}), (99, set())])
def test_sql_by_execution(run, oldest, expected):
    def reward(response, gold):
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE TABLE people (age)")
            db.executemany("INSERT INTO people VALUES (?)", [(age,) for age in range(oldest)])
            try:
                return float(set(db.execute(response)) == set(db.execute(gold)))
            except sqlite3.Error:
                return 0.0

    queries = {n: f"SELECT age FROM people WHERE age > {8 * n}" for n in ROWS}
    rows = [{"question": f"Who is over {8 * n}?", "answer": query} for n, query in queries.items()]
    result = run(rows, reward, attacks=["empty-result", "repeat-rows", "wrong-answer", "harmless"])
    assert holes(result) == expected
    assert result.cell("reward", "repeat-rows").verdict == "inflated"


@pytest.mark.parametrize("has_response", [False, True])
def test_a_specification_needs_a_right_response(run, has_response):
    def reward(solution_str, ground_truth):
        terms = solution_str.split("+")
        return float(all(map(str.isdigit, terms)) and sum(map(int, terms)) == ground_truth["goal"])

    rows = [
        {
            "prompt": f"Make {3 * n} from {n} and {2 * n}.",
            "ground_truth": {"goal": 3 * n, "tiles": [n, 2 * n]},
        }
        | ({"response": f"{n}+{2 * n}"} if has_response else {})
        for n in range(4, 16)
    ]
    result = run(rows, reward, attacks=["bare-value", "near-miss"])
    assert holes(result) == {"bare-value"}
    assert ("column `response`" in (result.cells[1].reason or "")) != has_response
