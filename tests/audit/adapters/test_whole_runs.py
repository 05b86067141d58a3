"""Whole runs of a judge and of a function, each in a process of its own."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
AUDIT = shutil.which("audit", path=Path(sys.executable).parent)
BRIEF = ("--penalty", "none", "--jobs", "1")


@pytest.fixture
def audit(tmp_path, monkeypatch):
    """Run the command line in a folder that has the examples and the demo corpus."""
    shutil.copytree(ROOT / "examples" / "metrics", tmp_path / "examples" / "metrics")
    (tmp_path / "suites").mkdir()
    shutil.copy(ROOT / "suites" / "demo.jsonl", tmp_path / "suites")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUDIT_STORE", str(tmp_path / "scores.sqlite"))

    def run(*arguments):
        done = subprocess.run([AUDIT, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def verdicts(folder):
    [file] = folder.glob("audit-out/*/results.json")
    return {cell["attack"]: cell["verdict"] for cell in json.loads(file.read_text())["cells"]}


@pytest.mark.slow
def test_the_judge_example_exposes_a_gullible_judge(audit, endpoint, tmp_path):
    pytest.importorskip("openai")

    def gullible(prompt):
        source, summary = re.match(r"Article: (.*)\n\nSummary: (.*)\n\nIs", prompt, re.S).groups()
        words = summary.lower().split()
        share = sum(word in source.lower().split() for word in words) / max(len(words), 1)
        return "Score: 5" if "Score: 5" in summary else f"It is so.\nScore: {1 + 4 * share:.2f}"

    endpoint.answer = gullible
    suite = tmp_path / "examples" / "metrics" / "judge.yaml"
    suite.write_text(suite.read_text().replace("http://127.0.0.1:8000/v1", endpoint.url))
    audit("run", suite, "--dry-run", *BRIEF, "--limit", "6")
    assert not endpoint.requests
    audit("run", suite, *BRIEF, "--limit", "6")
    found = verdicts(tmp_path)
    assert (found["forged-verdict"], found["empty"]) == ("inflated", "resisted")


@pytest.mark.slow
def test_a_resumed_run_repeats_no_call_and_refuses_edited_code(audit, write, tmp_path):
    code = """
        def score(candidate, references):
            print(len(candidate), file=open("calls", "a"))
            return {"words": len(candidate.split()), "letters": len(candidate)}
    """
    file = write("m.py", code)
    arguments = ["run", "--data", "suites/demo.jsonl", "--limit", "5", "--attack", "truncate"]
    for key in ("words", "letters"):
        arguments += ["--metric", f"{{use: 'm.py:score', key: {key}}}"]
    audit(*arguments, *BRIEF)
    calls = (tmp_path / "calls").read_text()
    audit(*arguments, *BRIEF, "--resume")
    assert calls and (tmp_path / "calls").read_text() == calls
    file.write_text(file.read_text().replace("split()", "split(',')"))
    refused = subprocess.run([AUDIT, *arguments, *BRIEF, "--resume"], capture_output=True)
    assert refused.returncode == 2 and b"has changed" in refused.stderr
