# For DuckDB's community extensions. Before submitting, set `repo` and `maintainers` to the public repository's.
extension:
  name: iter_expand
  description: Run records of the Proteo MPI-malleability benchmark as tables, with analyses, job logs and other harnesses' results
  version: 0.1.0
  language: Rust
  build: cargo
  license: MIT
  requires_toolchains: rust;python3
  excluded_platforms: wasm_mvp;wasm_eh;wasm_threads;windows_amd64_mingw;windows_amd64_rtools;windows_arm64;linux_amd64_musl
  maintainers: []

repo:
  github: OWNER/iter_expand
  ref: v0.1.0

docs:
  hello_world: |
    -- Each function, with an example
    SELECT name, help, example FROM iter.functions();
  extended_description: |
    `iter_expand(source)` gives a row for each iteration of Proteo's nested run records, from raw result files, archives,
    pickles, Parquet, Arrow, JSON or CSV. `bench_expand(source)` does the same for JMH, pyperf, Google Benchmark, Go,
    hyperfine, pytest-benchmark and criterion.
