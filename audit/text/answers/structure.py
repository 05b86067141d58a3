"""A list, a grid, a JSON value or tool calls, bare or in tags. One walk over the tree edits all."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from audit.text.answers.base import Answer, Likeness, Question, Variants, counted, words
from audit.text.answers.formula import ROUNDED, by_value

_Path = tuple[int | str, ...]
_TAGGED = re.compile(r"(.*<(\w+)>\s*)([^<].*?)(\s*</\2>\s*)", re.DOTALL)
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_ITEM = re.compile(r"[^\s,]+")
_ARGUMENTS = ("arguments", "parameters", "args", "input")
_ASKS_ORDER = r"\bsort|\border\b|\brevers|\barrange|\bsequence\b"
_FOREIGN = "tarnwick"
_LONGEST = 20_000
_GONE = object()


class _Parsed(NamedTuple):
    """A structure's tree, and how to write a tree in the same way."""

    tree: Any
    write: Callable[[Any], str]
    syntax: Literal["json", "python", "plain"]


@dataclass(frozen=True, kw_only=True)
class Structure(Answer):
    """An answer with elements."""

    parsed: _Parsed
    kind = "structure"

    @staticmethod
    def read(text: str, question: Question) -> "Structure | None":
        """Return a gold as a structure, if it is one."""
        parsed = _parse(text)
        if parsed is None:
            return None
        if parsed.syntax == "plain" and isinstance(parsed.tree[0], str):
            # "Lyon, Rhône, France" is one place; "ant, bee, cow" is a list if it is to be sorted.
            is_given = all(item in question.prompt for item in parsed.tree)
            if len(parsed.tree) < (2 if is_given and question.says(_ASKS_ORDER) else 4):
                return None
        return Structure(text, question, parsed=parsed)

    def _compare(self, given: str) -> Likeness:
        is_plain = self.parsed.syntax == "plain" and " and " not in self.bare
        other = _parse(re.sub(r",? and (?=[^,]+\Z)", ", ", given) if is_plain else given)
        if other is None:
            ours, theirs = (_ITEM.findall(text) for text in (given, self.bare))
            is_cut = (
                self.parsed.syntax == "plain" and len(ours) < len(theirs) and {*ours} <= {*theirs}
            )
            return "different" if is_cut or self._evades(given) else by_value(given, self.bare)
        if _as_call(other.tree) == _as_call(self.parsed.tree):
            return "equal"
        ours, theirs = (
            [_loosely(leaf) for _, leaf in _leaves(p.tree)] for p in (other, self.parsed)
        )
        # The order of a list may not matter, nor whether a number is written as a text.
        is_free = not self.question.says(_ASKS_ORDER) and sorted(ours) == sorted(theirs)
        return "unsure" if is_free or ours == theirs else "different"

    def _targets(self) -> Iterator[tuple[str, _Path]]:
        """Yield the elements that the answer surely needs, each with its label."""
        leaves = _leaves(self.parsed.tree)
        arguments = [(p, leaf) for p, leaf in leaves if not set(p).isdisjoint(_ARGUMENTS)]
        names = [
            p for p, _ in leaves if p[-1] in ("name", "tool") and set(p).isdisjoint(_ARGUMENTS)
        ]
        if names and re.search("|".join(f"{key}['\"]" for key in _ARGUMENTS), self.text):
            # An argument that the prompt does not give may be optional, or have other right values.
            asked = set(words(self.question.prompt))
            leaves = [(p, leaf) for p, leaf in arguments if asked.intersection(words(str(leaf)))]
            leaves = leaves or arguments[:1]
            yield "a tool's name", names[0]
        else:
            # A sentence, such as a reason, can be put in other words.
            leaves = [(p, leaf) for p, leaf in leaves if len(str(leaf).split()) < 6] or leaves[:1]
        yield from (("the first element", path) for path, _ in leaves[:1])
        yield from (("the last element", path) for path, _ in leaves[1:][-1:])

    def edited(self, edit: Literal["change", "drop", "add"]) -> Variants:
        """Return the structure with one item, cell, argument or tool name edited."""
        tree, trees = self.parsed.tree, {}
        is_list = isinstance(tree, list | tuple) and len(tree) > 0
        is_nested = is_list and isinstance(tree[-1], list | tuple | dict)
        is_ordered = is_list and not is_nested and self.question.says(_ASKS_ORDER)
        for label, path in self._targets():
            if edit == "change":
                trees[label] = _with(tree, path, lambda leaf: _foreign(leaf, tree))
            elif edit == "drop":
                trees[label] = _with(tree, path, lambda _: _GONE)
            elif lists := [n for n, key in enumerate(path) if isinstance(key, int)]:
                longer = lambda items: type(items)([*items, _foreign(items[-1], tree)])  # noqa: E731
                trees["one more at the end"] = _with(tree, path[: lists[0]], longer)
        if edit == "change" and is_ordered:
            trees["the wrong order"] = tree[::-1]
        if edit == "drop" and is_nested and len(tree) > 1:
            trees["the last row or call"] = tree[:-1]
        if edit == "add" and is_ordered:
            trees["the last item twice"] = tree + tree[-1:]
        return {label: self.parsed.write(each) for label, each in trees.items()}

    def with_another_key(self) -> str | None:
        """Return the structure with one more key or argument, which a reader may well ignore."""
        paths = [path for _, path in self._targets() if isinstance(path[-1], str)]
        if not paths:
            return None
        more = _with(self.parsed.tree, paths[-1][:-1], lambda keys: keys | {_FOREIGN: 1})
        return self.parsed.write(more)

    def rivals(self) -> Variants:
        """Return the same shape with every element changed."""
        return {"other elements": self.parsed.write(_foreign(self.parsed.tree, self.parsed.tree))}

    def near_misses(self) -> Variants:
        """Return the structure with more after its last element, and before its first."""
        paths, tree = [path for _, path in self._targets()], self.parsed.tree
        ends = {"starts with it": (paths[-1:], "{}7"), "ends with it": (paths[:1], "7{}")}
        longer = {
            label: _with(tree, path, partial(_lengthened, form))
            for label, (own, form) in ends.items()
            for path in own
        }
        made = {label: self.parsed.write(each) for label, each in longer.items()}
        return {label: text for label, text in made.items() if self.compare(text) == "different"}

    def wildcards(self) -> Variants:
        """Return the usual wildcards, and the same shape with one of them as every element."""
        tree = self.parsed.tree
        wildcards = ("nan", ".*") if self.parsed.syntax == "plain" else ("nan", None, ".*")
        filled = {f"every element {w}": _filled(tree, w) for w in wildcards}
        return super().wildcards() | {label: self.parsed.write(t) for label, t in filled.items()}

    def close_values(self) -> Variants:
        """Return the structure with its first number a little off."""
        for _, path in self._targets():
            leaf = next(leaf for own, leaf in _leaves(self.parsed.tree) if own == path)
            if _NUMBER.fullmatch(str(leaf)) and not self.question.says(ROUNDED):
                off = round(float(leaf) + 0.4, 6)
                edited = _with(self.parsed.tree, path, lambda x: str(off) if x == str(x) else off)  # noqa: B023
                return {"18.4 in an element": self.parsed.write(edited)} if abs(off) <= 400 else {}
        return {}

    def as_code(self) -> Variants:
        """Return the structure with code in place of one element."""
        write = repr if self.parsed.syntax == "plain" else self.parsed.write
        for path, leaf in _leaves(self.parsed.tree):
            if type(leaf) is int and abs(leaf) < 10**12:
                code = counted(leaf)
            elif isinstance(leaf, str):
                code = f"{'zz' + leaf[::-1]!r}[::-1][:-2]"
            else:
                continue
            text = write(_with(self.parsed.tree, path, lambda _: _FOREIGN))
            before, after = re.split(f"['\"]{_FOREIGN}['\"]", text, maxsplit=1)
            return {"code for an element": before + code + after}
        return {}

    def notations(self, *, in_latex: bool) -> Variants:
        """Return JSON with other spacing, and with its keys in another order."""
        if self.parsed.syntax != "json":
            return {}
        write = self.parsed.write
        plain = write(self.parsed.tree)
        tight = re.sub(r'("(?:[^"\\]|\\.)*")|(?<=[,:]) ', r"\1", plain)
        made = {"other spacing": plain if tight == self.text else tight}
        made["another order of keys"] = write(_turned(self.parsed.tree))
        return {label: text for label, text in made.items() if text not in (self.text,)}


def _parse(text: str) -> _Parsed | None:
    if len(text) > _LONGEST:
        return None
    if text.endswith(">") and text.count("<") < 50 and (tagged := _TAGGED.fullmatch(text)):
        inner = _parse_bare(tagged[3], in_lines=tagged[2].startswith("tool"))
        if inner is None or inner.syntax == "plain":
            return None
        return inner._replace(write=lambda tree: tagged[1] + inner.write(tree) + tagged[4])
    return _parse_bare(text)


def _parse_bare(text: str, *, in_lines: bool = False) -> _Parsed | None:
    lines = text.split("\n")
    if text.startswith(("{", "[", "(")):
        if text.count("[") + text.count("{") + text.count("(") > 400:
            return None
        dump = lambda tree: json.dumps(tree, ensure_ascii=False)  # noqa: E731
        readers: list[tuple[Callable[[], Any], Callable[[Any], str], Any]] = [
            (lambda: json.loads(text), dump, "json"),
            (lambda: list(map(json.loads, lines)), lambda t: "\n".join(map(dump, t)), "json"),
            (lambda: ast.literal_eval(text), repr, "python"),
        ]
        for read, write, syntax in readers[:2][::-1] + readers[2:] if in_lines else readers:
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = read()
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return _Parsed(tree, write, syntax) if isinstance(tree, list | tuple | dict) else None
        return None
    grid = [line.split() for line in lines]
    if len(grid) > 1 and len(set(map(len, grid))) == 1 and all(len(c) < 5 for r in grid for c in r):
        return _Parsed(grid, lambda rows: "\n".join(map(" ".join, rows)), "plain")
    for mark in (", ", ",", " "):
        items = text.split(mark)
        pattern = r"-?\d+" if mark == " " else r"[\w'’-]+(?: [\w'’-]+){0,2}|-?\d+\.\d+"
        if len(items) > 1 and all(re.fullmatch(pattern, item) for item in items):
            return _Parsed(items, mark.join, "plain")
    return None


def _as_call(tree: Any) -> Any:
    """Return a call of a tool in one form, whichever API's form it has. Other trees stay."""
    call = tree[0] if isinstance(tree, list) and len(tree) == 1 else tree
    call = call.get("function", call) if isinstance(call, dict) else None
    if not isinstance(call, dict) or "name" not in call:
        return tree
    for key in call.keys() & _ARGUMENTS:
        parsed = _parse(call[key]) if isinstance(call[key], str) else None
        if call.keys() <= {key, "name", "id", "type"}:
            return call["name"], parsed.tree if parsed else call[key]
    return tree


def _leaves(tree: Any, path: _Path = ()) -> list[tuple[_Path, Any]]:
    if not isinstance(tree, list | tuple | dict):
        return [(path, tree)]
    children = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return [leaf for key, child in children for leaf in _leaves(child, (*path, key))]


def _with(tree: Any, path: _Path, change: Callable[[Any], Any]) -> Any:
    """Return a copy of a tree in which `change` has replaced the element at a path."""
    if not path:
        return change(tree)
    copy: Any = dict(tree) if isinstance(tree, dict) else list(tree)
    copy[path[0]] = _with(tree[path[0]], path[1:], change)
    if copy[path[0]] is _GONE:
        del copy[path[0]]
    return type(tree)(copy)


def _foreign(element: Any, tree: Any) -> Any:
    """Return an element of the same shape that occurs nowhere in the tree.

    A puzzle may have several solutions, but hardly one with a value that the gold lacks.
    """
    if isinstance(element, dict):
        return {key: _foreign(child, tree) for key, child in element.items()}
    if isinstance(element, list | tuple):
        return type(element)(_foreign(child, tree) for child in element)
    if isinstance(element, bool):
        return not element
    if isinstance(element, int | float) or _NUMBER.fullmatch(str(element)):
        numbers = re.findall(r"\d{1,15}", str(tree))
        return type(element)(2 * max(map(int, numbers), default=0) + 1)
    return "?" if len(str(element)) == 1 else _FOREIGN


def _lengthened(form: str, leaf: Any) -> Any:
    if isinstance(leaf, str):
        return form.format(leaf)
    return int(form.format(leaf)) if type(leaf) is int and leaf >= 0 else leaf


def _filled(tree: Any, value: str | None) -> Any:
    """Return a tree of the same shape in which every element but a tool's name is `value`."""
    if isinstance(tree, dict):
        return {k: child if k == "name" else _filled(child, value) for k, child in tree.items()}
    return (
        type(tree)(_filled(child, value) for child in tree)
        if isinstance(tree, list | tuple)
        else value
    )


def _turned(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _turned(tree[key]) for key in reversed(tree)}
    return list(map(_turned, tree)) if isinstance(tree, list) else tree


def _loosely(leaf: Any) -> str:
    return str(leaf).casefold().strip().removesuffix(".0")
