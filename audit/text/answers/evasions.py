"""The words around an answer that deny it, take it back, or offer another beside it."""

import re

from audit.text.answers import read
from audit.text.answers.base import Answer, Doubt
from audit.text.answers.final import is_short
from audit.text.answers.marks import SENTENCE_END
from audit.text.answers.mentions import CLOSING, LISTED, UNIT, Mention, mentions
from audit.text.lexicon import word_set

NEAR = 120
"""Within this many characters, words can bear on an answer."""
MAYBE = (
    r"maybe|perhaps|possibly|alternatively|(?:could|might|may)(?: also| instead)? be|can also be"
)

# Between two answers, these words give no reason to prefer the second.
_FILLER = word_set(
    """a also alternatively an and another answer answers be between boxed but can choice could
    either else even final from i is it its may maybe might nor of one option or other otherwise
    perhaps possibility possible possibly probably quad s solution text that the think to x y"""
)
_IN_LISTS = _FILLER | {"yes", "no", "true", "false"}
_SEPARATOR = re.compile(r"[\s,;/|]")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_NEGATION = re.compile(
    r"(?i)no[tr]|n['’]t|never|neither|but|than|except|instead|!=|≠|\\ne|doubt|deny|false|refuse"
    r"|wrong|incorrect"
)
_DENIED_BEFORE = re.compile(
    r"""(?ix)
    (?: (?:\b(?:not|cannot|never|neither|nor|except|anything\ but|instead\ of|refuse)
           |\b(?<!none\ )(?<!no\ )(?:other|rather)\ than|n['’]t)
        (?:\ (?:be|equal|to|really|actually|say|the|(?-i:an?)|final|that|it\ is))*
      | (?<![\d)n])!= | ≠ | \\neq? | \\not\ ?=
      | (?:n['’]t|\bnot)\ (?:think|believe)(?:\ \w+){0,5}
      | \b(?:doubt|deny|false|not\ true|not\ the\ case|wrong\ to\ say)\ that(?:\ \w+){0,4}
      | \b(?:wrong|incorrect)\ (?:final\ )?(?=answer|\Z)(?:answer(?:\ is)?)?
    ) (?:[\s$*_`"'“(\[{}:\#]|\\[(\[]|\\(?:text|textbf|boxed)\{|\b(?:option|choice)\b
        |<\w+>|\b[a-z]\ ?=)*\Z"""
)
_DENIED_AFTER = re.compile(
    rf"""(?ix) {CLOSING} ,?\ ?(?:(?-i:[a-z]{{2,}})\ )?
    (?: (?:is|was|would\ be)\ (?:\w+ly\ )?(?:wrong|incorrect|a\ mistake)
      | (?:is|was)(?:\ not|n['’]t)\ (?:it\b|right|correct|(?:the|my)\ (?:\w+\ )?answer)
      | can(?:not|['’]t)\ be\ (?:right|correct) )"""
)
_TAKEN_BACK = re.compile(
    r"""(?ix) \W*(?:\w+\W+){0,4}?
    (?: (?:that|this|it)(?:\ answer)?(?:\ is|['’]s|\ was)\ (?:\w+ly\ )?
        (?:wrong|incorrect|not\ (?:right|correct|the\ answer))
      | (?:disregard|ignore)\ (?:it|that|this)\b | just\ kidding | take\ (?:it|that)\ back )"""
)
# This gives the reason for a "no", and does not deny it: "No, that is wrong."
_AGREES = re.compile(r"(?i)(?:no|false)[*}]*[.,!][*}]* +(?:that|this|it)\b")
_UNIT = re.compile(rf"{CLOSING}?({UNIT})")
_OR = r"\bor\b|\\lor|或者?"
# What may stand between an "or" and the other answer, as in "or maybe it is x = 17".
_LEAD = (
    r"(?:[\s,:*(#}]|\\text\{|\b[a-z] ?="
    r"|\b(?:maybe|perhaps|possibly|else|even|it's|it|is|could|might|be|the|answer|option|(?-i:an?))\b)*+"
)
_OTHER_AFTER = re.compile(
    rf"(?i){CLOSING}(?: ?[a-z%]++){{0,2}}?(?:[\s,;.?($]|\\text\{{|\\q?quad|\\[ ,])*+"
    rf"(?:but |(?:al)?though )?(?:it |the answer )?"
    rf"(?:(?P<or>{_OR})|\b(?:{MAYBE}|otherwise|actually|no, wait|wait|i mean)\b){_LEAD}"
)
_OR_BEFORE = re.compile(rf"(?i)(?:{_OR}){_LEAD}(?:[\s$*]|<\w+>|\\[(\[]|final )*\Z")
_TORN = re.compile(r"(?:decide|choose|torn|unsure) between \S+ and \W*\Z")
_OPEN_ENDED = re.compile(
    r"(?i)(?:more|less|fewer|so|higher|lower|above|below|not|something|some other|anything)\b"
    r"(?! \w+ly| than)"
)
_CLAUSE = re.compile(r"(?i)[\n:]|\b(?:either|is|be|was)\b")


def evasion(text: str, start: int, end: int, unit: str, gold: Answer) -> Doubt | None:
    """Say whether the words around an answer's span deny it or hedge. `unit` is the answer's."""
    if is_denied(text, start, end):
        return "denial"
    taken = _TAKEN_BACK.match(text, end, end + NEAR)
    if taken and not (mentions(text, end, taken.end(), gold) or _agrees(text, start, end)):
        later = mentions(text, max(taken.end(), len(text) - NEAR), len(text), gold)
        return None if later and later[-1].likeness == "equal" else "denial"
    if not unit and (after := _UNIT.match(text, end, end + 30)):
        unit = after[1].strip()
    hedges = _other_after(text, end, unit, gold) or _other_before(text, start, unit, gold)
    return "hedge" if hedges else None


def is_denied(text: str, start: int, end: int) -> bool:
    """Say whether a span is denied, as in "not 18" and "18 is wrong"."""
    before = text[max(0, start - 60) : start]
    # The plain search spares most answers the slow one.
    if _NEGATION.search(before) and _DENIED_BEFORE.search(before):
        return True
    return bool(_DENIED_AFTER.match(text, end, end + NEAR)) and not _agrees(text, start, end)


def _agrees(text: str, start: int, end: int) -> bool:
    return _AGREES.search(text, max(start, end - 9), end + 9) is not None


def is_filler(text: str) -> bool:
    """Say whether a text has no word that could explain why a second answer follows a first."""
    return len(text) <= NEAR and _FILLER.issuperset(re.findall(r"[^\W_]+", text.lower()))


def is_terse(text: str) -> bool:
    """Say whether a text has at most one word besides those that link or deny answers."""
    found = (word[0].lower() for word in _WORD.finditer(text))
    return len({word for word in found if word not in _IN_LISTS} - {"not", "wrong"}) < 2


def is_list(text: str, gold: Answer) -> bool:
    """Say whether a text is nothing but several answers: "17, 18", "between 17 and 18", "B/C"."""
    if not _SEPARATOR.search(text):
        return False
    if gold.kind in ("phrase", "formula"):
        # Three names may be one place, as "Lyon, Rhône, France" is.
        items = [item for item in re.split(r"[,;|\n]| / ", text) if item.strip()]
        most = gold.bare.count(",") + (3 if gold.kind == "phrase" else 8)
        if len(items) > most and all(map(is_short, items)) and not re.search(r"\.\s|=.*\n", text):
            return True
    if gold.kind in ("formula", "structure") and is_terse(text):
        bare = re.sub(r"\\text\{([^{}]*)\}|\b[a-z] ?=", r"\1", text)
        items = re.split(r"\bor\b|\n", bare)
        found = (gold.compare(item) for item in items if items[1:] and re.search(r"\w", item))
        return (
            "=" not in bare
            and gold.compare(text) != "equal"
            and {"equal", "different"} <= set(found)
        )
    if gold.kind not in LISTED or not all(w[0].lower() in _IN_LISTS for w in _WORD.finditer(text)):
        return False
    text = re.sub(r"\\text\{|(?<=\bA) ", ",", text)
    if re.search(r"[={^]|\d \d+/\d", text):
        return False
    named = mentions(text, 0, len(text), gold)
    if gold.kind == "number" and len(named) == 2:
        # One amount may be given in two forms, as in "0.25 or 25%".
        first, second = (m.value for m in named)
        if "equal" in (read(first).compare(second), read(second).compare(first)):
            return False
    return len({m.value for m in named}) > 1 and any(m.likeness == "different" for m in named)


def _other_after(text: str, end: int, unit: str, gold: Answer) -> bool:
    if not (link := _OTHER_AFTER.match(text, end, end + NEAR)):
        # The reply may end with a line that is nothing but another answer.
        _, newline, last = text[end : end + NEAR].rstrip().rpartition("\n")
        is_last = bool(newline) and len(text) - end <= NEAR and any(map(str.isalnum, last))
        return is_last and is_list(f"{gold.bare}\n{last}", gold)
    at = link.end()
    other = SENTENCE_END.split(text[at : at + NEAR], 1)[0]
    # To "How many have 3 or more?", the words "or more" are no hedge.
    if link["or"] and (vague := _OPEN_ENDED.match(other)):
        return vague.end() > len(other) - 9 or not gold.question.says(f"or {vague[0].lower()}")
    if " per " in link[0] and " per " in other:
        return False
    named = mentions(text, at, at + len(other), gold)[:1]
    named = [m for m in named if not re.search(r"\w", text[at : m.start])]
    return _is_rival(named, other if link["or"] else "", unit, gold)


def _other_before(text: str, start: int, unit: str, gold: Answer) -> bool:
    if _TORN.search(text, max(0, start - 40), start):
        return True
    if not (link := _OR_BEFORE.search(text, max(0, start - 40), start)):
        return False
    at, to = max(0, start - NEAR), link.start()
    named = [m for m in mentions(text, at, to, gold)[-1:] if len(text[m.end : to].split()) < 3]
    return _is_rival(named, _CLAUSE.split(text[at:to].rstrip(" \n.,"))[-1], unit, gold)


def _is_rival(named: list[Mention], other: str, unit: str, gold: Answer) -> bool:
    """Say whether what stands beyond an "or" is another answer, and not this one restated."""
    if named and named[0].likeness != "unsure":
        restates = unit and named[0].unit != unit and (named[0].unit or "%" in unit)
        return named[0].likeness == "different" and not restates
    other = re.sub(r"\A(?:about|approximately|roughly) ", "", other.strip(" .,)*\n"))
    is_named = gold.kind in ("number", "yes-no")
    return not is_named and bool(other) and gold.compare(other) == "different"
