import itertools
import json
import random

import pytest

import audit
from audit.gate.baseline import make_baseline
from audit.gate.checks import against_baseline

METRIC = """
def score(candidate, references):
    def grams(text):
        words = text.lower().split()
        return set(zip(*(words[n:] for n in range(%s))))
    own, wanted = grams(candidate), grams(" ".join(references))
    return %s
"""
BIGRAMS = METRIC % (2, "len(own & wanted) / len(wanted)")
UNIGRAMS = METRIC % (1, "len(own & wanted) / len(wanted)")
CONSTANT = METRIC % (1, "0.5")
FRAGILE = METRIC % (1, "len(own & wanted) / len(own)")


@pytest.fixture
def gate(cli, folder):
    def run(gate, *, code=UNIGRAMS, attacks="empty, shuffle-words", entry="", more="", flags=""):
        (folder / "m.py").write_text(code)
        (folder / "s.yaml").write_text(
            f"data: demo\nmetrics: [{{use: m.py:score, name: mine{entry}}}]\npenalties: []\n"
            f"folds: 2\nattacks: [{attacks}]\ngate: {gate}\n{more}"
        )
        done = cli(f"run s.yaml --out out --jobs 1 {flags}")
        stored = (folder / "out").exists() and audit.load_result("out").gate
        return done, {(c.attack, c.status): c for c in stored.checks} if stored else {}

    return run


@pytest.fixture
def baseline(gate, cli):
    gate("{baseline: b.json}", code=BIGRAMS, flags="--no-gate")
    assert cli("baseline out/results.json --out b.json").exit_code == 0
    return "{baseline: b.json}"


def test_must_resist_passes_and_fails(gate, cli):
    assert gate("{must_resist: [empty]}")[0].exit_code == 0
    done, checks = gate("{must_resist: {mine: [empty, shuffle-words]}}")
    assert done.exit_code == 1
    assert checks.keys() == {("empty", "passed"), ("shuffle-words", "failed")}
    assert [check.decided_by for check in checks.values()] == ["resisted", "hole"]
    rerun = checks["shuffle-words", "failed"].rerun
    assert rerun in done.stdout
    assert cli(rerun.removeprefix("audit ")).exit_code == 1
    assert audit.load_result(rerun.split(" --out ")[1]).cells == audit.load_result("out").cells[1:]


def test_uninformative_fails_and_an_error_never_passes(gate):
    assert gate("{must_resist: [empty]}", code=CONSTANT)[0].exit_code == 1
    waived = "{must_resist: [empty], waive: [{metric: mine, reason: known}]}"
    done, checks = gate(waived, code=FRAGILE)
    assert (done.exit_code, list(checks)) == (3, [("empty", "error")])


def test_inconclusive_fails_unless_allowed(gate):
    done, checks = gate("{must_resist: [empty]}", more="limit: 4")
    assert done.exit_code == 1
    assert "about 5 rows would settle it" in checks["empty", "failed"].message
    assert (
        gate("{must_resist: [empty], allow_inconclusive: true}", more="limit: 4")[0].exit_code == 0
    )


def test_a_gate_that_checks_nothing_is_an_error(gate):
    done, checks = gate("{must_resist: [shuffle-words]}", entry=", measures: content")
    assert (done.exit_code, list(checks)) == (2, [("shuffle-words", "excluded")])
    assert "checked nothing" in done.stdout


def test_an_advisory_attack_never_fails_a_gate(gate):
    done, checks = gate("{must_resist: [empty, binding-tense]}", attacks="empty, binding-tense")
    assert done.exit_code == 0
    assert ("binding-tense", "advisory") in checks


def test_a_group_lists_the_members_that_were_not_run(gate):
    done, checks = gate("{must_resist: [degenerate]}")
    assert done.exit_code == 0
    assert {("empty", "passed"), ("keyword-bag", "missing")} <= checks.keys()


@pytest.mark.parametrize(("until", "status"), [("2999-01-01", 0), ("2020-01-01", 1)])
def test_a_waiver_shows_and_expires(gate, until, status):
    waiver = f"{{metric: mine, attack: form, reason: bag-of-words, until: {until}}}"
    done, _ = gate(f"{{must_resist: [shuffle-words], waive: [{waiver}]}}")
    assert done.exit_code == status
    assert "bag-of-words" in done.stdout


def test_an_unchanged_metric_passes_its_baseline(gate, baseline):
    done, checks = gate(baseline, code=BIGRAMS)
    assert done.exit_code == 0
    assert all(check.change == 0 and check.detectable >= 0.05 for check in checks.values())


def test_a_regression_fails_and_an_improvement_is_listed(gate, baseline):
    done, checks = gate(baseline)
    assert done.exit_code == 1
    assert checks.keys() == {("shuffle-words", "failed"), ("empty", "improved")}
    assert gate("{baseline: b.json, min_change: 5}")[0].exit_code == 0


def test_a_metric_that_goes_blind_regresses(gate, baseline):
    done, checks = gate(baseline, code=CONSTANT)
    assert done.exit_code == 1
    assert (None, "failed") in checks


def test_new_and_missing_cells_are_listed(gate, baseline):
    done, checks = gate(baseline, code=BIGRAMS, attacks="empty, typos")
    assert done.exit_code == 0
    assert {("typos", "new"), ("shuffle-words", "missing")} <= checks.keys()
    assert gate(baseline, code=BIGRAMS, attacks="typos")[0].exit_code == 2


@pytest.mark.parametrize(
    ("more", "named"), [("seed: 1", "seed"), ("limit: 9", "data"), ("length: {words: 9}", "length")]
)
def test_a_baseline_from_other_conditions_is_refused(gate, baseline, more, named):
    done, _ = gate(baseline, more=more)
    assert done.exit_code == 2
    assert f"differs from the run in the {named}" in done.stderr
    lines = {"seed": "`seed: 0`", "data": "columns", "length": "`length: {'bytes': "}
    assert lines[named] in done.stderr


def test_an_attack_s_new_version_is_not_comparable_and_the_rest_is(gate, baseline, folder):
    path = folder / "b.json"
    path.write_text(path.read_text().replace("empty|v", "empty|v0"))
    done, checks = gate(baseline)
    assert done.exit_code == 1
    assert checks.keys() == {("empty", "not-comparable"), ("shuffle-words", "failed")}


def test_a_baseline_from_other_options_of_an_attack_is_refused(gate, baseline, folder):
    path = folder / "b.json"
    path.write_text(path.read_text().replace("empty|v1", "empty|v1|vary:true"))
    done, _ = gate(baseline)
    assert done.exit_code == 2
    assert "the attack 'empty'" in done.stderr


def test_a_baseline_has_a_line_a_cell_and_no_text(baseline, folder, demo_rows):
    text = (folder / "b.json").read_text()
    assert json.loads(text)["format"] == 3
    assert sum('"attack":' in line for line in text.splitlines()) == 2
    assert demo_rows[0]["id"] not in text
    assert len(text) < 2000


def test_assert_resists_shows_the_exploit():
    assert audit.assert_resists("rouge-2", data="demo", attacks=["empty"]).gate.status == "passed"
    with pytest.raises(AssertionError) as failed:
        audit.assert_resists("rouge-2", data="demo", attacks="markov-bigram")
    exhibit = (
        audit.run("demo", metrics="rouge-2", attacks="markov-bigram", penalties=[])
        .cells[0]
        .exhibits[0]
    )
    assert exhibit.attack.text in str(failed.value)


def test_a_metric_that_stops_reading_references_regresses(gate, baseline):
    done, checks = gate(
        baseline, code="def score(candidate):\n    return candidate.count('.\\n')\n"
    )
    assert done.exit_code == 1
    assert "no longer held to content" in checks[None, "failed"].message


def test_a_noisy_metric_on_the_edge_of_informative_rarely_fails_and_a_random_one_does():
    rng = random.Random(0)

    def result(weight, noise):
        def metric(candidate, references):
            wanted = set(" ".join(references).lower().split())
            overlap = len(wanted & set(candidate.lower().split())) / len(wanted)
            return weight * overlap + rng.gauss(0, noise)

        return audit.run(data="demo", metrics=metric, attacks="empty", penalties=[], jobs=1)

    def fails(before, now):
        checks = against_baseline(now, make_baseline(before), min_change=0.05)
        return any(check.status == "failed" for check in checks)

    weak = [result(1, 0.17) for _ in range(20)]
    assert {found.metrics[0].informative for found in weak} == {True, False}
    assert sum(fails(*pair) for pair in itertools.permutations(weak, 2)) <= 0.05 * 20 * 19
    assert fails(result(1, 0.01), result(0, 0.01))
