"""Which language texts are in, and the words that carry English grammar."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from audit.core.types import Case
from audit.text.lexicon import word_set
from audit.text.tokens import tokenize, words

_FUNCTION_WORDS = word_set(
    """
    a an the this that these those some any no every each either neither all both another other
    such many much more most few fewer less several enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his
    himself she her hers herself it its itself they them their theirs themselves
    someone somebody something anyone anybody anything everyone everybody everything nobody
    nothing none who whom whose which what whatever whoever when where why how there here
    about above across after against along amid among around as at before behind below beneath
    beside besides between beyond by despite down during except for from in inside into near of
    off on onto out outside over per since than through throughout to toward towards under unless
    unlike until up upon via with within without
    and but or nor so yet although though because if whether while whereas
    am is are was were be been being has have had having do does did can cannot could may might
    must shall should will would not never also only just very too then however
    s t d ll m re ve
    """
)

# The others are common words in Dutch, German, Danish, French or Spanish too.
_ONLY_ENGLISH = _FUNCTION_WORDS - word_set(
    "was had over will also her for under have has all can but per via may most must"
)
_PARTICLES = _FUNCTION_WORDS | {"da", "de", "del", "der", "di", "du", "la", "le", "van", "von", "y"}
_SAMPLE_TEXTS = 100
_LEAST_WORDS = 5
_SAMPLE_CHARACTERS = 300
_READ = 1_000
_PLAIN_WORD = re.compile(r"[^=\\^_{}<>+/(\[\d]{2,}|.*[^\x00-\u2bff].*")
# Texts in two languages share names, and about this many other words of this many letters.
_SHARED_BY_CHANCE, _LONG_WORD = 3, 4
# Names and numbers fit some other language a little better than English, by up to about this many
# nats. A sentence that really is in another language leads by a hundred.
_LEAD_OVER_ENGLISH = 15


def function_words() -> frozenset[str]:
    """Return English's closed-class words, in lower case, with the pieces of its contractions."""
    return _FUNCTION_WORDS


@lru_cache(maxsize=64)
def keywords(prompt: str) -> frozenset[str]:
    """Return the single words that a prompt quotes or calls a keyword, in lower case."""
    named = re.findall(r"[\"“'](\w{2,})[\"”'](?!\w)|\bkeywords? (\w{2,})", prompt.lower())
    return frozenset(map("".join, named)) - _FUNCTION_WORDS


def identify(texts: Iterable[str]) -> str:
    """Return the ISO 639 code of the language of some texts, by py3langid.

    Texts that show no language clearly, such as names, numbers or nothing at all, count as English.
    """
    listed = list(texts)
    size = max(_SAMPLE_CHARACTERS, _READ // max(1, len(listed)))
    openings = [text.lstrip()[:size] for text in listed]
    return _identify(" ".join(openings[:: len(openings) // _SAMPLE_TEXTS + 1]))


def in_english(case: Case) -> bool:
    """Return whether the rules of English apply to a case's candidate.

    The corpus's language decides, or else that of the references or the source, since bad text must
    not escape the rules by looking foreign. But a reply may be in another language than its prompt,
    so it overrules them where it clearly is, or is not, English.
    """
    expected = case.language or identify(telling(case.references, case.source) or (case.candidate,))
    if not case.prompt:
        return expected == "en"
    if expected != "en":
        return not (case.language or case.references) and _is_plain_english(case.candidate[:_READ])
    if not _is_foreign(case.candidate):
        return True
    own = {word for word in words(case.candidate) if len(word) >= _LONG_WORD}
    shared = own.intersection(word for text in case.references for word in text.split())
    return len(shared) > _SHARED_BY_CHANCE


@lru_cache(maxsize=16)
def _is_foreign(text: str) -> bool:
    if _is_plain_english(text[:_READ]):
        return False
    # Code and formulas are in no language, so only plain words are asked for theirs.
    plain = [word for word in text.split() if _PLAIN_WORD.fullmatch(word)]
    sample = " ".join(plain[:: len(plain) // _SAMPLE_TEXTS + 1])[:_READ]
    few = 20 * sum(len(word) > 2 and word.lower() in _ONLY_ENGLISH for word in plain) < len(plain)
    return few and _identify(sample) != "en"


@lru_cache(maxsize=64)
def telling(*parts: tuple[str, ...]) -> tuple[str, ...]:
    """Return the first part of a row that shows its language, as a gold "Berlin" does not.

    Where there are only names, they are blanked, or "Leonardo da Vinci" would make it Italian.
    """
    worded = [texts for texts in parts if any(any(map(str.isalpha, text)) for text in texts)]
    long = (t for t in worded if any(len(words(x[:_SAMPLE_CHARACTERS])) >= _LEAST_WORDS for x in t))
    short = (tuple("" if _is_name(text) else text for text in texts) for texts in worded)
    return next(chain(long, short), ())


def _is_name(text: str) -> bool:
    latin = all(letter < "\u0250" for letter in text if letter.isalpha())
    return latin and all(word in _PARTICLES for word in text.split() if word.islower())


@lru_cache(maxsize=256)
def _identify(sample: str) -> str:
    # Loading py3langid takes a second and 100 MB, so plain English is answered without it.
    if _is_plain_english(sample) or not any(map(str.isalpha, sample)):
        return "en"
    import py3langid

    scores = dict(py3langid.rank(sample))
    best = max(scores, key=scores.__getitem__)
    clear = scores[best] - scores["en"] > _LEAD_OVER_ENGLISH + len(sample) / 20
    return str(best) if clear and best != "zxx" else "en"  # "zxx" means no language.


def _is_plain_english(sample: str) -> bool:
    # English prose has one of these words, of three or more letters, in about every 30 characters.
    common = [word for word in tokenize(sample) if len(word) > 2 and word in _ONLY_ENGLISH]
    # The more different ones a sample has, the further apart they may be.
    variety = len(set(common))
    return variety >= 3 and min(20 * variety, 120) * len(common) >= len(sample)
