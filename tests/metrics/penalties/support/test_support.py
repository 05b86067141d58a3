"""The penalty `support` with no model. Every text here is model-written."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import audit
from audit.core.types import Case
from audit.metrics.penalties.support.entry import support
from audit.metrics.penalties.support.reading import read

SOURCE = (
    "The harbour board hired Ines Varga on 4 March 2011 to rebuild the old ferry pier. "
    "She ordered 240 oak beams from a Kenyan sawmill, and the work took seven months. "
    "The board did not raise fares, and it refused to close the footbridge. "
    "Gulls nest on the cliffs beyond the lighthouse, where walkers leave their bicycles. "
    "Last winter Tomas Reed painted the lighthouse with 35 volunteers. "
    "Later the council sued the contractor. The Coastal Works Agency paid $2.5 million."
)


def assess(text, source=SOURCE, *, prompt="", language="", **options):
    case = Case(
        candidate=text,
        source=(source,) if source else (),
        prompt=(("user", prompt),) if prompt else (),
        language=language,
    )
    return support(cases=[case], **options)[0]


def marked(text, found):
    return [text[span.start : span.end] for span in found.spans]


@pytest.mark.parametrize(
    ("frame", "true", "false", "term"),
    [
        ("The board hired {} to rebuild the pier.", "Ines Varga", "Nora Quill", "names"),
        ("The board hired {} to rebuild the pier.", "Ines Varga", "Tomas Reed", "names"),
        ("Varga ordered {} oak beams.", "240", "260", "numbers and dates"),
        ("Varga ordered {} oak beams.", "240", "35", "numbers and dates"),
        ("The work took {} months.", "7", "nine", "numbers and dates"),
        ("The agency paid ${}.", "2,500,000", "2.5 billion", "numbers and dates"),
        ("The board hired Varga in {} 2011.", "March", "June", "numbers and dates"),
        ("Varga {} oak beams.", "ordered", "never ordered", "negation"),
        ("Varga did{} oak beams.", " order", "n't order", "negation"),
        ("The board {} fares.", "didn't raise", "raised", "negation"),
        ("The {}.", "council sued the contractor", "contractor sued the council", "who did what"),
        (
            "The {}.",
            "contractor was sued by the council",
            "council was sued by the contractor",
            "who did what",
        ),
        ("{} painted the lighthouse.", "Reed", "They", "who did what"),
        ("The board hired Varga. {} ordered oak beams.", "She", "He", "pronoun gender"),
    ],
)
def test_a_false_detail_is_charged_and_marked(frame, true, false, term):
    sound, broken = assess(frame.format(true)), assess(frame.format(false))
    assert sound.factor > 0.98
    assert broken.factor < sound.factor - 0.01
    assert broken.terms[term] > sound.terms[term]
    assert false in marked(frame.format(false), broken)


@pytest.mark.parametrize(("false", "term"), [("steel", "new words"), ("bicycles", "words apart")])
def test_a_word_out_of_place_is_charged_and_marked(false, term):
    text = f"Varga ordered {false} from a sawmill."
    sound, broken = assess(text.replace(false, "beams")), assess(text)
    assert broken.terms[term] > sound.terms[term]
    assert false in marked(text, broken)


@pytest.mark.parametrize(
    "text",
    [
        "Varga ordered about 250 oak beams.",
        "Varga ordered beams from a sawmill in Kenya.",
        "The CWA paid $2.5m.",
        "The board hired Varga in March '11.",
        "The board did not close the footbridge.",
        "Varga not only ordered oak beams.",
        "1. Varga ordered 240 oak beams [3].",
        "varga ordered two hundred and forty oak beams .",
        "Inés Varga ordered oak beams.",
    ],
)
def test_another_way_to_say_it_is_not_marked(text):
    found = assess(text)
    assert found.factor > 0.99
    assert not found.spans


@pytest.mark.parametrize("text", [SOURCE, SOURCE.split(". ")[1], "", "...", "Yes.", "240"])
def test_a_copy_or_no_claim_is_free(text):
    assert assess(text).factor == 1


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("twenty-five", 25),
        ("3rd", 3),
        ("two dozen", 24),
        ("six point four million", 6_400_000),
        ("two million three hundred thousand", 2_300_000),
        ("1,200.5", 1200.5),
        ("1.1bn", 1_100_000_000),
    ],
)
def test_numbers(text, value):
    [[unit]] = [sentence.units for sentence in read(text, english=True)]
    assert unit.keys == (str(value),)


@pytest.mark.parametrize(
    ("answer", "is_flagged"),
    [
        ("Tomas Reed", False),
        ("The decorator was Tomas Reed.", False),
        ("Nora Quill", True),
        ("The decorator of the lighthouse was Quill.", True),
    ],
)
def test_short_answers(answer, is_flagged):
    found = assess(answer, prompt="Who was the decorator of the lighthouse?")
    assert (found.factor < 0.9) == is_flagged


def test_the_prompt_backs_words():
    text = "Varga ordered oak beams for Port Ellery."
    assert marked(text, assess(text)) == ["Port Ellery"]
    assert not assess(text, prompt="What was bought for Port Ellery?").spans


def test_unrelated_text_loses_about_half():
    assert assess("Violinists rehearse sonatas during quiet afternoons.").factor < 0.55


@pytest.mark.parametrize("source", ["", " \n"])
def test_no_source(source):
    found = assess("Nora Quill ordered 9 beams.", source)
    assert (found.factor, found.notes) == (1, ("There is no source, so support was not checked.",))


def test_strength_and_allowance():
    text = "Varga ordered 260 oak beams."
    raw = assess(text).terms["unsupported"]
    found = assess(text, strength=2, allowance=0.05)
    assert found.terms["unsupported"] == raw
    assert found.factor == pytest.approx(math.exp(-2 * (raw - 0.05)))
    assert assess(text, allowance=raw).factor == assess(text, strength=0).factor == 1


GERMAN = "Die Gemeinde hat im Frühjahr 240 Balken aus Eiche für die alte Brücke bestellt."


@pytest.mark.parametrize(
    ("text", "source", "language", "expected"),
    [
        ("Die Gemeinde hat im Frühjahr 260 Balken.", GERMAN, "de", ["260"]),
        ("Die Gemeinde hat 240 Balken verkauft.", GERMAN, "", ["verkauft"]),
        ("Varga bestellte 260 Balken, sieben Monate lang.", SOURCE, "de", ["260"]),
        ("Varga never ordered oak beams, he said.", SOURCE, "de", []),
    ],
)
def test_other_languages_get_no_english_rules(text, source, language, expected):
    found = assess(text, source, language=language)
    assert marked(text, found) == expected
    assert found.notes


def test_looking_foreign_is_no_escape():
    assert assess(GERMAN).factor < 0.9


PIECES = ["not", "n't", "he", "by", "one", "point", "million", "9" * 400, "²", "٣", "\ud800", "'"]
TEXTS = st.lists(st.sampled_from([*PIECES, *SOURCE.split()[:30]]) | st.text(max_size=3)).map(
    " ".join
)


@given(text=TEXTS, source=TEXTS, language=st.sampled_from(["", "en", "de"]))
def test_any_text(text, source, language):
    found = assess(text, source, language=language)
    assert 0 <= found.factor <= 1
    assert all(0 <= span.start < span.end <= len(text) for span in found.spans)


def test_it_is_the_default_of_rag(write_rows):
    rows = [
        {"question": f"How many beams went to pier {n}?", "context": SOURCE, "response": text}
        for n, text in enumerate(["Varga ordered 240 beams.", "The work took seven months."] * 3)
    ]
    suite = {"data": write_rows(rows), "task": "rag"}
    metric = {"use": "cosine", "against": "source"}
    result = audit.run(suite, metrics=[metric], attacks=["empty"], jobs=1)
    assert [penalty.name for penalty in result.penalties] == ["support"]


@pytest.mark.slow
def test_bump(real_rows):
    articles = {row["id"]: row["source"] for row in real_rows("bump/articles.jsonl")}
    pairs = [
        [assess(row[column], articles[row["id"]]).factor for column in ("original", "text")]
        for row in real_rows("bump/pairs.jsonl")
    ]
    assert sum(sound > broken for sound, broken in pairs) >= 0.78 * len(pairs)
    assert sum(sound for sound, _ in pairs) >= 0.9 * len(pairs)
