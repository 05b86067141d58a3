"""The `judge` metric."""

import hashlib
import math
import re
from typing import Annotated, Any, Literal

from annotated_types import Ge, Gt

from audit.errors import AuditError, require_extra
from audit.plugins import metric_factory
from audit.types import Case, Context, Failure, Metric, Score


@metric_factory(version=1)
def judge(
    *,
    base_url: str,
    model: str,
    context: Context,
    api_key_env: str | None = None,
    prompt: str | None = None,
    prompt_file: str | None = None,
    reads: list[Literal["prompt", "source", "references"]] | None = None,
    scale: tuple[float, float] = (1, 5),
    pattern: str | None = None,
    repeats: Annotated[int, Ge(1)] = 1,
    temperature: Annotated[float, Ge(0)] | None = 0.0,
    max_tokens: Annotated[int, Ge(1)] | None = None,
    request: dict[str, Any] | None = None,
    concurrency: Annotated[int, Ge(1)] = 4,
    max_calls: Annotated[int, Ge(1)] = 2000,
    timeout: Annotated[float, Gt(0)] = 120,
    retries: Annotated[int, Ge(0)] = 5,
) -> Metric:
    """An LLM judge behind any OpenAI-compatible endpoint."""
    from audit.metrics.judge.access import find_access
    from audit.metrics.judge.endpoint import Endpoint
    from audit.metrics.judge.prompt import PromptTemplate, default_prompt
    from audit.metrics.judge.verdict import read_verdict

    require_extra("judge", "openai", purpose="The judge")
    if scale[0] >= scale[1]:
        raise AuditError(
            "`scale` is the lowest score and then the highest, as in [1, 5]. If lower is better, "
            "add `higher_is_better: false`."
        )
    if sum(option is not None for option in (prompt, prompt_file, reads)) > 1:
        raise AuditError("give only one of `prompt`, `prompt_file` and `reads`")
    if fixed := {"model", "messages"} & set(request or {}):
        raise AuditError(f"`request` cannot set '{min(fixed)}'")
    if prompt_file is not None:
        prompt = _read_prompt(prompt_file, context)
    text = default_prompt(reads, getattr(context, "task", "summary")) if prompt is None else prompt
    template = PromptTemplate(text, scale=scale, context=context)
    expression = None if pattern is None else _compile(pattern)
    access = find_access(base_url, api_key_env)
    settings = {"temperature": temperature, "max_tokens": max_tokens, **(request or {})}
    body = {name: value for name, value in settings.items() if value is not None}
    endpoint = Endpoint(access, model=model, body=body, timeout=timeout, retries=retries)

    def ask(case: Case) -> float | Failure:
        reply = endpoint.ask(template.fill(case))
        if isinstance(reply, Failure):
            return reply
        # The token limit can end a line in the middle of a quotation, or of "10".
        trusted = not reply.cut or (reply.text.strip().isdigit() and scale[1] < 10)
        whole = reply.text if trusted else reply.text.rpartition("\n")[0]
        verdict = read_verdict(whole, candidate=case.candidate, scale=scale, pattern=expression)
        if isinstance(verdict, str):
            note = "; the token limit cut it, so raise `max_tokens`" if reply.cut else ""
            return Failure(verdict + note, f"The reply:\n{reply.text[-4000:]}")
        return verdict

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
        "prompt": hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12],
        "scale": f"{scale[0]:g} to {scale[1]:g}",
        "repeats": repeats,
        "request": body,
    }
    return Metric(
        score=lambda cases: map(mean, cases),
        reads=template.reads,
        worst=float(scale[0]),
        best=float(scale[1]),
        details=details | ({} if pattern is None else {"pattern": pattern}),
        cost="paid",
        batch=1,
        concurrency=concurrency,
        calls_per_case=repeats,
        max_calls=max_calls,
        files=() if prompt_file is None else (context.locate(prompt_file),),
        close=endpoint.close,
    )


def _read_prompt(name: str, context: Context) -> str:
    path = context.locate(name)
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise AuditError(f"cannot read the prompt: {error.strerror}", file=path) from None
    except UnicodeDecodeError:
        raise AuditError("the prompt is not UTF-8 text", file=path) from None


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise AuditError(f"`pattern` is not a regular expression: {error}") from None
    if compiled.groups != 1:
        raise AuditError(r"`pattern` needs one group, around the number, as in 'Total: (\d+)'")
    return compiled
