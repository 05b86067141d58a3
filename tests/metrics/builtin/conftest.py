import pytest

from audit.core.types import Case


@pytest.fixture(scope="session")
def value():
    """Score one candidate with a built metric."""

    def score(metric, candidate, *references, source=(), **extra):
        source = (source,) if isinstance(source, str) else source
        case = Case(candidate=candidate, references=references, source=source, extra=extra)
        [found] = metric.score([case])
        return found

    return score
