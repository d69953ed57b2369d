//! Kinds and fields that the installed operator does not have yet.

use super::select::select;
use super::{Family, Input};
use crate::cnpg::{self, OperatorVersion};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::yaml::Node;

pub(super) const FAMILY: Family = Family { rules: &[&NEEDS_NEWER_OPERATOR], check };

const NEEDS_NEWER_OPERATOR: Rule = Rule {
    id: "needs-newer-operator",
    severity: Severity::Error,
    summary: "A kind, field or value came with a later operator than `operatorVersion`",
    explanation: "The API server refuses what its CRDs do not know, or drops it without a word when validation is not \
                  strict. Upgrade the operator first, then raise `operatorVersion`. A line such as `1.25` stands for \
                  its newest patch. What only later patches of an older line received is a warning there, until the \
                  patch is written out.",
    wrong: "operatorVersion: \"1.24\"\ndatabases: [{name: shop, owner: app}]\n",
    right: "operatorVersion: \"1.25\"\ndatabases: [{name: shop, owner: app}]\n",
};

/// What one release added.
struct Additions {
    since: OperatorVersion,
    /// The first patch of each older line that received it too.
    backports: &'static [OperatorVersion],
    kinds: &'static [&'static str],
    /// A kind, and a pattern below its spec. With `=`, only the values after it are new.
    fields: &'static [(&'static str, &'static str)],
}

const HISTORY: &[Additions] = &[
    Additions {
        since: OperatorVersion::line(25),
        backports: &[],
        kinds: &["Database", "Publication", "Subscription"],
        fields: &[
            ("Cluster", "postgresql.synchronous.dataDurability"),
            ("Cluster", "externalClusters.*.plugin"),
            ("Cluster", "plugins.*.enabled"),
            ("Cluster", "bootstrap.initdb.locale"),
            ("Cluster", "bootstrap.initdb.localeProvider"),
            ("Cluster", "bootstrap.initdb.icuLocale"),
            ("Cluster", "bootstrap.initdb.icuRules"),
            ("Cluster", "bootstrap.initdb.builtinLocale"),
            ("Cluster", "bootstrap.initdb.import.pgDumpExtraOptions"),
            ("Cluster", "bootstrap.initdb.import.pgRestoreExtraOptions"),
        ],
    },
    Additions {
        since: OperatorVersion::line(25),
        backports: &[OperatorVersion::patch(24, 2)],
        kinds: &[],
        fields: &[("Cluster", "probes")],
    },
    Additions {
        since: OperatorVersion::patch(25, 1),
        backports: &[],
        kinds: &[],
        fields: &[("Cluster", "externalClusters.*.plugin.isWALArchiver")],
    },
    Additions {
        since: OperatorVersion::patch(25, 1),
        backports: &[OperatorVersion::patch(24, 3)],
        kinds: &[],
        fields: &[("Cluster", "plugins.*.isWALArchiver"), ("Pooler", "type=r")],
    },
    Additions {
        since: OperatorVersion::line(26),
        backports: &[],
        kinds: &[],
        fields: &[
            ("Cluster", "probes.*.type"),
            ("Cluster", "probes.*.maximumLag"),
            ("Database", "extensions"),
            ("Database", "schemas"),
        ],
    },
    Additions {
        since: OperatorVersion::line(26),
        backports: &[OperatorVersion::patch(24, 4), OperatorVersion::patch(25, 2)],
        kinds: &[],
        fields: &[
            ("Cluster", "backup.barmanObjectStore.wal.compression=lz4,xz,zstd"),
            ("Cluster", "externalClusters.*.barmanObjectStore.wal.compression=lz4,xz,zstd"),
        ],
    },
    Additions {
        since: OperatorVersion::line(27),
        backports: &[],
        kinds: &["FailoverQuorum"],
        fields: &[
            ("Cluster", "postgresql.extensions"),
            ("Cluster", "probes.liveness.isolationCheck"),
            ("Cluster", "replicationSlots.highAvailability.synchronizeLogicalDecoding"),
        ],
    },
    Additions {
        since: OperatorVersion::patch(27, 1),
        backports: &[OperatorVersion::patch(25, 4), OperatorVersion::patch(26, 2)],
        kinds: &[],
        fields: &[
            ("Pooler", "pgbouncer.parameters.auth_type"),
            ("Pooler", "pgbouncer.parameters.client_tls_sslmode"),
            ("Pooler", "pgbouncer.parameters.server_tls_sslmode"),
        ],
    },
    Additions {
        since: OperatorVersion::line(28),
        backports: &[],
        kinds: &[],
        fields: &[
            ("Cluster", "podSecurityContext"),
            ("Cluster", "securityContext"),
            ("Cluster", "postgresql.synchronous.failoverQuorum"),
            ("Cluster", "monitoring.metricsQueriesTTL"),
            ("Cluster", "bootstrap.initdb.import.pgRestorePredataOptions"),
            ("Cluster", "bootstrap.initdb.import.pgRestoreDataOptions"),
            ("Cluster", "bootstrap.initdb.import.pgRestorePostdataOptions"),
            ("Database", "fdws"),
            ("Database", "servers"),
            ("Pooler", "pgbouncer.clientCASecret"),
            ("Pooler", "pgbouncer.clientTLSSecret"),
            ("Pooler", "pgbouncer.serverCASecret"),
            ("Pooler", "pgbouncer.serverTLSSecret"),
        ],
    },
    Additions {
        since: OperatorVersion::patch(28, 1),
        backports: &[OperatorVersion::patch(27, 3)],
        kinds: &[],
        fields: &[
            ("Cluster", "backup.barmanObjectStore.azureCredentials.useDefaultAzureCredentials"),
            ("Cluster", "externalClusters.*.barmanObjectStore.azureCredentials.useDefaultAzureCredentials"),
        ],
    },
    Additions {
        since: OperatorVersion::line(29),
        backports: &[],
        kinds: &[],
        fields: &[("Cluster", "podSelectorRefs"), ("Cluster", "serviceAccountName"), ("Pooler", "serviceAccountName")],
    },
    Additions {
        since: OperatorVersion::line(29),
        backports: &[OperatorVersion::patch(27, 4), OperatorVersion::patch(28, 2)],
        kinds: &[],
        fields: &[
            ("Cluster", "postgresql.extensions.*.bin_path"),
            ("Cluster", "postgresql.extensions.*.env"),
            ("ImageCatalog", "images.*.extensions"),
        ],
    },
    Additions {
        since: OperatorVersion::line(30),
        backports: &[],
        kinds: &["DatabaseRole"],
        fields: &[
            ("Cluster", "primaryLease"),
            ("Pooler", "pgbouncer.image"),
            ("Pooler", "pgbouncer.imageCatalogRef"),
            ("Pooler", "monitoring.tls"),
        ],
    },
    Additions {
        since: OperatorVersion::line(30),
        backports: &[OperatorVersion::patch(28, 4), OperatorVersion::patch(29, 2)],
        kinds: &[],
        fields: &[
            ("Cluster", "backup.barmanObjectStore.data.compression=lz4"),
            ("Cluster", "externalClusters.*.barmanObjectStore.data.compression=lz4"),
            ("ImageCatalog", "componentImages"),
        ],
    },
];

fn check(input: &Input, findings: &mut Findings) {
    let operator = input.context.operator;
    for additions in HISTORY.iter().filter(|additions| !operator.is_at_least(additions.since)) {
        let backport = additions.backports.iter().find(|backport| backport.minor == operator.minor);
        if operator.patch.is_some() && backport.is_some_and(|backport| operator.is_at_least(*backport)) {
            continue;
        }
        let mut report = |place: Place, what: String, on_key: bool| {
            let finding =
                findings.report(&NEEDS_NEWER_OPERATOR, place, format!("{what} came with operator {}", additions.since));
            let help = match backport {
                Some(backport) => format!("{backport} has it too: name the operator's patch, if it is that or later"),
                None => format!("remove it, or upgrade the operator from {operator}"),
            };
            finding.help(help).warning_if(backport.is_some() && operator.patch.is_none()).on_key = on_key;
            if input.is_generated() {
                finding.related("operatorVersion", "the installed operator");
            }
        };
        for (position, object) in input.objects.iter().enumerate().filter(|(_, object)| object.group() == cnpg::GROUP) {
            let kind = if object.kind() == "ClusterImageCatalog" { "ImageCatalog" } else { object.kind() };
            if additions.kinds.contains(&kind) {
                report(Place::Object(position, "kind".into()), format!("the kind {kind}"), false);
            }
            for (_, field) in additions.fields.iter().filter(|(owner, _)| *owner == kind) {
                let (pattern, values) = field.split_once('=').map_or((*field, None), |(it, values)| (it, Some(values)));
                select(&object.body, &format!("spec.{pattern}"), &mut |found, node| {
                    let name = pattern.rsplit('.').next().unwrap_or(pattern);
                    match (node.and_then(Node::as_str), values) {
                        (_, None) if node.is_some() => {
                            report(Place::Object(position, found.path()), format!("`{name}`"), true)
                        }
                        (Some(value), Some(values)) if values.split(',').any(|it| it == value) => {
                            report(Place::Object(position, found.path()), format!("`{name}: {value}`"), false);
                        }
                        _ => {}
                    }
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::select::can_match;
    use super::*;

    #[test]
    fn each_addition_is_a_field_of_its_kind() {
        for (kind, field) in HISTORY.iter().flat_map(|additions| additions.fields) {
            let can_match = match *kind {
                "Cluster" => can_match::<cnpg::ClusterSpec>,
                "Pooler" => can_match::<cnpg::PoolerSpec>,
                "Database" => can_match::<cnpg::DatabaseSpec>,
                "ImageCatalog" => can_match::<cnpg::ImageCatalogSpec>,
                _ => panic!("no type for {kind}"),
            };
            let pattern = field.split_inclusive("parameters").next().unwrap().split('=').next().unwrap();
            assert!(can_match(pattern), "{kind} {field}");
            assert!(!can_match("probes.*.misspelt"));
        }
    }
}
