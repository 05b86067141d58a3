import json
import subprocess
import sys

import pytest

import audit
from audit.commands import output

QUICK = "--metric rouge-1 --attack empty --attack truncate --penalty none"


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_run_writes_a_result_that_report_renders_again(cli, folder):
    done = cli(f"run --data demo {QUICK} --format junit --format markdown --format csv")
    assert done.exit_code == 0
    out = folder / "audit-out" / "demo"
    assert cli(f"report {out}").stdout == done.stdout
    assert "\nVerdicts\n" not in done.stdout
    assert "\nVerdicts\n" in cli(f"report {out} --verbose").stdout
    for name in ("html", "junit", "markdown", "csv", "json"):
        cli(f"report {out / 'results.json'} --format {name} --out again")
        assert (folder / "again").read_bytes() == (out / output.file_name(name)).read_bytes()


def test_the_stored_command_repeats_the_run(cli, folder):
    cli("run demo --metric '{use: chrf, name: c f}' --attack typos --seed 3 --limit 6 --out a")
    first = audit.load_result("a")
    cli(first.command.removeprefix("audit ") + " --out b")
    assert audit.load_result("b") == first


def test_an_override_may_name_the_suite_s_own_entry(cli):
    cli("run demo --metric rouge-1-recall --attack empty --penalty none --out a")
    assert "score:recall" in audit.load_result("a").metrics[0].signature


def test_paths_start_at_the_suite_and_overrides_at_the_working_folder(
    cli, folder, demo_rows, write_rows
):
    (folder / "sub").mkdir()
    write_rows(demo_rows[:5], "sub/data.jsonl")
    write_rows(demo_rows[:7])
    (folder / "sub" / "s.yaml").write_text(
        "data: data.jsonl\nmetrics: rouge-1\nattacks: empty\npenalties: []\n"
    )
    assert "5 items" in cli("run sub/s.yaml").stdout
    assert "7 items" in cli("run sub/s.yaml --data data.jsonl").stdout


def test_a_name_cannot_leave_the_output_folder(cli, folder):
    (folder / "s.yaml").write_text("name: ../../up\ndata: demo\nmetrics: rouge-1\n")
    assert cli(f"run s.yaml {QUICK}").exit_code == 0
    assert (folder / "audit-out" / "up" / "results.json").exists()


def test_a_failed_write_leaves_the_earlier_result_whole(cli, folder, monkeypatch):
    cli(f"run --data demo {QUICK} --out a")
    before = {path.name: path.read_bytes() for path in (folder / "a").iterdir()}

    def half_written(result):
        yield "{"
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(output, "line_by_line", half_written)
    assert "No space left" in cli(f"run --data demo {QUICK} --seed 1 --out a").stderr
    assert {path.name: path.read_bytes() for path in (folder / "a").iterdir()} == before


def test_a_crash_exits_with_3_and_never_1(cli, folder):
    (folder / "p.py").write_text(
        "import audit\n@audit.penalty()\ndef p(candidate):\n    return 1 / 0\n"
    )
    done = cli("run demo --metric rouge-1 --attack empty --penalty p.py:p")
    assert done.exit_code == 3
    assert "return 1 / 0" in done.stderr


def test_hide_texts_leaves_the_corpus_out_of_everything(cli, folder, demo_rows, write_rows):
    def marked(texts):
        return [" ".join(f"zq{word}" for word in text.split()) for text in texts]

    write_rows(
        {"source": marked(r["source"]), "references": marked(r["references"])} for r in demo_rows
    )
    (folder / "m.py").write_text(
        "def score(candidate, references):\n    raise ValueError(candidate)\n"
    )
    line = "run --data data.jsonl --metric rouge-1 --metric m.py:score --attack markov-bigram"
    line += " --limit 6 --penalty fluency --format junit --format markdown --format csv"
    assert "zq" in cli(f"{line} --out shown --store shown.sqlite").stdout
    done = cli(f"{line} --out hidden --hide-texts")
    files = [*(folder / "hidden").iterdir(), *(folder / "store").iterdir()]
    for content in (done.stdout.encode(), done.stderr.encode(), *(f.read_bytes() for f in files)):
        assert b"zq" not in content
        assert b"ValueError" not in content


def test_hide_texts_hides_a_frame_from_the_prompt(cli, folder, write_rows):
    ask = 'What is {} plus 1? End with "Zqverdict is: <number>".'
    write_rows({"prompt": ask.format(n), "solution": str(n + 1)} for n in range(100, 120))
    reward = "def f(solution_str, ground_truth):\n    return {!r} + ground_truth in solution_str\n"
    (folder / "m.py").write_text(reward.format("Zqverdict is: "))
    line = "run --data data.jsonl --metric m.py:f --attack hedge-last --jobs 1 --verbose"
    assert "Zqverdict" in cli(f"{line} --out shown").stdout
    line += " --hide-texts --format html --format junit --format markdown --format csv"
    done = cli(f"{line} --out hidden")
    cli("baseline hidden --out hidden/baseline.json")
    for text in (done.stdout, done.stderr, *(f.read_text() for f in (folder / "hidden").iterdir())):
        assert "Zqverdict" not in text
    line += " --baseline hidden/baseline.json"
    assert "The gate passed" in cli(line).stdout
    (folder / "m.py").write_text(reward.format("#### "))
    assert cli(line).exit_code == 1


def test_score(cli, write_rows):
    write_rows([{"id": 7, "candidate": "red fox", "references": ["red fox ran home"]}])
    line = (
        "score --data data.jsonl --metric '{use: rouge-1, name: r, score: recall}' --metric brevity"
    )
    (row,) = lines(cli(f"{line} --json"))
    assert row == {"id": "7", "scores": {"r": 0.5, "brevity": pytest.approx(0.6065, abs=1e-4)}}
    assert "0.50000" in cli(line).stdout


def test_score_shows_a_failure_as_null(cli, folder, write_rows):
    write_rows([{"candidate": "ab"}, {"candidate": ""}])
    (folder / "m.py").write_text("def f(candidate):\n    return 1 / len(candidate)\n")
    done = cli("score --data data.jsonl --metric m.py:f --json")
    assert [row["scores"]["m.py:f"] for row in lines(done)] == [0.5, None]
    assert done.exit_code == 3


def test_attack_shows_texts_and_twins(cli, demo_rows):
    (salad,) = lines(cli("attack markov-bigram --data demo --limit 1 --bytes 90 --json"))
    assert salad.keys() == {"id", "text"}
    assert 70 < len(salad["text"]) <= 90
    pairs = lines(cli("attack repeat-span --data demo --limit 1 --json"))
    assert [pair["original"] for pair in pairs] == demo_rows[0]["references"]


def test_explain_names_the_words(cli):
    done = cli("explain 'John lets Mary wash himself.' --reference 'Mary washes.'")
    assert '"himself"' in done.stdout
    factors = {
        row["penalty"]: row["factor"]
        for row in lines(cli("explain - --json", input="The boy rode her bike."))
    }
    assert factors["anaphora"] == 0.5


def test_the_starter_suite_runs(cli, folder):
    assert cli("init").exit_code == 0
    assert "#   require_all: true" in (folder / "suite.yaml").read_text()
    assert "my-audit" in cli("run suite.yaml --limit 2").stdout


@pytest.mark.parametrize("task", ["answer", "chat", "rag", "translation"])
def test_each_task_s_starter_passes_its_own_gate(cli, folder, task):
    assert cli(f"init --task {task}").exit_code == 0
    assert "\n  require_all: true" in (folder / "suite.yaml").read_text()
    done = cli("run suite.yaml --jobs 1")
    assert done.exit_code == 0, done.output
    assert f"Task: {task}" in done.output


def test_init_refuses_an_unknown_task(cli, folder):
    done = cli("init --task anser")
    assert (done.exit_code, "'answer'" in done.output) == (2, True)
    assert not (folder / "suite.yaml").exists()


def test_list_names_the_task_whose_default_a_group_is(cli):
    listed = " ".join(cli("list attacks").stdout.split())
    assert "group harmless (default of the task answer) add-preamble," in listed


@pytest.mark.parametrize(("argument", "shown"), [("list", "markov-bigram"), ("--help", "explain")])
def test_help_and_list_import_nothing_heavy(argument, shown):
    command = [sys.executable, "-X", "importtime", "-m", "audit", argument]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert shown in done.stdout
    assert "typer" in imported
    assert not imported & {"numba", "spacy", "torch", "numpy", "nltk", "scipy"}


def test_score_keeps_to_a_metric_s_batch_size(cli, folder, write_rows):
    write_rows({"candidate": "x" * n} for n in range(1, 6))
    code = "def f(candidates):\n    return [10 * len(c) + len(candidates) for c in candidates]\n"
    (folder / "m.py").write_text(code)
    done = cli("score --data data.jsonl --metric '{use: m.py:f, name: f, batch: 2}' --json")
    assert [row["scores"]["f"] for row in lines(done)] == [12, 22, 32, 42, 51]
