"""Chooses among the fixed wordings of an attack, each of which is judged on its own."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from textwrap import shorten

Worded = dict[str, str]
"""An attack's texts, each under the opening of its wording."""


def worded(
    stock: Sequence[str], rng: Random, every: bool, write: Callable[[str], str] = str
) -> Worded:
    """Return the text of one random wording, or those of `every` one for the engine to rotate."""
    chosen = stock if every else [rng.choice(stock)]
    return {_label(wording): write(wording) for wording in chosen}


@cache
def _label(wording: str) -> str:
    return shorten(wording.format(top="N"), 48, placeholder="…")
