"""A result, with what its reports work out from it."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from audit.core.result import MetricRecord, Record, Result
from audit.reports.findings import findings
from audit.reports.hardening import fix
from audit.reports.ranking import ranking

_FUNCTION = re.compile(r"(?P<folder>.*[/\\])?(?P<stem>[\w.-]+?)(\.py)?:(?P<function>[\w.]+)")
R = TypeVar("R", bound=Record)


class Digest:
    """What every section is written from. `brief` asks for no more than one screen has room for.

    Its `result` calls each metric by its short name.
    """

    def __init__(self, result: Result, *, brief: bool = False) -> None:
        names = short_names(result.metrics)
        self.full_names = {short: whole for whole, short in names.items()}
        self.result = result = _renamed(result, {a: b for a, b in names.items() if a != b})
        self.brief = brief
        self.metrics = {metric.name: metric for metric in result.metrics}
        self.attacks = {attack.name: attack for attack in result.attacks}
        self.ranked = ranking(result)
        self.findings = findings(result)
        self.fixes = {own.metric.name: fix(result, own) for own in self.ranked}


def short_names(metrics: Sequence[MetricRecord]) -> dict[str, str]:
    """Call each unnamed function by the least that tells it from the other metrics."""
    forms = {metric.name: [metric.name] for metric in metrics}
    for metric in metrics:
        if metric.name == metric.use and (found := _FUNCTION.fullmatch(metric.name)):
            stem, function = found["stem"], found["function"]
            folder = re.split(r"[/\\]", f"/{found['folder'] or '/'}")[-2]
            forms[metric.name][:0] = [function, stem, f"{stem}:{function}", f"{folder}/{stem}"]
    return {
        name: next(
            (f for f in own if not any(f in forms[other] for other in forms if other != name)), name
        )
        for name, own in forms.items()
    }


def _renamed(result: Result, names: dict[str, str]) -> Result:
    """Return a result with new names in its records. Messages and commands keep the old ones."""
    if not names:
        return result
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def short(text: str) -> str:
        return pattern.sub(lambda found: names[found[0]], text)

    def change(record: R, *fields: str, **more: Any) -> R:
        texts = {field: short(text) for field in fields if (text := getattr(record, field))}
        return record.model_copy(update=texts | more)

    gate = result.gate and change(
        result.gate,
        checks=[change(check, "metric") for check in result.gate.checks],
        waivers=[change(waiver, "metric") for waiver in result.gate.waivers],
    )
    return change(
        result,
        metrics=[change(metric, "name") for metric in result.metrics],
        cells=[change(cell, "metric") for cell in result.cells],
        tables=[change(table, columns=list(map(short, table.columns))) for table in result.tables],
        gate=gate,
    )
