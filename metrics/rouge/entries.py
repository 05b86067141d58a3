"""ROUGE's variants as suite entries."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from inspect import Parameter, Signature
from typing import Annotated, Any

from annotated_types import Ge, Le

from audit.core.types import Case, Context, Failure, Length, Metric
from audit.metrics.comparison import Multi, ScorePart
from audit.metrics.languages import TermReader, is_foreign, language_of
from audit.metrics.rouge.options import (
    MAX_N,
    MAX_WEIGHT,
    Flavour,
    RougeOptions,
    Sentences,
    TokenOptions,
    check_choice,
    settle_variant,
)
from audit.metrics.rouge.reviews import dropped_letters, unsplit_sentences
from audit.plugins import metric_factory

_COLUMNS = ("recall", "precision", "f")


def _option(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


_COMMON_OPTIONS = (
    _option("context", Context | None, None),
    _option("score", ScorePart, "f"),
    _option("stem", bool, False),
    _option("stopwords", bool, False),
    _option("bytes", Annotated[int, Ge(1)] | None, None),
    _option("words", Annotated[int, Ge(1)] | None, None),
    _option("multi", Multi | None, None),
    _option("alpha", Annotated[float, Ge(0), Le(1)], 0.5),
    _option("sentences", Sentences, "lines"),
    _option("flavour", Flavour, "perl"),
)
_N = _option("n", Annotated[int, Ge(1), Le(MAX_N)])
_SKIP = _option("skip", int, 4)
_WEIGHT = _option("weight", Annotated[float, Ge(1), Le(MAX_WEIGHT)], 1.2)


def _entry(variant: str, description: str, *own_options: Parameter) -> Callable[..., Metric]:
    """Declare a variant, whose signature has its own options and then the common ones."""
    signature = Signature([*own_options, *_COMMON_OPTIONS])

    def entry(**options: Any) -> Metric:
        bound = signature.bind(**options)
        bound.apply_defaults()
        return _metric(variant, bound.arguments)

    vars(entry)["__signature__"] = signature
    entry.__name__ = entry.__qualname__ = f"rouge_{variant}"
    entry.__doc__ = description
    return metric_factory(version=1)(entry)


def _metric(variant: str, given: dict[str, Any]) -> Metric:
    language = language_of(given.pop("context"))
    terms = TermReader(language=language, stem=given["stem"], stopwords=given["stopwords"])
    stemmer = terms.stemmer if is_foreign(language) else None
    if is_foreign(language):
        given |= {"stem": bool(stemmer), "stopwords": False}
    details = given | ({"stemmer": stemmer} if stemmer else {})
    given["snowball"] = stemmer
    score = given.pop("score")
    check_choice("score", score, _COLUMNS)
    reading = TokenOptions(**{field.name: given.pop(field.name) for field in fields(TokenOptions)})
    name = settle_variant(given.pop("n", variant), reading.flavour)
    options = RougeOptions(reading=reading, **given)

    def score_all(cases: Sequence[Case]) -> list[float | Failure]:
        from audit.metrics.rouge.shared import score_cases

        return score_cases(cases, variant=name, column=_COLUMNS.index(score), options=options)

    def review(texts: Sequence[str]) -> list[str]:
        warnings = dropped_letters(texts, reading.flavour) + terms.review(texts, metric="ROUGE")
        # In every flavour but rouge-score, `settle_variant` has turned "lsum" into "l".
        if name == "lsum" and reading.sentences == "lines":
            warnings += unsplit_sentences(texts)
        return warnings

    details["multi"] = "best" if options.takes_best else "average"
    if score != "f":
        del details["alpha"]
    limit = Length(reading.words, "words") if reading.words else None
    # With an alpha of 0, F is recall.
    sees_length = score == "precision" or (score == "f" and options.alpha > 0)
    return Metric(
        score=score_all,
        worst=0.0,
        best=1.0,
        includes=frozenset({"precision", "brevity"} if sees_length else ()),
        limit=Length(reading.bytes) if reading.bytes else limit,
        details=details,
        review=review,
    )


rouge_1 = _entry("1", "Words shared with the references.")
rouge_2 = _entry("2", "Pairs of adjacent words shared with the references.")
rouge_3 = _entry("3", "Runs of three words shared with the references.")
rouge_4 = _entry("4", "Runs of four words shared with the references.")
rouge_n = _entry("n", "Runs of `n` words shared with the references.", _N)
rouge_l = _entry("l", "Longest common subsequences with the references.")
rouge_lsum = _entry("lsum", "ROUGE-L line by line, in every flavour.")
rouge_w = _entry("w", "ROUGE-L that rewards consecutive matches.", _WEIGHT)
rouge_s = _entry(
    "s", "Ordered word pairs, up to `skip` words apart, shared with the references.", _SKIP
)
rouge_su = _entry("su", "ROUGE-S that also counts single words.", _SKIP)
