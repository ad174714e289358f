//! Any bytes as a Parquet file of runs: its footer, its page headers and its pages.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| iter_expand_fuzz::exercise("runs.parquet", vec![data.into()]));
