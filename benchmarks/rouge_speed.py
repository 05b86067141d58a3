"""Time our ROUGE beside rouge-score-rs and ROUGE-1.5.5.pl, on DUC 2004.

    AUDIT_TEST_DATA=FOLDER python benchmarks/rouge_speed.py [ORACLE]

ORACLE, or the variable AUDIT_PERL_ROUGE, is a command that runs the Perl, as make_golden.py
describes. Every row first checks that both sides give equal values. Times are CPU seconds on one
thread, the best of several rounds, each with new strings, a new scorer and no remembered stems.
"""

import argparse
import gc
import json
import os
import platform
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from rouge_score_rs.rouge_scorer import RougeScorer

from audit.metrics.rouge import Rouge
from audit.text.sentences import sentences
from audit.text.stem import nltk_stem, stem

Rows = list[tuple[str, list[str]]]
Call = Callable[[list[str], list[list[str]]], Any]

ROUNDS = 5


def extracts(item: dict[str, Any], count: int, rng: random.Random) -> list[str]:
    """Return distinct summaries of about 665 bytes, made of the source's sentences, one a line."""
    pool = [" ".join(s.split()) for document in item["source"] for s in sentences(document)]
    found: dict[str, None] = {}
    while len(found) < count:
        found["\n".join(rng.sample(pool, 12))[:665].rsplit(" ", 1)[0]] = None
    return list(found)


def timed(call: Call, rows: Rows) -> float:
    # A string remembers its hash, so each round gets copies. An item's rows share a list.
    groups = {id(group): group for _, group in rows}
    copies = {key: [text.encode().decode() for text in group] for key, group in groups.items()}
    candidates = [candidate.encode().decode() for candidate, _ in rows]
    references = [copies[id(group)] for _, group in rows]
    stem.cache_clear()
    nltk_stem.cache_clear()
    # Otherwise the peer would pay for the collections that its many small results set off.
    gc.disable()
    start = time.process_time()
    result = call(candidates, references)
    seconds = time.process_time() - start
    gc.enable()
    del result
    return seconds


def peer_calls(types: list[str], *, stemmed: bool, single: bool) -> dict[str, Call]:
    """Return each way in which rouge-score-rs can do the work."""

    def multi(candidates: list[str], references: list[list[str]]) -> Any:
        return list(map(RougeScorer(types, stemmed).score_multi, references, candidates))

    def batch(candidates: list[str], references: list[list[str]]) -> Any:
        targets = [text for group in references for text in group]
        predictions = [c for c, group in zip(candidates, references, strict=True) for _ in group]
        return RougeScorer(types, stemmed).score_batch(targets, predictions)

    def each(candidates: list[str], references: list[list[str]]) -> Any:
        targets = (group[0] for group in references)
        return list(map(RougeScorer(types, stemmed).score, targets, candidates))

    return {"score_multi": multi, "score_batch": batch} | ({"score": each} if single else {})


def against_rust(
    work: str, rows: Rows, target: float | None, *, stemmed: bool = False, lcs: str = "L"
) -> str:
    def ours(candidates: list[str], references: list[list[str]]) -> Any:
        rouge = Rouge(["1", "2", lcs], stem=stemmed, flavour="rouge-score")
        return rouge.score(candidates=candidates, references=references)

    types = ["rouge1", "rouge2", f"rouge{lcs}"]
    calls = peer_calls(types, stemmed=stemmed, single=len(rows[0][1]) == 1)
    texts = [candidate for candidate, _ in rows], [group for _, group in rows]
    expected = [
        [(row[name].recall, row[name].precision, row[name].fmeasure) for name in types]
        for row in calls["score_multi"](*texts)
    ]
    np.testing.assert_array_equal(ours(*texts), expected)
    # Taking turns exposes every call to the same load on the machine.
    rounds = [[timed(call, rows) for call in (ours, *calls.values())] for _ in range(ROUNDS)]
    seconds, *peers = np.min(rounds, axis=0).tolist()
    peer, name = min(zip(peers, calls, strict=True))
    return line(work, f"rouge-score-rs `{name}`", peer, seconds, target)


def run(command: list[Any]) -> tuple[list[Any], float]:
    """Return a command's JSON lines, and the CPU time that it and its children took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output(command, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return [json.loads(row) for row in output.splitlines()], seconds


def against_perl(items: list[dict[str, Any]], oracle: str) -> str:
    rows = [
        {"candidate": text, "references": item["references"]}
        for item in items
        for text in item["systems"].values()
    ]
    labels = {"1": "1", "2": "2", "3": "3", "4": "4", "l": "L", "w": "W-1.2"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        command = [Path(sys.executable).with_name("audit"), "score", "--data", path, "--json"]
        for variant in labels:
            command += ["--metric", f"{{use: rouge-{variant}, bytes: 665, stem: true}}"]
        scored, _ = run(command)  # This also fills numba's cache.
        expected, peer = run([oracle, path, "-n", "4", "-w", "1.2", "-b", "665", "-m"])
        np.testing.assert_array_equal(
            [[row["scores"][f"rouge-{variant}"] for variant in labels] for row in scored],
            [[row[label][2] for label in labels.values()] for row in expected],
        )
        seconds = min(run(command)[1] for _ in range(ROUNDS))
    work = f"1 to 4, L and W, 665 bytes, stemmed; {len(rows)} summaries; all of `audit score`"
    return line(work, "ROUGE-1.5.5.pl", peer, seconds, 20)


def line(work: str, peer: str, theirs: float, ours: float, target: float | None) -> str:
    goal = f"{target:g}×{'' if theirs / ours >= target else ', missed'}" if target else ""
    return f"| {work} | {peer} | {theirs:.3f} | {ours:.3f} | {theirs / ours:.1f}× | {goal} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("oracle", nargs="?", default=os.environ.get("AUDIT_PERL_ROUGE"))
    oracle = parser.parse_args().oracle
    path = Path(os.environ.get("AUDIT_TEST_DATA", ""), "duc2004.jsonl")
    if not path.is_file():
        print("Skipped: AUDIT_TEST_DATA does not name a folder that holds duc2004.jsonl.")
        return
    os.environ.update(RAYON_NUM_THREADS="1", OMP_NUM_THREADS="1")
    with path.open(encoding="utf-8") as file:
        items = [json.loads(row) for row in file]
    rng = random.Random(0)
    many: Rows = []
    pairs: Rows = []
    for item in items:
        texts = extracts(item, 400, rng)
        many += [(text, item["references"]) for text in texts[:200]]
        pairs += [(a, [b]) for a, b in zip(texts[:200], texts[200:], strict=True)]

    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | Peer | Peer (s) | Ours (s) | Speed-up | Target |\n|---|---|---|---|---|---|")
    shape = f"{len(items)} items × 4 references × 200 candidates"
    print(against_rust(f"1, 2 and L; {shape}", many, 4))
    print(against_rust("The same, stemmed", many, 8, stemmed=True))
    print(
        against_rust("The same, unstemmed, with L by lines as in the Perl", many, None, lcs="Lsum")
    )
    print(against_rust(f"1, 2 and L; {len(pairs):,} distinct pairs", pairs, 2), flush=True)
    print(against_perl(items, oracle) if oracle else "\nThe Perl was skipped: no ORACLE given.")


if __name__ == "__main__":
    main()
