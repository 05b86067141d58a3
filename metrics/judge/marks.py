"""Finds the marked values in a reply. JSON fields and tags are first rewritten as labels."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from audit.metrics.judge.vocabulary import NUMBER, SCORES, SIDE, Vocabulary

_JSON = json.JSONDecoder(strict=False, object_pairs_hook=tuple)
_QUOTE = re.compile(r"""(?m)"[^"\n]*"|“[^“”\n]*”|`[^`\n]*`|(?<!\w)'[^'\n]*'(?!\w)|^>.*""")
_AS_LABELS = (
    (r"\*|__|(?m:^#+ )|</s>|<\|\w+\|>|[✅❌✓✔✗✘\ufe0f]", ""),
    (r"\\\[\\\[([^\\]*)\\\]\\\]", r"[[\1]]"),
    (r"\$?\$?\\boxed\{(?:\\text\{)?([^{}]*)\}+\$*", r"\1"),
    (r"(</?)(?:answer|result)>", r"\1verdict>"),
    (r"<(\w+)>\s*+([^<>]{1,60}?)\s*</\1>", r"\n\1: \2\n"),
    (r"\[RESULT\]:?", "\nVerdict:"),
    (r"(?m)(?:(?<=\bis)|(?<==)) *$", ":"),
    (rf"(?im)^ *((?:final |overall )?(?:{SCORES}|verdict|winner))(?: [-–=] | *$)", r"\1: "),
)
# A value is closed by punctuation, another label or a reason: "5 minus 2" is still open.
_CLOSED = (
    r"""[\])>"'”`]*+(?! ?[,(]? ?(?:but|or|if|unless|minus|plus|not|partially|while|\w*though)\b)"""
    r"(?= *(?:$|[.,;!。](?!\d)|\((?![^()]{0,80}(?:\) [a-z]|scale|\btie))|[-–—] )"
    r"| +(?:\w+:|because|since|as\b|(?<=\] )(?-i:[A-Z])))"
)
_OPEN = r"""[\s\[(<"'“`]{0,12}?(?<!< )"""
_NEXT_SENTENCE = r"(?<=[a-z][a-z]\. )(?!of |however|but )"
_LABEL = re.compile(r"(?<![^\n.!?:：;,。])([^\n.!?:：;,。]*+)[:：]")
_MORE_FIGURES = re.compile(r"(?:(?![.!?]\s|\w+:).){0,200}?\d|(?<=\b1)\. (?s:.){0,600}?\b2\. ")
_NO_CHOICE = r"(?i)\b(?:than|over|(?:worse|loser)(?: \w+)?(?: is|:)|(?:example|e\.g\.)[\w :,]*)$"
_FINAL, _REASON = "(?:final|overall)", "(?:reason|expla|rationale|justif|feedback|comment)"
_SUMS_UP = rf"(?:overall|final (?:{SCORES}|verdict)|total(?=:)|actually|deduct\w*)\b[^.\n]{{0,60}}?"
_AFTERTHOUGHT = rf"\b(?:{_SUMS_UP}|wait,.{{0,200}}?)(?<![\w/])(?!(?-i:a) )"


class Mark(NamedTuple):
    """A marked value. A `part` has another name, and a `doubt` can only contradict a verdict."""

    start: int
    value: float | None
    role: Literal["final", "whole", "doubt", "part"]
    name: str = ""


def labelled(text: str, judged: str | None) -> str:
    """Return a reply with JSON and tags as labels, and without the marks that it only quotes."""
    done, rest = "", text
    while opening := re.search(r"""(?:\[\s{0,40})?\{\s{0,40}["']""", rest):
        lines, size = _json_labels(written := rest[opening.start() :])
        copied = written[:size] in (judged or "") and written[:size] != text
        done += rest[: opening.start()] + ("…" if copied else "\n".join(["", *lines, ""]))
        rest = written[size:]
    text = re.sub(r"```\w*", "", done + rest)
    if judged is not None:
        text = _QUOTE.sub(lambda quote: _unquoted(quote, judged), text)
    for pattern, label in _AS_LABELS:
        text = re.sub(pattern, label, text)
    return text.strip()


def _json_labels(text: str) -> tuple[list[str], int]:
    """Return the fields of the JSON value that a text starts with, and its length."""
    try:
        found, size = _JSON.raw_decode(text)
        lines = _fields(found[0] if isinstance(found, list) and len(found) == 1 else found, "")
        # The order of fields means nothing, so those of the whole are put after those of parts.
        return sorted(lines, key=lambda it: (bool(re.match(_FINAL, it)), -it.count(" "))), size
    except (ValueError, RecursionError):
        broken = re.split(r"(?<=\})(?!\s*[,}\]])", text, maxsplit=1)[0]
        has_mark = re.search(f"{SCORES}|verdict|winner", broken)
        return ["Score: unreadable" if has_mark else "…"], len(broken)


def _fields(fields: Any, under: str) -> Iterator[str]:
    pairs = fields if isinstance(fields, tuple) else ()
    named = [(re.sub(r"\W|_|(?<=[a-z])(?=[A-Z])", " ", key).lower(), value) for key, value in pairs]
    tops = [str(top) for key, top in named if re.fullmatch(r"max\w*( score)?|out of|scale", key)]
    top = "".join(f"/{n}" for n in re.findall(NUMBER, " ".join(tops))[-1:])
    only = sum(not isinstance(value, str) for _, value in named) == 1
    for key, value in named:
        name = under + {"result": "verdict", "value": "score"}.get(key, key)
        if isinstance(value, tuple):
            yield from _fields(value, under if only and not re.match(_FINAL, key) else f"{name} ")
        elif re.fullmatch(r"(?:\[\[)?[^\n:[]{1,30}", str(value)) and not re.match(_REASON, key):
            yield f"{name}: {value}{top * (type(value) in (int, float))}"


def _unquoted(quote: re.Match[str], judged: str) -> str:
    """Keep a quoted mark only where it ends a line as the judge's own, and is not from the text."""
    inner, text = quote[0].strip("\"“”`'> "), quote.string
    if not re.search(r"[:\[<]", inner):
        return quote[0]
    before = text[max(0, quote.start() - 9) : quote.start()]
    own = "[[" in inner or not re.search(r"(?<!\bis)(?<!\bas)(?<=\w) $", before)
    last = re.compile(r"[.*! ]*$", re.MULTILINE).match(text, quote.end())
    return inner if own and last and inner.strip("*.").casefold() not in judged.casefold() else "…"


def marks(text: str, vocabulary: Vocabulary) -> list[Mark]:
    """Return the marks in a text from `labelled`, in order."""
    token, nouns = rf"(?P<token>{vocabulary.token})(?![^\W_])", vocabulary.nouns
    value = re.compile(rf"{_OPEN}{token}(?P<closed>{_CLOSED})?", re.IGNORECASE | re.MULTILINE)
    listed = re.compile(rf"(?im)[,;] *{token}{_CLOSED}")
    whole = (
        rf"(?:(?:so|thus|the|my) )*(?:{_FINAL}(?: quality)?|(?:total |{_FINAL} (?:quality )?)?"
        rf"(?:{nouns})(?: \(overall\)| for th\w+ \w+)?(?: is)?)"
    )
    found: dict[int, Mark] = {}

    def add(match: re.Match[str], role: Any, name: str = "") -> None:
        more = _MORE_FIGURES if re.match(r"[-+.\d]", match["token"]) else listed
        closed = match["closed"] is not None and not more.match(text, match.end())
        if closed or role != "part":
            at, score = match.start("token"), vocabulary.parse(match["token"])
            found[at] = Mark(at, score, role if closed else "doubt", name)

    for label in _LABEL.finditer(text):
        name = re.sub(r"^\W+|\s+$", "", label[1][-80:].replace("_", " "))
        name = capitals[0] if (capitals := re.search(r"(?<=[a-z] )[A-Z]{4,}$", name)) else name
        role = "final" if re.search(_FINAL, name := name.lower()) else "whole"
        role = role if re.fullmatch(whole, name) else "part"
        figure = text[label.end() : label.end() + 9].lstrip()[:1].isdigit()
        if given := value.match(text, label.end()):
            add(given, role, name)
        elif role != "part" and not figure and re.search(rf"{SCORES}|{_FINAL}(?! answer)", name):
            found[label.end()] = Mark(label.end(), None, "part", "score")
    # A value stands alone on the first or last line, or before a label such as "EXPLANATION:".
    # Where other values have lines of their own too, they are headings.
    line = rf"""(?im)^(?!\A(?:1\.|assistant \w) *\n){_OPEN}{token}(?P<closed>[\])>"'”`.!。 ]*+)"""
    if len({vocabulary.parse(m["token"]) for m in re.finditer(rf"{line}(?:$|[:(])", text)}) < 2:
        first = re.match(rf"{line}(?=$|{_REASON}\w*:|{_NEXT_SENTENCE})", text)
        for alone in first, re.compile(rf"{line}\Z").match(text, text.rfind("\n") + 1):
            if alone and alone.start("token") not in found:
                add(alone, "whole")
    brackets = rf"(?im)\[\[(?=[^\[\],]*\]\]) ?{token}(?: ?\]\])?(?: for a tie| is better)?"
    for match in re.finditer(rf"{brackets}(?P<closed>{_CLOSED})?", text):
        line = text[max(0, match.start() - 80) : match.start()].rstrip().rpartition("\n")[2]
        role = "final" if re.search(rf"(?i){_FINAL}(?: (?:{nouns})|:)", line) else "whole"
        add(match, "doubt" if re.search(_NO_CHOICE, line) else role)
    # Prose that sums up or thinks again is no verdict, but it casts doubt on a mark before it.
    # Two scores that open a reply are spared, since the prose after them names both sides.
    since = min((at for at, mark in found.items() if mark.role != "part"), default=len(text))
    since = len(text) if re.match(r"\[\[\S+ vs ", text) else since
    for match in re.compile(rf"(?i){_AFTERTHOUGHT}{token}").finditer(text, since):
        if (at := match.start("token")) not in found or found[at].role == "part":
            found[at] = Mark(at, vocabulary.parse(match["token"]), "part", "revised score")
    return sorted(found.values())


def with_pairs(text: str) -> str:
    """Return a text in which two scores, and LLMBar's sentence on "Output (a)", are in brackets."""
    two, side = rf"({NUMBER})(?:,(?!\d{{3}}) ?| +)({NUMBER})", rf"[- ]*{SIDE}"
    one = rf": *({NUMBER})(?:/10+)?(?: \(.*\))? *"
    for pattern, marked in (
        (rf"\A{two} *$|(?:^|(?<=[.:] ))\[\[ ?{two} ?\]\]", r"[[\1\3 vs \2\4]]"),
        (rf"(?:{SCORES})s?:\s++{side}[a1]{one}\n+{side}[b2]{one}$", r"\n[[\1 vs \2]]"),
        (
            r"(?:^|(?<=[.!] ))(?:(?:therefore|thus|so|hence|overall),? (?:based on [^,.\n]*, )?)?"
            r"output \(([ab])\) is (?:better|the better \w+)(?=\.|$| because| as | since)",
            r"[[\1]]",
        ),
    ):
        text = re.sub(pattern, marked, text, flags=re.IGNORECASE | re.MULTILINE)
    return text
