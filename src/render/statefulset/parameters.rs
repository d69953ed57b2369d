//! PostgreSQL's parameters: the user's, over the target's defaults.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::agent;
use crate::cnpg::ClusterSpec;
use crate::postgres::{Value, catalogue};

/// The operator's, so that a change of target keeps them, and the three that initdb would have chosen.
const DEFAULTS: [(&str, &str); 9] = [
    ("archive_timeout", "5min"),
    ("default_text_search_config", "pg_catalog.english"),
    ("log_timezone", "UTC"),
    ("max_parallel_workers", "32"),
    ("max_worker_processes", "32"),
    ("timezone", "UTC"),
    ("wal_keep_size", "512MB"),
    ("wal_level", "logical"),
    ("wal_log_hints", "on"),
];

/// A library that is loaded, as by the operator, once one of its parameters is set.
pub(super) struct Library {
    pub(super) name: &'static str,
    pub(super) is_extension: bool,
}

const LIBRARIES: [Library; 4] = [
    Library { name: "pgaudit", is_extension: true },
    Library { name: "pg_stat_statements", is_extension: true },
    Library { name: "auto_explain", is_extension: false },
    Library { name: "pg_failover_slots", is_extension: false },
];

pub(super) fn implied_libraries(spec: &ClusterSpec) -> impl Iterator<Item = Library> {
    let prefixes = || spec.parameters().filter_map(|(name, _)| Some(name.split_once('.')?.0));
    LIBRARIES.into_iter().filter(move |library| prefixes().any(|prefix| prefix == library.name))
}

pub(super) fn all(spec: &ClusterSpec, declared_slots: usize, major: u32) -> BTreeMap<String, String> {
    let listed = spec.postgresql.iter().flat_map(|it| &it.shared_preload_libraries).map(String::as_str);
    let libraries: IndexSet<&str> = listed.chain(implied_libraries(spec).map(|library| library.name)).collect();
    let libraries = Vec::from_iter(libraries).join(",");
    let archive_command = agent::command("archive-wal %p");
    let owned = [
        // On even with no store, so that switching backups on needs no restart.
        ("archive_mode", "on"),
        ("archive_command", &archive_command),
        ("shared_preload_libraries", &libraries),
        ("ssl", "on"),
    ];
    let may_alter_system = spec.postgresql.as_ref().is_some_and(|it| it.enable_alter_system == Some(true));
    let alter_system = (major >= 17 && !may_alter_system).then_some(("allow_alter_system", "off"));
    // Room for every replica, one that is being copied, and a standby cluster.
    let streams = spec.instances().saturating_add(4);
    let slots = streams.saturating_add_unsigned(declared_slots as u64).max(32).to_string();
    let senders = streams.max(10).to_string();
    let sized = [("max_wal_senders", senders.as_str()), ("max_replication_slots", &slots)];
    let text = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    (DEFAULTS.into_iter().chain(sized).map(text))
        .chain(spec.parameters().map(|(name, value)| spelt_for_patroni(name, value, major)))
        .chain(owned.into_iter().chain(alter_system).map(text))
        .collect()
}

/// Patroni reads fewer spellings than PostgreSQL does, and silently leaves out a parameter that it cannot read.
fn spelt_for_patroni(name: &str, text: &str, major: u32) -> (String, String) {
    let Some(parameter) = catalogue::lookup(name, major) else { return (name.to_ascii_lowercase(), text.to_owned()) };
    let is_whole_word =
        || ["on", "off", "true", "false", "yes", "no", "1", "0"].iter().any(|it| it.eq_ignore_ascii_case(text));
    let amount = text.trim_end_matches(char::is_alphabetic);
    let is_decimal = !amount.ends_with('.') && amount.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    let is_plain_number = is_decimal && !text.starts_with("0x") && !text.starts_with("0X");
    let value = match parameter.parse(text) {
        Ok(Value::Bool(flag)) if !is_whole_word() => if flag { "on" } else { "off" }.to_owned(),
        Ok(Value::Integer(number)) if !is_plain_number => number.to_string(),
        Ok(Value::Real(number)) if !is_plain_number => number.to_string(),
        _ => text.to_owned(),
    };
    (parameter.name.to_owned(), value)
}
