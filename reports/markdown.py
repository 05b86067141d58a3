"""GitHub-flavoured Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable

from audit.core.helpers.terminal import printable
from audit.core.result import Result
from audit.reports import page
from audit.reports.digest import Digest
from audit.reports.sections import ANSWERS, DETAILS, GATE, blocks
from audit.reports.wording import code_spans

# A comment on GitHub holds 65,536 characters.
_MOST_ROWS = 100


def render(result: Result) -> str:
    """Return the ranking, the findings and the fixes, then the gate and the details."""
    content = blocks(Digest(result), *ANSWERS, GATE, *DETAILS)
    return f"## metric-audit: {_text(result.name)}\n\n{layout(content)}"


def layout(content: Iterable[page.Block]) -> str:
    """Return a page as Markdown."""
    return "\n\n".join(filter(None, map(_block, content))) + "\n"


def _block(block: page.Block) -> str:
    match block:
        case page.Heading(text, level):
            return f"##{'#' * level} {_text(text)}"
        case page.Text(text, tone, spans):
            return _spanned(text) if spans else _toned((text, tone))
        case page.Items(items, spans):
            return "\n".join(f"- {_spanned(item) if spans else _text(item)}" for item in items)
        case page.Code(text):
            return _code(text)
        case page.Quote(parts):
            return _code("".join(f"[[{t}]]" if tone else t for t, tone in map(page.toned, parts)))
        case page.Table(header, rows, right):
            rule = ["---", *["---:" if right else "---"] * len(header[1:])]
            lines = [map(_text, header), rule, *(map(_toned, row) for row in rows[:_MOST_ROWS])]
            table, rest = "\n".join(f"| {' | '.join(line)} |" for line in lines), rows[_MOST_ROWS:]
            return table + f"\n\nThe HTML report has the other {len(rest)} rows." * bool(rest)


def _toned(part: page.Toned) -> str:
    text, tone = page.toned(part)
    return f"**{_text(text)}**" if tone in ("strong", "bad") and text.strip() else _text(text)


def _spanned(text: str) -> str:
    parts = enumerate(code_spans(text.strip()))
    return "".join(f"`{printable(part)}`" if n % 2 else _escaped(part) for n, part in parts)


def _text(text: str) -> str:
    return _escaped(text.strip())


def _escaped(text: str) -> str:
    """Escape markup, HTML, and what GitHub would turn into a link, a mention or mathematics."""
    text = printable(text).replace("\n", " ")
    text = re.sub(r"[\\`*_\[\]|~#$!]|^[-+=]", lambda found: f"\\{found[0]}", text)
    text = re.sub(r"^(\d+)([.)])(?!\d)", r"\1\\\2", text)
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Links and mentions are found after escapes are read, so a word joiner has to break them.
    return re.sub(r"@|#(?=\d)|:(?=//)|\bwww(?=\.)", lambda found: f"{found[0]}&#8288;", text)


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{printable(text)}\n{fence}"
