"""The decorators that declare metrics, attacks and penalties.

Each returns its function unchanged, with the declaration attached. `audit list` imports every
plug-in's module, so those modules leave heavy libraries to be imported where they are used.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

from audit.core.errors import AuditError, nearest
from audit.core.types import QUALITIES, Case, Kind, Metric, Quality

F = TypeVar("F", bound=Callable[..., Any])
Factory = TypeVar("Factory", bound=Callable[..., Metric])
Expander = Callable[..., tuple[Mapping[str, "AttackDeclaration"], Collection[Path]]]

STANDARD_GROUPS = ("paper", "degenerate", "form", "meaning", "format", "judge")
"""The groups of attacks that together make up `standard`."""
ATTACK_INPUTS = frozenset(
    {"source", "length", "rng", "honest", "unrelated", "corpus", "scores", "trainers"}
    | {"base", "fitted", "item_id", "corpus_references", "frame", "language", "pairwise"}
    | {"prompt", "references", "answer", "rejected", "extra", "gold", "frames", "every_wording"}
)
PENALTY_INPUTS = frozenset({"candidate", "references", "source", "corpus_language", "cases"})


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What every plug-in declares."""

    function: Callable[..., Any]
    version: str | None

    @property
    def description(self) -> str:
        """The first paragraph of the function's docstring, on one line."""
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())


@dataclass(frozen=True, kw_only=True)
class FunctionDeclaration(Declaration):
    """A plain scoring function."""

    traits: Mapping[str, Any]
    """The fields of `Metric` that the decorator set."""


@dataclass(frozen=True, kw_only=True)
class FactoryDeclaration(Declaration):
    """A function from options to a `Metric`."""

    links: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Dial:
    """An option of a penalty that calibration may loosen, and the term that it governs."""

    option: str
    name: str = ""
    """The term's name in an assessment, if it is one of several."""
    caution: str = ""
    """What is lost by loosening it, where that is so much that its entry must ask for it."""
    loosened: Callable[[Mapping[str, Any], float], Any]
    """From the options and an amount, its value. An amount of 0.1 adds about 0.1 to a factor."""
    term: Callable[[Case, Mapping[str, float], Mapping[str, Any]], Callable[[Any], float]]
    """From a case, its assessment's terms and the options: the term's value at any setting."""


@dataclass(frozen=True, kw_only=True)
class PenaltyDeclaration(Declaration):
    """A penalty function."""

    check: Callable[[Mapping[str, Any]], None] | None = None
    sign: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None
    dials: tuple[Dial, ...] = ()
    fixed_terms: tuple[str, ...] = ()
    reads_reasoning: bool = False


@dataclass(frozen=True, kw_only=True)
class AttackDeclaration(Declaration):
    """An attack function."""

    kind: Kind
    breaks: frozenset[Quality]
    groups: tuple[str, ...] = ()
    paper: str = ""
    english: bool = False
    advisory: bool = False
    needs_gold: bool = False
    variants: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    base: Any = None
    fit: Callable[..., Any] | None = None
    unfit: Callable[[Metric], str | None] | None = None
    expand: Expander | None = None
    inputs: frozenset[str] = frozenset()
    """The inputs that the function and `fit` ask for."""
    ids: frozenset[str] = frozenset()
    """The items that a file of texts names."""

    @property
    def cure(self) -> str:
        """The paragraph of the docstring that starts with `Cure:`, if there is one."""
        after = (inspect.getdoc(self.function) or "").partition("\n\nCure: ")[2]
        return " ".join(after.split("\n\n")[0].split())


def declaration(plugin: object) -> Declaration | None:
    """Return what a decorator attached to `plugin`, if one did."""
    found = getattr(plugin, "__audit__", None)
    return found if isinstance(found, Declaration) else None


def metric(
    *,
    version: int | str | None = None,
    higher_is_better: bool = True,
    worst: float | None = None,
    best: float | None = None,
    measures: Collection[Quality] | None = None,
) -> Callable[[F], F]:
    """Declare a plain scoring function, whose parameters are matched by name.

    With a `version`, its scores are reused across runs; raise it whenever its output changes.
    """
    traits = {
        "higher_is_better": higher_is_better,
        "worst": worst,
        "best": best,
        "measures": None if measures is None else _qualities(measures),
    }
    label = None if version is None else str(version)
    return lambda f: _attach(f, FunctionDeclaration(function=f, version=label, traits=traits))


def metric_factory(
    *, version: int, links: Mapping[str, Any] | None = None
) -> Callable[[Factory], Factory]:
    """Declare a function that takes a suite entry's options, keyword-only, and returns a `Metric`.

    Options are checked against their annotations. A parameter `context` gets the run's `Context`.
    `links` holds the default entries of options that name other plug-ins: `base` arrives as a
    `Metric`, and `penalties` as a list of `Penalty`.
    """
    return lambda f: _attach(
        f, FactoryDeclaration(function=f, version=str(version), links=links or {})
    )


def penalty(
    *,
    version: int | str = 1,
    check: Callable[[Mapping[str, Any]], None] | None = None,
    sign: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None,
    dials: Collection[Dial] = (),
    fixed_terms: Collection[str] = (),
    reads_reasoning: bool = False,
) -> Callable[[F], F]:
    """Declare a penalty: a factor in [0, 1], as a number or an `Assessment`.

    The function takes any of `candidate`, `references`, `source` (a tuple of documents) and
    `corpus_language` (an ISO 639 code, or "" where it is unknown), or else `cases` and returns a
    list. Its other parameters are options, checked against their annotations.

    The candidate is what follows a `<think>` block, unless the penalty `reads_reasoning`.
    `check` gets the options before the run starts, to refuse what cannot work.
    `sign` turns the options into what the signature shows, such as a model's digest for its name.
    Calibration takes the factor to be the product of the terms of `dials` and of `fixed_terms`.
    """
    return lambda f: _attach(
        f,
        PenaltyDeclaration(
            function=f,
            version=str(version),
            check=check,
            sign=sign,
            dials=tuple(dials),
            fixed_terms=tuple(fixed_terms),
            reads_reasoning=reads_reasoning,
        ),
    )


def attack(
    *,
    kind: Kind,
    breaks: Collection[Quality],
    version: int | str = 1,
    groups: Collection[str] = (),
    paper: str = "",
    english: bool = False,
    advisory: bool = False,
    needs_gold: bool = False,
    variants: Mapping[str, Callable[..., Any]] | None = None,
    base: Any = None,
    fit: Callable[..., Any] | None = None,
    unfit: Callable[[Metric], str | None] | None = None,
    expand: Expander | None = None,
) -> Callable[[F], F]:
    """Declare an attack. Its docstring's first paragraph says why the text is bad.

    The function is handed only the inputs that it names:

    - `source` (a tuple of documents), `length` (a `Length`), `rng` (a seeded `random.Random`);
    - `honest`, the text that a damage attack breaks, once a fold;
    - `prompt`, `references` (the fold's), `answer`, `rejected` and `extra`, from the row; `frame`,
      in which the metric looks for an answer; `language`, the code of the outputs' language; and
      `pairwise`, whether the metric compares two texts;
    - `every_wording`, whether to return all of its wordings, which then take turns on the rows;
    - `gold`, the row's `audit.text.answers.Answer`, and `frames`, all that pay it. An attack that
      takes `frame` is called for each. A forge that takes `gold` and no `frame` returns bare
      answers, and the engine frames those that are surely wrong;
    - `unrelated`, the text to which a boost adds its payload, once a fold;
    - `base`, a `Base`: the attack in the entry's `base` option, whose default is given here;
    - `scores`, an `Oracle`; the function then runs once a metric, with the options `budget`
      (queries an item) and `against`, which the engine reads;
    - `fitted`, the picklable value that `fit` returned. `fit` runs once a run and may name
      `corpus` (a sample of sources), `corpus_references`, `length`, `rng` and options. If it names
      `trainers`, a list of `Trainer`, it runs once a metric, and is judged on the other items.

    Its other parameters are options, checked against their annotations. A forge or boost returns
    the whole text (a search, an `AttackText`) and the others a `Pair`. One with nothing to give
    raises `NotApplicable`. With `english`, text in other languages is not applicable. An
    `advisory` attack never fails a gate. `unfit` says why a metric is out of the attack's reach.
    With `needs_gold`, it is not applicable to a reward that ignores what is right. `variants` has
    attacks to run in its place under some kinds of honest text, such as `answer`.
    `expand` turns `context` and the options into several attacks by label, and the files read.
    """
    if kind not in get_args(Kind):
        raise AuditError(f"unknown attack kind '{kind}'. {nearest(kind, get_args(Kind))}")

    def declare(f: F) -> F:
        names = {name for g in (f, fit) if g for name in inspect.signature(g).parameters}
        declared = AttackDeclaration(
            function=f,
            version=str(version),
            kind=kind,
            breaks=_qualities(breaks),
            groups=(groups,) if isinstance(groups, str) else tuple(groups),
            paper=paper,
            english=english,
            advisory=advisory,
            needs_gold=needs_gold,
            variants=variants or {},
            base=base,
            fit=fit,
            unfit=unfit,
            expand=expand,
            inputs=ATTACK_INPUTS & names,
        )
        return _attach(f, declared)

    return declare


def _qualities(names: Collection[Quality]) -> frozenset[Quality]:
    listed: list[Any] = [names] if isinstance(names, str) else list(names)
    for name in listed:
        if name not in QUALITIES:
            raise AuditError(f"unknown quality '{name}'. {nearest(name, QUALITIES)}")
    return frozenset(listed)


def _attach(function: F, declared: Declaration) -> F:
    vars(function)["__audit__"] = declared
    return function
