"""Graders that run a response, set alarms or start processes."""

import signal
import time

import pytest

from audit.adapters.function.entry import python
from audit.core.types import Case, Failure

RUNS_IT = """
import multiprocessing, os, signal, subprocess, sys, time

def inline(candidate):
    exec(candidate, dict(globals()))
    return 1

def forked(candidate):
    child = multiprocessing.Process(target=inline, args=(candidate,))
    child.start()
    child.join()
    return child.exitcode == 0
"""


def scores(metric, *texts):
    found = metric.score([Case(candidate=text) for text in texts])
    return [score.message if isinstance(score, Failure) else score for score in found]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("raise SystemExit(0)", "called sys.exit(0)"),
        ("os._exit(0)", "exited with status 0"),
        ("raise KeyboardInterrupt", "crashed"),
        ("signal.alarm(1); 1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_program_that_ends_its_grader_costs_one_score(build, write, program, message):
    write("g.py", RUNS_IT)
    after = "assert not signal.alarm(0)"
    first, failed, last = scores(build(python, function="g.py:inline"), "pass", program, after)
    assert (first, last) == (1, 1) and message in failed


def test_a_grader_may_fork(build, write):
    write("g.py", RUNS_IT)
    assert scores(build(python, function="g.py:forked"), "os._exit(1)", "pass") == [0, 1]


def test_a_hang_leaves_nothing_running(build, write, tmp_path, eventually, running):
    write("g.py", RUNS_IT)
    sandbox = (
        "p = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        "with open('pid', 'w') as file: file.write(str(p.pid))\n"
        "p.wait()"
    )
    assert scores(build(python, function="g.py:inline", timeout=1), sandbox) == [
        "timed out after 1 s"
    ]
    assert eventually(lambda: not running(int((tmp_path / "pid").read_text())))


def test_a_callable_with_a_time_out_may_set_an_alarm(build):
    def grader(candidate):
        signal.signal(signal.SIGALRM, signal.signal(signal.SIGALRM, signal.SIG_IGN))
        try:
            time.sleep(60 * len(candidate))
        except BaseException:
            time.sleep(60)
        return 1

    assert scores(build(python, function=grader, timeout=0.3), "hang", "") == [
        "timed out after 0.3 s",
        1,
    ]
