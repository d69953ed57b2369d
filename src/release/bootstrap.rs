//! How the first instance gets its data.

use indexmap::IndexMap;
use serde::Serialize;

use super::resolver::Resolver;
use super::source::{self, METHOD, Source};
use crate::cnpg::{ImportType, KeySelector, RecoveryTarget, filled};
use crate::diagnostic::{Rule, Severity};
use crate::values::{Mode, RecoveryMethod, Topology, given, is_filled};

pub(super) static TARGET_WITHOUT_ARCHIVE: Rule = Rule {
    id: "target-without-archive",
    severity: Severity::Error,
    summary: "A recovery target where no WAL is replayed up to it",
    explanation: "A clone or an import copies the source as it is now, a replica never stops following, and a \
        snapshot holds one moment. The target would be dropped, and the data would not be that of the wanted time.",
    wrong: "mode: recovery\nrecovery:\n  pitrTarget: {time: \"2026-03-14T09:26:00Z\"}\n  method: volumeSnapshot\n  \
        methodSettings:\n    volumeSnapshot: {storageSnapshotName: data-1}\n",
    right: "mode: recovery\nrecovery:\n  pitrTarget: {time: \"2026-03-14T09:26:00Z\"}\n  method: backup\n  \
        methodSettings:\n    backup: {name: nightly-7}\n",
};

#[derive(Debug)]
pub enum Bootstrap {
    InitDb,
    Restore(Box<Restore>),
    Import(Import),
}

/// A physical copy of another cluster.
#[derive(Debug)]
pub struct Restore {
    pub from: RestoreFrom,
    pub application: Application,
    pub target: Option<RecoveryTarget>,
}

/// Those without settings of their own take them from the release's source.
#[derive(Debug)]
pub enum RestoreFrom {
    Backup { name: String, endpoint_ca: Option<KeySelector> },
    ObjectStorage,
    VolumeSnapshot { storage: String, wal: Option<String>, tablespaces: IndexMap<String, String> },
    PgBasebackup,
}

impl RestoreFrom {
    /// The copy that it starts from, in words, if that is not the release's source.
    pub fn own_copy(&self) -> Option<String> {
        match self {
            Self::Backup { name, .. } => Some(format!("backup {name}")),
            Self::VolumeSnapshot { storage, .. } => Some(format!("snapshot {storage}")),
            Self::ObjectStorage | Self::PgBasebackup => None,
        }
    }
}

/// The application's database within restored data.
#[derive(Debug, Serialize)]
pub struct Application {
    pub database: Option<String>,
    pub owner: Option<String>,
    pub secret: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Import {
    pub kind: ImportType,
    pub databases: Vec<String>,
    pub roles: Vec<String>,
    pub owner: Option<String>,
    pub post_import_sql: Vec<String>,
}

pub(super) fn resolve(resolver: &mut Resolver<'_>, source: Option<&Source>) -> Bootstrap {
    let values = resolver.values;
    if resolver.mode != Mode::Import && is_filled(&values.import) {
        resolver.unused("import", "mode");
    }
    let starts_empty = values.replica.topology == Some(Topology::Distributed)
        && values.replica.topology_settings.distributed.initial_primary;
    let bootstrap = match resolver.mode {
        Mode::Standalone => return Bootstrap::InitDb,
        Mode::Import => import(resolver).filter(|_| source.is_some()).map(Bootstrap::Import),
        Mode::Replica if starts_empty => None,
        Mode::Recovery | Mode::Replica => restore(resolver).map(Box::new).map(Bootstrap::Restore),
    };
    check_target(resolver, source);
    bootstrap.filter(|_| !resolver.abandoned.contains(&"recovery".into())).unwrap_or(Bootstrap::InitDb)
}

fn owned(text: &str) -> Option<String> {
    given(text).map(str::to_owned)
}

fn restore(resolver: &mut Resolver<'_>) -> Option<Restore> {
    let recovery = &resolver.values.recovery;
    let settings = &recovery.method_settings;
    let mut application = Application {
        database: owned(&recovery.database),
        owner: owned(&recovery.owner),
        secret: owned(&recovery.owner_secret),
    };
    let from = match recovery.method? {
        RecoveryMethod::Backup => RestoreFrom::Backup {
            name: resolver.required(
                &settings.backup.name,
                "recovery.methodSettings.backup.name",
                METHOD,
                "name the Backup object",
            ),
            endpoint_ca: settings.backup.endpoint_ca.clone(),
        },
        RecoveryMethod::ObjectStorage => RestoreFrom::ObjectStorage,
        RecoveryMethod::VolumeSnapshot => {
            let snapshots = &settings.volume_snapshot;
            let at = "recovery.methodSettings.volumeSnapshot.storageSnapshotName";
            RestoreFrom::VolumeSnapshot {
                storage: resolver.required(
                    &snapshots.storage_snapshot_name,
                    at,
                    METHOD,
                    "name the data volume's VolumeSnapshot",
                ),
                wal: owned(&snapshots.wal_snapshot_name),
                tablespaces: snapshots.tablespace_snapshot_names.clone(),
            }
        }
        RecoveryMethod::PgBasebackup => {
            let clone = &settings.pg_basebackup;
            application.database = owned(&clone.database).or(application.database);
            application.owner = owned(&clone.owner).or(application.owner);
            application.secret = owned(&clone.owner_secret).or(application.secret);
            RestoreFrom::PgBasebackup
        }
    };
    let target = &recovery.pitr_target;
    let target = is_filled(target).then(|| RecoveryTarget {
        backup_id: owned(&target.backup_id),
        target_time: owned(&target.time),
        target_lsn: owned(&target.lsn),
        target_xid: owned(&target.xid),
        target_name: owned(&target.name),
        target_immediate: target.immediate.then_some(true),
        target_tli: owned(&target.timeline),
        exclusive: target.exclusive.then_some(true),
    });
    Some(Restore { from, application, target })
}

fn check_target(resolver: &mut Resolver<'_>, source: Option<&Source>) {
    let recovery = &resolver.values.recovery;
    let (cause, why, help) = match (resolver.mode, recovery.method) {
        _ if !is_filled(&recovery.pitr_target) => return,
        (Mode::Import, _) => ("mode", "an import copies the source as it is now", "remove the target".to_owned()),
        (Mode::Replica, _) => {
            ("mode", "a replica never stops following", "remove the target, or set `mode` to recovery".to_owned())
        }
        (_, Some(RecoveryMethod::PgBasebackup)) => (
            METHOD,
            "pg_basebackup copies the source as it is now",
            "remove the target, or recover from a backup".to_owned(),
        ),
        (_, Some(RecoveryMethod::VolumeSnapshot)) if source.is_none() => {
            (METHOD, "a snapshot holds one moment", format!("name the source's WAL archive in `{}`", source::STORE))
        }
        _ => return,
    };
    resolver
        .findings
        .report(&TARGET_WITHOUT_ARCHIVE, "recovery.pitrTarget", format!("this target cannot be reached: {why}"))
        .related(cause, "chosen here")
        .help(help);
}

fn import(resolver: &mut Resolver<'_>) -> Option<Import> {
    const TYPE: &str = "import.type";
    const MICROSERVICE: &str = "import.typeSettings.microservice";
    const MONOLITH: &str = "import.typeSettings.monolith";
    let values = resolver.values;
    let (microservice, monolith) = (&values.import.type_settings.microservice, &values.import.type_settings.monolith);
    let Some(kind) = values.import.r#type else {
        resolver.missing(TYPE, "mode").help("set it to microservice for one database, or to monolith for several");
        return None;
    };
    let (other, is_other_filled) = match kind {
        ImportType::Microservice => (MONOLITH, is_filled(monolith)),
        ImportType::Monolith => (MICROSERVICE, is_filled(microservice)),
    };
    if is_other_filled {
        resolver.unused(other, TYPE);
    }
    if kind == ImportType::Monolith {
        if monolith.databases.is_empty() {
            resolver.missing(&format!("{MONOLITH}.databases"), TYPE).help("list the databases, or \"*\" for all");
        }
        let (databases, roles) = (monolith.databases.clone(), monolith.roles.clone());
        return Some(Import { kind, databases, roles, owner: None, post_import_sql: Vec::new() });
    }
    let initdb_owner = values.cluster.initdb.as_ref().and_then(|initdb| filled(&initdb.owner));
    if given(&microservice.owner).zip(initdb_owner).is_some_and(|(own, other)| own != other) {
        resolver.given_twice(format!("{MICROSERVICE}.owner"), "cluster.initdb.owner", "the copy is given two owners");
    }
    let database = resolver.required(
        &microservice.database,
        &format!("{MICROSERVICE}.database"),
        TYPE,
        "name the database on the source",
    );
    let (owner, post_import_sql) = (owned(&microservice.owner), microservice.post_import_application_sql.clone());
    Some(Import { kind, databases: vec![database], roles: Vec::new(), owner, post_import_sql })
}
