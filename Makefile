PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Many short processes follow, which must not compile the source anew where Python writes no cache.
BYTECODE = $(BIN)/python -m compileall -q psigene generated examples

.PHONY: demo client test lint reference bench

demo: $(VENV)/.demo
	$(BIN)/psigene generate examples/house/house.bind
	mkdir -p build
	$(BIN)/psigene run examples/house/house.toml --out build/house.csv --plot build/house.png

# The tests of BACnet skip without it.
client:
	cd tests/live/bacnet_client && npm install --silent --ignore-scripts

test: $(VENV)/.dev
	$(BYTECODE)
	$(BIN)/pytest -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/black --check --quiet .
	$(BIN)/psigene format --check
	$(BIN)/psigene generate --check

reference: $(VENV)/.dev
	$(BIN)/python tools/reference.py

bench: $(VENV)/.bench client
	$(BYTECODE)
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml Makefile | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[building,study]"
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

$(VENV)/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	touch $@
