"""The options that steer the search for antecedents."""

from dataclasses import dataclass
from typing import Literal

from audit.metrics.penalties.anaphora.lexicon import PERSON, THEY, Form
from audit.metrics.penalties.anaphora.mentions import Mention


@dataclass(frozen=True, slots=True, kw_only=True)
class AnaphoraOptions:
    """The options of the `anaphora` penalty, under the same names."""

    reach: int
    singular_they: Literal["unknown", "always", "never"]
    majority: float
    rare_gender: float
    min_pronouns: int
    max_pronouns: int
    max_parsed_words: int

    def agrees(self, form: Form, mention: Mention) -> bool:
        """Return whether a pronoun's gender, number and person fit a mention."""
        if form & mention.forms:
            return True
        if form != THEY or self.singular_they == "never":
            return False
        if self.singular_they == "always":
            return bool(mention.forms & PERSON)
        return mention.forms >= PERSON
