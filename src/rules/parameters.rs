//! Parameters that PostgreSQL itself would refuse. The operator passes nearly all of them on unread.

use super::{Cluster, Family, Input};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::postgres::{NEWEST_MAJOR, OLDEST_MAJOR, Parameter, ValueError, catalogue};

pub(super) const FAMILY: Family = Family { rules: &[&UNKNOWN, &READ_ONLY, &INVALID_VALUE], check };

pub const UNKNOWN: Rule = Rule {
    id: "unknown-parameter",
    severity: Severity::Error,
    summary: "This major version of PostgreSQL has no such parameter",
    explanation: "PostgreSQL does not start with a parameter that it does not know. Names ignore letter case, and a \
        name with a dot belongs to an extension and is let through. It is a warning for a contrib module, which \
        ignores the setting, and where the major is unknown or newer than pgkube knows.",
    wrong: "cluster:\n  postgresql:\n    parameters:\n      max_conections: 200\n",
    right: "cluster:\n  postgresql:\n    parameters:\n      max_connections: 200\n",
};

pub const READ_ONLY: Rule = Rule {
    id: "read-only-parameter",
    severity: Severity::Error,
    summary: "The parameter only reports on the server and cannot be set",
    explanation: "`SHOW ALL` also lists facts that were fixed when the server was built or the cluster was created. \
        PostgreSQL does not start with one of them in its configuration, whatever the value.",
    wrong: "cluster:\n  postgresql:\n    parameters:\n      data_checksums: 'on'\n",
    right: "cluster:\n  initdb:\n    dataChecksums: true\n",
};

pub const INVALID_VALUE: Rule = Rule {
    id: "invalid-parameter-value",
    severity: Severity::Error,
    summary: "PostgreSQL cannot read the value, or it is out of range",
    explanation: "PostgreSQL does not start with such a value. Its units are case-sensitive and differ from those of \
        Kubernetes: B, kB, MB, GB and TB, and us, ms, s, min, h and d. It is a warning for a contrib module, which \
        falls back to its default, for a time zone, and where the major is unknown or newer than pgkube knows.",
    wrong: "cluster:\n  postgresql:\n    parameters:\n      work_mem: 64Mi\n",
    right: "cluster:\n  postgresql:\n    parameters:\n      work_mem: 64MB\n",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        check_cluster(cluster, findings);
    }
}

fn check_cluster(cluster: &Cluster, findings: &mut Findings) {
    // The operator overwrites `archive_mode` before PostgreSQL sees it.
    let mut entries = cluster.spec.parameters().filter(|(name, _)| *name != "archive_mode").peekable();
    if entries.peek().is_some() {
        check_parameters(cluster.spec.major(), entries, &cluster.at("postgresql.parameters"), findings);
    }
}

/// Checks the `entries` of the map at `place`, but for those that already have an error.
pub fn check_parameters<'a>(
    major: Option<u32>,
    entries: impl IntoIterator<Item = (&'a str, &'a str)>,
    place: &Place,
    findings: &mut Findings,
) {
    let server = Server::of(major);
    for (name, text) in entries {
        let accepts =
            |major| catalogue::lookup(name, major).is_some_and(|it| it.is_settable() && it.parse(text).is_ok());
        if server.candidates().any(accepts) {
            continue;
        }
        let place = place.key(name);
        if has_error_at(findings, &place) {
            continue;
        }
        match server.candidates().find_map(|major| catalogue::lookup(name, major)) {
            None => report_unknown(name, server, place, findings),
            Some(parameter) if !parameter.is_settable() => report_read_only(parameter, server, place, findings),
            Some(parameter) => report_value(parameter, text, server, place, findings),
        }
    }
}

/// The PostgreSQL that settings are judged for.
#[derive(Clone, Copy)]
pub(super) struct Server {
    major: Option<u32>,
}

impl Server {
    pub(super) fn of(major: Option<u32>) -> Self {
        Self { major }
    }

    /// The catalogued majors that could stand for it, newest first. What any of them accepts is no fault.
    pub(super) fn candidates(self) -> impl Iterator<Item = u32> {
        let nearest = self.major.map(|major| major.clamp(OLDEST_MAJOR, NEWEST_MAJOR));
        (nearest.unwrap_or(OLDEST_MAJOR)..=nearest.unwrap_or(NEWEST_MAJOR)).rev()
    }

    pub(super) fn is_in_doubt(self) -> bool {
        self.major.is_none_or(|major| !(OLDEST_MAJOR..=NEWEST_MAJOR).contains(&major))
    }

    fn judged_major(self) -> u32 {
        self.candidates().next().unwrap_or(NEWEST_MAJOR)
    }
}

pub(super) fn has_error_at(findings: &Findings, place: &Place) -> bool {
    findings.0.iter().any(|finding| finding.severity == Severity::Error && finding.place == *place)
}

fn report_unknown(name: &str, server: Server, place: Place, findings: &mut Findings) {
    let extension = name.split_once('.').map(|(prefix, _)| prefix);
    if extension.is_some_and(|prefix| !catalogue::is_contrib_prefix(prefix)) {
        return;
    }
    let major = server.judged_major();
    let message = match server.major {
        Some(newer) if newer > major => {
            format!("`{name}` is no parameter of PostgreSQL {major}, the newest that pgkube knows")
        }
        Some(_) => format!("PostgreSQL {major} has no parameter `{name}`"),
        None => format!("PostgreSQL has no parameter `{name}`"),
    };
    let finding =
        findings.report(&UNKNOWN, place, message).on_key().warning_if(server.is_in_doubt() || extension.is_some());
    finding.help = match (catalogue::majors_with(name), successor(name)) {
        (Some(majors), _) if major < *majors.start() => Some(format!("it came with PostgreSQL {}", majors.start())),
        (_, Some(successor)) => Some(format!("it was replaced by `{successor}`")),
        (Some(majors), None) => Some(format!("PostgreSQL {} removed it", majors.end() + 1)),
        (None, None) => catalogue::nearest_name(name, major).map(|nearest| format!("did you mean `{nearest}`?")),
    };
}

/// For names that old tuning guides still give.
fn successor(name: &str) -> Option<&'static str> {
    match &*name.to_ascii_lowercase() {
        "wal_keep_segments" => Some("wal_keep_size"),
        "checkpoint_segments" => Some("max_wal_size"),
        "force_parallel_mode" => Some("debug_parallel_query"),
        _ => None,
    }
}

fn report_read_only(parameter: Parameter, server: Server, place: Place, findings: &mut Findings) {
    let initdb_field = match parameter.name {
        "data_checksums" => Some("dataChecksums"),
        "wal_segment_size" => Some("walSegmentSize"),
        "server_encoding" => Some("encoding"),
        "lc_collate" => Some("localeCollate"),
        "lc_ctype" => Some("localeCType"),
        _ => None,
    };
    let help = initdb_field
        .map_or("remove it".into(), |field| format!("set `{field}` under `initdb` when the cluster is created"));
    let message = format!("`{}` can be read but not set", parameter.name);
    findings.report(&READ_ONLY, place, message).on_key().help(help).warning_if(server.is_in_doubt());
}

fn report_value(parameter: Parameter, text: &str, server: Server, place: Place, findings: &mut Findings) {
    let Err(error) = parameter.parse(text) else { return };
    let is_in_doubt = parameter.name.contains('.') || matches!(error, ValueError::UnknownTimeZone { .. });
    let finding = findings.report(&INVALID_VALUE, place, format!("`{}` {error}", parameter.name));
    finding.warning_if(server.is_in_doubt() || is_in_doubt);
    let accepts =
        |major: &u32| catalogue::lookup(parameter.name, *major).is_some_and(|later| later.parse(text).is_ok());
    finding.help = match ((server.judged_major()..=NEWEST_MAJOR).find(accepts), error.suggestion()) {
        (Some(later), _) => Some(format!("this value needs PostgreSQL {later}")),
        (None, Some(meant)) => Some(format!("did you mean `{meant}`?")),
        (None, None) => text.is_empty().then(|| "to keep the default, leave the parameter out".into()),
    };
}
