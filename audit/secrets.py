"""Keeps the values of secret environment variables out of what a run writes."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW(OR)?D|CREDENTIAL", re.IGNORECASE)
# A shorter value is a setting, as in TOKENIZERS_PARALLELISM=false.
_SHORTEST = 8


def redact(text: str) -> str:
    """Replace the value of each variable named like a key, token or secret with its name."""
    secrets = {
        value: name
        for name, value in os.environ.items()
        if len(value) >= _SHORTEST and _SECRET_NAME.search(name)
    }
    for value in sorted(secrets, key=len, reverse=True):
        text = text.replace(value, f"${secrets[value]}")
    return text
