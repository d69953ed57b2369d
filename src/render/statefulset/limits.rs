//! The keys that this target cannot honour. Each is refused by name; tests/cli/statefulset walks the schema to
//! show that every other key changes the output, and holds docs/statefulset-limits.md to this table.

use Refuses::{AllBut, Any, Only};

use crate::cnpg::BARMAN_PLUGIN;

/// Which values of a key are refused.
#[derive(Clone, Copy)]
pub enum Refuses {
    Any,
    Only(&'static [&'static str]),
    /// These ask for what the target does anyway.
    AllBut(&'static [&'static str]),
}

pub struct Limit {
    /// Dotted paths, in which `[]` stands for every item of a list.
    pub keys: &'static [(&'static str, Refuses)],
    pub instead: &'static str,
}

const OFF: Refuses = AllBut(&["false"]);
const ON: Refuses = AllBut(&["true"]);
const ZERO: Refuses = AllBut(&["0"]);

pub const LIMITS: &[Limit] = &[
    Limit { keys: &[("operatorVersion", Any)], instead: "remove it: no operator takes part" },
    Limit {
        keys: &[
            ("cluster.imageCatalogRef", Any),
            ("imageCatalog.images", Any),
            ("imageCatalog.componentImages", Any),
            ("poolers[].pgbouncer.imageCatalogRef", Any),
            ("cluster.postgresql.extensions", Any),
            ("version.postgis", AllBut(&["3.4"])),
            ("version.timescaledb", AllBut(&["2.15"])),
        ],
        instead: "name an image that has it in `cluster.imageName`",
    },
    Limit {
        keys: &[("cluster.tablespaces", Any), ("databases[].tablespace", Any), ("cluster.ephemeralVolumeSource", Any)],
        instead: "keep the data on `cluster.storage` and `cluster.walStorage`",
    },
    Limit {
        keys: &[("cluster.storage.resizeInUseVolumes", ON), ("cluster.walStorage.resizeInUseVolumes", ON)],
        instead: "remove it: `pgkube apply` grows the volumes in use",
    },
    Limit {
        keys: &[
            ("cluster.minSyncReplicas", ZERO),
            ("cluster.maxSyncReplicas", ZERO),
            ("cluster.postgresql.syncReplicaElectionConstraint", Any),
            ("cluster.postgresql.synchronous.standbyNamesPre", Any),
            ("cluster.postgresql.synchronous.standbyNamesPost", Any),
            ("cluster.postgresql.synchronous.maxStandbyNamesFromCluster", Any),
            ("cluster.postgresql.synchronous.failoverQuorum", ON),
        ],
        instead: "set `method` and `number` under `cluster.postgresql.synchronous`: Patroni chooses the standbys, and \
                  promotes only one that has every commit",
    },
    Limit { keys: &[("cluster.replicationSlots", Any)], instead: "use `patroni.useSlots` and `patroni.slots`" },
    Limit {
        keys: &[
            ("cluster.failoverDelay", ZERO),
            ("cluster.switchoverDelay", Any),
            ("cluster.smartShutdownTimeout", ZERO),
            ("cluster.primaryLease", Any),
            ("cluster.postgresql.promotionTimeout", Any),
            ("cluster.livenessProbeTimeout", Any),
            ("cluster.probes.liveness.isolationCheck", Any),
        ],
        instead: "Patroni times elections and shutdowns: see `patroni.ttl` and `patroni.failsafeMode`",
    },
    Limit {
        keys: &[
            ("cluster.probes.startup.type", Any),
            ("cluster.probes.startup.maximumLag", Any),
            ("cluster.probes.readiness.type", AllBut(&["streaming"])),
        ],
        instead: "a replica is ready while it streams, within `cluster.probes.readiness.maximumLag`",
    },
    Limit {
        keys: &[("cluster.primaryUpdateStrategy", Only(&["supervised"])), ("cluster.nodeMaintenanceWindow", Any)],
        instead: "switch over with `patronictl switchover` before the change",
    },
    Limit {
        keys: &[("cluster.postgresql.ldap", Any), ("cluster.podSelectorRefs", Any)],
        instead: "write the line in `cluster.postgresql.pg_hba`",
    },
    Limit {
        keys: &[
            ("cluster.plugins", Any),
            ("backups.pluginName", AllBut(&[BARMAN_PLUGIN])),
            ("backups.volumeSnapshot", Any),
            ("backups.objectStorage.integration", AllBut(&["inTree", "plugin"])),
            ("backups.scheduledBackups[].method", Only(&["volumeSnapshot"])),
            ("backups.scheduledBackups[].pluginConfiguration.name", AllBut(&[BARMAN_PLUGIN])),
            ("backups.scheduledBackups[].pluginConfiguration.parameters", Any),
            ("backups.scheduledBackups[].online", ON),
            ("backups.scheduledBackups[].onlineConfiguration", Any),
            ("recovery.methodSettings.objectStorage.integration", AllBut(&["inTree", "plugin"])),
            ("recovery.methodSettings.objectStorage.plugin", Any),
        ],
        instead: "remove it: the pods run barman-cloud themselves, on the bucket layout of the operator and its plugin",
    },
    Limit {
        keys: &[
            ("backups.objectStorage.instanceSidecarConfiguration", Any),
            ("recovery.methodSettings.objectStorage.instanceSidecarConfiguration", Any),
            ("backups.objectStorage.wal.restoreAdditionalCommandArgs", Any),
            ("backups.objectStorage.data.restoreAdditionalCommandArgs", Any),
            ("recovery.methodSettings.objectStorage.wal.restoreAdditionalCommandArgs", Any),
        ],
        instead: "use `patroni.sidecarResources` and `cluster.env`",
    },
    Limit {
        keys: &[
            ("recovery.method", Only(&["backup"])),
            ("recovery.methodSettings.backup", Any),
            ("backups.scheduledBackups[].backupOwnerReference", Only(&["cluster"])),
        ],
        instead: "there are no Backup objects: recover with `method: objectStorage` and `pitrTarget.backupID`",
    },
    Limit {
        keys: &[
            ("recovery.methodSettings.volumeSnapshot.walSnapshotName", Any),
            ("recovery.methodSettings.volumeSnapshot.tablespaceSnapshotNames", Any),
        ],
        instead: "snapshots of two volumes are not of one instant: recover from object storage",
    },
    Limit {
        keys: &[
            ("replica.topology", Only(&["distributed"])),
            ("replica.topologySettings.distributed.primary", ON),
            ("replica.topologySettings.distributed.initialPrimary", OFF),
            ("replica.topologySettings.distributed.promotionToken", Any),
        ],
        instead: "use `topology: standalone`, and promote with `mode: standalone`",
    },
    Limit {
        keys: &[
            ("publications", Any),
            ("subscriptions", Any),
            ("cluster.externalClusters", Any),
            ("databases[].fdws", Any),
            ("databases[].servers", Any),
        ],
        instead: "create it with SQL",
    },
    Limit {
        keys: &[("databases[].databaseReclaimPolicy", Only(&["delete"])), ("databases[].objectName", Any)],
        instead: "there are no Database objects: drop a database with `ensure: absent`",
    },
    Limit {
        keys: &[
            ("cluster.monitoring.customQueries", Any),
            ("cluster.monitoring.customQueriesConfigMap", Any),
            ("cluster.monitoring.customQueriesSecret", Any),
            ("cluster.monitoring.disableDefaultQueries", OFF),
            ("cluster.monitoring.metricsQueriesTTL", Any),
            ("cluster.monitoring.instrumentation.logicalReplication", ON),
            ("cluster.monitoring.tls.enabled", OFF),
            ("poolers[].monitoring.tls.enabled", OFF),
        ],
        instead: "the operator's exporter is not there: run one of your own, through `extraObjects`",
    },
    Limit {
        keys: &[
            ("cluster.monitoring.enablePodMonitor", OFF),
            ("cluster.monitoring.podMonitorRelabelings", Any),
            ("cluster.monitoring.podMonitorMetricRelabelings", Any),
            ("poolers[].monitoring.enablePodMonitor", OFF),
            ("poolers[].monitoring.podMonitorRelabelings", Any),
            ("poolers[].monitoring.podMonitorMetricRelabelings", Any),
        ],
        instead: "use `podMonitor` beside it",
    },
    Limit {
        keys: &[
            ("poolers[].authQuery", Any),
            ("poolers[].authQuerySecret", Any),
            ("poolers[].pgbouncer.authQuery", Any),
            ("poolers[].pgbouncer.authQuerySecret", Any),
            ("poolers[].pgbouncer.serverTLSSecret", Any),
            ("poolers[].pgbouncer.serverCASecret", Any),
            ("poolers[].pgbouncer.clientTLSSecret", Any),
            ("poolers[].pgbouncer.clientCASecret", Any),
        ],
        instead: "remove it: a pooler looks users up with a certificate from the cluster's own authority",
    },
    Limit { keys: &[("poolers[].pgbouncer.paused", OFF)], instead: "run `PAUSE` on PgBouncer's console" },
    Limit {
        keys: &[
            ("cluster.serviceAccountTemplate.metadata.name", Any),
            ("poolers[].template.metadata.name", Any),
            ("poolers[].serviceTemplate.metadata.name", Any),
        ],
        instead: "remove it: the object is named after the cluster or the pooler",
    },
    Limit {
        keys: &[("cluster.services.additional[].updateStrategy", Only(&["replace"]))],
        instead: "delete the Service, and apply again",
    },
];
