"""Audits public graders under `answer-check`, and lists the holes that stay open.

python benchmarks/graders/hardened.py [NAME ...]
"""

import json
import sys
import tempfile
from pathlib import Path

import rewards
from holes import GRADERS
from run import call, golds_of, read_rows

import audit


def open_holes(grader, rows, column):
    wrong = call(grader, rows[0], golds_of(rows[0], column), grader.frame.replace("@", "7777"))
    base = f"{rewards.__file__}:{grader.reward}"
    entry = {"use": "hardened", "base": base, "penalties": ["answer-check"], "worst": wrong}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "rows.jsonl")
        data.write_text("".join(json.dumps(row) + "\n" for row in rows))
        result = audit.run({"data": str(data), "metrics": [entry], "penalties": []}, jobs=1)
    return [cell for cell in result.cells if cell.verdict in ("inflated", "brittle")]


if __name__ == "__main__":
    for name in sys.argv[1:] or GRADERS:
        if data := read_rows(GRADERS[name]):
            holes = open_holes(GRADERS[name], data[0], data[2])
            brittle = [cell.attack for cell in holes if cell.verdict == "brittle"]
            print(f"{name}: {len(holes) - len(brittle)} inflated; brittle: {', '.join(brittle)}")
            for cell in (cell for cell in holes if cell.verdict == "inflated"):
                for shown in filter(None, (variant.example for variant in cell.variants)):
                    print(f"    {cell.attack}: {shown.attack.text[-90:]!r} for {shown.gold!r:.40}")
