//! The types that users write, one file a section. Their doc comments become the schema and the reference.
//!
//! They mirror the file: `""` is "not set", and nothing is checked against anything else. `release` does that.

mod backups;
pub mod chart;
mod cluster;
mod defaults;
mod expand;
mod extras;
mod import;
mod monitoring;
mod patroni;
mod pooler;
mod recovery;
mod replica;
mod settings;
mod sql_objects;
mod store;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use backups::*;
pub use cluster::*;
pub use defaults::{defaults, lay_defaults_under};
pub use expand::{TEMPLATE_EXPRESSION, expand_templates};
pub use extras::*;
pub use import::*;
pub use monitoring::*;
pub use patroni::*;
pub use pooler::*;
pub use recovery::*;
pub use replica::*;
pub use settings::*;
pub use sql_objects::*;
pub use store::*;

/// The values of one PostgreSQL cluster.
// The large sections are boxed: each frame that moved them would touch as many fresh pages of stack.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Values {
    /// Replaces `cluster` in the name `RELEASE-cluster` and in the label `app.kubernetes.io/name`.
    pub name_override: String,
    /// The cluster's whole name. Changing it makes a new, empty cluster.
    pub fullname_override: String,
    /// The namespace of every object, in place of the release's.
    pub namespace_override: String,
    /// What to render: `cloudnativepg` (the default) for the operator, or `statefulset` for none.
    pub target: Option<Target>,
    /// The installed operator, from 1.24; what it lacks is refused. Default: the newest that pgkube knows.
    pub operator_version: String,
    /// The image and the extensions that are created. Default: `postgresql`.
    #[serde(rename = "type")]
    pub flavour: Option<Flavour>,
    /// Versions for the default images.
    pub version: Versions,
    /// Where the data comes from. Default: `standalone`, a new and empty database.
    pub mode: Option<Mode>,
    /// Keeps Argo CD and Flux from pruning what holds the data. Default: true.
    pub deletion_protection: Option<bool>,
    /// The instances and their configuration.
    pub cluster: Box<Cluster>,
    /// Elections and replication slots, with `target: statefulset`.
    pub patroni: Patroni,
    /// WAL archiving, base backups, snapshots and their schedules.
    pub backups: Box<Backups>,
    /// The source of the data in the modes `recovery`, `import` and `replica`.
    pub recovery: Box<Recovery>,
    /// What to copy with pg_dump in mode `import`.
    pub import: Box<Import>,
    /// How the source is followed in mode `replica`.
    pub replica: Box<Replica>,
    /// PgBouncer deployments in front of the cluster.
    pub poolers: Vec<Pooler>,
    /// Databases that are kept as declared.
    pub databases: Vec<Database>,
    /// Publications for logical replication.
    pub publications: Vec<Publication>,
    /// Subscriptions to publications of the servers in `cluster.externalClusters`.
    pub subscriptions: Vec<Subscription>,
    /// A catalog of images of this release's own.
    pub image_catalog: ImageCatalog,
    /// Patches on rendered objects, for what the values cannot say. The result is checked.
    pub overrides: Vec<Override>,
    /// Whole manifests, which get the release's labels and namespace.
    pub extra_objects: Vec<Verbatim>,
    /// Findings that are accepted.
    pub checks: Checks,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    CloudNativePg,
    StatefulSet,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Flavour {
    #[default]
    PostgreSql,
    PostGis,
    TimescaleDb,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Standalone,
    Recovery,
    Import,
    Replica,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Versions {
    /// The major, or a whole image tag such as `17.5`. Raising the major upgrades the cluster offline.
    pub postgresql: String,
    /// For `type: timescaledb`.
    pub timescaledb: String,
    /// For `type: postgis`.
    pub postgis: String,
}

impl Default for Versions {
    fn default() -> Self {
        Self { postgresql: "16".into(), timescaledb: "2.15".into(), postgis: "3.4".into() }
    }
}

/// The text, unless it is `""`, which means "not set".
pub fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// Whether anything in a section differs from its default.
pub fn is_filled<T: Default + PartialEq>(section: &T) -> bool {
    *section != T::default()
}
