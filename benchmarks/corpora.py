"""The real corpora that the benchmarks read, from the folder in AUDIT_TEST_DATA."""

import os
from pathlib import Path

from audit.data import read_json_lines

DATA = Path(os.environ.get("AUDIT_TEST_DATA", "")).resolve()
SUMMARIES = {
    "DUC 2004": "duc2004.jsonl",
    "SummEval": "summeval.jsonl",
    "SQuALITY": "squality.jsonl",
    "DialogSum": "upstream/dialogsum.test.jsonl",
    "SciTLDR": "upstream/scitldr-a-test.jsonl",
}


def read_rows(name):
    """Return the rows of a JSON Lines file. A relative name starts at `DATA`."""
    return [row for _, row in read_json_lines(DATA / name)]
