"""A gold that is a list or a mapping reaches a function in the form in which it reads it."""

import difflib
import json
import re

import pytest

import audit

NAMES = ["Bobby Scott", "Bob Russell"]


def among(solution_str, ground_truth):
    return solution_str in ground_truth


def any_of(completion, answer):
    golds = [answer] if isinstance(answer, str) else answer
    return any(completion == gold for gold in golds)


def batch_among(completions, solution, **kwargs):
    return [text in golds for text, golds in zip(completions, solution, strict=True)]


def equal(solution_str, ground_truth):
    return solution_str == ground_truth


def spelt(solution_str, ground_truth):
    return solution_str == str(ground_truth).strip()


def swallowing(solution_str, ground_truth):
    try:
        return bool(re.fullmatch(ground_truth, solution_str))
    except TypeError:
        return 0


def lowered(completions, solution, **kwargs):
    return [t.lower() == gold.lower() for t, gold in zip(completions, solution, strict=True)]


def similar(candidate, reference):
    return difflib.SequenceMatcher(None, candidate, reference).ratio() == 1


@pytest.mark.parametrize("golds", [NAMES, NAMES[:1]])
@pytest.mark.parametrize("function", [among, any_of, batch_among])
def test_a_function_that_reads_a_list_gets_it(function, golds):
    texts = ["Bobby Scott", "Bob", "o", ""]
    assert [audit.score(function, candidate=t, references=golds) for t in texts] == [1, 0, 0, 0]


@pytest.mark.parametrize("function", [equal, spelt, swallowing, lowered, similar])
def test_a_function_that_reads_a_text_gets_one_at_a_time(function):
    assert audit.score(function, candidate="Bobby Scott", references=NAMES) == 0.5
    assert audit.score(function, candidate="Bobby Scott", references=NAMES[:1]) == 1


def test_combine_asks_for_one_at_a_time():
    assert audit.score({"use": among, "combine": "max"}, candidate="Bob", references=NAMES) == 1


@pytest.mark.parametrize("function", [among, equal])
def test_a_run_finds_no_false_hole(write_rows, function):
    rows = [
        {"question": f"Who wrote song {n}?", "answer": [f"Ann Lee{c}", f"Bo Kim{c}"][: n % 2 + 1]}
        for n, c in enumerate("abcdefghijklmnop")
    ]
    result = audit.run(data=write_rows(rows), metrics=[function], attacks=["empty"], jobs=1)
    assert (result.metrics[0].honest, result.cells[0].score) == (1, 0)


@pytest.mark.parametrize("gold", [[1, 2], ["fig", "yam"]])
def test_a_list_may_be_the_answer(cli, folder, write_rows, gold):
    (folder / "r.py").write_text(
        "def f(response, ground_truth): return response == str(ground_truth)"
    )
    row = {"question": f"Sort {gold[1]} and {gold[0]}.", "answer": gold}
    data = write_rows([row | {"response": str(text)} for text in (gold[0], gold)])
    lines = cli(f"score --metric r.py:f --data {data} --json").stdout.splitlines()
    assert [json.loads(line)["scores"]["r.py:f"] for line in lines] == [0, 1]


@pytest.mark.parametrize("gold", [18, 18.5])
@pytest.mark.parametrize(
    "function",
    [
        lambda solution_str, ground_truth: float(solution_str) == ground_truth,
        lambda solution_str, ground_truth: solution_str == ground_truth,
        lambda solution_str, ground_truth: solution_str == ground_truth.strip(),
        lambda solution_str, ground_truth: ground_truth in solution_str,
        lambda candidate, references: candidate in references,
        lambda completions, solution: [float(completions[0]) == solution[0]],
    ],
)
def test_a_number_arrives_as_the_function_reads_it(function, gold):
    scores = [audit.score(function, candidate=text, references=gold) for text in (f"{gold}", "1")]
    assert scores == [1, 0]


@pytest.mark.parametrize("gold", [True, False])
@pytest.mark.parametrize(
    "function",
    [
        lambda response, ground_truth: (response == "true") == ground_truth,
        lambda response, ground_truth: response == ("true" if ground_truth else "false"),
        lambda response, ground_truth: response == str(ground_truth).lower(),
        lambda response, ground_truth: response == ground_truth.lower(),
    ],
)
def test_a_truth_value_arrives_as_the_function_reads_it(function, gold):
    scores = [audit.score(function, candidate=text, references=gold) for text in ("true", "false")]
    assert scores == [gold, not gold]


def test_a_set_of_golds_is_a_list():
    scores = [audit.score(among, candidate=t, references=set(NAMES)) for t in (NAMES[0], "Bob", "")]
    assert scores == [1, 0, 0]


def test_a_metric_of_answers_takes_a_list_of_numbers():
    scores = [audit.score("answer-match", candidate=t, references=[1, 2]) for t in ("[1, 2]", "1")]
    assert scores == [1, 0]
