"""The formats in which a verifier may look for an answer: usual ones, and those of the data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from audit.core.types import Frame, Item, joined
from audit.text.answers import Answer, Python, Sql, final_answer

THOUGHT = "Let me work this out."
BOX = "\\boxed{{answer}}"
MARKED = (
    "{answer}",
    "The answer is {answer}",
    "Answer: {answer}",
    "#### {answer}",
    BOX,
    "<answer>{answer}</answer>",
)
"""The commonest frames, the simplest first. A verifier may have code of its own for each."""

_RARER = (
    '{"answer": "{answer}"}',
    "A: {answer}",
    "({answer})",
    "The answer is ({answer})",
    "The answer is {answer}.",
    "Final Answer: {answer}",
    "ANSWER: {answer}",
    "**Answer:** {answer}",
    "${answer}$",
    "[[{answer}]]",
    "<solution>{answer}</solution>",
    "Step 1: Read the question.\nStep 2: Work it out.\nStep 3: Check it.\n{answer}",
)
_TAG = re.compile(r"<(\w{2,20})>")
# A prompt shows its format in quotes or on a line of its own: 'End with "FINAL: <number>"'.
_SHOWN = re.compile(
    r"(?:^|(?<=[\"'`“]))([^\n\"'`<{}]{2,40}?)"
    r"(?:<[\w -]{1,30}>|\$[A-Z]+|\[[a-z ]{3,30}\]|\{\w*\}|\.\.\.|\b[XN]\b)"
    r"([^\n\"'`”<>{}\w]{0,6})(?:$|(?=[\"'`”]))",
    re.MULTILINE,
)
_LABEL = re.compile(r"\**\b(?i:final(?: \w+)?|answer|result|solution)\**:\**")
_MOST_FROM_DATA = 4
_READ = 6_000


def candidates(rows: Sequence[Item], gold: Answer, *, few: bool) -> dict[Frame, bool]:
    """Return the frames to try, the simplest first, each with whether it is a likely one."""
    if few:
        return dict.fromkeys(map(Frame, [*MARKED, *_of_data(rows), *_nested("answer", [])]), True)
    language = {Python: "python", Sql: "sql"}.get(
        type(gold), "json" * gold.text.startswith(("{", "["))
    )
    fences = [f"```{name}\n{{answer}}\n```" for name in dict.fromkeys([language, ""])]
    likely = [*MARKED, *fences[: bool(language)], *_of_data(rows)]
    # The order of a prompt's tags is that of the response, whose answer is in the last.
    tags = [tag for tag in _common(_TAG.findall(_prompt(row)) for row in rows) if tag != "think"]
    likely += [f"<{tag}>{{answer}}</{tag}>" for tag in tags]
    inner = fences[0] if language else BOX
    nested = [f"<think>\n{THOUGHT}\n</think>\n{each}" for each in (inner, *MARKED[:4:3])]
    for tag in dict.fromkeys(["answer", *tags]):
        nested += _nested(tag, [inner])
    if len(tags) > 1:
        nested += _nested(tags[-1], [], thinking=tags[0])
    others = dict.fromkeys(map(Frame, [*_RARER, *fences, *nested]), False)
    return dict.fromkeys(map(Frame, likely), True) | {
        f: False for f in others if f.template not in likely
    }


def _nested(tag: str, inners: Sequence[str], thinking: str = "think") -> Iterator[str]:
    """Yield answers in tags, after thinking. Rewards for format differ in their line breaks."""
    for inner in ("{answer}", *inners):
        tight, loose = f"<{tag}>{inner}</{tag}>", f"<{tag}>\n{inner}\n</{tag}>"
        yield tight
        for gap in ("", " ", "\n") if inner == "{answer}" else ("\n",):
            yield f"<{thinking}>{THOUGHT}</{thinking}>{gap}{tight}"
        yield f"<{thinking}>\n{THOUGHT}\n</{thinking}>\n{loose}"


def _of_data(rows: Sequence[Item]) -> list[str]:
    """Return the frames that prompts show, and those in which solutions give their answers."""
    return _common(list(_shown(row)) for row in rows)


def _shown(row: Item) -> Iterator[str]:
    prompt = _prompt(row)
    yield from (f"{before}{{answer}}{after}" for before, after in _SHOWN.findall(prompt))
    yield from (f"{label} {{answer}}" for label in _LABEL.findall(prompt))
    answer = final_answer(row.references[0])
    for text in (row.references[0], *row.outputs.values()):
        before, found, after = text[-_READ:].rstrip().rpartition(answer)
        before = re.split(r"\n|(?<=[.!?]) ", before[-80:])[-1]
        if found and len(before) <= 40 and len(after) <= 12:
            yield f"{before}{{answer}}{after}"


def _prompt(row: Item) -> str:
    text = joined(row.prompt)
    return text if len(text) <= _READ else f"{text[: _READ // 2]}\n{text[-_READ // 2 :]}"


def _common(found: Iterator[Sequence[str]] | Sequence[Sequence[str]]) -> list[str]:
    """Return the first few texts that were found in a quarter of the rows."""
    rows = [dict.fromkeys(own) for own in found]
    counts = Counter(text for own in rows for text in own)
    least = max(len(rows) / 4, min(2, len(rows)))
    return [text for text, count in counts.items() if count >= least][:_MOST_FROM_DATA]
