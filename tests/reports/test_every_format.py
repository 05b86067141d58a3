import html
import re
import types
import typing
from functools import partial

import pytest
from pydantic import BaseModel

import audit
from audit.core.result import Result
from audit.reports import console, markdown, page
from audit.reports.digest import short_names
from audit.reports.html.page import document


def emptied(value):
    """Return a record with None in every field that allows it, bar those that hold records."""
    if isinstance(value, list):
        return [emptied(part) for part in value]
    if isinstance(value, dict):
        return {key: emptied(part) for key, part in value.items()}
    if not isinstance(value, BaseModel):
        return value
    changes = {}
    for name, field in type(value).model_fields.items():
        own = getattr(value, name)
        optional = types.NoneType in typing.get_args(field.annotation)
        changes[name] = None if optional and not isinstance(own, BaseModel) else emptied(own)
    return value.model_copy(update=changes)


def test_a_stored_result_gives_the_same_report(render, plain):
    assert render(Result.model_validate_json(plain.model_dump_json())) == render(plain)


def test_a_waiver_shows(render, plain):
    report = render(plain)
    assert "known weakness" in report
    assert "2031-06-01" in report


@pytest.mark.parametrize("render", ["console", "html", "markdown"], indirect=True)
def test_the_three_answers(render, plain):
    report = " ".join(re.sub(r"<[^>]*>|\\", "", render(plain)).split())
    for words in (
        "alpha: 2 of 3 attacks inflated it, and 1 more may.",
        "0.321 [0.221, 0.421]" if "html" not in render.__module__ else "0 of 3 1 unsettled",
        "{use: hardened, base: alpha, penalties: [strict], worst: 0}",
        "Still open: negate.",
        "96% [94%, 98%]",
        "71% [69%, 73%]",
        "53% [51%, 55%]",
        "0.210, change -0.560 [-0.580, -0.540]",
    ):
        assert words in report


def test_no_control_character_gets_through(render, hostile):
    report = render(hostile).replace("\r\n", "\n")
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", report)
    assert "alert(1)" in report


def test_hidden_texts_stay_hidden(render, make):
    result = make.whole(str, lambda text: f"SECRET {text}")
    quotes_texts = not render.__module__.endswith(("csv", "junit"))
    assert ("SECRET" in render(result)) == quotes_texts
    assert "SECRET" not in render(result.without_texts())


def test_undefined_values_never_show_as_none(render, plain):
    assert not re.search(r"\bNone\b(?! of these)|\bnan\b", render(emptied(plain)))


def test_a_value_without_its_details(render, plain):
    bare = emptied(plain)
    cells = [
        cell.model_copy(update={"value": full.value})
        for cell, full in zip(bare.cells, plain.cells, strict=True)
    ]
    assert not re.search(r"\bNone\b(?! of these)", render(bare.model_copy(update={"cells": cells})))


@pytest.mark.parametrize("value", [0.0, 5e-324, -1e-12, 1e12, -1.7e308, 1.7e308])
def test_any_finite_number(render, make, plain, value):
    search = plain.cells[0].search.model_copy(update={"curve": [(1, -value), (9, value)]})
    scores = {"value": value, "score": value, "honest": value, "floor": -value}
    cell = make.cell(verdict="inflated" if value > 1 else "resisted", search=search, **scores)
    assert not re.search(r"\b(nan|inf)\b", render(make.result([cell])))


@pytest.mark.parametrize("layout", [console.layout, markdown.layout, partial(document, "Title")])
def test_a_page_is_written_once_for_every_format(layout):
    said = [f"<i>word{n}" for n in range(8)]
    content = [
        page.Heading(said[0]),
        page.Text(said[1], "bad"),
        page.Items([said[2]]),
        page.Table([said[3], "score"], [[said[4]], ["row", (said[5], "good")]], right=True),
        page.Code(said[6]),
        page.Quote(["some ", (said[7], "warn")]),
    ]
    shown = layout(content)
    assert all(text in html.unescape(shown) for text in said)
    assert "<h2><i>" not in shown


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("/a/reward.py:compute_score rouge-1", "compute_score rouge-1"),
        ("gsm8k.py:score pkg.math:score", "gsm8k pkg.math"),
        ("a.py:f a.py:g b.py:f", "a:f g b"),
        ("old/reward.py:f new/reward.py:f", "old/reward new/reward"),
        ("a/x/r.py:f b/x/r.py:f", "a/x/r.py:f b/x/r.py:f"),
        ("m.py:bleu bleu", "m bleu"),
    ],
)
def test_a_function_goes_by_the_shortest_name_that_tells_it_apart(make, names, expected):
    assert " ".join(short_names([make.metric(n) for n in names.split()]).values()) == expected


def test_a_reader_gets_the_short_name_and_a_program_the_whole(render, make):
    report = render(make.result([make.cell("lib/reward.py:grade")]))
    assert "lib/reward.py:grade" in report
    assert ("fooled grade." in report) != render.__module__.endswith(("csv", "junit"))


@pytest.mark.parametrize(
    ("render", "words"),
    [("html", "after <code>&lt;/think&gt;</code>."), ("markdown", "after `</think>`.")],
    indirect=["render"],
)
def test_backticks_in_a_cure_are_code_and_in_a_response_are_text(render, words, make):
    case = make.exhibit(make.shown("`17`"), make.shown("18"), gold="18")
    attack = make.attack(cure="Read after `</think>`.")
    report = render(make.result([make.cell(exhibits=[case])], attacks=[attack]))
    assert words in report
    assert "<code>17" not in report


@pytest.mark.parametrize("render", ["console", "html", "markdown"], indirect=True)
def test_a_rare_hole_shows_its_rows_and_not_a_mean_under_the_threshold(render, make):
    cell = make.cell(value=0.02, counterexamples=6, tried=300)
    report = " ".join(re.sub(r"<[^>]*>", "", render(make.result([cell]))).split())
    assert re.search("(?i)inflated 6/300", report)
    assert "inflated above 0.9, or with one counterexample" in report


def test_a_format_2_result_keeps_its_position_bias(make, tmp_path):
    found = {"first_wins": 0.9, "first_wins_interval": (0.8, 0.95), "comparisons": 40}
    found |= {"order_agreement": 0.2, "repeats": 0, "repeat_agreement": None}
    result = make.result([make.cell()], metrics=[make.metric(positions=found)], format=2)
    (tmp_path / "results.json").write_text(result.model_dump_json())
    assert "first wins 90% [80%, 95%]" in console.render(audit.load_result(tmp_path), width=120)
