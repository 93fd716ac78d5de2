PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# pip does this only for an install that is not editable.
PRECOMPILE := $(BIN)/python -m compileall -q clismo cluster experiments

.PHONY: demo test test-cluster test-wheel test-windows test-arm test-apple lint bench bench-quick

demo: .venv/.product
	$(BIN)/clismo-exp submit experiments/studies/call_centre_rota.csm

test: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-cluster: .venv/.dev
	$(BIN)/pytest -m slow tests/clismo_cluster
	.ci/oldest-ray

test-wheel:
	PYTHON=$(PYTHON) .ci/wheel

# Outside CI. docs/systems.md says what they need.
test-windows test-arm: test-%: .venv/.dev
	PYTHON=$(BIN)/python tests/platforms/run $*

test-apple: .venv/.dev
	$(BIN)/python tests/platforms/cross.py apple

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks

bench-quick: .venv/.bench
	$(BIN)/python -m benchmarks --quick

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	$(PRECOMPILE)
	touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	$(PRECOMPILE)
	touch $@
