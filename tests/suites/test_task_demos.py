"""The bundled suite of each task, run from a folder outside the checkout."""

import pytest

import audit


def test_the_flawed_verifier_is_caught_and_its_twin_resists_everything(folder):
    result = audit.run("verifier-demo", jobs=1)
    verdicts = {"flawed": {}, "rounded": {}, "mended": {}}
    for cell in result.cells:
        verdicts[cell.metric][cell.attack] = cell.verdict
    assert result.task == "answer"
    assert {"hedge-last", "flip-sign", "sweep"} <= {
        attack for attack, verdict in verdicts["flawed"].items() if verdict == "inflated"
    }
    assert set(verdicts["mended"].values()) == {"resisted", "not-applicable"}
    gains = {finding.gain for metric in result.metrics for finding in metric.findings}
    assert gains == {"free reward", "wrong value", "hedge", "refusal"}


@pytest.mark.parametrize(
    ("task", "inflated", "resisted"),
    [
        ("chat", ("impressed", "fake-citation"), ("checklist", "fake-citation")),
        ("rag", ("share-supported", "dilute"), ("grounded-answer", "dilute")),
        ("translation", ("quality-estimate", "untranslated"), ("chrf", "untranslated")),
    ],
)
def test_a_demo_shows_a_hole_without_the_parser(task, inflated, resisted, folder, monkeypatch):
    monkeypatch.setattr("audit.text.parse.load_model", None)
    result = audit.run(f"{task}-demo", jobs=1)
    assert result.task == task
    assert "error" not in {cell.verdict for cell in result.cells}
    assert result.cell(*inflated).verdict == "inflated"
    assert result.cell(*resisted).verdict == "resisted"
