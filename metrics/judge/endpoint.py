"""Asks an OpenAI-compatible endpoint, with retries."""

import contextlib
import email.utils
import json
import logging
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

import tenacity

from audit.errors import RunStopped
from audit.metrics.judge.access import Access
from audit.metrics.judge.replies import BrokenReply, Reply, read_reply
from audit.types import Failure

if TYPE_CHECKING:
    import openai

_BACKOFF = tenacity.wait_exponential(multiplier=0.4, max=30) + tenacity.wait_random(0, 0.2)
_LONGEST_RETRY_AFTER = 120.0
_LARGEST_BODY = 50_000_000
_PROBE = "Reply with the word OK."
_HINTS = {
    401: "Check the key in {variable}.",
    402: "Check the account's credit.",
    404: "Check `model`, and `base_url`, which usually ends in /v1.",
    405: "Check `base_url`, which usually ends in /v1.",
}


class _RequestError(Exception):
    """A request that brought no reply. It is `transient` if a later try may succeed."""

    def __init__(self, message: str, status: int | None, pause: float | None) -> None:
        super().__init__(message)
        self.status, self.pause = status, pause
        self.transient = status is None or status in (408, 409, 429) or status >= 500


class Endpoint:
    """Sends prompts from any number of threads. Nothing that it returns or raises has the key."""

    def __init__(
        self, access: Access, *, model: str, body: Mapping[str, Any], timeout: float, retries: int
    ) -> None:
        self._access, self._model, self._body = access, model, body
        self._timeout = timeout
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: getattr(error, "transient", False)),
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

    def ask(self, prompt: str) -> Reply | Failure:
        """Return the reply, or this prompt's failure; raise `RunStopped` if all would fail."""
        try:
            return self._retrying(self._attempt, prompt)
        except _RequestError as error:
            fault = error
        if fault.status == 429:
            raise self._stop(fault, "Lower `concurrency` or raise `retries`.")
        # If a short, harmless prompt fails too, the endpoint is at fault and not this text.
        if fault.transient or fault.status == 403 or not self._answered:
            try:
                self._attempt(_PROBE)
            except _RequestError:
                raise self._stop(fault, _HINTS[401] if fault.status == 403 else "") from None
        return Failure(str(fault), transient=fault.transient)

    def close(self) -> None:
        """End the waits and the connections."""
        self._closed.set()
        with self._lock:
            if self._client:
                self._client.close()
            for logger in self._loggers:
                logger.removeFilter(self._access)

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(max(0, seconds)):
            raise RunStopped("the judge was closed during a call")

    def _attempt(self, prompt: str) -> Reply:
        import openai

        self._wait(self._not_before - time.monotonic())
        client, body, status, pause = self._connect(), "", None, None
        try:
            reply = read_reply(self._post(client, prompt))
            self._answered = True
            return Reply(self._access.redact(reply.text), reply.cut)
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
                message = f"timed out after {self._timeout:g} s"
        # The original error may hold the key, so ours is raised outside its handler.
        fault = _RequestError(" ".join(self._access.redact(message).split())[:400], status, pause)
        if status == 429 and "insufficient_quota" in body:
            raise self._stop(fault, _HINTS[402])
        if status in _HINTS:
            raise self._stop(fault, _HINTS[status])
        if fault.transient and pause is not None:
            if pause > _LONGEST_RETRY_AFTER:
                raise self._stop(fault, f"It asks for a wait of {pause:.0f} s.")
            # A rate limit applies to the whole account, so every thread waits.
            self._not_before = max(self._not_before, time.monotonic() + pause)
        raise fault

    def _post(self, client: "openai.OpenAI", prompt: str) -> str:
        deadline, body = time.monotonic() + self._timeout, bytearray()
        with client.chat.completions.with_streaming_response.create(
            model=self._model,
            messages=[{"role": "user", "content": prompt}],
            extra_body=dict(self._body),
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
