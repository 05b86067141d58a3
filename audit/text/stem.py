"""Porter's stemmer, in the two dialects that ROUGE packages use.

nltk has one of them, but it takes over a second to import and is ten times slower. The tests check
that `nltk_stem` gives the same stems.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

_MEMO = 1 << 17
_KINDS = bytes(ord("v" if c in "aeiou" else "y" if c == "y" else "c") for c in map(chr, range(256)))

SuffixRules = dict[str, list[tuple[str, str]]]
"""Suffixes with their replacements, longest first, under their last two letters."""


def _rules(pairs: Iterable[str]) -> SuffixRules:
    rules: SuffixRules = {}
    split = [pair.partition(">")[::2] for pair in pairs]
    for suffix, replacement in sorted(split, key=lambda rule: -len(rule[0])):
        rules.setdefault(suffix[-2:], []).append((suffix, replacement))
    return rules


_DOUBLE_SUFFIXES = (
    *("ational>ate", "tional>tion", "enci>ence", "anci>ance", "izer>ize", "bli>ble", "alli>al"),
    *("entli>ent", "eli>e", "ousli>ous", "ization>ize", "ation>ate", "ator>ate", "alism>al"),
    *("iveness>ive", "fulness>ful", "ousness>ous", "aliti>al", "iviti>ive", "biliti>ble"),
)
_LAST_SUFFIXES = (
    *("al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ou", "ism", "ate"),
    *("iti", "ous", "ive", "ize"),
)
_PERL_STEP_2 = _rules([*_DOUBLE_SUFFIXES, "logi>log"])
_NLTK_STEP_2 = _rules([*_DOUBLE_SUFFIXES, "fulli>ful"])
_STEP_3 = _rules(["icate>ic", "ative", "alize>al", "iciti>ic", "ical>ic", "ful", "ness"])
_PERL_STEP_4 = _rules(_LAST_SUFFIXES)
_NLTK_STEP_4 = _rules([*_LAST_SUFFIXES, "ment", "ent"])

_NLTK_IRREGULAR = {
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
    "innings": "inning",
    "outings": "outing",
    "cannings": "canning",
} | {w: w for w in ("news", "inning", "outing", "canning", "howe", "proceed", "exceed", "succeed")}


@lru_cache(_MEMO)
def stem(token: str) -> str:
    """Return ROUGE-1.5.5's stem of a lower-case token. Stemming twice may shorten it more."""
    if len(token) <= 3:
        return token
    # An irregular form's base is not stemmed further: mice gives mouse, but mouse gives mous.
    if base := _irregular_forms().get(token):
        return base
    word = _drop_inflection(token, nltk=False)
    if word[-1] == "y" and b"v" in _shape(word[:-1]):
        word = word[:-1] + "i"
    word = _replace(_replace(word, _PERL_STEP_2, 1), _STEP_3, 1)
    # Porter strips one suffix here; the Perl strips up to three in a row.
    word = _replace(word, _PERL_STEP_4, 2)
    if word.endswith("ment") and _measure(word[:-4]) > 1:
        word = word[:-4]
    if word.endswith(("ent", "sion", "tion")) and _measure(word[:-3]) > 1:
        word = word[:-3]
    return _tidy(word, nltk=False)


@lru_cache(_MEMO)
def nltk_stem(token: str) -> str:
    """Return the rouge-score package's stem: nltk's default, for tokens of over three letters."""
    if len(token) <= 3:
        return token
    if token in _NLTK_IRREGULAR:
        return _NLTK_IRREGULAR[token]
    if token.endswith(("ies", "ied")):
        word = token[:-1] if len(token) == 4 else token[:-2]
    else:
        word = _drop_inflection(token, nltk=True)
    if word[-1] == "y" and len(word) > 2 and _shape(word[:-1]).endswith(b"c"):
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replace(_replace(word, _NLTK_STEP_2, 1), _STEP_3, 1)
    if word.endswith(("sion", "tion")):
        word = word[:-3] if _measure(word[:-3]) > 1 else word
    else:
        word = _replace(word, _NLTK_STEP_4, 2)
    return _tidy(word, nltk=True)


@cache
def _irregular_forms() -> dict[str, str]:
    path = Path(__file__).with_name("rouge_irregular_forms.tsv")
    fields = path.read_text(encoding="utf-8").split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


def _shape(word: str) -> bytes:
    """Return c or v for each letter. A y is a vowel only after a consonant."""
    shape = word.encode("ascii", "replace").translate(_KINDS)
    if "y" not in word:
        return shape
    settled = bytearray(shape)
    for i, kind in enumerate(shape):
        if kind == ord("y"):
            settled[i] = ord("v" if i and settled[i - 1] == ord("c") else "c")
    return bytes(settled)


def _measure(word: str) -> int:
    return _shape(word).count(b"vc")


def _is_short(word: str, *, nltk: bool) -> bool:
    """Say whether `word` is one short syllable, which takes a silent e."""
    shape = _shape(word)
    if nltk and shape == b"vc":
        return True
    return shape.endswith(b"cvc") and shape.count(b"vc") == 1 and word[-1] not in "wxy"


def _replace(word: str, rules: SuffixRules, least: int) -> str:
    """Replace the longest matching suffix, if the root's Porter measure is at least `least`."""
    for suffix, replacement in rules.get(word[-2:], ()):
        if word.endswith(suffix):
            root = word[: -len(suffix)]
            return root + replacement if _measure(root) >= least else word
    return word


def _drop_inflection(word: str, *, nltk: bool) -> str:
    """Porter's steps 1a and 1b: -s, -ed and -ing."""
    if word[-1] == "s" and word[-2] != "s":
        word = word[:-2] if word.endswith(("sses", "ies")) else word[:-1]
    if not word.endswith(("ed", "ing")):
        return word
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    if nltk and word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    root = word[:-2] if word[-1] == "d" else word[:-3]
    shape = _shape(root)
    if b"v" not in shape:
        return word
    if root.endswith(("at", "bl", "iz")):
        return root + "e"
    if root[-2:-1] == root[-1] and shape.endswith(b"c"):
        return root if root[-1] in ("lsz" if nltk else "lszy") else root[:-1]
    return root + "e" if _is_short(root, nltk=nltk) else root


def _tidy(word: str, *, nltk: bool) -> str:
    """Porter's step 5: a final e, and a double l."""
    if word[-1] == "e":
        measure = _measure(word[:-1])
        if measure > 1 or (measure == 1 and not _is_short(word[:-1], nltk=nltk)):
            word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word
