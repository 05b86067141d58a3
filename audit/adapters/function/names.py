"""The usual names of a scoring function's parameters, in the singular and the plural."""

from typing import cast

from audit.core.types import Input

_CANDIDATE = """candidate cand prediction pred predicted hypothesis hyp hypo completion response
    output generation generated translation actual_output model_output system_output sys mt y_pred
    solution_str generated_summary candidate_summary predicted_summary"""
_REFERENCE = """reference ref target tgt gold ground_truth truth expected expected_output label
    solution highlight y_true reference_summary gold_summary reference_answer gold_answer"""
NAMES = {
    "candidate": _CANDIDATE.split(),
    "reference": _REFERENCE.split(),
    "prompt": ["prompt", "input", "question", "query"],
    "source": ["source", "src", "document", "doc", "article", "context", "dialogue"],
    # These name the text to score, unless another parameter does; then they name a reference.
    "either": ["summary", "answer"],
    "text": ["text"],
}


def plural_of(name: str) -> str:
    """Return `hypotheses` for `hypothesis`, and `queries` for `query`."""
    if name.endswith("is"):
        return name[:-2] + "es"
    return name[:-1] + "ies" if name.endswith("y") else name + "s"


_FAMILIES = {name: family for family, names in NAMES.items() for name in names}
_SINGULARS = {plural_of(name): name for name in _FAMILIES}


def bare(name: str) -> str:
    """Return `Reference_Texts` as `references`, and `pred_str` as `pred`."""
    name = name.lower()
    if name not in _FAMILIES:
        for suffix in ("_text", "_str", "_texts", "_strs", "_list"):
            if (stem := name.removesuffix(suffix)) != name:
                return plural_of(stem) if suffix[-2:] in ("ts", "rs", "st") else stem
    return name


def stem_of(name: str) -> str:
    """Return `Reference_Texts` as `reference`."""
    return _SINGULARS.get(bare(name), bare(name))


def family_of(name: str) -> str | None:
    """Return the key of `NAMES` under which a name stands, if any."""
    return _FAMILIES.get(stem_of(name))


def is_plural(name: str) -> bool:
    """Whether a name is the plural of a usual one."""
    return bare(name) in _SINGULARS


def input_named(name: str) -> Input | None:
    """Return the input that a name stands for, where another parameter has the text to score."""
    family = family_of(name)
    if family in ("reference", "either"):
        return "references"
    return cast(Input, family) if family in ("prompt", "source") else None
