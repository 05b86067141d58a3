"""Reads a chat completion from a response's body, whether or not it was streamed."""

import json
import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Reply:
    """What the judge wrote."""

    text: str
    cut: bool = False
    """Whether the token limit ended it."""


class BrokenReply(Exception):
    """The body holds an error, ends early, or is no chat completion."""


def read_reply(body: str) -> Reply:
    """Parse a JSON body or an event stream. Some servers send the wrong Content-Type."""
    body = body.lstrip("\ufeff \r\n")
    events = [body] if body.startswith("{") else _events(body)
    texts, finish = [], None
    try:
        for event in events:
            if event == "[DONE]":
                finish = finish or "stop"
                break
            chunk = json.loads(event)
            if chunk.get("error"):
                raise BrokenReply(f"the endpoint sent the error {json.dumps(chunk['error'])}")
            for choice in (chunk.get("choices") or [])[:1]:
                whole = choice.get("message")
                texts.append(_text(whole or choice.get("delta") or {}))
                finish = choice.get("finish_reason") or finish or ("stop" if whole else None)
    except (ValueError, AttributeError, TypeError, RecursionError):
        texts = []
    if not texts:
        raise BrokenReply(f"the endpoint's answer is no chat completion: {body}")
    if finish is None:
        raise BrokenReply("the endpoint's stream ended early")
    return Reply("".join(texts), cut=finish == "length")


def _events(body: str) -> list[str]:
    """Return the data of each server-sent event. Only CR and LF end a line there."""
    events = []
    for block in re.sub(r"\r\n?", "\n", body).split("\n\n"):
        lines = [line[5:].strip() for line in block.split("\n") if line.startswith("data:")]
        events.append("\n".join(lines))
    return [event for event in events if event]


def _text(message: Any) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if isinstance(part.get("text"), str))
