//! Rendered manifests as files, for Git.
//!
//! Each file starts with a line that holds its own path. A file without one, a copy included, is never touched.

mod commit;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use crate::input::fleet::{Planned, RENDERED_MARK};
use crate::manifest::Object;
use crate::manifest::names::short_digest;
use crate::release::Names;
use crate::yaml::{self, quoted_if_needed};

const KUSTOMIZATION: &str = "kustomization.yaml";
/// Starts the folder of a kube context. No kustomization lists one, so no build mixes two clusters.
const SITE_MARK: char = '@';
const OWNER_MARK: &str = "# Release: ";
/// File systems take 255 bytes.
const LONGEST_NAME: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is in the way, and pgkube did not write it", .0.display())]
    Foreign(PathBuf),
    #[error("the releases {one} and {other} both need {}", path.display())]
    Shared { path: PathBuf, one: String, other: String },
    #[error("cannot use {}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

/// The file of one object.
pub struct File {
    /// From the top of the folder, parted by `/`.
    name: String,
    release: String,
    text: String,
}

/// What it takes to bring a folder up to date.
pub struct Update {
    folder: PathBuf,
    /// What is listed comes before the kustomization that lists it.
    writes: Vec<(String, String)>,
    removals: Vec<String>,
}

impl File {
    /// A release that the flags describe goes to the top of the folder.
    pub fn of(planned: &Planned, names: &Names, object: &Object) -> File {
        let site = planned.site().map(|site| format!("{SITE_MARK}{}", safe(site)));
        let own = site.into_iter().chain(names.namespace.iter().chain([&names.label]).map(|name| safe(name)));
        let elsewhere = object.namespace().filter(|namespace| Some(*namespace) != names.namespace.as_deref());
        let stem =
            Vec::from_iter([Some(object.kind()), elsewhere, Some(object.name())].into_iter().flatten()).join("-");
        let file = safe(&stem.to_ascii_lowercase()) + ".yaml";
        let name = Vec::from_iter(own.filter(|_| planned.declared_in.is_some()).chain([file])).join("/");
        let release = planned.title().replace(char::is_control, " ");
        let mut text = format!("{}{OWNER_MARK}{release}\n", first_line(&name));
        yaml::emit_into(&mut text, &object.body);
        File { name, release, text }
    }
}

impl Update {
    /// Reads only. Unless `files` are of the whole fleet, the earlier files of other releases stay.
    pub fn plan(folder: &Path, files: Vec<File>, is_whole_fleet: bool) -> Result<Update, Error> {
        let earlier = earlier_files(folder)?;
        let rendered = BTreeSet::from_iter(files.iter().map(|file| file.release.clone()));
        let kept = earlier.iter().filter(|_| !is_whole_fleet).filter_map(|(name, text)| {
            let release = text.lines().nth(1)?.strip_prefix(OWNER_MARK).filter(|it| !rendered.contains(*it))?;
            Some(File { name: name.clone(), release: release.into(), text: text.clone() })
        });
        let mut objects = BTreeMap::<String, File>::new();
        for file in kept.chain(files) {
            let (name, other) = (file.name.clone(), file.release.clone());
            if let Some(first) = objects.insert(name, file) {
                return Err(Error::Shared { path: folder.join(first.name), one: first.release, other });
            }
        }
        let kustomizations = kustomizations(objects.keys());
        let mut writes =
            Vec::from_iter(objects.into_iter().map(|(name, file)| (name, file.text)).chain(kustomizations));
        let wanted = BTreeSet::from_iter(writes.iter().map(|(name, _)| name));
        let removals = earlier.keys().filter(|name| !wanted.contains(name)).cloned().collect();
        for name in wanted.into_iter().filter(|name| !earlier.contains_key(*name)) {
            refuse_obstacle(folder, name)?;
        }
        writes.retain(|(name, text)| earlier.get(name) != Some(text));
        Ok(Update { folder: folder.into(), writes, removals })
    }

    pub fn written(&self) -> impl Iterator<Item = PathBuf> {
        self.writes.iter().map(|(name, _)| self.folder.join(name))
    }

    pub fn removed(&self) -> impl Iterator<Item = PathBuf> {
        self.removals.iter().map(|name| self.folder.join(name))
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.into(), source }
}

fn first_line(name: &str) -> String {
    format!("{RENDERED_MARK} Do not edit {name}\n")
}

fn safe(name: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    let plain = name.trim_start_matches('.').replace(|character| !is_plain(character), "_");
    if plain == name && (1..=LONGEST_NAME).contains(&name.len()) {
        return plain;
    }
    let digest = short_digest(name, 4);
    format!("{}_{digest}", &plain[..plain.len().min(LONGEST_NAME)])
}

/// One for each folder, the deepest first.
fn kustomizations<'a>(names: impl Iterator<Item = &'a String>) -> Vec<(String, String)> {
    let mut folders = BTreeMap::<&str, BTreeSet<&str>>::new();
    for name in names {
        let mut rest = name.as_str();
        while !rest.is_empty() {
            let (folder, entry) = rest.rsplit_once('/').unwrap_or(("", rest));
            if !entry.starts_with(SITE_MARK) {
                folders.entry(folder).or_default().insert(entry);
            }
            rest = folder;
        }
    }
    let file = |(folder, entries): (&str, BTreeSet<&str>)| {
        let name = if folder.is_empty() { KUSTOMIZATION.into() } else { format!("{folder}/{KUSTOMIZATION}") };
        let resources: String = entries.into_iter().map(|entry| format!("  - {}\n", quoted_if_needed(entry))).collect();
        let text = first_line(&name) + "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n";
        (name, text + &resources)
    };
    folders.into_iter().rev().map(file).collect()
}

fn earlier_files(folder: &Path) -> Result<BTreeMap<String, String>, Error> {
    let mut files = BTreeMap::new();
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
    for entry in walk.filter(|_| folder.exists()) {
        let entry = entry.map_err(|error| Error::Io { path: folder.into(), source: io::Error::other(error) })?;
        let path = entry.path();
        if entry.file_type().is_some_and(|kind| kind.is_file()) && path.extension().is_some_and(|it| it == "yaml") {
            let parts = path.strip_prefix(folder).unwrap_or(path).iter().map(|part| part.to_string_lossy());
            let name = Vec::from_iter(parts).join("/");
            let text = own_text(path, &name).map_err(at(path))?;
            files.extend(text.map(|text| (name, text)));
        }
    }
    Ok(files)
}

/// With the line ends that pgkube wrote, whatever Git has made of them.
fn own_text(path: &Path, name: &str) -> io::Result<Option<String>> {
    let mut reader = io::BufReader::new(std::fs::File::open(path)?);
    let mut bytes = Vec::new();
    reader.read_until(b'\n', &mut bytes)?;
    if bytes.trim_ascii_end() != first_line(name).trim_end().as_bytes() {
        return Ok(None);
    }
    reader.read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n")))
}

/// A link counts too, since writing through it would leave the folder.
fn refuse_obstacle(folder: &Path, name: &str) -> Result<(), Error> {
    let steps = Path::new(name).ancestors().filter(|step| !step.as_os_str().is_empty());
    let mut paths = steps.map(|step| folder.join(step)).enumerate();
    let obstacle = paths.find(|(up, path)| path.symlink_metadata().is_ok_and(|found| *up == 0 || !found.is_dir()));
    obstacle.map_or(Ok(()), |(_, path)| Err(Error::Foreign(path)))
}
