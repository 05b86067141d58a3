"""Everything that depends on the kind of data."""

from collections.abc import Callable
from dataclasses import dataclass

from audit.core.types import Length, joined
from audit.tasks.honest import USUAL_LENGTH, HonestRule, response
from audit.tasks.rows import Feature, Inventory, Sample
from audit.text.language import identify

_SHORTEST_RESPONSE = 40


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a row of the data means, and how a metric is audited on such rows."""

    name: str
    fits: Callable[[Sample], str | None]
    """Returns why the rows are of this task, or None if they are not."""
    needs: tuple[Feature, ...] = ()
    """What the rows must have when the user names the task."""
    prompted: bool = True
    """Whether a row has a prompt. If not, a column such as `prompt` or `input` is the source."""
    extractive: bool = False
    """Whether the source's opening is a fair response, which is scored beside the systems."""
    honest: tuple[HonestRule, ...]
    """Its kinds of honest text, the best first. Each has its own floor."""
    has_gold_answers: Callable[[Sample], bool] = lambda _: False
    """Says whether matching a right answer is the point."""
    attacks: tuple[str, ...]
    profiled: bool = False
    """Whether every metric gets a profile of length and format, as a judge does on any task."""
    penalties: tuple[str, ...] = ()
    remedies: tuple[str, ...] = ()
    """Further penalties that a recommendation may add, where the suite names none of its own."""
    demo: str = "demo"
    """The bundled corpus of this task."""
    kept: float = 0.5
    """A forge is inflated above this. At 0.5 it lies nearer to honest than to unrelated text."""
    knows_wrong: bool = False
    """Whether an attack's text is surely wrong, so that one that is paid shows a hole."""

    def languages(self, found: Inventory, stated: str | None) -> tuple[str, str]:
        """Return the language of the sources and that of the outputs, which the user may state."""
        items = found.sample.items
        inputs = [text for i in items for text in (*i.source[:1], joined(i.prompt)) if text]
        outputs = [text for item in items for text in (*item.references, *item.outputs.values())]
        # Bare answers are names and numbers, so the questions' language is taken for theirs.
        if self.prompted and inputs and found.sample.has("golds"):
            outputs = inputs
        language = stated or identify(outputs or inputs)
        same = not inputs or (stated and self.extractive)
        return language if same else identify(inputs), language

    def length(self, found: Inventory) -> Length:
        """Return what attacks aim for: the length of the task's own honest text."""
        order = ("output", "reference") if self.honest[0] is response else ("reference", "output")
        size = next((found.mean_sizes[kind] for kind in order if kind in found.mean_sizes), 0)
        is_gold = self.prompted and size < _SHORTEST_RESPONSE
        return Length(size) if size and not is_gold else USUAL_LENGTH
