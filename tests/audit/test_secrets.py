import pytest

from audit.core.helpers.secrets import redactor

KEY = "sk-made-up-000111222"
SCORE = "llama-3.1-8b-instruct-2024"


@pytest.mark.parametrize(
    "entry",
    [
        {"options": {"openai_key": KEY}},
        {"options": {"serviceToken": KEY}},
        {"command": ["grade", "--api-key", KEY]},
        {"command": f"grade --fast --service-key='{KEY}'"},
    ],
)
def test_a_key_that_a_suite_spells_out_is_hidden(entry):
    assert redactor({"metrics": [entry]})(f"got {KEY}.") == "got (hidden)."


@pytest.mark.parametrize(
    "entry",
    [{"key": SCORE}, {"options": {"score_key": SCORE}}, {"command": ["grade", "--key", SCORE]}],
)
def test_the_name_of_a_score_or_model_is_no_secret(entry):
    assert redactor(entry)(SCORE) == SCORE
