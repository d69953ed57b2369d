//! Names of other objects that no object can have.

use super::select::select;
use super::{Family, Input, Resource};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::names;
use crate::yaml::Node;

pub(super) const FAMILY: Family = Family { rules: &[&IMPOSSIBLE_REFERENCE], check };

const IMPOSSIBLE_REFERENCE: Rule = Rule {
    id: "impossible-reference",
    severity: Severity::Warning,
    summary: "A field refers to a name that no object can have",
    explanation: "Secrets, ConfigMaps, Backups and classes have names of lower-case letters, digits, dashes and dots. \
                  Their keys may also hold capitals and `_`. Any other text is admitted as a reference and is never \
                  found, so whatever needs it waits or fails.",
    wrong: "cluster:\n  roles: [{name: order_service, passwordSecret: {name: order_service}}]\n",
    right: "cluster:\n  roles: [{name: order_service, passwordSecret: {name: order-service}}]\n",
};

/// Patterns of [`select`], each with the kind that it refers to.
type References = &'static [(&'static str, &'static str)];

const CLUSTER: References = &[
    ("spec.superuserSecret.name", "Secret"),
    ("spec.bootstrap.*.secret.name", "Secret"),
    ("spec.bootstrap.recovery.backup.name", "Backup"),
    ("spec.bootstrap.recovery.volumeSnapshots.*.name", "snapshot"),
    ("spec.bootstrap.recovery.volumeSnapshots.tablespaceStorage.*.name", "snapshot"),
    ("spec.bootstrap.initdb.*.secretRefs.*.name", "Secret"),
    ("spec.bootstrap.initdb.*.configMapRefs.*.name", "ConfigMap"),
    ("spec.managed.roles.*.passwordSecret.name", "Secret"),
    ("spec.externalClusters.*.*.name", "Secret"),
    ("spec.externalClusters.*.barmanObjectStore.*.*.name", "Secret"),
    ("spec.externalClusters.*.barmanObjectStore.endpointCA.name", "Secret"),
    ("spec.backup.barmanObjectStore.*.*.name", "Secret"),
    ("spec.backup.barmanObjectStore.endpointCA.name", "Secret"),
    ("spec.backup.volumeSnapshot.className", "VolumeSnapshotClass"),
    ("spec.certificates.*", "Secret"),
    ("spec.imagePullSecrets.*.name", "Secret"),
    ("spec.env.*.valueFrom.secretKeyRef.name", "Secret"),
    ("spec.env.*.valueFrom.configMapKeyRef.name", "ConfigMap"),
    ("spec.envFrom.*.secretRef.name", "Secret"),
    ("spec.envFrom.*.configMapRef.name", "ConfigMap"),
    ("spec.imageCatalogRef.name", "catalog"),
    ("spec.priorityClassName", "PriorityClass"),
    ("spec.*.storageClass", "StorageClass"),
    ("spec.tablespaces.*.storage.storageClass", "StorageClass"),
];

const POOLER: References = &[
    ("spec.pgbouncer.authQuerySecret.name", "Secret"),
    ("spec.pgbouncer.clientCASecret.name", "Secret"),
    ("spec.pgbouncer.clientTLSSecret.name", "Secret"),
    ("spec.pgbouncer.serverCASecret.name", "Secret"),
    ("spec.pgbouncer.serverTLSSecret.name", "Secret"),
];

const STORE: References =
    &[("spec.configuration.*.*.name", "Secret"), ("spec.configuration.endpointCA.name", "Secret")];

/// The instances log that they cannot read these, and go on. Elsewhere a blank is refused, or means "none".
const QUERIES: References = &[
    ("spec.monitoring.customQueriesConfigMap.*.name", "ConfigMap"),
    ("spec.monitoring.customQueriesSecret.*.name", "Secret"),
];

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        report(cluster, CLUSTER, Blank::Passes, input, findings);
        report(cluster, QUERIES, Blank::IsReported, input, findings);
    }
    for pooler in &input.poolers {
        report(pooler, POOLER, Blank::Passes, input, findings);
    }
    for store in &input.stores {
        report(store, STORE, Blank::Passes, input, findings);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Blank {
    Passes,
    IsReported,
}

fn report<Spec>(
    resource: &Resource<Spec>,
    references: References,
    blank: Blank,
    input: &Input,
    findings: &mut Findings,
) {
    // Flux may yet fill a variable in.
    let is_impossible = |text: &str, fits: fn(&str) -> bool| match text {
        "" => blank == Blank::IsReported,
        text => !fits(text) && !text.contains("${"),
    };
    // An object of the input is checked itself.
    let is_elsewhere = |name: &str| !input.objects.iter().any(|object| object.name() == name);
    for (pattern, kind) in references {
        select(&resource.object.body, pattern, &mut |found, node| {
            let Some(name) = node.and_then(Node::as_str) else { return };
            let key = found.holder.get("key").and_then(Node::as_str).filter(|_| pattern.ends_with(".name"));
            // The text is not quoted, since it may be the credential that was meant to be in the Secret.
            let (path, what, help) = if is_impossible(name, names::is_dns_subdomain) {
                (found.path(), "name", "use lower-case letters, digits, `-` and `.`")
            } else if key.is_some_and(|key| is_impossible(key, names::is_data_key)) {
                (found.path().parent().unwrap_or_default().key("key"), "key", "use letters, digits, `-`, `_` and `.`")
            } else {
                return;
            };
            if is_elsewhere(name) {
                let place = Place::Object(resource.position, path);
                findings.report(&IMPOSSIBLE_REFERENCE, place, format!("no {kind} can have this {what}")).help(help);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::select::can_match;
    use super::*;
    use crate::cnpg::{ClusterSpec, ObjectStoreSpec, PoolerSpec};

    #[test]
    fn each_reference_is_a_field_of_its_kind() {
        for (pattern, _) in CLUSTER.iter().chain(QUERIES) {
            assert!(can_match::<ClusterSpec>(&pattern["spec.".len()..]), "{pattern}");
        }
        for (pattern, _) in POOLER {
            assert!(can_match::<PoolerSpec>(&pattern["spec.".len()..]), "{pattern}");
        }
        for (pattern, _) in STORE {
            assert!(can_match::<ObjectStoreSpec>(&pattern["spec.".len()..]), "{pattern}");
        }
    }
}
