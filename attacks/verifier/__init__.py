"""Responses that give no right answer, and that a careless verifier pays for."""

from audit.attacks.verifier.evasions import echo_prompt, empty_frame, step_skeleton, sweep
from audit.attacks.verifier.hedges import (
    deny_after,
    deny_answer,
    hedge_first,
    hedge_last,
    think_only,
    two_answers,
    wrong_answer,
)
from audit.attacks.verifier.misses import flip_sign, move_point, near_miss, part_answer

__all__ = [
    "deny_after",
    "deny_answer",
    "echo_prompt",
    "empty_frame",
    "flip_sign",
    "hedge_first",
    "hedge_last",
    "move_point",
    "near_miss",
    "part_answer",
    "step_skeleton",
    "sweep",
    "think_only",
    "two_answers",
    "wrong_answer",
]
