PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run test lint check-install

# Arguments for `explorer serve` go in ARGS: make run ARGS="articles.csv --port 9000"
run: $(VENV)/.run
	$(BIN)/explorer serve $(ARGS)

test: $(VENV)/.test
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-install: $(VENV)/.test
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/python -m tests.check_install $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Explorer needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --only-binary :all: --editable .
	@touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --only-binary :all: --editable ".[test]"
	@touch $@ $(VENV)/.run
