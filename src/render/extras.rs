//! The last steps for any target: extra objects, overrides, and the final order.

use super::metadata::common_labels;
use super::retype::keep_text_as_text;
use super::{Origin, Rendered, overrides};
use crate::decode::MISSING_KEY;
use crate::diagnostic::Findings;
use crate::manifest::{Object, RELEASE_LABEL, prune_nulls};
use crate::release::Release;
use crate::values::Target;
use crate::yaml::{Node, Nulls, Path, Span, Value};

/// Kinds without a namespace that people ship beside a database. `Cluster` itself has one.
const CLUSTER_SCOPED: [&str; 9] = [
    "Namespace",
    "CustomResourceDefinition",
    "ClusterImageCatalog",
    "ClusterRole",
    "ClusterRoleBinding",
    "PersistentVolume",
    "PriorityClass",
    "StorageClass",
    "VolumeSnapshotClass",
];
const FLUX_SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

pub fn add_extras(release: &Release, rendered: &mut Rendered, findings: &mut Findings) {
    for (index, written) in release.written("extraObjects").items().enumerate() {
        if let Some(object) = extra_object(release, index, written.copy().unwrap_or_default(), findings) {
            rendered.objects.push(object);
            rendered.origins.push(Origin::Extra(index));
        }
    }
    overrides::apply(release, &mut rendered.objects, findings);
    if release.target == Target::StatefulSet || holds(&release.tree, "$$") {
        rendered.objects.iter_mut().for_each(shield_dollar_quotes);
    }
    rendered.sort();
}

fn extra_object(release: &Release, index: usize, mut body: Node, findings: &mut Findings) -> Option<Object> {
    if let Some(key) =
        ["apiVersion", "kind", "metadata.name"].into_iter().find(|key| body.dig_str(key).is_none_or(str::is_empty))
    {
        let path = Path::from("extraObjects").index(index).join(key);
        findings.report(&MISSING_KEY, &path, format!("`{path}` is missing")).help("each item is a whole manifest");
        return None;
    }
    prune_nulls(&mut body);
    let mut labels = Node::from(Value::Map(common_labels(release)));
    let own = body.make("metadata.labels", Span::default())?;
    if !own.is_null() {
        labels.merge(std::mem::take(own), Nulls::Delete);
    }
    if let Some(map) = labels.as_map_mut() {
        map.insert(RELEASE_LABEL, release.names.label.as_str());
    }
    *own = labels;
    let mut object = Object { body };
    if let (None, Some(namespace)) = (object.namespace(), &release.names.namespace)
        && !CLUSTER_SCOPED.contains(&object.kind())
    {
        *object.body.make("metadata.namespace", Span::default())? = Node::text(namespace);
    }
    keep_text_as_text(&mut object);
    Some(object)
}

/// Flux's variable substitution turns `$$` into `$`, which breaks dollar-quoted SQL.
fn shield_dollar_quotes(object: &mut Object) {
    if holds(&object.body, "$$")
        && !holds(&object.body, "${")
        && object.annotation(FLUX_SUBSTITUTE).is_none()
        && let Some(annotations) = object.body.make("metadata.annotations", Span::default())
    {
        annotations.merge(Node::from_iter([(FLUX_SUBSTITUTE, "disabled".into())]), Nulls::Delete);
    }
}

/// `pattern` has a `$`, which little text has.
fn holds(node: &Node, pattern: &str) -> bool {
    match &node.value {
        Value::Null => false,
        Value::Scalar(scalar) => scalar.text.bytes().any(|byte| byte == b'$') && scalar.text.contains(pattern),
        Value::List(items) => items.iter().any(|item| holds(item, pattern)),
        Value::Map(map) => map.0.iter().any(|entry| holds(&entry.node, pattern)),
    }
}
