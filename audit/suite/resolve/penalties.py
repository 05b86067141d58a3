"""Builds penalties."""

import inspect
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from audit.core.errors import AuditError, RunStopped
from audit.core.types import Assessment, Case, Context, Penalty
from audit.plugins import PENALTY_INPUTS, Dial, PenaltyDeclaration, registry
from audit.plugins.text_cache import TextCache
from audit.suite.entries import Entry
from audit.suite.resolve.options import checked_options, declared_plugin, signature
from audit.suite.resolve.reading import LENGTH_PENALTIES, past_reasoning, without_gold_answers
from audit.suite.resolve.reuse import Assess, keeping, remembering


@dataclass(frozen=True, kw_only=True)
class NamedPenalty:
    """A penalty as a run knows it."""

    name: str
    description: str
    penalty: Penalty
    entry: Entry
    """Its entry, without `calibrate`."""
    options: Mapping[str, Any]
    """Every option, as the entry sets it or by default."""
    calibrate: bool | None
    """What its entry says about calibration, if anything."""
    dials: tuple[Dial, ...]
    fixed_terms: tuple[str, ...]


@dataclass
class PenaltyBuilder:
    """Builds each distinct penalty once, so that all who use it share its work."""

    context: Context
    cache: TextCache | None = None
    files: set[Path] = field(default_factory=set)
    _built: dict[str, Penalty] = field(default_factory=dict)

    def build(
        self, entry: Entry, *, also: tuple[str, ...] = (), may_calibrate: bool = False
    ) -> NamedPenalty:
        """Return the penalty that `entry` describes, ignoring the keys in `also`.

        Only a caller that has honest texts to fit it to passes `may_calibrate`.
        """
        with entry.place.blamed():
            declared, files = declared_plugin(entry, "penalties", PenaltyDeclaration, self.context)
            entry, calibrate = _calibrate_key(entry, declared, allowed=may_calibrate)
            also = (*also, "calibrate") if may_calibrate and declared.dials else also
            options = checked_options(declared.function, entry, inputs=PENALTY_INPUTS, also=also)
            if declared.check:
                declared.check(options)
            shown = declared.sign(options) if declared.sign else options
            signed = signature(entry.label, declared.version, shown)
            signed += f"|language:{self.context.language}" if self.context.language else ""
            key = signed if isinstance(entry.use, str) else f"{signed}|{id(entry.use)}"
            if key not in self._built:
                assess = _assessor(entry.label, declared.function, options)
                ours = isinstance(entry.use, str) and registry.is_ours("penalties", entry.use)
                # A neural model's last digits depend on its device and on the rest of its batch.
                if self.cache and ours and not options.get("model"):
                    assess = keeping(assess, self.cache, signed)
                if ours and entry.use in LENGTH_PENALTIES:
                    assess = without_gold_answers(assess, self.context)
                assess = assess if declared.reads_reasoning else past_reasoning(assess)
                self._built[key] = Penalty(
                    use=entry.label, signature=signed, assess=remembering(assess), files=files
                )
        self.files.update(files)
        return NamedPenalty(
            name=entry.name,
            description=declared.description,
            penalty=self._built[key],
            entry=entry,
            options=options,
            calibrate=calibrate,
            dials=declared.dials,
            fixed_terms=declared.fixed_terms,
        )


def _calibrate_key(
    entry: Entry, declared: PenaltyDeclaration, *, allowed: bool
) -> tuple[Entry, bool | None]:
    """Take `calibrate` out of an entry, unless the penalty has an option of that name."""
    own = inspect.signature(declared.function).parameters
    if "calibrate" not in entry.options or "calibrate" in own:
        return entry, False if any(dial.caution for dial in declared.dials) else None
    options, place = dict(entry.options), entry.place.at("calibrate")
    asked = options.pop("calibrate")
    if not isinstance(asked, bool):
        raise place.error(f"'calibrate' is true or false, not {asked!r:.60}")
    if asked and not declared.dials:
        raise place.error(
            f"'calibrate' works on the built-in penalties, and '{entry.label}' is not one of them: "
            "set its options by hand"
        )
    if asked and not allowed:
        raise place.error(
            "'calibrate' needs honest texts, so it works only in a suite's own 'penalties'. "
            "Run `audit run --calibrate`, and use the fitted options that it prints"
        )
    return replace(entry, options=options), asked


def _assessor(use: str, function: Callable[..., Any], options: dict[str, Any]) -> Assess:
    inputs = PENALTY_INPUTS & inspect.signature(function).parameters.keys()
    fields = {name: name.removeprefix("corpus_") for name in inputs}

    def assess_one(case: Case) -> Any:
        return function(**{name: getattr(case, key) for name, key in fields.items()}, **options)

    def assess(cases: Sequence[Case]) -> list[Assessment]:
        try:
            if "cases" in inputs:
                found = list(function(cases=cases, **options))
            else:
                found = list(map(assess_one, cases))
        except (AuditError, RunStopped):
            raise
        except (Exception, SystemExit) as error:
            raise RunStopped(f"the penalty '{use}' raised {type(error).__name__}") from error
        if len(found) != len(cases):
            raise RunStopped(
                f"the penalty '{use}' gave {len(found)} factors for {len(cases)} texts"
            )
        return [_assessment(use, value) for value in found]

    return assess


def _assessment(use: str, value: object) -> Assessment:
    found = Assessment(float(value)) if isinstance(value, numbers.Real) else value
    if not isinstance(found, Assessment):
        raise RunStopped(f"the penalty '{use}' gave a {type(value).__name__}, not a number")
    if not 0 <= found.factor <= 1:
        raise RunStopped(f"the penalty '{use}' gave {found.factor}, not a factor from 0 to 1")
    return found
