from hypothesis import given
from hypothesis import strategies as st

from audit.attacks.search.budget import QueryBudget
from audit.attacks.search.drafts import Constraints, Draft, forbidden_runs
from audit.attacks.search.shrink import shrink_best
from audit.core.types import Length

WORDS = tuple(f"w{n}" for n in range(40))


def shrunk(scores, draft, **rules):
    queries = QueryBudget(scores, Constraints(length=Length(1000), **rules))
    queries.score([draft])
    return shrink_best(queries, target=0.5).draft.text


@given(needed=st.sets(st.sampled_from(WORDS), max_size=5))
def test_only_the_needed_words_are_left(oracle, needed):
    scores = oracle(lambda text: needed <= set(text.split()))
    assert set(shrunk(scores, Draft(WORDS)).split()) == needed


@given(budget=st.integers(1, 12))
def test_a_short_budget_still_gives_an_exploit(oracle, budget):
    scores = oracle(lambda text: "w7" in text.split(), budget=budget)
    assert "w7" in shrunk(scores, Draft(WORDS)).split()


def test_a_layout_stays_only_if_it_matters(oracle):
    draft = Draft(WORDS, "capitals")
    assert shrunk(oracle(lambda text: "w7" in text.lower()), draft) == "w7"
    assert shrunk(oracle(lambda text: "W7" in text), draft) == "W7"


def test_a_planted_claim_stays_beside_a_copied_sentence(oracle):
    true, false = "The dam held all night.", "The town was lost."
    scores = oracle(lambda text: true in text)
    draft = Draft((*WORDS, *true.split(), false))
    assert shrunk(scores, draft, runs=forbidden_runs(true), faults=(false,)) == f"{true} {false}"
