import hashlib

import pytest

from audit.core.errors import AuditError
from audit.core.types import Case, Context
from audit.metrics.judge.defaults import Question
from audit.metrics.judge.prompt import PromptTemplate

GRADE = Question(pairwise=False, labels=(), structured=False)


def template(text, pairwise=False, **context):
    return PromptTemplate(
        {"user": text}, scale=(0, 10), context=Context(**context), pairwise=pairwise
    )


def test_braces_in_texts_and_in_json_examples_stay_text():
    made = template(
        '{candidate}|{{ source }}|{topic}|{min}-{max}|{"score": 1}|{{N}}', columns={"topic"}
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
        ("Rate", False, "must hold .*prompt_file"),
        ("{a} {b}", False, "pairwise: true"),
        ("{candidate}", True, "must hold {a} and {b}"),
        ("{a}", True, "must hold {a} and {b}"),
    ],
)
def test_a_bad_template_is_refused(text, pairwise, message):
    with pytest.raises(AuditError, match=message):
        template(text, pairwise)
