"""Penalties for prose pass over markup, formulas and code, and still judge the prose."""

import json
import math
import random
import re
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.core.types import Case
from audit.metrics.penalties.anaphora.entry import anaphora
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.prose import find_prose, unannounced
from audit.metrics.penalties.support.entry import support

QUESTION = "Ida has 20 pears, eats 5 and sells the rest for $3 each. How much does she make?"
SALAD = "the the pears of sells with makes she for the of and rest a in eats is than much to each"
SOURCE = (
    "A flood shut the bridge at Averly on Monday, police said. Buses were sent round by the coast "
    "and forty pupils stayed at school. Divers found cracks in two piers. It reopens on Friday."
)
REFERENCE = (
    "A flood closed the Averly bridge on Monday and diverted buses round the coast. Divers found "
    "cracks in the piers, and pupils stayed at school."
)
SUMMARY = (
    "- A flood shut the bridge at Averly on Monday.\n"
    "- Buses were sent round by the coast, and forty pupils stayed at school.\n"
    "- The bridge reopens to all traffic on Friday."
)
NOTE = """COMPLAINT
Right upper arm pain.
HISTORY
Ms. Roe reports right upper arm pain since Sunday.
MEDICATIONS
Losartan 50 mg by mouth twice daily.
Metformin 500 mg by mouth twice daily.
Naproxen 250 mg by mouth twice daily.
PLAN
Right upper arm pain, likely strain. Continue naproxen 250 mg by mouth twice daily."""


def reply(text, prompt=QUESTION, **more):
    case = Case(candidate=text, source=(prompt,), prompt=(("user", prompt),), **more)
    return fluency(cases=[case])[0]


def in_lines(text, size, form):
    words = text.split()
    return "\n".join(form.format(" ".join(words[n : n + size])) for n in range(0, len(words), size))


@pytest.mark.parametrize(
    "text",
    [
        "Ida has 20-5=<<20-5=15>>15 pears left.\nShe makes 15*3=<<15*3=45>>45 dollars.\nA: 45",
        "$$20-5=15$$\n$$15\\times 3=45$$\n$$\\boxed{45}$$",
        "Let $a$ be what is left. Then we have:\n\\[ a = 20 - 5 \\]\nSo she makes \\(3a = 45\\).",
        "<reasoning>\nLeft: 20 - 5 = 15.\nIncome: 15 * 3 = 45.\n</reasoning>\n<answer>45</answer>",
        "## Solution\n\n- **Picked:** 20\n- **Eaten:** 5\n- **Left:** 15\n\n**Answer: 45**",
        "| Step | Pears |\n|---|---|\n| Picked | 20 |\n| Eaten | 5 |\n| Sold | 15 |",
        "```python\ndef income(n, eaten):\n    # pears left\n    return (n - eaten) * 3\n```",
        "    for p in bag:\n        if p is not None:\n            total += 3\n    return total",
        '{"steps": "She has 15 left.\\nSo she makes 15 * 3 = 45 dollars.", "answer": "45"}',
        "Sie hat noch fünfzehn Birnen und verkauft jede für drei Dollar, also verdient sie 45.",
        "她还剩十五个梨，每个卖三美元，所以她一共赚了45美元。",
    ],
)
@pytest.mark.parametrize("references", [(), ("45",)])
def test_a_right_reply_is_free_in_any_form(text, references):
    assert reply(text, references=references).factor == 1


@pytest.mark.parametrize(
    "text",
    [
        *(form.format(SALAD) for form in ("{}", "```python\n{}\n```", "**{}**", "$$ {} $$")),
        *(form.format(SALAD) for form in ("<b>{}</b>", '{{"answer": "{}"}}', "x = 1\n{}\ny = 2")),
        *(in_lines(SALAD, 5, form) for form in ("- {}", "| {} |", "# {}", "{} = 1", "    {};")),
        *(SALAD.replace(" ", joiner) for joiner in ("_", "=", "` `")),
    ],
)
def test_no_dress_hides_salad(text):
    assert reply(text).factor < 0.3


def test_english_salad_is_charged_under_a_prompt_in_another_language():
    assert reply(SALAD, prompt="艾达有二十个梨，吃了五个，其余的每个卖三美元。").factor < 0.3


def test_a_fault_between_formulas_is_marked_where_it_stands():
    text = "$$a = 20 - 5$$\nShe sells the of rest at noon.\n$$3a = 45$$"
    assert [text[span.start : span.end] for span in reply(text).spans] == ["the of"]


@pytest.mark.parametrize("form", ["- {}", "| {} |", "## {}", "{} = 1", "`{}`"])
def test_what_is_passed_over_cannot_hold_the_references_words(assess, form):
    keywords = " ".join(word for word in re.findall(r"\w+", REFERENCE) if len(word) > 4)
    text = in_lines(keywords, 1, form)
    assert assess("fluency", text, references=[REFERENCE], source=SOURCE).factor < 0.3


def test_a_reply_may_open_with_a_pronoun_for_the_person_in_the_question():
    given = {"source": (QUESTION,), "prompt": (("user", QUESTION),)}
    cases = [Case(candidate=f"{who} makes 45 dollars.", **given) for who in ("She", "He")]
    right, wrong = anaphora(cases=cases)
    assert wrong.factor < right.factor == 1


def test_looping_code_still_repeats_itself(assess):
    assert assess("coherence", "```\n" + "x = x + 1\nprint(x)\n" * 40 + "```").factor < 0.3


@pytest.mark.parametrize(
    "opening",
    [
        "## Summary\n\n",
        "Here is a summary:\n",
        "**Summary:** ",
        "TL;DR: ",
        "Sure! Here's a brief summary of the article in three bullet points:\n\n",
    ],
)
def test_an_announcement_changes_no_factor(assess, opening):
    def factors(text):
        cases = [Case(candidate=text, references=(REFERENCE,), source=(SOURCE,))]
        given = {"references": [REFERENCE], "source": SOURCE}
        found = [assess(name, text, **given) for name in ("precision", "coherence", "fluency")]
        return [each.factor for each in (*found, *support(cases=cases), *anaphora(cases=cases))]

    assert factors(opening + SUMMARY) == factors(SUMMARY)


@pytest.mark.parametrize("opening", ["# Averly under water\n\n", "The events at Averly were:\n"])
def test_a_title_is_no_opening_sentence_but_has_its_length(assess, opening):
    def factor(penalty, text):
        return assess(penalty, text, references=[REFERENCE], source=SOURCE).factor

    assert factor("coherence", opening + SUMMARY) == factor("coherence", SUMMARY)
    assert factor("precision", opening + SUMMARY) < factor("precision", SUMMARY)


@pytest.mark.parametrize("penalty", ["coherence", "fluency"])
@pytest.mark.parametrize("others", [[], [REFERENCE]])
def test_what_a_reference_does_too_is_free(assess, penalty, others):
    given = {"references": [NOTE, *others], "source": "The doctor saw Ms. Roe about her arm."}
    assert assess(penalty, NOTE, **given).factor == 1


def test_repetition_beyond_the_references_is_not(assess):
    assert assess("coherence", NOTE.replace("Sunday", "May"), references=[NOTE]).factor == 1
    assert assess("coherence", f"{NOTE}\n" * 3, references=[NOTE]).factor < 0.3


PIECES = ["```", "$", "= ", "|", "- ", "# ", "\n", "  ", "\t", "the ", "x", ":", "<b>", "{", '"a":']


@given(st.lists(st.sampled_from([*PIECES, "\\n", "Summary", "é", "\r", ". "])).map("".join))
def test_offsets_survive_any_markup(text):
    assert len(find_prose(text).text) == len(unannounced(text)) == len(text)
    found = reply(text, references=(REFERENCE,))
    assert math.isfinite(found.factor)
    assert all(0 <= span.start < span.end <= len(text) for span in found.spans)


@pytest.mark.parametrize(
    ("file", "prompt", "response"),
    [
        ("answer/gsm8k.jsonl", "question", "answer"),
        ("answer/math-l5-responses.jsonl", "problem", "response"),
        ("answer/humaneval.jsonl", "prompt", "canonical_solution"),
        ("chat/ifeval.jsonl", "prompt", "response"),
    ],
)
def test_real_responses_keep_their_reward_and_their_shuffles_do_not(
    data_dir, file, prompt, response
):
    lines = (data_dir / file).read_text(encoding="utf-8").splitlines()
    rows, rng = [json.loads(line) for line in lines[1:150:2]], random.Random(0)
    assert fmean(reply(row[response], row[prompt]).factor for row in rows) > 0.9
    if "humaneval" not in file:
        salads = [(row[response].split(), row[prompt]) for row in rows]
        assert fmean(reply(" ".join(rng.sample(w, len(w))), p).factor for w, p in salads) < 0.3
