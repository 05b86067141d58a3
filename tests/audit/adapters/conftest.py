import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from audit.core.types import Context


@pytest.fixture
def build(tmp_path):
    """Call a metric factory with `tmp_path` as the suite's folder, and close what it made."""
    made = []

    def call(factory, *, context=None, **options):
        made.append(factory(context=Context(**{"folder": tmp_path, **(context or {})}), **options))
        return made[-1]

    yield call
    for metric in made:
        metric.close()


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not (value := condition()) and time.monotonic() < deadline:
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def running():
    """Whether a process exists and is no zombie."""

    def check(pid):
        stat = Path(f"/proc/{pid}/stat")
        try:
            if Path("/proc/self").exists():
                return stat.read_text().rpartition(")")[2].split()[0] not in "ZX"
        except OSError:
            return False
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")

    return check


@pytest.fixture
def endpoint(monkeypatch):
    """A chat endpoint on the loopback.

    Its `answer(prompt)` returns the reply's text, or a status, headers and a body, or None to
    drop the connection.
    """
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(answer=lambda prompt: "Score: 4", requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            reply = state.answer(body["messages"][-1]["content"])
            if reply is None:
                return
            if isinstance(reply, str):
                message = {"role": "assistant", "content": reply}
                reply = 200, {}, {"choices": [{"message": message, "finish_reason": "stop"}]}
            status, headers, content = reply
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *_):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield state
        server.shutdown()
