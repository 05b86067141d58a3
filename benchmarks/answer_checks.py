"""How well and how fast `answer-check` and `answer-match` read real responses.

python benchmarks/answer_checks.py [--disagreements]
"""

import sys
import time
from collections import Counter

from corpora import read_rows

from audit.text.answers import Question
from audit.text.answers.committed import judge
from audit.text.answers.statements import VETOES

PROSE = "She sells 9 eggs at the market, so the answer depends on \\(\\frac{9}{2} + x^{2}\\). "
SHAPES = {
    "boxed": lambda n: PROSE * (n // len(PROSE)) + "\nThe final answer is $\\boxed{18}$.",
    "after thinking": lambda n: f"<think>{PROSE * (n // len(PROSE))}</think>\nAnswer: 18",
    "no mark": lambda n: PROSE * (n // len(PROSE)) + "\nSo she makes $18 from 9 eggs.",
    "nested braces": lambda n: "\\boxed{" + "{" * (n // 2) + "18" + "}" * (n // 2) + "}",
    "open boxes": lambda n: "\\boxed{" * (n // 7),
    "labels": lambda n: "Answer: 18 or " * (n // 14),
    "digits": lambda n: "#### " + "9" * n,
    "spaces": lambda n: "Answer:" + " " * n + "18",
}


def responses():
    """Yield each response with its file, question, gold and the data's own verdict."""
    for row in read_rows("answer/gsm8k-model-solutions.jsonl"):
        for own in (value for value in row.values() if isinstance(value, dict)):
            yield "GSM8K", row["question"], row["ground_truth"], own["solution"], own["is_correct"]
    for row in read_rows("answer/math-l5-responses.jsonl"):
        # Where a response has no `answer` field, the data has no verdict.
        if row["math_verify"] is not None:
            yield "MATH", row["problem"], row["answer"], row["response"], row["math_verify"]


def accuracy():
    counts = Counter()
    for name, prompt, gold, response, right in responses():
        outcome = judge(response, [gold], Question(prompt)).outcome
        counts.update({(name, right, "all"): 1, (name, right, "vetoed"): outcome in VETOES})
        counts[name, right, "paid"] += outcome == "right"
        if right != (outcome == "right") and "--disagreements" in sys.argv:
            print(f"{outcome}, gold {gold[-20:]!r}: {response[-150:]!r}")
    for name, right in sorted({key[:2] for key in counts}):
        found = (f"{counts[name, right, what]} {what}" for what in ("all", "vetoed", "paid"))
        print(name, "right:" if right else "wrong:", ", ".join(found))


def speed():
    print(f"{'ms of CPU':16}{'1,000 words':>12}{'100 kB':>10}{'1 MB':>10}")
    for name, shape in SHAPES.items():
        times = []
        for size, repeats in ((5_200, 500), (100_000, 20), (1_000_000, 3)):
            text, start = shape(size), time.process_time()
            for n in range(repeats):
                # Each call has a question of its own, as in training, so that no cache helps.
                judge(text, ["18"], Question(f"What do {n} hens earn in {size} days? {name}"))
            times.append((time.process_time() - start) / repeats * 1000)
        print(f"{name:16}{times[0]:12.3f}{times[1]:10.2f}{times[2]:10.2f}")


if __name__ == "__main__":
    speed()
    accuracy()
