"""English endings."""

import re

from audit.text.lexicon import word_set

# Only the verbs that the table of antonyms puts into a text.
_IRREGULAR = {
    "begin": ("began", "begun"),
    "forbid": ("forbade", "forbidden"),
    "forget": ("forgot", "forgotten"),
    "grow": ("grew", "grown"),
    "sell": ("sold", "sold"),
    "shrink": ("shrank", "shrunk"),
    "slay": ("slew", "slain"),
    "think": ("thought", "thought"),
    "understand": ("understood", "understood"),
    "withhold": ("withheld", "withheld"),
}
_DOUBLING = word_set("begin drop forbid forget infer permit plan")
_CONSONANT_Y = re.compile("[^aeiou]y$")


def with_s(word: str) -> str:
    """Return a regular noun's plural, or a verb's third person singular."""
    if _CONSONANT_Y.search(word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "sh", "ch")) else "s")


def inflected(word: str, tag: str) -> str:
    """Return a verb in the form that a Penn Treebank tag names. Other tags change nothing."""
    stem = word + word[-1] if word in _DOUBLING else word.removesuffix("e")
    match tag:
        case "VBZ":
            return with_s(word)
        case "VBG":
            return (word if word.endswith("ee") else stem) + "ing"
        case "VBD" | "VBN" if word in _IRREGULAR:
            return _IRREGULAR[word][tag == "VBN"]
        case "VBD" | "VBN":
            return word[:-1] + "ied" if _CONSONANT_Y.search(word) else stem + "ed"
    return word
