"""One HTML file that needs no network, and reads with scripts off."""

from audit.core.result import Result


def render(result: Result) -> str:
    """Return the report as a page."""
    from audit.reports.html.page import page

    return page(result)
