//! A change that a kustomization makes to some of its objects.

use std::path::PathBuf;
use std::sync::Arc;

use super::fields::{items, text};
use super::paths::beside;
use super::repository::{File, Repository};
use crate::yaml::{Node, Source, Span, emit, parse};

/// A patch on a carrier that has none of these leaves the release as it is.
const RELEASE_KEYS: [&str; 11] = [
    "values",
    "valueFiles",
    "parameters",
    "fileParameters",
    "postRenderers",
    "commonMetadata",
    "releaseName",
    "targetNamespace",
    "kubeConfig",
    "destination",
    "generators",
];

pub(super) struct Patch {
    pub owner: Arc<File>,
    pub span: Span,
    /// The file that holds it, unless it is inline.
    pub path: Option<PathBuf>,
    kind: String,
    /// Empty for every object of the kind.
    name: String,
    sets_values: bool,
}

impl Patch {
    /// All that `settings`, the body of a kustomization in `owner`, lists.
    pub(super) fn all(repository: &Repository<'_>, owner: &Arc<File>, settings: &Node) -> Vec<Patch> {
        let lists = ["patches", "patchesStrategicMerge", "patchesJson6902"].map(|key| items(settings, key));
        let patches = lists.into_iter().flatten().flat_map(|entry| Patch::read(repository, owner, entry));
        let replacements = items(settings, "replacements").iter();
        patches.chain(replacements.flat_map(|entry| Patch::replacements(repository, owner, entry))).collect()
    }

    /// Whether it may change an object. That of a carrier counts only if it touches the release.
    pub(super) fn fits(&self, kind: &str, name: &str) -> bool {
        let is_carrier = matches!(kind, "HelmRelease" | "Application" | "ApplicationSet");
        (self.kind == kind || (self.kind.is_empty() && is_carrier))
            && (self.name.is_empty() || self.name == name || self.name.contains(['*', '|', '$']))
            && (self.sets_values || !is_carrier)
    }

    fn new(owner: &Arc<File>, entry: &Node, (kind, name): (&str, &str), body: &str) -> Patch {
        Patch {
            owner: owner.clone(),
            span: entry.entries().first().map_or(entry.span, |first| first.key_span),
            path: None,
            kind: kind.to_owned(),
            name: name.to_owned(),
            sets_values: RELEASE_KEYS.iter().any(|key| body.contains(key)),
        }
    }

    fn read(repository: &Repository<'_>, owner: &Arc<File>, entry: &Node) -> Vec<Patch> {
        let name = entry.as_str().filter(|text| !text.contains('\n')).or(entry.dig_str("path"));
        let path = name.map(|name| beside(&owner.path, name));
        let body = path.as_ref().and_then(|path| repository.text_of(path));
        let body = body.as_deref().or(entry.as_str()).unwrap_or(text(entry, "patch"));
        let patch =
            |kind: &str, name: &str| Patch { path: path.clone(), ..Patch::new(owner, entry, (kind, name), body) };
        if let Some(target) = entry.get("target") {
            return vec![patch(text(target, "kind"), text(target, "name"))];
        }
        let documents = parse(&Source::new("", body)).unwrap_or_default().documents;
        documents.iter().map(|document| patch(text(document, "kind"), text(document, "metadata.name"))).collect()
    }

    fn replacements(repository: &Repository<'_>, owner: &Arc<File>, entry: &Node) -> Vec<Patch> {
        let file = entry.dig_str("path").and_then(|name| repository.existing(&beside(&owner.path, name)));
        let written = file.as_ref().and_then(|file| file.documents().first()).unwrap_or(entry);
        let targets = std::iter::once(written).chain(written.items()).flat_map(|it| items(it, "targets"));
        let patch = |target: &Node| {
            let fields = target.get("fieldPaths").map(emit).unwrap_or_default();
            Patch::new(owner, entry, (text(target, "select.kind"), text(target, "select.name")), &fields)
        };
        targets.map(patch).collect()
    }
}
