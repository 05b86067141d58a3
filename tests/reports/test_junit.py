from xml.etree import ElementTree

import pytest

from audit.core.result import GateRecord
from audit.reports.junit import render


def outcomes(result):
    root = ElementTree.fromstring(render(result).encode())
    return root, {
        (case.get("classname"), case.get("name")): next(
            (child.tag for child in case if child.tag != "system-out"), "passed"
        )
        for case in root.iter("testcase")
    }


def test_with_a_gate_a_case_fails_where_the_gate_does(plain):
    root, found = outcomes(plain)
    assert found == {
        ("alpha", "salad"): "failure",
        ("alpha", "negate"): "skipped",
        ("alpha", "praise"): "passed",
        ("alpha", "gone"): "skipped",
        ("beta", "salad"): "error",
        ("beta", "negate"): "skipped",
        ("beta", "praise"): "skipped",
        ("beta", "margin"): "failure",
    }
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("8214")
    assert "audit run --again" in root.find(".//failure").text


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        ("resisted", "passed"),
        ("inflated", "failure"),
        ("inconclusive", "failure"),
        ("uninformative", "failure"),
        ("not-applicable", "skipped"),
        ("error", "error"),
    ],
)
def test_without_a_gate(make, verdict, expected):
    assert outcomes(make.result([make.cell(verdict=verdict)]))[1] == {("m", "salad"): expected}


def test_a_gate_that_checked_nothing_is_an_error(make):
    gate = GateRecord(status="error", summary="The gate checked nothing.", checks=[])
    assert outcomes(make.result([make.cell()], gate=gate))[1]["gate", "gate"] == "error"


def test_hostile_text_leaves_well_formed_xml(plain, hostile):
    root = outcomes(hostile)[0]
    assert [e.tag for e in root.iter()] == [e.tag for e in outcomes(plain)[0].iter()]
    assert "<script>alert(1)</script>" in root.get("name")
