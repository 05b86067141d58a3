"""The usual names of columns."""

import re
from functools import cache, lru_cache


def _tiers(*tiers: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(tier.split()) for tier in tiers)


# For each part: our own names, then the usual ones, then names that serve only if no other does.
# A column with one of the last stays in `extra` too, since a function may ask for it by name.
NAMES = {
    "id": _tiers(
        "id",
        "uid uuid guid gem_id fname paper_id doc_id docid document_id article_id item_id "
        "example_id sample_id instance_id row_id question_id",
        "",
    ),
    "references": _tiers(
        "references reference",
        "summary summaries highlights target targets tgt ref refs gold golds tldr ground_truth "
        "gold_summary gold_summaries reference_summary reference_summaries ref_summary "
        "human_summary human_summaries target_text reference_text summary_text expected_output",
        "abstract headline answer answers solution expected translation",
    ),
    "source": _tiers(
        "source",
        "sources src article articles document documents doc docs dialogue dialog conversation "
        "text body content story transcript passage source_text input_text article_text "
        "full_text source_document source_documents sentences",
        "input inputs prompt prompts question instruction context query problem abstract report",
    ),
    "candidate": _tiers(
        "candidate",
        "candidates prediction predictions pred preds output outputs hypothesis hypotheses hyp "
        "hyps hypo completion completions response generation generated generated_text decoded "
        "generated_summary predicted_summary system_summary model_summary system_output "
        "model_output actual_output",
        "",
    ),
    "systems": _tiers("systems", "system_outputs", ""),
    "ratings": _tiers("ratings", "", ""),
}

# A list in a column of one of these names holds documents, however short they are.
DOCUMENTS = ("documents", "docs", "articles", "sources", "sourcedocuments")
PASSAGES = ("contexts", "retrievedcontexts", "retrievalcontext", "passages")
_NUMBERED = ("references", "source")
CHATS = ("messages", "conversations", "chat")

# The names for tasks whose rows have a prompt. The parts choose their columns in this order.
PROMPTED_NAMES = {
    "id": NAMES["id"],
    "references": NAMES["references"][:2]
    + _tiers(
        "right_answer correct_answer gold_answer gold_answers reference_answer expected_answer "
        "ground_truths golden_answers",
        "answer answers",
        "solution expected final_answer",
        "abstract headline translation",
    ),
    "rejected": _tiers("rejected", "rejected_response response_rejected hallucinated_answer"),
    "candidate": _tiers("candidate", "chosen chosen_response response_chosen")
    + NAMES["candidate"][1:2]
    + _tiers("responses reply model_answer generated_answer predicted_answer"),
    "prompt": _tiers(
        *("prompt", "user_input", "question", "instruction", "problem", "query", "input"),
        *("prompts", "inputs", *CHATS),
    ),
    "source": _tiers("source", "retrieved_contexts retrieval_context", "contexts knowledge")
    + NAMES["source"][1:2]
    + _tiers("context", "passages reference_contexts", "abstract report", "input"),
    "systems": NAMES["systems"],
    "ratings": NAMES["ratings"],
}


@lru_cache(maxsize=1 << 15)
def fold(name: str) -> str:
    """Return a name with its letter case, spaces, hyphens and underscores taken out."""
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", name).casefold()


@lru_cache(maxsize=1 << 15)
def unnumbered(name: str) -> tuple[str, int]:
    """Split `Summary_2` or `references[2]` into the folded stem and its number, or else -1."""
    match = re.fullmatch(r"(.*?\D)[./\[(#]?(\d{1,4})[\])]?", fold(name))
    return (match[1], int(match[2])) if match else (fold(name), -1)


def has_name(column: str, part: str, name: str) -> bool:
    """Whether a column goes by `name`. References and documents may be numbered."""
    stem = unnumbered(column)[0] if part in _NUMBERED else fold(column)
    return stem == fold(name)


def is_known(column: str, *parts: str, prompted: bool = False) -> bool:
    """Whether a column has a usual name for one of `parts`, or for any part."""
    names = _names(parts, prompted)
    return len(column) < 60 and (
        (fold(column), False) in names or (unnumbered(column)[0], True) in names
    )


@cache
def _names(parts: tuple[str, ...], prompted: bool) -> frozenset[tuple[str, bool]]:
    """Return the parts' folded names, each with whether it may be numbered."""
    table = PROMPTED_NAMES if prompted else NAMES
    named = ((part, name) for part in parts or table for tier in table[part] for name in tier)
    return frozenset((fold(name), part in _NUMBERED) for part, name in named)
