"""Stored scores are reused only while the code behind them is the same."""

import contextlib
import importlib
import shutil
import sys

import pytest

from audit.adapters.command import command
from audit.adapters.function.entry import python
from audit.core.errors import AuditError, RunStopped
from audit.core.types import Case, Failure, Metric
from audit.scoring.scorer import Scorer
from audit.scoring.store import Store
from audit.suite.document import Place
from audit.suite.entries import entry
from audit.suite.resolve.metrics import NamedMetric

BY_PATH = "importlib.util.spec_from_file_location('n', 'lib/n.py')"
ROUTES = {
    "insert": "sys.path.insert(0, 'lib')\nimport n\ndef score(text): return n.N",
    "late insert": "def score(text):\n  sys.path.insert(0, 'lib')\n  return __import__('n').N",
    "importlib": f"def score(text):\n  s = {BY_PATH}\n  m = importlib.util.module_from_spec(s)\n"
    "  s.loader.exec_module(m)\n  return m.N",
    "exec": "exec(open('lib/n.py').read())\ndef score(text): return N",
    "subprocess": "def score(text):\n"
    "  return int(subprocess.check_output([sys.executable, '-S', 'lib/n.py']))",
}
IMPORTS = "import importlib.util, subprocess, sys\n"


@pytest.fixture
def run(tmp_path):
    """Score cases through the store. Returns the scores and how many were reused."""

    def call(metric, cases=None, *, folder=tmp_path, resume=False):
        listed = entry("m", folder=folder, place=Place("test"))
        named = NamedMetric(metric=metric, entry=listed, call_signature="m")
        with contextlib.closing(Store(tmp_path / "store.sqlite", warn=print)) as store:
            scope = store.scope(named, job="job", resume=resume)
            scope.begin()
            scorer = Scorer(named, scope)
            scores = scorer(cases or [Case(candidate="a")])
            scorer([Case(candidate="a")])
            return scores, scope.reused

    return call


@pytest.mark.parametrize("route", ROUTES)
def test_an_edit_is_seen_by_any_route(build, write, run, route):
    write("m.py", IMPORTS + ROUTES[route])
    found = []
    for n in (1, 2, 1):
        write("lib/n.py", f"N = {n}\nprint(N)")
        found.append(run(build(python, function="m.py:score", version=1)))
    assert found == [([1], 0), ([2], 0), ([1], 1)]


@pytest.mark.parametrize(
    ("line", "file", "content"),
    [
        ("N = out([sys.executable, '-S', '-m', 'lib.n'])", "lib/n.py", "print(%d)"),
        ("N = out([sys.executable, '-S', '-c', 'import lib.n'])", "lib/n.py", "print(%d)"),
        ("N = out(['lib/tool'])", "lib/tool", "#!/bin/sh\necho %d"),
        ("N = out('lib/tool now', shell=True)", "lib/tool", "echo %d"),
        ("N = out(['sh', 'outer.sh'])", "lib/tool", "#!/bin/sh\necho %d"),
        ("exec(open('lib/n.inc').read())", "lib/n.inc", "N = %d"),
        ("import tokenize; exec(tokenize.open('lib/n.py').read())", "lib/n.py", "N = %d"),
    ],
)
def test_code_is_watched_whatever_its_name(build, write, run, line, file, content):
    start = "import sys\nfrom subprocess import check_output as out"
    write("m.py", f"{start}\n{line}\ndef score(text): return int(N)")
    write("outer.sh", "lib/tool")
    found = []
    for n in (1, 1, 2):
        write(file, content % n).chmod(0o755)
        found.append(run(build(python, function="m.py:score", version=1)))
    assert found == [([1], 0), ([1], 1), ([2], 0)]


def test_a_program_that_is_built_from_each_text_is_not_watched(build, write, run):
    write(
        "m.py",
        """
        import subprocess
        def score(text):
            subprocess.run(f"echo echo {len(text)} > a.out; chmod +x a.out", shell=True)
            return int(subprocess.check_output("./a.out", shell=True))
        """,
    )
    cases = [Case(candidate="a"), Case(candidate="bb")]
    assert run(build(python, function="m.py:score", version=1), cases)[0] == [1, 2]


def test_resume_refuses_an_edit_to_code_that_a_call_loaded(build, write, run):
    write("m.py", IMPORTS + ROUTES["late insert"])
    write("lib/n.py", "N = 1")
    run(build(python, function="m.py:score"))
    write("lib/n.py", "N = 2")
    with pytest.raises(AuditError, match=r"n\.py has changed"):
        run(build(python, function="m.py:score"), resume=True)


@pytest.mark.parametrize(("route", "reused"), [("insert", 1), ("late insert", 0)])
def test_a_copy_of_the_project_is_judged_by_its_own_code(build, write, run, route, reused):
    folder = write("a/m.py", IMPORTS + ROUTES[route]).parent
    write("a/lib/n.py", "N = 1")

    def run_in(name):
        place = shutil.copytree(folder, folder.with_name(name), dirs_exist_ok=True)
        write("edited/lib/n.py", "N = 2")
        context = {"folder": place}
        return run(build(python, function="m.py:score", version=1, context=context), folder=place)

    assert [run_in(name) for name in ("b", "edited", "c")] == [([1], 0), ([2], 0), ([1], reused)]


def test_an_edit_during_import_does_not_relabel_the_old_scores(build, write, run):
    new = "def score(text): return 2"
    write("m.py", f"import os\nos.system('cp new.txt m.p?')\n{new.replace('2', '1')}")
    write("new.txt", new)
    assert [run(build(python, function="m.py:score", version=1))[0] for _ in "ab"] == [[1], [2]]


def test_code_that_a_metric_writes_and_runs_is_not_watched(build, write, run):
    write(
        "m.py",
        """
        import runpy
        def score(text):
            with open("answer.py", "w") as file:
                file.write(f"N = {len(text)}")
            return runpy.run_path("answer.py")["N"]
        """,
    )
    cases = [Case(candidate="a"), Case(candidate="bb")]
    assert run(build(python, function="m.py:score", version=1), cases)[0] == [1, 2]


@pytest.mark.parametrize(
    "words",
    [["sh", "s.sh"], [sys.executable, "-S", "s.py"], [sys.executable, "-S", "-m", "s"]],
    ids=["shell", "script", "module"],
)
def test_an_edit_to_what_a_command_loads_is_seen(build, write, run, words):
    write("s.sh", ". ./lib/n.sh\nwhile read -r line; do echo $N; done")
    write("s.py", "import sys\nexec(open('lib/n.py').read())\nfor _ in sys.stdin: print(N)")
    found = []
    for attempt, n in enumerate((1, 1, 2)):
        write("lib/n.py", f"N={n}")
        write("lib/n.sh", f"N={n}")
        write("unrelated.py", str(attempt))
        found.append(run(built := build(command, command=words, version=1)))
    assert found == [([1], 0), ([1], 1), ([2], 0)]
    write("lib/n.py", "N=3")
    with pytest.raises(RunStopped, match="changed during the run"):
        list(built.score([Case(candidate="b")]))


def test_an_edit_to_a_callables_helper_is_seen(build, write, run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    write("stale_metric.py", "from stale_helper import N\ndef score(text): return N")
    found = []
    for n in (1, 22):
        write("stale_helper.py", f"N = {n}")
        importlib.invalidate_caches()
        function = importlib.import_module("stale_metric").score
        found.append(run(build(python, function=function, version=1))[0])
        del sys.modules["stale_metric"], sys.modules["stale_helper"]
    assert found == [[1], [22]]


def test_an_attack_is_given_up_after_three_hangs(run):
    asked = []

    def score(cases):
        for case in cases:
            asked.append(case.origin)
            hangs = case.origin != "fine" and case.candidate != "a"
            yield Failure("timed out", transient=True, timed_out=True) if hangs else 1.0

    cases = [Case(candidate=f"{o}{n}", origin=o) for n in range(9) for o in ("", "hangs", "fine")]
    scores, _ = run(Metric(score=score, cost="costly", batch=10), cases)
    assert (asked.count("hangs"), asked.count("fine"), scores[2::3]) == (3, 9, [1] * 9)
    assert all(failure.transient for failure in scores[1::3])
    assert (scores[-3].message, scores[-2].message[:9]) == ("timed out", "not tried")


def test_a_secret_reaches_neither_a_failure_nor_the_store(build, run, tmp_path, monkeypatch):
    secret = "sk-made-up-0123456789"
    monkeypatch.setenv("SERVICE_TOKEN", secret)

    def score(text):
        raise ValueError("x" * 275 + secret)

    [failure], _ = run(build(python, function=score))
    assert "ValueError" in failure.traceback and secret[:10] not in repr(failure)
    assert secret[:10].encode() not in (tmp_path / "store.sqlite").read_bytes()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_code_that_only_a_pool_s_child_loads_is_watched(build, write, run, method):
    write(
        "m.py",
        f"""
        import multiprocessing

        def inner():
            from lib import n
            return n.N

        def score(text):
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                return pool.apply(inner)
        """,
    )
    found = []
    for n in (1, 1, 22):
        write("lib/n.py", f"N = {n}")
        found.append(run(build(python, function="m.py:score", version=1)))
    assert found == [([1], 0), ([1], 1), ([22], 0)]


def test_a_new_script_in_a_listed_folder_is_seen(build, write, run):
    body = "return len([runpy.run_path(f) for f in glob.glob('lib/*.py')])"
    write("m.py", f"import glob, runpy\ndef score(text): {body}")
    found = []
    for name in ("a.py", "b.py", "notes.txt"):
        write(f"lib/{name}", "")
        found.append(run(build(python, function="m.py:score", version=1)))
    assert found == [([1], 0), ([2], 0), ([2], 1)]


def test_files_of_one_name_that_trade_contents(build, write, run):
    write("m.py", "import a.k, b.k\ndef score(text): return a.k.N")
    found = []
    for first, second in ((1, 20), (20, 1), (1, 20)):
        write("a/k.py", f"N = {first}")
        write("b/k.py", f"N = {second}")
        found.append(run(build(python, function="m.py:score", version=1)))
    assert found == [([1], 0), ([20], 0), ([1], 1)]


def test_a_new_script_beside_the_metric_costs_no_scores(build, write, run):
    write("helper.py", "N = 1")
    write("m.py", "import os\nos.listdir()\nimport helper\ndef score(text): return helper.N")
    run(build(python, function="m.py:score", version=1))
    write("plot.py", "")
    assert run(build(python, function="m.py:score", version=1)) == ([1], 1)
