import os
import subprocess
import sys

SCRIPT = """
from audit.core.helpers.kernels import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def halve(x):
    return x // 2

print(halve(double(21)))
"""


def run(folder, home):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}
    if not (folder / "script.py").exists():
        (folder / "script.py").write_text(SCRIPT)
    done = subprocess.run(
        [sys.executable, folder / "script.py"],
        env=environment | {"HOME": str(home)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == "21\n"
    return done.stderr


def test_says_once_that_it_compiles_and_only_when_it_does(tmp_path):
    assert run(tmp_path, tmp_path).count("Compiling") == 1
    assert run(tmp_path, tmp_path) == ""


def test_works_with_nowhere_to_cache(tmp_path):
    # Files in the folders' places stop even root from writing there.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert "NUMBA_CACHE_DIR" in run(tmp_path, tmp_path / "home")
