"""Calls attacks, handing each only what it declares."""

import functools
import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from audit.engine.plan import FloorText, Plan, SeriesKey
from audit.engine.texts.honest import outputs, shuffled
from audit.engine.texts.item import NO_TWIN, ItemInput, ItemTexts, Series, Trial
from audit.errors import AuditError, RunStopped
from audit.resolve.attacks import Attack
from audit.text.language import is_english
from audit.types import Failure, Found, Given, Item, Length, NotApplicable, Oracle, Pair

_SAME_TEXT = 0.6
_MAX_TEXT = Length(1_000_000)


def start(plan: Plan, job: ItemInput) -> ItemTexts:
    """Return an item's honest and floor texts."""
    folds = plan.spec.anchor.folds(job.item)
    work = ItemTexts(job.index, job.item, folds, [fold.references for fold in folds])
    work.honest = [work.slot(n, fold.honest) for n, fold in enumerate(folds)]
    for kind in dict.fromkeys(role.floor for role in plan.roles.values()):
        work.floors[kind] = [
            work.slot(n, job.unrelated[n % len(job.unrelated)])
            if kind == "unrelated"
            else work.slot(n, shuffled(fold.honest, plan.rng("floor", job.item.id, n)))
            for n, fold in enumerate(folds)
        ]
    return work


def generate(plan: Plan, job: ItemInput) -> ItemTexts:
    """Return an item's texts, except those that a search has yet to find."""
    work = start(plan, job)
    if any(role.standings for role in plan.roles.values()):
        lead = plan.spec.anchor.lead(job.item)
        rivals: dict[str | None, str] = {None: lead} if lead else {}
        rivals.update(outputs(job.item).items())
        for name, text in rivals.items():
            work.standings[name] = [work.slot(n, text) for n in range(len(work.folds))]
    for role in plan.roles.values():
        for name, key in role.series.items():
            inputs = plan.attacks[name].declared.inputs
            trained = "trainers" in inputs and job.index in plan.spec.trained_on
            if key not in work.series and "scores" not in inputs and not trained:
                work.series[key] = attack_item(plan, work, key, floor=role.floor)
    return work


def attack_item(
    plan: Plan, work: ItemTexts, key: SeriesKey, *, floor: FloorText, scores: Oracle | None = None
) -> Series:
    """Run one attack on an item: a forge once, the others once a fold, a search on one fold."""
    attack, series = plan.attacks[key[0]], Series()
    folds = range(1 if scores else len(work.folds))
    by_fold = bool(attack.declared.inputs & {"honest", "unrelated"})
    for call, served in enumerate([range(n, n + 1) for n in folds] if by_fold else [folds]):
        honest, unrelated = work.folds[call].honest, work.text(work.floors[floor][call])
        inputs = {"honest": honest, "unrelated": unrelated, "scores": scores}
        try:
            if attack.declared.english and not is_english(_sample(attack, work.item, honest)):
                raise NotApplicable("the attack knows only English")
            made = _call(plan, attack, key, work.item, plan.spec.anchor.length, call, inputs)
            if isinstance(made, Found) and made.shrunk is not None:
                series.shrunk = work.slot(0, made.shrunk)
            for given in _as_given(attack, made, unrelated):
                chosen = _folds_for(work, given, served) if isinstance(made, list) else served
                _place(work, series, given, chosen)
        except NotApplicable as reason:
            series.reason = str(reason) or "the attack gave no text"
        except (AuditError, RunStopped):
            raise
        except (Exception, SystemExit) as error:
            series.crash = crash(attack, error)
    return series


def crash(attack: Attack, error: BaseException) -> Failure:
    """Describe the exception that an attack raised."""
    message = f"the attack '{attack.name}' raised {type(error).__name__}: {error}"
    return Failure(message.splitlines()[0], "".join(traceback.format_exception(error)))


def call_with(function: Callable[..., Any], available: Mapping[str, Any]) -> Any:
    """Call a function with the arguments that it names."""
    return function(**{n: available[n] for n in _parameters(function) if n in available})


@functools.lru_cache(maxsize=512)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _sample(attack: Attack, item: Item, honest: str) -> str:
    """Return the text whose language decides. One that sees the source alone goes by that."""
    return item.source[0] if item.source and "honest" not in attack.sees else honest


def _call(
    plan: Plan,
    attack: Attack,
    key: SeriesKey,
    item: Item,
    length: Length,
    fold: int,
    inputs: Mapping[str, Any],
) -> Any:
    declared = attack.declared
    if "source" in declared.inputs and declared.kind == "forge" and not item.source:
        raise NotApplicable("the data has no source")
    available = {**attack.options, **inputs, "source": item.source, "length": length}
    available["item_id"] = item.id
    if "rng" in declared.inputs:
        available["rng"] = plan.rng(attack.name, item.id, fold)
    if declared.fit:
        available["fitted"] = fitted = plan.spec.fitted[key]
        if isinstance(fitted, BaseException):
            raise fitted.with_traceback(None)
    if attack.base:
        available["base"] = _BoundBase(plan, attack.base, base_key(key), item)
    return call_with(declared.function, available)


def base_key(key: SeriesKey) -> SeriesKey:
    """Return the key under which an attack's base keeps what it fitted."""
    return key[0], f"{key[1]}/base"


class _BoundBase:
    """A `Base`."""

    def __init__(self, plan: Plan, attack: Attack, key: SeriesKey, item: Item) -> None:
        self.use = attack.use
        self._text = functools.partial(_call, plan, attack, key, item, fold=0, inputs={})

    def __call__(self, length: Length) -> str:
        text = self._text(length)
        if text is None:
            raise NotApplicable("the base attack gave no text")
        return str(text.text if isinstance(text, Found) else text)


def _as_given(attack: Attack, made: object, unrelated: str) -> list[Given]:
    kind = attack.declared.kind
    made = made.text if isinstance(made, Found) else made
    if made is None:
        raise NotApplicable("the attack gave no text")
    if isinstance(made, list) and all(isinstance(given, Given) for given in made):
        return made
    if isinstance(made, Pair) and kind == "damage":
        return [Given(text=made.broken, original=made.sound)]
    if isinstance(made, str) and kind != "damage":
        return [Given(text=made, original=unrelated if kind == "boost" else None)]
    expected = "an audit.Pair(sound=..., broken=...)" if kind == "damage" else "a text"
    raise TypeError(f"a {kind} attack returns {expected}, not a {type(made).__name__}")


def _folds_for(work: ItemTexts, given: Given, folds: Sequence[int]) -> Sequence[int]:
    """Return the folds for a text from a file.

    A pair made from a reference belongs to the fold that holds it out: on any other, it would be
    scored against itself.
    """
    if given.fold is not None or given.original is None:
        return [fold for fold in folds if given.fold in (None, fold)]
    words = set(given.original.split())
    honest = {fold: set(work.folds[fold].honest.split()) for fold in folds}
    likeness = {n: len(words & own) / len(words | own) for n, own in honest.items() if own}
    closest = max(likeness, key=likeness.__getitem__, default=None)
    return [closest] if closest is not None and likeness[closest] >= _SAME_TEXT else folds


def _place(work: ItemTexts, series: Series, given: Given, folds: Sequence[int]) -> None:
    if _MAX_TEXT.of(given.text) > _MAX_TEXT.size:
        raise NotApplicable("its text would be over the limit of 1 MB")
    for fold in folds:
        if given.text in (given.original, work.folds[fold].honest):
            series.dropped += 1
        else:
            twin = NO_TWIN if given.original is None else work.slot(fold, given.original)
            series.trials.append(Trial(fold, work.slot(fold, given.text), twin))
