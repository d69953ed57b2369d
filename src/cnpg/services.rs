//! The Services of a cluster.

use k8s_openapi::api::core::v1::ServiceSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{RoleConfiguration, TemplateMetadata};

/// What the operator keeps as declared.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Managed {
    /// Roles in PostgreSQL.
    #[serde(default)]
    pub roles: Vec<RoleConfiguration>,
    /// Services in Kubernetes.
    pub services: Option<ManagedServices>,
}

/// Changes to the default `-rw`, `-ro` and `-r` Services.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedServices {
    /// Default Services to leave out: `ro`, `r` or both.
    #[serde(default)]
    pub disabled_default_services: Vec<ServiceType>,
    /// More Services, such as a load balancer.
    #[serde(default)]
    pub additional: Vec<ManagedService>,
}

/// A Service whose selector the operator sets.
#[derive(Debug, Clone, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedService {
    /// The instances behind it.
    pub selector_type: ServiceType,
    /// The Service, with a name and without a selector.
    pub service_template: ServiceTemplate,
    /// Whether a change patches or recreates it. Default: patch.
    pub update_strategy: Option<ServiceUpdateStrategy>,
}

/// Which instances get traffic: the primary (`rw`), the standbys (`ro`) or all (`r`).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ServiceType {
    Rw,
    Ro,
    R,
}

/// How a Service is changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ServiceUpdateStrategy {
    Patch,
    Replace,
}

/// A Service that the operator creates.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServiceTemplate {
    /// Its name, labels and annotations.
    pub metadata: Option<TemplateMetadata>,
    /// Its spec.
    pub spec: Option<Box<ServiceSpec>>,
}
