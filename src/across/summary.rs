//! The little that is kept of a release to compare it with others.

use crate::input::Placeholder;
use crate::input::fleet::Planned;
use crate::manifest::Object;
use crate::release::{Bootstrap, Release, Replica, Store};
use crate::values::given;
use crate::yaml::Path;

#[derive(Debug)]
pub struct Summary {
    pub(super) site: Option<String>,
    pub(super) cluster: String,
    pub(super) namespace: Option<String>,
    /// `None` where two releases with the same one need not meet.
    pub(super) label: Option<String>,
    pub(super) objects: Vec<ObjectName>,
    /// With the setting that decides it.
    pub(super) major: Option<(u32, &'static str)>,
    pub(super) writes: Option<Folder>,
    pub(super) reads: Option<Folder>,
    /// The server that it copies or follows.
    pub(super) host: Option<String>,
    pub(super) role: Role,
    pub(super) allowed: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct ObjectName {
    pub group: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
}

#[derive(Debug)]
pub(super) struct Folder {
    pub address: Address,
    pub server: String,
    /// The setting to point at.
    pub at: Path,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    /// Empty for a cloud with one space of bucket names.
    endpoint: String,
    pub path: String,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It starts empty or from a dump.
    Own,
    Restore,
    Replica,
    Site {
        peer: String,
        is_primary: bool,
    },
}

const BACKUPS: &str = "backups.objectStorage";
const SOURCE: &str = "recovery.methodSettings.objectStorage.clusterName";

impl Summary {
    pub fn of(planned: &Planned, release: &Release, objects: &[Object]) -> Summary {
        let values = &release.values;
        let site = planned.site().map(str::to_owned);
        let is_placed = planned.identity.namespace.is_some() || !values.namespace_override.is_empty();
        let namespace = release.names.namespace.clone().filter(|_| is_placed);
        // A pipeline gives one namespace to all of a release file, but each carrier may get its own.
        let is_comparable = (is_placed || planned.is_listed) && !planned.is_unnamed;
        let name = |object: &Object| ObjectName {
            group: object.group().into(),
            kind: object.kind().into(),
            namespace: object.namespace().filter(|_| is_placed).map(Into::into),
            name: object.name().into(),
        };
        let folder = |store: &Store, server: &str, at: Path| {
            let address = Address::of(store, server, site.as_deref(), namespace.as_deref());
            let is_known = !Placeholder::any_in(&address.path) && !Placeholder::any_in(&address.endpoint);
            is_known.then(|| Folder { address, server: server.into(), at })
        };
        let has_real_name = !planned.is_unnamed || !values.fullname_override.is_empty();
        let writes = release.backups.archive.as_ref().and_then(|archive| {
            let key = match (&archive.server_name, given(&values.backups.object_storage.destination_path)) {
                (Some(_), _) => "serverName".into(),
                (None, Some(_)) => "destinationPath".into(),
                (None, None) => format!("providerSettings.{}.path", archive.store.provider.key()),
            };
            let server = archive.server_name.as_deref().or(has_real_name.then_some(&release.names.full))?;
            folder(&archive.store, server, Path::from(BACKUPS).join(&key))
        });
        let source = release.source.as_ref();
        let reads =
            source.and_then(|it| it.store.as_ref()).and_then(|it| folder(&it.store, &it.server_name, SOURCE.into()));
        let major_at = if values.cluster.image_name.is_empty() { "version.postgresql" } else { "cluster.imageName" };
        let is_major_known = !release.tree.dig_str(major_at).is_some_and(Placeholder::any_in);
        Summary {
            cluster: release.names.full.clone(),
            label: planned.is_listed.then(|| release.names.label.clone()),
            objects: objects
                .iter()
                .filter(|object| is_comparable && !Placeholder::any_in(object.name()))
                .map(name)
                .collect(),
            major: is_major_known.then_some((release.major, major_at)),
            host: source.and_then(|source| Some(source.connection.as_ref()?.host.clone())),
            role: match (&release.replica, &release.bootstrap, source) {
                (Some(Replica::Distributed { is_primary, .. }), _, Some(peer)) => {
                    Role::Site { peer: peer.name.clone(), is_primary: *is_primary }
                }
                (Some(_), ..) => Role::Replica,
                (None, Bootstrap::Restore(_), _) => Role::Restore,
                _ => Role::Own,
            },
            allowed: values.checks.allow.clone(),
            writes,
            reads,
            site,
            namespace,
        }
    }

    /// Whether it is restored from a folder, or follows one.
    pub fn reads_a_folder(&self) -> bool {
        self.reads.is_some()
    }

    /// Whether the host that this release connects to is a Service of `other`.
    pub(super) fn connects_to(&self, other: &Summary) -> bool {
        let (cluster, asked_in) = ((other.namespace.as_deref(), other.cluster.as_str()), self.namespace.as_deref());
        self.site == other.site && self.host.as_deref().is_some_and(|host| is_service_of(cluster, host, asked_in))
    }
}

/// Whether `host`, looked up by a pod in the namespace `asked_in`, is a Service of a cluster.
pub fn is_service_of((namespace, cluster): (Option<&str>, &str), host: &str, asked_in: Option<&str>) -> bool {
    let mut labels = host.split('.');
    let suffix = labels.next().and_then(|service| service.strip_prefix(cluster));
    matches!(suffix, Some("-rw" | "-ro" | "-r"))
        && labels.next().or(asked_in) == namespace
        && labels.next().is_none_or(|zone| zone == "svc")
}

impl Address {
    fn of(store: &Store, server: &str, site: Option<&str>, namespace: Option<&str>) -> Self {
        let url = store.endpoint_url.as_deref().unwrap_or_default().trim_end_matches('/').to_ascii_lowercase();
        let authority = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
        let host = authority.split([':', '/']).next().unwrap_or_default();
        // The name of a Service means another server in each Kubernetes cluster, and a short one in each namespace.
        let endpoint = match host.split('.').collect::<Vec<_>>()[..] {
            [""] | [.., "amazonaws", "com"] => String::new(),
            [service] => format!("{service}.{} in {site:?}", namespace.unwrap_or_default()),
            [service, namespace, "svc", ..] => format!("{service}.{namespace} in {site:?}"),
            _ => authority.to_owned(),
        };
        Self { endpoint, path: format!("{}/{server}", store.destination_path.trim_end_matches('/')) }
    }
}
