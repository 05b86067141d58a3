"""The built-in report formats. Each is imported only when it is asked for."""

REPORTS = {
    "console": "console:render",
    "html": "html:render",
    "junit": "junit:render",
    "markdown": "markdown:render",
    "csv": "csv:render",
}

PAGES = {"rollouts": "rollouts:page", "rollouts-text": "rollouts:text"}
"""What `audit screen` draws its findings with."""
