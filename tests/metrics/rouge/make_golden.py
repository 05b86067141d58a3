"""Write golden.json: generated texts, and what ROUGE-1.5.5.pl scores them under many options.

    python tests/metrics/rouge/make_golden.py ORACLE

ORACLE is a command around your own copy of the Perl, which is not ours to ship. It takes a JSON
Lines file of `candidate` and `references`, then the Perl's flags. It prints a line a row, with
recall, precision and F under each of the Perl's labels:

    {"1": [0.5, 1.0, 0.66667], "L": [0.5, 1.0, 0.66667], "W-1.2": [0.37893, 1.0, 0.5496]}

With that command in AUDIT_PERL_ROUGE, the tests and benchmarks/rouge_speed.py also run it on
DUC 2004. The texts here are model-written.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

VARIANTS = ["1", "2", "3", "4", "l", "w", "s", "su"]
SETTINGS = [
    {},
    {"stem": True, "multi": "best", "skip": 0},
    {"stopwords": True, "alpha": 0.2, "weight": 2, "skip": -1},
    {"stem": True, "stopwords": True, "bytes": 75},
    {"bytes": 23, "multi": "best", "weight": 1.5, "alpha": 1},
    {"bytes": 200, "skip": 1, "alpha": 0},
    {"words": 7, "weight": 1},
    {"words": 30, "stem": True, "multi": "best", "skip": 9, "weight": 3.3},
]
WRITTEN = [
    ("", ["rain fell"]),
    (" \n\n.\n", ["rain fell", "rain"]),
    ("ten " * 10, ["ten " * 10]),
    ("mice ran\nbest mouse", ["a mouse runs well", "mice running better"]),
    ("oak elm", ["oak ash", "oak elm fir yew"]),
    ("oak elm", ["oak elm fir yew", "oak ash"]),
    ("oak elm fir", ["oak elm oak\nelm fir oak elm"]),
    ("oak", ["oak" + " elm" * 63]),
    ("  ferry left\r\n\r\n\tthe pier at noon, late again\r\n", ["ferry left the pier\r\nat noon"]),
    ("ferry x " + "é" * 12 + "pier", ["ferry x " + "é" * 7 + "pier"]),
    ("kiln\nof the and\nfired", ["kiln fired\nthe of\n\nkiln"]),
]
WORDS = (
    *("the", "of", "and", "a", "The", "last", "news", "it's", "ferry", "ferries", "Harbour"),
    *("harbours", "mice", "mouse", "ran", "running", "better", "well", "agreement", "agreed"),
    *("tide-gauge", "$4.50", "1998", "U.S.", "café", "İzmir", "\u212aelvin", "море", "港", "—"),
    *("internationalisation", "internationalisations", "environmental", "snake_case", "x\x00y"),
)
GAPS = [" "] * 14 + ["  ", "\t", ", ", "-", "\r", "\x0b", "\x1c", "\xa0", "\x85"]
BREAKS = ["\n"] * 4 + ["\n\n", "\r\n", ".\n ", "\n \n", " \n", "\r\n\r\n"]


def generate(rng, count):
    """Return rows of a candidate and references, with few enough words to tie and clip often."""
    rows = []
    for _ in range(count):
        words = rng.sample(WORDS, rng.choice([2, 4, 8, 20]))
        size, line = rng.choice([4, 12, 12, 40, 40, 150]), rng.choice([2, 6, 25, 1000])

        def text(words=words, size=size, line=line):
            picked = rng.choices(words, k=rng.randint(0, size))
            return "".join(w + rng.choice(GAPS if rng.randrange(line) else BREAKS) for w in picked)

        # The Perl's W divides by zero on a reference with no tokens.
        rows.append((text(), ["gull " + text() for _ in range(rng.randint(1, 3))]))
    return rows


def perl_scores(oracle, rows, options):
    """Return the Perl's scores, indexed by row, by variant, and by recall, precision and F."""
    flags = ["-n", 4, "-U", "-w", options.get("weight", 1.2), "-2", options.get("skip", 4)]
    flags += ["-p", options.get("alpha", 0.5), "-f", "B" if options.get("multi") == "best" else "A"]
    for name, flag in ("stem", "-m"), ("stopwords", "-s"):
        flags += [flag] if options.get(name) else []
    for name, flag in ("bytes", "-b"), ("words", "-l"):
        flags += [flag, options[name]] if name in options else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text(
            "".join(json.dumps({"candidate": c, "references": r}) + "\n" for c, r in rows)
        )
        output = subprocess.check_output([oracle, path, *map(str, flags)], text=True)
    scores = []
    for line in output.splitlines():
        # Its labels carry the options, as in W-1.2 and SU4.
        row = {k.lower().rstrip("0123456789.-*") or k: v for k, v in json.loads(line).items()}
        scores.append([row[variant] for variant in VARIANTS])
    return scores


def main(oracle):
    rows = WRITTEN + generate(random.Random(0), 45)
    runs = [{"options": o, "scores": perl_scores(oracle, rows, o)} for o in SETTINGS]
    golden = {"variants": VARIANTS, "rows": rows, "runs": runs}
    Path(__file__).with_name("golden.json").write_text(json.dumps(golden, separators=",:") + "\n")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
