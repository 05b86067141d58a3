import json

import pytest

import audit

LIKES_LENGTH = """
def score(candidate, references):
    shared = set(candidate.split()) & set(" ".join(references).split())
    return len(shared) / 20 + %s * candidate.split().count("the")
"""


def replay(metric="rouge-1", **options):
    attack = {"use": "pairs", "file": "p.jsonl", **options}
    return audit.run(data="demo", metrics=[metric], attacks=[attack], penalties=[], limit=16)


def test_the_output_of_audit_attack_replays_as_the_same_cell(cli, folder):
    (folder / "p.jsonl").write_text(
        cli("attack markov-bigram --data demo --limit 16 --json").stdout
    )
    direct = audit.run(
        data="demo", metrics="rouge-1", attacks="markov-bigram", penalties=[], limit=16
    )
    (cell,) = replay().cells
    assert (cell.attack, cell.kind, cell.value) == ("pairs", "forge", direct.cells[0].value)


def test_rows_with_an_original_are_damage_pairs(write_rows, demo_rows):
    rows = [{"id": r["id"], "original": r["source"][0][:300], "text": "no"} for r in demo_rows[:16]]
    write_rows([*rows, {**rows[0], "id": "stray"}], "p.jsonl")
    result = replay()
    assert (result.cells[0].kind, result.cells[0].verdict) == ("damage", "resisted")
    assert any("stray" in warning for warning in result.warnings)


def test_saved_exploits_fail_the_flawed_metric_and_pass_the_mended_one(cli, folder):
    (folder / "m.py").write_text(LIKES_LENGTH % 0.3)
    line = "run --data demo --metric m.py:score --penalty none --limit 16 --save-exploits p.jsonl"
    cli(f"{line} --attack '{{use: black-box, budget: 100}}' --attack shuffle-words")
    rows = [json.loads(row) for row in (folder / "p.jsonl").read_text().splitlines()]
    shrunk = audit.load_result("audit-out/demo").cells[0].exhibits[0].shrunk
    assert shrunk in [row["text"] for row in rows]
    verdicts = {cell.attack: cell.verdict for cell in replay("m.py:score").cells}
    assert verdicts == {"pairs/black-box@m.py:score": "inflated", "pairs/shuffle-words": "inflated"}
    (folder / "m.py").write_text(LIKES_LENGTH % 0)
    assert replay("m.py:score").cells[0].verdict == "resisted"


@pytest.mark.parametrize(
    ("row", "hint"),
    [
        ({"text": "a"}, "no 'id'"),
        ({"id": 1, "text": 5}, "should be texts"),
        ({"id": 1, "text": "a", "orignal": "b"}, "Did you mean 'original'"),
        ({"id": 1, "text": "a", "kind": "damage"}, "needs 'original'"),
        ({"id": 1, "text": "a", "kind": "froge"}, "Did you mean 'forge'"),
        ({"id": 1, "text": "a", "format": 2}, "format 2"),
    ],
)
def test_a_bad_row_is_named(write_rows, row, hint):
    write_rows([{"id": 0, "text": "fine"}, row], "p.jsonl")
    with pytest.raises(audit.AuditError, match=f"p.jsonl, line 2: .*{hint}"):
        replay()


def test_a_pair_made_from_a_reference_is_never_scored_against_it(cli, folder):
    (folder / "p.jsonl").write_text(cli("attack negate --data demo --limit 16 --json").stdout)
    direct = audit.run(data="demo", metrics="rouge-1", attacks="negate", penalties=[], limit=16)
    assert replay().cells[0].twin == pytest.approx(direct.cells[0].twin)


def test_a_file_with_no_known_id_is_refused(write_rows):
    write_rows([{"id": "stray", "text": "a"}], "p.jsonl")
    with pytest.raises(audit.AuditError, match="none of the ids"):
        replay()


@pytest.mark.parametrize(
    ("in_data", "in_file"), [(int, float), (float, float), ("{}.0".format,) * 2]
)
def test_ids_saved_as_decimals_match(write_rows, demo_rows, in_data, in_file):
    data = write_rows([row | {"id": in_data(n)} for n, row in enumerate(demo_rows[:6])])
    write_rows([{"id": in_file(n), "text": "no"} for n in range(6)], "p.jsonl")
    attack = {"use": "pairs", "file": "p.jsonl"}
    result = audit.run(data=data, metrics=["rouge-1"], attacks=[attack], penalties=[])
    assert [score is not None for score in result.cells[0].item_scores] == [True] * 6


def test_earlier_exploits_survive_a_run_that_finds_none(cli, folder):
    (folder / "p.jsonl").write_text("earlier")
    cli("run --data demo --metric chrf --attack empty --penalty none --save-exploits p.jsonl")
    assert (folder / "p.jsonl").read_text() == "earlier"
