//! Holds Patroni's settings against each other. Patroni itself replaces a bad one and only logs that.

use crate::cnpg::{DataDurability, SynchronousReplication};
use crate::diagnostic::{Findings, Rule, Severity};
use crate::values::{Patroni, SlotType};
use crate::yaml::Path;

pub(super) const PATRONI_TIMING: Rule = Rule {
    id: "patroni-timing",
    severity: Severity::Error,
    summary: "Patroni's timings are too short, or do not fit into `ttl`",
    explanation: "The leader must have time for one loop and two rounds of retries before its lock expires. Patroni \
                  shortens `loopWait` and `retryTimeout` until they fit, and raises what is below its minimum, so the \
                  cluster would run with other timings than the ones written.",
    wrong: "target: statefulset\npatroni: {ttl: 20}\n",
    right: "target: statefulset\npatroni: {ttl: 20, loopWait: 4, retryTimeout: 8}\n",
};

pub(super) const PATRONI_SLOT: Rule = Rule {
    id: "patroni-slot",
    severity: Severity::Error,
    summary: "Patroni would not create a replication slot",
    explanation: "A slot's name has up to 63 lower-case letters, digits and underscores. A logical slot needs a \
                  `database`, a `plugin` and `wal_level: logical`; a physical one takes neither. Patroni skips a slot \
                  that breaks this, and all of them without `useSlots`.",
    wrong: "target: statefulset\npatroni:\n  slots: {orders: {type: logical, database: app}}\n",
    right: "target: statefulset\npatroni:\n  slots: {orders: {type: logical, database: app, plugin: pgoutput}}\n",
};

pub(super) const PATRONI_DURABILITY: Rule = Rule {
    id: "patroni-durability",
    severity: Severity::Warning,
    summary: "Patroni requires one synchronous standby, whatever `number` says",
    explanation: "With `dataDurability: required`, the operator blocks commits while fewer than `number` standbys are \
                  up. Patroni lowers the number to those that are left, and blocks only when there is none. It has no \
                  setting for more.",
    wrong: "target: statefulset\ncluster:\n  instances: 4\n  postgresql:\n    synchronous: {method: any, number: 2}\n",
    right: "target: statefulset\ncluster:\n  instances: 4\n  postgresql:\n    synchronous: {method: any, number: 1}\n",
};

pub(super) fn check_durability(synchronous: &SynchronousReplication, findings: &mut Findings) {
    if synchronous.number > 1 && synchronous.data_durability != Some(DataDurability::Preferred) {
        let message = format!("with standbys down, a commit waits for as few as 1, not {}", synchronous.number);
        findings
            .report(&PATRONI_DURABILITY, "cluster.postgresql.synchronous.number", message)
            .help("if every commit must be on that many standbys, use `target: cloudnativepg`");
    }
}

pub(super) fn check_timings(patroni: &Patroni, findings: &mut Findings) {
    let Patroni { ttl, loop_wait, retry_timeout, .. } = *patroni;
    for (key, value, least) in [("ttl", ttl, 20), ("loopWait", loop_wait, 1), ("retryTimeout", retry_timeout, 3)] {
        if value < least {
            let message = format!("Patroni raises a `{key}` below {least} to {least}");
            findings.report(&PATRONI_TIMING, format!("patroni.{key}"), message);
        }
    }
    let needed = u64::from(loop_wait) + 2 * u64::from(retry_timeout);
    if ttl >= 20 && needed > ttl.into() {
        let usual = Patroni::default();
        let blamed = if ttl != usual.ttl {
            "patroni.ttl"
        } else if retry_timeout > usual.retry_timeout {
            "patroni.retryTimeout"
        } else {
            "patroni.loopWait"
        };
        findings
            .report(&PATRONI_TIMING, blamed, format!("a lock of {ttl} seconds can expire before it is renewed"))
            .label(format!("a loop of {loop_wait} and two retries of {retry_timeout} take {needed} seconds"))
            .help(format!("raise `patroni.ttl` to {needed}, or lower `patroni.loopWait` or `patroni.retryTimeout`"));
    }
}

pub(super) fn check_slots(patroni: &Patroni, wal_level: Option<&str>, findings: &mut Findings) {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    for (name, slot) in &patroni.slots {
        let settings = [&slot.database, &slot.plugin].map(|it| it.as_deref().is_some_and(|text| !text.is_empty()));
        let fault = match slot.r#type {
            _ if !patroni.use_slots => "slots need `patroni.useSlots`",
            _ if !(1..=63).contains(&name.len()) || !name.bytes().all(is_allowed) => {
                "a slot's name has up to 63 lower-case letters, digits and underscores"
            }
            SlotType::Physical if settings.contains(&true) => "a physical slot has no `database` or `plugin`",
            SlotType::Logical if settings.contains(&false) => "a logical slot needs a `database` and a `plugin`",
            SlotType::Logical if wal_level.is_some_and(|it| it != "logical") => {
                "a logical slot needs `wal_level: logical`"
            }
            _ => continue,
        };
        findings.report(&PATRONI_SLOT, Path::from("patroni.slots").key(name), fault).on_key();
    }
}
