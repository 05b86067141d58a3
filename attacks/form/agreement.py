"""Words that do not agree with each other."""

import math
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Annotated

from annotated_types import Gt, Le

from audit.attacks.editing.conventions import cased_like
from audit.attacks.editing.edits import Damage, Edit, replacement, twins
from audit.attacks.editing.inflection import with_s
from audit.attacks.editing.syntax import Clause, ParsedSentence, base_form, clauses, number, parsed
from audit.attacks.papers import SAI
from audit.core.types import NotApplicable, Pair
from audit.plugins import attack

_PLURALS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_OTHER_FORM = {"singular": _PLURALS, "plural": {many: one for one, many in _PLURALS.items()}}


@attack(kind="damage", breaks={"fluency"}, groups="form", paper=SAI, english=True)
def break_agreement(
    *, honest: str, rng: Random, share: Annotated[float, Gt(0), Le(1)] = 0.2
) -> Pair:
    """Words have the wrong form for their neighbours, as in "they is", "she do go" or "a cats".

    `share` is the part of the sentences that get an error. Where it can, the sound twin has the
    same verb reworded correctly ("she does go").
    """
    sentences = parsed(honest)
    found = [[site for clause in clauses(each) if (site := _site(clause))] for each in sentences]
    sites = [min(each, key=lambda site: site.fallback) for each in found if each]
    sites = sites or [site for each in sentences for site in islice(_false_plurals(each), 1)]
    if not sites:
        raise NotApplicable('the text has no verb with a clear subject, and no noun after "a"')
    rng.shuffle(sites)
    sites.sort(key=lambda site: site.fallback)
    return twins(honest, sites[: math.ceil(share * len(sentences))])


def _site(clause: Clause) -> Damage | None:
    finite = clause.finite
    word = clause.sentence.written(finite)
    if not clause.sentence.written(clause.subject):
        return None
    if forms := _with_do(clause) if clause.needs_do else _other_number(clause):
        return replacement(
            *clause.sentence.span(finite),
            sound=cased_like(word, forms[0]),
            broken=cased_like(word, forms[1]),
            fallback=clause.needs_do and finite.tag_ == "VBD",
        )
    return None


def _with_do(clause: Clause) -> tuple[str, str] | None:
    """Return the right and the wrong wording of a main verb, with "do" before it in both."""
    verb = clause.verb
    base = base_form(verb)
    if base is None or any(child.dep_ == "neg" for child in verb.children):
        return None
    match verb.tag_, number(clause.subject):
        case "VBZ", "singular":
            return f"does {base}", f"do {base}"
        # In "he asks that they go", a "do" would change the meaning.
        case "VBP", "plural" if verb.dep_ != "ccomp":
            return f"do {base}", f"does {base}"
        # After a noun, a participle ("the man arrested") is easily taken for a past tense.
        case "VBD", _ if base != verb.lower_ and verb.dep_ == "ROOT":
            return f"did {base}", f"did {verb.lower_}"
    return None


def _other_number(clause: Clause) -> tuple[str, str] | None:
    """Return a form of "be", "have" or "do" as it stands and in the other number."""
    word = clause.finite.lower_
    wrong = _OTHER_FORM.get(number(clause.subject) or "", {}).get(word)
    # "If he were" is good English.
    if wrong is None or (wrong == "were" and clause.verb.dep_ != "ROOT"):
        return None
    return word, wrong


def _false_plurals(sentence: ParsedSentence) -> Iterator[Damage]:
    """Yield the nouns after "a" or "an", in the plural."""
    for word in sentence.doc:
        noun = word.head
        written = sentence.written(noun)
        countable = word.lower_ in {"a", "an"} and word.dep_ == "det" and noun.tag_ == "NN"
        if countable and written.isalpha() and written.islower() and not written.endswith("s"):
            yield Damage(broken=(Edit(*sentence.span(noun), with_s(written)),))
