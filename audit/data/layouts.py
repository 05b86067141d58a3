"""Published layouts that the usual names of columns do not settle. A new one is one more row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from audit.data import cells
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
    """Where one record nests several rows, returns them. Any other record is returned whole."""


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


def unfolded(record: Row, named: list[str]) -> list[Row]:
    """Return the rows in a record. It stays whole if the suite has `named` the nesting column."""
    for layout in LAYOUTS.values():
        nested = layout.unfold and all(mark in record.values for mark in layout.marks.split())
        if layout.unfold and nested and not any(name.startswith(layout.marks) for name in named):
            return layout.unfold(record)
    return [record]
