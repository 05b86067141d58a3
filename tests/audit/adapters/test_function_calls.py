"""Matching parameters and reading results, on callables that run in this process."""

import asyncio
import collections
import dataclasses
import functools
import math
import sys
import threading
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.adapters.function.entry import python
from audit.core.errors import AuditError
from audit.core.types import Case, Context, Failure
from audit.plugins import metric

CASE = Case(
    candidate="cand",
    references=("r1", "ref2"),
    source=("d1", "d2"),
    extra={"solution": "42", "topic": "rain"},
)
COLUMNS = {"columns": frozenset(CASE.extra)}
SOURCE = "d1\n\nd2"
CHAT = [[{"role": "assistant", "content": "cand"}]]
Triple = collections.namedtuple("Triple", "precision recall")


@dataclasses.dataclass
class Verdict:
    score: float
    reason: str


def texts(*candidates):
    return [Case(candidate=candidate, references=("r",)) for candidate in candidates]


def spy(signature):
    """Return a function with this signature, and the list of the arguments of its calls."""
    calls = []
    names = {"calls": calls}
    exec(f"def score({signature}):\n    calls.append(dict(locals()))\n    return 1", names)
    return names["score"], calls


@pytest.mark.parametrize(
    ("signature", "options", "expected"),
    [
        ("candidate", {}, ["cand"]),
        ("references, candidate", {}, [["r1", "ref2"], "cand"]),
        ("hyp, refs, src, /", {}, ["cand", ["r1", "ref2"], SOURCE]),
        ("*, prediction, target", {}, ["cand", "r1"]),
        ("y_true, y_pred", {}, ["r1", "cand"]),
        ("summary, article", {}, ["cand", SOURCE]),
        ("prediction, summary", {}, ["cand", "r1"]),
        ("question, answer", {}, [SOURCE, "cand"]),
        ("text", {}, ["cand"]),
        ("generated_text, reference_texts", {}, ["cand", ["r1", "ref2"]]),
        ("response, documents", {}, ["cand", ["d1", "d2"]]),
        ("candidate, source: list[str]", {}, ["cand", ["d1", "d2"]]),
        ("candidate, reference: list[str]", {}, ["cand", ["r1", "ref2"]]),
        ("candidate, topic, solution", {}, ["cand", "rain", "42"]),
        ("candidate, context=5, target=0.5, n=2", {}, ["cand", 5, 0.5, 2]),
        ("candidate, n=2", {"options": {"n": 3}}, ["cand", 3]),
        (
            "a, b, c",
            {"args": {"b": "candidate", "a": "source", "c": "topic"}},
            [SOURCE, "cand", "rain"],
        ),
        ("text, summary", {"args": {"text": "source"}}, [SOURCE, "cand"]),
        ("candidates, references", {}, [["cand"], [["r1", "ref2"]]]),
        ("predictions: list[str], references: list[str]", {"batch": 1}, [["cand"], ["r1"]]),
        ("hypotheses, sources", {}, [["cand"], [SOURCE]]),
        ("xs", {"args": {"xs": "candidates"}}, [["cand"]]),
        ("prediction: list[str]", {"batch": True}, [["cand"]]),
        ("prompts, completions, solution", {}, [[SOURCE], ["cand"], ["42"]]),
        ("prompts, completions, article", {}, [[SOURCE], ["cand"], [SOURCE]]),
        ("completions, topics", {}, [["cand"], ["rain"]]),
        ("completions: list[dict]", {}, [CHAT]),
        ("completions: list[list[dict[str, str]]]", {}, [CHAT]),
        (
            "completions, prompts",
            {"messages": True},
            [CHAT, [[{"role": "user", "content": SOURCE}]]],
        ),
    ],
)
def test_parameters_are_matched_by_name(build, signature, options, expected):
    function, calls = spy(signature)
    assert list(build(python, function=function, context=COLUMNS, **options).score([CASE])) == [1]
    assert list(calls[0].values()) == expected


@pytest.mark.parametrize(
    ("signature", "options", "message"),
    [
        ("a, b", {}, "args: {a: candidate, b: reference}"),
        ("*args, **kwargs", {}, "names the text to score"),
        ("prediction, response", {}, "any of prediction, response"),
        ("candidate, threshold", {}, "options: {threshold: VALUE}"),
        ("text, summary", {}, "args: {text: "),
        ("candidate, reference, target", {}, "'target'"),
        ("candidate, article, context", {}, "'context'"),
        ("hypothesis: list[str]", {}, "`batch: true`"),
        ("candidate", {"batch": 8}, "args: {candidate: candidates}"),
        ("candidate, gold", {"args": {"glod": "reference"}}, "Did you mean 'gold'"),
        ("candidate, gold", {"args": {"gold": "refrence"}}, "Did you mean 'reference'"),
        ("candidate, n=1", {"options": {"m": 2}}, "no parameter 'm'"),
        ("completion_ids, **kwargs", {}, "tokenizer: NAME"),
        ("completions, completion_ids", {}, "tokenizer: NAME"),
        ("completions, trainer_state", {}, "only during training"),
        ("x, y", {"pairwise": True}, "args: {first: a, second: b}"),
        ("a, b", {"pairwise": True, "on_error": "worst"}, "does not fit"),
    ],
)
def test_an_unclear_signature_is_an_error_with_the_fix(build, signature, options, message):
    with pytest.raises(AuditError) as raised:
        build(python, function=spy(signature)[0], **options)
    assert message in str(raised.value)


def test_a_parameter_with_a_default_is_optional(build):
    built = build(python, function=lambda candidate, references, source="none": len(source))
    assert (built.reads, built.optional) == ({"references", "cell", "source"}, {"cell", "source"})
    assert list(built.score([CASE, *texts("x")])) == [len(SOURCE), len("none")]


@pytest.mark.parametrize(
    ("combine", "expected"), [("mean", 3), ("max", 4), ("min", 2), ("first", 2)]
)
def test_one_reference_at_a_time(build, combine, expected):
    for function in (
        lambda candidate, reference: {"n": len(reference)},
        lambda completions, reference: [{"n": len(text)} for text in reference],
        lambda predictions, references: [{"n": len(text.strip())} for text in references],
    ):
        built = build(python, function=function, combine=combine)
        assert list(built.score([CASE, *texts("x")])) == [{"n": expected}, {"n": 1}]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (True, 1.0),
        (Decimal("0.5"), 0.5),
        (np.float32(0.5), 0.5),
        (np.array([[0.5]]), 0.5),
        (SimpleNamespace(score=12.5), 12.5),
        ({"f": np.int64(2), "why": "text", "all": [1, 2]}, {"f": 2.0}),
        ({"rouge1": Triple(0.25, 0.5)}, {"rouge1.precision": 0.25, "rouge1.recall": 0.5}),
        (Verdict(0.5, "fine"), {"score": 0.5}),
    ],
)
def test_results_become_plain_numbers(build, value, expected):
    assert list(build(python, function=lambda candidate: value).score([CASE])) == [expected]


@pytest.mark.parametrize("value", ["0.5", [1, 2], {}, {"why": "x"}, 1j, 10**400, object()])
def test_junk_is_a_failure(build, value):
    [score] = build(python, function=lambda candidate: value).score([CASE])
    assert "not a number" in score.message


def test_nan_against_one_reference_is_not_hidden_by_max(build):
    def function(candidate, reference):
        return 1.0 if reference == "r1" else math.nan

    [score] = build(python, function=function, combine="max").score([CASE])
    assert math.isnan(score)


@pytest.mark.neural
def test_torch_modules_and_tensors(build):
    torch = pytest.importorskip("torch")

    class Reward(torch.nn.Module):
        def forward(self, texts):
            return torch.tensor([[float(len(text))] for text in texts], requires_grad=True)

    assert list(build(python, function=Reward()).score(texts("a", "bb"))) == [1, 2]


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda candidates: np.array([len(c) for c in candidates]), [1, 2]),
        (lambda candidates: (len(c) for c in candidates), [1, 2]),
        (lambda candidates: {"n": [len(c) for c in candidates], "id": "v1"}, [{"n": 1}, {"n": 2}]),
        (lambda candidates: sum(map(len, candidates)), [1, 2]),
        (lambda candidates: {"n": sum(map(len, candidates)), "p": [7, 8]}, [{"n": 1}, {"n": 2}]),
    ],
)
def test_a_batch_gives_each_text_its_own_score(build, function, expected):
    assert list(build(python, function=function).score(texts("a", "bb"))) == expected


@given(st.lists(st.sampled_from(["a", "bb", "raise", "skip", "none"])), st.integers(1, 6))
def test_a_fault_in_a_batch_costs_only_its_own_score(candidates, size):
    def reward(completions):
        assert len(completions) <= size and "raise" not in completions
        return [None if text == "none" else len(text) for text in completions if text != "skip"]

    scores = python(function=reward, context=Context(), batch=size).score(texts(*candidates))
    found = [None if isinstance(score, Failure) or np.isnan(score) else score for score in scores]
    assert found == [len(text) if len(text) < 3 else None for text in candidates]


def test_a_conversational_reward_gets_messages(build):
    def reward(prompts, completions, completion_ids, **kwargs):
        return [len(completion[0]["content"]) for completion in completions]

    built = build(python, function=reward, context=COLUMNS)
    assert (list(built.score([CASE])), built.reads) == ([4], {"prompt"})


@pytest.mark.parametrize("key", ["content", "role"])
def test_the_first_call_shows_that_a_function_wants_messages(build, key):
    calls = []

    def reward(completion, prompt):
        calls.append(completion)
        return sum(len(message[key]) for message in [*prompt, *completion])

    expected = len(SOURCE + "cand") if key == "content" else len("userassistant")
    assert list(build(python, function=reward).score([CASE] * 3)) == [expected] * 3
    assert calls == ["cand", *CHAT * 3]


def test_the_first_call_shows_that_a_function_wants_texts(build):
    def reward(completions):
        return [len(text.split() + CHAT[0][0]["content"].split()) for text in completions]

    assert list(build(python, function=reward).score([CASE])) == [2]


ASKED = Case(
    candidate="cand", references=("18",), source=("doc",), prompt=(("system", "s"), ("user", "q"))
)
VIEWS = {"task": "prompt", "final": "references", "golds": "references", "passages": "source"}


@pytest.mark.parametrize(
    ("signature", "options", "expected"),
    [
        ("candidate, question, context", {}, ["system: s\n\nuser: q", "doc"]),
        (
            "candidate, input: list[dict]",
            {},
            [[{"role": "system", "content": "s"}, {"role": "user", "content": "q"}]],
        ),
        ("candidate, final, passages", {}, ["18", ["doc"]]),
        ("candidate, golds", {}, [["18"]]),
        ("candidate, references, final", {}, [["18"], ["18"]]),
        ("candidate, x", {"args": {"x": "final"}}, ["18"]),
        ("candidate, x", {"args": {"x": "prompt"}}, ["system: s\n\nuser: q"]),
        ("completions, final", {}, [["18"]]),
    ],
)
def test_the_prompt_and_views_of_mapped_columns(build, signature, options, expected):
    function, calls = spy(signature)
    list(build(python, function=function, context={"views": VIEWS}, **options).score([ASKED]))
    assert list(calls[0].values())[1:] == expected


def test_only_a_function_that_uses_its_kwargs_reads_views(build):
    def layout(completions, **kwargs):
        """It ignores `kwargs`."""
        return [1]

    def lookup(completions, **kwargs):
        return [int(kwargs["final"][0])]

    def forward(completions, **kwargs):
        return [int(dict(kwargs)["final"][0])]

    built = [build(python, function=f, context={"views": VIEWS}) for f in (layout, lookup, forward)]
    assert ["references" in one.reads for one in built] == [False, True, True]
    assert [list(one.score([ASKED])) for one in built] == [[1], [18], [18]]


def test_a_reward_that_calls_a_chat_model_gets_texts(build):
    reply = {"choices": [{"message": {"content": "12"}}]}

    def reward(completions):
        return [len(c) + int(reply["choices"][0]["message"]["content"]) for c in completions]

    assert list(build(python, function=reward).score([CASE])) == [16]


def test_a_reward_finds_prompts_and_columns_in_kwargs(build):
    seen = {}

    def reward(completions, **kwargs):
        seen.update(kwargs)
        return [len(kwargs["references"][0])]

    assert list(build(python, function=reward, context=COLUMNS).score([CASE])) == [2]
    assert seen.pop("log_metric")("n", 1) is seen.pop("log_extra")("n", [1]) is None
    assert seen == {
        "prompts": [SOURCE],
        "references": [["r1", "ref2"]],
        "solution": ["42"],
        "topic": ["rain"],
    }


def test_an_object_that_aggregates_gets_one_case_a_call(build):
    class Mean:
        def compute(self, *, predictions=None, references=None, **kwargs):
            return {"n": sum(map(len, predictions)) / len(predictions), "refs": len(references[0])}

    scores = build(python, function=Mean()).score([CASE, *texts("x")])
    assert list(scores) == [{"n": 4, "refs": 2}, {"n": 1, "refs": 1}]


def test_a_function_named_compute_may_take_one_text(build):
    def compute(candidate):
        return len(candidate)

    assert list(build(python, function=compute).score([CASE])) == [4]


@pytest.mark.slow
@pytest.mark.parametrize(("nested", "expected"), [(True, 2), (False, 3)])
def test_a_real_evaluate_module(build, tmp_path, nested, expected):
    evaluate, datasets = pytest.importorskip("evaluate"), pytest.importorskip("datasets")
    text = datasets.Value("string")
    features = {"predictions": text, "references": datasets.Sequence(text) if nested else text}

    class Size(evaluate.Metric):
        def _info(self):
            return evaluate.MetricInfo("", "", features=datasets.Features(features))

        def _compute(self, predictions, references, extra=0):
            return {"n": len(references[0]) + extra}

    built = build(python, function=Size(cache_dir=str(tmp_path)), options={"extra": 10})
    assert list(built.score([CASE])) == [{"n": expected + 10}]


def test_coroutines_share_a_loop_even_inside_a_running_one(build):
    loops = set()

    async def score(candidate):
        loops.add(asyncio.get_running_loop())
        return len(candidate) or sys.exit(4)

    async def notebook():
        return list(build(python, function=score).score(texts("a", "", "bb")))

    first, failure, last = asyncio.run(notebook())
    assert (first, failure.message, last, len(loops)) == (1, "called sys.exit(4)", 2, 1)


def test_a_callable_can_be_given_a_time_out(build):
    release = threading.Event()
    built = build(python, function=lambda text: len(text) or release.wait(), timeout=0.5)
    failure, score = built.score(texts("", "a"))
    release.set()
    assert (failure.message, score) == ("timed out after 0.5 s", 1)


def test_a_declaration_is_honoured(build):
    @metric(version=2, higher_is_better=False, best=0, measures=["content"])
    def distance(candidate):
        return 0

    built = build(python, function=distance)
    assert (built.higher_is_better, built.best, built.measures) == (False, 0, {"content"})
    assert (built.reusable, built.portable, built.concurrency) == (True, False, 1)
    assert not build(python, function=lambda candidate: 0).reusable


def test_signatures_tell_callables_apart(build):
    class Model:
        def __init__(self, weights):
            self.weights = np.array(weights)

        def __call__(self, candidate):
            return self.weights.sum()

    def scaled(candidate, by=1):
        return by

    functions = [
        lambda candidate: 1,
        lambda candidate: 2,
        *map(lambda n: lambda candidate: n, (1, 2)),
        *[functools.partial(scaled, by=n) for n in (1, 2)],
        Model([1]),
        Model([2]),
    ]
    built = [build(python, function=function) for function in functions]
    assert len({str(one.details) for one in built}) == len(functions)
    again = [build(python, function=function, key="f") for function in functions]
    assert [one.details for one in again] == [one.details for one in built]


def test_a_class_or_a_value_is_refused(build):
    with pytest.raises(AuditError, match="Make an instance"):
        build(python, function=Verdict)
    with pytest.raises(AuditError, match="not a function"):
        build(python, function=3)
