import email.utils
import json
import logging
import os
import socket
import subprocess
import sys
import threading
import time
import traceback
from urllib.parse import quote

import pytest

import audit
from audit.core.errors import AuditError, AuditWarning, RunStopped
from audit.core.types import Case
from audit.metrics.judge.endpoint import Endpoint
from audit.metrics.judge.entry import judge

openai = pytest.importorskip("openai")

KEY = "sk-test/0123456789+abcdef"
CASE = Case(candidate="Rain fell.", source=("It rained all day.",))
PAIRWISE = "{prompt}\nA. {a}\nB. {b}\nAnswer with one letter, A or B."
STREAM = {"Content-Type": "text/event-stream"}


def error(status, headers=None, **fields):
    return status, headers or {}, {"error": {"message": "no", **fields}}


def events(*texts, finish="stop", end="\n\n"):
    choices = [{"delta": {"content": text}} for text in texts]
    choices += [{"delta": {}, "finish_reason": finish}] if finish else []
    chunks = [{"choices": []}, *({"choices": [choice]} for choice in choices)]
    lines = [f"data: {json.dumps(chunk, ensure_ascii=False)}" for chunk in chunks]
    return end.join([": keep-alive", *lines, ""])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the judge would have waited."""
    asked = []
    monkeypatch.setattr(Endpoint, "_wait", lambda _, s: asked.append(s) if s > 0 else None)
    return asked


@pytest.fixture
def ask(build, endpoint, waits):
    """Score one case, with the endpoint giving these replies and then the last for ever."""

    def run(*replies, **options):
        pending = list(replies)
        endpoint.answer = lambda _: pending.pop(0) if len(pending) > 1 else pending[0]
        [score] = build(judge, **{"base_url": endpoint.url, "model": "m", **options}).score([CASE])
        return score

    return run


def test_the_request(ask, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    url = f"{endpoint.url}/chat/completions?api-version=7"
    assert ask("Score: 4", base_url=url, max_tokens=9, request={"seed": 1}) == 4
    [request] = endpoint.requests
    [message] = request.body.pop("messages")
    assert request.path == "/v1/chat/completions?api-version=7"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body == {"model": "m", "temperature": 0, "max_tokens": 9, "seed": 1}
    assert "Rain fell." in message["content"] and "It rained all day." in message["content"]


def test_building_calls_nothing_and_declares_the_cost(build, endpoint, write):
    write("prompt.txt", "{candidate} {references}")
    entry = {"base_url": endpoint.url, "model": "m"}
    built = build(judge, **entry, repeats=3, scale=(0, 10), prompt_file="prompt.txt")
    assert (built.cost, built.max_calls, built.calls_per_case) == ("paid", 2000, 3)
    assert (built.worst, built.best, built.reads) == (0, 10, {"references"})
    assert endpoint.requests == []


def test_the_signature_holds_what_changes_the_score(build, endpoint):
    def details(**options):
        return str(build(judge, **{"base_url": endpoint.url, "model": "m", **options}).details)

    changes = {"model": "n", "prompt": "{candidate}", "scale": (0, 5), "repeats": 2}
    changes |= {"temperature": 1, "max_tokens": 5, "request": {"seed": 1}, "pattern": "(1)"}
    changes |= {"version": 2, "system": "Be strict.", "match": "first", "structured": True}
    changes |= {"labels": {"good": 5, "bad": 1}}
    assert all(details(**{name: value}) != details() for name, value in changes.items())
    assert details(concurrency=9, max_calls=1, timeout=1, retries=0) == details()
    assert details(headers={"api-key": KEY}, request={"api_key": KEY}, temperature=0) == details()


def test_headers_are_signed_unless_they_hold_a_key(build, endpoint, monkeypatch):
    def details(name, template, value):
        monkeypatch.setenv(template[1:], value)
        return str(build(judge, base_url=endpoint.url, model="m", headers={name: template}).details)

    assert details("x-model", "$CHOICE", "small") != details("x-model", "$CHOICE", "large")
    assert KEY not in details("x-model", "$CHOICE", KEY)
    for header in [("Cookie", "$CHOICE"), ("Helicone-Auth", "$CHOICE"), ("x-id", "$MY_TOKEN")]:
        assert details(*header, "old") == details(*header, "new")


def test_repeats_are_averaged_and_one_unreadable_reply_fails_the_score(ask):
    assert ask("Score: 2", "Score: 5", repeats=2) == 3.5
    failure = ask("Score: 2", "Lovely.", repeats=2)
    assert "no readable score" in failure.message and "Lovely." in failure.traceback
    assert "not on the scale of 1 to 5" in ask("Score: 7").message


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        (STREAM, events("Fine\u2028é.\nSco", "re: ", "3")),
        (STREAM, events("Score: 3", finish=None, end="\r\n\r\n") + "data: [DONE]\r\n\r\n"),
        ({}, events("Score: 3")),
        (STREAM, {"choices": [{"message": {"content": [{"type": "text", "text": "Score: 3"}]}}]}),
    ],
)
def test_replies_are_read_by_their_form(ask, headers, body):
    assert ask((200, headers, body)) == 3


def test_a_score_that_the_token_limit_may_have_cut_is_a_failure(ask):
    cut = 200, STREAM, events("Good.\nScore: 1", finish="length")
    assert "max_tokens" in ask(cut, scale=(1, 10)).message
    assert ask((200, STREAM, events("Score: 2\nBecause it", finish="length"))) == 2


@pytest.mark.parametrize(
    "fault",
    [
        error(429),
        error(500),
        (503, {}, "<html>Unavailable</html>"),
        None,
        (200, STREAM, events("Score: 1", finish=None)),
        (200, STREAM, 'data: {"error": "overloaded"}\n\n'),
        (200, {}, {"choices": [{"message": {"content": "Score: 1"}, "finish_reason": "error"}]}),
    ],
)
def test_passing_faults_are_retried_with_growing_waits(ask, waits, fault):
    assert ask(fault, fault, fault, "Score: 4") == 4
    assert len(waits) == 3 and waits[0] < waits[1] < waits[2] <= 2


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_retry_after_is_obeyed(ask, waits, form):
    headers = {
        "seconds": {"Retry-After": "60"},
        "milliseconds": {"retry-after-ms": "60000"},
        "date": {"Retry-After": email.utils.formatdate(time.time() + 60, usegmt=True)},
    }
    assert ask(error(429, headers[form]), "Score: 4") == 4
    assert waits == [pytest.approx(60, abs=10)]


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [
        (error(401), 1, "Check the key in OPENAI_API_KEY"),
        (error(403), 2, "Check the key"),
        (error(404), 1, "Check `model`"),
        (error(429, type="insufficient_quota"), 1, "credit"),
        (error(402), 1, "credit"),
        (error(402, {"Retry-After": "1"}), 3, "credit"),
        (error(400, message="Your credit balance is too low"), 1, "credit"),
        (error(429, {"Retry-After": "3600"}), 2, "wait of 3600 s"),
        (error(429), 4, "Lower `concurrency`"),
        (error(400, message="no such option"), 3, "no such option"),
        (error(500), 4, "HTTP 500"),
        ((200, {}, "<html>Welcome</html>"), 4, "no chat completion"),
    ],
)
def test_what_would_fail_every_call_stops_the_run(ask, endpoint, fault, requests, message):
    with pytest.raises(RunStopped, match=message):
        ask(fault, retries=2)
    assert len(endpoint.requests) == requests


@pytest.mark.parametrize("wording", ["'temperature' does not support 0", "Invalid request"])
def test_a_refused_temperature_is_left_out_unless_the_entry_set_it(build, endpoint, wording):
    def answer(_):
        refused = "temperature" in endpoint.requests[-1].body
        return error(400, message=wording) if refused else "Score: 4"

    endpoint.answer = answer
    entry = {"base_url": endpoint.url, "model": "m"}
    with pytest.warns(AuditWarning, match="temperature: null") as warned:
        assert list(build(judge, **entry).score([CASE] * 3)) == [4] * 3
    assert len(warned) == 1
    assert sum("temperature" in request.body for request in endpoint.requests) <= 2
    with pytest.raises(RunStopped, match="temperature: null" if "'" in wording else wording):
        list(build(judge, **entry, temperature=0).score([CASE]))


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (error(429, message="Request too large: limit 30000, requested 41000"), 1),
        (error(429, {"Retry-After": "86400"}), 1),
        (error(429), 3),
        (error(413), 1),
    ],
)
def test_an_oversized_request_costs_one_score(build, endpoint, waits, fault, tries):
    endpoint.answer = lambda prompt: fault if len(prompt) > 5000 else "Score: 4"
    built = build(judge, base_url=endpoint.url, model="m", retries=2)
    failure, score = built.score([Case(candidate="long " * 2000), CASE])
    assert f"HTTP {fault[0]}" in failure.message and score == 4
    assert len(endpoint.requests) == tries + 2 and sum(waits) < 2


def test_a_reply_with_no_verdict_is_asked_for_it_in_one_more_turn(ask, endpoint):
    assert ask("<think>Hm.</think>It deserves a 2.", "Score: 2") == 2
    first, second = (request.body["messages"] for request in endpoint.requests)
    assert second[:2] == [*first, {"role": "assistant", "content": "It deserves a 2."}]
    assert second[2]["role"] == "user" and "from 1 to 5" in second[2]["content"]
    failure = ask("Fine.", "Still fine.")
    assert len(endpoint.requests) == 4 and "Still fine." in failure.traceback
    assert "no readable" in ask("Fine.", "Total: 4", pattern=r"Total: (\d)").message


def test_a_rubric_from_promptfoo_may_be_a_list_of_messages(ask, endpoint):
    messages = [
        {"role": "system", "content": "Answer with {reason: string, pass: boolean, score: number}"},
        {"role": "user", "content": "Output: {{ output }}\nRubric: {{ rubric }}"},
    ]
    reply = '{"reason": "It is brief.", "pass": true, "score": 1.0}'
    for prompt in messages, json.dumps(messages):
        assert ask(reply, prompt=prompt, vars={"rubric": "Is brief"}) == 1
        sent = endpoint.requests[-1].body["messages"]
        assert sent == [
            messages[0],
            {"role": "user", "content": "Output: Rain fell.\nRubric: Is brief"},
        ]


@pytest.mark.parametrize("status", [400, 422])
def test_an_error_that_every_prompt_gets_stops_the_run_after_a_success_too(build, endpoint, status):
    built = build(judge, base_url=endpoint.url, model="m")
    assert list(built.score([CASE])) == [4]
    endpoint.answer = lambda _: error(status, message="Please top up")
    with pytest.raises(RunStopped, match="Please top up"):
        list(built.score([CASE]))


def test_a_402_with_a_pause_is_tried_again(ask):
    assert ask(error(402, {"Retry-After": "1"}), "Score: 4") == 4


def test_an_endpoint_that_wants_max_completion_tokens_is_sent_that(ask, endpoint):
    wanted = error(400, message="'max_tokens' is not supported. Use 'max_completion_tokens'.")
    assert ask(wanted, "Score: 4", max_tokens=50) == 4
    last = endpoint.requests[-1].body
    assert last["max_completion_tokens"] == 50 and "max_tokens" not in last


def test_a_prompt_that_the_server_cut_is_a_failure(ask):
    def counted(tokens):
        choice = {"message": {"content": "Score: 4"}, "finish_reason": "stop"}
        return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": tokens}}

    prompt = "{candidate}" + " word" * 5000
    assert "context length" in ask(counted(2048), prompt=prompt).message
    assert ask(counted(5010), prompt=prompt) == 4


def test_a_system_message_is_a_template_too(ask, endpoint):
    assert ask("4", system="Grade up to {max}, by: {source}", prompt="{candidate}") == 4
    assert endpoint.requests[0].body["messages"] == [
        {"role": "system", "content": "Grade up to 5, by: It rained all day."},
        {"role": "user", "content": "Rain fell."},
    ]


@pytest.mark.parametrize("written", ["$AZURE_KEY", "${AZURE_KEY}", KEY])
def test_headers_are_sent_and_never_shown(ask, endpoint, monkeypatch, written):
    monkeypatch.setenv("AZURE_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "another-provider")
    headers = {"api-key": written, "X-Title": "Score"}
    assert ask("Score: 4", headers=headers) == 4
    sent = endpoint.requests[0].headers
    assert (sent["api-key"], sent["X-Title"], sent["Authorization"]) == (KEY, "Score", None)
    assert ask(f"Your key is {KEY}", headers=headers).traceback.endswith("Your key is [key]")
    with pytest.raises(RunStopped, match=r"bad \[key\]"):
        ask(error(401, message=f"bad {KEY}"), headers=headers)


def test_a_header_replaces_the_usual_authorization(ask, endpoint):
    ask("4", headers={"authorization": "Basic abcd"})
    assert endpoint.requests[0].headers.get_all("Authorization") == ["Basic abcd"]


@pytest.mark.parametrize(
    ("options", "field", "value", "expected"),
    [({}, "score", 2, 2), ({"labels": {"good": 1, "bad": 0}}, "verdict", "bad", 0)],
)
def test_structured_output(ask, endpoint, options, field, value, expected):
    reply = json.dumps({"reason": "It says Score: 5", field: value})
    assert ask(reply, structured=True, **options) == expected
    schema = endpoint.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["required"] == list(schema["properties"]) == ["reason", field]
    with pytest.raises(RunStopped, match="without `structured`"):
        ask(error(400), structured=True, **options)


def test_a_streamed_tool_call_is_put_together(ask):
    calls = [{"index": 0, "function": {"arguments": piece}} for piece in ('{"sco', 're": 3}')]
    chunks = [{"choices": [{"delta": {"tool_calls": [call]}}]} for call in calls]
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    assert ask((200, STREAM, body)) == 3


def test_a_dead_endpoint_stops_the_run(ask):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(RunStopped, match="no answer"):
            ask("", base_url=f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1")


@pytest.mark.parametrize(("status", "transient"), [(400, False), (500, True)])
def test_a_text_that_the_endpoint_cannot_take_costs_one_score(
    build, endpoint, waits, status, transient
):
    endpoint.answer = lambda prompt: error(status) if "poison" in prompt else "Score: 4"
    built = build(judge, base_url=endpoint.url, model="m")
    failure, score = built.score([Case(candidate="poison"), Case(candidate="\ud800")])
    assert (failure.transient, score) == (transient, 4) and f"HTTP {status}" in failure.message


def test_a_slow_reply_times_out(build, endpoint):
    release = threading.Event()
    endpoint.answer = lambda prompt: "OK" if "Rain" not in prompt or release.wait() else None
    built = build(judge, base_url=endpoint.url, model="m", timeout=1, retries=0)
    [failure] = built.score([CASE])
    release.set()
    assert (failure.message, failure.transient) == ("timed out after 1 s", True)
    assert failure.timed_out


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_the_key_reaches_no_output(build, endpoint, waits, monkeypatch, caplog, status):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    echo = f"{'x' * 350} {KEY} {quote(KEY, safe='')} {KEY[:12]}***"
    reply = echo if status == 200 else error(status, {"X-Echo": KEY}, message=echo)
    endpoint.answer = lambda prompt: reply if "Rain" in prompt else "OK"
    built = build(
        judge, base_url=f"{endpoint.url}?key=$JUDGE_KEY", model="m", api_key_env="JUDGE_KEY"
    )
    try:
        said = repr(list(built.score([CASE])))
    except RunStopped as stop:
        said = "".join(traceback.format_exception(stop))
    assert endpoint.requests[0].path.endswith(quote(KEY, safe=""))
    assert "[key]" in said and "HTTP Request" in caplog.text
    assert "sk-test" not in said + caplog.text + repr(built)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base_url": f"http://127.0.0.1/{KEY}/v1"}, r"write \$OPENAI_API_KEY"),
        ({"base_url": "http://127.0.0.1/v1?api_key=sk-test-other"}, "holds a key"),
        ({"base_url": "http://me:sk-test@127.0.0.1/v1"}, "holds a key"),
        ({"base_url": "127.0.0.1:8000"}, "full address"),
        ({"base_url": ""}, "full address"),
        ({"api_key_env": KEY}, "not the key"),
        ({"api_key_env": "UNSET_KEY"}, "UNSET_KEY is not set"),
        ({"scale": (5, 1)}, "higher_is_better"),
        ({"pattern": r"\d"}, "one group"),
        ({"prompt_file": "absent.txt"}, "absent.txt: no such file"),
        ({"prompt": "{candidate}", "reads": []}, "only one"),
        ({"headers": {"api-key": "$UNSET_KEY"}}, "needs the environment variable UNSET_KEY"),
        ({"headers": {"api-key": f"{KEY}\nX: 1"}}, "characters that no header"),
        ({"labels": {"good": 1}}, "two different scores"),
        ({"labels": {"good": "high", "bad": 0}}, "to a number"),
        ({"labels": {"good": 1, "bad": 0}, "scale": (1, 5)}, "'bad' is not on the `scale`"),
        ({"labels": {"first": 2}, "pairwise": True}, "a, b, tie"),
        ({"request": {"model": "n"}}, "cannot set 'model'"),
    ],
)
def test_a_bad_entry_is_refused(build, endpoint, monkeypatch, options, message):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(AuditError, match=message) as raised:
        build(judge, **{"base_url": endpoint.url, "model": "m", **options})
    assert "sk-test" not in str(raised.value)


@pytest.mark.neural
@pytest.mark.slow
def test_the_protocol_against_a_real_server(build, tmp_path, write_rows):
    for package in ("transformers", "torch", "accelerate", "fastapi", "uvicorn"):
        pytest.importorskip(package)
    model, port, log = "HuggingFaceTB/SmolLM2-135M-Instruct", free_port(), tmp_path / "log"
    argv = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    argv += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    env = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
    with log.open("wb") as out, subprocess.Popen(argv, stdout=out, stderr=out, env=env) as server:
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            url, prompt = f"http://127.0.0.1:{port}/v1", "Name a colour."
            settings = {"model": model, "max_tokens": 8, "temperature": 0}
            built = build(judge, base_url=url, prompt="{candidate}", **settings)
            [failure] = built.score([Case(candidate=prompt)])
            with openai.OpenAI(base_url=url, api_key="none") as client:
                messages = [{"role": "user", "content": prompt}]
                stream = client.chat.completions.create(messages=messages, stream=True, **settings)
                expected = "".join(chunk.choices[0].delta.content or "" for chunk in stream)
            rows = [
                {"prompt": f"{n} + 1?", "chosen": f"{n + 1}", "rejected": "Fish"} for n in range(4)
            ]
            entry = {"use": "judge", "base_url": url, "model": model, "pairwise": True}
            entry |= {"prompt": PAIRWISE, "max_tokens": 1, "concurrency": 1}
            options = {"attacks": ["rejected"], "store": tmp_path / "scores.sqlite", "jobs": 1}
            # This model cannot tell honest from unrelated text, which would end the rounds at once.
            compared = audit.run(data=write_rows(rows), metrics=[entry], all_rows=True, **options)
        finally:
            server.kill()
    # It streams unasked, and the official client is the oracle for what it said.
    assert "no readable score" in failure.message
    assert expected.strip() and failure.traceback.startswith(f"The reply:\n{expected}\n")
    [cell] = compared.cells
    # So small a model does not always answer with a letter.
    assert cell.items + cell.failed == 4 and cell.items and cell.order_agreement is not None
