"""Line-aligned files, folders of texts, and DUC's folders."""

import pytest

from audit.core.types import Item

PAIRS = [("Rain fell.", ("Wet.", "Rain.")), ("Sun shone.", ("Dry.", "Sun."))]


def pairs(corpus):
    return [(*item.source, item.references) for item in corpus]


def aligned(write, source, first, second):
    write(source, "Rain fell.\r\nSun shone.\r\n\r\n")
    write(first, "Wet.\nDry.")
    write(second, "Rain.\nSun.\n".encode("utf-16"))


def test_named_aligned_files(write, read):
    aligned(write, "a", "b", "c")
    corpus = read(files={"source": "a", "references": ["b", "c"], "systems": {"bart": "b"}})
    assert pairs(corpus) == PAIRS
    assert (corpus[1].id, corpus[1].systems, corpus[1].extra) == ("2", {"bart": "Dry."}, {})


@pytest.mark.parametrize(
    ("names", "path"),
    [
        (("d/test.source", "d/test.target1", "d/test.target2"), "d"),
        (("d/test.source", "d/test.target1", "d/test.target2"), "d/test.source"),
        (("d/articles.txt", "d/ref0.txt", "d/ref1.txt"), "d"),
        (("d/dev_src.txt", "d/dev_ref.1.txt", "d/dev_ref.2.txt"), "d"),
    ],
)
def test_aligned_files_are_found_by_name(names, path, write, read):
    aligned(write, *names)
    assert pairs(read(path)) == PAIRS


def test_a_split_chooses_among_aligned_files(write, read, refusal):
    for split in ("train", "test"):
        aligned(write, f"d/{split}.source", f"d/{split}.ref1", f"d/{split}.ref2")
    assert "split: test" in refusal("d")
    assert pairs(read("d", split="test")) == PAIRS


@pytest.mark.parametrize("stray", ["\r", "\x0b", "\x0c", "\x85", "\u2028"])
def test_only_a_line_feed_ends_a_record(stray, write, read):
    files = {"candidate": write("a", f"one{stray}two\nthree\n"), "references": write("b", "x\ny\n")}
    assert [item.candidate for item in read(files=files)] == [f"one{stray}two", "three"]


def test_an_empty_line_is_an_empty_candidate(write, read):
    files = {"candidate": write("a", "\nb\n\n"), "references": write("b", "x\ny\nz\n")}
    assert [item.candidate for item in read(files=files, need_candidate=True)] == ["", "b", ""]


def test_unequal_files_fail_with_both_counts(write, refusal):
    files = {"source": write("a.txt", "1\n2\n3\n"), "references": write("b.txt", "1\n2\n")}
    assert "a.txt has 3 lines, b.txt has 2 lines" in refusal(files=files, limit=1)


@pytest.mark.parametrize(
    "layout",
    [
        ("sources/{}.txt", "references/{}.A.txt", "references/{}.B.txt"),
        ("Articles/{}.txt", "Summaries/{}/1.txt", "Summaries/{}/2.txt"),
        ("docs/{}.txt", "ref1/{}.txt", "ref2/{}.txt"),
        ("source/{}_article.txt", "gold/{}_summary1.txt", "gold/{}_summary2.txt"),
        ("{}/source.txt", "{}/summary1.txt", "{}/summary2.txt"),
        ("{}/documents/a.txt", "{}/references/a.txt", "{}/references/b.txt"),
        ("{}.source.txt", "{}.ref1.txt", "{}.ref2.txt"),
    ],
)
def test_folders_of_texts(layout, write, read):
    for name, (source, references) in zip((2, 10), PAIRS, strict=True):
        for pattern, text in zip(layout, (source, *references), strict=True):
            write("d/" + pattern.format(name), text + "\r\n")
    write("d/.DS_Store", b"\0\0")
    write("d/README.txt", "About.")
    corpus = read("d")
    assert (corpus.ids, pairs(corpus)) == (["2", "10"], PAIRS)
    assert corpus.notes[0] == "Left out 1 file: 'README.txt'."


def test_a_text_without_its_partner_is_an_error(write, read, refusal):
    for name in ("source/a", "references/a", "systems/bart/a"):
        write(f"d/{name}.txt", name)
    assert read("d")[0].systems == {"bart": "systems/bart/a"}
    write("d/references/b.txt", "r")
    assert "b.txt: no file in 'source'" in refusal("d")
    write("d/source/b.txt", "s")
    write("d/source/c.txt", "s")
    assert "item 'c': the row has no 'references'" in refusal("d")


def test_a_folder_with_no_known_layout(write, refusal, tmp_path):
    write("d/one.txt", "Rain.")
    (tmp_path / "d/back").symlink_to(tmp_path / "d")
    assert "do not say what each is: 'one.txt'." in refusal("d")


def test_a_folder_of_tables(write, read, refusal):
    for part in (2, 10):
        write(f"d/test-{part}.jsonl", [{"id": part, "reference": "r"}])
    assert read("d").ids == ["2", "10"]
    write("d/train-1.jsonl", [{"reference": "r"}])
    assert "several tables" in refusal("d")
    assert read("d", split="test").ids == ["2", "10"]


ARTICLE = """<DOC>
<DOCNO> X1 </DOCNO>
<HEADLINE>Not the body</HEADLINE>
<TEXT>
<P>Oak &amp; Ash sold
 the mill.</P><P>R&D stays; 3 < 4.</P>
</TEXT>
</DOC>
"""


def test_duc_folders(write, read, refusal):
    write("duc/docs/d30001t/X1", ARTICLE)
    assert "found no DUC summaries" in refusal("duc")
    write("duc/models/D30001.M.100.T.B", "Mill sold. \r\n\r\nResearch stays.\r\n")
    write("duc/models/D30001.M.100.T.A", "A sale.\n")
    write("duc/peers/D30001.M.100.T.A", "A copy.\n")
    write("duc/peers/D30001.M.100.T.65", "Sold.\n")
    write("duc/models/D30001.P.10.T.A.X1", "A headline.\n")
    write("duc/models/D31001.M.100.T.A", "Another task.\n")
    corpus = read("duc")
    assert list(corpus) == [
        Item(
            id="d30001",
            source=("Oak & Ash sold the mill. R&D stays; 3 < 4.",),
            references=("A sale.", "Mill sold.\nResearch stays."),
            systems={"65": "Sold."},
        )
    ]
    assert corpus.notes == ["Left out 1 cluster with summaries but no articles: 'd31001'."]
    write("duc/docs/d30001t/X2", ARTICLE[:80])
    assert "X2: the article has no <TEXT> element, or one is not closed" in refusal("duc")


def test_real_duc_folders_give_the_very_texts_of_the_rows(data_dir, read):
    def texts(corpus):
        return [(item.id, item.source, item.references) for item in corpus]

    assert texts(read(data_dir / "duc2004-raw")) == texts(read(data_dir / "duc2004.jsonl", limit=2))
