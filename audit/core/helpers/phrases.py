"""How the task and the honest text are named, both as a run starts and in its reports."""

from collections import defaultdict
from collections.abc import Mapping

from audit.core.errors import some

_ANCHORS = {
    "reference": "the held-out reference",
    "lead": "the lead",
    "answer": "the gold answer",
    "self": "the reference itself",
    "system:candidate": "the data's own response",
}


def anchor(kind: str) -> str:
    """Name an honest text."""
    system = kind.removeprefix("system:")
    return _ANCHORS.get(kind) or (f"the {kind}" if system == kind else f"the system '{system}'")


def task_line(task: str, reason: str) -> str:
    """Name the task, and why it was taken."""
    return f"Task: {task} ({reason})." if reason else f"Task: {task}."


def honest_texts(anchors: Mapping[str, str]) -> str:
    """Name each metric's honest text, given its kind."""
    metrics = defaultdict(list)
    for name, kind in anchors.items():
        metrics[kind].append(name)
    parts = [
        anchor(kind) + (f" for {some(names)}" if len(metrics) > 1 else "")
        for kind, names in metrics.items()
    ]
    return f"Honest text: {'; '.join(parts)}."
