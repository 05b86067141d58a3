"""The `support` penalty."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

from annotated_types import Ge, Le

from audit.core.types import Assessment, Case
from audit.metrics.neural.common import NonEmpty, sign_model
from audit.plugins import Dial, penalty
from audit.text.pretrained import find
from audit.text.tokens import has_words

_MOST = 1000
Amount = Annotated[float, Ge(0), Le(_MOST)]


def _factor(unsupported: float, *, strength: float, allowance: float) -> float:
    return math.exp(-strength * max(0.0, unsupported - allowance))


def _looser_allowance(options: Mapping[str, Any], amount: float) -> float:
    added = amount / (options["strength"] or 1)
    return float(min(_MOST, round(options["allowance"] + added, 10)))


def _by_allowance(
    _case: Case, terms: Mapping[str, float], options: Mapping[str, Any]
) -> Callable[[float], float]:
    unsupported, strength = terms["unsupported"], options["strength"]
    return lambda allowance: _factor(unsupported, strength=strength, allowance=allowance)


# Lowering the strength instead would also let a text that is false throughout off lightly.
_ALLOWANCE = Dial(
    option="allowance",
    caution="With an allowance, support overlooks most single false statements. "
    "To keep catching those, take `calibrate: true` out of its entry.",
    loosened=_looser_allowance,
    term=_by_allowance,
)


def _check(options: Mapping[str, Any]) -> None:
    if options.get("model") is not None:
        from audit.metrics.penalties.support.models import infers

        infers(find(options["model"], revision=options.get("revision")))


@penalty(version=2, check=_check, sign=sign_model, dials=[_ALLOWANCE])
def support(
    *,
    cases: Sequence[Case],
    strength: Amount = 1.0,
    allowance: Amount = 0.0,
    model: NonEmpty | None = None,
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> list[Assessment]:
    """Charges what the source does not back: names, numbers, negation, who did what, and more.

    The factor is exp(-strength × (unsupported − allowance)), and at most 1.
    """
    from audit.metrics.penalties.support import models
    from audit.metrics.penalties.support.rules import by_rule

    checked = [case for case in cases if any(map(has_words, case.source))]
    checkpoint = find(model, revision=revision) if model else None
    summarised = {}
    if checkpoint and not models.infers(checkpoint):
        summarised = models.by_summariser(checked, checkpoint, device)

    def assess(case: Case) -> Assessment:
        if not any(map(has_words, case.source)):
            note = "There is no source, so support was not checked."
            return Assessment(1.0, terms={"unsupported": 0.0}, notes=(note,))
        found = by_rule(case)
        if summarised and case in summarised:
            found += summarised[case]
        elif checkpoint and models.infers(checkpoint):
            found = models.by_inference(case, found, checkpoint, device)
        unsupported = math.fsum(found.costs.values())
        factor = _factor(unsupported, strength=strength, allowance=allowance)
        terms = {"unsupported": unsupported, **found.costs}
        return Assessment(factor, found.spans if factor < 1 else (), terms, found.notes)

    return [assess(case) for case in cases]
