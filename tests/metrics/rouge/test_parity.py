"""Our scores against those of the two programs that the flavours copy."""

import json
import os
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from audit.metrics.rouge import Rouge

pytestmark = pytest.mark.filterwarnings("ignore::audit.core.errors.AuditWarning")

GOLDEN = json.loads(Path(__file__).with_name("golden.json").read_text())
MAKER = runpy.run_path(str(Path(__file__).with_name("make_golden.py")))
PACKAGE_TYPES = ["rouge1", "rouge2", "rouge3", "rouge9", "rougeL", "rougeLsum"]


def ours(variants, rows, **options):
    candidates, references = zip(*rows, strict=True)
    return Rouge(variants, **options).score(candidates=candidates, references=references)


def assert_equals_package(rows, *, stem):
    scorer = RougeScorer(PACKAGE_TYPES, use_stemmer=stem)
    results = [scorer.score_multi(references, candidate) for candidate, references in rows]
    expected = [[(s.recall, s.precision, s.fmeasure) for s in row.values()] for row in results]
    got = ours(PACKAGE_TYPES, rows, flavour="rouge-score", stem=stem)
    np.testing.assert_array_equal(got, expected)


def system_rows(items):
    return [(text, item["references"]) for item in items for text in item["systems"].values()]


@pytest.mark.parametrize("run", GOLDEN["runs"], ids=lambda run: str(run["options"]))
def test_equals_the_perls_recorded_scores(run):
    got = ours(GOLDEN["variants"], GOLDEN["rows"], **run["options"])
    np.testing.assert_array_equal(got, run["scores"])


@pytest.mark.parametrize("run", GOLDEN["runs"], ids=lambda run: str(run["options"]))
def test_unicode_flavour_equals_the_perl_on_ascii(run):
    plain = [i for i, (c, r) in enumerate(GOLDEN["rows"]) if "".join([c, *r]).isascii()]
    rows = [GOLDEN["rows"][i] for i in plain]
    got = ours(GOLDEN["variants"], rows, flavour="unicode", **run["options"])
    np.testing.assert_array_equal(got, np.array(run["scores"])[plain])


@pytest.mark.parametrize("stem", [False, True])
def test_equals_the_package(stem):
    assert_equals_package([*GOLDEN["rows"], ("a", [""]), ("a\ud800b", ["a b"])], stem=stem)


@pytest.mark.parametrize("size", [63, 64, 65, 128, 129, 257, 450])
@pytest.mark.parametrize("breaks", [0.004, 0.1, 0.7])
def test_equals_the_package_across_machine_words(size, breaks):
    rng = random.Random(size)

    def text(count):
        words = rng.choices("abcdefghij", [9, 9, 5, 5, 3, 3, 1, 1, 1, 1], k=count)
        return "".join(word + ("\n" if rng.random() < breaks else " ") for word in words)

    assert_equals_package([(text(count), [text(size)]) for count in (9, 70)], stem=False)


@pytest.mark.slow
def test_equals_the_package_on_duc(real_rows):
    assert_equals_package(system_rows(real_rows("duc2004.jsonl"))[::7], stem=True)


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("AUDIT_PERL_ROUGE"), reason="AUDIT_PERL_ROUGE is not set")
def test_equals_the_perl_on_duc(real_rows):
    rows = system_rows(real_rows("duc2004.jsonl"))[::14]
    options = {"bytes": 665, "stem": True}
    expected = MAKER["perl_scores"](os.environ["AUDIT_PERL_ROUGE"], rows, options)
    np.testing.assert_array_equal(ours(MAKER["VARIANTS"], rows, **options), expected)
