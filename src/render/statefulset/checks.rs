//! What this target refuses beyond the operator's rules, and which of those rules do not bear on it.

use super::patroni::{self, PATRONI_DURABILITY, PATRONI_SLOT, PATRONI_TIMING};
use super::plan::target_time;
use super::security::IMAGE_USER;
use super::support::{UNSUPPORTED, refuse, refuse_unsupported};
use crate::diagnostic::{Finding, Findings, Rule, Severity};
use crate::postgres::{self, catalogue};
use crate::release::Release;
use crate::rules::OPERATOR_ONLY;
use crate::values::given;
use crate::yaml::Path;

pub static RULES: [&Rule; 7] = [
    &UNSUPPORTED,
    &PATRONI_TIMING,
    &PATRONI_SLOT,
    &PATRONI_DURABILITY,
    &PATRONI_PARAMETER,
    &IMAGE_WITHOUT_PATRONI,
    &BEYOND_THE_IMAGE,
];

const PATRONI_PARAMETER: Rule = Rule {
    id: "patroni-parameter",
    severity: Severity::Error,
    summary: "Patroni would not pass a parameter on as it is written",
    explanation: "Patroni has a minimum for the parameters that replication depends on. It replaces a lower value \
                  with its default, and only logs that. It writes a line break into postgresql.conf as it is, \
                  which is a syntax error.",
    wrong: "target: statefulset\ncluster:\n  postgresql:\n    parameters: {max_connections: 20}\n",
    right: "target: statefulset\ncluster:\n  postgresql:\n    parameters: {max_connections: 25}\n",
};

const IMAGE_WITHOUT_PATRONI: Rule = Rule {
    id: "image-without-patroni",
    severity: Severity::Error,
    summary: "The StatefulSet target is given an image that has no Patroni",
    explanation: "The pods run Patroni 4.1 and barman-cloud under Python. CloudNativePG's images and the official \
                  `postgres` image have no Patroni.",
    wrong: "target: statefulset\ncluster:\n  imageName: ghcr.io/cloudnative-pg/postgresql:17\n",
    right: "target: statefulset\ncluster:\n  imageName: timescale/timescaledb-ha:pg17-oss\n",
};

const BEYOND_THE_IMAGE: Rule = Rule {
    id: "beyond-the-image",
    severity: Severity::Error,
    summary: "The StatefulSet target's image cannot do what a setting asks",
    explanation: "In `timescale/timescaledb-ha`, only the user 1000 can run PostgreSQL. Its barman-cloud has no \
                  modules for lz4 and zstd, so with either nothing would be archived. A libc locale that its \
                  Dockerfile deletes is a warning.",
    wrong: "target: statefulset\ncluster: {postgresUID: 26}\n",
    right: "target: statefulset\ncluster: {postgresUID: 1000}\n",
};

/// From Patroni's `CMDLINE_OPTIONS`, in each parameter's own unit.
const MINIMA: [(&str, i64, &str); 6] = [
    ("max_connections", 25, ""),
    ("max_locks_per_transaction", 32, ""),
    ("max_replication_slots", 4, ""),
    ("max_wal_senders", 3, ""),
    ("max_worker_processes", 2, ""),
    ("wal_keep_size", 16, "MB"),
];

/// The variables of templates/statefulset/container.yaml that the operator does not reserve too.
const OWN_VARIABLES: [&str; 4] = ["POD_IP", "POD_NAMESPACE", "PYTHONPATH", "PATRONI"];
const OLDEST_MAJOR: u32 = 15;
const LONGEST_NAME: usize = 52;
pub(super) const MOST_INSTANCES: i64 = 1000;

pub fn bears_on_target(finding: &Finding) -> bool {
    !OPERATOR_ONLY.contains(&finding.rule)
}

pub fn check(release: &Release, findings: &mut Findings) {
    let values = &release.values;
    refuse_unsupported(&release.tree, findings);
    check_image(release, findings);
    check_parameters(release, findings);
    check_times(release, findings);
    patroni::check_timings(&values.patroni, findings);
    let synchronous = values.cluster.postgresql.as_ref().and_then(|it| it.synchronous.as_ref());
    // A number that there are too few standbys for is an error of its own.
    if let Some(synchronous) = synchronous.filter(|it| Some(it.number) < values.cluster.instances) {
        patroni::check_durability(synchronous, findings);
    }

    if release.names.full.len() > LONGEST_NAME {
        let place = if values.fullname_override.is_empty() { "nameOverride" } else { "fullnameOverride" };
        let why = "set a shorter `fullnameOverride`: a StatefulSet's revision label has to fit into 63 characters";
        refuse(findings, place, &format!("a name of more than {LONGEST_NAME} characters"), why);
    }
    if values.cluster.instances > Some(MOST_INSTANCES) {
        refuse(findings, "cluster.instances", &format!("more than {MOST_INSTANCES} instances"), "run fewer");
    }
    for (index, variable) in values.cluster.env.iter().enumerate() {
        if OWN_VARIABLES.iter().any(|own| variable.name.starts_with(own)) {
            let what = format!("setting `{}`, which the agent and Patroni rely on", variable.name);
            refuse(findings, format!("cluster.env[{index}].name"), &what, "remove it");
        }
    }
}

fn check_image(release: &Release, findings: &mut Findings) {
    let values = &release.values;
    let named = given(&values.cluster.image_name);
    let version_key = if named.is_some() { "cluster.imageName" } else { "version.postgresql" };
    if release.major < OLDEST_MAJOR {
        refuse(findings, version_key, &format!("PostgreSQL {}", release.major), "use 15 or later");
    } else if named.is_none() && values.version.postgresql != release.major.to_string() {
        let instead = "give the major alone, or pin an image in `cluster.imageName`";
        refuse(findings, version_key, "a minor version, as the default image is tagged by major", instead);
    }
    let repository = named.and_then(|image| image.trim_start_matches("docker.io/").split([':', '@']).next());
    if repository
        .is_some_and(|it| it.starts_with("ghcr.io/cloudnative-pg/") || matches!(it, "postgres" | "library/postgres"))
    {
        findings
            .report(&IMAGE_WITHOUT_PATRONI, "cluster.imageName", "this image has no Patroni")
            .related("target", "needs it")
            .help("remove it for the default, or name an image that meets docs/statefulset.md#image");
    }
    if repository.is_none_or(|it| it == "timescale/timescaledb-ha") {
        check_default_image(release, findings);
    }
}

fn check_default_image(release: &Release, findings: &mut Findings) {
    for place in ["cluster.postgresUID", "cluster.podSecurityContext.runAsUser", "cluster.securityContext.runAsUser"] {
        let user = release.tree.dig(place).and_then(|user| user.to_json().as_i64());
        if let Some(user) = user.filter(|user| *user >= 0 && *user != IMAGE_USER) {
            let message = format!("in this image `postgres` is the user {IMAGE_USER}, not {user}");
            findings.report(&BEYOND_THE_IMAGE, place, message).help("remove it, or name an image of your own");
        }
    }
    for place in ["backups.objectStorage.wal.compression", "backups.objectStorage.data.compression"] {
        if let (Some(name @ ("lz4" | "zstd")), Some(_)) = (release.tree.dig_str(place), &release.backups.archive) {
            let message = format!("barman-cloud in this image cannot compress with {name}");
            findings.report(&BEYOND_THE_IMAGE, place, message).help("use `snappy` or `gzip`");
        }
    }
    let databases = (0..release.values.databases.len()).map(|index| Path::from("databases").index(index));
    for section in databases.chain([Path::from("cluster.initdb")]) {
        let text = |key: &str| release.tree.at(&section.key(key)).and_then(|node| node.as_str()).and_then(given);
        let is_of_libc =
            |key: &&str| *key != "locale" || text("localeProvider").is_none_or(|provider| provider == "libc");
        for key in ["locale", "localeCollate", "localeCType"].into_iter().filter(is_of_libc) {
            let folded = text(key).map(|locale| locale.to_ascii_lowercase().replace('-', ""));
            if folded.is_some_and(|locale| !matches!(locale.as_str(), "c" | "posix" | "c.utf8" | "en_us.utf8")) {
                findings
                    .report(
                        &BEYOND_THE_IMAGE,
                        section.key(key),
                        "this image has only the locales C, C.UTF-8 and en_US.UTF-8",
                    )
                    .severity(Severity::Warning)
                    .help("set `localeProvider` to icu and give `icuLocale`, or name an image of your own");
            }
        }
    }
}

fn check_parameters(release: &Release, findings: &mut Findings) {
    let postgresql = release.values.cluster.postgresql.as_ref();
    let parameters = || postgresql.iter().flat_map(|it| &it.parameters);
    let wal_level = parameters().find(|(name, _)| name.eq_ignore_ascii_case("wal_level")).map(|(_, it)| it.as_str());
    patroni::check_slots(&release.values.patroni, wal_level, findings);
    for (name, value) in parameters() {
        let place = || Path::from("cluster.postgresql.parameters").key(name);
        if value.contains('\n') {
            findings
                .report(
                    &PATRONI_PARAMETER,
                    place(),
                    "Patroni cannot write a line break, and PostgreSQL would not start",
                )
                .help("write it on one line, or as a `>-` block");
        }
        let Some(parameter) = catalogue::lookup(name, release.major) else { continue };
        let least = MINIMA.iter().find(|(bounded, ..)| *bounded == parameter.name);
        let needed = match (least, parameter.parse(value)) {
            (Some((_, least, unit)), Ok(postgres::Value::Integer(it))) if it < *least => {
                format!("at least {least}{unit}")
            }
            _ if parameter.name == "wal_level" && value.eq_ignore_ascii_case("minimal") => {
                "`replica` or `logical`".into()
            }
            _ => continue,
        };
        findings.report(&PATRONI_PARAMETER, place(), format!("Patroni needs `{name}` to be {needed}"));
    }
    if release.major < 17 && postgresql.is_some_and(|it| it.enable_alter_system == Some(false)) {
        let what = "switching `ALTER SYSTEM` off before PostgreSQL 17";
        refuse(findings, "cluster.postgresql.enableAlterSystem", what, "remove it, or use 17 or later");
    }
}

fn check_times(release: &Release, findings: &mut Findings) {
    let values = &release.values;
    for (index, item) in values.backups.scheduled_backups.iter().enumerate() {
        if item.schedule.starts_with("@every") {
            let place = format!("backups.scheduledBackups[{index}].schedule");
            refuse(findings, place, "`@every`, which counts from a previous run", "write six cron fields");
        }
    }
    // Without this, a time that cannot be read would give a recovery to the end of the WAL.
    if given(&values.recovery.pitr_target.time).is_some_and(|time| target_time(time).is_none()) {
        refuse(findings, "recovery.pitrTarget.time", "this form of time", "write it like 2027-01-02T09:00:00Z");
    }
}
