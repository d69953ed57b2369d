//! The bounds, patterns and closed sets of single fields, which the types do not carry.

use super::common::{DUPLICATE_NAME, MALFORMED_VALUE, repeats};
use super::operator_parameters::is_identifier;
use super::select::select;
use super::{Family, Input, Resource, timestamp};
use crate::cnpg;
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::duration;
use crate::manifest::names;
use crate::quantity::split_digits;
use crate::yaml::{Node, Scalar};
use Limit::{AtLeast, Between, Filled, Form, KeyedBy, OneOf, Present};

pub(super) const FAMILY: Family = Family { rules: &[&OUT_OF_RANGE, &EMPTY_FIELD], check };

pub const OUT_OF_RANGE: Rule = Rule {
    id: "out-of-range",
    severity: Severity::Error,
    summary: "A number is outside the range of its field",
    explanation: "The CRDs and the operator bound many numbers: a cluster has at least one instance, a WAL segment at \
                  most 1024 megabytes. An object with a number outside the range is refused.",
    wrong: "cluster:\n  instances: 0\n",
    right: "cluster:\n  instances: 1\n",
};

pub(super) const EMPTY_FIELD: Rule = Rule {
    id: "empty-field",
    severity: Severity::Error,
    summary: "A field that must have a value has none",
    explanation: "Names, keys and sources that other fields hang on cannot be left out or empty. The object is \
                  refused, or its pods cannot be created.",
    wrong: "cluster:\n  env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: \"\"}}}]\n",
    right: "cluster:\n  env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}]\n",
};

#[derive(Clone, Copy)]
enum Limit {
    AtLeast(i64),
    Between(i64, i64),
    /// Written, even if empty.
    Present,
    /// Written, and not empty text.
    Filled,
    OneOf(&'static [&'static str]),
    /// A list in which no two items have the same values for these keys.
    KeyedBy(&'static [&'static str]),
    /// A test of the text, and words that complete "must be".
    Form(fn(&str) -> bool, &'static str),
}

/// Patterns of [`select`] with their limits.
type Limits = &'static [(&'static str, Limit)];

const DURATION: Limit =
    Form(|text| duration::parse(text).is_ok(), "a duration in the units h, m, s or ms, such as `24h` or `1h30m`");
const TIMESTAMP: Limit = Form(timestamp::is_rfc3339, "an RFC 3339 time, such as `2030-01-01T00:00:00Z`");
const RETENTION: Limit = Form(is_retention, "a number of days, weeks or months, such as `30d`, `4w` or `6m`");
const ACCOUNT_NAME: Limit =
    Form(|text| text.len() <= 253 && names::is_lower_token(text), "lower-case letters, digits and inner dashes");
const IMAGE_KEY: Limit = Form(names::is_dns_label, "at most 63 lower-case letters, digits and inner dashes");
const CATALOG_GROUP: Limit = OneOf(&[cnpg::GROUP]);

const CLUSTER: Limits = &[
    ("instances", AtLeast(1)),
    ("minSyncReplicas", AtLeast(0)),
    ("maxSyncReplicas", AtLeast(0)),
    ("imageCatalogRef.apiGroup", Filled),
    ("imageCatalogRef.apiGroup", CATALOG_GROUP),
    ("imageCatalogRef.name", Filled),
    ("serviceAccountName", ACCOUNT_NAME),
    ("superuserSecret.name", Filled),
    ("postgresUID", USER_ID),
    ("postgresGID", USER_ID),
    ("affinity.topologyKey", Form(|text| text.is_empty() || names::is_qualified_name(text), "the key of a node label")),
    ("primaryLease.*", AtLeast(1)),
    ("env.*.name", Filled),
    ("env.*.valueFrom.secretKeyRef.key", Filled),
    ("env.*.valueFrom.configMapKeyRef.key", Filled),
    ("topologySpreadConstraints", KeyedBy(&["topologyKey", "whenUnsatisfiable"])),
    ("topologySpreadConstraints.*.maxSkew", AtLeast(1)),
    ("topologySpreadConstraints.*.topologyKey", Filled),
    ("topologySpreadConstraints.*.whenUnsatisfiable", Filled),
    ("topologySpreadConstraints.*.whenUnsatisfiable", OneOf(&["DoNotSchedule", "ScheduleAnyway"])),
    ("postgresql.synchronous.number", AtLeast(1)),
    ("postgresql.ldap.server", Filled),
    ("postgresql.ldap.bindSearchAuth.bindPassword.key", Filled),
    (
        "podSelectorRefs.*.name",
        Form(is_selector_name, "lower-case letters, digits and inner `-` or `_`, from a letter"),
    ),
    ("replicationSlots.updateInterval", AtLeast(1)),
    ("replicationSlots.highAvailability.slotPrefix", Form(is_slot_prefix, "lower-case letters, digits and `_`")),
    ("bootstrap.initdb.walSegmentSize", Between(1, 1024)),
    ("bootstrap.recovery.backup.name", Filled),
    ("bootstrap.recovery.volumeSnapshots.storage.name", Filled),
    ("bootstrap.recovery.volumeSnapshots.walStorage.name", Filled),
    ("bootstrap.recovery.volumeSnapshots.tablespaceStorage.*.name", Filled),
    ("externalClusters.*.name", Filled),
    ("replica.minApplyDelay", DURATION),
    ("monitoring.metricsQueriesTTL", DURATION),
    ("backup.retentionPolicy", RETENTION),
    ("plugins.*.name", Filled),
];

const SECCOMP: Limits = &[("type", Filled), ("type", OneOf(&["RuntimeDefault", "Localhost", "Unconfined"]))];

const USER_ID: Limit = Between(0, i32::MAX as i64);
const SECURITY: Limits = &[("runAsUser", USER_ID), ("runAsGroup", USER_ID)];

const CLAIM: Limits = &[
    ("accessModes.*", OneOf(&["ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany"])),
    ("volumeMode", OneOf(&["Filesystem", "Block"])),
];

/// Zero stands for the default.
const PROBES: Limits = &[
    ("*.initialDelaySeconds", AtLeast(0)),
    ("*.periodSeconds", AtLeast(0)),
    ("*.timeoutSeconds", AtLeast(0)),
    ("*.failureThreshold", AtLeast(0)),
    ("liveness.successThreshold", Between(0, 1)),
    ("startup.successThreshold", Between(0, 1)),
];

const AFFINITY: Limits = &[
    ("*.preferredDuringSchedulingIgnoredDuringExecution.*.weight", Between(1, 100)),
    ("*.preferredDuringSchedulingIgnoredDuringExecution.*.podAffinityTerm.topologyKey", Filled),
    ("additionalPodAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.topologyKey", Filled),
    ("additionalPodAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.*.topologyKey", Filled),
];

const ROLE: Limits = &[("name", Filled), ("connectionLimit", AtLeast(-1)), ("validUntil", TIMESTAMP)];

const KEY_SELECTOR: Limits = &[("name", Filled), ("key", Filled)];

const STORE: Limits = &[("destinationPath", Filled), ("wal.maxParallel", AtLeast(1)), ("data.jobs", AtLeast(1))];

const EXTENSION: Limits = &[
    ("name", Form(is_extension_name, "at most 59 lower-case letters, digits and inner `-` or `_`")),
    ("env.*.name", Form(is_variable_name, "letters, digits and `_`, with no digit first")),
    ("env.*.value", Filled),
];

const SERVICE: Limits = &[
    ("type", OneOf(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"])),
    ("ports", KeyedBy(&["port", "protocol"])),
    ("ports.*.port", Between(1, 65535)),
    ("ports.*.protocol", OneOf(&["TCP", "UDP", "SCTP"])),
    ("externalTrafficPolicy", OneOf(&["Cluster", "Local"])),
];

/// For each kind, where in its spec each set of limits applies.
type Sections = &'static [(&'static str, Limits)];

const CLUSTER_SECTIONS: Sections = &[
    ("spec", CLUSTER),
    ("spec.seccompProfile", SECCOMP),
    ("spec.podSecurityContext.seccompProfile", SECCOMP),
    ("spec.securityContext.seccompProfile", SECCOMP),
    ("spec.podSecurityContext", SECURITY),
    ("spec.securityContext", SECURITY),
    ("spec.storage.pvcTemplate", CLAIM),
    ("spec.walStorage.pvcTemplate", CLAIM),
    ("spec.tablespaces.*.storage.pvcTemplate", CLAIM),
    ("spec.probes", PROBES),
    ("spec.affinity", AFFINITY),
    ("spec.managed.roles.*", ROLE),
    ("spec.managed.services.additional.*.serviceTemplate.spec", SERVICE),
    ("spec.postgresql.extensions.*", EXTENSION),
    ("spec.backup.barmanObjectStore", STORE),
    ("spec.backup.barmanObjectStore.endpointCA", KEY_SELECTOR),
    ("spec.externalClusters.*.barmanObjectStore", STORE),
    ("spec.externalClusters.*.barmanObjectStore.endpointCA", KEY_SELECTOR),
    ("spec.externalClusters.*.password", KEY_SELECTOR),
    ("spec.externalClusters.*.sslCert", KEY_SELECTOR),
    ("spec.externalClusters.*.sslKey", KEY_SELECTOR),
    ("spec.externalClusters.*.sslRootCert", KEY_SELECTOR),
    ("spec.bootstrap.initdb.*.secretRefs.*", KEY_SELECTOR),
    ("spec.bootstrap.initdb.*.configMapRefs.*", KEY_SELECTOR),
];

const POOLER: Limits = &[
    ("cluster.name", Filled),
    ("instances", AtLeast(0)),
    ("serviceAccountName", ACCOUNT_NAME),
    ("pgbouncer.imageCatalogRef.apiGroup", Filled),
    ("pgbouncer.imageCatalogRef.apiGroup", CATALOG_GROUP),
    ("pgbouncer.imageCatalogRef.key", IMAGE_KEY),
    ("deploymentStrategy.type", OneOf(&["RollingUpdate", "Recreate"])),
    ("template.spec.containers", Present),
    ("template.spec.containers", KeyedBy(&["name"])),
    ("template.spec.containers.*.env", KeyedBy(&["name"])),
    ("template.spec.containers.*.volumeMounts", KeyedBy(&["mountPath"])),
    ("template.spec.initContainers", KeyedBy(&["name"])),
    ("template.spec.volumes", KeyedBy(&["name"])),
    ("template.spec.imagePullSecrets", KeyedBy(&["name"])),
    ("template.spec.schedulingGates", KeyedBy(&["name"])),
    ("template.spec.hostAliases", KeyedBy(&["ip"])),
    ("template.spec.topologySpreadConstraints", KeyedBy(&["topologyKey", "whenUnsatisfiable"])),
    ("template.spec.containers.*.name", Filled),
    ("template.spec.initContainers.*.name", Filled),
];

const BACKUP: Limits = &[("cluster.name", Filled), ("pluginConfiguration.name", Filled)];

const DATABASE: Limits = &[
    ("cluster.name", Filled),
    ("name", Filled),
    ("connectionLimit", AtLeast(-1)),
    ("schemas.*.name", Filled),
    ("extensions.*.name", Filled),
    ("fdws.*.usage.*.name", Filled),
    ("servers.*.fdw", Filled),
    ("servers.*.usage.*.name", Filled),
];

const IN_DATABASE: Limits = &[("cluster.name", Filled), ("name", Filled), ("dbname", Filled)];

const CATALOG_SECTIONS: Sections = &[
    ("spec.images.*", &[("major", AtLeast(10)), ("image", Filled)]),
    ("spec.images.*.extensions.*", EXTENSION),
    ("spec.componentImages.*", &[("key", IMAGE_KEY), ("image", Filled)]),
];

const STORE_SECTIONS: Sections = &[
    ("spec", &[("retentionPolicy", RETENTION), ("instanceSidecarConfiguration.env.*.name", Filled)]),
    ("spec.configuration", STORE),
    ("spec.configuration.endpointCA", KEY_SELECTOR),
];

fn check(input: &Input, findings: &mut Findings) {
    enforce(&input.clusters, CLUSTER_SECTIONS, findings);
    enforce(&input.poolers, &[("spec", POOLER), ("spec.serviceTemplate.spec", SERVICE)], findings);
    enforce(&input.schedules, &[("spec", BACKUP)], findings);
    enforce(&input.backups, &[("spec", BACKUP)], findings);
    enforce(&input.databases, &[("spec", DATABASE)], findings);
    // Only among a Cluster's roles does an empty name stand for no Secret.
    enforce(&input.roles, &[("spec", ROLE), ("spec.passwordSecret", &[("name", Filled)])], findings);
    enforce(&input.publications, &[("spec", IN_DATABASE)], findings);
    enforce(&input.subscriptions, &[("spec", IN_DATABASE), ("spec", &[("publicationName", Filled)])], findings);
    enforce(input.catalogs.iter().chain(&input.cluster_catalogs), CATALOG_SECTIONS, findings);
    enforce(&input.stores, STORE_SECTIONS, findings);
}

fn enforce<'a, Spec: 'a>(
    resources: impl IntoIterator<Item = &'a Resource<'a, Spec>>,
    sections: Sections,
    findings: &mut Findings,
) {
    for resource in resources {
        for (section_pattern, limits) in sections {
            select(&resource.object.body, section_pattern, &mut |section, node| {
                let Some(node) = node else { return };
                for (pattern, limit) in *limits {
                    select(node, pattern, &mut |field, value| {
                        if let Some((rule, fault)) = limit.broken_by(value) {
                            let path = section.path().then(&field.path().0);
                            let message = format!("`{}` {fault}", path.last_key().unwrap_or(pattern));
                            findings.report(rule, Place::Object(resource.position, path), message);
                        }
                    });
                }
            });
        }
    }
}

impl Limit {
    /// The rule, and words that complete a sentence about the field.
    fn broken_by<'a>(self, value: Option<&'a Node>) -> Option<(&'static Rule, String)> {
        let number = || value?.as_scalar().and_then(Scalar::integer);
        let text = value.and_then(Node::as_str);
        Some(match self {
            AtLeast(least) if number()? < least => (&OUT_OF_RANGE, format!("must be at least {least}")),
            Between(least, most) if !(least..=most).contains(&number()?) => {
                (&OUT_OF_RANGE, format!("must be from {least} to {most}"))
            }
            Present if value.is_none() => (&EMPTY_FIELD, "is required".to_owned()),
            Filled if text.is_none_or(str::is_empty) => (&EMPTY_FIELD, "needs a value".to_owned()),
            OneOf(choices) if !text?.is_empty() && !choices.contains(&text?) => {
                (&MALFORMED_VALUE, format!("must be `{}`", choices.join("` or `")))
            }
            Form(fits, form) if !fits(text?) => (&MALFORMED_VALUE, format!("must be {form}")),
            KeyedBy(keys) => {
                let identity = |item: &'a Node| keys.iter().map(|key| item.dig_str(key)).collect::<Vec<_>>();
                repeats(value?.items().iter().map(identity)).next()?;
                (&DUPLICATE_NAME, format!("has two items with the same `{}`", keys.join("` and `")))
            }
            _ => return None,
        })
    }
}

fn is_retention(text: &str) -> bool {
    let (digits, unit) = split_digits(text);
    !digits.is_empty() && !digits.starts_with('0') && matches!(unit, "d" | "w" | "m")
}

fn is_selector_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase()) && names::is_lower_token(&text.replace('_', "-"))
}

fn is_extension_name(text: &str) -> bool {
    text.len() <= 59 && names::is_lower_token(&text.replace('_', "-"))
}

fn is_slot_prefix(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z' | b'_'))
}

fn is_variable_name(text: &str) -> bool {
    is_identifier(text) && !text.contains('$')
}

#[cfg(test)]
mod tests {
    use super::super::select::can_match;
    use super::*;

    fn assert_fields_exist<Spec: schemars::JsonSchema>(sections: Sections) {
        for (section, limits) in sections {
            for (field, _) in *limits {
                let pattern = format!("{section}.{field}");
                assert!(can_match::<Spec>(&pattern["spec.".len()..]), "{pattern}");
            }
        }
    }

    #[test]
    fn each_limit_is_on_a_field_of_its_kind() {
        assert_fields_exist::<cnpg::ClusterSpec>(CLUSTER_SECTIONS);
        assert_fields_exist::<cnpg::PoolerSpec>(&[("spec", POOLER)]);
        assert_fields_exist::<cnpg::BackupSpec>(&[("spec", BACKUP)]);
        assert_fields_exist::<cnpg::DatabaseSpec>(&[("spec", DATABASE)]);
        assert_fields_exist::<cnpg::PublicationSpec>(&[("spec", IN_DATABASE)]);
        assert_fields_exist::<cnpg::ImageCatalogSpec>(CATALOG_SECTIONS);
        assert_fields_exist::<cnpg::ObjectStoreSpec>(STORE_SECTIONS);
    }
}
