//! The spec of a Pooler.

use indexmap::IndexMap;
use k8s_openapi::api::apps::v1::DeploymentStrategy;
use k8s_openapi::api::core::v1::PodSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ComponentImageRef, LocalObjectReference, PoolerMonitoring, ServiceTemplate, ServiceType, TemplateMetadata,
};

/// PgBouncer in front of a cluster.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PoolerSpec {
    /// The Cluster behind it.
    pub cluster: LocalObjectReference,
    /// The Service of the cluster that it connects to. Default: rw.
    pub r#type: Option<ServiceType>,
    /// Number of PgBouncer pods. Default: 1.
    pub instances: Option<i32>,
    /// Settings of PgBouncer.
    pub pgbouncer: PgBouncer,
    /// Changes to its pods.
    pub template: Option<PodTemplate>,
    /// How its pods are replaced.
    pub deployment_strategy: Option<DeploymentStrategy>,
    /// Changes to its Service.
    pub service_template: Option<ServiceTemplate>,
    /// An existing ServiceAccount for its pods, instead of a generated one.
    pub service_account_name: Option<String>,
    /// Its metrics exporter.
    pub monitoring: Option<PoolerMonitoring>,
}

/// Settings of PgBouncer.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PgBouncer {
    /// When a server connection returns to the pool. Default: session.
    pub pool_mode: Option<PoolMode>,
    /// Entries of `pgbouncer.ini`, out of those that the operator allows.
    #[serde(default)]
    pub parameters: IndexMap<String, String>,
    /// Lines of PgBouncer's own `pg_hba.conf`.
    #[serde(default, rename = "pg_hba")]
    pub pg_hba: Vec<String>,
    /// Holds new queries back until it is unset. Default: false.
    pub paused: Option<bool>,
    /// PgBouncer image; the operator's default if unset.
    pub image: Option<String>,
    /// Takes the image from a catalog instead of `image`.
    pub image_catalog_ref: Option<ComponentImageRef>,
    /// Your own query for password hashes. Needs `serverTLSSecret` or `authQuerySecret`.
    pub auth_query: Option<String>,
    /// Credentials that run `authQuery`. Deprecated for `serverTLSSecret`.
    pub auth_query_secret: Option<LocalObjectReference>,
    /// Certificate that PgBouncer shows to PostgreSQL.
    #[serde(rename = "serverTLSSecret")]
    pub server_tls_secret: Option<LocalObjectReference>,
    /// CA that PostgreSQL's certificate is checked against.
    #[serde(rename = "serverCASecret")]
    pub server_ca_secret: Option<LocalObjectReference>,
    /// Certificate that PgBouncer shows to clients.
    #[serde(rename = "clientTLSSecret")]
    pub client_tls_secret: Option<LocalObjectReference>,
    /// CA that clients' certificates are checked against.
    #[serde(rename = "clientCASecret")]
    pub client_ca_secret: Option<LocalObjectReference>,
}

/// How long a client keeps a server connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PoolMode {
    Session,
    Transaction,
}

/// Changes to the pods of a pooler.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PodTemplate {
    /// Their labels and annotations.
    pub metadata: Option<TemplateMetadata>,
    /// Their spec. The container named `pgbouncer` is merged with the generated one.
    pub spec: Option<Box<PodSpec>>,
}
