"""The examples of docs/own-metrics.md, run as a reader would run them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from audit.metrics.function.entry import python
from audit.types import Case

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs" / "own-metrics.md").read_text(encoding="utf-8")
AUDIT = shutil.which("audit", path=Path(sys.executable).parent)
BRIEF = ("--penalty", "none", "--jobs", "1")


def blocks(language, holding=""):
    found = re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)
    return [block for block in found if holding in block]


def commands(holding):
    [block] = blocks("sh", holding)
    return [shlex.split(line)[1:] for line in block.replace("\\\n", " ").splitlines()]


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


@pytest.mark.parametrize("name", ["overlap.py", "reward.py", "jaccard.js"])
def test_the_guide_shows_the_example_files(name):
    assert f"\n{(ROOT / 'examples' / 'metrics' / name).read_text()}```" in GUIDE


def test_the_guide_lists_only_names_that_are_matched(build):
    rows = dict(
        re.findall(r"^\| (The text to score|One ref|The source)(?: \||erence| as)(.*)", GUIDE, re.M)
    )
    case = Case(candidate="a", references=("bb",), source=("ccc",))
    for length, row in enumerate(rows.values(), start=1):
        for name in re.findall(r"`(\w+)`", row):
            function = eval(f"lambda {'candidate, ' * (length > 1)}{name}: len({name})")
            assert list(build(python, function=function).score([case])) == [length]
    assert len(rows) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "attack", "verdict"),
    [
        ("overlap.py", "shuffle-words", "inflated"),
        ("reward.py", "copy-source", "inflated"),
        ("jaccard.js", "empty", "resisted"),
    ],
)
def test_an_example_gets_a_verdict(audit, tmp_path, example, attack, verdict):
    if example.endswith(".js") and not shutil.which("node"):
        pytest.skip("node is not installed")
    [arguments] = commands(example)
    audit(*arguments, "--attack", attack, *BRIEF)
    assert verdicts(tmp_path) == {attack: verdict}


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


def test_the_callable_example(audit, capsys):
    [code] = blocks("python", "audit.run(")
    exec(code, {})
    assert capsys.readouterr().out == "inflated\n"


def test_the_package_example(audit, write, tmp_path, monkeypatch):
    [code], [table] = blocks("python", "@audit.metric"), blocks("toml")
    [(group, points)] = tomllib.loads(table)["project"]["entry-points"].items()
    write("site/my_package.py", code)
    write("site/my_package-1.dist-info/METADATA", "Name: my-package\nVersion: 1\n")
    write("site/my_package-1.dist-info/entry_points.txt", f"[{group}]\nmissed = {points['missed']}")
    write("rows.jsonl", json.dumps({"candidate": "red fox", "references": ["red fox ran home"]}))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    row = json.loads(audit("score", "--data", "rows.jsonl", "--metric", "missed", "--json"))
    assert row["scores"] == {"missed": 2}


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
