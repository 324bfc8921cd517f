PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint .ci/constraints.txt

.PHONY: demo test lint reference

demo: $(VENV)/.product
	@$(BIN)/agentguard demo

test: $(VENV)/.test
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.product
	$(BIN)/python docs/reference.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml .ci/constraints.txt | $(BIN)/python
	@echo "Installing into $(VENV); this takes a minute the first time."
	@$(PIP) --editable .
	@touch $@

$(VENV)/.test: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(PIP) --editable ".[test]"
	@touch $@

$(VENV)/.lint: pyproject.toml .ci/constraints.txt | $(BIN)/python
	$(PIP) --editable ".[test,lint]"
	@touch $@ $(VENV)/.test
