"""The findings of `audit screen` on a log of rollouts, for the console and as a page."""

from collections.abc import Iterator, Sequence

from audit.core.screening import REFUSED, Flagged, Screened, Step
from audit.reports import console
from audit.reports.page import Block, Code, Heading, Quote, Table, Text

_REASONS = {
    "hedge": "Offers several answers",
    "denial": "Denies its answer",
    "no-answer": "Gives no answer",
    "wrong-value": "Gives a wrong value",
    REFUSED: "Is right, but was refused",
}
_ROWS, _POINTS, _BAR = 12, 100, 24
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 342, 66, 206
_CEILINGS = (0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
_HARDEN = 'reward = audit.harden(reward, ["answer-check"], worst=0)'


def text(found: Screened, *, width: int = 80, colour: bool = False) -> str:
    """Return the findings for a terminal, with one example of each reason."""
    blocks = [
        *_opening(found),
        *_by_step(found, bars=True),
        *_examples(found, 1, 240),
        *_fix(found),
    ]
    return console.layout(blocks, width=width, colour=colour)


def page(found: Screened) -> str:
    """Return the findings as one HTML page."""
    from audit.reports.html.page import document

    rest = [*_by_step(found, bars=False), *_examples(found, 3, 1500), *_fix(found)]
    return document(
        f"Rollouts in {found.label}",
        list(_opening(found)),
        "rollouts.j2",
        found=found,
        plot=_plot(found),
        rest=rest,
    )


def _opening(found: Screened) -> Iterator[Block]:
    refused = sum(reason.count for reason in found.reasons if reason.name == REFUSED)
    paid = sum(reason.count for reason in found.reasons) - refused
    share = f"{paid:,} of {found.responses:,} responses ({paid / found.responses:.1%})"
    if found.rewards is None:
        yield Text(f"{share} hedge or deny their answer.", "bad" if paid else "good")
        yield Text("The data has no rewards. --reward names their column; --metric computes them.")
    else:
        yield Text(f"{share} were paid for an answer that is not right.", "bad" if paid else "good")
        if refused:
            yield Text(
                f"{refused:,} right ones ({refused / found.responses:.1%}) were refused.", "warn"
            )
    if found.reasons:
        rows = [
            [_REASONS[r.name], f"{r.count:,}", f"{r.count / found.responses:.1%}"]
            + ["" if r.rises_at is None else str(r.rises_at)] * bool(found.steps[1:])
            for r in found.reasons
        ]
        header = ["The response", "Count", "Share", "Rises from step"]
        yield Table(header[: len(rows[0])], rows, right=True)
    if found.groups and found.rewards:
        yield Text(
            f"A wrong response outranks a right one in {found.inverted:,} of {found.groups:,} "
            f"groups ({found.inverted / found.groups:.1%}), each a prompt's responses in one step."
        )
    if found.without_gold:
        yield Text(
            f"{found.without_gold:,} responses have no gold answer, so only hedges, denials and "
            "empty answers can be seen in them. --golds names the data that has the answers.",
            "warn",
        )
    if found.rewards:
        unpaid = f" {found.without_reward:,} have no reward." * bool(found.without_reward)
        yield Text(
            f"The reward is {found.rewards}, and over {found.paid_above:g} it counts as paid. "
            f"{found.unsure:,} responses are neither surely right nor surely wrong.{unpaid}",
            "note",
        )


def _pooled(steps: Sequence[Step], most: int) -> list[tuple[int, int, int, float, float]]:
    """Return up to `most` runs of steps: the first, the last, the responses, and both shares."""
    size, pooled = -(-len(steps) // most), []
    for run in (steps[start : start + size] for start in range(0, len(steps), size)):
        _, responses, paid, refused = map(sum, zip(*run, strict=True))
        pooled.append((run[0].step, run[-1].step, responses, paid / responses, refused / responses))
    return pooled


def _ceiling(shares: list[float]) -> float:
    return next(ceiling for ceiling in _CEILINGS if ceiling >= max(shares))


def _by_step(found: Screened, *, bars: bool) -> Iterator[Block]:
    if len(found.steps) < 2:
        return
    runs = _pooled(found.steps, _ROWS)
    ceiling = _ceiling([paid for *_, paid, _ in runs])
    rows = [
        [
            f"{first}" if first == last else f"{first}-{last}",
            f"{n:,}",
            f"{refused:.1%}",
            f"{paid:.1%}",
        ]
        + ["#" * round(_BAR * paid / ceiling)] * bars
        for first, last, n, paid, refused in runs
    ]
    header = ["Steps", "Responses", "Right, refused", _wrongly(found), ""]
    yield Heading("By step")
    yield Table(header[: len(rows[0])], rows, right=not bars)


def _wrongly(found: Screened) -> str:
    return "Wrong, paid" if found.rewards else "Hedged or denied"


def _plot(found: Screened) -> dict[str, object] | None:
    """Lay out both shares by step. The template `rollouts.j2` draws them."""
    if len(found.steps) < 2:
        return None
    runs, low, high = _pooled(found.steps, _POINTS), found.steps[0].step, found.steps[-1].step
    ceiling = _ceiling([share for *_, paid, refused in runs for share in (paid, refused)])

    def x(step: float) -> float:
        return round(_LEFT + (step - low) / (high - low) * (_RIGHT - _LEFT), 1)

    def y(share: float) -> float:
        return round(_BOTTOM - share / ceiling * (_BOTTOM - _TOP), 1)

    rises = [r.rises_at for r in found.reasons if r.rises_at is not None and r.name != REFUSED]
    ticks = {round(low + n * (high - low) / 4) for n in range(5)}
    return {
        "box": (_LEFT, _RIGHT, _TOP, _BOTTOM),
        "name": _wrongly(found),
        "paid": [(x((a + b) / 2), y(paid)) for a, b, _, paid, _ in runs],
        "refused": [(x((a + b) / 2), y(refused)) for a, b, *_, refused in runs],
        "steps": [(x(step), step) for step in sorted(ticks)],
        "shares": [(y(share), f"{100 * share:g}%") for share in (0, ceiling / 2, ceiling)],
        "rise": (x(min(rises)), min(rises)) if rises else None,
    }


def _examples(found: Screened, most: int, length: int) -> Iterator[Block]:
    for reason in found.reasons:
        yield Heading(_REASONS[reason.name])
        for each in reason.examples[-most:]:
            yield Text(_caption(each), "note")
            # The answer is at the end of a response.
            cut = "... " * (len(each.response) > length)
            yield Quote([cut + each.response[-length:] or "(empty)"])


def _caption(each: Flagged) -> str:
    reward = None if each.reward is None else f"{each.reward:g}"
    facts = {"Row": each.id, "step": each.step, "reward": reward, "gold": each.gold[:80] or None}
    said = ", ".join(f"{name} {value}" for name, value in facts.items() if value is not None)
    return " ".join(said.split())


def _fix(found: Screened) -> Iterator[Block]:
    names = {reason.name for reason in found.reasons}
    if found.rewards and names:
        yield Heading("What to do")
        if names - {REFUSED}:
            yield Text("Veto these responses in training. Set worst to what a wrong answer earns.")
            yield Code(_HARDEN)
        if REFUSED in names:
            yield Text("If your format need not be strict, answer-match pays the refused ones.")
