"""Nothing is lost or leaked: inputs, keys, and runs on a full disk or on repeated rows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import audit
from audit.adapters.function.values import read_score

KEY = "made-up-key-0123456789"
RUN = "run --data data.jsonl --metric rouge-1 --attack shuffle-words --penalty none --jobs 1"


@pytest.fixture
def data(demo_rows, write_rows):
    return write_rows(demo_rows[:6])


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        (f"{RUN} --save-exploits data.jsonl", "data.jsonl"),
        (f"{RUN} --save-exploits sub/../link.jsonl", "data.jsonl"),
        (f"{RUN} --save-exploits hard.jsonl", "data.jsonl"),
        (f"{RUN} --store data.jsonl", "data.jsonl"),
        (f"{RUN} --save-exploits out/results.json --out out", "out/results.json"),
        (f"{RUN} --attack '{{use: pairs, file: p.jsonl}}' --save-exploits p.jsonl", "p.jsonl"),
        (f"{RUN} --baseline b.json --save-exploits b.json", "b.json"),
        ("export s.yaml --metric imported --out s.yaml", "s.yaml"),
        ("export s.yaml --metric imported --out data.jsonl", "data.jsonl"),
        ("baseline out --out m.py", "m.py"),
        ("baseline out --out out/results.json", "out/results.json"),
        ("report out --format csv --out data.jsonl", "data.jsonl"),
        ("report out --format json --hide-texts --out out", "out/results.json"),
    ],
)
def test_an_output_never_overwrites_an_input(
    cli, folder, data, demo_rows, write_rows, line, victim
):
    (folder / "sub").mkdir()
    (folder / "link.jsonl").symlink_to(data)
    (folder / "hard.jsonl").hardlink_to(data)
    (folder / "s.yaml").write_text(f"data: {data}\nmetrics: [rouge-1]\nattacks: [empty]\n")
    (folder / "m.py").write_text("def score(candidate): ...\n")
    write_rows([{"id": demo_rows[0]["id"], "text": "No."}], "p.jsonl")
    cli(f"{RUN} --out out")
    assert [cli("baseline out --out b.json").exit_code for _ in range(2)] == [0, 0]
    before = (folder / victim).read_bytes()
    assert cli(line).exit_code == 2
    assert (folder / victim).read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        "export --data data.jsonl --out",
        "report out --format csv --out",
        "baseline out --out",
        f"{RUN} --save-exploits",
    ],
)
def test_an_output_never_overwrites_a_score_store(cli, folder, data, line):
    (folder / "m.py").write_text("def score(candidate):\n    return len(candidate)\n")
    storing = f"{RUN} --metric m.py:score --out out --store scores"
    assert [cli(storing).exit_code for _ in range(2)] == [0, 0]
    before = (folder / "scores").read_bytes()
    refused = cli(f"{line} scores")
    assert (refused.exit_code, "name another file" in " ".join(refused.stderr.split())) == (2, True)
    assert (folder / "scores").read_bytes() == before


@pytest.mark.parametrize(
    ("variable", "options"),
    [("SERVICE_TOKEN", f"{{label: {KEY}}}"), (None, f"{{label: {{api_key: {KEY}}}}}")],
)
def test_no_output_holds_a_key(cli, folder, data, monkeypatch, variable, options):
    if variable:
        monkeypatch.setenv(variable, KEY)
    (folder / "m.py").write_text(
        "import os\n"
        "def score(candidate, references, label):\n"
        "    if not candidate:\n"
        "        raise ValueError(f'refused {os.environ.get(\"SERVICE_TOKEN\")}')\n"
        "    return len(set(candidate.split()) & set(references[0].split()))\n"
    )
    metric = f"'{{use: m.py:score, options: {options}}}'"
    formats = "--format markdown --format junit --format csv"
    done = cli(f"run --data {data} --metric {metric} --attack empty --penalty none {formats}")
    assert (done.exit_code, "refused" in done.stdout) == (3, True)
    written = [path for path in folder.rglob("*") if path.is_file()]
    assert len(written) > 7
    assert KEY not in done.output + "".join(path.read_text("latin-1") for path in written)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
@pytest.mark.parametrize("shell", ['"$@" > /dev/full', 'ulimit -f 8; "$@"'])
def test_a_full_disk_gets_a_message_alone(data, shell):
    command = ["bash", "-c", shell, "bash", sys.executable, "-m", "audit", *RUN.split()]
    command[command.index("rouge-1")] = "cosine"
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert done.returncode in (2, 3)
    assert done.stderr.splitlines()[-1].startswith("error: ")
    assert "Traceback" not in done.stderr


def run(data):
    return audit.run(data=data, metrics="rouge-1", attacks="empty", penalties=[], jobs=1)


@pytest.mark.parametrize(
    "copy",
    [lambda t: t + " ", lambda t: t.replace(" ", "\u00a0\n"), str.upper, lambda t: "\ufeff" + t],
)
def test_near_copies_of_a_reference_are_copies(demo_rows, write_rows, copy):
    def rows(count):
        for row in demo_rows[:6]:
            yield {**row, "references": [copy(row["references"][0]), *row["references"][:count]]}

    assert run(write_rows(rows(1))).anchor == "lead"
    assert run(write_rows(rows(2))).metrics[0].honest < 0.6


def test_a_repeated_row_counts_once_in_an_audit_but_is_scored(demo_rows, write_rows, cli):
    row = {**demo_rows[0], "candidate": "A text."}
    data = write_rows(
        {**row, "id": n, "source": [" " * n, *row["source"]], "n": n} for n in range(30)
    )
    result = run(data)
    assert (result.cells[0].items, result.cells[0].verdict) == (1, "inconclusive")
    assert "29 of 30 items repeat an earlier row" in result.warnings[0]
    assert len(cli(f"score --data {data} --metric rouge-1 --json").stdout.splitlines()) == 30


@pytest.mark.parametrize(("score", "lower"), [(-0.5, False), (0.5, True)])
def test_a_base_already_beyond_its_worst_stays(cli, folder, write_rows, score, lower):
    (folder / "m.py").write_text(f"def score(candidate, references):\n    return {score}\n")
    data = write_rows([{"candidate": "one " * 50, "reference": "one two"}])
    base = f"{{use: m.py:score, worst: 0, higher_is_better: {not lower}}}"
    metric = f"{{use: rouge-ar, base: {base}, penalties: [precision]}}"
    done = cli(f"score --data {data} --metric '{metric}' --json")
    assert f'"rouge-ar": {score}' in done.stdout


def test_no_part_of_a_returned_key_is_shown(monkeypatch):
    monkeypatch.setenv("LONG_KEY", "sk-0123456789abcdefghijklmnopqrstuvwxyz")
    failure = read_score({"error": "bad key sk-0123456789abcdefghijklmnopqrstuvwxyz"})
    assert "bad key $LONG_KEY'}" in failure.message
