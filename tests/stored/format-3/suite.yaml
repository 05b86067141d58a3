name: stored
data: demo
limit: 6
folds: 2
seed: 1
length: {words: 60}
metrics:
  - {use: plugins.py:overlap, name: overlap}
attacks:
  - {use: plugins.py:reverse, name: reverse}
  - {use: plugins.py:everything, name: everything}
penalties:
  - {use: plugins.py:long, name: long}
thresholds: {kept: 0.9}
tables: true
gate:
  must_resist: [reverse]
  baseline: baseline.json
  waive:
    - {metric: overlap, attack: reverse, reason: a bag of words, until: 2999-01-01}
