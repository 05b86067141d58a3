"""Chat messages, in the forms that APIs and data sets write.

A turn is a role and a text. So a tool's result is a turn of the role `tool`, and its call is
written into the assistant's text, as `<tool_call>{"name": ..., "arguments": ...}</tool_call>`.
"""

import json
import re
from collections import deque
from typing import Any

from audit.core.types import Turns
from audit.data import cells

_ROLES = {
    "human": "user",
    **dict.fromkeys(("gpt", "chatgpt", "bot", "model", "ai", "function_call"), "assistant"),
    **dict.fromkeys(("function", "observation", "ipython", "function_call_output"), "tool"),
}
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(Human|Assistant): ?")
# Trainers log a prompt with its chat template's special tokens taken out, which leaves the roles.
_TEMPLATED = re.compile(r"(?:\A|\n)(system|user|assistant)\n")
_CALL = re.compile(r'\n?<tool_call>(\{"name": "[^"\n]*", "arguments": .*\})</tool_call>$', re.M)


def turns(value: Any) -> Turns:
    """Return the turns of a list of messages or of a transcript, or else no turns."""
    if isinstance(value, str):
        return _transcript(value)
    found: list[tuple[str, str]] = []
    for message in value if isinstance(value, list) else [value]:
        # The library `datasets` stores messages whose keys differ as JSON texts.
        if not (spoken := _message(cells.unspelt(message))):
            return ()
        found += spoken
    return tuple(found)


def messages(chat: Turns) -> list[dict[str, Any]]:
    """Return turns as OpenAI's messages, with the calls of tools as fields again."""
    written: list[dict[str, Any]] = []
    unanswered: deque[str] = deque()
    for role, text in chat:
        message: dict[str, Any] = {"role": role, "content": text}
        calls = list(map(cells.structure, _CALL.findall(text))) if role == "assistant" else []
        if calls and all(calls):
            unanswered = deque(f"call_{len(written)}_{n}" for n in range(len(calls)))
            message["content"] = _CALL.sub("", text).strip()
            message["tool_calls"] = [
                {"id": id_, "type": "function", "function": call | _arguments_as_text(call)}
                for id_, call in zip(unanswered, calls, strict=True)
            ]
        elif role == "tool" and unanswered:
            message["tool_call_id"] = unanswered.popleft()
        written.append(message)
    return written


def split_reply(chat: Turns) -> tuple[Turns, str | None]:
    """Return the turns before the assistant's closing turn, and that turn's text if any."""
    return (chat[:-1], chat[-1][1]) if chat and chat[-1][0] == "assistant" else (chat, None)


def answered(chat: Turns) -> Turns:
    """Return a chat without what follows the assistant's last turn, such as the user's thanks."""
    replies = [n for n, (role, _) in enumerate(chat) if role == "assistant"]
    return chat[: replies[-1] + 1] if replies else chat


def _transcript(text: str) -> Turns:
    templated = text.startswith(("system\n", "user\n"))
    before, *spoken = (_TEMPLATED if templated else _SPEAKER).split(text)
    if not before and len(spoken) > 2:
        chat = tuple(zip(map(_role, spoken[::2]), spoken[1::2], strict=True))
        # A template ends by opening the assistant's turn.
        return chat[:-1] if templated and spoken[-1].strip() in ("", "<think>") else chat
    # A text such as `{"from": "Ann"}` is an output in JSON, not a message.
    chat = turns(spelt) if isinstance(spelt := cells.structure(text), list) else ()
    return chat if dict(chat).keys() & {"user", "assistant"} else ()


def _message(message: Any) -> list[tuple[str, str]]:
    """Return a message as turns: one for each result of a tool in it, then its own."""
    if not isinstance(message, dict):
        return []
    keys = {str(key).lower(): member for key, member in message.items() if member is not None}
    if (kind := keys.get("type")) in ("function_call", "function_call_output"):
        # In OpenAI's Responses API, calls and results are items with no role.
        return [(_role(kind), _call(keys) if "name" in keys else _result(keys.get("output")))]
    if not isinstance(role := keys.get("role") or keys.get("from"), str):
        return []
    content = next((keys[key] for key in ("content", "value", "parts", "text") if key in keys), "")
    if _role(role) == "tool":
        return [("tool", _result(content))]
    calls = cells.unspelt(keys.get("tool_calls") or keys.get("function_call") or [])
    calls, results = list(calls) if isinstance(calls, list) else [calls], []
    if role == "function_call" and isinstance(call := cells.unspelt(content), dict):
        calls, content = [call], ""
    for part in content if isinstance(content, list) else ():
        if not isinstance(part, dict):
            continue
        if part.get("type") == "tool_use" or part.get("functionCall"):
            calls.append(part.get("functionCall") or part)
        elif part.get("type") == "tool_result" or part.get("functionResponse"):
            results.append(("tool", _result(part.get("functionResponse") or part.get("content"))))
    texts = [_text(content), *(_call(call) for call in calls if isinstance(call, dict))]
    text = "\n".join(filter(None, texts))
    return results + ([(_role(role), text)] if text or not results else [])


def _call(call: dict[str, Any]) -> str:
    """Write a call. OpenAI nests it under `function`, where inspect_ai has the name alone."""
    function = call.get("function")
    call = function if isinstance(function, dict) else call
    given = (call[key] for key in ("arguments", "input", "args") if call.get(key) is not None)
    arguments: Any = next(given, {})
    if isinstance(arguments, str) and (spelt := cells.structure(arguments)) is not None:
        arguments = spelt
    written = {"name": str(call.get("name") or function or ""), "arguments": arguments}
    return f"<tool_call>{cells.as_json(written)}</tool_call>"


def _arguments_as_text(call: dict[str, Any]) -> dict[str, str]:
    arguments = call["arguments"]
    return {"arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}


def _result(content: Any) -> str:
    return _text(content) or (cells.as_json(content) if content else "")


def _role(name: str) -> str:
    return _ROLES.get(name.strip().lower(), name.strip().lower())


def _text(content: Any) -> str:
    """Return the text of a message. Parts that are not text, such as images, are left out."""
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(str(text) for text in texts if type(text) in (str, int, float))
