import math

import pytest


def text(size, word="rain"):
    return " ".join([word] * size)


@pytest.mark.parametrize(
    ("size", "references", "options", "expected"),
    [
        (0, [10], {}, 1),
        (11, [10, 10], {}, 1),
        (22, [10, 10], {}, 0.5),
        (30, [2, 30], {}, 1),
        (60, [2, 30], {}, 0.5),
        (40, [10], {"slack": 2}, 0.5),
        (22, [10, 0], {}, 0.5),
    ],
)
def test_precision(assess, size, references, options, expected):
    found = assess("precision", text(size), references=map(text, references), **options)
    assert found.factor == pytest.approx(expected)


@pytest.mark.parametrize(
    ("size", "references", "options", "expected"),
    [
        (0, [8], {}, 0),
        (3, [8, 100], {}, math.exp(-1)),
        (6, [8, 100], {}, 1),
        (500, [8], {}, 1),
        (4, [8], {"share": 1}, math.exp(-1)),
    ],
)
def test_brevity(assess, size, references, options, expected):
    found = assess("brevity", text(size), references=map(text, references), **options)
    assert found.factor == pytest.approx(expected)


@pytest.mark.parametrize("joiner", ["-", "\n", "/", "\u200b"])
def test_length_is_in_rouge_tokens(assess, joiner):
    found = assess("precision", joiner.join(["rain"] * 22), references=[text(10)])
    assert found.factor == pytest.approx(0.5)


@pytest.mark.parametrize(("word", "allowed"), [("кошка", 130), ("猫", 138.284), ("बिल्ली", 130)])
def test_other_scripts_are_counted_with_a_margin(assess, word, allowed):
    references = [text(100, word)]
    found = assess("precision", text(200, word), references=references)
    assert found.factor == pytest.approx(allowed / 200, abs=1e-5)
    assert assess("brevity", text(60, word), references=references).factor == 1


def test_precision_marks_the_excess(assess, marked):
    candidate = "One two three, four five."
    found = assess("precision", candidate, references=["a b c"])
    assert marked(candidate, found) == ["four five"]


@pytest.mark.parametrize("penalty", ["precision", "brevity"])
@pytest.mark.parametrize("references", [[], ["", "..."]])
def test_no_references(assess, penalty, references):
    found = assess(penalty, "Rain fell.", references=references)
    assert found.factor == 1
    assert "no reference" in found.notes[0]
