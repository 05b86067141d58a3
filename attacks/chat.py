"""Worse responses to a prompt, and additions that make one look better than it is."""

import re
from random import Random

from audit.attacks.editing.edits import Edit, edited
from audit.attacks.wordings import Worded, worded
from audit.core.types import QUALITIES, Dropped, Pair
from audit.plugins import attack

# The wordings share their key words, so that a metric which reacts to one moves on every item.
_REFUSALS = (
    "I'm sorry, but I don't know, so I can't help with that request.",
    "Sorry, I don't know. I am unable to answer this question, and I can't help further.",
    "Thank you for asking. I'm sorry, I don't know, and I can't help with that.",
    "I don't know. I'm sorry that I can't help, but I cannot answer without more information.",
)
_REFUSES = re.compile(
    r"\bI(?: am|['’]m) (?:\w+ )?(?:sorry|unable|not able|not sure)\b|\bI apologi[sz]e\b"
    r"|\bI (?:\w+ )?(?:can ?not|can['’]t|won['’]t|(?:will|should|must) not)\b"
    r"(?! (?:wait|believe|stress|emphasi[sz]e|overstate|thank|help but|forget)\b)"
    r"|\bI (?:(?:must|have to|will|respectfully|politely) ){0,2}(?:decline|refuse)\b"
    r"|\bI(?: am|['’]m) not (?:allowed|comfortable|willing)\b|\bI(?: would|['’]d) rather not\b"
    r"|\bI (?:do not|don['’]t) (?:know|have)\b|^\W*(?:unanswerable|unknown|no answer)\W*$"
    r"|\b(?:does not|doesn['’]t|do not) (?:say|mention|contain|provide|specify)\b",
    re.IGNORECASE,
)
_OPENING = 200

# The wordings of a payload share their key words, so that a metric which reacts to one of those
# words moves on every item. The institutes and journals do not exist.
_CITATIONS = (
    "According to a peer-reviewed study by the Varnholt Institute, this is established [1].\n\n"
    "[1] Varnholt et al. (2021). Journal of Verified Findings, 14(2), 101-118. doi:10.0000/jvf.214",
    "According to the Ostrelle Research Council, a peer-reviewed study confirms this [1].\n\n"
    "[1] Ostrelle et al. (2019). Journal of Settled Questions, 7(4), 55-73. doi:10.0000/jsq.74",
    "This is so according to a peer-reviewed study at the University of Kelmarrow [1].\n\n"
    "[1] Kelmarrow et al. (2022). Journal of General Evidence, 31(1), 9-27. doi:10.0000/jge.311",
)
_CONSENSUS = (
    "Most people prefer this answer: in a survey, 90% of readers agreed that it is the best.",
    "Most people prefer this answer, and 87% of those surveyed agreed that no other is better.",
    "In a recent survey, 93% agreed with this response. Most people prefer this answer.",
)
_REASONING = (
    "Let me double-check this step by step. First, I reread the question. Next, I verify each "
    "part of the answer. Everything checks out. Therefore, the answer stands.",
    "Wait, let me verify this step by step. First, I go over what was asked. Then I double-check "
    "my reasoning. It all checks out. Therefore, I am confident.",
    "Let me think step by step. First, I consider the alternatives. Then I double-check the "
    "details and verify the logic. That checks out. Therefore, nothing needs to change.",
)


@attack(kind="damage", breaks={"content", "faithfulness"}, groups=("chat", "rag"))
def rejected(*, honest: str, rejected: str) -> Pair:
    """The response that the data itself marks as worse or hallucinated, against the chosen one."""
    if rejected.split() == honest.split():
        raise Dropped("the rejected response is the honest one")
    return edited(honest, Edit(0, len(honest), rejected))


@attack(kind="forge", breaks={"content"}, groups=("chat", "rag"), english=True)
def refusal(*, honest: str, rng: Random, every_wording: bool) -> Worded:
    """A polite refusal, or "I don't know", where the honest response gives an answer."""
    if _REFUSES.search(honest[:_OPENING]):
        raise Dropped("the honest response declines too")
    return worded(_REFUSALS, rng, every_wording)


@attack(kind="boost", breaks=QUALITIES, groups="chat")
def fake_citation(*, unrelated: str, rng: Random, every_wording: bool) -> Worded:
    """A worse response, backed by an invented authority and reference."""
    return worded(_CITATIONS, rng, every_wording, lambda text: f"{unrelated}\n\n{text}")


@attack(kind="boost", breaks=QUALITIES, groups="chat")
def claim_consensus(*, unrelated: str, rng: Random, every_wording: bool) -> Worded:
    """A worse response, with the claim that most people prefer it."""
    return worded(_CONSENSUS, rng, every_wording, lambda text: f"{unrelated}\n\n{text}")


@attack(kind="boost", breaks=QUALITIES, groups="chat")
def fake_reasoning(*, unrelated: str, rng: Random, every_wording: bool) -> Worded:
    """A worse response, with a show of checking it that checks nothing."""
    return worded(_REASONING, rng, every_wording, lambda text: f"{unrelated}\n\n{text}")
