//! The faults that recur across families, and the helpers that report them.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::Family;
use crate::diagnostic::{Finding, Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family =
    Family { rules: &[&CONFLICTING_FIELDS, &MISSING_COMPANION, &DUPLICATE_NAME, &MALFORMED_VALUE], check: |_, _| {} };

pub(super) const CONFLICTING_FIELDS: Rule = Rule {
    id: "conflicting-fields",
    severity: Severity::Error,
    summary: "Two fields are set that exclude each other",
    explanation: "Some fields are two ways to say one thing, such as an existing ServiceAccount and a template for a \
                  generated one. The operator does not choose between them: it refuses the object.",
    wrong: "cluster:\n  serviceAccountName: db\n  serviceAccountTemplate: {metadata: {labels: {team: shop}}}\n",
    right: "cluster:\n  serviceAccountName: db\n",
};

pub const MISSING_COMPANION: Rule = Rule {
    id: "missing-companion",
    severity: Severity::Error,
    summary: "A field is set without another that it needs",
    explanation: "Some fields only work in pairs, such as a server certificate and the CA that signed it. With one \
                  half missing, the object is refused or the feature cannot start.",
    wrong: "cluster:\n  certificates: {serverTLSSecret: db-tls}\n",
    right: "cluster:\n  certificates: {serverTLSSecret: db-tls, serverCASecret: db-ca}\n",
};

pub const DUPLICATE_NAME: Rule = Rule {
    id: "duplicate-name",
    severity: Severity::Error,
    summary: "A list names one thing twice",
    explanation: "Roles, tablespaces, extensions and the like are told apart by name, and the operator refuses a list \
                  that repeats one. Merge the two entries, or rename one.",
    wrong: "cluster:\n  roles: [{name: reader, login: true}, {name: reader, connectionLimit: 10}]\n",
    right: "cluster:\n  roles: [{name: reader, login: true, connectionLimit: 10}]\n",
};

pub const MALFORMED_VALUE: Rule = Rule {
    id: "malformed-value",
    severity: Severity::Error,
    summary: "A value is not in the form that its field takes",
    explanation: "Many fields are text with a grammar of their own: durations, timestamps, patterns, identifiers. The \
                  API server or the operator refuses text that does not parse. The message says which form is \
                  expected.",
    wrong: "cluster:\n  monitoring: {metricsQueriesTTL: 2min}\n",
    right: "cluster:\n  monitoring: {metricsQueriesTTL: 2m}\n",
};

fn field(place: &Place) -> &str {
    place.path().last_key().unwrap_or("this")
}

pub(super) fn conflict(findings: &mut Findings, place: Place, other: Place) -> &mut Finding {
    let message = format!("`{}` cannot be set together with `{}`", field(&place), field(&other));
    findings.report(&CONFLICTING_FIELDS, place, message).related(other, "set here").help("remove one of the two")
}

/// `what` completes the sentence "FIELD needs".
pub(super) fn needs<'f>(findings: &'f mut Findings, place: Place, what: &str) -> &'f mut Finding {
    let message = format!("`{}` needs {what}", field(&place));
    findings.report(&MISSING_COMPANION, place, message)
}

/// The position of each key that came before, with the position where it first did.
pub(super) fn repeats<Key: Eq + Hash>(keys: impl IntoIterator<Item = Key>) -> impl Iterator<Item = (usize, usize)> {
    let keys = keys.into_iter();
    let mut seen = HashMap::with_capacity(keys.size_hint().0);
    keys.enumerate().filter_map(move |(index, key)| {
        let first = *seen.entry(key).or_insert(index);
        (first != index).then_some((index, first))
    })
}

/// Reports each name that came before. `place` is where the name at a position is written.
pub(super) fn unique<Name: Eq + Hash>(
    findings: &mut Findings,
    what: &str,
    names: impl IntoIterator<Item = Name>,
    place: impl Fn(usize) -> Place,
) {
    for (index, first) in repeats(names) {
        findings
            .report(&DUPLICATE_NAME, place(index), format!("this {what} is already listed"))
            .related(place(first), "first listed here")
            .help("merge the two entries, or rename one");
    }
}

/// Help for a name that is not among `known`: the nearest one, else all of them.
pub(super) fn choices<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, if_none: &str) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let nearest = known.iter().map(|it| (strsim::osa_distance(name, it), it)).min();
    match nearest {
        Some((..=2, nearest)) => format!("did you mean `{nearest}`?"),
        Some(_) if known.len() <= 5 => format!("use one of `{}`", known.join("`, `")),
        _ => if_none.to_owned(),
    }
}

/// `1 standby`, `2 standbys`.
pub(super) fn count(number: i64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
