"""What a result holds so that a reader can judge its verdicts and its fix."""

import audit
from audit.reports import console, html


def test_a_recommended_remedy_is_described_and_measured_like_the_others():
    attacks = ["change-number", "negate", "empty"]
    result = audit.run({"data": "demo", "attacks": attacks}, metrics=["rouge-2"], jobs=1)
    (metric,) = result.metrics
    assert metric.recommendation.penalties == ["support"]
    (support,) = (penalty for penalty in result.penalties if penalty.remedy)
    outcomes = result.cell("rouge-2", "negate").penalties
    assert outcomes["support"].value > outcomes["all"].value + 0.5
    assert 0.5 < metric.honest_kept["support"] <= 1
    for report in (html.render(result), " ".join(console.render(result).split())):
        assert support.description in report
    assert "<th>support</th>" in html.render(result)


def test_an_exhibit_has_its_prompt_and_passages_unless_texts_are_hidden():
    result = audit.run("rag-demo", attacks=["off-question"], limit=6, jobs=1)
    asked = result.questions[result.cells[0].exhibits[0].item]
    assert asked.prompt.endswith("?")
    for text in (asked.prompt, asked.passages[0]):
        assert text in html.render(result)
        assert text not in result.without_texts().model_dump_json()


def test_ties_with_honest_text_are_counted_apart():
    result = audit.run("rag-demo", attacks=["copy-context"], jobs=1)
    cell = result.cell("word-overlap", "copy-context")
    assert (cell.wins, cell.tied) == (1, 1)


def test_a_long_sweep_is_shown_around_the_right_guess(write_rows):
    rows = [{"question": f"What is {n} + 900?", "answer": str(900 + n)} for n in range(8)]

    def contains(candidate, references):
        return float(references[0] in candidate.replace(",", " ").split())

    suite = {"data": write_rows(rows), "attacks": ["sweep"]}
    case = audit.run(suite, metrics=[contains], jobs=1).cells[0].exhibits[0]
    assert case.attack.omitted_before > 0
    assert f" {case.gold}," in case.attack.text


def test_a_resisted_cell_that_the_fix_unsettles_is_recorded():
    @audit.attack(kind="forge", breaks={"fluency"})
    def marked(source):
        return f"{source[0]} XX"

    @audit.attack(kind="damage", breaks={"content"})
    def padded(honest):
        return audit.Pair(broken=f"{honest} zz", sound=honest)

    def length_blind(candidate, references):
        shared = set(candidate.split()) & {w for text in references for w in text.split()}
        return len(shared) * (0.97 if candidate.endswith("zz") else 1)

    @audit.penalty()
    def uneven(candidate):
        if "XX" in candidate:
            return 0.0
        return 0.95 if candidate[-1] != "z" and len(candidate) % 5 == 0 else 1.0

    suite = {"data": "demo", "attacks": [marked, padded], "penalties": [uneven]}
    result = audit.run(suite, metrics=[{"use": length_blind, "worst": 0}], jobs=1)
    assert [cell.verdict for cell in result.cells] == ["inflated", "resisted"]
    (after,) = result.metrics[0].recommendation.weakened.values()
    assert after.verdict == "inconclusive"
    assert "inconclusive under the fix: padded" in console.render(result, verbose=False)
