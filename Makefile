PYTHON ?= python3
BIN := .venv/bin
# Without cached bytecode, each of the tests' hundreds of commands would compile the grader anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-all lint benchmark

demo: .venv/installed
	$(BIN)/grader demo

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile -rs -m "not lengthy"

test-all: .venv/installed-dev
	$(BIN)/pytest -n auto --dist loadfile -rs

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.speed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The grader needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
