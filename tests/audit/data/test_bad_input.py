"""Bad data gets one message with its place and cause."""

import contextlib
import gzip
import json
import os
import pickle
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from audit.core.errors import AuditError
from audit.data import decoding, json_rows
from audit.data.spec import DataSpec

GOOD = '{"id": "a", "source": "Rain fell.", "references": ["Rain."]}\n'
RATED = GOOD + '{"references": "r", "systems": {"bart": "x"}, "ratings": %s}'
PACKED = gzip.compress((GOOD * 500).encode())
BAD = {
    "empty.jsonl": ("", ": the data is empty"),
    "blank.csv": ("\n \n", ": the data is empty"),
    "header.csv": ("source,reference\n", ": the data is empty"),
    "none.json": ("[]", ": the data is empty"),
    "none-wrapped.json": ('{"data": []}', ": the data is empty"),
    "broken.jsonl": (GOOD + "\n{broken\n", ", line 3: not valid JSON"),
    "broken-first.jsonl": (GOOD[:-2] + "\n" + GOOD, ", line 1: not valid JSON"),
    "broken.json": (f"[\n{GOOD},\n{{broken}}]", ", line 4: not valid JSON"),
    "cut.json": (f"[{GOOD}", "at column 1, but the file ends"),
    "list.jsonl": (GOOD + "[1]", ", line 2: a row must be an object"),
    "texts.json": ('["a", "b"]', ": row 1: a row must be an object"),
    "shape.json": ('{"candidate": ["a", "b"], "references": [["a"]]}', "has 2, 'references' has 1"),
    "twice.jsonl": ('{"reference": "a", "reference": "b"}', "'reference' appears twice"),
    "twins.jsonl": ('{"summary": "a", "Summary": "b"}', "name the same column"),
    "same-id.jsonl": (GOOD * 2, ", line 2: the id 'a' is already used by line 1"),
    "no-reference.jsonl": (GOOD + '{"source": "s", "references": []}', ", line 2: the row has no"),
    "slip.jsonl": (GOOD + '{"source": "s", "refrences": ["r"]}', "Did you mean 'references'?"),
    "mapping.jsonl": (GOOD + '{"source": {"a": 1}, "references": "r"}', ", line 2: 'source' must"),
    "number.jsonl": (
        GOOD + '{"source": 5, "references": "r"}',
        ", line 2: 'source' must hold text",
    ),
    "truth.jsonl": (GOOD + '{"references": [true]}', ", line 2: 'references' must hold text"),
    "systems.jsonl": (GOOD + '{"systems": ["a"]}', ", line 2: 'systems' must be a mapping"),
    "candidates.jsonl": ('{"candidate": ["a", "b"], "id": 1}', "a list of 2 values"),
    "nan.jsonl": (RATED % '{"bart": {"fluency": NaN}}', ", line 2: the 'fluency' rating of 'bart'"),
    "huge.jsonl": (RATED % ('{"bart": 1%s}' % ("0" * 400)), "is not a finite number"),
    "word.jsonl": (RATED % '{"bart": {"fluency": "good"}}', "is not a finite number"),
    "stranger.jsonl": (RATED % '{"brat": {"fluency": 1}}', "Did you mean 'bart'?"),
    "digits.jsonl": (GOOD + '{"id": %s}' % ("9" * 5000), ", line 2: not valid JSON"),
    "surrogate.jsonl": (GOOD + '{"references": ["\\ud83d"]}', ", line 2: a text holds \\ud83d"),
    "surrogate-key.jsonl": ('{"reference": "r", "\\ud83d": null}', ", line 1: a column's name"),
    "deep.jsonl": (GOOD + '{"x": ' + "[" * 100_000, ", line 2: the JSON is nested too deeply"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "nested.jsonl": ('{"reference": "r", "x": %s}' % ("[" * 60 + "]" * 60), "than 50 levels"),
    "wide.csv": ('source,reference\n"a\nb",c\nd, e,f\n', ", line 4: the row has 3 cells, but the"),
    "narrow.csv": ("source,reference\na\nb,c\n", ", line 2: the row has 1 cell"),
    "open.csv": ('source,reference\na,b\n"c,d\ne,f\n', ", line 3: a quotation mark opens"),
    "stray.csv": ('source,reference\n"a" b,c\n', ", line 2: a quoted cell in this row has a stray"),
    "twice.csv": ("source,summary,summary\na,b,c\n", ", line 1: the header has 'summary' 2 times"),
    "quotes.csv": (
        "source,reference\na,['it's here']\n",
        ", line 2: 'reference' looks like a list",
    ),
    "half.jsonl": (GOOD.encode("utf-16") + b"\x00", ", line 2: the text is not valid utf-16"),
    "junk.jsonl": (random.Random(0).randbytes(5000), ": this is binary data"),
    "zeros.csv": (bytes(5000), ": this is binary data"),
    "pickle.pkl": (pickle.dumps([{"source": 1}, 2, 3]), ": this is binary data"),
    "cut.jsonl.gz": (PACKED[:-20], ": the compressed file is cut short"),
    "damaged.jsonl.gz": (PACKED[:20] + bytes(30) + PACKED[50:], "cut short or damaged"),
    "book.xlsx": (b"PK\x03\x04rest", "not a readable workbook"),
    "page.csv": ("<!DOCTYPE html><html>", "a web page"),
    "pointer.jsonl": ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "prose.txt": ("Rain fell all day.\nThen it stopped.\n", "cannot tell this file's format"),
}


@pytest.mark.parametrize("name", BAD)
def test_the_message_names_the_file_and_the_cause(name, write, refusal):
    content, expected = BAD[name]
    message = refusal(write(name, content))
    assert name in message
    assert expected in message
    assert message.isprintable()


@pytest.mark.parametrize(
    ("column", "limit"), [("source", 20), ("reference", 1), ("candidate", 1), ("systems.a", 1)]
)
def test_limits_count_bytes(column, limit, write, read, refusal):
    def save(text):
        row = {"references": "r", column: text} if column == "source" else {column: text}
        return write("d.jsonl", json.dumps(row, ensure_ascii=False))

    assert len(read(save("é" * (limit * 500_000)))) == 1
    message = refusal(save("é" * (limit * 500_000) + "."))
    assert "line 1" in message
    assert f"over the limit of {limit} MB" in message


@pytest.mark.parametrize("name", ["d.jsonl.gz", "d.json.gz"])
def test_an_endless_row_is_refused_before_it_fills_the_memory(name, write, refusal, monkeypatch):
    for module in (decoding, json_rows):
        monkeypatch.setattr(module, "MAX_ROW", 10**6)
    assert "over the limit" in refusal(write(name, gzip.compress(b'{"a": "' + b"x" * 5 * 10**6)))


def test_a_file_that_cannot_be_had(write, refusal, tmp_path):
    write("dev.jsonl", GOOD)
    assert "no such file. Did you mean 'dev.jsonl'?" in refusal("dve.jsonl")
    assert "Did you mean 'dialogsum'?" in refusal("dialogsun")
    assert "no such file" in refusal("dev.jsonl/inside")
    assert "no such file" in refusal("~nobody-at-all/d.jsonl")
    assert "cannot read the file" in refusal("n" * 5000)
    (tmp_path / "loop").symlink_to("loop")
    assert "cannot read the file" in refusal("loop")
    os.mkfifo(tmp_path / "pipe")
    assert "a pipe" in refusal("pipe")
    (tmp_path / "folder").mkdir()
    assert "the folder has no files" in refusal("folder")


def test_scoring_needs_every_candidate(write, refusal):
    assert "name for the candidate" in refusal(write("d.jsonl", GOOD), need_candidate=True)
    name = write("d.jsonl", [{"candidate": "c"}, {"references": ["r"]}])
    assert "line 2: the row has no 'candidate'" in refusal(name, need_candidate=True)


def test_a_cell_never_runs(write, read, tmp_path):
    cell = f"[open({str(tmp_path / 'ran')!r}).close()]"
    [item] = read(write("d.tsv", f"reference\tother\n{cell}\t{cell}\n"))
    assert (item.references, item.extra) == ((cell,), {"other": cell})


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"path": "a", "dataset": "b"},
        {"path": "a", "config": "b"},
        {"path": "a", "encoding": "rot13"},
        {"path": "a", "delimiter": ";;"},
        {"path": "a", "columns": {"refs": "b"}},
    ],
)
def test_a_bad_spec(spec):
    with pytest.raises(ValidationError):
        DataSpec(**spec)


KEYS = st.sampled_from(
    ["id", "source", "references", "candidate", "systems", "ratings", "data", "role", "text", "x"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("a [']{}\ud800", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
SHARED_FOLDER = settings(
    max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@SHARED_FOLDER
@given(st.lists(st.dictionaries(KEYS, VALUES, min_size=1, max_size=4), min_size=1, max_size=2))
def test_any_rows_all_load_or_are_refused(write, read, rows):
    with contextlib.suppress(AuditError):
        assert len(read(write("d.jsonl", rows))) == len(rows)


@SHARED_FOLDER
@given(
    st.sampled_from([n for n in BAD if len(BAD[n][0]) < 200]),
    st.integers(0, 80),
    st.binary(max_size=3),
)
def test_any_damage_loads_or_is_refused(write, read, name, at, patch):
    content = BAD[name][0] if isinstance(BAD[name][0], bytes) else BAD[name][0].encode()
    with contextlib.suppress(AuditError):
        assert len(read(write(name, content[:at] + patch + content[at + 1 :]))) > 0
