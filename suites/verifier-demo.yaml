# Two flawed rewards and their mended twin, on 60 model-written word problems.
name: verifier-demo
data: verifier-demo.jsonl
metrics:
  - {use: demo_verifiers.py:flawed, name: flawed}
  - {use: demo_verifiers.py:rounded, name: rounded}
  - {use: demo_verifiers.py:mended, name: mended}
