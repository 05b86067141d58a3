"""What a row of the data means. Each task is a module, with its honest text and defaults."""

from collections.abc import Collection
from dataclasses import replace

from audit.core.errors import AuditError, nearest
from audit.core.types import Frame, Gold, Input, Length
from audit.tasks import answer, chat, rag, summary, translation
from audit.tasks.honest import Anchor, HeldOut, held_out, own_reference, response
from audit.tasks.rows import SAMPLE, Inventory, Sample, line_to_add, take_inventory
from audit.tasks.task import Task

__all__ = [
    "READS_NO_SOURCE",
    "SAMPLE",
    "TASKS",
    "Anchor",
    "Sample",
    "Task",
    "choose_anchor",
    "infer",
    "line_to_add",
    "named_kind",
    "take_inventory",
    "task_for",
]

TASKS = {module.TASK.name: module.TASK for module in (answer, rag, chat, translation, summary)}
"""In the order in which they are tried."""
READS_NO_SOURCE = "rows have a short answer, and no metric reads their source"


def infer(rows: Sample) -> tuple[Task, str]:
    """Return the first task that fits some rows, and the reason."""
    return next((task, why) for task in TASKS.values() if (why := task.fits(rows)))


def task_for(task: Task, rows: Sample, reads: Collection[Input]) -> Task:
    """Return the task of a metric that reads only part of the rows.

    One that compares the response with a short gold, and never reads the source, is a verifier.
    """
    verifies = "references" in reads and "source" not in reads and rows.has("short references")
    return answer.TASK if task is rag.TASK and verifies else task


def choose_anchor(
    found: Inventory,
    task: Task,
    *,
    reads_references: bool,
    kind: str | None = None,
    length: Length | None = None,
    folds: int = 1,
    pairwise: bool = False,
    frame: Frame | None = None,
    gold: Gold | None = None,
) -> Anchor:
    """Return a metric's honest text: the `kind` that was asked for, or else the task's best."""
    offered = [anchor for rule in task.honest if (anchor := rule(found, reads_references))]
    asked = [anchor for anchor in offered if kind in (None, anchor.kind)]
    anchor = asked[0] if asked else _of_any_task(found, kind or "self", reads_references)
    if not anchor:
        raise AuditError(
            "nothing can serve as the honest text: the data needs a reference or a real response. "
            + line_to_add("candidate")
        )
    if anchor.is_gold or task is answer.TASK:
        anchor = replace(anchor, gold=gold or "answer")
    return replace(
        anchor,
        length=length or task.length(found),
        length_is_set=length is not None,
        most_folds=folds if anchor.holds_out else 1,
        pairwise=pairwise,
        frame=frame if frame and anchor.is_gold else anchor.frame,
    )


def _of_any_task(found: Inventory, kind: str, reads_references: bool) -> Anchor | None:
    if kind.startswith("system:"):
        return response(found, reads_references, kind.removeprefix("system:"))
    own = own_reference(found, reads_references)
    reference = held_out(found, reads_references) or own or HeldOut()
    kinds = {"lead": summary.Lead(), "answer": answer.GoldAnswer(), "reference": reference}
    return kinds.get(kind, own)


def named_kind(found: Inventory, name: str) -> str:
    """Return the kind of honest text that `honest:` or `--honest` names."""
    if name in found.systems:
        return f"system:{name}"
    part = {"lead": "source", "reference": "references"}.get(name)
    if part is None:
        hint = nearest(name, [*found.systems, "lead", "reference"])
        raise AuditError(f"'honest' names '{name}', which is no system in the data. {hint}")
    if not found.counts[part]:
        raise AuditError(f"'honest: {name}' needs the {part}. {line_to_add(part)}")
    return name
