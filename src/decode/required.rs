//! What the types of k8s-openapi do not tell serde.

/// k8s-openapi fills a missing required field with its default, so its required fields are listed here, by type.
pub(super) fn keys_of(type_name: &str) -> &'static [&'static str] {
    match type_name {
        "ContainerRestartRule" => &["action"],
        "OwnerReference" => &["apiVersion", "kind", "name", "uid"],
        "PersistentVolumeClaimVolumeSource" => &["claimName"],
        "PodReadinessGate" => &["conditionType"],
        "ContainerPort" => &["containerPort"],
        "VolumeDevice" => &["devicePath", "name"],
        "AzureDiskVolumeSource" => &["diskName", "diskURI"],
        "CSIVolumeSource" | "FlexVolumeSource" => &["driver"],
        "GlusterfsVolumeSource" => &["endpoints", "path"],
        "ObjectFieldSelector" => &["fieldPath"],
        "ScaleIOVolumeSource" => &["gateway", "secretRef", "system"],
        "RBDVolumeSource" => &["image", "monitors"],
        "HostAlias" => &["ip"],
        "ISCSIVolumeSource" => &["iqn", "lun", "targetPortal"],
        "ConfigMapKeySelector" | "SecretKeySelector" => &["key", "name"],
        "LabelSelectorRequirement" | "NodeSelectorRequirement" => &["key", "operator"],
        "KeyToPath" => &["key", "path"],
        "FileKeySelector" => &["key", "path", "volumeName"],
        "PodCertificateProjection" => &["keyType", "signerName"],
        "TypedLocalObjectReference" | "TypedObjectReference" => &["kind", "name"],
        "TopologySpreadConstraint" => &["maxSkew", "topologyKey", "whenUnsatisfiable"],
        "CephFSVolumeSource" => &["monitors"],
        "VolumeMount" => &["mountPath", "name"],
        "ConfigMapEnvSource"
        | "ConfigMapProjection"
        | "ConfigMapVolumeSource"
        | "Container"
        | "EnvVar"
        | "EphemeralContainer"
        | "PodOS"
        | "PodResourceClaim"
        | "PodSchedulingGate"
        | "ResourceClaim"
        | "SecretEnvSource"
        | "SecretProjection"
        | "Volume" => &["name"],
        "HTTPHeader" | "Sysctl" => &["name", "value"],
        "NodeSelector" => &["nodeSelectorTerms"],
        "ContainerRestartRuleOnExitCodes" => &["operator"],
        "ClusterTrustBundleProjection"
        | "DownwardAPIVolumeFile"
        | "HostPathVolumeSource"
        | "ServiceAccountTokenProjection" => &["path"],
        "NFSVolumeSource" => &["path", "server"],
        "PhotonPersistentDiskVolumeSource" => &["pdID"],
        "GCEPersistentDiskVolumeSource" => &["pdName"],
        "WeightedPodAffinityTerm" => &["podAffinityTerm", "weight"],
        "GRPCAction" | "HTTPGetAction" | "ServicePort" | "TCPSocketAction" => &["port"],
        "PreferredSchedulingTerm" => &["preference", "weight"],
        "QuobyteVolumeSource" => &["registry", "volume"],
        "GitRepoVolumeSource" => &["repository"],
        "ResourceFieldSelector" => &["resource"],
        "ContainerResizePolicy" => &["resourceName", "restartPolicy"],
        "SleepAction" => &["seconds"],
        "AzureFileVolumeSource" => &["secretName", "shareName"],
        "PersistentVolumeClaimTemplate" => &["spec"],
        "PodAffinityTerm" => &["topologyKey"],
        "AppArmorProfile" | "SeccompProfile" => &["type"],
        "AWSElasticBlockStoreVolumeSource" | "CinderVolumeSource" | "PortworxVolumeSource" => &["volumeID"],
        "VsphereVirtualDiskVolumeSource" => &["volumePath"],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cnpg::{ClusterSpec, ObjectStoreSpec, PoolerSpec};

    #[test]
    fn the_list_is_that_of_the_kubernetes_schema() {
        let schema = schemars::schema_for!((ClusterSpec, PoolerSpec, ObjectStoreSpec)).to_value();
        for (name, definition) in schema["$defs"].as_object().unwrap() {
            let Some((_, name)) = name.rsplit_once('.') else { continue };
            // The CRDs give these names a default, and a pod template may leave its containers to the operator.
            let is_enforced = !matches!(name, "PodSpec" | "LocalObjectReference");
            let required = definition["required"].as_array().filter(|_| is_enforced);
            assert_eq!(required.cloned().unwrap_or_default(), keys_of(name), "{name}");
        }
    }
}
