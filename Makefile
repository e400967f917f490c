# Needs only Python 3.11+ and make. Packages go into .venv, and servers into the user's cache folder.
# The tests of the console and of the alerts also want Chromium and promtool on PATH, and fail saying so.

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do $$p $(NEW_ENOUGH) 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test dev lint lock dashboard docs

demo: .venv/.runtime
	$(BIN)/newsfold demo

# `make test ARGS="-k cluster"` passes arguments to pytest.
test: .venv/.development
	$(BIN)/pytest $(ARGS)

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
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --all-extras --group dev --group peers \
		--no-annotate --no-header -o requirements.lock

$(BIN)/pip:
	$(or $(PYTHON),$(error newsfold needs Python 3.11 or later; name one with PYTHON=...)) -m venv .venv

.venv/.runtime: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing newsfold into .venv"
	$(INSTALL) --constraint requirements.lock --editable .
	@touch $@

.venv/.development: .venv/.runtime
	$(INSTALL) --requirement requirements.lock
	@touch $@
