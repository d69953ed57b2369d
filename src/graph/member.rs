//! What the picture needs of one release.

use super::mermaid::Shape;
use crate::across::is_service_of;
use crate::cnpg::ServiceType;
use crate::release::{Bootstrap, Release, Replica, Store};

#[derive(Debug)]
pub struct Member {
    name: String,
    namespace: Option<String>,
    context: Option<String>,
    pub(super) caption: Vec<String>,
    pub(super) links: Vec<(Flow, End)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Flow {
    Pools,
    BacksUp,
    Restores,
    Imports,
    Replicates,
    /// The primary of two sites follows the other once they change roles.
    WouldReplicate,
    Subscribes,
}

#[derive(Debug)]
pub(super) enum End {
    /// Something that only this release has.
    Own(Shape, Vec<String>),
    Folder {
        bucket: String,
        path: String,
    },
    Host(String),
}

impl Member {
    pub fn new(release: &Release, context: Option<&str>) -> Self {
        let (name, namespace) = (release.names.full.clone(), release.names.namespace.clone());
        let instances = release.tree.dig_str("cluster.instances").unwrap_or("1");
        let site = context.map_or(String::new(), |context| format!(" in {context}"));
        let caption = vec![
            namespace.as_ref().map_or_else(|| name.clone(), |namespace| format!("{namespace}/{name}")),
            format!("PostgreSQL {}", release.major),
            format!("{instances} instance{}{site}", if instances == "1" { "" } else { "s" }),
        ];
        let links = poolers(release).chain(backups(release)).chain(sources(release)).chain(subscriptions(release));
        Self { name, namespace, context: context.map(str::to_owned), caption, links: links.collect() }
    }

    /// Whether `host` is a Service of this cluster, as a pod of `asker` looks it up.
    pub(super) fn answers_to(&self, host: &str, asker: &Member) -> bool {
        self.context == asker.context
            && is_service_of((self.namespace.as_deref(), &self.name), host, asker.namespace.as_deref())
    }
}

fn poolers(release: &Release) -> impl Iterator<Item = (Flow, End)> {
    release.values.poolers.iter().map(|pooler| {
        let reaches = match pooler.r#type {
            None | Some(ServiceType::Rw) => "to the primary",
            Some(ServiceType::Ro) => "to the standbys",
            Some(ServiceType::R) => "to any instance",
        };
        (Flow::Pools, End::Own(Shape::Pooler, vec![format!("pooler {}", pooler.name), reaches.into()]))
    })
}

fn backups(release: &Release) -> impl Iterator<Item = (Flow, End)> {
    let archive = (release.backups.archive.as_ref())
        .map(|archive| folder(&archive.store, archive.server_name.as_ref().unwrap_or(&release.names.full)));
    let snapshots = release.backups.has_snapshots.then(|| stored("volume snapshots".into()));
    archive.into_iter().chain(snapshots).map(|end| (Flow::BacksUp, end))
}

fn sources(release: &Release) -> impl Iterator<Item = (Flow, End)> {
    let flow = match (&release.replica, &release.bootstrap) {
        (Some(Replica::Distributed { is_primary: true, .. }), _) => Flow::WouldReplicate,
        (Some(_), _) => Flow::Replicates,
        (None, Bootstrap::Import(_)) => Flow::Imports,
        (None, _) => Flow::Restores,
    };
    let source = release.source.as_ref();
    let archive = source.and_then(|source| source.store.as_ref()).map(|from| folder(&from.store, &from.server_name));
    let server = source.and_then(|source| source.connection.as_ref()).map(|server| End::Host(server.host.clone()));
    let copy = match &release.bootstrap {
        Bootstrap::Restore(restore) => restore.from.own_copy().map(stored),
        Bootstrap::InitDb | Bootstrap::Import(_) => None,
    };
    archive.into_iter().chain(server).map(move |end| (flow, end)).chain(copy.map(|end| (Flow::Restores, end)))
}

fn subscriptions(release: &Release) -> impl Iterator<Item = (Flow, End)> {
    let items = |path| release.tree.dig(path).map_or(&[][..], |list| list.items());
    items("subscriptions").iter().filter_map(move |subscription| {
        let name = subscription.dig_str("externalClusterName");
        let server = items("cluster.externalClusters").iter().find(|server| server.dig_str("name") == name)?;
        Some((Flow::Subscribes, End::Host(server.dig_str("connectionParameters.host")?.to_owned())))
    })
}

fn stored(caption: String) -> End {
    End::Own(Shape::Store, vec![caption])
}

fn folder(store: &Store, server_name: &str) -> End {
    let (bucket, path) = host_and_path(&store.destination_path);
    let mut bucket = format!("{} {bucket}", store.provider.key());
    // AWS has one space of bucket names, whichever of its endpoints is asked.
    let endpoint = store.endpoint_url.as_deref().map(|url| host_and_path(url).0);
    bucket.extend(endpoint.filter(|host| !host.ends_with(".amazonaws.com")).map(|host| format!(" at {host}")));
    let steps = path.split('/').chain([server_name]).filter(|step| !step.is_empty());
    End::Folder { bucket, path: steps.flat_map(|step| ["/", step]).collect() }
}

/// Leaves out a login and a query, either of which may be a credential.
fn host_and_path(url: &str) -> (&str, &str) {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let rest = rest.split('?').next().and_then(|rest| rest.rsplit('@').next()).unwrap_or_default();
    rest.split_once('/').unwrap_or((rest, ""))
}
