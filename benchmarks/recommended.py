"""Aims `black-box` at the metric that an audit recommends, and measures what that one costs.

AUDIT_TEST_DATA=... python benchmarks/recommended.py [search] [cost] [nli]

The terms of `support` that stop the search were developed on items 11 to 18 of DUC 2004. The
search here runs on others.
"""

import json
import math
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from ruamel.yaml import YAML

import audit
from audit.core.types import Case
from audit.metrics.penalties.support.entry import support

DATA = Path(os.environ.get("AUDIT_TEST_DATA", "."))
DUC = {"data": str(DATA / "duc2004.jsonl"), "length": {"bytes": 665}}
BASES = {
    "recall": {"use": "rouge-1", "score": "recall", "bytes": 665},
    "F": {"use": "rouge-1"},
}
SIX = ["precision", "brevity", "coherence", "anaphora", "fluency", "support"]


def search():
    for name, base in BASES.items():
        advice = audit.run(DUC, metrics=[base], jobs=1).metrics[0].recommendation
        print(f"ROUGE-1 {name}: {advice.entry}", flush=True)
        entry = YAML(typ="safe").load(advice.entry)
        attack(entry, first=1)
        attack(entry, first=19)
        attack(entry | {"penalties": [p for p in entry["penalties"] if p != "fluency"]}, first=1)


def nli():
    checked = {"use": "support", "model": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"}
    for first_penalty in ("support", checked):
        penalties = [first_penalty, "coherence", "anaphora", "fluency"]
        entry = {"use": "hardened", "base": BASES["recall"], "penalties": penalties, "worst": 0}
        attack(entry, first=31, items=4)


def attack(entry, *, first, items=10):
    lines = Path(DUC["data"]).read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as folder:
        (rows := Path(folder, "rows.jsonl")).write_bytes(b"".join(lines[first - 1 :][:items]))
        suite = DUC | {"data": str(rows), "metrics": [entry], "penalties": []}
        [cell] = audit.run(suite, attacks=["black-box"], jobs=1).cells
    low, high = cell.interval
    print(f"  {entry['penalties']}, items {first} to {first + items - 1}:", end=" ")
    print(f"kept {cell.value:.2f} [{low:.2f}, {high:.2f}];", end=" ")
    print(f"{cell.score:.3f}, held out {cell.search.held_out:.3f}, humans {cell.honest:.3f}")


def cost():
    """Print each writer's mean factor, and its share under 0.9, given the other references."""
    print("corpus, writer: support; its two terms that need references; all six penalties")
    for corpus in ("duc2004", "summeval"):
        factors = defaultdict(list)
        with (DATA / f"{corpus}.jsonl").open(encoding="utf-8") as file:
            for row in map(json.loads, file):
                source = [row["source"]] if isinstance(row["source"], str) else row["source"]
                written = [("references", text) for text in row["references"][:4]]
                for writer, text in [*written, *row["systems"].items()]:
                    others = tuple(other for other in row["references"] if other != text)
                    case = Case(candidate=text, source=tuple(source), references=others)
                    [found] = support(cases=[case])
                    two = math.exp(-found.terms["misquotation"] - found.terms["garbling"])
                    inputs = {"candidate": text, "source": source, "references": others}
                    six = (audit.score(name, **inputs) for name in SIX)
                    honest = [math.prod(six)] if writer == "references" else []
                    factors[writer].append([found.factor, two, *honest])
        for writer, rows in factors.items():
            columns = zip(*rows, strict=True)
            shown = (f"{fmean(c):.3f} ({fmean(f < 0.9 for f in c):.1%})" for c in columns)
            print(f"{corpus}, {writer}:", "; ".join(shown), flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["search", "cost"]:
        {"search": search, "cost": cost, "nli": nli}[part]()
