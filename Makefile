PYTHON ?= python3
# What the tests install. The neural tests skip unless this also has neural,dev-neural.
EXTRAS ?= dev,judge,data,dask
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal -q
# mypy and import-linter cannot follow setuptools' package-dir table, so they read a tree of links.
TREE ?= build/tree
# pip compiles an ordinary install, but not an editable one.
COMPILE := $(BIN)/python -m compileall -q audit attacks metrics reports suites
FRAMEWORKS := .venv/frameworks
VERIFIERS := .venv/verifiers
GRADERS := .venv/graders
OTHER_PYTHON ?= python3.13
OTHER := .venv/other
SITE := 'import sysconfig; print(sysconfig.get_path("purelib"))'
CORE := .venv/installed
DEV := .venv/installed-$(EXTRAS)

.PHONY: demo test test-slow test-frameworks test-graders test-python lint types tree gate baseline bench

demo: $(CORE)
	$(BIN)/audit run demo

test: $(DEV)
	$(PYTEST) -m "not slow"

test-slow: $(DEV)
	$(PYTEST) -m slow

# These packages get an environment of their own, laid over the usual one.
test-frameworks: $(DEV)
	$(BIN)/python -m venv $(FRAMEWORKS)
	echo "import site; site.addsitedir('$$($(BIN)/python -c $(SITE))')" > "$$($(FRAMEWORKS)/bin/python -c $(SITE))/usual.pth"
	$(FRAMEWORKS)/bin/python -m pip install --no-deps --no-compile --ignore-installed -r tests/frameworks.txt
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(FRAMEWORKS)/bin/python -m pytest -q tests/audit/adapters -k "example_scores or inspect"
	$(BIN)/python -m pip install --no-deps --no-compile --upgrade --target $(VERIFIERS) -r tests/verifiers.txt
	PYTHONPATH=$(CURDIR)/$(VERIFIERS) $(BIN)/python -c "import autoevals, verifiers.v1"
	PYTHONPATH=$(CURDIR)/$(VERIFIERS) $(BIN)/pytest -q tests/audit/adapters/test_trainers.py -k "autoevals or verifiers"

# Audits public graders. `make test-graders ONLY=` takes the slow ones too.
ONLY ?= --quick
test-graders: $(DEV)
	$(BIN)/python -m pip install --no-deps --no-compile --upgrade --target $(GRADERS) -r benchmarks/graders/requirements.txt
	PYTHONPATH=$(CURDIR)/$(GRADERS) OMP_NUM_THREADS=1 $(BIN)/python benchmarks/graders/run.py $(ONLY)

# The package is installed as a user would install it, under another version of Python.
test-python: $(DEV)
	$(OTHER_PYTHON) -m venv $(OTHER)
	rm -rf build/lib
	$(OTHER)/bin/python -m pip install --no-compile .
	AUDIT_OTHER_PYTHON=$(CURDIR)/$(OTHER)/bin/python $(BIN)/pytest -q tests/test_other_python.py

lint: $(DEV) types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd $(TREE) && $(CURDIR)/$(BIN)/lint-imports --config $(CURDIR)/pyproject.toml --no-cache

types: tree
	cd $(TREE) && $(CURDIR)/$(BIN)/mypy --config-file $(CURDIR)/pyproject.toml $(or $(FILES),-p audit)

tree:
	rm -rf $(TREE)/audit && mkdir -p $(TREE)/audit
	ln -s $(addprefix $(CURDIR)/,$(filter-out %/__pycache__,$(wildcard audit/*)) attacks metrics reports suites) $(TREE)/audit/

gate: $(CORE)
	$(BIN)/audit run gate --baseline .ci/baseline.json

baseline: $(CORE)
	$(BIN)/audit run gate --no-gate
	$(BIN)/audit baseline audit-out/gate --out .ci/baseline.json

bench: $(DEV)
	$(BIN)/python benchmarks/rouge_speed.py
	$(BIN)/python benchmarks/audit_speed.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv .venv

$(CORE): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	$(COMPILE)
	touch $@

$(DEV): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[$(EXTRAS)]'
	$(COMPILE)
	touch $@ $(CORE)
