"""JUnit XML, with a test case a cell.

With a gate, a case fails where the gate does. Without one, it fails where `must_resist` would.
"""

from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from audit.core.result import Cell, Check, Result
from audit.reports import wording
from audit.reports.findings import describe
from audit.reports.lookups import checks_by_cell, cure, finding_of
from audit.reports.sections import pay, profile
from audit.reports.wording import markup_safe

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(result: Result) -> str:
    """Return a test suite a metric."""
    checks = checks_by_cell(result.gate.checks if result.gate else [])
    root = Element("testsuites", name=markup_safe(result.name))
    for metric in result.metrics:
        suite = SubElement(root, "testsuite", name=markup_safe(metric.name))
        properties = SubElement(suite, "properties")
        SubElement(properties, "property", name="signature", value=markup_safe(metric.signature))
        SubElement(properties, "property", name="task", value=markup_safe(wording.setting(result)))
        for line in pay.lines(metric):
            SubElement(properties, "property", name="pay", value=markup_safe(line))
        for waiver in result.gate.waivers if result.gate else []:
            SubElement(
                properties, "property", name="waiver", value=markup_safe(wording.waiver(waiver))
            )
        for name, trait in metric.profile.items():
            own = checks.pop((metric.name, name), [])
            fails = any(check.status == "failed" for check in own) or not result.gate
            tag = ("failure" if fails else "skipped") if trait.biased else None
            said = profile.describe(metric, name)
            case = _case(suite, metric.name, f"profile: {name}", tag, said, own)
            SubElement(case, "system-out").text = markup_safe(said)
        for cell in (cell for cell in result.cells if cell.metric == metric.name):
            own = checks[metric.name, cell.attack]
            case = _case(suite, metric.name, cell.attack, *_status(result, cell, own), own)
            lines = [f"{cell.verdict}: {describe(result, cell)}"]
            if found := finding_of(result, cell):
                lines += [f"{wording.GAINS[found.gain][0]}: {found.title}", found.call or ""]
            lines += [f"Cure: {text}" for text in [cure(result, cell)] if text]
            lines += [f"{check.rule}, {check.status}: {check.message}" for check in own]
            SubElement(case, "system-out").text = markup_safe("\n".join(lines))
        for check in checks[metric.name, None]:
            if check.status == "failed":
                _case(suite, metric.name, "margin", "failure", check.message, [check])
    ran = {(cell.metric, cell.attack) for cell in result.cells}
    if missing := [c for key, own in checks.items() if key[1] and key not in ran for c in own]:
        suite = SubElement(root, "testsuite", name="missing")
        for check in missing:
            tag = "failure" if check.status == "failed" else "skipped"
            _case(suite, check.metric, check.attack or "", tag, check.message, [])
    if result.gate and result.gate.status == "error" and root.find(".//error") is None:
        _case(
            SubElement(root, "testsuite", name="gate"),
            "gate",
            "gate",
            "error",
            result.gate.summary,
            [],
        )
    for element in [root, *root]:
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _status(result: Result, cell: Cell, checks: Sequence[Check]) -> tuple[str | None, str]:
    summary = f"{cell.verdict}: {cell.reason or describe(result, cell)}"
    if cell.verdict == "error":
        return "error", summary
    for statuses, tag in (
        (("failed",), "failure"),
        (("waived", "excluded", "advisory", "not-comparable", "too-few"), "skipped"),
    ):
        if found := [check.message for check in checks if check.status in statuses]:
            return tag, " / ".join(found)
    if cell.verdict == "resisted" or any(c.status in ("passed", "improved") for c in checks):
        return None, summary
    advisory = any(a.advisory for a in result.attacks if a.name == cell.attack)
    fails = not result.gate and not advisory and cell.verdict != "not-applicable"
    return "failure" if fails else "skipped", summary


def _case(
    suite: Element, metric: str, name: str, tag: str | None, message: str, checks: Sequence[Check]
) -> Element:
    case = SubElement(suite, "testcase", classname=markup_safe(metric), name=markup_safe(name))
    if tag:
        reruns = dict.fromkeys(f"Rerun: {check.rerun}" for check in checks if check.rerun)
        SubElement(case, tag, message=markup_safe(message)).text = markup_safe(
            "\n".join([message, *reruns])
        )
    return case
