# make demo | test | lint | package | constraints
# PYTHON picks the interpreter, VENV the environment's folder, and TESTS what pytest is given.
# `make test COVERAGE=1` also reports the lines that no test runs.

VENV ?= .venv
EXTRAS := benchmarks,dev,langchain,mcp,notebooks,openai-agents,postgres,server
TESTS ?=

RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(or $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each -c '$(RECENT)' 2>/dev/null && echo $$each && break; done),python3)

BIN := $(VENV)/bin
QUIET := --quiet --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m pip install $(QUIET) --constraint constraints.txt
SCRATCH := set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT

.PHONY: demo test lint package constraints

demo: $(VENV)/.has-doxa
	@$(BIN)/python examples/story.py

test: $(VENV)/.has-tools
	$(BIN)/python -m pytest -n auto $(if $(COVERAGE),--cov=doxa --cov-report=term-missing:skip-covered) $(TESTS)

lint: $(VENV)/.has-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/stray_sql.py engine/doxa

# Installs the wheel, then the last commit, and runs each outside the checkout.
# Both borrow the environment's dependencies.
package: $(VENV)/.has-tools
	@$(SCRATCH); checkout=$$PWD; python="$$(cd $(BIN) && pwd)/python"; \
	"$$python" -m pip wheel $(QUIET) --no-deps --wheel-dir "$$scratch" .; \
	cp examples/story.* "$$scratch"; cd "$$scratch"; \
	url=$$("$$python" -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$$checkout"); \
	export PYTHONPATH="$$scratch/site" DOXA_STORE="$$scratch/memory"; \
	for origin in doxa-*.whl "git+$$url"; do \
		rm -rf site memory; \
		"$$python" -m pip install $(QUIET) --no-deps --target site "$$origin"; \
		"$$python" -c 'import doxa, os; assert os.path.samefile(doxa.__path__[0], "site/doxa")'; \
		site/bin/doxa remember Noor livesIn Porto >/dev/null; \
		site/bin/doxa check Noor livesIn Porto >/dev/null; \
		"$$python" story.py >/dev/null; \
		echo "$$origin runs outside the checkout"; \
	done

# Pins the newest versions that pyproject.toml allows. Run it on the oldest supported Python.
constraints:
	@$(SCRATCH); $(PYTHON) -m venv "$$scratch"; \
	"$$scratch/bin/python" -m pip install $(QUIET) --no-compile '.[$(EXTRAS)]'; \
	echo '# The versions that doxa is tested with. `make constraints` writes this file.' >"$$scratch/pins"; \
	"$$scratch/bin/python" -m pip list --disable-pip-version-check --format freeze \
		--exclude doxa --exclude pip --exclude setuptools >>"$$scratch/pins"; \
	cp "$$scratch/pins" constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c '$(RECENT)' 2>/dev/null || { \
		echo "doxa needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) --version 2>/dev/null || echo 'older or missing')."; \
		echo "Install one, or name it: make PYTHON=/path/to/python3.11"; exit 1; } >&2
	@$(PYTHON) -m venv $(VENV)

$(VENV)/.has-doxa: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing doxa in $(VENV). The first time takes about a minute."
	@$(INSTALL) --editable .
	@$(BIN)/python -m compileall -q engine
	@touch $@

$(VENV)/.has-tools: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing doxa and its development tools in $(VENV)."
	@$(INSTALL) --editable '.[$(EXTRAS)]'
	@$(BIN)/python -m compileall -q engine
	@touch $(VENV)/.has-doxa $@
