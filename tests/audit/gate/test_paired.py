import numpy as np
import pytest
from scipy import stats

from audit.gate.paired import Paired, compare, holm, signed_rank


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize(("items", "digits"), [(12, 0), (30, 9), (200, 1)])
def test_the_test_is_scipy_s_signed_rank(items, digits):
    changes = np.random.default_rng(0).normal(0.3, size=items).round(digits)
    expected = [stats.wilcoxon(changes, alternative=side).pvalue for side in ("greater", "less")]
    assert signed_rank(changes) == pytest.approx(expected)


@pytest.mark.parametrize(("measure", "direction"), [("kept", 1), ("gain", 1), ("noticed", -1)])
def test_a_rise_is_bad_except_for_noticed(measure, direction):
    (change,) = compare([Paired(measure, np.zeros(20), np.full(20, 0.2))], min_change=0.05)
    assert change.direction == direction


def simulate(shift, runs=200, freedom=1e9):
    rng = np.random.default_rng(0)
    for _ in range(runs):
        before = rng.normal(0.5, 0.3, (30, 50))
        now = before + 0.2 * rng.standard_t(freedom, (30, 50))
        now[0] += shift
        yield compare(
            [Paired("kept", *cell) for cell in zip(before, now, strict=True)], min_change=0.05
        )


@pytest.mark.parametrize("freedom", [1, 1e9])
def test_noise_alone_rarely_fails_even_with_heavy_tails(freedom):
    assert (
        np.mean([any(c.direction > 0 for c in run) for run in simulate(0, freedom=freedom)]) <= 0.05
    )


def test_a_planted_regression_is_found():
    assert np.mean([run[0].direction > 0 for run in simulate(0.15)]) >= 0.9


def test_the_detectable_size_is_found_nine_times_in_ten():
    size = np.mean([run[0].detectable for run in simulate(0, runs=50)])
    assert np.mean([run[0].direction > 0 for run in simulate(size)]) == pytest.approx(0.9, abs=0.05)
