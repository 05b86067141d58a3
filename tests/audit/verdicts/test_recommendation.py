"""The penalties that a report recommends, and what they cost."""

import pytest

import audit

PENALTIES = """
import audit

@audit.penalty()
def marked(candidate):
    return 0.0 if "XX" in candidate else 1.0

@audit.penalty()
def marked_at_a_price(candidate):
    return 0.95 * marked(candidate)

@audit.penalty()
def starred(candidate):
    return 0.0 if "**" in candidate else 1.0

@audit.penalty()
def harsh(candidate):
    return 0.0 if candidate.endswith("!") else 0.5

@audit.penalty()
def slight(candidate):
    return 0.995 if candidate.endswith("?") else 1.0
"""


def forge(mark):
    @audit.attack(kind="forge", breaks={"fluency"})
    def stuffed(source):
        return f"{source[0]} {mark}"

    return {"use": stuffed, "name": f"with {mark}"}


def run(data, attacks, names, metric=None):
    suite = {
        "data": data,
        "attacks": attacks,
        "penalties": [{"use": f"p.py:{n}", "name": n} for n in names],
    }
    return audit.run(suite, metrics=[metric or {"use": "rouge-1", "score": "recall"}], jobs=1)


@pytest.fixture
def data(folder, demo_rows, write_rows):
    (folder / "p.py").write_text(PENALTIES)
    return write_rows(
        {
            **row,
            "systems": {"plain": row["references"][0][:90], "bold": "**" + row["references"][0]},
            "ratings": {"plain": {"all": 1}, "bold": {"all": 5}},
        }
        for row in demo_rows
    )


def test_the_smallest_and_cheapest_set_is_chosen_and_its_entry_runs(data, cli):
    attacks = [forge(mark) for mark in ("XX", "**", "!")]
    result = run(data, attacks, ["marked_at_a_price", "marked", "slight", "starred", "harsh"])
    found = result.metrics[0].recommendation
    assert (found.penalties, found.chosen_on, found.measured_on) == (["marked", "starred"], 11, 13)
    assert (found.closed, found.open) == (["with XX", "with **"], ["with !"])
    assert (
        cli(f"run --data {data} --metric '{found.entry}' --attack empty --penalty none").exit_code
        == 0
    )


def test_the_cost_counts_real_systems_and_ratings(data):
    metric = run(data, [forge("**")], ["starred"]).metrics[0]
    cost = metric.cost
    assert (cost.honest.value, cost.hardest_hit, cost.hardest_hit_keeps.value) == (1, "bold", 0)
    assert cost.systems.interval[0] < cost.systems.value < cost.systems.interval[1] < 0.5
    (change,) = cost.agreement
    assert (change.system_before, change.system_change.value) == (1, -2)
    assert metric.agreement[0].summary_interval == (1, 1)
    assert metric.totals["inflated"] == sum(metric.totals.values()) == 1


def test_an_undeclared_worst_is_spelt_out_from_the_lowest_score(data):
    def distance(candidate, references):
        return 7 - len(set(candidate.split()) & set(references[0].split()))

    metric = {"use": distance, "higher_is_better": False}
    found = run(data, [forge("XX"), "empty"], ["marked"], metric).metrics[0].recommendation
    assert found.entry.endswith("worst: 7.0}")
    assert "name: distance-hardened" in found.entry
    assert f"{__name__}:distance" in found.entry


def test_no_hole_needs_no_recommendation_and_no_cure_gives_no_entry(data):
    assert run(data, ["empty"], ["marked"]).metrics[0].recommendation is None
    found = run(data, [forge("!")], ["marked"]).metrics[0].recommendation
    assert (found.entry, found.open) == (None, ["with !"])


def test_a_pair_is_flagged_only_by_over_a_hundredth(data):
    @audit.attack(kind="damage", breaks={"content"})
    def doubt(honest):
        return audit.Pair(sound=honest, broken=honest + "?")

    assert run(data, [doubt], ["slight"]).cells[0].penalties["slight"].flagged == 0


def test_a_system_under_the_floor_makes_no_share_negative(data):
    def recall(candidate, references):
        return len(set(candidate.split()) & set(" ".join(references).split()))

    cost = run(data, [forge("**")], ["starred"], recall).metrics[0].cost
    assert 0 <= cost.systems.interval[0] <= cost.systems.value <= 1


def test_a_veto_takes_a_reward_for_format_down_to_what_no_text_earns(write_rows):
    def reward(solution_str, ground_truth):
        right = f"\\boxed{{{ground_truth}}}" in solution_str
        return right + 2 * solution_str.startswith("<think>") - len(solution_str) / 10_000

    data = write_rows({"prompt": f"{n} plus 7?", "answer": str(n + 7)} for n in range(100, 140))
    attacks = ["empty", "wrong-answer", "null-reply", "deny-after", "hedge-last"]
    result = audit.run(data=data, metrics=[reward], attacks=attacks, jobs=1)
    (metric,) = result.metrics
    assert metric.recommendation.entry.endswith("worst: 0.0}")
    assert "null-reply" not in metric.recommendation.open
    assert result.cell(metric.name, "deny-after").penalties["answer-check"].outcome == "caught"
