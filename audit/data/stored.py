"""Reads the results and baselines that any release wrote, and upgrades them to today's format.

This is the only place that knows earlier formats. A field that a format lacks takes its default,
unless a step below can work it out.
"""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from audit.core.errors import AuditError
from audit.core.result import ALL_PENALTIES, FORMAT, Record
from audit.data import read_text

Stored = TypeVar("Stored", bound=Record)
Json = dict[str, Any]


def read_stored(
    path: Path, model: type[Stored], *, what: str, upgrade: Callable[[Json], None]
) -> Stored:
    """Read a JSON file that has a `format` number. `what` names its kind in errors."""
    try:
        values = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        message = f"this is not {what}: broken JSON ({error.msg})"
        raise AuditError(message, file=path, line=error.lineno) from None
    except (RecursionError, ValueError):
        raise AuditError(f"this is not {what}: its JSON cannot be read", file=path) from None
    found = values.get("format") if isinstance(values, dict) else None
    if not isinstance(found, int) or found < 1:
        raise AuditError(f"this is not {what}: it has no format number", file=path)
    if found > FORMAT:
        message = f"this has format {found}, and this version reads up to {FORMAT}"
        raise AuditError(f"{message}: upgrade metric-audit", file=path)
    # A file of the wrong shape cannot be upgraded, and validating it then names the wrong field.
    with contextlib.suppress(LookupError, TypeError, AttributeError):
        upgrade(values)
    try:
        return model.model_validate(values | {"format": FORMAT})
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"]))
        problem = f"'{where}': {first['msg']}" if where else first["msg"]
        raise AuditError(f"this is not {what}: {problem}", file=path) from None


def upgrade_result(result: Json) -> None:
    """Fill in what a result of an earlier format implies."""
    for metric in result["metrics"]:
        # In format 1, every metric had the run's honest text.
        metric["anchor"] = metric.get("anchor") or result["anchor"]
        if not metric.get("cost") and metric["honest_kept"].get(ALL_PENALTIES) is not None:
            metric["cost"] = _cost(metric)
        if result["format"] < 3 and (found := metric.get("positions")):
            # Of a pairwise metric's profile, format 2 had this one line.
            low, high = found["first_wins_interval"] or (0, 1)
            trait = {"measure": "first-wins", "value": found["first_wins"]}
            trait |= {"interval": found["first_wins_interval"], "items": found["comparisons"]}
            metric["profile"] = {"position": trait | {"biased": not low <= 0.5 <= high}}


def upgrade_baseline(baseline: Json) -> None:
    """Fill in what a baseline of an earlier format implies."""
    conditions = baseline["conditions"]
    # Format 1 knew one task, and gave every metric the same honest text and items.
    conditions.setdefault("task", "summary")
    for metric in baseline["metrics"]:
        metric.setdefault("setting", {key: conditions[key] for key in ("anchor", "items")})
    for cell in baseline["cells"]:
        # It also showed failures only as items without a value.
        cell.setdefault("failed", cell["items"].count(None) * conditions["folds"])


def _cost(metric: Json) -> Json:
    """Return the part of the penalties' cost that format 1 holds, which has no intervals."""
    alone = {tau["dimension"]: tau for tau in metric["agreement"] if tau["penalty"] is None}
    changes = []
    for after in (tau for tau in metric["agreement"] if tau["penalty"] == ALL_PENALTIES):
        changes.append(change := {"dimension": after["dimension"]})
        for level in ("summary", "system"):
            old, new = (tau[f"{level}_level"] for tau in (alone[after["dimension"]], after))
            change[f"{level}_before"] = old
            change[f"{level}_change"] = None if None in (old, new) else {"value": new - old}
    return {"honest": {"value": metric["honest_kept"][ALL_PENALTIES]}, "agreement": changes}
