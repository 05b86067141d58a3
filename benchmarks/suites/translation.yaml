# Three lexical metrics and a multilingual embedding. Add --data with a system's translations.
name: translation
metrics:
  - bleu
  - chrf
  - ter
  - {use: embedding, model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
systems: false
