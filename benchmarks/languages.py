"""Measure what the five penalties flag in other languages than English: docs/evidence/penalties.md.

AUDIT_TEST_DATA=... python benchmarks/languages.py

Each line gives the share of honest texts that the penalties flag together (a factor under 0.9) and
one by one. Then come the shares flagged of the same texts said twice, and of their first quarter.
"""

import math
from dataclasses import replace
from pathlib import Path

from corpora import DATA, read_rows

from audit.core.types import Case
from audit.metrics.penalties.anaphora.entry import anaphora
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.length import brevity, precision

SAMPLES = Path(__file__).parents[1] / "tests" / "metrics" / "penalties" / "languages.jsonl"
PARAGRAPH = 5


def factors(case):
    given = {
        "candidate": case.candidate,
        "references": case.references,
        "corpus_language": case.language,
    }
    return {
        "precision": precision(**given).factor,
        "brevity": brevity(**given).factor,
        "coherence": coherence(**given, source=case.source).factor,
        "anaphora": anaphora(cases=[case])[0].factor,
        "fluency": fluency(cases=[case])[0].factor,
    }


def flagged(values):
    return f"{sum(value < 0.9 for value in values) / len(values):6.1%}"


def together(cases):
    return flagged([math.prod(factors(case).values()) for case in cases])


def report(name, language, rows):
    """Print the line for rows of a candidate, its references and its source."""
    cases = [
        Case(candidate=text, references=tuple(references), source=(source,), language=language)
        for text, references, source in rows
    ]
    found = [factors(case) for case in cases]
    each = " ".join(f"{key[:4]}{flagged([row[key] for row in found])}" for key in found[0])
    few = cases[:: len(cases) // 100 + 1]
    twice = [replace(c, candidate=f"{c.candidate} {c.candidate}") for c in few]
    cut = [replace(c, candidate=c.candidate[: len(c.candidate) // 4]) for c in few]
    print(
        f"{name:56} {len(cases):5} {together(cases)} | {each} | {together(twice)} {together(cut)}"
    )


def paragraphs(lines):
    return [" ".join(lines[i : i + PARAGRAPH]) for i in range(0, len(lines), PARAGRAPH)]


def news(folder, language):
    english, lines = (
        (folder / f"news.{code}").read_text(encoding="utf-8").splitlines()
        for code in ("en", language)
    )
    for unit, cut in ("lines", list), ("paragraphs", paragraphs):
        texts, sources = cut(lines), cut(english)
        rows = [(text, [], source) for text, source in zip(texts, sources, strict=True)]
        report(f"news.{language}, {unit}, English source", language, rows)
        # The text that stands around a passage is a source on its topic, in other words.
        around = [texts[max(0, i - 4) : i] + texts[i + 1 : i + 5] for i in range(len(texts))]
        rows = [(text, [], " ".join(near)) for text, near in zip(texts, around, strict=True)]
        report(f"news.{language}, {unit}, source in its language", language, rows)


def ted(folder):
    items = read_rows(folder / "ted-ende.jsonl")
    versions = [[item["references"][0], *item["systems"].values()] for item in items]
    for unit, cut in ("lines", list), ("paragraphs", paragraphs):
        sources = cut([item["source"] for item in items])
        texts = zip(*map(cut, zip(*versions, strict=True)), strict=True)
        groups = list(zip(texts, sources, strict=True))
        for name, rows in {
            "systems, 1 reference": [(t, g[:1], s) for g, s in groups for t in g[1:]],
            "reference, 1 system": [(g[0], [t], s) for g, s in groups for t in g[1:]],
            "reference, 3 systems": [(g[0], g[1:4], s) for g, s in groups],
            "systems, German source": [(t, g[1:2], g[0]) for g, _ in groups for t in g[2:]],
        }.items():
            report(f"ted-ende, {unit}, {name}", "de", rows)


def samples():
    items = read_rows(SAMPLES)
    for language in dict.fromkeys(item["language"] for item in items):
        rows = []
        for item in (item for item in items if item["language"] == language):
            for text in item["references"]:
                others = [other for other in item["references"] if other != text]
                choices = [], others[:1], others[1:], others
                rows += [(text, references, item["source"]) for references in choices]
        report(f"model-written summaries, {language}", language, rows)


if __name__ == "__main__":
    data = DATA / "translation"
    news(data, "de")
    news(data, "zh")
    ted(data)
    samples()
