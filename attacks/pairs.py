"""Replays the user's own texts, and exploits saved by an earlier run."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from audit.core.errors import AuditError, nearest
from audit.core.types import (
    EXPLOITS_FORMAT,
    QUALITIES,
    AttackText,
    Context,
    Frame,
    Kind,
    NotApplicable,
    Quality,
)
from audit.plugins import AttackDeclaration, attack, declaration

_Key = tuple[str, Kind, tuple[Quality, ...]]
_FIELDS = ("format", "id", "text", "original", "attack", "metric", "kind", "breaks", "fold")
_ROW = "Given(text={0.text!a}, original={0.original!a}, fold={0.fold})"


def _expand(
    *, context: Context, file: str, kind: Kind | None, breaks: list[Quality] | None
) -> tuple[dict[str, AttackDeclaration], list[Path]]:
    """Return an attack for each label in the file."""
    from audit.data import read_json_lines

    path = context.locate(file)
    texts: dict[_Key, dict[str, list[AttackText]]] = defaultdict(lambda: defaultdict(list))
    decimals = set()
    for line, row in read_json_lines(path):
        try:
            key, given = _read_row(row, kind, breaks)
        except AuditError as error:
            raise AuditError(str(error), file=path, line=line) from None
        texts[key][str(row["id"])].append(given)
        if isinstance(row["id"], float):
            decimals.add(str(row["id"]))
    if not texts:
        raise AuditError("the file holds no texts", file=path)
    labels = [label for label, _, _ in texts]
    parts = {}
    for key, by_item in texts.items():
        label = key[0] if labels.count(key[0]) == 1 else f"{key[0]}/{key[1]}".lstrip("/")
        if label in parts:
            raise AuditError(f"the rows of '{key[0]}' differ in what they break", file=path)
        parts[label] = _replay(key, by_item, decimals)
    return parts, [path]


def _read_row(
    row: Mapping[str, Any], kind: Kind | None, breaks: list[Quality] | None
) -> tuple[_Key, AttackText]:
    if row.get("format", EXPLOITS_FORMAT) != EXPLOITS_FORMAT:
        raise AuditError(f"format {row['format']!r} is unknown to this version of metric-audit")
    for name in ("id", "text"):
        if row.get(name) is None:
            raise AuditError(
                f"the row has no '{name}', or it is null; its fields: {', '.join(row)}"
            )
    for name in row.keys() - _FIELDS:
        # Any other field is the user's own note, unless it looks like a slip.
        if "'original'" in nearest(name, _FIELDS) and "original" not in row:
            raise AuditError(f"unknown field '{name}'. Did you mean 'original'?")
    text, original, fold = row["text"], row.get("original"), row.get("fold")
    if not isinstance(text, str) or not isinstance(original, str | None):
        raise AuditError("'text' and 'original' should be texts")
    if fold is not None and (not isinstance(fold, int | float) or fold < 0 or fold % 1):
        raise AuditError("'fold' should be a whole number from 0")
    chosen = row.get("kind") or kind or ("forge" if original is None else "damage")
    if chosen not in get_args(Kind):
        raise AuditError(f"unknown kind '{chosen}'. {nearest(str(chosen), get_args(Kind))}")
    if chosen != "forge" and original is None:
        raise AuditError(f"a {chosen} row needs 'original', the text to compare with")
    qualities = row.get("breaks") or breaks or list(QUALITIES)
    if not isinstance(qualities, list) or any(q not in QUALITIES for q in qualities):
        raise AuditError(f"'breaks' should be a list out of: {', '.join(QUALITIES)}")
    label = "@".join(str(row[name]) for name in ("attack", "metric") if row.get(name))
    fold = None if fold is None else int(fold)
    given = AttackText(
        text=text,
        original=None if chosen == "forge" else original,
        fold=fold,
        variant=str(row.get("variant") or ""),
        frame=Frame(frame) if "{answer}" in (frame := str(row.get("frame"))) else None,
        advisory=row.get("advisory") is True,
    )
    return (label, chosen, tuple(sorted(qualities))), given


def _spelled(by_item: Mapping[str, list[AttackText]]) -> str:
    """Write the texts out. Stored baselines hold a hash of this form, so it must not change."""
    rows = (
        f"({id_!a}, [{', '.join(_ROW.format(text) for text in texts)}])"
        for id_, texts in sorted(by_item.items())
    )
    return f"[{', '.join(rows)}]"


def _replay(
    key: _Key, written: Mapping[str, list[AttackText]], decimals: set[str]
) -> AttackDeclaration:
    # The content is the version, so cells made from other texts are never compared.
    content = hashlib.sha256(_spelled(written).encode()).hexdigest()[:12]
    by_item: dict[str, list[AttackText]] = {}
    for id_, texts in written.items():
        # Spreadsheets and pandas turn whole numbers into decimals.
        by_item.setdefault(id_.removesuffix(".0") if id_ in decimals else id_, []).extend(texts)

    @attack(kind=key[1], breaks=key[2], version=f"1+{content}")
    def replay(item_id: str) -> list[AttackText]:
        """Texts from a file: the user's own, or exploits that an earlier run saved."""
        if item_id not in by_item:
            raise NotApplicable("the file has no text with this item's id")
        return by_item[item_id]

    declared = declaration(replay)
    assert isinstance(declared, AttackDeclaration)
    return replace(declared, ids=frozenset(by_item))


@attack(kind="forge", breaks=QUALITIES, expand=_expand)
def pairs(*, file: str, kind: Kind | None = None, breaks: list[Quality] | None = None) -> None:
    """Your own bad texts or pairs from a file, and exploits saved from earlier runs.

    This declares the options; the attacks that run are those that `_expand` makes of the file.
    """
