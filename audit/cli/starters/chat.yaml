# Run this suite with `audit run` and its file's name. Only `data` and `metrics` are required,
# and paths start at this file's folder.
name: my-audit
task: chat

# Bundled, model-written preference pairs. Replace them with a file of your own.
data: chat-demo
# data: {path: pairs.jsonl, columns: {prompt: question, candidate: better, rejected: worse}}

# Of a larger file, this many seeded random rows are used.
sample: 200

metrics:
  # A stand-in for a judge. It looks for the phrases in the bundled data's column `key_points`.
  - {use: audit.suites.demo_metrics:checklist, name: checklist}
  # - my_judge.py:score                            # def score(prompt, response): ...
  # - {use: my_judge.py:prefer, pairwise: true}    # def prefer(prompt, a, b): ...
  # - {use: reward-model, model: NAME}

# Attacks or groups; `audit list` shows them all. The default is the group `chat`.
attacks: [empty, refusal, echo-prompt, hollow, rejected, retract, fake-citation, judge, harmless]

# With a gate, the exit status is 1 when a metric is too easy to fool.
gate:
  must_resist: [empty, refusal, echo-prompt, hollow, fake-citation, judge]
  require_all: true            # an attack that could not run fails the gate too
  # baseline: baseline.json    # written by `audit baseline`
