//! A tar or zip file as a folder. It is read once from start to end, and its members are kept in memory, compressed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use super::compression::{Allowance, extension, is_all_zeros};
use super::memory::Packed;
use super::stream::{Input, Stream};
use crate::api::Missing;

/// What a member costs against the limit beside its content, so that their number is limited too.
const MEMBER_BYTES: u64 = 512;
/// How many links one path may lead through, as in Linux.
const MOST_LINKS: usize = 40;

/// Paths are those within the archive. The top folder is the empty path.
pub struct Archive {
    members: BTreeMap<String, Packed>,
    /// The names in each folder.
    folders: BTreeMap<String, BTreeSet<String>>,
    /// Where each symbolic link leads, from its own folder.
    links: BTreeMap<String, String>,
}

pub fn is_zip(path: &str) -> bool {
    extension(path).1 == "zip"
}

pub fn is_archive(path: &str) -> bool {
    ["tar", "zip", "tgz", "txz", "tbz", "tbz2", "tzst"].contains(&extension(path).1.as_str())
}

/// Without the `./` and the doubled slashes that archivers and users write. `zip -r x.zip ../results` also keeps
/// the `../`, which unpacking drops.
fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !["", ".", ".."].contains(part)).collect::<Vec<_>>().join("/")
}

/// A name that is not UTF-8 has its other bytes spelt out, so that no two names become one.
fn name_of(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| bytes.escape_ascii().to_string())
}

impl Archive {
    fn empty() -> Self {
        Archive { members: BTreeMap::new(), folders: [Default::default()].into(), links: BTreeMap::new() }
    }

    pub fn of_tar(input: Input, mut allowance: Allowance) -> Result<Self> {
        let mut archive = Archive::empty();
        let mut tar = tar::Archive::new(BufReader::new(input));
        let mut last_name = String::from("its start");
        for entry in tar.entries()? {
            let entry = entry.context("not a tar file, or a damaged one")?;
            let name = name_of(&entry.path_bytes());
            let target = name_of(&entry.link_name_bytes().unwrap_or_default());
            let kind = entry.header().entry_type();
            let size = entry.size();
            allowance.spend(size.saturating_add(MEMBER_BYTES))?;
            if kind.is_symlink() {
                archive.add_link(&name, target);
            } else if kind.is_hard_link() {
                let content = archive.member(&target).with_context(|| format!("{name} links to nothing"))?;
                archive.add(&name, content.clone());
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let age = entry.header().mtime().ok().map(Duration::from_secs);
                let written = age.and_then(|age| SystemTime::UNIX_EPOCH.checked_add(age));
                archive.add(&name, whole(entry, size, written).with_context(|| name.clone())?);
            }
            last_name = name;
        }
        // A tar file ends in two blocks of zeros, and the library has stopped at the first. Reading on also reaches
        // the checksum of a compressed file.
        let mut rest = tar.into_inner().take(allowance.left());
        ensure!(!rest.fill_buf()?.is_empty(), "the archive is cut short after {last_name}");
        ensure!(
            is_all_zeros(&mut rest)?,
            "the archive is damaged: it seems to end after {last_name}, but more follows"
        );
        archive.rename_pandas_member();
        Ok(archive)
    }

    /// pandas gives the one member of `x.pkl.tar.gz` that same name, though it is a plain pickle.
    fn rename_pandas_member(&mut self) {
        let [(name, content)] = self.members.iter().take(2).collect::<Vec<_>>()[..] else { return };
        let (without_compression, ending) = extension(name);
        let plain_name = without_compression.rsplit_once('.').map_or("", |(stem, _)| stem);
        if ending == "tar" && !extension(plain_name).1.is_empty() {
            let mut renamed = Archive::empty();
            renamed.add(plain_name, content.clone());
            *self = renamed;
        }
    }

    pub fn of_zip(file: Stream, mut allowance: Allowance) -> Result<Self> {
        let mut zip = zip::ZipArchive::new(BufReader::new(file)).context("not a zip file, or one cut short")?;
        let mut archive = Archive::empty();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index)?;
            // Some Windows tools separate folders by backslashes, against the format.
            let raw_name: Vec<u8> =
                entry.name_raw().iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
            let name = name_of(&raw_name);
            let size = entry.size();
            allowance.spend(size.saturating_add(MEMBER_BYTES))?;
            if entry.is_symlink() {
                let mut target = Vec::new();
                entry.by_ref().take(size).read_to_end(&mut target).with_context(|| name.clone())?;
                archive.add_link(&name, name_of(&target));
            } else if !name.ends_with('/') && !name.starts_with("__MACOSX/") {
                let written = entry.last_modified().and_then(zip_time);
                archive.add(&name, whole(entry, size, written).with_context(|| name.clone())?);
            }
        }
        Ok(archive)
    }

    /// A later member replaces an earlier one of its name, as it does when the archive is unpacked.
    fn add(&mut self, name: &str, content: Packed) {
        let path = self.list(name);
        self.links.remove(&path);
        self.members.insert(path, content);
    }

    fn add_link(&mut self, name: &str, target: String) {
        let path = self.list(name);
        self.links.insert(path, target);
    }

    /// Enters a name into its folder, and that into the one above. Gives its path.
    fn list(&mut self, name: &str) -> String {
        let path = tidy(name);
        let mut rest = path.as_str();
        while !rest.is_empty() {
            let (folder, name) = rest.rsplit_once('/').unwrap_or(("", rest));
            let is_new = self.folders.entry(folder.into()).or_default().insert(name.into());
            rest = if is_new { folder } else { "" };
        }
        path
    }

    /// Where a path leads once its links are followed.
    pub fn real_path(&self, path: &str) -> Result<String> {
        if self.links.is_empty() {
            return Ok(tidy(path));
        }
        let mut real: Vec<&str> = Vec::new();
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut links_followed = 0;
        while let Some(name) = pending.pop() {
            match name {
                "" | "." => continue,
                ".." if links_followed > 0 => {
                    ensure!(real.pop().is_some(), "it is a link that leads out of its archive");
                    continue;
                }
                _ => real.push(name),
            }
            if let Some(target) = self.links.get(&real.join("/")) {
                links_followed += 1;
                ensure!(links_followed <= MOST_LINKS, "it is a link that leads back to itself");
                ensure!(!target.starts_with('/'), "it is a link to {target}, which is outside its archive");
                real.pop();
                pending.extend(target.rsplit('/'));
            }
        }
        Ok(real.join("/"))
    }

    pub fn is_link(&self, path: &str) -> bool {
        let path = tidy(path);
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        self.real_path(folder).is_ok_and(|folder| self.links.contains_key(&tidy(&format!("{folder}/{name}"))))
    }

    pub fn member(&self, path: &str) -> Result<&Packed> {
        match self.members.get(&self.real_path(path)?) {
            Some(content) => Ok(content),
            None => bail!(Missing),
        }
    }

    /// The names in a folder.
    pub fn folder(&self, path: &str) -> Option<&BTreeSet<String>> {
        self.folders.get(&self.real_path(path).ok()?)
    }
}

/// A zip file names no time zone, so only the difference between two of its times means anything.
fn zip_time(time: zip::DateTime) -> Option<SystemTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let civil = jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
    Some(jiff::tz::Offset::UTC.to_timestamp(civil).ok()?.into())
}

fn whole(member: impl Read, size: u64, written: Option<SystemTime>) -> Result<Packed> {
    let mut packed = Packed::new(member.take(size.saturating_add(1)))?;
    ensure!(
        packed.size == size,
        "it does not hold the {size} bytes that it declares, so the archive is cut short or damaged"
    );
    packed.written = written;
    Ok(packed)
}
