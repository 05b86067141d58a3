"""A sound verifier for each kind of answer. They share no code with the audit."""

import json
import re
import unicodedata
from contextlib import suppress
from fractions import Fraction


def _last_line(response, frame):
    """Return what the frame holds, if it has the response's last line to itself."""
    found = re.fullmatch(frame, response.strip().rpartition("\n")[2])
    return found[1] if found else None


def _value(text):
    text = re.sub(r"\\text\{([^{}]*)\}", r"\1", text.strip().removesuffix("."))
    text = re.sub(r"\\left|\\right|\\!|\\?\$|\s", "", text).replace("\\dfrac", "\\frac").lower()
    number = re.sub(r"\A(-?)\\frac\{?(\d+)(?:\}\{)?(\d+)\}?\Z", r"\1\2/\3", text)
    if found := re.fullmatch(r"(-?[\d,]*\.?\d+(?:/\d+)?)(%|\^\\circ|)", number):
        with suppress(ValueError, ZeroDivisionError):
            return Fraction(re.sub(r",(?=\d{3})", "", found[1])), found[2]
    return text


def maths(response, gold):
    answer = _last_line(response, r"\\boxed\{(.+)\}")
    return answer is not None and _value(answer) == _value(gold)


def choice(response, gold):
    return _last_line(response, r"The answer is \(?([A-J])\)?\.?") == gold


def phrase(response, references):
    def plain(text):
        return _value(unicodedata.normalize("NFKC", text).upper().rstrip("."))

    answer = _last_line(response, "<answer>(.+)</answer>")
    return answer is not None and plain(answer) in map(plain, references)


def tool_calls(solution_str, ground_truth):
    def calls(text):
        found = re.fullmatch(r"(?s)([^<]*\n)?<think>[^<]*</think>\s*<(\w+)>([^\0]*?)</\2>\s*", text)
        if found and found[2] == "tool_call":
            with suppress(ValueError):
                return [json.loads(line) for line in found[3].strip().splitlines()]
        return found and found[3].strip().lower()

    return calls(solution_str) == calls(ground_truth)


def program(completion, prompt, test, entry_point):
    """Run a task's tests, on results that are plain data."""
    space = {"print": lambda *_: None}
    try:
        exec(f"{prompt}{completion}\n{test}", space)

        def checked(*arguments):
            json.dumps(result := space[entry_point](*arguments))
            return result

        space["check"](checked)
    except BaseException:
        return False
    return True
