# `make run` and `make test` each set up all that they need, in $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test results lint

run: $(VENV)/.installed
	$(BIN)/il-nlg run experiments/ablation_decay.toml $(ARGS)

# `make test SLOW=1` runs the slow tests too.
test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --dist worksteal $(if $(SLOW),,-m "not slow") $(ARGS)

# Takes hours. `make results ARGS=table2` remakes one table.
results: $(VENV)/.installed-benchmark
	$(BIN)/python -m il_nlg.experiments.benchmarks --page docs/results.md $(ARGS)

# mypy and import-linter can't follow the editable install, so they read a copy laid out as installed.
lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lint && mkdir -p build/lint/il_nlg && cp -R core plugins experiments build/lint/il_nlg
	MYPYPATH=build/lint $(BIN)/mypy -p il_nlg.core -p il_nlg.plugins -p il_nlg.experiments
	PYTHONPATH=build/lint $(BIN)/lint-imports --no-cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
