//! What the operator copies into pods unread, and the API server then refuses.

use k8s_openapi::api::core::v1::{Container, EnvFromSource, EnvVar, NodeSelectorTerm, SeccompProfile};

use super::{Cluster, Family, Input};
use crate::cnpg::filled;
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::names;

pub(super) const FAMILY: Family = Family { rules: &[&INVALID_POD], check };

const INVALID_POD: Rule = Rule {
    id: "invalid-pod",
    severity: Severity::Error,
    summary: "A field goes into a pod that Kubernetes refuses",
    explanation: "The operator copies variables, node selectors, security profiles and a pooler's containers into its \
                  pods without checking them. The object is admitted, the API server refuses each pod, and only the \
                  operator's log says why.",
    wrong: "poolers:\n  - name: rw\n    template: {spec: {containers: [{name: pooler, env: [{name: TZ, value: UTC}]}]}}\n",
    right: "poolers:\n  - name: rw\n    template: {spec: {containers: [{name: pgbouncer, env: [{name: TZ, value: UTC}]}]}}\n",
};

/// The fields of its pod that a variable can take, besides one label or annotation.
const POD_FIELDS: [&str; 10] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.host",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

/// The field at fault, and what is wrong with it.
type Fault = (&'static str, &'static str);

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        let spec = &cluster.spec;
        report(&spec.env, variable_fault, || cluster.at("env"), findings);
        report(&spec.env_from, source_fault, || cluster.at("envFrom"), findings);
        check_profiles(cluster, findings);
        check_node_affinity(cluster, findings);
    }
    for store in &input.stores {
        if let Some(sidecar) = &store.spec.instance_sidecar_configuration {
            report(&sidecar.env, variable_fault, || store.at("instanceSidecarConfiguration.env"), findings);
        }
    }
    for pooler in &input.poolers {
        let Some(pod) = pooler.spec.template.as_ref().and_then(|template| template.spec.as_ref()) else { continue };
        let at = || pooler.at("template.spec.containers");
        report(&pod.containers, container_fault, at, findings);
        for (index, container) in pod.containers.iter().enumerate() {
            report(container.env.iter().flatten(), variable_fault, || at().index(index).key("env"), findings);
        }
    }
}

fn report<'a, Item: 'a>(
    items: impl IntoIterator<Item = &'a Item>,
    fault_of: fn(&Item) -> Option<Fault>,
    list: impl Fn() -> Place,
    findings: &mut Findings,
) {
    for (index, item) in items.into_iter().enumerate() {
        if let Some((field, message)) = fault_of(item) {
            findings.report(&INVALID_POD, list().index(index).join(field), message);
        }
    }
}

fn variable_fault(variable: &EnvVar) -> Option<Fault> {
    if variable.name.contains('=') {
        return Some(("name", "a variable's name cannot hold `=`: its value goes under `value`"));
    }
    let source = variable.value_from.as_ref()?;
    let is_pod_field = |path: &str| {
        POD_FIELDS.contains(&path)
            || ["metadata.labels['", "metadata.annotations['"].iter().any(|it| path.starts_with(it))
    };
    if filled(&variable.value).is_some() {
        Some(("valueFrom", "a variable has `value` or `valueFrom`, not both"))
    } else if source.secret_key_ref.is_some() && source.config_map_key_ref.is_some() {
        Some(("valueFrom", "a variable has one source"))
    } else {
        let field = source.field_ref.as_ref().filter(|field| !is_pod_field(&field.field_path));
        field.map(|_| ("valueFrom.fieldRef.fieldPath", "a variable cannot take this field of its pod"))
    }
}

fn source_fault(source: &EnvFromSource) -> Option<Fault> {
    match (&source.secret_ref, &source.config_map_ref) {
        (Some(secret), None) if secret.name.is_empty() => Some(("secretRef.name", "the Secret needs a name")),
        (None, Some(map)) if map.name.is_empty() => Some(("configMapRef.name", "the ConfigMap needs a name")),
        (Some(_), None) | (None, Some(_)) => None,
        _ => Some(("", "an entry has exactly one of `secretRef` and `configMapRef`")),
    }
}

fn container_fault(container: &Container) -> Option<Fault> {
    if container.name.is_empty() || container.name == "pgbouncer" {
        None
    } else if !names::is_dns_label(&container.name) {
        Some(("name", "a container's name is at most 63 lower-case letters, digits and inner dashes"))
    } else {
        let message = "a second container needs an `image`; PgBouncer's own is named `pgbouncer`";
        filled(&container.image).is_none().then_some(("name", message))
    }
}

fn check_profiles(cluster: &Cluster, findings: &mut Findings) {
    let spec = &cluster.spec;
    let profiles: [(&str, Option<&SeccompProfile>); 3] = [
        ("", spec.seccomp_profile.as_ref()),
        ("podSecurityContext", spec.pod_security_context.as_ref().and_then(|it| it.seccomp_profile.as_ref())),
        ("securityContext", spec.security_context.as_ref().and_then(|it| it.seccomp_profile.as_ref())),
    ];
    for (parent, profile) in profiles {
        if profile.is_some_and(|it| (it.type_ == "Localhost") != it.localhost_profile.is_some()) {
            let message = "`localhostProfile` and the type `Localhost` go together";
            findings.report(&INVALID_POD, cluster.at(parent).join("seccompProfile.type"), message);
        }
    }
}

fn check_node_affinity(cluster: &Cluster, findings: &mut Findings) {
    let Some(affinity) = cluster.spec.affinity.as_ref().and_then(|it| it.node_affinity.as_ref()) else { return };
    let at = |field: &str| cluster.at("affinity.nodeAffinity").join(field);
    let required = affinity.required_during_scheduling_ignored_during_execution.iter();
    for (index, term) in required.flat_map(|it| &it.node_selector_terms).enumerate() {
        let place = at("requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").index(index);
        check_term(term, &place, findings);
    }
    for (index, term) in affinity.preferred_during_scheduling_ignored_during_execution.iter().flatten().enumerate() {
        let place = at("preferredDuringSchedulingIgnoredDuringExecution").index(index).key("preference");
        check_term(&term.preference, &place, findings);
    }
}

fn check_term(term: &NodeSelectorTerm, place: &Place, findings: &mut Findings) {
    report(
        term.match_expressions.iter().flatten(),
        |requirement| match (requirement.operator.as_str(), requirement.values.as_ref().map_or(0, Vec::len)) {
            _ if !names::is_qualified_name(&requirement.key) => Some(("key", "this must be the key of a node label")),
            ("In" | "NotIn", 1..) | ("Exists" | "DoesNotExist", 0) | ("Gt" | "Lt", 1) => None,
            ("In" | "NotIn", _) => Some(("operator", "this operator needs `values`")),
            ("Exists" | "DoesNotExist", _) => Some(("operator", "this operator takes no `values`")),
            ("Gt" | "Lt", _) => Some(("operator", "this operator takes exactly one of `values`")),
            _ => Some(("operator", "`operator` must be `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`")),
        },
        || place.key("matchExpressions"),
        findings,
    );
}
