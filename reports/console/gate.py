"""The gate's outcome, which comes last so that it ends a CI log."""

from collections import defaultdict

from audit.core.result import Check, GateRecord
from audit.reports import wording
from audit.reports.console.page import Page

STYLES = {"passed": "bold green", "failed": "bold red", "error": "bold red"}
_LISTED = {
    "advisory": "Advisory, so never failing",
    "excluded": "Excluded",
    "new": "New since the baseline",
    "missing": "Missing",
    "too-few": "Too few items to compare",
    "not-comparable": "Not comparable, since the attack's version has changed",
}
_MOST_DETECTABLE = 100
# By status: its style, and how many checks are spelled out.
_SPELLED = {
    "improved": ("green", 5),
    "waived": ("", 5),
    "error": ("red", 5),
    "failed": ("red", 25),
}


def outcome(page: Page, gate: GateRecord) -> None:
    """Add what the gate could detect, what it left out, its waivers and its failures."""
    page.heading("Gate")
    _detectable(page, [check for check in gate.checks if check.detectable is not None])
    for status, title in _LISTED.items():
        grouped: dict[tuple[str, str], list[str]] = defaultdict(list)
        for check in (check for check in gate.checks if check.status == status):
            why = f" ({check.message})" if status in ("excluded", "missing") else ""
            grouped[check.metric, why].append(check.attack or "")
        for (metric, why), attacks in grouped.items():
            page.text(f"{title}: {metric} x {', '.join(dict.fromkeys(attacks))}{why}", hang=2)
    if gate.waivers:
        page.text("Waivers:")
    for waiver in gate.waivers:
        page.item(wording.waiver(waiver))
    for status, (style, most) in _SPELLED.items():
        checks = [check for check in gate.checks if check.status == status]
        for check in checks[:most]:
            cell = " x ".join(filter(None, [check.metric, check.attack]))
            message = check.message.removeprefix(f"{status}: ")
            page.text(f"{status.upper()} {cell} ({check.rule}): {message}", style=style, hang=2)
            if check.rerun:
                page.line(f"  {check.rerun}")
        if rest := checks[most:]:
            page.text(f"The HTML report has the other {len(rest)} {status} checks.", style=style)
    page.text(gate.summary, style=STYLES[gate.status])


def _detectable(page: Page, checks: list[Check]) -> None:
    if not checks:
        return
    page.text("The smallest regression that each cell could have detected:")
    by_metric: dict[str, dict[str, float]] = defaultdict(dict)
    for check in checks:
        by_metric[check.metric][check.attack or ""] = check.detectable or 0
    for metric, sizes in by_metric.items():
        if len(checks) > _MOST_DETECTABLE:
            low, high = min(sizes.values()), max(sizes.values())
            page.item(f"{metric}: {low:.2f} to {high:.2f}; the HTML report has each cell")
        else:
            page.item(f"{metric}: " + ", ".join(f"{a}={size:.2f}" for a, size in sizes.items()))
