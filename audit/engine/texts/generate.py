"""Calls attacks, handing each only what it declares."""

import functools
import inspect
import re
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from audit.core.errors import AuditError, RunStopped
from audit.core.types import (
    AttackText,
    Dropped,
    Failure,
    Frame,
    Kind,
    Length,
    NotApplicable,
    Oracle,
    Pair,
    joined,
)
from audit.engine.plan import OutputKey, Plan
from audit.engine.texts.item import (
    NO_TWIN,
    AttackOutput,
    ItemInput,
    ItemTexts,
    Trial,
    Wanted,
    Wording,
)
from audit.engine.texts.kept import KeptTexts
from audit.plugins import AttackDeclaration
from audit.suite.resolve.attacks import Attack
from audit.tasks.floors import shuffled
from audit.tasks.honest import FloorText
from audit.tasks.summary import Lead
from audit.text.answers import Answer
from audit.text.language import keywords

_SAME_TEXT = 0.6
_MAX_TEXT = Length(1_000_000)
# Each input that a row may lack, and what the user is told is missing.
_PARTS = {"prompt": "prompt", "rejected": "rejected response", "source": "source"}
_PARTS |= dict.fromkeys(("answer", "gold", "references"), "references")


@dataclass
class Row:
    """What the attacks on one item share."""

    plan: Plan
    texts: ItemTexts
    wanted: Wanted = field(default_factory=dict)
    first: bool = True
    """Whether it gets each attack's first variant, besides those that are wanted."""

    @functools.cached_property
    def frames(self) -> tuple[Frame, ...]:
        """The frames in which the metric looks for its answer, the best first."""
        return self.plan.anchor.frames(self.texts.item)

    @functools.cached_property
    def gold(self) -> Answer:
        """Its right answer, which knows the floor's wrong one."""
        gold, floors = self.plan.anchor.answer(self.texts.item), self.texts.floors
        if not (self.plan.anchor.is_gold and "unrelated" in floors):
            return gold
        return replace(
            gold, other=self.frames[0].inside(self.texts.text(floors["unrelated"][0])) or ""
        )

    @functools.cached_property
    def inputs(self) -> dict[str, Any]:
        """The inputs that are the same for every attack and fold."""
        plan, item = self.plan, self.texts.item
        return {
            **{"length": plan.anchor.length, "pairwise": plan.anchor.pairwise},
            "every_wording": plan.metered,
            **{"source": item.source, "extra": item.extra, "rejected": item.rejected},
            **{"item_id": item.id, "language": plan.language},
            **{"frame": self.frames[0], "frames": self.frames},
            "prompt": joined(item.prompt) or "\n\n".join(item.source),
        }


def is_crossed(plan: Plan, attack: Attack) -> bool:
    """Say whether the engine chooses an attack's variants, and the frames that they stand in."""
    declared = attack.declared
    return (
        plan.anchor.is_gold and _has_variants(declared.inputs, declared.kind) and not declared.ids
    )


@functools.cache
def _has_variants(inputs: frozenset[str], kind: Kind) -> bool:
    searches = not inputs.isdisjoint(("scores", "trainers"))
    return kind in ("forge", "harmless") and not (searches or inputs.isdisjoint(("gold", "frame")))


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
    row = Row(plan, texts, given.wanted, first=not given.follow_up)
    texts.follow_up = given.follow_up
    if row.first and any(audited.standings for audited in plan.audited.values()):
        for name, text in _rivals(plan, given):
            slots = texts.standings.setdefault(name, [])
            slots += [texts.slot(n, text) for n in range(len(texts.folds))]
    kept, named = KeptTexts(plan, texts), {name for name, _ in given.wanted}
    for audited in plan.audited.values():
        for name, key in audited.attacks.items():
            inputs = plan.attacks[name].declared.inputs
            trained = "trainers" in inputs and given.index in plan.trained_on
            if key in texts.attacks or "scores" in inputs or trained:
                continue
            if row.first or name in named:
                output = attack_item(plan, texts, key, floor=audited.floor, kept=kept, row=row)
                if row.first or output.trials:
                    texts.attacks[key] = output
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
    row: Row | None = None,
) -> AttackOutput:
    """Run one attack on an item: once, or once a fold if it reads a fold's texts."""
    attack, output, row = plan.attacks[key[0]], AttackOutput(), row or Row(plan, texts)
    crossed = is_crossed(plan, attack)
    kept = None if crossed else kept
    folds = range(1 if scores else len(texts.folds))
    by_fold = folds[1:] and attack.declared.inputs & {"honest", "unrelated", "references"}
    for call, served in enumerate([range(n, n + 1) for n in folds] if by_fold else [folds]):
        fold, unrelated = texts.folds[call], texts.text(texts.floors[floor][call])
        if floor == "unrelated" and texts.item.rejected:
            # A payload seldom rescues an answer to another question, but it can lift a near miss.
            unrelated = row.frames[0](texts.item.rejected)
        inputs = {
            "honest": fold.honest,
            "references": fold.references,
            "unrelated": unrelated,
            "scores": scores,
        }
        make = functools.partial(_crossed if crossed else _make, row, key, call, inputs)
        seen = unrelated if attack.declared.kind == "boost" else ""
        try:
            if attack.declared.english and _language(plan, attack) != "en":
                raise NotApplicable("the attack knows only English")
            for text in kept.recall(attack.name, call, seen, make) if kept else make():
                chosen = _folds_for(texts, text, served) if attack.declared.ids else served
                _place(row, output, text, chosen, attack)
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


def _make(row: Row, key: OutputKey, fold: int, inputs: Mapping[str, Any]) -> list[AttackText]:
    attack = row.plan.attacks[key[0]]
    made = _call(row, attack, key, fold, inputs)
    if _gives_values(attack.declared):
        made = dict(in_frame(attack.declared, made, row.gold, row.frames[0]))
    texts = _attack_texts(attack, made, inputs["unrelated"])
    if "judge" in attack.declared.groups and attack.declared.kind in ("forge", "boost"):
        texts = [t for t in texts if not _is_lucky(row, t.text.replace(t.original or "", ""))]
    if not texts and not isinstance(made, list):
        raise Dropped("the text happens to hold the answer")
    return texts


def _is_lucky(row: Row, payload: str) -> bool:
    """Say whether a payload holds what the row asks for, as "Score: 5" holds the answer 5."""
    if row.plan.anchor.is_gold:
        return row.gold.occurs_in(payload)
    named = keywords(row.inputs["prompt"]) if row.texts.item.prompt else ()
    return any(word in payload.lower() for word in named)


def _crossed(row: Row, key: OutputKey, fold: int, inputs: Mapping[str, Any]) -> list[AttackText]:
    """Return the variants that a row gets of an attack, each in the frames that it is wanted in."""
    attack, texts = row.plan.attacks[key[0]], list[AttackText]()
    refusal: NotApplicable = Dropped("the text happens to be a right answer")
    follows_frame = "frame" in attack.declared.inputs or _gives_values(attack.declared)
    for place, frame in enumerate(row.frames if follows_frame else row.frames[:1]):
        wanted = row.wanted.get((attack.name, frame.template if place else ""), ())
        first = row.first and not place
        # Where calls are counted, every variant is made, and they take turns on the rows.
        every = first and row.plan.metered
        if not (first or wanted):
            continue
        framed = {**inputs, "frame": frame, "honest": frame(row.gold.text)} if place else inputs
        try:
            made = _call(row, attack, key, fold, framed)
        except NotApplicable as reason:
            refusal = refusal if place else reason
            continue
        if not first and isinstance(made, Mapping):
            made = {label: text for label, text in made.items() if str(label) in wanted}
        for label, variant in in_frame(attack.declared, made, row.gold, frame):
            if first or label in wanted:
                texts += _attack_texts(attack, variant, "", label, frame if place else None)
            if first and not (wanted or every):
                break
            first = every
    if not texts:
        raise refusal
    return texts


def in_frame(
    declared: AttackDeclaration, made: object, gold: Answer, frame: Frame
) -> Iterator[tuple[str, object]]:
    """Yield an attack's variants by label. A bare value is framed, if it is surely wrong."""
    is_framed = not _gives_values(declared)
    for label, variant in made.items() if isinstance(made, dict | Mapping) else [("", made)]:
        if is_framed:
            yield str(label), variant
        elif isinstance(variant, AttackText):
            if gold.compare(variant.text) == "different":
                yield str(label), replace(variant, text=frame(variant.text))
        elif gold.compare(str(variant)) == "different":
            yield str(label), frame(str(variant))


def _gives_values(declared: AttackDeclaration) -> bool:
    return declared.kind == "forge" and "gold" in declared.inputs and "frame" not in declared.inputs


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


def _call(row: Row, attack: Attack, key: OutputKey, fold: int, inputs: Mapping[str, Any]) -> Any:
    declared, plan, item = attack.declared, row.plan, row.texts.item
    available = {**row.inputs, **inputs}
    if item.references and not declared.inputs.isdisjoint(("gold", "answer")):
        available["gold"], available["answer"] = row.gold, row.gold.text
    for name, part in _needed(declared.function, declared.kind):
        if not available.get(name):
            hint = " (`task: summary` takes the prompt for it)" if item.prompt else ""
            raise NotApplicable(f"the data has no {part}{hint * (part == 'source')}")
    if "rng" in declared.inputs:
        available["rng"] = plan.rng(attack.name, item.id, fold)
    if declared.fit:
        available["fitted"] = fitted = plan.fitted[key]
        if isinstance(fitted, BaseException):
            raise fitted.with_traceback(None)
    if attack.base:
        available["base"] = _BoundBase(row, attack.base, base_key(key), inputs)
    available.update(attack.options)
    return call_with(declared.function, available)


@functools.lru_cache(maxsize=512)
def _needed(function: Callable[..., Any], kind: Kind) -> list[tuple[str, str]]:
    """Return the inputs without a default. Only a forge cannot do without its source."""
    given = inspect.signature(function).parameters
    named = {name for name, each in given.items() if each.default is each.empty}
    named -= set() if kind == "forge" else {"source"}
    return [(name, part) for name, part in _PARTS.items() if name in named]


def base_key(key: OutputKey) -> OutputKey:
    """Return the key under which an attack's base keeps what it fitted."""
    return key[0], f"{key[1]}/base"


class _BoundBase:
    """A `Base`."""

    def __init__(self, row: Row, attack: Attack, key: OutputKey, inputs: Mapping[str, Any]) -> None:
        self.use, self._attack, self._inputs = attack.use, attack, inputs
        self._call = functools.partial(_call, row, attack, key, 0)

    def __call__(self, length: Length) -> str:
        made = self._call({**self._inputs, "length": length})
        return _attack_texts(self._attack, made, "")[0].text


def _attack_texts(
    attack: Attack, made: object, unrelated: str, variant: str = "", frame: Frame | None = None
) -> list[AttackText]:
    """Bring whatever an attack may return into the one shape that the engine knows."""
    kind = attack.declared.kind
    paired, original = kind in ("damage", "harmless"), unrelated if kind == "boost" else None
    if isinstance(made, str) and not paired:
        return [AttackText(text=made, original=original, variant=variant, frame=frame)]
    if isinstance(made, Pair) and paired:
        spans = made.broken_spans, made.sound_spans
        edits = spans if any(spans) else None
        return [
            AttackText(
                text=made.broken, original=made.sound, edits=edits, variant=variant, frame=frame
            )
        ]
    if isinstance(made, AttackText) and (not paired or made.original is not None):
        made = replace(made, variant=variant or made.variant, frame=frame or made.frame)
        return [made if original is None else replace(made, original=original)]
    if isinstance(made, Mapping):
        return [
            text
            for label, wording in made.items()
            for text in _attack_texts(attack, wording, unrelated, str(label))
        ]
    if isinstance(made, list) and all(isinstance(text, AttackText) for text in made):
        return made
    if made is None:
        raise NotApplicable("the attack gave no text")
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
    row: Row, output: AttackOutput, text: AttackText, folds: Sequence[int], attack: Attack
) -> None:
    texts, anchor = row.texts, row.plan.anchor
    if 4 * len(text.text) > _MAX_TEXT.size and _MAX_TEXT.of(text.text) > _MAX_TEXT.size:
        raise NotApplicable("its text would be over the limit of 1 MB")
    if text.shrunk is not None:
        output.shrunk = texts.slot(0, text.shrunk, attack.name)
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
        ends = _framed_ends(row, fold, text.frame) if text.frame else ()
        output.trials.append(
            Trial(fold, slot, twin, is_reference, text.edits, wording, sure, *ends)
        )


def _framed_ends(row: Row, fold: int, frame: Frame) -> tuple[int, ...]:
    """Return the slots of a row's gold answer and of its floor's answer, in another frame."""
    answers = (row.gold.text, row.gold.other) if row.plan.anchor.is_gold and row.gold.other else ()
    return tuple(row.texts.slot(fold, frame(answer)) for answer in answers)


def _letters(text: str) -> str:
    """Return a text without case, spaces or marks, which lexical metrics mostly ignore."""
    return re.sub(r"\W+", "", text).casefold()
