//! PgBouncer poolers.

use super::common::{conflict, needs};
use super::services::DISABLED_SERVICE;
use super::{Cluster, Family, Input, Resource};
use crate::cnpg::{LocalObjectReference, PoolerSpec, ServiceType, filled};
use crate::diagnostic::{Findings, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&POOLER_WITHOUT_STANDBY, &POOLER_OWN_AUTHENTICATION], check };

const POOLER_WITHOUT_STANDBY: Rule = Rule {
    id: "pooler-without-standby",
    severity: Severity::Warning,
    summary: "A read-only pooler has no standby to connect to",
    explanation: "The `ro` Service selects standbys only. With one instance it has no endpoints, and every connection \
                  through the pooler fails.",
    wrong: "cluster:\n  instances: 1\npoolers: [{name: reports, type: ro}]\n",
    right: "cluster:\n  instances: 1\npoolers: [{name: reports, type: r}]\n",
};

const POOLER_OWN_AUTHENTICATION: Rule = Rule {
    id: "pooler-own-authentication",
    severity: Severity::Warning,
    summary: "A pooler authenticates in its own way, which the operator does not set up",
    explanation: "With its own `authQuery`, the operator no longer creates the role and the function through which \
                  PgBouncer looks passwords up. You create them, in each database that clients connect to.",
    wrong: "poolers:\n  - {name: rw, authQuery: SELECT * FROM lookup($1), authQuerySecret: {name: pooler-login}}\n",
    right: "poolers: [{name: rw}]\n",
};

type Pooler<'a> = Resource<'a, PoolerSpec>;

fn check(input: &Input, findings: &mut Findings) {
    for pooler in &input.poolers {
        check_secrets(pooler, findings);
        check_image(pooler, input, findings);
        if let Some(cluster) = input.clusters.referred_to(pooler, &pooler.spec.cluster.name) {
            check_service(pooler, cluster, findings);
        }
    }
}

fn check_secrets(pooler: &Pooler, findings: &mut Findings) {
    let pgbouncer = &pooler.spec.pgbouncer;
    let is_named = |secret: &Option<LocalObjectReference>| secret.as_ref().is_some_and(|it| !it.name.is_empty());
    let logins = [("serverTLSSecret", &pgbouncer.server_tls_secret), ("authQuerySecret", &pgbouncer.auth_query_secret)];
    let at = |field| pooler.at("pgbouncer").key(field);
    match (filled(&pgbouncer.auth_query), logins.into_iter().find(|(_, secret)| is_named(secret))) {
        (None, None) => {}
        (Some(_), None) => {
            needs(findings, at("authQuery"), "credentials to run it with")
                .help("set `serverTLSSecret`, or remove the query and let the operator set up authentication");
        }
        (None, Some((field, _))) => {
            needs(findings, at(field), "`authQuery`")
                .help("add the query, or remove this and let the operator set up authentication");
        }
        (Some(_), Some(_)) => {
            findings
                .report(
                    &POOLER_OWN_AUTHENTICATION,
                    at("authQuery"),
                    "the operator does not set up this pooler's authentication",
                )
                .help("create the role and the function that the query uses");
        }
    }
    if let Some(monitoring) = &pooler.spec.monitoring
        && monitoring.enable_pod_monitor == Some(true)
        && monitoring.tls.as_ref().is_some_and(|tls| tls.enabled == Some(true))
        && !is_named(&pgbouncer.client_tls_secret)
    {
        needs(findings, pooler.at("monitoring.tls"), "`clientTLSSecret` beside `enablePodMonitor`")
            .help("give the pooler a certificate of its own, or write your own PodMonitor");
    }
}

fn check_image(pooler: &Pooler, input: &Input, findings: &mut Findings) {
    let Some(reference) = &pooler.spec.pgbouncer.image_catalog_ref else { return };
    if pooler.spec.pgbouncer.image.is_some() {
        conflict(findings, pooler.at("pgbouncer.image"), pooler.at("pgbouncer.imageCatalogRef"));
    }
    if let Some(catalog) = input.catalog(pooler, reference.kind, &reference.name)
        && !catalog.spec.component_images.iter().any(|image| image.key == reference.key)
    {
        needs(
            findings,
            pooler.at("pgbouncer.imageCatalogRef.key"),
            &format!("an image in the catalog `{}`", catalog.name),
        )
        .related(catalog.at("componentImages"), "has none with this key");
    }
}

fn check_service(pooler: &Pooler, cluster: &Cluster, findings: &mut Findings) {
    let Some(service @ (ServiceType::Ro | ServiceType::R)) = pooler.spec.r#type else { return };
    let disabled =
        cluster.spec.services().and_then(|it| it.disabled_default_services.iter().position(|it| *it == service));
    if let Some(index) = disabled {
        findings
            .report(&DISABLED_SERVICE, pooler.at("type"), "the pooler connects through a Service that is disabled")
            .related(cluster.at("managed.services.disabledDefaultServices").index(index), "disabled here")
            .help("keep the Service, or give the pooler another `type`");
    } else if service == ServiceType::Ro && cluster.spec.instances() == 1 {
        findings
            .report(&POOLER_WITHOUT_STANDBY, pooler.at("type"), "a read-only pooler has no standby to connect to")
            .related(cluster.at("instances"), "provides none")
            .help("add an instance, or use the type `r`, which includes the primary");
    }
}
