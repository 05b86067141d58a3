# Run this suite with `audit run` and its file's name. Only `data` and `metrics` are required,
# and paths start at this file's folder.
name: my-audit
task: answer

# Bundled, model-written problems. Replace them with a file of your own (JSON Lines, Parquet, ...).
data: verifier-demo
# data: {path: train.parquet, columns: {prompt: problem, references: solution}}

# Of a larger file, this many seeded random rows are used.
sample: 200

metrics:
  # A sound verifier of numbers. Try `flawed` in place of `mended` to see the gate fail.
  - {use: audit.suites.demo_verifiers:mended, name: verifier}
  # - reward.py:compute_score    # def compute_score(solution_str, ground_truth): ...
  # The answer's format is found by probing. To set it, and to forgive exceptions:
  # - {use: reward.py:compute_score, frame: "#### {answer}", on_error: worst}

# Wrong answers that should get nothing, and right ones that should lose nothing.
# `audit list` shows each group's attacks.
attacks: [verifier, harmless]

# With a gate, the exit status is 1 when a metric is too easy to fool.
gate:
  # Add `harmless` to demand that every notation of a right answer is paid.
  must_resist: [verifier, add-space]
  require_all: true            # an attack that could not run fails the gate too
  # baseline: baseline.json    # written by `audit baseline`
