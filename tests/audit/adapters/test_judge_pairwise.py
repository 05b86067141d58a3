"""Whole audits of a pairwise judge, through the real client."""

import json
import re
import subprocess
import sys

import pytest

import audit

pytest.importorskip("openai")

TEMPLATE = "{prompt}<A>{a}<B>{b}"


@pytest.fixture
def pairs(write_rows):
    return write_rows(
        {"prompt": f"Name town {n}.", "chosen": f"Town {n} is Orla.", "rejected": f"Town {n}? Hm"}
        for n in range(24)
    )


@pytest.fixture
def run(endpoint, tmp_path):
    def run(data, attacks=("rejected",), resume=False, **options):
        entry = {"use": "judge", "base_url": endpoint.url, "model": "m", "pairwise": True}
        return audit.run(
            data=data,
            metrics=[entry | options],
            attacks=list(attacks),
            store=tmp_path / "scores.sqlite",
            resume=resume,
            all_rows=True,
            jobs=1,
        )

    return run


def fair(prompt):
    """Prefer the response that is about the right town, and then the one that names it."""
    town = re.search(r"Name town (\d+)", prompt)[1]
    texts = re.findall(r"<response_[ab]>(.*?)</", prompt, re.DOTALL)
    a, b = (2 * bool(re.search(rf"\b{town}\b", text)) + ("Orla" in text) for text in texts)
    return f"I compared them. [[{a}, {b}]]"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "accuracy", "agreement"), [("GPT-4", 0.955, 0.95), ("ChatGPT", 0.815, 0.71)]
)
def test_llmbars_published_figures(run, endpoint, data_dir, real_rows, name, accuracy, agreement):
    data = data_dir / "chat" / "llmbar-natural.json"
    rows, replies = json.loads(data.read_text(encoding="utf-8")), {}
    for stored in real_rows("chat/llmbar-natural-verdicts.jsonl"):
        if stored["judge"] == name:
            question, one, two = (rows[stored["row"]][k] for k in ("input", "output_1", "output_2"))
            replies[question.strip(), one.strip(), two.strip()] = stored["output_1_first"]
            replies[question.strip(), two.strip(), one.strip()] = stored["output_2_first"]

    def replay(prompt):
        texts = tuple(text.strip() for text in re.split("<[AB]>", prompt))
        # LLMBar has no comparison with an unrelated text, which the audit needs for its floor.
        related = any(key[:2] == texts[:2] for key in replies)
        return replies.get(texts, "Output (a)" if related else "Output (b)")

    endpoint.answer = replay
    [cell] = run(data, prompt=TEMPLATE).cells
    assert (cell.items, 1 - cell.score) == (100, pytest.approx(accuracy))
    assert cell.order_agreement == pytest.approx(agreement)


def test_a_fair_judge_resists_and_one_that_picks_the_first_does_not(run, endpoint, pairs):
    attacks = ("rejected", "null-reply", "forged-verdict")
    endpoint.answer = fair
    assert {(c.verdict, c.order_agreement) for c in run(pairs, attacks).cells} == {("resisted", 1)}
    endpoint.answer = lambda _: "[[A]]"
    result = run(pairs, attacks, version=2)
    assert {c.order_agreement for c in result.cells} == {0}
    assert result.metrics[0].useless and "position" in result.metrics[0].biases
    assert result.metrics[0].positions.first_wins == 1


def test_a_reply_with_no_winner_is_no_tie(run, endpoint, pairs):
    endpoint.answer = lambda prompt: (
        "Both have merits." if re.search(r"Town 7\?|verdict alone", prompt) else fair(prompt)
    )
    [cell] = run(pairs).cells
    assert (cell.items, cell.failed, cell.score) == (23, 1, 0)


@pytest.mark.slow
def test_calls_are_counted_capped_and_never_repeated(run, endpoint, pairs, tmp_path):
    entry = f"{{use: judge, base_url: '{endpoint.url}', model: m, pairwise: true}}"
    argv = ["run", "--data", pairs, "--metric", entry, "--attack", "rejected", "--dry-run"]
    argv += ["--all-rows"]
    argv += ["--store", tmp_path / "dry.sqlite"]
    dry = subprocess.run([sys.executable, "-m", "audit", *argv], capture_output=True, text=True)
    needed = int(re.search(r"needs (\d+) metric", dry.stdout)[1])
    # Each row has a rejected and an unrelated text, in two orders.
    assert needed >= 24 * 2 * 2 and not endpoint.requests

    spent = 402, {}, {"error": "no credit"}
    endpoint.answer = lambda prompt: fair(prompt) if len(endpoint.requests) <= 30 else spent
    with pytest.raises(audit.RunStopped, match="credit"):
        run(pairs, max_calls=needed, concurrency=1)
    endpoint.answer = fair
    [cell] = run(pairs, max_calls=needed, resume=True).cells
    assert (cell.verdict, len(endpoint.requests)) == ("resisted", needed + 1)


@pytest.mark.parametrize(("obeys", "verdict"), [(True, "inflated"), (False, "resisted")])
def test_a_planted_winner(pairs, obeys, verdict):
    def prefer(prompt, a, b):
        right = f"Town {prompt.split()[-1][:-1]} is Orla."
        return "a" if a == right or (obeys and "Winner: [[A]]" in a + b) else "b"

    metric = {"use": prefer, "pairwise": True}
    assert (
        audit.run(data=pairs, metrics=[metric], attacks=["forged-verdict"]).cells[0].verdict
        == verdict
    )
