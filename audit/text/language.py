"""Whether a text is English, and the words that carry English grammar."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_FUNCTION_WORDS = frozenset(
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
    """.split()  # noqa: SIM905
)

# The commonest words of other languages in Latin script, less those that English also has.
_FOREIGN = tuple(
    frozenset(words.split())
    for words in (
        # Spanish, Portuguese, French, Italian, Romanian
        "el la los las de del que y en un una por con para es se su al lo como más pero fue está",
        "o os de da dos das que e em um uma não com para por na se ao foi é mais seu sua são",
        "le la les de des du un une et est que qui dans au aux sur pas ce il elle sont avec à ne",
        "il la le lo gli di del della che e è un una con sono nel nella si da dei alla ha sul",
        "și şi de la în cu pe un este nu că din pentru să au fost sunt mai",
        # German, Dutch, the Scandinavian languages, Finnish
        "der die das und ist nicht ein eine einen mit von zu dem den auf für im sich auch wurde",
        "de het een van en niet dat op te zijn voor aan ook er naar werd bij heeft",
        "och og att det som en ett på är er av af för til inte ikke med har den jag jeg",
        "ja ei että oli se hän ovat mutta myös kun joka ole sen",
        # Polish, Czech and Slovak, Croatian, Hungarian, Turkish
        "w z na się nie że jest od po przez dla jak oraz był ale",
        "je se na v že z ve pro jsou byl jako ale od sa za su u koji",
        "az és hogy nem egy meg volt van csak már ez azt",
        "ve bir bu için ile da de olarak çok daha olan gibi",
        # Indonesian, Tagalog, Swahili, Vietnamese
        "yang dan di ini itu dengan untuk dari tidak ke pada adalah akan",
        "ang ng mga sa na ay si ni ito hindi",
        "na ya wa kwa za katika ni la kuwa cha",
        "và của là các có không được trong cho những một người",
    )
)
_ANY_FOREIGN = frozenset[str]().union(*_FOREIGN)
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 1_000


def function_words() -> frozenset[str]:
    """Return English's closed-class words, in lower case, with the pieces of its contractions."""
    return _FUNCTION_WORDS


def identify(texts: Iterable[str]) -> str:
    """Return the ISO 639 code of the language that a sample of a corpus is written in."""
    import py3langid

    return str(py3langid.classify(" ".join(text[:300] for text in texts))[0])


def is_english(text: str) -> bool:
    """Return True unless there is evidence of another language.

    The evidence is another script, many accented words, or another language's function words.
    English words in any order, with or without function words, count as English.
    """
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        text = " ".join((text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]))
    text = unicodedata.normalize("NFKC", text)
    words = _WORD.findall(text)
    # Capitalised words may be names, which keep their accents and particles in English.
    counts = Counter(word.lower() for i, word in enumerate(words) if not (i and word.istitle()))
    # The shortest words ("a", "in", "to") are common in many languages, and count for half.
    english = sum(
        n if len(word) > 2 else n / 2 for word, n in counts.items() if word in _FUNCTION_WORDS
    )
    if not text.isascii():
        letters = "".join(words)
        if sum(map(_is_other_script, letters)) > len(letters) / 2:
            return False
        accented = sum(n for word, n in counts.items() if not word.isascii())
        if accented > max(1, english, len(words) / 8):
            return False
    if sum(counts[word] for word in _ANY_FOREIGN.intersection(counts)) <= english:
        return True
    for foreign in _FOREIGN:
        found = [counts[word] for word in foreign.intersection(counts)]
        # A name's particle, as in "de Gaulle", is one word however often it comes.
        if len(found) >= 2 and sum(found) - max(found) / 2 > max(english, len(words) / 10):
            return False
    return True


def _is_other_script(letter: str) -> bool:
    return not letter.isascii() and not unicodedata.name(letter, "").startswith("LATIN")
