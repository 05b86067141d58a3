# BLEU, chrF and an estimate with no reference, on 24 model-written English sentences, each with
# two German translations.
name: translation-demo
data: translation-demo.jsonl
metrics:
  - bleu
  - chrf
  - {use: demo_metrics.py:quality_estimate, name: quality-estimate}
