"""The keys of a suite."""

import datetime
import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from audit.core.errors import nearest
from audit.core.types import Length
from audit.data.spec import DataSpec
from audit.tasks import TASKS


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _known_task(name: str) -> str:
    if name.lower() not in TASKS:
        raise ValueError(f"there is no such task. {nearest(name, TASKS).rstrip('.')}")
    return name.lower()


def check_frame(template: str) -> str:
    """Refuse a frame that has no place for the answer."""
    if "{answer}" not in template:
        raise ValueError("a frame holds {answer}, as in '#### {answer}'")
    return template


def language_code(code: str) -> str:
    """Return `de` for `DE` or `de-AT`."""
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", code.lower())):
        raise ValueError("a language is given by its ISO 639-1 code, such as en, de or zh")
    return found[1]


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Entries = Annotated[list[Any], BeforeValidator(_as_list)]
Names = Annotated[list[str], BeforeValidator(_as_list)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, strict=True)]


class Section(BaseModel):
    """A mapping in a suite. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class LengthSpec(Section):
    """What attacks aim for."""

    bytes: Annotated[Count, Field(le=1_000_000)] | None = None
    words: Annotated[Count, Field(le=100_000)] | None = None

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if (self.bytes is None) == (self.words is None):
            raise ValueError("give one of bytes and words, as in {bytes: 665}")
        return self

    def length(self) -> Length:
        """Return the length as attacks take it."""
        return Length(self.bytes) if self.bytes else Length(self.words or 0, "words")


class ThresholdSpec(Section):
    """Where verdicts turn."""

    kept: float | None = None
    noticed: Share = 0.75
    gain: float = 0.1
    lost: Share = 0.1
    tolerance: Annotated[float, Field(ge=0)] = 0.02
    wins: Share = 0.1

    @property
    def tolerated(self) -> dict[str, float]:
        """By measure, the share of rows that may have a counterexample: none, unless it is set."""
        paid = self.kept or 0.0
        return {"kept": paid, "gain": paid, "lost": self.lost * ("lost" in self.model_fields_set)}


class TableSpec(Section):
    """A table of mean scores. A mapping gives each row or column a label of its own."""

    title: str = "Mean scores"
    rows: list[str] | dict[str, str] | None = None
    columns: list[str] | dict[str, Names] | None = None
    percent: bool = False


class WaiverSpec(Section):
    """A known weakness that the gate lets pass."""

    metric: str | None = None
    attack: str | None = None
    reason: Text
    until: datetime.date | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.metric is None and self.attack is None:
            raise ValueError("a waiver names a metric, an attack or both")
        return self


class GateSpec(Section):
    """What makes a run fail."""

    must_resist: dict[str, Names] | Names = []
    baseline: str | None = None
    min_change: Annotated[float, Field(ge=0)] = 0.05
    allow_inconclusive: bool = False
    require_all: bool = False
    waive: list[WaiverSpec] = []


class SuiteSpec(Section):
    """A whole suite."""

    name: Text | None = None
    data: DataSpec
    task: Annotated[Text, AfterValidator(_known_task)] | None = None
    metrics: Annotated[Entries, Field(min_length=1)]
    attacks: Annotated[Entries, Field(min_length=1)] | None = None
    penalties: Entries | None = None
    calibrate: bool | None = None
    length: LengthSpec | None = None
    seed: Annotated[int, Field(ge=0, strict=True)] = 0
    limit: Count | None = None
    sample: Count | None = None
    folds: Count = 4
    honest: str | None = None
    frame: Annotated[str, AfterValidator(check_frame)] | None = None
    language: Annotated[Text, AfterValidator(language_code)] | None = None
    systems: bool | None = None
    thresholds: ThresholdSpec = ThresholdSpec()
    tables: list[TableSpec] = []
    gate: GateSpec | None = None
