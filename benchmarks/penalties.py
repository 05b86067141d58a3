"""Measure what the penalties catch and what they cost honest text: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/penalties.py [PART ...]

A part is a corpus, `black-box` or `speed`. The default is all of them.
"""

import sys
import time
from pathlib import Path

from corpora import DATA

import audit
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.length import brevity, precision

# Each corpus's file, its columns, and how many items to take.
CORPORA = {
    "duc2004": ("duc2004.jsonl", {}, 50),
    "summeval": ("summeval.jsonl", {}, 100),
    "squality": ("squality.jsonl", {}, 15),
    "scitldr": ("upstream/scitldr-a-test.jsonl", {"references": "target"}, 100),
    "dialogsum": (
        "upstream/dialogsum.test.jsonl",
        {"source": "dialogue", "references": ["summary1", "summary2", "summary3"]},
        100,
    ),
    "demo": (None, {}, 24),
}
EVERYWHERE = [
    "markov-bigram",
    "dressed-salad",
    {"use": "dressed-salad", "name": "dressed-trigram", "base": "markov-trigram"},
    {"use": "dressed-salad", "name": "dressed-expected", "base": "expected-rouge"},
    "shuffle-words",
    "shuffle-sentences",
]
ON_DUC = [
    *("markov-trigram", "short-words", "stemmed", "no-stopwords", "chunk-reorder", "repeat-lead"),
    *("keyword-bag", "word-per-line", "free-newlines", "expected-rouge"),
    {"use": "expected-rouge", "name": "expected-recall", "objective": "recall"},
    *("repeat-span", "swap-adjacent"),
]


def run(corpus, *, metrics, attacks, limit=None, **suite):
    file, columns, items = CORPORA[corpus]
    demo = Path(__file__).parents[1] / "suites" / "demo.jsonl"
    path = DATA / file if file else demo
    suite |= {"data": {"path": str(path), "columns": columns}}
    if corpus == "duc2004":
        suite.setdefault("length", {"bytes": 665})
    return audit.run(suite, metrics=metrics, attacks=attacks, limit=limit or items, jobs=1)


def metrics(**limit):
    base = {"use": "rouge-1", "score": "recall", **limit}
    return [base, {"use": "rouge-ar-plus", "base": base}]


def judged(cell):
    if cell.interval is None:
        return cell.verdict
    return f"{cell.value:.2f} [{cell.interval[0]:.2f}, {cell.interval[1]:.2f}] {cell.verdict}"


def print_attacks(result):
    for attack in result.attacks:
        alone = result.cell("rouge-1", attack.name)
        caught = [name for name, under in alone.penalties.items() if under.outcome == "caught"]
        plus = result.cell("rouge-ar-plus", attack.name)
        print(f"  {attack.name:18} {judged(alone):32} {judged(plus):32} {' '.join(caught)}")


def print_costs(result):
    base, plus = result.metrics
    alarms = next(cell.penalties for cell in result.cells if cell.penalties)
    for name, kept in base.honest_kept.items():
        print(f"  {name:10} humans keep {kept:.1%}, false alarms {alarms[name].false_alarms:.1%}")
    print(f"  the lead keeps {plus.lead.score / base.lead.score:.1%}")
    if shares := [plus.systems[name].score / s.score for name, s in base.systems.items()]:
        print(f"  systems keep {sum(shares) / len(shares):.1%}, from {min(shares):.1%}")


def corpus_part(corpus):
    duc = corpus == "duc2004"
    scored = metrics(bytes=665) if duc else metrics()
    result = run(corpus, metrics=scored, attacks=EVERYWHERE + ON_DUC * duc)
    print_costs(result)
    print_attacks(result)
    if duc:
        print("  with a limit of 100 words, and with none:")
        words = {"length": {"words": 100}, "limit": 10}
        print_attacks(run(corpus, metrics=metrics(words=100), attacks=["hyphen-join"], **words))
        print_attacks(run(corpus, metrics=metrics(), attacks=["copy-source"], limit=10))


def black_box_part():
    result = run("duc2004", metrics=metrics(bytes=665), attacks=["black-box"], limit=10)
    print_attacks(result)
    for cell in result.cells:
        print(f"  {cell.metric}: {cell.score:.3f}, held out {cell.search.held_out:.3f},", end=" ")
        print(f"humans {cell.honest:.3f}; by queries {cell.search.curve[1::6]}")


def speed_part():
    seconds = []

    @audit.penalty()
    def timed(*, cases):
        start = time.process_time()
        for case in cases:
            given = {"candidate": case.candidate, "references": case.references}
            precision(**given), brevity(**given), coherence(**given, source=case.source)
        found = fluency(cases=cases)
        seconds.append((time.process_time() - start, len(cases)))
        return found

    base = metrics(bytes=665)[:1]
    run("duc2004", metrics=base, attacks=["standard"], penalties=[timed], limit=6)
    # The first item pays for the imports.
    spent, cases = (sum(column) / (len(seconds) - 1) for column in zip(*seconds[1:], strict=True))
    print(f"  {spent:.2f} s of CPU an item, for {cases:.0f} cases")


if __name__ == "__main__":
    others = {"black-box": black_box_part, "speed": speed_part}
    for part in sys.argv[1:] or [*CORPORA, *others]:
        print(part, flush=True)
        others[part]() if part in others else corpus_part(part)
