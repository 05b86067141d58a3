"""The store, --resume and --dry-run, with a metric that logs its calls."""

import contextlib
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter

import pytest

METRIC = """
import hashlib, os, time

def score(candidate, references):
    while os.path.exists("hold") and os.path.exists("calls") and os.path.getsize("calls") > 2000:
        open("held", "w").close()
        time.sleep(0.02)
    with open("calls", "a") as log:
        log.write(hashlib.md5(repr((candidate, references)).encode()).hexdigest() + "\\n")
    wanted = set(" ".join(references).split())
    shared = len(set(candidate.split()) & wanted)
    return {"recall": shared / len(wanted), "shared": shared}
"""
SUITE = """
data: demo
limit: 8
metrics:
  - {use: m.py:score, key: recall%s}
  - {use: m.py:score, key: shared%s}
attacks: [empty, truncate, repeat-span, filler]
penalties: []
"""
COMMAND = [sys.executable, "-m", "audit", "run", "suite.yaml"]


@pytest.fixture
def project(folder):
    (folder / "m.py").write_text(METRIC)
    (folder / "suite.yaml").write_text(SUITE % ("", ""))
    return folder


def take_calls(folder):
    calls = (folder / "calls").read_text().split() if (folder / "calls").exists() else []
    (folder / "calls").unlink(missing_ok=True)
    return Counter(calls)


def stored_scores():
    with contextlib.closing(sqlite3.connect(os.environ["AUDIT_STORE"], timeout=30)) as store:
        return store.execute("SELECT count(*) FROM scores").fetchone()[0]


def cells(folder, out="audit-out/suite"):
    return json.loads((folder / out / "results.json").read_text())["cells"]


def test_dry_run_counts_exactly_the_calls_that_a_run_makes(project, cli):
    promised = re.search(r"needs ([\d,]+) metric calls", cli("run suite.yaml --dry-run").stdout)
    assert not take_calls(project)
    assert not (project / "audit-out").exists()
    assert cli("run suite.yaml --jobs 2").exit_code == 0
    calls = take_calls(project)
    assert set(calls.values()) == {1}
    assert calls.total() == int(promised[1].replace(",", ""))


def test_a_search_stays_within_what_dry_run_allows(project, cli):
    line = "run suite.yaml --metric m.py:score.recall --attack '{use: black-box, budget: 20}'"
    line += " --attack '{use: universal-suffix, budget: 10}'"
    promised = re.search(r"at most ([\d,]+) metric calls", cli(f"{line} --dry-run").stdout)
    assert cli(line).exit_code == 0
    assert 100 < take_calls(project).total() <= int(promised[1].replace(",", ""))
    assert all(0 < cell["search"]["queries"] <= cell["search"]["budget"] for cell in cells(project))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_resume_repeats_no_finished_call(project, cli, how):
    cli("run suite.yaml --store other.sqlite --out unbroken")
    every_call = take_calls(project)
    (project / "hold").touch()
    with subprocess.Popen([*COMMAND, "--jobs", "1"], stderr=subprocess.PIPE, text=True) as run:
        while not (project / "held").exists():
            assert run.poll() is None
            time.sleep(0.02)
        # The worker runs ahead of the store, and a kill would lose the scores between them.
        made, deadline = len((project / "calls").read_text().split()), time.monotonic() + 60
        while stored_scores() < made and time.monotonic() < deadline:
            time.sleep(0.02)
        run.send_signal(how)
        try:
            assert "Traceback" not in run.communicate(timeout=120)[1]
        finally:
            run.kill()
    assert run.returncode == (-how if how == signal.SIGKILL else 3)
    before = take_calls(project)
    assert cli("run suite.yaml --resume --dry-run").stdout.count(f"{before.total()} already") == 1
    (project / "hold").unlink()
    assert cli("run suite.yaml --resume").exit_code == 0
    assert before + take_calls(project) == every_call
    assert cells(project) == cells(project, "unbroken")


def test_a_user_s_code_is_reused_only_under_a_version(project, cli):
    cli("run suite.yaml")
    first = take_calls(project)
    cli("run suite.yaml")
    assert take_calls(project) == first
    (project / "suite.yaml").write_text(SUITE % (", version: 1", ", version: 1"))
    cli("run suite.yaml")
    assert take_calls(project) == first
    cli("run suite.yaml")
    assert not take_calls(project)
    (project / "m.py").write_text(METRIC + "# Edited, with the version left as it was.\n")
    cli("run suite.yaml")
    assert take_calls(project) == first


def test_resume_refuses_changed_code(project, cli):
    cli("run suite.yaml")
    (project / "m.py").write_text(METRIC + "# edited\n")
    done = cli("run suite.yaml --resume")
    assert done.exit_code == 2
    assert "m.py has changed" in done.stderr


def test_two_runs_share_a_store(project):
    runs = [subprocess.Popen([*COMMAND, "--out", out], stdout=subprocess.DEVNULL) for out in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert cells(project, "a") == cells(project, "b")


@pytest.mark.parametrize(
    "damage", [lambda _: b"junk" * 500, lambda old: old[:4096] + b"\xff" * (len(old) - 4096)]
)
def test_a_damaged_store_is_reported_and_rebuilt(project, cli, damage):
    cli("run suite.yaml --out first")
    store = project / "store" / "scores.sqlite"
    store.write_bytes(damage(store.read_bytes()))
    done = cli("run suite.yaml --resume")
    assert done.exit_code == 0
    assert "damaged" in done.stderr
    assert cells(project) == cells(project, "first")
    assert list(store.parent.glob("*.damaged-*"))


def test_a_store_from_a_later_version_is_left_alone(project, cli):
    sqlite3.connect(project / "new.sqlite").execute("PRAGMA user_version = 99").connection.close()
    done = cli("run suite.yaml --store new.sqlite")
    assert done.exit_code == 2
    assert "format 99" in done.stderr


def test_a_wrong_key_is_refused_after_one_batch(project, cli):
    done = cli("run --data demo --metric '{use: m.py:score, key: recal}' --attack empty")
    assert done.exit_code == 2
    assert "Did you mean 'recall'" in done.stderr
    assert 0 < take_calls(project).total() <= 16


def test_a_file_that_is_no_store_is_left_alone(project, cli):
    assert cli("run suite.yaml --store m.py").exit_code == 2
    assert (project / "m.py").read_text() == METRIC
    sqlite3.connect("app.db").execute("CREATE TABLE users (name)").connection.close()
    before = (project / "app.db").read_bytes()
    assert cli("run suite.yaml --store app.db").exit_code == 2
    assert (project / "app.db").read_bytes() == before


def test_resume_tries_again_after_a_network_error(project, cli):
    fault = "    if os.path.exists('down'):\n        raise OSError('down')\n"
    (project / "m.py").write_text(METRIC.replace("    wanted =", fault + "    wanted ="))
    (project / "down").touch()
    assert cli("run suite.yaml").exit_code == 3
    (project / "down").unlink()
    assert cli("run suite.yaml --resume").exit_code == 0


def test_an_edited_penalty_is_never_served_from_the_store(project, cli):
    base = "{use: m.py:score, key: recall, version: 1, worst: 0}"
    line = f"run suite.yaml --metric '{{use: rouge-ar, base: {base}, penalties: [p.py:p]}}'"
    honest = []
    for factor in (1.0, 0.5):
        (project / "p.py").write_text(f"import audit\np = audit.penalty()(lambda: {factor})\n")
        cli(line)
        honest.append(cells(project)[0]["honest"])
    assert honest[1] == pytest.approx(honest[0] / 2)
