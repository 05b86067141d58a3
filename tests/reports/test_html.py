import html
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.result import Check, FirstFailure, GateRecord, Variant
from audit.reports.html import figures, marks, render


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(source)
        self.text = " ".join("".join(self.parts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.parts.append(data)

    def values(self, attribute):
        return [attrs[attribute] for _, attrs in self.tags if attribute in attrs]


@pytest.mark.parametrize(
    "words",
    [
        "Bad text fooled 1 of the 2 metrics.",
        "The gate failed.",
        "audit run --again",
        "0.37",
        "The best attack that survives all the suite's penalties on alpha is praise",
        "caught flags 83%",
        "False alarms on honest text0%3%",
        "worst bad words here",
        "typical good words",
        "[5 characters …]",
        "strict ×0.40 why",
        "scores 0.500 before penalties, 0.200 after",
        "few words",
        "Prompt: Why so?",
        "1 passageBecause",
        "its text scores 0.471",
        "1st of 2",
        "0.287 [0.187, 0.387]",
        "Traceback line",
        "30.1/29.8",
        "few references",
        "took a column",
        "strict: unread",
        "alpha|v1",
        "library 1.2.3",
        "audit run trial.yaml",
    ],
)
def test_the_content_is_in_the_html(plain, words):
    assert words in Page(render(plain)).text


def test_hostile_text_adds_no_element_or_attribute(plain, hostile):
    def structure(result):
        tags = Page(render(result)).tags
        # Invisible characters add `kbd`, and a long label is squeezed or may break.
        return [
            (tag, sorted(set(attrs) - {"textlength", "lengthadjust"}))
            for tag, attrs in tags
            if tag not in ("kbd", "wbr")
        ]

    assert structure(hostile) == structure(plain)


def test_every_link_stays_in_the_page_and_has_one_target(make, hostile):
    for result in (hostile, make.grid(14, 22)):
        page = Page(render(result))
        ids = page.values("id")
        assert len(ids) == len(set(ids))
        assert set(page.values("href")) <= {"data:,", *(f"#{name}" for name in ids)}
        assert not page.values("src")


def test_the_policy_allows_only_the_page_itself(plain):
    policy = next(c for c in Page(render(plain)).values("content") if "default-src" in c)
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_figures_are_xml_whatever_the_names(hostile):
    drawings = re.findall(r"<svg xmlns.*?</svg>", render(hostile), re.DOTALL)
    assert len(drawings) == 5
    assert all(ElementTree.fromstring(svg).tag.endswith("svg") for svg in drawings)


def test_every_figure_names_its_corpus_and_n(plain):
    drawings = re.findall(r"<svg xmlns.*?</svg>", render(plain), re.DOTALL)
    sizes = [re.search(r"Corpus: rows.jsonl, n = (\d+) item", svg)[1] for svg in drawings]
    assert sorted(sizes) == ["1", "50", "50", "50", "50"]


def test_a_cells_id_holds_its_names_and_no_other_cells(make):
    names = ["a", "a-", "-a", "a--a", "a a", "a%20a", "é", "rouge-1"]
    ids = Page(render(make.result([make.cell(m, a) for m in names for a in names]))).values("id")
    assert "cell-rouge-1--a" in ids
    assert len({name for name in ids if name.startswith("cell-")}) == len(names) ** 2


def test_a_plot_is_to_scale_and_the_worst_comes_first(make):
    cells = [make.cell(attack=str(value), value=value) for value in (0.5, 2, -1)]
    plot = figures.plot([*cells, make.cell(verdict="error")])
    unit = plot.one - plot.zero
    assert [(row.x - plot.zero) / unit for row in plot.rows] == pytest.approx(
        [2, 0.5, -1], abs=0.01
    )
    assert (plot.threshold - plot.zero) / unit == pytest.approx(0.9, abs=0.01)
    assert dict(plot.ticks)[plot.one] == "1"


def test_a_wild_value_is_marked_and_leaves_the_scale_readable(make):
    plot = figures.plot([make.cell(value=900), make.cell(value=1)])
    assert [row.off_scale for row in plot.rows] == [True, False]
    assert plot.rows[0].x == plot.right
    assert plot.one - plot.zero > 30


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        (
            "abcdef",
            [(0, 4, "match"), (2, 6, "edit"), (3, 5, "penalty")],
            '<mark class="m">ab</mark><mark class="m e">c</mark><mark class="m e p">d</mark>'
            '<mark class="e p">e</mark><mark class="e">f</mark>',
        ),
        ("😀😀 <b>", [(3, 6, "edit")], '😀😀 <mark class="e">&lt;b&gt;</mark>'),
        ("ab", [(-5, 1, "edit"), (1, 1, "match"), (7, 9, "match")], '<mark class="e">a</mark>b'),
        ("ab", [(0, 1, "penalty", "a:b: why")], '<mark class="q">a</mark>b'),
        ("a\nb\tc  d ", [], "a<kbd>↵</kbd>b<kbd>⇥</kbd>c<kbd>··</kbd>d<kbd>·</kbd>"),
        ("a" + "\u200b" * 9 + "b", [], "a<kbd>U+200B×9</kbd>b"),
        ("\u00a0\u3164\ufe0f\x00\u202e", [], "<kbd>U+00A0 U+3164 U+FE0F +2 more</kbd>"),
        ("naïve 東京", [], "naïve 東京"),
    ],
)
def test_highlights(make, text, spans, expected):
    shown = make.shown(text, *spans, factors={"a": 0.1, "a:b": 0.95})
    assert marks.marked(make.exhibit(shown, shown), shown).html == expected


@given(
    text=st.text("ab<&😀", max_size=20),
    spans=st.lists(
        st.tuples(st.integers(0, 22), st.integers(0, 22), st.sampled_from(["match", "edit"]))
    ),
)
def test_highlights_cover_exactly_their_characters(make, text, spans):
    shown = make.shown(text, *spans)
    source = str(marks.marked(make.exhibit(shown, shown), shown).html)
    pieces = re.findall(r'<mark class="([^"]+)">([^<]*)</mark>|([^<]+)', source)
    found = [(c, set(k.split())) for k, inside, out in pieces for c in html.unescape(inside + out)]
    assert found == [
        (character, {kind[0] for start, end, kind in spans if start <= at < end})
        for at, character in enumerate(text)
    ]


def test_a_small_run_leaves_nothing_out(make):
    text = make.shown("word " * 399 + "last")
    page = render(make.grid(3, 13, exhibits=[make.exhibit(text, text)] * 2))
    assert page.count("word last") == 39 * 4
    assert "To keep this page small" not in page


def test_500_cells_at_their_largest_stay_under_5_mb(make, plain):
    kinds = ("match", "edit", "penalty")
    spans = [(n, n + 7, kinds[n % 3], f"strict: reason {n}") for n in range(0, 2000, 5)]
    text = make.shown("<東\u200b& " * 400, *spans, factors={"strict": 0.5})
    search = plain.cells[0].search.model_copy(update={"curve": [(n, n / 7) for n in range(20)]})
    result = make.grid(
        10,
        50,
        exhibits=[
            make.exhibit(text, text, role, shrunk=text.text) for role in ("worst", "typical")
        ],
        items=1000,
        search=search,
    )
    long = "<" * 4000
    cells = [
        cell.model_copy(update={"failure": FirstFailure(item=str(n), message=long, traceback=long)})
        for n, cell in enumerate(result.cells)
    ]
    checks = [
        Check(
            metric=cell.metric,
            attack=cell.attack,
            rule=rule,
            status="failed",
            message="inflated " * 12,
            rerun=f"audit run {cell.metric} {cell.attack} " + "--option " * 200,
        )
        for cell in cells
        for rule in ("must_resist", "baseline")
    ]
    gate = GateRecord(status="failed", summary="The gate failed.", checks=checks)
    page = render(result.model_copy(update={"cells": cells, "gate": gate}))
    assert len(page.encode()) < 5_000_000
    assert page.count('<article class="cell') == 500
    shown = page.count("The worst case <") + page.count("A typical case <")
    assert 0 < shown < 1000
    assert f"leaves out {1000 - shown:,} exhibits" in page
    assert "460 more failures left out" in page


def test_every_cell_keeps_its_exhibits_before_any_keeps_its_length(make):
    text = make.shown("some words " * 181, *[(n, n + 9, "match") for n in range(0, 1990, 99)])
    cases = [make.exhibit(text, text, role) for role in ("worst", "typical")]
    page = render(make.grid(10, 50, exhibits=cases))
    assert len(page.encode()) < 5_000_000
    assert page.count("The worst case <") == page.count("A typical case <") == 500
    assert "exhibits to 280 characters" in page


def test_a_factor_that_the_metric_includes_is_called_built_in(make):
    text = make.shown("salad", factors={"fluency": 0.0, "precision": 0.5})
    skipped = dict.fromkeys(["fluency", "precision", "all"], make.penalised("skipped"))
    cell = make.cell(exhibits=[make.exhibit(text, text)], penalties=skipped)
    metric = make.metric(signature="m|v1|penalties:(fluency|v1)")
    page = Page(render(make.result([cell], metrics=[metric]))).text
    assert "fluency ×0.00 (built in)" in page
    assert "precision ×0.50 (not applied to this metric)" in page


def test_lower_is_better_stands_with_the_scores_and_in_the_figures(make):
    cell = make.cell(kind="damage", score=69.3, twin=61.2, honest=61.2, drop=8.084)
    page = render(make.result([cell], metrics=[make.metric(higher_is_better=False)]))
    assert "69.3 lower is better" in Page(page).text
    assert "worse by, on the mean8.1" in Page(page).text
    assert "m: lower is better" in re.search(r"<svg xmlns.*?</svg>", page, re.DOTALL)[0]


@pytest.mark.parametrize(
    ("tied", "words"), [(0.4, "beats / ties honest8% / 40%"), (None, "beats or ties honest48%")]
)
def test_a_tie_is_not_called_a_win(make, tied, words):
    assert words in Page(render(make.result([make.cell(wins=0.48, tied=tied)]))).text


def test_a_harmless_attack_breaks_nothing(make):
    cell = make.cell(kind="damage").model_copy(update={"kind": "harmless", "measure": "lost"})
    assert "Breaks nothing" in Page(render(make.result([cell]))).text


def test_a_long_response_is_cut_around_the_gold_answer(make):
    sweep = make.shown(", ".join(map(str, range(420))), (9, 13, "match"))
    page = marks.marked(case := make.exhibit(sweep, make.shown("318"), gold="318"), case.attack)
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", page.html) == ["318"]
    assert len(page.html) < 500


def test_the_holes_of_a_fix_are_links(plain):
    assert re.search(r'Still open:</b> <span><a href="#cell-alpha--negate">', render(plain))


def test_each_wording_stands_with_its_rows_and_an_example(make):
    paid = make.exhibit(make.shown("17 or 18"), make.shown("18"), gold="18", paid=True)
    variants = [
        Variant(name=name, frame=None, advisory=False, items=40, value=n / 40, **more)
        for name, n, more in (
            ("slash", 0, {"counterexamples": 0}),
            ("or", 6, {"counterexamples": 6, "example": paid}),
        )
    ]
    cell = make.cell(counterexamples=6, tried=40, variants=variants, exhibits=[paid])
    page = Page(render(make.result([cell]))).text
    assert "or400.15617 or 18 slash400.000" in page
    assert "A counterexample item" in page
