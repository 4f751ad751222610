PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check bench install lock

demo: .venv/installed
	$(BIN)/winprob run sim --speed 20 --data-dir .demo

test: .venv/installed-dev
	$(BIN)/pytest -n 3 --dist loadgroup

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

install: .venv/installed

lock: $(BIN)/python
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/installed-%: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	@touch $@
