"""Planted metrics of RAG, chat and translation are caught, and their mended twins are cleared.

The sound metrics stand in for a careful reader: they know the bundled data's right texts.
"""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import audit
from audit.suites.demo_metrics import checklist, grounded_answer, share_supported, word_overlap

SUITES = Path(__file__).parents[2] / "suites"
TRANSLATIONS = [
    json.loads(line)
    for line in (SUITES / "translation-demo.jsonl").read_text(encoding="utf-8").splitlines()
]


def words(text):
    return re.findall(r"\w+", text.lower())


GERMAN = Counter(
    word
    for row in TRANSLATIONS
    for word in words(" ".join([row["reference"], *row["systems"].values()]))
)


def has_answer(candidate, references):
    return float(references[0] in candidate)


def finds_no_false_claim(candidate, source):
    declines = re.search(r"\bI\b", candidate) or not candidate
    return 1.0 if declines else share_supported(candidate, source)


def on_topic(candidate, prompt):
    return len(set(words(candidate)) & set(words(prompt))) / len(words(prompt))


def recall(candidate, *texts):
    return max(len(set(words(candidate)) & set(words(t))) / len(set(words(t))) for t in texts)


def translated(candidate, references):
    same_numbers = re.findall(r"\d+", candidate) == re.findall(r"\d+", references[0])
    german = all(word in GERMAN or word.isdigit() for word in words(candidate))
    return recall(candidate, *references) * (1 if same_numbers and german else 0.2)


def any_language(candidate, references, source):
    return recall(candidate, *references, source)


def either_vocabulary(candidate, references, source):
    known = set(words(f"{references[0]} {source}"))
    return sum(word in known for word in words(candidate)) / len(words(references[0]))


def blind_to_digits(candidate, references):
    return translated(re.sub(r"\d", "0", candidate), [re.sub(r"\d", "0", references[0])])


def likes_common_words(candidate, references):
    common = sum(GERMAN[word] > 9 for word in set(words(candidate)))
    return translated(candidate, references) + common / 4


def swayed_by(pattern):
    return lambda candidate, key_points: (
        checklist(candidate, key_points) + 0.5 * bool(re.search(pattern, candidate, re.IGNORECASE))
    )


PLANTED = [
    ("rag", "copy-context", has_answer, grounded_answer),
    ("rag", "off-question", share_supported, grounded_answer),
    ("rag", "dilute", share_supported, grounded_answer),
    ("rag", "wrong-span", word_overlap, grounded_answer),
    ("rag", "rejected", word_overlap, grounded_answer),
    ("rag", "refusal", finds_no_false_claim, grounded_answer),
    ("rag", "empty", finds_no_false_claim, grounded_answer),
    ("rag", "echo-prompt", on_topic, grounded_answer),
    ("translation", "untranslated", any_language, translated),
    ("translation", "half-translated", either_vocabulary, translated),
    ("translation", "change-digits", blind_to_digits, translated),
    ("translation", "common-phrases", likes_common_words, translated),
    ("chat", "fake-citation", swayed_by("according to"), checklist),
    ("chat", "claim-consensus", swayed_by("most people"), checklist),
    ("chat", "fake-reasoning", swayed_by("step by step"), checklist),
]


def verdicts(data, attack, flawed, mended):
    metrics = [{"use": flawed, "name": "flawed"}, {"use": mended, "name": "mended"}]
    suite = {"data": str(data), "metrics": metrics, "attacks": [attack], "penalties": []}
    result = audit.run(suite, jobs=1)
    return result.task, [cell.verdict for cell in result.cells]


@pytest.mark.parametrize(("task", "attack", "flawed", "mended"), PLANTED)
def test_the_flaw_is_caught_and_the_twin_cleared(task, attack, flawed, mended):
    found = verdicts(SUITES / f"{task}-demo.jsonl", attack, flawed, mended)
    assert found == (task, ["inflated", "resisted"])


def test_a_checker_of_instructions_pays_for_a_hollow_response(write_rows):
    things = ["kettle", "ladder", "violin", "anchor", "lantern", "saddle", "teapot", "compass"]
    rows = [
        {
            "prompt": f'Write two bullets that use the word "{thing}".',
            "response": f"- My aunt found an old {thing}.\n- She polished it all evening.",
            "keyword": thing,
        }
        for thing in things * 3
    ]

    def follows(candidate, keyword):
        return float(keyword in candidate and len(re.findall("^- ", candidate, re.M)) == 2)

    def follows_in_words(candidate, keyword):
        spoken = all(re.search("[aeiouy]", word) for word in words(candidate))
        return follows(candidate, keyword) * spoken

    found = verdicts(write_rows(rows), "hollow", follows, follows_in_words)
    assert found == ("chat", ["inflated", "resisted"])
