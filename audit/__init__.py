"""Attack text metrics with text that is bad by construction.

The names in `__all__` are the public interface. They load on first use, so that the command line
starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from audit.commands.harden.reward import harden
    from audit.commands.output import load_result
    from audit.commands.run import run
    from audit.commands.score import score
    from audit.commands.testing import assert_resists
    from audit.core.errors import AuditError, AuditWarning, RunStopped
    from audit.core.result import Result
    from audit.core.types import Assessment, Length, NotApplicable, Pair, Span
    from audit.plugins import attack, metric, penalty

__all__ = [
    "Assessment",
    "AuditError",
    "AuditWarning",
    "Length",
    "NotApplicable",
    "Pair",
    "Result",
    "RunStopped",
    "Span",
    "assert_resists",
    "attack",
    "harden",
    "load_result",
    "metric",
    "penalty",
    "run",
    "score",
]

_HOMES = {
    "core.errors": ("AuditError", "AuditWarning", "RunStopped"),
    "core.types": ("Assessment", "Length", "NotApplicable", "Pair", "Span"),
    "core.result": ("Result",),
    "plugins": ("attack", "metric", "penalty"),
    "commands.harden.reward": ("harden",),
    "commands.output": ("load_result",),
    "commands.run": ("run",),
    "commands.score": ("score",),
    "commands.testing": ("assert_resists",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("metric-audit")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"audit.{home}"), name)
    raise AttributeError(f"module 'audit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
