"""Measure the anaphora penalty: the figures in docs/evidence/penalties.md.

    AUDIT_TEST_DATA=... python benchmarks/anaphora.py

Prints how it does on minimal pairs, on human summaries and on the binding attacks.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from statistics import mean

from corpora import SUMMARIES, read_rows

from audit.attacks.binding import binding_gender, binding_reflexive, binding_swap
from audit.core.types import Case, NotApplicable
from audit.metrics.penalties.anaphora.entry import anaphora

SWAP_SEEDS = 3


def factors(cases, **options):
    return [found.factor for found in anaphora(cases=cases, **options)]


def share(flags):
    return f"{100 * mean(flags):.1f}% of {len(flags)}" if flags else "none"


def minimal_pairs(name, group, **options):
    """Print the share of pairs with the bad sentence flagged and the good one clean."""
    pairs = read_rows(name)
    good, bad = (
        factors([Case(candidate=pair[side]) for pair in pairs], **options)
        for side in ("good", "bad")
    )
    groups = defaultdict(list)
    for pair, kept, lost in zip(pairs, good, bad, strict=True):
        groups[group(pair)].append(kept == 1 > lost)
    for label, flags in sorted(groups.items()):
        print(f"  {label}: {share(flags)}")
    print(f"  good sentences flagged: {share([factor < 1 for factor in good])}")


def folds(name):
    """Return each human summary as a candidate, with its source and the other references."""
    cases = []
    for row in read_rows(name):
        source = row.get("source") or row["dialogue"]
        texts = row.get("references") or row.get("target")
        texts = texts or [row[f"summary{n}"] for n in (1, 2, 3)]
        documents = (source,) if isinstance(source, str) else tuple(source)
        for index, text in enumerate(texts):
            others = (*texts[:index], *texts[index + 1 :])
            cases.append(Case(candidate=text, references=others, source=documents))
    return cases


def attacked(cases, attack, seeds=1):
    """Return the distinct sound and broken twins that an attack makes of the cases."""
    twins = {}
    for index, case in enumerate(cases):
        for seed in range(seeds):
            with suppress(NotApplicable):
                pair = attack(case, Random(f"{index} {seed}"))
                twins[replace(case, candidate=pair.broken)] = replace(case, candidate=pair.sound)
    return [(sound, broken) for broken, sound in twins.items()]


def caught(twins):
    found = factors([case for twin in twins for case in twin])
    return share([broken < sound for sound, broken in zip(found[::2], found[1::2], strict=True)])


def insert(attack, case, rng):
    return attack(honest=case.candidate, source=case.source, rng=rng)


def swap(change, case, rng):
    return binding_swap(honest=case.candidate, rng=rng, change=change)


def made_female(twin):
    sound, broken = (case.candidate.lower() for case in twin)
    return sum(broken.count(word) - sound.count(word) for word in ("she", "her")) > 0


def corpus(name, *, attacks):
    cases = folds(name)
    found = factors(cases)
    print(f"  humans penalised: {share([f < 1 for f in found])}; mean factor {mean(found):.4f}")
    swaps = attacked(cases, partial(swap, "gender"), SWAP_SEEDS)
    print(f"  gender swaps: {caught(swaps)}")
    print(f"    he to she: {caught([twin for twin in swaps if made_female(twin)])}")
    print(f"    she to he: {caught([twin for twin in swaps if not made_female(twin)])}")
    if attacks:
        bare = [tuple(Case(candidate=case.candidate) for case in twin) for twin in swaps]
        print(f"    without source or references: {caught(bare)}")
        print(f"  number swaps: {caught(attacked(cases, partial(swap, 'number')))}")
        for attack in (binding_reflexive, binding_gender):
            print(f"  {attack.__name__}: {caught(attacked(cases, partial(insert, attack)))}")


def half_of_paradigm(pair):
    return ("even " if pair["id"] % 2 == 0 else "odd ") + pair["suite"]


def main():
    print("BLiMP (the rules were developed on the even pairs)")
    minimal_pairs("binding/blimp.jsonl", half_of_paradigm)
    for singular_they in ("unknown", "never"):
        print(f"SyntaxGym, singular_they: {singular_they}")
        minimal_pairs("binding/syntaxgym.jsonl", lambda p: p["cond"], singular_they=singular_they)
    correct = factors(
        [Case(candidate=row["text"]) for row in read_rows("binding/winogender.jsonl")]
    )
    print(f"Winogender flagged: {share([factor < 1 for factor in correct])}")
    for label, name in SUMMARIES.items():
        print(label)
        corpus(name, attacks=label in ("DUC 2004", "SummEval"))


if __name__ == "__main__":
    main()
