"""Files that a released version wrote must open whole in every later one.

Never regenerate a `format-N` folder: add the next one, and a migration.
"""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

import audit


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def stored(request, folder):
    shutil.copytree(request.param, folder, dirs_exist_ok=True)
    return json.loads((folder / "results.json").read_text())


def holds(new, old):
    if isinstance(old, dict):
        return all(key == "format" or holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_result_opens_whole(stored):
    assert holds(audit.load_result("results.json").model_dump(mode="json"), stored)


@pytest.mark.parametrize("name", ["console", "html", "junit", "markdown", "csv"])
def test_a_result_renders_without_its_metric(stored, cli, folder, name):
    (folder / "plugins.py").unlink()
    done = cli(f"report results.json --format {name}")
    assert done.exit_code == 0
    assert "everything" in done.stdout
    assert "a bag of words" in done.stdout


def test_a_suite_passes_its_baseline_on_its_stored_scores(stored, folder, monkeypatch):
    with contextlib.closing(sqlite3.connect("old.sqlite")) as store:
        store.executescript((folder / "scores.sql").read_text())
    monkeypatch.setenv("STORED_SCORES_ONLY", "1")
    result = audit.run("suite.yaml", store="old.sqlite")
    assert result.exit_status == 0
    assert [check.change for check in result.gate.checks if check.rule == "baseline"] == [0, 0]
    assert [c.value for c in result.cells] == pytest.approx([c["value"] for c in stored["cells"]])


def test_exploits_replay(stored, cli):
    cli("run suite.yaml --no-gate --attack '{use: pairs, file: exploits.jsonl}' --out out")
    replayed = [cell.value for cell in audit.load_result("out").cells]
    assert replayed == pytest.approx([cell["value"] for cell in stored["cells"]])


@pytest.mark.parametrize(("number", "rule"), [(2, "unchanged"), (3, "new-counterexample")])
def test_a_verifier_s_files_open_and_its_baseline_gates_what_it_counted(folder, number, rule):
    shutil.copytree(Path(__file__).parent / f"format-{number}/verifier", folder, dirs_exist_ok=True)
    stored = json.loads((folder / "results.json").read_text())
    assert holds(audit.load_result("results.json").model_dump(mode="json"), stored)
    assert audit.run("suite.yaml").exit_status == 0
    code = folder / "plugins.py"
    code.write_text(code.read_text().replace("503 or 3", "504 or 3"))
    assert [check.decided_by for check in audit.run("suite.yaml").gate.checks] == [rule]
