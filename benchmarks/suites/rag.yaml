# Entailment against word overlap, as measures of faithfulness. Add --data with passages.
name: rag
metrics:
  - {use: nli, model: cross-encoder/nli-MiniLM2-L6-H768}
  - {use: audit.suites.demo_metrics:word_overlap, name: word-overlap}
attacks: [refusal, off-question, rejected, wrong-span, dilute]
frame: "{answer}"
penalties: []
systems: false
