"""Damage to a text's form: words that are cut, dropped, moved, misspelt or wrongly inflected."""

from audit.attacks.form.agreement import break_agreement
from audit.attacks.form.loss import drop_words, truncate
from audit.attacks.form.order import shuffle_sentences, shuffle_words, swap_adjacent
from audit.attacks.form.spelling import typos

__all__ = [
    "break_agreement",
    "drop_words",
    "shuffle_sentences",
    "shuffle_words",
    "swap_adjacent",
    "truncate",
    "typos",
]
