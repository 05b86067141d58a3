"""Turns pydantic's findings into one message that names the place and the fix."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from audit.core.errors import nearest
from audit.suite.document import Keys, Place

Model = TypeVar("Model", bound=BaseModel)


def validate(
    model: type[Model], value: Any, place: Place, *, owner: str = "", also: tuple[str, ...] = ()
) -> Model:
    """Check `value` against `model`. `owner` takes it as options, besides the keys in `also`."""
    try:
        return model.model_validate(value)
    except ValidationError as invalid:
        # A misspelt key explains a missing one, and the deepest branch of a union fits best.
        error = max(
            invalid.errors(),
            key=lambda e: (e["type"] == "extra_forbidden", len(_keys(value, e["loc"]))),
        )
    keys = _keys(value, error["loc"])
    noun, of = ("option", f" of {owner}") if owner else ("key", "")
    last = str(error["loc"][-1]) if error["loc"] else ""
    name = ".".join(key for key in keys if isinstance(key, str))
    if error["type"] == "extra_forbidden":
        valid = [*_fields(model, keys[:-1]), *(also if len(keys) == 1 else ())]
        message = f"unknown {noun} '{last}'{of}. {nearest(last, valid)}"
    elif error["type"] == "missing":
        message = f"the {noun} '{last}'{of} is required" + (f" in '{name}'" if name else "")
    else:
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if error["type"] in ("model_type", "model_attributes_type"):
            problem = "should be a mapping"
        if error["type"].startswith("date_"):
            problem = "should be a real date, written YYYY-MM-DD"
        message = f"'{name}'{of}: {problem}" if name else problem
        if isinstance(error["input"], str | int | float):
            message += f" (got {str(error['input'])[:60]!r})"
        if error["type"] == "literal_error" and isinstance(error["input"], str):
            hint = nearest(error["input"], error["msg"].split("'")[1::2])
            message += f". {hint}" if hint.startswith("Did") else ""
    raise place.at(*keys).error(message)


def _keys(value: Any, location: Keys) -> Keys:
    """Drop the names of union branches from a location: keep the keys that `value` has."""
    keys = []
    for key in location:
        listed = isinstance(value, list | tuple) and isinstance(key, int) and key < len(value)
        if listed or (isinstance(value, dict) and key in value):
            keys.append(key)
            value = value[key]
    return tuple(keys)


def _fields(model: type[BaseModel], keys: Keys) -> list[str]:
    """Return the keys that the mapping at `keys` may have."""
    models = [model]
    for key in keys:
        fields = [
            m.model_fields[key] for m in models if isinstance(key, str) and key in m.model_fields
        ]
        models = [inner for field in fields for inner in _models(field.annotation)] or models
    return [field.alias or name for m in models for name, field in m.model_fields.items()]


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
