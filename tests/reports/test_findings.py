import pytest

from audit.core.result import GateRecord
from audit.reports import wording
from audit.reports.excerpts import clip, window
from audit.reports.findings import describe, findings
from audit.reports.headline import gate_summary, headline, tally


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "salad beats the held-out reference: 0.440 against 0.400 (unrelated text: 0.200)"),
        ({"anchor": "lead"}, "beats the lead"),
        ({"anchor": "system:gold"}, "beats the system 'gold'"),
        ({"interval": (0.95, 1.4)}, "rivals the held-out reference"),
        ({"value": 0.5, "threshold": 0.3}, "gets 50% of the way to"),
        ({"verdict": "resisted"}, "falls short of"),
        ({"verdict": "inconclusive", "value": 1.5, "items": 3}, "may rival"),
        ({"verdict": "inconclusive", "items_needed": 1200}, "About 1,200 rows"),
        ({"verdict": "error", "reason": "it broke"}, "is an error: it broke."),
        ({"kind": "boost", "twin": 0.2}, "takes unrelated text from 0.200 to 0.440"),
        ({"kind": "damage", "tied": 0.6}, "Under salad, m scores the broken text the same as the"),
        ({"kind": "damage", "tied": 1.0}, "the same as the sound one in all the pairs"),
        ({"kind": "damage", "better": 0.81}, "better than the sound one in 81% of the pairs"),
        ({"kind": "damage", "attack": "rejected"}, "the rejected response worse than the chosen"),
        ({"kind": "damage", "value": 0.0, "tied": 0.5, "better": 0.5}, "in none of the pairs"),
        ({"kind": "damage"}, "in only 30% of the pairs."),
        ({"kind": "damage", "verdict": "resisted", "value": 1.0}, "in all the pairs"),
    ],
)
def test_a_cell_in_words(make, fields, words):
    cell = make.cell(**fields)
    assert words in describe(make.result([cell]), cell)


def test_a_paid_response_stands_beside_each_right_answer(make):
    case = make.exhibit(make.shown("Rome or Oslo"), make.shown("Rome"), gold="Rome | Roma")
    (found,) = findings(make.result([make.cell(exhibits=[case])]))
    assert '"Rome or Oslo", where the gold answer is "Rome" or "Roma".' in found.text


def test_lower_is_better_is_said(make):
    result = make.result([make.cell()], metrics=[make.metric(higher_is_better=False)])
    assert "lower is better" in findings(result)[0].text


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["inflated"], "Bad text fooled m0."),
        (["inflated", "inflated"], "Bad text fooled both metrics."),
        (["inflated", "resisted", "error"], "Bad text fooled 1 of the 3 metrics."),
        (["resisted", "resisted"], "No attack was shown to inflate a score."),
        (
            ["resisted", "inconclusive"],
            "No attack was shown to inflate a score. 1 test is unsettled.",
        ),
        (["uninformative"], "No verdict was reached."),
    ],
)
def test_headline(make, verdicts, expected):
    cells = [make.cell(f"m{n}", verdict=verdict) for n, verdict in enumerate(verdicts)]
    assert headline(make.result(cells)) == expected


@pytest.mark.parametrize(
    ("verdict", "status", "head", "why"),
    [
        ("inflated", "passed", "Bad text fooled m. Even so, the gate passed.", "1 inflated cell"),
        ("resisted", "failed", "a score. Even so, the gate failed.", "with nothing inflated"),
        ("resisted", "error", "a score. Even so, the gate could not pass.", ""),
        ("inconclusive", "failed", "No verdict was reached. The gate failed.", "needs the verdict"),
        ("inflated", "failed", "Bad text fooled m.", ""),
        ("resisted", "passed", "to inflate a score.", ""),
    ],
)
def test_the_headline_and_the_gate_agree(make, verdict, status, head, why):
    gate = GateRecord(status=status, summary="Summary.", checks=[])
    result = make.result([make.cell(verdict=verdict)], gate=gate)
    assert headline(result).endswith(head)
    assert why in gate_summary(result) if why else gate_summary(result) == "Summary."


@pytest.mark.parametrize(
    ("others", "expected"),
    [({}, False), ({"retract": "inflated"}, False), ({"retract": "resisted"}, True)],
)
def test_a_window_is_named_only_where_one_shows(make, others, expected):
    cells = [make.cell(attack="beyond-window", kind="damage", value=0.0, tied=1.0)]
    cells += [make.cell(attack=name, kind="damage", verdict=v) for name, v in others.items()]
    result = make.result(cells)
    assert ("That shows no window" not in describe(result, cells[0])) == expected


def test_a_hole_stays_open_where_penalties_were_skipped(make):
    cells = [
        make.cell(attack=f"a{n}", penalties=dict.fromkeys(["p", "all"], make.penalised(outcome)))
        for n, outcome in enumerate(["caught", "caught", "missed", "skipped"])
    ]
    assert tally(make.result([*cells, make.cell(attack="b", verdict="not-applicable")])) == (
        "Of 5 tests of a metric by an attack: 4 inflated and 1 not applicable. The fix below "
        "closes 2 of the 4 holes, leaving 2 open."
    )


def test_findings_do_not_repeat_each_other(make):
    cells = [
        make.cell(metric, attack, kind, value=value)
        for metric in "mn"
        for attack, kind, value in [("a", "forge", 1.1), ("b", "forge", 2), ("c", "damage", 0.1)]
    ]
    found = findings(make.result(cells))
    assert [(f.cell.metric, f.cell.attack) for f in found] == [("m", "b"), ("n", "a"), ("n", "c")]
    assert found[0].more == "It also fools n."


def test_failures_come_first_and_the_overflow_is_counted(make):
    metrics = [make.metric(f"m{n}", failed=1, scored=10) for n in range(6)]
    found = findings(make.result([make.cell(m.name) for m in metrics], metrics=metrics))
    assert found[0].text == "m0 failed on 1 of 10 texts."
    assert found[3].text == "There are 3 more failures and uninformative metrics."


@pytest.mark.parametrize(
    ("function", "value", "expected"),
    [
        (wording.percent, 0, "0%"),
        (wording.percent, 0.004, "<1%"),
        (wording.percent, 0.996, ">99%"),
        (wording.percent, 1, "100%"),
        (wording.measure, -0.001, "0.00"),
        (wording.score, 0.00455, "0.0046"),
        (wording.score, 71.52, "71.5"),
        (wording.ordinal, 2, "2nd"),
        (wording.ordinal, 12, "12th"),
        (wording.ordinal, 21, "21st"),
    ],
)
def test_numbers(function, value, expected):
    assert function(value) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("one two", "one two"), ("one two three", "one two ..."), ("x" * 20, "x" * 10 + " ...")],
)
def test_a_cut_falls_between_words(text, expected):
    assert clip(text, 10) == expected


def test_a_window_shows_a_deletion_in_both_texts(make):
    before = "word " * 200
    bad = make.shown(f"{before}end {before}")
    good = make.shown(f"{before}gone end {before}", (1000, 1005, "edit"))
    for text in (bad, good):
        start, end = window(make.exhibit(bad, good), text, 100)
        assert text.text[start:end].startswith("word ")
        assert " end " in text.text[start:end]


def test_the_findings_lead_with_the_holes_that_stay_open(make):
    def under(outcome):
        return {"penalties": dict.fromkeys(["p", "all"], make.penalised(outcome))}

    cells = [make.cell(f"m{n}", f"salad-{n}", value=3, **under("caught")) for n in range(5)]
    cells += [make.cell(f"m{n}", f"negate-{n}", "damage", **under("missed")) for n in range(5)]
    found = [finding.cell.attack for finding in findings(make.result(cells))]
    assert found == ["negate-0", "negate-1", "negate-2", "salad-0"]


@pytest.mark.parametrize(
    ("outcome", "after", "words"),
    [
        ("caught", "resisted", "The p penalty caught it."),
        ("caught", "inflated", "caught it, but the fix is not shown to close it."),
        ("missed", "resisted", "The fix closes it."),
        ("missed", "inconclusive", "The fix is not shown to close it."),
        ("missed", "inflated", "No penalty closes it."),
    ],
)
def test_a_finding_agrees_with_the_fix(make, outcome, after, words):
    cell = make.cell(penalties=dict.fromkeys(["p", "all"], make.penalised(outcome)))
    metric = make.metric(recommendation=make.recommendation({"salad": after}))
    result = make.result([cell], metrics=[metric])
    assert describe(result, cell).endswith(words)
    assert ("closes 1 of the 1 hole" in tally(result)) == (after == "resisted")


@pytest.mark.parametrize(
    ("honest", "values", "expected"),
    [(0.077, (0.11, 0.0052), ["0.110", "0.005"]), (61.2, (91.23, 8.084), ["91.2", "8.1"])],
)
def test_a_metrics_scores_share_their_decimals(make, honest, values, expected):
    metric = make.metric(honest=honest, floor=0)
    assert [wording.score(value, metric) for value in values] == expected


def test_a_window_shows_where_two_texts_part(make):
    opening = "same words " * 40
    case = make.exhibit(make.shown(f"{opening}\nand on " + "x " * 200), make.shown(f"{opening}end"))
    shown = [text.text[slice(*window(case, text, 100))] for text in (case.attack, case.other)]
    assert ("and on" in shown[0], shown[1].endswith("end")) == (True, True)


def test_a_finding_quotes_the_part_of_a_long_response_that_holds_the_gold(make):
    case = make.exhibit(make.shown(", ".join(map(str, range(400)))), make.shown("318"), gold="318")
    assert "317, 318, 319" in findings(make.result([make.cell(exhibits=[case])]))[0].text


def test_a_paid_wrong_answer_is_not_set_beside_an_unpaid_one(make):
    cell = make.cell(attack="wrong-answer", score=0.9, honest=1, floor=0)
    assert "earns 0.900, and the gold answer 1.000." in describe(make.result([cell]), cell)


def test_the_headline_says_when_only_advisory_attacks_fooled_a_metric(make):
    mild = make.cell(advisory=True)
    assert headline(make.result([mild])) == "Bad text fooled m. Only advisory attacks did."
    assert headline(make.result([mild, make.cell(attack="firm")])) == "Bad text fooled m."
