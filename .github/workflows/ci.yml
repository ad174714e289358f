name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # One test installs from this repository, which pip cannot clone if it is shallow.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  # The job above has the linters and the older releases of DuckDB. This one tests the installed wheel.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      ITER_EXPAND_TEST_INSTALLED: "1"
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --requirement requirements-dev.txt .
      # The examples of the docs load the files of build/.
      - run: python tools/build_extension.py
      - run: python -m pytest -q -o "pythonpath=tools tests"
