PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install run demo dev test test-slow test-turso test-old-sqlite test-meaning test-ocr fuzz lint bench lock

install: $(INSTALLED)
	@$(BIN)/frontier init

$(INSTALLED): pyproject.toml requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -r requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q frontier_assets
	$(BIN)/frontier init > /dev/null
	@touch $@

run: $(INSTALLED)
	$(BIN)/frontier run

demo: $(INSTALLED)
	$(BIN)/frontier demo

dev: $(INSTALLED)
	$(BIN)/dagster dev

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --dist worksteal

test-slow: $(INSTALLED)
	$(BIN)/pytest -q -m slow

fuzz: $(INSTALLED)
	FRONTIER_FUZZ_ROUNDS=20000 $(BIN)/pytest -q -n auto frontier_assets_tests/test_fuzz.py

# The same tests, with every project on a libSQL server.
test-turso: $(INSTALLED)
	SQLD_BIN=$${SQLD_BIN:-$$(.ci/install-sqld)} FRONTIER_TEST_STORE=turso $(BIN)/pytest -q -n auto --dist worksteal

# The same tests on the oldest SQLite that we support. Needs Linux, npm and a C compiler.
test-old-sqlite: $(INSTALLED)
	LD_LIBRARY_PATH=$$(.ci/install-old-sqlite) FRONTIER_TEST_SQLITE=3.37.2 $(BIN)/pytest -q -n auto --dist worksteal $(TESTS)

# In an environment of its own, so that the other suites show the product working without the extra.
test-meaning:
	$(PYTHON) -m venv .tools/meaning
	.tools/meaning/bin/python -m pip install --quiet -r requirements.txt -r requirements-dev.txt torch==2.13.0 -e '.[meaning]'
	.tools/meaning/bin/pytest -q -m slow frontier_assets_tests/archive/test_meaning.py

test-ocr:
	$(PYTHON) -m venv .tools/ocr
	.tools/ocr/bin/python -m pip install --quiet -r requirements.txt -r requirements-dev.txt -e '.[ocr]'
	.tools/ocr/bin/pytest -q -m slow frontier_assets_tests/ingest/test_recognise.py

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/python -m pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.peers .tools/peers/bin

LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) --group dev --constraint requirements.txt -o requirements-dev.txt
