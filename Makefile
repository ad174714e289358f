# Each target sets up what it needs, inside this folder. Only Rust, Python 3 and make must be installed.

PROFILE ?= release
VENV := .venv
PYTHON := $(VENV)/bin/python
PIP := $(PYTHON) -m pip install --quiet --disable-pip-version-check
# The oldest DuckDB that loads the extension, and the one that stands for the drivers of BI tools.
OLDEST := $(VENV)/duckdb-1.5.6
DRIVER := $(VENV)/duckdb-1.1.3

.PHONY: build demo test lint bench wheel docs fuzz valgrind clean

build:
	python3 tools/build_extension.py --profile $(PROFILE)

demo: build $(VENV)/shell.ok
	$(VENV)/bin/duckdb -unsigned -cmd "LOAD 'build/iter_expand.duckdb_extension'" -cmd ".read examples/demo.sql" \
		$$(test -t 0 || echo -no-stdin)

test: build $(VENV)/dev.ok $(OLDEST) $(DRIVER)
	$(PYTHON) -m pytest -q
	PYTHONPATH=$(CURDIR)/$(OLDEST) $(PYTHON) -m pytest -q -m "not once"

lint: $(VENV)/dev.ok
	cargo fmt --check
	rustfmt --check --edition 2024 fuzz/fuzz_targets/*.rs
	cargo clippy --locked --all-targets -- -D warnings
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

# `make bench ONLY="scan jobs"` runs some of the suites.
bench: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) benches/run.py $(ONLY)

wheel: $(VENV)/wheel.ok
	$(PYTHON) -m build --wheel --outdir dist

docs: build $(VENV)/dev.ok
	PYTHONPATH=python $(PYTHON) tools/reference.py

# Needs a nightly toolchain and cargo-fuzz.
fuzz: $(VENV)/dev.ok
	$(PYTHON) tools/fuzz_seeds.py fuzz/corpus/raw
	cargo +nightly fuzz run --sanitizer none raw -- -max_total_time=600 -timeout=5

# Needs valgrind.
valgrind: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) tools/valgrind.py

# The targets that the CI of DuckDB's community extensions calls, and the place where it looks for the result.
.PHONY: configure_ci release test_release
configure_ci: $(VENV)/shell.ok
release: build
	mkdir -p build/release/extension/iter_expand
	cp build/iter_expand.duckdb_extension build/release/extension/iter_expand/
test_release: demo

clean:
	rm -rf build dist target $(VENV)

$(PYTHON):
	python3 -m venv $(VENV)

$(VENV)/shell.ok: requirements-dev.txt | $(PYTHON)
	$(PIP) $$(grep ^duckdb-cli $<)
	touch $@

$(VENV)/wheel.ok: | $(PYTHON)
	$(PIP) build
	touch $@

$(VENV)/dev.ok: requirements-dev.txt | $(PYTHON)
	$(PIP) --requirement $<
	touch $@

$(OLDEST): | $(PYTHON)
	$(PIP) --no-deps --target $@ duckdb==1.5.6 duckdb-cli==1.5.6

$(DRIVER): | $(PYTHON)
	$(PIP) --no-deps --only-binary :all: --target $@ duckdb==1.1.3 || echo "DuckDB 1.1 has no wheel for this Python; its test will be skipped"
