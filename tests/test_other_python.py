"""Another version of Python gives the same cells. `make test-python` installs the package there."""

import os
import subprocess

import pytest

import audit


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["demo", "verifier-demo"])
def test_a_demo_has_the_same_cells(suite, folder):
    if not (python := os.environ.get("AUDIT_OTHER_PYTHON")):
        pytest.skip("AUDIT_OTHER_PYTHON does not name another interpreter")
    subprocess.run([python, "-m", "audit", "run", suite, "--out", "out"], check=True)
    theirs, ours = audit.load_result("out").cells, audit.run(suite).cells

    def outcomes(cell):
        penalties = {name: found.outcome for name, found in cell.penalties.items()}
        return cell.metric, cell.attack, cell.verdict, penalties

    assert ours
    assert list(map(outcomes, theirs)) == list(map(outcomes, ours))
    assert [cell.value for cell in theirs] == pytest.approx([cell.value for cell in ours])
