import subprocess
import time
from pathlib import Path
from textwrap import dedent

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
