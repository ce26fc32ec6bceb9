PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench reference

demo: .venv/has-postgres
	$(BIN)/prowess rate examples/club.csv

test: .venv/has-test
	$(BIN)/pytest -q -n 2

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

reference: .venv/has-test
	$(BIN)/python docs/write_reference.py

# Installs the package with the extra of that name.
.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
