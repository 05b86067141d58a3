"""The process in which a user's file runs.

Requests arrive as pickles on standard input, and each reply is a pickle in hexadecimal on a line
of standard output. Any other line there is the stack that `faulthandler` wrote as the process died.
"""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import time

from audit.adapters.function.calling import FunctionCaller
from audit.adapters.function.describing import describe
from audit.adapters.function.loading import load
from audit.adapters.function.retry import CallFailed
from audit.adapters.function.watching import LoadWatcher
from audit.core.errors import AuditError
from audit.core.types import Case


def main() -> None:
    """Load the function, describe it, and answer requests until the input ends."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # From here on the user's code reads nothing and prints to standard error, even from C.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable(replies)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, replies, chain=True)
        os.register_at_fork(after_in_child=_silence)
    threading.Thread(target=_follow, args=(os.getppid(),), daemon=True).start()
    worker, watcher = os.getpid(), LoadWatcher()

    def reply(value: object) -> None:
        # If the user's code forked, its copy returns here too, and must not take requests.
        if os.getpid() != worker:
            os._exit(0)
        if sys.platform != "win32":
            # A function that raised may have left its alarm on, to go off during another text.
            signal.alarm(0)
        replies.write(
            b"=" + pickle.dumps((value, watcher.take(), watcher.new_data)).hex().encode() + b"\n"
        )
        watcher.new_data.clear()
        replies.flush()

    location, sys.path[:] = pickle.load(requests)
    try:
        found, files = load(location)
        function, info = describe(found, f"{location.place}:{location.name}")
        # `evaluate` modules pass their inputs through one cache file, which workers cannot share.
        if hasattr(owner := getattr(function, "__self__", None), "keep_in_memory"):
            vars(owner)["keep_in_memory"] = True
        reply((info, files))
        caller = FunctionCaller(function)
        while requests.peek(1):
            plan, rows = pickle.load(requests)
            cases = {
                n: Case(**dict(zip(Case.__slots__, row, strict=True))) for n, row in rows.items()
            }
            bindings = plan.bindings
            try:
                for name, score in caller.ask(plan, cases):
                    reply((name, score, None if plan.bindings is bindings else plan.bindings))
            except CallFailed as fault:
                reply((next(iter(cases)), fault, None))
    except AuditError as error:
        reply(error)


def _silence() -> None:
    """Keep a forked process from writing its stack among the replies when its pool ends it."""
    faulthandler.disable()
    if sys.platform != "win32":
        faulthandler.unregister(signal.SIGTERM)


def _follow(parent: int) -> None:
    """Exit when the parent dies, on systems where the kernel does not see to that."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    main()
