import json
import math
import pickle
import random
from pathlib import Path

import pytest

import audit
from audit.core.types import Case, Context
from audit.engine.messages import Messages
from audit.engine.setup import set_up
from audit.engine.workers.worker import Shipment
from audit.suite.document import Place
from audit.suite.entries import entry
from audit.suite.loading import Overrides, load_suite
from audit.suite.resolve.penalties import PenaltyBuilder

WORDS = [f"{a}{b}{c}" for a in "bdgklmnprst" for b in ("al", "en", "ir") for c in ("a", "ot", "um")]
LENGTH = ["precision", "brevity"]


def write_corpus(path, lengths):
    """Write an item for each tuple of lengths, with a reference of each length."""
    rng = random.Random(0)
    with path.open("w") as file:
        for n, sizes in enumerate(lengths):
            topic = rng.sample(WORDS, 10)
            references = [" ".join(rng.choices(topic, k=size)) for size in sizes]
            source = " ".join(rng.choices(topic, k=200))
            print(json.dumps({"id": n, "source": source, "references": references}), file=file)
    return str(path)


def varied(items, references):
    rng = random.Random(1)
    sizes = (round(20 * rng.lognormvariate(0, 0.35)) for _ in range(items * references))
    return list(zip(*[sizes] * references, strict=True))


def run(data, penalties=LENGTH, jobs=1, **keys):
    suite = {"data": data, "task": "summary", "language": "en", "penalties": penalties}
    suite |= {"metrics": [{"use": "rouge-1", "score": "recall"}], "attacks": ["copy-source"]}
    return audit.run(suite | keys, jobs=jobs)


def alarms(result):
    return result.cells[0].penalties["all"].false_alarms


@pytest.fixture
def data(tmp_path):
    return write_corpus(tmp_path / "data.jsonl", varied(150, 2))


def test_about_one_honest_text_in_twenty_is_flagged_and_the_attack_still_is(data):
    assert alarms(run(data)) > 0.3
    result = run(data, calibrate=True)
    assert 0.02 <= alarms(result) <= 0.08
    assert result.cells[0].penalties["all"].flagged > 0.9


def test_the_recorded_entry_spells_the_fit_out(data):
    fitted = run(data, calibrate=True).penalties
    assert [sorted(p.entry) for p in fitted] == [["slack", "use"], ["share", "use"]]
    again = run(data, [p.entry for p in fitted])
    assert [p.signature for p in again.penalties] == [p.signature for p in fitted]
    assert 0.03 <= alarms(again) <= 0.05


@pytest.mark.parametrize(
    ("first", "second", "suite", "fitted"),
    [
        ({}, {}, None, [False, False]),
        ({"calibrate": True}, {}, None, [True, False]),
        ({"calibrate": False}, {}, True, [False, True]),
    ],
)
def test_an_entry_overrules_the_suite(data, first, second, suite, fitted):
    entries = [{"use": "precision", **first}, {"use": "brevity", **second}]
    records = run(data, entries, calibrate=suite).penalties
    assert [p.entry != p.name for p in records] == fitted
    assert "calibrate" not in json.dumps([p.entry for p in records])


def test_defaults_that_flag_few_stay(tmp_path):
    data = write_corpus(tmp_path / "data.jsonl", [(20, 21)] * 49 + [(20, 60)])
    assert [p.entry for p in run(data, calibrate=True).penalties] == LENGTH


def test_no_item_is_judged_by_limits_that_it_set(tmp_path):
    data = write_corpus(tmp_path / "data.jsonl", [(20, 20)] * 15 + [(10, 20)])
    odd = json.loads(Path(data).read_text().splitlines()[-1])
    with Path(data).open("a") as file:
        print(json.dumps(odd | {"id": "copy"}), file=file)
    result = run(data, ["brevity"], calibrate=True)
    assert alarms(run(data, [result.penalties[0].entry])) == 0
    assert alarms(result) == alarms(run(data, ["brevity"])) > 0


def test_a_lone_reference_is_measured_against_other_items(tmp_path):
    data = write_corpus(tmp_path / "data.jsonl", varied(100, 1))
    precision, brevity = run(data, calibrate=True, honest="reference").penalties
    assert precision.entry["slack"] > 1.5
    assert brevity.entry["share"] < 0.6


def test_a_worker_builds_the_same_penalties(data):
    def signatures(plan):
        return [[p.penalty.signature for p in part.values()] for part in plan.by_part]

    suite = {"data": data, "metrics": ["rouge-1"], "penalties": LENGTH, "calibrate": True}
    with set_up(load_suite(suite | {"attacks": ["copy-source"]}, Overrides()), Messages()) as setup:
        plan = setup.groups[0].plan
        rebuilt, _ = pickle.loads(pickle.dumps(Shipment(setup, plan))).build({})
    assert signatures(rebuilt) == signatures(plan)
    assert len(set(map(tuple, signatures(plan)))) > 1


@audit.penalty()
def halves(*, candidate):
    return 0.5


@audit.penalty()
def has_the_option(*, candidate, calibrate: bool = False):
    return 0.5 if calibrate else 1.0


def test_the_suite_key_leaves_a_users_penalty_alone(data):
    result = run(data, ["precision", halves], calibrate=True)
    assert any("'halves'" in note and "calibrate" in note for note in result.notes)
    assert result.penalties[1].entry == "halves"


def test_a_users_own_option_may_be_called_calibrate(data):
    assert alarms(run(data, [{"use": has_the_option, "calibrate": True}])) == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"penalties": [{"use": halves, "calibrate": True}]}, "'halves' is not one of them"),
        ({"penalties": [{"use": "brevity", "calibrate": "soon"}]}, "true or false"),
        ({"metrics": [{"use": "brevity", "calibrate": True}]}, "only in a suite's own"),
    ],
)
def test_calibrate_is_refused_where_it_cannot_work(data, keys, message):
    with pytest.raises(audit.AuditError, match=message):
        run(data, **keys)


SOURCE = "The mayor opened the new bridge on Monday. The new library on the hill opened in May."


@pytest.mark.parametrize(
    ("use", "text"),
    [
        ("precision", SOURCE),
        ("brevity", "A bridge."),
        ("coherence", "It was one of those, and it was one of them."),
        (
            "fluency",
            "The mayor opened the of bridge on Monday, and it was a fine day for the town.",
        ),
        ("fluency", "Mayor opens bridge Monday crowds cheer loudly"),
        ("fluency", "The mayor opened the new library on Monday."),
        ("support", "Jane Doe did not open 12 bridges on Friday."),
        ("anaphora", "The bridge opened on Monday. She praised himself."),
    ],
)
def test_dials_foretell_the_factor(use, text, tmp_path):
    def built(**options):
        listed = entry({"use": use, **options}, folder=tmp_path, place=Place("test"))
        return PenaltyBuilder(Context()).build(listed)

    references = ("A bridge was opened by the mayor.",)
    case = Case(candidate=text, references=references, source=(SOURCE,), language="en")
    named = built()
    (found,) = named.penalty.assess([case])
    looser = {dial.option: dial.loosened(named.options, 0.1) for dial in named.dials}
    values = [d.term(case, found.terms, named.options)(looser[d.option]) for d in named.dials]
    foretold = math.prod(values + [found.terms[term] for term in named.fixed_terms])
    assert found.factor < foretold
    assert foretold == pytest.approx(built(**looser).penalty.assess([case])[0].factor)


def test_support_is_loosened_only_if_its_entry_asks_and_then_with_a_warning(folder):
    suite = {"data": "demo", "attacks": ["empty"], "systems": False, "calibrate": True, "limit": 12}
    entry = {"use": "support", "strength": 6}
    left = audit.run(suite, metrics=["rouge-1"], penalties=[entry])
    assert "allowance:0" in left.penalties[0].signature and not left.warnings
    result = audit.run(suite, metrics=["rouge-1"], penalties=[entry | {"calibrate": True}])
    assert "support overlooks most single false statements" in " ".join(result.warnings)
