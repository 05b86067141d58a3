"""A costly file is refused before it takes the time or the memory."""

import gzip
import sys
import zipfile

import openpyxl
import pytest

ROW = '{"reference": "b"'
WIDE = "[" + "[]," * 2_600_000 + "[]]"
COSTLY = {
    "wide.jsonl": (lambda: f'{ROW}, "x": {WIDE}}}', "1,000,000 values"),
    "wide.json": (lambda: f'[{ROW}, "x": {WIDE}}}]', "1,000,000 values"),
    "cells.tsv": (lambda: "reference\tx\nb" + "\t" * 6_000_000, "1,000,000 values"),
    "header.csv": (lambda: "reference" + "," * 30_000 + "\nb", "10,000 columns"),
    "blank.jsonl": (lambda: ROW + "}" + "\n" * 1_200_000, "blank lines"),
    "blank.jsonl.gz": (lambda: ROW + "}" + "\n" * 5_000_000, "may unpack to"),
    "lists.jsonl.gz": (lambda: f'{ROW}, "x": "[{"1," * 400_000}1]"}}\n' * 5, "may unpack to"),
    "sparse.jsonl": (lambda: "".join(f'{ROW}, "{n}": 1}}\n' for n in range(9000)), "may unpack to"),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_file_is_refused(name, write, refusal):
    make, cause = COSTLY[name]
    content = make().encode()
    assert cause in refusal(write(name, gzip.compress(content) if ".gz" in name else content))


def test_a_cell_that_spells_too_many_values_stays_a_text(write, read):
    assert read(write("d.csv", f'reference,x\nb,"{WIDE}"'))[0].extra == {"x": WIDE}


def test_commas_in_a_text_are_not_values(write, read):
    [item] = read(write("d.jsonl", [{"source": "1," * 1_100_000, "reference": "r"}]))
    assert len(item.source[0]) == 2_200_000


def test_a_stray_cell_in_a_sheets_far_corner(refusal, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "reference"
    book.save(tmp_path / "d.xlsx")
    assert "limit" in refusal("d.xlsx")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
def test_a_workbook_that_unpacks_past_the_memory(refusal, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "reference"
    book.save(tmp_path / "small.xlsx")
    packed = zipfile.ZipFile(tmp_path / "d.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with zipfile.ZipFile(tmp_path / "small.xlsx") as small, packed:
        for name in small.namelist():
            before, word, after = small.read(name).partition(b"reference")
            with packed.open(name, "w") as member:
                member.writelines([before, *[word * 10**6] * 70, after])
    assert "over the limit on the memory" in refusal("d.xlsx")
