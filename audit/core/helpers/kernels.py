"""How the project's hot loops are compiled. Importing this module imports numba."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])


class _Notice(event.Listener):
    """Explains the pause, once a process. numba raises the event only when its cache misses."""

    def __init__(self) -> None:
        self.messages: dict[object, str] = {}
        self.said = False

    def on_start(self, event: Any) -> None:
        if not self.said and (message := self.messages.get(event.data["dispatcher"])):
            self.said = True
            print(message, file=sys.stderr, flush=True)

    def on_end(self, event: Any) -> None:
        pass


_notice = _Notice()
event.register("numba:compile", _notice)


def kernel(function: F) -> F:
    """Compile `function` on its first call, and keep the machine code on disk if possible.

    A kernel must not call one in another file: numba would not see that one change.
    """
    message = "Compiling for this machine, which takes up to half a minute. "
    try:
        compiled = numba.njit(cache=True, nogil=True)(function)
        message += "Later runs skip this."
    except RuntimeError:  # numba found no folder that it can write to
        compiled = numba.njit(nogil=True)(function)
        message += "Set NUMBA_CACHE_DIR to a writable folder to keep the result."
    _notice.messages[compiled] = message
    return cast(F, compiled)
