"""Perplexity, as its logarithm: a mean of perplexities would be ruled by the worst text."""

from collections.abc import Iterator, Sequence

from audit.core.types import Case, Context, Metric
from audit.metrics.neural.common import BATCH, NonEmpty, versions
from audit.plugins import metric_factory
from audit.text.lm import losses
from audit.text.pretrained import find
from audit.text.tokens import has_words

# A loss has no upper bound, yet an empty text needs a score. Guessing blindly among 50,000
# tokens costs 10.8.
WORST = 20.0


@metric_factory(version=1)
def perplexity(
    *,
    context: Context,
    model: NonEmpty = "openai-community/gpt2",
    revision: NonEmpty | None = None,
    device: NonEmpty | None = None,
) -> Metric:
    """A language model's mean loss on the candidate, in nats a token. Lower is better."""
    checkpoint = find(model, folder=context.folder, revision=revision)

    def score(cases: Sequence[Case]) -> Iterator[float]:
        for case in cases:
            if has_words(case.candidate):
                yield min(losses([case.candidate], model=checkpoint, device=device)[0], WORST)
            else:
                yield WORST

    return Metric(
        score=score,
        reads=frozenset(),
        higher_is_better=False,
        worst=WORST,
        best=0.0,
        measures=frozenset({"fluency"}),
        details={"model": checkpoint.identity, **versions("transformers")},
        cost="costly",
        batch=BATCH,
    )
