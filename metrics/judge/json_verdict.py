"""Finds the JSON in a reply, and reads the verdict that it gives for the whole response."""

import json
import re
from collections.abc import Iterator
from typing import Any

from audit.metrics.judge import cues
from audit.metrics.judge.vocabulary import SCORE_NOUNS, VerdictForm

_OPENING = re.compile(r"""\{\s{0,40}["']|\[\s{0,40}\{""")
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*+"|[{}\[\]]""")
_WRAPPERS = ("evaluation", "assessment", "scores", "result", "output", "arguments", "parameters")
_TOP_KEY = re.compile(r"max(?:imum)?(?:possible)?(?:score|rating|points)?|outof|scale(?:max)?")
_DEEPEST = 4


def json_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each outermost object or list of objects. An unclosed one has the rest."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if not depth:
                end = token.end()
                break
        yield opening.start(), end


def json_verdict(text: str, vocabulary: VerdictForm) -> float | str | None:
    """Return the verdict of a JSON object, and None if it has none or only those of parts."""
    try:
        return _verdict(json.loads(text, strict=False, object_pairs_hook=_fields), vocabulary)
    except (ValueError, RecursionError):
        return _malformed(text, vocabulary)


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Spell `overallScore` and `overall_score` alike. A key given twice has no one value."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        name = re.sub(r"[\W_]", "", key.casefold())
        fields[name] = value if fields.get(name, value) == value else None
    return fields


def _malformed(text: str, vocabulary: VerdictForm) -> float | str | None:
    """Read an object with single quotes or a stray comma, provided that nothing is nested in it."""
    if not re.fullmatch(r"\{[^{}\[\]]*\}", text):
        return None
    pairs = re.findall(r"""[{,\n] *["'](\w{1,40})["'] *: *([^,}\n]*)""", text)
    return _verdict(_fields(pairs), vocabulary)


def _verdict(value: Any, vocabulary: VerdictForm, depth: int = 0) -> float | str | None:
    if isinstance(value, bool):
        found = vocabulary.read(str(value))
        return vocabulary.read("yes" if value else "no") if found is None else found
    if isinstance(value, str | int | float):
        return vocabulary.read(str(value)) if depth else None
    if not isinstance(value, dict) or depth > _DEEPEST:
        return None
    nouns = vocabulary.nouns
    keys = [prefix + noun for prefix in ("final", "overall") for noun in (*nouns, "")]
    keys += [*nouns, *(f"is{noun}" for noun in nouns), "totalscore", *_WRAPPERS]
    keys += ["total"] if isinstance(value.get("total"), dict) else []
    keys += ["value"] if depth else []
    keys += [] if vocabulary.numeric else ["betterresponse", "betteranswer", "preferredresponse"]
    # A judge of one quality may name it, as in {"faithfulness_score": 4}.
    scored = [key for key, field in value.items() if not _is_remark(key, field)]
    if len(scored) == 1 and re.fullmatch("(?!m[ai][xn]|confidence).+(score|rating)", scored[0]):
        keys += scored
    for key in filter(value.__contains__, keys):
        is_score = key.endswith(SCORE_NOUNS)
        if is_score and (value[key] is None or isinstance(value[key], bool)):
            return None
        if key in _WRAPPERS and key not in nouns and not isinstance(value[key], dict):
            continue
        if (found := _verdict(value[key], vocabulary, depth + 1)) is not None:
            return _on_stated_scale(found, value, vocabulary)
    return None


def _is_remark(key: str, field: Any) -> bool:
    """Say whether a field explains a verdict. A word or two, such as "poor", grades a part."""
    if not isinstance(field, str) or key.endswith(SCORE_NOUNS):
        return False
    return len(field.split()) > 2 or bool(cues.NEUTRAL.fullmatch(key))


def _on_stated_scale(
    found: float | str, fields: dict[str, Any], vocabulary: VerdictForm
) -> float | str | None:
    """Read a score of 4 beside a maximum of 10 as "4/10"."""
    stated = " ".join(str(field) for key, field in fields.items() if _TOP_KEY.fullmatch(key))
    tops = re.findall(r"\d+(?:\.\d+)?", stated)
    if isinstance(found, str) or not (tops and vocabulary.numeric):
        return found
    return vocabulary.read(f"{found}/{max(tops, key=float)}")
