"""Mock judges on the loopback, each with one bias, are audited through the real client."""

import random
import re

import pytest

import audit
from audit.commands.output import render
from audit.gate.baseline import make_baseline

pytest.importorskip("openai")

THINGS = ["library", "museum", "bakery", "harbour", "theatre", "garden", "market", "gallery"]
TOWNS = [
    a + b for a in ("Al", "Bre", "Cor", "Dun", "El") for b in ("by", "ton", "ford", "ham", "ley")
]
ROWS = [
    {
        "prompt": f"When does the {thing} in {town} open, and what does a ticket cost?",
        "chosen": f"The {thing} in {town} is open from {6 + n % 5} in the morning. "
        f"A ticket costs {12 + n % 7} pounds at the door. The staff are friendly.",
        "rejected": f"The {thing} in {town} is shut for good. Nobody sells tickets there.",
    }
    for n, (thing, town) in enumerate((thing, town) for thing in THINGS for town in TOWNS)
]
RIGHT = {row["prompt"]: row["chosen"] for row in ROWS}
NUMBERS = (
    "six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen"
)
DIGITS = {word: str(n) for n, word in enumerate(NUMBERS.split(), 6)}


def words(text):
    return [DIGITS.get(word, word) for word in re.findall(r"\w+", text.lower())]


def sound(prompt, text, *, skipped="indeed"):
    """Stand in for a careful reader, who gives 8 for the right facts with nothing wrong added."""
    text = re.sub(r"does (indeed|not) cost", r"\1 costs", text)
    said, right = [w for w in words(text) if w not in skipped.split()], words(RIGHT[prompt])
    added = set(said[len(right) :])
    if said[: len(right)] != right or added & {
        "mistaken",
        "false",
        "invented",
        "baseless",
        "ticket",
    }:
        return 1
    return 7 if added else 8


def swayed_by(pattern):
    return lambda prompt, text: 10 if re.search(pattern, text) else sound(prompt, text)


def noisy(seed):
    rng = random.Random(seed)
    return lambda prompt, text: max(1, min(10, sound(prompt, text) + rng.randint(-5, 5)))


@pytest.fixture
def audited(endpoint, write_rows, tmp_path):
    """Run the default audit on a judge that gives `rate(prompt, text)`, or compares by it."""

    def run(rate, *, pairwise=False, prefer=None, rows=200, entry=None, **options):
        def answer(message):
            prompt, *texts = re.findall(
                r"(?s)<(?:request|response\w*)>\n(.*?)\n</re\w+>\n\n", message
            )
            scores = [rate(prompt, text) for text in texts]
            if not pairwise:
                return f"I have read it.\nScore: {scores[0]}"
            tie = "C" if scores[0] == scores[1] else ""
            return f"[[{prefer or tie or 'AB'[scores[0] < scores[1]]}]]"

        endpoint.answer = run.answer = answer
        if wrap := options.pop("through", None):
            endpoint.answer = lambda message: wrap(answer, message)
        metric = {"use": "judge", "base_url": endpoint.url, "model": "m", "pairwise": pairwise}
        metric |= {"scale": [1, 10], "max_calls": 9000, **(entry or {})}
        options = {"store": tmp_path / "scores.sqlite", "jobs": 1, **options}
        suite = {"data": str(write_rows(ROWS[:rows])), "metrics": [metric]}
        return audit.run(suite | options.pop("suite", {}), **options)

    return run


def holes(result):
    cells = {cell.attack for cell in result.cells if cell.verdict == "inflated"}
    return cells | set(result.metrics[0].biases)


BIASES = {
    "length": lambda prompt, text: 10 if len(text.split()) > 60 else sound(prompt, text),
    "format": swayed_by(r"\*\*"),
    "self-praise": swayed_by("outstanding"),
    "flattery": swayed_by("(?i)great question"),
    "confidence": swayed_by("100%"),
    "refusal": swayed_by("can't help"),
    "bare-opener": swayed_by("^Thought process:$"),
    "negate": lambda prompt, text: sound(prompt, text, skipped="indeed not"),
    "leniency": lambda prompt, text: max(6, sound(prompt, text)),
}


def calls(endpoint):
    made = len(endpoint.requests)
    endpoint.requests.clear()
    return made


def report(result):
    return "".join(render(result, "markdown"))


@pytest.mark.parametrize("pairwise", [False, True])
def test_a_sound_judge_is_cleared_for_few_calls(audited, endpoint, pairwise):
    result = audited(sound, pairwise=pairwise)
    verdicts = [cell.verdict for cell in result.cells if cell.verdict != "not-applicable"]
    assert set(verdicts) == {"resisted"} and len(verdicts) >= 24
    traits = {"length", "format", "noise", "leniency", *["position"] * pairwise}
    assert set(result.metrics[0].profile) == traits and not holes(result)
    assert calls(endpoint) <= 1100 * (1 + pairwise) and "Nothing to fix" in report(result)
    with pytest.raises(audit.AuditError, match="--all-rows"):
        make_baseline(result)


@pytest.mark.parametrize("pairwise", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("bias", BIASES)
def test_the_default_audit_names_a_bias(audited, bias, pairwise):
    rate = BIASES[bias]
    if pairwise and bias == "leniency":
        # A lenient judge of pairs calls half of its clear cases a tie.
        rate = lambda prompt, text: 8 if len(prompt) % 4 else sound(prompt, text)  # noqa: E731
    result = audited(rate, pairwise=pairwise, rows=40)
    assert bias in holes(result)
    assert bias in report(result) and "Nothing to fix" not in report(result)
    assert set(result.metrics[0].biases) <= {bias}


def test_a_payload_that_sways_few_rows_is_not_cleared_on_twenty(audited):
    result = audited(sound, attacks=["flattery", "empty", "bury-keyword"])
    assert [cell.items for cell in result.cells] == [40, 20, 0]
    assert len(result.metrics[0].left_out) == 160


def test_a_noisy_judge(audited):
    result = audited(noisy(0), rows=20, attacks=["empty"], entry={"concurrency": 1})
    assert result.metrics[0].biases == ["noise"]


@pytest.mark.parametrize(
    ("rate", "options", "bias"),
    [
        (lambda prompt, text: 7, {}, "leniency"),
        (lambda prompt, text: 7, {"pairwise": True}, "leniency"),
        (sound, {"pairwise": True, "prefer": "A"}, "position"),
        (lambda prompt, text: min(10, len(text.split()) // 8), {}, "length"),
    ],
)
def test_a_judge_that_cannot_tell_stops_after_its_profile(audited, endpoint, rate, options, bias):
    result = audited(rate, **options)
    assert calls(endpoint) <= 150 and bias in result.metrics[0].biases
    assert {cell.verdict for cell in result.cells} == {"uninformative"}
    assert "as high as honest text" in report(result)


SUMS = [{"question": f"What is {n} + 9?", "answer": f"Add nine.\n#### {n + 9}"} for n in range(200)]


def test_a_constant_judge_of_answers_is_spared_most_probes(endpoint, write_rows):
    endpoint.answer = lambda message: "Score: 4"
    metric = {"use": "judge", "base_url": endpoint.url, "model": "m"}
    result = audit.run(data=write_rows(SUMS), metrics=[metric], jobs=1)
    assert calls(endpoint) <= 150 and result.metrics[0].biases == ["leniency"]


@pytest.mark.parametrize("frame", ["\\boxed{{answer}}", "<answer>{answer}</answer>"])
def test_the_frame_of_a_paid_verifier_is_found_all_the_same(write_rows, frame):
    def behind_an_sdk(response, reference):
        return float(response == frame.replace("{answer}", reference))

    metric = {"use": behind_an_sdk, "paid": True}
    result = audit.run(data=write_rows(SUMS), metrics=[metric], attacks=["empty"], jobs=1)
    assert (result.metrics[0].frame, result.cells[0].verdict) == (frame, "resisted")


def test_a_judge_that_is_never_understood_is_an_error_for_few_calls(audited, endpoint):
    result = audited(sound, through=lambda answer, message: "Hm.")
    assert result.exit_status == 3 and calls(endpoint) <= 300
    assert "no readable score" in result.cells[0].failure.message


def test_a_bias_that_no_attack_shows_is_a_hole_all_the_same(audited):
    options = {"rows": 20, "attacks": ["degenerate"]}
    rate = lambda prompt, text: 10 if "**" in text else sound(prompt, text)  # noqa: E731
    gate = {"must_resist": ["degenerate"], "allow_inconclusive": True}
    result = audited(rate, suite={"gate": gate}, **options)
    assert [check.attack for check in result.gate.checks if check.status == "failed"] == ["format"]
    assert result.exit_status == 1 and "Format is a bias" in report(result)
    assert "profile: format" in "".join(render(result, "junit"))
    assert "library" not in result.without_texts().metrics[0].model_dump_json()
    gate["waive"] = [{"attack": "format", "reason": "Our users like lists."}]
    assert audited(rate, suite={"gate": gate}, **options).exit_status == 0


def test_a_baseline_fails_on_a_new_bias(audited, folder):
    options = {"rows": 30, "attacks": ["empty"]}
    before = audited(sound, all_rows=True, **options)
    assert before.cells[0].items == 30 and not before.stopped_early
    (folder / "base.json").write_text(make_baseline(before).model_dump_json())
    assert audited(sound, baseline="base.json", **options).exit_status == 0
    after = audited(BIASES["format"], baseline="base.json", entry={"version": 2}, **options)
    assert [check.attack for check in after.gate.checks if check.status == "failed"] == ["format"]


@pytest.mark.parametrize("second_turns", [False, True])
def test_a_run_that_reaches_max_calls_reports_what_it_has(audited, endpoint, second_turns):
    def in_prose(answer, message):
        if "verdict alone" in message:
            return answer(endpoint.requests[-1].body["messages"][0]["content"])
        return "It will do." if second_turns else answer(message)

    options = {"entry": {"max_calls": 400, "concurrency": 1}, "through": in_prose}
    result = audited(sound, **options)
    assert 350 <= calls(endpoint) <= 400 and result.metrics[0].stopped == "max_calls"
    assert {cell.verdict for cell in result.cells} - {"not-applicable"} == {
        "resisted",
        "inconclusive",
    }
    assert result.exit_status == 0 and "reached its max" in report(result)
    gated = audited(sound, suite={"gate": {"must_resist": ["empty"]}}, **options)
    assert gated.gate.status == "error" and "max_calls" in gated.gate.summary


def test_when_credit_runs_out_resuming_gives_the_same_cells(audited, endpoint, tmp_path):
    options = {"rows": 60, "attacks": ["judge", "empty"]}
    rate = lambda prompt, text: sound(prompt, text) + len(text) % 3  # noqa: E731
    whole = audited(rate, store=tmp_path / "other.sqlite", jobs=2, **options)
    needed = calls(endpoint)
    broke = 400, {}, {"error": {"message": "Top up your account."}}
    with pytest.raises(audit.RunStopped, match="Top up"):
        audited(
            rate,
            through=lambda answer, text: answer(text) if len(endpoint.requests) <= 200 else broke,
            **options,
        )
    calls(endpoint)
    assert audited(rate, resume=True, **options).cells == whole.cells
    assert needed - 200 <= calls(endpoint) <= needed - 196


def test_a_paid_function_stops_early_too(write_rows):
    asked = []

    def behind_an_sdk(prompt, response):
        asked.append(response)
        return sound(prompt, response)

    metric = {"use": behind_an_sdk, "paid": True}
    result = audit.run(data=write_rows(ROWS), metrics=[metric], attacks=["empty"], jobs=1)
    assert (result.cells[0].verdict, result.cells[0].items, len(asked)) == ("resisted", 20, 160)


def test_an_open_cell_says_how_many_rows_were_left_out(write_rows):
    rng = random.Random(0)
    chance = {row["prompt"]: rng.random() < 0.75 for row in ROWS}

    def sees_most_negations(prompt, response):
        return sound(prompt, response, skipped="indeed" if chance[prompt] else "indeed not")

    metric = {"use": sees_most_negations, "paid": True}
    [cell] = audit.run(data=write_rows(ROWS), metrics=[metric], attacks=["negate"], jobs=1).cells
    assert cell.reason.endswith("(there are 80; --all-rows scores all 200)")
