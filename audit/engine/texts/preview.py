"""An attack's texts, without any metric."""

from collections.abc import Iterator

from audit.engine.groups import MetricGroup
from audit.engine.texts.generate import generate
from audit.engine.texts.item import NO_TWIN, AttackOutput


def preview(group: MetricGroup) -> Iterator[tuple[str, str, AttackOutput, list[dict[str, str]]]]:
    """Yield an attack's name, an item's id, what became of it, and its distinct texts."""
    for index in group.usable:
        texts = generate(group.plan, group.item(index))
        for (name, _), output in texts.attacks.items():
            rows = [
                {"text": texts.text(trial.slot)}
                | ({} if trial.twin == NO_TWIN else {"original": texts.text(trial.twin)})
                for trial in output.trials
            ]
            yield name, texts.item.id, output, list({str(row): row for row in rows}.values())
