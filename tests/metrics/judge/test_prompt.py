import hashlib

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Context, Item
from audit.metrics.judge.defaults import Question
from audit.metrics.judge.prompt import PromptTemplate, stated_scale

GRADE = Question(pairwise=False, labels=(), structured=False)


def template(text, pairwise=False, **context):
    return PromptTemplate(
        (("user", text),), scale=(0, 10), context=Context(**context), pairwise=pairwise
    )


def test_braces_in_texts_and_in_json_examples_stay_text():
    made = template(
        '{candidate}|{{ source }}|{topic}|{min}-{max}|{"score": 1}|{N}', columns={"topic"}
    )
    case = Case(candidate=r"{source} \1 {", source=("{candidate}",), extra={"topic": ["é"]})
    [message] = made.fill(case)
    assert message["content"] == r'{source} \1 {|{candidate}|["é"]|0-10|{"score": 1}|{N}'
    assert made.reads == {"source", "extra"}


def test_a_mapped_column_is_a_view_of_its_part():
    views = {"question": "prompt", "gold": "references", "reply": "candidate"}
    made = template("{prompt}|{question}|{gold}|{reply}", views=views)
    case = Case(candidate="Six.", references=("6",), prompt=(("user", "2 * 3?"),))
    assert made.fill(case) == [{"role": "user", "content": "2 * 3?|2 * 3?|6|Six."}]
    assert made.reads == {"prompt", "references"}


@pytest.mark.parametrize(
    ("reads", "task", "expected"),
    [
        ([], "summary", set()),
        (["source", "references"], "chat", {"source", "references"}),
        (None, "summary", {"source"}),
        (None, "translation", {"source"}),
        (None, "chat", {"prompt"}),
        (None, "rag", {"prompt", "source"}),
        (None, "answer", {"prompt", "references"}),
    ],
)
def test_the_default_prompt_shows_what_is_asked_for_or_what_the_task_has(reads, task, expected):
    assert template(GRADE.prompt(reads, task)).reads == expected


def test_summaries_keep_the_released_prompt():
    assert hashlib.sha256(GRADE.prompt(None, "summary").encode()).hexdigest()[:12] == "c1c0fce10adc"


@pytest.mark.parametrize(
    ("text", "pairwise", "message"),
    [
        ("{candidate} {sorce}", False, "Did you mean 'source'"),
        ("{{output}} {{rubric}}", False, "{{rubric}}, which the data lacks.*vars: {rubric: TEXT}"),
        ("{{sample.output_text}} {{ item.ideal_answer }}", False, "which the data lacks"),
        ("{{output | upper}}", False, "filter is not known"),
        ("{{output}} {% if x %}", False, "block"),
        ("Rate", False, "must hold .*prompt_file"),
        ("{a} {b}", False, "pairwise: true"),
        ("{candidate}", True, "must hold {a} and {b}"),
        ("{a}", True, "must hold {a} and {b}"),
    ],
)
def test_a_bad_template_is_refused(text, pairwise, message):
    with pytest.raises(AuditError, match=message):
        template(text, pairwise)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{{output}}|{{ rubric }}|{{vars.rubric}}|{pass: boolean}",
            "Six.|Brief|Brief|{pass: boolean}",
        ),
        ("{{ output | dump }}", '"Six."'),
        ("{{ sample.output_text }}|{{ item.meta.tags[1] }}|{{item.gold}}", "Six.|b|6"),
        ("{{item.chosen}}", "Six."),
        ("{{sample.output_text}}|{{item.chosen}}|{{item.rejected}}", "Six.|It is 6.|Five."),
    ],
)
def test_the_fields_of_promptfoo_and_of_openais_graders(text, expected):
    views = {"chosen": "candidate", "rejected": "rejected", "gold": "references"}
    extra = {"rubric": "Brief", "meta": {"tags": ["a", "b"]}}
    made = template(text, views=views, columns=set(extra))
    item = Item(id="1", candidate="It is 6.", rejected="Five.", references=("6",), extra=extra)
    assert made.fill(Case.of(item, "Six.", made.reads))[0]["content"] == expected


@pytest.mark.parametrize(
    ("prompt", "scale"),
    [
        ("Rate {candidate} on a scale of 1 to 10, and explain in 1-3 sentences.", (1, 10)),
        ("{{sample.output_text}} Give a float between 0.0 and 1.0.", (0, 1)),
        ("Score {candidate} from 0 (useless) to 100 (perfect).", (0, 100)),
        ("{{output}} Answer {reason: string, pass: boolean, score: number}", (0, 1)),
        ("{{sample.output_text}} Give 1 if it is right, and 0 if not.", (0, 1)),
        ("Rate style 1-3 and facts 1-10. {candidate}", (1, 5)),
        ("Is {candidate} good?", (1, 5)),
    ],
)
def test_the_scale_is_the_one_that_the_prompt_names(prompt, scale):
    assert stated_scale(prompt) == scale
