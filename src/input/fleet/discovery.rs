//! From the files that were named to the releases that they declare, or are part of.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::carried::{Carried, Chart};
use super::fields::text;
use super::paths::{folder_of, is_yaml};
use super::planned::{Layer, Planned};
use super::recognise::{
    is_broken, is_kustomization, is_release_file, may_declare, reads_like_declaration, stands_alone,
};
use super::repository::{CHART_FILE, File, Repository};
use super::stack::Stack;
use super::{
    Found, Named, Purpose, SEVERAL, application_set, argo, flux, helm_charts, helmfile, loose, release_file, umbrella,
};
use crate::diagnostic::{Diagnostic, Findings, Locator};
use crate::input::Unreadable;
use crate::parallel;
use crate::yaml::{Node, Sources};

pub(super) fn discover(repository: &Repository<'_>, named: &[Named], purpose: Purpose) -> Result<Found, Unreadable> {
    let paths = Vec::from_iter(named.iter().map(|named| named.path.as_path()));
    let given = HashSet::<&Path>::from_iter(repository.given.iter().map(PathBuf::as_path));
    // What was given may be a pipe, which can be read only once.
    let own = repository.read_all(&paths, |path, text| given.contains(path) || may_declare(path, text));
    let mut own = own.into_iter().collect::<Result<Vec<_>, _>>()?;
    // For a check any other file may be a part of some release.
    let mut parts = HashSet::<&Path>::from_iter(paths.iter().copied());
    own.iter().filter(|file| is_listing(file) || stands_alone(file)).for_each(|file| _ = parts.remove(&*file.path));
    own.retain(|file| may_declare(&file.path, &file.text.source.text) && !repository.is_template(&file.path));

    let mut found = Found::default();
    for (file, Declared { mut releases, diagnostics }) in own.iter().zip(declared_in(repository, &own)) {
        if is_broken(file) && reads_like_declaration(&file.path, &file.text.source.text, purpose) {
            found.diagnostics.extend(locate(file, &Node::default(), file.text.findings.clone()));
        }
        found.diagnostics.extend(diagnostics);
        releases.iter_mut().for_each(|release| release.is_discovered = !given.contains(file.path.as_path()));
        found.releases.extend(releases);
    }
    if purpose == Purpose::Render {
        // Only a chart leads to the releases made from it.
        parts.retain(|path| path.ends_with(CHART_FILE) && !repository.is_claimed(path));
    }
    if !parts.is_empty() {
        add_users(repository, &own, &parts, purpose, &mut found);
    }
    match purpose {
        Purpose::Check => loose::add(repository, named, &mut found)?,
        Purpose::Render => found.releases.retain(|release| !release.is_fragment),
    }
    Ok(found)
}

/// Adds the releases that are declared elsewhere and read one of `parts`.
fn add_users(
    repository: &Repository<'_>,
    own: &[Arc<File>],
    parts: &HashSet<&Path>,
    purpose: Purpose,
    found: &mut Found,
) {
    let is_user = |release: &Planned| release.reads.iter().any(|path| parts.contains(path.as_path()));
    let planned = HashSet::<&Path>::from_iter(own.iter().map(|file| file.path.as_path()));
    let declaring = repository.declaring();
    let elsewhere = Vec::from_iter(declaring.iter().filter(|file| !planned.contains(file.path.as_path())).cloned());
    for (file, declared) in elsewhere.iter().zip(declared_in(repository, &elsewhere)) {
        let (users, others): (Vec<_>, Vec<_>) = declared.releases.into_iter().partition(is_user);
        if !users.is_empty() && is_listing(file) {
            found.bystanders.extend(others);
        }
        found.releases.extend(users.into_iter().map(|release| Planned { is_discovered: true, ..release }));
    }
    let charts = declaring.iter().filter(|file| file.path.ends_with(CHART_FILE));
    for chart in Vec::from_iter(charts.filter(|chart| !repository.is_claimed(&chart.path))) {
        found.releases.extend(unnamed(repository, chart, purpose).into_iter().filter(is_user));
    }
}

fn is_listing(file: &File) -> bool {
    file.documents().first().is_some_and(|document| is_release_file(&file.path, document))
}

struct Declared {
    releases: Vec<Planned>,
    /// Faults of the file itself.
    diagnostics: Vec<Diagnostic>,
}

fn declared_in(repository: &Repository<'_>, files: &[Arc<File>]) -> impl Iterator<Item = Declared> {
    parallel::map(files, SEVERAL, |file| declared(repository, file))
}

fn declared(repository: &Repository<'_>, file: &File) -> Declared {
    let mut findings = Findings::default();
    let (mut releases, mut diagnostics) = (Vec::new(), Vec::new());
    for document in file.objects() {
        let group = text(document, "apiVersion");
        releases.extend(match text(document, "kind") {
            "HelmRelease" if group.starts_with(flux::GROUP) => flux::plan(repository, file, document),
            "Application" if group.starts_with(argo::GROUP) => {
                argo::plan(repository, file, &argo::Application::written(document), &Stack::new(file))
            }
            "ApplicationSet" if group.starts_with(argo::GROUP) => application_set::plan(repository, file, document),
            _ if is_kustomization(&file.path) => helm_charts::plan(repository, file, document),
            _ if file.path.ends_with(CHART_FILE) => {
                umbrella::claim_parts(repository, folder_of(&file.path), document);
                continue;
            }
            "" if is_release_file(&file.path, document) => {
                let releases = listed(repository, file, document, &mut findings);
                diagnostics.extend(locate(file, document, std::mem::take(&mut findings)));
                releases
            }
            "" => helmfile::plan(repository, file, document),
            _ => continue,
        });
    }
    if !releases.is_empty() {
        diagnostics.extend(locate(file, &Node::default(), file.text.findings.clone()));
    }
    Declared { releases, diagnostics }
}

fn listed(repository: &Repository<'_>, file: &File, document: &Node, findings: &mut Findings) -> Vec<Planned> {
    let mut releases = release_file::plan(&repository.shown(&file.path), &file.text.source, document, findings);
    for release in &mut releases {
        let files =
            release.layers.iter().filter_map(|layer| if let Layer::File(file) = layer { Some(file) } else { None });
        release.reads = files.map(|file| repository.absolute(&file.path)).collect();
        release.reads.iter().for_each(|path| repository.claim(path));
    }
    releases
}

/// The releases of an umbrella chart that nothing deploys. A check also tries each values file in its folder.
fn unnamed(repository: &Repository<'_>, file: &File, purpose: Purpose) -> Vec<Planned> {
    let Some(chart) = file.documents().first().filter(|chart| umbrella::keys(chart).next().is_some()) else {
        return Vec::new();
    };
    let folder = folder_of(&file.path);
    let plan = |stack: Stack| {
        let carried = Carried { name_span: chart.get("name").unwrap_or(chart).span, ..Carried::new(file, None, stack) };
        let releases = carried.plan(repository, &Chart::Local(folder.into()));
        releases.into_iter().map(|release| Planned { is_discovered: true, ..release })
    };
    let overlays = if purpose == Purpose::Check { overlays(repository, folder, chart) } else { Vec::new() };
    let mut base = Stack::new(file);
    base.layers.unknowns.may_be_overlay = !overlays.is_empty();
    let over_base = |overlay: &Arc<File>| {
        let mut stack = base.clone();
        stack.add_file(overlay, overlay.text.source.span(0..0));
        stack
    };
    std::iter::once(base.clone()).chain(overlays.iter().map(over_base)).flat_map(plan).collect()
}

fn overlays(repository: &Repository<'_>, folder: &Path, chart: &Node) -> Vec<Arc<File>> {
    let is_candidate = |path: &&PathBuf| {
        is_yaml(path)
            && **path != folder.join(umbrella::VALUES_FILE)
            && !repository.is_claimed(path)
            && !repository.is_template(path)
            && repository.chart_around(path) == Some(folder)
    };
    let has_section = |file: &Arc<File>| {
        file.documents().first().is_some_and(|values| umbrella::keys(chart).any(|key| values.get(key).is_some()))
    };
    repository
        .listed_in(folder)
        .iter()
        .filter(is_candidate)
        .filter_map(|path| repository.existing(path))
        .filter(has_section)
        .collect()
}

pub(super) fn locate(file: &File, tree: &Node, findings: Findings) -> Vec<Diagnostic> {
    let mut sources = Sources::default();
    sources.add(file.text.source.clone());
    let locator = Locator { sources: &sources, tree, fallback: file.text.source.span(0..0) };
    findings.0.into_iter().map(|finding| locator.locate(finding)).collect()
}
