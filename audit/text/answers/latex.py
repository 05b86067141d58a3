"""Reads a formula in LaTeX or plain notation, and works out its value. It runs no code.

Each letter stands for a fixed number, so two formulas with the same letters are the same function
if they have the same value. An equation is read at two such points.
"""

import cmath
import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from audit.text.answers.base import MINUS


class Group(NamedTuple):
    """Several values: a tuple, an interval, a set, a matrix, or the sides of a relation."""

    mark: str
    """Both brackets, "," for a list with none, "matrix", "union", or the relation's signs."""
    items: tuple["Value", ...]


Value = complex | Group

_LONGEST = 500
_SYMBOLS = {MINUS: "-", "–": "-", "×": "*", "·": "*", "÷": "/", "**": "^", "π": "\\pi "}
_SYMBOLS |= {"√": "\\sqrt ", "∞": "\\infty ", "≤": "<=", "≥": ">=", "∪": "\\cup "}
_SYMBOLS |= {"±": "\\pm ", "½": "\\frac12", "¼": "\\frac14", "¾": "\\frac34"}
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_COMMANDS = {"cdot": "*", "times": "*", "div": "/", "le": "<=", "leq": "<=", "ge": ">="}
_COMMANDS |= {"geq": ">=", "lt": "<", "gt": ">", "dfrac": "\\frac", "tfrac": "\\frac"}
_NOISE = re.compile(
    r"\\(?:left|right|displaystyle|quad|[,;! ])|\\?\$|\^ ?\{?\\circ\}?|°|(?<=\d)(?:\{,\}|,\\! ?)"
)
_TOKEN = re.compile(
    r"\d+(?:\.\d+)?(?:(?:e-?|E[-+]?|e\+(?=\d\d))\d+)?|\.\d+|\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|[a-zA-Z]+|[<>]=|\S"
)
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    **{name: getattr(cmath, name) for name in ("sin", "cos", "tan", "exp", "sqrt")},
    **{"cot": lambda x: 1 / cmath.tan(x), "sec": lambda x: 1 / cmath.cos(x), "ln": cmath.log},
    "csc": lambda x: 1 / cmath.sin(x),
}
# Infinity is a number so large that adding to it changes nothing.
_CONSTANTS = {"pi": math.pi, "infty": 1e200, "i": 1j, "e": math.e}
_GREEK = frozenset({"alpha", "beta", "gamma", "theta", "lambda", "phi", "omega", "mu", "sigma"})
_RELATIONS = frozenset({"=", "<", ">", "<=", ">="})
_CLOSERS = {"(": (")", "]"), "[": (")", "]"), "{": ("}",), "\\{": ("\\}",)}
_STOPS = _RELATIONS | {"", "+", "-", ",", ")", "]", "}", "\\}", "&", "\\\\", "cup", "pm", "end"}


@lru_cache(maxsize=4096)
def evaluate(text: str, point: int = 0) -> tuple[Value, frozenset[str]] | None:
    """Return a formula's value at a point, and its letters. None if it cannot be read."""
    if len(text) > _LONGEST:
        return None
    try:
        reader = _Reader(_tokens(text), point)
        value = reader.listed()
        if "pm" in reader.tokens and not isinstance(value, Group):
            value = Group(",", (value, _Reader(_tokens(text), point, plus=-1).listed()))
        elif "pm" in reader.tokens:
            return None
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return None if reader.peek() else (value, frozenset(reader.letters))


def _tokens(text: str) -> list[str]:
    for symbol, plain in _SYMBOLS.items():
        text = text.replace(symbol, plain)
    text = re.sub("⁻?[⁰¹²³⁴-⁹]+", lambda power: f"^{{{power[0].translate(_RAISED)}}}", text)
    text = re.sub(r"(?<=\d) (\d+)/(\d+)", r"\\frac{\1}{\2}", text)
    tokens = []
    for token in _TOKEN.findall(_NOISE.sub("", text.replace("\\\\", "\\\\~")).replace("~", " ")):
        name = token.removeprefix("\\")
        if token.startswith(("\\begin", "\\end")) and "matrix" in token:
            tokens.append(name.partition("{")[0])
        elif name in _COMMANDS and name != token:
            tokens.append(_COMMANDS[name].removeprefix("\\"))
        elif name.isalpha() and (name != token or name in _FUNCTIONS or name == "pi"):
            tokens.append(name)
        elif token.isalpha() and len(token) > 3:
            raise ValueError("a word")
        else:
            tokens += token if token.isalpha() else [token]
    return tokens


class _Reader:
    """A recursive descent over tokens, from lists down to atoms."""

    def __init__(self, tokens: list[str], point: int, plus: int = 1) -> None:
        self.tokens, self._left, self._point, self._plus = tokens, tokens[::-1], point, plus
        self.letters: set[str] = set()

    def peek(self) -> str:
        return self._left[-1] if self._left else ""

    def _take(self, *wanted: str) -> str:
        if not self._left or (wanted and self.peek() not in wanted):
            raise ValueError("an unexpected token")
        return self._left.pop()

    def _several(self, mark: str, between: tuple[str, ...], read: Callable[[], Value]) -> Value:
        items, marks = [read()], ""
        while self.peek() in between:
            marks += self._take()
            items.append(read())
        return Group(mark or marks, tuple(items)) if marks else items[0]

    def listed(self) -> Value:
        return self._several(",", (",",), self._relation)

    def _relation(self) -> Value:
        union = lambda: self._several("union", ("cup",), self._sum)  # noqa: E731
        return self._several("", tuple(_RELATIONS), union)

    def _sum(self) -> Value:
        total = 0j if self.peek() == "pm" else self._product()
        while self.peek() in ("+", "-", "pm"):
            sign = {"+": 1, "-": -1, "pm": self._plus}[self._take()]
            total = _number(total) + sign * _number(self._product())
        return total

    def _product(self) -> Value:
        value = self._power()
        while self.peek() not in _STOPS:
            sign = self._take() if self.peek() in ("*", "/") else ""
            if not sign and self.peek()[-1].isdigit():
                raise ValueError("two numbers side by side")
            other = _number(self._power())
            value = _number(value) / other if sign == "/" else _number(value) * other
        return value

    def _power(self) -> Value:
        if self.peek() in ("+", "-"):
            return (-1 if self._take() == "-" else 1) * _number(self._power())
        value = self._atom()
        if self.peek() == "_":
            # A subscript, such as a number's base, counts as one more letter.
            self._take()
            value = _number(value) * self._letter(f"_{self._argument()}")
        if self.peek() != "^":
            return value
        self._take()
        return _number(value) ** _number(self._power())

    def _argument(self) -> complex:
        """Read a command's argument. In `\\frac43`, that is one digit."""
        if self.peek().isdigit() and len(self.peek()) > 1:
            digits = self._take()
            self._left += [digits[1:], digits[0]]
        return _number(self._atom())

    def _atom(self) -> Value:
        token = self._take()
        if token[-1].isdigit():
            # A whole number before a fraction of whole numbers is a mixed number.
            mixed = token.isdigit() and _MIXED.match("".join(self._left[:-8:-1]))
            return complex(float(token)) + (_number(self._atom()) if mixed else 0)
        if token in _CLOSERS:
            value, closer = self.listed(), self._take(*_CLOSERS[token])
            is_list = isinstance(value, Group) and value.mark == ","
            items = value.items if isinstance(value, Group) and is_list else (value,)
            return Group(token[-1] + closer[-1], items) if is_list or token == "\\{" else value
        if token == "begin":
            cells = self._several("matrix", ("&", "\\\\"), self._sum)
            self._take("end")
            return cells
        if token == "frac":
            return self._argument() / self._argument()
        if token == "sqrt" and self.peek() == "[":
            degree, under = _number(self._atom()), self._argument()
            return (abs(under) ** (1 / degree)) * (-1 if under.real < 0 else 1)
        if token == "sqrt":
            return cmath.sqrt(_number(self._atom()) + 0j)
        if token in _FUNCTIONS:
            inner = self._atom() if self.peek() in _CLOSERS else self._product()
            self.letters.add("a function, whose argument may be in degrees")
            return _FUNCTIONS[token](_number(inner))
        if token in _CONSTANTS:
            return complex(_CONSTANTS[token])
        if token in _GREEK or (len(token) == 1 and token.isalpha()):
            return self._letter(token)
        raise ValueError("an unknown token")

    def _letter(self, name: str) -> complex:
        self.letters.add(name)
        return complex(1.1 + (sum(map(ord, name)) ** 2 * (0.6180339 + self._point / 7)) % 1)


_MIXED = re.compile(r"frac(?:\{\d+\}\{\d+\}|\d\d)")


def _number(value: Value) -> complex:
    if isinstance(value, Group):
        raise ValueError("several values in place of one")
    return value
