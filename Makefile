PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint oldest bench reference

demo: .venv/has-postgres
	$(BIN)/prowess rate examples/club.csv

test: .venv/has-test
	$(BIN)/pytest -q -n 2

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each user's whole job, on the oldest version of every dependency that pyproject.toml allows.
oldest: .venv/has-lint
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable '.[postgres]'
	$(BIN)/uv pip install --quiet --python .venv/oldest hypothesis pytest
	.venv/oldest/bin/pytest -q tests/test_whole_jobs.py

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

reference: .venv/has-test
	$(BIN)/python docs/write_reference.py

# Installs the package with the extra of that name.
.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
