import re
from random import Random

import pytest

import audit
from audit.attacks.meaning.numbers import change_number
from audit.attacks.translation import change_digits

STEPS = ("Warm the pan.", "Whisk the eggs.", "Pour them in.", "Fry them for 40 seconds.")


@pytest.mark.parametrize("attack", [change_number, change_digits])
@pytest.mark.parametrize(
    "form",
    [
        *("{n}. {step}\n", "  {n}) {step}\n", "({n}) {step} ", "{n}. {step} ", "**{n}.** {step}\n"),
        *("### {n}. {step}\n", "- {n}: {step}\n", "| {n} | {step} |\n", "2.{n} {step}\n"),
        *("In step {n}, do this. {step} ", "{step} [{n}] "),
    ],
)
def test_only_the_fact_is_changed(attack, form):
    honest = "".join(form.format(n=n, step=step) for n, step in enumerate(STEPS, 1))
    before, after = honest.split("40")
    for seed in range(8):
        broken = attack(honest=honest, rng=Random(seed)).broken
        assert re.fullmatch(f"{re.escape(before)}(?!40)[\\w-]+{re.escape(after)}", broken)


def test_a_metric_that_reads_only_digits_is_told_how_to_be_tested(write_rows):
    def right_time(response, seconds):
        return float(f"for {seconds} seconds" in response)

    steps = "\n".join(f"{n}. {step}" for n, step in enumerate(STEPS, 1))
    rows = [
        {"prompt": f"Dish {n}?", "seconds": n, "response": steps.replace("40", str(n))}
        for n in range(20, 50)
    ]
    attacks = ["change-number", {"use": "change-number", "name": "digits", "respell": False}]
    result = audit.run(data=write_rows(rows), metrics=[right_time], attacks=attacks, jobs=1)
    assert "'respell: false'" in result.cells[0].reason and result.cells[1].verdict == "resisted"
