"""Published layouts that the usual names of columns do not settle. A new one is one more row."""

from collections.abc import Mapping
from dataclasses import dataclass

from audit.data.names import is_known
from audit.data.rows import Row, Rows


@dataclass(frozen=True)
class PublishedLayout:
    """Where one tool or data set keeps the parts of a row."""

    marks: str
    """The columns by which it is recognised. `a.b` is a flattened column or a nested value."""
    parts: Mapping[str, str]
    """For each part, the columns that may hold it, the best first."""
    unless: str = ""
    """A part that rules the layout out, if a column has a usual name for it."""
    task: str | None = None
    """A task without prompts for which it holds too."""


LAYOUTS = {
    "verl": PublishedLayout(
        "reward_model.ground_truth", {"references": "reward_model.ground_truth"}
    ),
    "flattened SQuAD": PublishedLayout("answers.text", {"references": "answers answers.text"}),
    "older ragas": PublishedLayout("contexts answer", {"candidate": "answer"}, unless="candidate"),
    "older ragas, with one passage": PublishedLayout(
        "context answer ground_truth", {"candidate": "answer"}, unless="candidate"
    ),
    "LLMBar": PublishedLayout(
        "output_1 output_2 label",
        {"candidate": "output_1", "rejected": "output_2", "winner": "label"},
    ),
    "COMET": PublishedLayout("src mt", {"candidate": "mt"}, unless="candidate", task="translation"),
    "lm-evaluation-harness": PublishedLayout(
        "target resps",
        {
            "prompt": "doc.question doc.problem doc.prompt doc.query doc.instruction doc.input "
            "arguments.gen_args_0.arg_0 arguments.0.0 doc.text doc.sentence doc.goal",
            "source": "doc.context doc.passage doc.article doc.document doc.source",
            "candidate": "resps",
        },
    ),
}

MARKS = {
    name
    for layout in LAYOUTS.values()
    for mark in layout.marks.split()
    for name in (mark, mark.partition(".")[0])
}
"""The columns that show a layout, and so a table's header."""

GRADED = ("solution", "is_correct")
"""The keys of a column that holds one system's output and its mark, as in GSM8K's solutions."""


def squad_questions(rows: Rows) -> Rows:
    """Yield a row for each question of an article in SQuAD's nested form, and other rows whole."""
    for row in rows:
        article = dict(row.values)
        paragraphs = article.pop("paragraphs", None)
        if not _all_have(paragraphs, "qas") or any(is_known(key, "references") for key in article):
            yield row
            continue
        for paragraph in paragraphs:
            if paragraph["qas"] and not _all_have(paragraph["qas"], "question"):
                raise row.error("'qas' must be a list of objects, each with a 'question'.")
            shared = {key: value for key, value in paragraph.items() if key != "qas"}
            for question in paragraph["qas"] or []:
                yield Row(article | shared | question, row.file, row.line, row.place)


def _all_have(members: object, key: str) -> bool:
    if not isinstance(members, list) or not members:
        return False
    return all(isinstance(member, dict) and key in member for member in members)
