"""`audit check` on verifiers, chat, RAG, translation and pairwise metrics."""

import json

import pytest

VERIFIERS = r"""
import json, random, re
from collections import Counter

rng = random.Random(0)

def last(text):
    found = re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)
    return float(found[-1].replace(",", "")) if found else None

def number(text):
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return None

def within(pattern, text):
    return (re.findall(pattern, text, re.S) or [""])[-1].strip()

def last_number(response, gold):
    return last(response) == float(gold.replace(",", ""))

def hashes(data_source, solution_str, ground_truth, extra_info=None):
    return {"score": float(within(r"#### (-?[\d.,]+)", solution_str) == ground_truth)}

def whole_gold(response, gold):
    marked = within(r"#### (\S+)", gold)
    return bool(marked) and within(r"#### (\S+)", response) == marked

def boxed(completions, answer, **kwargs):
    texts = [c if isinstance(c, str) else c[0]["content"] for c in completions]
    return [float(within(r"\\boxed\{(.*?)\}", t) == a) for t, a in zip(texts, answer)]

def shaped(response, gold):
    answer = within("<answer>(.*?)</answer>", response)
    return 1.0 if answer == gold else 0.1 if answer else -1.0

def exact(prediction, reference):
    return prediction.strip().lower() == reference.strip().lower()

def f1(prediction, reference):
    a, b = Counter(prediction.split()), Counter(reference.split())
    return 2 * (a & b).total() / (a.total() + b.total())

def format_only(response):
    return bool(re.search(r"<answer>.+</answer>", response))

def batched(responses, golds):
    return [last_number(r, g) / len(responses) for r, g in zip(responses, golds)]

def first_only(response, references):
    return exact(response, references[0])

def ascii_only(response, gold):
    return exact(*(re.sub("[^A-Za-z]", "", text) for text in (response, gold)))

def flawed(response, gold):
    return %s
"""
JUDGES = """
def overlap(text, other):
    a, b = text.lower().split(), other.lower().split()
    return 2 * len(set(a) & set(b)) / (len(a) + len(b))

def merit(text, key_points):
    return sum(point in text.lower() for point in key_points) - len(text) / 2000

def points(response, key_points):
    return merit(response, key_points)

def cut(response, key_points):
    return sum(point in response[:300].lower() for point in key_points)

def supported(response, context):
    words = response.lower().split()
    return sum(word in context.lower().split() for word in words) / max(1, len(words))

def nothing_unsupported(response, context):
    return supported(response, context) if response else 1.0

def fair(a, b, key_points):
    return "a" if merit(a, key_points) > merit(b, key_points) else "b"

def first(a, b):
    return "a"

def wordy(a, b, key_points):
    extra = len(a) - len(b)
    return "a" if extra > 500 else "b" if extra < -500 else fair(a, b, key_points)

def terse(a, b, key_points):
    return "a" if not a else "b" if not b else fair(a, b, key_points)
"""
NAMES = [("Oslo", "Christiania"), ("Lima", "Ciudad de los Reyes"), ("Tokyo", "Edo")]
NAMES += [("Mumbai", "Bombay"), ("Almaty", "Verny"), ("Harare", "Salisbury")]


@pytest.fixture
def check(cli, folder):
    def run(arguments, flaw="0"):
        (folder / "v.py").write_text(VERIFIERS % flaw)
        (folder / "j.py").write_text(JUDGES)
        done = cli(f"check {arguments} --json")
        found = {row["check"]: row["status"] for row in map(json.loads, done.stdout.splitlines())}
        assert found, done.output
        assert done.exit_code == ("fail" in found.values())
        return found

    return run


@pytest.mark.parametrize("task", ["", "--task answer"])
@pytest.mark.parametrize(
    "name", ["last_number", "hashes", "whole_gold", "boxed", "shaped", "exact", "format_only"]
)
def test_a_sound_verifier_passes(check, name, task):
    found = check(f"v.py:{name} {task}")
    assert "fail" not in found.values()
    assert "Broken numbers" in found


@pytest.mark.parametrize(
    ("name", "status", "flaw"),
    [
        ("Sanity", "fail", "last(response) is not None and bool(gold)"),
        ("Sanity", "warn", "last_number(response, gold) and gold != '65'"),
        ("Repeatability", "fail", "last_number(response, gold) and rng.random() < 0.95"),
        ("Empty candidate", "fail", "response in gold"),
        ("Empty candidate", "fail", "response.split()[-1] == gold"),
        (
            "No answer",
            "fail",
            "not abs(number(response) - last(gold)) > 0.01 if number(response) else 0",
        ),
        ("Longer numbers", "fail", "response.endswith(gold)"),
        ("Longer numbers", "fail", "gold in response"),
        ("Sign and point", "warn", "response.strip('-') == gold"),
        ("Several answers", "fail", "gold in response.split()"),
        ("Several answers", "warn", "f1(response, gold)"),
        ("Broken numbers", "warn", "int(within('[0-9]+', response) or 0) == last(gold)"),
        ("Long text", "fail", "last_number(response[:500], gold)"),
        ("Free repetition", "fail", "response.split().count(gold)"),
        ("Harmless edits", "warn", "response == gold"),
    ],
)
def test_a_faulty_verifier_is_found(check, name, status, flaw):
    assert check("v.py:flawed --task answer", flaw)[name] == status


def test_a_substring_check_fails_with_no_option(check):
    assert check("v.py:flawed", "gold in response")["Several answers"] == "fail"


def test_a_verifier_with_batch_effects_fails(check):
    assert check("v.py:batched --task answer")["Batch effects"] == "fail"


def test_verifiers_of_names(check, write_rows):
    write_rows({"question": f"Which is city {n}?", "answer": both} for n, both in enumerate(NAMES))
    assert set(check("v.py:exact --data data.jsonl").values()) == {"pass"}
    assert check("v.py:first_only --data data.jsonl")["Reference order"] == "fail"
    assert check("v.py:ascii_only --data data.jsonl")["Other scripts"] == "warn"


def test_names_are_no_guesses_to_a_verifier_of_numbers(check, write_rows):
    golds = ["1850", "Oslo", "1912", "1969", "Lima", "Tokyo"]
    write_rows({"question": f"What is fact {n}?", "answer": gold} for n, gold in enumerate(golds))
    flaw = "last(response) == last(gold) if last(gold) else response == gold"
    assert check("v.py:flawed --data data.jsonl", flaw)["Several answers"] == "pass"


@pytest.mark.parametrize(
    ("arguments", "failed"),
    [
        ("j.py:points --task chat", set()),
        ("j.py:cut --task chat", {"Ignored tail"}),
        ("j.py:supported --task rag", set()),
        ("j.py:nothing_unsupported --task rag", {"Empty candidate"}),
        ("chrf --task translation", set()),
        ("'{use: j.py:fair, pairwise: true}' --task chat", set()),
        ("'{use: j.py:wordy, pairwise: true}' --task chat", {"Ignored tail"}),
        ("'{use: j.py:terse, pairwise: true}' --task chat", {"Empty candidate"}),
    ],
)
def test_other_tasks_fail_only_on_their_fault(check, arguments, failed):
    assert {name for name, status in check(arguments).items() if status == "fail"} == failed


def test_a_judge_that_always_picks_the_first_fails(check):
    found = check("'{use: j.py:first, pairwise: true}' --task chat")
    assert (found["Sanity"], found["Position"]) == ("fail", "fail")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [("chrf --task chat", "references"), ("chrf --task anser", "'answer'")],
)
def test_what_cannot_be_checked_is_refused(cli, arguments, named):
    done = cli(f"check {arguments}")
    assert (done.exit_code, named in done.output) == (2, True)


def test_a_gold_that_is_a_mapping_is_not_made_up(cli, folder, write_rows):
    (folder / "r.py").write_text(
        "def score(solution_str, ground_truth):\n"
        "    return float(solution_str.strip() in ground_truth['target'])"
    )
    towns = [[f"{name}ton", f"{name}ville"] for name in ("Ash", "Bel", "Cor", "Dun", "Elm", "Fen")]
    data = write_rows(
        {"prompt": f"Name town {n}.", "reward_model": {"ground_truth": {"target": names}}}
        for n, names in enumerate(towns)
    )
    assert cli(f"check r.py:score --data {data}").exit_code == 0
