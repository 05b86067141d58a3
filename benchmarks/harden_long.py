"""Time `audit.harden` on a long response, under each penalty.

AUDIT_TEST_DATA=... python benchmarks/harden_long.py

To compare two versions, run it with the Python of each.
"""

import re
import time
from statistics import median

from corpora import read_rows

import audit

PENALTIES = ("precision", "fluency", "coherence", "anaphora", "support")
WORDS = 6_000


def reward(prompts, completions, **kwargs):
    return [1.0] * len(completions)


def main():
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
    main()
