//! `plan.json`: what the agent in the pods is to do. agent/plan.py reads these types.

mod archive;
mod bootstrap;

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::dynamic::Private;
use super::operands::{Operands, name_of};
use crate::cnpg::{KeySelector, LogLevel, PrimaryUpdateMethod, filled};
use crate::values::Patroni;
use archive::Archive;
pub(super) use bootstrap::target_time;
use bootstrap::{Bootstrap, Source};

pub(super) const POOLER_USER: &str = "cnpg_pooler_pgbouncer";
pub(super) const REPLICATION_USER: &str = "streaming_replica";

#[derive(Serialize)]
pub(super) struct Plan<'a> {
    cluster: &'a str,
    instances: i64,
    loop_wait: u32,
    log_level: &'static str,
    switchover: bool,
    /// The Secrets that the agent reads and does not fill.
    pub(super) secrets: BTreeSet<String>,
    pub(super) logins: Vec<Login<'a>>,
    certificates: Vec<Certificate>,
    tls: Tls<'a>,
    passwords: IndexMap<String, String>,
    scram_passwords: bool,
    private: Private,
    archive: Option<Archive<'a>>,
    source: Source<'a>,
    bootstrap: Bootstrap<'a>,
}

#[derive(Serialize)]
pub(super) struct Login<'a> {
    pub(super) secret: String,
    pub(super) user: &'a str,
    pub(super) database: &'a str,
}

#[derive(Serialize)]
struct Certificate {
    secret: String,
    common_name: &'static str,
    services: Vec<String>,
}

#[derive(Serialize)]
struct Tls<'a> {
    extra_names: Vec<String>,
    server_secret: Option<&'a str>,
    server_ca_secret: Option<&'a str>,
    client_ca_secret: Option<&'a str>,
    replication_secret: String,
}

impl<'a> Plan<'a> {
    /// `passwords` are the variables that setup.sql reads, each with the Secret that fills it.
    pub(super) fn new(
        operands: &'a Operands,
        patroni: &Patroni,
        passwords: IndexMap<String, String>,
        private: Private,
    ) -> Self {
        let spec = &operands.cluster.spec;
        let tls = Tls::new(operands);
        let mut plan = Plan {
            cluster: operands.name,
            instances: spec.instances(),
            loop_wait: patroni.loop_wait,
            log_level: match spec.log_level {
                Some(LogLevel::Error) => "ERROR",
                Some(LogLevel::Warning) => "WARNING",
                Some(LogLevel::Info) | None => "INFO",
                Some(LogLevel::Debug | LogLevel::Trace) => "DEBUG",
            },
            switchover: spec.primary_update_method == Some(PrimaryUpdateMethod::Switchover),
            secrets: BTreeSet::new(),
            logins: logins(operands),
            certificates: certificates(operands, &tls),
            tls,
            passwords,
            scram_passwords: !spec.parameter("password_encryption").is_some_and(|it| it.eq_ignore_ascii_case("md5")),
            private,
            archive: Archive::new(operands),
            source: Source::new(operands),
            bootstrap: Bootstrap::new(operands),
        };
        plan.secrets = plan.secrets_to_read();
        plan
    }

    /// The ConfigMaps that hold SQL for a new cluster.
    pub(super) fn config_maps(&self) -> BTreeSet<&str> {
        self.bootstrap.scripts.iter().filter_map(|script| Some(script.config_map?.name.as_str())).collect()
    }

    /// The Secrets that are rendered empty, for the first pod to fill.
    pub(super) fn generated_secrets(&self) -> impl Iterator<Item = String> {
        let logins = self.logins.iter().map(|login| login.secret.clone());
        let certificates = self.certificates.iter().map(|certificate| certificate.secret.clone());
        logins.chain(["ca", "patroni"].map(|suffix| format!("{}-{suffix}", self.cluster))).chain(certificates)
    }

    pub(super) fn snapshot(&self) -> Option<&str> {
        self.source.snapshot
    }

    fn secrets_to_read(&self) -> BTreeSet<String> {
        let Tls { server_secret, server_ca_secret, client_ca_secret, replication_secret, .. } = &self.tls;
        let stores = self.archive.iter().map(|archive| &archive.store).chain(&self.source.store);
        let keys = (stores.flat_map(|store| store.variables.values().chain(store.file_variables.values())).copied())
            .chain(self.source.connection.iter().flat_map(|it| it.files.values().chain(&it.password)))
            .chain(self.bootstrap.scripts.iter().filter_map(|script| script.secret));
        let generated: Vec<_> = self.generated_secrets().collect();
        (keys.map(|key: &KeySelector| key.name.as_str()))
            .chain([server_secret, server_ca_secret, client_ca_secret].into_iter().flatten().copied())
            .chain(self.passwords.values().chain([replication_secret]).map(String::as_str))
            .map(str::to_owned)
            .filter(|name| !generated.contains(name))
            .collect()
    }
}

impl<'a> Tls<'a> {
    fn new(operands: &'a Operands) -> Self {
        let spec = &operands.cluster.spec;
        let own = spec.certificates.as_ref();
        let services = spec.managed.iter().flat_map(|it| &it.services).flat_map(|it| &it.additional);
        let service_names = services.filter_map(|it| it.service_template.metadata.as_ref()?.name.as_ref());
        let replication_secret = own.and_then(|it| filled(&it.replication_tls_secret)).map(str::to_owned);
        Tls {
            extra_names: own.iter().flat_map(|it| &it.server_alt_dns_names).chain(service_names).cloned().collect(),
            server_secret: own.and_then(|it| filled(&it.server_tls_secret)),
            server_ca_secret: own.and_then(|it| filled(&it.server_ca_secret)),
            client_ca_secret: own.and_then(|it| filled(&it.client_ca_secret)),
            replication_secret: replication_secret.unwrap_or_else(|| operands.named("replication")),
        }
    }
}

fn logins<'a>(operands: &'a Operands) -> Vec<Login<'a>> {
    let spec = &operands.cluster.spec;
    let application = operands.application().filter(|it| it.secret.is_none());
    let application =
        application.map(|it| Login { secret: operands.named("app"), user: it.owner, database: it.database });
    let superuser = (spec.enable_superuser_access == Some(true) && name_of(&spec.superuser_secret).is_none())
        .then(|| Login { secret: operands.named("superuser"), user: "postgres", database: "*" });
    application.into_iter().chain(superuser).collect()
}

fn certificates(operands: &Operands, tls: &Tls) -> Vec<Certificate> {
    let secret = operands.named("replication");
    let replication = (secret == tls.replication_secret).then_some(Certificate {
        secret,
        common_name: REPLICATION_USER,
        services: Vec::new(),
    });
    // One certificate serves a pooler both ways, so that the authority's key stays with the instances.
    let poolers = operands.poolers.iter().map(|pooler| pooler.object.name().to_owned()).map(|name| Certificate {
        secret: name.clone(),
        common_name: POOLER_USER,
        services: vec![name],
    });
    replication.into_iter().chain(poolers).collect()
}

/// The word that stands for a choice in the operator's objects.
fn word(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|json| json.as_str().map(str::to_owned)).unwrap_or_default()
}
