"""The package, built and installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("audit", "attacks", "metrics", "reports", "suites")


def shipped_files():
    for folder in FOLDERS:
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                inside = path.relative_to(ROOT)
                yield inside if folder == "audit" else "audit" / inside


@pytest.mark.slow
def test_installed_from_git_it_runs_beside_a_user_s_own_metrics_py(folder):
    def call(*command, cwd=folder):
        # This environment's libraries are borrowed; its editable install of the checkout is not.
        environment = {**os.environ, "PYTHONPATH": sysconfig.get_path("purelib")}
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    copy = folder / "copy"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call("git", "-c", "user.name=t", "-c", "user.email=t@invalid", "commit", "-m", "t", cwd=copy)
    pip = (sys.executable, "-m", "pip")
    call(*pip, "wheel", "--no-deps", "--wheel-dir", "wheels", f"git+{copy.as_uri()}")
    venv.create(folder / "env")
    python = folder / "env" / "bin" / "python"
    wheel = next((folder / "wheels").glob("*.whl"))
    call(*pip, "--python", python, "install", "--no-deps", "--ignore-installed", wheel)

    site = next((folder / "env").glob("lib/*/site-packages"))
    assert [str(path) for path in shipped_files() if not (site / path).exists()] == []
    assert call(python, "-c", "import audit; print(audit.__file__)").startswith(str(site))
    (folder / "metrics.py").write_text("def score(candidate):\n    return len(set(candidate))\n")
    command = folder / "env" / "bin" / "audit"
    for suite in sorted((ROOT / "suites").glob("*.yaml")):
        data = ["--data", "demo"] * (suite.stem == "sjobergh")
        shown = call(command, "run", suite.stem, *data, "--limit", "6", "--no-gate")
        assert "Honest text" in shown, suite.stem
    assert "score: 1 of 1 attack inflated it" in call(
        command, "run", "demo", "--metric", "metrics.py:score", "--attack", "typos", "--limit", "5"
    )
