import pytest

from audit.reports.ranking import ranking, trust

VERDICTS = {
    "I": "inflated",
    ".": "resisted",
    "?": "inconclusive",
    "-": "not-applicable",
    "E": "error",
}


def ranked(make, rows, **fields):
    """Rank metrics a, b and so on, given a row of verdicts for each."""
    cells = [
        make.cell(name, f"attack-{n}", verdict=VERDICTS[sign], **fields.get(name, {}))
        for name, row in zip("abcd", rows.split(), strict=False)
        for n, sign in enumerate(row)
    ]
    return ranking(make.result(cells))


@pytest.mark.parametrize(
    ("rows", "places", "words"),
    [
        ("II. I..", "b1 a2", "b holds up best: 1 of 3 attacks inflated it."),
        ("I?.. III.", "a1 b2", "a holds up best: 1 of 4 attacks inflated it, and 1 more may."),
        ("I?. II.", "a1 b2", "the data cannot tell a from b. As for a, 1 of 3"),
        ("I.. .I.", "a1 b1", "No metric clearly leads"),
        ("--. II.", "a1 b2", "No metric clearly leads"),
        ("EE. II.", "b1 aNone", "b: 2 of 3 attacks inflated it."),
        ("??? I..", "b1 aNone", "b: 1 of 3"),
        ("???", "aNone", "No metric has enough verdicts"),
        ("..?", "a1", "a: none of 3 attacks inflated it, but 1 may."),
    ],
)
def test_the_order_and_how_firm_it_is(make, rows, places, words):
    found = ranked(make, rows)
    assert " ".join(f"{own.metric.name}{own.place}" for own in found) == places
    assert words in trust(found)


@pytest.mark.parametrize(
    ("values", "level"),
    [([0.7, 0.8, 0.9, 1.0] * 5, []), ([1.1, 1.0, 0.9, 0.7] * 5, ["b"])],
)
def test_item_values_settle_which_of_two_inconclusive_cells_is_worse(make, values, level):
    own = {"item_values": values, "items_needed": 90}
    other = {"item_values": [0.8, 0.9, 1.0, 1.1] * 5, "items_needed": 90}
    assert ranked(make, "?. ?I", a=own, b=other)[0].level_with == level
