"""Whether two texts are copies of each other."""

import unicodedata

# These are invisible, and come along when a text is copied from a page.
_HIDDEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))


def essence(text: str) -> str:
    """Return a text without what copies differ in: white space, letter case and Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_HIDDEN)
    return "".join(text.casefold().split())
