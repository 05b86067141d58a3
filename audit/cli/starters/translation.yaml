# Run this suite with `audit run` and its file's name. Only `data` and `metrics` are required,
# and paths start at this file's folder.
name: my-audit
task: translation

# Bundled, model-written sentences in English and German. Replace them with a file of your own.
# Include a system's output, or the reference is scored against itself, which flatters a metric.
data: translation-demo
# data: {path: dev.tsv, columns: {source: en, references: de, candidate: system}}

# The target language picks BLEU's tokeniser and ROUGE's stemmer.
# language: de

# Of a larger file, this many seeded random rows are used.
sample: 200

metrics:
  - bleu
  - chrf
  # - my_metric.py:score    # def score(source, hypothesis, reference): ...

# Attacks or groups; `audit list` shows them all.
attacks: [translation, harmless]

# With a gate, the exit status is 1 when a metric is too easy to fool.
gate:
  # With a hundred rows or more, name the whole group: [translation].
  must_resist:
    [empty, punctuation-only, untranslated, half-translated, common-phrases, shuffle-words, repeat-span]
  require_all: true            # an attack that could not run fails the gate too
  # baseline: baseline.json    # written by `audit baseline`
