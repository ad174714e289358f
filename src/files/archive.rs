//! A tar or zip file as a folder. It is read once from start to end, and its members are kept in memory, compressed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufReader, Read};

use anyhow::{Context, Result, ensure};

use super::compression::{Allowance, extension};
use super::memory::Packed;
use super::stream::{Input, Stream};

/// What a member costs against the limit beside its content, so that their number is limited too.
const MEMBER_BYTES: u64 = 512;

pub struct Archive {
    /// By their paths within it.
    members: BTreeMap<String, Packed>,
    /// The names in each folder. The top one is the empty path.
    folders: BTreeMap<String, BTreeSet<String>>,
}

pub fn is_zip(path: &str) -> bool {
    extension(path).1 == "zip"
}

pub fn is_archive(path: &str) -> bool {
    let (stem, ending) = extension(path);
    ending == "tar" || ending == "zip" || path[stem.len()..].eq_ignore_ascii_case(".tgz")
}

/// Without the `./` and the doubled slashes that archivers and users write.
fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/")
}

impl Archive {
    fn empty() -> Self {
        Archive { members: BTreeMap::new(), folders: [Default::default()].into() }
    }

    pub fn of_tar(input: Input, mut allowance: Allowance) -> Result<Self> {
        let (mut archive, mut tar) = (Archive::empty(), tar::Archive::new(BufReader::new(input)));
        for entry in tar.entries()? {
            let entry = entry.context("not a tar file, or a damaged one")?;
            let (name, size) = (entry.path()?.to_string_lossy().into_owned(), entry.size());
            allowance.spend(size.saturating_add(MEMBER_BYTES))?;
            if entry.header().entry_type().is_hard_link() {
                let target = tidy(&entry.link_name()?.unwrap_or_default().to_string_lossy());
                archive.add(
                    &name,
                    archive.members.get(&target).with_context(|| format!("{name} links to nothing"))?.clone(),
                );
            } else if entry.header().entry_type().is_file() || entry.header().entry_type().is_gnu_sparse() {
                archive.add(&name, whole(entry, size).context(name.clone())?);
            }
        }
        // Only the end of a compressed stream holds its checksum.
        allowance.read_all(tar.into_inner(), 0)?;
        Ok(archive)
    }

    pub fn of_zip(file: Stream, mut allowance: Allowance) -> Result<Self> {
        let mut zip = zip::ZipArchive::new(BufReader::new(file)).context("not a zip file, or one cut short")?;
        let mut archive = Archive::empty();
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            let (name, size) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size());
            allowance.spend(size.saturating_add(MEMBER_BYTES))?;
            if entry.is_file() && !name.starts_with("__MACOSX/") {
                archive.add(&name, whole(entry, size).context(name.clone())?);
            }
        }
        Ok(archive)
    }

    fn add(&mut self, name: &str, content: Packed) {
        let path = tidy(name);
        let mut rest = path.as_str();
        while !rest.is_empty() {
            let (folder, name) = rest.rsplit_once('/').unwrap_or(("", rest));
            rest = if self.folders.entry(folder.into()).or_default().insert(name.into()) { folder } else { "" };
        }
        self.members.insert(path, content);
    }

    pub fn member(&self, path: &str) -> Option<&Packed> {
        self.members.get(&tidy(path))
    }

    /// The names in a folder.
    pub fn folder(&self, path: &str) -> Option<&BTreeSet<String>> {
        self.folders.get(&tidy(path))
    }
}

fn whole(member: impl Read, size: u64) -> Result<Packed> {
    let packed = Packed::new(member.take(size.saturating_add(1)))?;
    ensure!(
        packed.size == size,
        "it does not hold the {size} bytes that it declares, so the archive is cut short or damaged"
    );
    Ok(packed)
}
