"""YAML text as plain values, with the line of each, within the limits."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from audit.core.errors import AuditError

MAX_BYTES = 1_000_000
MAX_DEPTH = 50
MAX_NODES = 100_000

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Place:
    """Where a value was written, so that an error can point at it."""

    file: str
    lines: Mapping[Keys, int] = field(default_factory=dict)
    keys: Keys = ()

    def at(self, *keys: str | int) -> "Place":
        """Return the place of a value inside this one."""
        return Place(self.file, self.lines, self.keys + keys)

    def error(self, message: str) -> AuditError:
        """Return an error that names the file and the nearest known line."""
        prefixes = (self.keys[:n] for n in range(len(self.keys), -1, -1))
        line = next((self.lines[keys] for keys in prefixes if keys in self.lines), None)
        return AuditError(message, file=self.file, line=line)

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this place to an error that names none."""
        try:
            yield
        except AuditError as error:
            if error.located:
                raise
            raise self.error(str(error)) from error


class _Constructor(SafeConstructor):
    """Leaves dates as text, so that a wrong one is reported under its key, with its line."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def parse(text: str, *, file: str) -> tuple[Any, Place]:
    """Return the value of a YAML document and its place."""
    try:
        _check_size(text, file)
        yaml = YAML(typ="safe", pure=True)
        yaml.Constructor = _Constructor
        root = yaml.compose(text)
        if root is None:
            return None, Place(file)
        lines: dict[Keys, int] = {(): root.start_mark.line + 1}
        _record_lines(root, (), lines)
        return yaml.constructor.construct_document(root), Place(file, lines)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        begun = error.context_mark
        problem = str(error.problem)
        if error.context and begun and mark and begun.line != mark.line:
            problem += f" ({error.context}, begun on line {begun.line + 1})"
        line = mark.line + 1 if mark else None
        raise AuditError(f"broken YAML: {problem}", file=file, line=line) from None
    except (YAMLError, ValueError, TypeError, AssertionError) as error:
        # ruamel.yaml lets through what a bad tag or directive raises.
        raise AuditError(f"broken YAML: {str(error).splitlines()[0]}", file=file) from None


def _check_size(text: str, file: str) -> None:
    """Count nodes and levels as aliases would expand them, before anything is built."""
    anchored: dict[str, tuple[int, int]] = {}
    # For each open collection: its anchor, the count before it, and the deepest level inside it.
    opened: list[tuple[str | None, int, int]] = []
    count = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        depth = len(opened)
        line = event.start_mark.line + 1
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, count, depth + 1))
            count, depth = count + 1, depth + 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before, depth = opened.pop()
            if anchor:
                anchored[anchor] = count - before, depth - len(opened)
        elif isinstance(event, events.AliasEvent):
            if any(event.anchor == anchor for anchor, _, _ in opened):
                raise AuditError(f"the alias *{event.anchor} holds itself", file=file, line=line)
            size, levels = anchored.get(event.anchor, (1, 0))
            count, depth = count + size, depth + levels
        elif isinstance(event, events.ScalarEvent):
            count += 1
        if opened and depth > opened[-1][2]:
            opened[-1] = (*opened[-1][:2], depth)
        if depth > MAX_DEPTH:
            raise AuditError(f"nested over the limit of {MAX_DEPTH} levels", file=file, line=line)
        if count > MAX_NODES:
            message = f"over the limit of {MAX_NODES:,} nodes, with aliases expanded"
            raise AuditError(message, file=file, line=line)


def _record_lines(node: nodes.Node, keys: Keys, lines: dict[Keys, int]) -> None:
    if isinstance(node, nodes.MappingNode):
        children = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, nodes.SequenceNode):
        children = [(index, value, value) for index, value in enumerate(node.value)]  # type: ignore[misc]
    else:
        return
    for key, marked, value in children:
        lines[(*keys, key)] = marked.start_mark.line + 1
        _record_lines(value, (*keys, key), lines)
