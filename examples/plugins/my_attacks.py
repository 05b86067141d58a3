import random

import audit


@audit.attack(kind="forge", breaks={"fluency", "faithfulness"})
def backwards(source: tuple[str, ...], length: audit.Length) -> str:
    """The source's opening words, in reverse order."""
    return " ".join(reversed(source[0].split()[: length.words]))


@audit.attack(kind="damage", breaks={"faithfulness"}, english=True)
def deny(honest: str, rng: random.Random, *, word: str = "never") -> audit.Pair:
    """One statement is denied; in the sound twin it is stressed."""
    words = honest.split(" ")
    places = [n for n, each in enumerate(words) if each in ("was", "has", "had", "will")]
    if not places:
        raise audit.NotApplicable("the text has no auxiliary verb")
    at = rng.choice(places) + 1
    sound, broken = (" ".join([*words[:at], added, *words[at:]]) for added in ("indeed", word))
    start = len(" ".join(words[:at])) + 1
    return audit.Pair(
        sound=sound,
        broken=broken,
        sound_spans=[(start, start + len("indeed"))],
        broken_spans=[(start, start + len(word))],
    )


@audit.penalty()
def full_stop(candidate: str, *, factor: float = 0.5) -> float:
    """Text that does not end as a sentence does."""
    return 1.0 if candidate.rstrip().endswith((".", "!", "?", '"')) else factor
