//! Names, labels and annotations of rendered objects.

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::template::tree;
use crate::manifest::RELEASE_LABEL;
use crate::release::Release;
use crate::yaml::{Entry, Map, Node, Nulls, Span, Value};

pub(super) const CLUSTER_LABEL: &str = "cnpg.io/cluster";
pub(super) const COMPONENT_LABEL: &str = "app.kubernetes.io/component";
const ARGO_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";

pub(super) struct Metadata<'a> {
    release: &'a Release,
    name: String,
    labels: Map,
    annotations: Map,
}

/// The labels of every object. The user's win over all but the one that orphans are found by.
pub(super) fn common_labels(release: &Release) -> Map {
    let mut labels = Map(Vec::with_capacity(6));
    for (key, value) in [
        ("app.kubernetes.io/name", release.names.short.as_str()),
        ("app.kubernetes.io/instance", &release.names.release),
        ("app.kubernetes.io/part-of", "cloudnative-pg"),
        ("app.kubernetes.io/managed-by", "pgkube"),
    ] {
        labels.0.push(Entry { key: SmolStr::new_static(key), key_span: Span::default(), node: value.into() });
    }
    extend(&mut labels, &release.values.cluster.additional_labels);
    labels.insert(RELEASE_LABEL, release.names.label.as_str());
    labels
}

fn extend(map: &mut Map, pairs: &IndexMap<String, String>) {
    if !pairs.is_empty() {
        map.merge(pairs.iter().map(|(key, text)| (key, Node::text(text))).collect(), Nulls::Keep);
    }
}

impl<'a> Metadata<'a> {
    pub(super) fn of_cluster(release: &'a Release) -> Self {
        Self { release, name: release.names.full.clone(), labels: common_labels(release), annotations: Map::default() }
    }

    /// For an object that belongs to the cluster.
    pub(super) fn named(release: &'a Release, name: String) -> Self {
        let metadata = Self { name, ..Self::of_cluster(release) };
        match metadata.labels.entry(CLUSTER_LABEL) {
            Some(_) => metadata,
            None => metadata.label(CLUSTER_LABEL, &release.names.full),
        }
    }

    pub(super) fn suffixed(release: &'a Release, suffix: &str) -> Self {
        Self::named(release, release.names.of(suffix))
    }

    pub(super) fn label(mut self, key: &str, value: &str) -> Self {
        self.labels.0.reserve_exact(1);
        self.labels.insert(key, value);
        self
    }

    pub(super) fn labels(mut self, labels: &IndexMap<String, String>) -> Self {
        extend(&mut self.labels, labels);
        let release = self.release;
        self.label(RELEASE_LABEL, &release.names.label)
    }

    pub(super) fn annotation(mut self, key: &str, value: &str) -> Self {
        self.annotations.insert(key, value);
        self
    }

    pub(super) fn annotations(mut self, annotations: &IndexMap<String, String>) -> Self {
        extend(&mut self.annotations, annotations);
        self
    }

    /// Has the operator reload the instances when the object changes.
    pub(super) fn reloaded(self) -> Self {
        self.label("cnpg.io/reload", "true")
    }

    /// Adds `cluster.annotations`.
    pub(super) fn annotated(self) -> Self {
        let release = self.release;
        self.annotations(&release.values.cluster.annotations)
    }

    /// For an object whose deletion takes the data with it. What the user wrote on the matter stands.
    pub(super) fn protected(mut self) -> Self {
        if self.release.values.deletion_protection == Some(false) {
            return self;
        }
        let written = self.annotations.entry(ARGO_OPTIONS).and_then(|entry| entry.node.as_str()).unwrap_or_default();
        let mut options: Vec<_> = written.split(',').filter(|option| !option.is_empty()).map(str::to_owned).collect();
        for prefix in ["Prune=", "Delete="] {
            if !options.iter().any(|option| option.trim().starts_with(prefix)) {
                options.push(format!("{prefix}false"));
            }
        }
        self.annotations.insert(ARGO_OPTIONS, Node::text(options.join(",")));
        if self.annotations.entry(FLUX_PRUNE).is_none() {
            self.annotations.insert(FLUX_PRUNE, "disabled");
        }
        self
    }

    pub(super) fn done(self) -> minijinja::Value {
        tree(Node::from_iter([
            ("name", Node::text(self.name)),
            ("namespace", self.release.names.namespace.as_deref().map(Node::text).unwrap_or_default()),
            ("labels", Value::Map(self.labels).into()),
            ("annotations", Value::Map(self.annotations).into()),
        ]))
    }
}
