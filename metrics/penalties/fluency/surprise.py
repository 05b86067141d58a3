"""How much a language model is surprised by a text."""

import math
from collections.abc import Sequence

from audit.core.types import Case, Span
from audit.metrics.penalties.terms import Ramp, Term, ramp


def surprise_terms(cases: Sequence[Case], *, model: str, ends: Ramp) -> list[Term | None]:
    """Charge each loss beyond the references' mean; None where no reference has a loss."""
    from audit.text.lm import losses

    wanted = (
        text for case in cases if case.references for text in (case.candidate, *case.references)
    )
    texts = list(dict.fromkeys(wanted))
    loss = dict(zip(texts, losses(texts, model=model), strict=True))
    return [_term(case, loss, ends) for case in cases]


def _term(case: Case, loss: dict[str, float], ends: Ramp) -> Term | None:
    usual = [loss[text] for text in case.references if not math.isnan(loss[text])]
    if not usual:
        return None
    excess = loss[case.candidate] - sum(usual) / len(usual)
    if math.isnan(excess):
        return Term()
    whole = Span(0, len(case.candidate), "unlikely under the language model")
    return Term(ramp(excess, ends), [whole], {"loss excess": excess})
