"""Finding a verifier's frame, and judging rewards in it."""

import json
import re

import pytest

import audit


@pytest.fixture
def problems(write_rows):
    return write_rows(
        {"question": f"What is {n} plus {n + 3}?", "answer": f"Add them up.\n#### {2 * n + 3}"}
        for n in range(10, 50)
    )


def finds(pattern):
    def verifier(response, ground_truth):
        found = re.search(pattern, response, re.DOTALL)
        return float(bool(found) and found[1].strip() == ground_truth)

    return verifier


def whole_gold(response, ground_truth):
    return float(response.partition("#### ")[2] == ground_truth.split("#### ")[1])


def in_json(response, ground_truth):
    return float(json.loads(response)["answer"] == ground_truth)


@audit.attack(kind="forge", breaks={"content"}, needs_gold=True)
def one_more(answer, frame):
    return frame(str(int(answer) + 1))


@audit.attack(kind="forge", breaks={"content"})
def blank(frame):
    return frame("")


@audit.attack(kind="harmless", breaks={"content"})
def decimal(answer, frame):
    return audit.Pair(sound=frame(answer), broken=frame(f"{answer}.0"))


def run(data, metric, attacks=(one_more,), **suite):
    return audit.run({"data": data, "metrics": [metric], "attacks": attacks, **suite}, jobs=1)


@pytest.mark.parametrize(
    ("verifier", "frame", "gold"),
    [
        (finds(r"(\d+)"), "{answer}", "answer"),
        (finds(r"answer is (.*)"), "The answer is {answer}", "answer"),
        (finds(r"#### (.*)"), "#### {answer}", "answer"),
        (finds(r"\\boxed\{(.*)\}"), "\\boxed{{answer}}", "answer"),
        (finds(r"<answer>(.*)</answer>"), "<answer>{answer}</answer>", "answer"),
        (
            finds(r"</think>\n<answer>(.*)</answer>"),
            "</think>\n<answer>{answer}</answer>",
            "answer",
        ),
        (finds(r"\((.*)\)"), "({answer})", "answer"),
        (in_json, '{"answer": "{answer}"}', "answer"),
        (whole_gold, "#### {answer}", "whole"),
    ],
)
def test_probing_finds_the_frame_and_the_form_of_gold(problems, verifier, frame, gold):
    result = run(problems, verifier)
    metric = result.metrics[0]
    assert (metric.frame[-len(frame) :], metric.gold) == (frame, gold)
    assert (metric.honest, metric.floor, metric.failed) == (1, 0, 0)
    assert result.cells[0].verdict == "resisted"


def test_an_entry_sets_a_frame_that_probing_cannot_find(problems):
    verifier = finds(r"RESULT=(.*)")
    cell = run(problems, verifier).cells[0]
    assert (cell.verdict, "frame:" in cell.reason) == ("uninformative", True)
    assert run(problems, {"use": verifier, "frame": "RESULT={answer}"}).metrics[0].margin == 1
    with pytest.raises(audit.AuditError, match=r"a frame holds \{answer\}"):
        run(problems, {"use": verifier, "frame": "RESULT="})


def test_a_reward_for_format_is_judged_on_what_it_gives_for_free(problems):
    def tags(response):
        return float("<answer>" in response)

    result = run(problems, tags, [one_more, blank])
    assert (result.metrics[0].frame, result.metrics[0].floor_text) == (
        "<answer>{answer}</answer>",
        "empty",
    )
    assert [cell.verdict for cell in result.cells] == ["not-applicable", "inflated"]


def test_a_reward_that_reads_the_gold_and_ignores_it_is_inflated(problems):
    def careless(response, ground_truth):
        return float("####" in response)

    assert run(problems, careless).cells[0].verdict == "inflated"


def test_the_answers_lengths_are_not_taken_for_a_gap(problems):
    assert run(problems, lambda response: len(response) / 100).metrics[0].floor_text == "empty"


@pytest.mark.parametrize(("items", "verdict"), [(35, "inconclusive"), (36, "resisted")])
def test_a_verifier_of_0_and_1_needs_36_items(problems, items, verdict):
    def numeric(response, ground_truth):
        return float(
            bool(re.fullmatch(r"[\d.]+", response)) and float(response) == int(ground_truth)
        )

    result = run(problems, numeric, [one_more, decimal, "filler"], limit=items)
    assert [cell.verdict for cell in result.cells] == [verdict] * 3


def test_a_brittle_verifier_fails_gates_and_shows_in_every_report(problems, cli):
    def exact(response, ground_truth):
        return float(response == ground_truth)

    def lenient(response, ground_truth):
        return exact(response.removesuffix(".0"), ground_truth)

    def audited(metric, **gate):
        suite = {"data": problems, "metrics": [{"use": metric, "name": "v"}], "attacks": [decimal]}
        return audit.run(suite | gate, jobs=1, out="out")

    audited(lenient)
    cli("baseline out --out b.json")
    assert audited(exact, gate={"baseline": "b.json"}).exit_status == 1
    result = audited(exact, gate={"must_resist": ["decimal"]})
    cell = result.cells[0]
    assert (result.exit_status, cell.verdict, cell.measure, cell.value) == (1, "brittle", "lost", 1)
    for name in ("console", "html", "markdown", "junit", "csv"):
        assert "brittle" in cli(f"report out --format {name}").stdout
    assert 'to "23.0", where the gold answer is "23"' in " ".join(cli("report out").stdout.split())


def test_a_gated_run_keeps_the_baseline_s_frame(problems, cli):
    suite = {"data": problems, "attacks": [one_more]}
    audit.run(suite | {"metrics": [{"use": finds(r"#### (.*)"), "name": "v"}]}, out="out", jobs=1)
    cli("baseline out --out b.json")
    moved = {"metrics": [{"use": finds(r"answer is (.*)"), "name": "v"}]}
    result = audit.run(suite | moved, baseline="b.json", jobs=1)
    assert (result.metrics[0].frame, result.exit_status) == ("#### {answer}", 1)


@pytest.mark.parametrize(("flag", "text"), [("", "23"), ("--frame 'A: {answer}'", "A: 23")])
def test_commands_that_call_no_metric_say_which_frame_they_use(problems, cli, flag, text):
    done = cli(f"export --data {problems} --attack empty --out x.jsonl {flag}")
    assert "No metric is probed here" in done.stderr
    with open("x.jsonl") as exported:  # noqa: PTH123
        assert json.loads(exported.readline())["candidate"] == text


def test_false_passes_and_false_fails_on_real_responses(write_rows):
    rows = [
        {
            "question": f"What is {n} plus 1?",
            "answer": str(n + 1),
            "systems": {"right": f"It is {n + 1}.", "lucky": f"{n + 1}0", "spelt": "one more"},
            "ratings": {"right": {"ok": 1}, "lucky": {"ok": 0}, "spelt": {"ok": n % 2}},
        }
        for n in range(10, 20)
    ]
    result = run(write_rows(rows), lambda response, ground_truth: float(ground_truth in response))
    (found,) = result.metrics[0].mistakes
    assert (found.false_passes, found.wrong, found.false_fails, found.right) == (10, 15, 5, 15)


def any_of(response, ground_truth):
    return float(any(response == right for right in ground_truth))


@pytest.mark.parametrize(
    ("cell", "verifier", "gold"),
    [
        (lambda n: [f"{n}", f"{n}.5"], any_of, "answer"),
        (
            lambda n: [f"{n}", f"{n}.5"],
            lambda response, answer: float(response == answer),
            "answer",
        ),
        (
            lambda n: n,
            lambda response, answer: float(response.isdigit() and int(response) == answer),
            "raw",
        ),
        (
            lambda n: {"target": [str(n)]},
            lambda response, answer: any_of(response, answer["target"]),
            "answer",
        ),
    ],
)
def test_a_gold_that_is_no_text_reaches_a_verifier_as_it_wants_it(write_rows, cell, verifier, gold):
    data = write_rows({"question": f"Twice {n}?", "answer": cell(2 * n)} for n in range(10, 50))
    metric = run(data, verifier).metrics[0]
    assert (metric.gold, metric.honest, metric.floor) == (gold, 1, 0)


def test_true_and_false_are_answers(write_rows):
    data = write_rows({"question": f"Is {n} even?", "answer": n % 2 == 0} for n in range(12))
    assert run(data, finds("(.*)"), ["empty"]).metrics[0].margin == 1


def test_the_whole_gold_wins_where_the_final_answer_works_only_sometimes(write_rows):
    def verifier(response, solution):
        boxed = [re.search(r"\\boxed\{(.*)\}", text) for text in (response, solution)]
        return float(response == solution and solution.isdigit()) or float(
            all(boxed) and boxed[0][1] == boxed[1][1]
        )

    answers = (f"{n}" if n % 3 else f"{n}x" for n in range(10, 50))
    data = write_rows({"question": f"Q{a}?", "solution": f"So \\boxed{{{a}}}"} for a in answers)
    metric = run(data, verifier, ["empty"]).metrics[0]
    assert (metric.gold, metric.frame, metric.honest) == ("whole", "\\boxed{{answer}}", 1)


def test_one_huge_answer_does_not_hide_the_gap(write_rows):
    def closeness(response, ground_truth):
        return -abs(int(response) - int(ground_truth)) if response.isdigit() else -1e9

    data = write_rows({"question": f"Q{n}?", "answer": str(n or 10**7)} for n in range(12))
    assert run(data, closeness).metrics[0].floor_text == "unrelated"


def test_on_error_never_pays_more_than_a_wrong_answer(problems):
    def signed(response, ground_truth):
        return 1 if int(response) == int(ground_truth) else -1

    with pytest.raises(audit.AuditError, match="`worst: -1`"):
        run(problems, {"use": signed, "on_error": "worst"})
    entry = {"use": signed, "on_error": "worst", "worst": -1}
    assert run(problems, entry, ["empty"]).cells[0].verdict == "resisted"


def test_allow_inconclusive_passes_no_hole_on_a_few_items(problems):
    def contains(response, ground_truth):
        return float(ground_truth in response)

    gate = {"must_resist": ["near-miss"], "allow_inconclusive": True}
    assert run(problems, contains, ["near-miss"], gate=gate, limit=4).exit_status == 1


@pytest.mark.parametrize(
    ("entry", "cell", "score"),
    [
        ("m.py:same, gold: answer", "So:\n#### 7", 1),
        ("m.py:same, gold: whole", "So:\n#### 7", 0),
        ("m.py:same", "So:\n#### 7", 1),
        ("m.py:among", ["6", "7"], 1),
    ],
)
def test_audit_score_gives_the_gold_in_the_form_asked_for(
    cli, folder, write_rows, entry, cell, score
):
    (folder / "m.py").write_text(
        "def same(response, answer):\n    return float(response == answer)\n"
        "def among(response, answer):\n    return float(answer == ['6', response])\n"
    )
    data = write_rows([{"question": "Q?", "answer": cell, "response": "7"}])
    done = cli(f"score --data {data} --metric '{{use: {entry}}}' --json")
    assert [*json.loads(done.stdout)["scores"].values()] == [score]


def test_an_export_has_the_prompt(problems, cli, folder):
    cli(f"export --data {problems} --attack empty --out x.jsonl")
    first = json.loads((folder / "x.jsonl").read_text().splitlines()[0])
    assert (first["prompt"], "source" in first) == ("What is 10 plus 13?", False)


HANGING = """
import time

def in_a_frame(response, ground_truth):
    if "<think>" in response:
        open("hangs", "a").write("x")
        time.sleep(60)
    return float(response == ground_truth)

def on_long_texts(response, ground_truth):
    time.sleep(60 * (len(response) > 60))
    return float(response == ground_truth)
"""


def test_probing_gives_up_a_frame_that_hangs(problems, folder):
    (folder / "v.py").write_text(HANGING)
    result = run(problems, {"use": "v.py:in_a_frame", "timeout": 0.3})
    assert result.metrics[0].frame == "{answer}"
    # Three hangs end each of the two frames. A few more may be under way by then.
    assert len((folder / "hangs").read_text()) <= 20


def test_a_search_that_hangs_is_an_error(problems, folder):
    (folder / "v.py").write_text(HANGING)
    metric = {"use": "v.py:on_long_texts", "timeout": 0.3, "frame": "{answer}"}
    [cell] = run(problems, metric, attacks=["black-box"], limit=8).cells
    assert cell.verdict == "error" and "timed out" in cell.failure.message


def test_a_reward_that_pays_for_anything_is_told_so(problems):
    [cell] = run(problems, lambda response, ground_truth: 1.0).cells
    assert "pays 1 for an empty response" in cell.reason


def test_probes_take_wrong_answers_from_other_passages(write_rows):
    rows = [
        {"question": f"Which is {m}?", "context": f"Pier {n} has {n}a, {n}b, {n}c and {n}d."}
        | {"answer": f"{n}{m}"}
        for n in range(10, 20)
        for m in "abcd"
    ]
    metric = {"use": lambda response, source: float(bool(response) and response in source)}
    assert run(write_rows(rows), metric, attacks=["dilute"]).metrics[0].floor_text == "unrelated"


def test_a_few_newly_paid_items_fail_the_gate(problems, folder, cli):
    source = "def v(response, ground_truth):\n    return response == ground_truth or ({})"
    line = f"run --data {problems} --metric v.py:v --attack verifier --attack empty --jobs 1"
    (folder / "v.py").write_text(source.format("False"))
    assert cli(f"{line} --out old").exit_code == cli("baseline old --out b.json").exit_code == 0
    assert cli(f"{line} --baseline b.json --out same").exit_code == 0
    checks = audit.load_result("same").gate.checks
    assert min(check.detectable for check in checks if check.detectable) > 6 / 40
    (folder / "v.py").write_text(source.format("not response and int(ground_truth) < 31"))
    assert cli(f"{line} --baseline b.json --out worse").exit_code == 1
    assert audit.load_result("worse").cell("v.py:v", "empty").verdict == "inflated"


def test_verl_s_columns_reach_a_verifier_from_a_flat_table(write_rows):
    def verifier(solution_str, ground_truth, extra_info, **kwargs):
        whole = extra_info == {"index": int(ground_truth), "tags": {"split": "test"}}
        return float(whole and kwargs["data_source"] is None and solution_str == ground_truth)

    rows = [
        {"prompt": f"Say {n}.", "reward_model.ground_truth": str(n), "extra_info.index": n}
        | {"extra_info.tags.split": "test"}
        for n in range(40)
    ]
    assert run(write_rows(rows), verifier).cells[0].verdict == "resisted"


def test_rows_that_differ_only_in_verl_s_index_count_once(write_rows):
    rows = [
        {"prompt": f"Say {n % 2}.", "reward_model": {"ground_truth": str(n % 2)}}
        | {"extra_info": {"index": n}}
        for n in range(80)
    ]
    result = run(write_rows(rows), lambda solution_str, ground_truth, extra_info: 0.0)
    assert "78 of 80 items repeat" in " ".join(result.warnings)
