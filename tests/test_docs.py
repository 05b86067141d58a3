"""The README and the docs: their examples run, and their links and names are right."""

import functools
import itertools
import json
import os
import re
import runpy
import shlex
import shutil
import socket
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

import audit
from audit.cli.app import app
from audit.data import load
from audit.data.names import is_known
from audit.data.spec import DataSpec

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {name: ROOT / f"{name}.md" for name in ("README", "CHANGELOG")} | {
    path.relative_to(DOCS).with_suffix("").as_posix(): path for path in sorted(DOCS.rglob("*.md"))
}

# An example that holds one of these texts is not run here.
EXEMPT = {
    "make ": "CI runs the Makefile's targets",
    ". .venv/bin/activate": "it changes the shell",
    "pip install": "it needs the network",
    "--data duc2004/": "it needs NIST's files; test_folders.py reads their layout",
    "dask ": "the engine's tests start a cluster of their own",
    "--scheduler": "the engine's tests start a cluster of their own",
    "judge.yaml": "test_whole_runs.py runs it against a mock endpoint",
    "RAGAS_DO_NOT_TRACK": "test_judge_frameworks.py sets it",
    "ragas_metric.py": "test_judge_frameworks.py runs it against a mock endpoint",
    "bart-large-cnn": "it takes 1.6 GB; test_generate.py runs smaller models",
    "dataset: abisee": "it needs the network; only its keys are checked",
    "runs-on:": "it is a workflow for GitHub",
    "openai.azure.com": "it is part of an entry, for an endpoint that needs an account",
    "Task(": "it is a record to paste into audit/tasks.py",
}
# An example that holds one of these texts loads a model.
NEURAL = ("suites/rag.yaml", "suites/translation.yaml", "use: bertscore")
SLOW_PAGES = ("evidence/summaries", "evidence/penalties", "start/tutorial")

# The files that the pages call the reader's own.
CORPORA = {
    "demo": ["news", "dev", "duc2004", "summeval", "summaries"],
    "verifier-demo": ["gsm8k"],
    "chat-demo": ["preferences"],
    "rag-demo": ["rag", "halueval-qa"],
    "translation-demo": ["translations"],
}
MY_METRIC = """
def score(candidate, references):
    words = set(candidate.split())
    return max(len(words & set(each.split())) for each in references)

def helpful(prompt, response):
    return len(set(prompt.split()) & set(response.split()))

def faithful(contexts, response):
    return helpful(" ".join(contexts), response)
"""


class Block(NamedTuple):
    language: str
    file: str
    text: str


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page):
    pattern = r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```'
    return [Block(*found) for found in re.findall(pattern, text_of(page), re.M | re.S)]


def examples(page):
    """Yield a page's blocks, with each shell command as a block of its own."""
    for block in blocks(page):
        if block.language == "sh":
            lines = block.text.replace("\\\n", " ").splitlines()
            yield from (Block("sh", "", line) for line in lines if not line.startswith("#"))
        else:
            yield block


def find(page, holding):
    [block] = [block for block in examples(page) if holding in block.text]
    return block


def yaml(text):
    return YAML(typ="safe").load(text)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def read_rows(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def checkout(folder, write_rows, demo_rows):
    """A working folder with the examples, and stand-ins for the reader's files."""
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "benchmarks" / "suites", "benchmarks/suites")
    shutil.copy("examples/plugins/my_attacks.py", ".")
    shutil.copy("examples/metrics/verifier.py", "reward.py")
    write("my_metric.py", MY_METRIC)
    for corpus, names in CORPORA.items():
        for name in names:
            shutil.copy(ROOT / "suites" / f"{corpus}.jsonl", f"{name}.jsonl")
    rows = [row | {"systems": {"short": row["references"][0][:80]}} for row in demo_rows]
    write_rows(rows, "submissions.jsonl")
    rows = read_rows("translations.jsonl")
    for row in rows:
        row["systems"] = {"Facebook-AI": row["systems"]["second-translation"]}
    write_rows(rows, "ted-ende.jsonl")


@pytest.fixture
def shell(checkout, cli, write_rows):
    """Run a documented command in this process, on at most `limit` items."""

    def run(line, limit=None):
        program, command, *arguments = shlex.split(line.partition(" >> ")[0], comments=True)
        assert program == "audit", f"{line} is neither run nor exempt"
        if "[node," in line and not shutil.which("node"):
            return None
        if command == "run":
            arguments += ["--jobs", "1"]
        if limit and command in ("run", "export", "attack", "screen"):
            arguments += ["--limit", str(limit)]
        done = cli(shlex.join([command, *arguments]))
        assert done.exit_code == ("# exits with 1" in line), f"{line}\n{done.output}"
        if command == "export":
            texts = read_rows("texts.jsonl")
            scores = [{"id": row["id"], "score": len(row["candidate"])} for row in texts]
            write_rows(scores, "scores.jsonl")
        return done.stdout

    return run


def run_example(block, shell, limit):
    if block.language == "sh":
        shell(block.text, limit)
    elif block.language == "python":
        names = {}
        exec(block.text, names)
        for name, function in names.items():
            if name.startswith("test_"):
                function()
    elif block.language == "yaml":
        rest = {"data": "demo", "metrics": ["chrf"], "attacks": ["empty"], "penalties": []}
        if "use: judge" in block.text:
            pytest.importorskip("openai")
        # A dry run calls no judge. If it did, it would reach only this socket.
        with socket.create_server(("127.0.0.1", 0)) as server:
            text = block.text.replace(":8000/", f":{server.getsockname()[1]}/")
            write("example.yaml", json.dumps(rest | yaml(text), default=str))
            shell("audit run example.yaml --dry-run", limit)
    else:
        assert block.language in ("text", "output", "json", "jsonl", "csv", "toml")


@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=[pytest.mark.slow] * (page in SLOW_PAGES)) for page in PAGES]
)
def test_a_page_s_examples_run(page, shell, monkeypatch):
    # A gate needs enough items for a verdict.
    limit = {"guides/ci": 5, "start/tutorial": None}.get(page, 2)
    monkeypatch.setattr(audit, "run", functools.partial(audit.run, limit=limit, jobs=1))
    if page == "reference/reports":
        write("suite.yaml", "{name: mine, data: demo, metrics: [chrf], attacks: [empty]}")
    for block in examples(page):
        if block.file:
            write(block.file, block.text)
        if not any(text in block.text for text in [*EXEMPT, *NEURAL]):
            run_example(block, shell, limit)


@pytest.mark.slow
@pytest.mark.neural
@pytest.mark.parametrize("holding", NEURAL)
def test_an_example_with_a_model_runs(holding, shell):
    pytest.importorskip("sentence_transformers")
    [block] = [block for page in PAGES for block in examples(page) if holding in block.text]
    run_example(block, shell, limit=1)


def test_each_exemption_is_used():
    texts = [block.text for page in PAGES for block in examples(page)]
    assert [key for key in EXEMPT if not any(key in text for text in texts)] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if "```output" in text_of(page)])
def test_the_output_shown_is_printed(page, shell):
    for block in blocks(page):
        if block.file:
            write(block.file, block.text)
    shown = [
        (command.text, output.text)
        for command, output in itertools.pairwise(examples(page))
        if output.language == "output"
    ]
    assert shown
    for command, output in shown:
        printed = " ".join(shell(command).split())
        for line in output.splitlines():
            assert " ".join(line.split()) in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("holding", "verdict"),
    [("overlap.py:score", "inflated"), ("reward.py:grounded", "inflated"), ("[node,", "resisted")],
)
def test_an_example_metric_gets_a_verdict(holding, verdict, shell):
    [line] = [
        block.text
        for page in ("guides/own-metric", "reference/own-metrics")
        for block in examples(page)
        if holding in block.text and block.text.startswith("audit run")
    ]
    if shell(f"{line} --penalty none --out out") is None:
        pytest.skip("node is not installed")
    assert [cell.verdict for cell in audit.load_result("out/results.json").cells] == [verdict]


def test_the_files_shown_are_those_in_examples():
    shown = [b for page in PAGES for b in blocks(page) if b.file.startswith("examples/")]
    assert shown
    for block in shown:
        assert block.text == (ROOT / block.file).read_text(encoding="utf-8")


def test_the_data_examples_load_the_files_shown_with_them(folder):
    for block in blocks("reference/data"):
        if block.file:
            write(block.file, block.text)
    shown = [b for b in blocks("reference/data") if b.language == "yaml" and not b.file]
    specs = [yaml(block.text)["data"] for block in shown]
    specs = [spec if isinstance(spec, dict) else {"path": spec} for spec in specs]
    corpora = [load(DataSpec(**spec), folder=folder) for spec in specs]
    assert [each.ids for each in corpora] == [["flood", "mill"], ["7", "8"], ["1", "2"], ["flood"]]
    for corpus in corpora:
        assert corpus[0].source == ("Rain fell all week. The river rose.",)
        assert corpus[0].references[0] == "The river flooded."
    assert corpora[1][0].systems == {"a": "Rain fell."}
    assert (
        DataSpec(**yaml(find("reference/data", "dataset: abisee").text)["data"]).config == "3.0.0"
    )


@pytest.mark.slow
def test_the_published_metric_is_found_by_name(folder, cli, write_rows, monkeypatch):
    table = tomllib.loads(find("development/plug-ins", "entry-points").text)
    [(group, points)] = table["project"]["entry-points"].items()
    write("site/my_package.py", find("development/plug-ins", "@audit.metric").text)
    write("site/my_package-1.dist-info/METADATA", "Name: my-package\nVersion: 1\n")
    write("site/my_package-1.dist-info/entry_points.txt", f"[{group}]\nmissed = {points['missed']}")
    write_rows([{"candidate": "red fox", "references": ["red fox ran home"]}])
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"), prepend=os.pathsep)
    line = "-m audit score --data data.jsonl --metric missed --json"
    printed = subprocess.check_output([sys.executable, *line.split()])
    assert json.loads(printed)["scores"] == {"missed": 2}


def test_the_listed_column_names_are_recognised():
    section = text_of("reference/data").split("## Columns")[1].split("[names.py]")[0]
    rows = re.findall(r"^\| `(\w+)` \|(.*)", section, re.M)
    assert len(rows) == 6
    for part, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert is_known(name, part), name


def test_the_listed_parameter_names_are_matched():
    pattern = r"^\| (?:The text to score \||One reference|The source as)(.*)"
    rows = re.findall(pattern, text_of("reference/own-metrics"), re.M)
    assert len(rows) == 3
    for length, row in enumerate(rows, start=1):
        for name in re.findall(r"`(\w+)`", row):
            function = eval(f"lambda {'candidate, ' * (length > 1)}{name}: len({name})")
            assert audit.score(function, candidate="a", references=["bb"], source="ccc") == length


def test_the_interface_names_all_that_is_public():
    page = text_of("reference/interface")
    for name in audit.__all__:
        assert getattr(audit, name).__name__ == name
        assert f"`audit.{name}" in page
    for command in app.registered_commands:
        assert f"`audit {command.name}" in page
    for file in (ROOT / "audit").rglob("*.py"):
        for variable in re.findall(r'"(AUDIT_[A-Z_]+)"', file.read_text(encoding="utf-8")):
            assert f"`{variable}`" in page


@pytest.mark.parametrize("page", [page for page in PAGES if "<!-- " in text_of(page)])
def test_the_tables_of_options_are_those_of_the_code(page):
    generator = runpy.run_path(str(DOCS / "generate.py"))
    assert generator["generated"](text_of(page)) == text_of(page), "run docs/generate.py"
    for *_, table in generator["TABLE"].findall(text_of(page)):
        assert not re.findall(r"^.*\| +\|$", table, re.M), "an option lacks its meaning"


@pytest.mark.parametrize("page", PAGES)
def test_a_table_s_rows_are_as_wide_as_its_header(page):
    for table in re.findall(r"(?:^\|.*\n)+", text_of(page), re.M):
        widths = {re.sub(r"`.*?`", "", row).count("|") for row in table.splitlines()}
        assert len(widths) == 1, table


def test_every_plug_in_is_in_the_docs(cli):
    manual = "".join(map(text_of, PAGES))
    names = re.findall(r"^  (?!group )([\w-]+)", cli("list").stdout, re.M)
    assert "markov-bigram" in names
    assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("page", PAGES)
def test_a_page_s_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", text_of(page), flags=re.S)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.M)
            slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
            assert anchor in slugs, f"{file}#{anchor}"
