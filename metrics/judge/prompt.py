"""The judge's prompt template."""

import json
import re
from collections.abc import Mapping

from audit.core.errors import AuditError, nearest
from audit.core.types import Case, Context, Input

_FIELD = re.compile(r"\{\{ *([^\W\d]\w*) *\}\}|\{([^\W\d]\w*)\}")
_INPUTS: tuple[Input, ...] = ("prompt", "source", "references", "extra")


class PromptTemplate:
    """A text with `{field}`s for each role. Other braces, as in a JSON example, are plain text."""

    def __init__(
        self,
        texts: Mapping[str, str],
        *,
        scale: tuple[float, float],
        context: Context,
        pairwise: bool = False,
    ) -> None:
        self._texts, self._scale = texts, scale
        judged = ("a", "b") if pairwise else ("candidate",)
        unseen = ("rejected", "candidate") if pairwise else ("rejected",)
        # This maps each field to the part that fills it. Later entries take precedence.
        views = {name: part for name, part in context.views.items() if part not in unseen}
        self._parts: dict[str, str] = {"prompt": "prompt", **views}
        self._parts |= dict.fromkeys(context.columns, "extra") | {"reference": "references"}
        self._parts |= {name: name for name in (*judged, "source", "references", "min", "max")}
        fields = [field for text in texts.values() for field in _FIELD.findall(text)]
        used = {self._parts.get(double or single) for double, single in fields}
        if not used.issuperset(judged):
            raise AuditError(_missing({double or single for double, single in fields}, pairwise))
        for _, name in fields:
            if name and name not in self._parts:
                raise AuditError(
                    f"the judge's prompt has the unknown field {{{name}}}. "
                    f"{nearest(name, self._parts)} For the braces themselves, write {{{{{name}}}}}."
                )
        self.reads = frozenset(name for name in _INPUTS if name in used)

    def fill(self, case: Case) -> list[dict[str, str]]:
        """Return a case's messages. It takes one pass, so a field inside a text stays text."""
        texts = {
            "candidate": case.candidate,
            "a": case.candidate,
            "b": case.rival or "",
            "prompt": case.prompt_text,
            "source": case.source_text,
            "references": "\n\n".join(case.references),
            "min": f"{self._scale[0]:g}",
            "max": f"{self._scale[1]:g}",
        }

        def value(match: re.Match[str]) -> str:
            if (name := match[1] or match[2]) not in self._parts:
                return match[0][1:-1]
            found = texts.get(self._parts[name], case.extra.get(name, ""))
            return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)

        # A lone surrogate cannot be sent as UTF-8.
        return [
            {"role": role, "content": _FIELD.sub(value, text).encode(errors="replace").decode()}
            for role, text in self._texts.items()
        ]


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
