//! Patroni's dynamic configuration, which every instance reads from one annotation within a loop.

use std::collections::BTreeMap;
use std::fmt::Write;

use indexmap::IndexMap;
use serde::Serialize;

use super::operands::Operands;
use super::plan::{POOLER_USER, REPLICATION_USER};
use super::{agent, parameters};
use crate::cnpg::{DataDurability, ExternalCluster, SynchronousMethod, filled};
use crate::credentials::names_credential;
use crate::duration;
use crate::values::{Patroni, Slot, SlotType};

#[derive(Serialize)]
pub(super) struct DynamicConfiguration {
    /// Else a former primary that is further along its own timeline wins an election, and later commits are rewound.
    check_timeline: bool,
    failsafe_mode: bool,
    /// Else Patroni drops the slot of a subscriber at the next restart. See agent/slots.py.
    ignore_slots: [SlotMatcher; 1],
    loop_wait: u32,
    maximum_lag_on_failover: u64,
    member_slots_ttl: u32,
    postgresql: Postgresql,
    primary_start_timeout: u32,
    retry_timeout: u32,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    slots: IndexMap<String, Slot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    standby_cluster: Option<StandbyCluster>,
    #[serde(flatten)]
    synchronous: Option<Synchronous>,
    ttl: u32,
}

/// The settings with a credential, which travel in the plan: Patroni's API shows the others to whoever asks.
#[derive(Serialize)]
pub(super) struct Private {
    parameters: BTreeMap<String, String>,
    /// All the lines or none, since Patroni merges no lists.
    pg_hba: Vec<String>,
}

#[derive(Serialize)]
struct SlotMatcher {
    r#type: SlotType,
}

#[derive(Serialize)]
struct Postgresql {
    parameters: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pg_hba: Vec<String>,
    pg_ident: Vec<String>,
    recovery_conf: BTreeMap<String, String>,
    remove_data_directory_on_rewind_failure: bool,
    use_pg_rewind: bool,
    use_slots: bool,
}

#[derive(Serialize)]
struct StandbyCluster {
    create_replica_methods: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    recovery_min_apply_delay: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restore_command: Option<String>,
}

#[derive(Serialize)]
struct Synchronous {
    synchronous_mode: String,
    synchronous_mode_strict: bool,
    synchronous_node_count: i64,
}

impl DynamicConfiguration {
    pub(super) fn new(operands: &Operands, patroni: &Patroni, major: u32) -> Self {
        let spec = &operands.cluster.spec;
        let streamed = operands.source().filter(|it| operands.is_standby() && !it.connection_parameters.is_empty());
        let (pg_hba, pg_ident) = authentication(operands, streamed);
        DynamicConfiguration {
            check_timeline: true,
            failsafe_mode: patroni.failsafe_mode,
            ignore_slots: [SlotMatcher { r#type: SlotType::Logical }],
            loop_wait: patroni.loop_wait,
            maximum_lag_on_failover: patroni.maximum_lag_on_failover,
            member_slots_ttl: patroni.member_slots_ttl,
            postgresql: Postgresql {
                parameters: parameters::all(spec, patroni.slots.len(), major),
                pg_hba,
                pg_ident,
                recovery_conf: [("restore_command".into(), agent::command("restore-wal member %f %p"))].into(),
                remove_data_directory_on_rewind_failure: true,
                use_pg_rewind: true,
                use_slots: patroni.use_slots,
            },
            primary_start_timeout: patroni.primary_start_timeout,
            retry_timeout: patroni.retry_timeout,
            slots: patroni.slots.clone(),
            standby_cluster: operands.is_standby().then(|| StandbyCluster::new(operands, streamed)),
            synchronous: spec.synchronous().map(|it| Synchronous {
                synchronous_mode: if it.method == SynchronousMethod::Any { "quorum" } else { "on" }.into(),
                synchronous_mode_strict: it.data_durability != Some(DataDurability::Preferred),
                synchronous_node_count: it.number,
            }),
            ttl: patroni.ttl,
        }
    }

    pub(super) fn take_private(&mut self) -> Private {
        let Postgresql { parameters, pg_hba, .. } = &mut self.postgresql;
        // PostgreSQL's own parameters have no dot and no credential, and a prefix such as `passwordcheck` says nothing.
        let is_private = |name: &str| name.split_once('.').is_some_and(|(_, own)| names_credential(&format!(".{own}")));
        let has_credential = |line: &String| ["ldapbindpasswd", "radiussecrets"].iter().any(|it| line.contains(it));
        let private;
        (private, *parameters) = std::mem::take(parameters).into_iter().partition(|(name, _)| is_private(name));
        let pg_hba = if pg_hba.iter().any(has_credential) { std::mem::take(pg_hba) } else { Vec::new() };
        Private { parameters: private, pg_hba }
    }

    /// Spelt as Python's `json.dumps` spells it. Patroni writes it back after the bootstrap, and any other spelling
    /// would make that a change, and Patroni the owner of the annotation.
    pub(super) fn to_annotation(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        json.encode_utf16().fold(String::with_capacity(json.len()), |mut out, unit| {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7f) => out.push(byte.into()),
                _ => _ = write!(out, "\\u{unit:04x}"),
            }
            out
        })
    }
}

impl StandbyCluster {
    fn new(operands: &Operands, streamed: Option<&ExternalCluster>) -> Self {
        let parameter = |name: &str| streamed?.connection_parameters.get(name).cloned();
        let delay = operands.cluster.spec.replica.as_ref().and_then(|it| filled(&it.min_apply_delay));
        StandbyCluster {
            create_replica_methods: vec!["clone".into()],
            host: parameter("host"),
            port: parameter("port"),
            recovery_min_apply_delay: delay.and_then(|it| Some(format!("{}ms", duration::parse(it).ok()?.as_millis()))),
            restore_command: operands.source_archive().map(|_| agent::command("restore-wal standby %f %p")),
        }
    }
}

/// The lines of pg_hba.conf and of pg_ident.conf.
fn authentication(operands: &Operands, streamed: Option<&ExternalCluster>) -> (Vec<String>, Vec<String>) {
    // `all` does not cover the local replication connection that Patroni opens.
    let mut hba = vec!["local all,replication all peer map=local".to_owned()];
    let mut ident = vec!["local postgres postgres".to_owned(), format!("local postgres {REPLICATION_USER}")];
    // Patroni has one replication identity, so the members of a streaming standby use the source's on each other.
    if let Some((source, user)) = streamed.and_then(|it| Some((it, it.connection_parameters.get("user")?))) {
        let user = format!("\"{}\"", user.replace('"', "\"\"").replace(char::is_control, ""));
        hba.push(match source.ssl_cert {
            Some(_) => format!("hostssl postgres,replication {user} all cert"),
            None => format!("host postgres,replication {user} all md5"),
        });
        ident.push(format!("local postgres {user}"));
    }
    hba.push(format!("hostssl postgres,replication {REPLICATION_USER} all cert"));
    hba.push(format!("hostssl postgres {POOLER_USER} all cert"));
    if let Some(own) = &operands.cluster.spec.postgresql {
        hba.extend_from_slice(&own.pg_hba);
        ident.extend_from_slice(&own.pg_ident);
    }
    hba.push("host all all all scram-sha-256".into());
    (hba, ident)
}
