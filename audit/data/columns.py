"""Deciding which column is the id, the prompt, the source, the references and so on."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from audit.core.errors import AuditError
from audit.core.types import Part, Turns
from audit.data import cells, chats
from audit.data.column_stats import TableStats
from audit.data.layouts import LAYOUTS
from audit.data.names import CHATS, NAMES, VAGUE, fold, has_name, is_known, unnumbered
from audit.data.rows import BadValue, KeyPath, Row, listed, quoted

PARTS: tuple[Part, ...] = ("references", "candidate", "rejected", "source", "prompt")


@dataclass(kw_only=True)
class ColumnMap:
    """Where each part of an item is."""

    paths: dict[str, tuple[KeyPath, ...]] = field(default_factory=dict)
    """By part. `systems` and `ratings` are here when one column holds their mapping, and `winner`
    is the column that says which of two responses was chosen."""
    systems: dict[str, KeyPath] = field(default_factory=dict)
    """Systems that have a column each."""
    ratings: dict[tuple[str, str], KeyPath] = field(default_factory=dict)
    """Ratings that have a column each, by system and dimension."""
    reads: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    """By folded name, how a layout gets a column's text."""
    unanswered: bool = False
    """Whether a row with no reference is a question that has no answer."""
    chats: frozenset[str] = frozenset()
    """The parts that are chats in the first row."""
    extra: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)

    def of(self, part: str) -> tuple[KeyPath, ...]:
        """Return where a part is, if anywhere."""
        return self.paths.get(part, ())

    @property
    def views(self) -> dict[str, Part]:
        """The part that each mapped column holds."""
        # Where a label picks the winner, neither response's column is the same part in every row.
        mixed = ("candidate", "rejected") if self.of("winner") else ()
        return {
            p[0]: part for part in PARTS for p in self.of(part) if part not in mixed and not p[1:]
        }


class ColumnChooser:
    """Maps the columns that the suite gives, and the rest by their names."""

    def __init__(self, stats: TableStats, given: Mapping[str, Any], first: Row) -> None:
        self._stats = stats
        self._given = given
        self._first = first
        self._values = cells.with_arrays(first.values) if stats.untyped else first.values
        self._map = ColumnMap()
        self._used: set[str] = set()
        self._kept: set[str] = set()
        """Mapped columns that stay in `extra` as well."""

    def choose(self, need: str, *, prompts: bool = True) -> ColumnMap:
        """Return the mapping. `need` is the part without which the rows are of no use.

        Without `prompts`, as for summaries, a column such as `question` is the source.
        """
        found, paths = self._map, self._map.paths
        self._take_given()
        self._take_layouts()
        self._take_by_name()
        if not prompts:
            self._drop_prompt()
        self._note_guesses()
        if len(found.of("systems")) == 1 and self._holds_text(column := paths["systems"][0]):
            found.systems, paths["systems"] = {column[0]: column}, ()

        has_outputs = bool(paths["candidate"] or paths["systems"] or found.systems)
        has_need = paths[need] or (need == "source" and found.of("prompt"))
        if not (has_need or has_outputs or (need != "candidate" and paths["references"])):
            raise self.missing(need)
        absent = [p for p in ("source", "references") if not (paths[p] or p in self._given)]
        if found.of("prompt") or found.of("rejected"):
            absent = [] if has_outputs else [part for part in absent if part != "source"]
        if need != "candidate" and "source" in absent:
            self._refuse_misspelt("source")
            if self._unused_texts() and not has_outputs:
                raise self.missing("source")
        if not paths["references"] and "references" not in self._given:
            self._refuse_misspelt("references")
        if absent and (unused := self._unused_texts()):
            found.notes.append(
                f"No column was taken as the {' or the '.join(absent)}, "
                f"though there is text in {listed(unused)} ('columns:' sets them)."
            )
        found.chats = frozenset(filter(self._chat, PARTS))
        found.extra = tuple(n for n in self._stats.columns if n not in self._used - self._kept)
        return found

    def _take_given(self) -> None:
        for part, value in self._given.items():
            if part == "systems" and isinstance(value, list | dict):
                pairs = value.items() if isinstance(value, dict) else zip(value, value, strict=True)
                self._map.systems = {name: self._take(column) for name, column in pairs}
                value = []
            names = [value] if isinstance(value, str) else value or []
            self._map.paths[part] = tuple(map(self._take, names))
        if "systems" not in self._given:
            self._map.systems = {key: path for (key,), path in self._flattened("systems", 1)}

    def _take_layouts(self) -> None:
        paths = self._map.paths
        for layout in LAYOUTS.values():
            self._map.reads |= {fold(name): read for name, read in layout.reads.items()}
            ruled_out = layout.unless and any(is_known(n, layout.unless) for n in self._free)
            if ruled_out or not all(map(self._exists, layout.marks.split())):
                continue
            for part, names in layout.parts.items():
                if part not in paths and not (part == "winner" and "candidate" in self._given):
                    paths[part] = tuple(map(self._take, [*filter(self._exists, names.split())][:1]))
            if layout.graded and "systems" not in self._given:
                self._take_graded(layout.graded)
        self._kept.update(path[0] for path in self._map.of("winner"))

    def _take_graded(self, keys: tuple[str, str]) -> None:
        for name in self._free:
            system = re.sub(rf"(?i)(__|[./_ -]){keys[0]}$", "", name)
            if all(self._exists(f"{system}.{key}") for key in keys):
                output, mark = (self._take(f"{system}.{key}") for key in keys)
                self._map.systems[system], self._map.ratings[system, "correct"] = output, mark
                self._kept.discard(system)

    def _take_by_name(self) -> None:
        found, paths = self._map, self._map.paths
        for part in NAMES:
            rated = part != "ratings" or found.systems or found.of("systems")
            if part not in paths:
                names = self._identify() if part == "id" else self._recognise(part) if rated else []
                paths[part] = tuple((name,) for name in names)
                self._used.update(names)
            if part == "candidate" and not (paths[part] or part in self._given):
                paths[part] = self._chat_with_reply()
        if "ratings" not in self._given and (found.systems or paths["systems"]):
            found.ratings |= {(a, b): path for (a, b), path in self._flattened("ratings", 2)}
        if not paths["prompt"] and self._chat("candidate")[1:]:
            paths["prompt"] = () if paths["rejected"] else paths["candidate"]
        marks = [layout.marks for layout in LAYOUTS.values() if layout.unanswered]
        found.unanswered = any(fold(".".join(path)) in marks for path in paths["references"])

    def _drop_prompt(self) -> None:
        """Make a guessed prompt the source or, beside a source, a column like any other."""
        paths = self._map.paths
        # A `context` or an `input` beside a question is of no use without that question.
        if paths["prompt"] and any(fold(path[0]) in VAGUE for path in paths["source"]):
            return
        given = {path[0] for part in self._given for path in self._map.of(part)}
        if "prompt" not in self._given and not self._chat("prompt"):
            guessed, paths["prompt"] = paths["prompt"], ()
            if paths["source"] or "source" in self._given:
                self._used -= {path[0] for path in guessed if not path[1:]}
            else:
                paths["source"] = guessed
        # A function may ask for a column such as `question` by name, so it stays in the row.
        self._kept |= {name for name in self._used if unnumbered(name)[0] in VAGUE}
        self._kept -= given

    def _note_guesses(self) -> None:
        names = {
            part: [".".join(path) for path in paths] for part, paths in self._map.paths.items()
        }
        roles: dict[str, list[str]] = {}
        for part in (part for part in NAMES if part not in self._given and names.get(part)):
            if names.get("winner") and part in ("candidate", "rejected"):
                both = f"{listed(names['candidate'])} and {listed(names['rejected'])}"
                roles[both] = [
                    f"the responses, of which {listed(names['winner'])} picks the better"
                ]
            elif list(map(fold, names[part])) != [part]:
                roles.setdefault(listed(names[part]), []).append(part)
        if taken := [f"{columns} as {' and '.join(parts)}" for columns, parts in roles.items()]:
            self._map.notes.append(f"Took {'; '.join(taken)} ('columns:' sets them).")

    def _value(self, path: KeyPath) -> Any:
        """Return the first row's value at a path. Converting the row reports a bad path."""
        try:
            return cells.dig(self._values, path)
        except BadValue:
            return None

    def _chat(self, part: str) -> Turns:
        return next((chats.turns(self._value(path)) for path in self._map.of(part)), ())

    def _chat_with_reply(self) -> tuple[KeyPath, ...]:
        """Take a column of messages that end with the assistant's turn."""
        # Beside a reference, a `conversation` is the text to be summarised.
        wanted = (*CHATS, *(() if self._map.of("references") else ("conversation", "prompt")))
        named = [(name,) for word in wanted for name in self._free if fold(name) == word]
        for path in (*self._map.of("prompt"), *named):
            chat = chats.turns(self._value(path))
            if fold(path[0]) in CHATS and not self._map.of("references"):
                chat = chats.answered(chat)
            if chats.split_reply(chat)[1] is not None:
                self._used.add(path[0])
                return (path,)
        return ()

    @property
    def _free(self) -> list[str]:
        return [name for name in self._stats.columns if name not in self._used]

    def _locate(self, name: str) -> KeyPath:
        """Return the path that `name` spells, if its column exists. `a.b` reaches into `a`."""
        if name in self._stats.columns:
            return (name,)
        keys = name.split(".")
        for cut in range(min(len(keys), 10), 0, -1):
            head, rest = ".".join(keys[:cut]), keys[cut:]
            matches = [head] if head in self._stats.columns else self._stats.folded(head)
            if len(matches) == 1 and not (rest and self._holds_text((matches[0],))):
                return (matches[0], *rest)
        # A flattened table may have an underscore or a slash for the last dot.
        flat = [c for mark in "_/" for c in self._stats.folded(mark.join(name.rsplit(".", 1)))]
        return (flat[0],) if keys[1:] and len(flat) == 1 else ()

    def _exists(self, name: str) -> bool:
        path = self._locate(name)
        if not path or path[0] in self._used - self._kept:
            return False
        value = self._value(path)
        return not path[1:] or any(
            v is not None for v in (value if type(value) is list else [value])
        )

    def _take(self, name: str) -> KeyPath:
        if not (path := self._locate(name)):
            close = get_close_matches(name, self._stats.columns, n=1, cutoff=0.5)
            hint = f" Did you mean {quoted(close[0])}?" if close else ""
            raise self._error(f"there is no column '{name}'.{hint}")
        self._used.add(path[0])
        if path[1:]:
            self._kept.add(path[0])
        return path

    def _holds_text(self, path: KeyPath) -> bool:
        sample = self._stats.columns[path[0]].sample
        texts = bool(sample) and all(isinstance(value, str) for value in sample)
        return len(path) == 1 and texts and isinstance(self._values.get(path[0], ""), str | None)

    def _flattened(self, part: str, depth: int) -> list[tuple[tuple[str, ...], KeyPath]]:
        """Take the columns of a mapping that an export flattened: `ratings.bart.fluency`."""
        pattern = re.compile(part + r"[./](.+)" * depth, re.IGNORECASE)
        return [(m.groups(), self._take(n)) for n in self._free if (m := pattern.fullmatch(n))]

    def _identify(self) -> list[str]:
        """Return `id`, or else a column of a like name whose values tell the rows apart."""
        own, usual = NAMES["id"]
        for wanted in (*own, *usual):
            for name in (name for name in self._free if has_name(name, "id", wanted)):
                distinct = len(self._stats.columns[name].distinct or ())
                if wanted in own or distinct == self._stats.rows:
                    return [name]
                self._map.notes.append(
                    f"{quoted(name)} does not tell the rows apart, so it is not the id."
                )
        return []

    def _recognise(self, part: str) -> list[str]:
        """Return the columns with the best of a part's names. Two as good are an error."""
        ranks = (
            [g for wanted in rank if (g := self._family(part, wanted))] for rank in NAMES[part]
        )
        found = list(filter(None, ranks))
        # A column called `source` often says only where the text beside it came from.
        if part == "source" and found and fold(found[0][0][0]) == part:
            asked = self._map.of("prompt") or self._chat("candidate")
            found = found[1:] if (asked or found[1:]) and self._labels(found[0][0]) else found
        rivals = found[0] if found else [[]]
        if len(rivals) > 1:
            either = " or ".join(listed(group) for group in rivals)
            best = min(rivals, key=self._labels)
            raise self._error(f"the {part} could be {either}.", {part: best})
        return rivals[0]

    def _family(self, part: str, wanted: str) -> list[str]:
        group = [name for name in self._free if has_name(name, part, wanted)]
        if part in ("prompt", "candidate", "rejected"):
            # A flag such as `rejected: true`, or a mapping of settings under `input`, is no text.
            group = [name for name in group if self._may_be_text(name, part)]
        return sorted(group, key=lambda name: unnumbered(name)[1])

    def _may_be_text(self, name: str, part: str) -> bool:
        value = self._values.get(name)
        if part == "prompt" and isinstance(value, dict):
            return bool(chats.turns(value) or value.keys() & {"text", "content"})
        return (part == "candidate" and fold(name) != "chosen") or not isinstance(value, bool)

    def _labels(self, group: list[str]) -> bool:
        return all(self._stats.columns[name].holds_labels for name in group)

    def _unused_texts(self) -> list[str]:
        return [name for name in self._free if not self._labels([name])]

    def missing(self, part: str, why: str = "") -> AuditError:
        """Return the error for a part that no column holds, with the likeliest fix."""
        self._refuse_misspelt(part)
        texts = self._unused_texts()
        texts.sort(key=lambda name: len(str(self._stats.columns[name].sample[:20])))
        # A number or a label may be a gold answer, but is no source or prompt.
        others = [
            name for name in self._free if name not in texts and part not in ("source", "prompt")
        ]
        fix = {}
        has_input = self._map.of("source") or self._map.of("prompt")
        sizes = [len(str(self._stats.columns[name].sample[:20])) for name in texts]
        if part == "references" and not has_input and sizes[1:] and sizes[-1] < 1.5 * sizes[-2]:
            # Two texts of about one length are a translation, which usually has its source first.
            fix["source"] = [next(name for name in self._free if name in texts[-2:])]
            texts.remove(fix["source"][0])
        elif part == "references" and not has_input and texts and len(self._free) > 1:
            # One text beside short values is a question and its answer.
            fix["source" if texts[1:] else "prompt"] = [texts.pop()]
        fix[part] = (texts or others)[-1:] or ["COLUMN"]
        none = " ('source: false' if there is none)" if part == "source" else ""
        why = why or f"no column has a usual name for the {part}{none}"
        return self._error(f"{why}.", fix)

    def _refuse_misspelt(self, part: str) -> None:
        for name in self._free:
            # The first letter must match: `resource` and `preferences` are other words.
            close = fold(name)[:1] == part[0] and get_close_matches(fold(name), [part], cutoff=0.82)
            if close and not self._labels([name]):
                message = f"unknown column {quoted(name)}. Did you mean '{part}'?"
                raise self._error(message, {part: [name]})

    def _error(self, message: str, fix: Mapping[str, list[str]] | None = None) -> AuditError:
        message += f" The columns are {listed(list(self._stats.columns)) or 'none'}."
        if fix:
            entries = ", ".join(f"{part}: {_yaml(v)}" for part, v in {**self._given, **fix}.items())
            message += f" Say which under 'data:', as in: columns: {{{entries}}}"
        return AuditError(message, file=self._first.file, line=self._first.line)


def _yaml(value: Any) -> str:
    if isinstance(value, list):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    plain = re.fullmatch(r"(?i)(?!(true|false|null)$)[a-z_]\w{0,60}", str(value), re.ASCII)
    return value if plain else json.dumps(value[:200] if isinstance(value, str) else value)
