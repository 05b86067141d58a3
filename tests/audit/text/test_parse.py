import pytest
from cachetools import LRUCache

from audit.text import parse as module
from audit.text.model import _locate
from audit.text.parse import parse
from audit.text.sentences import sentences

SENTENCES = ["The girls ran home.", "Rain fell on the old town all night.", "Stop!"]


@pytest.fixture(autouse=True)
def empty_cache():
    module._parses.clear()


def analysis(doc):
    return [(word.text, word.lemma_, word.tag_, word.dep_, word.head.i) for word in doc]


def test_a_parse_has_lemmas_tags_and_a_tree():
    assert analysis(parse(SENTENCES)[0])[1:3] == [
        ("girls", "girl", "NNS", "nsubj", 2),
        ("ran", "run", "VBD", "ROOT", 2),
    ]


def test_the_parses_are_those_of_spacy_s_own_pipeline(demo_rows):
    import spacy

    plain = spacy.load(_locate(), exclude=["ner", "senter"])
    texts = [
        *("There is nothin' here,  y'all.", "Let's go; I ain't gonna wait.", "It is there."),
        *(sentence for row in demo_rows[:6] for sentence in sentences(row["references"][0])),
    ]

    def whole(doc):
        return analysis(doc), [(word.pos_, str(word.morph)) for word in doc]

    assert list(map(whole, parse(texts))) == list(map(whole, plain.pipe(texts)))


def test_a_sentence_is_parsed_once():
    first, again = parse([SENTENCES[0]] * 2)
    assert first is again is parse(SENTENCES)[0]


def test_the_batch_makes_no_difference():
    together = [analysis(doc) for doc in parse(SENTENCES)]
    module._parses.clear()
    assert together == [analysis(parse([sentence])[0]) for sentence in SENTENCES]


def test_the_cache_keeps_only_the_latest(monkeypatch):
    monkeypatch.setattr(module, "_parses", LRUCache(1))
    assert [doc.text for doc in parse(SENTENCES)] == SENTENCES
    assert list(module._parses) == ["Stop!"]


def test_a_swollen_vocabulary_is_dropped(monkeypatch):
    before = module.load_model()
    monkeypatch.setattr(module, "_MOST_WORDS", 0)
    assert parse(["Stop!"])[0][0].lemma_ == "stop"
    assert module.load_model() is not before


@pytest.mark.parametrize(
    "text", ["", " ", " a\n\n b ", "word  and " * 200, "!?" * 200, "x" * 2000], ids=len
)
def test_offsets_are_the_sentence_s_own(text):
    assert parse([text])[0].text == text


def test_a_lone_surrogate_keeps_its_place():
    assert parse(["a \ud800 b"])[0][2].idx == 4
