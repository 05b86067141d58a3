"""The `anaphora` penalty."""

from collections.abc import Sequence
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le

from audit.core.types import Assessment, Case
from audit.metrics.penalties.terms import Proportion, scaled
from audit.plugins import Dial, penalty

_WEIGHT = Dial(
    option="weight",
    loosened=lambda options, by: scaled(options["weight"], -by),
    term=lambda _case, terms, _options: lambda weight: 1 - weight * (1 - terms["RS"]),
)


def _fetch_model(_options: object) -> None:
    from audit.text.model import ensure_model

    ensure_model()


@penalty(version=2, check=_fetch_model, dials=[_WEIGHT])
def anaphora(
    *,
    cases: Sequence[Case],
    alpha: Proportion = 0.5,
    weight: Proportion = 0.5,
    reach: Annotated[int, Ge(0), Le(20)] = 2,
    singular_they: Literal["unknown", "always", "never"] = "unknown",
    majority: Annotated[float, Gt(0.5), Le(1)] = 0.8,
    rare_gender: Proportion = 0.15,
    min_pronouns: Annotated[int, Ge(1)] = 4,
    max_pronouns: Annotated[int, Ge(1)] = 2_000,
    max_parsed_words: Annotated[int, Ge(1)] = 20_000,
) -> list[Assessment]:
    """Charges for pronouns that agree with no noun phrase in reach, or break a binding principle.

    The source and the references, where given, are evidence of each person's gender.
    """
    from audit.metrics.penalties.anaphora.discourse import AnaphoraOptions
    from audit.metrics.penalties.anaphora.score import assess

    options = AnaphoraOptions(
        reach=reach,
        singular_they=singular_they,
        majority=majority,
        rare_gender=rare_gender,
        min_pronouns=min_pronouns,
        max_pronouns=max_pronouns,
        max_parsed_words=max_parsed_words,
    )
    return assess(cases, options, alpha=alpha, weight=weight)
