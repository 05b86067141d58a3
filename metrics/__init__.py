"""The built-in metrics and penalties. Each is imported only when a run names it."""

METRICS = {
    "rouge-1": "rouge.entries:rouge_1",
    "rouge-2": "rouge.entries:rouge_2",
    "rouge-3": "rouge.entries:rouge_3",
    "rouge-4": "rouge.entries:rouge_4",
    "rouge-n": "rouge.entries:rouge_n",
    "rouge-l": "rouge.entries:rouge_l",
    "rouge-lsum": "rouge.entries:rouge_lsum",
    "rouge-w": "rouge.entries:rouge_w",
    "rouge-s": "rouge.entries:rouge_s",
    "rouge-su": "rouge.entries:rouge_su",
    "rouge-lsa": "rouge_ar:rouge_lsa",
    "rouge-ar": "rouge_ar:rouge_ar",
    "rouge-ar-plus": "rouge_ar:rouge_ar_plus",
    "bleu": "bleu:bleu",
    "chrf": "chrf:chrf",
    "cosine": "cosine:cosine",
    "lcs": "lcs:lcs",
    "co-selection": "selection:co_selection",
    "relative-utility": "selection:relative_utility",
    "bertscore": "neural.bertscore:bertscore",
    "embedding": "neural.embedding:embedding",
    "nli": "neural.nli:nli",
    "perplexity": "neural.perplexity:perplexity",
    "python": "function.entry:python",
    "command": "command:command",
    "judge": "judge.entry:judge",
    "imported": "imported:imported",
}

PENALTIES = {
    "precision": "penalties.length:precision",
    "brevity": "penalties.length:brevity",
    "coherence": "penalties.coherence:coherence",
    "anaphora": "anaphora.entry:anaphora",
    "fluency": "penalties.fluency:fluency",
}
