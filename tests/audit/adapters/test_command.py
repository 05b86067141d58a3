import math
import subprocess
import sys

import pytest

from audit.adapters.command import command
from audit.core.errors import AuditError, RunStopped
from audit.core.types import Case, Failure

PYTHON = [sys.executable, "-S"]
FAULTY = """
    import json, sys, time
    style = sys.argv[1]
    if style == "banner":
        print("Loading the model...")
    for line in sys.stdin.readlines() if style == "whole" else sys.stdin:
        row = json.loads(line)
        text = row["candidate"]
        open("calls", "a").write(text[:9] + "\\n")
        if text == "crash":
            sys.exit("cannot score that")
        if text == "hang":
            time.sleep(99)
        answer = {"null": None, "error": {"error": "too odd"}}.get(text, {"score": len(text)})
        if style == "ids":
            answer = {"id": row["id"], **(answer or {"score": None})}
        for _ in range({"skip": 0, "twice": 2}.get(text, 1)):
            print("oops" if text == "junk" else json.dumps(answer), flush=style != "whole")
"""


def texts(*candidates):
    return [Case(candidate=candidate) for candidate in candidates]


def numbers(scores):
    found = [math.nan if isinstance(score, Failure) else score["score"] for score in scores]
    return [None if math.isnan(number) else number for number in found]


@pytest.fixture
def faulty(build, write):
    write("faulty.py", FAULTY)
    return lambda style, **options: build(command, command=[*PYTHON, "faulty.py", style], **options)


@pytest.mark.parametrize("style", ["lines", "whole", "banner", "ids"])
@pytest.mark.parametrize("fault", ["crash", "junk", "skip", "null", "error"])
def test_a_fault_costs_one_score_and_shifts_none(faulty, style, fault):
    scores = faulty(style).score(texts("a", fault, "bb", "a"))
    assert numbers(scores) == [1, None, 2, 1]


def test_an_extra_answer_shifts_none(faulty):
    assert numbers(faulty("lines").score(texts("a", "twice", "bb"))) == [1, None, 2]


def test_with_ids_two_faults_cannot_cancel_out(faulty):
    assert numbers(faulty("ids").score(texts("skip", "a", "twice", "bb"))) == [None, 1, 5, 2]


def test_failures_say_what_happened(faulty):
    crash, junk, error = faulty("lines").score(texts("crash", "junk", "error"))
    assert (crash.message, crash.traceback) == (
        "the program exited with status 1",
        "cannot score that",
    )
    assert "'oops'" in junk.message and error.message == "too odd"


def test_a_hang_is_waited_for_twice(faulty, tmp_path):
    scores = list(faulty("whole", timeout=1).score(texts("a", "hang", "bb", "ccc")))
    assert numbers(scores) == [1, None, 2, 3] and scores[1].transient
    assert (tmp_path / "calls").read_text().count("hang") == 2


def test_answers_with_ids_arrive_before_the_batch_ends(faulty):
    scores = faulty("ids").score(texts("a", "hang"))
    assert next(scores) == {"score": 1}
    scores.close()


def test_large_input_and_output_do_not_deadlock(build):
    code = "import sys\nfor l in sys.stdin: print(len(l) > 9999 and 1, ' ' * 99999); "
    code += "sys.stderr.write(l)"
    cases = texts(*(f"{n}\n\u2028\ud800" * 9999 for n in range(20)))
    assert list(build(command, command=[*PYTHON, "-c", code]).score(cases)) == [1] * 20


def test_a_program_that_answers_and_never_exits(build):
    code = "import sys, time\nfor l in sys.stdin: print('.5', flush=True)\ntime.sleep(99)"
    built = build(command, command=[*PYTHON, "-c", code], timeout=1)
    assert list(built.score(texts("a", "b"))) == [0.5, 0.5]


def test_a_program_that_never_works_stops_the_run(build):
    built = build(command, command=["sh", "-c", "echo broken >&2; exit 1"])
    with pytest.raises(RunStopped, match="broken"):
        list(built.score(texts(*map(str, range(99)))))


def test_requests_hold_what_is_read_and_no_shell_sees_the_arguments(build):
    code = "import json, sys; r = json.loads(input()); print(json.dumps("
    code += "{k: len(v) for k, v in r.items() if k != 'id'} | {sys.argv[1]: 0}))"
    case = Case(candidate="a", references=("r", "s"), source=("d", "e"), extra={"n": 1})
    built = build(command, command=[*PYTHON, "-c", code, "$HOME; *"], reads=["source", "extra"])
    assert list(built.score([case])) == [{"candidate": 1, "source": 4, "extra": 1, "$HOME; *": 0}]
    assert (built.reads, built.optional) == ({"source", "extra"}, set())


def test_files_and_the_signature(build, write, tmp_path):
    files = write("s.py", "print(1)"), write("data/weights.txt", "1")
    words = [*PYTHON, "s.py", "--weights=data/weights.txt", 3]
    built = build(command, command=words)
    absolute = build(command, command=[*PYTHON, str(files[0]), f"--weights={files[1]}", 3])
    assert built.files == files and not built.reusable
    assert built.details == absolute.details and "/" not in str(built.details)
    write("new/s.py", "print(2)")
    assert build(command, command=[*PYTHON, "new/s.py", *words[3:]]).details != built.details
    assert build(command, command=words, version=1).reusable
    write("s.py", "print(3)")
    with pytest.raises(RunStopped, match="changed during the run"):
        list(built.score(texts("a")))


def test_an_executable_in_the_suites_folder(build, write):
    script = write("score.sh", "#!/bin/sh\nwhile read -r line; do echo 2; done")
    script.chmod(0o755)
    built = build(command, command=["./score.sh"])
    assert (list(built.score(texts("a", "b"))), built.files) == ([2, 2], (script,))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("node score.js", "command: [node, score.js]"),
        ([], "is a list"),
        (["no-such-program"], "'no-such-program' was not found"),
        (["score.js"], "Name its interpreter"),
        (["sh", "scoer.js"], "Did you mean 'score.js'"),
    ],
)
def test_a_command_that_cannot_run_is_refused(build, write, words, message):
    write("score.js", "")
    with pytest.raises(AuditError) as raised:
        build(command, command=words)
    assert message in str(raised.value)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can signal on a closed pipe")
def test_a_program_and_its_children_die_with_us(tmp_path, running, eventually):
    code = (
        "from audit.adapters.command import command; from audit.core.types import *;"
        "words = ['sh', '-c', 'sleep 99 & touch $!.pid; wait'];"
        "list(command(command=words, context=Context()).score([Case(candidate='')]))"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        try:
            [file] = eventually(lambda: list(tmp_path.glob("*.pid")))
            assert running(file.stem)
        finally:
            parent.kill()
    assert eventually(lambda: not running(file.stem))
