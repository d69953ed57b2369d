//! How a cluster logs in to an object store.

use serde::Serialize;

use super::resolver::{Resolver, Secret, selector};
use super::store::Settings;
use crate::cnpg::{AzureCredentials, GoogleCredentials, KeySelector, S3Credentials};
use crate::decode::INVALID_VALUE;
use crate::diagnostic::{Rule, Severity};
use crate::values::{Provider, SETTING_MISSING, azure_key, given};

pub(super) static CREDENTIALS_CONFLICT: Rule = Rule {
    id: "credentials-conflict",
    severity: Severity::Error,
    summary: "Credentials are given both inline and in an existing Secret",
    explanation: "Only one of the two can be meant, and the other would be silently out of use.",
    wrong: "backups:\n  existingSecret: {name: bucket}\n  objectStorage:\n    provider: s3\n    \
        providerSettings:\n      s3: {region: eu-west-1, bucket: acme, accessKey: ID, secretKey: KEY}\n",
    right: "backups:\n  existingSecret: {name: bucket}\n  objectStorage:\n    provider: s3\n    \
        providerSettings:\n      s3: {region: eu-west-1, bucket: acme}\n",
};

/// Serialises to the one field of a store that holds them.
#[derive(Debug, Clone, Serialize)]
pub enum Credentials {
    #[serde(rename = "s3Credentials")]
    S3(S3Credentials),
    #[serde(rename = "azureCredentials")]
    Azure(AzureCredentials),
    #[serde(rename = "googleCredentials")]
    Google(GoogleCredentials),
}

/// One credential: its key in the provider's settings, the value there, and its key in the user's own Secret.
struct Part<'a> {
    setting: &'static str,
    inline: &'a str,
    existing_key: &'a str,
    default_key: &'static str,
}

/// The Secret that holds one store's credentials.
struct Holder<'a> {
    settings: &'a Settings<'a>,
    provider: Provider,
    name: String,
    is_rendered: bool,
}

pub(super) fn resolve(settings: &Settings<'_>, resolver: &mut Resolver<'_>, provider: Provider) -> Credentials {
    match provider {
        Provider::S3 => Credentials::S3(s3(settings, resolver)),
        Provider::Azure => Credentials::Azure(azure(settings, resolver)),
        Provider::Google => Credentials::Google(google(settings, resolver)),
    }
}

fn s3(settings: &Settings<'_>, resolver: &mut Resolver<'_>) -> S3Credentials {
    let (s3, keys) = (&settings.providers.s3, &settings.existing.keys);
    let parts = [
        Part::new("accessKey", &s3.access_key, &keys.access_key, "ACCESS_KEY_ID"),
        Part::new("secretKey", &s3.secret_key, &keys.secret_key, "ACCESS_SECRET_KEY"),
        Part::new("sessionToken", &s3.session_token, &keys.session_token, "ACCESS_SESSION_TOKEN"),
    ];
    let holder = Holder::new(settings, resolver, Provider::S3, &parts);
    let region = given(&keys.region).filter(|_| !holder.is_rendered).map(|key| selector(&holder.name, key));
    if s3.inherit_from_iam_role {
        holder.pass_over(resolver, &parts, "inheritFromIAMRole");
        return S3Credentials { inherit_from_iam_role: Some(true), region, ..S3Credentials::default() };
    }
    let [access_key, secret_key, token] = &parts;
    holder.require(
        resolver,
        [access_key, secret_key].into_iter().find(|part| part.inline.is_empty()),
        "inheritFromIAMRole",
    );
    holder.render(resolver, parts.iter().filter(|part| !part.inline.is_empty()));
    S3Credentials {
        access_key_id: holder.select(access_key),
        secret_access_key: holder.select(secret_key),
        session_token: holder.select(token).filter(|_| holder.has(token)),
        region,
        inherit_from_iam_role: None,
    }
}

fn azure(settings: &Settings<'_>, resolver: &mut Resolver<'_>) -> AzureCredentials {
    let (azure, keys) = (&settings.providers.azure, &settings.existing.keys);
    let part = |setting, inline, existing_key| Part::new(setting, inline, existing_key, azure_key(setting));
    let account = part("storageAccount", &azure.storage_account, &keys.storage_account);
    let parts = [
        part("connectionString", &azure.connection_string, &keys.connection_string),
        part("storageKey", &azure.storage_key, &keys.storage_key),
        part("storageSasToken", &azure.storage_sas_token, &keys.storage_sas_token),
    ];
    let holder = Holder::new(settings, resolver, Provider::Azure, &parts);
    let mut credentials = AzureCredentials::default();
    if azure.inherit_from_azure_ad {
        holder.pass_over(resolver, &parts, "inheritFromAzureAD");
        return AzureCredentials { inherit_from_azure_ad: Some(true), ..credentials };
    }
    if azure.use_default_azure_credentials {
        holder.pass_over(resolver, &parts, "useDefaultAzureCredentials");
        return AzureCredentials { use_default_azure_credentials: Some(true), ..credentials };
    }
    let [connection_string, key, token] = &parts;
    holder.render(resolver, [connection_string, &account, key, token]);
    let mut inline = parts.iter().filter(|part| holder.is_rendered && !part.inline.is_empty());
    if let (Some(used), Some(unused)) = (inline.next(), inline.next()) {
        resolver.unused(&holder.path(unused.setting), &holder.path(used.setting)).help("remove one of the two");
    }
    if holder.has(connection_string) {
        return AzureCredentials { connection_string: holder.select(connection_string), ..credentials };
    }
    credentials.storage_account = holder.select(&account);
    if !holder.has(key) && !holder.has(token) && !holder.is_rendered {
        resolver
            .missing(&format!("{}.keys", settings.existing_at), &settings.path("provider"))
            .help("say what the Secret holds: set `connectionString`, `storageKey` or `storageSasToken` to its key");
    } else if !holder.has(key) && !holder.has(token) {
        holder.require(resolver, Some(key), "inheritFromAzureAD");
    } else if !settings.destination_path.is_empty() {
        holder.require(resolver, Some(&account).filter(|account| account.inline.is_empty()), "inheritFromAzureAD");
    }
    match holder.has(key) {
        true => AzureCredentials { storage_key: holder.select(key), ..credentials },
        false => AzureCredentials { storage_sas_token: holder.select(token), ..credentials },
    }
}

fn google(settings: &Settings<'_>, resolver: &mut Resolver<'_>) -> GoogleCredentials {
    let (google, keys) = (&settings.providers.google, &settings.existing.keys);
    let inline = &google.application_credentials;
    let parts = [Part::new("applicationCredentials", inline, &keys.application_credentials, "APPLICATION_CREDENTIALS")];
    let holder = Holder::new(settings, resolver, Provider::Google, &parts);
    if google.gke_environment {
        holder.pass_over(resolver, &parts, "gkeEnvironment");
        return GoogleCredentials { gke_environment: Some(true), application_credentials: None };
    }
    holder.require(resolver, parts.iter().find(|part| part.inline.is_empty()), "gkeEnvironment");
    if holder.is_rendered && !inline.is_empty() && !inline.trim_start().starts_with('{') {
        resolver
            .findings
            .report(&INVALID_VALUE, holder.path(parts[0].setting), "Google's credentials are a JSON object")
            .help("give the text of the key file, not its path and not base64")
            .severity(Severity::Warning);
    }
    holder.render(resolver, &parts);
    GoogleCredentials { gke_environment: Some(false), application_credentials: holder.select(&parts[0]) }
}

impl<'a> Part<'a> {
    fn new(setting: &'static str, inline: &'a str, existing_key: &'a str, default_key: &'static str) -> Self {
        Self { setting, inline, existing_key, default_key }
    }
}

impl<'a> Holder<'a> {
    fn new(settings: &'a Settings<'a>, resolver: &mut Resolver<'_>, provider: Provider, parts: &[Part<'_>]) -> Self {
        let inline = parts.iter().find(|part| !part.inline.is_empty());
        let existing = given(&settings.existing.name).filter(|_| inline.is_none() || !settings.is_existing_shared);
        let is_rendered = existing.is_none() && settings.create_secret != Some(false);
        if let Some(part) = inline.filter(|_| !is_rendered) {
            let other = existing.map_or(settings.path("createSecret"), |_| format!("{}.name", settings.existing_at));
            report_conflict(resolver, &settings.provider_path(provider, part.setting), &other);
        }
        let name = match existing.or(given(settings.secret_name)) {
            Some(name) => name.to_owned(),
            None => resolver.names.of(&format!("{}-{}-creds", settings.purpose.as_str(), provider.key())),
        };
        Self { settings, provider, name, is_rendered }
    }

    fn path(&self, setting: &str) -> String {
        self.settings.provider_path(self.provider, setting)
    }

    fn has(&self, part: &Part<'_>) -> bool {
        !(if self.is_rendered { part.inline } else { part.existing_key }).is_empty()
    }

    fn select(&self, part: &Part<'_>) -> Option<KeySelector> {
        let own_key = given(part.existing_key).filter(|_| !self.is_rendered);
        Some(selector(&self.name, own_key.unwrap_or(part.default_key)))
    }

    fn require(&self, resolver: &mut Resolver<'_>, missing: Option<&Part<'_>>, identity: &str) {
        let Some(part) = missing.filter(|_| self.is_rendered) else { return };
        let [path, identity] = [part.setting, identity].map(|key| self.path(key));
        resolver
            .findings
            .report(&SETTING_MISSING, path.as_str(), format!("the store has no credentials: `{path}` is not set"))
            .related(self.settings.path("provider"), "needs them")
            .help(format!(
                "set it, or use your own Secret through `{}`, or set `{identity}`",
                self.settings.existing_at
            ));
    }

    /// With an identity, keys have no effect.
    fn pass_over(&self, resolver: &mut Resolver<'_>, parts: &[Part<'_>], identity: &str) {
        if let Some(part) = parts.iter().find(|part| !part.inline.is_empty()) {
            let [path, identity] = [part.setting, identity].map(|key| self.path(key));
            resolver.unused(&path, &identity).help("remove it, or turn the identity off");
        }
    }

    fn render<'p>(&self, resolver: &mut Resolver<'_>, parts: impl IntoIterator<Item = &'p Part<'p>>) {
        if self.is_rendered {
            let data = parts.into_iter().map(|part| (part.default_key.to_owned(), part.inline.into())).collect();
            let (purpose, named_by) = (self.settings.purpose, self.settings.path("secretName"));
            resolver.render_secret(Secret { name: self.name.clone(), data, purpose, named_by });
        }
    }
}

pub(super) fn report_conflict(resolver: &mut Resolver<'_>, inline: &str, existing: &str) {
    resolver
        .findings
        .report(
            &CREDENTIALS_CONFLICT,
            inline,
            "this credential is given inline, and also comes from an existing Secret",
        )
        .related(existing, "chooses an existing Secret")
        .help("remove one of the two");
}
