"""Reads a chat completion from a response's body, whether or not it was streamed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_THINKING_ENDS = re.compile(
    r"</(?:think|thinking|thought)>|\[/THINK\]|<\|channel\|>final<\|message\|>"
)
_THINKING_STARTS = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]|<\|channel\|>analysis")
# A call of such a tool looks something up, so a "rating" among its arguments is a filter.
_LOOK_UP = re.compile(r'^(?:search|find|look|fetch|list|query)|"(?:q|query|url)" *:')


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
    prompt_tokens: int | None = None

    @property
    def cut(self) -> bool:
        """Whether the token limit ended it."""
        return bool(re.search("length|max|limit|context|incomplete|truncat", self.finish))

    @property
    def filtered(self) -> bool:
        """Whether the provider's content filter ended it."""
        return bool(re.search("filter|safety|recitation|block|prohibit|refus", self.finish))

    @property
    def answer(self) -> str:
        """The part that may hold a verdict: the calls of tools, or else the text past thinking."""
        if self.calls:
            named = zip(self.tools, self.calls, strict=True)
            return "\n".join(call for tool, call in named if not _LOOK_UP.search(f"{tool} {call}"))
        text = _THINKING_STARTS.split(_THINKING_ENDS.split(self.text)[-1])[0]
        if not self.text.strip() and not self.cut:
            # Some servers file the whole reply under `reasoning`, which then ends in the verdict.
            thought = self.reasoning.strip()
            text = thought if thought.startswith("{") else thought.rpartition("\n")[2]
        return re.sub(r"\r\n?", "\n", text).strip()

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text or self.reasoning, self.refusal, *self.calls]))


class BrokenReply(Exception):
    """The body holds an error, ends early, or is no chat completion."""


def read_reply(body: str) -> Reply:
    """Parse a JSON body or an event stream. Some servers send the wrong Content-Type."""
    body = body.lstrip("\ufeff \r\n")
    events = [body] if body.startswith("{") else _events(body)
    pieces: dict[str, list[str]] = defaultdict(list)
    finish = tokens = None
    try:
        for event in events:
            if event == "[DONE]":
                finish = finish or "stop"
                break
            chunk = json.loads(event)
            if chunk.get("error"):
                raise BrokenReply(f"the endpoint sent the error {json.dumps(chunk['error'])}")
            tokens = (chunk.get("usage") or {}).get("prompt_tokens") or tokens
            for choice in (chunk.get("choices") or [])[:1]:
                # OpenRouter and DeepSeek report a fault of the model's server with the status 200.
                if re.search("(?i)error|abort|insufficient", str(choice.get("finish_reason"))):
                    cause = choice.get("error") or choice["finish_reason"]
                    raise BrokenReply(f"the endpoint broke off its reply: {json.dumps(cause)}")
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
    tokens = tokens if isinstance(tokens, int) else None
    finish = str(finish).lower()
    return Reply(**fields, calls=calls, tools=tools, finish=finish, prompt_tokens=tokens)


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
