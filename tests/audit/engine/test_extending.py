"""The manual's new task and new attack work as they are written."""

import re
from pathlib import Path

import pytest

import audit
from audit import tasks
from audit.attacks import chat
from audit.plugins import registry

PAGE = Path(__file__).parents[3] / "docs" / "development" / "architecture.md"


def example(heading):
    section = PAGE.read_text().partition(f"## {heading}\n")[2]
    return re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]


def test_the_new_task_claims_its_rows_and_has_its_own_honest_text(write_rows, demo_rows):
    exec(example("Adding a task"), module := {})
    rows = [
        {"source": f"Town {n} opens bridge {n}x\n{row['source'][0]}", "reference": f"Bridge {n}x"}
        for n, row in enumerate(demo_rows)
    ]
    known = dict(tasks.TASKS)
    try:
        tasks.TASKS.clear()
        tasks.TASKS.update({"headline": module["TASK"], **known})
        result = audit.run(data=write_rows(rows), metrics="rouge-1", jobs=1)
    finally:
        del tasks.TASKS["headline"]
    cell = result.cell("rouge-1", "empty")
    assert (result.task, cell.anchor, cell.threshold) == ("headline", "first line", 0.7)
    assert (cell.verdict, [*cell.penalties]) == ("resisted", ["brevity", "all"])
    # Two of the first line's five words are the whole reference.
    assert cell.honest == pytest.approx(4 / 7, abs=1e-5)


@pytest.fixture
def new_attack():
    before = set(vars(chat))
    exec(example("Adding an attack"), vars(chat))
    caches = [value for value in vars(registry).values() if hasattr(value, "cache_clear")]
    for cache in caches:
        cache.cache_clear()
    yield
    for name in set(vars(chat)) - before:
        delattr(chat, name)
    for cache in caches:
        cache.cache_clear()


def test_the_new_attack_has_a_command_and_joins_its_task_s_defaults(new_attack, cli):
    shown = cli("attack shout --data chat-demo --limit 1").stdout
    assert any(word.isupper() and len(word) > 3 for word in shown.split())

    def overlap(prompt, response):
        return len(set(prompt.lower().split()) & set(response.lower().split()))

    result = audit.run(data="chat-demo", metrics=overlap, jobs=1)
    assert result.cell("overlap", "shout").verdict == "inflated"
