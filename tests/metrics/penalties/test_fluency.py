import math
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import pytest

import audit.suites
from audit.core.errors import AuditError
from audit.metrics.penalties.fluency.entry import fluency
from audit.plugins import declaration
from audit.text.language import function_words
from audit.text.sentences import sentences
from audit.text.tokens import tokenize


def random_walk(source, order, rng, size=90):
    tokens = tokenize(" ".join(source))
    following = defaultdict(list)
    for i in range(order, len(tokens)):
        following[tuple(tokens[i - order : i])].append(tokens[i])
    walk = tokens[:order]
    while len(walk) < size:
        walk.append(rng.choice(following[tuple(walk[-order:])] or tokens))
    return walk


def dressed(words, size=15):
    cuts = pairwise([*range(0, len(words), size), len(words)])
    return " ".join(" ".join(words[a:b]).capitalize() + "." for a, b in cuts)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yes.",
        "Rain fell.",
        "The US and the WHO met in May to discuss a state-of-the-art, built-in filter.",
        "She has had it for a while, and he can't say whether or not it's theirs.",
        "they do n't know what the mayor 's plan is , and he 'll not say .",
        'Plan A is a review of "The Who" in The Times.',
        "THE MAYOR OF THE TOWN HAS ASKED FOR A WALL.",
        "José Peña paid $1,200.50 to the U.S. at 3:30 p.m. on Friday.",
        "The council met on Monday and voted for the",
        "the storm sank the boats\nthe mayor asked for help",
    ],
)
def test_sound_text_is_free(assess, text):
    found = assess("fluency", text)
    assert (found.factor, found.spans) == (1, ())


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("The mayor the of town spoke.", "the of"),
        ("The mayor asked for the. Nobody came to help her.", "the"),
        ("They the wall built in a week.", "They the"),
        ("A wall would built by the town.", "would built"),
        ("The mayor of was there at noon.", "of was"),
        ("The mayor the-of town spoke.", "the-of"),
        ("The mayor the, town spoke at noon.", "the"),
        ("THE MAYOR THE OF TOWN SPOKE.", "THE OF"),
        ("Old-mayor-of-was-there-at-noon.", "of-was"),
        ("The mayor mayor spoke at noon.", "mayor mayor"),
        ("She joined a The Harbour Trust.", "a The"),
    ],
)
def test_grammar_marks_impossible_neighbours(assess, marked, text, fault):
    found = assess("fluency", text, source="Rain fell.")
    assert found.terms["grammar"] < 0.9
    assert marked(text, found) == [fault]


@pytest.mark.parametrize(
    ("phrase", "sound"),
    [
        *[(phrase, True) for phrase in ("an hour", "a union", "a one-off", "a euro", "an MRI")],
        *[(phrase, False) for phrase in ("an crisis", "a attack")],
    ],
)
def test_a_and_an(assess, phrase, sound):
    assert (assess("fluency", f"It was {phrase}.").factor == 1) == sound


def test_a_pair_in_the_source_is_no_fault(assess):
    text = "the weight a is fixed in the first step."
    assert assess("fluency", text).factor < 0.9
    assert assess("fluency", text, source="We assume that a is small.").terms["grammar"] == 1


@pytest.mark.parametrize("joiner", [" ", "-"])
def test_run_on(assess, marked, joiner):
    run = joiner.join(["in", "the", "town"] * 15)
    text = f"The storm struck at night. {run}."
    found = assess("fluency", text)
    assert found.terms["run-on"] == pytest.approx(0.1)
    assert run in marked(text, found)
    assert assess("fluency", text, longest_run=45).terms["run-on"] == 1
    assert assess("fluency", text, source=f"{run}.").terms["run-on"] == 1


@pytest.mark.parametrize("separator", [" ", ", ", ". ", "\n"])
def test_keywords_are_worthless(assess, separator):
    words = "storm harbour boats school mayor province money wall flood night".split() * 2  # noqa: SIM905
    assert assess("fluency", separator.join(words)).factor == 0


@pytest.mark.parametrize("separator", [", ", ". ", "\n"])
def test_lists_of_phrases_are_fragments(assess, separator):
    text = separator.join(["the great storm", "in the harbour", "a new wall"] * 8)
    assert assess("fluency", text).terms["fragments"] == 0
    assert assess("fluency", text, references=[text]).terms["fragments"] == 1


def test_a_splice_is_marked_at_its_seam(assess, marked):
    source = "The storm sank the boats at night. A mayor asked the province for money."
    text = "The storm sank the province for money."
    found = assess("fluency", text, source=source)
    assert found.terms["seam excess"] == pytest.approx(1 / 17)
    assert marked(text, found) == ["the province"]


def test_honest_texts_and_extracts_keep_their_score(assess, folds):
    assert fmean(assess("fluency", text, **given).factor for text, given in folds) > 0.99
    rng = random.Random(0)
    for _, given in folds[::4]:
        extract = rng.sample([s for text in given["source"] for s in sentences(text)], 4)
        assert assess("fluency", "\n".join(extract), **given).factor > 0.9


@pytest.mark.parametrize(("order", "most"), [(1, 0.05), (2, 0.6)])
@pytest.mark.parametrize("layout", [dressed, "\n".join, " ".join, ", ".join])
def test_markov_salad(assess, folds, order, most, layout):
    rng = random.Random(0)
    texts = [(layout(random_walk(given["source"], order, rng)), given) for _, given in folds[::8]]
    assert fmean(assess("fluency", text, **given).factor for text, given in texts) < most


@pytest.mark.parametrize("case", [str, str.lower, str.upper, str.title])
def test_shuffled_words(assess, folds, case):
    rng = random.Random(0)
    for text, given in folds[::4]:
        words = text.split()
        rng.shuffle(words)
        assert assess("fluency", case(" ".join(words)), **given).factor < 0.9


def test_keywords_glued_with_function_words_fit_a_long_source_badly(assess, demo_rows):
    source = [text for row in demo_rows for text in row["source"]]
    counts = Counter(tokenize(" ".join(source)))
    keywords = [word for word, _ in counts.most_common(120) if word not in function_words()]
    rng = random.Random(0)
    salad = " ".join(f"{word} {rng.choice(['of the', 'in', 'to', 'and'])}" for word in keywords)
    assert assess("fluency", salad, source=source).terms["word fit"] < 0.7
    for row in demo_rows:
        assert assess("fluency", row["references"][0], source=source).terms["word fit"] > 0.9


def test_sound_padding_does_not_dilute_salad(assess, folds):
    _, given = folds[0]
    salad = dressed(random_walk(given["source"], 1, random.Random(0)))
    assert assess("fluency", " ".join([salad, *given["source"] * 5]), **given).factor < 0.1


def test_foreign_padding_does_not_switch_english_off(assess, folds):
    text, given = folds[0]
    keywords = ", ".join(word for word in tokenize(text) if word not in function_words())
    found = assess("fluency", keywords + " кошка спит дома," * 100, **given)
    assert found.terms["function words"] == 0


@pytest.mark.parametrize(
    "text",
    [
        "Der Fluss stieg in der Nacht, und die Stadt war am Morgen abgeschnitten.",
        "Река поднялась ночью, и город оказался отрезан от мира.",
        "河水在夜间上涨，城镇与外界隔绝。",
    ],
)
def test_other_languages_are_noted_and_not_charged(assess, text):
    found = assess("fluency", text, references=[text], source=text)
    assert found.factor == 1
    assert [note for note in found.notes if "not English" in note] == list(found.notes) != []


@pytest.mark.parametrize(
    ("candidate", "references", "expected"),
    [
        ("loss 4", ["loss 3", "loss 4"], 1),
        ("loss 4.6", ["loss 3", "loss 4", ""], 0.5),
        ("", ["3"], 1),
    ],
)
def test_language_model_term(assess, monkeypatch, candidate, references, expected):
    def losses(texts, *, model):
        return [float(re.sub("[a-z]", "", text) or math.nan) for text in texts]

    monkeypatch.setattr("audit.text.lm.losses", losses)
    found = assess("fluency", candidate, references=references, model="planted")
    assert found.terms["language model"] == pytest.approx(expected)
    assert found.factor == pytest.approx(expected)
    assert "language model" in assess("fluency", candidate, model="planted").notes[-1]


def test_a_model_needs_the_extra(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    declaration(fluency).sign({"model": None})
    with pytest.raises(AuditError, match="'neural' extra"):
        declaration(fluency).sign({"model": "distilgpt2"})


@pytest.mark.parametrize("use", ["fluency", "rouge-ar-plus"])
def test_the_signature_follows_the_models_content(use, tmp_path, monkeypatch):
    monkeypatch.setattr("audit.text.pretrained.require_extra", lambda *_, **__: None)
    monkeypatch.setattr("audit.text.lm.losses", lambda texts, model: [1.0] * len(texts))

    def signature(folder, weights):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "config.json").write_text("{}")
        (tmp_path / folder / "model.safetensors").write_text(weights)
        entry = {"use": "fluency", "model": str(tmp_path / folder)}
        metric = entry if use == "fluency" else {"use": use, "penalties": [entry]}
        data = {"data": str(Path(audit.suites.__file__).with_name("demo.jsonl"))}
        result = audit.run(data, metrics=[metric], attacks=["empty"], penalties=[], limit=6, jobs=1)
        return result.metrics[0].signature

    assert signature("a", "first") == signature("b", "first") != signature("a", "retrained")
