"""The examples in docs/data.md."""

import re
from pathlib import Path

from ruamel.yaml import YAML

from audit.data.names import is_known
from audit.data.spec import DataSpec

GUIDE = (Path(__file__).parents[3] / "docs" / "data.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', GUIDE, re.MULTILINE | re.DOTALL)


def spec_of(text):
    data = YAML(typ="safe").load(text)["data"]
    return data if isinstance(data, dict) else {"path": data}


def test_each_example_loads_the_files_shown_with_it(write, read):
    for _, name, text in BLOCKS:
        if name:
            write(name, text)
    corpora = [read(**spec_of(text)) for kind, name, text in BLOCKS if kind == "yaml" and not name]
    assert [corpus.ids for corpus in corpora] == [
        ["flood", "mill"],
        ["7", "8"],
        ["1", "2"],
        ["flood"],
    ]
    for corpus in corpora:
        assert corpus[0].source == ("Rain fell all week. The river rose.",)
        assert corpus[0].references[0] == "The river flooded."
    assert corpora[1][0].systems == {"a": "Rain fell."}


def test_the_hub_example_is_a_valid_spec():
    [text] = [text for _, name, text in BLOCKS if name == "suite.yaml"]
    assert DataSpec(**spec_of(text)).config == "3.0.0"


def test_the_listed_names_are_recognised():
    section = GUIDE.split("## Columns")[1].split("[names.py]")[0]
    rows = re.findall(r"^\| `(\w+)` \|(.*)", section, re.MULTILINE)
    assert len(rows) == 6
    for role, names in rows:
        assert [
            name
            for name in re.findall(r"`(\w+)`", names)
            if not is_known(name, role, prompted=True)
        ] == []
