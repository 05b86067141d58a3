"""The sections of a report, in order. Each is written once, for the console, Markdown and HTML."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from audit.reports.digest import Digest
from audit.reports.page import Block
from audit.reports.sections import answers, evidence, gate, matrices, pay, profile


class Section(NamedTuple):
    """A part of a report. In HTML its name is its id, and a template of that name replaces it."""

    name: str
    write: Callable[[Digest], Iterable[Block]]


ANSWERS = (
    Section("opening", answers.opening),
    Section("profile", profile.write),
    Section("ranking", answers.trust),
    Section("findings", answers.holes),
    Section("pay", pay.write),
    Section("fixes", answers.fixes),
)
DETAILS = (
    Section("standings", matrices.agreement),
    Section("map", matrices.verdicts),
    Section("penalties", matrices.penalties),
    Section("failures", evidence.failure),
    Section("tables", matrices.tables),
    Section("method", evidence.method),
)
# In place of the details, one screen has the tables that the suite itself asked for.
BRIEF = (Section("tables", matrices.tables), Section("more", answers.more))
GATE = Section("gate", gate.outcome)


def blocks(digest: Digest, *sections: Section) -> Iterator[Block]:
    """Yield the blocks of some sections."""
    for section in sections:
        yield from section.write(digest)
