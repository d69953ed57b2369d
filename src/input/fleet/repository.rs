//! The files around those that were named. They are listed and read only when something refers to them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::index::Index;
use super::kustomize::Kustomizations;
use super::paths::{folder_of, name_of, seen_from, tidy};
use crate::input::{FileKind, Files, Text, Unreadable};
use crate::parallel;
use crate::yaml::Node;

pub(super) const CHART_FILE: &str = "Chart.yaml";
/// Without Git, the top may be a home folder.
const DEPTH_WITHOUT_GIT: usize = 5;

/// Every path here is absolute and tidy.
pub(super) struct Repository<'a> {
    disk: Reader<'a>,
    pub root: PathBuf,
    /// These need not be listed: one may be ignored, or be standard input.
    pub given: Vec<PathBuf>,
    read: Mutex<HashMap<PathBuf, Arc<File>>>,
    listing: OnceLock<Vec<PathBuf>>,
    index: OnceLock<Index>,
    kustomizations: OnceLock<Kustomizations>,
    /// By the chart's folder.
    templates: Mutex<HashMap<PathBuf, Arc<str>>>,
    /// The files and charts that something refers to, whichever chart it is for.
    claimed: Mutex<HashSet<PathBuf>>,
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub files: &'a dyn Files,
    pub current: &'a Path,
}

#[derive(Debug)]
pub(super) struct File {
    pub path: PathBuf,
    /// It has documents beside findings if the faults left it readable.
    pub text: Text,
}

impl File {
    /// Its documents, with a `List` opened.
    pub(super) fn objects(&self) -> impl Iterator<Item = &Node> {
        self.documents().iter().flat_map(|document| match document.dig_str("kind") {
            Some(kind) if kind.ends_with("List") => document.get("items").map_or(&[][..], Node::items),
            _ => std::slice::from_ref(document),
        })
    }

    pub(super) fn documents(&self) -> &[Node] {
        &self.text.parsed.documents
    }
}

impl Reader<'_> {
    pub(super) fn shown(self, path: &Path) -> PathBuf {
        seen_from(self.current, path)
    }

    pub(super) fn kind(self, path: &Path) -> Option<FileKind> {
        self.files.kind(&self.shown(path))
    }

    pub(super) fn list(self, folder: &Path, depth: Option<usize>) -> Result<Vec<PathBuf>, Unreadable> {
        self.files.list(folder, depth).map_err(|source| Unreadable { path: self.shown(folder), source })
    }

    /// Parses the file only if its text is `wanted`.
    fn read(self, path: &Path, wanted: impl Fn(&Path, &str) -> bool) -> Result<Option<Arc<File>>, Unreadable> {
        let shown = self.shown(path);
        let bytes = self.files.bytes(&shown)?;
        let is_wanted = wanted(path, &encoding_rs::UTF_8.decode(&bytes).0);
        Ok(is_wanted.then(|| Arc::new(File { path: path.into(), text: Text::decode_past_faults(&shown, &bytes) })))
    }
}

impl<'a> Repository<'a> {
    pub(super) fn new(disk: Reader<'a>, root: PathBuf, given: Vec<PathBuf>) -> Self {
        let (read, listing, index, kustomizations, templates, claimed) = Default::default();
        Self { disk, root, given, read, listing, index, kustomizations, templates, claimed }
    }

    pub(super) fn shown(&self, path: &Path) -> PathBuf {
        self.disk.shown(path)
    }

    pub(super) fn absolute(&self, shown: &Path) -> PathBuf {
        tidy(&self.disk.current.join(shown))
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        self.disk.kind(path) == Some(FileKind::File)
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        self.disk.kind(path) == Some(FileKind::Folder)
    }

    pub(super) fn read(&self, path: &Path) -> Result<Arc<File>, Unreadable> {
        let file = self.read_all(&[path], |_, _| true).pop();
        file.unwrap_or_else(|| Err(Unreadable { path: self.shown(path), source: std::io::ErrorKind::NotFound.into() }))
    }

    pub(super) fn existing(&self, path: &Path) -> Option<Arc<File>> {
        let known = self.known(path);
        known.or_else(|| self.is_file(path).then(|| self.read(path).ok()).flatten())
    }

    pub(super) fn text_of(&self, path: &Path) -> Option<String> {
        String::from_utf8(self.is_file(path).then(|| self.disk.files.read(&self.shown(path)))?.ok()?).ok()
    }

    fn known(&self, path: &Path) -> Option<Arc<File>> {
        locked(&self.read).get(path).cloned()
    }

    /// Those whose text is `wanted`, in order. What was parsed is kept.
    pub(super) fn read_all(
        &self,
        paths: &[&Path],
        wanted: impl Fn(&Path, &str) -> bool + Sync,
    ) -> Vec<Result<Arc<File>, Unreadable>> {
        let keep = |file: Arc<File>| locked(&self.read).entry(file.path.clone()).or_insert(file).clone();
        for_each_file(paths, |path| match self.known(path) {
            Some(file) => wanted(path, &file.text.source.text).then_some(Ok(file)),
            None => self.disk.read(path, &wanted).map(|file| file.map(keep)).transpose(),
        })
    }

    /// What `look` sees in the text of each file, which is not parsed.
    pub(super) fn skim<T: Send>(&self, paths: &[&Path], look: impl Fn(&Path, &str) -> Option<T> + Sync) -> Vec<T> {
        for_each_file(paths, |path| match self.known(path) {
            Some(file) => look(path, &file.text.source.text),
            None => look(path, &encoding_rs::UTF_8.decode(&self.disk.files.read(&self.shown(path)).ok()?).0),
        })
    }

    /// Every file, in order. What cannot be listed refers to nothing.
    pub(super) fn listing(&self) -> &[PathBuf] {
        let depth = || (!self.root.join(".git").exists()).then_some(DEPTH_WITHOUT_GIT);
        self.listing.get_or_init(|| self.disk.list(&self.root, depth()).unwrap_or_default())
    }

    /// The part of the listing that is below a folder.
    pub(super) fn listed_in(&self, folder: &Path) -> &[PathBuf] {
        let listing = self.listing();
        let rest = &listing[listing.partition_point(|path| path.as_path() <= folder)..];
        &rest[..rest.partition_point(|path| path.starts_with(folder))]
    }

    /// All the text of a chart's templates and its `Chart.yaml`.
    pub(super) fn templates_of(&self, chart: &Path) -> Arc<str> {
        let read = || {
            let files = self.disk.list(&chart.join("templates"), None).unwrap_or_default();
            let texts = files.into_iter().chain([chart.join(CHART_FILE)]).filter_map(|path| self.text_of(&path));
            String::from_iter(texts).into()
        };
        locked(&self.templates).entry(chart.to_owned()).or_insert_with(read).clone()
    }

    pub(super) fn kustomizations(&self) -> &Kustomizations {
        self.kustomizations.get_or_init(|| Kustomizations::of(self))
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(self))
    }

    /// The folders above `path` up to the top of the repository, nearest first.
    pub(super) fn folders_above<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root))
    }

    /// The folder of the Helm chart that a file is part of.
    pub(super) fn chart_around<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.folders_above(path).find(|folder| self.is_file(&folder.join(CHART_FILE)))
    }

    pub(super) fn is_template(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().filter(|folder| name_of(folder) == "templates");
        folders.any(|folder| self.is_file(&folder_of(folder).join(CHART_FILE)))
    }

    pub(super) fn claim(&self, path: &Path) {
        locked(&self.claimed).insert(path.to_owned());
    }

    pub(super) fn is_claimed(&self, path: &Path) -> bool {
        locked(&self.claimed).contains(path)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One file alone starts no thread. Nor does a worker hand files on: it may be filling a `OnceLock`, and while it
/// waited it could take up a task that asks for the same one.
fn for_each_file<T: Send>(paths: &[&Path], work: impl Fn(&Path) -> Option<T> + Sync) -> Vec<T> {
    let least = if rayon::current_thread_index().is_some() { usize::MAX } else { 2 };
    parallel::map(paths, least, |path| work(path)).flatten().collect()
}
