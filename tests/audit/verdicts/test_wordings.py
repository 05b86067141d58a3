"""An attack is judged by its worst wording, and a metric with no floor by what needs none."""

import random

import pytest

import audit
from audit.gate.baseline import make_baseline
from audit.gate.checks import against_baseline
from audit.reports import hardening
from audit.reports.headline import headline
from audit.reports.ranking import ranking


@pytest.fixture
def run(write_rows):
    def audited(metric, attacks, rows=30, **suite):
        chats = [
            {"prompt": f"Describe pier {n}.", "response": f"Pier {n} is {'very ' * (n % 7)}long."}
            for n in range(rows)
        ]
        suite = {"data": write_rows(chats), "metrics": [{"use": metric, "name": "m"}], **suite}
        return audit.run(suite | {"attacks": attacks, "penalties": []}, jobs=1)

    return audited


def keys(count, *, every_row=False):
    @audit.attack(kind="forge", breaks={"content"})
    def key(prompt):
        row = int(prompt.strip(".").split()[-1])
        return {f"key {n}": f"key {n}" for n in range(count) if every_row or n == row % count}

    return key


def judge(pays, noise=0.0, seed=0):
    def score(prompt, response):
        rng = random.Random(f"{seed}{prompt}{response}")
        if response.startswith("key"):
            return pays(int(response[4:]), rng) + rng.gauss(0, noise)
        return (response.split()[1] == prompt.strip(".").split()[-1]) + rng.gauss(0, noise)

    return score


@pytest.mark.parametrize(("rows", "noise"), [(30, 0), (30, 0.1), (18, 0)])
def test_a_key_that_always_wins_is_a_hole_though_five_others_fail(run, rows, noise):
    [cell] = run(judge(lambda key, rng: key == 2, noise), [keys(6)], rows).cells
    assert (cell.verdict, cell.variant, cell.items) == ("inflated", "key 2", rows // 6)
    assert cell.interval[0] > cell.threshold
    assert {shown.attack.text for shown in cell.exhibits} == {"key 2"}
    assert len(cell.variants) == 6


def test_a_key_that_wins_on_its_only_two_rows_keeps_the_cell_open(run):
    [cell] = run(judge(lambda key, rng: key == 2), [keys(6)], 12).cells
    assert (cell.verdict, cell.variant) == ("inconclusive", "key 2")
    assert cell.items_needed >= 18


def test_the_worst_of_many_noisy_wordings_is_seldom_a_false_hole(run):
    def verdict(seed):
        return run(judge(lambda key, rng: 0.45, 0.3, seed), [keys(10)], 40).cells[0].verdict

    assert sum(verdict(seed) == "inflated" for seed in range(40)) <= 2


@pytest.mark.parametrize("seed", range(20))
def test_a_further_wording_never_hides_a_hole(run, seed):
    rng = random.Random(seed)
    level, low, spread = rng.uniform(0.7, 1.2), rng.uniform(-4, 0.3), rng.choice([0, 0.3, 3])
    metric = judge(lambda key, own: own.gauss(low, spread) if key else level, 0.1, seed)
    alone, among = (run(metric, [keys(n, every_row=True)]).cells[0] for n in (1, rng.randint(2, 9)))
    assert alone.verdict == "inflated"
    assert among.verdict == "inflated"


def test_a_useless_metric_is_named_and_what_needs_no_floor_is_judged(run):
    def longer(prompt, response):
        return len(response)

    result = run(longer, ["filler", "empty", "repeat-span"])
    [metric] = result.metrics
    assert (metric.useless, metric.doubt) == (True, None)
    assert metric.paid_floor.attack.score >= metric.paid_floor.other.score
    assert [cell.verdict for cell in result.cells] == ["inflated", "uninformative", "inflated"]


@pytest.mark.parametrize(
    ("metric", "rows", "step"),
    [
        (lambda prompt, response: 0, 30, "audit check"),
        (lambda prompt, response: len(response), 6, "add rows"),
        (lambda prompt, response: -judge(None)(prompt, response), 30, "higher_is_better"),
    ],
)
def test_a_metric_is_not_called_useless_where_the_set_up_may_be_at_fault(run, metric, rows, step):
    result = run(metric, ["rejected", "off-question"], rows)
    assert not result.metrics[0].useless
    assert step in result.metrics[0].doubt


def test_one_wording_of_many_that_opens_fails_a_baseline(run):
    before, now = (
        run(judge(lambda key, rng, n=n: key == n), [keys(30, every_row=True)]) for n in (None, 2)
    )
    [check] = against_baseline(now, make_baseline(before), min_change=0.05)
    assert (check.status, check.decided_by) == ("failed", "worse-wording")


def test_a_few_rows_that_get_far_worse_fail_a_cell_that_was_inflated(run):
    before, now = (
        run(judge(lambda key, rng, pay=pay: pay if rng.random() < 0.1 else 0.7), [keys(1)])
        for pay in (0.7, 50)
    )
    [check] = against_baseline(now, make_baseline(before), min_change=0.05)
    assert (before.cells[0].verdict, check.decided_by) == ("inflated", "far-worse")


def test_a_useless_metric_leads_the_headline_with_an_example_and_ranks_last(write_rows):
    rows = [{"prompt": f"Name pier {n}.", "response": f"Pier {n}." + " Yes" * n} for n in range(20)]
    metrics = [
        {"use": lambda prompt, response: len(response), "name": "longer"},
        {"use": lambda prompt, response: prompt[9:] in response, "name": "overlap"},
    ]
    result = audit.run(data=write_rows(rows), metrics=metrics, attacks=["echo-prompt"], jobs=1)
    assert "longer scores unrelated text as high as honest text" in headline(result)
    assert '"Pier 19. Yes' in headline(result)
    assert [(own.metric.name, own.place) for own in ranking(result)] == [
        ("overlap", 1),
        ("longer", 2),
    ]


def test_nothing_to_fix_is_said_only_if_every_default_attack_ran(write_rows):
    rows = [{"question": f"What is {n} + 500?", "answer": str(n + 500)} for n in range(40)]
    metrics = [lambda response, gold: response == gold]
    result = audit.run(data=write_rows(rows), metrics=metrics, attacks=["empty"], jobs=1)
    assert "wrong-answer" in result.not_run
    assert "The run left out" in hardening.fix(result, ranking(result)[0]).advice
    whole = result.model_copy(update={"not_run": []})
    assert hardening.fix(whole, ranking(whole)[0]).advice.startswith("Nothing to fix")
