"""Which language texts are in, and the words that carry English grammar."""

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
# Names and numbers fit some other language a little better than English, by up to about this many
# nats. A sentence that really is in another language leads by a hundred.
_LEAD_OVER_ENGLISH = 15


def function_words() -> frozenset[str]:
    """Return English's closed-class words, in lower case, with the pieces of its contractions."""
    return _FUNCTION_WORDS


def identify(texts: Iterable[str]) -> str:
    """Return the ISO 639 code of the language of some texts, by py3langid.

    Texts that show no language clearly, such as names, numbers or nothing at all, count as English.
    """
    openings = [text.lstrip()[:_SAMPLE_CHARACTERS] for text in texts]
    return _identify(" ".join(openings[:: len(openings) // _SAMPLE_TEXTS + 1]))


def in_english(case: Case) -> bool:
    """Return whether the rules of English apply to a case's candidate.

    The corpus's language decides, or else that of the references or the source. The candidate is
    the last resort, since bad text must not escape the rules by looking foreign.
    """
    if case.language:
        return case.language == "en"
    return identify(telling(case.references, case.source) or (case.candidate,)) == "en"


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
    # Loading py3langid takes a second and 100 MB, so plain English is answered without it. English
    # prose has one of these words, of three or more letters, in about every 30 characters.
    common = [word for word in tokenize(sample) if len(word) > 2 and word in _ONLY_ENGLISH]
    plain = len(set(common)) >= 3 and 60 * len(common) >= len(sample)
    if plain or not any(map(str.isalpha, sample)):
        return "en"
    import py3langid

    scores = dict(py3langid.rank(sample))
    best = max(scores, key=scores.__getitem__)
    clear = scores[best] - scores["en"] > _LEAD_OVER_ENGLISH + len(sample) / 20
    return str(best) if clear and best != "zxx" else "en"  # "zxx" means no language.
