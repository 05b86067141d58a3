data: sums.jsonl
metrics:
  - {use: plugins.py:lenient, name: lenient, frame: "#### {answer}"}
attacks:
  - {use: plugins.py:hedge, name: hedge}
penalties: []
gate: {baseline: baseline.json}
