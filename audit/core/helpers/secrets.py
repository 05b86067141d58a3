"""Keeps keys, tokens and other secrets out of what a run prints and writes."""

import base64
import functools
import html
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

_PASSWORD = r"PASS(W(OR)?D|PHRASE|CODE)|(^|_)(\w*PASS(?<!BYPASS)|PW)(_|$)|_PWD$"
_VARIABLE = re.compile(
    rf"KEY(?!BOARD|MAP)|TOKEN(?!IZER)|SECRET|CREDENTIAL|AUTHORIZATION|WEBHOOK|{_PASSWORD}"
    r"|(^|_)(PAT|JWT|BEARER|COOKIES?|CREDS|SAS|SALT|HEADERS)(_|$)|(^|_)AUTH$",
    re.I,
)
# A metric's own `key` option names a score, and `pad_token` a piece of text.
_OPTION = re.compile(
    r"(.*[-_])?((api|access|auth|subscription|hf)[-_]?(key|token)|secret(_key)?|passw(or)?d|pass|pat)"
    r"|token|auth|authorization|headers",
    re.I,
)
# Under any other name that ends like these, a value is a secret if it looks like one.
_MAY_BE_SECRET = re.compile(r".+(key|token)", re.I)
_RANDOM = re.compile(r"(sk|hf)[-_]\S{8,}|(?=\D*\d)\S*[A-Za-z\d]{20}\S*")
# These are secrets under any name: a URL's password or key, that of a connection string, the
# value of a header, and the tokens whose issuers mark them.
_INSIDE = re.compile(
    r"://[^\s/:@]*:([^\s/]+)@|://([\w-]{20,})@"
    r"|[?&;][\w-]{0,30}(?i:key|token|secret|password|pwd|sig|signature)=([^\s&;'\"]{8,})"
    r"|\b(?i:password)=([^\s&;'\"]{4,})|\b(?:Bearer|Basic) ((?=\S{0,40}[\d=])[\w.~+/=-]{12,})"
    r"|\b((?:gh[opsur]_|github_pat_|glpat-|hf_|sk-|xox[abp]-|AKIA|AIza)(?=\S{0,40}[A-Z\d])[\w-]{16,})"
)
_FLAG = re.compile(r"""(?<!\S)--([\w-]+)[ =](?!--)["']?([^\s"']+)""")
# A shorter value is a setting, as in `USE_TOKEN=false`.
_SHORTEST = 8
# People choose short passwords. A short word or number cannot be hidden, since texts hold it too.
_SHORT_PASSWORD = re.compile(r"(?=.*[A-Za-z])(?=.*[^A-Za-z]).{5,}")
# These fields hold our own fixed words, which a variable such as SORT_KEY may happen to equal.
_FIXED = frozenset({"verdict", "outcome", "anchor", "kind", "status", "task", "floor_text"})


def redactor(settings: Any = None) -> Callable[[str], str]:
    """Return a function that hides secret variables' values, and the secrets among `settings`."""
    written = tuple(_written_out(settings, secret=False))
    return _redactor(written, tuple(os.environ.items()))


@functools.lru_cache(maxsize=8)
def _redactor(
    written: tuple[str, ...], variables: tuple[tuple[str, str], ...]
) -> Callable[[str], str]:
    secrets = {value: "(hidden)" for value in written if _can_hide(value, password=True)}
    for name, value in variables:
        inside = [part for part in _inside(value) if _can_hide(part, password=True)]
        secrets |= dict.fromkeys(inside, f"(a secret in ${name})")
    for name, value in variables:
        password = bool(re.search(_PASSWORD, name, re.I))
        if _VARIABLE.search(name) and _can_hide(value.strip(), password=password):
            secrets[value.strip()] = f"${name}"
    spelt = {form: shown for value, shown in secrets.items() for form in _spellings(value)}
    forms = sorted(spelt, key=len, reverse=True)

    def hide(text: str) -> str:
        for form in forms:
            text = text.replace(form, spelt[form])
        return text

    return hide


def _can_hide(value: str, *, password: bool) -> bool:
    return len(value) >= _SHORTEST or (password and bool(_SHORT_PASSWORD.fullmatch(value)))


def _inside(text: str) -> Iterator[str]:
    for found in _INSIDE.finditer(text):
        secret = found[found.lastindex or 0]
        if not secret.startswith("$"):
            yield from (secret, unquote(secret))


def _spellings(value: str) -> set[str]:
    """Return a secret as errors quote it: in a URL, JSON, a repr, HTML or a header's Base64."""
    raw = value.encode(errors="replace")
    urls = {quote(raw), quote(raw, safe=""), quote_plus(raw)}
    urls |= {re.sub("%..", lambda code: code[0].lower(), url) for url in urls}
    escaped = {json.dumps(value)[1:-1], repr(value)[1:-1], repr(raw)[2:-1], html.escape(value)}
    # Base64 takes three bytes at a time, so its form depends on how much stands before the secret.
    rests = (raw[skip:] for skip in range(3))
    coded = {base64.b64encode(rest[: len(rest) // 3 * 3]).decode() for rest in rests}
    lines = {line.strip() for line in value.splitlines()}
    parts = {part for part in (*coded, *lines) if len(part) >= _SHORTEST}
    return {value, " ".join(value.split()), *urls, *escaped, *parts}


def redact(text: str, settings: Any = None) -> str:
    """Hide the secrets in a message: those of `redactor`, and any that shows by its form."""
    return _INSIDE.sub(_hidden, redactor(settings)(text))


def _hidden(found: re.Match[str]) -> str:
    secret = found[found.lastindex or 0]
    return found[0] if secret.startswith(("$", "(")) else found[0].replace(secret, "(hidden)")


def redact_record(value: Any, hide: Callable[[str], str]) -> Any:
    """Return a result, or any part of one, with `hide` applied to its texts."""
    if isinstance(value, str):
        return hide(value)
    if isinstance(value, (int, float)):
        return value
    if isinstance(value, dict):
        return {key: redact_record(inner, hide) for key, inner in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], float):
        return [redact_record(inner, hide) for inner in value]
    if hasattr(value, "model_copy"):
        changed = {
            name: hidden
            for name, inner in vars(value).items()
            if inner and name not in _FIXED and (hidden := redact_record(inner, hide)) != inner
        }
        return value.model_copy(update=changed) if changed else value
    return value


def _written_out(value: Any, *, secret: bool) -> Iterator[str]:
    """Yield the texts that stand under options named like secrets, unless they name a variable."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            random = isinstance(inner, str) and _RANDOM.fullmatch(inner)
            named = _OPTION.fullmatch(str(key)) or (random and _MAY_BE_SECRET.fullmatch(str(key)))
            yield from _written_out(inner, secret=secret or bool(named))
            if key == "command" and isinstance(inner, list | str):
                line = inner if isinstance(inner, str) else " ".join(map(str, inner))
                yield from _written_out(dict(_FLAG.findall(line)), secret=False)
    elif isinstance(value, list):
        for inner in value:
            yield from _written_out(inner, secret=secret)
    elif secret and isinstance(value, str) and not re.search(r"(^|\s)\$\{?[A-Z]", value):
        yield from (value, value.removeprefix("Bearer "))
    elif isinstance(value, str):
        yield from _inside(value)
