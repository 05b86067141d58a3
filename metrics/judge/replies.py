"""Reads a chat completion from a response's body, whether or not it was streamed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Reply:
    """What the judge wrote."""

    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: tuple[str, ...] = ()
    """The arguments of each tool call, as JSON."""
    tools: tuple[str, ...] = ()
    """The names of the tools that were called."""
    finish: str = "stop"
    """The server's `finish_reason`, in lower case."""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text or self.reasoning, self.refusal, *self.calls]))


class BrokenReply(Exception):
    """The body holds an error, ends early, or is no chat completion."""


def read_reply(body: str) -> Reply:
    """Parse a JSON body or an event stream. Some servers send the wrong Content-Type."""
    body = body.lstrip("\ufeff \r\n")
    events = [body] if body.startswith("{") else _events(body)
    pieces: dict[str, list[str]] = defaultdict(list)
    finish = None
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
                for name, piece in _pieces(whole or choice.get("delta") or {}):
                    pieces[name].append(piece or "")
                finish = choice.get("finish_reason") or finish or ("stop" if whole else None)
        fields = {name: "".join(texts) for name, texts in pieces.items()}
    except (ValueError, AttributeError, TypeError, LookupError, RecursionError):
        fields = {}
    if not fields:
        raise BrokenReply(f"the endpoint's answer is no chat completion: {body}")
    if finish is None:
        raise BrokenReply("the endpoint's stream ended early")
    calls = tuple(fields.pop(name) for name in list(fields) if name.startswith("call"))
    tools = tuple(fields.pop(name) for name in list(fields) if name.startswith("tool"))
    return Reply(**fields, calls=calls, tools=tools, finish=str(finish).lower())


def _events(body: str) -> list[str]:
    """Return the data of each server-sent event. Only CR and LF end a line there."""
    events = []
    for block in re.sub(r"\r\n?", "\n", body).split("\n\n"):
        lines = [line[5:].strip() for line in block.split("\n") if line.startswith("data:")]
        events.append("\n".join(lines))
    return [event for event in events if event]


def _pieces(message: Any) -> Iterator[tuple[str, str | None]]:
    """Yield the texts in a message or in a stream's delta, each with the field that it adds to."""
    content = message.get("content")
    for part in content if isinstance(content, list) else [{"text": content}]:
        thinking = part.get("type") in ("thinking", "reasoning", "reasoning_text")
        yield "reasoning" if thinking else "text", part.get("text")
        yield "refusal", part.get("refusal")
    reasoning = message.get("reasoning_content") or message.get("reasoning")
    yield "reasoning", reasoning if isinstance(reasoning, str) else None
    yield "refusal", message.get("refusal")
    calls = message.get("tool_calls") or [{"function": message.get("function_call")}]
    for position, call in enumerate(calls):
        if function := call.get("function"):
            given = function.get("arguments")
            text = json.dumps(given) if isinstance(given, dict) else given
            yield f"call {call.get('index', position)}", text
            yield f"tool {call.get('index', position)}", function.get("name")
