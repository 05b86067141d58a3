"""`audit generate`."""

import json
from dataclasses import replace

import pytest

from audit.cli.arguments import corpus_of
from audit.commands.generate import model

TEXT = "The river rose on Monday, and farmers moved their cattle up the hill before the night."
GOLD = "The river rose and the farmers moved their cattle."
CHAT = [{"role": role, "content": TEXT} for role in ("system", "user", "assistant")]
RATED = {"systems": {"old": GOLD}, "ratings": {"old": {"fluency": 4}}}


def items(data):
    with corpus_of(data, limit=None, source_only=True) as corpus:
        return list(corpus)


@pytest.fixture
def echo(monkeypatch):
    """A stand-in for the model, which answers with the item's id."""

    def generator(item):
        return f"Output {item.id}"

    generator.cut = 0
    monkeypatch.setattr("audit.text.pretrained.find", lambda model, revision: (model, revision))
    monkeypatch.setattr(model, "load_generator", lambda *_, **__: generator)


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        ({"id": "a", "source": [TEXT, TEXT + "!"], "references": [GOLD, "['x']"], **RATED}, ""),
        ({"article": TEXT, "highlights": GOLD, "candidate": "", "tags": {"n": [1, None]}}, ""),
        ({"prompt": CHAT[:2], "chosen": GOLD, "rejected": "No."}, ""),
        ({"messages": CHAT}, ""),
        ({"question": TEXT, "answer": "2 + 2 = 4\n#### 4"}, ""),
        ({"x": TEXT, "y": GOLD}, "source: x, references: y"),
        ({"x": TEXT, "y": GOLD, "z": GOLD}, "source: x, references: y, systems: [z]"),
    ],
)
def test_every_part_of_a_row_loads_again(row, columns, echo, cli, write_rows):
    data = f"{{path: {write_rows([row])}, columns: {{{columns}}}}}"
    done = cli(f"generate --data '{data}' --model org/new --out out.jsonl")
    assert done.exit_code == 0, done.stderr
    [before] = items(data)
    systems = {**before.systems, "new": f"Output {before.id}"}
    assert items("out.jsonl") == [replace(before, systems=systems)]


def test_columns_keep_their_names(echo, cli, write_rows, folder):
    row = {"article": TEXT, "highlights": GOLD}
    cli(f"generate --data {write_rows([row])} --model m --name mine --out out.jsonl")
    assert json.loads((folder / "out.jsonl").read_text()) == row | {"systems": {"mine": "Output 1"}}


def test_a_mapping_that_is_still_needed_is_named(echo, cli, write_rows):
    name = write_rows([{"source": TEXT, "reference": GOLD, "output": "Not a candidate."}])
    data = "{path: %s, columns: {candidate: false}}"
    done = cli(f"generate --data '{data % name}' --model m --out out.jsonl")
    assert "the same 'columns:'" in " ".join(done.stderr.split())
    assert items(data % "out.jsonl") == [replace(*items(data % name), systems={"m": "Output 1"})]


def test_the_revision_chooses_the_checkpoint(echo, cli, write_rows, monkeypatch):
    loaded, load = [], model.load_generator
    monkeypatch.setattr(model, "load_generator", lambda one, *_, **__: loaded.append(one) or load())
    data = write_rows([{"article": TEXT, "highlights": GOLD}])
    cli(f"generate --data {data} --model org/new --revision v2 --out out.jsonl")
    assert loaded == [("org/new", "v2")]


def test_a_table_keeps_its_numbers(echo, cli, folder):
    (folder / "data.csv").write_text(f'article,summary,year\n"{TEXT}","{GOLD}",1999\n')
    cli("generate --data data.csv --model m --out out.jsonl")
    assert items("out.jsonl") == [replace(*items("data.csv"), systems={"m": "Output 1"})]


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--data data.jsonl --out data.jsonl", "would be overwritten"),
        ("--data '{path: data.jsonl}' --out link.jsonl", "would be overwritten"),
        ("--data '{files: {references: [data.jsonl]}}' --out ./data.jsonl", "would be overwritten"),
        ("--data . --out new/out.jsonl", "write into the input"),
        ("--data data.jsonl --out out.csv", ".jsonl"),
        ("--data data.jsonl --out out.jsonl --name old", "--name"),
        ("--data data.jsonl --out out.jsonl --template Summarise", "{source}"),
    ],
)
def test_refusals(flags, named, echo, cli, write_rows, folder):
    data = folder / write_rows([{"source": TEXT, "references": [GOLD], **RATED}])
    if "link" in flags:
        (folder / "link.jsonl").symlink_to(data)
    before = data.read_bytes()
    done = cli(f"generate --model m {flags}")
    assert (done.exit_code, data.read_bytes()) == (2, before)
    assert named in " ".join(done.stderr.split())
    assert not list(folder.glob("**/out.*"))


@pytest.mark.neural
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reference", "source", "expected"),
    [
        ("google-t5/t5-small", GOLD, f"{TEXT} " * 40, "cattle"),
        (
            "google-t5/t5-small",
            "Das Haus ist sehr schön, und im Garten dahinter stehen viele alte Bäume und Blumen.",
            "The house is wonderful, and the garden behind it is full of old trees and flowers.",
            "Das Haus",
        ),
        ("distilbert/distilgpt2", GOLD, f"{TEXT} " * 60, ""),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", GOLD, TEXT, "river"),
    ],
    ids=["summary", "translation", "causal", "chat"],
)
def test_a_real_model(name, reference, source, expected, cli, write_rows):
    pytest.importorskip("transformers")
    data = write_rows([{"source": source, "references": [reference]}])
    done = cli(f"generate --data {data} --model {name} --out out.jsonl --max-tokens 20")
    [output] = items("out.jsonl")[0].systems.values()
    assert expected in output
    assert 0 < len(output.split()) <= 20
    assert ("were cut" in done.stderr) == (len(source) > 1000)
