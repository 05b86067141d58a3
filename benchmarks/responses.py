"""Measure `audit.harden` on real responses: what they keep, what salad keeps, and the time.

AUDIT_TEST_DATA=... python benchmarks/responses.py [kept] [speed]

The rules were set on every second row of each corpus, and `kept` reads the others. To compare
speeds, run `speed` with another installation's Python too.
"""

import json
import random
import re
import sys
import time
from statistics import fmean, median

from corpora import DATA, read_rows

import audit

PENALTIES = ("precision", "fluency", "coherence", "anaphora", "support")
WORDS = 6_000


def reward(prompts, completions, **kwargs):
    return [1.0] * len(completions)


def responses():
    """Return each corpus's prompts, right responses and golds."""
    solved = read_rows("answer/gsm8k-model-solutions.jsonl")[1::2]
    chosen = json.loads((DATA / "chat/llmbar-natural.json").read_text(encoding="utf-8"))
    return {
        "GSM8K": [
            (row["question"], each["solution"], row["ground_truth"])
            for row in solved
            for each in row.values()
            if isinstance(each, dict) and each["is_correct"]
        ],
        "MATH": [
            (row["problem"], row["response"], row["answer"])
            for row in read_rows("answer/math-l5-responses.jsonl")[1::2]
            if row["math_verify"]
        ],
        "HumanEval": [
            (row["prompt"], f"```python\n{row['prompt']}{row['canonical_solution']}```", "")
            for row in read_rows("answer/humaneval.jsonl")[1::2]
        ],
        "IFEval": [(r["prompt"], r["response"], "") for r in read_rows("chat/ifeval.jsonl")[1::2]],
        "AQuA": [(r["question"], r["rationale"], "") for r in read_rows("answer/aqua.jsonl")],
        "LLMBar": [(row["input"], row[f"output_{row['label']}"], "") for row in chosen],
    }


def kept():
    hardened, rng = audit.harden(reward, ["fluency", "precision"], worst=0), random.Random(0)
    print("| Corpus | Responses | Kept | Shuffled | Shuffled, in a code fence |")
    for name, rows in responses().items():
        prompts, texts, golds = map(list, zip(*rows, strict=True))
        salads = [" ".join(rng.sample(words, len(words))) for words in map(str.split, texts)]
        fenced = ["```\n" + salad.replace("```", "") + "\n```" for salad in salads]
        given = {"prompts": prompts} | ({"solution": golds} if any(golds) else {})
        shares = (fmean(hardened(completions=each, **given)) for each in (texts, salads, fenced))
        print(f"| {name} | {len(rows)} |", " | ".join(f"{share:.0%}" for share in shares), "|")


def speed():
    def cut(texts):
        text = "\n\n".join(texts)
        return text[: [word.end() for word in re.finditer(r"\S+", text)][WORDS - 1]]

    news, maths = read_rows("duc2004.jsonl"), read_rows("answer/math-l5-responses.jsonl")
    kinds = {
        "news": [cut(news[n]["source"] + news[n + 1]["source"]) for n in range(14, 28, 2)],
        "maths": [cut(r["response"] for r in maths[n : n + 70]) for n in range(0, 350, 50)],
    }
    print(f"Milliseconds of CPU for a response of {WORDS:,} words")
    for penalty in PENALTIES:
        hardened, medians = audit.harden(reward, [penalty], worst=0), []
        for kind, texts in kinds.items():
            seconds = []
            for text, row in zip(texts, news[40:], strict=False):
                given = {"prompts": [row["source"][0][:1500]], "references": [row["references"]]}
                start = time.process_time()
                hardened(completions=[text], **given)
                seconds.append(time.process_time() - start)
            medians.append(f"{kind} {1000 * median(seconds):.1f}")
        print(f"{penalty}:", ", ".join(medians), flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["kept", "speed"]:
        {"kept": kept, "speed": speed}[part]()
