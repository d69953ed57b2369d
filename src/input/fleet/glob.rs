//! Argo CD's three sorts of pattern for paths.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::paths::{folder_of, tidy};
use super::repository::Repository;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Glob {
    /// `*` stays within one name, and `**` is any number of folders.
    ValueFiles,
    /// A Git pathspec: `*` crosses folders, and a folder stands for all that is in it.
    GeneratorFiles,
    /// `*` and `**` stay within one name.
    GeneratorFolders,
}

pub(super) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?', '['])
}

impl Glob {
    /// What fits `pattern` from the folder `top`, in the order in which Argo CD takes it.
    pub(super) fn find(self, repository: &Repository<'_>, top: &Path, pattern: &str) -> Vec<PathBuf> {
        let names = Vec::from_iter(pattern.split('/').filter(|name| !name.is_empty()));
        let (fixed, open) = names.split_at(names.iter().position(|name| is_pattern(name)).unwrap_or(names.len()));
        let base = tidy(&top.join(fixed.join("/")));
        if open.is_empty() {
            return match self {
                Glob::GeneratorFolders => Vec::from_iter(repository.is_folder(&base).then_some(base)),
                _ if repository.is_file(&base) => vec![base],
                Glob::GeneratorFiles => repository.listed_in(&base).to_vec(),
                Glob::ValueFiles => Vec::new(),
            };
        }
        let mut open = open.join("/");
        while self != Glob::ValueFiles && open.contains("**") {
            open = open.replace("**", "*");
        }
        let glob = GlobBuilder::new(&open).literal_separator(self != Glob::GeneratorFiles).build();
        let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
        let files = repository.listed_in(&base).iter();
        let mut found: Vec<&Path> = match self {
            Glob::GeneratorFolders => files.flat_map(|file| file.ancestors().skip(1)).collect(),
            _ => files.map(PathBuf::as_path).collect(),
        };
        found.retain(|path| *path != base && path.strip_prefix(&base).is_ok_and(|below| glob.is_match(below)));
        // A folder's own files come before those of the folders in it.
        found.sort_by_key(|path| (folder_of(path), *path));
        found.dedup();
        found.into_iter().map(Path::to_owned).collect()
    }
}
