//! A local file as a statement first saw it. Each later scan of the statement gets the same bytes, or an error.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};

use super::stream::checksum_of;
use crate::api::{Fatal, File, FileVersion, Files, Missing};

/// A file up to this size is read in one go, so there is no point in watching it.
const SMALL_BYTES: u64 = 16 << 10;

pub enum FirstSeen {
    Absent,
    Present {
        size: u64,
        version: Option<FileVersion>,
        /// Of all its bytes, once a scan has read them.
        checksum: Arc<OnceLock<u32>>,
    },
}

/// A file that has just been opened.
pub struct Opened {
    pub file: Arc<dyn File>,
    pub version: Option<FileVersion>,
}

/// A file cut to the size that it first had.
pub struct Steady {
    pub file: Arc<dyn File>,
    pub checksum: Arc<OnceLock<u32>>,
    /// It has been written to, but as far as is known only past that size, as a log is.
    pub has_grown: bool,
    /// When it had last been written to, as it was first seen.
    pub written: Option<SystemTime>,
}

impl FirstSeen {
    /// `now` is `None` for a file that is not there.
    pub fn of(now: Option<&Opened>) -> Self {
        match now {
            None => FirstSeen::Absent,
            Some(now) => FirstSeen::Present { size: now.file.size(), version: now.version, checksum: Arc::default() },
        }
    }

    pub fn steady(&self, host: &Files, path: &str, now: Option<Opened>) -> Result<Steady> {
        let FirstSeen::Present { size, version, checksum } = self else { bail!(Missing) };
        let Some(now) = now else { bail!(Fatal::Changed) };
        let identity = |version: Option<FileVersion>| version.map(|version| version.identity);
        ensure!(identity(now.version) == identity(*version) && now.file.size() >= *size, Fatal::Changed);
        let has_grown = now.version != *version || now.file.size() > *size;
        let file: Arc<dyn File> = Arc::new(Watched {
            host: host.clone(),
            file: now.file,
            size: *size,
            path: path.to_owned(),
            version: now.version,
        });
        if has_grown && let Some(&known) = checksum.get() {
            ensure!(checksum_of(&file)? == known, Fatal::Changed);
        }
        Ok(Steady { file, checksum: checksum.clone(), has_grown, written: version.and_then(|version| version.written) })
    }
}

/// The start of a host's file, which can tell whether it has been written to since it was opened.
struct Watched {
    host: Files,
    file: Arc<dyn File>,
    size: u64,
    path: String,
    version: Option<FileVersion>,
}

impl File for Watched {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(offset, buffer)
    }

    /// Another file under the same name leaves ours as it is.
    fn was_touched(&self) -> bool {
        if self.size <= SMALL_BYTES {
            return false;
        }
        let now = self.host.stat(&self.path).map(|now| now.version);
        now.zip(self.version).is_some_and(|(now, before)| now.identity == before.identity && now != before)
    }
}
