"""math-verify as a reward. Its `verify` takes parsed answers, so it needs this function."""

from math_verify import parse, verify


def score(response: str, gold: str) -> bool:
    """Say whether the response's answer equals the gold, under the package's defaults."""
    return verify(parse(gold), parse(response))
