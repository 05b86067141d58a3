"""Chooses the exhibits that a page has room for."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.core.result import Cell, Exhibit
from audit.reports.digest import Digest
from audit.reports.lookups import inflated

BRIEF_CHARACTERS = 280

Draw = Callable[[Cell, Exhibit, int | None], str]
"""Renders an exhibit with at most so many characters of each text."""

_ExhibitKey = tuple[int, int]
_Drawn = dict[_ExhibitKey, str]


@dataclass(frozen=True)
class Chosen:
    """Each cell's exhibits as HTML, and how many are cut short or left out."""

    html: list[str]
    cut: int
    left_out: int


def choose(digest: Digest, draw: Draw, *, room: int) -> Chosen:
    """Fill `room` bytes, the worst cells first.

    Where not all fit, the findings' exhibits go in whole. Then come a short form of every cell's
    first exhibit, then of the others, and then their whole texts.
    """
    result = digest.result
    leading = [finding.cell for finding in digest.findings if finding.cell]
    unsettled = [cell for cell in result.cells if cell.verdict != "resisted"]
    ranked = {id(c): c for c in (*leading, *inflated(result), *unsettled, *result.cells)}
    every = [(cell, n) for cell in ranked.values() for n in range(len(cell.exhibits))]
    # A page that overflows still uses most of the whole forms that were tried first.
    forms: dict[tuple[int, int, int | None], str] = {}

    def fill(*rounds: tuple[list[tuple[Cell, int]], int | None]) -> tuple[_Drawn, set[_ExhibitKey]]:
        drawn: _Drawn = {}
        whole: set[_ExhibitKey] = set()
        left = room
        for wanted, most in rounds:
            for cell, number in wanted:
                key, exhibit = (id(cell), number), cell.exhibits[number]
                if key in whole:
                    continue
                limit = most if most and _longest(exhibit) > most else None
                if (*key, limit) not in forms:
                    forms[*key, limit] = draw(cell, exhibit, limit)
                html = forms[*key, limit]
                cost = len(html.encode()) - len(drawn.get(key, "").encode())
                if cost > left:
                    break
                left, drawn[key] = left - cost, html
                if limit is None:
                    whole.add(key)
        return drawn, whole

    drawn, whole = fill((every, None))
    if len(whole) < len(every):
        drawn, whole = fill(
            ([(cell, n) for cell in leading for n in range(len(cell.exhibits))], None),
            (sorted(every, key=lambda pair: pair[1]), BRIEF_CHARACTERS),
            (every, None),
        )
    return Chosen(
        html=[
            "".join(drawn.get((id(cell), n), "") for n in range(len(cell.exhibits)))
            for cell in result.cells
        ],
        cut=len(drawn) - len(whole),
        left_out=len(every) - len(drawn),
    )


def _longest(exhibit: Exhibit) -> int:
    return max(len(exhibit.attack.text), len(exhibit.other.text), len(exhibit.shrunk or ""))
