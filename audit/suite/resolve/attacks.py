"""Builds attacks, and expands groups of them."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from audit.core.errors import AuditError, nearest
from audit.core.types import Context, Kind
from audit.plugins import ATTACK_INPUTS, STANDARD_GROUPS, AttackDeclaration, declaration, registry
from audit.suite.entries import Entry, entry
from audit.suite.resolve.options import (
    check_unique,
    checked_options,
    declared_plugin,
    signature,
)

STANDARD = "standard"
_SIGHTS = {
    "source": "source",
    "corpus": "corpus",
    "honest": "honest",
    "gold": "answer",
    "scores": "scores",
    "trainers": "scores",
    "corpus_references": "other references",
    **{name: name for name in ("prompt", "references", "answer", "rejected", "extra")},
}


@dataclass(frozen=True, kw_only=True)
class Attack:
    """An attack with its options settled."""

    name: str
    use: str
    entry: Entry
    declared: AttackDeclaration
    options: Mapping[str, Any]
    base: "Attack | None" = None

    @property
    def signature(self) -> str:
        """Everything that changes its texts."""
        base = {"base": f"({self.base.signature})"} if self.base else {}
        return signature(self.use, self.declared.version, {**self.options, **base})

    @property
    def sees(self) -> frozenset[str]:
        """What it is handed, itself or through its base."""
        own = frozenset(_SIGHTS[name] for name in self.declared.inputs if name in _SIGHTS)
        return own | self.base.sees if self.base else own

    @property
    def searches(self) -> bool:
        """Whether it queries the metric under audit, so that each metric gets its own texts."""
        return "scores" in self.sees

    @property
    def budget(self) -> int:
        """How many queries a search may spend on an item."""
        return int(self.options["budget"])


def group(name: str) -> list[str]:
    """Return the attacks of a group, or none if the name is an attack's.

    Where another package has an attack or group by one of our names, that one wins.
    """
    ours, theirs = (members_of(name, built_in=built_in) for built_in in (True, False))
    our_attack = registry.is_ours("attacks", name)
    their_attack = name in registry.points("attacks") and not our_attack
    if (theirs or their_attack) and (ours or our_attack):
        registry.warn_of_shadow(name)
    return [] if their_attack else theirs or ours


def members_of(name: str, *, built_in: bool) -> list[str]:
    """Return our own attacks that are in a group, or other packages'."""
    points = registry.points("attacks")
    own = (attack for attack, point in points.items() if registry.built_in(point) == built_in)
    return sorted((attack for attack in own if name in _groups(attack, built_in)), key=_position)


def _position(attack: str) -> tuple[int, tuple[str, ...], str, int]:
    """Order attacks by kind and then as they are written, since entry points come by name."""
    declared = declaration(registry.load("attacks", attack))
    assert isinstance(declared, AttackDeclaration)
    code = inspect.unwrap(declared.function).__code__
    kind = get_args(Kind).index(declared.kind)
    return kind, declared.groups[:1], declared.function.__module__, code.co_firstlineno


def group_names() -> set[str]:
    """Return the name of every group."""
    points = registry.points("attacks")
    return {g for name, point in points.items() for g in _groups(name, registry.built_in(point))}


def _groups(attack: str, ours: bool) -> tuple[str, ...]:
    try:
        declared = declaration(registry.points("attacks")[attack].load())
    except (Exception, SystemExit):
        # A broken package is reported when one of its own attacks is named.
        return ()
    if not isinstance(declared, AttackDeclaration):
        return ()
    standard = ours and not set(declared.groups).isdisjoint(STANDARD_GROUPS)
    return (*declared.groups, STANDARD) if standard else declared.groups


@dataclass
class AttackBuilder:
    """Builds attacks, with the attacks that they name."""

    context: Context
    named: Mapping[str, Entry] = field(default_factory=dict)
    """Entries that a `base` may name."""
    anchor: str = ""
    """The kind of honest text that all the run's metrics have, which picks attacks' variants."""
    files: set[Path] = field(default_factory=set)

    def build_all(self, entries: Sequence[Entry]) -> list[Attack]:
        """Return the attacks of a suite. An entry of its own replaces a group's member."""
        members = [self._members(e) for e in entries]
        own = [e for e, names in zip(entries, members, strict=True) if not names]
        check_unique(own, "attacks")
        chosen: dict[str, Entry] = {}
        for listed, names in zip(entries, members, strict=True):
            for name in names:
                chosen.setdefault(name, replace(listed, use=name, name=name))
            if not names:
                chosen[listed.name] = listed
        attacks = [part for e in chosen.values() for part in self._expanded(self._build(e))]
        check_unique([replace(a.entry, name=a.name) for a in attacks], "attacks")
        return attacks

    def _members(self, listed: Entry) -> list[str]:
        use = listed.use
        if not isinstance(use, str) or ":" in use:
            return []
        with listed.place.blamed():
            if not (members := group(use)):
                if use in registry.points("attacks"):
                    return []
                valid = [*registry.points("attacks"), *group_names()]
                raise AuditError(f"unknown attack '{use}'. {nearest(use, valid)}")
            if listed.options or listed.name != use:
                raise AuditError(f"'{use}' is a group of attacks, and takes no name or options")
        return members

    def _build(self, listed: Entry, *, inside: tuple[str, ...] = ()) -> Attack:
        with listed.place.blamed():
            declared, files = declared_plugin(listed, "attacks", AttackDeclaration, self.context)
            self.files.update(files)
            if isinstance(
                variant := declaration(declared.variants.get(self.anchor)), AttackDeclaration
            ):
                declared = replace(variant, groups=declared.groups)
            linked = ("base",) if "base" in declared.inputs else ()
            options = checked_options(declared.function, listed, inputs=ATTACK_INPUTS, also=linked)
            base = self._base(listed, declared, inside) if linked else None
            attack = Attack(
                name=listed.name,
                use=listed.label,
                entry=listed,
                declared=declared,
                options=options,
                base=base,
            )
            _check(attack)
        return attack

    def _base(self, owner: Entry, declared: AttackDeclaration, inside: tuple[str, ...]) -> Attack:
        value = owner.options.get("base", declared.base)
        if value is None:
            raise AuditError(f"the option 'base' of {owner.label} is required")
        # Only a base that the user wrote refers to the suite's own entries.
        named = isinstance(value, str) and "base" in owner.options and value in self.named
        if named and value not in (owner.name, *inside):
            listed = self.named[value]
        else:
            listed = entry(value, folder=owner.folder, place=owner.place.at("base"))
        base = self._build(listed, inside=(*inside, owner.name))
        if base.declared.kind != "forge" or base.searches or base.declared.expand:
            raise AuditError(f"a base must forge its text without scores; '{base.use}' does not")
        return base

    def _expanded(self, attack: Attack) -> list[Attack]:
        if attack.declared.expand is None:
            return [attack]
        context = replace(self.context, folder=attack.entry.folder)
        with attack.entry.place.blamed():
            parts, files = attack.declared.expand(context=context, **attack.options)
        self.files.update(files)
        return [
            replace(attack, name=f"{attack.name}/{label}".rstrip("/"), declared=part, options={})
            for label, part in parts.items()
        ]


def _check(attack: Attack) -> None:
    """Refuse a function that asks for what its kind is never handed."""
    kind, inputs = attack.declared.kind, attack.declared.inputs
    if "honest" in inputs and kind == "boost":
        raise AuditError(f"'{attack.use}' takes 'honest', and a boost starts from 'unrelated'")
    for name, needed in (("unrelated", "boost"), ("scores", "forge")):
        if name in inputs and kind != needed:
            raise AuditError(f"'{attack.use}' takes '{name}', which only a {needed} attack gets")
    if attack.searches and "budget" not in attack.options:
        raise AuditError(f"'{attack.use}' searches, so it needs a parameter 'budget'")
