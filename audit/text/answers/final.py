"""The final answer of a worked solution, and the marks that may stand around an answer."""

import re

from audit.text.scripts import UNSPACED

_LABELLED = re.compile(r"\s*(?:A|Answer):\s*(\S.*)", re.IGNORECASE)
_BRACES = re.compile(r"\\(?:boxed|fbox) ?\{|\\.|[{}]", re.DOTALL)
_WRAPPED = re.compile(
    r"\$+([^$]+)\$+|\\\(((?:(?!\\\)).)+)\\\)|\\\[((?:(?!\\\]).)+)\\\]|\*\*([^*]+)\*\*|`([^`]+)`"
    r"|\\(?:text|textbf|mathrm|mathbf|mbox)\{([^{}]+)\}",
    re.DOTALL,
)
_PYTHON = re.compile(
    r"^[ \t]*(?:(?:async )?def \w+\(|class \w+[:(]|import [a-z][\w.]*(?: as \w+)?$"
    r"|from [\w.]+ import |print\(|\w+(?:, ?\w+)* = .*\binput\(\))|^[ \t]+return\b",
    re.MULTILINE,
)
_SQL = re.compile(r"\s*(?:WITH\s.{1,2000}?)?SELECT\s.{1,2000}?\sFROM\s+\S", re.DOTALL | re.I)
_FENCED = re.compile(r"\s*```\w*\n(.*?)\n?```\s*", re.DOTALL)
_MOST_WORDS = 5
_DEEPEST = 8


def final_answer(reference: str) -> str:
    """Return what follows `####` or a last `A:`, else the last box or `<answer>`, else all of it.

    A program is its own answer, and keeps its indentation.
    """
    text = reference.strip()
    _, marker, after = text.rpartition("####")
    # With more lines after it, the marker is a Markdown heading.
    if marker and after.strip() and "\n" not in after.strip():
        return after.strip()
    if labelled := _LABELLED.fullmatch(text.rpartition("\n")[2]):
        return labelled[1].strip()
    if (found := boxes(text)) and found[-1][2]:
        return found[-1][2]
    if text.endswith("</answer>") and "<answer>" in text:
        text = reference = text.removesuffix("</answer>").rpartition("<answer>")[2].strip()
    fenced = _FENCED.fullmatch(reference)
    code = fenced[1] if fenced else reference
    return code.lstrip("\r\n").rstrip() if language_of(code) else text


def language_of(text: str) -> str | None:
    """Return "python" or "sql" if a text is written as code in one of them."""
    if _SQL.match(text) and re.search(r"SELECT|[*=(_;]|\bwhere\b|\A\s*select \S+ from \S+\Z", text):
        return "sql"
    return "python" if _PYTHON.search(text) and "```" not in text else None


def boxes(text: str) -> list[tuple[int, int, str]]:
    """Return the start, end and content of each closed `\\boxed{}` that holds no other box."""
    starts = [at for mark in ("\\boxed", "\\fbox") if (at := text.find(mark)) >= 0]
    found, opened, depth = [], None, 0
    for brace in _BRACES.finditer(text, min(starts)) if starts else ():
        if len(brace[0]) > 2:
            opened, depth = brace, 1
        elif opened:
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                content = text[opened.end() : brace.start()].strip()
                found.append((opened.start(), brace.end(), content))
                opened = None
    return found


def unwrapped(answer: str) -> str:
    """Return an answer without its final stop, or a box, `$`, `\\text{}` or bold type around it."""
    text = answer.strip().removesuffix(".").rstrip()
    for _ in range(_DEEPEST):
        if not text.startswith(("$", "\\", "*", "`")):
            break
        if found := _WRAPPED.fullmatch(text):
            text = found[found.lastindex or 0].strip()
        elif (boxed := boxes(text)) and boxed[0][:2] == (0, len(text)):
            text = boxed[0][2]
        else:
            break
    return text


def answer_key(reference: str) -> str:
    """Return a final answer in a form that is the same for `$1,000.0` and `1000`."""
    answer = final_answer(reference).casefold()
    answer = re.sub(r"(?<=\d)\.0*(?!\d)|\b(?:the|an?)\s+(?=\w)", "", answer)
    return re.sub(r"[^\w./-]|\.(?!\d)", "", answer) or answer


def is_short(answer: str) -> bool:
    """Say whether a text has five words or fewer. In Chinese, a word is about two characters."""
    unspaced = 0 if answer.isascii() else len(re.findall(f"[{UNSPACED}]", answer))
    return max(len(answer.split()), unspaced / 2) <= _MOST_WORDS
