"""Keeps keys, tokens and other secrets out of what a run prints and writes."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_VARIABLE = re.compile(r"KEY(?!BOARD|MAP)|TOKEN(?!IZER)|SECRET|PASSW(OR)?D|CREDENTIAL", re.I)
# A metric's own `key` option names a score, and `pad_token` a piece of text.
_OPTION = re.compile(
    r"(.*[-_])?((api|access|auth|subscription|hf)[-_]?(key|token)|secret(_key)?|password)"
    r"|token|authorization|headers",
    re.I,
)
# Under any other name that ends like these, a value is a secret if it looks like one.
_MAY_BE_SECRET = re.compile(r".+(key|token)", re.I)
_RANDOM = re.compile(r"(sk|hf)[-_]\S{8,}|(?=\D*\d)\S*[A-Za-z\d]{20}\S*")
_FLAG = re.compile(r"""(?<!\S)--([\w-]+)[ =](?!--)["']?([^\s"']+)""")
# A shorter value is a setting, as in `USE_TOKEN=false`.
_SHORTEST = 8
# These fields hold our own fixed words, which a variable such as SORT_KEY may happen to equal.
_FIXED = frozenset({"verdict", "outcome", "anchor", "kind", "status", "task", "floor_text"})


def redactor(settings: Any = None) -> Callable[[str], str]:
    """Return a function that hides secret variables' values, and the secrets among `settings`."""
    secrets = dict.fromkeys(_written_out(settings, secret=False), "(hidden)")
    secrets |= {value: f"${name}" for name, value in os.environ.items() if _VARIABLE.search(name)}
    values = sorted((value for value in secrets if len(value) >= _SHORTEST), key=len, reverse=True)

    def hide(text: str) -> str:
        for value in values:
            text = text.replace(value, secrets[value])
        return text

    return hide


def redact(text: str) -> str:
    """Replace the value of each variable named like a key, token or secret with its name."""
    return redactor()(text)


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
