"""Attack text metrics with text that is bad by construction.

The names in `__all__` are the public interface. They load on first use, so that the command line
starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from audit.errors import AuditError, AuditWarning, RunStopped
    from audit.metrics.function.hardening import harden
    from audit.output import load_result
    from audit.plugins import attack, metric, penalty
    from audit.result import Result
    from audit.runner import run
    from audit.scoring import score
    from audit.testing import assert_resists
    from audit.types import Assessment, Length, NotApplicable, Pair, Span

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

# Light modules first.
_HOMES = ("errors", "types", "plugins", "result", "output", "runner", "testing")
# A training loop needs these two, and none of the engine.
_OWN_HOMES = {"harden": ("metrics.function.hardening",), "score": ("scoring",)}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("metric-audit")
    for home in _OWN_HOMES.get(name, _HOMES) if name in __all__ else ():
        if found := getattr(importlib.import_module(f"audit.{home}"), name, None):
            return found
    raise AttributeError(f"module 'audit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
