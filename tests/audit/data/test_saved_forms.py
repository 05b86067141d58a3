"""However a corpus is saved, it loads as the same items."""

import bz2
import csv
import gzip
import io
import json
import lzma

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.core.types import Item
from audit.data import decoding, json_rows, read_json_lines, read_text

ROWS = [
    {
        "id": number,
        "source": f'The café on Müller Street, number {number}, shut; "nobody came".\nZoë’s sad.',
        "references": [f"A café closed, sadly, in week {number}.", "It's shut – for good."],
        "year": 1990 + number,
    }
    for number in (1, 2, 3)
]
ITEMS = [
    Item(
        id=str(row["id"]),
        source=(row["source"],),
        references=tuple(row["references"]),
        extra={"year": row["year"]},
    )
    for row in ROWS
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
COLUMNS = {key: [row[key] for row in ROWS] for key in ROWS[0]}


def table(*, header=tuple(ROWS[0]), cell=json.dumps, row=list, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n", **dialect})
    writer.writerow(header)
    for r in ROWS:
        writer.writerow(row([r["id"], r["source"], cell(r["references"]), r["year"]]))
    return out.getvalue()


CSV = table()
FORMS = {
    "plain.jsonl": LINES,
    "no-last-line-end.jsonl": LINES.rstrip(),
    "blank-lines.jsonl": "\n" + LINES.replace("\n", "\n \n"),
    "crlf.jsonl": LINES.replace("\n", "\r\n"),
    "cr.jsonl": LINES.replace("\n", "\r"),
    "bom.jsonl": LINES.encode("utf-8-sig"),
    "bom-on-each-line.jsonl": b"".join(s.encode("utf-8-sig") for s in LINES.splitlines(True)),
    "utf-16.jsonl": LINES.encode("utf-16"),
    "utf-16-le.jsonl": LINES.encode("utf-16-le"),
    "utf-16-be.jsonl": LINES.encode("utf-16-be"),
    "utf-32.jsonl": LINES.encode("utf-32"),
    "windows.jsonl": LINES.encode("cp1252"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "packed.jsonl.bz2": bz2.compress(LINES.encode()),
    "packed.jsonl.xz": lzma.compress(LINES.encode()),
    "packed-unnamed.jsonl": gzip.compress(LINES.encode()),
    "unpacked.jsonl.gz": LINES,
    "UPPER.JSONL": LINES,
    "lines.json": LINES,
    "lines.txt": LINES,
    "lines": LINES,
    "list.jsonl": json.dumps(ROWS, indent=2),
    "indented.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "key-case.jsonl": LINES.replace('"source"', '" Source"', 1).replace('"id"', '"ID"'),
    "float-ids.jsonl": [row | {"id": float(row["id"])} for row in ROWS],
    "list-as-text.jsonl": [row | {"references": str(row["references"])} for row in ROWS],
    "list.json": json.dumps(ROWS),
    "last-comma.json": json.dumps(ROWS)[:-1] + ",\n]\n",
    "wrapped.json": json.dumps({"version": 1, "data": ROWS, "licence": "none"}),
    "any-wrapper.json": json.dumps({"version": 1, "stories": ROWS}),
    "by-id.json": json.dumps({r["id"]: {k: r[k] for k in r if k != "id"} for r in ROWS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({key: dict(enumerate(values)) for key, values in COLUMNS.items()}),
    "pandas-split.json": json.dumps(
        {"columns": list(COLUMNS), "index": [0, 1, 2], "data": [list(r.values()) for r in ROWS]}
    ),
    "plain.csv": CSV,
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "bom.csv": CSV.encode("utf-8-sig"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "doubled-cr.csv": table(lineterminator="\r\r\n"),
    "old-mac.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons.csv": table(delimiter=";"),
    "bars.csv": table(delimiter="|"),
    "sep-line.csv": "sep=;\n" + table(delimiter=";"),
    "unicode-text.txt": table(delimiter="\t").encode("utf-16"),
    "tabs.tsv": table(delimiter="\t"),
    "title.csv": 'Summary\nThe "dev" set, exported in May,,\n,,,\n' + CSV,
    "blank-rows.csv": table(lineterminator="\n,,,\n\n"),
    "headers.csv": table(header=(" ID ", "SOURCE ", "References", "year")),
    "float-ids.csv": table(row=lambda cells: [float(cells[0]), *cells[1:]]),
    "python-list.csv": table(cell=str),
    "numpy-list.csv": table(cell=lambda texts: "[" + "\n ".join(map(repr, texts)) + "]"),
    "index.csv": table(header=("", *COLUMNS), row=lambda cells: [cells[0] - 1, *cells]),
    "trailing-comma.csv": table(row=lambda cells: [*cells, ""]),
    "repeated-header.csv": CSV.replace("\n3,", "\nid,source,references,year\n3,"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_items_and_hash(name, write, read):
    corpus = read(write(name, FORMS[name]))
    assert list(corpus) == ITEMS
    assert corpus.hash == read(write("clean.jsonl", LINES)).hash
    assert corpus.label == name


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("windows.csv", "read it as Windows-125"),
        ("utf-16-le.jsonl", "read it as utf-16-le"),
        ("semicolons.csv", "semicolons between"),
        ("title.csv", "is line 4"),
        ("index.csv", "Column 1 of index.csv has no name"),
        ("wrapped.json", "under 'data'"),
        ("list-as-text.jsonl", "Read 3 values as the list"),
    ],
)
def test_a_guess_is_reported(name, note, write, read):
    [only] = read(write(name, FORMS[name])).notes
    assert note in only


@pytest.mark.parametrize("name", ["plain.jsonl", "plain.csv", "list.json", "bom.csv", "tabs.tsv"])
def test_a_clean_file_needs_no_note(name, write, read):
    assert read(write(name, FORMS[name])).notes == []


@pytest.mark.parametrize("name", ["list.json", "wrapped.json", "indented.jsonl", "lines.json"])
def test_large_json_is_streamed(name, write, read, monkeypatch):
    monkeypatch.setattr(decoding, "_CHUNK", 64)
    monkeypatch.setattr(json_rows, "MAX_ROW", 450)
    monkeypatch.delattr(json_rows, "_document_rows")
    assert list(read(write(name, FORMS[name]))) == ITEMS


@pytest.mark.parametrize(("limit", "odd"), [(10**6, "NaN"), (10**6, "-Infinity"), (150, "null")])
def test_numbers_in_json(limit, odd, write, read, monkeypatch):
    monkeypatch.setattr(decoding, "_CHUNK", 64)
    monkeypatch.setattr(json_rows, "MAX_ROW", limit)
    row = f'{{"reference": "r", "x": [{2**70}, 0.1, {odd}]}}'
    assert read(write("d.json", f"[{','.join([row] * 4)}]"))[3].extra == {"x": [2**70, 0.1, None]}


def test_a_late_windows_byte_is_found(write, read):
    text = "source,reference\n" + "x" * 2_000_000 + ",short\nlast,the café\n"
    corpus = read(write("late.csv", text.encode("cp1252")))
    assert (len(corpus[0].source[0]), corpus[1].references) == (2_000_000, ("the café",))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Кошка спит дома, а собака гуляет во дворе."),
        ("mac_roman", "The café isn’t open, and Zoë doesn’t mind."),
        ("cp1250", "Właściciel sprzedał małą łódź i wyjechał."),
        ("shift_jis", "猫は家で寝ていて、犬は庭で遊んでいます。"),
    ],
)
def test_another_code_page_is_detected_and_named(encoding, text, write, read):
    name = write("d.csv", f'source,reference\nplain,text\n"{text}",x\n'.encode(encoding))
    assert read(name)[1].source == (text,)
    assert "is not UTF-8; read it as" in read(name).notes[0]
    assert read(name, encoding=encoding)[1].source == (text,)


def test_quotation_marks_in_an_unquoted_tsv_are_text(write, read):
    text = 'source\treference\n"Go now, he said\tone\nand she said "no"\t"Two" it is\n'
    assert [(i.source[0], i.references[0]) for i in read(write("d.tsv", text))] == [
        ('"Go now, he said', "one"),
        ('and she said "no"', '"Two" it is'),
    ]


def test_unusual_names_below_a_title_are_listed(write, refusal):
    name = write("d.csv", "Export\nCreated,May\n\nkern,gist\nRain fell all day.,It was very wet.\n")
    assert "The columns are 'kern', 'gist'." in refusal(name)


def test_unmarked_utf_16_in_another_script(write, read):
    name = write("d.csv", f"source,reference\n{'猫が寝る' * 99},猫\n".encode("utf-16-le"))
    assert read(name)[0].references == ("猫",)


def test_spaces_after_commas(write, read):
    [item] = read(write("d.csv", 'id, source, reference\n7, "rain, then sun", mixed\n'))
    assert item == Item(id="7", source=("rain, then sun",), references=("mixed",))


def test_a_split_of_a_json_file(write, read, refusal):
    name = write("d.json", json.dumps({"train": ROWS[:1], "test": ROWS[1:]}))
    assert "split: 'test'" in refusal(name)
    assert read(name, split="test").ids == ["2", "3"]
    assert "Did you mean 'test'?" in refusal(name, split="tset")


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\r[{\ufeff\x1a"), min_size=1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_survives_a_table(write, read, pairs, delimiter):
    pairs = [(f"{a} " + "word " * 30, f"{b}.") for a, b in pairs]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("source", "reference"), *pairs])
    corpus = read(write("d.csv", out.getvalue().encode("utf-8-sig")))
    assert [(item.source[0], item.references[0]) for item in corpus] == pairs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_small_files_are_decoded_alike(encoding, write, tmp_path):
    text = "We met at the café on the corner."
    path = tmp_path / write("f", f'{{"a": "{text}"}}\r\n\r\n{{"a": 2}}\r\n'.encode(encoding))
    assert read_text(path) == f'{{"a": "{text}"}}\n\n{{"a": 2}}\n'
    assert list(read_json_lines(path)) == [(1, {"a": text}), (3, {"a": 2})]
