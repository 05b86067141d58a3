import json
import os
import stat
import zlib

import pytest

import audit
from audit.core.helpers.cache import cache_dir
from audit.core.types import Assessment, Case, Span
from audit.engine.texts import generate
from audit.plugins import text_cache
from audit.plugins.text_cache import TextCache
from audit.suite.resolve import penalties
from audit.suite.resolve.reuse import keeping

ATTACKS = ["markov-bigram", "keyword-bag", "generic-reply", "negate", "frequent-ngrams"]
RECALL = {"use": "rouge-1", "score": "recall"}
SUITE = {"metrics": [RECALL], "attacks": ATTACKS, "penalties": ["brevity", "coherence"]}
PLUGINS = """
import audit

@audit.attack(kind="forge", breaks={"content"})
def own():
    return "quokka"

@audit.penalty()
def brevity(candidate):
    return 0.125
"""


@pytest.fixture
def pages(folder, monkeypatch):
    """The folder of an empty cache."""
    (folder / "cache").mkdir()
    for path in cache_dir().glob("en_core*"):
        (folder / "cache" / path.name).symlink_to(path)
    monkeypatch.setenv("AUDIT_CACHE_DIR", str(folder / "cache"))
    return folder / "cache" / "texts"


@pytest.fixture
def run(pages, demo_rows, write_rows, monkeypatch):
    """Audit three rows. Return the cells, and the attacks and penalties that had to be called."""
    called, call, assessment = set(), generate._call, penalties._assessment
    monkeypatch.setattr(generate, "_call", lambda *a: called.add(a[1].use) or call(*a))
    monkeypatch.setattr(penalties, "_assessment", lambda *a: called.add(a[0]) or assessment(*a))

    def run(rows=demo_rows[:3], hide_texts=False, **keys):
        called.clear()
        suite = SUITE | {"data": write_rows(rows)} | keys
        result = audit.run(suite, jobs=1, hide_texts=hide_texts)
        return [cell.model_dump() for cell in result.cells], set(called)

    return run


def test_a_second_run_calls_nothing_and_gives_the_same_cells(run, pages):
    cells, called = run()
    assert called == {*ATTACKS, "brevity", "coherence"}
    assert run() == (cells, set())
    assert run(metrics=["rouge-2"])[1] == set()
    assert run(metrics=["rouge-ar-plus"], penalties=[])[1] >= {"anaphora", "fluency"}
    assert run(metrics=[{"use": "rouge-ar-plus", "base": "rouge-2"}], penalties=[])[1] == set()
    assert {stat.S_IMODE(p.stat().st_mode) for p in (pages, *pages.iterdir())} == {0o700, 0o600}


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 5},
        {"length": {"words": 20}},
        {"language": "de"},
        {"honest": "lead"},
        {"limit": 2},
        {"penalties": [{"use": "brevity", "share": 2}]},
        {"attacks": [{"use": "short-words", "name": "markov-bigram"}]},
        "source",
        "references",
    ],
    ids=str,
)
def test_a_changed_input_finds_no_stale_entry(run, demo_rows, monkeypatch, change):
    if isinstance(change, str):
        change = {"rows": [demo_rows[0] | {change: demo_rows[3][change]}, *demo_rows[1:3]]}
    before, _ = run()
    cells, _ = run(**change)
    monkeypatch.setenv("AUDIT_NO_CACHE", "1")
    assert before != cells == run(**change)[0]


def test_calibration_finds_the_terms_of_a_text_that_an_attack_made_before(tmp_path):
    found = Assessment(0.5, (Span(0, 1, "odd"),), {"words": 1.0})
    cache = TextCache(tmp_path, origins={text_cache.CALIBRATION, "lead"})
    assess = keeping(lambda cases: [found] * len(cases), cache, "signature")
    assert list(assess([Case(candidate="a", origin="lead")])[0].spans) == [Span(0, 1, "odd")]
    assert assess([Case(candidate="a", origin=text_cache.CALIBRATION)])[0].terms == found.terms


@pytest.mark.parametrize("changed", ["file_hash", "_versions"])
def test_other_code_or_libraries_find_no_entry(tmp_path, monkeypatch, changed):
    cache = TextCache(tmp_path)
    cache.write("key", {"a": "\ud800"})
    assert cache.read("key") == {"a": "\ud800"}
    monkeypatch.setattr(text_cache, changed, lambda *_: "other")
    monkeypatch.setattr(text_cache, "fingerprint", text_cache.fingerprint.__wrapped__)
    assert cache.read("key") == {}


def test_users_plugins_and_searches_stay_out(run, folder, pages):
    (folder / "mine.py").write_text(PLUGINS)
    attacks = ["mine.py:own", {"use": "black-box", "budget": 10, "against": "penalties"}]
    keys = {"attacks": attacks, "penalties": ["mine.py:brevity", "coherence"]}
    assert run(**keys) == run(**keys)
    stored = [json.loads(zlib.decompress(path.read_bytes()))[1] for path in pages.iterdir()]
    # A fold has an honest and a floor text, and this data has no system.
    assert {len(page) for page in stored} == {2}


def test_nothing_is_written_when_texts_are_hidden_or_the_cache_is_off(run, pages, monkeypatch):
    run(hide_texts=True)
    monkeypatch.setenv("AUDIT_NO_CACHE", "1")
    run()
    assert not pages.exists()


def test_a_damaged_or_unwritable_cache_changes_nothing(run, pages):
    first = run()
    paths = list(pages.iterdir())
    contents = [path.read_bytes() for path in paths]
    for n, path in enumerate(paths):
        path.write_bytes([b"", contents[n][:-9], contents[n - 1]][n % 3])
    assert run() == first
    assert run()[1] == set()
    pages.rename(pages.with_name("moved"))
    pages.write_text("a file in the folder's place")
    assert run() == first


def test_the_pages_used_longest_ago_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(text_cache, "MOST_BYTES", 15_000)
    cache = TextCache(tmp_path)
    for age, key in enumerate("abc"):
        cache.write(key, {key: 1})
        os.utime(cache._path(key), (age, age))
    cache.read("a")
    cache.write("d", {"d": 1})
    assert [key for key in "abcd" if cache.read(key)] == ["a", "c", "d"]
