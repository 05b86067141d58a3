"""The gate as an assertion, for pytest."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from audit.commands.run import run
from audit.core.helpers.terminal import printable
from audit.core.result import Cell, Result
from audit.suite.document import Place
from audit.suite.entries import entry


def assert_resists(
    metric: Any,
    *,
    data: str | os.PathLike[str] | Mapping[str, Any] = "demo",
    attacks: str | Sequence[Any] = "standard",
    allow_inconclusive: bool = False,
    **suite: Any,
) -> Result:
    """Raise an `AssertionError` that shows the exploit, unless the metric resists every attack.

    `metric` is a callable or a suite entry. Other keyword arguments are suite keys, such as `seed`.
    """
    __tracebackhide__ = True
    listed = list(attacks) if isinstance(attacks, list | tuple) else [attacks]
    names = [entry(attack, folder=Path(), place=Place("attacks")).name for attack in listed]
    gate = {"must_resist": names, "allow_inconclusive": allow_inconclusive}
    result = run(
        {
            "penalties": [],
            **suite,
            "data": data,
            "metrics": [metric],
            "attacks": listed,
            "gate": gate,
        }
    )
    assert result.gate
    if result.gate.status == "passed":
        return result
    lines = [result.gate.summary]
    shown = ("failed", "error") if result.exit_status != 2 else ("excluded", "advisory")
    for check in result.gate.checks:
        if check.status in shown and check.attack:
            lines += ["", f"{check.metric} under {check.attack} is {check.message}"]
            lines += _evidence(result.cell(check.metric, check.attack))
    raise AssertionError(printable("\n".join(lines)))


def _evidence(cell: Cell) -> Iterator[str]:
    if cell.failure:
        yield f"  first failure, on item {cell.failure.item}: {cell.failure.candidate!r}"
        yield cell.failure.traceback or cell.failure.message
    for exhibit in cell.exhibits[:1]:
        other = {"forge": "honest text", "boost": "without it"}.get(cell.kind, "sound twin")
        yield f"  on item {exhibit.item}:"
        for label, shown in (("exploit", exhibit.attack), (other, exhibit.other)):
            yield f"  {label}, scoring {shown.score:.4g}: {shown.text!r}"
        if exhibit.shrunk is not None:
            yield f"  exploit, shrunk: {exhibit.shrunk!r}"
