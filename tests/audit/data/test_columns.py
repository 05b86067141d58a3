import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from ruamel.yaml import YAML

from audit.core.types import Item

LONG = "The river rose all night and the town moved uphill."
OTHER = "A different text stands in this other column."


@pytest.mark.parametrize(
    ("source", "reference"),
    [
        ("article", "highlights"),
        ("Document", "SUMMARY"),
        ("dialogue", "target"),
        ("Source Text", "gold-summary"),
        ("text", "Ground Truth"),
        ("article", "abstract"),
        ("abstract", "tldr"),
        ("src", "tgt"),
    ],
)
def test_usual_names_are_taken_and_reported(source, reference, write, read):
    corpus = read(write("d.jsonl", [{source: LONG, reference: "Floods came."}]))
    assert (corpus[0].source, corpus[0].references) == ((LONG,), ("Floods came.",))
    assert f"'{reference}' as references; '{source}' as source" in corpus.notes[0]


def test_numbered_references_come_in_order_and_may_be_missing(write, read):
    rows = [
        {"text": LONG, "summary2": "b", "summary1": "a", "summary10": None},
        {"text": LONG, "summary10": "j", "summary1": "", "summary3": "c"},
    ]
    assert [item.references for item in read(write("d.jsonl", rows))] == [("a", "b"), ("c", "j")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"article": LONG, "document": OTHER, "summary": "s"}, "'article' or 'document'"),
        ({"article": LONG, "summary": "s", "target": "t"}, "'summary' or 'target'"),
        ({"article": LONG, "the gist": OTHER}, "name for the references"),
        ({"kern": LONG + OTHER, "gist": OTHER}, "name for the references"),
        ({"kern": LONG, "summary": OTHER}, "name for the source"),
        ({"source": LONG, "refrences": [OTHER], "output": "o"}, "Did you mean 'references'?"),
        ({"soruce": LONG, "references": [OTHER], "output": "o"}, "Did you mean 'source'?"),
    ],
)
def test_doubt_is_an_error_whose_fix_works(row, cause, write, read, refusal):
    message = refusal(write("d.jsonl", [row]))
    assert cause in message
    assert all(repr(column) in message for column in row)
    [item] = read("d.jsonl", **YAML(typ="safe").load(re.search("columns: {.*}", message)[0]))
    assert item.references
    assert item.source[0].startswith(LONG)


def test_given_columns(write, read, refusal):
    row = {"n": 5, "body": LONG, "a": "x", "meta": {"gist": "y"}, "bart": "b", "summary": "s"}
    columns = {"id": "N", "source": "body", "references": ["a", "meta.gist"], "systems": ["bart"]}
    corpus = read(write("d.jsonl", [row]), columns=columns)
    assert corpus[0] == Item(
        id="5", source=(LONG,), references=("x", "y"), systems={"bart": "b"}, extra={"summary": "s"}
    )
    assert corpus.columns == {"summary"}
    assert "Did you mean 'body'?" in refusal("d.jsonl", columns={"source": "bdoy"})
    assert "Did you mean 'gist'?" in refusal(
        "d.jsonl", columns=columns | {"references": "meta.gst"}
    )


@pytest.mark.parametrize(
    ("source", "spec", "expected"),
    [
        (
            ["Rain fell.\n", "Dr. Oak left.", "It dried."],
            {},
            ["Rain fell.\nDr. Oak left.\nIt dried."],
        ),
        (["rain fell .", "oak left .", "it dried ."], {}, ["rain fell .\noak left .\nit dried ."]),
        (["Rain fell. It dried."] * 3, {}, ["Rain fell. It dried."] * 3),
        (["One.", "Two.", "Three."], {"source_list": "documents"}, ["One.", "Two.", "Three."]),
        (
            ["Rain fell. Hard.", "It dried."],
            {"source_list": "sentences"},
            ["Rain fell. Hard.\nIt dried."],
        ),
        ([["One.", "Two."], ["Three."]], {}, ["One.\nTwo.", "Three."]),
        (
            [{"role": "user", "content": "Hi."}, {"role": "bot", "content": "Yes?"}],
            {},
            ["Hi.\nYes?"],
        ),
        ("[Applause] Thank you. [Laughter]", {}, ["[Applause] Thank you. [Laughter]"]),
    ],
)
def test_a_list_is_documents_or_sentences(source, spec, expected, write, read):
    [item] = read(write("d.jsonl", [{"source": source, "references": "r"}]), **spec)
    assert list(item.source) == expected


def test_outputs_stand_in_for_references(write, read):
    [item] = read(
        write("d.jsonl", [{"prompt": LONG, "output": "Floods.", "level": 3}]), task="summary"
    )
    assert (item.source, item.references, item.candidate) == ((LONG,), (), "Floods.")
    assert item.extra == {"prompt": LONG, "level": 3}


def test_a_word_like_our_own_names_is_no_slip(write, read):
    corpus = read(write("d.jsonl", [{"output": "o", "resource": LONG, "preferences": LONG}]))
    assert corpus.columns == {"resource", "preferences"}


def test_texts_to_score_are_taken_as_given(write, read):
    name = write("d.jsonl", [{"candidate": "", "references": [" a\r\n\nb ", ""]}])
    assert read(name, need_candidate=True)[0] == Item(
        id="1", candidate="", references=(" a\r\n\nb ", "")
    )
    assert read(name).notes == ["Left out 1 blank reference."]


@pytest.mark.parametrize(("other", "noted"), [("Red.", True), ("['Red.']", False)])
def test_a_list_among_plain_texts_is_reported(other, noted, write, read):
    corpus = read(write("d.tsv", f"references\n{other}\n['red', 'blue']\n"))
    assert corpus[1].references == ("red", "blue")
    assert any("1 value as the list" in note for note in corpus.notes) == noted


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"path": "parts/a1.jsonl"}, ["parts/a1.jsonl"]),
        ({"path": "parts"}, ["parts", "parts/a1.jsonl", "parts/a2.jsonl"]),
        ({"path": "t.source"}, ["t.source", "t.target"]),
        ({"files": {"references": ["t.target"]}}, ["t.target"]),
        ({"path": "texts"}, ["texts", "texts/source/1.txt", "texts/summary/1.txt"]),
    ],
)
def test_the_corpus_lists_what_it_read(spec, expected, write, read, tmp_path):
    for name in ("parts/a1.jsonl", "parts/a2.jsonl"):
        write(name, [{"reference": "r"}])
    for name in ("t.source", "t.target", "texts/source/1.txt", "texts/summary/1.txt"):
        write(name, LONG)
    assert list(read(**spec).files) == [tmp_path / name for name in expected]


def test_a_source_alone_serves_only_where_asked(write, read, refusal):
    name = write("d.jsonl", [{"source": LONG}])
    assert read(name, source_only=True)[0].source == (LONG,)
    assert "references" in refusal(name)


@pytest.mark.parametrize(
    "text",
    [
        "source,systems,ratings\ns,\"{'a': 'x', 'b': None}\",\"{'a': {'fluency': [3, 4]}}\"\n",
        "source,systems.a,ratings.a.fluency,ratings.a.style\ns,x,3.5,\n",
        "source;systems.a;ratings.a.fluency\ns;x;3,5\n",
    ],
)
def test_systems_and_ratings_in_a_table(text, write, read):
    [item] = read(write("d.csv", text))
    assert (item.systems, item.ratings, item.extra) == ({"a": "x"}, {"a": {"fluency": 3.5}}, {})


def test_a_column_of_a_table_is_typed_only_if_every_cell_agrees(write, read):
    text = 'reference,n,zip,ok,list,mixed\nr,1.5,01234,TRUE,"[1, 2]",7\nr,,90210,false,[],seven\n'
    assert [item.extra for item in read(write("d.csv", text))] == [
        {"n": 1.5, "zip": "01234", "ok": True, "list": [1, 2], "mixed": "7"},
        {"n": None, "zip": "90210", "ok": False, "list": [], "mixed": "seven"},
    ]


@pytest.mark.parametrize(
    ("rows", "spec", "ids"),
    [
        ([{}, {}], {}, ["1", "2"]),
        ([{"id": "007"}, {"id": 7}], {}, ["007", "7"]),
        ([{"fname": "a"}, {"fname": "b"}], {}, ["a", "b"]),
        ([{"doc_id": "a"}, {"doc_id": "a"}], {}, ["1", "2"]),
        ([{"id": "a"}, {"id": "a"}], {"columns": {"id": False}}, ["1", "2"]),
        ([{"id": "a"}, {}], {}, ["a", "2"]),
    ],
)
def test_ids(rows, spec, ids, write, read):
    assert read(write("d.jsonl", [row | {"reference": "r"} for row in rows]), **spec).ids == ids


def test_a_corpus_is_a_sequence_that_threads_can_share(write, read):
    name = write("d.jsonl", [{"reference": "r" * n} for n in range(1, 301)])
    with read(name) as corpus, ThreadPoolExecutor(4) as pool:
        sizes = pool.map(lambda n: len(corpus[n].references[0]), range(300))
        assert list(sizes) == list(range(1, 301))
        assert [item.id for item in (corpus[-1], *corpus[1:3])] == ["300", "2", "3"]
        with pytest.raises(IndexError):
            corpus[300]
    assert read(name, limit=2).ids == ["1", "2"]
    assert read(name, limit=2).hash != corpus.hash


def test_the_published_files_load_with_no_mapping(data_dir, real_rows, read):
    papers = read(data_dir / "upstream/scitldr-a-test.jsonl")
    for item, row in zip(papers, real_rows("upstream/scitldr-a-test.jsonl"), strict=True):
        assert (item.id, item.references) == (row["paper_id"], tuple(row["target"]))
        assert [text.split() for text in item.source] == [" ".join(row["source"]).split()]
    talks = read(data_dir / "upstream/dialogsum.test.jsonl")
    for item, row in zip(talks, real_rows("upstream/dialogsum.test.jsonl"), strict=True):
        assert item.source == (row["dialogue"],)
        assert item.references == (row["summary1"], row["summary2"], row["summary3"])


def test_a_sample_is_seeded_and_keeps_its_rows_numbers(write, read):
    name = write("d.jsonl", [{"reference": f"r{n}"} for n in range(1, 101)])
    drawn = read(name, sample=10)
    assert [(f"r{item.id}",) for item in drawn] == [item.references for item in drawn]
    assert drawn.ids == sorted(read(name, sample=10).ids, key=int) != read(name, limit=10).ids
    assert drawn.ids != read(name, sample=10, seed=1).ids
    totals = [
        read(name, **cut).total_rows for cut in ({"sample": 10}, {"limit": 100}, {"limit": 9})
    ]
    assert totals == [100, 100, None]


def test_flags_and_settings_under_usual_names_are_no_texts(write, read):
    others = {"rejected": False, "chosen": True, "input": {"seed": 1}}
    assert (
        read(write("d.jsonl", [{"source": LONG, "reference": OTHER} | others]))[0].extra == others
    )
