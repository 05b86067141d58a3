# Run this suite with `audit run` and its file's name. Only `data` and `metrics` are required,
# and paths start at this file's folder.
name: my-audit

# The bundled, model-written corpus. Replace it with a file of your own (JSON Lines, CSV, ...).
data: demo
# data: {path: dev.csv, columns: {source: body, references: [summary_a, summary_b]}}

# Of a larger file, this many seeded random rows are used.
sample: 200

metrics:
  - {use: rouge-1, name: rouge-1-recall, score: recall}
  - rouge-2
  # - my_metric.py:score    # def score(candidate, references): ...

# Attacks or groups; `audit list` shows them all. The default is the group `standard`.
attacks:
  - paper
  - harmless    # rewordings that should cost nothing

# Each penalty is tried on each cell. These are the default; [] turns them off.
# penalties: [precision, brevity, coherence, anaphora, fluency]

# What attacks aim for. The default is the mean reference's length.
# length: {words: 100}

seed: 0

# With a gate, the exit status is 1 when a metric is too easy to fool.
# gate:
#   must_resist: [markov-bigram, repeat-span, change-case]
#   require_all: true          # an attack that could not run fails the gate too
#   baseline: baseline.json    # written by `audit baseline`
