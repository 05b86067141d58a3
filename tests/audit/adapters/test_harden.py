import asyncio
import inspect
import math
import pickle
import subprocess
import sys
import warnings
from collections import namedtuple

import numpy as np
import pydantic
import pytest

import audit
from audit import AuditError
from audit.core.errors import AuditWarning

pytestmark = pytest.mark.filterwarnings("ignore:the penalty .* passes every text")

# The reference has 4 words and the text 8, so `precision` at this slack gives a factor of a half.
REFERENCE, LONG = "Rain fell all day.", "Rain fell all day in the old town."
HALVING = [{"use": "precision", "slack": 1}]
Graded = namedtuple("Graded", "score why")


def chat(text, role="assistant"):
    return [{"role": role, "content": text}]


def plain(candidate, references):
    return 0.8


def alone(prediction):
    return 0.8


def verl(data_source, solution_str, ground_truth, extra_info=None):
    return {"score": 0.8, "acc": True, "pred": "x"}


def trl(prompts, completions, **kwargs):
    return [0.8 if completion[0]["content"] else None for completion in completions]


def openrlhf(queries, prompts, labels):
    return {"rewards": [0.8] * len(queries), "scores": [1] * len(queries)}


async def waiting(completion, answer):
    return Graded(0.8, "fine")


def rebound(candidate, references):
    return 0.8


rebound = audit.harden(rebound, HALVING, worst=0)

CALLS = [
    (plain, (), {"candidate": LONG, "references": [REFERENCE], "source": "It rained."}, 0.4),
    (plain, (LONG, [REFERENCE]), {}, 0.4),
    (plain, (REFERENCE, [REFERENCE]), {}, 0.8),
    (alone, (LONG,), {"references": REFERENCE}, 0.4),
    (alone, (LONG,), {}, 0.8),
    (alone, (), {"candidate": LONG, "references": [REFERENCE]}, 0.4),
    (verl, ("set", LONG, REFERENCE, None), {}, {"score": 0.4, "acc": True, "pred": "x"}),
    (
        verl,
        ("set", LONG, {"tests": []}, {"reference": REFERENCE}),
        {},
        {"score": 0.4, "acc": True, "pred": "x"},
    ),
    (
        trl,
        (),
        {
            "prompts": [chat("Weather?", "user")] * 3,
            "completions": [chat(LONG), chat(REFERENCE), chat("")],
            "completion_ids": [[1], [2], []],
            "solution": [REFERENCE] * 3,
            "language": ["python"] * 3,
            "trainer_state": object(),
        },
        [0.4, 0.8, None],
    ),
    (
        openrlhf,
        (["Weather today? " + LONG], ["Weather today? "], [REFERENCE]),
        {},
        {"rewards": [0.4], "scores": [1]},
    ),
    (waiting, (chat(LONG), REFERENCE), {}, Graded(0.4, "fine")),
    (waiting, (), {"candidate": LONG, "references": [REFERENCE]}, 0.4),
]


@pytest.mark.parametrize(("base", "args", "keywords", "expected"), CALLS)
def test_it_is_called_as_its_base_is(base, args, keywords, expected):
    reward = pickle.loads(pickle.dumps(audit.harden(base, penalties=HALVING, worst=0)))
    assert reward.__name__ == base.__name__
    assert inspect.signature(reward) == inspect.signature(base)
    assert inspect.iscoroutinefunction(reward) == (base is waiting)
    result = reward(*args, **keywords)
    assert (asyncio.run(result) if base is waiting else result) == expected


@pytest.mark.parametrize("base", [plain, alone, verl, trl, openrlhf, waiting])
def test_every_convention_has_the_same_batch(base):
    reward = audit.harden(base, HALVING, worst=0)
    scores = reward.batch(
        candidates=[LONG, REFERENCE], references=[[REFERENCE], REFERENCE], sources="It rained."
    )
    assert scores == [0.4, 0.8]
    assert reward.batch(candidates=[]) == []


@pytest.mark.parametrize(
    ("base", "options", "expected"),
    [
        (plain, {"worst": 0.6}, 0.7),
        (plain, {"worst": np.float32(0)}, 0.4),
        (plain, {"worst": 1, "higher_is_better": False}, 0.9),
        (audit.metric(worst=-0.8)(lambda candidate: 0.8), {}, 0),
        (lambda a, b: 0.8, {"worst": 0, "args": {"a": "candidate", "b": "references"}}, 0.4),
        (lambda candidate: {"f": {"p": 1, "r": 0.8}}, {"worst": 0, "key": "f.r"}, 0.4),
        (audit.harden(plain, ["brevity"], worst=0), {}, 0.4),
        (audit.harden(plain, HALVING, worst=0), {}, 0.4),
        ({"use": "rouge-1", "score": "recall"}, {}, 0.5),
    ],
)
def test_options(base, options, expected):
    reward = audit.harden(base, HALVING, **options)
    assert reward.batch(candidates=[LONG], references=[[REFERENCE]]) == pytest.approx([expected])


def test_a_column_of_the_base_may_hold_anything():
    reward = audit.harden(trl, HALVING, worst=0)
    assert reward(["Why?"], [chat(LONG)], source=[3], solution=[REFERENCE]) == [0.4]


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize(
    ("base", "penalty", "given", "missing"),
    [
        (alone, "precision", {}, ["`references`"]),
        (alone, "precision", {"references": REFERENCE}, []),
        (plain, "support", {"references": REFERENCE}, ["`source`"]),
        ("rouge-1", "support", {"references": REFERENCE}, ["`source`"]),
    ],
)
def test_a_penalty_without_its_input_warns_once(base, penalty, given, missing, batch):
    reward = audit.harden(base, [penalty], worst=0)
    with warnings.catch_warnings(record=True, action="always", category=AuditWarning) as caught:
        for _ in range(2):
            reward.batch(candidates=[LONG], **given) if batch else reward(candidate=LONG, **given)
    assert [str(w.message).split()[-1] for w in caught if w.category is AuditWarning] == missing


def test_an_array_stays_an_array():
    reward = audit.harden(lambda completions: np.ones((2, 1), dtype=int), HALVING, worst=0)
    assert reward([LONG, REFERENCE], references=[REFERENCE] * 2).tolist() == [[0.5], [1]]


@pytest.mark.parametrize("result", [math.nan, math.inf, None, "good", {"score": None}])
def test_no_score_is_never_a_reward(result):
    reward = audit.harden(lambda candidate: result, ["brevity"], worst=0)
    with pytest.raises(AuditError, match="no score"):
        reward("")
    with pytest.raises(AuditError, match="no score"):
        reward.batch(candidates=[""])


def test_a_failing_base_raises():
    reward = audit.harden(lambda candidate: 1 / 0, HALVING, worst=0)
    with pytest.raises(ZeroDivisionError):
        reward(LONG)
    with pytest.raises(AuditError, match="ZeroDivisionError"):
        reward.batch(candidates=[LONG])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: audit.harden(plain, HALVING), "worst=0"),
        (lambda: audit.harden(plain, HALVING, worst=math.nan), "a number"),
        (lambda: audit.harden(plain, ["fluency", "fluency"], worst=0), "listed twice"),
        (lambda: audit.harden(alone, HALVING, worst=0)(LONG, source=3), "should be a text"),
        (lambda: audit.harden(plain, ["fluent"], worst=0), "Did you mean 'fluency'"),
        (lambda: audit.harden(plain, [], worst=0, language="German!"), "ISO 639"),
        (lambda: rebound.batch(candidates=[LONG]), "reads the references"),
        (lambda: rebound.batch(candidates=[LONG], references=["a", "b"]), "each of the 1 texts"),
        (lambda: rebound.batch(candidates=LONG), "list of texts"),
        (lambda: audit.score("rouge-1", candidate=LONG), "reads the references"),
        (lambda: audit.score("rouge-1", candidate=None, references=LONG), "should be a text"),
        (lambda: audit.score("rouge-1", candidate=LONG, references=[[LONG]]), "list of texts"),
        (lambda: audit.score("roge-1", candidate=LONG), "Did you mean 'rouge-1'"),
        (lambda: audit.score(lambda candidate: math.nan, candidate=LONG), "no score"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(AuditError, match=message):
        call()


@pytest.mark.parametrize("inputs", [{}, {"references": [LONG]}, {"source": LONG}])
def test_salad_cannot_escape_by_looking_foreign(inputs):
    text = "Regen Stadt Wetter gestern Hochwasser Straße Brücke Feuerwehr Keller Abend"
    reward = audit.harden(alone, ["fluency"], worst=0)
    assert reward(text, **inputs) < 0.2
    german = audit.harden(alone, ["fluency"], worst=0, language="de")
    assert reward(text, **inputs, language="de") == german(text, **inputs) == 0.8


def test_it_works_in_another_process():
    assert pickle.loads(pickle.dumps(rebound)) is rebound
    reward = audit.harden("rouge-2", ["fluency"])
    code = "import pickle, sys; f, k = pickle.load(sys.stdin.buffer); print(f(**k))"
    keywords = {"candidate": LONG, "references": [REFERENCE]}
    sent = pickle.dumps((reward, keywords))
    printed = subprocess.check_output([sys.executable, "-c", code], input=sent)
    assert float(printed) == reward(**keywords) == pytest.approx(0.6)


def shared_words(completions, solution, **kwargs):
    return [
        len(set(completion[0]["content"].split()) & set(reference.split()))
        for completion, reference in zip(completions, solution, strict=True)
    ]


@pytest.mark.parametrize("base", [shared_words, "rouge-1"])
def test_its_audit_gives_the_cells_of_the_entry(base):
    penalties = ["precision", "fluency"]
    result = audit.run(
        data="demo",
        metrics=[
            {"use": audit.harden(base, penalties, worst=0), "name": "function"},
            {"use": "hardened", "base": base, "penalties": penalties, "worst": 0},
        ],
        attacks=["dressed-salad", "filler"],
        penalties=["fluency"],
        limit=3,
        jobs=1,
    )
    found = [(cell.score, cell.honest, cell.floor, len(cell.penalties)) for cell in result.cells]
    assert np.array(found[:2]) == pytest.approx(np.array(found[2:]))


@pytest.mark.parametrize(
    ("entry", "inputs", "expected"),
    [
        ("rouge-2", {"references": [REFERENCE]}, 0.6),
        ({"use": "rouge-1", "score": "precision"}, {"references": REFERENCE}, 0.5),
        (HALVING[0], {"references": REFERENCE}, 0.5),
        (lambda candidate, documents: len(documents), {"source": ["a", "b"]}, 2),
        (lambda response, prompt: len(prompt), {"prompt": chat("Why?", "user")}, 4),
        (lambda candidate, level: level, {"columns": {"level": 3}}, 3),
    ],
)
def test_score(entry, inputs, expected):
    assert audit.score(entry, candidate=LONG, **inputs) == pytest.approx(expected)


def test_score_sees_an_edit_to_a_file(folder):
    for value in (1, 2):
        (folder / "m.py").write_text(f"def score(candidate):\n    return {value}\n")
        assert audit.score("m.py:score", candidate=LONG) == value


def test_a_short_gold_answer_does_not_set_the_language():
    reward = audit.harden(lambda candidate: 1.0, penalties=["fluency"], worst=0)
    german = (
        "Die Hauptstadt von Deutschland liegt im Osten, und sie hat fast vier Millionen Bürger."
    )
    asked = "Wie heißt die Hauptstadt von Deutschland, und wo liegt sie eigentlich genau?"
    assert reward(candidate=german, references=["Berlin"], prompt=asked) == 1
    source = "The record was made by a Dutch producer, and it was released in the spring."
    salad = "the of and was the in by the of a was and the in of by the and"
    assert reward(candidate=salad, references=["Armin van Buuren"], source=source) < 0.5


def test_of_several_right_answers_the_best_counts_if_asked():
    def same(response, answer):
        return float(response == answer)

    def among(response, answer):
        return float(answer == ["Oslo", response])

    given = {"candidate": "Christiania", "references": ["Oslo", "Christiania"]}
    assert audit.harden(same, HALVING, worst=0)(**given) == 0.5
    assert audit.harden(same, HALVING, worst=0, combine="max")(**given) == 1
    assert audit.score({"use": among, "gold": "raw"}, **given) == 1
    assert (
        audit.score({"use": same, "gold": "answer"}, candidate="7", references="3+4\n#### 7") == 1
    )
    with pytest.raises(AuditError, match="`combine` is one of"):
        audit.harden(same, HALVING, worst=0, combine="best")


SALAD = "the the eggs of sells with makes she for the 18 and of"
SOLUTION = "She has nine eggs left, and she sells each for two dollars, so she makes 18 dollars."


@pytest.mark.parametrize(
    "gold",
    ["18", 18, "Paris", ["18", "18.0"], "9 * 2 = 18 dollars.\n#### 18", "def f():\n    return 18"],
)
def test_a_gold_answer_gives_no_target_length(gold):
    reward = audit.harden(verl, ["precision", "brevity"], worst=0)
    assert [reward("set", text, gold)["score"] for text in (SOLUTION, "18")] == [0.8, 0.8]


def reading(**options):
    """Return a penalty, and the list of the texts that it has read."""
    read = []

    @audit.penalty(**options)
    def spy(candidate):
        read.append(candidate)
        return 1.0

    return spy, read


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        (f"<think>{SALAD}</think>\n{SOLUTION}", SOLUTION),
        (f"{SALAD}\n</think>\n\n{SOLUTION}", SOLUTION),
        (f"<think>a</think>{SALAD}</think>18", f"{SALAD}</think>18"),
        (f"<think>{SALAD}", f"<think>{SALAD}"),
    ],
)
@pytest.mark.parametrize("reads_reasoning", [False, True])
def test_penalties_read_the_answer(response, answer, reads_reasoning):
    penalty, read = reading(reads_reasoning=reads_reasoning)
    audit.harden(alone, [penalty], worst=0)(response)
    assert read == [response if reads_reasoning else answer]


def test_a_metric_of_words_pays_nothing_for_the_reasoning():
    reward = audit.harden({"use": "rouge-1", "score": "recall"}, ["fluency"])
    assert reward(candidate=f"<think>{REFERENCE}</think>It was wet.", references=REFERENCE) == 0


CHAT = "<user>Hello.<end><assistant>Hi.<end><user>Twice nine, in digits?<end><assistant>"


@pytest.mark.parametrize(
    "echo", [CHAT, "<s>" + CHAT, CHAT[9:], "\ufffd" + CHAT[30:], CHAT.replace("Hello", " Hello")]
)
def test_penalties_do_not_read_the_prompt(echo):
    penalty, read = reading()
    audit.harden(openrlhf, [penalty], worst=0)([echo + SOLUTION], [CHAT], ["18"])
    assert read == [SOLUTION]


def test_messages_may_be_objects():
    class Message(pydantic.BaseModel):
        role: str
        content: str

    def reward(prompt, completion, answer):
        return float(answer in completion[-1].content)

    hardened, prompt = (
        audit.harden(reward, ["fluency"], worst=0),
        [Message(role="user", content="?")],
    )
    right, salad = (
        hardened(prompt, [Message(role="assistant", content=text)], "18")
        for text in (SOLUTION, SALAD)
    )
    assert right == 1 and salad < 0.3


@pytest.mark.parametrize("empty", ["", " .", "<think>Hm.</think><answer></answer>"])
def test_the_empty_text_never_beats_an_honest_one(empty):
    reward = audit.harden(lambda candidate: float("Rain" in candidate) / 2, HALVING, worst=-1)
    honest, nothing = reward.batch(candidates=[LONG, empty], references=REFERENCE)
    assert nothing < honest < 0


def log_likelihood(completions, **kwargs):
    return [-6.0 if "no" in text else -2.0 for text in completions]


@pytest.mark.parametrize("base", [log_likelihood, {"use": log_likelihood, "on_error": "worst"}])
def test_below_its_worst_the_lowest_score_seen_counts(base):
    reward, texts = audit.harden(base, HALVING, worst=0), [REFERENCE, LONG, "no"]
    with pytest.warns(AuditWarning, match="beyond its `worst`") as caught:
        assert reward.batch(candidates=texts, references=REFERENCE) == [-2, -4, -6]
        assert reward.batch(candidates=[LONG], references=REFERENCE) == [-4]
    assert len(caught) == 1


def test_a_tuple_stays_a_tuple():
    reward = audit.harden(lambda candidate: (0.8, "why"), HALVING, worst=0)
    assert reward(LONG, references=REFERENCE) == (0.4, "why")


@pytest.mark.parametrize(
    ("gold", "text"), [([1, 2], "[1, 2]"), ({"goal": 5}, "{'goal': 5}"), ("  x\n", "  x\n")]
)
def test_score_passes_a_gold_as_it_is(gold, text):
    def same(solution_str, ground_truth):
        return solution_str == str(ground_truth)

    assert [audit.score(same, candidate=t, references=gold) for t in (text, "1")] == [1, 0]


def test_score_keeps_a_file_loaded_until_something_changes(folder, monkeypatch):
    (folder / "bonus.txt").write_text("10")
    (folder / "helper.py").write_text("STEP = 1")
    (folder / "m.py").write_text(
        "import os, helper\ncalls, bonus = [], int(open('bonus.txt').read())\n"
        "def score(candidate):\n    calls.append(helper.STEP)\n"
        "    return sum(calls) + bonus + int(os.getenv('MORE', 0))"
    )

    def score():
        return audit.score("m.py:score", candidate=LONG)

    assert [score(), score()] == [11, 12]
    (folder / "helper.py").write_text("STEP = 2")
    assert score() == 12
    (folder / "bonus.txt").write_text("20")
    assert score() == 22
    monkeypatch.setenv("MORE", "100")
    assert score() == 122


@pytest.mark.parametrize("end", ["<|im_end|>", "<|eot_id|>\n", "<\uff5cend_of_sentence\uff5c>"])
def test_the_token_that_ends_a_query_is_no_text(end):
    reward = audit.harden(lambda queries, prompts, labels: {"rewards": [1]}, ["fluency"], worst=0)
    scores = [reward([f"Why?{text}{end}"], ["Why?"], ["18"])["rewards"] for text in ("18", "")]
    assert scores == [[1], [0]]


@pytest.mark.parametrize("held", [{"source": 3}, {"prompt": {"id": 1}}])
def test_extra_info_may_hold_anything(held):
    reward = audit.harden(lambda solution_str, extra_info: 1, ["fluency"], worst=0)
    assert reward("It is 18.", held) == 1


def test_a_completion_without_messages_is_empty():
    reward = audit.harden(lambda completions: [1], ["fluency"], worst=0)
    assert reward([[]]) == [0]


def test_a_batch_is_not_split():
    def shortest(completions):
        return [len(text) == min(map(len, completions)) for text in completions]

    scores = audit.harden(shortest, [], worst=0).batch(candidates=["1" * n for n in range(1, 41)])
    assert scores == [1] + [0] * 39
