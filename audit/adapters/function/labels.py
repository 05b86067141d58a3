"""Keeps apart, in signatures, different code that goes by one name."""

import itertools
import threading
import weakref

from audit.core.types import Context

_LOCK = threading.Lock()


class UniqueName:
    """`name`, with a number added if other code that is in use already has it.

    Entries with equal signatures share their scores, and a signature holds no folder or address.
    Without this, old/metric.py and new/metric.py, or two models of one class, would count as one.
    """

    def __init__(self, name: str, *, code: object, context: Context) -> None:
        self._code = code
        names = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(2)))
        with _LOCK:
            taken = {other.text for other in _IN_USE if other._code != code}
            self.text: str = next(text for text in names if text not in taken)
            # `audit.score` shares no scores, and what it keeps loaded must not rename a run's code.
            if context.caller == "audit":
                _IN_USE.add(self)

    def release(self) -> None:
        """Free the name."""
        with _LOCK:
            _IN_USE.discard(self)


_IN_USE: weakref.WeakSet[UniqueName] = weakref.WeakSet()
