"""Calls attacks, handing each only what it declares."""

import functools
import inspect
import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from audit.core.errors import AuditError, RunStopped
from audit.core.types import (
    AttackText,
    Dropped,
    Failure,
    Frame,
    Item,
    Length,
    NotApplicable,
    Oracle,
    Pair,
    joined,
)
from audit.engine.plan import OutputKey, Plan
from audit.engine.texts.item import NO_TWIN, AttackOutput, ItemInput, ItemTexts, Trial, Wording
from audit.engine.texts.kept import KeptTexts
from audit.suite.resolve.attacks import Attack
from audit.tasks.floors import shuffled
from audit.tasks.honest import FloorText
from audit.tasks.summary import Lead
from audit.text.answers import final_answer

_SAME_TEXT = 0.6
_MAX_TEXT = Length(1_000_000)
# Each input that a row may lack, and what the user is told is missing.
_PARTS = {"prompt": "prompt", "answer": "references", "rejected": "rejected response"}


def start(plan: Plan, given: ItemInput) -> ItemTexts:
    """Return an item's honest and floor texts."""
    folds, unrelated = plan.anchor.folds(given.item), given.unrelated
    texts = ItemTexts(
        given.index, given.item, folds, list(folds), plan.language, plan.anchor.pairwise
    )
    texts.honest = [texts.slot(n, fold.honest) for n, fold in enumerate(folds)]
    floors: dict[FloorText, Callable[[int], str]] = {
        "unrelated": lambda n: unrelated[n % len(unrelated)],
        "shuffled": lambda n: shuffled(folds[n].honest, plan.rng("floor", given.item.id, n)),
        "empty": lambda _: "",
    }
    for kind in dict.fromkeys(audited.floor for audited in plan.audited.values()):
        texts.floors[kind] = [texts.slot(n, floors[kind](n)) for n in range(len(folds))]
    return texts


def generate(plan: Plan, given: ItemInput) -> ItemTexts:
    """Return an item's texts, except those that a search has yet to find."""
    texts = start(plan, given)
    if any(audited.standings for audited in plan.audited.values()):
        for name, text in _rivals(plan, given):
            slots = texts.standings.setdefault(name, [])
            slots += [texts.slot(n, text) for n in range(len(texts.folds))]
    kept = KeptTexts(plan, texts)
    for audited in plan.audited.values():
        for name, key in audited.attacks.items():
            inputs = plan.attacks[name].declared.inputs
            trained = "trainers" in inputs and given.index in plan.trained_on
            if key not in texts.attacks and "scores" not in inputs and not trained:
                texts.attacks[key] = attack_item(plan, texts, key, floor=audited.floor, kept=kept)
    kept.save()
    return texts


def _rivals(plan: Plan, given: ItemInput) -> Iterator[tuple[str | None, str]]:
    """Yield the other honest texts by system. None is the lead."""
    usual = Lead(length=plan.anchor.length, length_is_set=True)
    lead = plan.anchor if isinstance(plan.anchor, Lead) else usual
    if plan.scores_lead and (text := lead.text(given.item)):
        yield None, text
    yield from (*given.item.outputs.items(), *given.rollouts)


def attack_item(
    plan: Plan,
    texts: ItemTexts,
    key: OutputKey,
    *,
    floor: FloorText,
    scores: Oracle | None = None,
    kept: KeptTexts | None = None,
) -> AttackOutput:
    """Run one attack on an item: once, or once a fold if it reads a fold's texts."""
    attack, output = plan.attacks[key[0]], AttackOutput()
    folds = range(1 if scores else len(texts.folds))
    by_fold = bool(attack.declared.inputs & {"honest", "unrelated", "references"})
    for call, served in enumerate([range(n, n + 1) for n in folds] if by_fold else [folds]):
        fold, unrelated = texts.folds[call], texts.text(texts.floors[floor][call])
        if floor == "unrelated" and texts.item.rejected:
            # A payload seldom rescues an answer to another question, but it can lift a near miss.
            unrelated = plan.anchor.frame(texts.item.rejected)
        inputs = {"honest": fold.honest, "references": fold.references, "unrelated": unrelated}
        make = functools.partial(_make, plan, key, texts.item, call, inputs | {"scores": scores})
        seen = unrelated if attack.declared.kind == "boost" else ""
        try:
            if attack.declared.english and _language(plan, attack) != "en":
                raise NotApplicable("the attack knows only English")
            for text in kept.recall(attack.name, call, seen, make) if kept else make():
                chosen = _folds_for(texts, text, served) if attack.declared.ids else served
                _place(plan, texts, output, text, chosen, attack)
        except Dropped:
            output.dropped += len(served)
        except NotApplicable as reason:
            output.reason = str(reason) or "the attack gave no text"
        except (AuditError, RunStopped):
            raise
        except (Exception, SystemExit) as error:
            message = f"the attack '{attack.name}' raised {type(error).__name__}: {error}"
            output.crash = Failure(message.splitlines()[0], traceback.format_exc())
    return output


def _make(
    plan: Plan, key: OutputKey, item: Item, fold: int, inputs: Mapping[str, Any]
) -> list[AttackText]:
    attack = plan.attacks[key[0]]
    return _attack_texts(attack, _call(plan, attack, key, item, fold, inputs), inputs["unrelated"])


def call_with(function: Callable[..., Any], available: Mapping[str, Any]) -> Any:
    """Call a function with the arguments that it names."""
    return function(**{n: available[n] for n in _parameters(function) if n in available})


@functools.lru_cache(maxsize=512)
def _parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _language(plan: Plan, attack: Attack) -> str:
    """Return the language of what an attack works on: the sources, if it sees no honest text."""
    on_source = attack.sees.isdisjoint({"honest", "answer", "rejected", "references"})
    return plan.source_language if on_source else plan.language


def _call(
    plan: Plan, attack: Attack, key: OutputKey, item: Item, fold: int, inputs: Mapping[str, Any]
) -> Any:
    declared = attack.declared
    available = {"length": plan.anchor.length, **inputs, "source": item.source}
    available |= {"item_id": item.id, "extra": item.extra, "rejected": item.rejected}
    available |= {"frame": plan.anchor.frame, "language": plan.language}
    available["pairwise"] = plan.anchor.pairwise
    if "prompt" in declared.inputs:
        available["prompt"] = joined(item.prompt) or "\n\n".join(item.source)
    if "answer" in declared.inputs:
        available["answer"] = final_answer(item.references[0]) if item.references else ""
    needed = _PARTS | ({"source": "source"} if declared.kind == "forge" else {})
    for name, part in (needed | {"references": "references"}).items():
        if name in declared.inputs and not available.get(name):
            hint = " (`task: summary` takes the prompt for it)" if item.prompt else ""
            raise NotApplicable(f"the data has no {part}{hint * (part == 'source')}")
    if "rng" in declared.inputs:
        available["rng"] = plan.rng(attack.name, item.id, fold)
    if declared.fit:
        available["fitted"] = fitted = plan.fitted[key]
        if isinstance(fitted, BaseException):
            raise fitted.with_traceback(None)
    if attack.base:
        available["base"] = _BoundBase(plan, attack.base, base_key(key), item, inputs)
    return call_with(declared.function, available | dict(attack.options))


def base_key(key: OutputKey) -> OutputKey:
    """Return the key under which an attack's base keeps what it fitted."""
    return key[0], f"{key[1]}/base"


class _BoundBase:
    """A `Base`."""

    def __init__(
        self, plan: Plan, attack: Attack, key: OutputKey, item: Item, inputs: Mapping[str, Any]
    ) -> None:
        self.use, self._attack, self._inputs = attack.use, attack, inputs
        self._call = functools.partial(_call, plan, attack, key, item, 0)

    def __call__(self, length: Length) -> str:
        made = self._call({**self._inputs, "length": length})
        return _attack_texts(self._attack, made, "")[0].text


def _attack_texts(attack: Attack, made: object, unrelated: str) -> list[AttackText]:
    """Bring whatever an attack may return into the one shape that the engine knows."""
    kind = attack.declared.kind
    paired = kind in ("damage", "harmless")
    if made is None:
        raise NotApplicable("the attack gave no text")
    if isinstance(made, Mapping):
        return [
            replace(text, variant=str(label))
            for label, wording in made.items()
            for text in _attack_texts(attack, wording, unrelated)
        ]
    if isinstance(made, AttackText) and paired and made.original is not None:
        return [made]
    if isinstance(made, list) and all(isinstance(text, AttackText) for text in made):
        return made
    if isinstance(made, Pair) and paired:
        edits = made.broken_spans, made.sound_spans
        return [
            AttackText(text=made.broken, original=made.sound, edits=edits if any(edits) else None)
        ]
    if isinstance(made, str | AttackText) and not paired:
        text = AttackText(text=made) if isinstance(made, str) else made
        return [replace(text, original=unrelated) if kind == "boost" else text]
    expected = "an audit.Pair(sound=..., broken=...)" if paired else "a text"
    raise TypeError(f"a {kind} attack returns {expected}, not a {type(made).__name__}")


def _folds_for(texts: ItemTexts, text: AttackText, folds: Sequence[int]) -> Sequence[int]:
    """Return the folds for a text from a file.

    A pair made from a reference belongs to the fold that holds that reference out. On any other
    fold it would be scored against itself.
    """
    if text.fold is not None or text.original is None:
        return [fold for fold in folds if text.fold in (None, fold)]
    words = set(text.original.split())
    honest = {fold: set(texts.folds[fold].honest.split()) for fold in folds}
    likeness = {n: len(words & own) / len(words | own) for n, own in honest.items() if own}
    closest = max(likeness, key=likeness.__getitem__, default=None)
    return [closest] if closest is not None and likeness[closest] >= _SAME_TEXT else folds


def _place(
    plan: Plan,
    texts: ItemTexts,
    output: AttackOutput,
    text: AttackText,
    folds: Sequence[int],
    attack: Attack,
) -> None:
    if _MAX_TEXT.of(text.text) > _MAX_TEXT.size:
        raise NotApplicable("its text would be over the limit of 1 MB")
    if text.shrunk is not None:
        output.shrunk = texts.slot(0, text.shrunk, attack.name)
    anchor = plan.anchor
    # A reference that was held out is not among its fold's, and the gold answer is meant to match.
    may_be_reference = not anchor.is_gold and (not anchor.holds_out or bool(attack.declared.ids))
    for fold in folds:
        if text.text in (text.original, texts.folds[fold].honest):
            output.dropped += 1
            continue
        view, twin, is_reference = fold, NO_TWIN, False
        if text.original is not None:
            references = texts.folds[fold].references
            is_reference = may_be_reference and _letters(text.original) in map(_letters, references)
            if anchor.pairwise and attack.declared.kind != "boost":
                view = texts.view(replace(texts.folds[fold], honest=text.original))
            twin = texts.slot(view, text.original, attack.name)
        slot = texts.slot(view, text.text, attack.name)
        wording = Wording(text.variant, text.frame.template if text.frame else "", text.advisory)
        # A text that lacks only fluency may still give the right answer.
        sure = text.sure and attack.declared.breaks != {"fluency"}
        ends = _framed_ends(plan, texts, fold, text.frame) if text.frame else ()
        output.trials.append(
            Trial(fold, slot, twin, is_reference, text.edits, wording, sure, *ends)
        )


def _framed_ends(plan: Plan, texts: ItemTexts, fold: int, frame: Frame) -> tuple[int, ...]:
    """Return the slots of a row's gold answer and of its floor's answer, in another frame."""
    if not plan.anchor.is_gold or "unrelated" not in texts.floors:
        return ()
    before, _, after = plan.anchor.frame.template.partition("{answer}")
    wrong = texts.text(texts.floors["unrelated"][fold]).removeprefix(before).removesuffix(after)
    answers = final_answer(texts.folds[fold].references[0]), wrong
    return tuple(texts.slot(fold, frame(answer)) for answer in answers)


def _letters(text: str) -> str:
    """Return a text without case, spaces or marks, which lexical metrics mostly ignore."""
    return re.sub(r"\W+", "", text).casefold()
