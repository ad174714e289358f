//! The host's files as one statement sees them: archives are folders, compression is undone, a pipe can be read
//! twice, and no file changes.

use std::any::Any;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::archive::{Archive, is_archive, is_zip};
use super::cache::{Age, Identity, borrow_or_make};
use super::compression::{Allowance, decompressed, starts_compressed};
use super::first_seen::{FirstSeen, Opened, Steady};
use super::memory::{InMemory, Packed};
use super::paths::{folder_of, is_remote, join};
use super::remote::OpenRemotes;
use super::stream::{Draining, Input, Stream, Verified};
use super::system;
use crate::api::{Fatal, File, Files, Missing, PathKind, Statement, locked};

#[derive(Clone)]
pub struct Storage {
    pub(super) host: Files,
    statement: Arc<Statement>,
    /// What it sees serves only to plan a query.
    is_planning: bool,
}

enum Located {
    Outside(Steady),
    /// A member of an archive, or all that a pipe gave.
    Held(Packed),
}

/// The digest of this type that a statement used last.
struct Latest<T>(Mutex<Option<(String, Arc<T>)>>);

impl Storage {
    /// A command plans its queries by the snapshot that it holds, so it lists a folder once.
    pub fn for_planning(host: &Files) -> Self {
        let held = Statement::held_by(host.connection());
        Storage { host: host.clone(), is_planning: held.is_none(), statement: held.unwrap_or_else(Statement::start) }
    }

    /// The same host's files, for a scan of this statement.
    pub fn during(&self, statement: &Arc<Statement>) -> Self {
        Storage { host: self.host.clone(), statement: statement.clone(), is_planning: false }
    }

    /// The files as they are now, whatever this statement saw of them.
    pub fn afresh(&self) -> Self {
        self.during(&Statement::start())
    }

    /// A value that all scans of the statement share. See `Statement::once`.
    pub fn once<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        self.statement.once(key, make)
    }

    /// A file to seek in. One that is compressed, piped or in an archive is unpacked into memory for that.
    pub fn open(&self, path: &str) -> Result<Arc<dyn File>> {
        if let Located::Outside(Steady { file, has_grown, .. }) = self.locate(path)? {
            ensure!(!has_grown, Fatal::Changed);
            // Asking a remote file costs a request, so there its name must suggest it.
            let may_be_compressed = !file.is_remote() || super::compression::extension(path).0 != path;
            if !may_be_compressed || !is_compressed(Stream::new(file.clone(), 0))? {
                return Ok(file);
            }
        }
        Ok(self.digest(path, || Ok(InMemory(self.read_all(path)?)))?)
    }

    /// A file's content from start to end, and its size as stored.
    pub fn read(&self, path: &str) -> Result<(Input, u64)> {
        let (stored, size) = self.read_stored(path)?;
        Ok((decompressed(stored)?, size))
    }

    fn read_stored(&self, path: &str) -> Result<(Input, u64)> {
        Ok(match self.locate(path)? {
            Located::Outside(Steady { file, checksum, .. }) => {
                let size = file.size();
                (Box::new(Verified::new(file, checksum)), size)
            }
            Located::Held(content) => (content.read()?, content.size),
        })
    }

    pub fn read_all(&self, path: &str) -> Result<Vec<u8>> {
        let (input, size) = self.read(path)?;
        Allowance::of_file(size).read_all(input, size)
    }

    /// As stored.
    pub fn size(&self, path: &str) -> Result<u64> {
        Ok(match self.locate(path)? {
            Located::Outside(steady) => steady.file.size(),
            Located::Held(content) => content.size,
        })
    }

    /// When a file had last been written to as the statement first saw it, if that is known.
    pub fn written(&self, path: &str) -> Result<Option<SystemTime>> {
        Ok(match self.locate(path)? {
            Located::Outside(steady) => steady.written,
            Located::Held(content) => content.written,
        })
    }

    pub fn is_compressed(&self, path: &str) -> Result<bool> {
        is_compressed(self.read_stored(path)?.0)
    }

    /// Whether reading it would wait for a writer.
    pub fn is_pipe(&self, path: &str) -> bool {
        self.is_visible(path, PathKind::Pipe)
    }

    /// What is at a path outside of archives. It is `None` too where the host's settings keep that from the user.
    pub(super) fn visible_kind(&self, path: &str) -> Option<PathKind> {
        let path = if path.is_empty() { "." } else { path };
        let kind = self.host.stat(path)?.kind;
        let is_visible = match kind {
            PathKind::Folder => self.host.permit_listing(path).is_ok(),
            // Opening a pipe would wait for a writer, so permission is asked for its folder.
            PathKind::Pipe => self.host.permit_listing(folder_of(path)).is_ok(),
            PathKind::File => self.host.permit_listing(folder_of(path)).is_ok() || self.host.open(path).is_ok(),
        };
        is_visible.then_some(kind)
    }

    /// As `visible_kind`, without asking the host about each ordinary file.
    fn is_visible(&self, path: &str, kind: PathKind) -> bool {
        let stat = self.host.stat(if path.is_empty() { "." } else { path });
        stat.is_some_and(|stat| stat.kind == kind) && self.visible_kind(path).is_some()
    }

    /// An archive is one.
    pub fn is_directory(&self, path: &str) -> Result<bool> {
        if let Some((archive, inner)) = self.enclosing(path)? {
            return Ok(archive.folder(inner).is_some());
        }
        Ok(self.is_visible(path, PathKind::Folder))
    }

    /// Whether a search downwards should enter. It enters no link, as those can form a cycle, and no further archive.
    pub fn is_subfolder(&self, path: &str) -> Result<bool> {
        Ok(!self.is_archive(path) && !self.is_link(path)? && self.is_directory(path)?)
    }

    /// Whether it is an archive that does not lie in another. The answer does not open it.
    pub fn is_archive(&self, path: &str) -> bool {
        self.outermost_archive(path) == Some(path)
    }

    pub fn is_link(&self, path: &str) -> Result<bool> {
        Ok(match self.enclosing(path)? {
            Some((archive, inner)) => archive.is_link(inner),
            None => self.host.stat(path).is_some_and(|stat| stat.is_link),
        })
    }

    /// What only the paths of one file or folder have in common, whatever links they lead through.
    pub fn unique_name(&self, path: &str) -> Result<String> {
        Ok(match self.enclosing(path)? {
            Some((archive, inner)) => join(&path[..path.len() - inner.len()], &archive.real_path(inner)?),
            None => self.host.stat(path).map_or(path.into(), |stat| system::unique_name(path, stat.version.identity)),
        })
    }

    /// The paths in a directory, in no order.
    pub fn entries(&self, directory: &str) -> Result<Vec<String>> {
        if let Some((archive, inner)) = self.enclosing(directory)? {
            return Ok(archive.folder(inner).into_iter().flatten().map(|name| join(directory, name)).collect());
        }
        let listed = if directory.is_empty() { "." } else { directory };
        self.host.permit_listing(listed)?;
        let names = self.host.list(listed).map_err(|error| Fatal::Access(format!("cannot list {listed}: {error}")))?;
        Ok(names.iter().map(|name| join(directory, name)).collect())
    }

    /// What `make` makes of a whole file. Of each type, the statement holds only the latest, to bound its memory.
    pub fn digest<T: Any + Send + Sync>(&self, path: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let latest = self.once("", || Ok(Latest::<T>(Mutex::default())))?;
        {
            let mut latest = locked(&latest.0);
            latest.take_if(|(other, _)| other != path);
            if let Some((_, digest)) = &*latest {
                return Ok(digest.clone());
            }
        }
        let digest = borrow_or_make(self.identity(path, self.size(path)?), make)?;
        *locked(&latest.0) = Some((path.to_owned(), digest.clone()));
        Ok(digest)
    }

    /// One for each key and connection, for as long as anyone holds it. Its count tells how many do.
    pub fn token(&self, key: &str) -> Result<Arc<()>> {
        let age = Age::Remote { statement: 0 };
        borrow_or_make(Identity { connection: self.host.connection(), path: key.to_owned(), size: 0, age }, || Ok(()))
    }

    /// A member of an archive is as old as the archive.
    fn identity(&self, path: &str, size: u64) -> Identity {
        let age = match self.host.stat(self.outermost_archive(path).unwrap_or(path)) {
            Some(stat) => Age::Local(stat.version),
            None => Age::Remote { statement: if self.is_planning { 0 } else { self.statement.id } },
        };
        Identity { connection: self.host.connection(), path: path.to_owned(), size, age }
    }

    fn locate(&self, path: &str) -> Result<Located> {
        match self.enclosing(path)? {
            Some((archive, inner)) => Ok(Located::Held(archive.member(inner)?.clone())),
            None => self.locate_outside_archives(path),
        }
    }

    fn locate_outside_archives(&self, path: &str) -> Result<Located> {
        if is_remote(path) {
            let file = self.once("", || Ok(OpenRemotes::default()))?.open(&self.host, path)?;
            let checksum = self.once(path, || Ok(std::sync::OnceLock::new()))?;
            return Ok(Located::Outside(Steady { file, checksum, has_grown: false, written: None }));
        }
        let stat = self.host.stat(path);
        if stat.is_some_and(|stat| stat.kind == PathKind::Pipe) && self.is_pipe(path) {
            return self.drained(path).map(Located::Held);
        }
        let now = match self.host.open(path) {
            Ok(file) => Some(Opened { file, version: stat.map(|stat| stat.version) }),
            Err(error) if error.is::<Missing>() => None,
            Err(error) => return Err(error),
        };
        let first_seen = self.once(path, || Ok(FirstSeen::of(now.as_ref())))?;
        first_seen.steady(&self.host, path, now).map(Located::Outside)
    }

    fn drained(&self, pipe: &str) -> Result<Packed> {
        let held = self.once(pipe, || {
            borrow_or_make(self.identity(pipe, 0), || Packed::new(Draining::new(self.host.open(pipe)?)))
        })?;
        Ok(Packed::clone(&held))
    }

    /// The archive that this path leads into, and the rest of the path.
    fn enclosing<'a>(&self, path: &'a str) -> Result<Option<(Arc<Archive>, &'a str)>> {
        let Some(outer) = self.outermost_archive(path) else { return Ok(None) };
        let held = self.once(outer, || {
            let file: Arc<dyn File> = match self.locate_outside_archives(outer)? {
                Located::Outside(steady) => steady.file,
                Located::Held(piped) => Arc::new(InMemory(Allowance::of_file(piped.size).read_all(piped.read()?, 0)?)),
            };
            borrow_or_make(self.identity(outer, file.size()), || read_archive(outer, file))
        })?;
        Ok(Some((Arc::clone(&held), &path[outer.len()..])))
    }
    fn outermost_archive<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut prefixes = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        prefixes.find(|prefix| is_archive(prefix) && !self.is_visible(prefix, PathKind::Folder))
    }
}

fn read_archive(path: &str, file: Arc<dyn File>) -> Result<Archive> {
    let allowance = Allowance::of_file(file.size());
    if is_zip(path) {
        return Archive::of_zip(Stream::new(file, 0), allowance);
    }
    Archive::of_tar(decompressed(Box::new(Verified::new(file, Arc::default())))?, allowance)
}

fn is_compressed(stored: impl Read) -> Result<bool> {
    let mut start = Vec::new();
    stored.take(8).read_to_end(&mut start)?;
    Ok(starts_compressed(&start))
}
