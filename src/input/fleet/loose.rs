//! The files that belong to no release, and can still be checked: bare values and plain manifests.

use std::path::Path;
use std::sync::Arc;

use super::discovery::locate;
use super::fields::text;
use super::paths::{folder_of, is_yaml, name_of};
use super::planned::{Layer, Planned, UNNAMED};
use super::recognise::{
    MANIFEST_GROUPS, has_values_modeline, is_broken, is_encrypted, is_values, may_be_checked, reads_like_values,
};
use super::repository::{File, Repository};
use super::{Found, Manifests, Named, RENDERED_MARK};
use crate::input::{Layers, Unreadable};
use crate::release::Identity;
use crate::yaml::Node;

/// Names of files and folders that hold what several environments share, or what sets them apart.
const LAYER_NAMES: [&str; 8] = ["base", "common", "default", "defaults", "shared", "overlays", "envs", "environments"];

pub(super) fn add(repository: &Repository<'_>, named: &[Named], found: &mut Found) -> Result<(), Unreadable> {
    let paths = named.iter().map(|named| named.path.as_path());
    let is_data = |path: &Path| is_yaml(path) || path.extension().is_none_or(|extension| extension == "json");
    let paths = paths.filter(|path| is_data(path) && !repository.is_claimed(path));
    for file in repository.read_all(&Vec::from_iter(paths), may_be_checked) {
        let file = file?;
        let source = &file.text.source.text;
        if source.starts_with(RENDERED_MARK) || file.documents().iter().any(is_encrypted) {
            continue;
        }
        let is_values = file.documents().iter().any(is_values) || has_values_modeline(source);
        let is_manifest = |api_version: &str| MANIFEST_GROUPS.iter().any(|group| api_version.starts_with(group));
        let objects = Vec::from_iter(file.objects().filter(|object| is_manifest(text(object, "apiVersion"))));
        let has_manifests = || source.lines().filter_map(|line| line.strip_prefix("apiVersion: ")).any(is_manifest);
        let is_broken = is_broken(&file) && (reads_like_values(source) || has_manifests());
        if !(is_values || is_broken || !objects.is_empty()) || repository.chart_around(&file.path).is_some() {
            continue;
        }
        if is_broken {
            found.diagnostics.extend(locate(&file, &Node::default(), file.text.findings.clone()));
        } else if is_values {
            found.releases.push(bare(repository, &file));
        } else {
            let kustomizations = repository.kustomizations();
            let is_patched = objects.iter().any(|object| kustomizations.patch_on(&file, object).is_some());
            let is_partial = is_patched || kustomizations.is_patch(&file.path);
            found.manifests.push(Manifests { text: file.text.clone(), is_partial });
        }
    }
    Ok(())
}

fn bare(repository: &Repository<'_>, file: &File) -> Planned {
    let mut layers = Layers::default();
    layers.add_text(file.text.clone());
    layers.unknowns.may_be_overlay = may_be_overlay(repository, &file.path);
    Planned {
        identity: Identity { name: UNNAMED.into(), span: file.text.source.span(0..0), ..Identity::default() },
        is_unnamed: true,
        is_fragment: true,
        layers: vec![Layer::Merged(Arc::new(layers))],
        ..Planned::default()
    }
}

/// Whether the names suggest that it is one of several files that are given to Helm together.
fn may_be_overlay(repository: &Repository<'_>, path: &Path) -> bool {
    let is_base = |path: &Path| {
        let mut words = name_of(path).split(['.', '-', '_']).filter(|word| !matches!(*word, "yaml" | "yml" | "values"));
        words.all(|word| LAYER_NAMES.contains(&word))
    };
    let is_itself_base = is_base(path);
    let holds_values =
        |path: &Path| repository.existing(path).is_some_and(|file| file.documents().iter().any(is_values));
    let mut siblings = repository.listed_in(folder_of(path)).iter().filter(|other| *other != path);
    repository.folders_above(path).any(|folder| folder != repository.root && LAYER_NAMES.contains(&name_of(folder)))
        || siblings.any(|other| {
            (is_itself_base || is_base(other))
                && folder_of(other) == folder_of(path)
                && is_yaml(other)
                && holds_values(other)
        })
}
