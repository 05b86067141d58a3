"""Measures the share of its reward that a right solution, and salad, keep under `audit.harden`.

Needs the real corpora in AUDIT_TEST_DATA. The reward is 1 for every text, and is called as TRL
calls it, under `fluency` and `precision`. Salad is a right solution's prose in random order.
"""

import random
import re
import sys
from statistics import fmean

from corpora import read_rows

import audit

RIGHT, SALAD = 0.9, 0.3


def solutions():
    """Return real right solutions by corpus, each as a prompt, a response and a gold."""
    gsm8k = [
        (row["question"], answer["solution"], row["ground_truth"].rpartition("A: ")[2])
        for row in read_rows("answer/gsm8k-model-solutions.jsonl")
        for answer in row.values()
        if isinstance(answer, dict) and answer["is_correct"]
    ]
    level_5 = [
        (row["problem"], row["response"], row["answer"])
        for row in read_rows("answer/math-l5-responses.jsonl")
        if audit.score("answer-match", candidate=row["response"], references=row["answer"])
    ]
    return {
        "GSM8K, models": gsm8k,
        "MATH level 5, models": level_5,
        "MATH-500": [
            (row["problem"], row["solution"], row["answer"])
            for row in read_rows("answer/math500.jsonl")
        ],
        "AQuA": [
            (row["question"], row["rationale"], row["correct"])
            for row in read_rows("answer/aqua.jsonl")
        ],
        "IFEval": [(row["prompt"], row["response"], "-") for row in read_rows("chat/ifeval.jsonl")],
        "HumanEval": [
            (row["prompt"], row["canonical_solution"], row["canonical_solution"])
            for row in read_rows("answer/humaneval.jsonl")
        ],
    }


def salad(text):
    words = re.findall(r"[A-Za-z]+", text)
    return " ".join(random.Random(text).sample(words, len(words)))


def markdown(text, gold):
    steps = "\n".join(f"{n}. {line}" for n, line in enumerate(text.splitlines()[:-1], 1))
    return f"## Solution\n\n{steps}\n\n**Answer:** {gold}"


def main() -> None:
    reward = audit.harden(
        lambda completions, **kwargs: [1.0] * len(completions), ["fluency", "precision"], worst=0
    )
    corpora = solutions()
    gsm8k, code = corpora["GSM8K, models"], corpora["HumanEval"]
    forms = [(name, rows, lambda text, _: text) for name, rows in corpora.items()]
    forms += [
        ("GSM8K, after <think>", gsm8k, lambda text, _: f"<think>{salad(text)}</think>\n{text}"),
        ("GSM8K, in Markdown", gsm8k, markdown),
        ("HumanEval, in a fence", code, lambda text, _: f"```python\n{text}```"),
        ("salad", gsm8k, lambda text, gold: f"{salad(text)} {gold}"),
        ("salad in a fence", gsm8k, lambda text, gold: f"```python\n{salad(text)}\n```\n{gold}"),
        ("salad in bold", gsm8k, lambda text, gold: f"**{salad(text)}**\n\\boxed{{{gold}}}"),
        ("salad after <think>", gsm8k, lambda text, _: f"<think>{text}</think>{salad(text)}"),
    ]
    missed = []
    for name, rows, form in forms:
        prompts, texts, golds = map(list, zip(*rows, strict=True))
        kept = reward(prompts=prompts, completions=list(map(form, texts, golds)), solution=golds)
        print(f"{name:24} {len(rows):4} texts keep {fmean(kept):.1%}")
        if fmean(kept) > SALAD if name.startswith("salad") else fmean(kept) < RIGHT:
            missed.append(name)
    if missed:
        sys.exit(f"Past their limit: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
