//! The names of objects, and of those that the operator derives from them.

use super::common::{choices, count, repeats};
use super::{Cluster, Family, Input, Resource};
use crate::cnpg::{self, PoolerSpec};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::{Object, names};

pub(super) const FAMILY: Family =
    Family { rules: &[&INVALID_NAME, &NAME_TOO_LONG, &NAME_TAKEN, &DUPLICATE_OBJECT, &UNKNOWN_KIND], check };

pub const INVALID_NAME: Rule = Rule {
    id: "invalid-name",
    severity: Severity::Error,
    summary: "A name has characters that Kubernetes refuses",
    explanation: "An object's name is made of lower-case letters, digits, and inner dashes and dots. Clusters and \
                  poolers also name Services, so their names start with a letter and have no dots.",
    wrong: "fullnameOverride: 2024-orders\n",
    right: "fullnameOverride: orders-2024\n",
};

pub(super) const NAME_TOO_LONG: Rule = Rule {
    id: "name-too-long",
    severity: Severity::Error,
    summary: "A name is too long, in itself or for what is named after it",
    explanation: "The operator adds to a cluster's name to name its Jobs, and never shortens the result. A Job with a \
                  name over 63 characters is not created, so the cluster is admitted and then waits for ever. The \
                  limit is 50 characters, 48 for `pg_basebackup`, 47 for a recovery or a later major upgrade, and 43 \
                  with snapshots. Poolers and schedules have 63.",
    wrong: "fullnameOverride: orders-database-for-the-european-storefront-production\n",
    right: "fullnameOverride: orders-eu-production\n",
};

pub(super) const NAME_TAKEN: Rule = Rule {
    id: "name-taken",
    severity: Severity::Error,
    summary: "A name belongs to one of the cluster's own objects",
    explanation: "The operator names the Services of a cluster `NAME-rw`, `NAME-ro`, `NAME-r` and `NAME-any`. An \
                  additional Service or a pooler cannot have one of those names, and a pooler cannot have the \
                  cluster's own.",
    wrong: "\
cluster:
  services:
    additional: [{selectorType: rw, serviceTemplate: {metadata: {name: db-cluster-rw}}}]
",
    right: "\
cluster:
  services:
    additional: [{selectorType: rw, serviceTemplate: {metadata: {name: db-cluster-lb}}}]
",
};

const DUPLICATE_OBJECT: Rule = Rule {
    id: "duplicate-object",
    severity: Severity::Error,
    summary: "Two objects have the same kind and name",
    explanation: "The second object would replace the first as it is applied. Names can meet although they differ in \
                  the values: the databases `a_b` and `a-b` both become an object that ends in `a-b`.",
    wrong: "poolers: [{name: main, type: rw}, {name: main, type: ro}]\n",
    right: "poolers: [{name: rw, type: rw}, {name: ro, type: ro}]\n",
};

const UNKNOWN_KIND: Rule = Rule {
    id: "unknown-kind",
    severity: Severity::Error,
    summary: "An object's API version or kind is not one of CloudNativePG's",
    explanation: "The API server has no resource for a misspelt kind or version, and refuses the object.",
    wrong: "\
extraObjects:
  - apiVersion: postgresql.cnpg.io/v1beta1
    kind: Backup
    metadata: {name: first}
    spec: {cluster: {name: other}}
",
    right: "\
extraObjects:
  - apiVersion: postgresql.cnpg.io/v1
    kind: Backup
    metadata: {name: first}
    spec: {cluster: {name: other}}
",
};

const MAX_LABEL: usize = 63;
const MAX_CLUSTER_NAME: usize = 50;

const KINDS: [&str; 11] = [
    "Backup",
    "Cluster",
    "ClusterImageCatalog",
    "Database",
    "DatabaseRole",
    "FailoverQuorum",
    "ImageCatalog",
    "Pooler",
    "Publication",
    "ScheduledBackup",
    "Subscription",
];

pub(super) const SERVICE_NAME_HELP: &str = "use lower-case letters, digits and inner dashes, and start with a letter";

fn check(input: &Input, findings: &mut Findings) {
    // The other names of a release start with the cluster's, and would only repeat its fault.
    let bad_prefix = input
        .clusters
        .iter()
        .map(|cluster| cluster.name)
        .find(|name| input.is_generated() && (name.len() > MAX_CLUSTER_NAME || !names::is_dns1035_label(name)));
    let mut bad_namespace = None;
    for (position, object) in input.own_objects() {
        check_kind(position, object, input, findings);
        if object.kind() == "Cluster" || bad_prefix.is_none_or(|prefix| !object.name().starts_with(prefix)) {
            check_name(position, object, findings);
        }
        if let Some(namespace) = object.namespace().filter(|it| !it.is_empty() && !names::is_dns_label(it))
            && bad_namespace.replace(namespace) != Some(namespace)
        {
            let place = Place::Object(position, "metadata.namespace".into());
            findings
                .report(&INVALID_NAME, place, format!("`{namespace}` is not a valid namespace"))
                .help("use at most 63 lower-case letters, digits and inner dashes");
        }
    }
    check_duplicates(input, findings);
    input.clusters.iter().for_each(|cluster| check_job_names(cluster, findings));
    input.poolers.iter().for_each(|pooler| check_pooler_name(pooler, input, findings));
}

fn check_kind(position: usize, object: &Object, input: &Input, findings: &mut Findings) {
    let (group, kind) = (object.group(), object.kind());
    let known: &[&str] = match group {
        cnpg::GROUP => &KINDS,
        cnpg::BARMAN_GROUP => &["ObjectStore"],
        _ => return,
    };
    let is_newer = input.context.is_newer_than_known();
    if !known.contains(&kind) {
        findings
            .report(&UNKNOWN_KIND, Place::Object(position, "kind".into()), format!("`{group}` has no kind `{kind}`"))
            .help(choices(kind, known.iter().copied(), "check the kind and the API group"))
            .warning_if(is_newer);
    } else if !object.api_version().ends_with("/v1") {
        findings
            .report(&UNKNOWN_KIND, Place::Object(position, "apiVersion".into()), "this API version does not exist")
            .help(format!("write `{group}/v1`"))
            .warning_if(is_newer);
    }
}

fn check_name(position: usize, object: &Object, findings: &mut Findings) {
    let (kind, name) = (object.kind(), object.name());
    let place = || Place::Object(position, "metadata.name".into());
    let (longest, names_a_service, because) = match (object.group(), kind) {
        (cnpg::GROUP, "Cluster") => (MAX_CLUSTER_NAME, true, "the operator takes"),
        (cnpg::GROUP, "Pooler") | ("", "Service") => (MAX_LABEL, true, "a Service takes"),
        (cnpg::GROUP, "ScheduledBackup") => (MAX_LABEL, false, "the label on its Backups takes"),
        ("apps", "StatefulSet") => (52, false, "the revision label of its pods leaves"),
        ("batch", "CronJob") => (52, false, "the names of its Jobs leave"),
        ("batch", "Job") => (MAX_LABEL, false, "the label on its pods takes"),
        // These take nearly any text as a name.
        ("rbac.authorization.k8s.io" | "certificates.k8s.io", _) => return,
        _ => (253, false, "Kubernetes takes"),
    };
    if name.is_empty() {
        if object.body.dig("metadata.generateName").is_none() {
            findings.report(&INVALID_NAME, place(), format!("this {kind} has no name"));
        }
    } else if name.len() > longest {
        let message = format!("the {kind} name `{name}` has {} characters, and {because} {longest}", name.len());
        findings.report(&NAME_TOO_LONG, place(), message).help(shorten_by(name.len() - longest));
    } else if names_a_service && !names::is_dns1035_label(name) {
        findings.report(&INVALID_NAME, place(), format!("`{name}` is not a valid {kind} name")).help(SERVICE_NAME_HELP);
    } else if !names::is_dns_subdomain(name) {
        findings
            .report(&INVALID_NAME, place(), format!("`{name}` is not a valid {kind} name"))
            .help("use lower-case letters, digits, and inner dashes and dots");
    }
}

fn shorten_by(excess: usize) -> String {
    format!("shorten it by {}", count(excess as i64, "character"))
}

fn check_duplicates(input: &Input, findings: &mut Findings) {
    let named: Vec<_> = input.own_objects().filter(|(_, object)| !object.name().is_empty()).collect();
    for (index, first) in repeats(named.iter().map(|(_, object)| object.identity())) {
        let place = |index: usize| Place::Object(named[index].0, "metadata.name".into());
        let object = named[index].1;
        findings
            .report(
                &DUPLICATE_OBJECT,
                place(index),
                format!("there is already a {} `{}`", object.kind(), object.name()),
            )
            .related(place(first), "the first one, which this would replace")
            .help("rename one of the two")
            // Hand-written manifests may be meant for different Kubernetes clusters.
            .warning_if(!input.is_generated());
    }
}

fn check_job_names(cluster: &Cluster, findings: &mut Findings) {
    let spec = &cluster.spec;
    let from_snapshots = spec.recovery().is_some_and(|recovery| recovery.volume_snapshots.is_some());
    // Each Job, with when it is needed if that is not at creation.
    let jobs = [
        (from_snapshots, "snapshot-recovery", None),
        (spec.recovery().is_some(), "full-recovery", None),
        (spec.is_clone() && spec.recovery().is_none(), "pgbasebackup", None),
        (spec.volume_snapshot().is_some(), "snapshot-recovery", Some("a new instance is made from a snapshot")),
        (true, "major-upgrade", Some("the major version is raised")),
    ];
    let length = |role: &str| cluster.name.len() + "-1-".len() + role.len();
    let first_too_long = jobs.into_iter().find(|(applies, role, _)| *applies && length(role) > MAX_LABEL);
    if let Some((_, role, later)) = first_too_long.filter(|_| cluster.name.len() <= MAX_CLUSTER_NAME) {
        let when = later.map(|when| format!(" once {when}")).unwrap_or_default();
        let message = format!("the name is too long for the Job `{}-1-{role}`{when}", cluster.name);
        findings
            .report(&NAME_TOO_LONG, cluster.at_name(), message)
            .label(format!("gives a Job name of {} characters, and the limit is {MAX_LABEL}", length(role)))
            .help(shorten_by(length(role) - MAX_LABEL))
            .warning_if(later.is_some());
    }
}

pub(super) fn is_default_service(cluster_name: &str, name: &str) -> bool {
    matches!(name.strip_prefix(cluster_name), Some("-rw" | "-ro" | "-r" | "-any"))
}

fn check_pooler_name(pooler: &Resource<PoolerSpec>, input: &Input, findings: &mut Findings) {
    let (name, cluster_name) = (pooler.name, pooler.spec.cluster.name.as_str());
    let services = input.clusters.referred_to(pooler, cluster_name).and_then(|it| it.spec.services());
    let is_additional = services.iter().flat_map(|it| &it.additional).any(|it| it.name() == Some(name));
    let owner = if name == cluster_name {
        "its cluster"
    } else if is_default_service(cluster_name, name) || is_additional {
        "a Service of its cluster"
    } else {
        return;
    };
    findings
        .report(&NAME_TAKEN, pooler.at_name(), format!("the pooler `{name}` has the name of {owner}"))
        .help("give the pooler a name of its own");
}
