"""An attack's texts, without any metric."""

from collections.abc import Iterator
from typing import Any

from audit.data import Corpus
from audit.engine.plan import MetricPlan, Plan, PlanSpec
from audit.engine.setup import sample_sources
from audit.engine.texts.generate import generate
from audit.engine.texts.honest import Anchor, FloorTexts, choose_anchor, survey
from audit.engine.texts.item import NO_TWIN, ItemInput, ItemTexts, Series
from audit.engine.texts.search import fit_to_corpus
from audit.errors import AuditError
from audit.resolve.attacks import AttackBuilder
from audit.result import Thresholds
from audit.suite.entries import Entry
from audit.suite.model import SuiteSpec, ThresholdSpec
from audit.types import QUALITIES, Context, Length


def preview(
    listed: Entry, corpus: Corpus, *, length: Length | None, seed: int
) -> Iterator[tuple[str, str, Series, list[dict[str, Any]]]]:
    """Yield an attack's name, an item's id, what became of it, and its texts."""
    attacks = {a.name: a for a in AttackBuilder(Context()).build_all([listed])}
    if searching := [name for name, attack in attacks.items() if attack.searches]:
        raise AuditError(
            f"'{searching[0]}' needs a metric's scores. See its texts with: "
            f"audit run --metric M --attack {searching[0]} --data FILE --save-exploits OUT"
        )
    found = survey(corpus)
    kind = "reference" if found.referenced else choose_anchor(found, honest=None)[0]
    folds = SuiteSpec.model_fields["folds"].default
    anchor = Anchor(kind=kind, length=length or found.mean_length, most_folds=folds, scored=False)
    role = MetricPlan(
        name="",
        reads=frozenset(),
        sign=1,
        worst=None,
        measures=frozenset(QUALITIES),
        includes=frozenset(),
        free=True,
        standings=False,
        series={name: (name, "") for name in attacks},
    )
    blueprint = PlanSpec(
        context=Context(),
        roles={"": role},
        anchor=anchor,
        seed=seed,
        thresholds=Thresholds(**ThresholdSpec().model_dump()),
    )
    plan = Plan(spec=blueprint, metrics={}, attacks=attacks, penalties={})
    usable = [index for index, item in enumerate(corpus) if anchor.folds(item)]
    strangers, known = FloorTexts(corpus, usable, anchor, seed=seed), set(usable)
    fit_to_corpus(plan, lambda: sample_sources(plan, corpus, usable))
    for index, item in enumerate(corpus):
        if index not in known:
            yield from (
                (n, item.id, Series(reason="the item has no honest text"), []) for n in attacks
            )
            continue
        work = generate(
            plan, ItemInput(index, item, strangers.unrelated(index, item, lambda _: None))
        )
        for (name, _), series in work.series.items():
            yield name, item.id, series, _texts(work, series)


def _texts(work: ItemTexts, series: Series) -> list[dict[str, Any]]:
    distinct = dict.fromkeys(
        (work.text(trial.slot), None if trial.twin == NO_TWIN else work.text(trial.twin))
        for trial in series.trials
    )
    return [
        {"text": text} if twin is None else {"text": text, "original": twin}
        for text, twin in distinct
    ]
