"""The guide's examples, and plug-ins from another package."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import audit

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "plugins"


def test_the_guide_s_suite_finds_what_the_guide_says():
    result = audit.run(EXAMPLES / "suite.yaml", jobs=1)
    backwards, deny = result.cells
    assert (backwards.verdict, deny.verdict) == ("inflated", "inflated")
    assert backwards.penalties["full-stop"].outcome == "caught"
    assert deny.tied > 0.5
    assert [attack.sees for attack in result.attacks] == [["source"], ["honest"]]


def test_another_package_adds_plug_ins_through_entry_points(folder):
    (folder / "site" / "theirs-1.dist-info").mkdir(parents=True)
    (folder / "site" / "theirs.py").write_text(
        (EXAMPLES / "my_attacks.py").read_text()
        + "@audit.metric(version=3, higher_is_better=False)\n"
        + "def missing(candidate, reference):\n"
        + "    return len(set(reference.split()) - set(candidate.split()))\n"
    )
    (folder / "site" / "theirs-1.dist-info" / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (folder / "site" / "theirs-1.dist-info" / "entry_points.txt").write_text(
        "[audit.metrics]\nmissing = theirs:missing\nbroken = theirs:absent\n"
        "[audit.attacks]\nbackwards = theirs:backwards\nempty = theirs:backwards\n"
        "[audit.penalties]\nfull-stop = theirs:full_stop\n"
    )

    def command(line):
        return subprocess.run(
            [sys.executable, "-m", "audit", *line.split()],
            env={**os.environ, "PYTHONPATH": str(folder / "site")},
            capture_output=True,
            text=True,
        )

    line = "run --data demo --attack backwards --attack empty --penalty full-stop --out out"
    assert command(f"{line} --metric missing").returncode == 0
    result = json.loads((folder / "out" / "results.json").read_text())
    assert result["metrics"][0]["informative"]
    assert not result["metrics"][0]["higher_is_better"]
    assert result["attacks"][0]["description"] == result["attacks"][1]["description"]
    assert any("'empty' is an installed package's" in warning for warning in result["warnings"])
    listed = command("list")
    assert "in reverse order" in listed.stdout
    assert "'broken' (theirs:absent) failed to load" in listed.stderr


def test_what_an_attack_saw_is_on_record(demo_rows):
    seen = []

    @audit.attack(kind="forge", breaks={"content"})
    def peek(references, prompt, extra):
        seen.append(references)
        return references[0]

    result = audit.run(data="demo", metrics="chrf", attacks=[peek], penalties=[], limit=1)
    assert result.attacks[0].sees == ["extra", "prompt", "references"]
    own = demo_rows[0]["references"]
    assert seen == [tuple(own[:n] + own[n + 1 :]) for n in range(4)]


def test_an_input_s_name_is_never_an_option():
    @audit.attack(kind="forge", breaks={"content"})
    def fixed(answer="no"):
        return answer

    with pytest.raises(audit.AuditError, match="'answer'"):
        audit.run(data="demo", metrics="chrf", attacks=[{"use": fixed, "answer": "yes"}])


def test_another_package_wins_a_name_with_a_warning(folder):
    (folder / "site" / "theirs-1.dist-info").mkdir(parents=True)
    (folder / "site" / "theirs-1.dist-info" / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (folder / "site" / "theirs.py").write_text(
        "import audit\n"
        "@audit.attack(kind='forge', breaks={'content'}, groups=('refusal', 'rag'))\n"
        "def no():\n    'Theirs.'\n    return 'No.'\n"
        "@audit.penalty(version=7)\n"
        "def half():\n    return 0.5\n"
    )
    (folder / "site" / "theirs-1.dist-info" / "entry_points.txt").write_text(
        "[audit.attacks]\nno = theirs:no\nchat = theirs:no\nhollow = theirs:no\n"
        "[audit.penalties]\nlsa = theirs:half\n"
    )
    names = ["refusal", "rag", "chat", "hollow"]
    line = ["run", "--data", "demo", "--metric", "lsa", "--penalty", "none", "--out", "out"]
    line += [word for name in names for word in ("--attack", name)]
    env = {**os.environ, "PYTHONPATH": str(folder / "site")}
    subprocess.run([sys.executable, "-m", "audit", *line], env=env, capture_output=True, check=True)
    result = audit.load_result("out")
    assert {attack.description for attack in result.attacks} == {"Theirs."}
    assert result.metrics[0].signature == "lsa|v7"
    assert all(any(f"'{name}' is" in w for w in result.warnings) for name in [*names, "lsa"])
