"""Times whole `audit` commands, with the peak memory of all their processes together.

Needs the real corpora in AUDIT_TEST_DATA. Each command runs once on a few items first, so that
compiled code and the English model are at hand. Only the part `release` uses the cache of texts.
"""

import argparse
import functools
import itertools
import json
import os
import platform
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import psutil
from corpora import read_rows

from audit.core.helpers.cache import cache_dir

AUDIT = str(Path(sys.executable).with_name("audit"))
FOUR_ROUGES = [
    *("--metric", "{use: rouge-1, score: recall}", "--metric", "rouge-2"),
    *("--metric", "rouge-l", "--metric", "rouge-su"),
]
CHANGED = {
    "one option changed": [*FOUR_ROUGES[:-1], "{use: rouge-su, skip: 2}"],
    "four other ROUGEs": [
        *("--metric", "rouge-1", "--metric", "{use: rouge-2, score: recall}"),
        *("--metric", "rouge-3", "--metric", "{use: rouge-l, stem: true}"),
    ],
}
RELEASE = "75f2e25"


class Cost(NamedTuple):
    """What a command took. Memory is the most that its processes held at once."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(folder: Path, *arguments: object, program: str = AUDIT, statuses=(0,)) -> Cost:
    began, cpu, peak = time.perf_counter(), children_cpu(), 0
    with (folder / "log").open("w") as log:
        process = psutil.Popen([program, *map(str, arguments)], cwd=folder, stdout=log, stderr=log)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.25)
            except (psutil.NoSuchProcess, psutil.TimeoutExpired):
                continue
    if process.returncode not in statuses:
        sys.exit((folder / "log").read_text())
    return Cost(time.perf_counter() - began, children_cpu() - cpu, peak / 1e6)


def report(label: str, folder: Path, *arguments: object, program: str = AUDIT) -> Cost:
    cost = measure(folder, *arguments, program=program)
    times = f"{cost.seconds:7.1f} s {cost.cpu_seconds:7.1f} CPU s"
    print(f"{label:52} {times} {cost.megabytes:6.0f} MB  load {os.getloadavg()[0]:.1f}", flush=True)
    return cost


def install_release(folder: Path) -> Path:
    """Install the released commit beside this one, with the same libraries. Return its command."""
    repository, source, target = Path(__file__).parents[1], folder / "source", folder / "release"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", repository, source], check=True)
    subprocess.run(["git", "-C", source, "checkout", "--quiet", RELEASE], check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", target, source], check=True)
    # Python looks for packages in a script's own folder first.
    return (target / "bin" / "audit").rename(target / "command")


def release(folder: Path, data: Path, checkout: Path | None = None) -> None:
    """Time the release's first run beside ours, and beside later runs with changed metrics."""
    old = str(checkout.resolve() / ".venv/bin/audit" if checkout else install_release(folder))
    measure(folder, "run", "--data", "demo", "--limit", 2, *FOUR_ROUGES, program=old)
    models = list(cache_dir().glob("en_core_web_sm-*"))

    def empty_cache() -> Any:
        cache = Path(tempfile.mkdtemp(dir=folder))
        for model in models:
            (cache / model.name).symlink_to(model)
        return mock.patch.dict(os.environ, AUDIT_CACHE_DIR=str(cache), AUDIT_NO_CACHE="0")

    for corpus in ("duc2004", "summeval"):
        line = ("run", "--data", data / f"{corpus}.jsonl", "--limit", 50)
        with empty_cache():
            before = report(f"{corpus}, commit {RELEASE}", folder, *line, *FOUR_ROUGES, program=old)
        with empty_cache():
            for run, metrics in {"first run": FOUR_ROUGES, **CHANGED}.items():
                cost = report(f"{corpus}, {run}", folder, *line, *metrics)
                wall, cpu = before.seconds / cost.seconds, before.cpu_seconds / cost.cpu_seconds
                print(f"  {wall:.2f} times as fast, and {cpu:.2f} times by CPU time")


def start_up(folder: Path, data: Path) -> None:
    pair = written(folder, [{"candidate": "a red fox", "references": ["the red fox ran"]}])
    score = ("score", *pair, "--metric", "rouge-2")
    for line in (("--help",), ("list",), score):
        times = []
        for _ in range(9):
            began = time.perf_counter()
            subprocess.run([AUDIT, *line], capture_output=True, check=True)
            times.append(time.perf_counter() - began)
        print(f"{f'audit {line[0]}, median of 9':52} {sorted(times)[4]:7.2f} s")
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "empty")):
        report("audit score, with nothing compiled", folder, *score)


def suites(folder: Path, data: Path) -> None:
    for jobs in (1, 2):
        report(f"demo, --jobs {jobs}", folder, "run", "demo", "--jobs", jobs)
    duc = ("--data", data / "duc2004.jsonl")
    report("sjobergh on DUC 2004", folder, "run", "sjobergh", *duc)
    report(
        "standard, no penalties, DUC 2004", folder, "run", *duc, *FOUR_ROUGES, "--penalty", "none"
    )


def varied(data: Path, count: int) -> Iterator[dict[str, object]]:
    """Yield SciTLDR and DialogSum over and over, with a word of its own in every sentence."""
    names = ("scitldr-a-test.jsonl", "dialogsum.test.jsonl")
    rows = [row for name in names for row in read_rows(data / "upstream" / name)]
    rng = random.Random(0)
    rng.shuffle(rows)
    for row in itertools.islice(itertools.cycle(rows), count):
        word = "".join(rng.choices("bdfgklmnprstvz", k=6))
        source = row.get("dialogue") or " ".join(row["source"])
        references = row.get("target") or [row[f"summary{n}"] for n in (1, 2, 3)]
        texts = [f"{t.strip()} ".replace(". ", f" {word}. ").strip() for t in (source, *references)]
        texts = [text if word in text else f"{text} {word}" for text in texts]
        yield {"source": texts[0], "references": texts[1:]}


def written(folder: Path, rows: Iterable[Mapping[str, object]]) -> tuple[str, Path]:
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "--data", path


def cores(folder: Path, data: Path) -> None:
    line = ("run", *written(folder, varied(data, 600)), *FOUR_ROUGES)
    one, two = (
        report(f"standard, 600 items, --jobs {n}", folder, *line, "--jobs", n).seconds
        for n in (1, 2)
    )
    print(f"2 jobs are {one / two:.2f} times as fast")


def ceiling(folder: Path, data: Path) -> None:
    """Show how much the machine itself gains from a second core, on runs that share nothing."""
    line = [AUDIT, "run", *written(folder, varied(data, 100)), *FOUR_ROUGES, "--jobs", "1"]
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    seconds = []
    for copies in (1, 2):
        began = time.perf_counter()
        runs = [subprocess.Popen([*line, "--out", str(n)], **quiet) for n in range(copies)]
        if any(statuses := [run.wait() for run in runs]):
            sys.exit(f"a run failed: {statuses}")
        seconds.append(time.perf_counter() - began)
    gain = 2 * seconds[0] / seconds[1]
    print(f"one run {seconds[0]:.1f} s, two at once {seconds[1]:.1f} s: {gain:.2f} times the work")


def lengths(folder: Path, data: Path) -> None:
    """Audit 10 SummEval items, with ten items' sources or references joined into one."""
    rows = read_rows(data / "summeval.jsonl")
    tens = [rows[start : start + 10] for start in range(0, 100, 10)]
    for label, sources, summaries in (("usual", 1, 1), ("source", 10, 1), ("summaries", 1, 10)):
        items = (
            {
                "source": " ".join(row["source"] for row in ten[:sources]),
                "references": [
                    " ".join(row["references"][n] for row in ten[:summaries]) for n in range(4)
                ],
            }
            for ten in tens
        )
        line = ("run", *written(folder, items), *FOUR_ROUGES, "--jobs", 1)
        report(f"standard, 10 items, {label}{' x 10' * (label != 'usual')}", folder, *line)


def longest(folder: Path, data: Path) -> None:
    """Score two texts of DUC's articles, each just within ROUGE's limits or the limit of 1 MB."""
    text = " ".join(
        document for row in read_rows(data / "duc2004.jsonl") for document in row["source"]
    )
    words = text.encode("ascii", "ignore").decode().split()

    def lines(some: list[str]) -> str:
        return " ".join(some).replace(". ", ".\n")[:1_000_000]

    for metric, size in (
        ("rouge-l", 200_000),
        ("{use: rouge-l, flavour: rouge-score}", 200_000),
        ("rouge-w", 21_000),
        ("rouge-su", 200_000),
        ("{use: rouge-s, skip: -1}", 200_000),
    ):
        candidate = lines(words[:size])
        row = {"candidate": candidate, "references": [lines(words[-size:])]}
        label = f"{metric}, {len(candidate.split()):,} words"
        report(label, folder, "score", *written(folder, [row]), "--metric", metric)


def scale(folder: Path, data: Path, attacks: str = "quick") -> None:
    line = ("run", *FOUR_ROUGES, "--attack", attacks)
    small, large = (
        report(f"{attacks}, {n:,} items", folder, *line, *written(folder, varied(data, n))).seconds
        for n in (1_000, 10_000)
    )
    print(f"10 times the items take {large / small:.1f} times as long")


def full_scale(folder: Path, data: Path) -> None:
    scale(folder, data, "standard")


def main() -> None:
    usual = (release, start_up, suites, cores, ceiling, lengths, longest, scale)
    parts: dict[str, Any] = {part.__name__: part for part in (*usual, full_scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="*", help=f"any of {', '.join(parts)}; default: all but the last"
    )
    parser.add_argument(
        "--release", type=Path, help=f"a checkout of {RELEASE} with a .venv; default: install one"
    )
    arguments = parser.parse_args()
    parts["release"] = functools.partial(release, checkout=arguments.release)
    chosen = arguments.part or [part.__name__ for part in usual]
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"there is no part '{unknown[0]}'")
    if not (data := os.environ.get("AUDIT_TEST_DATA")):
        print("Skipped: AUDIT_TEST_DATA does not name the folder of real corpora.")
        return
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    os.environ["AUDIT_NO_CACHE"] = "1"
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), "run", "--data", "demo", "--limit", 2, *FOUR_ROUGES)
        for part in chosen:
            parts[part](Path(name), Path(data).resolve())


if __name__ == "__main__":
    main()
