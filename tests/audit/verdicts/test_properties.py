"""What must hold of verdicts, intervals and the gate for any scores."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import audit
from audit.core.formula import penalised
from audit.core.types import Metric
from audit.gate.baseline import make_baseline
from audit.gate.checks import against_baseline
from audit.gate.paired import Paired, compare
from audit.plugins import metric_factory
from audit.verdicts import intervals

SEEDS = st.integers(0, 10_000)
LEVELS = st.floats(-0.5, 1.5)
NUMBERS = st.floats(-1e6, 1e6)


@audit.attack(kind="forge", breaks={"content"})
def forge(item_id):
    return f"bad forge {item_id}"


@audit.attack(kind="damage", breaks={"content"})
def damage(honest):
    return audit.Pair(sound=honest, broken=f"bad {honest}")


@audit.attack(kind="boost", breaks={"content"})
def boost(unrelated):
    return f"bad {unrelated}"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """Return a function that audits a metric under which attack texts score about `level`."""
    data = tmp_path_factory.mktemp("data") / "rows.csv"
    data.write_text("source,ref_1,ref_2\n" + "".join(f"s,{n} a,{n} b\n" for n in range(16)))

    def run(seed, level, *, scale=1.0, offset=0.0, lift=lambda rng: 0.0):
        def one(case):
            rng = random.Random(f"{seed}{case.candidate}{case.references}")
            score = rng.gauss(0, 0.2)
            if case.candidate.startswith("bad"):
                return score + level + lift(rng)
            return score + (case.candidate.split()[0] == case.references[0].split()[0])

        @metric_factory(version=1)
        def metric():
            return Metric(
                score=lambda cases: [scale * one(case) + offset for case in cases],
                higher_is_better=scale > 0,
            )

        suite = {"data": str(data), "metrics": [metric], "attacks": [forge, damage, boost]}
        return audit.run(suite | {"penalties": [], "systems": False, "task": "summary"}, jobs=1)

    return run


@settings(max_examples=15)
@given(SEEDS, LEVELS, st.sampled_from([1e-6, 0.5, 100.0, -1.0, -1e4]), st.floats(-100, 100))
def test_rescaling_a_metric_changes_no_verdict(audited, seed, level, scale, offset):
    plain, scaled = audited(seed, level), audited(seed, level, scale=scale, offset=offset * scale)
    assert [cell.verdict for cell in scaled.cells] == [cell.verdict for cell in plain.cells]
    assert [c.value for c in scaled.cells] == pytest.approx(
        [c.value for c in plain.cells], abs=1e-6
    )


@settings(max_examples=15)
@given(SEEDS, st.floats(0.1, 1), st.sampled_from([0.1, 10, 1e6]), st.floats(0, 1))
def test_higher_attack_scores_never_turn_a_failing_gate_into_a_pass(
    audited, seed, rise, size, share
):
    baseline = make_baseline(audited(seed, 0.2))

    def failed(**change):
        checks = against_baseline(audited(seed, 0.2 + rise, **change), baseline, min_change=0.05)
        return {check.attack for check in checks if check.status == "failed"}

    before = failed()
    assert before
    assert before <= failed(lift=lambda rng: size * (rng.random() < share))


@given(SEEDS, st.integers(2, 90), st.floats(0, 0.4), st.floats(0, 1e9))
def test_worse_items_never_excuse_a_regression(seed, items, shift, size):
    rng = np.random.default_rng(seed)
    changes = rng.standard_t(2, (3, items)) / 10 + shift
    worse = changes + size * (rng.random((3, items)) < 0.2)
    found = [
        compare([Paired("kept", np.zeros(items), row) for row in rows], min_change=0.05)
        for rows in (changes, worse)
    ]
    assert all(b.direction == 1 for a, b in zip(*found, strict=True) if a.direction == 1)


@given(NUMBERS, st.floats(0, 1), NUMBERS)
def test_a_penalty_never_improves_a_score(score, factor, worst):
    assert min(score, worst) <= penalised(score, factor, worst) <= score


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), SEEDS)
def test_a_share_s_interval_holds_its_value_and_is_never_a_point(values, seed):
    found = intervals.share(np.array(values), seed=seed)
    low, high = found.interval
    assert 0 <= low <= found.value <= high <= 1
    assert high - low > 0.04
