"""Spares a penalty the texts that it has seen: earlier in this run, or in an earlier run."""

import functools
import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from audit.core.helpers.spans import PackedSpans, pack
from audit.core.types import Assessment, Case
from audit.plugins.text_cache import CALIBRATION, TextCache, digest

Assess = Callable[[Sequence[Case]], list[Assessment]]

# Enough for a batch's texts, which ROUGE-AR and the penalty matrix both ask about.
_REMEMBERED = 3_000
# ROUGE-AR over a costly base is called from several threads, and penalties share caches.
_lock = threading.RLock()
_PASSED = Assessment(1.0)
# A source is long, and every text of its item comes with it.
_source_digest = functools.lru_cache(maxsize=16)(digest)


def keeping(assess: Assess, cache: TextCache, signed: str) -> Assess:
    """Keep findings between runs, on a page for the candidates that share all other inputs.

    The spans come back packed. Only calibration reads the terms, so no other text keeps them.
    """

    def kept(cases: Sequence[Case]) -> list[Assessment]:
        sharing: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for n, case in enumerate(cases):
            if case.origin in cache.origins:
                sharing[case.source, case.references, case.prompt, case.language].append(n)
        found: dict[int, Assessment] = {}
        outdated = []
        for (source, *rest), listed in sharing.items():
            page = cache.read(key := digest(signed, _source_digest(source), rest))
            for n in listed:
                stored = page.get(_name_of(cases[n].candidate))
                if stored and (cases[n].origin != CALIBRATION or stored[2] is not None):
                    found[n] = _restored(*stored)
            if missing := [n for n in listed if n not in found]:
                outdated.append((key, page, missing))
        if new := [n for n in range(len(cases)) if n not in found]:
            found.update(zip(new, assess([cases[n] for n in new]), strict=True))
        for key, page, missing in outdated:
            for n in missing:
                each, name = found[n], _name_of(cases[n].candidate)
                terms = dict(each.terms) if cases[n].origin == CALIBRATION else None
                page[name] = [each.factor, pack(each.spans), terms, each.notes]
                found[n] = _restored(*page[name])
            cache.write(key, page)
        return [found[n] for n in range(len(cases))]

    return kept


@functools.lru_cache(maxsize=_REMEMBERED)
def _name_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _restored(
    factor: float, spans: str, terms: dict[str, float] | None, notes: Sequence[str]
) -> Assessment:
    if factor == 1 and not (terms or notes):
        return _PASSED
    return Assessment(factor, PackedSpans(spans), terms or {}, tuple(notes))


def remembering(assess: Assess) -> Assess:
    """Hold the latest findings in memory."""
    known: dict[Case, Assessment] = {}

    def remembered(cases: Sequence[Case]) -> list[Assessment]:
        with _lock:
            found = list(map(known.get, cases))
            missed = (case for case, each in zip(cases, found, strict=True) if each is None)
            new = list(dict.fromkeys(missed))
            if new and len(known) > _REMEMBERED:
                known.clear()
            fresh = assess(new) if new else []
            known.update(zip(new, fresh, strict=True))
            if len(new) == len(cases):
                return fresh
            return [each or known[case] for case, each in zip(cases, found, strict=True)]

    return remembered
