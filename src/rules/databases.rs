//! Databases and what they hold.

use std::collections::HashSet;

use super::common::{DUPLICATE_NAME, MALFORMED_VALUE, choices, needs, repeats, unique};
use super::{Cluster, Family, Input, Resource};
use crate::cnpg::{DatabaseSpec, Ensure, ForeignOption, Usage};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&RESERVED_DATABASE, &PENDING_ON_REPLICA], check };

pub const RESERVED_DATABASE: Rule = Rule {
    id: "reserved-database",
    severity: Severity::Error,
    summary: "A database's name is reserved",
    explanation: "`postgres`, `template0` and `template1` belong to PostgreSQL, and the operator refuses to manage \
                  them. To change them at creation, use `postInitSQL` and `postInitTemplateSQL`.",
    wrong: "databases: [{name: postgres, owner: app}]\n",
    right: "databases: [{name: shop, owner: app}]\n",
};

const PENDING_ON_REPLICA: Rule = Rule {
    id: "pending-on-replica",
    severity: Severity::Warning,
    summary: "An object is declared on a cluster that takes no writes",
    explanation: "A replica cluster gets its databases, publications and subscriptions by replaying its source. The \
                  operator leaves the object pending until the cluster is promoted.",
    wrong: "\
mode: replica
recovery:
  method: pgBasebackup
  methodSettings:
    pgBasebackup:
      connectionParameters: {host: old.example.com, user: copier, sslMode: require}
      secretRefs: {password: {name: old-login, key: password}}
replica:
  topology: standalone
databases: [{name: shop, owner: app}]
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

/// PostgreSQL cuts a longer name short.
const MAX_IDENTIFIER_BYTES: usize = 63;

fn check(input: &Input, findings: &mut Findings) {
    for database in &input.databases {
        let name = &database.spec.name;
        if matches!(name.as_str(), "postgres" | "template0" | "template1") {
            findings
                .report(
                    &RESERVED_DATABASE,
                    database.at("name"),
                    format!("the operator does not manage the database `{name}`"),
                )
                .help("choose another name; `postInitSQL` and `postInitTemplateSQL` reach the built-in databases");
        } else if name.len() > MAX_IDENTIFIER_BYTES {
            findings
                .report(&MALFORMED_VALUE, database.at("name"), "PostgreSQL cuts a name short after 63 bytes")
                .help("shorten it")
                .severity(Severity::Warning);
        }
        check_contents(database, findings);
        if let Some(cluster) = input.clusters.referred_to(database, &database.spec.cluster.name) {
            check_writable(database, cluster, findings);
        }
    }
    let all = input.databases.iter().as_slice();
    for (index, first) in repeats(all.iter().map(|it| (it.namespace, &it.spec.cluster.name, &it.spec.name))) {
        report_twice_managed("database", &all[index], &all[first], input, findings);
    }
}

/// Two objects stand for one thing in PostgreSQL.
pub(super) fn report_twice_managed<Spec>(
    what: &str,
    second: &Resource<Spec>,
    first: &Resource<Spec>,
    input: &Input,
    findings: &mut Findings,
) {
    // With one object name too, they are reported as duplicate objects.
    if second.name != first.name {
        findings
            .report(&DUPLICATE_NAME, second.at("name"), format!("another object already manages this {what}"))
            .related(first.at("name"), "managed here")
            .help("keep one of the two; the operator marks the second as failed")
            .warning_if(!input.is_generated());
    }
}

pub(super) fn check_writable<Spec>(resource: &Resource<Spec>, cluster: &Cluster, findings: &mut Findings) {
    if cluster.is_replica() {
        let message = format!("this {} stays pending until the cluster is promoted", resource.object.kind());
        findings
            .report(&PENDING_ON_REPLICA, resource.at("name"), message)
            .related(cluster.at("replica"), "makes the cluster read-only")
            .help("declare it on the primary; a replica gets it by replay");
    }
}

fn check_contents(database: &Resource<DatabaseSpec>, findings: &mut Findings) {
    let spec = &database.spec;
    let name_in = |list: &'static str| move |index| database.at(list).index(index).key("name");
    unique(findings, "extension", spec.extensions.iter().map(|it| &it.name), name_in("extensions"));
    unique(findings, "schema", spec.schemas.iter().map(|it| &it.name), name_in("schemas"));
    unique(findings, "wrapper", spec.fdws.iter().map(|it| &it.name), name_in("fdws"));
    unique(findings, "server", spec.servers.iter().map(|it| &it.name), name_in("servers"));
    for (index, fdw) in spec.fdws.iter().enumerate() {
        check_options_and_usage(&fdw.options, &fdw.usage, &database.at("fdws").index(index), findings);
    }
    let wrappers: HashSet<&str> = spec.fdws.iter().map(|fdw| fdw.name.as_str()).collect();
    for (index, server) in spec.servers.iter().enumerate() {
        let place = database.at("servers").index(index);
        check_options_and_usage(&server.options, &server.usage, &place, findings);
        if server.ensure != Some(Ensure::Absent) && !server.fdw.is_empty() && !wrappers.contains(server.fdw.as_str()) {
            let known = spec.fdws.iter().map(|fdw| fdw.name.as_str());
            needs(findings, place.key("fdw"), &format!("`{}` to be listed in `fdws`", server.fdw)).help(choices(
                &server.fdw,
                known,
                "list it there, even if an extension creates it",
            ));
        }
    }
}

fn check_options_and_usage(options: &[ForeignOption], usage: &[Usage], place: &Place, findings: &mut Findings) {
    unique(findings, "option", options.iter().map(|it| &it.name), |index| {
        place.key("options").index(index).key("name")
    });
    unique(findings, "role", usage.iter().map(|it| &it.name), |index| place.key("usage").index(index).key("name"));
}
