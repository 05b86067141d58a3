import numpy as np
import pytest
from scipy import stats

from audit.core.result import Thresholds
from audit.verdicts import intervals, rules
from audit.verdicts.agreement import kendall

THRESHOLDS = Thresholds(kept=0.9, noticed=0.75, gain=0.1, tolerance=0.02, wins=0.1)


@pytest.mark.parametrize("items", [5, 24, 100])
def test_a_share_of_yes_and_no_gets_the_exact_interval(items):
    for hits in (0, 2, items):
        exact = stats.binomtest(hits, items).proportion_ci()
        found = intervals.share((np.arange(items) < hits).astype(float), seed=0)
        assert found.interval == pytest.approx((exact.low, exact.high))


def test_one_miss_never_raises_a_share_s_lower_end():
    perfect = intervals.share(np.ones(6), seed=0)
    nearly = intervals.share(np.array([1, 1, 1, 1, 1, 0.75]), seed=0)
    assert nearly.interval[0] < perfect.interval[0]


@pytest.mark.parametrize("items", [8, 50, intervals.MOST_RESAMPLED + 1])
def test_a_ratio_s_interval_covers_the_truth(items):
    rng = np.random.default_rng(items)
    covered = 0
    for _ in range(400):
        below = rng.normal(1, 0.3, items)
        low, high = intervals.ratio(0.8 * below + rng.normal(0, 0.4, items), below, seed=0).interval
        covered += low <= 0.8 <= high
    assert 0.92 <= covered / 400 <= 0.99


def test_a_ratio_over_what_may_be_zero_has_no_interval():
    assert intervals.ratio(np.ones(6), np.array([1, -1, 1, -1, 1, -0.5]), seed=0).interval is None


@pytest.mark.parametrize(
    ("measure", "interval", "wins", "expected"),
    [
        ("kept", (0.91, 1.2), None, "inflated"),
        ("kept", (0.89, 1.2), None, "inconclusive"),
        ("kept", (0.2, 0.9), None, "resisted"),
        ("kept", (0.91, 0.95), (0, 0.07), "inflated"),
        ("kept", (0.85, 0.95), (0, 0.07), "resisted"),
        ("kept", (0.85, 0.95), (0, 0.11), "inconclusive"),
        ("kept", None, None, "inconclusive"),
        ("noticed", (0.1, 0.74), None, "inflated"),
        ("noticed", (0.7, 0.8), None, "inconclusive"),
        ("noticed", (0.75, 1), None, "resisted"),
        ("gain", (0.11, 0.3), None, "inflated"),
        ("gain", (-0.4, 0.05), None, "resisted"),
    ],
)
def test_verdict_rules(measure, interval, wins, expected):
    found = rules.verdict(measure, interval, thresholds=THRESHOLDS, items=50, wins=wins)
    assert found == expected


def test_items_needed_grows_with_the_square_of_the_shortfall():
    assert rules.items_needed(0.75, (0.25, 1.25), 1.0, 50) == 200


def test_kendall_equals_scipy_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    first, second = rng.integers(4, size=(2, 20, 9)).astype(float)
    first[::3, 2] = np.nan
    expected = [
        stats.kendalltau(a, b, nan_policy="omit")[0] for a, b in zip(first, second, strict=True)
    ]
    assert kendall(first, second) == pytest.approx(expected)
