//! Encodings that a database cannot have.

use super::{Family, Input};
use crate::cnpg::filled;
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::postgres::encoding;

pub(super) const FAMILY: Family = Family { rules: &[&UNKNOWN], check };

const UNKNOWN: Rule = Rule {
    id: "unknown-encoding",
    severity: Severity::Warning,
    summary: "PostgreSQL has no database encoding of this name",
    explanation: "initdb or `CREATE DATABASE` fails, so the cluster or the database never appears. One that already \
        exists is not affected. Letter case and punctuation do not matter: `utf-8` is `UTF8`.",
    wrong: "cluster:\n  initdb:\n    encoding: utf8mb4\n",
    right: "cluster:\n  initdb:\n    encoding: UTF8\n",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        if let Some(name) = cluster.spec.initdb().and_then(|initdb| filled(&initdb.encoding)) {
            check_encoding(name, || cluster.at("bootstrap.initdb.encoding"), findings);
        }
    }
    for database in &input.databases {
        if let Some(name) = filled(&database.spec.encoding) {
            check_encoding(name, || database.at("encoding"), findings);
        }
    }
}

/// Checks the name of a database's encoding, which is written at `place`.
fn check_encoding(name: &str, place: impl Fn() -> Place, findings: &mut Findings) {
    match encoding::lookup(name) {
        Some(encoding) if encoding.on_server => {}
        Some(encoding) => {
            let message = format!("`{}` is an encoding for clients only", encoding.name);
            findings.report(&UNKNOWN, place(), message).help("store UTF8, and let clients set `client_encoding`");
        }
        None => {
            let help = encoding::nearest_name(name).map(|nearest| format!("did you mean `{nearest}`?"));
            findings.report(&UNKNOWN, place(), format!("PostgreSQL has no encoding `{name}`")).help = help;
        }
    }
}
