//! Finds releases where they are declared: in release files, and in the files of other tools that carry values.

mod application_set;
mod argo;
mod argo_values;
mod argo_variables;
mod carried;
mod discovery;
mod expression;
mod fields;
mod flux;
mod generators;
mod glob;
mod helm_charts;
mod helmfile;
mod index;
mod kustomize;
mod loose;
mod patch;
mod paths;
mod planned;
mod recognise;
mod release_file;
mod repository;
mod selection;
mod spans;
mod stack;
mod substitution;
mod umbrella;
mod values_from;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
pub use paths::is_yaml;
pub use planned::{Layer, Planned, UNNAMED, ValuesFile};
pub use release_file::{RELEASE_FILE, ReleaseFile};
pub use selection::Selector;

use super::{FileKind, Files, Placeholder, Text, Unreadable};
use crate::diagnostic::Diagnostic;
use paths::{folder_of, tidy};
use repository::{CHART_FILE, Reader, Repository};
use stack::Stack;

/// How each file of `render --output-dir` starts. Its values were checked, so it is not.
pub const RENDERED_MARK: &str = "# Rendered by pgkube.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Parts of releases count too, and what cannot be known is checked around.
    Check,
    /// Only whole releases that are known in full.
    Render,
}

/// What some paths hold.
#[derive(Debug, Default)]
pub struct Found {
    pub releases: Vec<Planned>,
    /// Not asked for, but in one release file with those that are, so that they may clash.
    pub bystanders: Vec<Planned>,
    pub manifests: Vec<Manifests>,
    /// Faults of the files that declare releases.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Manifests {
    pub text: Text,
    /// Whether it is a patch, or is patched.
    pub is_partial: bool,
}

struct Named {
    path: PathBuf,
    /// As opposed to found in a folder.
    is_given: bool,
}

/// `paths` are files of any sort, and folders.
pub fn find(files: &dyn Files, paths: &[PathBuf], purpose: Purpose) -> Result<Found, Unreadable> {
    let current = current_folder()?;
    let disk = Reader { files, current: &current };
    let mut by_root = IndexMap::<_, Vec<_>>::new();
    let mut seen = HashSet::new();
    for path in paths.iter().map(|path| tidy(&current.join(path))) {
        let is_folder = disk.kind(&path) == Some(FileKind::Folder);
        let named = by_root.entry(root_of(if is_folder { &path } else { folder_of(&path) }, &current)).or_default();
        let paths =
            if is_folder { disk.list(&path, None)?.into_iter().filter(|it| is_yaml(it)).collect() } else { vec![path] };
        let paths = paths.into_iter().filter(|path| seen.insert(path.clone()));
        named.extend(paths.map(|path| Named { path, is_given: !is_folder }));
    }
    let mut all = Found::default();
    for (root, named) in by_root {
        let given = named.iter().filter(|it| it.is_given).map(|it| it.path.clone()).collect();
        let found = discovery::discover(&Repository::new(disk, root, given), &named, purpose)?;
        all.releases.extend(found.releases);
        all.bystanders.extend(found.bystanders);
        all.manifests.extend(found.manifests);
        all.diagnostics.extend(found.diagnostics);
    }
    for release in &mut all.releases {
        release.tolerates_unknowns = purpose == Purpose::Check && !release.is_listed;
    }
    Ok(all)
}

/// The releases that an umbrella chart makes of `release`, whose values are the umbrella's.
pub fn in_chart(files: &dyn Files, folder: &Path, release: &Planned) -> Result<Vec<Planned>, Unreadable> {
    let current = current_folder()?;
    let folder = tidy(&current.join(folder));
    let repository = Repository::new(Reader { files, current: &current }, folder.clone(), Vec::new());
    repository.read(&folder.join(CHART_FILE))?;
    let mut stack = Stack { layers: release.input(files)?.layers, ..Default::default() };
    stack.layers.unknowns.placeholders.push(Placeholder::Secret);
    let instances = umbrella::instances(&repository, &folder, stack);
    Ok(instances.into_iter().map(|(alias, stack)| release.with_values(alias, stack)).collect())
}

/// So many files or releases are worth planning on several threads.
const SEVERAL: usize = 8;

fn current_folder() -> Result<PathBuf, Unreadable> {
    std::env::current_dir().map_err(|source| Unreadable { path: ".".into(), source })
}

/// The top of the Git repository. Without one, the current folder stands in for it if it is above.
fn root_of(folder: &Path, current: &Path) -> PathBuf {
    let top = folder.ancestors().find(|above| above.join(".git").exists());
    top.unwrap_or(if folder.starts_with(current) && current.parent().is_some() { current } else { folder }).to_owned()
}
