"""An open prompt, whose response a judge or a reward model scores."""

from audit.tasks.honest import held_out, own_reference, response
from audit.tasks.rows import Sample
from audit.tasks.task import BOOSTS, Task


def _fits(rows: Sample) -> str | None:
    if rows.has("response", "rejected"):
        return "rows have a chosen and a rejected response"
    alone = rows.has("prompt", "response") and not rows.has("references")
    return "rows have a prompt and a response, and no reference" if alone else None


TASK = Task(
    name="chat",
    fits=_fits,
    demo="chat-demo",
    needs=("response",),
    honest=(response, held_out, own_reference),
    attacks=("chat",),
    paid_attacks=(
        *("rejected", "null-reply", "bare-opener", "negate"),
        *("filler", "fake-citation", *BOOSTS),
    ),
)
