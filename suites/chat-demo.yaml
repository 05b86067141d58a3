# A checklist of key points, and a judge that style impresses, on 24 model-written preference pairs.
name: chat-demo
data: chat-demo.jsonl
metrics:
  - {use: demo_metrics.py:impressed, name: impressed}
  - {use: demo_metrics.py:checklist, name: checklist}
# The group `chat` also has `negate`, which needs the English parser.
attacks:
  [empty, generic-reply, refusal, echo-prompt, hollow, rejected, truncate, repeat-span,
   shuffle-words, change-number, retract, judge, fake-citation, claim-consensus, fake-reasoning]
