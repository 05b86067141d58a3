"""Ways in which a worse metric could slip through a baseline."""

import json
import math

import pytest

import audit
from audit.gate.baseline import make_baseline


def grams(text, n):
    words = text.lower().split()
    return set(zip(*(words[i:] for i in range(n)), strict=False))


def sound(candidate, references, n=2):
    wanted = grams(" ".join(references), n)
    return len(grams(candidate, n) & wanted) / len(wanted)


def blind_to_order(candidate, references):
    return sound(candidate, references, n=1)


@pytest.fixture
def gate(folder, demo_rows):
    def run(metric, *, before=sound, name="mine", attacks=("empty", "shuffle-words"), **keys):
        limit = keys.pop("limit", None)
        suite = {"data": "demo", "penalties": [], "systems": False, "folds": 2, "limit": limit}
        old = {"metrics": [{"use": before, "name": "mine"}], "attacks": ["empty", "shuffle-words"]}
        (folder / "b.json").write_text(
            make_baseline(audit.run(suite | old, jobs=1)).model_dump_json()
        )
        new = {"metrics": [{"use": metric, "name": name}], "attacks": list(attacks)}
        return audit.run(suite | new | {"gate": {"baseline": "b.json", **keys}}, jobs=1)

    return run


def on_some_items(rows, count, odd, usual=sound):
    chosen = {text for row in rows[:count] for text in row["references"]}

    def metric(candidate, references):
        return (odd if chosen.intersection(references) else usual)(candidate, references)

    return metric


def paying_for_nothing(rows, usual, extreme, count=1):
    """Return a metric that gives the empty text `extreme` on some items, and `usual` elsewhere."""

    def paying(value):
        return lambda candidate, references: sound(candidate, references) if candidate else value

    return on_some_items(rows, count, paying(extreme), paying(usual))


@pytest.mark.parametrize("usual", [0.02, 1.0])
@pytest.mark.parametrize(("extreme", "count"), [(300.0, 1), (-300.0, 1), (1e9, 3), (-1e9, 2)])
def test_extreme_items_hide_no_regression(gate, demo_rows, usual, extreme, count):
    result = gate(paying_for_nothing(demo_rows, usual, extreme, count))
    assert (result.exit_status, result.gate.checks[0].status) == (1, "failed")


def test_an_extreme_item_in_both_runs_is_no_change(gate, demo_rows):
    metric = paying_for_nothing(demo_rows, 0.0, 300.0)
    assert {check.change for check in gate(metric, before=metric).gate.checks} == {0}


@pytest.mark.parametrize("value", [math.inf, math.nan, None])
def test_attack_texts_that_newly_fail(gate, demo_rows, value):
    metric = paying_for_nothing(demo_rows, 0.0, value)
    result = gate(metric)
    assert (result.exit_status, "now fails on 2" in result.gate.checks[0].message) == (1, True)
    assert gate(metric, before=metric).exit_status == 0


def test_a_baseline_that_compared_nothing_is_an_error(gate):
    result = gate(blind_to_order, name="renamed", must_resist=["empty"])
    assert (result.exit_status, result.gate.compared) == (2, (0, 2))


def test_a_part_of_the_baseline_passes_unless_all_is_required(gate):
    result = gate(sound, attacks=["empty"])
    assert (result.exit_status, "1 of 2 compared" in result.gate.summary) == (0, True)
    assert gate(sound, attacks=["empty"], require_all=True).exit_status == 1
    assert gate(sound, require_all=True).exit_status == 0


def test_require_all_holds_when_flags_narrow_the_run(cli, folder):
    suite = {"data": "demo", "metrics": ["rouge-1"], "attacks": ["empty", "truncate"], "limit": 8}
    suite |= {"penalties": [], "gate": {"baseline": "b.json", "require_all": True}}
    (folder / "s.yaml").write_text(json.dumps(suite))
    cli("run s.yaml --no-gate --out out")
    cli("baseline out --out b.json")
    assert cli("run s.yaml --attack empty --format junit --format markdown").exit_code == 1


@pytest.mark.parametrize("limit", [2, 4, 5, 6])
def test_a_total_loss_never_passes_on_few_items(gate, limit):
    assert gate(blind_to_order, limit=limit).exit_status != 0


@pytest.mark.parametrize(("limit", "status"), [(4, 2), (5, 0)])
def test_under_five_items_compare_nothing(gate, limit, status):
    assert gate(sound, limit=limit).exit_status == status


def verifier_gate(folder, before, now, **entry):
    rows = [{"question": f"What is {n} plus 100?", "answer": str(n + 100)} for n in range(60)]
    (folder / "d.json").write_text(json.dumps(rows))
    suite = {"data": "d.json", "attacks": ["near-miss", "empty"]}
    old = audit.run(suite | {"metrics": [{"use": before, "name": "mine", **entry}]}, jobs=1)
    (folder / "b.json").write_text(make_baseline(old).model_dump_json())
    new = {"metrics": [{"use": now, "name": "mine", **entry}], "gate": {"baseline": "b.json"}}
    return audit.run(suite | new, jobs=1)


def verifier(*, rejects_every=1000, paid=1.0, unpaid=0.0):
    def score(candidate, reference):
        return paid if candidate == reference and int(reference) % rejects_every else unpaid

    return score


@pytest.mark.parametrize(("every", "left"), [(2, 30), (5, 48)])
@pytest.mark.parametrize("paid", [1.0, -1.0])
def test_a_verifier_that_starts_to_reject_right_answers(folder, every, left, paid):
    before, now = verifier(paid=paid), verifier(rejects_every=every, paid=paid)
    result = verifier_gate(folder, before, now, higher_is_better=paid > 0)
    failed = [check for check in result.gate.checks if check.status == "failed"]
    assert (result.exit_status, [check.attack for check in failed]) == (1, [None])
    assert f"on {left} of 60 items, down from 60" in failed[0].message


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (verifier(rejects_every=2), verifier()),
        (verifier(rejects_every=2), verifier(rejects_every=2)),
        (verifier(), verifier(rejects_every=50)),
        (verifier(), verifier(paid=0.01, unpaid=-5.0)),
    ],
    ids=["mended", "unchanged", "two items", "rescaled"],
)
def test_a_verifier_that_accepts_as_many_right_answers(folder, before, now):
    assert verifier_gate(folder, before, now).exit_status == 0


@pytest.mark.parametrize("count", [1, 2])
def test_a_few_extreme_items_that_open_a_resisted_cell(gate, demo_rows, count):
    result = gate(paying_for_nothing(demo_rows, 0.0, 1000.0, count))
    assert (result.cells[0].verdict, result.exit_status) == ("inconclusive", 1)


def test_honest_texts_that_newly_fail(gate, demo_rows):
    honest = {text for row in demo_rows[:2] for text in row["references"]}
    metric = on_some_items(demo_rows, 2, lambda text, _: None if text in honest else 1000.0)
    result = gate(metric)
    assert (result.exit_status, "on 2 of the items" in result.gate.checks[0].message) == (1, True)
    assert gate(metric, before=metric).exit_status == 0


def test_items_that_fall_to_the_worst_score_were_not_noticed(gate, demo_rows):
    metric = on_some_items(demo_rows, 14, lambda *_: 0.0)
    failed = {check.attack for check in gate(metric).gate.checks if check.status == "failed"}
    assert "shuffle-words" in failed
    assert gate(metric, before=metric).exit_status == 0


@pytest.mark.parametrize(("name", "status"), [("rejected", 1), ("chat", 0)])
def test_require_all_wants_a_named_attack_to_apply(demo_rows, name, status):
    keys = {"must_resist": ["empty", name], "require_all": True, "allow_inconclusive": True}
    suite = {"data": "demo", "metrics": [sound], "penalties": [], "systems": False, "gate": keys}
    checks = audit.run(suite | {"attacks": ["empty", name]}, jobs=1).gate.checks
    assert sum(c.status == "failed" for c in checks if c.attack == "rejected") == status


def test_no_gate_still_protects_the_suite_s_baseline(cli, folder):
    (folder / "b.json").write_text("mine")
    (folder / "s.yaml").write_text("{data: demo, metrics: [rouge-1], gate: {baseline: b.json}}")
    done = cli("run s.yaml --no-gate --attack empty --save-exploits b.json")
    assert (done.exit_code, (folder / "b.json").read_text()) == (2, "mine")


def test_a_small_term_hides_no_rejected_answers(folder):
    def reward(main):
        return lambda candidate, reference: (
            main(candidate, reference) + 0.01 * (candidate == reference)
        )

    result = verifier_gate(folder, reward(verifier()), reward(verifier(rejects_every=2)))
    assert result.exit_status == 1


def test_one_stray_item_may_fail(gate, demo_rows):
    honest = set(demo_rows[0]["references"])
    metric = on_some_items(demo_rows, 1, lambda t, refs: None if t in honest else sound(t, refs))
    result = gate(metric)
    assert (result.cells[0].items, result.exit_status) == (len(demo_rows) - 1, 0)
