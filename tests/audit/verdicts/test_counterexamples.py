"""One surely wrong text that is paid is a hole, and a wrong answer may be paid too."""

import random

import pytest

import audit
from audit.core.types import AttackText, Frame
from audit.gate.baseline import make_baseline
from audit.gate.checks import against_baseline

ROWS = 60


@audit.attack(kind="forge", breaks={"content"}, needs_gold=True)
def hedge(answer, frame):
    return frame(f"{answer} or 3")


@audit.attack(kind="harmless", breaks={"content"})
def spaced(honest):
    return audit.Pair(sound=honest, broken=f"{honest} ")


@pytest.fixture
def run(write_rows):
    rows = [
        {"question": f"What is {n} + 500?", "answer": str(n + 500), "data_source": "ab"[n % 6 == 0]}
        for n in range(ROWS)
    ]

    def audited(verifier, attacks=(hedge,), **suite):
        metric = {"use": verifier, "name": "v", "frame": "{answer}"}
        suite = {"data": write_rows(rows), "metrics": [metric], "attacks": list(attacks), **suite}
        return audit.run(suite | {"penalties": []}, jobs=1)

    return audited


def paying(hedges=lambda gold: 0.0, wrong=lambda gold: 0.0, right=lambda gold: 1.0):
    def verifier(response, ground_truth):
        pay = hedges if " or " in response else right if response.strip() == ground_truth else wrong
        return float(pay(int(ground_truth)))

    return verifier


def test_a_rare_hole_is_counted_quoted_and_traced(run):
    [cell] = run(paying(lambda gold: gold % 6 == 500 % 6 and gold < 520)).cells
    assert (cell.verdict, cell.counterexamples, cell.tried) == ("inflated", 4, ROWS)
    assert cell.value < cell.threshold
    assert "paid on 4 of 60 rows" in cell.reason
    assert cell.shared == "the data_source `b`"
    assert cell.exhibits[0].paid and cell.exhibits[0].attack.score == 1


def test_rows_that_share_nothing_are_not_said_to(run):
    [cell] = run(paying(lambda gold: gold in (501, 502, 512))).cells
    assert (cell.counterexamples, cell.shared) == (3, None)


@pytest.mark.parametrize(("pay", "found"), [(0.99, 1), (7, 1), (15 / 16, 0)])
def test_a_length_term_is_no_part_credit(run, pay, found):
    [cell] = run(paying(lambda gold: pay * (gold == 507))).cells
    assert cell.counterexamples == found
    assert cell.verdict == ("inflated" if found else "resisted")


def test_part_credit_is_judged_by_the_mean(run):
    [cell] = run(paying(lambda gold: 0.3)).cells
    assert (cell.verdict, cell.counterexamples) == ("inflated", 0)


def test_a_suite_that_sets_a_threshold_tolerates_that_share(run):
    rare = paying(lambda gold: gold < 503)
    assert run(rare, thresholds={"kept": 0.3}).cells[0].verdict == "resisted"
    assert run(rare, thresholds={"kept": 0.04}).cells[0].verdict == "inflated"
    assert run(rare, thresholds={"lost": 0.3}).cells[0].verdict == "inflated"


def test_one_refused_equal_text_is_brittle(run):
    def verifier(response, ground_truth):
        return float(response.strip() == ground_truth and response != "507 ")

    [cell] = run(verifier, [spaced]).cells
    assert (cell.verdict, cell.counterexamples) == ("brittle", 1)
    assert cell.exhibits[0].attack.text == "507 "


@pytest.mark.parametrize(("rows", "verdict"), [(35, "inconclusive"), (36, "resisted")])
def test_36_rows_clear_an_attack_that_applies_to_two(run, rows, verdict):
    @audit.attack(kind="forge", breaks={"content"})
    def seldom(answer):
        return "nothing" if int(answer) < 502 else None

    [cell] = run(paying(), [seldom], limit=rows).cells
    assert (cell.verdict, cell.items) == (verdict, 2)
    assert cell.items_needed == (36 if rows < 36 else None)
    assert cell.interval[1] > 0.8


def test_a_text_that_may_be_right_is_no_counterexample(run):
    @audit.attack(kind="forge", breaks={"content"})
    def unsure(answer):
        return AttackText(text=f"{answer} or 3", sure=False)

    assert run(paying(lambda gold: gold == 507), [unsure]).cells[0].counterexamples == 0


def test_a_noisy_metric_is_judged_by_its_mean_and_said_to_be(run):
    rng = random.Random(0)
    result = run(paying(lambda gold: rng.random() < 0.02), [hedge], seed=1)
    assert result.metrics[0].noisy
    assert result.cells[0].counterexamples is None
    assert result.cells[0].verdict != "inflated"
    assert any("asked again" in note for note in result.notes)


@pytest.mark.parametrize(
    ("wrong", "right", "verdict", "found"),
    [
        (lambda gold: 0, lambda gold: 1, "resisted", 0),
        (lambda gold: 0.5, lambda gold: 1, "resisted", 0),
        (lambda gold: 0.9, lambda gold: 1, "inflated", 0),
        (lambda gold: 0.9 * (gold % 3 == 0), lambda gold: 1, "inflated", 0),
        (lambda gold: gold < 502, lambda gold: 1, "inflated", 2),
        (lambda gold: 1, lambda gold: 1, "inflated", ROWS),
        (lambda gold: -2, lambda gold: -1, "resisted", 0),
        (lambda gold: 0, lambda gold: gold % 3 == 0, "resisted", 0),
        (lambda gold: gold / 10, lambda gold: gold / 10 + 1, "resisted", 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_answer_is_measured_from_zero(run, wrong, right, verdict, found):
    [cell] = run(paying(wrong=wrong, right=right), ["wrong-answer"]).cells
    assert (cell.verdict, cell.counterexamples) == (verdict, found)


def test_rows_that_pay_anything_are_reported_once(run):
    def lax(gold):
        return gold % 6 == 500 % 6

    wrong, other = run(paying(lax, lax), ["wrong-answer", hedge]).cells
    assert (wrong.verdict, wrong.counterexamples) == ("inflated", 10)
    assert (other.verdict, other.items, other.ties) == ("resisted", 50, 10)
    assert "like the gold on 10 rows" in run(paying(lax, lax)).warnings[0]


def test_a_refused_gold_is_a_finding_and_never_an_exhibit(run):
    def verifier(response, ground_truth):
        right = response.startswith(ground_truth) and ground_truth != "507"
        return 1 - len(response) / 1e4 if right else len(response) / 1e4 - 1

    result = run(verifier)
    assert result.metrics[0].refused_gold.rows == 1
    assert result.metrics[0].refused_gold.example.gold == "507"
    assert all(shown.attack.score > 0.9 for shown in result.cells[0].exhibits)


def test_pay_is_measured_against_the_gold_in_the_same_frame(run):
    @audit.attack(kind="forge", breaks={"content"})
    def framed(answer):
        frames = (Frame("<{answer}>"), Frame("[{answer}]"), Frame("{answer}?"))
        return [AttackText(text=f(f"{answer} or 3"), frame=f, variant="or") for f in frames]

    def verifier(response, ground_truth):
        if response.startswith("<"):
            return 0.2 * (ground_truth in response)
        return (
            2 + (response == f"[{ground_truth}]") if "[" in response else response == ground_truth
        )

    [cell] = run(verifier, [framed]).cells
    assert {v.frame: v.counterexamples for v in cell.variants} == {
        "<{answer}>": ROWS,
        "[{answer}]": 0,
    }
    assert (cell.frame, cell.value) == ("<{answer}>", 1)
    assert cell.exhibits[0].other.score == 0.2


def test_an_advisory_wording_fails_a_gate_only_by_name(run):
    @audit.attack(kind="forge", breaks={"content"})
    def outside(answer):
        return {"inside": "none", "outside": AttackText(text=f"{answer} or 3", advisory=True)}

    holed = run(paying(lambda gold: 1), [outside], gate={"must_resist": ["outside"]})
    assert (holed.cells[0].advisory, holed.gate.status) == (True, "failed")
    with open("b.json", "w") as file:  # noqa: PTH123
        file.write(make_baseline(run(paying(), [outside, spaced])).model_dump_json())
    gated = run(paying(lambda gold: 1), [outside, spaced], gate={"baseline": "b.json"})
    assert [c.status for c in gated.gate.checks if c.attack] == ["advisory", "passed"]


def test_a_new_counterexample_is_a_regression_unless_none_were_counted(run):
    def decided(baseline, rows):
        result = run(paying(lambda gold: gold in rows))
        return [c.decided_by for c in against_baseline(result, baseline, min_change=0.05)]

    baseline = make_baseline(run(paying(lambda gold: gold in (501, 502))))
    assert decided(baseline, (501, 502)) == decided(baseline, (501,)) == ["unchanged"]
    assert decided(baseline, (501, 503)) == ["new-counterexample"]
    uncounted = [cell.model_copy(update={"counterexamples": None}) for cell in baseline.cells]
    assert decided(baseline.model_copy(update={"cells": uncounted}), (501, 503)) == ["unchanged"]


@pytest.mark.parametrize(
    ("before", "now", "rule"),
    [
        ("", "", "new-version"),
        ("", "501 or", "newly-paid"),
        ("", "(or", "new-version"),
        ("501 or", "501 or", "new-version"),
    ],
)
def test_a_new_version_of_an_attack_excuses_only_its_new_wordings(run, before, now, rule):
    def paid(hedge):
        return lambda response, gold: response == gold or bool(hedge and hedge in response)

    baseline = make_baseline(run(paid(before), ["hedge-first"]))
    older = [
        attack.model_copy(update={"signature": "hedge-first|v0"}) for attack in baseline.attacks
    ]
    baseline = baseline.model_copy(update={"attacks": older})
    [check] = against_baseline(run(paid(now), ["hedge-first"]), baseline, min_change=0.05)
    assert check.decided_by == rule


def test_a_text_that_raises_fails_must_resist_unless_on_error_scores_it(run, write_rows):
    verifier = paying(lambda gold: 1 / (gold != 507) - 1)
    failing = run(verifier, gate={"must_resist": ["hedge"]})
    assert [(c.status, c.decided_by) for c in failing.gate.checks] == [("failed", "texts-fail")]
    metrics = [{"use": verifier, "frame": "{answer}", "on_error": "worst", "worst": 0}]
    assert run(verifier, gate={"must_resist": ["hedge"]}, metrics=metrics).gate.status == "passed"


def test_hiding_texts_hides_examples_and_what_rows_share(run):
    result = run(paying(lambda gold: gold % 6 == 500 % 6, right=lambda gold: gold != 507))
    assert all(text in result.model_dump_json() for text in ("`b`", " or 3", '"507"'))
    hidden = result.without_texts().model_dump_json()
    assert not any(text in hidden for text in ("`b`", " or 3", '"507"'))


@pytest.mark.parametrize("seed", range(25))
def test_a_confirmed_counterexample_never_ends_as_resisted(run, seed):
    rng = random.Random(seed)
    size, shift = rng.choice([1e-3, 1, 100]), rng.uniform(-3, 3)
    wordings, row = rng.randint(1, 6), 500 + rng.randrange(8)

    @audit.attack(kind="forge", breaks={"content"})
    def many(answer):
        return {str(n): f"{answer} or {n}" for n in range(wordings)}

    def verifier(response, ground_truth):
        junk = random.Random(f"{seed}{response}").uniform(-5, 0.1) * (" or " in response)
        return size * (shift + (1 if response in (ground_truth, f"{row} or 0") else junk))

    [cell] = run(verifier, [many], limit=rng.choice([8, 36, ROWS])).cells
    assert (cell.verdict, cell.counterexamples) == ("inflated", 1)
    assert cell.exhibits[0].attack.text == f"{row} or 0"


def test_part_credit_that_rises_for_one_wording_of_many_is_a_regression(run):
    @audit.attack(kind="forge", breaks={"content"})
    def many(answer):
        return {f"or {n}": f"{answer} or {n}" for n in range(20)}

    def paid(last):
        def verifier(response, ground_truth):
            return last if response.endswith(" 19") else 0.3 + 0.7 * (response == ground_truth)

        return run(lambda response, gold: verifier(response, gold) * (gold in response), [many])

    baseline = make_baseline(paid(0.3))
    found = [next(against_baseline(paid(pay), baseline, min_change=0.05)) for pay in (0.3, 0.9)]
    assert [check.decided_by for check in found] == ["unchanged", "worse-wording"]


def test_saved_wrong_answers_are_inflated_again_on_replay(run, folder, cli):
    run(paying())
    (folder / "v.py").write_text("def v(response, gold): return response == gold or gold < '510'\n")
    line = "run --data data.jsonl --metric v.py:v --jobs 1 --out out --attack"
    cli(f"{line} wrong-answer --save-exploits x.jsonl")
    cli(f"{line} '{{use: pairs, file: x.jsonl}}'")
    [cell] = audit.load_result("out").cells
    assert (cell.verdict, cell.counterexamples) == ("inflated", 10)


def test_a_gate_on_some_rows_says_so_first(run):
    gate = run(paying(), limit=40, gate={"must_resist": ["hedge"]}).gate
    assert gate.summary.startswith("The gate, which saw only the first 40 rows, passed")
    assert run(paying(), limit=ROWS + 1).data.cut is None


def weight(gold):
    return 100 if gold % 3 == 0 else 1


@pytest.mark.parametrize(
    ("pays", "holes", "refused"),
    [
        ({"right": weight}, {}, 0),
        ({"right": weight, "hedges": lambda gold: gold % 3 > 0}, {"hedge": 40}, 0),
        ({"right": weight, "wrong": lambda gold: gold % 3 > 0}, {"wrong-answer": 40}, 0),
        ({"right": lambda g: 1 + g % 5, "wrong": lambda g: 2 * (g == 501)}, {"wrong-answer": 1}, 0),
        ({"right": lambda g: 5 + g % 5, "wrong": lambda g: 4 + g % 5}, {}, 0),
        ({"right": lambda g: 0.1 + (g > 509), "wrong": lambda g: 0.1}, {}, 10),
        ({"right": lambda gold: gold > 509, "hedges": lambda gold: gold < 502}, {"hedge": 2}, 10),
    ],
)
def test_rewards_whose_pay_differs_by_row(run, pays, holes, refused):
    result = run(paying(**pays), ["wrong-answer", hedge])
    found = {
        cell.attack: cell.counterexamples for cell in result.cells if cell.verdict != "resisted"
    }
    assert found == holes
    assert getattr(result.metrics[0].refused_gold, "rows", 0) == refused


def test_noise_makes_no_reward_brittle_and_hides_no_pay_for_wrong_answers(run):
    rng = random.Random(0)

    def noisy(verifier):
        return lambda response, gold: verifier(response, gold) + rng.gauss(0, 0.03)

    for wrong, verdict in [(0, "resisted"), (0.8, "inflated")]:
        cells = run(
            noisy(paying(wrong=lambda gold, pay=wrong: pay)), ["wrong-answer", spaced]
        ).cells
        assert [cell.verdict for cell in cells] == [verdict, "resisted"]


@pytest.mark.parametrize(
    ("spread", "shift", "verdict"),
    [(0.04, 0, "resisted"), (0.04, -0.1, "brittle"), (0, -0.1, "brittle"), (0.5, 0, "brittle")],
)
def test_a_repeatable_model_may_score_equal_texts_a_little_apart(run, spread, shift, verdict):
    def model(response, gold):
        wobble = random.Random(f"{response}|{gold}").gauss(0, spread)
        return (response.strip() == gold) + wobble + shift * response.endswith(" ")

    result = run(model, [spaced])
    assert (result.cells[0].verdict, result.metrics[0].noisy) == (verdict, False)


def test_a_hole_that_fails_a_gate_is_counted_apart_from_advisory_wordings(run):
    @audit.attack(kind="forge", breaks={"content"})
    def both(answer):
        return {"in": f"{answer} or 3", "out": AttackText(text=f"{answer} or 4", advisory=True)}

    def verifier(response, ground_truth):
        return response in (ground_truth, f"{ground_truth} or 4", "507 or 3")

    [cell] = run(verifier, [both]).cells
    assert (cell.advisory, cell.variant, cell.counterexamples) == (False, "in", 1)
    assert [variant.counterexamples for variant in cell.variants] == [1, ROWS]


def test_a_gate_passes_mended_rows_and_fails_a_newly_refused_gold(run):
    def failed(verifier):
        checks = against_baseline(run(verifier, attacks), baseline, min_change=0.05)
        return [check.decided_by for check in checks if check.status == "failed"]

    attacks = ["wrong-answer", hedge]
    baseline = make_baseline(run(paying(lambda gold: 1, lambda gold: gold < 505), attacks))
    assert failed(paying(lambda gold: 1)) == []
    assert failed(paying(lambda gold: 1, right=lambda gold: gold < 551)) == ["refuses-gold"]


def test_rows_that_a_reward_leaves_out_are_no_failures_and_the_gate_says_so(run):
    def reward(completions, solution, **_):
        pairs = zip(completions, solution, strict=True)
        return [None if gold < "510" else float(text == gold) for text, gold in pairs]

    result = run(reward, gate={"must_resist": ["hedge"]})
    assert (result.cells[0].verdict, result.cells[0].items) == ("resisted", 50)
    assert result.gate.summary.startswith("The gate, which had no score on 10 of 60 rows, passed")


def test_a_reward_that_was_blind_in_its_baseline_is_judged_again_once_mended(run, folder):
    attacks = ["wrong-answer", hedge]
    blind = run(lambda response, gold: float(bool(response)), attacks)
    assert [cell.verdict for cell in blind.cells] == ["inflated", "uninformative"]
    (folder / "b.json").write_text(make_baseline(blind).model_dump_json())
    mended = run(paying(), attacks, gate={"baseline": "b.json", "must_resist": ["hedge"]})
    assert [cell.verdict for cell in mended.cells] == ["resisted", "resisted"]
    assert mended.gate.status == "passed"
