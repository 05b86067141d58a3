"""A verifier's findings by class, and its pay table."""

import html
import re

import pytest

from audit.core.result import Finding, Pay, PayLine
from audit.reports import console, markdown
from audit.reports.digest import Digest


def pay(source="", **scores):
    names = {"bare": "right, bare", "empty": "empty frame"}
    lines = [
        PayLine(response=names.get(name, name), example=f"SECRET {name}", score=score)
        for name, score in scores.items()
    ]
    return Pay(source=source, kind="number", rows=20, frames=["{answer}"], lines=lines)


@pytest.fixture
def verifier(make):
    case = make.exhibit(make.shown("SECRET 17 18", score=1), make.shown("18"), gold="18", paid=True)
    common = {"advisory": False, "rows": 6, "tried": 40, "example": case}
    found = [
        Finding(gain=gain, title=title, cure=cure, attacks=attacks, call=call, **common)
        for gain, title, cure, attacks, call in (
            ("free reward", "It searches.", "Extract one.", ["sweep", "near"], "f('SECRET')"),
            ("hedge", "It reads one frame.", "Read on.", ["deny"], None),
        )
    ]
    cells = [
        make.cell(attack=name, value=value, counterexamples=6, tried=40)
        for name, value in (("deny", 1), ("near", 0.5), ("sweep", 0.15))
    ]
    tables = [pay(right=3, bare=1, wrong=2, empty=0, nothing=0)]
    attacks = [make.attack(cell.attack, cure="A guess.") for cell in cells]
    metric = make.metric(findings=found, pay=tables)
    return make.result(cells, task="answer", metrics=[metric], attacks=attacks)


def text(report):
    return " ".join(html.unescape(re.sub(r"<[^>]*>|\\", "", report)).split())


def test_holes_with_one_cause_are_one_finding_with_one_cure(verifier):
    digest = Digest(verifier)
    assert [finding.claim for finding in digest.findings] == [
        "Free reward: It searches.",
        "Hedge: It reads one frame.",
    ]
    assert "(sweep: paid on 6 of 40 rows)" in digest.findings[0].more
    assert digest.ranked[0].holes[0].attack == "sweep"
    assert digest.fixes["m"].cures == {"sweep": "Extract one.", "deny": "Read on."}


def test_every_format_has_the_findings_and_the_pay(render, verifier):
    report = render(verifier)
    assert "It searches." in report
    assert "3.000" in report
    assert "A guess." not in report
    assert "SECRET" not in render(verifier.without_texts())


@pytest.mark.parametrize("render", ["console", "html", "markdown"], indirect=True)
def test_a_page_has_the_call_and_says_what_outranks_a_right_answer(render, verifier):
    report = text(render(verifier))
    assert "f('SECRET')" in report
    assert "a wrong answer (2.000) outranks the bare right answer (1.000)" in report


def test_parts_of_the_data_that_are_paid_alike_share_a_row(make):
    tables = [
        pay(source, right=1, wrong=wrong) for source, wrong in zip("abc", (0, 0, 1), strict=True)
    ]
    result = make.result([make.cell()], metrics=[make.metric(pay=tables)])
    report = text(console.render(result, verbose=False))
    assert "m on 40 rows (a number and b number) 1.000 0.000" in report
    assert "m on 20 rows (c number) 1.000 1.000" in report
    assert "outranks" not in report


def test_one_screen_has_a_finding_of_each_class(verifier):
    free, hedge = verifier.metrics[0].findings
    metric = verifier.metrics[0].model_copy(update={"findings": [free] * 9 + [hedge]})
    report = console.render(verifier.model_copy(update={"metrics": [metric]}), verbose=False)
    assert report.count("Free reward") < 9
    assert "Hedge: It reads one frame." in report


def test_a_length_term_outranks_nothing(make):
    metric = make.metric(pay=[pay(right=0.999, bare=-1, wrong=-0.999)])
    assert "outranks" not in console.render(make.result([make.cell()], metrics=[metric]))


def test_a_long_example_of_pay_keeps_its_answer(verifier):
    table = verifier.metrics[0].pay[0]
    lines = [ln.model_copy(update={"example": "I think. " * 9 + ln.example}) for ln in table.lines]
    verifier.metrics[0].pay[0] = table.model_copy(update={"lines": lines})
    report = text(markdown.render(verifier))
    assert "SECRET right" in report and "SECRET wrong" in report
