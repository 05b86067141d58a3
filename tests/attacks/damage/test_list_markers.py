import re
from random import Random

import pytest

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
