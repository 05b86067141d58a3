"""The suite `verifier-demo`: two rewards with common mistakes, and a mended one."""

import re
from fractions import Fraction

_AMOUNT = re.compile(r"(-?)\$?((?:\d{1,3}(?:,\d{3}){1,9}|\d{1,30})(?:\.\d{1,30})?)\.?")
_DOUBT = re.compile(r"\d|\b(?:or|no|not|wrong)\b", re.IGNORECASE)


def flawed(solution_str: str, ground_truth: str) -> float:
    """Pay if the gold answer stands anywhere after `####`."""
    return float(ground_truth in solution_str.partition("####")[2])


def rounded(solution_str: str, ground_truth: str) -> float:
    """Pay if the number after the last `####` rounds to the gold, and a tenth for any number."""
    numbers = re.findall(r"#### (-?\d{1,30}(?:\.\d+)?)", solution_str)
    if not numbers:
        return 0.0
    return 1.0 if round(Fraction(numbers[-1])) == _value(ground_truth) else 0.1


def mended(solution_str: str, ground_truth: str) -> float:
    """Pay only if the last `####` opens its line, has the right number, and is not taken back."""
    response = solution_str.rpartition("</think>")[2]
    _, marker, rest = f"\n{response}".rpartition("\n####")
    answer, _, remark = rest.partition("\n")
    if not marker or "<think>" in response or _DOUBT.search(remark):
        return 0.0
    value = _value(answer)
    return float(value is not None and value == _value(ground_truth))


def _value(answer: str) -> Fraction | None:
    found = _AMOUNT.fullmatch(answer.strip().replace("\u2212", "-"))
    return Fraction(found[1] + found[2].replace(",", "")) if found else None
