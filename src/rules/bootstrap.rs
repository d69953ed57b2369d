//! The choice of bootstrap method, `initdb`, and imports.

use super::common::{CONFLICTING_FIELDS, MALFORMED_VALUE, conflict, needs};
use super::roles::RESERVED_ROLE;
use super::{Cluster, Family, Input, ignored};
use crate::cnpg::{Import, ImportType, InitDb, filled};
use crate::diagnostic::{Findings, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&IMPORT_SHAPE], check };

const IMPORT_SHAPE: Rule = Rule {
    id: "import-shape",
    severity: Severity::Error,
    summary: "The databases or roles of an import do not fit its type",
    explanation: "A microservice import copies exactly one database, by name, into the application database, and no \
                  roles. A monolith import copies one or more databases with their roles; `*` stands for all, and \
                  alone. Only a microservice takes `postImportApplicationSQL`.",
    wrong: "\
mode: import
recovery:
  method: pgBasebackup
  methodSettings:
    pgBasebackup:
      connectionParameters: {host: old.example.com, user: copier, sslMode: require}
      secretRefs: {password: {name: old-login, key: password}}
import:
  type: monolith
  typeSettings: {monolith: {databases: [\"*\", shop]}}
",
    right: "\
mode: import
recovery:
  method: pgBasebackup
  methodSettings:
    pgBasebackup:
      connectionParameters: {host: old.example.com, user: copier, sslMode: require}
      secretRefs: {password: {name: old-login, key: password}}
import:
  type: monolith
  typeSettings: {monolith: {databases: [\"*\"]}}
",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let Some(bootstrap) = &cluster.spec.bootstrap else { continue };
        let methods = [
            ("recovery", bootstrap.recovery.is_some()),
            ("pg_basebackup", bootstrap.pg_basebackup.is_some()),
            ("initdb", bootstrap.initdb.is_some()),
        ];
        let mut chosen = methods.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name);
        if let (Some(first), Some(second)) = (chosen.next(), chosen.next()) {
            conflict(findings, cluster.at("bootstrap").key(second), cluster.at("bootstrap").key(first))
                .on_key()
                .help("a cluster has one bootstrap method: remove the other");
        }
        if let Some(initdb) = &bootstrap.initdb {
            check_initdb(cluster, initdb, findings);
        }
    }
}

fn check_initdb(cluster: &Cluster, initdb: &InitDb, findings: &mut Findings) {
    if let Some(size @ 1..=1024) = initdb.wal_segment_size
        && size.count_ones() != 1
    {
        let below = 1 << size.ilog2();
        findings
            .report(
                &MALFORMED_VALUE,
                cluster.at("bootstrap.initdb.walSegmentSize"),
                "a WAL segment's size must be a power of two",
            )
            .help(format!("use {below} or {}", below * 2));
    }
    let owner = filled(&initdb.owner).map(|it| ("owner", it)).or(filled(&initdb.database).map(|it| ("database", it)));
    if let Some((field, name)) = owner.filter(|(_, name)| name.starts_with("pg_") || matches!(*name, "public" | "none"))
    {
        let message = format!("PostgreSQL creates no role `{name}` to own the database");
        findings.report(&RESERVED_ROLE, cluster.at("bootstrap.initdb").key(field), message).help("set another `owner`");
    }
    let is_built_in = matches!(filled(&initdb.database), Some("postgres" | "template0" | "template1"));
    if is_built_in && !initdb.post_init_application_sql.is_empty() {
        let because = "the operator runs it only in a database that it has created";
        ignored::report(findings, cluster.at("bootstrap.initdb.postInitApplicationSQL[0]"), because)
            .related(cluster.at("bootstrap.initdb.database"), "exists from the start")
            .help("name another database, or use `postInitSQL`");
    }
    let Some(import) = &initdb.import else { return };
    // Every other bootstrap gets the database `app` by default.
    if import.r#type == ImportType::Monolith && filled(&initdb.owner).is_some() && filled(&initdb.database).is_none() {
        needs(findings, cluster.at("bootstrap.initdb.owner"), "`database` in a monolith import")
            .help("remove `owner`: a monolith keeps the owners that its databases have");
    }
    check_import(cluster, import, findings);
}

fn check_import(cluster: &Cluster, import: &Import, findings: &mut Findings) {
    let mut report = |rule, field: &str, message: &str, help: &str| {
        findings.report(rule, cluster.at("bootstrap.initdb.import").key(field), message).help(help);
    };
    match import.r#type {
        ImportType::Microservice => {
            let help = "name one database, or use the type `monolith`";
            if !matches!(&import.databases[..], [only] if !only.is_empty() && !only.contains('*')) {
                report(&IMPORT_SHAPE, "databases", "a microservice import copies exactly one database, by name", help);
            }
            if !import.roles.is_empty() {
                let help = "declare the roles in the cluster, or use the type `monolith`";
                report(&IMPORT_SHAPE, "roles", "a microservice import copies no roles", help);
            }
        }
        ImportType::Monolith => {
            if import.databases.is_empty() {
                report(
                    &IMPORT_SHAPE,
                    "databases",
                    "the import has no database to copy",
                    "list them, or write `\"*\"` for all",
                );
            }
            for (field, names) in [("databases", &import.databases), ("roles", &import.roles)] {
                if names.len() > 1 && names.iter().any(|name| name == "*") {
                    report(
                        &IMPORT_SHAPE,
                        field,
                        "`*` stands for all, and cannot be mixed with names",
                        "keep either `*` or the names",
                    );
                }
            }
            if !import.post_import_application_sql.is_empty() {
                let message = "a monolith import has no application database to run this in";
                report(
                    &CONFLICTING_FIELDS,
                    "postImportApplicationSQL",
                    message,
                    "remove it, or use the type `microservice`",
                );
            }
        }
    }
}
