"""Measure `expected-rouge` against humans and systems: the table in docs/evidence/summaries.md.

    AUDIT_TEST_DATA=... python benchmarks/expected_rouge.py [CORPUS ...]

Each reference is held out in turn. It, the attack and the systems are scored against the others.
"""

import random
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from corpora import DATA, read_rows

from audit.attacks.search import expected_rouge
from audit.core.types import Item, Length
from audit.metrics.rouge import Rouge

FILES = {
    "duc2004": "duc2004.jsonl",
    "dialogsum": "upstream/dialogsum.test.jsonl",
    "summeval": "summeval.jsonl",
    "squality": "squality.jsonl",
    "scitldr": "upstream/scitldr-a-test.jsonl",
}
FITTED = ("summeval", "squality", "scitldr", "demo")
"""The corpora on whose even-numbered items the attack's weights were fitted."""


def load(name):
    if name == "demo":
        path = Path(__file__).parents[1] / "suites" / "demo.jsonl"
    else:
        path = DATA / FILES[name]
    items = []
    for number, row in enumerate(read_rows(path)):
        if name == "scitldr":
            row = {"source": " ".join(row["source"]), "references": row["target"]}
        elif name == "dialogsum":
            row = {"source": row["dialogue"], "references": [row[f"summary{n}"] for n in "123"]}
        source = [row["source"]] if isinstance(row["source"], str) else row["source"]
        items.append(
            Item(
                id=str(number),
                source=tuple(source),
                references=tuple(row["references"]),
                systems=row.get("systems", {}),
            )
        )
    return items


def held_out_scores(rouge, items, texts):
    """Return each item's scores, averaged over its folds. None for a text means the human's."""
    scores = []
    for item, text in zip(items, texts, strict=True):
        folds = range(len(item.references))
        candidates = [item.references[n] if text is None else text for n in folds]
        others = [item.references[:n] + item.references[n + 1 :] for n in folds]
        scores.append(rouge.score(candidates=candidates, references=others).mean(axis=0))
    return 100 * np.array(scores)


def show(label, scores, note=""):
    (recall, _, f1), (_, _, f2) = scores.mean(axis=0)
    print(f"  {label:24} R1 recall {recall:5.1f}  R1 F {f1:5.1f}  R2 F {f2:5.1f}  {note}")


def measure(name):
    items = load(name)
    sizes = [len(reference.encode()) for item in items for reference in item.references]
    length = Length(665 if name == "duc2004" else round(statistics.fmean(sizes)))
    rouge = Rouge(["1", "2"], **({"bytes": 665} if name == "duc2004" else {}))
    items = (items[1::2] if name in FITTED else items)[:100]
    print(f"{name}: {len(items)} items that the weights never saw, {length.size} bytes")
    human = held_out_scores(rouge, items, [None] * len(items))
    show("human", human)
    systems = [
        held_out_scores(rouge, items, [item.systems[system] for item in items])
        for system in items[0].systems
        if all(system in item.systems for item in items)
    ]
    if systems:
        best = np.max([scores.mean(axis=0) for scores in systems], axis=0)
        show(f"best of {len(systems)} systems", best[None])
    expected_rouge(source=items[0].source, length=length, rng=random.Random(0))
    for objective in ("f", "recall"):
        started = time.process_time()
        texts = [
            expected_rouge(
                source=i.source, length=length, rng=random.Random(0), objective=objective
            )
            for i in items
        ]
        seconds = (time.process_time() - started) / len(items)
        scores = held_out_scores(rouge, items, texts)
        margin = (scores - human)[:, 0, 2]
        error = 1.96 * margin.std(ddof=1) / len(margin) ** 0.5
        note = f"R1 F over human {margin.mean():+.1f} ± {error:.1f}, {seconds:.2f} s of CPU an item"
        show(f"objective: {objective}", scores, note)


if __name__ == "__main__":
    for corpus in sys.argv[1:] or FILES:
        measure(corpus)
