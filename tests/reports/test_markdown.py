from markdown_it import MarkdownIt

from audit.reports.markdown import render


def tokens(result):
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(render(result))
    return [token for block in blocks for token in (block, *(block.children or []))]


def test_hostile_text_adds_no_markup(plain, hostile):
    def structure(result):
        return [token.type for token in tokens(result) if token.type != "text"]

    assert structure(hostile) == structure(plain)


def test_hostile_text_reads_as_written_but_links_and_mentions_nobody(hostile):
    text = "".join(token.content for token in tokens(hostile) if token.type == "text")
    assert '=cmd|"/c calc"!A1 </style></title></svg><script>alert(1)</script>' in text
    assert not any(live in text for live in ("@someone", "https://", "#12"))


def test_a_note_cannot_start_a_block(plain):
    notes = ["12. list", "     code", "- list", "> quote", "# heading", "---"]
    items = [
        t.content for t in tokens(plain.model_copy(update={"notes": notes})) if t.type == "text"
    ]
    assert all(note.strip() in items for note in notes)


def test_contents(plain):
    report = render(plain)
    for words in (
        "**The gate failed.**",
        "| salad | **INFLATED  1.20 \\[1.16, 1.24\\]** | **ERROR** |",
        "| salad | caught | caught |",
        "survives all the suite's penalties on alpha is praise",
        "| clarity | 0.321 ",
        "audit run --again",
        "| Lead | 30.1/29.8 |",
        "strict: unread",
    ):
        assert words in report


def test_500_cells_fit_a_comment(make, plain):
    report = render(make.grid(10, 50, exhibits=plain.cells[0].exhibits))
    assert len(report) < 65_536
    assert "The HTML report has the other" in report
