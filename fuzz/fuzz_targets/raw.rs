//! Any bytes as a raw result set: the Global file, then the file of each group, separated by form feeds.

#![no_main]

use std::sync::Arc;

use anyhow::{Context, Result};
use iter_expand::api::{File, FileSystem, Files};

struct Set(Vec<Vec<u8>>);
struct Bytes(Vec<u8>);

impl FileSystem for Set {
    fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        let group = path.strip_prefix("R0_G").and_then(|rest| rest.split_once("NP"));
        let index = group.map_or(Ok(0), |(group, _)| group.parse().map(|group: usize| group + 1))?;
        Ok(Arc::new(Bytes(self.0.get(index).context("no such file")?.clone())))
    }

    fn permit_listing(&self, _: &str) -> Result<()> {
        Ok(())
    }
}

impl File for Bytes {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
        std::io::Read::read(&mut &self.0[offset as usize..], buffer)
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let files: Files = Arc::new(Set(data.split(|&byte| byte == b'\x0c').map(Vec::from).collect()));
    // An error is a right answer to most inputs. Only a panic, a hang or running out of memory is a finding.
    let _ = iter_expand::proteo::formats::raw::set::exercise(&files, "R0_Global.out");
});
