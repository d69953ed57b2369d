//! The parameters of PostgreSQL that the operator sets itself, or checks.

use super::annotations::SKIP_ARCHIVING;
use super::common::MALFORMED_VALUE;
use super::{Cluster, Family, Input, ignored};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::postgres::parse_bool;
use crate::quantity::{Quantity, split_digits};

pub(super) const FAMILY: Family = Family { rules: &[&FIXED_PARAMETER, &WAL_TOO_SPARSE, &WAL_SIZE], check };

pub const FIXED_PARAMETER: Rule = Rule {
    id: "fixed-parameter",
    severity: Severity::Error,
    summary: "A parameter is set that belongs to the operator",
    explanation: "The operator writes the parameters for archiving, replication, recovery, TLS, logging and file \
                  locations itself, and refuses a cluster that sets them. Most have a field of their own, which the \
                  help names. Another letter case slips past the operator's check, but not past PostgreSQL.",
    wrong: "cluster:\n  postgresql:\n    parameters: {shared_preload_libraries: pg_stat_statements}\n",
    right: "cluster:\n  postgresql:\n    shared_preload_libraries: [pg_stat_statements]\n",
};

const WAL_TOO_SPARSE: Rule = Rule {
    id: "wal-too-sparse",
    severity: Severity::Error,
    summary: "The WAL would lack what standbys or the archive need",
    explanation: "`wal_level: minimal` writes too little to replay, so it needs one instance, no archiving, no source \
                  to follow, and `max_wal_senders` at 0. Without `wal_log_hints`, an old primary cannot be rewound \
                  after a failover, so that too needs a single instance.",
    wrong: "cluster:\n  postgresql: {parameters: {wal_level: minimal}}\n",
    right: "cluster:\n  postgresql: {parameters: {wal_level: replica}}\n",
};

pub(super) const WAL_SIZE: Rule = Rule {
    id: "wal-size",
    severity: Severity::Error,
    summary: "The bounds on WAL contradict each other or the WAL volume",
    explanation: "`min_wal_size`, 80MB if unset, must be below `max_wal_size`, 1GB if unset. Each that is set must \
                  also be below the size of the WAL volume, which PostgreSQL would otherwise fill before it starts a \
                  checkpoint.",
    wrong: "cluster:\n  walStorage: {enabled: true, size: 2Gi}\n  postgresql: {parameters: {max_wal_size: 2GB}}\n",
    right: "cluster:\n  walStorage: {enabled: true, size: 8Gi}\n  postgresql: {parameters: {max_wal_size: 2GB}}\n",
};

/// What the operator writes unless the cluster has it in this spelling.
const DEFAULTED: &str = "archive_timeout dynamic_shared_memory_type full_page_writes max_parallel_workers \
    max_replication_slots max_worker_processes shared_memory_type ssl_max_protocol_version ssl_min_protocol_version \
    wal_keep_size wal_level wal_log_hints wal_receiver_timeout wal_sender_timeout";

enum Fixed {
    /// It may be written, with the operator's own value only.
    At(&'static str),
    /// The field or section that sets it.
    By(&'static str),
    Closed,
}

/// What the operator does with `name`, which is in lower case.
fn fixed(name: &str) -> Option<Fixed> {
    Some(match name {
        "logging_collector" => Fixed::At("on"),
        "log_destination" => Fixed::At("csvlog"),
        "log_directory" => Fixed::At("/controller/log"),
        "log_filename" => Fixed::At("postgres"),
        "log_rotation_age" | "log_rotation_size" => Fixed::At("0"),
        "log_truncate_on_rotation" => Fixed::At("false"),
        "shared_preload_libraries" => Fixed::By("the list `shared_preload_libraries`, beside `parameters`"),
        "synchronous_standby_names" => Fixed::By("`synchronous`, beside `parameters`"),
        "temp_tablespaces" => Fixed::By("a tablespace with `temporary: true`"),
        "recovery_min_apply_delay" => Fixed::By("the `minApplyDelay` of a replica"),
        "archive_mode" | "archive_command" | "restore_command" => Fixed::By("the settings for backups and recovery"),
        "synchronized_standby_slots" | "pg_failover_slots.standby_slot_names" => {
            Fixed::By("`replicationSlots.highAvailability.synchronizeLogicalDecoding`")
        }
        "ssl_ca_file" | "ssl_cert_file" | "ssl_key_file" => Fixed::By("`certificates`"),
        "hba_file" | "ident_file" => Fixed::By("`pg_hba` and `pg_ident`, beside `parameters`"),
        "recovery_target"
        | "recovery_target_inclusive"
        | "recovery_target_lsn"
        | "recovery_target_name"
        | "recovery_target_time"
        | "recovery_target_timeline"
        | "recovery_target_xid" => Fixed::By("the target of the recovery"),
        "allow_system_table_mods"
        | "archive_cleanup_command"
        | "bonjour"
        | "bonjour_name"
        | "cluster_name"
        | "config_file"
        | "data_directory"
        | "data_sync_retry"
        | "event_source"
        | "external_pid_file"
        | "hot_standby"
        | "jit_provider"
        | "listen_addresses"
        | "log_file_mode"
        | "pg_failover_slots.primary_dsn"
        | "port"
        | "primary_conninfo"
        | "primary_slot_name"
        | "promote_trigger_file"
        | "recovery_end_command"
        | "recovery_target_action"
        | "restart_after_crash"
        | "ssl"
        | "ssl_crl_file"
        | "ssl_dh_params_file"
        | "ssl_ecdh_curve"
        | "ssl_passphrase_command"
        | "ssl_passphrase_command_supports_reload"
        | "ssl_prefer_server_ciphers"
        | "stats_temp_directory"
        | "syslog_facility"
        | "syslog_ident"
        | "syslog_sequence_numbers"
        | "syslog_split_messages"
        | "unix_socket_directories"
        | "unix_socket_group"
        | "unix_socket_permissions" => Fixed::Closed,
        _ => return None,
    })
}

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        for (name, value) in cluster.spec.parameters() {
            check_parameter(cluster, name, value, findings);
        }
        check_wal_level(cluster, findings);
        check_wal_sizes(cluster, findings);
    }
}

fn check_parameter(cluster: &Cluster, name: &str, value: &str, findings: &mut Findings) {
    let place = || cluster.at_parameter(name);
    if !name.splitn(2, '.').all(is_identifier) {
        findings
            .report(&MALFORMED_VALUE, place(), "this is not the name of a parameter")
            .on_key()
            .help("use letters, digits and `_`, with one `.` after the name of an extension");
        return;
    }
    match name {
        "archive_mode" => return check_archive_mode(cluster, value, findings),
        "shared_preload_libraries" if value.is_empty() => return,
        "allow_alter_system" if cluster.spec.major().is_some_and(|major| major >= 17) => {
            ignored::report(findings, place(), "the operator overwrites it")
                .help("use `enableAlterSystem`, beside `parameters`");
        }
        "shared_buffers" | "min_wal_size" | "max_wal_size" if !value.is_empty() && operator_size(value).is_none() => {
            findings
                .report(&MALFORMED_VALUE, place(), format!("`{name}` must be a size in the units of PostgreSQL"))
                .help(size_help(value));
        }
        "hot_standby_feedback" | "sync_replication_slots" | "wal_log_hints" if parse_bool(value).is_none() => {
            findings.report(&MALFORMED_VALUE, place(), format!("`{name}` must be `on` or `off`"));
        }
        _ => {}
    }
    let lower_case = name.to_ascii_lowercase();
    let help = match fixed(&lower_case) {
        None if lower_case != name => return check_capitals(cluster, name, &lower_case, findings),
        None => return,
        Some(Fixed::At(own)) if own == value && fixed(name).is_some() => return,
        Some(Fixed::At(own)) => format!("remove it; it is always `{own}`"),
        Some(Fixed::By(field)) => format!("use {field}"),
        Some(Fixed::Closed) => "remove it".to_owned(),
    };
    findings.report(&FIXED_PARAMETER, place(), format!("the operator sets `{name}` itself")).on_key().help(help);
}

/// The operator sorts its file by name, with capitals first, and PostgreSQL takes the last line for a parameter.
fn check_capitals(cluster: &Cluster, name: &str, lower_case: &str, findings: &mut Findings) {
    if DEFAULTED.split(' ').any(|it| it == lower_case) || cluster.spec.parameter(lower_case).is_some() {
        ignored::report(
            findings,
            cluster.at_parameter(name),
            &format!("`{lower_case}` comes later in the file, and wins"),
        )
        .on_key()
        .help("write it once, in lower case");
    }
}

fn size_help(value: &str) -> String {
    let (number, unit) = split_digits(value);
    match unit.trim().to_ascii_uppercase().chars().next() {
        Some('K') if !number.is_empty() => format!("write `{number}kB`"),
        Some(prefix @ ('M' | 'G' | 'T')) if !number.is_empty() => format!("write `{number}{prefix}B`"),
        _ => "use a number with kB, MB, GB or TB".to_owned(),
    }
}

/// The operator overwrites this one before it checks, so any value is admitted.
fn check_archive_mode(cluster: &Cluster, value: &str, findings: &mut Findings) {
    let own = match (cluster.has_enabled(SKIP_ARCHIVING), cluster.is_replica()) {
        (true, _) => "off",
        (false, true) => "always",
        (false, false) => "on",
    };
    if value != own {
        ignored::report(findings, cluster.at_parameter("archive_mode"), &format!("the operator sets it to `{own}`"))
            .help(format!("remove it; only the annotation `{SKIP_ARCHIVING}: enabled` switches archiving off"));
    }
}

fn check_wal_level(cluster: &Cluster, findings: &mut Findings) {
    let spec = &cluster.spec;
    let has_standbys = spec.instances() > 1;
    if has_standbys && spec.parameter("wal_log_hints").and_then(parse_bool) == Some(false) {
        findings
            .report(
                &WAL_TOO_SPARSE,
                cluster.at_parameter("wal_log_hints"),
                "an old primary cannot rejoin without `wal_log_hints`",
            )
            .related(cluster.at("instances"), "allows a failover")
            .help("remove it, or run one instance");
    }
    let place = || cluster.at_parameter("wal_level");
    let (need, other): (&str, Option<Place>) = match spec.parameter("wal_level") {
        None | Some("logical" | "replica") => return,
        Some("minimal") if has_standbys => ("a single instance", Some(cluster.at("instances"))),
        Some("minimal") if cluster.is_replica() => ("a cluster that is no replica", Some(cluster.at("replica"))),
        Some("minimal") if !cluster.has_enabled(SKIP_ARCHIVING) => {
            ("the annotation `cnpg.io/skipWalArchiving: enabled`", None)
        }
        Some("minimal") if spec.parameter("max_wal_senders") != Some("0") => ("`max_wal_senders: \"0\"`", None),
        Some("minimal") => return,
        Some(_) => {
            findings.report(
                &MALFORMED_VALUE,
                place(),
                "`wal_level` must be `logical`, `replica` or `minimal`, in lower case",
            );
            return;
        }
    };
    let finding = findings.report(&WAL_TOO_SPARSE, place(), format!("`wal_level: minimal` needs {need}"));
    finding.help("use `replica` or `logical`").related.extend(other.map(|it| (it, "needs more WAL".to_owned())));
}

fn check_wal_sizes(cluster: &Cluster, findings: &mut Findings) {
    let written = |name| cluster.spec.parameter(name).filter(|value| !value.is_empty());
    let size = |text| operator_size(text).filter(|size| !size.is_zero());
    let (least, most) = (written("min_wal_size"), written("max_wal_size"));
    if least.or(most).is_none() {
        return;
    }
    let (least_text, most_text) = (least.unwrap_or("80MB"), most.unwrap_or("1GB"));
    if size(least_text).zip(size(most_text)).is_some_and(|(least, most)| least >= most) {
        let (name, other) =
            if least.is_some() { ("min_wal_size", "max_wal_size") } else { ("max_wal_size", "min_wal_size") };
        let message = format!("`min_wal_size` ({least_text}) must be below `max_wal_size` ({most_text})");
        findings
            .report(&WAL_SIZE, cluster.at_parameter(name), message)
            .related(cluster.at_parameter(other), "compared with this")
            .help("raise `max_wal_size`, or lower `min_wal_size`");
    }
    let volume = cluster.spec.wal_storage.as_ref().and_then(|storage| storage.requested());
    let Some(volume) = volume.filter(|volume| volume.is_positive()) else { return };
    for (name, text) in [("min_wal_size", least), ("max_wal_size", most)] {
        if text.and_then(size).is_some_and(|size| size >= volume) {
            findings
                .report(
                    &WAL_SIZE,
                    cluster.at_parameter(name),
                    format!("`{name}` must be below the size of the WAL volume"),
                )
                .related(cluster.at("walStorage.size"), format!("holds {volume}"))
                .help("lower it, or enlarge the volume; leave room for WAL that waits to be archived");
        }
    }
}

/// A name that PostgreSQL takes without quotes.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'))
}

/// A size as the operator reads it, which takes a bare number for megabytes.
pub(super) fn operator_size(text: &str) -> Option<Quantity> {
    if text.parse::<i64>().is_ok() {
        return format!("{text}Mi").parse().ok();
    }
    let amount = text.strip_suffix('B')?.replace(' ', "");
    match amount.parse() {
        Ok(bytes) => Some(Quantity::from_units(bytes)),
        Err(_) => format!("{amount}i").replace("ki", "Ki").parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_the_operator_reads_them() {
        for (text, size) in [("512", "512Mi"), ("1 GB", "1Gi"), ("1.5GB", "1536Mi"), ("64kB", "64Ki"), ("8192B", "8Ki")]
        {
            assert_eq!(operator_size(text), size.parse().ok(), "{text}");
        }
        for text in ["1Gi", "1G", "1GiB", "1gb", "1gB", "1.5", "1.5B", "B", ""] {
            assert_eq!(operator_size(text), None, "{text}");
        }
    }
}
