//! The Services that a cluster adds or leaves out, and those of poolers.

use k8s_openapi::api::core::v1::ServiceSpec;

use super::common::{CONFLICTING_FIELDS, MISSING_COMPANION, needs, unique};
use super::names::{INVALID_NAME, NAME_TAKEN, SERVICE_NAME_HELP, is_default_service};
use super::{Family, Input};
use crate::cnpg::{ServiceType, filled};
use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::names;

pub(super) const FAMILY: Family = Family { rules: &[&DISABLED_SERVICE, &UNNAMED_PORT], check };

pub(super) const DISABLED_SERVICE: Rule = Rule {
    id: "disabled-service",
    severity: Severity::Error,
    summary: "A Service is disabled that something depends on",
    explanation: "Standbys reach the primary through the `rw` Service, so the operator refuses to disable it. A \
                  pooler connects through the Service of its own `type`; if that is disabled, the pooler starts and \
                  every connection fails.",
    wrong: "cluster:\n  services: {disabledDefaultServices: [ro]}\npoolers: [{name: reports, type: ro}]\n",
    right: "cluster:\n  services: {disabledDefaultServices: [r]}\npoolers: [{name: reports, type: ro}]\n",
};

pub(super) const UNNAMED_PORT: Rule = Rule {
    id: "unnamed-port",
    severity: Severity::Error,
    summary: "One of a Service's ports has no name",
    explanation: "The operator adds the port 5432 to a Service that lacks it, and Kubernetes refuses a Service with \
                  several ports unless each has a name. A port named `postgres`, or `pgbouncer` for a pooler, takes \
                  the place of the operator's.",
    wrong: "poolers: [{name: rw, serviceTemplate: {spec: {ports: [{port: 6432, targetPort: 5432}]}}}]\n",
    right: "poolers: [{name: rw, serviceTemplate: {spec: {ports: [{name: pgbouncer, port: 6432, targetPort: 5432}]}}}]\n",
};

const OPERATOR_PORT: i32 = 5432;

fn check(input: &Input, findings: &mut Findings) {
    for pooler in &input.poolers {
        if let Some(spec) = pooler.spec.service_template.as_ref().and_then(|template| template.spec.as_ref()) {
            check_spec(spec, "pgbouncer", &pooler.at("serviceTemplate.spec"), findings);
        }
    }
    for cluster in &input.clusters {
        let Some(services) = cluster.spec.services() else { continue };
        if let Some(index) = services.disabled_default_services.iter().position(|it| *it == ServiceType::Rw) {
            let place = cluster.at("managed.services.disabledDefaultServices").index(index);
            findings
                .report(&DISABLED_SERVICE, place, "the `rw` Service cannot be disabled")
                .help("remove it from the list; standbys reach the primary through it");
        }

        let at = |index, dotted| cluster.at(format!("managed.services.additional[{index}].serviceTemplate.{dotted}"));
        let keys = services.additional.iter().enumerate().map(|(index, service)| service.name().ok_or(index));
        unique(findings, "Service", keys, |index| at(index, "metadata.name"));
        for (index, service) in services.additional.iter().enumerate() {
            let place = at(index, "metadata.name");
            match service.name() {
                None => {
                    findings.report(&MISSING_COMPANION, place, "an additional Service needs `metadata.name`");
                }
                Some(name) if is_default_service(cluster.name, name) => {
                    findings
                        .report(
                            &NAME_TAKEN,
                            place,
                            format!("`{name}` is reserved for a default Service, even a disabled one"),
                        )
                        .help("choose another name");
                }
                Some(name) if !names::is_dns1035_label(name) => {
                    findings
                        .report(
                            &INVALID_NAME,
                            place,
                            format!("`{name}` is not a valid Service name of at most 63 characters"),
                        )
                        .help(SERVICE_NAME_HELP);
                }
                Some(_) => {}
            }
            if let Some(spec) = &service.service_template.spec {
                check_spec(spec, "postgres", &at(index, "spec"), findings);
            }
            let selector = service.service_template.spec.as_ref().and_then(|spec| spec.selector.as_ref());
            if selector.is_some_and(|selector| !selector.is_empty()) {
                findings
                    .report(
                        &CONFLICTING_FIELDS,
                        at(index, "spec.selector"),
                        "the operator writes the selector, from `selectorType`",
                    )
                    .on_key()
                    .help("remove `selector`");
            }
        }
    }
}

/// What the API server asks of the Service that the operator makes from `spec`.
fn check_spec(spec: &ServiceSpec, own_port: &str, place: &Place, findings: &mut Findings) {
    let service_type = filled(&spec.type_).unwrap_or("ClusterIP");
    let ports = spec.ports.as_deref().unwrap_or_default();
    for (index, port) in ports.iter().enumerate() {
        let place = place.key("ports").index(index);
        if filled(&port.name).is_none() && (ports.len() > 1 || port.port != OPERATOR_PORT) {
            findings
                .report(&UNNAMED_PORT, &place, "this Service gets several ports, so each needs a name")
                .help(format!("add a `name`; with `{own_port}`, the operator adds no port of its own"));
        }
        if service_type == "ClusterIP" && port.node_port.is_some_and(|port| port != 0) {
            needs(findings, place.key("nodePort"), "the `type` NodePort or LoadBalancer");
        }
    }
    let for_balancers = [
        ("loadBalancerClass", spec.load_balancer_class.is_some()),
        ("loadBalancerSourceRanges", spec.load_balancer_source_ranges.as_ref().is_some_and(|it| !it.is_empty())),
    ];
    for (field, _) in for_balancers.into_iter().filter(|(_, is_set)| *is_set && service_type != "LoadBalancer") {
        needs(findings, place.key(field), "`type: LoadBalancer`");
    }
}
