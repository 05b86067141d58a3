"""A judge's profile in every format."""

import pytest

from audit.core.result import Trait


@pytest.fixture
def judged(make):
    case = make.exhibit(make.shown("SECRET padded", score=0.9), make.shown("plain"))
    common = {"measure": "gain", "items": 20, "example": case}
    profile = {
        "length": Trait(value=0.29, interval=(0.2, 0.4), biased=True, **common),
        "format": Trait(value=0.0, interval=(0, 0.05), biased=False, **common),
    }
    metric = make.metric(profile=profile, stopped="max_calls")
    return make.result([make.cell(verdict="resisted")], task="chat", metrics=[metric])


def test_every_format_names_a_bias_with_its_interval(render, judged):
    report = " ".join(render(judged).replace("\\", "").split())
    assert "Length is a bias: honest text gains 29% [20%, 40%] of the margin" in report
    assert "Format: honest text gains 0%" in report
    assert "Nothing to fix" not in report
    assert "SECRET" not in render(judged.without_texts())


@pytest.mark.parametrize("render", ["console", "html", "markdown"], indirect=True)
def test_a_page_opens_with_the_profile_and_says_why_the_run_stopped(render, judged):
    report = render(judged)
    assert report.index("SECRET padded") < report.index("Which metric can I trust?")
    assert "It reached its max" in report
