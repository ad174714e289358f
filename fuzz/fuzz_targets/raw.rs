//! Any bytes as a set of raw results: the Global file, then the file of each group, separated by form feeds.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    iter_expand_fuzz::exercise("R0_Global.out", data.split(|&byte| byte == b'\x0c').map(Vec::from).collect());
});
