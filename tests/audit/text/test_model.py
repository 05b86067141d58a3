import hashlib
import importlib.machinery
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from audit.core.errors import AuditError
from audit.core.helpers.cache import cache_dir
from audit.text import model

INSIDE = f"{model.PACKAGE}/{model.RELEASE}"
posix = pytest.mark.skipif(
    os.name != "posix", reason="the stand-in for micromamba is a shell script"
)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    """A machine with no model and no micromamba, whose wheel comes from a loopback server."""
    with zipfile.ZipFile(tmp_path / "model.whl", "w") as wheel:
        wheel.writestr(f"{INSIDE}/config.cfg", "from the wheel")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    digest = hashlib.sha256((tmp_path / "model.whl").read_bytes()).hexdigest()
    monkeypatch.setattr(model, "WHEEL_URL", f"http://127.0.0.1:{server.server_port}/model.whl")
    monkeypatch.setattr(model, "WHEEL_SHA256", digest)
    monkeypatch.setattr(model.importlib.util, "find_spec", hiding(model.importlib.util.find_spec))
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield tmp_path / "cache" / model.RELEASE
    server.shutdown()
    server.server_close()


def hiding(find_spec):
    return lambda name, *rest: None if name == model.PACKAGE else find_spec(name, *rest)


def micromamba(folder, body):
    script = folder / "micromamba"
    script.write_text(
        f'#!/bin/sh\nPATH=/usr/bin:/bin\nwhile [ "$1" != --prefix ]; do shift; done\n{body}\n'
    )
    script.chmod(0o755)


def test_the_cache_folder_can_be_moved(monkeypatch, tmp_path):
    monkeypatch.delenv("AUDIT_CACHE_DIR", raising=False)
    assert "metric-audit" in cache_dir().parts
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path))
    assert cache_dir() == tmp_path


def test_the_wheel_is_fetched_once_and_announced(fetched, tmp_path, capsys):
    model.ensure_model()
    assert (fetched / "config.cfg").read_text() == "from the wheel"
    assert list(fetched.parent.iterdir()) == [fetched]
    out, err = capsys.readouterr()
    assert (out, err.count("Fetching")) == ("", 1)
    (tmp_path / "model.whl").unlink()
    model.ensure_model()
    assert capsys.readouterr() == ("", "")


def test_an_installed_model_is_used(fetched, tmp_path, monkeypatch):
    (tmp_path / INSIDE).mkdir(parents=True)
    (tmp_path / INSIDE / "config.cfg").touch()
    (tmp_path / model.PACKAGE / "__init__.py").touch()
    find = partial(importlib.machinery.PathFinder.find_spec, path=[str(tmp_path)])
    monkeypatch.setattr(model.importlib.util, "find_spec", find)
    model.ensure_model()
    assert not fetched.parent.exists()


@posix
@pytest.mark.parametrize("layout", [".", "site-packages", "lib/python3.99/site-packages"])
def test_micromamba_goes_first_whatever_its_layout(fetched, tmp_path, layout):
    folder = f'"$2/{layout}/{INSIDE}"'
    micromamba(tmp_path, f"mkdir -p {folder} && printf conda > {folder}/config.cfg")
    model.ensure_model()
    assert (fetched / "config.cfg").read_text() == "conda"


@posix
@pytest.mark.parametrize("body", ["exit 1", "exit 0"])
def test_the_wheel_stands_in_when_micromamba_brings_nothing(fetched, tmp_path, body):
    micromamba(tmp_path, body)
    model.ensure_model()
    assert (fetched / "config.cfg").read_text() == "from the wheel"


@pytest.mark.parametrize(("fault", "cause"), [("changed", "SHA256"), ("missing", "404")])
def test_a_failed_fetch_names_the_cause_and_the_fix(fetched, tmp_path, fault, cause):
    (tmp_path / "model.whl").unlink()
    if fault == "changed":
        (tmp_path / "model.whl").write_bytes(b"something else")
    with pytest.raises(AuditError, match=f"{cause}.*pip install"):
        model.ensure_model()
    assert not list(fetched.parent.iterdir())


def test_a_cache_that_cannot_be_written_names_the_fix(fetched):
    fetched.parent.touch()
    with pytest.raises(AuditError, match="AUDIT_CACHE_DIR"):
        model.ensure_model()


def test_simultaneous_fetches_leave_one_whole_model(fetched, monkeypatch):
    together = threading.Barrier(3, timeout=60)
    fetch = model._from_wheel
    monkeypatch.setattr(model, "_from_wheel", lambda path: (together.wait(), fetch(path))[1])
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: model.ensure_model(), range(3)))
    assert list(fetched.parent.iterdir()) == [fetched]
    assert [path.name for path in fetched.iterdir()] == ["config.cfg"]


def test_a_killed_fetch_is_never_used_and_is_swept_in_time(fetched):
    old, recent = (fetched.parent / f"{model.RELEASE}.part-{age}" for age in ("old", "recent"))
    for scratch in (old, recent):
        (scratch / "unpacked" / INSIDE).mkdir(parents=True)
        (scratch / "unpacked" / INSIDE / "config.cfg").write_text("half")
    os.utime(old, (0, 0))
    model.ensure_model()
    assert (fetched / "config.cfg").read_text() == "from the wheel"
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_damaged_model_names_the_fix(fetched):
    fetched.mkdir(parents=True)
    with pytest.raises(AuditError, match="Delete that folder"):
        model.load_model.__wrapped__()


def test_loading_leaves_torch_out_but_importable(tmp_path):
    (tmp_path / "torch.py").write_text("print('torch imported')")
    code = """
import sys
from audit.text.model import ensure_model, load_model
ensure_model()
print("spacy" in sys.modules)
print("ner" in load_model().pipe_names)
import torch
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["False", "False", "torch imported"]
