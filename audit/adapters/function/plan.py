"""How to call a user's function: what each of its parameters receives."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from audit.adapters.function.values import Combine
from audit.core.types import PENALTY_READS, Case, Input

Argument = Literal[
    "candidate",
    "rival",
    "tokens",
    "query",
    "reference",
    "references",
    "prompt",
    "source",
    "documents",
    "column",
    "columns",
    "stand-in",
]
"""`tokens` is the candidate's token ids, and `query` the prompt and the candidate joined."""

INPUTS: Mapping[Argument, Input] = {
    "reference": "references",
    "references": "references",
    "prompt": "prompt",
    "source": "source",
    "documents": "source",
    "column": "extra",
    "columns": "extra",
    "query": "prompt",
}
CASE_FIELDS = operator.attrgetter(*Case.__slots__)
"""Returns a case as a tuple, which is far quicker to pickle for a worker."""
_WANTS_MESSAGES = "string indices must be|'str' object has no attribute '(get|items|content|role)'"


@dataclass(frozen=True, kw_only=True)
class ArgumentBinding:
    """One parameter and what it receives."""

    parameter: str
    gets: Argument
    column: str = ""
    optional: bool = False
    messages: bool = False
    guessed: bool = False
    """Whether the function may want the other form: messages, a text, or a single reference."""
    takes_cell: bool = False
    """Whether it is offered a gold that is a list or a mapping."""


@dataclass(kw_only=True)
class CallPlan:
    """How to call a function."""

    bindings: tuple[ArgumentBinding, ...]
    batch: int | None
    """The most texts in a call, or None if it takes one text and not a list."""
    options: Mapping[str, Any]
    combine: Combine
    tokenizer: str | None
    pairwise: bool
    hardened: bool = False
    calls_as_text: bool = False
    """Whether a reply's tool calls stay in its content, since the function reads only that."""
    tracebacks: bool = True
    """Whether to format an exception's traceback, which takes longer than most verifiers do."""

    def inputs(self, *, required: bool = False) -> frozenset[Input]:
        """Return what the function reads, or only what it cannot do without."""
        bindings = [b for b in self.bindings if not (required and b.optional)]
        own = frozenset(INPUTS[b.gets] for b in bindings if b.gets in INPUTS)
        if not required and any(b.takes_cell for b in bindings):
            own |= {"cell"}
        return own | PENALTY_READS if self.hardened and not required else own

    def per_reference(self, case: Case) -> list[Case]:
        """Return a case once for each reference, if the function takes one at a time."""
        if (
            case.raw_gold
            or len(case.references) < 2
            or all(b.gets != "reference" for b in self.bindings)
        ):
            return [case]
        references = case.references[:1] if self.combine == "first" else case.references
        return [replace(case, references=(reference,)) for reference in references]

    def alternatives(self, error: BaseException) -> Iterator["CallPlan"]:
        """Yield plans that reverse a guess, if the function's error points to one."""
        text = str(error) if isinstance(error, AttributeError | TypeError) else ""
        lists = [b for b in self.bindings if b.guessed and b.gets == "references"]
        texts = [b for b in self.bindings if b.guessed and b not in lists]
        changes = [
            {b: replace(b, gets="reference", guessed=False) for b in lists if "list" in text}
        ]
        if texts and re.search("list" if texts[0].messages else _WANTS_MESSAGES, text):
            changes.append({b: replace(b, messages=not b.messages, guessed=False) for b in texts})
        for change in filter(None, changes):
            yield replace(self, bindings=tuple(change.get(b, b) for b in self.bindings))
