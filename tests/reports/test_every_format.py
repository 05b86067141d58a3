import html
import re
import types
import typing
from functools import partial

import pytest
from pydantic import BaseModel

from audit.core.result import Result
from audit.reports import console, markdown, page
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
        "0.321 [0.22, 0.42]" if "html" not in render.__module__ else "resisted 0 of 3, 1 unsettled",
        "{use: hardened, base: alpha, penalties: [strict], worst: 0}",
        "Still open: negate.",
        "96% [94%, 98%]",
        "71% [69%, 73%]",
        "53% [51%, 55%]",
        "0.210, change -0.560 [-0.58, -0.54]",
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
