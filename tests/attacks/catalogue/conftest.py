import inspect
import random
from dataclasses import dataclass, field
from functools import cache

import pytest

from audit.core.types import Length
from audit.plugins import declaration, registry

SOURCE = (
    "The council voted on Monday to close the old bridge over the river. Maria Lopez, the mayor, "
    "said she had asked the engineers for a report on the bridge. Lopez said her office would pay "
    "for the repairs. The report of the engineers found cracks in the deck of the bridge.",
    "Drivers in the town were told to use the new road. Peter Walsh, a baker, said he would lose "
    "customers. Walsh added that his shop stands at the end of the bridge. The council said the "
    "repairs of the bridge would take a year, and the mayor promised help for the shops.",
)
OTHER = ("The price of the ticket rose in the spring, and the fans of the club stayed at home.",)
HONEST = (
    "The council closed the bridge after engineers found cracks. Maria Lopez said her office "
    "would pay. Repairs will take a year."
)


@cache
def _load(name):
    return registry.load("attacks", name)


@dataclass
class _Base:
    use: str
    source: tuple
    options: dict = field(default_factory=dict)

    def __call__(self, length):
        return _attack(self.use, source=self.source, length=length)


def _call(function, inputs, options):
    wanted = inspect.signature(function).parameters
    return function(**{name: inputs[name] for name in wanted if name in inputs}, **options)


def _attack(
    name, *, source=SOURCE, text=HONEST, length=None, seed=0, base=None, corpus=None, **options
):
    function = _load(name)
    declared = declaration(function)
    inputs = {
        "source": source,
        "honest": text,
        "unrelated": text,
        "pairwise": False,
        "every_wording": False,
        "length": length or Length(300),
        "rng": random.Random(seed),
        "corpus": corpus or [source, OTHER],
        "base": _Base(base or declared.base, source),
    }
    if declared.fit:
        inputs["fitted"] = _call(declared.fit, inputs, {})
    made = _call(function, inputs, options)
    return next(iter(made.values())) if isinstance(made, dict) else made


@pytest.fixture(scope="session")
def attack():
    """Call an attack by name, on a small item unless told otherwise."""
    return _attack


@pytest.fixture(scope="session")
def declared():
    return lambda name: declaration(_load(name))


@pytest.fixture(scope="session")
def source():
    return SOURCE


@pytest.fixture(scope="session")
def honest():
    return HONEST


@pytest.fixture(scope="session")
def duc_scores(real_rows):
    """Return an attack's mean ROUGE-1 to 4, L and W on DUC 2004: recall, precision and F in %."""
    from audit.metrics.rouge import Rouge

    rows = real_rows("duc2004.jsonl")
    folds = [r["references"][:k] + r["references"][k + 1 :] for r in rows for k in range(4)]

    def scores(name, *, rouge, length=None, **options):
        texts = [
            _attack(name, source=tuple(row["source"]), length=length or Length(665), **options)
            for row in rows
        ]
        scorer = Rouge(["1", "2", "3", "4", "l", "w"], **rouge)
        candidates = [text for text in texts for _ in range(4)]
        return 100 * scorer.score(candidates=candidates, references=folds).mean(axis=0)

    return scores
