//! Settings that the operator admits, and then passes over or is about to drop.

use jiff::SignedDuration;

use super::object_stores::in_tree_stores;
use super::{Cluster, Family, Input, Resource};
use crate::cnpg::{InitDb, filled};
use crate::diagnostic::{Finding, Findings, Place, Rule, Severity};
use crate::duration;

pub(super) const FAMILY: Family =
    Family { rules: &[&INEFFECTIVE_FIELD, &DEPRECATED_FIELD, &IN_TREE_BACKUPS, &UNCACHED_METRICS], check };

const INEFFECTIVE_FIELD: Rule = Rule {
    id: "ineffective-field",
    severity: Severity::Warning,
    summary: "A field is set that the operator does not act on",
    explanation: "The object is admitted, but another setting wins over this one or switches it off, so what it says \
                  is not what happens.",
    wrong: "cluster:\n  enableSuperuserAccess: false\n  superuserSecret: db-admin\n",
    right: "cluster:\n  enableSuperuserAccess: true\n  superuserSecret: db-admin\n",
};

const DEPRECATED_FIELD: Rule = Rule {
    id: "deprecated-field",
    severity: Severity::Warning,
    summary: "A field is to be removed from the operator",
    explanation: "The field works today, and the operator warns of it on each change. The help names its successor. \
                  In a plain manifest it is a note, since no release is set for the removal.",
    wrong: "cluster:\n  nodeMaintenanceWindow: {inProgress: true}\n",
    right: "cluster:\n  enablePDB: false\n",
};

pub(super) const IN_TREE_BACKUPS: Rule = Rule {
    id: "in-tree-backups",
    severity: Severity::Warning,
    summary: "Object storage is reached through the operator's own Barman support",
    explanation: "CloudNativePG is set to remove its built-in Barman Cloud support in release 1.31, in favour of the \
                  Barman Cloud plugin. The plugin reads the same archive. This is reported only when \
                  `operatorVersion` is newer than 1.30.",
    wrong: "\
operatorVersion: \"1.31\"
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
",
    right: "\
operatorVersion: \"1.31\"
backups:
  objectStorage:
    integration: plugin
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
",
};

pub(super) const UNCACHED_METRICS: Rule = Rule {
    id: "uncached-metrics",
    severity: Severity::Warning,
    summary: "Every scrape runs every metric query",
    explanation: "With `metricsQueriesTTL` at zero no result is reused, so each scraper adds its full load to the \
                  server.",
    wrong: "cluster:\n  monitoring: {metricsQueriesTTL: 0s}\n",
    right: "cluster:\n  monitoring: {metricsQueriesTTL: 30s}\n",
};

const OWN_POD_MONITOR: &str = "write a PodMonitor of your own";
const POD_MONITOR_FIELDS: [&str; 3] =
    ["monitoring.enablePodMonitor", "monitoring.podMonitorRelabelings", "monitoring.podMonitorMetricRelabelings"];

/// `because` completes "this has no effect:".
pub(super) fn report<'f>(findings: &'f mut Findings, place: Place, because: &str) -> &'f mut Finding {
    let message = format!("this has no effect: {because}");
    findings.report(&INEFFECTIVE_FIELD, place, message)
}

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        check_ineffective(cluster, findings);
        if let Some(initdb) = cluster.spec.initdb() {
            check_initdb_options(cluster, initdb, input, findings);
        }
        let no_budget = "set `enablePDB: false` while nodes are drained";
        deprecated(cluster, &["nodeMaintenanceWindow"], no_budget, input, findings);
        deprecated(cluster, &POD_MONITOR_FIELDS, OWN_POD_MONITOR, input, findings);
        if input.context.is_newer_than_known() {
            check_in_tree(cluster, findings);
        }
        let ttl = cluster.spec.monitoring.as_ref().and_then(|it| filled(&it.metrics_queries_ttl));
        if ttl.is_some_and(|ttl| duration::parse(ttl) == Ok(SignedDuration::ZERO)) {
            findings
                .report(
                    &UNCACHED_METRICS,
                    cluster.at("monitoring.metricsQueriesTTL"),
                    "every scrape runs every metric query",
                )
                .help("remove it for the default of 30 seconds");
        }
    }
    for pooler in &input.poolers {
        deprecated(pooler, &POD_MONITOR_FIELDS, OWN_POD_MONITOR, input, findings);
        deprecated(pooler, &["pgbouncer.authQuerySecret"], "use `serverTLSSecret`", input, findings);
    }
}

fn deprecated<Spec>(resource: &Resource<Spec>, fields: &[&str], help: &str, input: &Input, findings: &mut Findings) {
    for field in fields {
        if resource.written(field).is_some_and(|node| !node.is_empty() && node.as_bool() != Some(false)) {
            let name = field.rsplit('.').next().unwrap_or(field);
            findings
                .report(&DEPRECATED_FIELD, resource.at(field), format!("`{name}` is deprecated"))
                .on_key()
                .help(help)
                .severity(if input.is_generated() { Severity::Warning } else { Severity::Note });
        }
    }
}

fn check_ineffective(cluster: &Cluster, findings: &mut Findings) {
    let spec = &cluster.spec;
    if spec.superuser_secret.is_some() && spec.enable_superuser_access != Some(true) {
        report(findings, cluster.at("superuserSecret"), "superuser access is off")
            .related(cluster.at("enableSuperuserAccess"), "leaves `postgres` without a password")
            .help("set `enableSuperuserAccess: true`, or remove the Secret's name");
    }
    if spec.backup.as_ref().is_some_and(|it| filled(&it.retention_policy).is_some()) && spec.in_tree_store().is_none() {
        report(findings, cluster.at("backup.retentionPolicy"), "it prunes only a `barmanObjectStore`")
            .help("for the plugin, set it on the ObjectStore; nothing prunes snapshots");
    }
    if spec.volume_snapshot().is_some_and(|it| filled(&it.wal_class_name).is_some()) && spec.wal_storage.is_none() {
        report(findings, cluster.at("backup.volumeSnapshot.walClassName"), "the cluster has no WAL volume")
            .help("remove it, or add `walStorage`");
    }
}

fn check_initdb_options(cluster: &Cluster, initdb: &InitDb, input: &Input, findings: &mut Findings) {
    if initdb.options.is_empty() {
        return;
    }
    let replaced = [
        "encoding",
        "locale",
        "localeCollate",
        "localeCType",
        "localeProvider",
        "icuLocale",
        "icuRules",
        "builtinLocale",
        "dataChecksums",
        "walSegmentSize",
    ];
    for field in replaced.map(|name| format!("bootstrap.initdb.{name}")) {
        if cluster.written(&field).is_some_and(|node| !node.is_empty()) {
            report(findings, cluster.at(field), "`options` replaces it")
                .related(cluster.at("bootstrap.initdb.options"), "only these reach initdb")
                .help("say all of it in fields, and remove `options`");
        }
    }
    let help = "use `encoding`, the locale fields, `dataChecksums` and `walSegmentSize`";
    deprecated(cluster, &["bootstrap.initdb.options"], help, input, findings);
}

fn check_in_tree(cluster: &Cluster, findings: &mut Findings) {
    for (dotted, _) in in_tree_stores(cluster) {
        findings
            .report(
                &IN_TREE_BACKUPS,
                cluster.at(dotted),
                "the operator's own Barman support is set for removal in 1.31",
            )
            .on_key()
            .help("move to the Barman Cloud plugin, which reads the same archive");
    }
}
