import contextlib
import json
import os
import shlex
import shutil
import signal
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from audit.cli.app import app
from audit.core.errors import AuditError
from audit.core.helpers.cache import cache_dir
from audit.text.model import ensure_model

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# A shell's background job ignores Ctrl-C, and so would every program that a test starts.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Give the session, with its workers, a cache that shares only the developer's downloads."""
    if hasattr(config, "workerinput"):
        return
    with contextlib.suppress(AuditError):
        ensure_model()
    usual, own = cache_dir(), Path(tempfile.mkdtemp(prefix="audit-tests-"))
    for path in usual.glob("*/"):
        if path.name != "texts":
            (own / path.name).symlink_to(path)
    os.environ["AUDIT_CACHE_DIR"] = str(own)
    os.environ.pop("AUDIT_NO_CACHE", None)
    config.add_cleanup(lambda: shutil.rmtree(own, ignore_errors=True))


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real corpora and test sets, which are not ours to distribute."""
    folder = os.environ.get("AUDIT_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("AUDIT_TEST_DATA does not name the folder of real corpora")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_rows(data_dir):
    """Read a JSON Lines file of the real data, by its path inside that folder."""

    def read(name):
        with (data_dir / name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    return read


@pytest.fixture(scope="session")
def demo_rows():
    with (Path(__file__).parents[1] / "suites" / "demo.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@pytest.fixture(scope="session", autouse=True)
def _own_store(tmp_path_factory):
    """Keep the tests' scores out of the developer's own store."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDIT_STORE", str(tmp_path_factory.mktemp("store") / "scores.sqlite"))
        yield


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


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, with a score store of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AUDIT_STORE", str(tmp_path / "store" / "scores.sqlite"))
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


@pytest.fixture
def cli(folder):
    """Run a command line in this process, in `folder`."""

    def run(line, **options):
        return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False, **options)

    return run


@pytest.fixture
def write_rows(folder):
    """Write JSON Lines into `folder`, and return the file's name."""

    def write(rows, name="data.jsonl"):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    return write
