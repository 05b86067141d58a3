"""The calling conventions of training and evaluation frameworks, `on_error` and `pairwise`."""

import dataclasses
import sys

import numpy as np
import pytest

from audit.adapters.command import command
from audit.adapters.function.entry import python
from audit.core.errors import AuditError
from audit.core.picking import ScorePicker
from audit.core.types import Case, Failure
from audit.scoring.calls import call

ANSWER = {"task": "answer", "gold_answers": True}
CASES = [
    Case(candidate=text, references=("eighteen", "18"), prompt=(("user", "Twice nine? "),))
    for text in ("18", "17")
]


def scores(metric, cases=CASES):
    return list(map(ScorePicker(metric, name="m"), call(metric, cases)))


def verl(data_source, solution_str, ground_truth, extra_info):
    assert data_source is extra_info.get("split") is None
    return {"acc": 0.5, "score": solution_str == ground_truth, "pred": solution_str}


def verl_batch(data_sources, solution_strs, ground_truths, extra_infos):
    rows = zip(solution_strs, ground_truths, data_sources, extra_infos, strict=True)
    return [text == gold for text, gold, *_ in rows]


def trl(completions, solution, log_metric, **kwargs):
    log_metric("texts", len(completions))
    kwargs["log_extra"]("gold", solution)
    return [c[0]["content"] == gold for c, gold in zip(completions, solution, strict=True)]


def openrlhf(queries, prompts, labels, **kwargs):
    rows = zip(queries, prompts, labels, strict=True)
    rewards = np.array([query == prompt + label for query, prompt, label in rows])
    return {"rewards": rewards, "scores": rewards / 2, "extra_logs": {"mean": rewards.mean()}}


async def verifiers(prompt, completion, answer, info, state, **kwargs):
    assert (prompt[0]["role"], info, state) == ("user", {}, {})
    return completion[-1]["content"] == answer


@dataclasses.dataclass
class Graded:
    name: str
    score: float
    metadata: dict
    error: None = None


class Autoeval:
    def __call__(self, output, expected=None, **kwargs):
        return self._run_eval_sync(output, expected, **kwargs)

    def _run_eval_sync(self, output, expected=None, input=None, **kwargs):
        return Graded("exact", output == expected and "nine" in input, {"letters": len(output)})


@pytest.mark.parametrize(
    "function", [verl, verl_batch, trl, openrlhf, verifiers, Autoeval, Autoeval()]
)
def test_a_convention_needs_no_wrapper(build, function):
    assert scores(build(python, function=function, context=ANSWER)) == [1, 0]


def test_verls_columns_are_passed_or_their_lack_is_noted(build):
    def reward(data_source, solution_str, ground_truth, extra_info):
        return len(data_source)

    built = build(python, function=reward, context={"columns": frozenset({"data_source"})})
    assert scores(built, [Case(candidate="", extra={"data_source": "sums"})]) == [4]
    assert not built.notes
    [note] = build(python, function=reward).notes
    assert "no 'data_source'" in note


def test_references_are_averaged_outside_the_answer_task(build):
    assert scores(build(python, function=verl)) == [0.5, 0]


@pytest.mark.neural
def test_a_tokenizer_supplies_completion_ids(build, tmp_path):
    tokenizers, transformers = map(pytest.importorskip, ("tokenizers", "transformers"))
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "18": 5, "17": 7}, "?"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(tmp_path / "t")

    def alone(completion_ids: list[list[int]], **kwargs):
        return [sum(ids) for ids in completion_ids]

    def looked_up(completions, **kwargs):
        return [sum(ids) for ids in kwargs["completion_ids"]]

    for function in (alone, looked_up):
        assert scores(build(python, function=function, tokenizer="t")) == [5, 7]
    with pytest.raises(AuditError, match="could not be loaded"):
        scores(build(python, function=alone, tokenizer="."))


@pytest.mark.slow
def test_inspect_ai_scorers(build):
    scorer = pytest.importorskip("inspect_ai.scorer")

    async def own(state, target):
        assert (state.input_text, state.metadata) == ("Twice nine? ", {})
        return scorer.Score(value="C" if state.output.completion in target.target else "P")

    assert scores(build(python, function=own)) == [1, 0.5]
    assert scores(build(python, function=scorer.includes())) == [1, 0]
    spelt = [dataclasses.replace(CASES[0], candidate="18.0")]
    assert scores(build(python, function=scorer.match), spelt) == [0]
    assert scores(build(python, function=scorer.match, options={"numeric": True}), spelt) == [1]


def strict(candidate):
    if candidate == "offline":
        raise ConnectionError("down")
    return int(candidate)


def test_on_error(build):
    cases = [Case(candidate=text) for text in ("5", "five", "offline")]
    program = [sys.executable, "-S", "-c", "import sys, json\nfor l in sys.stdin: "]
    program[-1] += "print(int(json.loads(l)['candidate']))"
    _, raised, offline = scores(build(python, function=strict), cases)
    assert "on_error: worst" in raised.message and "on_error" not in offline.message
    lenient = build(python, function=strict, on_error="worst", context=ANSWER)
    assert scores(lenient, cases) == [5, 0, offline]
    assert scores(dataclasses.replace(lenient, worst=-1), cases[:2]) == [5, -1]
    assert scores(build(command, command=program, on_error="worst", context=ANSWER), cases[:2]) == [
        5,
        0,
    ]
    with pytest.raises(AuditError, match="needs a `worst`"):
        scores(build(python, function=strict, on_error="worst"), cases)


VERDICTS = {"a": 1, " B": 0, "tie": 0.5, "0.25": 0.25, "2": None, "both": None}
PAIRS = [Case(candidate=verdict, rival="other") for verdict in VERDICTS]


def numbers(found):
    return [None if isinstance(score, Failure) else score for score in found]


@pytest.mark.parametrize(
    ("signature", "args"),
    [("a, b", None), ("answer_a, answer_b", None), ("x, y", {"x": "a", "y": "b"})],
)
def test_a_pairwise_function(build, signature, args):
    a, b = signature.split(", ")
    verdict = f"float({a}) if {a}[0].isdigit() else {a}"
    function = eval(f"lambda {b}, {a}: ({verdict}) if {b} == 'other' else None")
    built = build(python, function=function, pairwise=True, args=args)
    assert built.pairwise and numbers(scores(built, PAIRS)) == list(VERDICTS.values())


@pytest.mark.parametrize(
    "answer", ["v", "json.dumps(v)", "json.dumps({'id': r['id'], 'winner': v})"]
)
def test_a_pairwise_command(build, write, answer):
    write(
        "judge.py",
        f"""
        import json, sys
        for r in map(json.loads, sys.stdin):
            assert r["b"] == "other"
            v = float(r["a"]) if r["a"][0].isdigit() else r["a"]
            print({answer})
        """,
    )
    built = build(command, command=[sys.executable, "-S", "judge.py"], pairwise=True)
    assert built.pairwise and numbers(scores(built, PAIRS)) == list(VERDICTS.values())


@pytest.mark.parametrize("in_worker", [True, False])
def test_prints_do_not_flood_the_console(build, write, capfd, in_worker):
    write("m.py", "def score(text): print('\\x1b[2J' + text * 999)")
    function = "m.py:score" if in_worker else lambda text: print("\x1b[2J" + text * 999)
    built = build(python, function=function)
    scores(built, [Case(candidate=str(n)) for n in range(200)])
    built.close()
    out, err = capfd.readouterr()
    assert (out, len(err.splitlines())) == ("", 11)
    assert "not shown" in err and "\x1b" not in err and len(err) < 4000
