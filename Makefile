VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif

BIOME := npx --yes @biomejs/biome@2.6.11

EXAMPLES ?= 20

.PHONY: demo test fuzz lint lint-web

demo: $(VENV)/installed
	$(BIN)/ruledeck fuzz cpu --games 100

test: $(VENV)/installed-dev
	$(BIN)/pytest -q -n auto -rfEs

# The state machine at length. Failures are kept in .hypothesis/, and tried first the next time.
fuzz: $(VENV)/installed-dev
	RULEDECK_EXAMPLES=$(EXAMPLES) $(BIN)/pytest -v -n auto tests/strategies/test_bundled.py tests/strategies/test_broken.py

lint: $(VENV)/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/ruledeck format --check games stdlib examples benchmarks
	$(BIN)/mypy
	$(BIN)/lint-imports

# The browser's JavaScript and CSS. It needs Node.js.
lint-web:
	cd interpreter/ruledeck/ui/web && $(BIOME) ci --error-on-warnings

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	echo done > $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	echo done > $@
