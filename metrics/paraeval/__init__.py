"""ParaEval: recall that counts paraphrases and synonyms as matches."""
