"""Asks an OpenAI-compatible endpoint, with retries."""

import contextlib
import email.utils
import json
import logging
import re
import threading
import time
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

import tenacity

from audit.core.errors import AuditWarning, RunStopped
from audit.core.types import Failure
from audit.metrics.judge.access import Access
from audit.metrics.judge.replies import BrokenReply, Reply, read_reply

if TYPE_CHECKING:
    import openai

_BACKOFF = tenacity.wait_exponential(multiplier=0.4, max=30) + tenacity.wait_random(0, 0.2)
_LONGEST_RETRY_AFTER = 120.0
_LARGEST_BODY = 50_000_000
_PROBE = ({"role": "user", "content": "Reply with the word OK."},)
_CREDIT_HINT = "Check the account's credit."
_TIMED_OUT = "timed out after"
_TOO_LARGE = re.compile(r"too (?:large|long|big)", re.IGNORECASE)
# Anthropic and LiteLLM send a 400 or a 422 when the credit is spent, and OpenAI a 429.
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit balance|budget.{0,20}exceeded|exceeded.{0,20}budget", re.IGNORECASE
)
# No tokenizer makes one token of two such pieces.
_PIECE = re.compile(r"[\u3040-\u9fff]{1,3}|\w{1,12}")
_HINTS = {
    401: "Check the key in {variable}, or `headers` if the endpoint takes it under another name.",
    404: "Check `model`, and `base_url`, which usually ends in /v1.",
    405: "Check `base_url`, which usually ends in /v1.",
}


Chat = Sequence[Mapping[str, str]]


class _RequestError(Exception):
    """A request that brought no reply. It is `transient` if a later try may succeed."""

    def __init__(self, message: str, status: int | None, pause: float | None) -> None:
        super().__init__(message)
        self.status, self.pause = status, pause
        self.transient = status is None or status in (408, 409, 429) or status >= 500
        # OpenRouter holds credit back for the calls under way, and says when it will be free.
        self.transient |= status == 402 and pause is not None
        self.timed_out = message.startswith(_TIMED_OUT)
        self.long_pause = (pause or 0) > _LONGEST_RETRY_AFTER
        self.oversized = status == 429 and bool(_TOO_LARGE.search(message))


def _worth_retrying(error: BaseException) -> bool:
    if not isinstance(error, _RequestError):
        return False
    return error.transient and not (error.long_pause or error.oversized)


class Endpoint:
    """Sends prompts from any number of threads. No failure or error of its holds a secret."""

    def __init__(
        self,
        access: Access,
        *,
        model: str,
        body: Mapping[str, Any],
        default_temperature: bool,
        timeout: float,
        retries: int,
    ) -> None:
        self._access, self._model, self._body = access, model, body
        self._default_temperature = default_temperature
        self._timeout = timeout
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_worth_retrying),
            stop=tenacity.stop_after_attempt(retries + 1),
            wait=_backoff,
            sleep=self._wait,
            reraise=True,
        )
        self._client: openai.OpenAI | None = None
        self._loggers: list[logging.Logger] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._not_before = 0.0
        self._answered = False

    def ask(self, messages: Chat) -> Reply | Failure:
        """Return the reply, or this prompt's failure; raise `RunStopped` if all would fail."""
        body = self._body
        try:
            reply = self._retrying(self._attempt, messages, body)
            return _truncation(messages, reply) or reply
        except _RequestError as error:
            fault = error
        if body is not self._body:
            return self.ask(messages)
        if "max_tokens" in body and "max_completion_tokens" in str(fault):
            self._body = {k.replace("max_tokens", "max_completion_tokens"): body[k] for k in body}
            return self.ask(messages)
        refused = fault.status in (400, 422) and self._default_temperature and "temperature" in body
        if refused and "temperature" in str(fault).lower() and not self._answered:
            return self._ask_without_temperature(messages)
        # If a short, harmless prompt fails too, the endpoint is at fault and not this text.
        if fault.status != 402 and self._answers(body):
            return Failure(str(fault), transient=fault.transient, timed_out=fault.timed_out)
        if refused and not self._answered and self._answers(_without_temperature(body)):
            return self._ask_without_temperature(messages)
        raise self._stop(fault, self._hint(fault))

    def close(self) -> None:
        """End the waits and the connections."""
        self._closed.set()
        with self._lock:
            if self._client:
                self._client.close()
            for logger in self._loggers:
                logger.removeFilter(self._access)

    def _ask_without_temperature(self, messages: Chat) -> Reply | Failure:
        with self._lock:
            if "temperature" in self._body:
                self._body = _without_temperature(self._body)
                message = (
                    f"The judge '{self._model}' refused the default temperature of 0, so it is "
                    "left out, and scores may vary between calls. Set `temperature: null` to "
                    "silence this."
                )
                warnings.warn(message, AuditWarning, stacklevel=1)
        return self.ask(messages)

    def _answers(self, body: Mapping[str, Any]) -> bool:
        try:
            self._attempt(_PROBE, body)
        except _RequestError:
            return False
        return True

    def _hint(self, fault: _RequestError) -> str:
        if fault.long_pause:
            return f"It asks for a wait of {fault.pause:.0f} s."
        if fault.status == 402:
            return _CREDIT_HINT
        if fault.oversized:
            return "Lower `max_tokens`."
        if fault.status == 429:
            return "Lower `concurrency` or raise `retries`."
        if fault.status == 403:
            return _HINTS[401]
        if "temperature" in self._body and "temperature" in str(fault).lower():
            return "Set `temperature: null` to leave it out."
        if "response_format" in self._body and not fault.transient:
            return "It may lack JSON-schema output: try without `structured` or `response_format`."
        return ""

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(max(0, seconds)):
            raise RunStopped("the judge was closed during a call")

    def _attempt(self, messages: Chat, fields: Mapping[str, Any]) -> Reply:
        import openai

        self._wait(self._not_before - time.monotonic())
        client, body, status, pause = self._connect(), "", None, None
        try:
            reply = read_reply(self._post(client, messages, fields))
            self._answered = True
            return reply
        except openai.APIStatusError as error:
            body = error.body if isinstance(error.body, str) else json.dumps(error.body)
            status, pause = error.status_code, _retry_after(error.response.headers)
            message = f"HTTP {status}: {body}"
        except BrokenReply as error:
            message = str(error)
        # The client does not wrap the HTTP library's errors once it has begun to read a body.
        except Exception as error:
            cause = error.__cause__ or error
            message = f"no answer ({type(cause).__name__}: {cause})"
            if "Timeout" in type(error).__name__:
                message = f"{_TIMED_OUT} {self._timeout:g} s"
        # The original error may hold the key, so ours is raised outside its handler.
        fault = _RequestError(" ".join(self._access.redact(message).split())[:400], status, pause)
        if status in (400, 422, 429) and _NO_CREDIT.search(body):
            raise self._stop(fault, _CREDIT_HINT)
        if status in _HINTS:
            raise self._stop(fault, _HINTS[status])
        if pause is not None and _worth_retrying(fault):
            # A rate limit applies to the whole account, so every thread waits.
            self._not_before = max(self._not_before, time.monotonic() + pause)
        raise fault

    def _post(self, client: "openai.OpenAI", messages: Any, fields: Mapping[str, Any]) -> str:
        import openai

        headers = {k: openai.Omit() if v is None else v for k, v in self._access.headers.items()}
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with client.chat.completions.with_streaming_response.create(
            model=self._model,
            messages=messages,
            extra_body=dict(fields),
            extra_headers=headers,
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _LARGEST_BODY:
                    raise BrokenReply("the endpoint's answer is over 50 MB")
        return body.decode(errors="replace")

    def _connect(self) -> "openai.OpenAI":
        import openai

        with self._lock:
            if self._client is None:
                parts = urlsplit(self._access.url)
                self._client = openai.OpenAI(
                    base_url=parts._replace(query="").geturl(),
                    default_query=dict(parse_qsl(parts.query)),
                    api_key=self._access.key or "none",
                    timeout=self._timeout,
                    # The client's own retries would repeat a call whose quota is spent.
                    max_retries=0,
                )
                names = list(logging.root.manager.loggerDict)
                names = [name for name in names if name.startswith(("openai", "httpx", "httpcore"))]
                self._loggers = [logging.getLogger(name) for name in names]
                for logger in self._loggers:
                    logger.addFilter(self._access)
            return self._client

    def _stop(self, fault: _RequestError, hint: str) -> RunStopped:
        hint = hint.format(variable=self._access.variable)
        return RunStopped(f"the judge at {self._access.address} failed: {fault}. {hint}".strip())


def _truncation(messages: Chat, reply: Reply) -> Failure | None:
    """Return a failure if the server read only a part of the prompt, as Ollama does in silence."""
    least = sum(len(_PIECE.findall(message["content"])) for message in messages)
    if least < 200 or not 1 < (reply.prompt_tokens or 0) < 0.75 * least:
        return None
    return Failure(
        "the endpoint cut the prompt to fit its context: raise the context length "
        "(OLLAMA_CONTEXT_LENGTH or `num_ctx` in Ollama)",
        f"It read {reply.prompt_tokens:,} tokens of a prompt of about {least:,} words.",
        transient=True,
    )


def _without_temperature(body: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in body.items() if name != "temperature"}


def _backoff(state: tenacity.RetryCallState) -> float:
    """Return a growing wait, unless the endpoint named one, which the next attempt observes."""
    fault = state.outcome and state.outcome.exception()
    return _BACKOFF(state) if getattr(fault, "pause", None) is None else 0


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds to wait. A header gives them as milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with contextlib.suppress(ValueError):
            if (seconds := float(headers.get(name, "")) * unit) >= 0:
                return seconds
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, email.utils.mktime_tz(date) - time.time()) if date else None
