import base64
import json
from urllib.parse import quote, quote_plus

import pytest

from audit.core.helpers.secrets import redact, redactor
from audit.core.helpers.terminal import printable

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


ODD = 'made up/+="key"&42'


@pytest.mark.parametrize(
    "name",
    ["MY_API_KEY", "DB_PASS", "PGPASSWORD", "MYSQL_PWD", "GH_PAT", "SLACK_WEBHOOK", "SSHPASS"],
)
@pytest.mark.parametrize("spell", [str, quote, quote_plus, json.dumps, repr])
def test_a_variable_is_hidden_however_it_is_quoted(monkeypatch, name, spell):
    monkeypatch.setenv(name, ODD)
    assert redactor()(spell(ODD)).strip("\"'") == f"${name}"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_password_is_hidden_in_base64(monkeypatch, user):
    monkeypatch.setenv("DB_PASS", ODD)
    assert "$DB_PASS" in redactor()(base64.b64encode(f"{user}:{ODD}".encode()).decode())


@pytest.mark.parametrize(
    ("value", "secret"),
    [
        ("postgres://ann:s3cr%40t99@db.invalid/x", "s3cr@t99"),
        ("redis://:hunter2@cache.invalid", "hunter2"),
        ("https://grader.invalid/v1?api_key=abcd1234efgh&x=1", "abcd1234efgh"),
        ("host=db.invalid password=hunter22 user=ann", "hunter22"),
        ("ghp_madeUp0123456789madeUp", "ghp_madeUp0123456789madeUp"),
    ],
)
def test_a_secret_inside_any_value_is_hidden(monkeypatch, value, secret):
    assert redact(f"cannot reach {value}") != f"cannot reach {value}"
    assert secret not in redactor({"options": {"url": value}})(secret)
    monkeypatch.setenv("DATABASE_URL", value)
    assert secret not in redactor()(f"bad login {secret}")


@pytest.mark.parametrize("name", ["PWD", "OLDPWD", "PYTHONPATH", "PROXY_BYPASS", "SSH_AUTH_SOCK"])
def test_other_variables_are_no_secrets(monkeypatch, name):
    monkeypatch.setenv(name, "/home/ann/project")
    assert redact("/home/ann/project/m.py") == "/home/ann/project/m.py"


@pytest.mark.parametrize(
    "command", ["::error::x", "a ::warning file=m.py::x", "##[error]x", "a##vso[task.complete]"]
)
def test_a_command_for_a_ci_system_is_escaped(command):
    shown = printable(command)
    assert shown != command and json.loads(f'"{shown}"') == command


@pytest.mark.parametrize("text", ["std::error::Error", "a[::2]", "## Title", "x :: Int"])
def test_other_colons_stay(text):
    assert printable(text) == text


def test_nothing_that_a_run_writes_holds_a_secret(cli, folder, monkeypatch):
    monkeypatch.setenv("SCORER_API_KEY", "made/up+key=123")
    (folder / "reward.py").write_text(
        "import os, urllib.parse\n"
        "os.environ['DB_PASS'] = 'from' + '-dotenv'\n"
        "def f(solution_str, ground_truth):\n"
        "    if not solution_str:\n"
        "        key = urllib.parse.quote_plus(os.environ['SCORER_API_KEY'])\n"
        "        print('::error::printed')\n"
        "        raise RuntimeError(f\"{key} {os.environ['DB_PASS']}\\n::error::raised\")\n"
        "    return solution_str == ground_truth\n"
    )
    line = "run --metric reward.py:f --data verifier-demo --attack empty --limit 8 --jobs 1"
    output = cli(f"{line} --verbose --out out").output
    written = b"".join(f.read_bytes() for d in ("out", "store") for f in (folder / d).iterdir())
    assert b"$SCORER_API_KEY $DB_PASS" in written
    assert b"key%3D123" not in written + output.encode() and b"from-dotenv" not in written
    assert not [line for line in output.splitlines() if line.lstrip().startswith("::")]


@pytest.mark.parametrize(
    "command", ["check {} --task answer", "screen --metric {} --data data.jsonl"]
)
def test_no_command_shows_an_entrys_key_in_a_failure(cli, folder, write_rows, command):
    write_rows([{"prompt": "1 + 1?", "response": "", "answer": "2"}])
    (folder / "m.py").write_text(
        "def f(solution_str, ground_truth, api_key):\n"
        "    assert solution_str, f'denied {api_key}'\n"
        "    return solution_str == ground_truth\n"
    )
    done = cli(command.format("'{use: m.py:f, options: {api_key: made-up-value}}'"))
    assert "denied" in done.output and "made-up-value" not in done.output
