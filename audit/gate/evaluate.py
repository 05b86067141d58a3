"""Checks a suite's gate before the run, and applies it after."""

import datetime
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal

from audit.core.errors import nearest
from audit.core.helpers.secrets import redact
from audit.core.result import TRAITS, Check, GateRecord, Result, Waiver
from audit.engine.setup import Setup
from audit.gate import checks
from audit.gate.baseline import Baseline, Setting, check_pairing
from audit.plugins import registry
from audit.suite.command import RunCommand
from audit.suite.document import Place
from audit.suite.model import GateSpec, WaiverSpec
from audit.suite.resolve.attacks import group, group_names
from audit.tasks.honest import Anchor

_DONE = ("passed", "improved", "failed")


def prepare_gate(
    setup: Setup, baseline: Baseline | None, command: RunCommand
) -> Callable[[Result], GateRecord] | None:
    """Refuse a gate that cannot work. Return the function that applies it, if there is one."""
    suite = setup.suite
    spec, place = suite.spec.gate, suite.place.at("gate")
    if spec is None:
        return None
    wanted = _wanted(setup, spec, place.at("must_resist"))
    if not spec.must_resist and not suite.baseline:
        raise place.error("this gate checks nothing: give it must_resist or a baseline")
    waivers = [_waiver(setup, w, place.at("waive", n)) for n, w in enumerate(spec.waive)]
    if baseline:
        _check_pairing(setup, baseline)

    def apply(result: Result) -> GateRecord:
        found = list(checks.must_resist(result, wanted, allow_inconclusive=spec.allow_inconclusive))
        cells = {(c.metric, c.attack): c for c in baseline.cells if c.items} if baseline else {}
        measured = {key for key, cell in cells.items() if cell.measured}
        if baseline:
            found += checks.against_baseline(result, baseline, min_change=spec.min_change)
        done = {(c.metric, c.attack) for c in found if c.rule == "baseline" and c.status in _DONE}
        listed = _listed(setup, spec)
        if spec.require_all:
            idle = {
                (cell.metric, cell.attack)
                for cell in result.cells
                if cell.verdict == "not-applicable" and not cell.out_of_scope
                if cell.attack in listed.get(cell.metric, ())
            }
            found = [_required(check, measured - done, idle) for check in found]
        if suite.narrowed:
            found = [check for check in found if _in_run(setup, check) or check.status == "failed"]
        found = [_advisory(result, listed, check) for check in found]
        found += _biases(result, listed, baseline)
        used = {_covering(waivers, check) for check in found}
        found = [_excused(setup, command, check, waivers) for check in found]
        compared = (len(cells.keys() & done), len(cells)) if baseline else None
        shown = [
            waiver.model_copy(update={"used": n in used and not waiver.expired})
            for n, waiver in enumerate(waivers)
        ]
        return _record(result, found, shown, compared)

    return apply


def _biases(
    result: Result, listed: Mapping[str, list[str]], baseline: Baseline | None
) -> Iterator[Check]:
    """Check the traits of each profile that `must_resist` covers, or that had no bias before.

    It covers the traits that it names, and all of them if it names a whole group of attacks.
    """
    before = {metric.name: metric.unbiased for metric in baseline.metrics} if baseline else {}
    for metric in result.metrics:
        names = listed.get(metric.name, [])
        for name, trait in metric.profile.items():
            required = name in names or not set(group_names()).isdisjoint(names)
            if name in names or (
                trait.biased and (required or name in before.get(metric.name, ()))
            ):
                yield Check(
                    metric=metric.name,
                    attack=name,
                    rule="must_resist" if required else "baseline",
                    decided_by="biased" if trait.biased else "unbiased",
                    status="failed" if trait.biased else "passed",
                    message=f"{'biased' if trait.biased else 'no bias'}: {trait.measure} "
                    f"{trait.value:.2f} in its profile",
                )


def _check_pairing(setup: Setup, baseline: Baseline) -> None:
    plan = setup.plan
    conditions = {
        "task": setup.corpus.task.name,
        "data": setup.corpus.hash,
        "seed": plan.seed,
        "length": {plan.anchor.length.unit: plan.anchor.length.size},
        "tolerance": plan.thresholds.tolerance,
    }
    settings = {
        name: _setting(group.plan.anchor, len(group.usable))
        for group in setup.groups
        for name in group.plan.metrics
    }
    folded = {metric.name for metric in baseline.metrics if metric.setting.anchor == "reference"}
    if any(name in folded and now.anchor == "reference" for name, now in settings.items()):
        conditions["folds"] = setup.folds
    signatures = {name: redact(attack.signature) for name, attack in setup.plan.attacks.items()}
    check_pairing(
        baseline, setup.suite.baseline, conditions=conditions, settings=settings, attacks=signatures
    )


def _setting(anchor: Anchor, items: int) -> Setting:
    framed = anchor.is_gold
    return Setting(
        anchor=anchor.kind,
        items=items,
        frame=anchor.frame.template if framed else None,
        gold=anchor.gold if framed else None,
        tells_wrong=anchor.tells_wrong,
    )


def _required(
    check: Check, not_compared: Collection[tuple[str, str]], idle: Collection[tuple[str, str]]
) -> Check:
    """Fail a check that was not made, as `require_all` asks.

    `idle` has the cells whose attack the gate names on its own, and which had nothing to work on.
    """
    if check.rule == "baseline":
        absent = (check.metric, check.attack) in not_compared and check.status != "error"
    else:
        absent = check.status == "missing" or (check.metric, check.attack) in idle
    message = f"{check.message}; require_all forbids that"
    failed = {"status": "failed", "decided_by": "require-all", "message": message}
    return check.model_copy(update=failed) if absent else check


def _in_run(setup: Setup, check: Check) -> bool:
    return check.metric in setup.plan.metrics and check.attack in (None, *setup.plan.attacks)


def _listed(setup: Setup, spec: GateSpec) -> dict[str, list[str]]:
    listed = spec.must_resist
    return listed if isinstance(listed, dict) else dict.fromkeys(setup.plan.metrics, listed)


def _wanted(setup: Setup, spec: GateSpec, place: Place) -> list[tuple[str, str]]:
    wanted = []
    for metric, names in _listed(setup, spec).items():
        own = place.at(metric) if isinstance(spec.must_resist, dict) else place
        _check_metric(setup, metric, own)
        for number, name in enumerate(names):
            attacks = _attacks(setup, name, own.at(number), needed=name not in TRAITS)
            wanted += [(metric, attack) for attack in attacks]
    return list(dict.fromkeys(wanted))


def _check_metric(setup: Setup, name: str, place: Place) -> None:
    known = {*setup.plan.metrics, *setup.suite.named_metrics}
    if name not in known:
        raise place.error(
            f"the gate names '{name}', no metric of the suite. {nearest(name, known)}"
        )


def _attacks(setup: Setup, name: str, place: Place, *, needed: bool = True) -> list[str]:
    """Return the attacks that a name stands for: an entry's, or a group's."""
    attacks, suite = setup.plan.attacks, setup.suite
    found = [n for n, attack in attacks.items() if name in (n, attack.entry.name)]
    if not found:
        members = group(name)
        found = [n for n, attack in attacks.items() if attack.use in members]
        used = {attack.use for attack in attacks.values()}
        found += [member for member in members if member not in used] if found else []
    if found:
        return found
    known = {*attacks, *suite.named_attacks, *registry.points("attacks"), *group_names(), *TRAITS}
    if name not in known:
        raise place.error(f"the gate names '{name}', which is no attack. {nearest(name, known)}")
    if needed and not suite.narrowed:
        raise place.error(f"the gate names '{name}', which the suite's attacks lack: add it there")
    return []


def _waiver(setup: Setup, spec: WaiverSpec, place: Place) -> Waiver:
    if spec.metric is not None:
        _check_metric(setup, spec.metric, place.at("metric"))
    attacks = _attacks(setup, spec.attack, place.at("attack"), needed=False) if spec.attack else []
    attacks += [name for name in TRAITS if name == spec.attack]
    expired = spec.until is not None and spec.until < datetime.date.today()
    return Waiver(**spec.model_dump(), attacks=attacks, expired=expired, used=False)


def _covering(waivers: Sequence[Waiver], check: Check) -> int | None:
    """Return the place of the waiver that covers a failed check, a current one if there is any."""
    found = [
        n
        for n, waiver in enumerate(waivers)
        if waiver.metric in (None, check.metric) and check.status == "failed"
        if waiver.attack is None or check.attack in waiver.attacks
    ]
    return min(found, key=lambda n: waivers[n].expired, default=None)


def _advisory(result: Result, listed: Mapping[str, list[str]], check: Check) -> Check:
    """Excuse an advisory attack, and advisory wordings unless the gate names their attack."""
    excused = any(attack.advisory for attack in result.attacks if attack.name == check.attack)
    if check.decided_by in checks.ABOUT_HOLES and check.attack not in listed.get(check.metric, ()):
        excused |= result.cell(check.metric, check.attack or "").advisory
    # Whether a text is bad may be arguable, but a metric must not raise on it.
    if excused and check.status in ("failed", "passed") and check.decided_by != "texts-fail":
        return check.model_copy(update={"status": "advisory"})
    return check


def _excused(setup: Setup, command: RunCommand, check: Check, waivers: Sequence[Waiver]) -> Check:
    """Let a waiver excuse a failure. Nothing excuses an error."""
    plan, message = setup.plan, check.message
    if check.status not in ("failed", "error"):
        return check
    if (n := _covering(waivers, check)) is not None:
        if not waivers[n].expired:
            message += f"; waived: {waivers[n].reason}"
            return check.model_copy(update={"status": "waived", "message": message})
        message += f"; its waiver expired on {waivers[n].until}"
    if not _in_run(setup, check):
        return check.model_copy(update={"message": message})
    attack = plan.attacks.get(check.attack or "") or next(iter(plan.attacks.values()))
    rerun = command.cell(plan.metrics[check.metric].entry, attack.entry)
    return check.model_copy(update={"message": message, "rerun": rerun})


def _record(
    result: Result, found: list[Check], waivers: list[Waiver], compared: tuple[int, int] | None
) -> GateRecord:
    counts: Counter[str] = Counter(check.status for check in found)
    errors = sum(cell.verdict == "error" for cell in result.cells)
    checked = sum(counts[status] for status in (*_DONE, "waived"))
    tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    tally = tally or "no cell to check"
    if compared:
        tally += "; {} of {} compared with the baseline".format(*compared)
    status: Literal["passed", "failed", "error"] = "error"
    if errors:
        summary = f"cannot pass: the run is incomplete, with errors in {errors} of its cells"
    elif short := [metric.name for metric in result.metrics if metric.stopped]:
        summary = f"cannot pass: '{short[0]}' reached its max_calls before the last row"
    elif not checked:
        summary = f"checked nothing, which is an error ({tally})"
    elif compared and not compared[0] and not counts["failed"]:
        summary = f"compared nothing with its baseline, which is an error ({tally})"
    else:
        status = "failed" if counts["failed"] else "passed"
        summary = f"{status}: {tally}"
    # A TRL reward leaves a row out by returning None.
    left = max(m.item_honest.count(None) - len(m.left_out) for m in result.metrics)
    limits = [f"saw only {result.data.cut}"] * bool(result.data.cut)
    limits += [f"had no score on {left:,} of {len(result.data.ids):,} rows"] * (left > 0)
    some = f", which {' and '.join(limits)}," * bool(limits)
    summary = f"The gate{some} {summary}."
    if counts["not-comparable"]:
        summary += " To compare every cell, write a new baseline with `audit baseline`."
    return GateRecord(
        status=status, summary=summary, checks=found, waivers=waivers, compared=compared
    )
