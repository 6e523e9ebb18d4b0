# Needs only Python 3.11 or later, a C compiler and make. Each target makes the environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A pip-compatible installer for $(VENV).
INSTALL ?= $(BIN)/python -m pip install --quiet
CORE := $(wildcard aligner/pincite/core/*.py)

.PHONY: demo test test-extras lint bench generate clean

demo: $(VENV)/.compiled
	$(BIN)/pincite demo

test: $(VENV)/.compiled $(VENV)/.extra-dev
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# The optional tiers and the framework adapters, with the real models. It downloads several gigabytes.
test-extras: $(VENV)/.compiled $(addprefix $(VENV)/.extra-,dev embeddings nli spacy adapters-test)
	$(BIN)/pytest -m extras $(ARGS)

lint: $(VENV)/.compiled $(VENV)/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# make bench DATA=folder runs on the public data sets instead of generated text.
bench: $(VENV)/.compiled $(VENV)/.extra-bench
	$(BIN)/python -m benchmarks.speed $(if $(DATA),--data $(DATA))

# Rewrites the files that tests compare with the code.
generate: $(VENV)/.compiled $(VENV)/.extra-dev
	$(BIN)/python -m pincite_schemas.generate schemas
	$(BIN)/python docs/generate_settings.py
	$(BIN)/python deploy/grafana/generate.py

clean:
	rm -rf $(VENV) build dist aligner/pincite/core/*.so

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pincite needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.compiled: pyproject.toml setup.py $(CORE) | $(BIN)/python
	@echo "Compiling the aligner. This takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

# Installs only an extra's requirements: asking for .[extra] would compile the aligner again.
$(VENV)/.extra-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["$*"], sep="\n")' > $@.txt
	$(INSTALL) --requirement $@.txt
	@mv $@.txt $@
