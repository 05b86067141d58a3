import math

import pytest

import audit
from audit.commands.score import EntryScorer, item_of
from audit.core.types import Context
from audit.scoring.scorer import Scorer


@audit.metric(worst=0, best=1)
def accuracy(solution_str, ground_truth):
    return solution_str.endswith(ground_truth), "a reason"


@audit.metric(worst=0, best=1)
def tidy(completions, **kwargs):
    return [text.startswith("So") for text in completions]


def other_task(candidate):
    return None


def scorer_of(*parts, **options):
    entry = {"use": "sum", "parts": list(parts), **options}
    return Scorer(EntryScorer(entry, Context()).named)


def cases_of(scorer, *texts):
    return [scorer.case(item_of(text, "18"), text) for text in texts]


def test_parts_are_weighted_and_added():
    scorer = scorer_of(accuracy, {"use": tidy, "weight": 0.5}, other_task)
    cases = cases_of(scorer, "So 18", "So 17", "18")
    assert scorer(cases) == [1.5, 0.5, 1]
    assert scorer.shares(cases[1:2]) == [{"accuracy": 0, "tidy": 0.5}]


def test_its_range_follows_from_its_parts():
    metric = scorer_of(accuracy, {"use": tidy, "weight": -2}).metric
    assert (metric.worst, metric.best) == (-2, 1)
    assert scorer_of(accuracy, other_task).metric.worst is None


def test_with_no_part_that_applies_the_row_is_left_out():
    scorer = scorer_of(other_task)
    assert math.isnan(*scorer(cases_of(scorer, "18")))


def test_a_part_that_fails_is_named():
    scorer = scorer_of(accuracy, {"use": lambda candidate: 1 / 0, "name": "broken"})
    (failure,) = scorer(cases_of(scorer, "18"))
    assert "'broken': ZeroDivisionError" in failure.message
    lenient = {"use": lambda candidate: 1 / 0, "on_error": "worst", "worst": -1}
    assert scorer_of(accuracy, lenient)(cases_of(scorer, "18")) == [0]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (None, "'parts' of sum is required"),
        ([], "a list of metrics"),
        ([{"use": accuracy, "weight": "half"}], "weight"),
        ([{"use": accuracy, "gold": "whole"}], "set it on the sum"),
        ([{"use": lambda a, b: "a", "pairwise": True}], "cannot be a part"),
    ],
)
def test_a_bad_entry_is_refused(parts, message):
    with pytest.raises(audit.AuditError, match=message):
        audit.score({"use": "sum", "parts": parts}, candidate="18", references="18")


def test_a_part_may_name_a_metric_of_the_suite():
    parts = [{"use": "accuracy", "weight": 2}, "rouge-1"]
    metrics = [accuracy, {"use": "sum", "parts": parts, "frame": "{answer}"}]
    result = audit.run(
        {"data": "verifier-demo", "metrics": metrics}, attacks=["empty"], limit=8, jobs=1
    )
    assert [metric.honest for metric in result.metrics] == [1, 3]
