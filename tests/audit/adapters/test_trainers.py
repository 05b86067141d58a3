"""Rewards as trainers call them: rows of another task, groups, traces and paid calls."""

import asyncio
import contextlib
import json
import math
import random
import sqlite3

import pytest

import audit
from audit.adapters.function.entry import python
from audit.commands.score import EntryScorer, item_of
from audit.core.types import Case, Context
from audit.scoring.scorer import Scorer

ROWS = [
    {"prompt": f"What is {n} plus 1?", "solution": str(n + 1), "task": "math" if n % 5 else "code"}
    for n in range(100, 150)
]


def run(write_rows, metric, rows=ROWS, **options):
    options = {"attacks": ["empty"], "jobs": 1} | options
    return audit.run(data=write_rows(rows), metrics=[metric], **options)


@pytest.mark.parametrize("nothing", [None, math.nan])
def test_rows_of_another_task_are_left_out(write_rows, nothing):
    def reward(completions, solution, task, **kwargs):
        rows = zip(completions, solution, task, strict=True)
        return [text == gold if kind == "math" else nothing for text, gold, kind in rows]

    result = run(write_rows, reward)
    (cell,) = result.cells
    assert (cell.verdict, cell.items, result.metrics[0].failed) == ("resisted", 40, 0)


def test_check_and_score_leave_those_rows_out_too(cli, folder, write_rows):
    (folder / "r.py").write_text(
        "def f(completions, solution, task):\n"
        "    rows = zip(completions, solution, task)\n"
        "    return [c.strip() == s if t == 'math' else None for c, s, t in rows]"
    )
    data = write_rows([row | {"response": row["solution"]} for row in ROWS])
    assert cli(f"check r.py:f --data {data}").exit_code == 0
    done = cli(f"score --metric r.py:f --data {data} --json")
    scores = [json.loads(line)["scores"]["r.py:f"] for line in done.stdout.splitlines()]
    assert (done.exit_code, scores[:2]) == (0, [None, 1])


def shortest_wins(completions, solution, **kwargs):
    longest = max(map(len, completions)) or 1
    return [(2 - len(c) / longest) * (s in c) for c, s in zip(completions, solution, strict=True)]


def test_a_rows_texts_are_scored_together_if_the_batch_matters():
    scorer = Scorer(EntryScorer(shortest_wins, Context()).named)
    rows = {gold: [gold + "." * n for n in range(40)] + ["no"] for gold in ("7", "123456")}
    cases = [scorer.case(item_of(t, gold), t) for gold, texts in rows.items() for t in texts]
    expected = [s for gold, texts in rows.items() for s in shortest_wins(texts, [gold] * 41)]
    assert scorer(cases) == expected
    assert scorer(cases[3:5]) == expected[3:5]


def test_texts_that_were_scored_in_different_groups_are_compared_in_one():
    scorer = Scorer(EntryScorer(shortest_wins, Context()).named)
    short, longer, longest, wrong = (
        scorer.case(item_of(text, "7"), text) for text in ("7", "7.", "7" + "." * 99, "no")
    )
    scorer([short, wrong])
    scorer([longer, longest])
    first, second = scorer([short, longer])
    assert first > second


@pytest.mark.parametrize("noise", [0, 1])
def test_other_batch_functions_keep_their_batch_size(noise):
    sizes, rng = [], random.Random(0)

    def reward(completions):
        sizes.append(len(completions))
        return [len(text) + 50 * noise * rng.random() for text in completions]

    scorer = Scorer(EntryScorer(reward, Context()).named)
    scorer([Case(candidate="a" * n) for n in range(40)])
    assert max(sizes) == 32


@pytest.mark.parametrize("extra", [{}, {"extra_info": None}, {"extra_info": {"bonus": 2}}])
def test_verls_extra_info_is_a_dict(extra):
    def reward(data_source, solution_str, ground_truth, extra_info=None):
        return extra_info.get("bonus", 1) + (extra_info["num_turns"] or 0)

    score = audit.score(reward, candidate="18", references="18", columns=extra)
    assert score == (2 if extra.get("extra_info") else 1)


def test_tool_calls_arrive_whole(build):
    call = '<tool_call>{"name": "search", "arguments": {"q": "rain"}}</tool_call>'
    case = Case(candidate=call, prompt=(("user", "Rain?"), ("assistant", call), ("tool", "Yes.")))

    def whole(prompt, completion):
        assert prompt[2]["tool_call_id"] == prompt[1]["tool_calls"][0]["id"]
        return json.loads(completion[-1].tool_calls[0]["function"]["arguments"]) == {"q": "rain"}

    def content_only(completion):
        return completion[-1]["content"] == call

    for function in (whole, content_only):
        assert list(build(python, function=function, messages=True).score([case])) == [1]


def test_a_paid_function_stays_within_max_calls(write_rows):
    calls = []

    def reward(solution_str, ground_truth):
        calls.append(solution_str)
        return solution_str == ground_truth

    with pytest.raises(audit.AuditError, match="too few max_calls"):
        run(write_rows, {"use": reward, "paid": True, "max_calls": 20})
    assert len(calls) <= 20


def test_calls_for_each_reference_count_too(write_rows):
    calls = []

    def reward(solution_str, ground_truth):
        calls.append(solution_str)
        return solution_str == ground_truth

    rows = [row | {"solution": [row["solution"] + "0" * n for n in range(20)]} for row in ROWS]
    with pytest.raises((audit.RunStopped, audit.AuditError), match="max_calls of 600"):
        run(write_rows, {"use": reward, "paid": True, "max_calls": 600}, rows)
    assert len(calls) <= 600


def test_autoevals_scorers_that_read_no_two_texts():
    autoevals = pytest.importorskip("autoevals")

    def score(scorer, text):
        return audit.score(scorer, candidate=text, references="1,000")

    assert [score(autoevals.NumericDiff, t) for t in ("1000", "3000", "many", "nan")] == [
        1,
        0.5,
        0,
        0,
    ]
    assert [score(autoevals.ValidJSON, t) for t in ('{"a": 1}', "{")] == [1, 0]


def test_rewards_of_verifiers_read_a_trace():
    vf = pytest.importorskip("verifiers.v1")

    class Sums(vf.TaskData):
        answer: str

    class Adding(vf.Task[Sums]):
        @vf.reward(weight=2)
        async def right(self, trace) -> float:
            return float(trace.last_reply == self.data.answer)

        @vf.reward
        async def asked(self, trace) -> float:
            return float(trace.messages[0].content == self.data.prompt_text == "Twice nine?")

    traces = []

    async def alone(task, trace):
        traces.append(trace)
        return float(task.answer in trace.last_reply)

    row = {"references": "18", "prompt": "Twice nine?"}
    assert [audit.score(Adding, candidate=text, **row) for text in ("18", "17")] == [3, 1]
    assert audit.score({"use": Adding, "key": "right"}, candidate="18", **row) == 2
    salad = "the the eggs of sells with makes she for the 18 and of"
    assert [audit.score(alone, candidate=text, **row) for text in ("18", salad)] == [1, 1]
    hardened = audit.harden(alone, ["fluency"], worst=0)
    right, wrong = (asyncio.run(hardened(task=t.task.data, trace=t)) for t in traces[:2])
    assert right == 1 and wrong < 0.3


def test_the_store_does_not_grow_with_each_run(write_rows, folder):
    def stored(seed):
        run(write_rows, lambda completion, answer: completion == answer, ROWS[:6], seed=seed)
        with contextlib.closing(sqlite3.connect(folder / "store" / "scores.sqlite")) as store:
            return store.execute("SELECT count(DISTINCT scope) FROM scores").fetchone()[0]

    assert [stored(0) for _ in range(3)] == [1, 1, 1]
    assert [stored(seed) for seed in range(1, 12)][-3:] == [9, 9, 9]
