//! What a spec means once the CRD and the operator have filled in their defaults.

use super::{
    BarmanObjectStore, ClusterSpec, ExternalCluster, Import, InitDb, ManagedService, ManagedServices,
    PluginConfiguration, Recovery, RoleConfiguration, StorageConfiguration, SynchronousReplication,
    VolumeSnapshotConfiguration, image_major,
};
use crate::quantity::Quantity;

pub const GROUP: &str = "postgresql.cnpg.io";
pub const BARMAN_GROUP: &str = "barmancloud.cnpg.io";
pub const BARMAN_PLUGIN: &str = "barman-cloud.cloudnative-pg.io";

/// The text of a field, unless it is absent or empty: the operator cannot tell those apart.
pub fn filled(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}

impl ClusterSpec {
    pub fn instances(&self) -> i64 {
        self.instances.unwrap_or(1)
    }

    /// `None` where the operator's own default image is used, or the tag is no version.
    pub fn major(&self) -> Option<u32> {
        match &self.image_catalog_ref {
            Some(catalog) => catalog.major.try_into().ok(),
            None => image_major(filled(&self.image_name)?),
        }
    }

    /// Whether the Cluster called `name` follows another and takes no writes.
    pub fn is_replica(&self, name: &str) -> bool {
        self.replica.as_ref().is_some_and(|replica| {
            let own_name = filled(&replica.self_name).unwrap_or(name);
            replica.enabled.unwrap_or(filled(&replica.primary) != Some(own_name))
        })
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        self.postgresql.iter().flat_map(|it| &it.parameters).map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// As the operator looks it up, which is in this exact letter case.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.postgresql.as_ref()?.parameters.get(name).map(String::as_str)
    }

    pub fn synchronous(&self) -> Option<&SynchronousReplication> {
        self.postgresql.as_ref()?.synchronous.as_ref()
    }

    pub fn initdb(&self) -> Option<&InitDb> {
        self.bootstrap.as_ref()?.initdb.as_ref()
    }

    pub fn import(&self) -> Option<&Import> {
        self.initdb()?.import.as_ref()
    }

    pub fn recovery(&self) -> Option<&Recovery> {
        self.bootstrap.as_ref()?.recovery.as_ref()
    }

    /// Whether it starts as a physical copy of another cluster.
    pub fn is_clone(&self) -> bool {
        self.bootstrap.as_ref().is_some_and(|it| it.recovery.is_some() || it.pg_basebackup.is_some())
    }

    /// The entry of `externalClusters` called `name`, with its position.
    pub fn external_cluster(&self, name: &str) -> Option<(usize, &ExternalCluster)> {
        self.external_clusters.iter().enumerate().find(|(_, external)| external.name == name)
    }

    pub fn in_tree_store(&self) -> Option<&BarmanObjectStore> {
        self.backup.as_ref()?.barman_object_store.as_ref()
    }

    pub fn volume_snapshot(&self) -> Option<&VolumeSnapshotConfiguration> {
        self.backup.as_ref()?.volume_snapshot.as_ref()
    }

    /// With their positions in `plugins`.
    pub fn enabled_plugins(&self) -> impl Iterator<Item = (usize, &PluginConfiguration)> {
        self.plugins.iter().enumerate().filter(|(_, plugin)| plugin.is_enabled())
    }

    pub fn services(&self) -> Option<&ManagedServices> {
        self.managed.as_ref()?.services.as_ref()
    }

    pub fn roles(&self) -> &[RoleConfiguration] {
        self.managed.as_ref().map_or(&[], |managed| &managed.roles)
    }
}

impl SynchronousReplication {
    pub fn outside_standbys(&self) -> usize {
        self.standby_names_pre.len() + self.standby_names_post.len()
    }
}

impl ExternalCluster {
    pub fn has_archive(&self) -> bool {
        self.barman_object_store.is_some() || self.plugin.is_some()
    }
}

impl ManagedService {
    pub fn name(&self) -> Option<&str> {
        filled(&self.service_template.metadata.as_ref()?.name)
    }
}

impl PluginConfiguration {
    pub fn archives_wal(&self) -> bool {
        self.is_enabled() && self.is_wal_archiver == Some(true)
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

impl StorageConfiguration {
    /// `size`, else the request of the template.
    pub fn requested(&self) -> Option<Quantity> {
        self.size
            .as_ref()
            .map(|size| size.0.as_str())
            .filter(|size| !size.is_empty())
            .or(self.template_request())?
            .parse()
            .ok()
    }

    pub fn template_request(&self) -> Option<&str> {
        Some(&self.pvc_template.as_ref()?.resources.as_ref()?.requests.as_ref()?.get("storage")?.0)
    }
}
