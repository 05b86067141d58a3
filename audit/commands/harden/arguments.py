"""Finds the texts among the arguments with which a trainer calls a reward."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from audit.adapters.function.describing import FunctionInfo
from audit.adapters.function.matching import text_parameter
from audit.adapters.function.names import input_named
from audit.adapters.function.values import listed
from audit.commands.score import golds_of, item_of, texts_of, turns_of
from audit.core.errors import AuditError
from audit.core.types import Input, Item, joined

PENALTY_KEYWORDS = ("references", "reference", "source", "sources", "prompt", "prompts")
"""What a hardened function takes for its penalties, whether or not its base does."""
# verl and verifiers pass a row's other columns in one mapping.
_HOLDERS = ("extra_info", "extra_infos", "info", "infos")
# The options of a multiple-choice question, by which `answer-check` reads a letter.
_OPTIONS = ("choices", "options")
# OpenRLHF decodes a query with its special tokens, so a response ends with the token that ended it.
_END_TOKEN = re.compile(r"(<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</s>|<eos>|<end_of_\w+>)\s*\Z")


class ArgumentReader:
    """Reads a call's arguments by the names that an audit would fill."""

    def __init__(self, function: FunctionInfo, *, args: Mapping[str, str], label: str) -> None:
        self.text, self._gets, self.batched = text_parameter(function, args=args, label=label)
        if self._gets == "tokens":
            self.text = "completions"
        self._args, self._label = args, label
        self._own = [p.name for p in function.parameters if not p.setting]
        # What the base takes for itself may hold anything. What only the penalties take is text.
        added = () if function.takes_keywords else set(PENALTY_KEYWORDS) - set(self._own)
        self._texts = {*args, *added}
        self._settings = {p.name for p in function.parameters if p.setting} - args.keys()

    def items(self, given: Mapping[str, Any]) -> list[Item]:
        """Return a row for each text that is scored."""
        if self.text not in given:
            raise AuditError(f"the penalties of '{self._label}' need the text, as `{self.text}`")
        # If two arguments hold the same input, the one whose name is earlier in this list is used.
        names = dict.fromkeys([*self._args, *PENALTY_KEYWORDS, *self._own, *given])
        values = {
            name: given[name]
            for name in names
            if given.get(name) is not None and name != self.text and name not in self._settings
        }
        if not self.batched:
            return [self._item(given[self.text], values)]
        texts, columns = list(given[self.text]), {}
        for name, value in values.items():
            if name in (*self._args, *PENALTY_KEYWORDS):
                columns[name] = one_each(value, len(texts), name)
            elif input_named(name) or name in (*_HOLDERS, *_OPTIONS):
                with contextlib.suppress(AuditError):
                    columns[name] = one_each(value, len(texts), name)
        return [
            self._item(text, {name: column[n] for name, column in columns.items()})
            for n, text in enumerate(texts)
        ]

    def _item(self, text: Any, values: Mapping[str, Any]) -> Item:
        holders = [values[name] for name in _HOLDERS if isinstance(values.get(name), Mapping)]
        held = [pair for holder in holders for pair in holder.items()]
        texts = self._texts & values.keys()
        item = row_in(text, [*values.items(), *held], args=self._args, texts=texts)
        if self._gets != "query":
            return item
        response = _after_prompt(text, joined(item.prompt)) if item.prompt else text
        return replace(item, candidate=_END_TOKEN.sub("", response))


def row_in(
    text: Any,
    values: Sequence[tuple[str, Any]],
    *,
    args: Mapping[str, str],
    texts: Collection[str] = (),
) -> Item:
    """Return the row that some named values hold. Those named in `texts` must be texts."""
    found: dict[Input, Any] = {}
    other_golds = []
    for name, value in values:
        part = input_named(args.get(name, str(name)))
        if not part or part in found:
            continue
        try:
            if turns_of(value) if part == "prompt" else texts_of(value, name):
                found[part] = value
        except AuditError:
            if name in texts and part != "references":
                raise
            # A mapping may hold the base's own data, like a set of tests, and no gold answer.
            if part == "references":
                golds, cell = golds_of(value)
                other_golds += [] if isinstance(value, Mapping) and golds == (cell,) else [value]
    gold = found.get("references", next(iter(other_golds), None))
    options = {name: listed(value) or value for name, value in values if name in _OPTIONS}
    return item_of(text, gold, found.get("source"), found.get("prompt"), options)


def _after_prompt(query: str, prompt: str) -> str:
    """Return the response in a query. OpenRLHF cuts a long prompt's start, and decodes it anew."""
    if prompt in query[: 2 * len(prompt) + 32]:
        return query.split(prompt, 1)[1]
    for size in (256, 64, 16):
        ending = prompt[-size:]
        ends = [found.end() for found in re.finditer(re.escape(ending), query[: 2 * len(prompt)])]
        # A chat's ending may occur in each turn. The first few characters may be a broken token.
        exact = [end for end in ends if prompt.endswith(query[min(8, end) : end])]
        if ends:
            return query[exact[-1] if exact else ends[0] :]
    return query


def one_each(value: Any, count: int, name: str) -> list[Any]:
    """Return a batch's argument as a list with a value for each text. A lone text serves all."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is None or isinstance(value, str):
        return [value] * count
    if not isinstance(value, list | tuple) or len(value) != count:
        raise AuditError(
            f"`{name}` should be a list with an element for each of the {count} texts, "
            f"not {value!r:.60}"
        )
    return list(value)
