//! Which values each field of the Cluster and of its stores comes from.

use super::{bootstrap, cluster, external};
use crate::cnpg::{BARMAN_PLUGIN, ImportType, is_image_reference, lean_variant};
use crate::manifest::names::is_data_key;
use crate::release::{Bootstrap, Image, Release, Replica};
use crate::render::Origin;
use crate::render::origin::Field;
use crate::values::Flavour;
use crate::yaml::{Node, Path};

const BACKUP_STORE: &str = "backups.objectStorage";
const SOURCE_STORE: &str = "recovery.methodSettings.objectStorage";
const CONNECTION: &str = "recovery.methodSettings.pgBasebackup";

const MOVED: &[(&str, &str)] = &[
    ("managed", "cluster"),
    ("superuserSecret.name", "cluster.superuserSecret"),
    ("backup.retentionPolicy", "backups.retentionPolicy"),
    ("backup", "backups"),
    ("replica.minApplyDelay", "replica.topologySettings.standalone.minApplyDelay"),
    ("replica.promotionToken", "replica.topologySettings.distributed.promotionToken"),
    ("replica.primary", "replica.topologySettings.distributed.primary"),
    ("replica.enabled", "mode"),
    ("replica.source", "recovery.method"),
    ("replica", "replica"),
    ("bootstrap.initdb.import.source", CONNECTION),
    ("bootstrap.initdb.import.roles", "import.typeSettings.monolith.roles"),
    ("bootstrap.initdb.import.postImportApplicationSQL", "import.typeSettings.microservice.postImportApplicationSQL"),
    ("bootstrap.initdb.import", "import"),
    ("bootstrap.initdb", "cluster.initdb"),
];

/// Below `bootstrap.recovery` and `bootstrap.pg_basebackup`.
const RESTORE: &[(&str, &str)] = &[
    ("recoveryTarget.targetTime", "recovery.pitrTarget.time"),
    ("recoveryTarget.targetLSN", "recovery.pitrTarget.lsn"),
    ("recoveryTarget.targetXID", "recovery.pitrTarget.xid"),
    ("recoveryTarget.targetName", "recovery.pitrTarget.name"),
    ("recoveryTarget.targetImmediate", "recovery.pitrTarget.immediate"),
    ("recoveryTarget.targetTLI", "recovery.pitrTarget.timeline"),
    ("recoveryTarget", "recovery.pitrTarget"),
    ("backup", "recovery.methodSettings.backup"),
    ("database", "recovery.database"),
    ("owner", "recovery.owner"),
    ("secret.name", "recovery.ownerSecret"),
    ("secret", "recovery.ownerSecret"),
];

pub(in crate::render) fn in_cluster(release: &Release, spec: Field<'_>) -> Path {
    if spec.under("imageName").or(spec.under("imageCatalogRef")).is_some() {
        return match release.image {
            Image::Named(_) => "cluster.imageName".into(),
            Image::ExistingCatalog { .. } if spec.under("imageCatalogRef.major").is_none() => spec.below("cluster"),
            Image::Default(_) if release.flavour == Flavour::PostGis && spoils_tag(&release.values.version.postgis) => {
                "version.postgis".into()
            }
            _ => "version.postgresql".into(),
        };
    }
    if let Some(store) = spec.under("backup.barmanObjectStore") {
        return in_store(release, Origin::BackupStore, store);
    }
    if let Some(restore) = spec.under("bootstrap.recovery").or(spec.under("bootstrap.pg_basebackup")) {
        return in_restore(restore);
    }
    in_list(release, spec)
        .or_else(|| in_bootstrap(release, spec))
        .or_else(|| spec.by_table(MOVED))
        .unwrap_or_else(|| spec.below("cluster"))
}

/// Whether the end of a tag makes it invalid, or chooses an image without Barman.
fn spoils_tag(end: &str) -> bool {
    !is_image_reference(&format!("host/image:{end}")) || lean_variant(end).is_some()
}

fn in_bootstrap(release: &Release, spec: Field<'_>) -> Option<Path> {
    let field = spec.under("bootstrap")?;
    match (&release.bootstrap, field.under("initdb.import.databases")) {
        (Bootstrap::Import(import), Some(databases)) => Some(match import.kind {
            ImportType::Microservice => "import.typeSettings.microservice.database".into(),
            ImportType::Monolith => databases.below("import.typeSettings.monolith.databases"),
        }),
        _ if field.under("initdb").is_some_and(|below| !below.0.is_empty()) => None,
        _ if matches!(release.replica, Some(Replica::Distributed { .. })) => {
            Some("replica.topologySettings.distributed.initialPrimary".into())
        }
        _ => Some("mode".into()),
    }
}

fn in_restore(field: Field<'_>) -> Path {
    if let Some(snapshots) = field.under("volumeSnapshots") {
        let at = Path::from("recovery.methodSettings.volumeSnapshot");
        return match (snapshots.under("walStorage"), snapshots.under("tablespaceStorage")) {
            (Some(_), _) => at.key("walSnapshotName"),
            (_, Some(tablespace)) => at.key("tablespaceSnapshotNames").then(tablespace.0.get(..1).unwrap_or_default()),
            _ => at.key("storageSnapshotName"),
        };
    }
    field.by_table(RESTORE).unwrap_or_else(|| "recovery.method".into())
}

/// The lists in which pgkube's own items stand beside the user's.
fn in_list(release: &Release, spec: Field<'_>) -> Option<Path> {
    let item = |list| spec.under(list)?.split_index();
    let shifted = |list: &str, own: usize, (index, below): (usize, Field<'_>)| match index.checked_sub(own) {
        Some(index) => below.below(Path::from(list).index(index)),
        None => "type".into(),
    };
    if let Some(library) = item("postgresql.shared_preload_libraries") {
        if cluster::own_libraries(release).nth(library.0) == Some("pg_stat_statements") {
            return Some("cluster.monitoring.instrumentation.pgStatStatements".into());
        }
        return Some(shifted(
            "cluster.postgresql.shared_preload_libraries",
            cluster::own_libraries(release).count(),
            library,
        ));
    }
    if let Some(statement) = item("bootstrap.initdb.postInitApplicationSQL") {
        return Some(shifted(
            "cluster.initdb.postInitApplicationSQL",
            bootstrap::own_extensions(release).len(),
            statement,
        ));
    }
    if let Some((index, below)) = item("plugins") {
        return Some(in_plugin(release, index, below));
    }
    let (index, below) = item("externalClusters")?;
    let has_own_entry = external::own_entry(release).is_some();
    Some(match index {
        0 if release.source.is_some() => in_external(release, Origin::SourceStore, below),
        1 if has_own_entry => in_external(release, Origin::BackupStore, below),
        _ => shifted(
            "cluster.externalClusters",
            usize::from(release.source.is_some()) + usize::from(has_own_entry),
            (index, below),
        ),
    })
}

fn in_plugin(release: &Release, index: usize, field: Field<'_>) -> Path {
    let listed = release.values.cluster.plugins.iter().enumerate();
    let (barman, others): (Vec<_>, Vec<_>) = listed.partition(|(_, plugin)| plugin.name == BARMAN_PLUGIN);
    let in_list =
        others.get(index).or(barman.first()).map(|&(index, _)| field.below(Path::from("cluster.plugins").index(index)));
    let is_archive =
        index >= others.len() && release.backups.archive.as_ref().is_some_and(|archive| archive.uses_plugin);
    match in_list {
        Some(path) if !is_archive || release.tree.at(&path).is_some() => path,
        _ if field.under("parameters.serverName").is_some() => Path::from(BACKUP_STORE).key("serverName"),
        _ => Path::from(BACKUP_STORE).key("integration"),
    }
}

fn in_external(release: &Release, store: Origin, field: Field<'_>) -> Path {
    if let Some(field) = field.under("barmanObjectStore").or(field.under("plugin.parameters")) {
        return in_store(release, store, field);
    }
    let has_store =
        store == Origin::BackupStore || release.source.as_ref().is_some_and(|source| source.store.is_some());
    let connection = field.by_table(&[
        ("connectionParameters.sslmode", "connectionParameters.sslMode"),
        ("connectionParameters.dbname", "connectionParameters.database"),
        ("connectionParameters", "connectionParameters"),
        ("password", "secretRefs.password"),
        ("sslKey", "secretRefs.sslKey"),
        ("sslCert", "secretRefs.sslCert"),
        ("sslRootCert", "secretRefs.sslRootCert"),
    ]);
    match connection {
        Some(below) => in_connection(release, &below),
        None if has_store => in_store(release, store, Field(&Path::from("serverName").0)),
        None => CONNECTION.into(),
    }
}

/// A credential without a Secret of its own is in the recovery's existing one.
fn in_connection(release: &Release, below: &Path) -> Path {
    let own = Path::from(CONNECTION).then(&below.0);
    let is_blank = |path: &Path| release.tree.at(path).is_none_or(Node::is_empty);
    let existing = Path::from("recovery.existingSecret");
    let is_shared = below.starts_with(&"secretRefs".into()) && !is_blank(&existing.key("name"));
    match below.last_key() {
        Some("name") if is_shared && is_blank(&own) => existing.key("name"),
        Some("key") if is_shared && is_blank(&own) => bad_key_in(release, existing.key("keys")),
        _ => own,
    }
}

/// The entry of an existing Secret's `keys` that no Secret can have.
fn bad_key_in(release: &Release, keys: Path) -> Path {
    let entries = release.tree.at(&keys).map_or(&[][..], Node::entries);
    let bad = entries.iter().find(|entry| entry.node.as_str().is_some_and(|key| !key.is_empty() && !is_data_key(key)));
    bad.map_or_else(|| keys.clone(), |entry| keys.key(&entry.key))
}

pub(in crate::render) fn in_store(release: &Release, origin: Origin, field: Field<'_>) -> Path {
    let (at, store) = match origin {
        Origin::BackupStore => (BACKUP_STORE, release.backups.archive.as_ref().map(|archive| &archive.store)),
        _ => (SOURCE_STORE, release.source.as_ref().and_then(|source| Some(&source.store.as_ref()?.store))),
    };
    let same = field.below(at);
    let is_written = release.tree.at(&same).is_some_and(|node| !node.is_empty());
    let is_derived = ["destinationPath", "endpointURL", "s3Credentials", "azureCredentials", "googleCredentials"]
        .iter()
        .any(|key| field.under(key).is_some());
    match store {
        _ if field.under("serverName").is_some() && origin == Origin::SourceStore => Path::from(at).key("clusterName"),
        Some(store) if is_derived && !is_written => {
            let settings = Path::from(at).key("providerSettings").key(store.provider.key());
            derived_from(release, at, &settings, field).unwrap_or(settings)
        }
        _ => same,
    }
}

/// The one setting that spoils a field which is made of several, where that can be told.
fn derived_from(release: &Release, store: &str, settings: &Path, field: Field<'_>) -> Option<Path> {
    let text = |path: &Path| release.tree.at(path).and_then(Node::as_str).unwrap_or_default();
    let existing = Path::from(if store == BACKUP_STORE { "backups" } else { "recovery" }).key("existingSecret");
    match field.below(store).last_key() {
        Some("name") => {
            let names = [existing.key("name"), Path::from(store).key("secretName")];
            return names.into_iter().find(|path| !text(path).is_empty());
        }
        Some("key") => return Some(bad_key_in(release, existing.key("keys"))),
        _ => {}
    }
    let hosts: &[&str] =
        if field.under("endpointURL").is_some() { &["region"] } else { &["bucket", "storageAccount", "serviceName"] };
    let is_no_host = |name: &str| name.starts_with('/') || name.contains(|it| matches!(it, ':' | ' ' | 'A'..='Z'));
    hosts.iter().map(|key| settings.key(key)).find(|path| is_no_host(text(path)))
}
