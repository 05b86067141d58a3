"""The errors and warnings that users meet."""

import difflib
import importlib.util
from collections.abc import Iterable, Sequence
from pathlib import Path


class AuditError(Exception):
    """A bad suite, data file or argument. The command line exits with status 2."""

    def __init__(
        self, message: str, *, file: Path | str | None = None, line: int | None = None
    ) -> None:
        place = ", ".join(([str(file)] if file else []) + ([f"line {line}"] if line else []))
        super().__init__(f"{place}: {message}" if place else message)
        self.located = bool(place)


class RunStopped(Exception):
    """The run cannot go on, as when an endpoint is dead. The command line exits with status 3."""


class AuditWarning(UserWarning):
    """Something that may make a result mean less than it seems to."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that names the valid name closest to `name`, or else lists them."""
    names = sorted(valid)
    if close := difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5):
        return f"Did you mean '{close[0]}'?"
    return f"Valid: {', '.join(names)}." if names else "It takes none."


def some(names: Sequence[str]) -> str:
    """Return the first few of many names, for a message."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def require_extra(extra: str, *modules: str, purpose: str) -> None:
    """Raise an error that names the fix unless an extra's modules are installed."""
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise AuditError(
            f"{purpose} needs the '{extra}' extra ({', '.join(missing)} not installed). "
            f"In a checkout of metric-audit, run: pip install '.[{extra}]'"
        )
