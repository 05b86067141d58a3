"""Measure the CPU time and peak memory of reading large corpora.

    python benchmarks/reading.py [ROWS ...]

Each file holds generated rows of about 6 kB, so 100,000 rows are more than the 500 MB that reading
may take. Every file is written, and then read, by a process of its own.
"""

import csv
import json
import os
import random
import re
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

FORMATS = ("jsonl", "json", "csv", "parquet")


def rows(count: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlucé", k=rng.randint(2, 9))) for _ in range(20_000)]
    prose = " ".join(rng.choices(words, k=500_000))

    def text(size: int) -> str:
        start = rng.randrange(len(prose) - size)
        return prose[start : start + size]

    for number in range(count):
        yield {"id": number, "article": text(5000), "summary1": text(400), "summary2": text(400)}


def write(path: Path, count: int) -> None:
    if path.suffix == ".parquet":
        import pyarrow
        import pyarrow.parquet

        # One row group: the worst case for a reader, and what pandas writes.
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows(count))), path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list(next(rows(1))))
            writer.writeheader()
            writer.writerows(rows(count))
            return
        opening, between, closing = ("[", ",", "]") if path.suffix == ".json" else ("", "\n", "\n")
        for number, row in enumerate(rows(count)):
            file.write((between if number else opening) + json.dumps(row, ensure_ascii=False))
        file.write(closing)


def read(path: Path) -> tuple[float, float, str]:
    """Return the CPU seconds to load the file and visit every item, the peak MB, and the hash."""
    from audit.data import load
    from audit.data.spec import DataSpec

    start = cpu_seconds()
    with load(DataSpec(path=path.name), folder=path.parent) as corpus:
        assert all(item.references for item in corpus)
    return cpu_seconds() - start, peak_megabytes(), corpus.hash[:8]


def cpu_seconds() -> float:
    """Return the time of this process and of those that it started, as it does for Parquet."""
    return sum(os.times()[:4])


def peak_megabytes() -> float:
    """Return the peak memory of this process plus that of its largest child."""
    child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    # On Linux, getrusage starts from the parent's peak; macOS gives the process's own, in bytes.
    status = Path("/proc/self/status")
    if status.exists() and (peak := re.search(r"VmHWM:\s+(\d+)", status.read_text())):
        return (int(peak[1]) + child) * 1024 / 1e6
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss + child) / 1e6


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    print("| Format | Rows | File, MB | CPU, s | Peak memory, MB | Hash |\n" + "|---" * 6 + "|")
    for name in FORMATS:
        for count in map(int, sys.argv[1:] or (10_000, 100_000)):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"rows.{name}")
                apart(write, path, count)
                seconds, peak, digest = apart(read, path)
                size = path.stat().st_size / 1e6
            line = f"| {name} | {count:,} | {size:.0f} | {seconds:.1f} | {peak:.0f} | {digest} |"
            print(line, flush=True)


if __name__ == "__main__":
    main()
