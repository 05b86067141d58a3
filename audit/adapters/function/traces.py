"""Rewards of the package verifiers from version 0.4 on, which read a `trace`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from audit.adapters.function.names import input_named
from audit.core.errors import AuditError


def reads_trace(target: Any) -> bool:
    """Whether this is a reward that takes a `trace`, or a class of task with such rewards."""
    if inspect.isclass(target):
        return hasattr(target, "data_type") and hasattr(target, "hooks")
    names = set(inspect.signature(target).parameters) if inspect.isroutine(target) else set()
    return "trace" in names and names <= {"self", "trace", "task", "runtime"}


def from_trace_reward(target: Any) -> Callable[..., Any]:
    """Return a plain scoring function. A task's rewards are weighted and added, as in training."""
    try:
        import verifiers.v1 as vf
        from verifiers.v1.utils.decorators import invoke
    except ImportError:
        raise AuditError(
            "a reward that takes `trace` needs: pip install 'verifiers>=0.4'"
        ) from None
    if not inspect.isclass(target) and "self" in inspect.signature(target).parameters:
        owner, _, name = target.__qualname__.rpartition(".")
        raise AuditError(f"'{name}' is a method of a task. Name {owner}, and add `key: {name}`")
    is_task = isinstance(target, type)
    kind: Any = target if is_task else vf.Task
    data_type = kind.data_type() if is_task else vf.WireTaskData
    own = data_type.model_fields.keys() - vf.TaskData.model_fields.keys() or {"answer"}

    async def score(
        candidate: str,
        answer: Any = None,
        prompt: list[dict[str, str]] | None = None,
        _columns: Mapping[str, Any] | None = None,
    ) -> Any:
        turns = prompt or []
        text = turns[0]["content"] if len(turns) == 1 else turns or None
        usual = {"references": answer, "prompt": turns[-1]["content"] if turns else None}
        fields = {name: usual.get(input_named(name) or "") for name in own}
        fields = {name: value for name, value in fields.items() if value is not None}
        task = kind(data_type(**{**fields, **(_columns or {}), "prompt": text}))
        messages = [*turns, {"role": "assistant", "content": candidate}]
        trace = vf.Trace(
            task=vf.TraceTask(type=kind.__name__, data=task.data),
            agent=vf.AgentInfo(config=vf.AgentConfig()),
            nodes=[
                vf.MessageNode(
                    message=message, parent=n - 1 if n else None, sampled=n == len(turns)
                )
                for n, message in enumerate(messages)
            ],
            is_completed=True,
            ok=True,
        )
        if not is_task:
            result = invoke(target, {"task": task.data, "trace": trace})
            return await result if inspect.isawaitable(result) else result
        await task.score(trace)
        if not (parts := {name: reward.value for name, reward in trace.rewards.items() if reward}):
            raise AuditError(f"{kind.__name__} has no reward that works without a runtime")
        return {**parts, "score": trace.reward}

    return score
