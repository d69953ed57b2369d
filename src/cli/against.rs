//! `diff --against`: comparing without a cluster.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::output;
use super::releases::Releases;
use super::source::SourceArgs;
use crate::cnpg::OperatorVersion;
use crate::compile::check_manifests;
use crate::diff::{Baseline, Release, ReleaseDiff, Resource, between_revisions};
use crate::input::fleet::is_yaml;
use crate::input::{Revision, Text, WorkingTree};
use crate::manifest::Object;

pub(super) fn diff(
    against: &Path,
    releases: &[Release],
    source: &SourceArgs,
    files: &WorkingTree,
) -> Result<Vec<ReleaseDiff>> {
    match against.to_str().and_then(|text| text.strip_prefix("git:")) {
        Some(revision) => Ok(between_revisions(rendered_at(revision, source, files)?, releases)),
        None => Ok(Baseline::new(saved_in(against, files)?).diff(&Vec::from_iter(releases))),
    }
}

fn rendered_at(name: &str, source: &SourceArgs, files: &WorkingTree) -> Result<Vec<Release>> {
    let revision = Revision::open(name, files).with_context(|| format!("cannot read the revision `{name}`"))?;
    let earlier = source.fleet_or_none(&revision).and_then(|fleet| Releases::compile(fleet, None));
    if revision.predates_the_files() {
        return Ok(Vec::new());
    }
    let earlier = earlier.with_context(|| format!("at the revision `{name}`"))?;
    if earlier.has_errors() {
        output::diagnostics(&earlier.diagnostics);
        bail!("the sources do not render at the revision `{name}`, so there is nothing to compare with");
    }
    Ok(earlier.releases)
}

fn saved_in(path: &Path, files: &WorkingTree) -> Result<Vec<Resource>> {
    let mut objects = Vec::new();
    let mut has_other_content = false;
    for file in manifest_files(path)? {
        let text = Text::read(files, &file)?;
        if !text.findings.0.is_empty() {
            output::diagnostics(&check_manifests(text, OperatorVersion::CURRENT));
            bail!("cannot compare with {}", file.display());
        }
        // It is what a failed export leaves, and against it every change would pass as harmless.
        if file == path && text.source.text.trim().is_empty() && path != "/dev/null" {
            bail!(
                "{} is empty; see whether the command that made it failed, or compare with /dev/null",
                text.source.name
            );
        }
        has_other_content |= text.parsed.documents.iter().any(|it| !it.is_null() && it.get("kind").is_none());
        objects.extend(Object::all_in(text.parsed).iter().map(Resource::from));
    }
    if objects.is_empty() && has_other_content {
        bail!("{} holds no Kubernetes objects; --against takes rendered manifests, not values", path.display());
    }
    Ok(objects)
}

/// `path` itself, or the YAML and JSON files below it. Rendered folders are often ignored by git, so those count too.
fn manifest_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).sort_by_file_path(Ord::cmp).build();
    let mut files = walk.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        file.is_file() && (is_yaml(file) || file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")))
    });
    Ok(files)
}
