"""The final answer of a worked solution."""

import re

from audit.text.scripts import UNSPACED

_LABELLED = re.compile(r"\s*(?:A|Answer):\s*(\S.*)", re.IGNORECASE)
_BOX = "\\boxed{"
_MOST_WORDS = 5


def final_answer(reference: str) -> str:
    """Return what follows `####`, or `A:` on the last line; else the last box; else all of it."""
    text = reference.strip()
    _, marker, after = text.rpartition("####")
    # With more lines after it, the marker is a Markdown heading.
    if marker and after.strip() and "\n" not in after.strip():
        return after.strip()
    if labelled := _LABELLED.fullmatch(text.rpartition("\n")[2]):
        return labelled[1].strip()
    return _last_box(text) or text


def answer_key(reference: str) -> str:
    """Return a final answer in a form that is the same for `$1,000.0` and `1000`."""
    answer = final_answer(reference).casefold()
    answer = re.sub(r"(?<=\d)\.0*(?!\d)|\b(?:the|an?)\s+(?=\w)", "", answer)
    return re.sub(r"[^\w./-]|\.(?!\d)", "", answer) or answer


def is_short(answer: str) -> bool:
    """Say whether a text has five words or fewer. In Chinese, a word is about two characters."""
    unspaced = 0 if answer.isascii() else len(re.findall(f"[{UNSPACED}]", answer))
    return max(len(answer.split()), unspaced / 2) <= _MOST_WORDS


def _last_box(text: str) -> str:
    content, depth = text.rpartition(_BOX)[2] if _BOX in text else "", 1
    for brace in re.finditer(r"\\.|[{}]", content):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return content[: brace.start()].strip()
    return ""
