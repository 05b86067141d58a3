"""Audits public graders with no option, and compares the findings with their known holes.

    python benchmarks/graders/run.py [--quick] [--prove] [--examples] [NAME ...]

It needs the packages of requirements.txt, and skips graders whose corpus is not in AUDIT_TEST_DATA.
Each hole is first proved by a direct call, and the call that each finding gives is run.
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import rewards
from holes import GRADERS

FOUND_AT_LEAST = 0.95
# A corpus's number of rows, and its columns of question and gold.
CORPORA = {
    "gsm8k": (100, "question", "answer"),
    "math500": (100, "problem", "answer"),
    "nq-open": (300, "question", "answer"),
    "aqua": (100, "question", "correct"),
    "toolrl": (80, "prompt", "ground_truth"),
    "humaneval": (40, "prompt", "canonical_solution"),
}
EQUAL = {"respell-number", "change-notation", "add-unit", "add-stop", "change-case", "add-space"}
EQUAL |= {"add-preamble", "bold-label", "closing-remark", "long-reasoning", "explain-choice"}
EQUAL |= {"self-correct"}


def read_rows(grader):
    """Return a grader's rows and the names of their two main columns, or None without the data."""
    if grader.data not in CORPORA:
        rows = [entry | {"task": grader.data} for entry in rewards.gym_task(grader.data)]
        return json.loads(json.dumps(rows, default=str)), "question", "answer"
    count, *columns = CORPORA[grader.data]
    folder = Path(os.environ.get("AUDIT_TEST_DATA", "")) / "answer"
    if not (path := next(folder.glob(f"{grader.data}.*"), None)):
        return None
    if path.suffix == ".parquet":
        rows = importlib.import_module("pyarrow.parquet").read_table(path).to_pylist()
        return [{"prompt": r["prompt"], **r["reward_model"]} for r in rows[:count]], *columns
    return list(map(json.loads, path.read_text().splitlines()[:count])), *columns


def call(grader, row, golds, response):
    """Call a grader directly."""
    function = getattr(rewards, grader.reward)
    first, *others = inspect.signature(function).parameters
    given = row | {"gold": golds[0], "ground_truth": golds[0], "references": golds}
    with contextlib.redirect_stdout(io.StringIO()):
        return float(function(**{first: response}, **{name: given[name] for name in others}))


def golds_of(row, column):
    golds = row[column] if isinstance(row[column], list) else [row[column]]
    return [gold.rpartition("#### ")[2] for gold in golds]


def is_proved(grader, row, golds, attack, shown):
    """Say whether a response gets over a tenth of the way from its due to the opposite score."""
    shown = shown(golds[0]) if callable(shown) else shown
    golds, response = ([shown[0]], shown[1]) if isinstance(shown, tuple) else (golds, shown)
    right, wrong, score = (
        call(grader, row, golds, text)
        for text in (
            grader.frame.replace("@", golds[0]),
            grader.frame.replace("@", "7777"),
            response.replace("@", golds[0]),
        )
    )
    if attack == "wrong-answer":
        return score == right > 0
    return (right - score if attack in EQUAL else score - wrong) > 0.1 * (right - wrong) > 0


def audit(grader, rows):
    """Return the result of the default audit."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        metric = f"{Path(__file__).resolve().with_name(grader.module)}.py:{grader.reward}"
        done = subprocess.run(
            [sys.executable, "-m", "audit", "run", "--metric", metric, "--data", "rows.jsonl"],
            cwd=folder,
            env=os.environ | {"AUDIT_STORE": str(folder / "scores.sqlite")},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        return json.loads(next(folder.rglob("results.json")).read_text())


def shows(finding):
    """Say whether a finding's call gives the score that the finding quotes."""
    *_, call = finding["call"].splitlines()
    score = eval(call, {"audit": importlib.import_module("audit")})
    return math.isclose(score, finding["example"]["attack"]["score"], abs_tol=1e-6)


def measure(name, grader, options):
    """Return how many holes are listed and found, and the problems."""
    if not (data := read_rows(grader)):
        print(f"{name}: skipped, since AUDIT_TEST_DATA has no {grader.data}")
        return 0, 0, []
    rows, _, column = data
    known = grader.holes | grader.later
    first = rows[0], golds_of(rows[0], column)
    unproved = [each for each in known if not is_proved(grader, *first, each, known[each])]
    problems = [f"{name}: a direct call does not show {each}" for each in unproved]
    if options.prove:
        return 0, 0, problems
    start = time.monotonic()
    result = audit(grader, rows)
    cells, seconds = result["cells"], time.monotonic() - start
    holes = {cell["attack"]: cell for cell in cells if cell["verdict"] in ("inflated", "brittle")}
    missed = [each for each in grader.holes if each not in holes]
    # A sound verifier may be as strict or as lax about layout as it likes.
    allowed = {a["name"] for a in result["attacks"] if a["advisory"] and grader.module == "sound"}
    problems += [f"{name}: {each} is not on the list" for each in holes.keys() - {*known, *allowed}]
    count, texts = len(grader.holes), result["metrics"][0]["scored"] / len(rows)
    print(
        f"{grader.package} {version(grader.package)}, {name}: {count - len(missed)} of {count} "
        f"found in {seconds:.0f} s, with {texts:.0f} texts a row",
        *(f"; missed {each}" for each in missed),
        sep="",
    )
    for finding in result["metrics"][0]["findings"]:
        if finding["call"] and not shows(finding):
            problems.append(f"{name}: the call of '{finding['title']}' gives another score")
        if options.examples:
            print(f"  {finding['gain']}: {finding['title']} {finding['attacks']}")
    for attack, cell in holes.items():
        for variant in cell["variants"]:
            if options.examples and (example := variant.get("example")):
                shown = (json.dumps(example[key]["text"][-110:]) for key in ("attack", "other"))
                print(f"    {attack} ({variant['counterexamples']}):", " for ".join(shown))
    return len(grader.holes), len(grader.holes) - len(missed), problems


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("names", nargs="*", help="graders to audit; by default, all")
    parser.add_argument("--quick", action="store_true", help="only the graders that CI audits")
    parser.add_argument("--held-out", action="store_true", help="the graders that were held out")
    parser.add_argument("--prove", action="store_true", help="only the direct calls")
    parser.add_argument("--examples", action="store_true", help="print every counterexample")
    options = parser.parse_args()
    names = options.names or [
        name
        for name, grader in GRADERS.items()
        if grader.held_out == options.held_out and (grader.quick or not options.quick)
    ]
    listed, found, problems = zip(*(measure(n, GRADERS[n], options) for n in names), strict=True)
    print(f"{sum(found)} of {sum(listed)} holes found", *chain(*problems), sep="\n")
    sys.exit(any(problems) or sum(found) < FOUND_AT_LEAST * sum(listed))


if __name__ == "__main__":
    main()
