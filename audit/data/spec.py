"""A suite's `data:` mapping."""

from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator, model_validator

Format = Literal["jsonl", "json", "csv", "tsv", "parquet", "xlsx", "ods", "lines", "folder", "duc"]


def _as_text(value: Any) -> Any:
    """YAML reads a column called 2024 as a number, and Python callers pass paths."""
    value = str(value) if type(value) is int else value
    return fspath(value) if isinstance(value, PathLike) else value


Name = Annotated[str, BeforeValidator(_as_text)]


class Columns(BaseModel):
    """Which columns hold what. One left out is recognised by name; `false` means there is none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: Name | Literal[False] | None = None
    prompt: Name | Literal[False] | None = None
    source: Name | list[Name] | Literal[False] | None = None
    references: Name | list[Name] | Literal[False] | None = None
    candidate: Name | Literal[False] | None = None
    rejected: Name | Literal[False] | None = None
    systems: Name | list[Name] | dict[Name, Name] | Literal[False] | None = None
    ratings: Name | Literal[False] | None = None

    def names(self) -> list[str]:
        """Return every column or file that is named."""
        given = ([v] if isinstance(v, str) else v for v in self.model_dump().values() if v)
        return [name for v in given for name in (v.values() if isinstance(v, dict) else v)]


class DataSpec(BaseModel):
    """Where the data is, and whatever cannot be told from the data itself."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    path: Name | None = None
    """A file, a folder, or the name of a public corpus."""
    files: Columns | None = None
    """Line-aligned text files, in place of `path`."""
    dataset: Name | None = None
    """A Hugging Face data set, in place of `path`."""
    config: Name | None = None
    revision: Name | None = None
    split: Name | None = None
    columns: Columns = Columns()
    format: Format | None = None
    encoding: Name | None = None
    delimiter: str | None = None
    source_list: Literal["documents", "sentences"] | None = None
    """What the elements are, where a source is a list."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | PathLike) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(
                f"unknown encoding '{name}'. Usual ones are utf-8, utf-16 and cp1252"
            ) from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError("a delimiter is one character, or the word 'tab'")
        return delimiter

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(map(bool, (self.path, self.files, self.dataset))) != 1:
            raise ValueError("give exactly one of 'path', 'files' and 'dataset'")
        if (self.config or self.revision) and not self.dataset:
            raise ValueError("'config' and 'revision' go with 'dataset'")
        return self
