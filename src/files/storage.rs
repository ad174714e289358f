//! The host's files, with archives as folders, compression undone, and pipes that can be read twice.

use std::any::{Any, TypeId};
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::{Context, Result, bail, ensure};

use super::archive::{Archive, is_archive, is_zip};
use super::compression::{self, Allowance};
use super::local::{self, Version, Watched};
use super::memory::{InMemory, Packed};
use super::paths::join;
use super::stream::{Input, Stream, Verified};
use crate::api::{Fatal, File, Files, MISSING};

/// A file up to this size is read in one go, so there is no point in watching it.
const SMALL_BYTES: u64 = 16 << 10;

type Digest = dyn Any + Send + Sync;

/// What any query of this process holds of a file, by the file's path, size and version. A view scans its source
/// several times, and a pipe has nothing left to give the second.
type Shared = Vec<((String, u64, Option<Version>), Weak<Digest>)>;
static SHARED: Mutex<Shared> = Mutex::new(Vec::new());

type Held = foldhash::HashMap<(String, TypeId), Arc<Digest>>;

/// The files as one binding or one scan sees them.
#[derive(Clone)]
pub struct Storage {
    pub(super) host: Files,
    digests: Arc<Mutex<Held>>,
}

enum Located {
    Outside(Arc<dyn File>),
    Member(Packed),
    Pipe(Arc<Packed>),
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Storage {
    pub fn new(host: &Files) -> Self {
        Storage { host: host.clone(), digests: Arc::default() }
    }

    /// One that sees the files as they are now.
    pub fn renewed(&self) -> Self {
        Storage::new(&self.host)
    }

    /// A file to seek in. `format` is what needs that.
    pub fn open(&self, path: &str, format: &str) -> Result<Arc<dyn File>> {
        let file = self.locate(path)?;
        ensure!(
            compression::split(path).1.is_none(),
            "{format} needs to seek, which it cannot in a compressed file; unpack it"
        );
        match file {
            Located::Outside(file) => Ok(file),
            Located::Member(member) => {
                Ok(Arc::new(InMemory(Allowance::of_file(member.size).read_all(member.read()?, member.size)?)))
            }
            Located::Pipe(_) => bail!("{format} needs to seek, which it cannot in a pipe; save it to a file"),
        }
    }

    /// A file's content from start to end, and its size as stored.
    pub fn read(&self, path: &str) -> Result<(Input, u64)> {
        let (input, size): (Input, _) = match self.locate(path)? {
            Located::Outside(file) => (Box::new(Verified::new(file.clone())), file.size()),
            Located::Member(member) => (member.read()?, member.size),
            Located::Pipe(content) => (content.read()?, content.size),
        };
        Ok((compression::split(path).1.unwrap_or(Ok)(input)?, size))
    }

    pub fn read_all(&self, path: &str) -> Result<Vec<u8>> {
        self.read(path).and_then(|(input, size)| Allowance::of_file(size).read_all(input, size))
    }

    /// As stored.
    pub fn size(&self, path: &str) -> Result<u64> {
        Ok(match self.locate(path)? {
            Located::Outside(file) => file.size(),
            Located::Member(member) => member.size,
            Located::Pipe(content) => content.size,
        })
    }

    pub fn is_stream(&self, path: &str) -> bool {
        compression::split(path).1.is_some() || matches!(self.locate(path), Ok(Located::Pipe(_)))
    }

    /// An archive is one.
    pub fn is_directory(&self, path: &str) -> Result<bool> {
        if let Some((archive, inner)) = self.enclosing(path)? {
            return Ok(archive.folder(inner).is_some());
        }
        let path = if path.is_empty() { "." } else { path };
        Ok(local::metadata(path).is_some_and(|found| found.is_dir()) && self.host.permit_listing(path).is_ok())
    }

    /// Whether a search downwards should enter. It enters no link, as those can form a cycle, and no further archive.
    pub fn is_subfolder(&self, path: &str) -> Result<bool> {
        let is_plain = || !Path::new(path).is_symlink() && (!is_archive(path) || Path::new(path).is_dir());
        Ok(is_plain() && self.is_directory(path)?)
    }

    /// The paths in a directory, in no order, without hidden ones. DuckDB's stable API cannot list, so `std::fs` does.
    pub fn entries(&self, directory: &str) -> Result<Vec<String>> {
        let names: Vec<String> = match self.enclosing(directory)? {
            Some((archive, inner)) => archive.folder(inner).into_iter().flatten().cloned().collect(),
            None => {
                let listed = if directory.is_empty() { "." } else { directory };
                self.host.permit_listing(listed)?;
                let name = |entry: io::Result<std::fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
                let names = std::fs::read_dir(listed).and_then(|entries| entries.map(name).collect());
                names.map_err(|error| Fatal::Access(format!("cannot list {listed}: {error}")))?
            }
        };
        Ok(names.iter().filter(|name| !name.starts_with('.')).map(|name| join(directory, name)).collect())
    }

    /// What `make` makes of a whole file. It is made once for as long as the file stays as it is and a query holds
    /// it. Of each type, this holds only the latest.
    pub fn digest<T: Any + Send + Sync>(&self, path: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        locked(&self.digests).retain(|(other, ty), _| *ty != TypeId::of::<T>() || other == path);
        self.remembered(path, || self.size(path), make)
    }

    /// `size` also asks the host's permission, which what another connection has read must not get around.
    fn remembered<T: Any + Send + Sync>(
        &self,
        path: &str,
        size: impl FnOnce() -> Result<u64>,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let own_key = (path.to_owned(), TypeId::of::<T>());
        if let Some(held) = locked(&self.digests).get(&own_key).and_then(|held| held.clone().downcast().ok()) {
            return Ok(held);
        }
        let key = (path.to_owned(), size()?, local::metadata(path).map(|found| local::version(&found)));
        // Without a version, nothing shows that it is still the same file.
        let shared = locked(&SHARED)
            .iter()
            .filter(|(known, _)| *known == key && key.2.is_some())
            .find_map(|(_, held)| held.upgrade()?.downcast().ok());
        let digest = shared.map_or_else(|| make().map(Arc::new), Ok)?;
        let mut shared = locked(&SHARED);
        shared.retain(|(known, held)| held.upgrade().is_some_and(|held| *known != key || !held.is::<T>()));
        shared.push((key, Arc::downgrade(&digest) as Weak<Digest>));
        locked(&self.digests).insert(own_key, digest.clone());
        Ok(digest)
    }

    fn locate(&self, path: &str) -> Result<Located> {
        if let Some((archive, inner)) = self.enclosing(path)? {
            return Ok(Located::Member(archive.member(inner).context(MISSING)?.clone()));
        }
        self.outside_archives(path)
    }

    fn outside_archives(&self, path: &str) -> Result<Located> {
        let found = local::metadata(path);
        if found.as_ref().is_some_and(local::is_pipe) {
            // Opening a pipe again would wait for a new writer, so permission is asked for its folder.
            let permit =
                || self.host.permit_listing(path.rsplit_once('/').map_or(".", |(folder, _)| folder)).map(|()| 0);
            let drain = || Packed::new(Draining { pipe: self.host.open(path)?, offset: 0 });
            return self.remembered(path, permit, drain).map(Located::Pipe);
        }
        let file = self.host.open(path)?;
        Ok(Located::Outside(match found.filter(|_| file.size() > SMALL_BYTES) {
            Some(found) => Arc::new(Watched { file, path: path.into(), version: local::version(&found) }),
            None => file,
        }))
    }

    /// The archive that this path leads into, and the rest of the path.
    fn enclosing<'a>(&self, path: &'a str) -> Result<Option<(Arc<Archive>, &'a str)>> {
        let mut prefixes = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        let Some(outer) = prefixes.find(|prefix| is_archive(prefix) && !Path::new(prefix).is_dir()) else {
            return Ok(None);
        };
        let open = || self.host.open(outer);
        let read = || {
            let file = open()?;
            let allowance = Allowance::of_file(file.size());
            if is_zip(outer) {
                return Archive::of_zip(Stream::new(file, 0), allowance);
            }
            Archive::of_tar(compression::split(outer).1.unwrap_or(Ok)(Box::new(Verified::new(file)))?, allowance)
        };
        Ok(Some((self.remembered(outer, || Ok(open()?.size()), read)?, &path[outer.len()..])))
    }
}

/// A pipe, whose size is not known.
struct Draining {
    pipe: Arc<dyn File>,
    offset: u64,
}

impl Read for Draining {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pipe.read_at(self.offset, buffer).inspect(|&read| self.offset += read as u64)
    }
}
