//! Where an object store is, and how it is trusted.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::credentials::{self, Credentials};
use super::resolver::{Purpose, Resolver, Secret, selector};
use crate::cnpg::KeySelector;
use crate::decode::INVALID_VALUE;
use crate::diagnostic::{Rule, Severity};
use crate::values::{EndpointCa, ExistingSecret, Folder, Provider, ProviderSettings, given, is_filled};

pub static PATH_WITHOUT_SLASH: Rule = Rule {
    id: "path-without-slash",
    severity: Severity::Error,
    summary: "A folder in a bucket does not start with `/`",
    explanation: "The Helm chart joins the bucket and the path with nothing between, so `acme` and `pg` name the \
        bucket `acmepg`. Which of the two was meant cannot be told, and a guess could move a running archive.",
    wrong: "backups:\n  objectStorage:\n    provider: google\n    providerSettings:\n      \
        google: {bucket: acme, path: pg, gkeEnvironment: true}\n",
    right: "backups:\n  objectStorage:\n    provider: google\n    providerSettings:\n      \
        google: {bucket: acme, path: /pg, gkeEnvironment: true}\n",
};

#[derive(Debug, Clone, Serialize)]
pub struct Store {
    #[serde(skip)]
    pub provider: Provider,
    pub destination_path: String,
    pub endpoint_url: Option<String>,
    pub endpoint_ca: Option<KeySelector>,
    #[serde(skip)]
    pub credentials: Credentials,
}

/// What the store of `backups` and that of `recovery` have in common, and where it stands in the values.
pub(super) struct Settings<'a> {
    pub at: &'static str,
    pub purpose: Purpose,
    pub providers: &'a ProviderSettings,
    pub endpoint_url: &'a str,
    pub endpoint_ca: &'a EndpointCa,
    pub destination_path: &'a str,
    pub secret_name: &'a str,
    pub create_secret: Option<bool>,
    pub existing: &'a ExistingSecret,
    pub existing_at: &'static str,
    /// Whether the existing Secret also serves a connection, so that inline credentials may stand beside it.
    pub is_existing_shared: bool,
}

impl Provider {
    /// Its key in `providerSettings`.
    pub fn key(self) -> &'static str {
        match self {
            Provider::S3 => "s3",
            Provider::Azure => "azure",
            Provider::Google => "google",
        }
    }
}

impl Settings<'_> {
    pub(super) fn path(&self, key: &str) -> String {
        [self.at, ".", key].concat()
    }

    pub(super) fn provider_path(&self, provider: Provider, key: &str) -> String {
        [self.at, ".providerSettings.", provider.key(), ".", key].concat()
    }

    /// Warns of the settings of each provider but the chosen one.
    pub(super) fn check_unchosen(&self, resolver: &mut Resolver<'_>, chosen: Option<Provider>) {
        let ProviderSettings { s3, azure, google } = self.providers;
        let filled =
            [(Provider::S3, is_filled(s3)), (Provider::Azure, is_filled(azure)), (Provider::Google, is_filled(google))];
        for (provider, _) in filled.into_iter().filter(|&(provider, filled)| filled && Some(provider) != chosen) {
            resolver.unused(&self.path(&format!("providerSettings.{}", provider.key())), &self.path("provider"));
        }
        if chosen.is_none() && !is_filled(self.providers) && !self.destination_path.is_empty() {
            resolver.unused(&self.path("destinationPath"), &self.path("provider"));
        }
    }

    pub(super) fn resolve(&self, resolver: &mut Resolver<'_>, provider: Provider) -> Store {
        self.check_unchosen(resolver, Some(provider));
        let destination_path = match given(self.destination_path) {
            Some(path) => path.to_owned(),
            None => self.default_destination(resolver, provider),
        };
        let endpoint_url = given(self.endpoint_url).map(str::to_owned).or_else(|| {
            (provider == Provider::S3).then(|| {
                let help = format!("name the bucket's region, or set `{}`", self.path("endpointURL"));
                let region = self.required(resolver, provider, "region", &self.providers.s3.region, &help);
                format!("https://s3.{region}.amazonaws.com")
            })
        });
        let endpoint_ca = self.endpoint_ca(resolver);
        Store {
            provider,
            destination_path,
            endpoint_url,
            endpoint_ca,
            credentials: credentials::resolve(self, resolver, provider),
        }
    }

    pub(super) fn required(
        &self,
        resolver: &mut Resolver<'_>,
        provider: Provider,
        key: &str,
        text: &str,
        help: &str,
    ) -> String {
        resolver.required(text, &self.provider_path(provider, key), &self.path("provider"), help)
    }

    fn default_destination(&self, resolver: &mut Resolver<'_>, provider: Provider) -> String {
        let ProviderSettings { s3, azure, google } = self.providers;
        let help = format!("set it, or give the whole URL in `{}`", self.path("destinationPath"));
        let mut required = |key, text| self.required(resolver, provider, key, text, &help);
        let (root, Folder(path)) = match provider {
            Provider::S3 => (format!("s3://{}", required("bucket", &s3.bucket)), &s3.path),
            Provider::Google => (format!("gs://{}", required("bucket", &google.bucket)), &google.path),
            Provider::Azure => {
                let (account, service) =
                    (required("storageAccount", &azure.storage_account), required("serviceName", &azure.service_name));
                let container = required("containerName", &azure.container_name);
                (format!("https://{account}.{service}.core.windows.net/{container}"), &azure.path)
            }
        };
        if !path.is_empty() && !path.starts_with('/') && !root.ends_with('/') {
            resolver
                .findings
                .report(&PATH_WITHOUT_SLASH, self.provider_path(provider, "path"), "the path must start with /")
                .help(format!("write /{path}; Helm rendered {root}{path}, so look there for earlier backups"));
        }
        root + path
    }

    fn endpoint_ca(&self, resolver: &mut Resolver<'_>) -> Option<KeySelector> {
        let EndpointCa { create, name, key, value } = self.endpoint_ca;
        let at = |key: &str| self.path(&format!("endpointCA.{key}"));
        if !create && !value.is_empty() {
            resolver.unused(&at("value"), &at("create"));
        }
        // The chart never made a source's CA Secret, so `create` beside the name of the backups' one means that one.
        let is_made_elsewhere = self.purpose != Purpose::Backup && value.is_empty() && !name.is_empty();
        if !create || is_made_elsewhere {
            let key = given(name)
                .map(|_| resolver.required(key, &at("key"), &at("name"), "name the key with the certificates"))?;
            return Some(selector(name, &key));
        }
        let name = given(name).map(str::to_owned).unwrap_or_else(|| match self.purpose {
            Purpose::Backup => resolver.names.of("ca-bundle"),
            purpose => resolver.names.of(&format!("{}-ca-bundle", purpose.as_str())),
        });
        let reference = selector(&name, given(key).unwrap_or("ca-bundle.crt"));
        resolver.required(value, &at("value"), &at("create"), "give the certificates as PEM");
        let pem = match value.contains("-----BEGIN") {
            true => value.clone().into_bytes(),
            false => BASE64_STANDARD.decode(value.split_whitespace().collect::<String>()).unwrap_or_else(|_| {
                resolver
                    .findings
                    .report(&INVALID_VALUE, at("value"), "the CA is neither PEM nor base64")
                    .help("give the certificates as PEM");
                Vec::new()
            }),
        };
        let data = vec![(reference.key.clone(), pem)];
        resolver.render_secret(Secret { name, data, purpose: self.purpose, named_by: self.path("endpointCA.name") });
        Some(reference)
    }
}
