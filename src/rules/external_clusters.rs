//! External clusters: that each reference finds one, and that it can be reached.

use super::common::{MALFORMED_VALUE, MISSING_COMPANION, choices, needs, unique};
use super::{Cluster, Family, Input};
use crate::cnpg::{ExternalCluster, filled};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family {
    rules: &[&UNKNOWN_EXTERNAL_CLUSTER, &SOURCE_WITHOUT_HOST, &SOURCE_WITHOUT_CA, &SOURCE_WITHOUT_CREDENTIALS],
    check,
};

const UNKNOWN_EXTERNAL_CLUSTER: Rule = Rule {
    id: "unknown-external-cluster",
    severity: Severity::Error,
    summary: "A source is not among the external clusters",
    explanation: "Recoveries, clones, imports, replicas and subscriptions name their source, and the name must be \
                  that of an entry of the cluster's `externalClusters`.",
    wrong: "subscriptions:\n  - {name: feed, dbname: app, publicationName: orders, externalClusterName: shop}\n",
    right: "\
cluster:
  externalClusters:
    - name: shop
      connectionParameters: {host: shop-rw, user: feed}
      password: {name: feed, key: password}
subscriptions:
  - {name: feed, dbname: app, publicationName: orders, externalClusterName: shop}
",
};

const SOURCE_WITHOUT_HOST: Rule = Rule {
    id: "source-without-host",
    severity: Severity::Error,
    summary: "A source that is to be connected to has no host",
    explanation: "A clone, an import and a subscription connect to a running server, and so does a replica that has \
                  no archive to read. Without a host there is nothing to connect to.",
    wrong: "\
cluster:
  externalClusters: [{name: shop, connectionParameters: {user: feed}}]
subscriptions:
  - {name: feed, dbname: app, publicationName: orders, externalClusterName: shop}
",
    right: "\
cluster:
  externalClusters:
    - name: shop
      connectionParameters: {host: shop-rw, user: feed}
      password: {name: feed, key: password}
subscriptions:
  - {name: feed, dbname: app, publicationName: orders, externalClusterName: shop}
",
};

const SOURCE_WITHOUT_CA: Rule = Rule {
    id: "source-without-ca",
    severity: Severity::Warning,
    summary: "A connection verifies the server, but has no CA to verify it with",
    explanation: "Under `verify-ca` and `verify-full`, libpq needs a root certificate, and does not use the system's \
                  unless `sslrootcert` is `system`. Without one the connection fails.",
    wrong: "\
cluster:
  externalClusters:
    - name: shop
      connectionParameters: {host: shop-rw, sslmode: verify-full}
      password: {name: feed, key: password}
",
    right: "\
cluster:
  externalClusters:
    - name: shop
      connectionParameters: {host: shop-rw, sslmode: verify-full}
      password: {name: feed, key: password}
      sslRootCert: {name: shop-ca, key: ca.crt}
",
};

const SOURCE_WITHOUT_CREDENTIALS: Rule = Rule {
    id: "source-without-credentials",
    severity: Severity::Warning,
    summary: "A connection has neither a password nor a client certificate",
    explanation: "It works only where the other server trusts whoever connects from this address.",
    wrong: "cluster:\n  externalClusters: [{name: shop, connectionParameters: {host: shop-rw, user: feed}}]\n",
    right: "\
cluster:
  externalClusters:
    - name: shop
      connectionParameters: {host: shop-rw, user: feed}
      password: {name: feed, key: password}
",
};

pub(super) const SSL_MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/// What a reference does with its external cluster.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Connects,
    /// Connects, unless there is an archive to read.
    Follows,
    Names,
}

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let spec = &cluster.spec;
        let at = |index| cluster.at("externalClusters").index(index);
        unique(findings, "external cluster", spec.external_clusters.iter().map(|it| &it.name), |index| {
            at(index).key("name")
        });
        for (index, external) in spec.external_clusters.iter().enumerate() {
            check_entry(external, &at(index), findings);
        }

        let replica = spec.replica.as_ref();
        let basebackup = spec.bootstrap.as_ref().and_then(|it| it.pg_basebackup.as_ref());
        let references = [
            ("bootstrap.pg_basebackup.source", basebackup.map(|it| it.source.as_str()), Use::Connects),
            (
                "bootstrap.initdb.import.source.externalCluster",
                spec.import().map(|it| it.source.external_cluster.as_str()),
                Use::Connects,
            ),
            ("bootstrap.recovery.source", spec.recovery().and_then(|it| filled(&it.source)), Use::Names),
            (
                "replica.source",
                replica.map(|it| it.source.as_str()),
                if cluster.is_replica() && basebackup.is_none() { Use::Follows } else { Use::Names },
            ),
            ("replica.self", replica.and_then(|it| filled(&it.self_name)), Use::Names),
            ("replica.primary", replica.and_then(|it| filled(&it.primary)), Use::Names),
        ];
        for (field, name, usage) in references {
            if let Some(name) = name {
                check_reference(cluster, name, cluster.at(field), usage, findings);
            }
        }
    }
}

pub(super) fn check_reference(cluster: &Cluster, name: &str, place: Place, usage: Use, findings: &mut Findings) {
    let Some((index, external)) = cluster.spec.external_cluster(name) else {
        let known = cluster.spec.external_clusters.iter().map(|external| external.name.as_str());
        findings
            .report(&UNKNOWN_EXTERNAL_CLUSTER, place, format!("there is no external cluster `{name}`"))
            .help(choices(name, known, "add it to `externalClusters`"));
        return;
    };
    let connects = usage == Use::Connects || usage == Use::Follows && !external.has_archive();
    if connects && !has_host(external) && !is_blank(external) {
        let host = cluster.at(format!("externalClusters[{index}].connectionParameters.host"));
        findings
            .report(&SOURCE_WITHOUT_HOST, host, format!("`{name}` has no host to connect to"))
            .related(place, "connects to it")
            .help("set `host`");
    }
}

fn parameter<'a>(external: &'a ExternalCluster, name: &str) -> Option<&'a str> {
    external.connection_parameters.get(name).map(String::as_str).filter(|value| !value.is_empty())
}

fn has_host(external: &ExternalCluster) -> bool {
    ["host", "hostaddr", "service"].iter().any(|name| parameter(external, name).is_some())
}

/// A URL, or a name with a port. An IPv6 address has several colons, and a socket's folder may hold anything.
fn is_more_than_host(host: &str) -> bool {
    !host.starts_with(['/', '@']) && (host.contains('/') || host.matches(':').count() == 1)
}

fn is_blank(external: &ExternalCluster) -> bool {
    external.connection_parameters.is_empty() && !external.has_archive()
}

fn check_entry(external: &ExternalCluster, place: &Place, findings: &mut Findings) {
    if is_blank(external) {
        findings
            .report(
                &MISSING_COMPANION,
                place,
                format!("the external cluster `{}` does not say where it is", external.name),
            )
            .help("set `connectionParameters`, `barmanObjectStore` or `plugin`");
    }
    let files =
        [("sslCert", &external.ssl_cert), ("sslKey", &external.ssl_key), ("sslRootCert", &external.ssl_root_cert)];
    let file_parts = files.iter().filter_map(|(field, file)| Some((*field, file.as_ref()?)));
    let file_parts = file_parts.flat_map(|(field, file)| [(field, "name", &file.name), (field, "key", &file.key)]);
    for (parent, field, text) in file_parts.chain([("", "name", &external.name)]) {
        if matches!(text.as_str(), "." | "..") || text.contains(['/', '\\']) {
            let message = "this becomes a file name, so it cannot hold a slash or be `.` or `..`";
            findings.report(&MALFORMED_VALUE, place.join(parent).key(field), message);
        }
    }
    if has_host(external) {
        check_connection(external, place, findings);
    }
}

fn check_connection(external: &ExternalCluster, place: &Place, findings: &mut Findings) {
    let at_parameter = |name| place.key("connectionParameters").key(name);
    let has = |name| parameter(external, name).is_some();
    match parameter(external, "sslmode") {
        Some(mode) if !SSL_MODES.contains(&mode) => {
            findings.report(&MALFORMED_VALUE, at_parameter("sslmode"), "libpq has no such `sslmode`").help(choices(
                mode,
                SSL_MODES,
                "use `disable`, `allow`, `prefer`, `require`, `verify-ca` or `verify-full`",
            ));
        }
        Some(mode) if mode.starts_with("verify-") && external.ssl_root_cert.is_none() && !has("sslrootcert") => {
            findings
                .report(
                    &SOURCE_WITHOUT_CA,
                    at_parameter("sslmode"),
                    format!("`{mode}` has no CA to verify the server with"),
                )
                .help("name a Secret with the server's CA, or use `require`, which encrypts without verifying");
        }
        _ => {}
    }
    if parameter(external, "host").is_some_and(|hosts| hosts.split(',').any(is_more_than_host)) {
        findings
            .report(&MALFORMED_VALUE, at_parameter("host"), "libpq looks all of this up as the name of a host")
            .help("write the name or the address alone; the port and the database have fields of their own");
    }
    let is_port = |port: &str| port.is_empty() || port.trim().parse::<u16>().is_ok_and(|port| port > 0);
    if parameter(external, "port").is_some_and(|ports| !ports.split(',').all(is_port)) {
        findings.report(&MALFORMED_VALUE, at_parameter("port"), "a port is a number from 1 to 65535");
    }
    if external.ssl_cert.is_some() && external.ssl_key.is_none() && !has("sslkey") {
        needs(findings, place.key("sslCert"), "`sslKey`").help("name the Secret with the certificate's private key");
    }
    let has_login = external.password.is_some() || external.ssl_cert.is_some();
    if !has_login && !["password", "passfile", "sslcert", "service"].into_iter().any(has) {
        findings
            .report(
                &SOURCE_WITHOUT_CREDENTIALS,
                place.key("password"),
                "this connection has neither a password nor a client certificate",
            )
            .help("name a Secret with one of them");
    }
}
