//! A file that DuckDB opened, under either API.

use std::io;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};

use crate::api::{Fatal, File, Missing};
use crate::files::{is_absent, is_remote};

/// An open file, with DuckDB's messages as errors.
pub trait OpenFile: Send + 'static {
    fn size(&self) -> Result<u64, String>;
    fn seek(&self, offset: u64) -> Result<(), String>;
    fn read(&self, buffer: &mut [u8]) -> Result<usize, String>;
}

/// Why DuckDB did not open a file.
pub struct Refusal {
    /// By `enable_external_access` or `allowed_directories`.
    pub is_forbidden: bool,
    pub message: String,
}

struct DuckFile<F> {
    /// With its position. A seek and its read are done under one lock.
    open: Mutex<(F, Option<u64>)>,
    size: u64,
}

pub fn as_file(path: &str, opened: Result<impl OpenFile, Refusal>) -> Result<Arc<dyn File>> {
    let open = match opened {
        Ok(open) => open,
        Err(refusal) if !refusal.is_forbidden && is_missing(path, &refusal.message) => bail!(Missing),
        Err(refusal) => bail!(Fatal::Access(refusal.message)),
    };
    Ok(Arc::new(DuckFile { size: open.size().map_err(Fatal::Access)?, open: Mutex::new((open, Some(0))) }))
}

/// DuckDB gives no code for a missing file. Of a local one it passes on the system's words, which are in the user's
/// language, so the system is asked again. Of a remote one there are only the words, which are always these.
fn is_missing(path: &str, message: &str) -> bool {
    if is_remote(path) {
        ["HTTP 404", "404 (Not Found)", "FileNotFoundError"].iter().any(|words| message.contains(words))
    } else {
        is_absent(path)
    }
}

/// Opening a name in the directory tells "forbidden" from "missing".
pub fn permit_listing<F>(directory: &str, open: impl Fn(&str) -> Result<F, Refusal>) -> Result<()> {
    match open(&format!("{}/.iter_expand_probe", directory.trim_end_matches('/'))) {
        Err(Refusal { is_forbidden: true, .. }) => {
            bail!(Fatal::Access(format!(
                "cannot list {directory}: file system operations are disabled by configuration"
            )))
        }
        _ => Ok(()),
    }
}

impl<F: OpenFile> File for DuckFile<F> {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, position) = &mut *self.open.lock().map_err(|_| Fatal::Access("an earlier read failed".into()))?;
        if position.take() != Some(offset) {
            file.seek(offset).map_err(Fatal::Access)?;
        }
        let read = file.read(buffer).map_err(Fatal::Access)?;
        *position = Some(offset + read as u64);
        Ok(read)
    }
}
