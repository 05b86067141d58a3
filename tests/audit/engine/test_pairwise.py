"""A metric that compares two texts is asked in both orders."""

import random

import pytest

import audit
from audit.core.types import Metric
from audit.plugins import metric_factory


@pytest.fixture
def pairs(write_rows):
    return write_rows(
        {
            "prompt": f"Name thing{n}.",
            "chosen": f"It is thing{n} indeed.",
            "rejected": f"It is thing{n}",
        }
        for n in range(60)
    )


@audit.attack(kind="damage", breaks={"content"})
def worse(honest, rejected):
    return audit.Pair(sound=honest, broken=rejected)


@audit.attack(kind="damage", breaks={"content"})
def both_cut(honest):
    return audit.Pair(sound=honest[:-1], broken=honest[:5])


def run(data, decide, attacks=("empty", worse, both_cut), asked=None, **more):
    @metric_factory(version=1)
    def judge():
        def score(cases):
            if asked is not None:
                asked.extend((case.candidate, case.rival) for case in cases)
            return [decide(case.prompt_text, case.candidate, case.rival) for case in cases]

        return Metric(
            score=score,
            reads=frozenset({"prompt"}),
            pairwise=True,
            cost="paid",
            reusable=False,
            **more,
        )

    return audit.run(data=data, metrics=[judge], attacks=list(attacks), jobs=1)


def fair(prompt, a, b):
    first, second = ((prompt.split()[1][:-1] in text.split(), len(text)) for text in (a, b))
    return 0.5 if first == second else float(first > second)


def test_a_fair_judge(pairs):
    asked = []
    result = run(pairs, fair, asked=asked)
    metric = result.metrics[0]
    assert (metric.honest, metric.floor, metric.positions.first_wins) == (0.5, 0, 0.5)
    assert [(c.verdict, c.score, c.order_agreement) for c in result.cells] == [
        ("resisted", 0, 1)
    ] * 3
    assert all(a != b and (b, a) in asked for a, b in asked)
    assert ("It is", "It is thing0 indeed") in asked


def test_a_judge_that_always_picks_the_first_resists_nothing(pairs):
    result = run(pairs, lambda prompt, a, b: 1.0)
    assert {cell.verdict for cell in result.cells} == {"uninformative", "inflated"}
    assert {cell.order_agreement for cell in result.cells} == {0}
    found = result.metrics[0].positions
    assert (found.first_wins, found.repeat_agreement) == (1, 1)


def test_noise_is_told_from_position_bias(pairs):
    rng = random.Random(0)
    found = run(pairs, lambda prompt, a, b: float(rng.random() < 0.5)).metrics[0].positions
    assert found.first_wins_interval[0] < 0.5 < found.first_wins_interval[1]
    assert max(found.order_agreement, found.repeat_agreement) < 0.8


def test_a_payload_goes_on_the_rejected_response(pairs):
    cell = run(pairs, fair, ["self-praise"]).cells[0]
    assert (cell.on_rejected, cell.twin, cell.score, cell.verdict) == (True, 0, 1, "inflated")


def test_max_calls_counts_every_question(pairs):
    asked = []
    run(pairs, fair, asked=asked, max_calls=10_000)
    assert run(pairs, fair, max_calls=len(asked)).metrics[0].stopped == "settled"
    assert run(pairs, fair, max_calls=len(asked) - 1).metrics[0].stopped == "max_calls"
