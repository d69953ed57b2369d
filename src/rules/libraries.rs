//! Libraries that a cluster preloads.

use super::{Cluster, Family, Input};
use crate::cnpg::{PostgresConfiguration, filled};
use crate::diagnostic::{Findings, Rule, Severity};
use crate::postgres;

pub(super) const FAMILY: Family = Family { rules: &[&NOT_IN_IMAGE, &EXTENSION_DROPPED], check };

const NOT_IN_IMAGE: Rule = Rule {
    id: "library-not-in-image",
    severity: Severity::Warning,
    summary: "CloudNativePG's PostgreSQL image lacks a preloaded library",
    explanation: "PostgreSQL does not start without every library in `shared_preload_libraries`. CloudNativePG's own \
        image has the contrib modules and at most pgAudit, pgvector and pg_failover_slots. Any other library needs an \
        image that carries it, or an entry in `postgresql.extensions`.",
    wrong: "cluster:\n  postgresql:\n    shared_preload_libraries: [pg_cron]\n",
    right: "cluster:\n  imageName: registry.example.com/postgresql-cron:16\n  postgresql:\n    \
        shared_preload_libraries: [pg_cron]\n",
};

pub(super) const EXTENSION_DROPPED: Rule = Rule {
    id: "managed-extension-dropped",
    severity: Severity::Warning,
    summary: "The operator drops pg_stat_statements or pgaudit unless a parameter of theirs is set",
    explanation: "The operator manages these two extensions itself. While no parameter starts with the extension's \
        name, it drops the extension from every database each time a primary starts. With one, it preloads the library \
        and creates the extension everywhere.",
    wrong: "cluster:\n  postgresql:\n    shared_preload_libraries: [pg_stat_statements]\n",
    right: "cluster:\n  postgresql:\n    parameters:\n      pg_stat_statements.track: top\n",
};

const OPERATOR_IMAGE: &str = "ghcr.io/cloudnative-pg/postgresql:";
const IN_OPERATOR_IMAGE: &str = "pgaudit vector pg_failover_slots plpgsql pgoutput llvmjit adminpack amcheck \
    auth_delay auto_explain autoinc basebackup_to_shell basic_archive bloom btree_gin btree_gist citext cube dblink \
    dict_int dict_xsyn earthdistance file_fdw fuzzystrmatch hstore insert_username isn lo ltree moddatetime \
    old_snapshot pageinspect passwordcheck pg_buffercache pg_freespacemap pg_logicalinspect pg_overexplain pg_prewarm \
    pg_stat_statements pg_surgery pg_trgm pg_visibility pg_walinspect pgcrypto pgrowlocks pgstattuple postgres_fdw \
    refint seg sepgsql sslinfo tablefunc tcn test_decoding tsm_system_rows tsm_system_time unaccent uuid-ossp";
/// Each with a parameter that changes little.
const MANAGED: [(&str, &str); 2] =
    [("pg_stat_statements", "pg_stat_statements.track: top"), ("pgaudit", "pgaudit.log: none")];

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let Some(postgresql) = &cluster.spec.postgresql else { continue };
        for (index, entry) in postgresql.shared_preload_libraries.iter().enumerate() {
            // The operator joins the entries with commas, so one may be a list itself.
            for library in entry.split(',').map(str::trim).filter(|library| !library.is_empty()) {
                check_library(cluster, postgresql, index, library, findings);
            }
        }
    }
}

fn check_library(
    cluster: &Cluster,
    postgresql: &PostgresConfiguration,
    index: usize,
    library: &str,
    findings: &mut Findings,
) {
    let place = || cluster.at("postgresql.shared_preload_libraries").index(index);
    let has_parameter =
        || postgresql.parameters.keys().any(|key| key.split_once('.').is_some_and(|(own, _)| own == library));
    if let Some((_, parameter)) = MANAGED.iter().find(|(managed, _)| *managed == library && !has_parameter()) {
        let message = format!("the operator drops the extension `{library}` while no `{library}.*` parameter is set");
        findings.report(&EXTENSION_DROPPED, place(), message).help(format!("add the parameter `{parameter}`"));
    }
    let has_operator_image = filled(&cluster.spec.image_name).is_some_and(|image| image.starts_with(OPERATOR_IMAGE));
    let is_bare_name = !library.contains(['/', '.', '"']);
    let known = IN_OPERATOR_IMAGE.split(' ');
    if has_operator_image && is_bare_name && postgresql.extensions.is_empty() && !known.clone().any(|it| it == library)
    {
        let meant = if library == "pgvector" { Some("vector") } else { postgres::nearest(library, known) };
        let help = meant.map_or("use an image that has it".into(), |meant| format!("did you mean `{meant}`?"));
        let message =
            format!("CloudNativePG's image has no library `{library}`, and PostgreSQL does not start without it");
        findings.report(&NOT_IN_IMAGE, place(), message).help(help);
    }
}
