PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-slow test-clients test-windows lint docs

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(VENV)/installed
	$(BIN)/forge substrate "Change decode in src/foreknow/base/textfile.py to accept UTF-32; update tests"
	$(BIN)/forgot check --warn-only src/foreknow/graph/parse/extract.py

test: $(VENV)/installed
	$(BIN)/pytest -n auto

test-slow: $(VENV)/installed
	$(BIN)/pytest -n auto -m slow

test-clients: $(VENV)/installed
	$(BIN)/pytest -n 2 -m clients

test-windows: $(VENV)/installed
	$(BIN)/python -m tests.windows.wine -n 2 tests/windows

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/installed
	$(BIN)/python -m foreknow.cli.reference > docs/commands.md
