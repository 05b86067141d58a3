"""Whether the source entails the candidate, by a natural language inference model."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from annotated_types import Ge

from audit.core.types import Case, Context, Failure, Metric
from audit.metrics.comparison import Against, lacking
from audit.metrics.neural.common import BATCH, NonEmpty, label_index, versions
from audit.metrics.neural.entailment import Premises, entailment_model, premises_of
from audit.plugins import metric_factory
from audit.text.pretrained import find
from audit.text.sentences import sentences
from audit.text.tokens import has_words


@metric_factory(version=3)
def nli(
    *,
    context: Context,
    model: NonEmpty = "facebook/bart-large-mnli",
    against: Against = "source",
    claims: Literal["sentences", "text"] = "sentences",
    premises: Annotated[int, Ge(1)] | Literal["all"] = 6,
    label: NonEmpty = "entailment",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """The mean probability that the source, or a reference, entails each candidate sentence."""
    checkpoint = find(model, folder=context.folder, revision=revision)
    index = label_index(checkpoint, label)
    count = None if premises == "all" else premises

    def supported(claim: str, known: Premises) -> float:
        # A sentence entails itself, though models often doubt a long or odd one.
        if label.lower() == "entailment" and claim in known:
            return 1.0
        if not (closest := known.closest(claim, count)):
            return 0.0
        return entailment_model(checkpoint, device).judge((claim, *closest))[index]

    def score(cases: Sequence[Case]) -> Iterator[float | Failure]:
        classifier = entailment_model(checkpoint, device)
        for case in cases:
            documents = case.source if against == "source" else case.references
            text = case.candidate.replace("\r\n", "\n").strip()
            parts = filter(has_words, sentences(text) if claims == "sentences" else [text])
            if not documents:
                yield lacking(against)
                continue
            support = [
                supported(claim, premises_of(documents))
                for part in parts
                for claim in classifier.pieces(part)
            ]
            yield math.fsum(support) / len(support) if support else 0.0

    details = {"model": checkpoint.identity, "against": against, "claims": claims}
    return Metric(
        score=score,
        reads=frozenset({against}),
        worst=0.0,
        best=1.0,
        measures=frozenset({"faithfulness"}),
        details=details | {"label": label.lower(), "premises": premises} | versions("transformers"),
        cost="costly",
        batch=BATCH // 4,
    )
