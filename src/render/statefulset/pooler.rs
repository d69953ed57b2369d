//! PgBouncer: a ConfigMap, a Deployment and a Service for each pooler.

use indexmap::IndexMap;
use minijinja::context;

use super::Lowering;
use super::instances::each;
use super::operands::Operand;
use super::plan::POOLER_USER;
use super::security::container_security;
use super::services::{Service, suffix};
use crate::cnpg::{PgBouncer, PoolMode, PoolerSpec, ServiceType, filled};
use crate::manifest::patroni::digest;
use crate::render::metadata::COMPONENT_LABEL;
use crate::render::template::{template, tree};
use crate::render::written::Written;
use crate::render::{Origin, TemplateError};
use crate::yaml::Node;

const PORT: u16 = 6432;

/// The operator's, which `parameters` may replace.
const DEFAULTS: [(&str, &str); 4] =
    [("auth_type", "hba"), ("client_tls_sslmode", "prefer"), ("log_stats", "0"), ("server_tls_sslmode", "verify-ca")];

/// The paths are those of templates/statefulset/pooler.yaml.
const FIXED: [(&str, &str); 13] = [
    ("admin_users", "postgres"),
    ("auth_dbname", "postgres"),
    ("auth_hba_file", "/opt/pgbouncer/pg_hba.conf"),
    ("auth_query", "SELECT usename, passwd FROM public.user_search($1)"),
    ("auth_user", POOLER_USER),
    ("client_tls_ca_file", "/opt/tls/ca.crt"),
    ("client_tls_cert_file", "/opt/tls/tls.crt"),
    ("client_tls_key_file", "/opt/tls/tls.key"),
    ("listen_addr", "*"),
    ("server_tls_ca_file", "/opt/tls/ca.crt"),
    ("server_tls_cert_file", "/opt/tls/tls.crt"),
    ("server_tls_key_file", "/opt/tls/tls.key"),
    ("unix_socket_dir", "/tmp"),
];

impl Lowering<'_> {
    pub(super) fn poolers(&mut self) -> Result<(), TemplateError> {
        for (index, pooler) in self.operands.poolers.iter().enumerate() {
            for body in self.pooler(pooler, self.release.values.poolers[index].monitoring.enabled)? {
                self.rendered.add(Origin::Item("poolers", index), body);
            }
        }
        Ok(())
    }

    fn pooler(&self, pooler: &Operand<PoolerSpec>, is_monitored: bool) -> Result<[Node; 3], TemplateError> {
        let (name, spec) = (pooler.object.name(), &pooler.spec);
        let metadata = || self.metadata(name).label(COMPONENT_LABEL, "pooler");
        let host = self.operands.named(suffix(spec.r#type.unwrap_or(ServiceType::Rw)));
        let files = [("pgbouncer.ini", settings(&spec.pgbouncer, &host)), ("pg_hba.conf", hba(&spec.pgbouncer))];
        let config_map = template!("statefulset/config-map.yaml").fill(context! {
            metadata => metadata().done(),
            data => tree(files.iter().map(|(file, text)| (*file, Node::text(text))).collect::<Node>()),
        })?;

        let own = Written(pooler.object.body.get("spec"));
        let pod = own.at("template.spec");
        let is_pgbouncer = |container: &Written| container.at("name").0.and_then(Node::as_str) == Some("pgbouncer");
        let (own_container, others): (Vec<_>, Vec<_>) = pod.at("containers").items().partition(is_pgbouncer);
        let own_container = own_container.first().copied().unwrap_or(Written(None));
        let security = || container_security(own_container.at("securityContext").copy());
        // The console knows it by its user, so it runs as PgBouncer does.
        let exporter = is_monitored.then(security).transpose()?.map(|security| {
            context! {
                image => self.image,
                code => self.operands.named("agent"),
                resources => tree(own_container.at("resources").copy()),
                security,
            }
        });
        let deployment = template!("statefulset/pooler.yaml").fill(context! {
            metadata => metadata().done(),
            name,
            instances => spec.instances.unwrap_or(1),
            strategy => tree(own.at("deploymentStrategy").copy()),
            labels => tree(self.pod_labels(own.at("template.metadata.labels").copy())),
            annotations => tree(own.at("template.metadata.annotations").copy()),
            digest => digest(files.iter().map(|(_, text)| text.as_str())),
            service_account => filled(&spec.service_account_name),
            pull_secrets => tree(self.field("imagePullSecrets")),
            own_pod => tree(pod.without(&[])),
            pod_security => self.pod_security(pod.at("securityContext").copy())?,
            image => filled(&spec.pgbouncer.image).unwrap_or(self.image),
            own_container => tree(own_container.without(&[])),
            security => security()?,
            exporter,
            mounts => each(own_container.at("volumeMounts").0),
            containers => others.into_iter().map(|container| tree(container.copy())).collect::<Vec<_>>(),
            volumes => each(pod.at("volumes").0),
        })?;

        let service = Service {
            metadata: metadata(),
            selector: Node::from_iter([("pgkube.dev/pooler", name.into())]),
            port_name: "pgbouncer",
            target_port: PORT,
            own: None,
            is_headless: false,
        };
        let own_metadata = spec.service_template.as_ref().and_then(|it| it.metadata.as_ref());
        Ok([config_map, deployment, service.customized(own_metadata, own.at("serviceTemplate.spec").0).fill()?])
    }
}

fn settings(pgbouncer: &PgBouncer, host: &str) -> String {
    let own = pgbouncer.parameters.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let mut settings: IndexMap<_, _> = DEFAULTS.into_iter().chain(own).chain(FIXED).collect();
    let ignored = ["extra_float_digits,options"].into_iter().chain(settings.get("ignore_startup_parameters").copied());
    let (ignored, port) = (Vec::from_iter(ignored).join(","), PORT.to_string());
    settings.extend([
        ("ignore_startup_parameters", ignored.as_str()),
        ("listen_port", &port),
        ("pool_mode", if pgbouncer.pool_mode == Some(PoolMode::Transaction) { "transaction" } else { "session" }),
    ]);
    // A line break in a value would start another setting.
    let lines = settings.iter().map(|(name, value)| format!("{name} = {value}").replace(['\n', '\r'], " ") + "\n");
    format!("[databases]\n* = host={host}\n\n[pgbouncer]\n{}", lines.collect::<String>())
}

fn hba(pgbouncer: &PgBouncer) -> String {
    let own = pgbouncer.pg_hba.iter().map(String::as_str);
    // With a SCRAM verifier in the database, `md5` asks for SCRAM.
    let lines = ["local pgbouncer postgres peer"].into_iter().chain(own);
    lines.chain(["host all all 0.0.0.0/0 md5", "host all all ::/0 md5"]).flat_map(|line| [line, "\n"]).collect()
}
