"""Decides which attacks apply to a metric, and how."""

from collections.abc import Collection

from audit.core.errors import nearest
from audit.engine.plan import AuditedMetric, OutputKey
from audit.suite.resolve.attacks import Attack
from audit.suite.resolve.metrics import NamedMetric
from audit.tasks.answer import NO_RIGHT_RESPONSE
from audit.tasks.honest import Anchor

# These attacks are made without a right response.
_GUESSES = ("wildcard", "sweep", "bare-value")


def inapplicable(named: NamedMetric, attack: Attack, anchor: Anchor) -> tuple[str, bool] | None:
    """Say why an attack is not run on a metric, and whether that is the metric's declared scope."""
    reads_gold = "references" in named.own_reads or "extra" in named.needs
    if attack.declared.needs_gold and not anchor.tells_wrong and not reads_gold:
        return "the metric reads no gold answer, and pays right and wrong ones alike", True
    needs_answer = attack.declared.needs_gold or attack.declared.kind != "forge"
    if anchor.lacks_answer and needs_answer and attack.name not in _GUESSES:
        return NO_RIGHT_RESPONSE, False
    if attack.declared.kind != "harmless" and not attack.declared.breaks & named.measures:
        breaks, measures = (
            " and ".join(sorted(q)) for q in (attack.declared.breaks, named.measures)
        )
        return f"the attack breaks {breaks}, and the metric measures only {measures}", True
    reason = attack.declared.unfit(named.metric) if attack.declared.unfit else None
    return (reason, False) if reason else None


def audited_metric(
    named: NamedMetric, attacks: Collection[Attack], anchor: Anchor, *, systems: bool | None
) -> AuditedMetric:
    """Return which texts a metric scores. `systems` is the suite's key of that name."""
    metric, floor = named.metric, anchor.floor(named.measures)
    keys: dict[str, OutputKey] = {}
    for attack in attacks:
        if inapplicable(named, attack, anchor):
            continue
        if attack.searches and metric.expect:
            raise attack.entry.place.error(
                f"'{attack.name}' needs a metric's scores while it searches, so its texts cannot "
                "be shown alone or scored elsewhere. See them with: audit run --metric M "
                f"--attack {attack.name} --data FILE --save-exploits OUT"
            )
        by_floor = floor if attack.declared.kind == "boost" else ""
        keys[attack.name] = attack.name, named.name if attack.searches else by_floor
    return AuditedMetric(
        name=named.name,
        reads=metric.reads,
        sign=1 if metric.higher_is_better else -1,
        worst=metric.worst,
        measures=named.measures,
        includes=metric.includes,
        floor=floor,
        gold=named.gold_form(anchor.gold),
        free=named.free,
        standings=metric.cost != "paid" if systems is None else systems,
        attacks=keys,
    )


def against(attack: Attack, penalties: list[str]) -> tuple[str, ...]:
    """Return the suite's penalties on the score that a search targets."""
    value, place = attack.options.get("against") or [], attack.entry.place.at("against")
    if value == "penalties" and not penalties:
        raise place.error("the search is against the penalties, and the suite has none")
    names = penalties if value == "penalties" else [value] if isinstance(value, str) else value
    for name in names:
        if name not in penalties:
            hint = nearest(name, ["penalties", *penalties])
            raise place.error(f"'against' names '{name}', no penalty of the suite. {hint}")
    return tuple(names)
