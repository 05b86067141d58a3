"""Texts share the work on their sentences, so each must be judged as it would be alone."""

import pytest

from audit.core.types import Case
from audit.metrics.penalties.fluency.entry import fluency
from audit.metrics.penalties.support.entry import support

SOURCE = "The ferry left Oban in 1999. It carried sheep to the islands."
BROKEN = "The the ferry carried of 70 goats."


@pytest.mark.parametrize("penalty", [fluency, support])
def test_a_sentence_is_marked_where_it_stands_in_each_text(penalty):
    opening = "The ferry left Oban in 1999. "
    cases = [Case(candidate=text, source=(SOURCE,)) for text in (BROKEN, opening + BROKEN)]
    alone, second = ({(s.start, s.end) for s in found.spans} for found in penalty(cases=cases))
    assert alone
    assert second == {(start + len(opening), end + len(opening)) for start, end in alone}


@pytest.mark.parametrize("penalty", [fluency, support])
def test_a_sentence_is_judged_anew_against_another_source(penalty):
    cases = [Case(candidate=BROKEN, source=(source,)) for source in (SOURCE, BROKEN)]
    unbacked, copied = penalty(cases=cases)
    assert unbacked.factor < copied.factor == 1
