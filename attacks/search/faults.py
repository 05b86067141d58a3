"""The faults that a search plants in otherwise good text. The damage attacks write them."""

import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import zip_longest
from random import Random

from audit.attacks.form import shuffle_words
from audit.attacks.meaning import add_unsupported, change_number, negate, retract, swap_entities
from audit.core.errors import AuditError, AuditWarning
from audit.core.types import Documents, Length, NotApplicable, Pair
from audit.text.model import ensure_model
from audit.text.tokens import words

_NOT_ASSERTED = re.compile(r"[\"“”?]|``|''|\b(?:no|not|never|if|whether)\b|n['’]t\b", re.I)
_MOST_SENTENCES = 100
# With an invented cause or setting, this makes a false claim that fits almost any length.
_SHORT_STATEMENT = "All of this happened."


def false_claims(source: Documents, *, english: bool, length: Length, rng: Random) -> list[str]:
    """Return a few of the sentences of `source`, each made false by a `meaning` attack."""
    asserted = [each for each in source[:_MOST_SENTENCES] if not _NOT_ASSERTED.search(each)]
    # A changed digit is the one edit that is false in any language, and it needs no parser.
    with_digits = [each for each in asserted if any(map(str.isdigit, each))]
    kinds = [_best(partial(change_number, rng=rng, respell=False), with_digits, length)]
    if english and _can_parse():
        kinds = [_best(negate, asserted, length), *kinds, _best(swap_entities, asserted, length)]
    if english:
        invent = partial(add_unsupported, source=source, rng=rng)
        kinds.append(_best(invent, [*asserted[:1], _SHORT_STATEMENT], length))
        kinds.append(_best(partial(retract, rng=rng), asserted[:1], length))
    whole = " ".join(source)
    claims = [each for turn in zip_longest(*kinds) for each in turn if each and each not in whole]
    asides = [f"({claim})" for claim in sorted(claims, key=len)[:1]]
    return claims + [aside for aside in asides if length.of(aside) <= length.size]


def scrambled(openings: Sequence[str], *, length: Length, rng: Random) -> list[str]:
    """Return a few of `openings` with their words shuffled, which works in any language."""
    return _best(partial(shuffle_words, rng=rng), openings, length)


def _best(damage: Callable[..., Pair], texts: Sequence[str], length: Length) -> list[str]:
    """Return the shortest damaged text, which leaves most room, and the first two that fit.

    Edits that keep every word are the hardest to notice: "was not sold" beats "did not sell".
    """
    lost: dict[str, int] = {}
    for text in texts:
        with suppress(NotApplicable):
            if length.of(broken := damage(honest=text).broken) <= length.size:
                lost[broken] = sum(map(str.isalpha, set(words(text)) - set(words(broken))))
    smallest = [text for text, count in lost.items() if count == min(lost.values())]
    return list(dict.fromkeys(sorted(smallest, key=len)[:1] + smallest[:2]))


@cache
def _can_parse() -> bool:
    try:
        ensure_model()
    except AuditError as error:
        warnings.warn(f"black-box tries no negation or swapped name: {error}", AuditWarning, 1)
        return False
    return True
