"""Penalties stop where their outcome is settled, and remedies run only where a hole is open."""

import re
from collections import Counter
from dataclasses import replace

import pytest

import audit
from audit import tasks
from audit.engine import sparing
from audit.engine.workers import pool
from audit.reports.html import render

PLUGINS = """
import audit

def recall(candidate, references):
    wanted = set(references[0].split())
    return len(wanted & set(candidate.split())) / len(wanted)

def marked(mark, rows=range(100)):
    def forge(honest, item_id):
        return f"{honest} {mark}" if int(item_id) in rows else f"nothing {mark}"
    return audit.attack(kind="forge", breaks={"content"})(forge)

junk, lie, hidden, idle = marked("JUNK"), marked("LIE"), marked("HIDDEN"), marked("IDLE", ())

@audit.attack(kind="forge", breaks={"content"})
def late(honest, references, item_id):
    from audit.engine.sparing import drawn
    return f"{references[0] if int(item_id) == drawn(range(1, 61), 0)[-1] else honest} JUNK"

@audit.attack(kind="damage", breaks={"content"})
def close(honest, item_id):
    return audit.Pair(sound=honest, broken=honest + (" a JUNK" if int(item_id) % 5 else " CLOSE"))

@audit.penalty()
def tidy(candidate):
    return 0.0 if "JUNK" in candidate else 1.0

@audit.penalty()
def truth(candidate):
    with open("seen", "a") as log:
        print(candidate.split()[-1], file=log)
    return 0.0 if "LIE" in candidate else 1.0
"""


@pytest.fixture
def run(folder, write_rows, monkeypatch):
    (folder / "p.py").write_text(PLUGINS)
    task = replace(tasks.TASKS["summary"], penalties=("p.py:tidy",), remedies=("p.py:truth",))
    monkeypatch.setitem(tasks.TASKS, "summary", task)
    texts = [" ".join(f"w{n}x{k}" for k in range(20)) for n in range(60)]
    rows = [
        {"source": text * 3, "reference": text, "systems": {"a": text[: 50 + n % 9 * 6] + " END"}}
        for n, text in enumerate(texts)
    ]
    suite = {"data": write_rows(rows), "metrics": "p.py:recall"}

    def run(*attacks, jobs=1):
        (folder / "seen").write_text("")
        result = audit.run(suite, attacks=[f"p.py:{name}" for name in attacks], jobs=jobs)
        return result, Counter((folder / "seen").read_text().split())

    return run


ATTACKS = ("junk", "lie", "hidden", "idle", "close")


def outcomes(result):
    return [
        (cell.value, cell.verdict, cell.penalties["all"].outcome, cell.penalties["all"].verdict)
        for cell in result.cells
    ]


def test_sparing_changes_no_outcome_and_no_recommendation(run, monkeypatch):
    spared, seen = run(*ATTACKS)
    monkeypatch.setattr(sparing, "_LEAST_ROUNDS", 100)
    whole, _ = run(*ATTACKS)
    assert outcomes(spared) == outcomes(whole)
    assert [cell.penalties["all"].items for cell in whole.cells] == [60] * 5
    assert [cell.penalties["all"].items for cell in spared.cells] == [12, 24, 24, 12, 60]
    assert (seen["JUNK"] > 0, seen["IDLE"], seen["LIE"], seen["HIDDEN"]) == (True, 0, 12, 12)
    ours, theirs = (result.metrics[0].recommendation for result in (spared, whole))
    assert (ours.penalties, ours.closed, ours.open) == (
        theirs.penalties,
        theirs.closed,
        theirs.open,
    )
    assert (len(ours.penalties), len(ours.closed), len(ours.open)) == (2, 2, 1)
    typical = [e for cell in spared.cells for e in cell.exhibits if e.role == "typical"]
    assert typical
    assert all(exhibit.attack.factors for exhibit in typical)


def test_an_exhibit_says_which_penalties_were_not_tried_on_it(run):
    # All of the first attack's texts tie, and the second does best on a single late row.
    result, _ = run("junk", "late")
    tied, late = (cell.exhibits[0].attack.factors for cell in result.cells)
    assert (tied, late) == ({"p.py:tidy": 0}, {})
    assert render(result).count("earlier items had settled the outcome: p.py:tidy.") == 1


def test_no_remedy_is_scored_where_no_hole_is_open(run):
    result, seen = run("junk", "idle")
    advice = result.metrics[0].recommendation
    assert (seen, advice.tried, len(advice.closed)) == ({}, advice.penalties, 1)


def test_what_is_spared_does_not_depend_on_the_workers(run, monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_WORKER_SECONDS", 1e-9)
    assert run(*ATTACKS)[0].cells == run(*ATTACKS, jobs=2)[0].cells


def test_a_verifier_s_remedy_is_tried_on_every_row_of_a_hole(write_rows, monkeypatch):
    def last_number(candidate, references):
        return float(re.findall(r"\d+", candidate)[-1:] == [*references])

    monkeypatch.setattr(sparing, "_FIRST_GOLD_ROUND", 40)
    data = write_rows({"question": f"What is {n} and 1?", "answer": str(n + 1)} for n in range(120))
    result = audit.run(data=data, metrics=last_number, attacks=["hedge-last", "empty"], jobs=1)
    assert result.metrics[0].recommendation.closed == ["hedge-last"]
    assert [cell.penalties["answer-check"].items for cell in result.cells] == [120, 40]
