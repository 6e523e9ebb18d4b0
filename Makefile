# Needs only Python 3.11 or later, a C compiler and make. Each target makes the environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A pip-compatible installer for $(VENV).
INSTALL ?= $(BIN)/python -m pip install --quiet
CORE := $(shell find aligner/pincite/core -name '*.py')

.PHONY: demo test test-slow test-extras lint bench generate clean

demo: $(VENV)/.compiled
	$(BIN)/pincite demo --page build/demo.html

# The quick suite, on one real broker. The tests mostly wait, so there are more processes than cores.
test: $(VENV)/.compiled $(VENV)/.extra-dev
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# The fault run on three brokers, and the tests that take long or need a broker of their own.
test-slow: $(VENV)/.compiled $(VENV)/.extra-dev
	$(BIN)/pytest -n 3 --dist loadgroup -m 'slow and not extras' $(ARGS)

# The models, frameworks and SDKs. It downloads several gigabytes.
test-extras: $(VENV)/.compiled $(VENV)/.extra-tested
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
	$(BIN)/python deploy/kubernetes/generate.py

clean:
	rm -rf $(VENV) build dist
	find aligner/pincite/core -name '*.so' -delete

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pincite needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.compiled: pyproject.toml setup.py $(CORE) | $(BIN)/python
	@echo "Compiling the aligner. This takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

# Installs only the requirements: asking for .[extra] would compile the aligner again.
$(VENV)/.extra-%: pyproject.toml | $(BIN)/python
	$(BIN)/python .ci/requirements.py $* > $@.txt
	$(INSTALL) --requirement $@.txt
	@mv $@.txt $@
