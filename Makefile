# Each target installs what it needs, into .venv and node_modules. Pass options as in: make run ARGS="--port 8080"

PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# A worker for each core, each with a server and a browser of its own. `make test PARALLEL=` runs in one process.
PARALLEL ?= --numprocesses logical --maxprocesses 8 --dist loadgroup

.PHONY: run site test test-torch lint bench pictures vendor browser

run: .venv/.backpath
	$(BIN)/backpath $(ARGS)

site: .venv/.backpath node_modules/.package-lock.json
	$(BIN)/python -m backpath.site $(ARGS)

test: .venv/.group-test node_modules/.package-lock.json browser
	$(BIN)/python -m pytest -m "not torch" $(PARALLEL) $(ARGS)

test-torch: .venv/.group-test .venv/.group-torch browser
	$(BIN)/python -m pytest -m torch $(ARGS)

lint: .venv/.group-test node_modules/.package-lock.json
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	npx biome ci --error-on-warnings
	npx tsc
	node scripts/vendor.js --check

bench: .venv/.group-test .venv/.group-torch browser
	@$(BIN)/python -m benchmarks $(ARGS)

pictures: .venv/.group-pictures browser
	$(BIN)/python scripts/pictures.py

vendor: node_modules/.package-lock.json
	node scripts/vendor.js

browser: .venv/.group-test
	@sh scripts/install-browser.sh $(BIN)/python

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Backpath needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.backpath: pyproject.toml | $(BIN)/python
	@echo "Installing Backpath into .venv"
	@$(PIP) --editable .
	@touch $@

.venv/.group-%: .venv/.backpath
	@echo "Installing the $* dependencies into .venv"
	@$(PIP) "pip>=25.1"
	@$(PIP) --group $*
	@touch $@

node_modules/.package-lock.json: package-lock.json
	@sh scripts/install-node.sh
	npm ci --no-audit --no-fund
