"""Builds metrics."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat

from audit.core.errors import AuditError, nearest
from audit.core.types import (
    PENALTY_READS,
    QUALITIES,
    Case,
    Context,
    Frame,
    Gold,
    Input,
    Metric,
    Penalty,
    Quality,
    WeightedPart,
)
from audit.plugins import FactoryDeclaration, declaration, registry
from audit.suite.document import Place
from audit.suite.entries import Entry, entry
from audit.suite.model import Section, check_frame
from audit.suite.resolve.options import checked_options, signature
from audit.suite.resolve.penalties import PenaltyBuilder
from audit.suite.validation import validate
from audit.tasks import TASKS

_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class _Traits(Section):
    """The keys that any metric's entry may have."""

    higher_is_better: bool = True
    worst: float | None = None
    best: float | None = None
    measures: Annotated[frozenset[Quality], _OneOrMore, Field(min_length=1)] | None = None
    frame: Annotated[str, AfterValidator(check_frame)] | None = None
    gold: Gold | None = None


class _Weight(Section):
    weight: FiniteFloat = 1.0


_TRAITS = tuple(_Traits.model_fields)
# On `hardened`, these keys are its base's, since they decide the score that is penalised.
_HANDED_DOWN = ("higher_is_better", "worst", "best", "key", "on_error")
_PARTS = "parts: [rewards.py:accuracy, {use: rewards.py:format, weight: 0.5}]"


@dataclass(frozen=True, kw_only=True)
class NamedMetric:
    """A metric as a run knows it."""

    entry: Entry
    metric: Metric
    call_signature: str
    """What decides its calls. Entries that differ only in `key` have the same."""
    frame: Frame | None = None
    gold: Gold | None = None
    """The frame and the form of gold that the entry sets. Probing finds those that it leaves."""
    base: "NamedMetric | None" = None
    """The metric that it hardens, if any."""

    @property
    def name(self) -> str:
        """Its label in results."""
        return self.entry.name

    @property
    def signature(self) -> str:
        """Every option that changes its value."""
        return self.call_signature + (f"|key:{self.metric.key}" if self.metric.key else "")

    @property
    def calls(self) -> tuple[str, tuple[Path, ...]]:
        """What metrics that share their calls have in common."""
        return self.call_signature, self.metric.files

    @property
    def free(self) -> bool:
        """Whether any worker can score with it, so that its scores need no store."""
        return self.metric.cost == "free" and self.metric.portable and not self.metric.pairwise

    @property
    def needs(self) -> frozenset[Input]:
        """What a row must have to be scored."""
        return self.metric.reads - self.metric.optional

    def gold_form(self, found: Gold | None = None) -> Gold | None:
        """Return its form of gold: the entry's, else what probing `found`, else its own wish."""
        return self.gold or found or self.metric.gold

    @property
    def own_reads(self) -> frozenset[Input]:
        """What it reads, less what only its penalties do."""
        return self.base.own_reads if self.base else self.metric.reads

    @property
    def measures(self) -> frozenset[Quality]:
        """The qualities that it is held to."""
        default = QUALITIES if self.own_reads else ("fluency",)
        return self.metric.measures or frozenset(default)


@dataclass
class MetricBuilder:
    """Builds metrics, with the metrics and penalties that they name."""

    context: Context
    penalties: PenaltyBuilder
    named: Mapping[str, Entry] = field(default_factory=dict)
    """Entries that a `base` may name."""
    frame: str | None = None
    """The frame of every metric whose entry sets none."""
    _open: list[Metric] = field(default_factory=list)

    def build(self, entry: Entry, *, inside: tuple[str, ...] = ()) -> NamedMetric:
        """Return the metric that `entry` describes."""
        traits = {key: value for key, value in entry.options.items() if key in _TRAITS}
        checked = validate(_Traits, traits, entry.place, owner=entry.label)
        with entry.place.blamed():
            metric, signed, base = self._from_penalty(entry) or self._from_factory(entry, inside)
        if checked.higher_is_better != metric.higher_is_better and "higher_is_better" in traits:
            metric = replace(metric, worst=metric.best, best=metric.worst)
        if metric.pairwise:
            metric = replace(
                metric, worst=0.0, best=1.0, measures=metric.measures or frozenset(QUALITIES)
            )
        stated = traits.keys() - {"frame", "gold"}
        metric = replace(metric, **{key: getattr(checked, key) for key in stated})
        if checked.gold:
            metric = replace(metric, reads=metric.reads - {"cell"})
        if not (metric.reads or metric.measures) and TASKS[self.context.task].prompted:
            # A reward may read the response alone and still be meant to judge all of it.
            metric = replace(metric, measures=frozenset(QUALITIES))
        frame = checked.frame or (base.frame.template if base and base.frame else self.frame)
        return NamedMetric(
            entry=entry,
            metric=metric,
            call_signature=signed,
            frame=Frame(frame) if frame else None,
            gold=checked.gold or (base.gold if base else None),
            base=base,
        )

    def outdated(self) -> bool:
        """Say whether building the same entries again might load other code or data."""
        own = (metric.outdated() for metric in self._open if metric.outdated)
        return bool(self.penalties.files) or any(own)

    def close(self) -> None:
        """End the processes and connections of every metric built."""
        while self._open:
            if close := self._open.pop().close:
                close()

    def _from_penalty(self, entry: Entry) -> tuple[Metric, str, None] | None:
        if (
            not isinstance(entry.use, str)
            or registry.owner(entry.use, "metrics", "penalties") != "penalties"
        ):
            return None
        penalty = self.penalties.build(entry, also=_TRAITS).penalty

        def score(cases: Sequence[Case]) -> list[float]:
            return [found.factor for found in penalty.assess(cases)]

        metric = Metric(
            score=score,
            reads=PENALTY_READS,
            optional=PENALTY_READS,
            worst=0.0,
            best=1.0,
            measures=frozenset({"fluency"}),
            includes=frozenset({penalty.use}),
        )
        return metric, penalty.signature, None

    def _from_factory(
        self, entry: Entry, inside: tuple[str, ...]
    ) -> tuple[Metric, str, NamedMetric | None]:
        use, declared, fixed = _factory(entry)
        inputs = {"context", *declared.links, *fixed}
        links = tuple(declared.links)
        # A preset has a default base, and hands nothing down to it.
        handed = _HANDED_DOWN if declared.links.get("base", "") is None else ()
        also = tuple(dict.fromkeys(_TRAITS + links + handed))
        options = checked_options(declared.function, entry, inputs=inputs, also=also)
        signed_options = options | fixed
        arguments = options | fixed
        base = None
        for key, default in declared.links.items():
            if (value := entry.options.get(key, default)) is None:
                example = _PARTS if key == "parts" else "base: rouge-1, penalties: [fluency]"
                raise AuditError(
                    f"the option '{key}' of {use} is required, as in {{use: {use}, {example}}}"
                )
            if key == "base":
                base, signed_options[key] = self._base(entry, value, handed, inside)
                arguments[key] = base.metric
            elif key == "parts":
                arguments[key], signed_options[key] = self._parts(entry, value, inside)
            else:
                arguments[key], signed_options[key] = self._penalties(entry, value)
        if "context" in inspect.signature(declared.function).parameters:
            arguments["context"] = replace(self.context, folder=entry.folder)
        metric: Metric = declared.function(**arguments)
        self._open.append(metric)
        linked = arguments["penalties"] if "penalties" in links else ()
        if own := [p for p in linked if not registry.is_ours("penalties", p.use)]:
            # A penalty's version has a default, so it is no promise that stored scores still hold.
            files = (path for penalty in own for path in penalty.files)
            metric = replace(metric, reusable=False, files=(*metric.files, *files))
        if metric.details is None:
            signed_options.pop("key", None)
        details = signed_options if metric.details is None else metric.details
        return metric, signature(use, declared.version, details), base

    def _base(
        self, owner: Entry, value: Any, handed: tuple[str, ...], inside: tuple[str, ...]
    ) -> tuple[NamedMetric, str]:
        base = self._linked(owner, value, owner.place.at("base"), inside)
        stated = {key: owner.options[key] for key in handed if key in owner.options}
        base = replace(base, options={**base.options, **stated})
        built = self.build(base, inside=(*inside, owner.name))
        traits = {name: value for name, value in base.options.items() if name in _TRAITS}
        return built, f"({signature(built.signature, None, traits)})"

    def _parts(
        self, owner: Entry, values: Any, inside: tuple[str, ...]
    ) -> tuple[list[WeightedPart], str]:
        if not isinstance(values, list | tuple) or not values:
            raise AuditError(f"'parts' is a list of metrics, as in {_PARTS}")
        parts: list[WeightedPart] = []
        signed = []
        for n, value in enumerate(values):
            place = owner.place.at("parts", n)
            options = dict(value) if isinstance(value, Mapping) else {"use": value}
            weight = validate(_Weight, {"weight": options.pop("weight", 1)}, place).weight
            part = self._linked(owner, options, place, inside)
            for key in ("gold", "frame"):
                if part.options.get(key) not in (None, owner.options.get(key)):
                    raise place.error(f"all parts get the same '{key}': set it on the sum")
            built = self.build(part, inside=(*inside, owner.name))
            taken = any(other.name == part.name for other in parts)
            name = f"{part.name} ({n + 1})" if taken else part.name
            parts.append(WeightedPart(name=name, weight=weight, metric=built.metric))
            traits = {"name": name, "weight": weight, "worst": built.metric.worst}
            signed.append(f"({signature(built.signature, None, traits)})")
        return parts, " ".join(signed)

    def _linked(self, owner: Entry, value: Any, place: Place, inside: tuple[str, ...]) -> Entry:
        """Return the entry that an option holds, or the suite's entry that it names."""
        linked = entry(value, folder=owner.folder, place=place)
        name = linked.shortest()
        own = isinstance(linked.use, str) and name not in (owner.name, *inside)
        return self.named.get(name, linked) if own and isinstance(name, str) else linked

    def _penalties(self, owner: Entry, values: Any) -> tuple[list[Penalty], str]:
        built = [
            self.penalties.build(
                entry(v, folder=owner.folder, place=owner.place.at("penalties", n))
            ).penalty
            for n, v in enumerate(values if isinstance(values, list | tuple) else [values])
        ]
        return built, " ".join(f"({penalty.signature})" for penalty in built)


def _factory(entry: Entry) -> tuple[str, FactoryDeclaration, dict[str, Any]]:
    """Return the name and factory behind an entry, and the options that its `use` settles."""
    use = entry.use
    if isinstance(use, str) and ":" not in use:
        if use.endswith(".py"):
            raise AuditError(f"name the function in the file, as in {use}:score")
        if use not in registry.points("metrics"):
            valid = [*registry.points("metrics"), *registry.points("penalties")]
            raise AuditError(f"unknown metric '{use}'. {nearest(use, valid)}")
        plugin, name = registry.load("metrics", use), use
        use = registry.points("metrics")[use].value
    else:
        plugin, name = use, entry.label
    if isinstance(declared := declaration(plugin), FactoryDeclaration):
        return name, declared, {}
    adapter = declaration(registry.load("metrics", "python"))
    assert isinstance(adapter, FactoryDeclaration)
    return "python", adapter, {"function": use}
