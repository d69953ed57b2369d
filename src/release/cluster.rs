//! Checks of the `cluster` section and of the components beside it.

use super::resolver::Resolver;
use crate::cnpg::{OperatorVersion, filled};
use crate::decode::{INVALID_VALUE, UNKNOWN_KEY};
use crate::diagnostic::{Rule, Severity};
use crate::values::{Target, given, is_filled};
use crate::yaml::{Node, Path};

pub(super) static CONSOLE_CANNOT_SCALE: Rule = Rule {
    id: "console-cannot-scale",
    severity: Severity::Error,
    summary: "More than one console",
    explanation: "The console is one shell with one home volume, where long-running commands are left and found \
        again. A second pod would be another shell with another volume.",
    wrong: "cluster:\n  console: {enabled: true, replicas: 2}\n",
    right: "cluster:\n  console: {enabled: true, replicas: 1}\n",
};

pub(super) static INSTANCES_UNSET: Rule = Rule {
    id: "instances-unset",
    severity: Severity::Warning,
    summary: "`instances` is null, which means one instance",
    explanation: "A key without a value deletes the default of three, and the operator's own default is a single \
        instance with no failover.",
    wrong: "cluster:\n  instances:\n",
    right: "cluster:\n  instances: 3\n",
};

pub(super) static NAMESPACE_UNKNOWN: Rule = Rule {
    id: "namespace-unknown",
    severity: Severity::Error,
    summary: "Alerts are rendered without a namespace",
    explanation: "Without `-n`, objects get no namespace, so that the pipeline's own applies. Alerts cannot do \
        that: their queries select the cluster's pods by namespace.",
    wrong: "# pgkube render db -f values.yaml\ncluster:\n  monitoring: {enabled: true}\n",
    right: "# pgkube render db -n prod -f values.yaml\ncluster:\n  monitoring: {enabled: true}\n",
};

pub(super) fn operator(resolver: &mut Resolver<'_>) -> OperatorVersion {
    let Some(text) = given(&resolver.values.operator_version) else { return OperatorVersion::default() };
    text.parse().ok().filter(|version: &OperatorVersion| version.is_at_least(OperatorVersion::OLDEST)).unwrap_or_else(
        || {
            let (oldest, current) = (OperatorVersion::OLDEST, OperatorVersion::CURRENT);
            resolver
                .findings
                .report(
                    &INVALID_VALUE,
                    "operatorVersion",
                    format!("`operatorVersion` must be a version from {oldest} on"),
                )
                .help(format!("write it like {current}"));
            OperatorVersion::default()
        },
    )
}

pub(super) fn check(resolver: &mut Resolver<'_>) {
    let cluster = &resolver.values.cluster;
    if cluster.instances.is_none() {
        resolver
            .findings
            .report(&INSTANCES_UNSET, "cluster.instances", "without a value, the cluster gets one instance")
            .help("give a number, or remove the line for the default of 3");
    }
    if cluster.console.enabled && cluster.console.replicas > 1 {
        resolver
            .findings
            .report(&CONSOLE_CANNOT_SCALE, "cluster.console.replicas", "the console cannot scale past one pod")
            .help("set it to 1, or to 0 to stop the console");
    }
    if cluster.initdb.as_ref().is_some_and(|initdb| initdb.import.is_some()) {
        resolver
            .findings
            .report(&UNKNOWN_KEY, "cluster.initdb.import", "`cluster.initdb.import` is not read")
            .on_key()
            .help("set `mode` to import, and describe the import in the top-level `import` and `recovery`");
    }
    let monitoring = &cluster.monitoring;
    if monitoring.enabled && monitoring.prometheus_rule.enabled && resolver.names.namespace.is_none() {
        resolver
            .findings
            .report(&NAMESPACE_UNKNOWN, "cluster.monitoring.enabled", "the alerts need to know the namespace")
            .help("give it with -n");
    }
    if resolver.values.target != Some(Target::StatefulSet) && is_filled(&resolver.values.patroni) {
        resolver.unused("patroni", "target");
    }
    check_wal_storage(resolver);
    check_poolers(resolver);
}

fn check_wal_storage(resolver: &mut Resolver<'_>) {
    let wal = &resolver.values.cluster.wal_storage;
    let is_sized = wal.size.as_ref().is_some_and(|size| size.0 != "1Gi") || filled(&wal.storage_class).is_some();
    if wal.enabled != Some(true)
        && (is_sized || wal.enabled.is_none() && resolver.is_written("cluster.walStorage.size"))
    {
        resolver.unused("cluster.walStorage", "cluster.walStorage.enabled");
    }
}

fn check_poolers(resolver: &mut Resolver<'_>) {
    for (index, pooler) in resolver.tree.get("poolers").map_or(&[][..], Node::items).iter().enumerate() {
        let is_set = |node: Option<&Node>| node.is_some_and(|node| !node.is_empty());
        let nested = pooler.get("pgbouncer").map_or(&[][..], Node::entries);
        for entry in nested.iter().filter(|entry| !entry.node.is_empty() && is_set(pooler.get(&entry.key))) {
            let at = Path::from("poolers").index(index);
            resolver.given_twice(
                at.key("pgbouncer").key(&entry.key),
                at.key(&entry.key),
                &format!("`{}` is given twice", entry.key),
            );
        }
    }
}
