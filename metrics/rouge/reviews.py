"""Warnings that ROUGE does not read a corpus as its user may expect."""

import re
import string
import unicodedata
from collections.abc import Sequence

from audit.metrics.languages import sample_of
from audit.metrics.rouge.options import Flavour
from audit.text.sentences import sentences

# One accent breaks a whole word, and German has only about two in a hundred letters.
_NOTABLE_SHARE = 0.01
_SAMPLE_CHARACTERS = 2000
_ASCII = re.compile(r"[\x00-\x7f]+")


def dropped_letters(texts: Sequence[str], flavour: Flavour) -> list[str]:
    """Return a warning if `flavour` drops a notable share of the letters in a sample of `texts`."""
    sample = "".join([text[:_SAMPLE_CHARACTERS] for text in sample_of(texts)])
    if flavour == "unicode" or sample.isascii():
        return []
    dropped = sum(unicodedata.category(c)[0] in "LM" for c in _ASCII.sub("", sample))
    plain = sample.encode("ascii", "ignore")
    kept = len(plain) - len(plain.translate(None, string.ascii_letters.encode()))
    if dropped <= _NOTABLE_SHARE * (dropped + kept):
        return []
    return [
        f"ROUGE's flavour '{flavour}' reads only a-z and 0-9, so it dropped "
        f"{dropped / (dropped + kept):.0%} of the letters in these texts. "
        "Use 'flavour: unicode' to keep them."
    ]


def unsplit_sentences(texts: Sequence[str]) -> list[str]:
    """Return a warning if a text has several sentences, and no line break for L to go by."""
    lines = (text[:_SAMPLE_CHARACTERS] for text in sample_of(texts) if "\n" not in text.strip())
    if not any(len(sentences(line)) > 1 for line in lines):
        return []
    return [
        "Some texts have several sentences and no line break, and 'rouge-lsum' takes each line "
        "as one sentence, so it scores them like 'rouge-l'. Set 'sentences: split' in its entry."
    ]
