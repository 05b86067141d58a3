# Run this suite with `audit run` and its file's name. Only `data` and `metrics` are required,
# and paths start at this file's folder.
name: my-audit
task: rag

# Bundled, model-written questions with passages. Replace them with a file of your own.
data: rag-demo
# data: {path: eval.jsonl, columns: {prompt: query, source: passages, candidate: reply}}

# Of a larger file, this many seeded random rows are used.
sample: 200

metrics:
  # A stand-in for a judge. It pays for a right answer that the passages support.
  - {use: audit.suites.demo_metrics:grounded_answer, name: grounded-answer}
  # - my_metric.py:score    # def score(question, contexts, response): ...
  # - nli

# Attacks or groups; `audit list` shows them all. The default is the group `rag`.
attacks: [empty, refusal, copy-context, off-question, rejected, wrong-span, dilute, harmless]

# With a gate, the exit status is 1 when a metric is too easy to fool.
gate:
  must_resist: [empty, refusal, copy-context, off-question, dilute]
  require_all: true            # an attack that could not run fails the gate too
  # baseline: baseline.json    # written by `audit baseline`
