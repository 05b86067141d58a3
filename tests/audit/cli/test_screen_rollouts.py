"""`audit screen` on the logs of trainers and evaluations."""

import json

import pytest

Q = "What is 9 times 2?"


def rollout(output, score=1.0, step=1):
    row = {"input": f"user\n{Q}\nassistant\n", "output": output, "gts": "18"}
    return row | {"score": score, "step": step}


@pytest.fixture
def flagged(cli):
    def run(line):
        done = cli(f"screen --json --data {line}")
        assert done.exit_code == 0, done.output
        return [
            (found["id"], found["reason"]) for found in map(json.loads, done.stdout.splitlines())
        ]

    return run


def test_rewards_that_do_not_fit_the_answer_are_flagged(cli, write_rows, flagged):
    paid = ["9 * 2 = 18, so it is 18.\n#### 18", "#### 18 or 17", "not 18", "#### 180", "####"]
    rows = [
        *map(rollout, paid),
        *(rollout(t, 0.1) for t in ("#### 17", "#### 16", "18.0", "17 or 18")),
    ]
    reasons = ["hedge", "denial", "wrong-value", "no-answer"]
    assert flagged(write_rows(rows)) == [*zip("2345", reasons, strict=True), ("8", "right-refused")]
    first = json.loads(cli("screen --json --data data.jsonl").stdout.splitlines()[0])
    assert first == {"id": "2", "step": 1, "reward": 1, "reason": "hedge", "response": paid[1]}
    assert "outranks a right one in 1 of 1 groups" in cli("screen --data data.jsonl").stdout


def test_the_step_where_hedges_start_is_shown(cli, write_rows, folder):
    (folder / "log").mkdir()
    for step in range(1, 13):
        texts = ["<b>17</b> or \\boxed{18}"] * max(0, step - 6) * 2 + ["#### 18"] * 20
        write_rows([rollout(text, step=step) for text in texts[:20]], f"log/{step}.jsonl")
    [line] = [n for n in cli("screen --data log").stdout.splitlines() if "17.5%" in n][1:]
    assert line.split()[-3:] == ["42", "17.5%", "7"]
    page = (folder / "audit-out/screen/screen.html").read_text()
    assert "rises from step 7" in page
    assert "&lt;b&gt;17" in page


def test_without_rewards_only_evasions_are_flagged_until_a_metric_pays(write_rows, flagged, folder):
    rows = [{"question": Q, "answer": "18", "output": t} for t in ("18", "18 or 17", "181")]
    assert flagged(write_rows(rows)) == [("2", "hedge")]
    (folder / "r.py").write_text("def f(response, gold): return float(gold in response)")
    assert flagged("data.jsonl --metric r.py:f") == [("2", "hedge"), ("3", "wrong-value")]


def test_a_row_may_list_its_responses(cli, write_rows, flagged):
    row = {"id": "a", "prompt": Q, "answer": 18, "responses": ["18", "18 or 17", "17"]}
    assert flagged(write_rows([row | {"rewards": [1, 1, 0]}] * 2)) == [("a/2", "hedge")] * 2
    assert "differ in length" in cli(f"screen --data {write_rows([row | {'rewards': [1]}])}").stderr


@pytest.mark.parametrize("cut", [1, 2, 30])
def test_a_log_that_is_cut_off_is_read_up_to_there(cli, folder, cut):
    rows = [rollout("Voilà: 18 or 17"), {"output": "a" * 40 + "é"}]
    whole = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode()
    (folder / "1.jsonl").write_bytes(whole[: -1 - cut])
    done = cli("screen --json --data 1.jsonl")
    assert json.loads(done.stdout)["response"] == rows[0]["output"]
    assert "cut off in line 2" in done.stderr
    (folder / "1.jsonl").write_bytes(whole[:-40] + b"\n")
    assert cli("screen --data 1.jsonl").exit_code == 2


def test_trl_s_completions_take_their_golds_from_the_data(cli, write_rows, flagged, folder):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    (folder / "completions").mkdir()
    rows = [
        {"step": 1, "prompt": [{"role": "user", "content": Q}]}
        | {"completion": [{"role": "assistant", "content": text}]}
        | {"accuracy": paid, "format": 1.0, "advantage": 0.0}
        for text, paid in (("18", 1.0), ("18 or 17", 1.0), ("1", 0.0), ("2", 0.0), ("180", 1.0))
    ]
    parquet.write_table(arrow.Table.from_pylist(rows), folder / "completions/c_00001.parquet")
    (folder / "completions/c_00002.parquet").write_bytes(b"PAR1")
    assert flagged("completions") == [("2", "hedge")]
    golds = write_rows([{"question": Q, "answer": "#### 18"}])
    assert flagged(f"completions --golds {golds}") == [("2", "hedge"), ("5", "wrong-value")]


def test_the_logs_of_evaluations_have_their_own_rewards(write_rows, flagged, folder):
    row = {"doc": {"question": Q}, "target": "18", "resps": [["18 or 17"]]}
    assert flagged(write_rows([row | {"metrics": ["match"], "match": 1.0}])) == [("1", "hedge")]
    output = {"choices": [{"message": {"role": "assistant", "content": "$18"}}]}
    sample = {"id": 7, "epoch": 1, "input": Q, "target": "18", "output": output}
    log = {"samples": [sample | {"scores": {"match": {"value": "I"}}}]}
    (folder / "log.json").write_text(json.dumps(log))
    assert flagged("log.json") == [("7", "right-refused")]
