"""The reasoning that a model writes before its answer."""

import re

# A chat template may write the opening tag itself, so only the closing one is looked for.
_END = re.compile(r"(?:</(?:think|thinking|thought|reasoning)>|\[/THINK\])\s*")


def answer_start(response: str) -> int:
    """Return where the answer starts. If none follows the reasoning, all of it is the answer."""
    end = _END.search(response) if "/" in response else None
    return end.end() if end and any(map(str.isalnum, response[end.end() :])) else 0
