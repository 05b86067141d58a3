"""ParaEval's tiers. Each matches only words that the tiers before it left free."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from audit.metrics.paraeval.tables import ParaphraseTable, Phrase
from audit.text.sentences import sentences
from audit.text.tokens import words

Link = tuple[Phrase, Phrase]
"""A phrase of the reference, and one of the candidate that may match it."""


@dataclass(frozen=True, eq=False)
class TextPhrases:
    """A text's words, and those of its phrases that the table holds."""

    length: int
    places: dict[Phrase, list[range]]
    """Where each of them stands, counted in words."""
    sets: dict[int, list[Phrase]]
    """Which of them each of the table's sets holds."""


def phrases_of(text: str, *, table: ParaphraseTable) -> TextPhrases:
    """Look up every run of words within a sentence."""
    places: dict[Phrase, list[range]] = {}
    sets = defaultdict(list)
    offset = 0
    for sentence in map(words, sentences(text)):
        for start in range(len(sentence)):
            for end in range(start + 1, min(start + table.longest, len(sentence)) + 1):
                phrase = tuple(sentence[start:end])
                if phrase not in places:
                    numbers = table.sets_of(phrase)
                    if len(phrase) > 1 and not numbers:
                        continue
                    for number in numbers:
                        sets[number].append(phrase)
                places.setdefault(phrase, []).append(range(offset + start, offset + end))
        offset += len(sentence)
    return TextPhrases(offset, places, dict(sets))


def recall(candidate: TextPhrases, reference: TextPhrases) -> float:
    """Return the share of the reference's words that some tier matches."""
    links = {(phrase, phrase) for phrase in reference.places.keys() & candidate.places.keys()}
    for number in reference.sets.keys() & candidate.sets.keys():
        links.update((r, c) for r in reference.sets[number] for c in candidate.sets[number])
    if not links:
        return 0.0
    # A link's tier follows from how many of its two sides are single words.
    tiers: list[list[Link]] = [[], [], []]
    for link in sorted(links):
        tiers[sum(len(side) == 1 for side in link)].append(link)
    sides = (_Side(reference, set()), _Side(candidate, set()))
    _match_phrases(tiers[0], sides)
    _match_greedily(tiers[1], sides)
    return (len(sides[0].taken) + _most_word_matches(tiers[2], sides)) / reference.length


@dataclass(frozen=True)
class _Side:
    """The reference or the candidate, and the places of its words that are already matched."""

    text: TextPhrases
    taken: set[int]

    def free(self, phrase: Phrase) -> list[range]:
        return [place for place in self.text.places[phrase] if self.taken.isdisjoint(place)]


def _match_phrases(links: list[Link], sides: tuple[_Side, _Side]) -> None:
    """Take the phrases that cover most of the reference, by an integer program.

    It has a variable for how often each link is used, and one for whether each place is taken.
    """
    if not links:
        return
    from scipy.optimize import milp

    places = [
        (side, phrase, place)
        for side in (0, 1)
        for phrase in dict.fromkeys(link[side] for link in links)
        for place in sides[side].text.places[phrase]
    ]
    # A phrase is taken as often as its links are used, and a word is taken at most once.
    balance = [((s, link[s]), n, -1) for n, link in enumerate(links) for s in (0, 1)]
    overlap = []
    for n, (side, phrase, place) in enumerate(places, len(links)):
        balance.append(((side, phrase), n, 1))
        overlap += [((side, word), n, 1) for word in place]
    # Among equal covers, the one with the fewest words in unequal phrases wins.
    word = 1 + sides[0].text.length + sides[1].text.length
    costs = [0 if r == c else len(r) + len(c) for r, c in links]
    costs += [0 if side else -word * len(place) for side, _, place in places]
    solved = milp(
        costs,
        integrality=1,
        constraints=[(_matrix(balance), 0, 0), (_matrix(overlap), 0, 1)],
        options={"mip_rel_gap": 0},
    )
    for (side, _, place), chosen in zip(places, solved.x[len(links) :], strict=True):
        if chosen > 0.5:
            sides[side].taken.update(place)


def _matrix(entries: list[tuple[Any, int, int]]) -> Any:
    """Return a sparse matrix from each entry's row name, column and value."""
    from scipy.sparse import csr_array

    rows: dict[Any, int] = {}
    names, columns, values = zip(*entries, strict=True)
    return csr_array((values, ([rows.setdefault(name, len(rows)) for name in names], columns)))


def _match_greedily(links: list[Link], sides: tuple[_Side, _Side]) -> None:
    """Match a phrase with one word, either way round, the reference's longest phrases first."""
    reference, candidate = sides
    for wanted, offered in sorted(links, key=lambda link: (-len(link[0]), len(link[1]))):
        # The test is lazy, since taking one place may rule out the next.
        offers = filter(candidate.taken.isdisjoint, candidate.free(offered))
        for place in filter(reference.taken.isdisjoint, reference.free(wanted)):
            if (offer := next(offers, None)) is None:
                break
            reference.taken.update(place)
            candidate.taken.update(offer)


def _most_word_matches(links: list[Link], sides: tuple[_Side, _Side]) -> int:
    """Return the most pairs of free words that are synonyms or equal, as a maximum flow."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    source, sink = 0, 1
    nodes: dict[tuple[int, Phrase], int] = {}
    capacities = {(source, sink): 0}
    for link in links:
        for side, word in enumerate(link):
            if (side, word) not in nodes:
                node = nodes[side, word] = 2 + len(nodes)
                capacities[(node, sink) if side else (source, node)] = len(sides[side].free(word))
        capacities[nodes[0, link[0]], nodes[1, link[1]]] = sides[0].text.length
    edges = (list(capacities.values()), tuple(zip(*capacities, strict=True)))
    graph = csr_array(edges, shape=(2 + len(nodes),) * 2, dtype="int32")
    return int(maximum_flow(graph, source, sink).flow_value)
