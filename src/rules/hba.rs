//! Lines of pg_hba.conf and pg_ident.conf that PostgreSQL would refuse.

use std::borrow::Cow;

use super::parameters::{Server, has_error_at};
use super::{Family, Input};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::postgres::hba::{self, Certainty, Fault};

pub(super) const FAMILY: Family = Family { rules: &[&MALFORMED_HBA, &MALFORMED_IDENT], check };

pub const MALFORMED_HBA: Rule = Rule {
    id: "malformed-hba-line",
    severity: Severity::Error,
    summary: "PostgreSQL cannot read a `pg_hba` line",
    explanation: "One bad line makes PostgreSQL refuse the whole file. A running server keeps its old rules without a \
        sign, and does not come back from its next restart. Where the major is unknown or newer than pgkube knows, \
        only a missing field is an error.",
    wrong: "cluster:\n  postgresql:\n    pg_hba:\n      - host all all 10.0.0.0/8 scram-sha256\n",
    right: "cluster:\n  postgresql:\n    pg_hba:\n      - host all all 10.0.0.0/8 scram-sha-256\n",
};

pub const MALFORMED_IDENT: Rule = Rule {
    id: "malformed-ident-line",
    severity: Severity::Error,
    summary: "PostgreSQL cannot read a `pg_ident` line",
    explanation: "One bad line makes PostgreSQL drop the whole file. The operator's own maps are in it, so after the \
        next start neither the instance manager nor the standbys can log in.",
    wrong: "cluster:\n  postgresql:\n    pg_ident:\n      - certificates reporting\n",
    right: "cluster:\n  postgresql:\n    pg_ident:\n      - certificates reporting app\n",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let Some(postgresql) = &cluster.spec.postgresql else { continue };
        if !postgresql.pg_hba.is_empty() {
            let lines: Vec<_> = postgresql.pg_hba.iter().map(|line| with_pod_address(line)).collect();
            check_hba(cluster.spec.major(), &lines, &cluster.at("postgresql.pg_hba"), findings);
        }
        if !postgresql.pg_ident.is_empty() {
            check_ident(cluster.spec.major(), &postgresql.pg_ident, &cluster.at("postgresql.pg_ident"), findings);
        }
    }
}

/// The operator repeats a line with `${podselector:NAME}` for each pod, with that pod's address in its place.
fn with_pod_address(line: &str) -> Cow<'_, str> {
    let parts = line.split_once("${podselector:").and_then(|(before, rest)| Some((before, rest.split_once('}')?.1)));
    parts.map_or(line.into(), |(before, after)| format!("{before}10.0.0.1/32{after}").into())
}

/// Checks the `entries` of the `pg_hba` list at `place`, but for those that already have an error.
pub fn check_hba(major: Option<u32>, entries: &[impl AsRef<str>], place: &Place, findings: &mut Findings) {
    report(&MALFORMED_HBA, Server::of(major), |major| hba::check_hba(entries, major), place, findings);
}

/// As [`check_hba`], for `pg_ident`.
pub fn check_ident(major: Option<u32>, entries: &[impl AsRef<str>], place: &Place, findings: &mut Findings) {
    report(&MALFORMED_IDENT, Server::of(major), |major| hba::check_ident(entries, major), place, findings);
}

fn report(
    rule: &'static Rule,
    server: Server,
    faults_on: impl Fn(u32) -> Vec<(usize, Fault)>,
    place: &Place,
    findings: &mut Findings,
) {
    let mut by_major = server.candidates().map(faults_on);
    let mut faults = by_major.next().unwrap_or_default();
    while let Some(older) = (!faults.is_empty()).then(|| by_major.next()).flatten() {
        faults.retain(|(index, _)| older.iter().any(|(theirs, _)| theirs == index));
    }
    for (index, fault) in faults {
        let place = place.index(index);
        let is_in_doubt = match fault.certainty {
            Certainty::Incomplete => false,
            Certainty::Invalid => server.is_in_doubt(),
            Certainty::Doubtful => true,
        };
        if !has_error_at(findings, &place) {
            findings.report(rule, place, fault.message).warning_if(is_in_doubt).help = fault.help;
        }
    }
}
