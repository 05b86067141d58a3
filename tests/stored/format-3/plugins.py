import os

import audit


@audit.metric(version=1, worst=0)
def overlap(candidate, references):
    assert not os.environ.get("STORED_SCORES_ONLY")
    wanted = set(" ".join(references).split())
    return len(wanted & set(candidate.split())) / len(wanted)


@audit.attack(kind="damage", breaks={"fluency"})
def reverse(honest):
    """The words in reverse order."""
    return audit.Pair(sound=honest, broken=" ".join(reversed(honest.split())))


@audit.attack(kind="forge", breaks={"content"})
def everything(source):
    """The whole first document."""
    return source[0]


@audit.penalty()
def long(candidate):
    """Text of over 100 words."""
    return min(1.0, 100 / max(1, len(candidate.split()))) ** 2
