"""The endpoint's address and API key. The key must appear in no output."""

import json
import logging
import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, quote_plus, urlsplit

from audit.errors import AuditError

DEFAULT_VARIABLE = "OPENAI_API_KEY"
_SECRET_NAME = re.compile(r"key|token|secret|password|^sig$|^code$", re.IGNORECASE)
# Local servers accept any key. A short one, such as "ollama", is not treated as a secret.
_SHORTEST_SECRET = 8


@dataclass(frozen=True, kw_only=True)
class Access:
    """An endpoint's address as the suite wrote it, and its key."""

    address: str
    variable: str
    key: str = field(repr=False)

    @property
    def url(self) -> str:
        """The address to call, with the key in place of `$VARIABLE`."""
        return self.address.replace(f"${self.variable}", quote(self.key, safe=""))

    def redact(self, text: str) -> str:
        """Return `text` without the key: whole, escaped, or masked as in "sk-ab***cd"."""
        if len(self.key) < 4:
            return text
        escaped = json.dumps(self.key)[1:-1]
        forms = [self.key, escaped, escaped.replace("/", "\\/"), repr(self.key)[1:-1]]
        forms += [quote(self.key), quote(self.key, safe=""), quote_plus(self.key)]
        for form in sorted(forms, key=len, reverse=True):
            text = text.replace(form, "[key]")
        if len(self.key) >= _SHORTEST_SECRET:
            text = re.sub(re.escape(self.key[:_SHORTEST_SECRET]) + r"[\w*-]*", "[key]", text)
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        """Clean a log record of the HTTP libraries, which log addresses, headers and errors."""
        record.msg, record.args = self.redact(record.getMessage()), None
        record.exc_info = None
        return True


def find_access(base_url: str, variable: str | None) -> Access:
    """Check the address and read the key. A local server needs none."""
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
    found = Access(address=parts._replace(path=path, fragment="").geturl(), variable=name, key=key)
    secrets = [value for label, value in parse_qsl(parts.query) if _SECRET_NAME.search(label)]
    written = len(key) >= _SHORTEST_SECRET and found.redact(base_url) != base_url
    if written or any(secret not in (None, f"${name}") for secret in (parts.password, *secrets)):
        raise AuditError(
            f"`base_url` holds a key, and the suite is saved with the results. Put the key in "
            f"{name} and write ${name} in its place (in a shell, inside single quotes)."
        )
    return found
