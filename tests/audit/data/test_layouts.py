"""Each published layout loads with no `columns:`, however it was exported."""

import csv
import io
import re

import openpyxl
import pytest
from ruamel.yaml import YAML

from audit.core.types import Item

Q, DOC = "Which river runs past the mill?", "The Teme runs past the mill. It floods in spring."
GOOD, BAD = "It is the Teme that runs past the mill.", "No river runs anywhere near the mill."
ASKED = (("user", Q),)
SYSTEM = {"role": "system", "content": "Be brief."}
USER = {"role": "user", "content": Q}
PAIR = {"prompt": ASKED, "candidate": GOOD, "rejected": BAD}
RAG = {"prompt": ASKED, "source": (DOC,), "references": ("Teme",)}
REWARD = {"style": "rule", "ground_truth": "Teme"}


def said(text):
    return {"role": "assistant", "content": text}


# Each layout's row, its task, and the item that it gives.
LAYOUTS = {
    "gsm8k": (
        {"question": Q, "answer": f"{GOOD}\n#### Teme"},
        "answer",
        {"prompt": ASKED, "references": (f"{GOOD}\n#### Teme",)},
    ),
    "nq-open": (
        {"question": Q, "answer": ["Teme", "the Teme"]},
        "answer",
        {"prompt": ASKED, "references": ("Teme", "the Teme")},
    ),
    "solutions": (
        {
            "question": Q,
            "ground_truth": "A: Teme",
            "big-1.5": {"is_correct": True, "solution": GOOD},
            "small": {"is_correct": False, "solution": BAD},
        },
        "answer",
        {
            "prompt": ASKED,
            "references": ("A: Teme",),
            "systems": {"big-1.5": GOOD, "small": BAD},
            "ratings": {"big-1.5": {"correct": 1}, "small": {"correct": 0}},
        },
    ),
    "verl": (
        {"data_source": "rivers", "prompt": [SYSTEM, USER], "reward_model": REWARD},
        "answer",
        {
            "prompt": (("system", "Be brief."), *ASKED),
            "references": ("Teme",),
            "extra": {"data_source": "rivers", "reward_model": REWARD},
        },
    ),
    "squad": (
        {"context": DOC, "question": Q, "answers": {"text": ["Teme"], "answer_start": [4]}},
        "rag",
        RAG,
    ),
    "ragas": (
        {"user_input": Q, "retrieved_contexts": [DOC], "response": GOOD, "reference": "Teme"},
        "rag",
        RAG | {"candidate": GOOD},
    ),
    "older ragas": (
        {"question": Q, "contexts": ["One.", "Two.", DOC], "answer": GOOD, "ground_truth": "Teme"},
        "rag",
        RAG | {"candidate": GOOD, "source": ("One.", "Two.", DOC)},
    ),
    "halueval": (
        {"knowledge": DOC, "question": Q, "right_answer": "Teme", "hallucinated_answer": BAD},
        "rag",
        RAG | {"rejected": BAD},
    ),
    "preferences": (
        {"prompt": Q, "chosen": GOOD, "rejected": BAD, "source": "forum"},
        "chat",
        PAIR | {"extra": {"source": "forum"}},
    ),
    "preferred messages": (
        {"prompt": [USER], "chosen": [said(GOOD)], "rejected": [said(BAD)]},
        "chat",
        PAIR,
    ),
    "prompt twice": (
        {"prompt": Q, "chosen": [USER, said(GOOD)], "rejected": [USER, said(BAD)]},
        "chat",
        PAIR,
    ),
    "implicit prompt": (
        {"chosen": [USER, said(GOOD)], "rejected": [USER, said(BAD)]},
        "chat",
        PAIR,
    ),
    "transcripts": (
        {
            "chosen": f"\n\nHuman: {Q}\n\nAssistant: {GOOD}",
            "rejected": f"\n\nHuman: {Q}\n\nAssistant: {BAD}",
        },
        "chat",
        PAIR,
    ),
    "llmbar": (
        {"input": Q, "output_1": BAD, "output_2": GOOD, "label": 2},
        "chat",
        PAIR | {"extra": {"label": 2}},
    ),
    "messages": (
        {"messages": [USER, said(BAD), USER, said(GOOD)]},
        "chat",
        {"prompt": (*ASKED, ("assistant", BAD), *ASKED), "candidate": GOOD},
    ),
    "parts": (
        {"messages": [USER | {"content": [{"type": "text", "text": Q}]}, said([{"text": GOOD}])]},
        "chat",
        {"prompt": ASKED, "candidate": GOOD},
    ),
    "from and value": (
        {"conversations": [{"from": "human", "value": Q}, {"from": "gpt", "value": GOOD}]},
        "chat",
        {"prompt": ASKED, "candidate": GOOD},
    ),
    "ifeval": (
        {"prompt": Q, "response": GOOD, "instruction_id_list": ["a"], "kwargs": [{"n": 1}] * 2},
        "chat",
        {
            "prompt": ASKED,
            "candidate": GOOD,
            "extra": {"instruction_id_list": ["a"], "kwargs": [{"n": 1}] * 2},
        },
    ),
    "lm-eval": (
        {"doc": {"question": Q}, "target": "Teme", "resps": [[GOOD, BAD]]},
        "answer",
        {
            "prompt": ASKED,
            "references": ("Teme",),
            "candidate": GOOD,
            "extra": {"doc": {"question": Q}},
        },
    ),
}


def as_csv(row):
    out = io.StringIO()
    csv.writer(out).writerows([row, row.values()])
    return out.getvalue()


def flattened(row, joiner="."):
    nested = {name: value for name, value in row.items() if isinstance(value, dict)}
    flat = {f"{name}{joiner}{key}": v for name, value in nested.items() for key, v in value.items()}
    return {name: value for name, value in row.items() if name not in nested} | flat


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "xlsx", "parquet", "pandas"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_gives_its_task_and_item(name, form, write, read, tmp_path):
    row, task, parts = LAYOUTS[name]
    if form in ("parquet", "pandas"):
        pandas = pytest.importorskip("pandas")
        pandas.DataFrame([row]).to_parquet(tmp_path / "d")
        if form == "pandas":
            pandas.read_parquet(tmp_path / "d").to_csv(tmp_path / "d", index=False)
        corpus = read("d", format="csv" if form == "pandas" else None)
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for cells in (list(row), [v if type(v) in (str, int) else str(v) for v in row.values()]):
            book.active.append(cells)
        book.save(tmp_path / "d.xlsx")
        corpus = read("d.xlsx")
    else:
        corpus = read(write(f"d.{form}", as_csv(row) if form == "csv" else [row]))
    assert (corpus.task.name, list(corpus)) == (task, [Item(id="1", **parts)])


@pytest.mark.parametrize("joiner", [".", "_", "__", "/", " "])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_may_be_flattened_and_in_capitals(name, joiner, write, read):
    row, task, parts = LAYOUTS[name]
    capitals = {key if "-" in key or "small" in key else key.upper(): v for key, v in row.items()}
    corpus = read(write("d.csv", as_csv(flattened(capitals, joiner))))
    assert corpus.task.name == task
    assert corpus[0] == Item(id="1", **parts | {"extra": corpus[0].extra})


def test_nested_squad_leaves_out_questions_with_no_answer(write, read):
    questions = [
        {"id": "a", "question": Q, "answers": [{"text": "Teme", "answer_start": 4}]},
        {"id": "b", "question": "Who built it?", "answers": []},
    ]
    article = {"title": "Mill", "paragraphs": [{"context": DOC, "qas": questions}]}
    corpus = read(write("d.json", [{"version": "2", "data": [article]}]))
    assert list(corpus) == [Item(id="a", **RAG, extra={"title": "Mill"})]
    assert "Left out 1 question with no answer." in corpus.notes


def test_a_mapped_column_is_a_view_unless_the_task_has_no_prompts(write, read):
    name = write("d.jsonl", [LAYOUTS["nq-open"][0]])
    asked, summary = read(name), read(name, task="summary")
    assert asked.views == {"question": "prompt", "answer": "references"}
    assert (asked.task_reason != "", summary.task_reason) == (True, "")
    assert summary[0] == Item(
        id="1", source=(Q,), references=("Teme", "the Teme"), extra={"question": Q}
    )
    assert summary.views == {"answer": "references"}
    # Format-1 baselines record this hash.
    assert summary.hash[:16] == "eaf1e1dc6fe0375c"


@pytest.mark.parametrize("columns", [{}, {"prompt": "user_input"}])
def test_a_lone_prompt_is_the_source_of_a_summary(columns, write, read):
    corpus = read(write("d.jsonl", [{"user_input": DOC, "reference": GOOD}]), columns=columns)
    assert (corpus.task.name, corpus[0].source, corpus[0].prompt) == ("summary", (DOC,), ())


@pytest.mark.parametrize(
    "text", ['{"role": "admin", "content": "Hi."}', '[{"role": "assistant", "content": "Hi."}]']
)
def test_a_response_that_spells_a_message_stays_whole(text, write, read):
    rows = [{"prompt": Q, "response": response} for response in (GOOD, text)]
    assert read(write("d.jsonl", rows))[1].candidate == text


def test_aligned_files_may_hold_prompts(write, read, refusal):
    files = {"prompt": write("q", Q), "candidate": write("a", GOOD), "rejected": write("b", BAD)}
    assert list(read(files=files)) == [Item(id="1", **PAIR)]
    assert "under 'files:', as in: source: FILE" in refusal(files=files, task="rag")


def test_a_row_with_no_prompt_is_counted(write, read):
    rows = [{"question": Q, "answer": 4}, {"question": "", "answer": 4}]
    assert "No prompt in 1 row." in read(write("d.jsonl", rows)).notes


def test_a_given_source_stays_the_source(write, read):
    row = {"question": Q, "answer": "The mill river"}
    corpus = read(write("d.jsonl", [row]), columns={"source": "question"})
    assert (corpus.task.name, corpus[0].source) == ("summary", (Q,))


@pytest.mark.parametrize(
    ("row", "options", "task"),
    [
        ({"q": Q, "a": "Teme"}, {}, "answer"),
        ({"question": Q, "a": "Teme"}, {}, "answer"),
        ({"question": Q, "answer": "Teme", "facts": DOC}, {"task": "rag"}, "rag"),
        ({"q": Q, "a": "Teme", "b": DOC}, {"task": "rag", "columns": {"references": "a"}}, "rag"),
        ({"prompt": Q, "said": GOOD}, {"task": "chat"}, "chat"),
    ],
)
def test_the_line_in_a_refusal_works(row, options, task, write, read, refusal):
    message = refusal(write("d.jsonl", [row]), **options)
    options = options | YAML(typ="safe").load(re.search("columns: {.*}", message)[0])
    if "q" in row and "b" in row:
        options |= YAML(typ="safe").load(
            re.search("columns: {.*}", refusal("d.jsonl", **options))[0]
        )
    assert read("d.jsonl", **options).task.name == task


@pytest.mark.parametrize(
    ("name", "task", "rows"),
    [
        ("answer/gsm8k.jsonl", "answer", 300),
        ("answer/gsm8k-model-solutions.jsonl", "answer", 100),
        ("answer/nq-open.jsonl", "answer", 300),
        ("rag/xquad.en.json", "rag", 274),
        ("rag/halueval-qa.jsonl", "rag", 400),
        ("chat/llmbar-natural.json", "chat", 100),
        ("chat/ifeval.jsonl", "chat", 150),
        ("translation/ted-ende.jsonl", "translation", 200),
    ],
)
def test_published_files(name, task, rows, data_dir, read):
    corpus = read(data_dir / name)
    assert (corpus.task.name, len(corpus)) == (task, rows)


def test_comet_columns_are_a_translation(write, read):
    row = {"src": DOC, "mt": "Der Teme fließt an der Mühle vorbei und steigt im Frühling."}
    row["ref"] = "Der Teme fließt an der Mühle vorbei. Im Frühjahr tritt er über die Ufer."
    corpus = read(write("d.jsonl", [row] * 8))
    assert (corpus.task.name, next(iter(corpus)).candidate) == ("translation", row["mt"])


def test_marks_in_a_spreadsheet_s_own_language(write, read):
    header = "question;ground_truth;a.solution;a.is_correct;b.solution;b.is_correct"
    (item,) = read(write("d.csv", f"{header}\n{Q};A: Teme;{GOOD};WAHR;{BAD};FALSCH\n"))
    assert item.ratings == {"a": {"correct": 1}, "b": {"correct": 0}}


def test_squad_s_answers_left_as_text_in_a_typed_file(write, read):
    row = {"context": DOC, "question": Q, "answers": "{'text': ['Teme'], 'answer_start': [4]}"}
    assert [item.references for item in read(write("d.jsonl", [row]))] == [("Teme",)]


def test_a_layout_s_marks_show_the_header_under_a_title(write, read):
    title = "Eval set;;;\nExported:;2026-03-01;;\n"
    (item,) = read(write("d.csv", f"{title}input;output_1;output_2;label\n{Q};{BAD};{GOOD};2\n"))
    assert (item.candidate, item.rejected) == (GOOD, BAD)


def test_the_note_says_that_a_label_picks_the_better_response(write, read):
    [note] = read(write("d.jsonl", [LAYOUTS["llmbar"][0]])).notes
    assert "'output_1' and 'output_2' as the responses, of which 'label' picks the better" in note
