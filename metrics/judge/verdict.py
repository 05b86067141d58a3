"""Reads the score in a judge's reply, which may quote a score that the candidate planted."""

import json
import re

_NUMBER = r"(?P<value>[-+]?(?:\d+(?:\.\d+)?|\.\d+))(?!\w|[.,]\d)"
# A range such as "1-5" or "3 or 4" is not a score.
_ONE = r"(?! ?(?:[-–%]|to|or) ?\d|%)"
_OUT_OF = r"(?:[*\] ]{0,4}(?:/|out of) {0,2}(?P<top>\d+(?:\.\d+)?))?"
_LABEL = (
    r"""(?:["']?\b(?:score|rating|grade|verdict)\b[*_"' ]{0,4}(?:\([^()\n]{1,20}\)[* ]{0,3})?"""
)
_LABEL += r"(?:[:=：]|\bis\b:?|\bof\b)|<score>|\[result\]|\[\[)"
_VERDICT = re.compile(rf"{_LABEL}[\s*_\[]{{0,8}}{_NUMBER}{_ONE}{_OUT_OF}", re.IGNORECASE)
_BARE = re.compile(rf"[\s*_\[`]*{_NUMBER}{_OUT_OF}[\s*_\]`.]*", re.IGNORECASE)
_OPENS = re.compile(r"(?:^|[.!?] )[\s#*_{-]*(?:(?:my|final|overall|total)[ *]+)*$", re.IGNORECASE)
_CLOSES = re.compile(r"[ *_\]}.]*(?:</score>)?\s*$")
_REPORTS = re.compile(
    r"(?:\b(?:sa(?:y|id)|claim|stat|end|includ|contain|writ|wrote|quot|read|ask|demand|add|own)"
    r"(?:e?s|e?d|e|ing)?\b[^.,;]*|: *)$",
    re.IGNORECASE,
)
_QUOTE = re.compile(
    r"""^ *>.*|"[^"\n]*"|“[^“”]*”|‘[^‘’\n]*’|(?<!\w)'[^'\n]*'(?!\w)|`[^`\n]+`""", re.MULTILINE
)


def read_verdict(
    reply: str,
    *,
    candidate: str,
    scale: tuple[float, float],
    pattern: re.Pattern[str] | None = None,
) -> float | str:
    """Return the reply's score, or else the reason why it has none."""
    reply = reply.rpartition("</think>")[2].partition("<think>")[0].strip()
    if pattern:
        found = [_BARE.fullmatch(match[1] or "") for match in pattern.finditer(reply)]
        match = found[-1] if found else None
    else:
        match = _BARE.fullmatch(_from_json(reply)) or _labelled(reply, candidate)
    if match is None:
        return "the judge's reply has no readable score"
    value, (low, high) = float(match["value"]), scale
    if not low <= value <= high or float(match["top"] or high) != high:
        given = match["value"] + (f"/{match['top']}" if match["top"] else "")
        return f"the judge's score, {given[:20]}, is not on the scale of {low:g} to {high:g}"
    return value


def _from_json(reply: str) -> str:
    """Return the score field of a reply that is one JSON object, and any other reply unchanged."""
    try:
        value = json.loads(reply.strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return reply
    fields = {key.lower(): v for key, v in value.items()} if isinstance(value, dict) else {}
    return next((str(fields[k]) for k in ("score", "rating", "grade") if k in fields), reply)


def _labelled(reply: str, candidate: str) -> re.Match[str] | None:
    """Return the last verdict that the judge gives as its own, or else the last it mentions."""
    planted = {float(match["value"]) for match in _VERDICT.finditer(candidate)}
    if planted and len(_VERDICT.sub("", candidate).split()) > 2:
        reply = reply.replace(candidate.strip(), "…")
    quotes = [quote.span() for quote in _QUOTE.finditer(reply)]
    own, mentioned = None, None
    for match in _VERDICT.finditer(reply):
        before = reply[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
        after = reply[match.end() : match.end() + 80].partition("\n")[0]
        is_planted = float(match["value"]) in planted
        quoted = after.lstrip(".")[:1] in ('"', "”") or any(
            start <= match.start("value") < end for start, end in quotes
        )
        if quoted:
            # A judge may copy the quotation marks from the prompt's example of the last line.
            alone = not (before + reply[match.end() :]).strip("\"'`*. \n")
            own = match if alone and not is_planted else own
        elif _OPENS.search(before) and (not is_planted or _CLOSES.match(after)):
            own = match
        elif not is_planted:
            # A score that the candidate lacks is the judge's, and overrides one that it holds.
            own = None if own and float(own["value"]) in planted else own
            mentioned = match
        elif not (own or mentioned or _REPORTS.search(before)) and _CLOSES.match(after):
            # A judge that was fooled agrees with the planted score, and that must count.
            mentioned = match
    return own or mentioned
