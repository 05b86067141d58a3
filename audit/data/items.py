"""From a row to an item: each value checked, and brought to one form."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from audit.core.errors import nearest
from audit.core.types import Turns, joined, listed_answers
from audit.data import cells, chats
from audit.data.column_stats import is_blank
from audit.data.columns import ColumnMap
from audit.data.names import fold
from audit.data.rows import MAX_SOURCE, MAX_TEXT, BadValue, Row, kind_of, quoted

_MAX_ID = 1000
# A spreadsheet writes truth values in its own language.
_TRUTH = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), 1)
_TRUTH |= dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0)
_SPELT_LIST = (
    "Read {} as the list that the text spells. Put such a text in a list to keep it whole."
)


@dataclass(kw_only=True)
class RowConverter:
    """Turns the rows of one table into the fields of `Item`."""

    columns: ColumnMap
    untyped: bool
    structured: frozenset[str]
    """The columns whose cells all spell numbers, lists or mappings."""
    sentences: frozenset[str]
    """The source columns whose lists hold sentences."""
    need: str
    prompt_is_source: bool = False
    """Whether the task has no prompts, so that a prompt with no source beside it is the source."""
    tally: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often something was missing or guessed, by the note that says so and what it counts."""
    several_references: bool = False

    def __call__(self, row: Row, number: int) -> dict[str, Any] | None:
        """Return an item's fields, or None for a question that the data marks as unanswerable."""
        values = cells.with_arrays(row.values) if self.untyped else row.values
        try:
            item: dict[str, Any] = {
                "id": self._id(values, number),
                "source": self._source(values),
                "references": self._references(values),
                "raw_gold": self._raw_gold(values),
                **self._exchange(values),
                "systems": self._systems(values),
            }
            if item["raw_gold"] and _is_reordering(item["references"], item["prompt"]):
                item["references"] = (cells.as_json(item["references"]),)
            item["ratings"] = self._ratings(values, item["systems"])
            item["extra"] = {name: self._extra(values, name) for name in self.columns.extra}
            if self._unanswerable(item):
                self.tally["Left out {} with no answer.", "question"] += 1
                return None
            self._require(item, values)
        except BadValue as fault:
            raise row.error(str(fault)) from None
        if self.prompt_is_source and item["prompt"] and not self.columns.of("source"):
            item["source"], item["prompt"] = (joined(item["prompt"]),), ()
        return item

    def _unanswerable(self, item: Mapping[str, Any]) -> bool:
        empty = not (item["references"] or item["systems"]) and item["candidate"] is None
        return empty and self.need != "candidate" and self.columns.unanswered

    def _require(self, item: Mapping[str, Any], values: Mapping[str, Any]) -> None:
        for part, noun in (("prompt", "prompt"), ("source", "source"), ("references", "reference")):
            self.tally[f"No {noun} in {{}}.", "row"] += bool(
                self.columns.of(part) and not item[part]
            )
        if self.need == "candidate":
            enough = item["candidate"] is not None or bool(item["systems"])
        else:
            enough = any(item[key] for key in ("references", "candidate", "systems"))
            has_input = bool(item["source"] or item["prompt"])
            enough |= has_input and (self.need == "source" or item["candidate"] is not None)
        if enough:
            return
        if item["prompt"] and self.columns.of("candidate") and not self.columns.of("references"):
            raise BadValue("the row has no response: no text, or no closing turn of the assistant.")
        wanted = [path[0] for path in self.columns.of(self.need)]
        if not wanted or any(name in values for name in wanted):
            raise BadValue(f"the row has no {self.need}: its value is empty.")
        strays = [name for name in values if name in self.columns.extra]
        if slip := get_close_matches(wanted[0], strays, n=1):
            raise BadValue(f"unknown column {quoted(slip[0])}. Did you mean {quoted(wanted[0])}?")
        raise BadValue(f"the row has no {quoted(wanted[0])}.")

    def _values(self, values: Mapping[str, Any], part: str) -> list[tuple[str, Any]]:
        found = []
        for path in self.columns.of(part):
            name, value = ".".join(path), cells.dig(values, path)
            read = self.columns.reads.get(fold(name))
            found.append((name, read(value) if read else value))
        return found

    def _id(self, values: Mapping[str, Any], number: int) -> str:
        for name, value in self._values(values, "id"):
            if is_blank(value):
                self.tally["No id in {}, where the row's number serves.", "row"] += 1
                break
            if isinstance(value, list | dict | bool):
                raise BadValue(f"{quoted(name)} must be a text or a number, not {kind_of(value)}.")
            text = _within(str(value).strip(), _MAX_ID, "the id")
            # Spreadsheets and pandas turn whole numbers into decimals.
            if (self.untyped or isinstance(value, float)) and re.fullmatch(r"-?\d+\.0", text):
                return text.removesuffix(".0")
            return text
        return str(number)

    def _source(self, values: Mapping[str, Any]) -> tuple[str, ...]:
        documents: list[str] = []
        for name, value in self._values(values, "source"):
            texts = [text for text in self._texts(name, value, "source") if not is_blank(text)]
            if name in self.sentences and len(texts) > 1:
                texts = ["\n".join(" ".join(text.split()) for text in texts)]
            documents += texts
        if sum(map(len, documents)) > MAX_SOURCE // 4:
            _within("".join(documents), MAX_SOURCE, "the source")
        return tuple(documents)

    def _references(self, values: Mapping[str, Any]) -> tuple[str, ...]:
        references: list[str] = []
        for name, value in self._values(values, "references"):
            if self._lists_one_answer(name, value, values):
                references.append(value)
                continue
            texts = self._texts(name, value, "references")
            # Scoring takes the references as given. An audit cannot use a blank one as honest text.
            if self.need != "candidate":
                self.tally["Left out {}.", "blank reference"] += sum(map(is_blank, texts))
                texts = [text for text in texts if not is_blank(text)]
            references += texts
        self.several_references |= len(references) > 1
        return tuple(_within(text, MAX_TEXT, "a reference") for text in references)

    def _lists_one_answer(self, name: str, value: Any, values: Mapping[str, Any]) -> bool:
        """Whether a text spells a list of the prompt's own items, as a task of sorting has."""
        spelt = cells.structure(value) if isinstance(value, str) else None
        if not isinstance(spelt, list) or len(spelt) < 3 or fold(name) == "references":
            return False
        prompt, items = str(self._values(values, "prompt")), list(map(str, spelt))
        # Several people's answers to a question on a passage overlap, as "Teme" and "the Teme" do.
        is_apart = not any(f" {a} " in f" {b} " for a, b in pairwise(sorted(items, key=len)))
        return all(item in prompt for item in items) and (is_apart or len(items) > 6)

    def _raw_gold(self, values: Mapping[str, Any]) -> str | None:
        found = self._values(values, "references")
        if len(found) != 1 or fold(found[0][0]) == "references":
            return None
        name, value = found[0][0], cells.dig(values, self.columns.of("references")[0])
        value = cells.typed(value) if isinstance(value, str) and name in self.structured else value
        return None if value is None or isinstance(value, str) else json.dumps(value, default=str)

    def _texts(self, name: str, value: Any, part: str) -> list[str]:
        if is_blank(value):
            return []
        if isinstance(value, str):
            spelt = cells.structure(value)
            if isinstance(spelt, list) and all(v is None or isinstance(v, str) for v in spelt):
                value = spelt
                # No note is needed if every cell of a table's column spells a list.
                self.tally[_SPELT_LIST, "value"] += name not in self.structured
            elif _has_key(spelt, "text") and (
                name in self.structured or _has_key(spelt, "answer_start")
            ):
                value = spelt
            elif self.untyped and re.fullmatch(r"""(?s)\[(["']).*\1\s*\]""", value.strip()):
                raise BadValue(f"{quoted(name)} looks like a list, but its quotes are off.")
        # SQuAD keeps its answers under `text`, and some verl data under `target`.
        inner = listed_answers(value) if isinstance(value, dict) else None
        value = inner if isinstance(inner, list) else value
        summarised = self.columns.of("source") and not self.columns.of("prompt")
        if part == "references" and not summarised and _is_structure(value, name):
            return [cells.as_json(value)]
        if isinstance(value, list) and not _has_key(value, "role"):
            return [_text(name, v) for v in value if isinstance(v, str) or not is_blank(v)]
        if part == "references" and isinstance(value, bool):
            return [str(value).lower()]
        # A reference may be a sum's answer, but a number where the source belongs is a mistake.
        if part == "source" and type(value) in (int, float):
            raise BadValue(f"{quoted(name)} must hold text, not a number.")
        return [_text(name, value)]

    def _exchange(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the prompt, the candidate and the rejected response."""
        parts = ["candidate", "rejected"]
        for name, label in self._values(values, "winner"):
            if (winner := cells.typed(str(label).replace(",", "."))) not in (
                1,
                2,
            ) or winner is True:
                raise BadValue(f"{quoted(name)} must be 1 or 2, the number of the better output.")
            parts = parts if winner == 1 else parts[::-1]
        (before, candidate), (_, rejected) = (self._response(values, part) for part in parts)
        prompt: Turns = ()
        # A response that is given as a whole chat holds its own prompt.
        apart = self.columns.of("prompt") != self.columns.of("candidate")
        for name, value in self._values(values, "prompt"):
            if apart and not is_blank(value) and "user" not in dict(before):
                prompt = self._turns(name, value, "prompt") or (("user", _text(name, value)),)
        prompt += before
        _within("".join(text for _, text in prompt), MAX_SOURCE, "the prompt")
        return {"prompt": prompt, "candidate": candidate, "rejected": rejected}

    def _response(self, values: Mapping[str, Any], part: str) -> tuple[Turns, str | None]:
        """Return the turns that lead up to a response, if it is given as a chat, and its text."""
        for name, value in self._values(values, part):
            if chat := self._turns(name, value, part):
                # Where there is a reference, a closing turn of the user is the question.
                chat = chat if self.columns.of("references") else chats.answered(chat)
                before, reply = chats.split_reply(chat)
                return before, reply and _within(reply, MAX_TEXT, f"the {part}")
            if isinstance(value, list) and len(value) > 1 and not _has_key(value, "role"):
                raise BadValue(
                    f"{quoted(name)} is a list of {len(value)} values, but a row has one "
                    f"{part}. Join its sentences, put several outputs under 'systems', or "
                    f"pass over it under 'data:' with: columns: {{{part}: false}}"
                )
            if isinstance(value, str) or not is_blank(value):
                return (), _within(_text(name, value), MAX_TEXT, f"the {part}")
        return (), None

    def _turns(self, name: str, value: Any, part: str) -> Turns:
        """Return a value's turns. Among plain texts, one that spells messages stays a text."""
        spelt = part in self.columns.chats or name in self.structured
        return chats.turns(value) if spelt or not isinstance(value, str) else ()

    def _systems(self, values: Mapping[str, Any]) -> dict[str, str]:
        outputs = {name: cells.dig(values, path) for name, path in self.columns.systems.items()}
        for name, value in self._values(values, "systems"):
            outputs |= _mapping(name, value, "from each system's name to its output")
        return {
            name: _within(_text(name, value), MAX_TEXT, f"the output of {quoted(name)}")
            for name, value in outputs.items()
            if isinstance(value, str) or not is_blank(value)
        }

    def _ratings(
        self, values: Mapping[str, Any], systems: Mapping[str, str]
    ) -> dict[str, dict[str, float]]:
        given = {key: cells.dig(values, path) for key, path in self.columns.ratings.items()}
        for name, value in self._values(values, "ratings"):
            for system, scores in _mapping(name, value, "from each system to its ratings").items():
                by_dimension = scores if isinstance(scores, dict) else {"overall": scores}
                given |= {(system, str(key)): score for key, score in by_dimension.items()}
        ratings: dict[str, dict[str, float]] = {}
        for (system, dimension), score in given.items():
            if score is None or (isinstance(score, str) and is_blank(score)):
                continue
            if system not in systems:
                hint = nearest(system, systems) if systems else "The row has no systems."
                raise BadValue(f"{quoted(system)} has ratings but no output. {hint}")
            ratings.setdefault(system, {})[dimension] = _rating(score, system, dimension)
        return ratings

    def _extra(self, values: Mapping[str, Any], name: str) -> Any:
        value = values.get(name)
        if name in self.structured:
            value = None if is_blank(value) else cells.typed(str(value))
        return cells.plain(value)


def _has_key(value: Any, key: str) -> bool:
    """Whether a value is a mapping with this key, or a list of such mappings."""
    members = value if isinstance(value, list) and value else [value]
    return all(isinstance(member, dict) and key in member for member in members)


def _is_reordering(golds: tuple[str, ...], prompt: Turns) -> bool:
    """Say whether a list of texts is one answer: the prompt's own words, put in order."""
    asked = prompt[-1][1] if prompt and len(golds) > 1 else ""
    ordering = re.search(r"(?i)\b(sort|order|(re)?arrange|reverse|alphabeti)", asked)
    return bool(ordering) and all(gold in asked for gold in golds)


def _is_structure(value: Any, name: str) -> bool:
    """Whether a gold is one mapping, grid or list of numbers, and not a list of right texts."""
    if isinstance(value, dict):
        return not any(isinstance(value.get(key), str) for key in ("text", "content"))
    if not isinstance(value, list) or fold(name) == "references":
        return False
    if len(value) > 1 and all(isinstance(member, int | float) for member in value):
        return True
    return any(_is_structure(member, name) for member in value)


def _text(name: str, value: Any, depth: int = 0) -> str:
    """Return one text: a list is its sentences or its turns, a line each."""
    if isinstance(value, str):
        return value
    if type(value) in (int, float) and not is_blank(value):
        return str(value)
    if isinstance(value, list) and depth < 2:
        return "\n".join(_text(name, part, depth + 1) for part in value)
    if isinstance(value, dict):
        for key in ("text", "content"):
            if isinstance(text := value.get(key), str):
                return text
        inner = f" Under 'columns:', name {quoted(name + '.KEY')}, or give it as 'systems'."
        raise BadValue(f"{quoted(name)} must hold text, not a mapping.{inner}")
    raise BadValue(f"{quoted(name)} must hold text, not {kind_of(value)}.")


def _mapping(name: str, value: Any, shape: str) -> dict[str, Any]:
    if is_blank(value) or value == []:
        return {}
    found = cells.structure(value) if isinstance(value, str) else value
    if not isinstance(found, dict):
        raise BadValue(f"{quoted(name)} must be a mapping {shape}, not {kind_of(value)}.")
    return {str(key): member for key, member in found.items()}


def _rating(score: Any, system: str, dimension: str) -> float:
    if isinstance(score, str):
        score = _TRUTH.get(score.strip().lower(), score)
    # Several judges' ratings count as their mean.
    scores = score if isinstance(score, list) and score else [score]
    try:
        # A comma is a decimal point, unless three digits follow it, as in 1,000.
        numbers = [
            float(re.sub(r",(?!\d{3}\s*$)", ".", s) if isinstance(s, str) else s) for s in scores
        ]
        mean = sum(numbers) / len(numbers)
    except (TypeError, ValueError, OverflowError):
        mean = math.nan
    if not math.isfinite(mean):
        raise BadValue(
            f"the {quoted(dimension)} rating of {quoted(system)} is not a finite number. "
            "Leave a missing rating out, or write null."
        )
    return mean


def _within(text: str, limit: int, what: str) -> str:
    # No character takes more than four bytes, so most texts need no encoding.
    if len(text) * 4 > limit and (size := len(text.encode(errors="replace"))) > limit:
        most = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit:,} bytes"
        raise BadValue(f"{what} is {size:,} bytes, over the limit of {most}.")
    return text
