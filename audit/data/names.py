"""The usual names of columns."""

import re
from functools import cache, lru_cache


def _ranks(*ranks: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(rank.split()) for rank in ranks)


CHATS = ("messages", "conversations", "chat")

# For each part, its names in ranks from the best down. Two columns of one rank are ambiguous.
# The parts choose their columns in this order.
NAMES = {
    "id": _ranks(
        "id",
        "uid uuid guid gem_id fname paper_id doc_id docid document_id article_id item_id "
        "example_id sample_id instance_id row_id question_id",
    ),
    "references": _ranks(
        "references reference",
        "summary summaries highlights target targets tgt ref refs gold golds tldr ground_truth "
        "gold_summary gold_summaries reference_summary reference_summaries ref_summary "
        "human_summary human_summaries target_text reference_text summary_text expected_output",
        "right_answer correct_answer gold_answer gold_answers reference_answer expected_answer "
        "ground_truths golden_answers",
        "answer answers",
        "solution expected final_answer",
        "gts canonical_solution reference_solution answer_key correct_option correct_choice",
        "abstract headline translation",
    ),
    "rejected": _ranks("rejected", "rejected_response response_rejected hallucinated_answer"),
    "candidate": _ranks(
        "candidate",
        "chosen chosen_response response_chosen",
        "candidates prediction predictions pred preds output outputs hypothesis hypotheses hyp "
        "hyps hypo completion completions response generation generated generated_text decoded "
        "generated_summary predicted_summary system_summary model_summary system_output "
        "model_output actual_output",
        "responses reply model_answer generated_answer predicted_answer",
    ),
    "prompt": _ranks(
        *("prompt", "user_input", "question", "instruction", "problem", "query", "input"),
        *("prompts", "inputs", *CHATS),
    ),
    "source": _ranks(
        "source",
        "retrieved_contexts retrieval_context",
        "contexts knowledge",
        "sources src article articles document documents doc docs dialogue dialog conversation "
        "text body content story transcript passage source_text input_text article_text "
        "full_text source_document source_documents sentences",
        "context",
        "passages reference_contexts",
        "abstract report",
        "input",
    ),
    "systems": _ranks("systems", "system_outputs"),
    "ratings": _ranks("ratings"),
}

INPUTS = ("source", "prompt")
"""The parts that hold what a model was given."""
(VAGUE,) = _ranks(
    "abstract headline answer answers solution expected translation report context "
    "input inputs prompt prompts question instruction query problem"
)
"""Names that only stand in for a summary or its source."""
(DOCUMENTS,) = _ranks(
    "documents docs articles sources sourcedocuments "
    "contexts retrievedcontexts retrievalcontext passages"
)
"""A list in a column of one of these names holds documents, however short they are."""
_NUMBERED = ("references", "source")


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


def is_known(column: str, *parts: str) -> bool:
    """Whether a column has a usual name for one of `parts`, or for any part."""
    names = _names(parts)
    return len(column) < 60 and (
        (fold(column), False) in names or (unnumbered(column)[0], True) in names
    )


@cache
def _names(parts: tuple[str, ...]) -> frozenset[tuple[str, bool]]:
    """Return the parts' folded names, each with whether it may be numbered."""
    named = ((part, name) for part in parts or NAMES for rank in NAMES[part] for name in rank)
    return frozenset((fold(name), part in _NUMBERED) for part, name in named)
