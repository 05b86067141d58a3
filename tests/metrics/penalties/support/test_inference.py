"""`support` with a small real inference model."""

import pytest

import audit
from audit.core.errors import AuditError
from audit.core.types import Case
from audit.metrics.penalties.support.entry import support

pytestmark = pytest.mark.neural
pytest.importorskip("transformers")

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
SOURCE = (
    "The council approved the new bridge on Monday. Work will start in spring. "
    "Its opponents lost a vote last year, and prices rose sharply afterwards."
)
TRUE, FALSE = "The council approved the bridge.", "The council rejected the bridge."


def assess(text, source=SOURCE, model=MODEL, **more):
    return support(cases=[Case(candidate=text, source=(source,), **more)], model=model)[0]


def test_a_wrong_verb_is_charged_and_its_sentence_marked():
    text = f"Work will start in spring. {FALSE}"
    found = assess(text)
    assert found.factor < 0.85 < 0.98 < min(assess(TRUE).factor, assess(FALSE, model=None).factor)
    assert [text[s.start : s.end] for s in found.spans if "contradicts" in s.note] == [FALSE]


@pytest.mark.parametrize(
    "text", ["", "Work will start in spring.", "Summary: Work will start in spring."]
)
def test_nothing_and_a_copy_are_free(text):
    assert assess(text).factor == 1


@pytest.mark.parametrize("filler", ["Bells rang in tower {}. ", "and bells rang in tower {} "])
def test_the_evidence_is_found_anywhere_in_a_long_source(filler):
    source = "".join(map(filler.format, range(5_000))) + f"\n\n{SOURCE}"
    assert (
        assess(FALSE, source).terms["contradicted"]
        > 0.1
        > 0.02
        > assess(TRUE, source).terms["contradicted"]
    )


def test_in_a_copied_text_a_contradiction_is_a_misquotation():
    references = [
        "A river crossing won local backing this week, so builders can begin within months "
        "despite some protest."
    ] * 4
    source = f"{SOURCE} It is a myth that the old bridge was built by the army."
    text = "The old bridge was built by the army. Work will start in spring."
    found, plain = (
        assess(text, source, model, references=tuple(references)) for model in (MODEL, None)
    )
    assert plain.terms["misquotation"] == 0 < 0.1 < found.terms["misquotation"]


def test_a_model_of_another_kind_is_refused_before_any_text(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(AuditError, match="no label 'entailment'"):
        audit.harden(lambda candidate: 1, [{"use": "support", "model": str(tmp_path)}], worst=0)
