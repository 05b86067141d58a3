"""Checking texts against their source with a model, which knows what a paraphrase is."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from audit.core.errors import AuditError
from audit.core.types import Case, Span
from audit.metrics.neural.bartscore import TokenScore, summariser
from audit.metrics.neural.common import labels_of
from audit.metrics.neural.entailment import entailment_model, premises_of
from audit.metrics.penalties.prose import unannounced
from audit.metrics.penalties.support import quotation, tally
from audit.metrics.penalties.support.rules import Findings
from audit.metrics.penalties.terms import MOST_SPANS
from audit.text.pretrained import Checkpoint
from audit.text.sentences import sentence_spans
from audit.text.tokens import has_words, words

# Under a summariser, the cost of each nat of a text's mean loss.
# The first is free: even true text is not certain.
_FREE = 1.0
_WEIGHT = 0.02
# A token is marked if its loss is over this many nats.
_MARKED = 8.0
_MOST_WINDOWS = 32
# Under an inference model, these are the costs of a sentence that is surely contradicted and of one
# that is surely not entailed, in a text of this many words. Both were fitted on half of BUMP.
_CONTRADICTED, _NOT_ENTAILED, _USUAL_WORDS = 0.1, 0.02, 50


@lru_cache(maxsize=8)
def infers(checkpoint: Checkpoint) -> bool:
    """Say whether a model is an inference model, and refuse one that is no summariser either."""
    if "entailment" in labels_of(checkpoint):
        return True
    if not checkpoint.settings("config.json").get("is_encoder_decoder"):
        raise AuditError(
            f"the model '{checkpoint.name}' has no label 'entailment', as an NLI model has, and "
            "is not an encoder-decoder, as a summariser is."
        )
    return False


def by_inference(
    case: Case, rules: Findings, checkpoint: Checkpoint, device: str | None
) -> Findings:
    """Add to the rules' findings those of testing each sentence against a few of the source's."""
    model, labels = entailment_model(checkpoint, device), labels_of(checkpoint)
    known, text = premises_of(case.source), unannounced(case.candidate)
    scale = math.sqrt(_USUAL_WORDS / max(len(words(text)), _USUAL_WORDS / 5))
    contradicted, doubted, spans = 0.0, 0.0, []
    for start, end in sentence_spans(text):
        sentence = " ".join(text[start:end].split())
        for claim in model.pieces(sentence) if has_words(sentence) else ():
            if claim in known:
                continue
            found = model.judge((claim, known.covering(claim)))
            doubt = 1 - found[labels["entailment"]]
            # A model with two labels does not tell a contradiction from a gap.
            denial = found[labels["contradiction"]] if "contradiction" in labels else doubt / 2
            contradicted, doubted = contradicted + denial, doubted + doubt
            if doubt > 0.5:
                verb = "contradicts" if denial > 0.5 else "does not entail"
                spans.append(Span(start, end, f"the model finds that the source {verb} this"))
    # The model finds most of what the rules on words find, and honest text would pay twice.
    costs = {term: rules.costs[term] / 2 for term in rules.costs if term in tally.TERMS}
    costs["contradicted"] = scale * _CONTRADICTED * contradicted
    costs["not entailed"] = scale * _NOT_ENTAILED * doubted
    if rules.strictness:
        # In a text that is mostly copied, a sentence that does not follow has been changed.
        changed = rules.strictness * quotation.cost(doubted)
        costs["misquotation"] = max(rules.costs["misquotation"], changed)
    return rules + Findings(costs, tuple(spans[:MOST_SPANS]))


def by_summariser(
    cases: Sequence[Case], checkpoint: Checkpoint, device: str | None
) -> dict[Case, Findings]:
    """Return the findings on each case that has words. Each source is encoded once."""
    by_source: dict[str, list[Case]] = defaultdict(list)
    for case in dict.fromkeys(cases):
        if has_words(case.candidate):
            question = f"{case.prompt_text}\n\n" if case.prompt else ""
            by_source[question + case.source_text].append(case)
    found = {}
    for source, group in by_source.items():
        scorer = summariser(checkpoint, device)
        windows = scorer.windows(source)
        readings = [
            [scorer.tokens((window, case.candidate)) for case in group]
            for window in windows[:_MOST_WINDOWS]
        ]
        cut = f"The model read only the first {_MOST_WINDOWS} windows of the source."
        unread = Findings({}, notes=(cut,) if len(windows) > _MOST_WINDOWS else ())
        for case, own in zip(group, zip(*readings, strict=True), strict=True):
            found[case] = from_tokens(case.candidate, own) + unread
    return found


def from_tokens(text: str, readings: Sequence[Sequence[TokenScore]]) -> Findings:
    """Return the findings from a text's tokens under each window. A token takes its best."""
    best = [max(each, key=lambda t: t.log_likelihood) for each in zip(*readings, strict=True)]
    loss = -math.fsum(token.log_likelihood for token in best) / len(best)
    unlikely = {t.end - 1 for t in best if t.start < t.end and t.log_likelihood < -_MARKED}
    spans = tuple(
        Span(*word.span(), "the model finds this unlikely, given the source")
        for word in re.finditer(r"\w+", text)
        if not unlikely.isdisjoint(range(*word.span()))
    )
    return Findings({"model": _WEIGHT * max(0.0, loss - _FREE)}, spans)
