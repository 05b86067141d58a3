import datetime
import gzip

import openpyxl
import pytest
from odf import opendocument, table, text

HEADER = ["id", "source", "reference", "day", "share", "seen"]
ROWS = [
    [7, "Rain fell.\nThe café shut.", 18, datetime.date(2024, 2, 1), 0.1 + 0.2, True],
    [8, 'She said "no".', 2.5, None, 1, False],
]
CLEAN = [
    {"id": 7, "source": ROWS[0][1], "reference": "18", "day": "2024-02-01", "share": 0.3},
    {"id": 8, "source": ROWS[1][1], "reference": "2.5", "day": "", "share": 1},
]
CLEAN = [row | {"seen": cells[-1]} for row, cells in zip(CLEAN, ROWS, strict=True)]
TABLE = [HEADER, *ROWS]


@pytest.fixture
def book(tmp_path):
    def save(hidden=(), **sheets):
        workbook = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for cells in rows:
                sheet.append(cells)
        workbook.save(tmp_path / "d.xlsx")
        return "d.xlsx"

    return save


@pytest.mark.parametrize(
    "sheets",
    [
        {"rows": TABLE},
        {"rows": [["Summary"], ["Made\nin May", 2024], [], HEADER, ROWS[0], [], ROWS[1], [" "]]},
        {"rows": [[], [], *([None, None, *cells] for cells in TABLE)]},
        {"notes": [["Summary"], ["Ask before sharing."]], "rows": TABLE},
        {"old": TABLE[:2], "rows": TABLE, "hidden": ["old"]},
    ],
)
def test_a_sheet_equals_json_lines(sheets, book, write, read):
    corpus, clean = read(book(**sheets)), read(write("d.jsonl", CLEAN))
    assert (list(corpus), corpus.hash) == (list(clean), clean.hash)


def test_of_several_sheets_one_is_chosen(book, read, refusal):
    name = book(train=TABLE[:2], test=TABLE)
    assert "several sheets: 'train', 'test'" in refusal(name)
    assert read(name, split="test", format="xlsx").ids == ["7", "8"]
    assert "Did you mean 'test'?" in refusal(name, split="tset")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([], "the data is empty"), ([[], HEADER, ROWS[0], [9, "s"]], "row 4: the row has no ref")],
)
def test_a_bad_sheet(rows, cause, book, refusal):
    assert cause in refusal(book(rows=rows))


def test_opendocument(read, tmp_path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="rows")
    for cells in (["Export"], [], ["question", "answer"], ["Two and two?", 4]):
        sheet.addElement(row := table.TableRow())
        for value in cells:
            kind = {"valuetype": "float", "value": 4} if value == 4 else {"valuetype": "string"}
            row.addElement(cell := table.TableCell(**kind))
            cell.addElement(text.P(text=str(value)))
    document.spreadsheet.addElement(sheet)
    document.save(tmp_path / "d.ods")
    [item] = read("d.ods")
    assert (item.prompt, item.references) == ((("user", "Two and two?"),), ("4",))


def test_a_lone_column_of_chats_under_a_title(book, read):
    chat = '[{"role": "user", "content": "Hi, you."}, {"role": "assistant", "content": "Hello."}]'
    corpus = read(book(rows=[["Chats of May"], ["messages"], [chat]]))
    assert [item.candidate for item in corpus] == ["Hello."]


def test_a_compressed_workbook_is_named_as_such(book, tmp_path, write, refusal):
    packed = gzip.compress((tmp_path / book(rows=TABLE)).read_bytes())
    assert "Unpack this one" in refusal(write("d.xlsx.gz", packed))
