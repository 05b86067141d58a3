"""The ragas and deepeval examples, against a mock endpoint. Each skips without its package."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples" / "metrics"
ROW = {
    "user_input": "Where does the ferry go?",
    "retrieved_contexts": ["The ferry sails to Orla.", "It leaves at noon."],
    "response": "It goes to Orla, and it is free.",
}


STATEMENTS = {"statements": ["It goes to Orla.", "It is free."]}
RAGAS = {"statements": [{"statement": "s", "reason": "r", "verdict": v} for v in (1, 0)]}
DEEPEVAL = {"verdicts": [{"verdict": v, "reason": "r"} for v in ("yes", "no")]}


def completion(content):
    message = {"role": "assistant", "content": json.dumps(content)}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return 200, {}, {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "function", "reply"),
    [("ragas", "faithfulness", RAGAS), ("deepeval", "relevancy", DEEPEVAL)],
)
def test_an_example_scores_a_row(endpoint, write, tmp_path, monkeypatch, package, function, reply):
    if not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed")
    endpoint.answer = lambda _: completion(STATEMENTS if len(endpoint.requests) == 1 else reply)
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("RAGAS_DO_NOT_TRACK", "true")
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    data, metric = write("rows.jsonl", json.dumps(ROW)), f"{package}_metric.py:{function}"
    write(f"{package}_metric.py", (EXAMPLES / f"{package}_metric.py").read_text())
    argv = [sys.executable, "-m", "audit", "score", "--data", data, "--metric", metric, "--json"]
    done = subprocess.run(argv, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert list(json.loads(done.stdout)["scores"].values()) == [0.5]
    first, second = (json.dumps(request.body["messages"]) for request in endpoint.requests)
    assert ROW["response"] in first and ROW["user_input"] in first + second
    assert (ROW["retrieved_contexts"][1] in second) == (package == "ragas")
