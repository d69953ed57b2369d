//! Flux HelmReleases.

use super::carried::{Carried, Chart, from_the_top};
use super::fields::{filled, is_set, items, text};
use super::planned::Planned;
use super::recognise::{has_cluster_name, is_cluster_chart, is_values, names_the_project};
use super::repository::{File, Repository};
use super::stack::Stack;
use super::umbrella::VALUES_FILE;
use super::values_from::values;
use crate::input::Placeholder;
use crate::manifest::names::short_digest;
use crate::yaml::{Node, Span};

pub(super) const GROUP: &str = "helm.toolkit.fluxcd.io/";
const LONGEST_NAME: usize = 53;

pub(super) fn plan(repository: &Repository<'_>, file: &File, release: &Node) -> Vec<Planned> {
    let Some(spec) = release.get("spec") else { return Vec::new() };
    let mut stack = values(repository, file, release, spec);
    let Some(chart) = chart(repository, file, release, &stack.layers.tree) else { return Vec::new() };
    let template = spec.dig("chart.spec").or_else(|| source(repository, file, spec.get("chartRef")?)?.get("spec"));
    if let Some(template) = template.filter(|template| filled(template, "valuesFiles").is_some()) {
        let at = spec.dig("chart.spec.valuesFiles").or(spec.get("chartRef")).unwrap_or(spec).span;
        stack = over_values_files(repository, file, &chart, (template, at), stack);
    }
    let kustomizations = repository.kustomizations();
    let is_patch = kustomizations.is_patch(&file.path) || !names_a_chart(spec);
    if is_patch {
        stack.alter(release.entries()[0].key_span, "this is a patch on a HelmRelease");
    } else if let Some(patch) = kustomizations.patch_on(file, release) {
        stack.uses(&patch.owner);
        stack.alter(patch.span, "this patch changes the release's values");
    }
    if let Some(entry) = spec.entries().iter().find(|entry| entry.key == "postRenderers" && !entry.node.is_empty()) {
        stack.alter(entry.key_span, "a post-renderer changes the chart's objects");
    }
    if let Some(entry) = spec.entries().iter().find(|entry| entry.key == "commonMetadata" && !entry.node.is_empty()) {
        let help = "list the release in pgkube.yaml, with these as `cluster.additionalLabels` or `overrides`";
        stack.refuse(entry.key_span, "Flux adds these to the chart's objects", help);
    }

    let (target, given) = (filled(spec, "targetNamespace"), filled(spec, "releaseName"));
    if let (None, Some((owner, affix))) = (given, kustomizations.renaming(&file.path)) {
        stack.uses(owner);
        stack.refuse(affix.span, "this changes the release's name", "set `spec.releaseName` to the name that it has");
    }
    let imposed = kustomizations.namespace_of(&file.path).filter(|_| target.is_none());
    imposed.iter().for_each(|(owner, _)| stack.layers.sources.add(owner.text.source.clone()));
    let mut carried = Carried {
        namespace: target.or(imposed.map(|(_, namespace)| namespace)).or(filled(release, "metadata.namespace")),
        labels: release.dig("metadata.labels"),
        destination: spec.dig_str("kubeConfig.secretRef.name").or(spec.dig_str("kubeConfig.configMapRef.name")),
        ..Carried::new(file, given.or(filled(release, "metadata.name")), stack)
    };
    if let (None, Some(target)) = (given, target.and_then(Node::as_str)) {
        carried.name = carried.name.map(|name| format!("{target}-{name}"));
    }
    carried.name = carried.name.map(shortened);
    let mut releases = carried.plan(repository, &chart);
    releases.iter_mut().for_each(|release| release.is_fragment = is_patch);
    releases
}

/// Flux builds the chart with `valuesFiles` in place of its `values.yaml`. They are named from the top of its source.
fn over_values_files(
    repository: &Repository<'_>,
    file: &File,
    chart: &Chart,
    (template, at): (&Node, Span),
    mut stack: Stack,
) -> Stack {
    let is_local = matches!(chart, Chart::Local(_));
    for name in items(template, "valuesFiles").iter().rev().filter_map(Node::as_str) {
        let path = from_the_top(repository, file, name, |path| is_local && repository.is_file(path));
        let may_be_absent = match is_local {
            true => is_set(template, "ignoreMissingValuesFiles") && !Placeholder::any_in(name),
            false => name.rsplit('/').next() == Some(VALUES_FILE),
        };
        if let Some(values) = path.and_then(|path| repository.existing(&path)) {
            repository.claim(&values.path);
            stack = stack.over(&values);
            stack.replaces_defaults = true;
        } else if !may_be_absent {
            stack.hide(at, format!("the values file `{name}` is not in the repository"));
        }
    }
    stack
}

fn names_a_chart(spec: &Node) -> bool {
    spec.dig("chart.spec.chart").or(spec.get("chartRef")).is_some()
}

fn shortened(name: String) -> String {
    if name.len() <= LONGEST_NAME || Placeholder::any_in(&name) {
        return name;
    }
    let digest = short_digest(&name, 6);
    format!("{}-{digest}", &name[..name.floor_char_boundary(40)])
}

fn chart(repository: &Repository<'_>, file: &File, release: &Node, values: &Node) -> Option<Chart> {
    let of_template = |template: &Node| {
        let (name, reference) = (text(template, "chart"), template.get("sourceRef")?);
        let local = (text(reference, "kind") == "GitRepository").then(|| Chart::in_repository(repository, file, name));
        local.flatten().or_else(|| {
            let found = has_cluster_name(name).then(|| source(repository, file, reference))?;
            let address = found.map_or(text(reference, "name"), |source| text(source, "spec.url"));
            is_cluster_chart(name, address, Some(values)).then_some(Chart::Cluster)
        })
    };
    let spec = release.get("spec")?;
    if !names_a_chart(spec) {
        let name = text(release, "metadata.name");
        let mut bases = repository.named("HelmRelease", name);
        let (file, base) = bases.find(|(_, base)| base.get("spec").is_some_and(names_a_chart))?;
        return chart(repository, file, base, base.dig("spec.values").unwrap_or(values)).filter(|_| !values.is_empty());
    }
    let Some(reference) = spec.get("chartRef") else { return of_template(spec.dig("chart.spec")?) };
    match source(repository, file, reference) {
        Some(chart) if text(reference, "kind") == "HelmChart" => of_template(chart.get("spec")?),
        Some(source) => is_cluster_chart(text(source, "spec.url"), "", Some(values)).then_some(Chart::Cluster),
        None => {
            let name = text(reference, "name");
            (is_values(values) && (names_the_project(name) || name == "cluster")).then_some(Chart::Cluster)
        }
    }
}

/// The source that a reference means: of several with its name, that in the nearest folder.
fn source<'a>(repository: &'a Repository<'_>, file: &File, reference: &'a Node) -> Option<&'a Node> {
    let nearness = |other: &File| file.path.iter().zip(&other.path).take_while(|(one, other)| one == other).count();
    let all = repository.named(text(reference, "kind"), text(reference, "name"));
    all.max_by_key(|(holder, _)| nearness(holder)).map(|(_, source)| source)
}
