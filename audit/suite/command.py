"""The command lines that repeat a run, or one cell of it."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from audit.core.helpers.files import safe_name
from audit.suite.entries import Entry, plain
from audit.suite.loading import Suite

_PLAIN_FLAGS = ("task", "honest", "frame", "language", "seed", "limit", "sample", "baseline")


@dataclass(frozen=True)
class RunCommand:
    """How a run was asked for. No command exists for a mapping or a callable."""

    suite: Suite
    hide_texts: bool = False

    def whole(self) -> str | None:
        """Return the command that repeats the run."""
        given, source = self.suite.overrides, self.suite.source
        flags: dict[str, Sequence[Any]] = {
            "--data": [given.data],
            "--metric": given.metrics,
            "--attack": given.attacks,
            "--penalty": ["none"] if given.penalties == [] else given.penalties or [],
            **{f"--{key}": [getattr(given, key)] for key in _PLAIN_FLAGS},
        }
        if isinstance(source, Mapping) or _holds_code(list(flags.values())):
            return None
        words = ["audit", "run", *([] if source is None else [os.fspath(source)])]
        words += [
            w
            for flag, values in flags.items()
            for v in values
            if v is not None
            for w in (flag, _text(v))
        ]
        words += ["--calibrate"] * given.calibrate + ["--all-rows"] * given.all_rows
        return shlex.join(
            words + ["--no-gate"] * given.no_gate + ["--hide-texts"] * self.hide_texts
        )

    def cell(self, metric: Entry, attack: Entry) -> str | None:
        """Return the command that runs one cell again. Its reports get a folder of their own."""
        suite = self.suite
        narrowed = replace(
            suite.overrides,
            metrics=[_shortest(metric, suite.named_metrics)],
            attacks=[_shortest(attack, suite.named_attacks)],
        )
        command = replace(self, suite=replace(suite, overrides=narrowed)).whole()
        names = (f"{safe_name(suite.name)}-reruns", safe_name(metric.name), safe_name(attack.name))
        return command and f"{command} --out {shlex.quote('/'.join(['audit-out', *names]))}"


def _shortest(entry: Entry, named: Mapping[str, Entry]) -> Any:
    if named.get(entry.name) == entry:
        return entry.name
    name = {} if entry.name == entry.use else {"name": entry.name}
    return {"use": entry.use, **name, **entry.options} if name or entry.options else entry.use


def _holds_code(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_holds_code, value.values() if isinstance(value, Mapping) else value))
    return callable(value) or hasattr(value, "compute")


def _text(value: Any) -> str:
    return json.dumps(plain(value)) if isinstance(value, Mapping) else str(value)
