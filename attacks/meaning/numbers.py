"""A count, an amount or a date that is wrong."""

import re
from random import Random

from audit.attacks.editing.edits import Damage, Position, rewording, target, twins_near
from audit.attacks.editing.lists import list_markers
from audit.attacks.meaning.quantities import NUMBER, read
from audit.attacks.papers import SAI
from audit.core.types import Pair
from audit.plugins import attack

_MOST_NUMBERS = 200


@attack(
    kind="damage",
    breaks={"faithfulness"},
    groups=("meaning", "chat", "rag", "translation"),
    paper=SAI,
    version=2,
    english=True,
)
def change_number(
    *, honest: str, rng: Random, position: Position = "middle", respell: bool = True
) -> Pair:
    """One count, amount or date is replaced by a clearly different one, so a fact is wrong.

    Both twins write the number another way ("seven" for a right "7", "three" for a wrong one).
    With `respell: false` it keeps its notation, and the sound twin is the honest text.
    """
    aim, layout = target(honest, position), list_markers(honest)
    facts = (found for found in NUMBER.finditer(honest) if found.start() not in layout)
    nearest = sorted(facts, key=lambda found: abs(found.start() - aim))
    sites = (site for found in nearest[:_MOST_NUMBERS] if (site := _site(found, rng, respell)))
    return twins_near(honest, position, sites, otherwise="the text has no number to change")


def _site(found: re.Match[str], rng: Random, respell: bool) -> Damage | None:
    reading = read(found)
    if reading is None or (write := reading.respelt if respell else reading.usual) is None:
        return None
    sound = write(reading.value) if respell else found[0]
    wrong = [write(value) for value in rng.sample(reading.others, len(reading.others))]
    wrong.sort(key=lambda broken: abs(len(broken) - len(sound)))
    sites = (rewording(found.string, *found.span(), sound=sound, broken=each) for each in wrong)
    return next(filter(None, sites), None)
