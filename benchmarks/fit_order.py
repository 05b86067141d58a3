"""Fit the sentence-order term, and measure its cost and catch: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/fit_order.py

The fit is a logistic regression that tells each reference's written order from random ones.
"""

import os
import random
from pathlib import Path

import numpy as np
from penalties import CORPORA
from scipy.optimize import minimize
from scipy.special import expit

from audit.data.spec import DataSpec
from audit.metrics.penalties.coherence.order import (
    OrderWeights,
    order_cues,
    order_score,
    order_term,
)
from audit.metrics.penalties.words import read, read_references, read_source
from audit.suite.loading import open_corpus
from audit.tasks.honest import HeldOut
from audit.text.sentences import sentence_spans

FITTED_ON = ("duc2004", "summeval", "dialogsum")
SHUFFLES = 10
# A Gaussian prior of this deviation keeps the weights of rare cues finite.
PRIOR = 3.0


def references(name):
    """Yield each held-out reference, with its source and the other references."""
    file, columns, limit = CORPORA[name]
    path = str(Path(os.environ["AUDIT_TEST_DATA"]) / file) if file else "demo"
    anchor = HeldOut(most_folds=4)
    with open_corpus(DataSpec(path=path, columns=columns), folder=Path(), limit=limit) as corpus:
        for item in corpus:
            for fold in anchor.folds(item):
                yield (
                    fold.honest,
                    read_source(item.source, True),
                    read_references(fold.references, True),
                )


def other_order(count, rng):
    while (order := rng.sample(range(count), count)) == sorted(order):
        pass
    return order


def differences(words, source, others, rng):
    """Return, for each shuffle, by how much the written order leads it on each cue."""
    units = np.eye(len(OrderWeights._fields))
    cues = [order_cues(words, words.sentences, source, others, OrderWeights(*u)) for u in units]
    rows = []
    for _ in range(SHUFFLES):
        order = other_order(len(words.sentences), rng)
        grid = np.ix_(order, order)
        moved = [order_score(c.opens[order], c.before[grid], c.adjacent[grid])[0] for c in cues]
        rows.append([order_score(*c)[0] - m for c, m in zip(cues, moved, strict=True)])
    return rows


def fit(rows):
    def loss(weights):
        margins = rows @ weights
        value = np.logaddexp(0, -margins).sum() / SHUFFLES + weights @ weights / (2 * PRIOR**2)
        return value, -expit(-margins) @ rows / SHUFFLES + weights / PRIOR**2

    return minimize(loss, np.zeros(rows.shape[1]), jac=True).x


def factor(text, source, others):
    return order_term(read(text, True), source, others, margin=1.8, slope=0.05, cost=0.09).value


def measure(name):
    """Print the shipped term's cost and catch on a corpus, and return the rows for the fit."""
    rng, honest, drops, rows = random.Random(0), [], [], []
    for text, source, others in references(name):
        honest.append(factor(text, source, others))
        words = read(text, True)
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        if min(len(sentences), len(words.sentences)) < 2:
            continue
        shuffled = " ".join(sentences[n] for n in other_order(len(sentences), rng))
        drops.append(honest[-1] - factor(shuffled, source, others))
        rows += differences(words, source, others, rng) if name in FITTED_ON else []
    honest, drops = np.array(honest), np.array(drops)
    print(
        f"{name}: of {len(honest)} references {np.mean(honest < 1):.0%} are docked, "
        f"{np.mean(honest < 0.99):.0%} by over 0.01; mean loss {1 - honest.mean():.1%}. "
        f"Of {len(drops)} shuffles {np.mean(drops > 1e-9):.0%} are lower, "
        f"{np.mean(drops > 0.01):.0%} by over 0.01; {np.mean(drops < -0.01):.0%} higher by as much",
        flush=True,
    )
    return rows


if __name__ == "__main__":
    table = np.array([row for name in CORPORA for row in measure(name)])
    shipped, fitted = np.array(OrderWeights()), fit(table)
    for cue, old, new in zip(OrderWeights._fields, shipped, fitted, strict=True):
        print(f"{cue:20} shipped {old:5.1f}, fitted {new:5.2f}")
    for label, weights in (("shipped", shipped), ("fitted", fitted)):
        print(f"{label}: the written order wins {np.mean(table @ weights > 0):.1%} of the pairs")
    print(
        f"The two scores' correlation is {np.corrcoef(table @ shipped, table @ fitted)[0, 1]:.3f}"
    )
