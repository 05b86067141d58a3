# BLEU and chrF on 24 model-written English sentences, each with two German translations.
name: translation-demo
data: translation-demo.jsonl
metrics: [bleu, chrf]
