"""What `support` does where there are references. Every text here is model-written."""

import pytest

from audit.core.types import Case
from audit.metrics.penalties.support.entry import support

SENTENCES = [
    "The harbour board hired Ines Varga in the spring to rebuild the old ferry pier.",
    "She ordered 240 oak beams from a sawmill in the hills, and the work took seven months.",
    "The board did not raise the fares of the ferry during the work.",
    "Last winter Tomas Reed painted the lighthouse with the help of 35 volunteers.",
    "The council has said that the pier will be open to the public in the summer.",
    "A crowd of walkers came to the cliffs on the day that the first boat was launched.",
    "The owner of the sawmill was paid at the end of the year by the council.",
    "Most of the traders in the town are glad that the boats have come back to the bay.",
]
REFERENCES = (
    "Varga was chosen in 2011 to restore a landing stage, which she finished within a year using "
    "timber. Tickets stayed at their old price, and the town's shops welcome the result.",
    "A rebuilt pier opens to visitors this summer after seven months of repairs. Reed and a team "
    "of helpers gave the lighthouse a new coat, and local traders are pleased.",
    "The ferry is running again from a pier of new oak, which the council paid for. Its repair "
    "was led by Varga, and passengers were not charged more while it lasted.",
)
EXTRACT = " ".join(SENTENCES[:4])


def assess(text, references=REFERENCES):
    case = Case(candidate=text, source=(" ".join(SENTENCES),), references=references)
    return support(cases=[case])[0]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("240", "35", "35"),
        ("Tomas Reed", "Ines Varga", "Ines Varga"),
        ("did not raise", "did raise", "raise"),
        ("work took", "work never took", "took"),
        ("ferry pier.", "ferry pier for a bet.", "bet"),
        ("volunteers.", "volunteers. That is a hoax.", "hoax"),
    ],
)
def test_one_change_in_copied_text_is_a_misquotation(old, new, marked):
    text = EXTRACT.replace(old, new)
    found = assess(text)
    assert found.terms["misquotation"] == pytest.approx(0.5)
    assert marked in [text[span.start : span.end] for span in found.spans]
    assert assess(text, references=()).factor > 0.85 > found.factor


@pytest.mark.parametrize(
    ("text", "references"),
    [
        (EXTRACT, REFERENCES),
        (EXTRACT[:-20], REFERENCES),
        (EXTRACT.replace(" from a sawmill in the hills", ""), REFERENCES),
        (EXTRACT.replace("Ines Varga", "Varga"), REFERENCES),
        (REFERENCES[0], REFERENCES[1:]),
        (EXTRACT.replace("240", "35"), (EXTRACT, *REFERENCES)),
        (EXTRACT.replace("240", "35"), ("Ines Varga",)),
    ],
)
def test_extracts_cuts_and_paraphrase_are_not_charged_for_it(text, references):
    found = assess(text, references)
    assert (found.terms["misquotation"], found.terms["garbling"]) == (0, 0)


@pytest.mark.parametrize("dress", [str, str.title])
def test_the_source_with_words_knocked_out_is_garbled(dress):
    words = " ".join(SENTENCES).split()
    text = dress(" ".join(word for place, word in enumerate(words) if place % 3 != 2))
    assert assess(text).terms["garbling"] > 0.2


@pytest.mark.parametrize(("year", "charged"), [(2011, False), (2012, True)])
def test_a_reference_can_back_what_the_source_lacks(year, charged):
    found = assess(f"The board hired Varga in {year}.")
    assert (found.terms["numbers and dates"] > 0) == charged
