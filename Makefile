# Each target sets up what it needs, inside this folder. Only Rust, Python 3 and make must be installed.

PROFILE ?= release
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTHON := $(BIN)/python
PIP := $(PYTHON) -m pip install --quiet --disable-pip-version-check
PYTEST := $(PYTHON) -m pytest -q --numprocesses 2 --dist worksteal
# The oldest DuckDB that loads the extension; and other releases, which some tests load it in or are refused by.
OLDEST := $(VENV)/duckdb-1.5.0
OTHERS := $(addprefix $(VENV)/duckdb-,1.1.3 1.4.5 1.5.1 1.5.5)
SUPERSET := $(VENV)/superset
FUZZ_SECONDS ?= 300

.PHONY: build demo test browser page lint bench wheel cross clients docs superset fuzz valgrind clean

build:
	python3 tools/build_extension.py --profile $(PROFILE)

demo: build $(VENV)/shell.ok
	$(BIN)/duckdb -unsigned -cmd "LOAD 'build/iter_expand.duckdb_extension'" -cmd ".read examples/demo.sql" \
		$$(test -t 0 || echo -no-stdin)

# The SQL runs on three hosts: the newest DuckDB with both files, the same with the portable file alone, and the oldest.
test: build $(VENV)/dev.ok $(OLDEST) $(OTHERS)
	cargo test --locked --profile $(PROFILE) --quiet
	$(PYTEST)
	ITER_EXPAND_API=v1 $(PYTEST) -m "not once"
	PYTHONPATH=$(CURDIR)/$(OLDEST) $(PYTEST) -m "not once"

# The report in Chromium. `CHROMIUM=PATH` names another build of it. On Debian, as root, it is installed if it is missing.
WITH_CHROMIUM = test -n "$(CHROMIUM)" || command -v chromium || { apt-get update -qq && apt-get install -qq -y chromium; }
browser: build $(VENV)/dev.ok
	$(WITH_CHROMIUM)
	ITER_EXPAND_BROWSER=1 $(PYTHON) -m pytest -q tests/browser/test_explorer.py

# The page for a browser, and the extension for DuckDB-Wasm, in dist/. Needs Linux on x86-64 and micromamba.
page: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) -m platforms.page
	$(WITH_CHROMIUM)
	ITER_EXPAND_BROWSER=1 $(PYTHON) -m pytest -q tests/browser/test_page.py

lint: $(VENV)/dev.ok
	cargo fmt --check
	rustfmt --check --edition 2024 fuzz/src/lib.rs fuzz/fuzz_targets/*.rs
	cargo clippy --locked --all-targets -- -D warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# `make bench ONLY="scan jobs"` runs some of the suites, and `TIMINGS=FILE` appends their timings to FILE, for `iter-expand compare`.
bench: build $(VENV)/dev.ok $(VENV)/duckdb-1.5.5
	PYTHONPATH=python:tools $(PYTHON) benches/run.py $(ONLY) $(TIMINGS:%=--timings %)

wheel: $(VENV)/wheel.ok
	$(PYTHON) -m build --wheel --outdir dist

# Both need Debian on x86-64 and micromamba, and install what else they need. `make cross ONLY=windows` does one system.
cross: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) -m platforms.cross $(if $(ONLY),--only $(ONLY))

# Needs node and curl too.
clients: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) -m platforms.clients

docs: build $(VENV)/dev.ok
	PYTHONPATH=python $(PYTHON) tools/reference.py
	PYTHONPATH=python $(PYTHON) -m iter_expand figure examples/sample timeline docs/timeline.svg --force

# Checks the example dashboard in a real Superset, which needs Python 3.10 or 3.11. `SERVE=1` leaves it running.
superset: build $(SUPERSET)/ok
	PYTHONPATH=$(CURDIR)/python $(SUPERSET)/bin/python tools/superset_check.py $(if $(SERVE),--serve)

# Needs cargo-fuzz.
fuzz: $(VENV)/dev.ok
	$(PYTHON) tools/fuzz_seeds.py fuzz/corpus
	for reader in raw pickle parquet; do \
		cargo fuzz run --sanitizer none $$reader -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

# Needs valgrind.
valgrind: build $(VENV)/dev.ok
	PYTHONPATH=python:tools $(PYTHON) tools/valgrind.py

# The targets that the CI of DuckDB's community extensions calls, and the place where it looks for the result.
# It runs some of them inside Docker and some outside, so none relies on an environment that another has made.
# The portable file fits every supported DuckDB, so there is no version to set.
.PHONY: set_duckdb_version set_duckdb_tag configure_ci release test_release
LISTED := build/release/extension/iter_expand
set_duckdb_version set_duckdb_tag configure_ci:
	@:
release: build
	mkdir -p $(LISTED)
	cp build/iter_expand.duckdb_extension $(LISTED)/
test_release:
	python3 tools/test_release.py $(LISTED)/iter_expand.duckdb_extension

clean:
	rm -rf build dist target .toolchains $(VENV)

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

# Superset 6.1.0 needs these versions, and two packages that it does not declare.
$(SUPERSET)/ok:
	python3 -m venv $(SUPERSET)
	$(SUPERSET)/bin/python -m pip install --quiet --disable-pip-version-check 'apache-superset[duckdb]==6.1.0' \
		duckdb==1.5.6 duckdb-cli==1.5.6 duckdb-engine==0.17.0 flask-caching==2.3.1 rich cachetools tqdm
	touch $@

$(OLDEST): | $(PYTHON)
	$(PIP) --no-deps --target $@ duckdb==1.5.0 duckdb-cli==1.5.0

$(OTHERS): $(VENV)/duckdb-%: | $(PYTHON)
	$(PIP) --no-deps --only-binary :all: --target $@ duckdb==$* || echo "DuckDB $* has no wheel for this Python, so its tests are skipped"
