"""An exhibit's text as HTML, with its highlights and with nothing invisible."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from markupsafe import Markup

from audit.core.result import Exhibit, Highlight, Shown
from audit.reports.excerpts import clip, marks, window
from audit.reports.wording import code_spans

# The classes of a match, an edit, a penalty and a slight penalty, in the style sheet.
_CLASSES = "mepq"
_SLIGHT_FROM = 0.9
_SIGNS = {" ": "·", "\n": "↵", "\t": "⇥"}
_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Cn", "Zs", "Zl", "Zp"}
# Letters, marks and symbols that draw nothing: fillers, variation selectors and blank Braille.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
_ODD_SPACES = re.compile(r" {2,}|\A | \Z")
_NOT_PLAIN = re.compile("[^ -~]")
_RUN = re.compile(rb"(.)\1*+", re.DOTALL)
_MOST_CODES = 3
_REASON_CHARACTERS = 200
# A verifier reads one place of a response, so the rest of a long one tells nothing.
_RESPONSE_CHARACTERS = 400


@dataclass(frozen=True)
class Marked:
    """Part of a text, the characters around it, and why its words were penalised."""

    html: Markup
    before: int
    after: int
    classes: set[str]
    penalties: list[tuple[str, float, str]]
    """Each penalty that lowered the score, its factor and its reasons, the harshest first."""


def marked(case: Exhibit, shown: Shown, *, most: int | None = None) -> Marked:
    """Return one of an exhibit's texts, or about `most` characters of it."""
    text = shown.text
    if case.gold is not None:
        most = min(most or _RESPONSE_CHARACTERS, _RESPONSE_CHARACTERS)
    start, end = (0, len(text)) if most is None else window(case, shown, most)
    reasons: dict[str, dict[str, None]] = {name: {} for name in shown.factors}
    ranges = []
    for span in marks(case, shown):
        first, last = max(span.start, start), min(span.end, end)
        if first >= last:
            continue
        style = span.kind[0]
        if name := _penalty(span, shown):
            reasons[name][span.note[len(name) + 2 :]] = None
            style = "q" if shown.factors[name] >= _SLIGHT_FROM else "p"
        ranges.append((first, last, style))
    return Marked(
        html=_highlighted(text, ranges, start, end),
        before=shown.omitted_before + start,
        after=shown.omitted_after + len(text) - end,
        classes={style for _, _, style in ranges},
        penalties=[
            (name, factor, clip("; ".join(filter(None, reasons[name])), _REASON_CHARACTERS))
            for name, factor in sorted(shown.factors.items(), key=lambda pair: pair[1])
            if factor < 0.995 or reasons[name]
        ],
    )


def visible(text: str) -> Markup:
    """Return a text with its invisible characters shown."""
    return _highlighted(text, [], 0, len(text))


def spans(text: str) -> Markup:
    """Return a cure or a description, with what it has in backticks as code."""
    parts = enumerate(code_spans(text))
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in parts)


def breakable(name: str) -> Markup:
    """Return a name that breaks between its words, where it must."""
    return Markup("<wbr>").join(re.split(r"(?<=[_:/.])(?=\w)", name))


def _penalty(span: Highlight, shown: Shown) -> str | None:
    """Return the penalty that a span's note starts with."""
    if span.kind != "penalty":
        return None
    note = f"{span.note}: "
    return next((name for name in shown.factors if note.startswith(f"{name}: ")), None)


def _highlighted(text: str, ranges: list[tuple[int, int, str]], start: int, end: int) -> Markup:
    """Give each character a bit for every class that covers it, so ranges may overlap freely."""
    covered = {style: bytearray(len(text)) for style in _CLASSES}
    for first, last, style in ranges:
        covered[style][first:last] = bytes([1 << _CLASSES.index(style)]) * (last - first)
    bits = sum(int.from_bytes(own) for own in covered.values()).to_bytes(len(text))
    unseen, parts = _unseen(text), []
    for run in _RUN.finditer(bits, start, end):
        classes = _classes(run[1][0])
        body = _revealed(text, unseen, *run.span())
        parts.append(f'<mark class="{classes}">{body}</mark>' if classes else body)
    return Markup("".join(parts))


@cache
def _classes(bits: int) -> str:
    return " ".join(style for n, style in enumerate(_CLASSES) if bits >> n & 1)


def _unseen(text: str) -> set[int]:
    """Return the offsets of the characters that a reader would miss."""
    offsets = {at for found in _ODD_SPACES.finditer(text) for at in range(*found.span())}
    return offsets | {
        found.start()
        for found in _NOT_PLAIN.finditer(text)
        if unicodedata.category(found[0]) in _UNSEEN_CATEGORIES or _BLANK.match(found[0])
    }


def _revealed(text: str, unseen: set[int], start: int, end: int) -> str:
    if unseen.isdisjoint(range(start, end)):
        return html.escape(text[start:end], quote=False)
    parts = []
    for hidden, offsets in groupby(range(start, end), key=unseen.__contains__):
        run = "".join(map(text.__getitem__, offsets))
        parts.append(f"<kbd>{_codes(run)}</kbd>" if hidden else html.escape(run, quote=False))
    return "".join(parts)


@lru_cache(maxsize=256)
def _codes(run: str) -> str:
    counts = [(character, len(list(same))) for character, same in groupby(run)]
    codes = []
    for character, times in counts[:_MOST_CODES]:
        sign = _SIGNS.get(character, f"U+{ord(character):04X}")
        codes.append(sign * times if len(sign) * times <= 4 or times == 1 else f"{sign}×{times}")
    rest = sum(times for _, times in counts[_MOST_CODES:])
    return " ".join(codes) + f" +{rest} more" * bool(rest)
