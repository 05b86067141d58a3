"""Chat messages, in the forms that APIs and data sets write."""

import re
from typing import Any

from audit.core.types import Turns
from audit.data import cells

_ROLES = {"human": "user", **dict.fromkeys(("gpt", "chatgpt", "bot", "model", "ai"), "assistant")}
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(Human|Assistant): ?")


def turns(value: Any) -> Turns:
    """Return the turns of a list of messages or of a `Human:` transcript, or else no turns."""
    if isinstance(value, str):
        before, *spoken = _SPEAKER.split(value)
        if not before and len(spoken) > 2:
            return tuple(zip(map(_role, spoken[::2]), spoken[1::2], strict=True))
        # A text such as `{"from": "Ann"}` is an output in JSON, not a message.
        value = cells.structure(value)
        if not isinstance(value, list) or not set(dict(turns(value))) & {"user", "assistant"}:
            return ()
    found = []
    for message in value if isinstance(value, list) else [value]:
        if not isinstance(message, dict):
            return ()
        keys = {str(key).lower(): member for key, member in message.items()}
        role = keys.get("role") or keys.get("from")
        if not isinstance(role, str):
            return ()
        content = (keys.get(key) for key in ("content", "value", "parts", "text"))
        found.append((_role(role), _text(next((c for c in content if c is not None), ""))))
    return tuple(found)


def split_reply(chat: Turns) -> tuple[Turns, str | None]:
    """Return the turns before the assistant's closing turn, and that turn's text if any."""
    return (chat[:-1], chat[-1][1]) if chat and chat[-1][0] == "assistant" else (chat, None)


def answered(chat: Turns) -> Turns:
    """Return a chat without what follows the assistant's last turn, such as the user's thanks."""
    replies = [n for n, (role, _) in enumerate(chat) if role == "assistant"]
    return chat[: replies[-1] + 1] if replies else chat


def _role(name: str) -> str:
    return _ROLES.get(name.strip().lower(), name.strip().lower())


def _text(content: Any) -> str:
    """Return the text of a message. Parts that are not text, such as images, are left out."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(str(text) for text in texts if type(text) in (str, int, float))
