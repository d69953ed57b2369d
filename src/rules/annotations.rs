//! The annotations that steer the operator.

use serde_json::Value;

use super::operator_parameters::WAL_SIZE;
use super::pgbouncer::POOLER_PARAMETER;
use super::pods::{RESERVED_VARIABLE, SUPERVISED_SINGLE_INSTANCE};
use super::resources::SHARED_BUFFERS_ABOVE_MEMORY;
use super::{Cluster, Family, Input};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&MALFORMED_ANNOTATION, &VALIDATION_DISABLED], check };

pub const MALFORMED_ANNOTATION: Rule = Rule {
    id: "malformed-annotation",
    severity: Severity::Error,
    summary: "One of the operator's annotations has a value that it cannot read",
    explanation: "The operator takes orders through annotations, each with its own words: hibernation is `on` or \
                  `off`, a pod patch is a JSON patch. It refuses most other values. A switch such as \
                  `cnpg.io/skipWalArchiving` acts only on `enabled`, and any other value is silently passed over.",
    wrong: "cluster:\n  annotations: {cnpg.io/hibernation: \"true\"}\n",
    right: "cluster:\n  annotations: {cnpg.io/hibernation: \"on\"}\n",
};

const VALIDATION_DISABLED: Rule = Rule {
    id: "validation-disabled",
    severity: Severity::Warning,
    summary: "The operator's own checks are switched off",
    explanation: "With `cnpg.io/validation: disabled` the operator admits any change, including those that destroy \
                  data, such as a major downgrade. Use it for one repair and then remove it.",
    wrong: "cluster:\n  annotations: {cnpg.io/validation: disabled}\n",
    right: "cluster:\n  annotations: {cnpg.io/validation: enabled}\n",
};

pub(super) const HIBERNATION: &str = "cnpg.io/hibernation";
pub(super) const SKIP_ARCHIVING: &str = "cnpg.io/skipWalArchiving";
pub(super) const SKIP_EMPTY_ARCHIVE_CHECK: &str = "cnpg.io/skipEmptyWalArchiveCheck";
pub(super) const FAILOVER_QUORUM: &str = "alpha.cnpg.io/failoverQuorum";
const VALIDATION: &str = "cnpg.io/validation";
const SNAPSHOT_DEADLINE: &str = "backup.cnpg.io/volumeSnapshotDeadline";

struct Grammar {
    key: &'static str,
    fits: fn(&str) -> bool,
    /// Completes "must be".
    form: &'static str,
    /// Whether the operator passes over another value, instead of refusing it.
    is_lenient: bool,
}

const fn switch(key: &'static str) -> Grammar {
    Grammar {
        key,
        fits: |it| matches!(it, "" | "enabled" | "disabled"),
        form: "`enabled` or `disabled`",
        is_lenient: true,
    }
}

const GRAMMARS: &[Grammar] = &[
    Grammar {
        key: HIBERNATION,
        fits: |it| matches!(it, "on" | "off"),
        form: "`\"on\"` or `\"off\"`",
        is_lenient: false,
    },
    Grammar {
        key: FAILOVER_QUORUM,
        fits: |it| go_bool(it).is_some(),
        form: "`\"true\"` or `\"false\"`",
        is_lenient: false,
    },
    Grammar {
        key: "cnpg.io/podPatch",
        fits: is_json_patch,
        form: "a JSON patch: a list of objects with `op`, `path`, and `value` or `from`",
        is_lenient: false,
    },
    Grammar {
        key: "alpha.cnpg.io/livenessPinger",
        fits: is_pinger,
        form: "a JSON object with a boolean `enabled`, and timeouts that are whole numbers",
        is_lenient: false,
    },
    Grammar {
        key: "cnpg.io/fencedInstances",
        fits: |it| serde_json::from_str::<Option<Vec<String>>>(it).is_ok(),
        form: "a JSON list of instances, such as `'[\"*\"]'`",
        is_lenient: true,
    },
    switch(VALIDATION),
    switch(SKIP_ARCHIVING),
    switch(SKIP_EMPTY_ARCHIVE_CHECK),
];

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        for Grammar { key, fits, form, is_lenient } in GRAMMARS {
            if cluster.object.annotation(key).is_some_and(|value| !fits(value)) {
                let effect = if *is_lenient { ", and this value has no effect" } else { "" };
                findings
                    .report(
                        &MALFORMED_ANNOTATION,
                        cluster.at_annotation(key),
                        format!("`{key}` must be {form}{effect}"),
                    )
                    .warning_if(*is_lenient);
            }
        }
        if cluster.object.annotation(VALIDATION) == Some("disabled") {
            findings
                .report(
                    &VALIDATION_DISABLED,
                    cluster.at_annotation(VALIDATION),
                    "the operator admits any change to this cluster",
                )
                .help("remove the annotation once the change that needed it is made");
        }
    }
    for backup in &input.backups {
        if backup.object.annotation(SNAPSHOT_DEADLINE).is_some_and(|it| !it.is_empty() && it.parse::<i64>().is_err()) {
            let message = format!("`{SNAPSHOT_DEADLINE}` must be a whole number of minutes");
            findings.report(&MALFORMED_ANNOTATION, backup.at_annotation(SNAPSHOT_DEADLINE), message);
        }
    }
}

/// Lowers to warnings what only the webhook objects to, on objects for which it is switched off.
pub(super) fn waive_unvalidated(input: &Input, findings: &mut Findings) {
    let policies =
        [&RESERVED_VARIABLE, &SUPERVISED_SINGLE_INSTANCE, &SHARED_BUFFERS_ABOVE_MEMORY, &WAL_SIZE, &POOLER_PARAMETER];
    for finding in findings.0.iter_mut().filter(|finding| policies.contains(&finding.rule)) {
        if let Place::Object(position, _) = finding.place {
            finding.warning_if(input.objects[position].annotation(VALIDATION) == Some("disabled"));
        }
    }
}

impl Cluster<'_> {
    pub(super) fn has_enabled(&self, switch: &str) -> bool {
        self.object.annotation(switch) == Some("enabled")
    }
}

pub(super) fn go_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// A field as Go's decoder finds it, in any letter case.
pub(super) fn go_field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn is_json_patch(text: &str) -> bool {
    let is_operation = |operation: &Value| {
        let has_operand = match operation["op"].as_str() {
            Some("add" | "replace") => operation.get("value").is_some(),
            Some("move" | "copy") => operation["from"].is_string(),
            Some("remove" | "test") => true,
            _ => false,
        };
        has_operand && operation["path"].as_str().is_some_and(|path| path.is_empty() || path.starts_with('/'))
    };
    serde_json::from_str::<Option<Vec<Value>>>(text).is_ok_and(|patch| patch.iter().flatten().all(is_operation))
}

fn is_pinger(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|pinger: Value| {
        let is_timeout = |name| go_field(&pinger, name).is_none_or(|it| it.is_i64() || it.is_null());
        go_field(&pinger, "enabled").is_some_and(Value::is_boolean)
            && is_timeout("requestTimeout")
            && is_timeout("connectionTimeout")
    })
}
