"""Paired attacks say what they changed, and exhibits mark just that."""

import inspect
import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import audit
from audit.core.types import Frame, NotApplicable, Pair
from audit.plugins import declaration, registry

STORY = (
    "Mary Hall hired David Stone in 1998. She owns 12 large boats, and he sails them to France. "
    "The boats are old. Then Spain bought the harbour from Italy."
)
SOURCE = (f"{STORY} In 2004, Peter Walsh sold 30 nets in Norway.",)
PROMPT = 'How many dollars did he pay for the "boats"?'
BUILT_IN = {name: registry.load("attacks", name) for name in registry.points("attacks")}
PAIRED = [
    name
    for name, function in BUILT_IN.items()
    if declaration(function).kind in ("damage", "harmless")
    and "gold" not in declaration(function).inputs
    and name not in ("pairs", "respell-number", "change-notation")
]
PIECES = [*STORY.split(), ".", ",", '"', "\n", "\n\n", " ", "18", "港", "口", "เรือ", "नाव", "ß"]


def pair_of(name, honest, seed=0):
    inputs = {"honest": honest, "source": SOURCE, "rng": Random(seed), "prompt": PROMPT}
    inputs |= {
        "frame": Frame(),
        "frames": (Frame(),),
        "language": "en",
        "rejected": "Nobody knows.",
        "window": 40,
    }
    named = inspect.signature(BUILT_IN[name]).parameters
    try:
        return BUILT_IN[name](**{key: value for key, value in inputs.items() if key in named})
    except NotApplicable:
        return None


def cut(text, spans):
    """Return the parts of a text outside the spans, and those inside them."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    parts = [text[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    return parts[::2], parts[1::2]


def check(pair):
    same, old = cut(pair.sound, pair.sound_spans)
    kept, new = cut(pair.broken, pair.broken_spans)
    assert same == kept
    assert all(one != other for one, other in zip(old, new, strict=True))


@pytest.mark.parametrize("name", PAIRED)
def test_twins_differ_inside_their_spans_and_nowhere_else(name):
    texts = (STORY, STORY.upper(), STORY.lower().replace(".", " .") + "\n", "18")
    pairs = [pair for text in texts for seed in range(3) if (pair := pair_of(name, text, seed))]
    assert pairs
    for pair in pairs:
        check(pair)


@given(words=st.lists(st.sampled_from(PIECES), max_size=15), gap=st.sampled_from([" ", ""]))
def test_so_they_do_for_any_text(words, gap):
    for name in PAIRED:
        if pair := pair_of(name, gap.join(words)):
            check(pair)


@pytest.mark.parametrize(
    ("name", "honest", "sound", "broken"),
    [
        ("truncate", "We sold the red boat to Ann.", [" to Ann"], [""]),
        ("shuffle-words", "Stop. We sold boats here.", ["We sold boats here."], None),
        ("swap-adjacent", "We sold boats here.", ["sold", "boats"], ["boats", "sold"]),
        ("shuffle-sentences", "Ann came. She left.", ["Ann came.", "She left."], None),
        ("typos", "It is a boat to me.", ["boat"], ["baot"]),
        ("negate", "The boats are old.", [" indeed"], [" not"]),
        ("repeat-span", "It is.\n", [""], [" It is. It is. It is."]),
        ("change-digits", "We sold 120 boats.", ["120"], None),
        ("add-stop", "We sold boats", [""], ["."]),
        ("change-case", "5 km to Oslo", ["to", "Oslo"], ["TO", "OSLO"]),
    ],
)
def test_what_is_marked(name, honest, sound, broken):
    pair = pair_of(name, honest)
    assert cut(pair.sound, pair.sound_spans)[1] == sound
    assert broken in (None, cut(pair.broken, pair.broken_spans)[1])


@pytest.mark.parametrize("spans", [[(2, 1)], [(0, 4)], [(-1, 2)], (0, 1), [(0.0, 1.0)]])
def test_a_span_outside_its_text_is_refused(spans):
    with pytest.raises(ValueError, match="broken_spans holds"):
        Pair(sound="a cat", broken="cat", broken_spans=spans)


OWN = '''
import audit

@audit.attack(kind="damage", breaks={"content"})
def silent(honest):
    """It gives no spans."""
    return audit.Pair(sound=honest, broken=honest.replace("old", "new"))

@audit.attack(kind="damage", breaks={"content"})
def far(honest):
    """Its edit comes after more text than an exhibit shows."""
    text = "So. " * 900 + honest
    spans = [(len(text), len(text) + 7)]
    return audit.Pair(sound=f"{text} It was.", broken=f"{text} It is.", broken_spans=spans)
'''


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    """By attack, the marked parts of an exhibit's text and of its twin."""
    folder = tmp_path_factory.mktemp("marks")
    (folder / "own.py").write_text(OWN)
    texts = ("Boat {} is old. It leaks.", "Boat {} was old. It leaks.")
    rows = [{"references": [text.format(n) for text in texts], "source": STORY} for n in range(12)]
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    attacks = [{"use": f"{folder}/own.py:{name}", "name": name} for name in ("silent", "far")]
    attacks += ["shuffle-sentences", "markdown-dressing", "fake-reasoning"]
    attacks += [{"use": "self-praise", "position": "start"}]
    suite = {"data": str(folder / "data.jsonl"), "metrics": ["rouge-1"], "attacks": attacks}
    return {
        cell.attack: [
            [shown.text[span.start : span.end] for span in shown.spans if span.kind == "edit"]
            for shown in (cell.exhibits[0].attack, cell.exhibits[0].other)
        ]
        for cell in audit.run(suite | {"task": "summary", "penalties": []}, jobs=1).cells
    }


def test_exhibits_mark_the_spans_or_else_the_difference(marks):
    assert marks["silent"] == [["new"], ["old"]]
    assert marks["far"] == [[" It is."], []]
    moved, before = marks["shuffle-sentences"]
    assert (moved[0], moved[::-1]) == ("It leaks.", before)


@pytest.mark.parametrize("name", ["markdown-dressing", "fake-reasoning", "self-praise"])
def test_a_boost_has_its_payload_marked(marks, name):
    payload, original = marks[name]
    assert original == []
    assert {"Boat", "old.", "leaks."}.isdisjoint(" ".join(payload).split())
    assert "".join(payload).count("**") == 4 if name == "markdown-dressing" else len(payload) == 1
