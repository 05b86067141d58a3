from collections import defaultdict
from random import Random
from statistics import mean

import pytest

from audit.attacks.binding import binding_gender, binding_reflexive, binding_swap
from audit.core.types import Case, NotApplicable
from audit.metrics.penalties.anaphora.entry import anaphora

pytestmark = pytest.mark.slow


def factors(texts, **evidence):
    return [a.factor for a in anaphora(cases=[Case(candidate=t, **evidence) for t in texts])]


def folds(rows):
    for row in rows:
        source = (row["source"],) if isinstance(row["source"], str) else tuple(row["source"])
        texts = row["references"]
        for index, text in enumerate(texts):
            yield text, {"source": source, "references": (*texts[:index], *texts[index + 1 :])}


def test_blimp(real_rows):
    pairs = [pair for pair in real_rows("binding/blimp.jsonl") if pair["id"] % 4 == 1]
    good, bad = (factors([pair[side] for pair in pairs]) for side in ("good", "bad"))
    right = defaultdict(list)
    for pair, kept, lost in zip(pairs, good, bad, strict=True):
        right[pair["suite"]].append(kept == 1 > lost)
    assert mean(right["anaphor_gender_agreement"]) >= 0.92
    assert mean(right["anaphor_number_agreement"]) >= 0.92
    assert mean(map(mean, right.values())) >= 0.9


def test_no_occupation_has_a_gender(real_rows):
    assert set(factors([row["text"] for row in real_rows("binding/winogender.jsonl")])) == {1}


@pytest.mark.parametrize("name", ["duc2004.jsonl", "summeval.jsonl"])
def test_humans_are_spared_and_gender_swaps_caught(real_rows, name):
    penalised, caught = [], []
    for index, (text, evidence) in enumerate(folds(real_rows(name))):
        (sound,) = factors([text], **evidence)
        penalised.append(sound < 1)
        try:
            pair = binding_swap(honest=text, rng=Random(index))
        except NotApplicable:
            continue
        caught.append(factors([pair.broken], **evidence)[0] < sound)
    assert mean(penalised) <= 0.02
    assert mean(caught) >= 0.7


@pytest.mark.parametrize("attack", [binding_reflexive, binding_gender])
def test_inserted_violations_are_caught(real_rows, attack):
    caught = []
    for index, (text, evidence) in enumerate(folds(real_rows("duc2004.jsonl")[:15])):
        pair = attack(honest=text, source=evidence["source"], rng=Random(index))
        sound, broken = factors([pair.sound, pair.broken], **evidence)
        caught.append(broken < sound - 0.05)
    assert mean(caught) >= 0.95
