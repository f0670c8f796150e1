PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
CHAPTERS := $(shell find chapters -name '*.ipynb' -not -path '*/.ipynb_checkpoints/*' | sort)

.PHONY: book test lint outputs pins

book: .venv/installed
	jupyter-book build --all --warningiserror --nitpick --keep-going .

# The chapters run from an empty folder, as a reader's copy would.
test: lint
	pytest -q
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && cp $(CHAPTERS) "$$folder" && \
		cd "$$folder" && pytest -q --nbval --nbval-current-env

lint: .venv/installed
	ruff check .
	ruff format --check .
	mypy

outputs: .venv/installed
	jupyter execute --inplace --NotebookClient.record_timing=False $(CHAPTERS)

pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate \
		--extra book --extra test pyproject.toml -o requirements.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps --no-build-isolation -e .
	touch $@
