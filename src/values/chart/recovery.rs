//! The chart's `recovery`, which also holds its imports.

use super::connection;
use super::mover::Mover;
use super::store::{self, Store};
use crate::cnpg::BARMAN_PLUGIN;
use crate::decode::INVALID_VALUE;
use crate::diagnostic::{Rule, Severity};
use crate::values::{RecoveryMethod, SETTING_MISSING, SETTING_UNUSED};
use crate::yaml::Node;

pub(super) const OWN_KEYS: [&str; 5] = ["backupName", "clusterName", "pluginConfiguration", "pgBaseBackup", "import"];
pub(super) const STORE: Store<'static> = Store {
    chart: "recovery",
    native: "recovery.methodSettings.objectStorage",
    existing_secret: "recovery.existingSecret",
};
const METHOD: &str = "recovery.method";
const PLUGIN: &str = "recovery.pluginConfiguration";

pub(super) fn convert(mover: &mut Mover<'_>) {
    let has_chart_method = super::METHODS_OF_THE_CHART.contains(&mover.text(METHOD));
    if !has_chart_method && !mover.has_any("recovery", &OWN_KEYS) && !mover.has_any("recovery", &store::KEYS) {
        return;
    }
    let mode = mover.text("mode").to_owned();
    let methods: Vec<_> =
        RecoveryMethod::ALL.iter().map(|(_, word)| *word).chain(super::METHODS_OF_THE_CHART).collect();
    if matches!(mode.as_str(), "" | "standalone") && !methods.contains(&mover.text(METHOD)) {
        mover.take(METHOD);
    }
    let method = mover.take_choice(METHOD, &methods).unwrap_or("backup");
    let native_method = match method {
        "object_store" | "plugin" => "objectStorage",
        "pg_basebackup" | "import" => "pgBasebackup",
        native => native,
    };
    mover.set(METHOD, METHOD, native_method.into());
    let has_backup_name = mover.is_set("recovery.backupName");
    mover.rename("recovery.backupName", "recovery.methodSettings.backup.name");
    if has_backup_name {
        mover.spelling.stands_for("recovery.backupName", "recovery.methodSettings.backup");
    }

    if method == "import" && mode != "standalone" && mode != "replica" {
        park_block(mover, "pgBaseBackup", convert_clone);
        convert_import(mover);
    } else {
        park_block(mover, "import", convert_import);
        let is_left_out = method == "pg_basebackup" && mover.tree.dig("recovery.methodSettings").is_none();
        match native_method == "pgBasebackup" && (is_left_out || mover.tree.dig("recovery.pgBaseBackup").is_some()) {
            true => convert_clone(mover),
            false => park_block(mover, "pgBaseBackup", convert_clone),
        }
    }

    if method == "plugin" {
        convert_plugin(mover, mode == "recovery");
    } else {
        mover.take(PLUGIN);
    }
    let may_follow_archive = native_method == "volumeSnapshot" || mode == "replica";
    let has_store = native_method == "objectStorage" || may_follow_archive && mover.is_set("recovery.clusterName");
    let has_idle_name = !has_store && mover.is_set("recovery.clusterName");
    mover.rename_all("recovery", STORE.native, &["clusterName"]);
    if has_idle_name {
        mover.spelling.stands_for("recovery.clusterName", STORE.native);
    }
    STORE.convert(mover, has_store);
}

/// In the chart's replica mode nothing of its `recovery` is read.
pub(super) fn park(mover: &mut Mover<'_>) {
    for key in ["backupName", "clusterName", "pgBaseBackup.source.host", "import.source.host"] {
        warn_if_set(mover, &format!("recovery.{key}"), "mode");
    }
    let keys = [&OWN_KEYS[..], &store::KEYS, &["method", "database", "owner"]].concat();
    mover.park("recovery", &keys, convert);
}

fn park_block(mover: &mut Mover<'_>, block: &str, convert: fn(&mut Mover<'_>)) {
    if mover.text("mode") != "standalone" {
        warn_if_set(mover, &format!("recovery.{block}.source.host"), METHOD);
    }
    mover.park("recovery", &[block], convert);
}

fn warn_if_set(mover: &mut Mover<'_>, path: &str, switch: &str) {
    if mover.is_set(path) {
        mover
            .findings
            .report(&SETTING_UNUSED, path, format!("`{path}` is not used"))
            .related(switch, "chooses something else")
            .help(format!("change `{switch}`, or remove this"));
    }
}

fn convert_clone(mover: &mut Mover<'_>) {
    connection::convert(mover, "recovery.pgBaseBackup.source");
    let database = "recovery.methodSettings.pgBasebackup.connectionParameters.database";
    mover.default("recovery.pgBaseBackup.source.database", database, "app");
    // A clone has these of its own in the chart, and never reads the section's.
    mover.take("recovery.database");
    mover.take("recovery.owner");
    mover.rename_all("recovery.pgBaseBackup", "recovery", &["database", "owner"]);
    mover.rename("recovery.pgBaseBackup.secretName", "recovery.ownerSecret");
    mover.close("recovery.pgBaseBackup");
}

fn convert_import(mover: &mut Mover<'_>) {
    const CHART: &str = "recovery.import";
    const DATABASES: &str = "recovery.import.databases";
    if let Some(mode) = mover.tree.dig_mut("mode").filter(|mode| mode.as_str() == Some("recovery")) {
        mode.value = Node::text("import").value;
    }
    mover.spelling.stands_for(CHART, "import");
    connection::convert(mover, "recovery.import.source");
    mover.rename_all(CHART, "import", &["type", "schemaOnly", "pgDumpExtraOptions", "pgRestoreExtraOptions"]);
    mover.default("recovery.import.type", "import.type", "microservice");
    let unsupported = if mover.text("import.type") == "monolith" {
        mover.rename_all(CHART, "import.typeSettings.monolith", &["databases", "roles"]);
        "postImportApplicationSQL"
    } else {
        mover.rename_all(CHART, "import.typeSettings.microservice", &["postImportApplicationSQL"]);
        if let Some(databases) = mover.tree.dig_mut(DATABASES) {
            if databases.items().len() > 1 {
                mover
                    .findings
                    .report(&IMPORT_TYPE_MISMATCH, DATABASES, "a microservice import copies exactly one database")
                    .related("import.type", "is microservice")
                    .help("list one database, or make the type monolith");
            }
            *databases = databases.items().first().cloned().unwrap_or_default();
        }
        mover.rename(DATABASES, "import.typeSettings.microservice.database");
        "roles"
    };
    let path = format!("{CHART}.{unsupported}");
    if mover.take(&path).is_some_and(|entry| !entry.node.is_empty()) {
        mover
            .findings
            .report(&IMPORT_TYPE_MISMATCH, path.as_str(), format!("this type of import takes no `{unsupported}`"))
            .related("import.type", "chooses the type")
            .help("remove it, or change the type");
    }
    mover.close(CHART);
}

fn convert_plugin(mover: &mut Mover<'_>, is_in_use: bool) {
    let key = |key: &str| format!("{PLUGIN}.{key}");
    if is_in_use && mover.text(&key("name")) != BARMAN_PLUGIN {
        let rule = if mover.is_set(&key("name")) { &INVALID_VALUE } else { &SETTING_MISSING };
        mover
            .findings
            .report(rule, key("name"), format!("`{PLUGIN}.name` must be {BARMAN_PLUGIN}"))
            .related(METHOD, "needs it")
            .help("for another plugin, list the source in `cluster.externalClusters` and set the bootstrap in `overrides`");
    }
    mover.take(&key("name"));
    mover.take(&key("parameters.barmanObjectName"));
    if mover.is_set("recovery.clusterName") {
        mover.take(&key("parameters.serverName"));
    } else if mover.is_set(&key("parameters.serverName")) {
        mover.take("recovery.clusterName");
        mover.rename(&key("parameters.serverName"), &format!("{}.clusterName", STORE.native));
    }
    mover.rename(PLUGIN, &format!("{}.plugin", STORE.native));
    mover.set(METHOD, &format!("{}.integration", STORE.native), "plugin".into());
}

pub static IMPORT_TYPE_MISMATCH: Rule = Rule {
    id: "import-type-mismatch",
    severity: Severity::Error,
    summary: "An import has settings of the other type",
    explanation: "The operator refuses a microservice import with several databases or with roles, and a monolith \
        import with `postImportApplicationSQL`.",
    wrong: "mode: recovery\nrecovery:\n  method: import\n  import:\n    databases: [shop, blog]\n    \
        source: {host: old.example.com, username: postgres, sslMode: require, passwordSecret: {name: old}}\n",
    right: "mode: recovery\nrecovery:\n  method: import\n  import:\n    type: monolith\n    databases: [shop, blog]\n    \
        source: {host: old.example.com, username: postgres, sslMode: require, passwordSecret: {name: old}}\n",
};
