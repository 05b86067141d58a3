"""The endpoint's address, API key and headers. No secret may appear in any output."""

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from audit.core.errors import AuditError

DEFAULT_VARIABLE = "OPENAI_API_KEY"
_SECRET_NAME = re.compile(r"key|token|secret|password|^sig$|^code$", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"api.?key|secret|password|authorization|(?:access|auth|api).?token|^(?:key|token)$",
    re.IGNORECASE,
)
_SECRET_HEADER = re.compile(r"key|token|secret|passw|auth|cookie|credential|signat", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Z_][A-Z0-9_]*)\b")
# Local servers accept any key. A short one, such as "ollama", is not treated as a secret.
_SHORTEST_SECRET = 8


@dataclass(frozen=True, kw_only=True)
class Access:
    """An endpoint's address as the suite wrote it, its key, and further headers."""

    address: str
    variable: str
    key: str = field(repr=False)
    headers: Mapping[str, str | None] = field(repr=False)
    """A header whose value is None is left out of the request."""
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def url(self) -> str:
        """The address to call, with the key in place of `$VARIABLE`."""
        return self.address.replace(f"${self.variable}", quote(self.key, safe=""))

    def redact(self, text: str) -> str:
        """Return `text` without the secrets: whole, escaped, or masked as in "sk-ab***cd"."""
        for secret in self.secrets:
            escaped = json.dumps(secret)[1:-1]
            forms = [secret, escaped, escaped.replace("/", "\\/"), repr(secret)[1:-1]]
            forms += [quote(secret), quote(secret, safe=""), quote_plus(secret)]
            for form in sorted(forms, key=len, reverse=True):
                text = text.replace(form, "[key]")
        for secret in self.secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = re.sub(re.escape(secret[:_SHORTEST_SECRET]) + r"[\w*-]*", "[key]", text)
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        """Clean a log record of the HTTP libraries, which log addresses, headers and errors."""
        record.msg, record.args = self.redact(record.getMessage()), None
        record.exc_info = None
        return True


def find_access(
    base_url: str, variable: str | None, *, headers: Mapping[str, str], request: Mapping[str, Any]
) -> Access:
    """Check the address, and read the key and the headers. A local server needs no key."""
    if variable is not None and not re.fullmatch(r"[A-Za-z_]\w*", variable):
        raise AuditError("`api_key_env` takes the name of an environment variable, not the key")
    name = variable or DEFAULT_VARIABLE
    key = os.environ.get(name, "").strip()
    if not key and (variable or f"${name}" in base_url):
        shown = name if name.isupper() else "that `api_key_env` names"
        raise AuditError(f"the environment variable {shown} is not set")
    if not (key.isascii() and key.isprintable()):
        raise AuditError(f"{name} holds characters that no key has")
    try:
        parts = urlsplit(base_url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise AuditError("`base_url` must be a full address, such as http://127.0.0.1:8000/v1")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    secrets = [value for label, value in parse_qsl(parts.query) if _SECRET_NAME.search(label)]
    written = len(key) >= _SHORTEST_SECRET and key[:_SHORTEST_SECRET] in unquote(base_url)
    if written or any(secret not in (None, f"${name}") for secret in (parts.password, *secrets)):
        raise AuditError(
            f"`base_url` holds a key, and the suite is saved with the results. Put the key in "
            f"{name} and write ${name} in its place (in a shell, inside single quotes)."
        )
    sent = {label.title(): _header(label, value) for label, value in headers.items()}
    # A server may echo the token of "Bearer TOKEN" alone.
    hidden = {key, *_request_secrets(request), *sent.values()}
    hidden |= {value.rpartition(" ")[2] for value in sent.values()}
    # Azure takes its key in `api-key`, and must not get an OpenAI key that happens to be set.
    unsent = {"Authorization": None} if "Api-Key" in sent and variable is None else {}
    return Access(
        address=parts._replace(path=path, fragment="").geturl(),
        variable=name,
        key=key,
        headers={**unsent, **sent},
        secrets=tuple(sorted((s for s in hidden if len(s) >= 4), key=len, reverse=True)),
    )


def without_secrets(request: Any) -> Any:
    """Return a request's fields for a signature: all but those that hold a key."""
    if not isinstance(request, Mapping):
        return request
    return {k: without_secrets(v) for k, v in request.items() if not _is_secret(k, v)}


def signed_headers(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the headers that may choose the judge: all but those that hold a key."""
    return sorted(
        (name.lower(), _header(name, template))
        for name, template in headers.items()
        if not _SECRET_HEADER.search(" ".join([name, *map("".join, _VARIABLE.findall(template))]))
    )


def _is_secret(name: object, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_FIELD.search(str(name)))


def _request_secrets(request: Mapping[str, Any]) -> Iterator[str]:
    for name, value in request.items():
        if isinstance(value, Mapping):
            yield from _request_secrets(value)
        elif _is_secret(name, value):
            yield value


def _header(name: str, template: str) -> str:
    """Return a header's value, with each `$VARIABLE` in it read from the environment."""

    def read(match: re.Match[str]) -> str:
        if value := os.environ.get(variable := match[1] or match[2], "").strip():
            return value
        raise AuditError(f"the header '{name}' needs the environment variable {variable}: set it")

    if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise AuditError("`headers` maps each name to its value, as in {api-key: $AZURE_KEY}")
    value = _VARIABLE.sub(read, template).strip()
    if not (value.isascii() and value.isprintable()):
        raise AuditError(f"the header '{name}' holds characters that no header may have")
    return value
