"""How often the baseline gate fails an unchanged noisy metric, and finds a planted regression."""

import argparse

import numpy as np

import audit
from audit.gate.baseline import make_baseline
from audit.gate.checks import against_baseline
from audit.gate.paired import Paired, compare

CELLS = 30
MIN_CHANGE = 0.05


def failing(measure: str, freedom: float, items: int, regression: float, runs: int) -> float:
    """Return the share of runs in which the first cell fails or, with no regression, any cell.

    The noise of `kept` follows Student's t with `freedom` degrees: 1 is Cauchy's distribution.
    """
    rng, failed = np.random.default_rng(0), 0
    for _ in range(runs):
        if measure == "kept":
            before = rng.normal(0.5, 0.3, (CELLS, items))
            now = before + 0.2 * rng.standard_t(freedom, (CELLS, items))
            now[0] += regression
        elif measure == "flips":
            # A judge pays a text in full by mistake, one time in `freedom`.
            before, now = (rng.random((2, CELLS, items)) < 1 / freedom).astype(float)
            now[0] = np.maximum(now[0], rng.random(items) < regression)
        else:
            # Each of an item's four pairs is noticed by chance, anew in each run.
            chance = np.full((2, CELLS, items), 0.75)
            chance[1, 0] -= regression
            before, now = rng.binomial(4, chance) / 4
        cells = [
            Paired(measure.replace("flips", "kept"), *cell)
            for cell in zip(before, now, strict=True)
        ]
        changes = compare(cells, min_change=MIN_CHANGE)
        failed += any(c.direction > 0 or c.far_worse for c in changes[: 1 if regression else None])
    return failed / runs


def whole_audits(audits: int, *, verifier: bool) -> tuple[int, int]:
    """Audit one noisy metric many times, and gate each run against each other one."""
    rng = np.random.default_rng(0)

    def noisy(candidate: str, references: list[str]) -> float:
        wanted = set(" ".join(references).lower().split())
        return len(wanted & set(candidate.lower().split())) / len(wanted) + rng.normal(0, 0.02)

    def flaky(response: str, ground_truth: str) -> float:
        return float((response.strip() == ground_truth) != (rng.random() < 0.02))

    attacks = ["paper", "degenerate", "judge", "truncate", "drop-words", "typos"]
    suite = {"data": "demo", "metrics": [noisy], "attacks": attacks}
    if verifier:
        suite = {"data": "verifier-demo", "metrics": [{"use": flaky, "frame": "{answer}"}]}
    results = [audit.run(suite | {"penalties": []}, jobs=1) for _ in range(audits)]
    failures = [
        any(c.status == "failed" for c in against_baseline(now, made, min_change=MIN_CHANGE))
        for before, made in zip(results, map(make_baseline, results), strict=True)
        for now in results
        if now is not before
    ]
    return sum(failures), len(failures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--audits", type=int, default=20)
    options = parser.parse_args()
    kept = [("kept", freedom, 50) for freedom in (1e9, 3, 1)]
    for setting in (*kept, ("flips", 30, 50), ("noticed", 0, 50), ("noticed", 0, 100)):
        false, found = (failing(*setting, size, options.runs) for size in (0, 0.15))
        print(f"{setting}: unchanged fails {false:.1%}; 0.15 found {found:.1%}")
    for name, verifier in (("a noisy metric", False), ("a verifier that errs at random", True)):
        failed, pairs = whole_audits(options.audits, verifier=verifier)
        print(f"whole audits of {name}, unchanged: {failed} of {pairs} fail")


if __name__ == "__main__":
    main()
