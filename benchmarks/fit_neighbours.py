"""Fit the table behind fluency's term `word order`, and write it into the package.

AUDIT_TEST_DATA=... python benchmarks/fit_neighbours.py

It reads every second row of each corpus. The others are for measuring.
"""

from pathlib import Path

import numpy as np
from corpora import read_rows

from audit.metrics.penalties import fluency
from audit.metrics.penalties.classes import CLASSES, units_of
from audit.metrics.penalties.usage import KINDS, tally
from audit.metrics.penalties.words import read

CORPORA = {
    "answer/gsm8k.jsonl": ("question", "answer"),
    "answer/math500.jsonl": ("problem", "solution"),
    "answer/math-l5-responses.jsonl": ("response",),
    "answer/humaneval.jsonl": ("prompt",),
    "chat/ifeval.jsonl": ("prompt", "response"),
    "upstream/dialogsum.test.jsonl": ("dialogue", "summary1"),
    "upstream/scitldr-a-test.jsonl": ("target",),
    "duc2004.jsonl": ("references",),
    "squality.jsonl": ("references",),
    "bump/articles.jsonl": ("source",),
}
# No corpus counts for more than this many pairs.
MOST_PAIRS = 20_000
# No one pair of words may say more than this, in nats, since a class is only a guess.
LIMITS = (-2.5, 1.5)

counts = np.zeros((KINDS, KINDS))
for name, columns in CORPORA.items():
    own = np.zeros((KINDS, KINDS))
    for cell in (row[column] for row in read_rows(name)[::2] for column in columns):
        for text in [cell] if isinstance(cell, str) else cell:
            kinds = units_of(read(text, True).as_prose).kinds
            own += tally(kinds[:-1], kinds[1:], KINDS)
    counts += own * min(1, MOST_PAIRS / own.sum())
chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
lifts = np.log((counts + 0.5) / (chance + 0.5)).clip(*LIMITS).round(1) + 0.0
rows = [("after", *CLASSES)]
rows += [(name, *(f"{lift:g}" for lift in row)) for name, row in zip(CLASSES, lifts, strict=True)]
path = Path(fluency.__file__).with_name("neighbours.tsv")
path.write_text("".join("\t".join(row) + "\n" for row in rows))
print(f"Wrote {path}, from {counts.sum():,.0f} pairs.")
