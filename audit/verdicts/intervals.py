"""Intervals over items: exact ones for a yes or a no, and otherwise from resampling."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtr, stdtrit

from audit.core.result import Interval

Floats = NDArray[np.float64]

RESAMPLES = 2_000
# Beyond this many items, resampling and the normal interval agree, and only one is cheap.
MOST_RESAMPLED = 2_000
ERROR_RATE = 0.05
_TAIL = ERROR_RATE / 2


@dataclass(frozen=True)
class Estimate:
    """A measure, its interval, and each item's part in it."""

    value: float
    interval: Interval | None
    parts: Floats


def mean(values: Floats, *, seed: int) -> Estimate:
    """Estimate the mean over items."""
    return ratio(values, np.ones(len(values)), seed=seed)


def share(values: Floats, *, seed: int, error_rate: float = ERROR_RATE) -> Estimate:
    """Estimate the mean of values from 0 to 1. If each is 0 or 1, the interval is exact.

    Resampling cannot show a kind of item that the sample lacks, and n items miss a kind as common
    as 1 - 0.025^(1/n) one time in forty. The interval always leaves room for such a kind.
    """
    if ((values == 0) | (values == 1)).all():
        value = float(values.mean())
        return Estimate(value, exact(value, len(values), error_rate=error_rate), values)
    return Estimate(*_share(values.astype(np.float64).tobytes(), seed, error_rate), values)


def exact(value: float, count: int, *, error_rate: float = ERROR_RATE) -> Interval:
    """Return Clopper and Pearson's interval for a share of `count` items."""
    hits, misses = value * count, (1 - value) * count
    low = betaincinv(hits, misses + 1, error_rate / 2) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, 1 - error_rate / 2) if misses > 0 else 1
    return float(low), float(high)


# The same shares come up for many attacks and under many penalties.
@functools.lru_cache(maxsize=256)
def _share(values: bytes, seed: int, error_rate: float) -> tuple[float, Interval]:
    shares = np.frombuffer(values)
    found = ratio(shares, np.ones(len(shares)), seed=seed, error_rate=error_rate)
    seen = (error_rate / 2) ** (1 / len(shares))
    low, high = found.interval or (0.0, 1.0)
    low, high = min(low, found.value * seen), max(high, 1 - (1 - found.value) * seen)
    return found.value, (max(0.0, low), min(1.0, high))


def at_most(value: float, count: int) -> float:
    """Return what a mean could be if the items that the sample missed all had the value 1."""
    return float(1 - (1 - value) * _TAIL ** (1 / count))


def ratio(above: Floats, below: Floats, *, seed: int, error_rate: float = ERROR_RATE) -> Estimate:
    """Estimate mean(above) / mean(below). There is no interval if `below` may not be positive."""
    count, scale = len(above), float(below.sum()) / len(below)
    if not scale > 0:
        return Estimate(math.nan, None, np.full(count, math.nan))
    value = float(above.sum()) / count / scale
    # Linearised, so that the parts' spread includes the noise of the denominator.
    parts = value + (above - value * below) / scale
    if count < 2:
        return Estimate(value, None, parts)
    if (parts == parts[0]).all() and below.min() > 0:
        # Every resample would give the same value, as it does for most cells of a sound verifier.
        return Estimate(value, (value, value), parts)
    t = float(stdtrit(count - 1, 1 - error_rate / 2))
    if count > MOST_RESAMPLED:
        if scale <= t * below.std(ddof=1) / math.sqrt(count):
            return Estimate(value, None, parts)
        half = t * float(parts.std(ddof=1)) / math.sqrt(count)
        return Estimate(value, (value - half, value + half), parts)
    tops, bottoms = (_resampled_sums(v.astype(np.float64).tobytes(), seed) for v in (above, below))
    defined = bottoms > 0
    ratios = np.sort(tops[defined] / bottoms[defined])
    # Plain percentiles are too narrow on few items; these are Hesterberg's expanded ones.
    tail = float(ndtr(-t * math.sqrt(count / (count - 1))))
    # An undefined resample could lie at either end.
    cut = int(tail * RESAMPLES) - (RESAMPLES - len(ratios))
    if cut < 0:
        return Estimate(value, None, parts)
    low, high = float(ratios[cut]), float(ratios[-1 - cut])
    return Estimate(value, (min(low, value), max(high, value)), parts)


# A metric's attacks share their denominator, and often their numerator under a penalty.
@functools.lru_cache(maxsize=128)
def _resampled_sums(packed: bytes, seed: int) -> Floats:
    values = np.frombuffer(packed)
    # einsum sums in one fixed order, whatever the number of threads.
    sums: Floats = np.einsum("ri,i->r", resamples(len(values), seed), values)
    return sums


def percentiles(resampled: Floats) -> Interval | None:
    """Return the middle 95% of a statistic's resampled values, unless many are undefined."""
    known = resampled[np.isfinite(resampled)]
    if len(known) <= (1 - _TAIL) * len(resampled):
        return None
    low, high = np.quantile(known, [_TAIL, 1 - _TAIL])
    return float(low), float(high)


@functools.lru_cache(maxsize=4)
def resamples(count: int, seed: int) -> Floats:
    """Return how often each resample draws each item."""
    draws = np.random.default_rng([seed, count]).integers(count, size=(RESAMPLES, count))
    draws += np.arange(RESAMPLES)[:, None] * count
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.float64)
