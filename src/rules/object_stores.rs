//! The credentials and addresses of object stores, wherever they are written.

use super::common::{CONFLICTING_FIELDS, MALFORMED_VALUE};
use super::limits::EMPTY_FIELD;
use super::{Cluster, Family, Input};
use crate::cnpg::{AzureCredentials, BarmanObjectStore, GoogleCredentials, KeySelector, S3Credentials, filled};
use crate::diagnostic::{Findings, Place, Rule, Severity};

pub(super) const FAMILY: Family = Family { rules: &[&STORE_CREDENTIALS, &STORE_ADDRESS], check };

const STORE_CREDENTIALS: Rule = Rule {
    id: "store-credentials",
    severity: Severity::Error,
    summary: "An object store does not have exactly one way to sign in",
    explanation: "A store has the credentials of one provider, and one kind of them: keys, or the pod's own identity. \
                  The operator checks this only for a cluster's own in-tree store. Elsewhere the store is admitted: \
                  with too little, archiving or the restore fails. Too much is a warning, since one way wins.",
    wrong: "\
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
overrides:
  - kind: Cluster
    patch:
      spec:
        backup:
          barmanObjectStore: {googleCredentials: {gkeEnvironment: true}}
",
    right: "\
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
",
};

const STORE_ADDRESS: Rule = Rule {
    id: "store-address",
    severity: Severity::Error,
    summary: "An object store's address does not fit its provider",
    explanation: "The credentials choose the provider, and Barman then refuses an address of another form: \
                  `s3://BUCKET`, `gs://BUCKET`, or `https://ACCOUNT.blob.core.windows.net/CONTAINER`. An endpoint is \
                  a whole URL. The operator checks neither, so archiving fails and WAL piles up.",
    wrong: "\
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
    destinationPath: \"gs://acme/db\"
",
    right: "\
backups:
  objectStorage:
    provider: s3
    providerSettings:
      s3: {region: eu-west-1, bucket: acme, inheritFromIAMRole: true}
    destinationPath: \"s3://acme/db\"
",
};

/// The only store whose credentials the operator's webhook checks.
const OWN_STORE: &str = "backup.barmanObjectStore";

/// What is wrong with one provider's credentials.
enum Fault {
    Lacking(&'static str),
    /// The webhook refuses it, but Barman can sign in.
    Untidy(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Provider {
    S3,
    Azure,
    Google,
}

/// The stores that the operator itself reads or writes, each with its dotted path.
pub(super) fn in_tree_stores<'a>(cluster: &'a Cluster) -> impl Iterator<Item = (String, &'a BarmanObjectStore)> {
    let own = cluster.spec.in_tree_store().map(|store| (OWN_STORE.to_owned(), store));
    let external = cluster.spec.external_clusters.iter().enumerate().filter_map(|(index, external)| {
        external
            .barman_object_store
            .as_ref()
            .map(|store| (format!("externalClusters[{index}].barmanObjectStore"), store))
    });
    own.into_iter().chain(external)
}

fn check(input: &Input, findings: &mut Findings) {
    for cluster in &input.clusters {
        for (dotted, store) in in_tree_stores(cluster) {
            let place = cluster.at(&dotted);
            check_store(store, &place, dotted == OWN_STORE, findings);
            if store.data.as_ref().is_some_and(|data| !data.restore_additional_command_args.is_empty()) {
                findings
                    .report(
                        &CONFLICTING_FIELDS,
                        place.join("data.restoreAdditionalCommandArgs"),
                        "only the plugin's stores have this field",
                    )
                    .on_key()
                    .help("remove it, or use the Barman Cloud plugin");
            }
        }
    }
    for store in &input.stores {
        check_store(&store.spec.configuration, &store.at("configuration"), false, findings);
        if store.spec.configuration.server_name.is_some() {
            findings
                .report(
                    &CONFLICTING_FIELDS,
                    store.at("configuration.serverName"),
                    "an ObjectStore takes no `serverName`",
                )
                .on_key()
                .help("set it in the plugin's `parameters` in each Cluster, since a store can serve several");
        }
        let mut arguments =
            store.spec.instance_sidecar_configuration.iter().flat_map(|it| &it.additional_container_args);
        if let Some(index) = arguments.position(|argument| argument.starts_with("--log-level")) {
            let place = store.at("instanceSidecarConfiguration.additionalContainerArgs").index(index);
            findings.report(&MALFORMED_VALUE, place, "the plugin sets `--log-level` itself").help("use `logLevel`");
        }
    }
}

fn check_store(store: &BarmanObjectStore, place: &Place, is_validated: bool, findings: &mut Findings) {
    let (provider, field, fault) = match (&store.s3_credentials, &store.azure_credentials, &store.google_credentials) {
        (Some(s3), None, None) => (Provider::S3, "s3Credentials", s3_fault(s3)),
        (None, Some(azure), None) => (Provider::Azure, "azureCredentials", azure_fault(azure)),
        (None, None, Some(google)) => (Provider::Google, "googleCredentials", google_fault(google)),
        (s3, azure, google) => {
            let field = if google.is_some() {
                "googleCredentials"
            } else if s3.is_some() && azure.is_some() {
                "azureCredentials"
            } else {
                ""
            };
            findings
                .report(&STORE_CREDENTIALS, place.join(field), "a store needs the credentials of exactly one provider")
                .on_key()
                .help("set one of `s3Credentials`, `azureCredentials` and `googleCredentials`")
                .warning_if(!is_validated && !field.is_empty());
            return;
        }
    };
    let may_work = !is_validated && matches!(fault, Some(Fault::Untidy(_)));
    if let Some(Fault::Lacking(message) | Fault::Untidy(message)) = fault {
        findings.report(&STORE_CREDENTIALS, place.key(field), message).on_key().warning_if(may_work);
    }
    for (name, _) in secrets(store).filter(|(_, entry)| entry.name.is_empty() || entry.key.is_empty()) {
        findings
            .report(
                &EMPTY_FIELD,
                place.key(field).key(name),
                format!("`{name}` needs the `name` and `key` of a Secret"),
            )
            .warning_if(may_work);
    }
    check_address(store, provider, place, findings);
}

fn secrets(store: &BarmanObjectStore) -> impl Iterator<Item = (&'static str, &KeySelector)> {
    let s3 = store.s3_credentials.iter().flat_map(|it| {
        [
            ("accessKeyId", &it.access_key_id),
            ("secretAccessKey", &it.secret_access_key),
            ("sessionToken", &it.session_token),
            ("region", &it.region),
        ]
    });
    let azure = store.azure_credentials.iter().flat_map(|it| {
        [
            ("connectionString", &it.connection_string),
            ("storageAccount", &it.storage_account),
            ("storageKey", &it.storage_key),
            ("storageSasToken", &it.storage_sas_token),
        ]
    });
    let google = store.google_credentials.iter().map(|it| ("applicationCredentials", &it.application_credentials));
    s3.chain(azure).chain(google).filter_map(|(name, entry)| Some((name, entry.as_ref()?)))
}

fn s3_fault(s3: &S3Credentials) -> Option<Fault> {
    match (s3.inherit_from_iam_role == Some(true), s3.access_key_id.is_some(), s3.secret_access_key.is_some()) {
        (true, false, false) | (false, true, true) => None,
        (true, ..) => Some(Fault::Untidy("S3 takes either `inheritFromIAMRole` or keys, not both")),
        (false, ..) => {
            Some(Fault::Lacking("S3 needs both `accessKeyId` and `secretAccessKey`, or else `inheritFromIAMRole`"))
        }
    }
}

fn azure_fault(azure: &AzureCredentials) -> Option<Fault> {
    let secrets = usize::from(azure.storage_key.is_some()) + usize::from(azure.storage_sas_token.is_some());
    let identities = [azure.inherit_from_azure_ad, azure.use_default_azure_credentials];
    let ways = secrets + identities.iter().filter(|it| **it == Some(true)).count();
    let has_account = azure.storage_account.is_some();
    if azure.connection_string.is_some() {
        (ways > 0 || has_account)
            .then_some(Fault::Untidy("a `connectionString` stands alone, without an account, key, token or identity"))
    } else if ways != 1 {
        let message = "Azure needs exactly one of a connection string, a storage key, a SAS token and an identity";
        Some(if ways == 0 { Fault::Lacking(message) } else { Fault::Untidy(message) })
    } else {
        (secrets > 0 && !has_account).then_some(Fault::Untidy("a storage key or SAS token needs `storageAccount`"))
    }
}

fn google_fault(google: &GoogleCredentials) -> Option<Fault> {
    let message = "Google needs exactly one of `gkeEnvironment: true` and `applicationCredentials`";
    match (google.gke_environment == Some(true), google.application_credentials.is_some()) {
        (false, false) => Some(Fault::Lacking(message)),
        (true, true) => Some(Fault::Untidy(message)),
        _ => None,
    }
}

/// The scheme in lower case, the host, and the first segment of the path.
fn split_url(url: &str) -> Option<(String, &str, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    let mut parts = rest.split('/');
    Some((scheme.to_ascii_lowercase(), parts.next()?, parts.next().unwrap_or_default()))
}

/// A final `:` is what comes of writing a whole URL where only its host belongs.
fn is_host(text: &str) -> bool {
    !text.is_empty() && !text.ends_with(':') && !text.contains(char::is_whitespace)
}

fn check_address(store: &BarmanObjectStore, provider: Provider, place: &Place, findings: &mut Findings) {
    let fits = split_url(&store.destination_path).is_some_and(|(scheme, host, container)| {
        is_host(host)
            && match (provider, scheme.as_str()) {
                (Provider::S3, "s3") | (Provider::Google, "gs") => true,
                (Provider::Google, "https") => host == "console.cloud.google.com",
                (Provider::Azure, "https" | "http") => !container.is_empty(),
                _ => false,
            }
    });
    if !fits && !store.destination_path.is_empty() {
        let (name, form) = match provider {
            Provider::S3 => ("S3", "s3://BUCKET/PATH"),
            Provider::Azure => ("Azure", "https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH"),
            Provider::Google => ("Google Cloud Storage", "gs://BUCKET/PATH"),
        };
        findings
            .report(
                &STORE_ADDRESS,
                place.key("destinationPath"),
                format!("this is not an address in {name}, which the credentials are for"),
            )
            .help(format!("write it as `{form}`"));
    }
    let has_capitals = |(_, bucket, _): (_, &str, _)| bucket.contains(|it: char| it.is_ascii_uppercase());
    let is_bucket = fits && provider != Provider::Azure;
    if is_bucket && split_url(&store.destination_path).is_some_and(has_capitals) {
        // Amazon once allowed them, and some other stores do.
        findings
            .report(&STORE_ADDRESS, place.key("destinationPath"), "a bucket's name has no capitals")
            .help("name a bucket that exists")
            .severity(Severity::Warning);
    }
    let is_url =
        |url| split_url(url).is_some_and(|(scheme, host, _)| matches!(&*scheme, "http" | "https") && is_host(host));
    if provider == Provider::S3 && filled(&store.endpoint_url).is_some_and(|url| !is_url(url)) {
        findings
            .report(&STORE_ADDRESS, place.key("endpointURL"), "an endpoint is a whole URL")
            .help("write it as `https://HOST` or `https://HOST:PORT`");
    }
}
