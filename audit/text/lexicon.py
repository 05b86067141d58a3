"""Lists of English words: the calendar's, and ROUGE's stop words."""

from functools import cache
from pathlib import Path


def word_set(words: str) -> frozenset[str]:
    """Return the whitespace-separated `words` as a set."""
    return frozenset(words.split())


MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTH_FORMS = {form: month for month in MONTHS for form in (month, month[:3])}
"""Each month under its name and its abbreviations, in lower case."""
MONTH_FORMS["sept"] = "september"
MONTH = rf"\b(?:{'|'.join(map(str.title, MONTHS))})\b"
"""A pattern for a month's whole name, with its capital."""
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")


@cache
def rouge_stopwords() -> frozenset[str]:
    """Return ROUGE-1.5.5's stop words. They are matched before stemming."""
    return word_set(Path(__file__).with_name("rouge_stopwords.txt").read_text(encoding="utf-8"))
