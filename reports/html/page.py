"""Fills the templates, and keeps the page small."""

import base64
import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import jinja2
from markupsafe import Markup

from audit.core.result import Cell, Exhibit, Result
from audit.reports import claims, findings, hardening, headline, lookups, ranking, sections, wording
from audit.reports.excerpts import clip, excerpt
from audit.reports.html import budget, figures, marks
from audit.reports.html.view import View
from audit.reports.page import Block, toned

_FOLDER = Path(__file__).parent
_TEMPLATES = {path.stem for path in _FOLDER.glob("*.j2")}
_PAGE_BYTES = 4_500_000
# A run whose verdicts alone fill the page still shows its worst exhibits.
_LEAST_EXHIBIT_BYTES = 300_000
# Escaping keeps users' text from holding this.
_SLOT = "<!--slot-->"


def page(result: Result) -> str:
    """Return the report. The exhibits go in last, and take the room that the rest leaves."""
    environment = _environment()
    view = View(result)
    plain = (s for s in (*sections.ANSWERS, *sections.DETAILS) if s.name not in _TEMPLATES)
    written = {section.name: list(section.write(view)) for section in plain}
    frame = environment.get_template("page.j2").render(
        title=result.name, result=view.result, gate=view.result.gate, view=view, written=written
    )
    frame = wording.markup_safe(frame)
    exhibit = environment.get_template("exhibit.j2")

    def draw(cell: Cell, case: Exhibit, most: int | None) -> str:
        return wording.markup_safe(exhibit.render(view=view, cell=cell, case=case, most=most))

    room = max(_PAGE_BYTES - len(frame.encode()), _LEAST_EXHIBIT_BYTES)
    chosen = budget.choose(view, draw, room=room)
    omissions = environment.get_template("omissions.j2")
    # The frame has a slot for the omissions, and then one for each cell.
    fills = [omissions.render(chosen=chosen, most=budget.BRIEF_CHARACTERS), *chosen.html, ""]
    return "".join(part + fill for part, fill in zip(frame.split(_SLOT), fills, strict=True))


def document(
    title: str, blocks: Iterable[Block], template: str = "document.j2", **more: object
) -> str:
    """Return a page of blocks in the report's style. Another template may extend the plain one."""
    filled = _environment().get_template(template).render(title=title, blocks=blocks, **more)
    return wording.markup_safe(filled)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        # Each template is compiled for one page, so optimising costs more than it saves.
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("style.css", "script.js"))
    environment.filters.update(toned=toned, spans=marks.spans, breakable=marks.breakable)
    for kind in get_args(Block):
        environment.tests[kind.__name__] = lambda block, kind=kind: isinstance(block, kind)
    environment.globals.update(
        w=wording,
        clip=clip,
        excerpt=excerpt,
        claims=claims,
        findings=findings,
        headline=headline,
        hardening=hardening,
        lookups=lookups,
        sections=sections,
        templates=_TEMPLATES,
        ranking=ranking,
        figures=figures,
        marks=marks,
        slot=Markup(_SLOT),
        style=Markup(style),
        script=Markup(script),
        policy=(
            f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
    )
    return environment


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
