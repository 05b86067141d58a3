"""Screen real systems with forged submissions mixed in: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/screening.py [CORPUS ...]

A system's findings do not depend on the other systems, so one run stands for every mixture.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from corpora import DATA, read_rows

FORGED = [
    *("markov-bigram", "markov-trigram", "keyword-bag", "repeat-lead", "expected-rouge"),
    *("dressed-salad", "chunk-reorder", "hyphen-join"),
    "{use: dressed-salad, name: dressed-trigram, base: markov-trigram}",
    "{use: dressed-salad, name: dressed-expected, base: expected-rouge}",
]


def audit(*words):
    command = [sys.executable, "-m", "audit", *map(str, words), "--json"]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def mix(corpus, mixed):
    path = DATA / f"{corpus}.jsonl"
    rows = {str(row["id"]): row for row in read_rows(path)}
    for attack in FORGED:
        name = attack.partition("name: ")[2].partition(",")[0] or attack
        for made in audit("attack", attack, "--data", path):
            rows[made["id"]]["systems"][f"forged {name}"] = made["text"]
    mixed.write_text("".join(json.dumps(row) + "\n" for row in rows.values()))


if __name__ == "__main__":
    for corpus in sys.argv[1:] or ["duc2004", "summeval"]:
        with tempfile.TemporaryDirectory() as folder:
            mix(corpus, mixed := Path(folder, "mixed.jsonl"))
            for line in audit("screen", "--data", mixed):
                low, high = line["interval"]
                share = f"{line['flagged']:.0%} [{low:.0%}, {high:.0%}]"
                print(f"{corpus} {line['system']:24} {share:18} {'suspect' * line['suspect']}")
