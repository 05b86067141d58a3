"""A callable that runs in this process, such as a lambda or a notebook's function."""

import contextlib
import functools
import hashlib
import inspect
import itertools
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from pathlib import Path
from types import CodeType
from typing import Any, TextIO, cast

from audit.adapters.function.calling import FunctionCaller
from audit.adapters.function.describing import describe, function_body
from audit.adapters.function.output import LimitedOutput
from audit.adapters.function.plan import CallPlan
from audit.adapters.function.retry import Answers, CallFailed, Requests
from audit.adapters.function.watching import is_installed, mentioned_code
from audit.core.types import Failure

_PLAIN = (str, bytes, int, float, complex, type(None))
_DEEPEST, _WIDEST, _MOST = 5, 1000, 100_000


class LocalFunction:
    """Calls a callable directly. A time-out interrupts it or, off the main thread, abandons it."""

    def __init__(self, target: Any, *, version: str | None) -> None:
        self.name = getattr(target, "__qualname__", type(target).__qualname__)
        self._function, self.info = describe(target, self.name)
        self._caller = FunctionCaller(self._function)
        self._output = LimitedOutput(self.name)
        parts = _parts(target, state=not (version or self.info.version), depth=0, seen=set())
        identity = ascii(list(itertools.islice(parts, _MOST)))
        self.fingerprint = hashlib.sha256(identity.encode()).hexdigest()[:12]
        self.code = _local_code(target) if version or self.info.version else {}

    def ask(self, plan: CallPlan, requests: Requests, timeout: float | None) -> Answers:
        """Return the answers to one call."""
        with contextlib.redirect_stdout(cast(TextIO, self._output)):
            return iter(list(self._ask(plan, requests, timeout)))

    def _ask(self, plan: CallPlan, requests: Requests, timeout: float | None) -> Answers:
        answers = self._caller.ask(plan, requests)
        if timeout is None:
            return answers
        late = CallFailed(Failure(f"timed out after {timeout:g} s", transient=True, timed_out=True))
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            # A grader that sets an alarm of its own, as math-verify does, works only here.
            with _interrupted_after(timeout, late):
                return iter(list(answers))
        result: Future[Answers] = Future()

        def call() -> None:
            try:
                result.set_result(iter(list(answers)))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=call, daemon=True).start()
        try:
            return result.result(timeout)
        except TimeoutError:
            self._caller = FunctionCaller(self._function)
            raise late from None

    def close(self) -> None:
        """Close the event loop, if there is one."""
        self._caller.close()


@contextlib.contextmanager
def _interrupted_after(seconds: float, fault: CallFailed) -> Iterator[None]:
    """Interrupt the main thread after a time, until the code there stops. Then raise `fault`."""
    done, main, late = threading.Event(), threading.get_ident(), threading.Event()

    def interrupt(*_: object) -> None:
        if not done.is_set():
            raise _Late

    def watch() -> None:
        while not done.wait(0.1 if late.is_set() else seconds):
            late.set()
            signal.pthread_kill(main, signal.SIGURG)

    before = signal.signal(signal.SIGURG, interrupt)
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            yield
        finally:
            done.set()
    except _Late:
        pass
    finally:
        signal.signal(signal.SIGURG, before)
    if late.is_set():
        raise fault


class _Late(KeyboardInterrupt):
    """Passes through the handlers with which a function catches its own errors."""


def _local_code(function: Any) -> dict[Path, str]:
    """Return the hashes of a callable's file, if it has one, and of the local code behind that."""
    body = function_body(function)
    if not inspect.isfunction(body):
        return {}
    names = [name for code in _nested_code(body.__code__) for name in code.co_names]
    used = [body, *(body.__globals__.get(name) for name in names)]
    files = [getattr(inspect.getmodule(value), "__file__", None) for value in used]
    local = [Path(file) for file in files if file and not is_installed(Path(file))]
    return mentioned_code(local, " ".join(names), map(Path, sys.path))


def _nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield `code` and the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested_code(constant)


def _parts(value: Any, *, state: bool, depth: int, seen: set[int]) -> Iterator[object]:
    """Yield what identifies a callable in any process: its code and the values that it holds.

    Without `state`, globals and mutable containers are left out. The user raises the version
    when those change, and a cache or a counter among them would change the signature at every run.
    """
    if isinstance(value, _PLAIN):
        yield value
        return
    yield getattr(value, "__qualname__", None) if inspect.isroutine(value) else type(value).__name__
    if depth > _DEEPEST or id(value) in seen:
        return
    for inner in _held(value, state=state)[:_WIDEST]:
        if isinstance(inner, CodeType):
            yield inner.co_code, inner.co_names, inner.co_varnames
            yield [_constant(c) for c in inner.co_consts if not isinstance(c, CodeType)]
        else:
            yield from _parts(inner, state=state, depth=depth + 1, seen=seen | {id(value)})


def _constant(value: object) -> object:
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _held(value: Any, *, state: bool) -> list[Any]:
    if isinstance(value, functools.partial):
        return [value.func, value.args, *value.keywords.items()]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value):
        codes = list(_nested_code(value.__code__))
        held = [*codes, value.__defaults__, *(value.__kwdefaults__ or {}).items()]
        for cell in value.__closure__ or ():
            with contextlib.suppress(ValueError):
                held.append(cell.cell_contents)
        names = [name for code in codes for name in code.co_names if name in value.__globals__]
        used = [value.__globals__[name] for name in dict.fromkeys(names)] if state else []
        own = value.__module__
        return held + [v for v in used if not inspect.isfunction(v) or v.__module__ == own]
    if isinstance(value, tuple) or (state and isinstance(value, list)):
        return list(value[:_WIDEST])
    if isinstance(value, frozenset) or (state and isinstance(value, set)):
        return sorted(repr(member) for member in value if isinstance(member, _PLAIN))
    if isinstance(value, Mapping):
        return list(value.items()) if state and type(value) is dict else []
    if inspect.ismodule(value) or inspect.isclass(value):
        return [value.__name__]
    methods = [getattr(type(value), name, None) for name in ("__call__", "forward", "compute")]
    methods = [method for method in methods if inspect.isfunction(method)]
    fields = getattr(value, "__dict__", {}).items()
    # Only the plain settings: an object's other fields may hold a whole model.
    settings = [pair for pair in fields if isinstance(pair[1], (*_PLAIN, tuple))]
    return [*methods, getattr(value, "__wrapped__", None), *settings]
