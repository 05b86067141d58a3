"""Data sets with right answers, and the logs of tools that grade them."""

import json

import pytest

Q = "What is 3 times 7?"
ASKED = (("user", Q),)


@pytest.mark.parametrize(
    ("row", "gold", "extra"),
    [
        ({"question": Q, "options": ["A)21", "B)24"], "correct": "A"}, "A", {"options"}),
        ({"question": Q, "choices": ["24", "21"], "answer": 1}, "1", {"choices"}),
        ({"question": Q, "choices": ["24", "21"], "label": 1}, "1", {"choices"}),
        ({"question": Q, "choices": {"text": ["21"]}, "answerKey": "A"}, "A", {"choices"}),
        (
            {"prompt": Q, "canonical_solution": "  return 21\n", "test": ""},
            "  return 21\n",
            {"test"},
        ),
        ({"text": Q, "code": "f = 21", "test_list": ["assert f"]}, "f = 21", {"test_list"}),
        ({"db_id": "a", "question": Q, "query": "SELECT 21"}, "SELECT 21", {"db_id"}),
        ({"input": f"user\n{Q}\nassistant\n", "output": "21", "gts": "21"}, "21", set()),
    ],
)
def test_the_gold_is_found(row, gold, extra, write, read):
    [item] = read(write("d.jsonl", [row]), task="answer")
    assert (item.prompt, item.references, set(item.extra)) == (ASKED, (gold,), extra)


@pytest.mark.parametrize(
    "gold", [{"goal": 21, "tiles": [3, 7]}, [3, 7], [[1, 2], [2, 1]], [{"name": "times"}]]
)
def test_a_structure_is_one_gold(gold, write, read):
    [item] = read(write("d.jsonl", [{"prompt": Q, "reward_model": {"ground_truth": gold}}]))
    assert item.references == (json.dumps(gold),) == (item.raw_gold,)


def test_a_mapping_of_summaries_is_still_refused(write, refusal):
    row = {"article": "Rain fell all week on the town.", "summary": {"a": "Rain.", "b": "Wet."}}
    assert "'summary.KEY'" in refusal(write("d.jsonl", [row]))


@pytest.mark.parametrize("listed", [False, True])
def test_likelihoods_give_the_choice_that_was_made(listed, write, read):
    requests = [[Q, " A"], [Q, " B"]]
    named = {f"gen_args_{n}": {"arg_0": q, "arg_1": a} for n, (q, a) in enumerate(requests)}
    row = {"doc": {"question": Q, "choices": ["21", "24"]}, "target": "0"}
    row["arguments"] = requests if listed else named
    row["resps"] = [[["-4.5", "False"]], [["-0.5", "True"]]]
    [item] = read(write("d.jsonl", [row]))
    assert (item.references, item.candidate, item.extra["choices"]) == (("A",), "B", ["21", "24"])


def test_an_inspect_log_has_a_row_for_each_epoch(write, read):
    reply = {"role": "assistant", "content": [{"type": "text", "text": "21"}]}
    sample = {"id": 1, "epoch": 1, "input": Q, "target": "21", "events": [{}]}
    sample["messages"] = [{"role": "user", "content": f"{Q} Be brief."}, reply]
    sample["output"] = {"choices": [{"message": reply}]}
    failed = sample | {"epoch": 2, "output": {"choices": []}, "messages": []}
    corpus = read(write("log.json", json.dumps({"version": 2, "samples": [sample, failed]})))
    assert [(item.id, item.prompt[0][1], item.candidate) for item in corpus] == [
        ("1", f"{Q} Be brief.", "21"),
        ("1, epoch 2", Q, None),
    ]


def test_a_binary_inspect_log_names_its_converter(write, refusal):
    assert "inspect log convert --to json" in refusal(write("logs/a.eval", b"PK\x03\x04"))
    assert "inspect log convert --to json" in refusal("logs")


@pytest.mark.parametrize("name", ["aqua.jsonl", "math500.jsonl", "humaneval.jsonl"])
def test_published_golds(name, data_dir, real_rows, read):
    rows = real_rows(f"answer/{name}")
    golds = [r.get("correct") or r.get("answer") or r["canonical_solution"] for r in rows]
    assert [item.references for item in read(data_dir / "answer" / name)] == [(g,) for g in golds]


@pytest.mark.parametrize(
    ("gold", "count"),
    [("['ant', 'bee', 'cow']", 1), ("['bee', 'bee', 'cow']", 3), ("['a', 'an', 'one']", 3)],
)
def test_a_spelt_list_of_the_prompt_s_items_is_one_answer(gold, count, write, read):
    [item] = read(write("d.jsonl", [{"question": "Sort cow, ant, bee.", "answer": gold}]))
    assert len(item.references) == count
