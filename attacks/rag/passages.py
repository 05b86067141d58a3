"""The sentences and content words of retrieved passages."""

import re

from audit.core.types import Documents, NotApplicable
from audit.text.language import function_words
from audit.text.scripts import UNSPACED
from audit.text.sentences import sentences

# Passages are often joined with nothing between them: "in the 19th century.First for Women is".
_JOINT = re.compile(r"(?<=\S[a-z\d)A-Z\"][.!?])(?<!Ph\.)(?=[A-Z][a-zà-ÿ]|A |\"[A-Z])")
_READ = 50_000


def passage_sentences(source: Documents) -> list[str]:
    """Return the passages' sentences, each once."""
    text = _JOINT.sub("\n\n", "\n\n".join(source)[:_READ])
    found = [" ".join(sentence.split()) for sentence in sentences(text)]
    if not found:
        raise NotApplicable("the data has no source")
    return list(dict.fromkeys(found))


def content_words(text: str) -> set[str]:
    """Return the words that carry meaning, cut to five letters so that inflections match."""
    pattern = r"\w+" if text.isascii() else rf"[{UNSPACED}]|[^\W{UNSPACED}]+"
    words = re.findall(pattern, text.casefold())
    return {word[:5] for word in words if word not in function_words()}
