"""Finds what the built-in attacks made of an item in an earlier run."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from audit.core.types import AttackText, Dropped, Frame, Item, NotApplicable
from audit.engine.plan import OutputKey, Plan
from audit.engine.texts.item import ItemTexts
from audit.plugins import AttackDeclaration, declaration, registry
from audit.plugins.text_cache import digest
from audit.suite.resolve.attacks import Attack


def may_keep(attack: Attack) -> bool:
    """Say whether an attack's texts follow from our code, its options and its inputs alone."""
    use = attack.entry.use
    if not (isinstance(use, str) and registry.is_ours("attacks", use)) or attack.searches:
        return False
    declared = declaration(registry.load("attacks", use))
    reads_files = isinstance(declared, AttackDeclaration) and declared.expand
    return not reads_files and (attack.base is None or may_keep(attack.base))


def attack_keys(plan: Plan, sample: Callable[[], Sequence[Item]]) -> dict[str, str]:
    """Return, for each attack that may be kept, a digest of all that it gets besides an item."""
    if not (cache := plan.cache):
        return {}
    corpus = functools.cache(lambda: [digest(i.id, i.source, i.references) for i in sample()])

    def fits(attack: Attack | None) -> bool:
        return attack is not None and (attack.declared.fit is not None or fits(attack.base))

    return {
        name: digest(
            name, attack.signature, attack.declared.function.__name__, fits(attack) and corpus()
        )
        for name, attack in plan.attacks.items()
        if name in cache.origins
    }


def recall_fit(plan: Plan, key: OutputKey, fit: Callable[[], Any]) -> Any:
    """Return what `fit` does, unless an earlier run kept that.

    Only a built-in attack's mapping is kept, and it must hold nothing but JSON's types.
    """
    if not (plan.cache and key[0] in plan.attack_keys):
        return fit()
    name = digest(key, plan.attack_keys[key[0]], plan.seed, plan.anchor.length)
    if not (fitted := plan.cache.read(name)) and isinstance(fitted := fit(), dict):
        plan.cache.write(name, fitted)
    return fitted


def _stored(text: AttackText) -> list[Any]:
    """Return a text as JSON. Only files and searches set its other fields, and are not kept."""
    frame = text.frame and text.frame.template
    return [text.text, text.original, text.edits, frame, text.variant, text.sure, text.advisory]


def _restored(text: str, original: str | None, edits: Any, frame: Any, *more: Any) -> AttackText:
    if edits:
        edits = tuple(tuple(map(tuple, spans)) for spans in edits)
    labels = dict(zip(("variant", "sure", "advisory"), more, strict=True))
    return AttackText(
        text=text, original=original, edits=edits, frame=frame and Frame(frame), **labels
    )


class KeptTexts:
    """An item's page of the cache, with an entry for each call of an attack."""

    def __init__(self, plan: Plan, texts: ItemTexts) -> None:
        anchor, self._attacks, self._changed = plan.anchor, plan.attack_keys, False
        self._cache = plan.cache if self._attacks else None
        settings = plan.seed, anchor.length, anchor.frame, anchor.pairwise, plan.source_language
        self._key = (
            digest(texts.item, texts.folds, plan.language, settings, plan.metered)
            if self._cache
            else ""
        )
        self._entries = self._cache.read(self._key) if self._cache else {}

    @property
    def empty(self) -> bool:
        """Whether nothing is known of the item."""
        return not self._entries

    def recall(
        self, attack: str, fold: int, unrelated: str, make: Callable[[], list[AttackText]]
    ) -> list[AttackText]:
        """Return or raise what `make` does, calling it only if that is not known."""
        if attack not in self._attacks:
            return make()
        key = digest(self._attacks[attack], fold, unrelated)
        if key not in self._entries:
            try:
                self._entries[key] = list(map(_stored, make()))
            except NotApplicable as reason:
                self._entries[key] = {"dropped": isinstance(reason, Dropped), "why": str(reason)}
            self._changed = True
        if isinstance(found := self._entries[key], dict):
            raise (Dropped if found["dropped"] else NotApplicable)(found["why"])
        return [_restored(*fields) for fields in found]

    def save(self) -> None:
        """Write the page, if it has new entries."""
        if self._cache and self._changed:
            self._cache.write(self._key, self._entries)
