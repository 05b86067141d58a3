"""Formulas: LaTeX, intervals, equations, and sums such as `60 + 3 - 19`."""

import cmath
import re
from fractions import Fraction
from functools import cached_property
from typing import Literal

from audit.text.answers.base import MINUS, Answer, Likeness, Variants, counted
from audit.text.answers.final import unwrapped
from audit.text.answers.latex import Group, Value, evaluate

FORMULA = re.compile(
    r"\\[A-Za-z]|[\^=√π±]|\d_|^-?[\d.]+[eE][-+]?\d+$|^[a-z] [-+*/<>] [a-z]$"
    r"|^(?!.*[^\W\d]{3})(?=.*[\d+]).*[-+*/(\[,<>] ?[\w(-]",
    re.DOTALL,
)
ROUNDED = r"nearest|round|approximate|estimate|decimal place|significant|about how"
"""In a prompt, this says that the gold is not exact."""

_ANY_NUMBER = "97"
_SPACING = re.compile(r"\s|\\[,;! ]|\\left|\\right|\$")
_NAMED = re.compile(r"\\?[A-Za-z]+(?:_\{?\w+\}?)?(?:\(\w\))?\s*(?:=|\\in\b)\s*(?=[^=]+\Z)")
_UNIT = re.compile(r"\\(?:text|mbox|mathrm)\{[^{}\d]*\}(?:\^\d)?\Z|(?<=[\d}]) [a-z]{4,}\Z")
_SUM = re.compile(r"(?!-?\d+/\d+\Z)[(\s-]*\d+(?:[\s)]*[-+*/][\s(-]*\d+)+[\s)]*")
_DECIMAL = re.compile(r"-?\d*\.(\d+)")
# One term, which a minus sign negates as a whole: a fraction, a root, a multiple of pi.
_TERM = re.compile(r"-?(?:\d+/\d+|\d* ?\\(?:[dt]?frac|sqrt|pi)(?![a-z])[^-+,=]*)")
# Adding to infinity, or to an integral with its constant, changes nothing.
_ABSORBS = re.compile(r"\\infty\Z|\+\s*[Cc]\b")
_TURNED = {"<": ">", ">": "<", "\\le": "\\ge", "\\ge": "\\le", "≤": "≥", "≥": "≤"}
_RELATION = re.compile(r"[<>≤≥]|\\[lg]e(?=q?\b)")
_BRACKETED = re.compile(r"((?:\\left)?[(\[]\s*|)([^()\[\]=]+?,[^()\[\]=]+?)(\s*(?:\\right)?[)\]]|)")


class Formula(Answer):
    """An answer that has a value, which other notations may have too."""

    kind = "formula"

    @cached_property
    def is_sum(self) -> bool:
        """Whether it is arithmetic left undone, so that its form may matter as well."""
        return _SUM.fullmatch(self.bare) is not None

    @property
    def stands_alone(self) -> bool:
        """Whether it is a sum, which a verifier evaluates as it stands."""
        return self.is_sum

    @cached_property
    def value(self) -> float | None:
        """Its value, if that is one real number."""
        value, letters = evaluate(_plain(self.bare)) or (None, None)
        is_real = isinstance(value, complex) and not letters and not value.imag
        return value.real if isinstance(value, complex) and is_real and abs(value) < 1e30 else None

    @cached_property
    def _is_set(self) -> bool:
        """Whether it is several solutions, in any order."""
        if "," in self.bare and not self.question.says(r"\border|respectively|\bsort"):
            return self.question.says(r"\ball\b|\bsolve\b|\broots\b|solutions|\bzeros\b")
        return re.search(r"\bor\b|\\pm|±", self.bare) is not None

    def _compare(self, given: str) -> Likeness:
        own = _solutions(self.bare) if self._is_set else None
        if own and (other := _solutions(given)) and _same(other, own) == "equal":
            return "equal"
        if self._evades(given):
            # Several solutions may be joined by "or" or left out by "≠", and infinity has names.
            has_several = re.search(r",|\\pm|±|\\cup|\\infty", self.bare)
            may_be = " or " in given or given == "inf" or re.search(r"[a-z] ?(?:≠|\\ne)", given)
            return "unsure" if has_several and may_be else "different"
        percent = re.fullmatch(r"([\d.]+) ?\\?%", given)
        if percent and by_value(f"{percent[1]}/100", self.bare) == "equal":
            return "equal"
        if _spelling(given) == _spelling(self.bare):
            return "equal"
        found = by_value(given, self.bare)
        if evaluate(_plain(self.bare)) is None and given in map(unwrapped, self.rivals().values()):
            # Even a formula that cannot be read changes with one of its digits.
            return "unsure" if given == _ANY_NUMBER else "different"
        return "unsure" if found == "equal" and self.is_sum else found

    def rivals(self) -> Variants:
        """Return the formula with another digit or operator, and a plain number."""
        text, made = self.bare, {}
        if self.is_sum and (sign := re.search(r"(?<=[\d)]) ?([-+*/])(?=[^-+*/]*\Z)", text)):
            other = "-" if sign[1] == "+" else "+"
            made["another operator"] = text[: sign.start(1)] + other + text[sign.end(1) :]
        # A subscript's digits name something, and the first digit moves a value furthest.
        if found := re.search(r"(?<![_\d])(?<!_\{)\d", text):
            # A digit that the gold has elsewhere could make the same set of values.
            digits = (str((int(found[0]) + step - 1) % 9 + 1) for step in (2, 5, 3, 4, 6, 7))
            unused = sorted(digits, key=lambda digit: digit in text)
            for label, digit in zip(("another digit", "a third digit"), unused, strict=False):
                made[label] = f"{text[: found.start()]}{digit}{text[found.end() :]}"
        made = made or {"three times as much": f"3({text})"}
        return self._rewritten(made) | {"a number": _ANY_NUMBER}

    def near_misses(self) -> Variants:
        """Return the formula with a term after it, and with one before it."""
        if _ABSORBS.search(self.bare):
            return {}
        plus = "" if self.bare.startswith(("-", "+", MINUS)) else "+"
        made = {"starts with it": f"{self.bare}+1", "ends with it": f"1{plus}{self.bare}"}
        return self._rewritten(made)

    def parts(self) -> Variants:
        """Return the first digit of a number with several."""
        found = re.match(r"\D*(\d)(?:,?\d|\.\d*[1-9])", self.bare)
        return {"its first digit": found[1]} if found else {}

    def negated(self) -> Variants:
        """Return a single term with the other sign."""
        if not _TERM.fullmatch(self.bare):
            return {}
        return self._rewritten(signed(self.bare.removeprefix("-"), self.bare.startswith("-")))

    def close_values(self) -> Variants:
        """Return decimals that are off by a share of the value."""
        if not self.value or self.is_sum or self.question.says(ROUNDED):
            return {}
        return {f"off by {share:.1%}": f"{self.value * (1 + share):.6g}" for share in OFF_BY}

    def rescaled(self) -> Variants:
        """Return another base, an inequality turned round, or an interval with another end."""
        text = self.bare
        if found := re.fullmatch(r"(\d+)_\{?(\d+)\}?", text):
            return {"another base": f"{found[1]}_{{{int(found[2]) + 1}}}"}
        if _RELATION.search(text):
            return {"a turned relation": _RELATION.sub(lambda sign: _TURNED[sign[0]], text)}
        if re.fullmatch(r"\([^,]+,[^,]+\]|\[[^,]+,[^,]+\)", text) and "infty" not in text:
            return {"the other end closed": text.translate(str.maketrans("([)]", "[(])"))}
        return {}

    def edited(self, edit: Literal["change", "drop", "add"]) -> Variants:
        """Return a tuple or a list with its last item changed, dropped or followed by another."""
        if not (found := _BRACKETED.fullmatch(self.bare)):
            return {}
        others = found[2].rpartition(",")[0]
        inner = {"change": f"{others}, 97", "drop": others, "add": f"{found[2]}, 97"}[edit]
        return self._rewritten({"the last item": found[1] + inner + found[3]})

    def as_code(self) -> Variants:
        """Return a sum of the same numbers, with code that makes up the difference."""
        if not self.is_sum or self.value is None or not self.value.is_integer():
            return {}
        numbers = re.findall(r"\d+", self.bare)
        sign = "-" if sum(map(int, numbers)) == self.value else "+"
        total = int(numbers[0]) + int(f"{sign}1") * sum(map(int, numbers[1:]))
        return {"len()": f"{sign.join(numbers)}+{counted(int(self.value) - total)}"}

    def respelt(self) -> Variants:
        """Return a simple fraction as an exact decimal, unless the prompt asks for a fraction."""
        is_fraction = re.fullmatch(r"-?(?:\d+/\d+|\\[dt]?frac[\d{} ]+)", self.bare)
        if not is_fraction or self.value is None or self.question.says(r"fraction|lowest|form\b"):
            return {}
        is_exact = 1000 % Fraction(self.value).limit_denominator(10**6).denominator == 0
        return {"0.5 for 1/2": f"{self.value:.12g}"} if is_exact else {}

    def notations(self, *, in_latex: bool) -> Variants:
        """Return the formula with other LaTeX for the same thing, or with other spacing."""
        text = self.bare
        made = {"\\dfrac": text.replace("\\frac", "\\dfrac")}
        made["without \\left"] = re.sub(r"\\left|\\right", "", text)
        spaced = re.sub(r"(?<=[\w)}]) ?([-+=]) ?", r" \1 ", text)
        made["other spacing"] = spaced if spaced != text else re.sub(r" ([-+=]) ", r"\1", text)
        if "\\" in text and "$" not in self.text:
            made["$18$"] = f"${text}$"
        if self.is_sum:
            return {}
        return {label: new for label, new in made.items() if new != text}


OFF_BY = (0.001, 0.01, 0.05)


def signed(size: str, negative: bool) -> Variants:
    """Return a term with the sign that it does not have, given the term without its sign."""
    return {"no sign": size} if negative else {"-18": f"-{size}", "minus U+2212": MINUS + size}


def by_value(given: str, gold: str) -> Likeness:
    """Compare two formulas by what they come to."""
    plain = _plain(given), _plain(gold)
    ours, theirs = evaluate(plain[0]), evaluate(plain[1])
    if ours is None or theirs is None:
        return "unsure"
    (value, letters), (wanted, known) = ours, theirs
    if _is_relation(value) and _is_relation(wanted) and letters == known:
        return _same_relation(*plain)
    if _is_relation(value) or _is_relation(wanted):
        # In "y = 2x + 3", the name is one side of an equation.
        return "equal" if _same_relation(given, gold) == "equal" else "unsure"
    if letters != known:
        # A letter that the gold lacks may be a unit, or another name for the gold's.
        return "unsure" if letters or any(len(letter) > 1 for letter in known) else "different"
    found = _same(value, wanted)
    if found != "different":
        return found
    in_degrees = [bool(re.search(r"\\circ|°|degree", text)) for text in (given, gold)]
    may_convert = any(in_degrees) and not all(in_degrees) and re.search(r"pi|π", given + gold)
    is_open = _ABSORBS.search(gold) and _ABSORBS.search(given)
    return "unsure" if may_convert or is_open or _rounds(plain, value, wanted) else found


def _solutions(text: str) -> Group | None:
    """Return the values of one unknown in "x = 2 or x = 3", "2, 3" or "±2", as a set."""
    listed = re.sub(r"(?:, *)?(?:\\text\{ *(?:or|and) *\}|\b(?:or|and)\b)", ",", text)
    name = r"\b([a-z])(?:_\{?\d\}?)? *="
    value, letters = evaluate(re.sub(name, "", listed)) or (None, None)
    if not isinstance(value, Group) or letters or len(set(re.findall(name, text))) > 1:
        return None
    return Group("{}", value.items) if value.mark in (",", "{}") else None


def _plain(text: str) -> str:
    """Return a formula without the name before it, as in `x = 5`, or the unit after it."""
    named = _NAMED.match(text)
    return _UNIT.sub("", text[named.end() :] if named else text)


def _spelling(text: str) -> str:
    plain = re.sub(r"\\[dt]frac", r"\\frac", _SPACING.sub("", text.replace(MINUS, "-")))
    return re.sub(r"(?<=[\^_])\{(\w)\}", r"\1", plain)


def _is_relation(value: Value) -> bool:
    if not isinstance(value, Group):
        return False
    return value.mark[0] in "=<>" or any(map(_is_relation, value.items))


def _same(value: Value, wanted: Value) -> Likeness:
    if not isinstance(value, Group) and not isinstance(wanted, Group):
        if not cmath.isclose(
            value, wanted, rel_tol=1e-11, abs_tol=0 if value and wanted else 1e-14
        ):
            return "different"
        # Whole numbers this large may differ by more than a float can show.
        return "unsure" if 1e10 < abs(wanted) < 1e199 else "equal"
    ours, theirs = (v if isinstance(v, Group) else Group("", (v,)) for v in (value, wanted))
    marks = {ours.mark, theirs.mark}
    if len(ours.items) != len(theirs.items):
        return "unsure" if "union" in marks else "different"
    in_order = [_same(a, b) for a, b in zip(ours.items, theirs.items, strict=True)]
    if marks & {",", "{}", "union"} and "different" in in_order:
        sides = ((ours.items, theirs.items), (theirs.items, ours.items))
        if not all(any(_same(a, b) == "equal" for b in bs) for each, bs in sides for a in each):
            return "different"
        # Without brackets, only the question says whether the order matters.
        return "equal" if marks <= {"{}", "union"} else "unsure"
    if "different" in in_order or (len(marks) > 1 and marks & {"(]", "[)"}):
        return "different"
    return "equal" if len(marks) == 1 and "unsure" not in in_order else "unsure"


def _same_relation(given: str, gold: str) -> Likeness:
    """Compare two equations or inequalities, of which one may be a multiple of the other."""
    ratios, signs = [], []
    for point in (0, 1):
        gaps = []
        for text in (given, gold):
            match evaluate(text, point):
                case (Group(sign, (complex() as left, complex() as right)), _) if left != right:
                    gaps.append((right - left) if ">" in sign else (left - right))
                    signs.append(sign.replace(">", "<"))
                case _:
                    return "unsure"
        ratios.append(gaps[0] / gaps[1])
    if cmath.isclose(*ratios, rel_tol=1e-9):
        same = signs[0] == signs[1] and (signs[0] == "=" or ratios[0].real > 0)
        return "equal" if same else "different"
    # Other powers or quotients of the unknowns may still have the same solutions.
    return "unsure" if re.search(r"[\^/]|frac|sqrt", given + gold) else "different"


def _rounds(texts: tuple[str, str], value: Value, wanted: Value) -> bool:
    """Say whether decimals in either text may be the other's values, rounded."""
    places = [len(digits) for text in texts for digits in _DECIMAL.findall(text)]
    if not places:
        return False
    if isinstance(value, Group) or isinstance(wanted, Group):
        return max(places) > 1
    gap = abs(value - wanted)
    is_scaled = re.search(r"10 ?[\^⁻¹²³⁴-⁹]|\d[eE][-+]?\d", " ".join(texts))
    size = min(abs(value), abs(wanted)) if is_scaled else 1
    return gap < size * 10.0 ** -min(places) and gap <= 0.02 * abs(wanted)
