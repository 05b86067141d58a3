"""Word lists, written compactly."""


def word_set(words: str) -> frozenset[str]:
    """Return the whitespace-separated `words` as a set."""
    return frozenset(words.split())


MONTHS = word_set(
    "january february march april may june july august september october november december"
)
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
