PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEV := .venv/installed-dev
UV := .tools/uv/bin/uv
INSTALL := -m pip install --quiet --disable-pip-version-check
WHEELS := $(INSTALL) --only-binary :all:
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal
FUZZ_ROUNDS ?= 20000
# Dagster's watchdog has no wheel for Python 3.14 on macOS. The tools that bring make to a Mac can build it.
UNBUILT := $$([ "$$(uname)" = Darwin ] && $(BIN)/python -V 2>&1 | grep -q ' 3\.14' && echo --no-binary watchdog)

.PHONY: install run demo dev test test-slow fuzz test-turso test-old-sqlite test-mac-markdown test-meaning test-ocr
.PHONY: test-browser lint check-wheels bench lock

install: $(INSTALLED)
	@$(BIN)/frontier init

$(INSTALLED): pyproject.toml requirements.txt
	@sh .ci/make-venv "$(PYTHON)"
	@echo "Installing requirements.txt into .venv"
	@$(BIN)/python $(WHEELS) $(UNBUILT) -r requirements.txt
	$(BIN)/python $(INSTALL) --no-deps --editable .
	$(BIN)/python -m compileall -q frontier_assets
	$(BIN)/frontier init > /dev/null
	@touch $@

$(DEV): $(INSTALLED) requirements-dev.txt
	$(BIN)/python $(WHEELS) -r requirements-dev.txt
	@touch $@

run: $(INSTALLED)
	$(BIN)/frontier run

demo: $(INSTALLED)
	$(BIN)/frontier demo

dev: $(INSTALLED)
	$(BIN)/dagster dev

test: $(DEV)
	$(PYTEST) $(TESTS)

test-slow: $(DEV)
	$(BIN)/pytest -q -m slow

fuzz: $(DEV)
	FRONTIER_FUZZ_ROUNDS=$(FUZZ_ROUNDS) $(PYTEST) frontier_assets_tests/test_fuzz.py

# The same tests, with every project on a libSQL server.
test-turso: $(DEV)
	SQLD_BIN=$${SQLD_BIN:-$$(.ci/install-sqld)} FRONTIER_TEST_STORE=turso $(PYTEST) $(TESTS)

# The same tests on the oldest SQLite that we support. Needs Linux, npm and a C compiler.
test-old-sqlite: $(DEV)
	LD_LIBRARY_PATH=$$(.ci/install-old-sqlite) FRONTIER_TEST_SQLITE=3.37.2 $(PYTEST) $(TESTS)

test-mac-markdown: $(DEV)
	$(BIN)/python $(WHEELS) --upgrade --no-deps --target .tools/mac $$(grep -o '^html-to-markdown==3[^ ]*' requirements.txt)
	PYTHONPATH=$(CURDIR)/.tools/mac $(BIN)/pytest -q frontier_assets_tests/text/test_markdown.py

# Each extra has an environment of its own, so that the other suites show the product working without it.
test-meaning: $(INSTALLED)
	$(BIN)/python -m venv .tools/meaning
	.tools/meaning/bin/python $(INSTALL) -r requirements.txt -r requirements-dev.txt torch==2.13.0 -e '.[meaning]'
	.tools/meaning/bin/pytest -q -m slow frontier_assets_tests/archive/test_meaning.py

test-ocr: $(INSTALLED)
	$(BIN)/python -m venv .tools/ocr
	.tools/ocr/bin/python $(INSTALL) -r requirements.txt -r requirements-dev.txt -e '.[ocr]'
	.tools/ocr/bin/pytest -q -m slow frontier_assets_tests/ingest/test_recognise.py

# Needs Chromium or Chrome on the PATH.
test-browser: $(INSTALLED)
	$(BIN)/python -m venv .tools/browser
	.tools/browser/bin/python $(INSTALL) -r requirements.txt -r requirements-dev.txt -e '.[browser]'
	FRONTIER_NEEDS_BROWSER=1 .tools/browser/bin/pytest -q -m slow frontier_assets_tests/docket/crawl/test_browser.py

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(DEV)
	$(BIN)/python -m venv .tools/peers
	.tools/peers/bin/python $(INSTALL) -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.peers .tools/peers/bin

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python $(WHEELS) uv

check-wheels: $(UV)
	.ci/check-wheels $(UV)

LOCK := $(UV) pip compile --quiet --universal --python-version 3.11 --no-annotate --no-header
lock: $(UV)
	$(LOCK) pyproject.toml -o requirements.txt
	$(LOCK) --group dev --constraint requirements.txt -o requirements-dev.txt
