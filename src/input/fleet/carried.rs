//! A release as Flux, Argo CD, kustomize or helmfile declares it.

use std::path::{Path, PathBuf};

use super::paths::tidy;
use super::planned::{Planned, UNNAMED};
use super::repository::{CHART_FILE, File, Repository};
use super::stack::Stack;
use super::umbrella;
use crate::input::Placeholder;
use crate::release::Identity;
use crate::yaml::{Entry, Node, Span};

pub(super) enum Chart {
    Cluster,
    /// A folder in the repository, which may hold the `cluster` chart, an umbrella over it, or neither.
    Local(PathBuf),
}

pub(super) struct Carried<'a> {
    pub file: &'a File,
    /// `None` if nothing says it.
    pub name: Option<String>,
    pub name_span: Span,
    pub namespace: Option<&'a Node>,
    pub labels: Option<&'a Node>,
    /// The Kubernetes cluster, in the carrier's own words.
    pub destination: Option<&'a str>,
    pub stack: Stack,
}

impl Chart {
    /// `path` is from the top of a Git repository, taken to be that of `file`. A sample may be nested in a larger one.
    pub(super) fn in_repository(repository: &Repository<'_>, file: &File, path: &str) -> Option<Chart> {
        let folder = from_the_top(repository, file, path, |folder| repository.is_file(&folder.join(CHART_FILE)));
        folder.map(Chart::Local)
    }
}

/// The folders that `file` may take for the top of its Git repository, the likeliest first.
pub(super) fn tops<'a>(repository: &'a Repository<'_>, file: &'a File) -> impl Iterator<Item = &'a Path> {
    std::iter::once(repository.root.as_path()).chain(repository.folders_above(&file.path))
}

pub(super) fn from_the_top(
    repository: &Repository<'_>,
    file: &File,
    path: &str,
    exists: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    tops(repository, file).map(|top| tidy(&top.join(path.trim_start_matches('/')))).find(|path| exists(path))
}

impl<'a> Carried<'a> {
    pub(super) fn new(file: &'a File, name: Option<&Node>, stack: Stack) -> Self {
        let name_span = name.map_or(file.text.source.span(0..0), |name| name.span);
        let name = name.and_then(Node::as_str).map(str::to_owned);
        Self { file, name, name_span, namespace: None, labels: None, destination: None, stack }
    }

    /// One release for each time that the chart holds the `cluster` chart.
    pub(super) fn plan(mut self, repository: &Repository<'_>, chart: &Chart) -> Vec<Planned> {
        const SAY_IT: &str = "write it out, or list the release in pgkube.yaml";
        match &self.name {
            Some(name) if Placeholder::any_in(name) => {
                self.stack.refuse(self.name_span, "the release's name is filled in by another tool", SAY_IT);
                self.name = None;
            }
            Some(_) => {}
            None => self.stack.refuse(
                self.name_span,
                "nothing in the repository says what this release is called",
                "name it, as in: pgkube render NAME --chart FOLDER",
            ),
        }
        if let Some(unknown) = self.namespace.take_if(|node| node.as_str().is_some_and(Placeholder::any_in)) {
            self.stack.refuse(unknown.span, "the release's namespace is filled in by another tool", SAY_IT);
        }
        let label = |entry: &Entry| Some((entry.key.to_string(), entry.node.as_str()?.to_owned()));
        let template = Planned {
            identity: Identity {
                name: self.name.clone().unwrap_or_else(|| UNNAMED.into()),
                namespace: self.namespace.and_then(Node::as_str).filter(|it| !it.is_empty()).map(str::to_owned),
                alias: None,
                span: self.name_span,
            },
            is_unnamed: self.name.is_none(),
            destination: self.destination.map(str::to_owned),
            labels: self.labels.map_or(&[][..], Node::entries).iter().filter_map(label).collect(),
            declared_in: Some(self.file.text.source.clone()),
            ..Planned::default()
        };
        let instances = match chart {
            Chart::Cluster => vec![(None, self.stack)],
            Chart::Local(folder) => umbrella::instances(repository, folder, self.stack),
        };
        instances.into_iter().map(|(alias, stack)| template.with_values(alias, stack)).collect()
    }
}
