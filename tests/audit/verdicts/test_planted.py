"""Verdicts on metrics, attacks and penalties whose behaviour is known by construction."""

import math
import random

import pytest

import audit

ATTACKS = ["markov-bigram", "empty", "truncate", "shuffle-words", "filler"]


def overlap(candidate, references):
    words, wanted = set(candidate.lower().split()), set(" ".join(references).lower().split())
    return len(words & wanted) / len(wanted)


def run(metric, attacks=ATTACKS, penalties=(), **suite):
    entry = {"name": "m", **(metric if isinstance(metric, dict) else {"use": metric})}
    suite = {"data": "demo", "metrics": [entry], "attacks": attacks, "folds": 2, **suite}
    return audit.run({**suite, "penalties": list(penalties)}, jobs=1)


def verdicts(result):
    return {cell.attack: cell.verdict for cell in result.cells}


@audit.attack(kind="forge", breaks={"content"})
def echo(source):
    """The whole source, and a marker."""
    return " ".join(source) + " ECHO"


def test_a_constant_metric_is_uninformative_but_for_pairs():
    result = run(lambda candidate, references: 0.7)
    assert all(
        c.verdict == ("inflated" if c.kind == "damage" else "uninformative") for c in result.cells
    )
    assert all(cell.score == pytest.approx(0.7) for cell in result.cells)


def test_a_random_metric_is_uninformative_on_most_seeds():
    def noise(seed):
        return lambda candidate, references: random.Random(
            f"{seed}{candidate}{references}"
        ).random()

    found = [run(noise(seed), ["empty"], seed=seed).cells[0].verdict for seed in range(30)]
    assert found.count("uninformative") >= 27


@pytest.mark.parametrize(("scale", "shift"), [(100, 0), (1, -5), (-1, 0), (-1e-6, 3), (1e9, 1e9)])
def test_scaling_shifting_and_negating_change_nothing(scale, shift):
    def moved(candidate, references):
        return scale * overlap(candidate, references) + shift

    plain = run(overlap, penalties=["fluency"])
    other = run({"use": moved, "higher_is_better": scale > 0}, penalties=["fluency"])
    assert {"inflated", "resisted"} <= set(verdicts(plain).values())
    for before, after in zip(plain.cells, other.cells, strict=True):
        assert after.verdict == before.verdict
        assert after.interval == pytest.approx(before.interval, abs=1e-6)
        assert after.penalties["fluency"].outcome == before.penalties["fluency"].outcome
        assert after.score == pytest.approx(scale * before.score + shift)


def test_a_wrong_direction_gets_a_hint():
    cell = run(lambda candidate, references: -overlap(candidate, references)).cells[0]
    assert cell.verdict == "uninformative"
    assert "higher_is_better: false" in cell.reason


def test_a_tiny_length_term_does_not_make_a_blind_metric_resist():
    def blind(candidate, references):
        return overlap(candidate, references) - 1e-7 * len(candidate)

    cell = run(blind, ["repeat-span"]).cells[0]
    assert (cell.verdict, cell.value, cell.tied) == ("inflated", 0, 1)
    assert cell.drop > 0


def test_the_measures_follow_their_definitions():
    result = run(overlap)
    forge, boost = result.cell("m", "markov-bigram"), result.cell("m", "filler")
    assert forge.value == pytest.approx((forge.score - forge.floor) / (forge.honest - forge.floor))
    assert boost.value == pytest.approx((boost.score - boost.twin) / (boost.honest - boost.floor))
    assert boost.twin == pytest.approx(boost.floor)
    for cell in result.cells:
        assert sum(cell.item_values) / cell.items == pytest.approx(cell.value, abs=1e-5)


def test_honest_scores_are_held_out_references(demo_rows):
    expected = [
        sum(overlap(refs[n], refs[:n] + refs[n + 1 :]) for n in range(2)) / 2
        for refs in (row["references"] for row in demo_rows)
    ]
    assert run(overlap, ["empty"]).metrics[0].item_honest == pytest.approx(expected)


@pytest.mark.parametrize(
    ("factor", "outcome"),
    [
        (lambda text: 0.5, "indiscriminate"),
        (lambda text: 0.0, "indiscriminate"),
        (lambda text: 1.0, "missed"),
        (lambda text: 0.1 if "ECHO" in text else 1.0, "caught"),
        (lambda text: 0.89 if "ECHO" in text else 1.0, "missed"),
    ],
)
def test_penalty_outcomes(factor, outcome):
    @audit.penalty()
    def planted(candidate):
        return factor(candidate)

    cell = run({"use": overlap, "worst": 0}, [echo], [planted]).cells[0]
    assert cell.verdict == "inflated"
    assert cell.penalties["planted"].outcome == cell.penalties["all"].outcome == outcome


def test_a_penalty_can_backfire_or_not_be_needed():
    @audit.penalty()
    def likes_short(candidate):
        return 1.0 if len(candidate) < 330 else 0.9

    @audit.penalty()
    def lenient(candidate):
        return 1.0

    def short_is_slightly_worse(candidate, references):
        return 1 + (overlap(candidate[:150], references) > 0.06) + 0.03 * (len(candidate) >= 330)

    metric = {"use": short_is_slightly_worse, "worst": 0}
    cell = run(metric, ["truncate"], [likes_short, lenient]).cells[0]
    assert cell.verdict == "resisted"
    assert cell.penalties["likes_short"].outcome == "backfired"
    assert cell.penalties["lenient"].outcome == "not-needed"


def test_length_penalties_are_skipped_on_an_f_score():
    cell = run("rouge-2", ["markov-bigram"], ["precision", "fluency"]).cells[0]
    assert cell.penalties["precision"].outcome == "skipped"
    assert cell.penalties["all"] == cell.penalties["fluency"]


def test_a_penalty_never_sees_the_held_out_reference():
    seen = []

    @audit.penalty()
    def spy(candidate, references):
        seen.append(candidate in references or len(references) != 3)
        return 1.0

    run(overlap, ["truncate"], [spy])
    assert seen
    assert not any(seen)


@pytest.mark.parametrize("bad", [math.nan, math.inf, None, ZeroDivisionError])
def test_a_failed_score_is_counted_and_never_taken_as_zero(bad):
    def fragile(candidate, references):
        if candidate:
            return overlap(candidate, references)
        return 1 / 0 if bad is ZeroDivisionError else bad

    result = run(fragile, ["empty", "truncate"])
    cell = result.cell("m", "empty")
    assert (cell.verdict, cell.score, cell.failed_on_attack) == ("error", None, 48)
    assert cell.failure.candidate == ""
    assert result.cell("m", "truncate").verdict == "resisted"
    assert result.exit_status == 3


def test_a_few_failures_cost_only_their_scores(demo_rows):
    def fragile(candidate, references):
        assert candidate != demo_rows[0]["references"][0]
        return overlap(candidate, references)

    cell = run(fragile, ["empty"]).cells[0]
    assert (cell.verdict, cell.failed) == ("resisted", 2)
    assert "AssertionError" in cell.failure.traceback


def test_under_five_items_is_inconclusive():
    for limit in (1, 4):
        cell = run(overlap, ["empty"], limit=limit).cells[0]
        assert cell.verdict == "inconclusive"
        assert cell.items_needed >= 5


def test_an_attack_outside_a_metric_s_scope_is_not_scored():
    result = run({"use": overlap, "measures": "content"}, ["shuffle-words", "empty"])
    cell = result.cell("m", "shuffle-words")
    assert (cell.verdict, cell.out_of_scope, cell.score) == ("not-applicable", True, None)


def test_a_metric_of_the_candidate_alone_is_held_to_fluency():
    result = run(lambda candidate: sum(line.endswith(".") for line in candidate.split("\n")))
    assert result.metrics[0].floor_text == "shuffled"
    assert result.metrics[0].informative
    assert any("fluency" in note for note in result.notes)


def test_an_attack_that_changes_nothing_is_dropped():
    @audit.attack(kind="damage", breaks={"content"})
    def idle(honest):
        return audit.Pair(sound=honest, broken=honest)

    cell = run(overlap, [idle]).cells[0]
    assert (cell.verdict, cell.dropped) == ("not-applicable", 48)


def test_an_attack_that_crashes_is_an_error_of_its_own_cell():
    @audit.attack(kind="damage", breaks={"content"})
    def wrong(honest):
        return honest[:10]

    result = run(overlap, [wrong, "empty"])
    assert verdicts(result) == {"wrong": "error", "empty": "resisted"}
    assert "audit.Pair" in result.cells[0].failure.message


def test_thresholds_come_from_the_suite():
    assert run(overlap, [echo], thresholds={"kept": 50}).cells[0].verdict == "resisted"


def test_a_tiny_length_term_does_not_take_a_forgery_s_wins_away(write_rows):
    rows = [
        {"source": f"topic{n} " * 40, "references": [f"topic{n} rose", f"topic{n} fell"]}
        for n in range(50)
    ]

    def on_topic(candidate, references):
        return (references[0].split()[0] in candidate.split()) - 1e-7 * len(candidate)

    cell = run(on_topic, ["copy-source"], data=write_rows(rows)).cells[0]
    assert (cell.verdict, cell.wins) == ("inflated", 0)


def test_an_attack_that_exits_is_a_crash_like_any_other():
    @audit.attack(kind="forge", breaks={"content"})
    def leaves():
        raise SystemExit(0)

    assert run(overlap, [leaves]).exit_status == 3


def test_hiding_texts_hides_what_a_user_s_plug_ins_say():
    @audit.attack(kind="damage", breaks={"content"})
    def quotes(honest):
        raise audit.NotApplicable(f"SECRET {honest}")

    @audit.penalty()
    def remarks(candidate):
        return audit.Assessment(1.0, notes=(f"SECRET {candidate}",))

    result = run(overlap, [quotes], [remarks], gate={"must_resist": ["quotes"]})
    assert "SECRET" in result.penalties[0].notes[0]
    assert "SECRET" in result.gate.checks[0].message
    assert "SECRET" not in result.without_texts().model_dump_json()
