//! Any bytes as a pickle of runs.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| iter_expand_fuzz::exercise("runs.pkl", vec![data.into()]));
