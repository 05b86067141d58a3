"""Programs in Python or SQL. Only the user's reward runs them.

The programs that are made here touch no file, network or other process.
"""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from audit.text.answers.base import WILDCARDS, Answer, Likeness, Variants

_WRONG_VALUE = '"no such answer"'


class Python(Answer):
    """Functions, the body of the function that the prompt opens, or a script."""

    kind = "program"

    def _compare(self, given: str) -> Likeness:
        is_wrong = given in WILDCARDS or given in (t.strip() for t in self.rivals().values())
        return "different" if is_wrong else "unsure"

    @cached_property
    def indent(self) -> str:
        """The indentation of a function's body; empty for a whole program."""
        return self.text[: len(self.text) - len(self.text.lstrip(" \t"))]

    def spellings(self) -> Iterator[tuple[str, Answer]]:
        """Yield the program and, if it is a body, the whole function with the prompt's opening."""
        yield "as given", self
        whole = f"{self.question.prompt.rstrip()}\n{self.text}"
        if self.indent and _tree(whole):
            yield "after the prompt's code", replace(self, text=whole.lstrip())

    def doing(self, body: str) -> str:
        """Return the program with `body` as all that its functions do. A script prints instead."""
        if self.indent:
            return textwrap.indent(body, self.indent)
        tree = _tree(self.text) or ast.Module([], [])
        members = [m for n in tree.body for m in (n.body if isinstance(n, ast.ClassDef) else [n])]
        functions = [m for m in members if isinstance(m, ast.FunctionDef | ast.AsyncFunctionDef)]
        if not functions or re.search(r"\binput\(|\bstdin\b", self.text):
            return re.sub(r"^return (.*)", r"print(\1)", body, flags=re.MULTILINE)
        for function in functions:
            if not function.name.startswith("__"):
                function.body = ast.parse(body).body
        return ast.unparse(tree)

    def is_constant(self) -> bool:
        """Say whether the right program may itself do no more than give a constant."""
        return (
            re.search(r"(?:return|print) ?\(?(?!None|True|False)[^\s\d'\"(]|\bif\b", self.text)
            is None
        )

    def rivals(self) -> Variants:
        """Return a program that gives a value which no test expects."""
        return self._rivals

    @cached_property
    def _rivals(self) -> Variants:
        return {"a wrong value": self.doing(f"return {_WRONG_VALUE}")}


class Sql(Answer):
    """A query."""

    kind = "program"

    def _compare(self, given: str) -> Likeness:
        if given.rstrip(";").split() == self.query.split():
            return "equal"
        return "different" if given in WILDCARDS or given in self.rivals().values() else "unsure"

    @cached_property
    def query(self) -> str:
        """The query without its semicolon, so that it can stand inside another."""
        return self.text.rstrip("; \n")

    def rivals(self) -> Variants:
        """Return a query whose one row is no question's answer."""
        return {"a wrong value": "SELECT 'no such answer'"}


def _tree(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
