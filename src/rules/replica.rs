//! Replica clusters and their promotion.

use serde_json::Value;

use super::annotations::go_field;
use super::common::conflict;
use super::{Cluster, Family, Input};
use crate::cnpg::{ReplicaCluster, filled};
use crate::diagnostic::{Findings, Rule, Severity};
use crate::manifest::decode_base64;

pub(super) const FAMILY: Family = Family { rules: &[&REPLICA_STARTS_EMPTY, &INVALID_PROMOTION_TOKEN], check };

const REPLICA_STARTS_EMPTY: Rule = Rule {
    id: "replica-starts-empty",
    severity: Severity::Error,
    summary: "A replica cluster is to be created with `initdb`",
    explanation: "A replica replays another cluster's WAL, so it must start as a copy of that cluster, and the \
                  operator refuses to create one with `initdb`. A primary that is later demoted keeps its `initdb`. \
                  So in a distributed topology this is a warning: the cluster can be updated so, but not created so.",
    wrong: "\
overrides:
  - kind: Cluster
    patch:
      spec:
        replica: {enabled: true, source: old}
        externalClusters: [{name: old, connectionParameters: {host: old-rw}}]
",
    right: "\
mode: replica
recovery:
  method: pgBasebackup
  methodSettings:
    pgBasebackup:
      connectionParameters: {host: old.example.com, user: copier, sslMode: require}
      secretRefs: {password: {name: old-login, key: password}}
replica:
  topology: standalone
",
};

const INVALID_PROMOTION_TOKEN: Rule = Rule {
    id: "invalid-promotion-token",
    severity: Severity::Error,
    summary: "A promotion token is malformed, or on a cluster that is not being promoted",
    explanation: "A demoted primary publishes a token in `status.demotionToken`. It goes, unchanged, to the cluster \
                  that becomes primary, in the same change that promotes it, and that cluster cannot delay its \
                  replay.",
    wrong: "\
mode: replica
recovery:
  method: objectStorage
  methodSettings:
    objectStorage:
      clusterName: old
      provider: s3
      providerSettings:
        s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
replica:
  topology: distributed
  topologySettings:
    distributed: {primary: true, promotionToken: abc123}
",
    right: "\
mode: replica
recovery:
  method: objectStorage
  methodSettings:
    objectStorage:
      clusterName: old
      provider: s3
      providerSettings:
        s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
replica:
  topology: distributed
  topologySettings: {distributed: {primary: false}}
",
};

const TOKEN_FIELDS: [&str; 6] = [
    "latestCheckpointTimelineID",
    "redoWalFile",
    "databaseSystemIdentifier",
    "latestCheckpointREDOLocation",
    "timeOfLatestCheckpoint",
    "operatorVersion",
];

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let Some(replica) = &cluster.spec.replica else { continue };
        let is_distributed = filled(&replica.primary).is_some();
        if is_distributed && replica.enabled.is_some() {
            conflict(findings, cluster.at("replica.primary"), cluster.at("replica.enabled"))
                .help("`enabled` makes a standalone replica, and `primary` a distributed topology: keep one");
        }
        // The operator asks this only of a cluster that does not exist yet.
        let is_stored = || cluster.object.body.dig("metadata.resourceVersion").is_some();
        if cluster.is_replica() && !cluster.spec.is_clone() && !is_stored() {
            let (field, message, help) = if is_distributed {
                let message = "this cluster can be demoted, but not created as a replica: it starts with initdb";
                ("replica.primary", message, "to create it anew, bootstrap it from the primary's archive")
            } else {
                ("replica", "a replica cannot start with initdb", "bootstrap it by `recovery` or `pg_basebackup`")
            };
            findings.report(&REPLICA_STARTS_EMPTY, cluster.at(field), message).help(help).warning_if(is_distributed);
        }
        if let Some(token) = filled(&replica.promotion_token) {
            check_token(cluster, replica, token, findings);
        }
    }
}

fn check_token(cluster: &Cluster, replica: &ReplicaCluster, token: &str, findings: &mut Findings) {
    let place = cluster.at("replica.promotionToken");
    if replica.min_apply_delay.is_some() {
        conflict(findings, place, cluster.at("replica.minApplyDelay"))
            .help("remove the delay before you promote the cluster");
    } else if cluster.is_replica() {
        let role = cluster.at(if replica.enabled.is_some() { "replica.enabled" } else { "replica.primary" });
        findings
            .report(&INVALID_PROMOTION_TOKEN, place, "a promotion token is for the cluster that becomes primary")
            .related(role, "keeps this one a replica")
            .help("promote the cluster in the same change, or remove the token");
    } else if !is_token(token) {
        findings
            .report(&INVALID_PROMOTION_TOKEN, place, "this is not a demotion token")
            .help("copy all of `status.demotionToken` from the demoted cluster");
    }
}

fn is_token(text: &str) -> bool {
    let content = decode_base64(text).and_then(|json| serde_json::from_slice::<Value>(&json).ok());
    content.is_some_and(|content| {
        TOKEN_FIELDS
            .iter()
            .all(|name| go_field(&content, name).and_then(Value::as_str).is_some_and(|it| !it.is_empty()))
    })
}
