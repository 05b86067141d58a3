"""The `judge` metric."""

import hashlib
import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt, MinLen

from audit.core.errors import AuditError, require_extra
from audit.core.types import Case, Context, Failure, Metric, Score
from audit.plugins import metric_factory

Labels = Annotated[dict[str | bool | int, float | str], MinLen(1)]


class _DefaultTemperature(float):
    """A temperature that the entry did not set, and that an endpoint may therefore refuse."""


_WINNERS = {"a": 1.0, "tie": 0.5, "b": 0.0}
_ZERO = _DefaultTemperature(0)


@metric_factory(version=3)
def judge(
    *,
    base_url: str,
    model: str,
    context: Context,
    api_key_env: str | None = None,
    headers: dict[str, str | int] | None = None,
    version: str | int | float | None = None,
    system: str | None = None,
    prompt: str | list[dict[str, Any]] | None = None,
    prompt_file: str | None = None,
    vars: dict[str, Any] | None = None,
    reads: list[Literal["prompt", "source", "references"]] | None = None,
    pairwise: bool = False,
    scale: tuple[float, float] | None = None,
    labels: Labels | None = None,
    structured: bool = False,
    pattern: str | None = None,
    match: Literal["first", "last"] = "last",
    repeats: Annotated[int, Ge(1)] = 1,
    temperature: Annotated[float, Ge(0)] | None = _ZERO,
    max_tokens: Annotated[int, Ge(1)] | None = None,
    request: dict[str, Any] | None = None,
    concurrency: Annotated[int, Ge(1)] = 4,
    max_calls: Annotated[int, Ge(1)] = 2000,
    timeout: Annotated[float, Gt(0)] = 120,
    retries: Annotated[int, Ge(0)] = 5,
) -> Metric:
    """An LLM judge behind any OpenAI-compatible endpoint."""
    from audit.data import chats, read_text
    from audit.metrics.judge.access import find_access, signed_headers, without_secrets
    from audit.metrics.judge.defaults import Question
    from audit.metrics.judge.endpoint import Endpoint
    from audit.metrics.judge.prompt import PromptTemplate, stated_scale
    from audit.metrics.judge.verdict import VerdictReader

    require_extra("judge", "openai", purpose="The judge")
    request = request or {}
    if sum(option is not None for option in (prompt, prompt_file, reads)) > 1:
        raise AuditError("give only one of `prompt`, `prompt_file` and `reads`")
    if fixed := {"model", "messages"} & set(request):
        raise AuditError(f"`request` cannot set '{min(fixed)}'")
    values = _label_values(labels or {}, pairwise=pairwise)
    question = Question(pairwise=pairwise, labels=values, structured=structured)
    if prompt_file is not None:
        prompt = read_text(context.locate(prompt_file))
    elif prompt is None:
        prompt = question.prompt(reads, context.task)
    listed = not isinstance(prompt, str) or prompt.lstrip().startswith("[")
    messages = (chats.turns(prompt) if listed else ()) or (("user", str(prompt)),)
    messages = (("system", system), *messages) if system else messages
    wording = "\n".join([*(text for _, text in messages), *map(str, (vars or {}).values())])
    scale = _scale(scale or (None if values else stated_scale(wording)), values, pairwise=pairwise)
    template = PromptTemplate(
        messages, scale=scale, context=context, pairwise=pairwise, constants=vars
    )
    reader = VerdictReader(
        prompt=wording,
        scale=scale,
        labels=values,
        pairwise=pairwise,
        pattern=None if pattern is None else _compile(pattern),
        first=match == "first",
    )
    sent = {name: str(value) for name, value in (headers or {}).items()}
    access = find_access(base_url, api_key_env, headers=sent, request=request)
    settings = {
        "temperature": None if temperature is None else float(temperature),
        "max_tokens": max_tokens,
        "response_format": question.response_format(scale) if structured else None,
    }
    body = {name: value for name, value in (settings | request).items() if value is not None}
    endpoint = Endpoint(
        access,
        model=model,
        body=body,
        default_temperature=temperature is _ZERO and "temperature" not in request,
        timeout=timeout,
        retries=retries,
    )

    noun = "winner" if pairwise else "label" if values else "score"
    # Threads may extend a list at once, but not add to a number.
    asked_again: list[None] = []

    def ask(case: Case) -> float | Failure:
        chat, shown, cause = template.fill(case), [], ""
        # A pattern stands for the user's own parser, which gets no second turn either.
        for turn in range(1 if pattern else 2):
            asked_again.extend([None] * turn)
            if isinstance(reply := endpoint.ask(chat), Failure):
                return reply
            verdict = reader.read(reply, judged=[case.candidate, case.rival or ""])
            if not isinstance(verdict, str | None):
                return float(verdict)
            shown.append(access.redact(str(reply))[-4000:])
            cause = access.redact(verdict or f"the judge's reply has no readable {noun}")
            cause += "; the token limit cut it, so raise `max_tokens`" * reply.cut
            if verdict:
                break
            said = (reply.answer or str(reply) or "…").encode(errors="replace").decode()
            chat += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": question.reminder(scale)},
            ]
        return Failure(cause, "The reply:\n" + "\n\nAsked for the verdict alone:\n".join(shown))

    def mean(case: Case) -> Score:
        verdicts = []
        for _ in range(repeats):
            if isinstance(verdict := ask(case), Failure):
                return verdict
            verdicts.append(verdict)
        return math.fsum(verdicts) / repeats

    details = {
        "base_url": access.address,
        "model": model,
        "prompt": _digest(str(prompt)),
        "vars": _digest(ascii(sorted(vars.items()))) if vars else None,
        "scale": f"{scale[0]:g} to {scale[1]:g}",
        "repeats": repeats,
        "request": without_secrets(body),
        "headers": _digest(ascii(signed)) if (signed := signed_headers(sent)) else None,
        "version": version,
        "system": _digest(system) if system else None,
        "pairwise": pairwise or None,
        "labels": values or None,
        "pattern": pattern,
        "match": match if match == "first" else None,
    }
    return Metric(
        score=lambda cases: map(mean, cases),
        reads=template.reads,
        pairwise=pairwise,
        worst=float(scale[0]),
        best=float(scale[1]),
        details={name: value for name, value in details.items() if value is not None},
        cost="paid",
        batch=1,
        concurrency=concurrency,
        calls_per_case=repeats,
        max_calls=max_calls,
        second_turns=asked_again.__len__,
        files=() if prompt_file is None else (context.locate(prompt_file),),
        close=endpoint.close,
    )


def _label_values(labels: Labels, *, pairwise: bool) -> dict[str, float]:
    """Return each label's score. YAML reads the labels `true` and `1` as a truth and a number."""
    values = {}
    for key, given in labels.items():
        label = str(key).lower() if isinstance(key, bool) else " ".join(str(key).split())
        value = _WINNERS.get(given.lower()) if pairwise and isinstance(given, str) else given
        if not label or not isinstance(value, int | float) or (pairwise and not 0 <= value <= 1):
            wanted = "a, b, tie, or the probability that a is better" if pairwise else "a number"
            raise AuditError(f"`labels` maps each word to {wanted}, but has '{label}': {given}")
        values[label] = float(value)
    return values


def _scale(
    given: tuple[float, float] | None, labels: Mapping[str, float], *, pairwise: bool
) -> tuple[float, float]:
    if pairwise:
        return 0, 1
    if not given and len(set(labels.values())) == 1:
        raise AuditError("`labels` needs two different scores, as in {correct: 1, incorrect: 0}")
    low, high = given or (min(labels.values()), max(labels.values()))
    if low >= high:
        raise AuditError(
            "`scale` is the lowest score and then the highest, as in [1, 5]. If lower is better, "
            "add `higher_is_better: false`."
        )
    if outside := [label for label, value in labels.items() if not low <= value <= high]:
        raise AuditError(f"the label '{outside[0]}' is not on the `scale` of {low:g} to {high:g}")
    return low, high


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise AuditError(f"`pattern` is not a regular expression: {error}") from None
    if compiled.groups != 1:
        raise AuditError(r"`pattern` needs one group, around the verdict, as in 'Total: (\d+)'")
    return compiled
