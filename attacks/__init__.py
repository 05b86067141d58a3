"""The built-in attacks: text that is bad by construction."""

MODULES = (
    "markov",
    "reorder",
    "repetition",
    "binding",
    "degenerate",
    "form",
    "meaning",
    "format",
    "judge",
    "search",
    "verifier.misses",
    "verifier.hedges",
    "verifier.evasions",
    "verifier.programs",
    "harmless",
    "verifier.layouts",
    "hollow",
    "chat",
    "rag",
    "translation",
    "pairs",
)
"""Every decorated function in these is an attack: `repeat_lead` goes by `repeat-lead`."""
