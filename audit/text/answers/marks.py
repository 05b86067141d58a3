"""Where a response marks its answer: a box, tags, `####`, a JSON field or a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.text.answers.final import boxes

# Only the last few marks of each kind can decide, which keeps the work on a long text small.
_MOST = 4
_LONGEST = 20_000
_LINK = r"[*_\s]{0,9}"
# By the word that is looked for, how a mark of each strength goes on from that word.
_FORMS = {
    "answer": (
        (
            "frame",
            r"(?<=[<_])(?<!/final_)answer>(?!`| tags?\b| and <)(?P<content>.*?)(?:</\w*answer>|\Z)",
        ),
        ("frame", r'answer"\s*:\s*"(?P<quoted>(?:[^"\\]|\\.)*+)"'),
        ("frame", r"""answer["']\s*:\s*(?P<content>[^\n]*?)(?=\}?,? *(?:\n|\Z)|, ["'])"""),
        (
            "label",
            r"answers?(?: choice| option| \([^()\n]{1,40}\))?[*_} ]{0,4}"
            rf"(?:[:：→]|[-=]>|(?<= )[-–—] ){_LINK}",
        ),
        ("label", rf"(?<=final )answer[*_ ]{{0,4}}\n{_LINK}"),
        (
            "phrase",
            r"answers?(?: choice| option| here| to (?:the|this|your) \w+)?[*_ ]{1,4}"
            rf"(?:(?:is|are|(?:would|should|must|will) be)\b|=|(?=isn|can|could|might|may))"
            rf"{_LINK}:?{_LINK}",
        ),
    ),
    "correct ": (("phrase", rf"correct (?:option|choice)(?: is\b|:){_LINK}:?{_LINK}"),),
    "<solution>": (("frame", r"<solution>(?P<content>.*?)</solution>"),),
    # With words in it and more lines after it, this is a Markdown heading.
    "####": (
        ("label", r"####(?![^\n]{0,200}?(?<!\\)\b(?!maybe)(?<!\d )[a-z]{4}[^\n]*\n\s*\S)[ \t]*"),
    ),
    # Further up, or above a "B:", this names an option or a person.
    "a:": (("label", r"(?:(?<![^\n])|(?<=not )|(?<=or ))a:(?=.{0,200}\Z)(?!.*\n\W*b:)[ \t]*"),),
    "[[": (("label", r"\[\[(?P<content>[^\[\]\n]{0,200})\]\]"),),
    "\\boxed ": (("frame", r"\\boxed +(?P<content>[^\s{$]+)"),),
    "答案": (("label", rf"答案{_LINK}[是为:：]+{_LINK}"),),
}
_PATTERNS = {
    word: [(strength, re.compile(form, re.DOTALL)) for strength, form in forms]
    for word, forms in _FORMS.items()
}
# After these words, an answer is not the response's own.
_ASIDE = re.compile(r"\b(?:wrong|incorrect|other|each|if\b.*\b(?:had|were)\b.*)[* ]+\Z")
_OPENING = re.compile(r"""(?i)(?:<|\{?\s*["'])(?:final_)?\Z""")
# A prompt may ask for tags of any name. These are HTML, or hold something else than the answer.
_OWN_TAG = re.compile(
    r"</(?!conf|score|th[io]|reason|expl|note|source|cit|code|python|su[bp]>|strong|span|div|table)"
    r"(\w{3,})>"
)
_BLOCK = re.compile(r"\$\$.*?\$\$|\\\[.*?\\\]|```.*?```", re.DOTALL)
SENTENCE_END = re.compile(
    r"[\n。 ](?:(?<=[.!?] )(?<!\b[A-Za-z]\. )(?<!\b[A-Z][a-z]\. )(?<!\\! )(?<!\n\d\. )"
    r"|(?<! )|(?=####))"
)
"""An initial or a title, as in "B. Paris" and "Dr. Oak", ends no sentence.

Nor does the number of a list's item.
"""


class Mark(NamedTuple):
    """A place that says "this is the answer". The span holds the mark and its content."""

    start: int
    end: int
    content: str
    strength: str
    """A `frame` holds nothing but an answer. A `label` may be a heading, and a `phrase`, such as
    "the answer is", may go on with anything."""


def marks(text: str, frame: str | None = None) -> list[Mark]:
    """Return a text's last marks, in order. Of a mark inside another, only the inner one counts."""
    # A few letters, such as "İ", would grow, and shift every later position.
    lowered = text.lower() if text.isascii() else text.replace("İ", "I").lower()
    found = list(_boxes(text))
    for word, patterns in _PATTERNS.items():
        # Looking for one character is many times quicker, and rules out most words.
        for at in _last_places(lowered, word) if word[0] in lowered and word[-1] in lowered else ():
            for strength, pattern in patterns:
                if match := pattern.match(lowered, at, at + _LONGEST):
                    clause = lowered[max(0, at - 100) : at].rpartition(". ")[2]
                    if word != "answer" or strength == "frame" or not _ASIDE.search(clause):
                        found.append(_marked(text, match, strength))
                    break
    if not (found or frame) and (tags := _OWN_TAG.findall(text, max(0, len(text) - 120))):
        frame = f"<{tags[-1]}>{{answer}}</{tags[-1]}>"
    found += framed(text, frame) if frame else ()
    found.sort(key=lambda mark: (mark.start, -mark.end))
    firm = [mark for mark in found if mark.strength != "phrase"]
    return [m for m in found if not any(m.start < inner.start < m.end for inner in firm)]


def framed(text: str, frame: str) -> list[Mark]:
    """Return the last places where a text fills in a frame, such as `Result => {answer}`."""
    before, _, after = frame.partition("{answer}")
    # Only the frame's last line is fixed. Above it there is reasoning, which may be any.
    opening, closing = before.strip().rpartition("\n")[2], after.strip().partition("\n")[0]
    opening = opening.rpartition("</think>")[2].strip()
    # A full stop may as well be a decimal point.
    closing = closing.removesuffix(".") if opening else closing
    if opening.endswith("\\boxed{"):
        return list(_boxes(text))
    found = []
    for at in _last_places(text, opening or closing):
        start = at + len(opening) if opening else text.rfind("\n", 0, at) + 1
        end = text.find(closing or "\n", start + (not closing))
        if end >= 0 or not closing:
            end = end if end >= 0 else len(text)
            found.append(Mark(min(at, start), end + len(closing), text[start:end].strip(), "frame"))
    return found


def is_own_frame(frame: str) -> bool:
    """Say whether a frame has words beside the answer that are none of the usual marks."""
    line = next((line for line in frame.split("\n") if "{answer}" in line), "")
    has_words = any(map(str.isalpha, line.replace("{answer}", "")))
    return has_words and not marks(frame.replace("{answer}", "1"))


def _last_places(text: str, word: str) -> Iterator[int]:
    at = len(text)
    for _ in range(_MOST if word else 0):
        if (at := text.rfind(word, 0, at)) < 0:
            return
        yield at


def _boxes(text: str) -> Iterator[Mark]:
    kinds = ("\\boxed", "\\fbox") if "\\" in text else ()
    places = [at for word in kinds for at in _last_places(text, word)]
    for at in places:
        # Most boxes are short, and reading no further spares a pass over all the later LaTeX.
        for size in (120, _LONGEST):
            if (found := boxes(text[at : at + size])) and found[0][0] == 0:
                yield Mark(at, at + found[0][1], found[0][2], "frame")
                break


def _marked(text: str, match: re.Match[str], strength: str) -> Mark:
    groups = match.groupdict()
    # A tag or a key starts before the word that was looked for.
    opening = _OPENING.search(text, max(0, match.start() - 10), match.start())
    span = (opening or match).start(), match.end()
    if groups.get("quoted") is not None:
        # Models often write LaTeX into JSON without escaping it, so no parser of JSON would do.
        quoted = text[slice(*match.span("quoted"))]
        content = re.sub(r'\\([\\"])|\\n(?![a-z])', lambda escape: escape[1] or "\n", quoted)
        return Mark(*span, content.strip(), strength)
    if "content" in groups:
        return Mark(*span, text[slice(*match.span("content"))].strip(), strength)
    start = match.end()
    if block := _BLOCK.match(text, start, start + _LONGEST):
        end = block.end()
    else:
        stop = SENTENCE_END.search(text, start, start + _LONGEST)
        end = stop.start() if stop else min(len(text), start + _LONGEST)
    content = text[start:end].strip()
    if fenced := re.fullmatch(r"(?s)```\w*\n(.*)```", content):
        content = fenced[1].strip()
    # Bold type may have opened before the label.
    elif content.count("**") == 1:
        content = re.sub(r"\*\*\.?\Z", "", content)
    return Mark(match.start(), end, content, strength)
