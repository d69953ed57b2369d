//! Argo CD Applications.

use std::path::Path;
use std::sync::Arc;

use super::argo_values::Helm;
use super::argo_variables::Variables;
use super::carried::{Carried, Chart};
use super::fields::{filled, items, text};
use super::planned::Planned;
use super::recognise::{KUSTOMIZATION_FILES, is_cluster_chart};
use super::repository::{File, Repository};
use super::stack::Stack;
use crate::yaml::{Node, Nulls};

pub(super) const GROUP: &str = "argoproj.io/";

pub(super) struct Application<'a> {
    /// The Application, or its ApplicationSet.
    pub declared: &'a Node,
    pub written: &'a Node,
    /// `written` with its placeholders filled in, as far as they can be.
    pub filled: &'a Node,
}

impl<'a> Application<'a> {
    pub(super) fn written(object: &'a Node) -> Self {
        Self { declared: object, written: object, filled: object }
    }
}

/// `base` has what is known so far.
pub(super) fn plan(repository: &Repository<'_>, file: &File, whole: &Application<'_>, base: &Stack) -> Vec<Planned> {
    let application = whole.filled;
    let plan_one = |(source, written): (&Node, &Node)| {
        let address = text(source, "repoURL");
        let path = filled(source, "path").and_then(Node::as_str);
        let local = path.and_then(|path| Chart::in_repository(repository, file, path));
        let folder = if let Some(Chart::Local(folder)) = &local { Some(folder.as_path()) } else { None };
        let (mut source, mut written, mut stack) = (source.clone(), written.clone(), base.clone());
        for overrides in folder.into_iter().flat_map(|folder| overrides_in(repository, folder, application)) {
            stack.uses(&overrides);
            for patch in overrides.documents() {
                source.merge(patch.clone(), Nulls::Delete);
                written.merge(patch.clone(), Nulls::Delete);
            }
        }
        let source = &source;
        if !is_for_helm(repository, source, folder) {
            return Vec::new();
        }
        let variables = Variables { application: whole, source };
        let helm = Helm { repository, file, folder, sources: sources(application), variables };
        let mut stack = helm.values(source, &written, stack);
        // An OCI source has the chart in its address.
        let name = source.dig_str("chart").or(path.filter(|path| *path != ".")).unwrap_or(address);
        let remote = || is_cluster_chart(name, address, Some(&stack.layers.tree)).then_some(Chart::Cluster);
        let Some(chart) = local.or_else(remote) else { return Vec::new() };
        if let Some(patch) = repository.kustomizations().patch_on(file, whole.declared) {
            stack.uses(&patch.owner);
            stack.alter(patch.span, "this patch changes the release's values");
        }
        let name = filled(source, "helm.releaseName").or(filled(application, "metadata.name"));
        let destination = ["spec.destination.name", "spec.destination.server"].map(|key| text(application, key));
        let is_remote = |it: &&str| !matches!(*it, "" | "in-cluster" | "https://kubernetes.default.svc");
        let carried = Carried {
            namespace: filled(source, "helm.namespace").or(filled(application, "spec.destination.namespace")),
            labels: application.dig("metadata.labels"),
            destination: destination.into_iter().find(is_remote),
            ..Carried::new(file, name, stack)
        };
        carried.plan(repository, &chart)
    };
    sources(application).iter().zip(sources(whole.written)).flat_map(plan_one).collect()
}

fn sources(application: &Node) -> &[Node] {
    match (application.dig("spec.sourceHydrator.drySource"), items(application, "spec.sources")) {
        (Some(source), _) => std::slice::from_ref(source),
        (None, []) => application.dig("spec.source").map_or(&[], std::slice::from_ref),
        (None, sources) => sources,
    }
}

/// Where the source names no tool, a kustomization beside a chart wins over it.
fn is_for_helm(repository: &Repository<'_>, source: &Node, folder: Option<&Path>) -> bool {
    let names = |key: &str| source.get(key).is_some_and(|settings| !settings.is_null());
    let is_kustomized = |folder: &Path| KUSTOMIZATION_FILES.iter().any(|name| repository.is_file(&folder.join(name)));
    let is_only_for_values = names("ref") && !names("path") && !names("chart");
    names("helm")
        || !(["plugin", "kustomize", "directory"].into_iter().any(names)
            || is_only_for_values
            || folder.is_some_and(is_kustomized))
}

/// The files beside a chart that Argo CD merges into the source of an Application.
fn overrides_in(repository: &Repository<'_>, folder: &Path, application: &Node) -> Vec<Arc<File>> {
    let names = [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", text(application, "metadata.name"))];
    names.iter().filter_map(|name| repository.existing(&folder.join(name))).collect()
}
