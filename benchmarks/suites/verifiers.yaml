# Verifiers from PyPI: pip install math-verify autoevals inspect_ai. Add --data with gold answers.
name: verifiers
metrics:
  - {use: math_verify_reward.py:score, name: math-verify}
  - {use: autoevals:ExactMatch, name: ExactMatch}
  - {use: autoevals:Levenshtein, name: Levenshtein}
  - {use: inspect_ai.scorer:match, name: match}
  - {use: inspect_ai.scorer:match, name: match-numeric, options: {numeric: true}}
  - {use: inspect_ai.scorer:includes, name: includes}
