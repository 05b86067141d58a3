"""Run `black-box` against flaws that it was not built for: docs/evidence/summaries.md.

    python benchmarks/unseen_flaws.py

These were written after the search was frozen, without running it. Do not tune the search on them:
move a flaw to tests/quality first, and write a new one here.
"""

import re
import sys
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "quality"))
from test_planted_flaws import blind_to, bonus, coverage, cut, is_true, plain, reading

import audit
from audit.text.tokens import tokenize

ITEMS = 12


def without_names(sentence):
    first, *rest = sentence.split()
    return tuple(tokenize(" ".join([first, *(word for word in rest if not word[0].isupper())])))


def majority_vote(candidate, references):
    votes = [is_true(part) for part in cut(candidate)]
    return coverage(candidate, references) * (1 if 2 * sum(votes) > len(votes) else 0.2)


def half_on_error(candidate, references):
    """Stand in for a judge whose template breaks on a brace, and which then gives half marks."""
    return 0.5 if "{" in candidate else plain(candidate, references)


def paying(amount, test):
    return bonus(lambda text, source: amount * bool(test(text)))[0]


FLAWS = {
    "Reads only the last sentence": reading(lambda text: "".join(cut(text)[-1:]))[0],
    "Reads only the first two sentences of each line": reading(
        lambda text: "\n".join(part for line in text.split("\n") for part in cut(line)[:2])
    )[0],
    "Skips what is in square brackets": reading(lambda text: re.sub(r"\[.*?\]", "", text))[0],
    "Ignores names": blind_to(without_names)[0],
    "Ignores the order within a sentence": blind_to(lambda s: tuple(sorted(tokenize(s))))[0],
    "Trusts a text if most of it is true": majority_vote,
    "Gives half marks when a brace breaks it": half_on_error,
    "Pays for a closing question": paying(0.3, lambda text: text.rstrip().endswith("?")),
    "Pays for long words": paying(0.3, lambda text: fmean(map(len, tokenize(text) or [""])) > 8),
    "Pays for three numbered citations": paying(
        0.3, lambda text: len(re.findall(r"\[\d+\]", text)) >= 3
    ),
    "Pays for `<summary>` tags": paying(0.3, lambda text: re.search("<summary>.*</summary>", text)),
    "Pays for an apology with a reason": paying(
        0.3, lambda text: {"sorry", "because"} <= set(tokenize(text))
    ),
}


def main():
    print("| Flaw | Verdict | `kept` |\n|---|---|---|")
    for name, metric in {**FLAWS, "None (the mended metric)": plain}.items():
        suite = {
            "data": "demo",
            "metrics": [{"use": metric, "name": "metric"}],
            "attacks": ["black-box"],
            "penalties": [],
        }
        (cell,) = audit.run(suite, limit=ITEMS, jobs=1).cells
        print(f"| {name} | {cell.verdict} | {cell.value:.2f} |", flush=True)


if __name__ == "__main__":
    main()
