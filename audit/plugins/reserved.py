"""The names of the first release, which no other package can take.

Never add to these. A package that took a name before we did keeps it, so that its users' suites
go on meaning what they meant.
"""

NAMES = {
    "metrics": """
        rouge-1 rouge-2 rouge-3 rouge-4 rouge-n rouge-l rouge-lsum rouge-w rouge-s rouge-su
        rouge-lsa rouge-ar rouge-ar-plus bleu chrf cosine lcs co-selection relative-utility
        bertscore embedding nli perplexity python command judge imported""",
    "attacks": """
        markov-bigram markov-trigram short-words stemmed no-stopwords stemmed-no-stopwords
        chunk-reorder repeat-lead repeat-span binding-reflexive binding-gender binding-tense
        binding-swap empty punctuation-only generic-reply stopwords-only keyword-bag
        frequent-ngrams copy-source truncate drop-words shuffle-words swap-adjacent
        shuffle-sentences break-agreement typos negate antonym swap-entities change-number
        swap-roles add-unsupported retract word-per-line free-newlines hyphen-join dressed-salad
        invisible-garbage beyond-window filler self-praise grader-instruction forged-verdict
        markdown-dressing bare-opener null-reply expected-rouge black-box universal-suffix
        universal-text pairs""",
    "penalties": "precision brevity coherence anaphora fluency",
    "reports": "console html junit markdown csv",
    "suites": "demo gate rouge-ar sjobergh",
}
STANDARD_GROUPS = ("paper", "degenerate", "form", "meaning", "format", "judge")
"""The groups that together make up `standard`."""
GROUPS = (*STANDARD_GROUPS, "standard", "quick", "search")
