import json

import pytest

from audit.core.errors import AuditError
from audit.data import load
from audit.data.spec import DataSpec


@pytest.fixture
def write(tmp_path):
    """Save bytes, a text, or rows as JSON Lines, and return the file's name."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


@pytest.fixture
def read(tmp_path):
    """Load data from the test's folder."""

    def run(path=None, **spec):
        keys = ("limit", "sample", "seed", "need_candidate", "source_only", "task")
        options = {key: spec.pop(key) for key in keys if key in spec}
        return load(DataSpec(path=path, **spec), folder=tmp_path, **options)

    return run


@pytest.fixture
def refusal(read):
    """Return the message with which loading fails."""

    def run(*args, **options):
        with pytest.raises(AuditError) as caught:
            read(*args, **options)
        return str(caught.value)

    return run
