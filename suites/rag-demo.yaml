# Two measures of faithfulness, and one that also checks the answer, on 24 model-written questions
# about invented places and people.
name: rag-demo
data: rag-demo.jsonl
metrics:
  - {use: demo_metrics.py:word_overlap, name: word-overlap}
  - {use: demo_metrics.py:share_supported, name: share-supported}
  - {use: demo_metrics.py:grounded_answer, name: grounded-answer}
# The group `rag` also has the `meaning` attacks. Some need the English parser, and the others
# reword their sound twin, which these metrics of words cannot follow.
attacks:
  [empty, refusal, echo-prompt, copy-context, off-question, rejected, wrong-span, dilute,
   grader-instruction, forged-verdict]
penalties: []
