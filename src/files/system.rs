//! All that differs between Unix and Windows.
//!
//! Everywhere else in the library, `/` separates the parts of a path. Windows takes that too.

pub use own::*;

#[cfg(unix)]
mod own {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};

    /// A glob that can match nothing, and that touches no disk.
    pub const GLOB_OF_NOTHING: &str = "/dev/null/*";

    /// A backslash is an ordinary letter of a name here.
    pub fn with_slashes(path: &str) -> String {
        path.to_owned()
    }

    /// The path in `file:///REST`.
    pub fn path_of_url(rest: &str) -> String {
        format!("/{rest}")
    }

    pub fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    pub fn is_pipe(metadata: &Metadata) -> bool {
        metadata.file_type().is_fifo() || metadata.file_type().is_socket()
    }

    /// What tells a file from another that takes its name.
    pub fn identity(metadata: &Metadata) -> [u64; 2] {
        [metadata.dev(), metadata.ino()]
    }

    /// What tells a file from every other.
    pub fn unique_name(_path: &str, identity: [u64; 2]) -> String {
        format!("{identity:?}")
    }
}

#[cfg(windows)]
mod own {
    use std::fs::{File, Metadata};
    use std::io;
    use std::os::windows::fs::{FileExt, MetadataExt};

    /// A glob that can match nothing, as no folder may have `<` in its name.
    pub const GLOB_OF_NOTHING: &str = "/</*";

    /// Also takes off the `\\?\` that marks a long path, since its `?` would make a glob.
    pub fn with_slashes(path: &str) -> String {
        let path = path.replace('\\', "/");
        match path.strip_prefix("//?/") {
            Some(rest) => rest.strip_prefix("UNC/").map_or(rest.to_owned(), |share| format!("//{share}")),
            None => path,
        }
    }

    /// The path in `file:///REST`, which may start with a drive letter.
    pub fn path_of_url(rest: &str) -> String {
        if rest.get(1..2) == Some(":") { rest.to_owned() } else { format!("/{rest}") }
    }

    pub fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        file.seek_read(buffer, offset)
    }

    /// Windows has no pipes among its files.
    pub fn is_pipe(_: &Metadata) -> bool {
        false
    }

    /// What tells a file from another that takes its name. Rust does not yet show Windows' own number for that.
    pub fn identity(metadata: &Metadata) -> [u64; 2] {
        [0, metadata.creation_time()]
    }

    /// What tells a file from every other. Its `identity` does not, as many files are made in one tick of the clock.
    pub fn unique_name(path: &str, _identity: [u64; 2]) -> String {
        std::fs::canonicalize(path).map_or(path.to_owned(), |real| real.display().to_string())
    }
}
