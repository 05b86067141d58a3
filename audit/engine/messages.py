"""A run's notes and warnings."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from audit.core.errors import AuditWarning


@dataclass
class Messages:
    """Keeps each message once for the result, and hands it to `tell` once the run has started."""

    tell: Callable[[str], None] = lambda _: None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _started: bool = False
    _shown: set[str] = field(default_factory=set)

    def start(self, first_lines: Sequence[str]) -> None:
        """Tell what arose during the set-up. It waits until now so that a refusal stands alone."""
        self._started = True
        for line in (
            *first_lines,
            *self.notes,
            *(f"warning: {w}" for w in self.warnings if w not in self._shown),
        ):
            self.tell(line)

    def note(self, message: str | None) -> None:
        """Record a choice that the run made."""
        self._add(self.notes, message, "")

    def warn(self, message: str) -> None:
        """Record something that may make the result mean less than it seems to."""
        self._add(self.warnings, message, "warning: ")

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        """Keep the `AuditWarning`s that plug-ins raise, which still reach the user as usual."""
        show = warnings.showwarning

        def record(
            message: Warning | str, category: type[Warning], *more: Any, **named: Any
        ) -> None:
            if issubclass(category, AuditWarning) and str(message) not in self.warnings:
                self.warnings.append(str(message))
                self._shown.add(str(message))
            show(message, category, *more, **named)

        warnings.showwarning = record
        try:
            yield
        finally:
            warnings.showwarning = show

    def _add(self, kept: list[str], message: str | None, prefix: str) -> None:
        if message and message not in kept:
            kept.append(message)
            if self._started:
                self.tell(prefix + message)
