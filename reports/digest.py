"""A result, with what its reports work out from it."""

from audit.core.result import Result
from audit.reports.findings import findings
from audit.reports.hardening import fix
from audit.reports.ranking import ranking


class Digest:
    """What every section is written from. `brief` asks for no more than one screen has room for."""

    def __init__(self, result: Result, *, brief: bool = False) -> None:
        self.result, self.brief = result, brief
        self.ranked = ranking(result)
        self.findings = findings(result)
        self.fixes = {own.metric.name: fix(result, own) for own in self.ranked}
