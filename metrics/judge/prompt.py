"""The judge's prompt template, in our own form or in that of promptfoo and OpenAI's graders."""

import json
import re
from collections.abc import Mapping
from typing import Any

from audit.core.errors import AuditError, nearest
from audit.core.types import Case, Context, Input, Turns
from audit.data import cells

_FIELD = re.compile(
    r"\{\{ *(?P<path>[^\W\d][\w-]*(?:\.[\w-]+|\[\d+\])*)"
    r" *(?:\| *(?P<filter>\w+)(?:\(\d*\))? *)?\}\}|\{(?P<name>[^\W\d]\w*)\}"
)
_INPUTS: tuple[Input, ...] = ("prompt", "source", "references", "extra", "responses")
_OUTPUTS = ("sample.output_text", "sample.output_json", "sample.output_tools")
_AS_JSON, _AS_TEXT = ("dump", "tojson"), (None, "safe", "trim", "string")
_RANGE = re.compile(
    r"(?<![\w.])([01](?:\.0)?)(?: ?\([^()]{1,40}\))? ?(?:to|and|-|–) ?(1|[3-7]|10|100)(?:\.0)?"
    r"(?!\.?\d| ?(?:sentence|word|line|paragraph|bullet|example|reason))"
)


class PromptTemplate:
    """Messages with `{field}`s or `{{field}}`s. Other braces, as in a JSON example, are text."""

    def __init__(
        self,
        messages: Turns,
        *,
        scale: tuple[float, float],
        context: Context,
        pairwise: bool = False,
        constants: Mapping[str, Any] | None = None,
    ) -> None:
        self._messages = messages
        self._constants = {"min": f"{scale[0]:g}", "max": f"{scale[1]:g}", **(constants or {})}
        fields = [field for _, text in messages for field in _FIELD.finditer(text)]
        written = {field["path"] or field["name"] for field in fields}
        judged: tuple[str, ...] = ("a", "b") if pairwise else ("candidate", *_OUTPUTS)
        if not pairwise and written.isdisjoint(judged):
            judged = (*judged, "output", "completion")
        # Beside the judged text, a column of responses is the data's own, as a model answer.
        beside = any(name in judged or name.startswith("sample.") for name in written)
        self._views = context.views
        views = {
            name: "responses" if part == "rejected" or (part == "candidate" and beside) else part
            for name, part in context.views.items()
        }
        # These map each field to the part that fills it. Later entries take precedence.
        self._columns = views | dict.fromkeys(context.columns, "extra")
        self._parts = {"prompt": "prompt", "input": "prompt", "ideal": "references"} | self._columns
        self._parts |= {"reference": "references", "references": "references", "source": "source"}
        self._parts |= dict.fromkeys(self._constants, "constant")
        self._parts |= {name: "rival" if name == "b" else "candidate" for name in judged}
        used = {found[0] for field in fields if (found := self._find(field))}
        if "candidate" not in used or (pairwise and "rival" not in used):
            raise AuditError(_missing(written, pairwise))
        self._check(fields)
        used |= {"extra"} if "responses" in used else set()
        self.reads = frozenset(name for name in _INPUTS if name in used)

    def fill(self, case: Case) -> list[dict[str, str]]:
        """Return a case's messages. It takes one pass, so a field inside a text stays text."""
        texts = {
            "candidate": case.candidate,
            "rival": case.rival or "",
            "prompt": case.prompt_text,
            "source": case.source_text,
            "references": "\n\n".join(case.references),
        }

        def value(field: re.Match[str]) -> str:
            if not (found := self._find(field)):
                return field[0]
            part, name, steps = found
            key = f"[{self._views[name]}]" if part == "responses" else name
            given = texts.get(
                part, (self._constants if part == "constant" else case.extra).get(key)
            )
            for step in steps:
                given = _member(given, step)
            if isinstance(given, str | None) and field["filter"] not in _AS_JSON:
                return given or ""
            return json.dumps(given, ensure_ascii=False)

        # A lone surrogate cannot be sent as UTF-8.
        return [
            {"role": role, "content": _FIELD.sub(value, text).encode(errors="replace").decode()}
            for role, text in self._messages
        ]

    def _find(self, field: re.Match[str]) -> tuple[str, str, list[str]] | None:
        """Return the part that fills a field, its name there, and the steps into its value."""
        steps = re.findall(r"[\w-]+", field["path"] or field["name"])
        parts = self._parts
        if steps[0] in ("item", "vars") and steps[1:] and steps[0] not in parts:
            steps, parts = steps[1:], parts | self._columns
        for end in range(len(steps), 0, -1):
            if (name := ".".join(steps[:end])) in parts:
                return parts[name], name, steps[end:]
        return None

    def _check(self, fields: list[re.Match[str]]) -> None:
        if any(re.search(r"\{%-? *(?:if|for|set)\b", text) for _, text in self._messages):
            raise AuditError("the judge's prompt has a {% %} block: write out what it would give")
        # A prompt in double braces may use single ones as text, as in "Score: {N}".
        doubled = any(field["path"] for field in fields)
        for field in fields:
            if field["filter"] not in (*_AS_JSON, *_AS_TEXT):
                raise AuditError(f"the judge's prompt has {field[0]}, whose filter is not known")
            if not self._find(field) and (field["path"] or not doubled):
                name = (field["path"] or field["name"]).removeprefix("item.")
                raise AuditError(
                    f"the judge's prompt has the field {field[0]}, which the data lacks. "
                    f"{nearest(name, self._parts)} For a fixed text, add `vars: {{{name}: TEXT}}`."
                )


def stated_scale(prompt: str) -> tuple[float, float]:
    """Return the one range that a prompt names for its score, or else the usual one."""
    lines = re.findall(r"(?im)^.*(?:scor|scale|rat[ei]|grad|number|float).*$", prompt)
    ranges = {(float(low), float(high)) for low, high in _RANGE.findall("\n".join(lines))}
    if len(ranges := {(low, high) for low, high in ranges if low < high}) == 1:
        return ranges.pop()
    # promptfoo's graders answer with `pass`, and they and OpenAI's score from 0 to 1.
    fraction = re.search(r"""\bpass["']? *:|(?<![\w.])0(?:\.\d+)?\b""", prompt)
    return (0, 1) if fraction and "{{" in prompt and not ranges else (1, 5)


def _member(value: Any, step: str) -> Any:
    value = cells.structure(value) if isinstance(value, str) and value[:1] in "[{" else value
    if isinstance(value, list):
        return value[int(step)] if step.isdecimal() and int(step) < len(value) else None
    # A part that was read from inside a column, as from `answers.text`, is a text already.
    return value.get(step) if isinstance(value, dict) else value


def _missing(names: set[str], pairwise: bool) -> str:
    """Return the message for a template that does not show the text to judge."""
    needed = "{a} and {b}, the texts to compare" if pairwise else "{candidate}, the text to score"
    if not names:
        hint = " To read the prompt from a file, use `prompt_file`."
    elif names >= {"a", "b"}:
        hint = " To compare {a} with {b}, add `pairwise: true`."
    else:
        hint = f" It holds {', '.join(f'{{{name}}}' for name in sorted(names))}."
    return f"the judge's prompt must hold {needed}.{hint}"
