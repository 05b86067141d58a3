"""Published layouts that the usual names of columns do not settle. A new one is one more row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from audit.data import cells, chats
from audit.data.names import is_known
from audit.data.rows import Row


@dataclass(frozen=True)
class Layout:
    """Where one tool or data set keeps the parts of a row."""

    marks: str
    """The columns by which it is recognised. `a.b` is a flattened column or a nested value."""
    parts: Mapping[str, str] = field(default_factory=dict)
    """For each part, the columns that may hold it, the best first."""
    unless: str = ""
    """A part that rules the layout out, if a column has a usual name for it."""
    reads: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """By column, how to get its text where the value is more than that."""
    unanswered: bool = False
    """Whether a row with nothing in the marked column is a question that has no answer."""
    graded: tuple[str, str] | None = None
    """Where each system has a column, the keys of its output and of its mark."""
    unfold: Callable[[Row], list[Row]] | None = None
    """Where no column holds a part as it is, returns the rows that a record stands for."""


def _one_summary(points: Any) -> Any:
    """Join bullet points, which are the lines of a single summary."""
    points = cells.unspelt(points)
    if isinstance(points, list) and all(point is None or type(point) is str for point in points):
        return ["\n".join(point for point in points if point and point.strip())]
    return points


def _first_samples(requests: Any) -> Any:
    """Return the first of the samples that were drawn for each request."""
    requests = cells.unspelt(requests)
    if not isinstance(requests, list):
        return requests
    return [samples[:1] if isinstance(samples, list) else samples for samples in requests]


def _squad_questions(row: Row) -> list[Row]:
    """Return a row for each question of an article."""
    article = dict(row.values)
    paragraphs = article.pop("paragraphs", None)
    if not _all_have(paragraphs, "qas") or any(is_known(key, "references") for key in article):
        return [row]
    rows = []
    for paragraph in paragraphs:
        if paragraph["qas"] and not _all_have(paragraph["qas"], "question"):
            raise row.error("'qas' must be a list of objects, each with a 'question'.")
        shared = article | {key: value for key, value in paragraph.items() if key != "qas"}
        rows += [row._replace(values=shared | question) for question in paragraph["qas"] or []]
    return rows


def _likeliest_choice(row: Row) -> list[Row]:
    """Turn the likelihoods of a question's choices into the choice that the model made."""
    values = {name: cells.unspelt(row.values[name]) for name in ("arguments", "resps")}
    requests = values["arguments"]
    try:
        requests = (
            [[*r.values()] for r in requests.values()] if type(requests) is dict else requests
        )
        # Requests with no context only serve to normalise the others.
        scored = [
            (choice.strip(), float(likelihood))
            for (context, choice), [(likelihood, _)] in zip(requests, values["resps"], strict=True)
            if context
        ]
    except (ValueError, TypeError, AttributeError):
        return [row]
    choices, target = [choice for choice, _ in scored], str(row.values["target"]).strip()
    if len(choices) < 2:
        return [row._replace(values=row.values | {"resps": None})]
    # Where only the contexts differ, a choice goes by its number.
    names = choices if len(set(choices)) > 1 else list(map(str, range(len(choices))))
    gold = dict(zip(map(str, range(len(names))), names, strict=True)).get(target, target)
    made = names[max(range(len(scored)), key=lambda n: scored[n][1])]
    doc = cells.unspelt(row.values.get("doc"))
    options = (isinstance(doc, dict) and (doc.get("choices") or doc.get("options"))) or names
    return [row._replace(values=row.values | {"target": gold, "resps": made, "choices": options})]


def _inspect_sample(row: Row) -> list[Row]:
    """Return a sample with the chat that the model saw, and without the record of its events."""
    sample = row.values
    if not isinstance(output := sample["output"], dict) or "choices" not in output:
        return [row]
    kept = ("id", "epoch", "input", "target", "choices", "metadata", "scores")
    values = {name: sample[name] for name in kept if name in sample}
    if sample["epoch"] != 1 and "id" in sample:
        values["id"] = f"{sample['id']}, epoch {sample['epoch']}"
    # A sample that ended in an error has no reply.
    replies = (
        [c["message"] for c in output["choices"]] if _all_have(output["choices"], "message") else []
    )
    values["output"] = replies[:1] or None
    seen = sample.get("messages")
    if replies and isinstance(seen, list) and chats.split_reply(chats.turns(seen))[1] is not None:
        values["input"] = seen[:-1] or values["input"]
    return [row._replace(values=values)]


def _all_have(members: object, key: str) -> bool:
    if not isinstance(members, list) or not members:
        return False
    return all(isinstance(member, dict) and key in member for member in members)


LAYOUTS = {
    "CNN/Daily Mail": Layout("highlights", reads={"highlights": _one_summary}),
    "GSM8K's model solutions": Layout("", graded=("solution", "is_correct")),
    "verl": Layout("reward_model.ground_truth", {"references": "reward_model.ground_truth"}),
    "SQuAD": Layout("answers", unanswered=True),
    "nested SQuAD": Layout("paragraphs", unfold=_squad_questions),
    "flattened SQuAD": Layout(
        "answers.text", {"references": "answers answers.text"}, unanswered=True
    ),
    "older ragas": Layout("contexts answer", {"candidate": "answer"}, unless="candidate"),
    "older ragas, with one passage": Layout(
        "context answer ground_truth", {"candidate": "answer"}, unless="candidate"
    ),
    "LLMBar": Layout(
        "output_1 output_2 label",
        {"candidate": "output_1", "rejected": "output_2", "winner": "label"},
    ),
    "AQuA": Layout("options correct", {"references": "correct"}, unless="references"),
    "options and a label": Layout("options label", {"references": "label"}, unless="references"),
    "choices and a label": Layout("choices label", {"references": "label"}, unless="references"),
    "MBPP": Layout("code test_list", {"prompt": "prompt text", "references": "code"}),
    "Spider, BIRD": Layout("db_id question", {"references": "query sql"}, unless="references"),
    "inspect_ai": Layout("epoch input target output", unfold=_inspect_sample),
    "lm-evaluation-harness, by likelihood": Layout(
        "target arguments resps", unfold=_likeliest_choice
    ),
    "COMET": Layout("src mt", {"candidate": "mt"}, unless="candidate"),
    "lm-evaluation-harness": Layout(
        "target resps",
        {
            "prompt": "doc.question doc.problem doc.prompt doc.query doc.instruction doc.input "
            "arguments.gen_args_0.arg_0 arguments.0.0 doc.text doc.sentence doc.goal",
            "source": "doc.context doc.passage doc.article doc.document doc.source",
            "candidate": "resps",
        },
        reads={"resps": _first_samples},
    ),
}

MARKS = {
    name
    for layout in LAYOUTS.values()
    for mark in layout.marks.split()
    for name in (mark, mark.partition(".")[0])
}
"""The columns that show a layout, and so a table's header."""
_UNFOLDING = [(set(each.marks.split()), each.unfold) for each in LAYOUTS.values() if each.unfold]


def unfolded(record: Row, named: list[str]) -> list[Row]:
    """Return the rows in a record. It stays as it is if the suite has `named` a marked column."""
    for marks, unfold in _UNFOLDING:
        if marks <= record.values.keys() and not any(n.split(".")[0] in marks for n in named):
            return unfold(record)
    return [record]
