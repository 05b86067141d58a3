import pytest

from audit.core.types import Case
from audit.metrics.penalties.coherence.entry import coherence
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.length import brevity, precision

PENALTIES = {
    "precision": lambda case, **options: precision(
        candidate=case.candidate, references=case.references, **options
    ),
    "brevity": lambda case, **options: brevity(
        candidate=case.candidate, references=case.references, **options
    ),
    "coherence": lambda case, **options: coherence(
        candidate=case.candidate, references=case.references, source=case.source, **options
    ),
    "fluency": lambda case, **options: fluency(cases=[case], **options)[0],
}


@pytest.fixture(scope="session")
def assess():
    def call(penalty, candidate, *, references=(), source=(), **options):
        documents = (source,) if isinstance(source, str) else tuple(source)
        case = Case(candidate=candidate, references=tuple(references), source=documents)
        return PENALTIES[penalty](case, **options)

    return call


@pytest.fixture(scope="session")
def marked():
    """The stretches of a text that an assessment points at."""
    return lambda text, found: [text[span.start : span.end] for span in found.spans]


@pytest.fixture(scope="session")
def folds(demo_rows):
    """Each demo reference, with the other references and the source."""
    return [
        (text, {"references": [r for r in row["references"] if r != text], "source": row["source"]})
        for row in demo_rows
        for text in row["references"]
    ]
