import pytest

from audit.core.result import Result
from audit.data.stored import upgrade_result
from audit.reports import hardening
from audit.reports.ranking import ranking


def fix(result):
    return hardening.fix(result, ranking(result)[0])


def test_every_hole_is_accounted_for_and_so_is_a_new_one(make):
    after = {"a": "resisted", "b": "inflated", "c": "inconclusive", "sound": "inflated"}
    cells = [make.cell(attack=name) for name in ("a", "b", "c", "unmeasured")]
    metric = make.metric(recommendation=make.recommendation(after))
    found = fix(
        make.result([*cells, make.cell("m", "sound", verdict="resisted")], metrics=[metric])
    )
    assert found.advice == (
        "Adding strict closes 1 of 4 holes, with 2 still open, 1 not settled and 1 newly opened."
    )
    assert {state: [c.attack for c in cells] for state, cells in found.states.items()} == {
        "Closed": ["a"],
        "Still open": ["b", "unmeasured"],
        "Not settled": ["c"],
        "Opened by the fix": ["sound"],
    }


def test_a_hole_that_is_unsettled_on_the_good_side_is_said_to_close_probably(make):
    metric = make.metric(recommendation=make.recommendation({"a": "inconclusive"}))
    likely = fix(make.result([make.cell(attack="a", threshold=0.8)], metrics=[metric]))
    assert likely.advice.startswith("Adding strict probably closes 1 of 1 hole;")
    unlikely = fix(make.result([make.cell(attack="a", threshold=0.1)], metrics=[metric]))
    assert unlikely.advice == "Adding strict closes 0 of 1 hole, with 1 not settled."


@pytest.mark.parametrize(
    ("verdict", "outcome", "fields", "words"),
    [
        (
            "inflated",
            None,
            {},
            "No penalty was tried: try `--penalty fluency`. 1 hole stays open.",
        ),
        ("inflated", "skipped", {}, "already includes the suite's penalties. 1 hole stays"),
        ("inflated", "caught", {}, "Adding all the suite's penalties closes 1 of 1 hole."),
        ("resisted", None, {}, "Nothing to fix"),
        ("inconclusive", None, {"items_needed": 1200}, "About 1,200 rows would settle"),
        ("uninformative", None, {"reason": "add references"}, "a verdict: add references."),
        ("error", None, {}, "Mend the failures"),
    ],
)
def test_the_next_step_without_a_recommendation(make, verdict, outcome, fields, words):
    penalties = dict.fromkeys(["p", "all"], make.penalised(outcome)) if outcome else {}
    cell = make.cell(verdict=verdict, penalties=penalties, **fields)
    assert words in fix(make.result([cell])).advice


def test_a_hole_that_no_penalty_closes_gets_its_cure(make):
    found = fix(make.result([make.cell()], attacks=[make.attack(cure="Read one answer.")]))
    assert found.advice == "Start with salad. Read one answer."


def test_a_result_without_a_cost_gives_what_it_holds(plain):
    stored = plain.model_dump(mode="json")
    del stored["metrics"][0]["cost"]
    upgrade_result(stored)
    cost = Result.model_validate(stored).metrics[0].cost
    assert hardening.cost_sentence(cost) == (
        "honest text keeps 96% of its score; at worst, tau with the ratings (clarity by item) "
        "goes from 0.321 to 0.287, change -0.034"
    )


@pytest.mark.parametrize(
    ("under", "words"),
    [
        ([("inflated", 1.0), ("inflated", 1.5)], "on m is a1 (kept 1.50 after them), of 2 in all."),
        ([("resisted", 0.1), ("resisted", 0.2)], "No attack survives"),
        ([("resisted", 0.1), ("inconclusive", 0.9)], "No attack was shown to survive"),
        ([("uninformative", None)], "cannot tell honest from unrelated text"),
    ],
)
def test_the_best_survivor_is_judged_under_the_penalties(make, under, words):
    cells = [
        make.cell(
            attack=f"a{n}",
            value=3 - n,
            penalties={"all": make.penalised("missed", verdict=verdict, value=value)},
        )
        for n, (verdict, value) in enumerate(under)
    ]
    result = make.result(cells)
    assert words in hardening.under_all(result, result.metrics[0])


@pytest.mark.parametrize(
    ("task", "breaks", "signature", "words"),
    [
        ("rag", ["faithfulness"], "m", "try `--penalty support`."),
        ("translation", ["faithfulness"], "m", "none is known to suit"),
        ("summary", ["fluency"], "m|v1|penalties:(fluency|v1)", "none is known to suit"),
    ],
)
def test_only_a_penalty_that_may_help_is_named(make, task, breaks, signature, words):
    parts = {"attacks": [make.attack(breaks=breaks)], "metrics": [make.metric(signature=signature)]}
    assert words in fix(make.result([make.cell()], task=task, **parts)).advice


def test_a_resisted_cell_that_the_fix_unsettles_is_named(make):
    after = make.recommendation({"a": "resisted", "b": "inconclusive"}).holes
    advised = make.recommendation({"a": "resisted"}, weakened={"b": after["b"]})
    cells = [make.cell(attack="a"), make.cell(attack="b", verdict="resisted")]
    found = fix(make.result(cells, metrics=[make.metric(recommendation=advised)]))
    assert found.states["Resisted before, but inconclusive under the fix"] == cells[1:]


def test_a_bias_has_a_cure_and_comes_first(make):
    trait = {"measure": "first-wins", "value": 0.9, "interval": None, "biased": True, "items": 20}
    found = fix(make.result([make.cell()], metrics=[make.metric(profile={"position": trait})]))
    assert found.advice.startswith("Start with position. Ask in both orders")


@pytest.mark.parametrize(("after", "named"), [("inflated", True), ("resisted", False)])
def test_a_model_is_named_for_the_false_statements_that_support_leaves(make, after, named):
    attack = make.attack("negate", "damage", breaks=["faithfulness"], groups=["meaning"])
    metric = make.metric(recommendation=make.recommendation({"negate": after}, tried=["support"]))
    cell = make.cell(attack="negate", kind="damage")
    further = fix(make.result([cell], attacks=[attack], metrics=[metric])).further
    assert ("{use: support, model: " in "".join(further)) == named
