"""One process, a pool and a cluster give the same cells, even when a worker dies."""

import json
import os
import subprocess
import sys
import time

import pytest

import audit
from audit.engine.workers import pool

# Kills the first other process that runs it; the process that owns the run waits for that.
ATTACK = """
import os, signal, time
import audit

@audit.attack(kind="damage", breaks={"content"})
def halve(honest, rng, *, log: str = "", spare: int = 0):
    if log and os.getpid() != spare:
        with open(log, "a") as file:
            file.write(f"{os.getpid()}\\n")
        if len(open(log).read().split()) >= 6:
            try:
                os.mkdir(log + ".killed")
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
    words = honest.split()
    return audit.Pair(sound=honest, broken=" ".join(rng.sample(words, len(words) // 2)))
"""
METRIC = """
from helper import shared

def score(candidate, references):
    return shared(candidate, references)
"""
HELPER = "def shared(text, others):\n    return len(set(text.split()) & set(others[0].split()))\n"


@pytest.fixture
def suite(folder):
    for name, code in {"a.py": ATTACK, "m.py": METRIC, "helper.py": HELPER}.items():
        (folder / name).write_text(code)

    def make(**options):
        return {
            "data": "demo",
            "metrics": ["chrf", "m.py:score"],
            "attacks": ["frequent-ngrams", "filler", {"use": "a.py:halve", **options}],
            "penalties": ["precision"],
        }

    return make


def test_a_pool_gives_the_same_cells_though_a_worker_dies(suite, folder, monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_WORKER_SECONDS", 1e-9)
    alone = audit.run(suite(), jobs=1)
    pooled = audit.run(suite(log=str(folder / "log"), spare=os.getpid()), jobs=3)
    assert (folder / "log.killed").exists()
    assert any("worker process died" in warning for warning in pooled.warnings)
    assert pooled.cells == alone.cells


def test_a_small_run_starts_no_pool(suite, folder, monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_WORKER_SECONDS", 1e9)
    audit.run(suite(log=str(folder / "log"), spare=os.getpid()), jobs=4, limit=6)
    assert not (folder / "log").exists()


@pytest.fixture
def scheduler(tmp_path_factory):
    pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("cluster")
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", str(home / "scheduler.json")]
    worker = [*dask, "worker", *local, "--no-nanny", "--nthreads", "1"]
    processes = [
        subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
        for command in ([*dask, "scheduler", *local, "--port", "0"], worker, worker)
    ]
    try:
        from distributed import Client

        while not (home / "scheduler.json").exists():
            assert processes[0].poll() is None
            time.sleep(0.1)
        with Client(scheduler_file=str(home / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((home / "scheduler.json").read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_cells_though_a_worker_dies(suite, folder, scheduler, monkeypatch):
    from audit.engine.workers.cluster import Cluster

    alone = audit.run(suite(), jobs=1)
    connect = Cluster.__init__

    def connect_and_remove_the_files(*arguments):
        # As on another machine, the workers now have only what was shipped.
        connect(*arguments)
        for name in ("a.py", "m.py", "helper.py"):
            (folder / name).unlink()

    monkeypatch.setattr(Cluster, "__init__", connect_and_remove_the_files)
    spread = audit.run(suite(log=str(folder / "log"), spare=os.getpid()), scheduler=scheduler)
    assert (folder / "log.killed").exists()
    assert len(set((folder / "log").read_text().split())) == 2
    assert spread.cells == alone.cells
