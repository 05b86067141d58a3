"""Measures the CPU time that `audit.harden` adds to a text, and checks its limit.

Needs the real corpora in AUDIT_TEST_DATA. Every text is scored once, so no finding is remembered,
and the time includes reading each source.
"""

import os
import platform
import sys
import time

from corpora import read_rows

import audit

MILLISECONDS = 5
PENALTIES = ["fluency", "precision"]


def reward(completions, **kwargs):
    """Cost next to nothing, so that all the time is what hardening adds."""
    return [1.0] * len(completions)


def measure(rows: list[dict], per_source: int, *, as_trainer: bool) -> tuple[int, float]:
    """Return how many texts were scored in one batch, and the milliseconds of CPU for each."""
    hardened = audit.harden(reward, penalties=PENALTIES, worst=0)
    hardened(
        ["This loads the penalties' code."], references=["It is not timed."], source=["Nor this."]
    )
    batch = [
        (text, row["references"], row["source"])
        for row in rows
        for text in list(dict.fromkeys(row["systems"].values()))[:per_source]
    ]
    texts, references, sources = map(list, zip(*batch, strict=True))
    start = time.process_time()
    if as_trainer:
        hardened(completions=texts, references=references, source=sources)
    else:
        hardened.batch(candidates=texts, references=references, sources=sources)
    return len(texts), 1000 * (time.process_time() - start) / len(texts)


def main() -> None:
    if not os.environ.get("AUDIT_TEST_DATA"):
        print("Skipped: AUDIT_TEST_DATA does not name the folder of real corpora.")
        return
    print(f"{platform.machine()}, Python {platform.python_version()}")
    print("corpus    texts a source  texts  ms, batch  ms, as TRL calls it")
    slowest = 0.0
    for corpus, per_source in (("summeval", 8), ("summeval", 1), ("duc2004", 8), ("duc2004", 1)):
        rows = read_rows(f"{corpus}.jsonl")
        # Each way of calling gets other rows, so that neither finds the other's work in a cache.
        count, batch = measure(rows[::2], per_source, as_trainer=False)
        _, trainer = measure(rows[1::2], per_source, as_trainer=True)
        print(f"{corpus:9} {per_source:14} {count:6} {batch:10.2f} {trainer:10.2f}")
        # In the other rows, most of the time goes on reading the sources.
        if (corpus, per_source) == ("summeval", 8):
            slowest = max(slowest, batch, trainer)
    if slowest >= MILLISECONDS:
        sys.exit(f"Over the limit of {MILLISECONDS} ms a text.")


if __name__ == "__main__":
    main()
