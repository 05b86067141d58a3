"""One item of a suite's `metrics`, `attacks` or `penalties`."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from audit.core.errors import nearest
from audit.suite.document import Place


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A plug-in's name or a callable, with its options."""

    use: str | Callable[..., Any]
    name: str
    options: Mapping[str, Any]
    folder: Path
    """Where its relative paths start."""
    place: Place

    @property
    def label(self) -> str:
        """`use` as text."""
        return _label(self.use)

    def written(self) -> dict[str, Any]:
        """Return the entry as a suite would hold it."""
        return {"use": self.label, "name": self.name, **plain(self.options)}

    def shortest(self) -> str | dict[str, Any]:
        """Return the entry as a user would write it: a bare name where that says it all."""
        written = self.written()
        if self.name == self.label:
            del written["name"]
        return written if len(written) > 1 else self.label


def entry(value: Any, *, folder: Path, place: Place) -> Entry:
    """Read a name, a callable, or a mapping with `use`."""
    options = dict(value) if isinstance(value, Mapping) else {"use": value}
    if "use" not in options:
        hint = next((k for k in options if "'use'" in nearest(str(k), ["use"])), None)
        raise place.error(
            "an entry with options needs 'use', as in {use: rouge-1, score: recall}"
            + (f". Did you mean 'use' for '{hint}'?" if hint else "")
        )
    use = options.pop("use")
    if not (isinstance(use, str) or callable(use) or hasattr(use, "compute")):
        raise place.at("use").error(f"expected a name or a mapping with 'use', not {use!r:.60}")
    name = options.pop("name", _label(use))
    if not isinstance(name, str | int | float) or not str(name).strip():
        raise place.at("name").error(f"'name' should be some text, not {name!r:.60}")
    options = {str(key): option for key, option in options.items()}
    return Entry(use=use, name=str(name), options=options, folder=folder, place=place)


def distinct_names(entries: Sequence[Entry]) -> list[Entry]:
    """Name apart the unnamed entries that take several keys of one metric."""
    counts = Counter(e.name for e in entries)
    return [
        replace(e, name=f"{e.name}.{e.options['key']}")
        if counts[e.name] > 1 and e.name == e.label and "key" in e.options
        else e
        for e in entries
    ]


def plain(value: Any) -> Any:
    """Return a value in JSON's types, the same in every process."""
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return _label(value) if callable(value) else str(value)


def _label(use: Any) -> str:
    if isinstance(use, str):
        return use
    named = inspect.unwrap(getattr(use, "func", use))
    return str(getattr(named, "__name__", type(named).__name__)).strip("<>")
