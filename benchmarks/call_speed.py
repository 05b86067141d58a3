"""Times one call of `audit.score` in a loop, and what `audit.harden` adds to a quick reward."""

import os
import tempfile
import time
from pathlib import Path

import audit

SOURCE = """
def compute_score(data_source, solution_str, ground_truth, extra_info=None):
    return float(solution_str.endswith(ground_truth))
"""


def milliseconds(call, count=300):
    """Return the wall and CPU time of a call, after one that loads the code."""
    call(0)
    wall, cpu = time.perf_counter(), time.process_time()
    for n in range(count):
        call(n)
    return [1000 * s / count for s in (time.perf_counter() - wall, time.process_time() - cpu)]


def main() -> None:
    names = {}
    exec(SOURCE, names)
    function = names["compute_score"]
    hardened = audit.harden(function, ["precision"], worst=0)
    extra = {"question": "How many eggs are left in the basket at the end of the day?"}
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "reward.py").write_text(SOURCE)

        def scoring(entry):
            return lambda n: audit.score(entry, candidate=f"#### {n}", references="18")

        calls = {
            "audit.score, a callable": scoring(function),
            "audit.score, file.py:name": scoring(f"{file}:compute_score"),
            "audit.harden, with precision": lambda n: hardened("sums", f"#### {n}", "18", extra),
        }
        print(f"{os.cpu_count()} cores; ms a call, by the clock and of this process's CPU")
        for name, call in calls.items():
            print(f"{name:30}", *(f"{each:8.3f}" for each in milliseconds(call)))


if __name__ == "__main__":
    main()
