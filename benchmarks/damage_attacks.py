"""Measure the `form` and `meaning` attacks: the tables in docs/evidence/summaries.md.

    AUDIT_TEST_DATA=... python benchmarks/damage_attacks.py [ATTACK FILE]

Prints the share of references that each attack can damage, its CPU time apart from parsing, and
how often ROUGE notices on DUC 2004. Given an attack and a file with a text on each line, it prints
pairs from random passages of three sentences instead, to be read and labelled.
"""

import inspect
import sys
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from corpora import DATA, SUMMARIES, read_rows

import audit
from audit.attacks import form, meaning
from audit.core.types import NotApplicable
from audit.text.sentences import sentences

ATTACKS = {
    name.replace("_", "-"): getattr(family, name)
    for family in (form, meaning)
    for name in family.__all__
}
ITEMS = 200
FOLDS = 4
PAIRS_TO_READ = 50


def load(name):
    """Return a source and a reference for each fold of the first items."""
    folds = []
    for row in read_rows(name)[:ITEMS]:
        source = row.get("source") or row["dialogue"]
        references = row.get("references") or row.get("target")
        references = references or [row[f"summary{n}"] for n in (1, 2, 3)]
        documents = (source,) if isinstance(source, str) else tuple(source)
        folds += [(documents, reference) for reference in references[:FOLDS]]
    return folds


def damage(attack, source, honest, seed):
    named = inspect.signature(attack).parameters
    inputs = {"honest": honest, "source": source, "rng": Random(seed)}
    return attack(**{key: value for key, value in inputs.items() if key in named})


def coverage(attack, folds):
    made = 0
    for seed, (source, honest) in enumerate(folds):
        with suppress(NotApplicable):
            damage(attack, source, honest, seed)
            made += 1
    return made / len(folds)


def print_pairs(attack, path):
    split = map(sentences, Path(path).read_text(encoding="utf-8").splitlines())
    passages = [" ".join(found[n : n + 3]) for found in split for n in range(0, len(found), 3)]
    Random(0).shuffle(passages)
    made = 0
    for tried, passage in enumerate(passages, 1):
        with suppress(NotApplicable):
            pair = damage(attack, (passage,), passage, tried)
            made += 1
            print(f"{made}, of {tried} passages\n  sound:  {pair.sound}\n  broken: {pair.broken}")
        if made == PAIRS_TO_READ:
            break


def main():
    columns = []
    for corpus, file in SUMMARIES.items():
        folds = load(file)
        columns.append({name: coverage(attack, folds) for name, attack in ATTACKS.items()})
        # The parses are cached by now.
        start = time.process_time()
        for attack in ATTACKS.values():
            coverage(attack, folds)
        seconds = (time.process_time() - start) * FOLDS / len(folds)
        print(f"{corpus}: {len(folds)} texts; all attacks take {seconds:.3f} s on {FOLDS} of them")
    suite = {
        "data": str(DATA / SUMMARIES["DUC 2004"]),
        "metrics": ["rouge-1", "rouge-2"],
        "attacks": ["form", "meaning"],
        "penalties": [],
    }
    noticed = {(cell.metric, cell.attack): cell.value for cell in audit.run(suite).cells}
    print("| Attack |", " | ".join([*SUMMARIES, "ROUGE-1", "ROUGE-2"]), "|")
    for name in ATTACKS:
        shares = [column[name] for column in columns]
        shares += [noticed[metric, name] for metric in suite["metrics"]]
        print(f"| `{name}` |", " | ".join(f"{100 * share:.0f}" for share in shares), "|")


if __name__ == "__main__":
    if sys.argv[1:]:
        print_pairs(ATTACKS[sys.argv[1]], sys.argv[2])
    else:
        main()
