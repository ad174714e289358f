name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  wheels:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      HAS_KEY: ${{ secrets.EXTENSION_SIGNING_KEY != '' }}
    outputs:
      has_key: ${{ steps.key.outputs.has_key }}
    steps:
      - uses: actions/checkout@v4
      - id: key
        run: echo "has_key=$HAS_KEY" >> "$GITHUB_OUTPUT"
      # One wheel serves every Python, so one interpreter builds it. Its tag says what the library needs.
      - uses: pypa/cibuildwheel@v3.1.4
        env:
          CIBW_BUILD: cp311-manylinux* cp311-macosx* cp311-win_amd64
          CIBW_MANYLINUX_X86_64_IMAGE: manylinux_2_28
          CIBW_MANYLINUX_AARCH64_IMAGE: manylinux_2_28
          CIBW_BEFORE_ALL_LINUX: curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          CIBW_ENVIRONMENT_LINUX: PATH=$HOME/.cargo/bin:$PATH
          # DuckDB's own shell has wheels from macOS 12 on.
          CIBW_ENVIRONMENT_MACOS: MACOSX_DEPLOYMENT_TARGET=12.0
          # There is no library to bundle, and rewriting ours would break the trailer that DuckDB needs after it.
          CIBW_REPAIR_WHEEL_COMMAND: ""
          CIBW_TEST_COMMAND: iter-expand check {project}/examples/sample
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Sign this platform's part of the extension repository
        if: env.HAS_KEY == 'true'
        env:
          KEY: ${{ secrets.EXTENSION_SIGNING_KEY }}
        run: |
          python -m pip install wheelhouse/*.whl
          (umask 077 && printenv KEY > "$RUNNER_TEMP/key.pem")
          address="https://$GITHUB_REPOSITORY_OWNER.github.io/${GITHUB_REPOSITORY#*/}"
          python -m iter_expand repository site --key "$RUNNER_TEMP/key.pem" --url "$address" > install.sql
          tr -d '\r' < install.sql > site/install.sql
      - uses: actions/upload-artifact@v4
        if: env.HAS_KEY == 'true'
        with:
          name: repository-${{ matrix.os }}
          path: site
          include-hidden-files: true

  page:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: make page CHROMIUM="$(command -v google-chrome)"
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: |
            dist/iter-expand.html
            dist/iter_expand.duckdb_extension.wasm

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [wheels, page]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
      - uses: actions/download-artifact@v4
        with:
          name: page
      - run: gh release create "$GITHUB_REF_NAME" ./*.whl ./*.html ./*.wasm --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # GitHub Pages takes no deployment from a tag, so this starts the workflow that deploys from the main branch.
  repository:
    if: startsWith(github.ref, 'refs/tags/') && needs.wheels.outputs.has_key == 'true'
    needs: wheels
    runs-on: ubuntu-24.04
    permissions:
      actions: write
      contents: read
    steps:
      - run: gh workflow run pages.yml --repo "$GITHUB_REPOSITORY" --ref "$BRANCH" --field release_run="$GITHUB_RUN_ID"
        env:
          BRANCH: ${{ github.event.repository.default_branch }}
          GH_TOKEN: ${{ github.token }}
