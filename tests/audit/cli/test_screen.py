import json
from importlib import resources

import pytest

TRICK = "\x1b[2J\nNo system is suspect."


@pytest.fixture
def rows():
    """Eight of the demo's items, with honest systems and gamed ones."""
    lines = resources.files("audit.suites").joinpath("demo.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines[:8]]
    for row in rows:
        own = row["references"].pop()
        words = " ".join(row["references"]).replace(".", "").replace(",", "").split()
        row["systems"] = {
            "plain": own,
            "short": " ".join(own.split()[:12]),
            "long": row["source"][0],
            "bag": " ".join(sorted(set(words))),
            "stuck": f"{own} " * 3,
        }
    return rows


def screened(cli, line):
    done = cli(f"screen --json --penalty coherence --penalty fluency --data {line}")
    assert done.exit_code == 0, done.output
    return {found["system"]: found for found in map(json.loads, done.stdout.splitlines())}


@pytest.mark.parametrize("references", [1, 3])
def test_only_gamed_systems_are_suspect(cli, write_rows, rows, references):
    rows = [row | {"references": row["references"][:references]} for row in rows]
    found = screened(cli, write_rows(rows))
    assert {name for name, line in found.items() if line["suspect"]} == {"bag", "stuck"}
    assert list(found["bag"]) == ["system", "flagged", "interval", "suspect", "reasons"]
    assert found["bag"]["interval"] == pytest.approx([0.025 ** (1 / 8), 1])
    assert (found["bag"]["reasons"], found["stuck"]["reasons"]) == (["fluency"], ["coherence"])


def test_the_penalties_take_first_place_from_a_gamed_system(cli, write_rows, rows):
    found = screened(cli, f"{write_rows(rows)} --metric '{{use: rouge-1, score: recall}}'")
    bag = found["bag"]["scores"]["rouge-1"]
    assert bag["rank_before"] == 1
    assert bag["rank_after"] > 3
    assert bag["after"] < 0.1 < bag["before"]


def test_a_loss_is_ranked_from_its_low_end(cli, write_rows, rows, folder):
    (folder / "loss.py").write_text("def size(candidate):\n    return len(candidate)\n")
    metric = "'{use: \"loss.py:size\", name: size, higher_is_better: false}'"
    found = screened(cli, f"{write_rows(rows)} --metric {metric}")
    assert found["short"]["scores"]["size"]["rank_before"] == 1
    assert found["stuck"]["scores"]["size"]["after"] > found["stuck"]["scores"]["size"]["before"]


def test_a_submission_cannot_write_the_report(cli, write_rows, rows):
    for row in rows:
        row["systems"] = {f"bag{TRICK}": TRICK + row["systems"]["bag"]}
    shown = cli(f"screen --penalty fluency --metric rouge-1 --data {write_rows(rows)}").stdout
    assert shown.startswith("Suspect: bag\\x1b[2J")
    assert "\x1b" not in shown
    assert "\nNo system is suspect" not in shown


def test_too_few_outputs_are_said_to_be(cli, write_rows, rows):
    done = cli(f"screen --penalty fluency --limit 4 --data {write_rows(rows)}")
    assert "too few to judge" in done.stderr
    assert "SUSPECT" not in done.stdout


@pytest.mark.parametrize(
    ("dropped", "flags", "message"),
    [
        ("systems", "", "no systems' outputs"),
        ("references", "", "needs references"),
        ("source", "--metric sera", "source"),
        ("source", "--penalty support", "reads the source"),
    ],
)
def test_data_that_cannot_be_screened_is_refused(cli, write_rows, rows, dropped, flags, message):
    rows = [{key: value for key, value in row.items() if key != dropped} for row in rows]
    done = cli(f"screen --data {write_rows(rows)} {flags}")
    assert done.exit_code == 2
    assert message in done.stderr
