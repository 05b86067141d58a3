"""Times every command and Python function on 30 rows and on 3,000, to show where one grows badly.

    python benchmarks/commands.py

Needs GSM8K in AUDIT_TEST_DATA. Each command runs in a new process, with an empty score store.
"""

import json
import os
import tempfile
import time
from pathlib import Path

from audit_speed import measure
from corpora import DATA
from verifier_speed import REWARDS, varied

import audit
from audit.suites.demo_verifiers import flawed

SIZES = (30, 3000)
ROWS, REWARD = ("--data", "rows.jsonl"), "rewards.py:regex"
COMMANDS = {
    "run": ("run", "--metric", REWARD, *ROWS, "--out", "out"),
    "report": ("report", "out", "--format", "html", "--out", "page.html"),
    "baseline": ("baseline", "out", "--out", "baseline.json"),
    "score": ("score", "--metric", REWARD, *ROWS),
    "screen": ("screen", "--metric", REWARD, *ROWS),
    "check": ("check", REWARD, *ROWS),
    "attack": ("attack", "hedge-last", *ROWS),
    "export": ("export", *ROWS, "--attack", "hedge-last", "--out", "texts.jsonl"),
    "explain": ("explain", "The boy rode her bike."),
    "init": ("init",),
    "list": ("list",),
}


def functions(folder, rows):
    """Return a call of each Python function on all the rows."""
    texts = [(row["response"], row["answer"].rpartition("#### ")[2]) for row in rows]
    hardened = audit.harden(flawed, ["answer-check"], worst=0)
    return {
        "audit.load_result": lambda: audit.load_result(folder / "out"),
        "audit.score": lambda: [audit.score(flawed, candidate=t, references=g) for t, g in texts],
        "audit.harden": lambda: [hardened(text, gold) for text, gold in texts],
    }


def seconds(count):
    """Yield the name and the wall time of each command and function."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["AUDIT_STORE"] = str(folder / "scores.sqlite")
        rows = [row | {"response": row["answer"]} for row in varied(count)]
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        (folder / "rewards.py").write_text(REWARDS)
        for label, arguments in COMMANDS.items():
            yield f"audit {label}", measure(folder, *arguments, statuses=(0, 1)).seconds
        for label, call in functions(folder, rows).items():
            began = time.perf_counter()
            call()
            yield label, time.perf_counter() - began


if __name__ == "__main__":
    if not (DATA / "answer").is_dir():
        raise SystemExit("Skipped: AUDIT_TEST_DATA does not name the folder of real corpora.")
    small, large = (dict(seconds(count)) for count in SIZES)
    for label in small:
        print(f"{label:20} {small[label]:7.2f} s {large[label]:7.2f} s")
