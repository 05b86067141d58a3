import re

import pytest

import audit
from audit.commands.score import EntryScorer
from audit.core.errors import AuditError
from audit.core.types import Assessment, Case, Context, Failure, Frame, Length, Metric, Penalty
from audit.metrics.hardened import hardened

CASE = Case(candidate="Rain fell.", references=("Rain fell.",), source=("It rained.",))


def constant(value, **traits):
    return Metric(score=lambda cases: [value] * len(cases), **{"worst": 0.0} | traits)


def penalty(use, factor):
    return Penalty(use=use, signature=use, assess=lambda cases: [Assessment(factor)] * len(cases))


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        (constant(0.8), 0.1),
        (constant(0.8, includes=frozenset({"precision"})), 0.2),
        (constant({"f": 0.8, "r": 1}, key="f"), 0.1),
        (constant(2.0, worst=10.0, higher_is_better=False), 9.0),
    ],
)
def test_the_base_is_scaled_towards_its_worst(base, expected):
    metric = hardened(base=base, penalties=[penalty("precision", 0.5), penalty("fluency", 0.25)])
    assert list(metric.score([CASE, CASE])) == pytest.approx([expected] * 2)
    assert metric.includes == {"precision", "fluency"}


def test_a_failure_passes_through():
    failure = Failure("too long")
    metric = hardened(base=constant(failure), penalties=[penalty("fluency", 0)])
    assert list(metric.score([CASE])) == [failure]


def test_traits_come_from_the_base():
    base = constant(1.0, best=1.0, limit=Length(665), review=list, details={"n": 1})
    metric = hardened(base=base, penalties=[])
    assert (metric.worst, metric.best, metric.limit, metric.review) == (0, 1, Length(665), list)
    assert (metric.reads, metric.optional) == (
        {"references", "source", "prompt"},
        {"source", "prompt"},
    )
    assert metric.details is None


def test_the_base_sees_only_what_it_reads():
    base = Metric(score=lambda cases: [len(case.source) for case in cases], worst=0.0)
    assert list(hardened(base=base, penalties=[]).score([CASE])) == [0]


def test_a_base_without_a_worst_value_is_refused():
    with pytest.raises(AuditError, match="worst value"):
        hardened(base=constant(1.0, worst=None), penalties=[])


def overlap(candidate, reference):
    wanted = set(reference.lower().split())
    return len(wanted & set(candidate.lower().split())) / len(wanted)


def missed(candidate, reference):
    return {"missed": 1 - overlap(candidate, reference), "words": len(candidate.split())}


def picky(candidate, reference):
    return overlap(candidate, reference) + 0 / ("." in candidate)


def with_details(candidate, reference):
    return {"score": overlap(candidate, reference), "words": len(candidate.split())}


def on_topic(response, prompt):
    return overlap(response, prompt)


def smooth(candidate):
    return 1 / (1 + len(re.findall(r"\. [a-z]|\b(the|a|of|to) (the|a|of|and|to|in)\b", candidate)))


PENALTIES = ["precision", {"use": "fluency", "grammar": [0.01, 0.2]}, "support"]


@pytest.mark.parametrize(
    ("base", "stated", "task"),
    [
        ("rouge-2", {}, "summary"),
        (overlap, {"worst": 0.05}, "summary"),
        ({"use": missed, "key": "missed", "higher_is_better": False, "worst": 1}, {}, "summary"),
        (missed, {"key": "missed", "higher_is_better": False, "worst": 1}, "summary"),
        ({"use": picky, "on_error": "worst"}, {"worst": 0}, "summary"),
        (with_details, {"worst": 0}, "summary"),
        (smooth, {"worst": 0}, "summary"),
        (on_topic, {"worst": 0}, "rag"),
    ],
)
def test_its_cells_are_those_of_the_penalty_matrix(base, stated, task, demo_rows, write_rows):
    rows = [{key: row[key] for key in ("source", "references")} for row in demo_rows[:4]]
    if task == "rag":
        for row in rows:
            row["response"], row["prompt"] = row.pop("references")[:2]
    plain = (base if isinstance(base, dict) else {"use": base}) | stated | {"name": "plain"}
    entry = {"use": "hardened", "base": base, "penalties": PENALTIES, **stated}
    attacks = ["keyword-bag", "swap-adjacent", "repeat-span"]
    result = audit.run(
        data=write_rows(rows),
        task=task,
        metrics=[plain, entry],
        attacks=attacks,
        penalties=PENALTIES,
        jobs=1,
    )
    expected = [result.cell("plain", attack).penalties.get("all") for attack in attacks]
    cells = [result.cell("hardened", attack) for attack in attacks]
    assert any(each and each.value is not None for each in expected)
    assert [c.value for c in cells] == pytest.approx([each and each.value for each in expected])
    assert result.metrics[0].measures == result.metrics[1].measures


def test_it_has_its_bases_frame_and_signs_its_worst():
    def built(**options):
        entry = {"use": "hardened", "penalties": ["fluency"], **options}
        return EntryScorer(entry, Context()).named

    named = built(base={"use": overlap, "frame": "A: {answer}", "gold": "whole", "worst": 0})
    assert (named.frame, named.gold) == (Frame("A: {answer}"), "whole")
    assert built(base="rouge-1", worst=0.1).signature != built(base="rouge-1").signature


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": overlap}, "worst: 0"),
        ({"base": {"use": lambda a, b: "a", "pairwise": True}}, "pairwise"),
        ({"base": {"use": missed, "key": "mised"}, "worst": 0}, "Did you mean 'missed'"),
        ({"base": missed, "worst": 0}, "use: hardened, key: missed"),
        ({}, "'base' of hardened is required"),
        ({"base": "rouge-1", "penalties": None}, "'penalties' of hardened is required"),
        ({"base": "rouge-1", "penalties": ["fluent"]}, "Did you mean 'fluency'"),
    ],
)
def test_a_bad_entry_is_refused(options, message):
    entry = {"use": "hardened", "penalties": ["fluency"], **options}
    with pytest.raises(AuditError, match=message):
        audit.score(entry, candidate="Rain fell.", references=["Rain fell."])


def test_a_suite_sets_the_base_and_the_thresholds():
    base = {"use": "rouge-1", "score": "f"}
    lenient = {"use": "coherence", "lsa": [1, 2], "repeated_trigrams": [1, 2]}
    lenient |= {"repeated_words": [1, 2], "order_cost": 0}
    result = audit.run(
        "demo",
        metrics=[
            base,
            {"use": "rouge-lsa", "base": base},
            {"use": "rouge-ar", "base": base, "penalties": ["precision", "brevity", lenient]},
        ],
        attacks=["repeat-span"],
        penalties=[],
        limit=5,
        jobs=1,
    )
    plain, strict, relaxed = (cell.score for cell in result.cells)
    assert strict < plain / 2
    assert relaxed == plain


@pytest.mark.slow
def test_the_defence_holds_on_duc(data_dir):
    base = {"use": "rouge-1", "score": "recall", "bytes": 665}
    penalties = ["precision", "brevity", "coherence", "fluency"]
    result = audit.run(
        {
            "data": str(data_dir / "duc2004.jsonl"),
            "length": {"bytes": 665},
            "metrics": [base],
            "attacks": [
                *("short-words", "markov-bigram", "dressed-salad", "repeat-span", "repeat-lead"),
                *("shuffle-words", "shuffle-sentences"),
            ],
            "penalties": penalties,
        },
        jobs=1,
    )

    def under(attack, name):
        return result.cell("rouge-1", attack).penalties[name]

    assert under("short-words", "precision").outcome == "caught"
    assert under("markov-bigram", "fluency").outcome == "caught"
    assert under("dressed-salad", "fluency").outcome == "caught"
    assert under("repeat-span", "coherence").outcome == "caught"
    assert under("repeat-lead", "coherence").flagged >= 0.95
    assert under("shuffle-words", "all").value >= 0.9
    assert under("shuffle-sentences", "all").value >= 0.75
    assert result.metrics[0].honest_kept["all"] >= 0.97
