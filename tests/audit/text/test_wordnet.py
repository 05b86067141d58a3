"""Finding and fetching WordNet, with a tiny stand-in for it."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from audit.core.errors import AuditError
from audit.text import wordnet

load = wordnet.load_wordnet.__wrapped__


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """A machine with no WordNet, and a folder that holds a tiny one with its zip file."""
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk_data")])
    monkeypatch.setattr(wordnet, "DEBIAN_FOLDER", tmp_path / "debian")
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "site" / "wordnet"
    folder.mkdir(parents=True)
    for part in ("noun", "verb", "adj", "adv"):
        lemmas = "goose 0 Honker(p) 0" if part == "noun" else "other 0 else 0"
        (folder / f"data.{part}").write_text(f"  1 A notice.\n00000014 03 n 02 {lemmas} 000 | x\n")
        (folder / f"{part}.exc").write_text("geese goose\n")
    archive = Path(shutil.make_archive(str(folder), "zip", folder.parent, "wordnet"))
    handler = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/wordnet.zip"
        monkeypatch.setattr(wordnet, "ZIP_URL", url)
        monkeypatch.setattr(wordnet, "ZIP_SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        yield folder
        server.shutdown()


@pytest.mark.parametrize(
    "place", ["nltk_data/corpora/wordnet", "nltk_data/corpora/wordnet.zip", "debian"]
)
def test_an_installed_copy_is_used(place, tiny, tmp_path):
    target = tmp_path / place
    target.parent.mkdir(parents=True, exist_ok=True)
    tiny.with_suffix(target.suffix).rename(target)
    found = load()
    assert found.synsets[0] == ("goose", "Honker")
    assert found.senses("Geese") == found.senses("honkers") == {0}
    assert not (tmp_path / "cache").exists()


def test_it_is_fetched_once(tiny, tmp_path):
    first = load()
    tiny.with_suffix(".zip").unlink()
    assert load().digest == first.digest
    assert [path.name for path in (tmp_path / "cache").iterdir()] == [wordnet.RELEASE]


@pytest.mark.parametrize("fault", ["ZIP_SHA256", "ZIP_URL"])
def test_a_failed_fetch_names_the_fix_and_keeps_nothing(fault, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(wordnet, fault, getattr(wordnet, fault) + "0")
    with pytest.raises(AuditError, match=r"nltk\.downloader wordnet.*NLTK_DATA.*wordnet-base"):
        load()
    assert not list((tmp_path / "cache").iterdir())


def test_a_damaged_copy_is_named(tiny, tmp_path):
    (tiny / "data.verb").write_text("")
    tiny.rename(tmp_path / "debian")
    with pytest.raises(AuditError, match="debian is damaged"):
        load()
