"""Plain tables of mean scores, texts by metrics."""

from collections.abc import Collection, Sequence

from audit.core.errors import nearest
from audit.core.result import Cell, MetricRecord, Table
from audit.suite.loading import Suite
from audit.suite.model import TableSpec

_BASELINES = ("lead", "honest", "floor")


def check_tables(
    suite: Suite, *, metrics: Collection[str], attacks: Collection[str], systems: Collection[str]
) -> None:
    """Refuse a table that names what the suite lacks."""
    if suite.narrowed:
        return
    for number, spec in enumerate(suite.spec.tables):
        rows, columns = _layout(spec, metrics, attacks)
        named = [("rows", text, [*_BASELINES, *attacks, *systems]) for text in rows.values()]
        named += [("columns", name, list(metrics)) for names in columns.values() for name in names]
        for key, name, valid in named:
            if name not in valid:
                message = f"the table's {key} name '{name}', which the suite lacks."
                raise suite.place.at("tables", number, key).error(
                    f"{message} {nearest(name, valid)}"
                )


def build_table(spec: TableSpec, metrics: Sequence[MetricRecord], cells: Sequence[Cell]) -> Table:
    """Fill a table, leaving out the rows and columns that this run did not score."""
    scores: dict[tuple[str, str], float | None] = {}
    for metric in metrics:
        scores |= {(metric.name, name): found.score for name, found in metric.systems.items()}
        scores[metric.name, "lead"] = metric.lead.score if metric.lead else None
        scores[metric.name, "honest"], scores[metric.name, "floor"] = metric.honest, metric.floor
    scores |= {(cell.metric, cell.attack): cell.score for cell in cells}
    names, texts = [metric.name for metric in metrics], {text for _, text in scores}
    rows, columns = _layout(spec, names, dict.fromkeys(cell.attack for cell in cells))
    columns = {label: listed for label, listed in columns.items() if set(listed) <= set(names)}
    return Table(
        title=spec.title,
        percent=spec.percent,
        columns=list(columns),
        rows={
            label: [[scores.get((name, text)) for name in listed] for listed in columns.values()]
            for label, text in rows.items()
            if text in texts
        },
    )


def _layout(
    spec: TableSpec, metrics: Collection[str], attacks: Collection[str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    rows, columns = spec.rows or [*_BASELINES, *attacks], spec.columns or list(metrics)
    return (
        rows if isinstance(rows, dict) else {text: text for text in rows},
        columns if isinstance(columns, dict) else {name: [name] for name in columns},
    )
