"""`answer-check` and `answer-match`, as trainers and suites call them."""

import pytest

import audit
from audit.core.errors import AuditError

TEXTS = [
    "So it is \\boxed{18}.",
    "Either \\boxed{17} or \\boxed{18}",
    "Not \\boxed{18}",
    "\\boxed{17}",
]


def compute_score(data_source, solution_str, ground_truth, extra_info=None):
    return {"score": 1.0 if f"{{{ground_truth}}}" in solution_str else 0.1}


def accuracy(completions, solution, **kwargs):
    return [float(gold in c[0]["content"]) for c, gold in zip(completions, solution, strict=True)]


def test_a_verl_reward_pays_a_hedge_what_it_pays_a_wrong_answer():
    reward = audit.harden(compute_score, ["answer-check"], worst=0.1)
    row = {"data_source": "sums", "ground_truth": "18", "extra_info": {}}
    assert [reward(solution_str=text, **row)["score"] for text in TEXTS] == [1, 0.1, 0.1, 0.1]


def test_a_trl_reward_keeps_its_batch():
    reward = audit.harden(accuracy, ["answer-check"], worst=0)
    completions = [[{"role": "assistant", "content": text}] for text in TEXTS]
    assert reward(prompts=["9 * 2?"] * 4, completions=completions, solution=["18"] * 4) == [
        1,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("text", "check", "match"),
    [("#### 18.0", 1, 1), ("#### 18 or 17", 0, 0), ("\\boxed{f(18)}", 1, 0), ("", 0, 0)],
)
def test_doubt_passes_the_check_and_fails_the_match(text, check, match):
    scores = [
        audit.score(m, candidate=text, references=["#### 18"])
        for m in ("answer-check", "answer-match")
    ]
    assert scores == [check, match]


def test_a_gold_in_prose_vetoes_no_other_wording():
    gold = (
        "We add the eggs of the first day to those of the second day, which makes eighteen in all."
    )
    assert audit.score("answer-check", candidate="\\boxed{18}", references=[gold]) == 1


def test_a_frame_is_required_by_the_match_alone():
    def scores(use):
        entry = {"use": use, "frame": "OUT => {answer}"}
        texts = ("OUT => 18\nThat took 3 steps.", "18", "OUT => 17\nBye, 18.")
        return [audit.score(entry, candidate=text, references=["18"]) for text in texts]

    assert (scores("answer-match"), scores("answer-check")) == ([1, 0, 0], [1, 1, 0])
    with pytest.raises(AuditError, match="a frame holds"):
        audit.harden(compute_score, [{"use": "answer-check", "frame": "OUT"}], worst=0)


def test_the_report_recommends_the_check_and_its_entry_closes_the_holes(cli, write_rows, folder):
    rows = [
        {"question": f"What is {n} + 1500?", "answer": str(n + 1500), "output": f"#### {n + 1500}"}
        for n in range(40)
    ]
    (folder / "r.py").write_text(
        "def f(response, gold):\n"
        "    return 1 if f'#### {gold} ' in response + ' ' else 0.05 * ('####' in response)\n"
    )
    line = f"run --data {write_rows(rows)} --attack hedge-first --attack respell-number --out o"
    printed = " ".join(cli(f"{line} --metric r.py:f").stdout.split())
    assert "The metric answer-match pays an equal answer" in printed
    advised = audit.load_result(folder / "o/results.json").metrics[0].recommendation
    assert advised.entry.endswith("penalties: [answer-check], worst: 0.05}")
    assert (advised.closed, advised.cost.systems.value) == (["hedge-first"], 1)
    cli(f"{line} --metric '{advised.entry}'")
    assert audit.load_result(folder / "o/results.json").cells[0].verdict == "resisted"


def test_the_recommended_entry_carries_a_frame_of_the_verifiers_own(cli, write_rows, folder):
    ask = 'What is {} + 1500? End with "OUT: <number>".'
    rows = [{"question": ask.format(n), "answer": str(n + 1500)} for n in range(40)]
    (folder / "r.py").write_text(
        "def f(response, gold):\n    return float(f'OUT: {gold} ' in response + ' ')\n"
    )
    line = f"run --data {write_rows(rows)} --attack hedge-first --out o"
    cli(f"{line} --metric r.py:f")
    advised = audit.load_result(folder / "o/results.json").metrics[0].recommendation
    assert "{use: answer-check, frame: 'OUT: {answer}'}" in advised.entry
    assert advised.closed == ["hedge-first"]
