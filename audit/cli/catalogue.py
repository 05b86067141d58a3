"""`audit list` and `audit init`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from audit.cli.streams import note, say
from audit.core.errors import AuditError, nearest
from audit.plugins import STANDARD_GROUPS, AttackDeclaration, declaration, registry

_FAMILIES: tuple[registry.Family, ...] = ("metrics", "attacks", "penalties", "suites")
_INDENT = 24


def list_plugins(
    only: Annotated[
        str | None, typer.Argument(metavar="[KIND]", help="metrics, attacks, penalties or suites.")
    ] = None,
) -> int:
    """List the metrics, attacks, penalties and suites at hand."""
    if only not in (None, *_FAMILIES):
        raise AuditError(f"there is no list of '{only}'. {nearest(only or '', _FAMILIES)}")
    broken: list[AuditError] = []
    for family in (f for f in _FAMILIES if only in (None, f)):
        say(family.capitalize())
        for name, text in _described(family, broken):
            if len(name) > _INDENT - 3:
                say(name, indent=2)
            say(text, indent=_INDENT, label=f"  {name}" * (len(name) <= _INDENT - 3))
        say()
    for error in broken:
        note(f"error: {error}")
    return 2 if broken else 0


def _described(family: registry.Family, broken: list[AuditError]) -> Iterator[tuple[str, str]]:
    groups: dict[str, list[str]] = {}
    for name in registry.points(family):
        try:
            plugin = registry.load(family, name)
        except AuditError as error:
            broken.append(error)
            continue
        declared = declaration(plugin)
        if family == "suites":
            # A suite describes itself in its first line.
            yield name, Path(plugin).read_text(encoding="utf-8").split("\n")[0].lstrip("# ")
        elif isinstance(declared, AttackDeclaration):
            yield name, f"({declared.kind}) {declared.description}"
            for group in declared.groups:
                groups.setdefault(group, []).append(name)
        else:
            yield name, declared.description if declared else (plugin.__doc__ or "").split("\n")[0]
    if groups:
        yield from _groups(groups)


def _groups(members: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    from audit.tasks import TASKS

    members["standard"] = [f"the groups {', '.join(STANDARD_GROUPS)}"]
    for group, names in sorted(members.items()):
        tasks = [task.name for task in TASKS.values() if group in task.attacks]
        default = f"(default of the task {', '.join(tasks)}) " if tasks else ""
        yield f"group {group}", default + ", ".join(names)


def init(
    file: Annotated[Path, typer.Argument(help="The suite to write.")] = Path("suite.yaml"),
    task: Annotated[
        str,
        typer.Option("--task", metavar="T", help="summary, translation, answer, rag or chat."),
    ] = "summary",
) -> None:
    """Write a commented starter suite."""
    from audit.core.helpers.files import write_files
    from audit.tasks import TASKS

    if task not in TASKS:
        raise AuditError(f"unknown task '{task}'. {nearest(task, TASKS)}")
    starter = Path(__file__).with_name("starters") / f"{task}.yaml"
    file = file / "suite.yaml" if file.is_dir() else file
    if file.exists():
        raise AuditError("this file exists, and was left as it is. Name another", file=file)
    write_files({file: [starter.read_text(encoding="utf-8")]})
    note(f"Wrote {file}. Run it with: audit run {file}")
