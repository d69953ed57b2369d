//! The version of PostGIS or TimescaleDB that a default image is named for.

use super::resolver::Resolver;
use crate::decode::INVALID_VALUE;
use crate::diagnostic::{Rule, Severity};
use crate::quantity::split_digits;

pub(super) static TIMESCALEDB_TOO_OLD: Rule = Rule {
    id: "timescaledb-too-old",
    severity: Severity::Warning,
    summary: "The TimescaleDB version predates the PostgreSQL major",
    explanation: "The default image is named for both versions. TimescaleDB supports PostgreSQL 16 from 2.13, 17 \
        from 2.17 and 18 from 2.23, so an image of an older pair does not exist. Where no version is written, the \
        first that fits takes the default's place. Write one out, so that it does not move with the major.",
    wrong: "type: timescaledb\nversion: {postgresql: \"17\", timescaledb: \"2.15\"}\n",
    right: "type: timescaledb\nversion: {postgresql: \"17\", timescaledb: \"2.21\"}\n",
};

pub(super) static POSTGIS_TOO_OLD: Rule = Rule {
    id: "postgis-too-old",
    severity: Severity::Warning,
    summary: "The PostGIS version predates the PostgreSQL major",
    explanation: "The default image is named for both versions. For PostgreSQL 18, CloudNativePG's images start at \
        PostGIS 3.6, and their tags end in a kind and a distribution. Where no version is written, \
        `3.6-system-trixie` takes the default's place. Write one out, so that it does not move with the major.",
    wrong: "type: postgis\nversion: {postgresql: \"18\", postgis: \"3.4\"}\n",
    right: "type: postgis\nversion: {postgresql: \"18\", postgis: 3.6-system-trixie}\n",
};

pub(super) struct Extension {
    name: &'static str,
    path: &'static str,
    too_old: &'static Rule,
    /// The first version that has an image for each major.
    first: &'static [(u32, &'static str)],
}

pub(super) static TIMESCALEDB: Extension = Extension {
    name: "TimescaleDB",
    path: "version.timescaledb",
    too_old: &TIMESCALEDB_TOO_OLD,
    first: &[(16, "2.13"), (17, "2.17"), (18, "2.23")],
};

pub(super) static POSTGIS: Extension = Extension {
    name: "PostGIS",
    path: "version.postgis",
    too_old: &POSTGIS_TOO_OLD,
    first: &[(18, "3.6-system-trixie")],
};

impl Extension {
    /// The version for the image's tag: the `given` one, unless that is a default which has no image for `major`.
    pub(super) fn version(&self, resolver: &mut Resolver<'_>, given: &str, major: u32) -> String {
        let Self { name, path, .. } = self;
        let version = resolver.required(given, path, "type", &format!("name the version of {name}"));
        if !given.is_empty() && split_digits(given).0.is_empty() {
            resolver.findings.report(&INVALID_VALUE, *path, format!("`{path}` must start with a version of {name}"));
        }
        let first = self.first.iter().find(|(known, _)| *known == major).map(|(_, first)| *first);
        let Some(first) = first.filter(|first| numbers(given).is_some_and(|own| Some(own) < numbers(first))) else {
            return version;
        };
        let is_written = resolver.is_written(path);
        let outcome = if is_written { String::new() } else { format!(", so {first} is used") };
        resolver
            .findings
            .report(self.too_old, *path, format!("{name} {version} has no image for PostgreSQL {major}{outcome}"))
            .related("version.postgresql", format!("needs {first} or later"))
            .help(format!("set `{path}` to {first} or later"));
        if is_written { version } else { first.to_owned() }
    }
}

fn numbers(version: &str) -> Option<(u32, u32)> {
    let (major, rest) = split_digits(version);
    Some((major.parse().ok()?, split_digits(rest.strip_prefix('.')?).0.parse().ok()?))
}
