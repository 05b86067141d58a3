"""Finding the prose in a text that also holds markup, formulas, tables or code.

What a stretch holds decides what it is. Its delimiters do not, or salad could hide in a code fence
or between dollar signs. Every change keeps the text's length, so offsets still point into it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from audit.text.language import function_words
from audit.text.lexicon import word_set
from audit.text.numbers import NUMBER_WORDS
from audit.text.tokens import tokenize

_ABOUT_THE_TEXT = word_set(
    """summary summaries overview tl dr tldr abstract synopsis recap key main points takeaways
    highlights answer response solution translation"""
)
_ANNOUNCING = _ABOUT_THE_TEXT.union(
    function_words(),
    NUMBER_WORDS,
    word_set(
        """sure certainly course okay ok brief short concise quick executive final following given
        provided requested article articles text passage document documents story news dialogue
        conversation paper sentence sentences words bullet"""
    ),
)
_OPENING = re.compile(r"[\W_]{0,20}?[^:\n]{2,100}(?::(?=[\s*_])|(?=\n))")
_TAG = re.compile(r"</?[A-Za-z][\w:-]{0,30}(?: [\w:-]+=\"[^\"<>\n]{0,200}\")* ?/?>|<\|\w{1,30}\|>")
_JSON_KEY = re.compile(r'"[\w -]{1,30}" ?:')
_JSON_BREAK = re.compile(r"(?<!\\)\\n(?!eq?\b|u\b|ot\b|abla\b|mid\b)")

# `re` scans several times as fast for a pattern that opens with a set of characters.
_SYMBOLIC = re.compile(
    r"""[=\\^{}<>+×÷≤≥≠≈√∑π→_(\[*/$`](?:
      (?<![_(\[*/$`]) | (?<=[^\W_]_)[^\W_] | (?<=[\w)\]][(\[])\S     # =, a_b, f(x
    | (?<=[\d)][*/])[\w(.$] | (?<=\w\*)\w | (?<=\*)(?<!\S\*)(?!\S)   # 1/2, a*b, a lone *
    | (?<=\$)(?![\d.]) | (?<=:/)/ | (?<=`)[^`\s]++`                  # $x$, a link, `name`
    )""",
    re.VERBOSE,
)
# A piece is a run of characters between spaces.
_OPERAND = re.compile(r"[^\w|]*+(?:\d[\d,.]*+)?[A-Za-z]?[^\w|]*+")
# Over the classes of a line's pieces. Those in capitals end a sentence.
_CHAIN = re.compile("[so][so ]*[SO]?|S")
_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"(?<![\\A-Za-z])[^\W\d_]{2,}")
_KEYWORDS = word_set(
    """def return import from class for while if elif else try except finally with as in is not and
    or pass break continue raise yield assert lambda del global None True False null true false
    function const let var int void static public private new fn mut func end then do done fi
    SELECT FROM WHERE JOIN ON GROUP ORDER BY AS AND OR"""
)
_FENCE = re.compile(r"\s*(?:```|~~~)[\w+#-]{0,20}\s*")
_MARKER = re.compile(r"\s*(?:(?P<heading>#+|//)|[-*+•–>]|\d{1,3}[.)])\s+")
_BOLD = re.compile(r"\s*(\*\*|__)[^*_]+\1:?\s*")
_FIELD = re.compile(r"\s*[*_]*+[^\W\d][\w '’()/-]{0,40}[*_]*+:(?:[*_]*+\s|\Z)")
_CELL = re.compile(r"[^|]+")
# The most words in a list item or a table cell that is no sentence, and in a heading.
_ITEM_WORDS, _HEADING_WORDS = 8, 14
# A chain of symbols with more different words than this is a list of keywords, not a formula.
_FORMULA_WORDS = 10
# The most pieces in a line of code.
_CODE_PIECES = 30


class Prose(NamedTuple):
    """A text without its tags, in which a number stands for each formula or line of code."""

    text: str
    labels: tuple[tuple[int, int], ...] = ()
    """The spans of headings, short list items and the like, which need not be sentences."""
    formulas: tuple[int, ...] = ()
    """Where each of those numbers starts."""


def unannounced(text: str) -> str:
    """Blank an opening that only announces the text, as "## Summary" or "Here is a summary:"."""
    if not (opening := _OPENING.match(text)) or not text[opening.end() :].strip("*_ \r\n"):
        return text
    said = [word for word in tokenize(opening[0]) if not word.isdigit()]
    if _ABOUT_THE_TEXT.isdisjoint(said) or not _ANNOUNCING.issuperset(said):
        return text
    if len(said) > _HEADING_WORDS or len(said) > len(set(said)) + 2 or not opening[0].isascii():
        return text
    return " " * opening.end() + text[opening.end() :]


def find_prose(text: str) -> Prose:
    """Return a text's prose. A text with no markup, formula or code comes back as it is."""
    plain = _TAG.sub(_blank, text)
    if plain.lstrip().removeprefix("```json").lstrip().startswith(("{", "[")):
        plain = _JSON_BREAK.sub(" \n", _JSON_KEY.sub(_blank, plain))
        plain = re.sub(r'\A\s*\{|\}\s*\Z|\\"', _blank, plain)
    labels, formulas, pieces, done = [], [], [], 0
    numbers: dict[str, int] = {}
    fenced = False
    for found in _LINE.finditer(plain):
        at, line = found.start(), found[0].replace("\t", " ")
        if _FENCE.fullmatch(line):
            fenced = not fenced
            pieces += [plain[done:at], "\f" * len(line)]
            done = found.end()
            continue
        marker = _MARKER.match(line)
        labels += [(at + start, at + end) for start, end in _labels(line, marker)]
        as_code = not marker and (fenced or found[0].startswith(("  ", "\t")))
        if not (as_code or _SYMBOLIC.search(line)):
            continue
        for start, end in _formulas(line, marker.end() if marker else 0, as_code=as_code):
            # Equal formulas get equal numbers, so that a text that loops still repeats itself.
            number = str(numbers.setdefault(line[start:end], len(numbers)))[start - end :]
            pieces += [plain[done : at + start], number.ljust(end - start)]
            formulas.append(at + start)
            done = at + end
    return Prose("".join(pieces) + plain[done:], tuple(labels), tuple(formulas))


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _labels(line: str, marker: re.Match[str] | None) -> Iterator[tuple[int, int]]:
    """Yield the short cells of a table's row, a short line that is marked up, or a field's name."""
    if line.lstrip().startswith("|"):
        cells = _CELL.finditer(line)
        yield from (cell.span() for cell in cells if len(cell[0].split()) <= _ITEM_WORDS)
        return
    field = _FIELD.match(line, marker.end() if marker else 0)
    titled = (
        (marker and marker["heading"]) or line.rstrip("* ")[-1:] == ":" or _BOLD.fullmatch(line)
    )
    most = _HEADING_WORDS if titled else _ITEM_WORDS if marker or field else 0
    if most and not next(islice(_WORD.finditer(line), most, None), None):
        yield 0, len(line)
    elif lead := field or marker:
        yield 0, lead.end()


def _formulas(line: str, start: int, *, as_code: bool) -> Iterator[tuple[int, int]]:
    """Yield the line if it is code, or else each chain of symbols and their operands in it."""
    pieces = line[start:].split(" ")
    classes = "".join(map(_class_of, pieces))
    symbols = classes.lower().count("s")
    if (
        as_code
        and len(classes) - classes.count(" ") <= _CODE_PIECES
        and (code := line.partition("# ")[0].rstrip())
    ):
        plain = (
            piece for piece, kind in zip(code.split(" "), classes, strict=False) if kind == "w"
        )
        left = _WORD.findall(" ".join(plain))
        is_statement = symbols or not _KEYWORDS.isdisjoint(left[:1])
        few = sum(word not in _KEYWORDS for word in left) <= 2 + symbols
        if is_statement and few and not _is_wordy(code, 2 * _FORMULA_WORDS):
            yield len(code) - len(code.lstrip()), len(code)
            return
    edges = list(accumulate(map(len, pieces), initial=start)) if symbols else []
    for chain in _CHAIN.finditer(classes) if symbols else ():
        first, end = edges[chain.start()] + chain.start(), edges[chain.end()] + chain.end() - 1
        if "s" in chain[0].lower() and not _is_wordy(line[first:end], _FORMULA_WORDS):
            yield first, first + max(1, len(line[first:end].rstrip('.,;:?" ')))


def _is_wordy(formula: str, most: int) -> bool:
    """Say whether symbols only dress up a row of words."""
    if len(formula) < 3 * most:
        return False
    words = _WORD.findall(formula)
    return len(set(words)) > most or words.count("the") > 1


@lru_cache(maxsize=1 << 14)
def _class_of(piece: str) -> str:
    """Return `s` for a piece with a symbol, `o` for a number, letter or mark, `w` for a word."""
    if not piece:
        return " "
    kind = "s" if _SYMBOLIC.search(piece) else "o" if _OPERAND.fullmatch(piece) else "w"
    return kind.upper() if kind != "w" and piece.rstrip("$")[-1:] in (".", "?") else kind
