//! Replication slots, and keeping logical ones across a failover.

use super::common::{MALFORMED_VALUE, count};
use super::{Cluster, Family, Input};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::postgres::parse_bool;

pub(super) const FAMILY: Family = Family { rules: &[&SLOT_FAILOVER_INCOMPLETE, &TOO_FEW_FOR_STANDBYS], check };

const SLOT_FAILOVER_INCOMPLETE: Rule = Rule {
    id: "slot-failover-incomplete",
    severity: Severity::Error,
    summary: "Logical slots are to survive a failover, but a setting for that is missing",
    explanation: "From PostgreSQL 17, standbys copy logical slots when `hot_standby_feedback` and \
                  `sync_replication_slots` are on. Before 17 that takes the extension `pg_failover_slots`, which any \
                  of its parameters switches on, and which needs `hot_standby_feedback` and the high-availability \
                  slots.",
    wrong: "\
version:
  postgresql: \"17\"
cluster:
  replicationSlots:
    highAvailability: {synchronizeLogicalDecoding: true}
",
    right: "\
version:
  postgresql: \"17\"
cluster:
  replicationSlots:
    highAvailability: {synchronizeLogicalDecoding: true}
  postgresql:
    parameters: {hot_standby_feedback: \"on\", sync_replication_slots: \"on\"}
",
};

const TOO_FEW_FOR_STANDBYS: Rule = Rule {
    id: "too-few-for-standbys",
    severity: Severity::Warning,
    summary: "There are fewer WAL senders or replication slots than standbys",
    explanation: "Each standby streams through a WAL sender and a slot of its own, and needs two senders while it is \
                  cloned. The operator does not count them, so the standbys beyond the limit never join or catch up.",
    wrong: "cluster:\n  postgresql: {parameters: {max_wal_senders: \"1\"}}\n",
    right: "cluster:\n  postgresql: {parameters: {max_wal_senders: \"10\"}}\n",
};

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let slots = cluster.spec.replication_slots.as_ref();
        let high_availability = slots.and_then(|slots| slots.high_availability.as_ref());
        let keeps_slots = high_availability.is_none_or(|it| it.enabled != Some(false));

        expect_one_per_standby(cluster, "max_wal_senders", findings);
        if keeps_slots {
            expect_one_per_standby(cluster, "max_replication_slots", findings);
        }
        if let Some((name, _)) = cluster.spec.parameters().find(|(name, _)| name.starts_with("pg_failover_slots.")) {
            let cause = cluster.at_parameter(name);
            expect_on(cluster, "hot_standby_feedback", &cause, "`pg_failover_slots`", findings);
            if !keeps_slots {
                let place = cluster.at("replicationSlots.highAvailability.enabled");
                findings
                    .report(&SLOT_FAILOVER_INCOMPLETE, place, "`pg_failover_slots` needs the high-availability slots")
                    .related(cause, "loads the extension")
                    .help("switch them on");
            }
        } else if high_availability.is_some_and(|it| it.synchronize_logical_decoding == Some(true)) {
            check_native_synchronization(cluster, findings);
        }

        let copies = slots.and_then(|slots| slots.synchronize_replicas.as_ref());
        let patterns = copies
            .filter(|it| keeps_slots || it.enabled != Some(false))
            .into_iter()
            .flat_map(|it| &it.exclude_patterns);
        for (index, pattern) in patterns.enumerate() {
            if let Some(fault) = pattern_fault(pattern) {
                let place = cluster.at("replicationSlots.synchronizeReplicas.excludePatterns").index(index);
                findings.report(&MALFORMED_VALUE, place, format!("this is not a regular expression: {fault}"));
            }
        }
    }
}

fn expect_one_per_standby(cluster: &Cluster, name: &str, findings: &mut Findings) {
    let standbys = cluster.spec.instances().saturating_sub(1);
    if cluster.spec.parameter(name).and_then(|it| it.parse().ok()).is_some_and(|limit| (0..standbys).contains(&limit)) {
        findings
            .report(&TOO_FEW_FOR_STANDBYS, cluster.at_parameter(name), format!("each standby needs one of `{name}`"))
            .related(cluster.at("instances"), format!("gives {}", count(standbys, "standby")))
            .help("raise it, and leave room for backups and for subscribers");
    }
}

fn check_native_synchronization(cluster: &Cluster, findings: &mut Findings) {
    let cause = cluster.at("replicationSlots.highAvailability.synchronizeLogicalDecoding");
    if let Some(major @ ..17) = cluster.spec.major() {
        findings
            .report(&SLOT_FAILOVER_INCOMPLETE, cause, format!("PostgreSQL {major} cannot copy logical slots by itself"))
            .related(cluster.at_major(), "17 is the first that can")
            .help("use 17 or later, or set a parameter of `pg_failover_slots` and use an image that has it");
    } else {
        for name in ["hot_standby_feedback", "sync_replication_slots"] {
            expect_on(cluster, name, &cause, "`synchronizeLogicalDecoding`", findings);
        }
    }
}

fn expect_on(cluster: &Cluster, name: &str, cause: &Place, feature: &str, findings: &mut Findings) {
    let message = format!("{feature} needs the parameter `{name}` on");
    match cluster.spec.parameter(name).map(parse_bool) {
        None => findings
            .report(&SLOT_FAILOVER_INCOMPLETE, cause, message)
            .help(format!("add `{name}: \"on\"` to the parameters")),
        Some(Some(false)) => {
            findings.report(&SLOT_FAILOVER_INCOMPLETE, cluster.at_parameter(name), message).related(cause, "needs it")
        }
        Some(_) => return,
    };
}

/// Only what Go's dialect refuses too. It reads stray braces and some escapes as text, where this parser does not.
fn pattern_fault(pattern: &str) -> Option<String> {
    use regex_syntax::ast::ErrorKind::{
        ClassRangeInvalid, ClassUnclosed, EscapeUnexpectedEof, GroupUnclosed, GroupUnopened, RepetitionCountInvalid,
        RepetitionMissing, UnsupportedBackreference, UnsupportedLookAround,
    };
    let error = regex_syntax::ast::parse::Parser::new().parse(pattern).err()?;
    let is_certain = match error.kind() {
        GroupUnclosed | GroupUnopened | UnsupportedLookAround | ClassRangeInvalid => true,
        EscapeUnexpectedEof | RepetitionCountInvalid => true,
        // Go reads a `[` within a class as itself, and `\0` or `\12` as an octal code.
        ClassUnclosed => !pattern.contains(']'),
        UnsupportedBackreference => {
            let digits = &pattern.as_bytes()[error.span().start.offset + 1..];
            !matches!(digits, [b'0', ..] | [b'1'..=b'7', b'0'..=b'7', ..])
        }
        RepetitionMissing => !pattern[error.span().start.offset..].starts_with('{'),
        _ => false,
    };
    is_certain.then(|| error.kind().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_refused_only_if_go_refuses_it() {
        for pattern in ["*_tmp", "(a", "a)", "[a", "^(?!keep)", "(a)\\1", "[z-a]", "a\\"] {
            assert!(pattern_fault(pattern).is_some(), "{pattern}");
        }
        for pattern in ["^tmp_.*", "a{", "{a}", "a{,2}", "[[]", "\\Qa(\\E", "\\012"] {
            assert_eq!(pattern_fault(pattern), None, "{pattern}");
        }
    }
}
