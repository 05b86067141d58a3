"""Fit the weights behind `expected-rouge`, and write them into the package.

    AUDIT_TEST_DATA=... python benchmarks/fit_expected_rouge.py

It maximises the Poisson likelihood of the references' n-gram counts on the even-numbered items of
SummEval, SQuALITY, SciTLDR and the demo corpus. It never reads DUC 2004 or DialogSum. It needs
torch, from the `neural` extra.
"""

import dataclasses
import json
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import torch
from expected_rouge import FITTED, load

from audit.attacks.search import counts as model
from audit.attacks.search.features import source_features
from audit.attacks.search.source import tokens
from audit.text.language import function_words

COMMON = 200
KINDS = 32
RIDGE = 2e-5


@dataclasses.dataclass
class Example:
    evidence: object
    corpus: str
    weight: float
    words: dict
    bigrams: dict


def examples(corpora):
    """Return the training items, weighted so that each corpus counts the same."""
    found = []
    for name in corpora:
        items = load(name)[::2]
        for item in items:
            read = [tokens(reference.lower()) for reference in item.references]
            size = sum(map(len, read))
            words = Counter(token for reference in read for token in reference)
            bigrams = Counter(pair for reference in read for pair in pairwise(reference))
            shares = [{gram: n / size for gram, n in c.items()} for c in (words, bigrams)]
            weight = 1 / len(items) / len(corpora)
            found.append(Example(source_features(item.source), name, weight, *shares))
    return [example for example in found if example.evidence.english]


def common_words(data):
    """Return the commonest words of references, among those that are no one corpus's topic."""
    shares, items = defaultdict(Counter), Counter()
    for example in data:
        for word, value in example.words.items():
            shares[word][example.corpus] += example.weight * value
            items[word] += 1
    general = [
        word
        for word, share in sorted(shares.items(), key=lambda entry: -entry[1].total())
        if items[word] >= 12
        and (word in function_words() or max(share.values()) < 0.6 * share.total())
    ]
    return general[:COMMON]


def minimise(loss, start):
    values = [torch.tensor(value, dtype=torch.float64, requires_grad=True) for value in start]
    optimiser = torch.optim.LBFGS(
        values, max_iter=200, tolerance_change=1e-10, line_search_fn="strong_wolfe"
    )

    def step():
        optimiser.zero_grad()
        total = 100 * loss(*values)
        total.backward()
        return total

    optimiser.step(step)
    return [value.detach().numpy().round(2) for value in values]


def stack(rows):
    return [torch.tensor(np.concatenate(column)) for column in zip(*rows, strict=True)]


def poisson(expected, seen, weight):
    return (weight * (expected - seen * torch.log(expected + 1e-12))).sum()


def apart(weights):
    """Return how far the weights for reports and for talk differ."""
    return ((weights[..., 0] - weights[..., 1]) ** 2).sum()


def fit_words(data, common):
    rows = []
    for n, example in enumerate(data):
        evidence = example.evidence
        words, places = model.with_common(evidence, common)
        own = np.full(len(words), len(common))
        own[places] = np.arange(len(common))
        held = np.arange(len(words)) < len(evidence.words)
        features = np.pad(evidence.word_features, ((0, (~held).sum()), (0, 0)))
        seen = [example.words.get(word, 0.0) for word in words]
        constant = (n, example.weight, model.blend(evidence))
        rows.append((features, own, held, seen, *([value] * len(words) for value in constant)))
    features, own, held, seen, item, weight, mix = stack(rows)

    def loss(word, copied, preference, background):
        scores = (features @ word * mix).sum(1) + torch.cat([preference, torch.zeros(1)])[own]
        drawn = torch.exp(scores) * held
        drawn = drawn / torch.zeros(len(data), dtype=drawn.dtype).index_add(0, item, drawn)[item]
        rest = (torch.cat([background, torch.zeros(1, 2)])[own] * mix).sum(1)
        expected = drawn * torch.exp(mix @ copied) + torch.exp(rest) * (own < len(common))
        size = 10 * (preference**2).sum() + 0.05 * ((background + 8) ** 2).sum()
        return poisson(expected, seen, weight) + RIDGE * (
            size + 10 * apart(word) + 0.2 * apart(background)
        )

    start = [np.zeros((features.shape[1], 2)), [-0.5, -0.5], np.zeros(len(common))]
    return minimise(loss, [*start, np.full((len(common), 2), -8.0)])


def fit_bigrams(data, weights):
    rows = []
    for example in data:
        evidence = example.evidence
        words, shares = model.word_shares(evidence, weights)
        top, kinds = model.likeliest(words, shares, evidence, weights)
        kind = dict(zip(top.tolist(), kinds, strict=True))
        joined = [(a, b) for a in kind for b in kind if a != b]
        pairs = list(dict.fromkeys([*map(tuple, evidence.pairs.tolist()), *joined]))
        held = np.arange(len(pairs)) < len(evidence.pairs)
        features = model.pair_features(evidence, shares)
        chance = [shares[a] * shares[b] * (a != b and a in kind and b in kind) for a, b in pairs]
        cell = [kind.get(a, 0) * KINDS + kind.get(b, 0) for a, b in pairs]
        seen = [example.bigrams.get((words[a], words[b]), 0.0) for a, b in pairs]
        mix = [model.blend(evidence)] * len(features)
        rows.append((features, mix, held, chance, cell, seen, [example.weight] * len(pairs)))
    features, mix, held, chance, cell, seen, weight = stack(rows)
    places = held.nonzero()[:, 0]

    def loss(pair, joining):
        drawn = torch.exp((features @ pair * mix).sum(1) - 7)
        expected = (chance * torch.exp(joining).flatten()[cell]).index_add(0, places, drawn)
        size = ((joining + 1) ** 2).sum()
        return poisson(expected, seen, weight) + RIDGE * (0.2 * size + 10 * apart(pair))

    pair, joining = minimise(loss, [np.zeros((features.shape[1], 2)), weights.joining])
    pair[0] -= 7
    return pair.round(2), joining.round(1)


def fit(corpora=FITTED):
    data = examples(corpora)
    common = common_words(data)
    word, copied, preference, background = fit_words(data, common)
    weights = model.CountWeights(
        common=common,
        word=word,
        copied=copied,
        preference=preference,
        background=background,
        pair=np.zeros(0),
        joining=np.full((KINDS, KINDS), -1.0),
    )
    pair, joining = fit_bigrams(data, weights)
    return dataclasses.replace(weights, pair=pair, joining=joining)


if __name__ == "__main__":
    lines = [
        f'"{name}": {json.dumps(np.asarray(value).tolist())}' for name, value in vars(fit()).items()
    ]
    model.WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
