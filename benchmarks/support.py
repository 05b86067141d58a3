"""Measure what `support` catches and what it costs honest text: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/support.py [PART ...]

The parts are `bump`, `cost`, `curve`, `attacks` and `speed`, which are the default, `model`, which
runs bart-large-cnn over BUMP, and `nli`, which runs an inference model over it.
"""

import sys
import time
from functools import cache
from statistics import fmean

from corpora import DATA, read_rows

import audit
from audit.core.types import Case, Context
from audit.metrics.neural.bartscore import bartscore
from audit.metrics.penalties.support.entry import support

STRENGTHS = (0.25, 0.5, 1, 1.5, 2, 3, 5)
NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
NEWS = ("DUC 2004", "SummEval", "BUMP")


def case(text, source, prompt=""):
    return Case(
        candidate=text,
        source=(source,) if isinstance(source, str) else tuple(source),
        prompt=(("user", prompt),) if prompt else (),
    )


@cache
def bump_pairs():
    """Return each pair's half, kind of error and two cases. The halves take alternate articles."""
    articles = {row["id"]: row["source"] for row in read_rows("bump/articles.jsonl")}
    development = set(sorted(articles, key=int)[::2])
    return [
        (
            "development" if row["id"] in development else "held out",
            row["error"],
            case(row["original"], articles[row["id"]]),
            case(row["text"], articles[row["id"]]),
        )
        for row in read_rows("bump/pairs.jsonl")
    ]


@cache
def corpora():
    def references(name):
        return [case(text, row["source"]) for row in read_rows(name) for text in row["references"]]

    def answers(column):
        answered = read_rows("rag/halueval-qa.jsonl")
        return [case(row[column], row["knowledge"], row["question"]) for row in answered]

    return {
        "DUC 2004": references("duc2004.jsonl"),
        "SummEval": references("summeval.jsonl"),
        "BUMP": list(dict.fromkeys(sound for _, _, sound, _ in bump_pairs())),
        "SciTLDR": [
            case(text, " ".join(row["source"]))
            for row in read_rows("upstream/scitldr-a-test.jsonl")
            for text in row["target"]
        ],
        "DialogSum": [
            case(row[f"summary{number}"], row["dialogue"])
            for row in read_rows("upstream/dialogsum.test.jsonl")
            for number in (1, 2, 3)
        ],
        "SQuALITY": references("squality.jsonl"),
        "HaluEval, right answers": answers("right_answer"),
        "HaluEval, false answers": answers("hallucinated_answer"),
    }


@cache
def factor(one):
    return support(cases=[one])[0].factor


def line(*cells):
    print("|", " | ".join(f"{c:.1%}" if isinstance(c, float) else str(c) for c in cells), "|")


def consistency(score):
    """Print how often the faithful summary scores higher, by half and by kind of error."""
    drops = [(half, kind, score(a) - score(b)) for half, kind, a, b in bump_pairs()]
    line("Pairs", "Count", "Consistency", "Lower by over 0.01")
    for group in ("all", "development", "held out", *sorted({kind for _, kind, _ in drops})):
        own = [drop for half, kind, drop in drops if group in ("all", half, kind)]
        line(group, len(own), fmean(d > 0 for d in own), fmean(d > 0.01 for d in own))


def bump():
    consistency(factor)


def cost():
    line("Corpus", "Texts", "Mean factor", "Under 0.9")
    for name, cases in corpora().items():
        factors = [factor(one) for one in cases]
        line(name, len(cases), fmean(factors), fmean(f < 0.9 for f in factors))


def curve():
    """With no allowance, the factor at any strength is a power of the default one."""
    line("Strength", "Lower by over 0.01", "Held out", *(f"{n}: kept, under 0.9" for n in NEWS))
    for strength in STRENGTHS:
        pairs = [(h, factor(a) ** strength - factor(b) ** strength) for h, _, a, b in bump_pairs()]
        honest = [[factor(one) ** strength for one in corpora()[name]] for name in NEWS]
        line(
            str(strength),
            fmean(drop > 0.01 for _, drop in pairs),
            fmean(drop > 0.01 for half, drop in pairs if half == "held out"),
            *(f"{fmean(own):.1%}, {fmean(f < 0.9 for f in own):.0%}" for own in honest),
        )


def attacks(corpora=("duc2004", "summeval"), names=("meaning",)):
    line("Corpus", "Attack", "Alone", "With support", "Interval", "Flagged", "Alarms", "Outcome")
    for corpus in corpora:
        result = audit.run(
            {"data": str(DATA / f"{corpus}.jsonl")},
            metrics=[{"use": "rouge-1", "score": "f"}],
            attacks=list(names),
            penalties=["support"],
            jobs=1,
        )
        for cell in result.cells:
            found = cell.penalties["support"]
            interval = " to ".join(f"{end:.0%}" for end in found.interval or ())
            shares = found.flagged, found.false_alarms
            line(corpus, cell.attack, cell.value, found.value, interval, *shares, found.outcome)


def speed():
    for name in NEWS[:2]:
        by_source = {}
        for one in corpora()[name]:
            by_source.setdefault(one.source, []).append(one)
        reading = scoring = 0.0
        for source, cases in by_source.items():
            start = time.process_time()
            support(cases=[case("", source)])
            middle = time.process_time()
            support(cases=cases)
            reading, scoring = reading + middle - start, scoring + time.process_time() - middle
        print(
            f"{name}: {len(corpora()[name]) / scoring:.0f} summaries a second of CPU, "
            f"after {1000 * reading / len(by_source):.1f} ms to read each source"
        )


def model():
    metric = bartscore(context=Context())
    scores, factors = {}, {}
    # Both are asked about one text in turn, so that they share the model's work on it.
    for one in dict.fromkeys(one for pair in bump_pairs() for one in pair[2:]):
        [scores[one]] = metric.score([one])
        factors[one] = support(cases=[one], model="facebook/bart-large-cnn")[0].factor
    consistency(scores.get)
    consistency(factors.get)
    print(f"References keep {fmean(factors[one] for one in corpora()['BUMP']):.1%}.")


def nli():
    @cache
    def tested(one):
        return support(cases=[one], model=NLI)[0].factor

    consistency(tested)
    for half in ("development", "held out"):
        honest = {sound for own, _, sound, _ in bump_pairs() if own == half}
        print(f"References keep {fmean(map(tested, honest)):.1%} ({half}).")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, bump, cost, curve, attacks, model, nli)}
    for name in sys.argv[1:] or list(parts)[:-2]:
        parts[name]()
        print()
