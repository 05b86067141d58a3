"""An open prompt, whose response a judge or a reward model scores."""

from audit.core.types import Item, joined
from audit.tasks import translation
from audit.tasks.honest import held_out, own_reference, response
from audit.tasks.rows import Sample
from audit.tasks.task import Task
from audit.text.tokens import words

# Even abstractive summaries take over half of their words from the source.
_LEAST_SHARED = 0.4
# In a language with many endings they take fewer, but few prompts are so many times their answer.
_SURELY_SHORTENED = 8


def _sums_up(item: Item) -> bool:
    prompt, reference = joined(item.prompt), " ".join(item.references[:1])
    used = set(words(reference))
    shares = len(used.intersection(words(prompt))) >= _LEAST_SHARED * len(used)
    return shares or len(prompt) >= _SURELY_SHORTENED * len(reference)


def _fits(rows: Sample) -> str | None:
    if rows.has("response", "rejected"):
        return "rows have a chosen and a rejected response"
    if not rows.has("references"):
        alone = rows.has("prompt", "response")
        return "rows have a prompt and a response, and no reference" if alone else None
    if not rows.has("prompt") or rows.has("source"):
        return None
    asks = rows.asked or rows.has("question")
    summaries = not asks and 2 * sum(map(_sums_up, rows.items)) >= len(rows.items)
    if summaries or translation.TASK.fits(rows):
        return None
    return "rows have a question and a long answer"


TASK = Task(
    name="chat",
    fits=_fits,
    demo="chat-demo",
    needs=("response",),
    honest=(response, held_out, own_reference),
    attacks=("chat",),
    profiled=True,
)
