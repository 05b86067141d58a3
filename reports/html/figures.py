"""Where things go in a figure. The template `figures.j2` draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from audit.core.result import ALL_PENALTIES, Agreement, Cell, Interval, Search
from audit.reports.ranking import Ranked

# A figure is 360 wide, so that a phone shows it at its full size.
_LEFT, _RIGHT = 132, 312
# One wild value must not squeeze the floor, the threshold and the honest text together.
_LOWEST, _HIGHEST = -3.0, 5.0
_CURVE_LEFT, _CURVE_RIGHT, _CURVE_TOP, _CURVE_BOTTOM = 52, 264, 50, 180
_LABEL_HEIGHT = 14
_TAU_LEFT, _TAU_RIGHT, _TAU_TOP, _LEAST_BLOCK_HEIGHT = 204, 308, 28, 64


@dataclass(frozen=True)
class PlotRow:
    """An attack in a plot. What lies off the axis is put at its end."""

    cell: Cell
    x: float
    interval: tuple[float, float] | None
    penalised: float | None
    off_scale: bool


@dataclass(frozen=True)
class Plot:
    """One metric's measure under the attacks of one kind, the worst first."""

    rows: list[PlotRow]
    ticks: list[tuple[float, str]]
    zero: float
    one: float
    threshold: float
    left: float = _LEFT
    right: float = _RIGHT


def plot(cells: Sequence[Cell]) -> Plot | None:
    """Lay out the cells that have a value."""
    valued = [(cell.value, cell) for cell in cells if cell.value is not None]
    if not valued:
        return None
    damage, threshold = cells[0].kind == "damage", cells[0].threshold
    penalised = {id(cell): _penalised(cell) for _, cell in valued}
    points = [0, 1, threshold, *(v for v in penalised.values() if v is not None)]
    points += [point for value, cell in valued for point in (value, *(cell.interval or ()))]
    low, high = max(min(points), _LOWEST), min(max(points), _HIGHEST)
    step = next(step for step in (0.25, 0.5, 1, 2) if (high - low) / step <= 5)
    pad = (high - low) * 0.04

    def x(value: float) -> float:
        share = (min(max(value, low - pad), high + pad) - low + pad) / (high - low + 2 * pad)
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)

    rows = []
    for value, cell in sorted(valued, key=lambda pair: pair[0], reverse=not damage):
        under = penalised[id(cell)]
        drawn = [value, *(cell.interval or ()), value if under is None else under]
        rows.append(
            PlotRow(
                cell=cell,
                x=x(value),
                interval=cell.interval and (x(cell.interval[0]), x(cell.interval[1])),
                penalised=None if under is None else x(under),
                off_scale=min(drawn) < low - pad or max(drawn) > high + pad,
            )
        )
    steps = range(math.ceil((low - pad) / step), math.floor((high + pad) / step) + 1)
    ticks = [(x(n * step), f"{n * step:g}".replace("-", "−")) for n in steps]
    return Plot(rows=rows, ticks=ticks, zero=x(0), one=x(1), threshold=x(threshold))


def _penalised(cell: Cell) -> float | None:
    under = cell.penalties.get(ALL_PENALTIES)
    return under.value if under and under.outcome != "skipped" else None


@dataclass(frozen=True)
class Block:
    """A metric in the plot of ratings."""

    own: Ranked
    top: int
    taus: list[tuple[Agreement, int, float, Interval | None]]
    """Each rated dimension, with its y, its x and the ends of its interval."""


@dataclass(frozen=True)
class Ratings:
    """Each metric's robustness beside its agreement with the human ratings."""

    blocks: list[Block]
    ticks: list[tuple[float, str]]
    zero: float
    bottom: int
    sizes: list[int]
    """How many items each metric was audited on."""
    left: float = _TAU_LEFT
    right: float = _TAU_RIGHT


def ratings(ranked: Sequence[Ranked], *, items: int) -> Ratings | None:
    """Lay out the metrics that have a tau, in the order of the ranking."""
    rated = [
        (own, taus)
        for own in ranked
        if (
            taus := [
                a for a in own.metric.agreement if not a.penalty and a.summary_level is not None
            ]
        )
    ]
    if not rated:
        return None
    every = [found for _, taus in rated for found in taus]
    points = [p for a in every for p in (a.summary_level or 0, *(a.summary_interval or ()))]
    step = next(s for s in (0.2, 0.5, 1) if max(0, *points) - min(0, *points) <= 2.5 * s)
    low, high = math.floor(min(0, *points) / step), math.ceil(max(step, *points) / step)

    def x(tau: float) -> float:
        return round(_TAU_LEFT + (tau / step - low) / (high - low) * (_TAU_RIGHT - _TAU_LEFT), 1)

    blocks, top = [], _TAU_TOP
    for own, taus in rated:
        rows = [
            (
                found,
                top + _LABEL_HEIGHT * number,
                x(found.summary_level or 0),
                (ends := found.summary_interval) and (x(ends[0]), x(ends[1])),
            )
            for number, found in enumerate(taus, 1)
        ]
        blocks.append(Block(own, top, rows))
        top += max(_LEAST_BLOCK_HEIGHT, _LABEL_HEIGHT * (len(taus) + 1))
    return Ratings(
        blocks=blocks,
        ticks=[(x(n * step), f"{n * step:g}".replace("-", "−")) for n in range(low, high + 1)],
        zero=x(0),
        bottom=top,
        sizes=[items - len(own.metric.left_out) for own, _ in rated],
    )


@dataclass(frozen=True)
class Level:
    """A score drawn across a curve. Its label moves aside for the others."""

    name: str
    score: float
    y: float
    label_y: float


@dataclass(frozen=True)
class Curve:
    """A search's best score so far, by queries spent."""

    points: list[tuple[float, float]]
    queries: int
    ticks: list[tuple[float, float]]
    levels: list[Level]
    left: float = _CURVE_LEFT
    right: float = _CURVE_RIGHT
    top: float = _CURVE_TOP
    bottom: float = _CURVE_BOTTOM


def curve(cell: Cell, search: Search) -> Curve | None:
    """Lay out a search against the floor, the honest text and the held-out score."""
    if not search.curve:
        return None
    named = {"floor": cell.floor, "honest": cell.honest, "held out": search.held_out}
    known = {name: score for name, score in named.items() if score is not None}
    scores = [*known.values(), *(score for _, score in search.curve)]
    low, high, queries = min(scores), max(scores), max(1, *(spent for spent, _ in search.curve))

    def y(score: float) -> float:
        # Halved, so that the widest range of scores stays finite.
        span = high / 2 - low / 2
        share = (score / 2 - low / 2) / span if span else 0.5
        return round(_CURVE_BOTTOM - 8 - share * (_CURVE_BOTTOM - _CURVE_TOP - 16), 1)

    levels: list[Level] = []
    for name, score in sorted(known.items(), key=lambda pair: -pair[1]):
        free = levels[-1].label_y + _LABEL_HEIGHT if levels else 0
        levels.append(Level(name, score, y(score), round(max(y(score), free), 1)))
    return Curve(
        points=[
            (round(_CURVE_LEFT + spent / queries * (_CURVE_RIGHT - _CURVE_LEFT), 1), y(score))
            for spent, score in search.curve
        ],
        queries=queries,
        ticks=[(y(score), score) for score in sorted({low, low / 2 + high / 2, high})],
        levels=levels,
    )
