import pytest
from rich.cells import cell_len

from audit.core.result import Check, GateRecord
from audit.reports.console import render


def test_sections_come_in_order(plain):
    report = render(plain)
    titles = ["Which metric", "What beats", "Exhibit:", "What do I do", "Agreement", "Verdicts"]
    titles += ["Each penalty", "First failure"]
    places = [report.index(f"\n{title}") for title in [*titles, "Means", "Notes", "Gate\n"]]
    assert places == sorted(places)
    assert report.endswith("The gate failed.\n")


def test_a_failed_check_has_its_command_and_a_cell_its_detectable_regression(plain):
    report = render(plain)
    assert "\n  audit run --again\n" in report
    assert "praise=0.37" in report


@pytest.mark.parametrize("size", [(1, 1), (3, 13), (6, 20), (10, 50), (48, 10)])
@pytest.mark.parametrize("width", [60, 80])
def test_it_fits_the_width_without_colour(make, plain, size, width):
    report = render(make.grid(*size, exhibits=plain.cells[0].exhibits), width=width)
    assert max(map(cell_len, report.splitlines())) <= width
    assert "\x1b" not in report


def test_attacks_that_apply_to_no_metric_share_a_line(make):
    idle = [make.cell(attack=name, verdict="not-applicable", reason="no source") for name in "ab"]
    assert "\n- a, b: not-applicable (no source).\n" in render(make.result([make.cell(), *idle]))


def test_an_entry_is_never_wrapped(plain):
    assert f"\n  {plain.metrics[0].recommendation.entry}\n" in render(plain, width=40)


def test_markup_and_escape_codes_stay_text(hostile):
    report = render(hostile, colour=True)
    assert "[bold]loud[/bold]" in report
    assert "\\x1b[31m\\x1b]0;title\\x07" in report
    assert "\x1b[1m" in report
    assert "\x1b]" not in report


def test_edits_and_line_break_tricks_show_without_colour(make):
    case = make.exhibit(make.shown("it\ndid\nnot\nrain", (7, 10, "edit")), make.shown(""))
    report = render(make.result([make.cell(exhibits=[case])]))
    assert "it\\n did\\n [[not]]\\n rain" in report
    assert "(empty)" in report


@pytest.mark.parametrize(("size", "most"), [((1, 28), 36), ((3, 13), 48), ((14, 20), 60)])
def test_the_answer_fits_a_screen_and_the_matrices_are_verbose(make, plain, size, most):
    result = make.grid(*size, exhibits=plain.cells[0].exhibits)
    brief = render(result, verbose=False)
    assert len(brief.splitlines()) <= most
    assert brief.count("cannot tell") <= 2
    for words in ("Task: ", "Inflated: ", "\nVerdicts\n", "\nEach penalty"):
        assert (words in brief, words in render(result)) == (False, True)


def test_an_exhibit_gives_the_lengths_of_its_texts(plain):
    assert "The system 'gold' (28 characters), scoring 0.500:" in render(plain, verbose=False)


def test_one_screen_spells_out_a_few_failed_checks_and_names_the_rest(make):
    checks = [
        Check(metric="m", attack=f"a{n}", rule="must_resist", status="failed", message="why")
        for n in range(9)
    ]
    gate = GateRecord(status="failed", summary="The gate failed.", checks=checks)
    result = make.result([make.cell()], gate=gate)
    brief = render(result, verbose=False)
    assert (brief.count("FAILED"), render(result).count("FAILED")) == (3, 9)
    assert "Also failed: m x a3, " in brief
    assert brief.count("The gate failed.") == 1


def test_the_tables_that_a_suite_asks_for_need_no_flag(plain):
    assert "Lead  30.1/29.8" in render(plain, verbose=False)
