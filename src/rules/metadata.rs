//! What the API server refuses in the labels, annotations and data of any object.

use foldhash::HashSet;

use super::select::select;
use super::{Family, Input};
use crate::cnpg;
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::decode_base64;
use crate::manifest::{Object, names};
use crate::yaml::{Entry, Node, Typed};

pub(super) const FAMILY: Family = Family { rules: &[&INVALID_LABEL, &INVALID_ANNOTATION, &INVALID_DATA], check };

pub const INVALID_LABEL: Rule = Rule {
    id: "invalid-label",
    severity: Severity::Error,
    summary: "A label's key or value is not one that Kubernetes takes",
    explanation: "A label's value is text of at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at \
                  each end. Its key is the same, after an optional DNS prefix and `/`. Free text belongs in an \
                  annotation.",
    wrong: "cluster:\n  additionalLabels: {team: Shop and Billing}\n",
    right: "cluster:\n  additionalLabels: {team: shop-and-billing}\n",
};

pub const INVALID_ANNOTATION: Rule = Rule {
    id: "invalid-annotation",
    severity: Severity::Error,
    summary: "An annotation's key is malformed, or the annotations are too large",
    explanation: "An annotation's key has the form of a label's key, its value is text, and all the annotations of \
                  one object hold at most 256 KiB.",
    wrong: "cluster:\n  annotations: {on call: shop}\n",
    right: "cluster:\n  annotations: {on-call: shop}\n",
};

const INVALID_DATA: Rule = Rule {
    id: "invalid-data",
    severity: Severity::Error,
    summary: "A Secret or ConfigMap has an entry that Kubernetes refuses",
    explanation: "A key of a Secret or ConfigMap becomes a file name, so it holds only letters, digits, `-`, `_` and \
                  `.`. The values under a Secret's `data` are base64, and one object holds at most 1 MiB.",
    wrong: "extraObjects:\n  - {apiVersion: v1, kind: ConfigMap, metadata: {name: seed}, data: {sql/init: SELECT 1}}\n",
    right: "extraObjects:\n  - {apiVersion: v1, kind: ConfigMap, metadata: {name: seed}, data: {init.sql: SELECT 1}}\n",
};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const MAX_DATA_BYTES: usize = 1 << 20;

const KEY_HELP: &str =
    "a key is an optional DNS prefix and `/`, then at most 63 letters, digits and inner `-`, `_` or `.`";

/// The maps of an object that have `labels` and `annotations`, its own and those that the operator passes on.
fn metadata_patterns(kind: &str) -> &'static [&'static str] {
    match kind {
        "Cluster" => &[
            "metadata",
            "spec.inheritedMetadata",
            "spec.serviceAccountTemplate.metadata",
            "spec.backup.volumeSnapshot",
            "spec.managed.services.additional.*.serviceTemplate.metadata",
        ],
        "Pooler" => &["metadata", "spec.template.metadata", "spec.serviceTemplate.metadata"],
        _ => &["metadata"],
    }
}

fn check(input: &Input, findings: &mut Findings) {
    // A release repeats its labels on every object, and one look at each is enough.
    let mut settled = HashSet::default();
    let cluster_name = input.clusters.iter().next().map(|cluster| cluster.name).filter(|_| input.is_generated());
    for (position, object) in input.own_objects() {
        let mut check_entries =
            |pattern: &str, field: &str, rule: &'static Rule, fault: fn(&Entry) -> Option<Fault>| {
                select(&object.body, pattern, &mut |found, node| {
                    for entry in node.and_then(|node| node.get(field)).map_or(&[][..], Node::entries) {
                        let value = entry.node.as_str();
                        let seen = (rule.id, entry.key.as_str(), value, is_text(&entry.node));
                        if settled.contains(&seen) {
                            continue;
                        }
                        let Some(fault) = fault(entry) else {
                            settled.insert(seen);
                            continue;
                        };
                        // A label that only repeats a bad name is reported with that name.
                        let repeats_name =
                            !fault.on_key && value.is_some_and(|it| it == object.name() || Some(it) == cluster_name);
                        if repeats_name {
                            continue;
                        }
                        if input.is_generated() {
                            settled.insert(seen);
                        }
                        let place = Place::Object(position, found.path().join(field).key(&entry.key));
                        // The decoder has already seen the types within CloudNativePG's kinds.
                        if is_text(&entry.node) || !matches!(object.group(), cnpg::GROUP | cnpg::BARMAN_GROUP) {
                            findings.report(rule, place, fault.message).help(fault.help).on_key = fault.on_key;
                        }
                    }
                });
            };
        for pattern in metadata_patterns(object.kind()) {
            check_entries(pattern, "labels", &INVALID_LABEL, label_fault);
            check_entries(pattern, "annotations", &INVALID_ANNOTATION, annotation_fault);
        }
        if object.kind() == "Cluster" {
            check_entries("spec.affinity", "nodeSelector", &INVALID_LABEL, label_fault);
            check_entries("spec.podSelectorRefs.*.selector", "matchLabels", &INVALID_LABEL, label_fault);
        }
        check_annotation_size(position, object, findings);
        if object.group().is_empty() && matches!(object.kind(), "Secret" | "ConfigMap") {
            check_data(position, object, findings);
        }
    }
}

struct Fault {
    message: &'static str,
    help: &'static str,
    on_key: bool,
}

fn is_text(node: &Node) -> bool {
    node.is_null() || node.as_scalar().is_some_and(|scalar| matches!(scalar.typed(), Typed::Text(_)))
}

fn label_fault(entry: &Entry) -> Option<Fault> {
    if !names::is_qualified_name(&entry.key) {
        Some(Fault { message: "this is not a valid label key", help: KEY_HELP, on_key: true })
    } else if !is_text(&entry.node) {
        Some(Fault { message: "a label's value must be text", help: "put it in quotes", on_key: false })
    } else if !names::is_label_value(entry.node.as_str()?) {
        let help = "use at most 63 letters, digits and inner `-`, `_` or `.`, or make it an annotation";
        Some(Fault { message: "this is not a valid label value", help, on_key: false })
    } else {
        None
    }
}

fn annotation_fault(entry: &Entry) -> Option<Fault> {
    if !names::is_qualified_name(&entry.key.to_ascii_lowercase()) {
        Some(Fault { message: "this is not a valid annotation key", help: KEY_HELP, on_key: true })
    } else if !is_text(&entry.node) {
        Some(Fault { message: "an annotation's value must be text", help: "put it in quotes", on_key: false })
    } else {
        None
    }
}

fn check_annotation_size(position: usize, object: &Object, findings: &mut Findings) {
    let entries = object.body.dig("metadata.annotations").map_or(&[][..], Node::entries);
    let size: usize = entries.iter().map(|entry| entry.key.len() + entry.node.as_str().map_or(0, str::len)).sum();
    if size > MAX_ANNOTATION_BYTES {
        let message = format!("the annotations hold {size} bytes, and Kubernetes takes {MAX_ANNOTATION_BYTES}");
        findings
            .report(&INVALID_ANNOTATION, Place::Object(position, "metadata.annotations".into()), message)
            .on_key()
            .help("keep large text in a ConfigMap");
    }
}

fn check_data(position: usize, object: &Object, findings: &mut Findings) {
    let encoded_field = if object.kind() == "Secret" { "data" } else { "binaryData" };
    let mut size = 0;
    for field in ["data", "stringData", "binaryData"] {
        for entry in object.body.get(field).map_or(&[][..], Node::entries) {
            let place = || Place::Object(position, field.into()).key(&entry.key);
            let text = entry.node.as_str().unwrap_or_default();
            if !names::is_data_key(&entry.key) {
                findings
                    .report(&INVALID_DATA, place(), format!("this is not a valid key of a {}", object.kind()))
                    .on_key()
                    .help("use letters, digits, `-`, `_` and `.`");
            }
            if !is_text(&entry.node) {
                findings.report(&INVALID_DATA, place(), "this value must be text").help("put it in quotes");
            } else if field != encoded_field {
                size += text.len();
            } else if let Some(bytes) = decode_base64(text) {
                size += bytes.len();
            } else {
                findings.report(&INVALID_DATA, place(), "this value must be base64").help("encode it with `base64`");
            }
        }
    }
    if size > MAX_DATA_BYTES {
        let message = format!("this {} holds {size} bytes, and Kubernetes takes {MAX_DATA_BYTES}", object.kind());
        findings.report(&INVALID_DATA, Place::Object(position, "data".into()), message).on_key();
    }
}
