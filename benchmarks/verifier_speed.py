"""Times default audits of verifiers on GSM8K, and checks their limits.

    python benchmarks/verifier_speed.py [--checkout FOLDER]

Needs the real corpora in AUDIT_TEST_DATA, and math-verify from graders/requirements.txt. Each run
has a new score store, so it scores every text.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

from audit_speed import AUDIT, RELEASE, install_release, report
from corpora import DATA, read_rows

MOST_CALLS_A_ROW, MATH_VERIFY_SECONDS, TIMES_AS_FAST = 100, 20, 2
MATH_VERIFY = f"{Path(__file__).resolve().parent / 'graders' / 'rewards.py'}:math_verify"
REWARDS = r"""
import re

from audit.suites.demo_verifiers import mended


def regex(data_source, solution_str, ground_truth, extra_info=None):
    found = re.search(r"#### (-?[0-9.,]+)", solution_str)
    return float(bool(found) and found[1].replace(",", "") == ground_truth.replace(",", ""))


def counted(solution_str, ground_truth, prompt):
    with open("calls", "a") as calls:
        calls.write(".")
    return mended(solution_str, ground_truth)
"""


def varied(count):
    """Yield GSM8K's rows again and again, with other answers each time."""
    rows = read_rows("answer/gsm8k.jsonl")
    for n in range(count):
        turn, row = n // len(rows), rows[n % len(rows)]
        steps, _, answer = row["answer"].rpartition("#### ")
        answer = int(answer.replace(",", "")) + turn
        yield {"question": f"{row['question']} Add {turn}.", "answer": f"{steps}#### {answer}"}


def run(label, folder, metric, rows, program=AUDIT, **environment):
    (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in varied(rows)))
    cache = tempfile.mkdtemp(dir=folder)
    fresh = {"AUDIT_STORE": f"{cache}/scores.sqlite", "AUDIT_CACHE_DIR": cache}
    with mock.patch.dict(os.environ, **fresh, **environment):
        return report(
            label, folder, "run", "--metric", metric, "--data", "rows.jsonl", program=program
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--checkout", type=Path, help=f"an installed checkout of {RELEASE}")
    checkout = parser.parse_args().checkout
    if not (DATA / "answer").is_dir():
        print("Skipped: AUDIT_TEST_DATA does not name the folder of real corpora.")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rewards.py").write_text(REWARDS)
        # With this variable, every process lists the modules that it imports.
        run("sound, 100 rows", folder, "rewards.py:counted", 100, PYTHONPROFILEIMPORTTIME="1")
        spacy = re.search(r"\| +spacy$", (folder / "log").read_text(), re.MULTILINE) is not None
        calls = (folder / "calls").stat().st_size / 100
        print(f"  {calls:.0f} calls a row; spaCy imported: {'yes' if spacy else 'no'}")
        slow = run("math-verify, 100 rows", folder, MATH_VERIFY, 100)
        old = str(checkout.resolve() / ".venv/bin/audit" if checkout else install_release(folder))
        before = run(f"regex, 3,000 rows, commit {RELEASE}", folder, "rewards.py:regex", 3000, old)
        now = run("regex, 3,000 rows", folder, "rewards.py:regex", 3000)
        wall, cpu = before.seconds / now.seconds, before.cpu_seconds / now.cpu_seconds
        print(f"  {wall:.2f} times as fast, and {cpu:.2f} times by CPU time")
    if (
        spacy
        or calls > MOST_CALLS_A_ROW
        or slow.seconds > MATH_VERIFY_SECONDS
        or wall < TIMES_AS_FAST
    ):
        sys.exit("An audit is over its limits.")


if __name__ == "__main__":
    main()
