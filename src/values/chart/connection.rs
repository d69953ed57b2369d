//! A source server, which the chart spells the same way in three places.

use super::mover::Mover;
use crate::values::SETTING_UNUSED;

const NATIVE: &str = "recovery.methodSettings.pgBasebackup";

pub(super) fn convert(mover: &mut Mover<'_>, chart: &str) {
    let from = |key: &str| format!("{chart}.{key}");
    let to = |key: &str| format!("{NATIVE}.{key}");
    let is_only_spelling = mover.tree.dig(NATIVE).is_none();
    if is_only_spelling {
        mover.spelling.stands_for(chart, NATIVE);
        mover.spelling.stands_for(chart, &to("connectionParameters"));
    }
    mover.rename_all(chart, &to("connectionParameters"), &["host", "port", "database", "sslMode"]);
    mover.rename(&from("username"), &to("connectionParameters.user"));
    for key in ["sslKey", "sslCert", "sslRootCert"] {
        mover.rename(&from(&format!("{key}Secret")), &to(&format!("secretRefs.{key}")));
    }

    let (secret, value) = (from("passwordSecret"), from("passwordSecret.value"));
    let is_created = mover.take_flag(&from("passwordSecret.create")) == Some(true);
    if is_created {
        mover.rename(&value, &to("authDetails.password"));
    } else if mover.take(&value).is_some_and(|entry| !entry.node.is_empty()) {
        mover
            .findings
            .report(&SETTING_UNUSED, value.as_str(), format!("`{value}` is not used, since no Secret is rendered"))
            .help(format!("set `{secret}.create` to true, or remove the value"));
    }
    mover.rename(&secret, &to(if is_created { "passwordSecret" } else { "secretRefs.password" }));

    let has_password = is_created
        || ["secretRefs.password.name", "authDetails"].iter().any(|key| mover.is_set(&to(key)))
        || mover.is_set("recovery.existingSecret.name");
    if !has_password && (is_only_spelling || mover.is_set(&to("connectionParameters.host"))) {
        let has_certificate =
            ["sslKey", "sslCert"].iter().all(|key| mover.is_set(&to(&format!("secretRefs.{key}.name"))));
        mover.default(&secret, &to("auth"), if has_certificate { "tls" } else { "none" });
    }
    mover.close(chart);
}
