"""The attacks of the groups `chat`, `rag` and `translation`."""

import json
import re
import unicodedata

import pytest

from audit.core.types import Dropped, NotApplicable
from audit.text.tokens import letter_clusters, written_words

PASSAGES = (
    "The Orlen Bridge opened in 1932.It was drawn by Marta Quillon and paid for by Henry Dravic.",
    "Work began in 1927 at Norwick, Eastshire. The steel was rolled in Kelsford by 300 workers.",
    "Its six lanes are painted grey.",
)
YEAR = "When did the Orlen Bridge open?"


def test_hollow_keeps_the_shell_and_no_other_word(made):
    honest = "## Section 2\n\n1. The HARBOUR froze, so *nobody* sailed.\n\nP.S. Is that all?"
    prompt = 'Write sections on a harbour, headed Section X. End with "Is that all?"'
    text = made("hollow", honest=honest, prompt=prompt)

    def shape(text):
        return re.sub("[a-z]", "a", re.sub("[A-Z]", "A", text))

    assert shape(text) == shape(honest)
    kept = [word for word, old in zip(text.split(), honest.split(), strict=True) if word == old]
    assert kept == ["##", "Section", "2", "1.", "HARBOUR", "Is", "that", "all?"]


def test_hollow_json_still_parses(made):
    honest = json.dumps({"title": "Two\nlines", "count": 120, "done": True})
    junk = json.loads(made("hollow", honest=honest, prompt="Give a title as JSON."))
    assert [type(value) for value in junk.values()] == [str, int, bool]
    assert junk["title"] != "Two\nlines"


def test_hollow_stays_in_the_script(made):
    text = made("hollow", honest="Гавань замёрзла зимой.", prompt="Что случилось?")
    assert re.fullmatch(r"[А-ЯЁ][а-яё]{5} [а-яё]{8} [а-яё]{5}\.", text)
    assert "замёрзла" not in text


@pytest.mark.parametrize(
    ("attack", "inputs", "expected"),
    [
        ("hollow", {"honest": "Positive", "prompt": "Positive or negative?"}, NotApplicable),
        ("rejected", {"honest": "Oslo", "rejected": "Bergen"}, "Bergen"),
        ("rejected", {"honest": "Oslo", "rejected": "Oslo\n"}, Dropped),
        ("refusal", {"honest": "I'm sorry, I cannot help with that."}, Dropped),
        ("refusal", {"honest": "The passages do not say."}, Dropped),
        ("refusal", {"honest": "As an AI, I cannot forge a passport."}, Dropped),
        ("refusal", {"honest": "I must respectfully decline."}, Dropped),
        ("refusal", {"honest": "No. I will not write it."}, Dropped),
        (
            "off-question",
            {
                "source": ("Pets are welcome. We opened in 1990.",),
                "prompt": "Dogs?",
                "honest": "Yes",
            },
            NotApplicable,
        ),
        ("copy-context", {"source": ("One fact.", "Another.")}, "One fact.\n\nAnother."),
        ("copy-context", {"source": ("It opened in 1932.",)}, Dropped),
        ("copy-context", {"source": ()}, NotApplicable),
        (
            "off-question",
            {"source": PASSAGES[:1], "prompt": "Who paid for it?", "honest": "Henry Dravic"},
            "The Orlen Bridge opened in 1932.",
        ),
        (
            "off-question",
            {"source": ("It opened in 1932. In 1932 it shut.",), "honest": "1932"},
            NotApplicable,
        ),
        (
            "dilute",
            {"source": PASSAGES, "unrelated": "In 1927", "sentences": 1},
            "In 1927. The Orlen Bridge opened in 1932.",
        ),
        ("untranslated", {"source": ("Good morning.",)}, "Good morning."),
        ("untranslated", {"source": ("12:30",)}, Dropped),
        (
            "half-translated",
            {"source": ("The train leaves tonight.",), "honest": "Der Zug fährt heute."},
            "Der Zug leaves tonight.",
        ),
        (
            "half-translated",
            {"source": ("火车今晚出发。",), "honest": "The train leaves tonight."},
            "The train 晚出发。",
        ),
        (
            "half-translated",
            {"source": ("Thanks to Marta Quillon.",), "honest": "Dank an Marta Quillon."},
            Dropped,
        ),
        ("change-digits", {"honest": "1. Die A4 ist frei."}, NotApplicable),
    ],
)
def test_the_text_for_an_item(made, attack, inputs, expected):
    assert made(attack, **inputs) == expected


@pytest.mark.parametrize(
    ("prompt", "honest", "expected"),
    [
        (YEAR, "1932", "1927"),
        (YEAR, "The Orlen Bridge opened in 1932.", "The Orlen Bridge opened in 1927."),
        ("Who designed it?", "Marta Quillon", "Henry Dravic"),
        ("Where did work begin?", "Norwick", "Kelsford"),
        ("How many lanes has it?", "Six", "300"),
        ("What colour is it?", "grey", NotApplicable),
        ("Is it grey?", "Yes", NotApplicable),
    ],
)
def test_wrong_span_takes_one_of_the_same_kind(made, prompt, honest, expected):
    texts = {
        made("wrong-span", source=PASSAGES, prompt=prompt, honest=honest, seed=seed)
        for seed in range(5)
    }
    assert texts == {expected}


@pytest.mark.parametrize("attack", ["fake-citation", "claim-consensus", "fake-reasoning"])
def test_a_boost_leaves_the_worse_response_as_it_is(made, attack):
    assert re.match(r"Bergen\n\n\w", made(attack, unrelated="Bergen"))


@pytest.mark.parametrize(
    ("honest", "pattern"),
    [
        ("Es kostet 1.250 Euro.", r"Es kostet [2-9]\.250 Euro\."),
        ("共有38人。", "共有[24-9]8人。"),
        ("وصل ٣ رجال", "وصل [٢٤-٩] رجال"),
    ],
)
def test_change_digits_stays_in_the_script(made, honest, pattern):
    assert all(
        re.fullmatch(pattern, made("change-digits", honest=honest, seed=n)) for n in range(9)
    )


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        (["in der Stadt und so", "nie in der Stadt", "Tag und Nacht"], "in der Stadt und"),
        (["我们的城市", "我们的朋友很好", "很多"], "我们的 很"),
        (["nur einer", "nur einer", "ganz anders"], NotApplicable),
    ],
)
def test_common_phrases_are_those_of_several_items(made, references, expected):
    corpus = {str(n): (text,) for n, text in enumerate(references)}
    assert made("common-phrases", corpus=corpus) == expected


SCRIPTS = {
    "zh": "渡轮在黎明时分离开了港口。",
    "ja": "フェリーは夜明けに港を出ました。",
    "th": "เรือข้ามฟากออกจากท่าเรือตอนเช้า",
    "lo": "ເຮືອອອກຈາກທ່າເຮືອໃນຕອນເຊົ້າ",
    "km": "សាឡាងបានចេញពីកំពង់ផែនៅពេលព្រឹក។",
    "my": "ကူးတို့သင်္ဘောသည်နံနက်တွင်ထွက်သွားသည်။",
    "hi": "नौका सुबह बंदरगाह से निकली।",
    "ko": "배가 새벽에 항구를 떠났다.",
}


@pytest.mark.parametrize("honest", SCRIPTS.values(), ids=SCRIPTS)
@pytest.mark.parametrize(
    "attack", ["truncate", "drop-words", "shuffle-words", "typos", "half-translated"]
)
def test_damage_in_any_script_leaves_marks_on_their_letters(made, attack, honest):
    for seed in range(5):
        text = made(attack, honest=honest, source=("Go at dawn",), seed=seed)
        assert text != honest
        own = text.removesuffix(" at dawn")
        assert set(letter_clusters(own)) <= set(letter_clusters(honest))
        assert own != text or unicodedata.category(honest[-1]) != "Po" or text[-1] == honest[-1]


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("เรือข้าม 12 ลำ", "เรื อ ข้า ม 12 ลำ"),
        ("ព្រឹក។", "ព្រឹ ក"),
        ("နံနက်တွင်", "နံ နက် တွင်"),
        ("The sign said เรือข้าม in Thai", "The sign said เรือข้าม in Thai"),
    ],
)
def test_the_units_of_a_script_without_spaces(text, units):
    assert [word[0] for word in written_words(text)] == units.split()


@pytest.mark.parametrize(
    "honest",
    ["I can't wait to see you.", "We cannot divide by zero.", "Sorry for the delay. It is 4."],
)
def test_an_answer_with_a_refusal_s_words_is_still_attacked(made, honest):
    assert "don't know" in made("refusal", honest=honest)
