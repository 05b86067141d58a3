import pytest

from audit.core.types import Case
from audit.metrics.penalties.anaphora.entry import anaphora


@pytest.fixture(scope="session")
def check():
    def assess(text, *, source="", references=(), **options):
        case = Case(candidate=text, source=(source,) if source else (), references=references)
        return anaphora(cases=[case], **options)[0]

    return assess
