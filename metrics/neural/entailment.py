"""Testing a claim against a source with an inference model, for `nli` and `support`.

Such models are trained on single sentences, and miss even an exact copy in a long premise. So
each claim is tested against the few sentences of the source that share the most with it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from audit.core.errors import AuditError
from audit.core.helpers.cache import memoized
from audit.core.types import Documents
from audit.metrics.neural.common import CACHE_BYTES, encodable, probabilities
from audit.text.pretrained import Checkpoint
from audit.text.sentences import sentences
from audit.text.tokens import has_words, words

# Words are compared by their first letters, so that "flooded" finds "flooding" in any language.
_PREFIX = 5
_JOINED = 3
_PREMISES_A_CALL = 8
# An endless sentence, as in a transcript without punctuation, gives premises of this size.
_PASSAGE = re.compile(r"\S.{0,599}(?!\S)|\S{1,600}", re.DOTALL)


class Premises:
    """A source's distinct sentences, found by the words that they have."""

    def __init__(self, documents: Documents) -> None:
        # The documents are sorted so that their order cannot change a score.
        every = (text for document in sorted(documents) for text in sentences(document))
        passages = (passage for text in every for passage in _PASSAGE.findall(text))
        self._texts = list(dict.fromkeys(filter(has_words, passages)))
        self._wordings = {tuple(text.split()) for text in self._texts}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for n, text in enumerate(self._texts):
            for term in _terms(text):
                self._holders[term].append(n)

    def __contains__(self, claim: str) -> bool:
        return tuple(claim.split()) in self._wordings

    def closest(self, claim: str, count: int | None) -> list[str]:
        """Return the `count` sentences that share the most with a claim, or all if it is None.

        One more premise joins the closest few, since a claim may combine several sentences.
        """
        shared = self._shared(_terms(claim))
        ranked = sorted(range(len(self._texts)), key=lambda n: self._rank(n, shared))
        few = ranked[: _JOINED * len(sentences(claim))]
        return [self._texts[n] for n in ranked[:count]] + [self._joined(few)] * (len(few) > 1)

    def covering(self, claim: str) -> str:
        """Return up to three sentences, each picked for the claim's words that are still wanted."""
        wanted, picked = _terms(claim), list[int]()
        while len(picked) < _JOINED and (shared := self._shared(wanted)):
            picked.append(min(shared, key=lambda n: self._rank(n, shared)))
            wanted -= _terms(self._texts[picked[-1]])
        return self._joined(picked) or " ".join(self._texts[:_JOINED])

    def _shared(self, wanted: frozenset[str]) -> dict[int, float]:
        """Return the weight of these terms in each sentence that has any. Rare ones weigh more."""
        weights = defaultdict(list)
        for term in wanted & self._holders.keys():
            weight = math.log(1 + len(self._texts) / len(self._holders[term]))
            for n in self._holders[term]:
                weights[n].append(weight)
        return {n: math.fsum(found) for n, found in weights.items()}

    def _rank(self, n: int, shared: dict[int, float]) -> tuple[float, int, int]:
        return -shared.get(n, 0.0), len(self._texts[n]), n

    def _joined(self, picked: Iterable[int]) -> str:
        return " ".join(self._texts[n] for n in sorted(picked))


def _terms(text: str) -> frozenset[str]:
    return frozenset(word[:_PREFIX] for word in words(text))


class EntailmentModel:
    """A classifier that reads texts of any length, in windows."""

    def __init__(self, checkpoint: Checkpoint, device: str | None) -> None:
        from transformers import AutoModelForSequenceClassification

        self._network = checkpoint.load(AutoModelForSequenceClassification, device)
        # A text's own `</s>` must stay text, or it could end the premise.
        self._tokenizer = checkpoint.tokenizer(split_special_tokens=True)
        if not self._tokenizer.is_fast:
            raise AuditError(f"the model '{checkpoint.name}' needs a tokenizer.json.")
        self._window = checkpoint.window()
        # A damaged text shares most of its sentences with its sound twin.
        self.judge = memoized(
            self._judge,
            size=lambda texts, _: sum(map(len, texts)) + 300,
            capacity=CACHE_BYTES // 2,
        )

    def pieces(self, claim: str) -> list[str]:
        """Cut a claim into pieces that leave half of the window to the premise."""
        spans = self._tokenizer(
            encodable(claim), add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )["offset_mapping"]
        count = math.ceil(len(spans) / (self._window // 2))
        cuts = [spans[len(spans) * n // count][0] for n in range(1, count)]
        return [claim[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(claim)], strict=True)]

    def _judge(self, texts: tuple[str, ...]) -> list[float]:
        """Return each label's highest probability, where the first text is the others' claim."""
        import torch

        # The calls depend on these texts alone, so padding cannot make a score depend on its batch.
        claim, *premises = map(encodable, texts)
        premises.sort(key=len)
        found = []
        size = _PREMISES_A_CALL if self._tokenizer.pad_token else 1
        while premises:
            # Padding costs as much as text, so only premises of similar length share a call.
            alike = [p for p in premises[:size] if len(p) <= 2 * len(premises[0]) + len(claim)]
            premises = premises[len(alike) :]
            windows = self._tokenizer(
                alike,
                [claim] * len(alike),
                truncation="only_first",
                max_length=self._window,
                stride=self._window // 8,
                return_overflowing_tokens=True,
                padding=size > 1,
            )
            names = [name for name in self._tokenizer.model_input_names if name in windows]
            for start in range(0, len(windows["input_ids"]), size):
                rows = {name: windows[name][start : start + size] for name in names}
                inputs = {k: torch.tensor(v, device=self._network.device) for k, v in rows.items()}
                with torch.inference_mode():
                    logits = self._network(**inputs).logits
                found.append(probabilities(logits))
        return list(torch.cat(found).amax(dim=0).tolist())


premises_of = lru_cache(maxsize=16)(Premises)
entailment_model = lru_cache(maxsize=4)(EntailmentModel)
