PYTHON ?= python3
FUZZ_SECONDS ?= 60
PYTHONS ?= 3.11 3.12 3.13 3.14
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo check test lint wheel fuzz reference system-packages pythons bare-root wine

demo: .venv/installed
	$(BIN)/gapferry demo

check: lint
	$(PYTEST) -m 'not slow'

test: system-packages lint
	$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: .venv/installed-dev
	$(BIN)/python -m build --wheel

fuzz: .venv/installed
	$(INSTALL) --editable '.[fuzz]'
	for reader in head trust volume; do $(BIN)/python fuzz/readers.py $$reader -max_total_time=$(FUZZ_SECONDS) || exit 1; done

# Installs the last commit from its git URL on each Python, building no library but jieba, and runs the demo.
pythons: $(addprefix python-,$(PYTHONS))

python-%:
	rm -rf build/python-$*
	micromamba create --quiet --yes --prefix "$(CURDIR)/build/python-$*" --override-channels --channel conda-forge python=$* pip
	build/python-$*/bin/python -m pip install --quiet --no-compile --only-binary :all: --no-binary jieba "git+file://$(CURDIR)@$$(git rev-parse HEAD)"
	build/python-$*/bin/gapferry demo --no-serve

# Real kits on other systems. Each takes many minutes, so `make test` leaves them out.
bare-root: .venv/installed-dev
	$(BIN)/pytest tests/installs/in_bare_root.py

wine: .venv/installed-dev
	$(BIN)/pytest tests/installs/under_wine.py

# Writes docs/commands.md and docs/settings.md from the program itself.
reference: .venv/installed
	$(BIN)/python -m gapferry.cli.reference docs

system-packages:
	@sh .ci/system-packages

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt setup.py $(wildcard shared/*/*.[ch]) | $(BIN)/python
	@echo "Installing Gapferry into .venv; the first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev,postgres,workers]'
	@touch $@
