"""A user's file in its worker processes."""

import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from audit.adapters.function.entry import python
from audit.core.errors import AuditError, RunStopped
from audit.core.types import Case

FAULTY = """
    import ctypes, os, re, sys

    def one(candidate):
        with open("calls", "a") as log:
            print(candidate, file=log)
        if candidate == "raise":
            raise ValueError("no\\ngood")
        if candidate == "exit":
            sys.exit(3)
        if candidate == "die":
            os._exit(7)
        if candidate == "segfault":
            ctypes.string_at(0)
        if candidate == "hang":
            re.match("(a+)+$", "a" * 99 + "b")
        return float("nan") if candidate == "nan" else len(candidate)

    def many(candidates):
        return [one(candidate) for candidate in candidates]
"""


def texts(*candidates):
    return [Case(candidate=candidate) for candidate in candidates]


@pytest.mark.parametrize("name", ["one", "many"])
def test_faults_cost_only_their_own_scores(build, write, name):
    write("faulty.py", FAULTY)
    cases = texts("a", "raise", "exit", "die", "segfault", "nan", "bb")
    first, raised, exited, died, segfault, nan, last = build(
        python, function=f"faulty.py:{name}"
    ).score(cases)
    assert (first, last, math.isnan(nan)) == (1, 2, True)
    assert (raised.message, raised.transient) == ("ValueError: no good", False)
    frames = [line for line in raised.traceback.splitlines() if line.startswith("  File")]
    assert all("faulty.py" in frame for frame in frames) and "line 7, in one" in frames[-1]
    assert exited.message == "called sys.exit(3)"
    assert died.message == "crashed: its process exited with status 7"
    assert "SIGSEGV" in segfault.message and 'faulty.py", line 13, in one' in segfault.traceback


def test_a_hang_in_a_batch_is_waited_for_twice(build, write, tmp_path):
    write("faulty.py", FAULTY)
    built = build(python, function="faulty.py:many", timeout=1)
    hung, *rest = built.score(texts("hang", *"abcdefghijklmno"))
    assert (hung.message, hung.transient, rest) == ("timed out after 1 s", True, [1] * 15)
    assert "line 15, in one" in hung.traceback
    assert (tmp_path / "calls").read_text().count("hang") == 2


def test_a_score_arrives_while_the_next_call_is_under_way(build, write, tmp_path):
    write("faulty.py", FAULTY)
    built = build(python, function="faulty.py:one")
    assert not (tmp_path / "calls").exists()
    assert next(iter(built.score(texts("a", "hang")))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fork_that_returns_too_shifts_no_score(build, write):
    write(
        "m.py",
        "import os\ndef score(text):\n    len(text) == 2 and os.fork()\n    return len(text)",
    )
    cases = texts(*("x" * length for length in range(40)))
    assert list(build(python, function="m.py:score").score(cases)) == list(range(40))


def test_a_function_that_always_crashes_stops_the_run(build, write, monkeypatch):
    monkeypatch.setattr("audit.adapters.function.retry._MOST_LOSSES", 1)
    write("faulty.py", FAULTY)
    with pytest.raises(RunStopped, match="has given no score"):
        list(build(python, function="faulty.py:one").score(texts("die", "die")))


def test_prints_and_reads_leave_the_protocol_alone(build, write, capfd):
    write(
        "noisy.py",
        """
        import os, sys
        print("loading")
        async def score(candidate):
            os.write(1, b"=raw\\n")
            print("scoring", end="")
            return len(sys.stdin.read() + candidate)
        """,
    )
    built = build(python, function="noisy.py:score")
    assert list(built.score(texts("a\n\ud800é", "x" * 500_000))) == [4, 500_000]
    built.close()
    out, err = capfd.readouterr()
    assert out == "" and "loading" in err and "scoring" in err


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_function_may_start_and_end_processes_of_its_own(build, write):
    write(
        "m.py",
        """
        import multiprocessing, time
        def score(candidate):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                length = pool.apply(len, [candidate])
                pool.apply_async(time.sleep, [9])
                time.sleep(0.05)
            return length
        """,
    )
    assert list(build(python, function="m.py:score").score(texts("a", "bb"))) == [1, 2]


@pytest.mark.parametrize("spec", ["audit.py:score", "metrics.py:score", "metrics:score"])
def test_a_users_modules_do_not_shadow_ours(build, write, tmp_path, monkeypatch, spec):
    code = """
        from audit.plugins import metric
        @metric(version=3, worst=0)
        def score(candidate):
            return 5
    """
    write("audit.py", code)
    write("metrics.py", code)
    monkeypatch.chdir(tmp_path)
    built = build(python, function=spec)
    assert (list(built.score(texts("a"))), built.reusable, built.worst) == ([5], True, 0)


def test_files_hold_the_local_modules_and_an_edit_is_seen(build, write):
    code = "import json, early\ndef score(text):\n    from lib import late\n    return late.N"
    files = {"m.py": code, "early.py": "", "lib/__init__.py": "", "lib/late.py": "N = 1"}
    paths = {write(f"a/{name}", text) for name, text in files.items()}
    write("a/unused.py", "")
    built = build(python, function="a/m.py:score")
    assert (set(built.files), built.reusable, list(built.score(texts("x")))) == (paths, False, [1])
    write("a/lib/late.py", "N = 2")
    assert list(build(python, function="a/m.py:score").score(texts("x"))) == [2]


def test_the_signature_has_no_folder_yet_tells_files_of_one_name_apart(build, write, tmp_path):
    old, _ = (write(f"{folder}/m.py", "def score(text): ...") for folder in ("old", "new"))
    first = build(python, function="old/m.py:score")
    same = build(python, function=f"{old}:score", context={"folder": tmp_path / "new"})
    other = build(python, function="new/m.py:score")
    assert first.details == same.details == {"function": "m.py:score"} != other.details


@pytest.mark.parametrize("spec", ["pkg/m.py:Scorers.five", "pkg.m:Scorers.five"])
def test_a_file_inside_a_package(build, write, spec):
    files = {
        write("pkg/__init__.py", ""),
        write("pkg/n.py", "N = 5"),
        write("pkg/m.py", "from .n import N\nclass Scorers:\n    five = lambda text: N"),
    }
    built = build(python, function=spec)
    assert (list(built.score(texts("a"))), set(built.files)) == ([5], files)


@pytest.mark.parametrize("spec", ["m.py:score", "m:score"])
def test_a_shipped_copy_is_used(build, write, tmp_path, spec):
    gone = tmp_path / "absent"
    copy = write("copies/m.py", "def score(text): return 5")
    context = {"folder": gone, "shipped": {gone / "m.py": copy}}
    assert list(build(python, function=spec, context=context).score(texts("a"))) == [5]


def test_an_installed_function(build):
    built = build(python, function="sacrebleu:sentence_chrf")
    assert list(built.score([Case(candidate="red fox", references=("x", "red fox"))])) == [100]


@pytest.mark.parametrize(
    ("spec", "code", "message"),
    [
        ("my_metrc.py:score", "", "Did you mean 'my_metric.py'"),
        ("my_metrc:score", "", "no module named 'my_metrc'. Did you mean 'my_metric'"),
        ("my_metric.py:scor", "def score(text): ...", "Did you mean 'score'"),
        ("my_metric.py:", "def score(text): ...", "as in my_metric.py:score"),
        ("my_metric.py:score", "x = 1\ndef score(:", "my_metric.py, line 2: SyntaxError"),
        ("my_metric.py:score", "x = 1\nimport absent", "my_metric.py, line 2: ModuleNotFound"),
        ("my_metric.py:score", "import json\njson.loads('')", "my_metric.py, line 2: JSONDecode"),
        ("my_metric.py:score", "raise SystemExit", "__main__"),
        ("my_metric.py:score", "import os\nos._exit(9)", "exited with status 9 on import"),
    ],
)
def test_what_cannot_be_loaded_is_named(build, write, spec, code, message):
    write("my_metric.py", code)
    with pytest.raises(AuditError) as raised:
        build(python, function=spec)
    assert message in str(raised.value)


def test_workers_start_on_demand_and_are_shared(build, write, tmp_path, running):
    write(
        "m.py",
        """
        import glob, os, time
        open(f"{os.getpid()}.pid", "w").close()
        def score(candidate):
            while len(glob.glob("*.pid")) < int(candidate):
                time.sleep(0.01)
            return {"pid": os.getpid(), "threads": int(os.environ["MKL_NUM_THREADS"])}
        """,
    )
    a, b = (build(python, function="m.py:score", key=key, context={"jobs": 2}) for key in "ab")
    assert a.details == b.details and list(a.score(texts("1"))) == list(b.score(texts("1")))
    assert len(list(tmp_path.glob("*.pid"))) == 1
    with ThreadPoolExecutor(2) as threads:
        scores = list(threads.map(lambda one: next(iter(one.score(texts("2")))), (a, b)))
    pids = {int(score["pid"]) for score in scores}
    assert scores[0]["threads"] <= int(os.getenv("OMP_NUM_THREADS", max(1, os.cpu_count() // 2)))
    a.close()
    assert len(pids) == 2 and all(map(running, pids))
    b.close()
    assert not any(map(running, pids))


def test_an_edit_during_the_run_is_not_picked_up_by_a_new_worker(build, write):
    write("faulty.py", FAULTY)
    built = build(python, function="faulty.py:one")
    write("faulty.py", "def one(candidate): return 0")
    with pytest.raises(RunStopped, match="changed during the run"):
        list(built.score(texts("die", "a")))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker needs the GIL to exit")
def test_a_stuck_worker_dies_with_its_parent(write, tmp_path, running, eventually):
    write(
        "m.py",
        """
        import os, re
        def score(candidate):
            open(f"{os.getpid()}.pid", "w").close()
            re.match("(a+)+$", "a" * 34 + "b")
        """,
    )
    code = (
        "from audit.adapters.function.entry import python; from audit.core.types import *;"
        "list(python(function='m.py:score', context=Context()).score([Case(candidate='')]))"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        try:
            [file] = eventually(lambda: list(tmp_path.glob("*.pid")))
            assert running(file.stem)
        finally:
            parent.kill()
    assert eventually(lambda: not running(file.stem))
