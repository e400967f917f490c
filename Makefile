# Needs only Python 3.11+ and make. Packages go into .venv, and the programs that tests use into the user's cache folder.

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do $$p $(NEW_ENOUGH) 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python $(PIP)

.PHONY: demo test test-encoder dev lint lock dashboard docs

demo: .venv/.runtime
	$(BIN)/newsfold demo

# `make test ARGS="-k cluster"` passes arguments to pytest. The demo compiles the kernels once for all its processes.
test: .venv/.development
	$(BIN)/newsfold demo > /dev/null
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

# In an environment of its own, as PyTorch takes gigabytes. It downloads a sentence encoder.
test-encoder: .venv-encoder/.installed
	.venv-encoder/bin/pytest tests/encoder $(ARGS)

dev: .venv/.development
	$(BIN)/python -m tests.servers

lint: .venv/.development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

dashboard: .venv/.development
	$(BIN)/python -m deploy.grafana.dashboard

docs: .venv/.development
	$(BIN)/python -m docs.settings

lock: $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --extra html --extra parquet --extra registry \
		--group dev --group peers --no-annotate --no-header -o requirements.lock

$(BIN)/pip .venv-encoder/bin/pip:
	$(or $(PYTHON),$(error newsfold needs Python 3.11 or later; name one with PYTHON=...)) -m venv $(@:/bin/pip=)

.venv/.runtime: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing newsfold into .venv"
	$(INSTALL) --constraint requirements.lock --editable .
	@touch $@

.venv/.development: .venv/.runtime
	$(INSTALL) --requirement requirements.lock
	@touch $@

.venv-encoder/.installed: pyproject.toml requirements.lock | .venv-encoder/bin/pip
	.venv-encoder/bin/python $(PIP) --no-compile --constraint requirements.lock --editable '.[encoder]' pytest pytest-timeout trustme
	@touch $@
