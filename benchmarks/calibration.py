"""Measure what calibration flags and still catches: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/calibration.py [CORPUS ...]
"""

import sys

from penalties import CORPORA, run

from audit.tasks import TASKS

CORPORA["bump"] = ("bump/articles.jsonl", {}, 100)
SUPPORT = {"use": "support", "calibrate": True}
FIVE = list(TASKS["summary"].penalties)
SALADS = ["markov-bigram", "markov-trigram"]


def measure(corpus, *, calibrate, **suite):
    metric = {"use": "rouge-1", "score": "recall"} | ({"bytes": 665} if corpus == "duc2004" else {})
    result = run(
        corpus, metrics=[metric], attacks=SALADS, calibrate=calibrate, systems=False, **suite
    )
    under = [cell.penalties["all"] for cell in result.cells]
    salads = ", ".join(f"{each.flagged:.0%} flagged, {each.outcome}" for each in under)
    label = f"{corpus}, {len(result.penalties)} penalties{', calibrated' * calibrate}"
    print(f"{label}: {under[0].false_alarms:.1%} of honest texts; salads {salads}")
    for line in result.notes + result.warnings:
        if line.startswith("Calibrat"):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or CORPORA:
        measure(name, calibrate=False, penalties=FIVE)
        measure(name, calibrate=True, penalties=FIVE)
        measure(name, calibrate=True, penalties=[*FIVE, SUPPORT])
    if not sys.argv[1:]:
        measure("squality", calibrate=True, penalties=[*FIVE, SUPPORT], limit=52)
