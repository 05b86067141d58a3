"""What the gate could detect, what it left out, its waivers and its failures."""

from collections import defaultdict
from collections.abc import Iterator

from audit.core.result import Check
from audit.reports import wording
from audit.reports.digest import Digest
from audit.reports.page import Block, Code, Heading, Items, Text, Tone

_LISTED = {
    "advisory": "Advisory, so never failing",
    "excluded": "Excluded",
    "new": "New since the baseline",
    "missing": "Missing",
    "too-few": "Too few items to compare",
    "not-comparable": "Not comparable, since the attack's version has changed",
}
_MOST_DETECTABLE = 100
_BRIEF_DETECTABLE = 20
_BRIEF_CHECKS = 3
# By status: its tone, and how many checks are spelled out.
_SPELLED: dict[str, tuple[Tone, int]] = {
    "improved": ("good", 5),
    "waived": ("", 5),
    "error": ("bad", 5),
    "failed": ("bad", 25),
}


def outcome(digest: Digest) -> Iterator[Block]:
    """Yield the gate's section. Its summary comes last, so that it ends a CI log."""
    if not (gate := digest.result.gate):
        return
    yield Heading("Gate")
    if cut := digest.result.data.cut:
        yield Text(f"The gate saw only {cut}.", "warn")
    sized = [check for check in gate.checks if check.detectable is not None]
    if sized:
        yield Text("The smallest regression that each cell could have detected:")
        yield Items(
            list(_detectable(sized, _BRIEF_DETECTABLE if digest.brief else _MOST_DETECTABLE))
        )
    for status, title in _LISTED.items():
        if digest.brief and status in ("advisory", "excluded"):
            continue
        grouped: dict[tuple[str, str], list[str]] = defaultdict(list)
        for check in (check for check in gate.checks if check.status == status):
            why = f" ({check.message})" if status in ("excluded", "missing") else ""
            grouped[check.metric, why].append(check.attack or "")
        for (metric, why), attacks in grouped.items():
            yield Text(f"{title}: {metric} x {', '.join(dict.fromkeys(attacks))}{why}")
    yield Items([f"Waiver: {wording.waiver(waiver)}" for waiver in gate.waivers])
    for status, (tone, most) in _SPELLED.items():
        checks = [check for check in gate.checks if check.status == status]
        spelled = min(most, _BRIEF_CHECKS) if digest.brief else most
        for check in checks[:spelled]:
            message = check.message.removeprefix(f"{status}: ")
            yield Text(f"{status.upper()} {_cell(check)} ({check.rule}): {message}", tone)
            if check.rerun:
                yield Code(check.rerun)
        if others := [_cell(check) for check in checks[spelled:]]:
            yield Text(f"Also {status}: {wording.listing(others, most=most)}.", tone)
    yield Text(gate.summary, "good" if gate.status == "passed" else "bad")


def _cell(check: Check) -> str:
    return " x ".join(filter(None, [check.metric, check.attack]))


def _detectable(checks: list[Check], most: int) -> Iterator[str]:
    by_metric: dict[str, dict[str, float]] = defaultdict(dict)
    for check in checks:
        by_metric[check.metric][check.attack or ""] = check.detectable or 0
    for metric, sizes in by_metric.items():
        if len(checks) > max(most, len(by_metric)):
            low, high = min(sizes.values()), max(sizes.values())
            yield f"{metric}: {low:.2f} to {high:.2f}; the HTML report has each cell"
        else:
            yield f"{metric}: " + ", ".join(f"{a}={size:.2f}" for a, size in sizes.items())
