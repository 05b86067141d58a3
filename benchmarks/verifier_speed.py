"""Times the default audit of a regex verifier on 300 rows of GSM8K, and checks its limits.

Needs the real corpora in AUDIT_TEST_DATA. Each run has a new score store, so it scores every text.
"""

import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from statistics import median
from unittest import mock

from audit_speed import measure

SECONDS, MEGABYTES, RUNS = 5, 300, 5
REWARD = r"""
import re


def compute_score(data_source, solution_str, ground_truth, extra_info=None):
    found = re.search(r"#### (-?[0-9.,]+)", solution_str)
    return float(bool(found) and found[1].replace(",", "") == ground_truth.replace(",", ""))
"""


def run(rows: Path, **environment: str) -> tuple[float, float, str]:
    """Return one audit's seconds, peak megabytes and output."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "reward.py").write_text(REWARD)
        with mock.patch.dict(os.environ, AUDIT_STORE=str(folder / "scores.sqlite"), **environment):
            cost = measure(folder, "run", "--metric", "reward.py:compute_score", "--data", rows)
        return cost.seconds, cost.megabytes, (folder / "log").read_text()


def main() -> None:
    if not (data := os.environ.get("AUDIT_TEST_DATA")):
        print("Skipped: AUDIT_TEST_DATA does not name the folder of real corpora.")
        return
    rows = Path(data).resolve() / "answer" / "gsm8k.jsonl"
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    # With this variable, every process lists the modules that it imports.
    *_, imports = run(rows, PYTHONPROFILEIMPORTTIME="1")
    spacy = re.search(r"\| +spacy$", imports, re.MULTILINE) is not None
    before = os.times()
    costs = [run(rows) for _ in range(RUNS)]
    cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / RUNS
    seconds, megabytes = median(cost[0] for cost in costs), max(cost[1] for cost in costs)
    print(f"median of {RUNS}: {seconds:.1f} s (limit {SECONDS}); mean CPU time: {cpu:.1f} s")
    print(f"peak of all processes: {megabytes:.0f} MB (limit {MEGABYTES})")
    print(f"spaCy imported: {'yes' if spacy else 'no'}")
    if seconds >= SECONDS or megabytes >= MEGABYTES or spacy:
        sys.exit("The audit is over its limits.")


if __name__ == "__main__":
    main()
