//! The objects under check, each decoded once.

use foldhash::{HashMap, HashMapExt};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Context, Origin, defaulting};
use crate::cnpg::{
    self, BackupSpec, ClusterSpec, DatabaseRoleSpec, DatabaseSpec, ImageCatalogSpec, ObjectStoreSpec, PoolerSpec,
    PublicationSpec, ScheduledBackupSpec, SubscriptionSpec,
};
use crate::decode::{self, Reading};
use crate::diagnostic::{Findings, Place};
use crate::manifest::Object;
use crate::parallel;
use crate::yaml::{Entry, Node, Path};

/// A whole object, so that a key beside `spec` that belongs in it is found too.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "only `spec` is read, and the rest is there to be decoded")]
struct Envelope<Spec> {
    api_version: String,
    kind: String,
    metadata: Option<ObjectMeta>,
    spec: Box<Spec>,
    status: Option<serde_json::Value>,
}

/// An object with its typed spec.
pub(super) struct Resource<'a, Spec> {
    pub(super) position: usize,
    pub(super) object: &'a Object,
    pub(super) name: &'a str,
    pub(super) namespace: Option<&'a str>,
    pub(super) spec: Box<Spec>,
}

pub(super) type Cluster<'a> = Resource<'a, ClusterSpec>;

/// The objects of one kind that could be decoded.
pub(super) struct Resources<'a, Spec> {
    all: Vec<Resource<'a, Spec>>,
    by_name: HashMap<(Option<&'a str>, &'a str), usize>,
}

pub(super) struct Input<'a> {
    pub(super) context: &'a Context,
    pub(super) objects: &'a [Object],
    pub(super) clusters: Resources<'a, ClusterSpec>,
    pub(super) poolers: Resources<'a, PoolerSpec>,
    pub(super) schedules: Resources<'a, ScheduledBackupSpec>,
    pub(super) backups: Resources<'a, BackupSpec>,
    pub(super) databases: Resources<'a, DatabaseSpec>,
    pub(super) roles: Resources<'a, DatabaseRoleSpec>,
    pub(super) publications: Resources<'a, PublicationSpec>,
    pub(super) subscriptions: Resources<'a, SubscriptionSpec>,
    pub(super) catalogs: Resources<'a, ImageCatalogSpec>,
    pub(super) cluster_catalogs: Resources<'a, ImageCatalogSpec>,
    pub(super) stores: Resources<'a, ObjectStoreSpec>,
}

impl<'a> Input<'a> {
    pub(super) fn decode(objects: &'a [Object], context: &'a Context, findings: &mut Findings) -> Self {
        let mut decoder = Decoder { by_kind: HashMap::default(), origin: context.origin, findings };
        for (position, object) in objects.iter().enumerate() {
            decoder.by_kind.entry((object.group(), object.kind())).or_default().push((position, object));
        }
        Input {
            context,
            objects,
            clusters: decoder.all(cnpg::GROUP, "Cluster"),
            poolers: decoder.all(cnpg::GROUP, "Pooler"),
            schedules: decoder.all(cnpg::GROUP, "ScheduledBackup"),
            backups: decoder.all(cnpg::GROUP, "Backup"),
            databases: decoder.all(cnpg::GROUP, "Database"),
            roles: decoder.all(cnpg::GROUP, "DatabaseRole"),
            publications: decoder.all(cnpg::GROUP, "Publication"),
            subscriptions: decoder.all(cnpg::GROUP, "Subscription"),
            catalogs: decoder.all(cnpg::GROUP, "ImageCatalog"),
            cluster_catalogs: decoder.all(cnpg::GROUP, "ClusterImageCatalog"),
            stores: decoder.all(cnpg::BARMAN_GROUP, "ObjectStore"),
        }
    }

    /// With their positions. Among hand-written manifests, only CloudNativePG's kinds count.
    pub(super) fn own_objects(&self) -> impl Iterator<Item = (usize, &'a Object)> {
        let is_own =
            |object: &Object| self.is_generated() || matches!(object.group(), cnpg::GROUP | cnpg::BARMAN_GROUP);
        self.objects.iter().enumerate().filter(move |(_, object)| is_own(object))
    }

    pub(super) fn is_generated(&self) -> bool {
        self.context.origin == Origin::Generated
    }
}

struct Decoder<'a, 'f> {
    /// The objects of each group and kind, with their positions.
    by_kind: HashMap<(&'a str, &'a str), Vec<(usize, &'a Object)>>,
    origin: Origin,
    findings: &'f mut Findings,
}

impl<'a> Decoder<'a, '_> {
    fn all<Spec>(&mut self, group: &'a str, kind: &'a str) -> Resources<'a, Spec>
    where
        Spec: DeserializeOwned + JsonSchema + Send + 'static,
    {
        // What pgkube renders also has to pass a dry run against the bare CRDs.
        let is_defaulted = kind == "Cluster" && self.origin == Origin::HandWritten;
        let decode = |(position, object): (usize, &'a Object)| {
            let admitted = is_defaulted.then(|| defaulting::as_admitted(&object.body));
            let mut findings = Findings::default();
            let spec = spec_of(position, admitted.as_ref().unwrap_or(&object.body), &mut findings);
            let (name, namespace) = (object.name(), object.namespace());
            (spec.map(|spec| Resource { position, object, name, namespace, spec }), findings)
        };
        let objects = self.by_kind.remove(&(group, kind)).unwrap_or_default();
        let mut resources = Resources { all: Vec::new(), by_name: HashMap::with_capacity(objects.len()) };
        for (resource, findings) in parallel::map_for(objects.len(), objects, decode) {
            self.findings.0.extend(findings.0);
            let Some(resource) = resource else { continue };
            resources.by_name.entry((resource.namespace, resource.name)).or_insert(resources.all.len());
            resources.all.push(resource);
        }
        resources
    }
}

fn spec_of<Spec>(position: usize, body: &Node, findings: &mut Findings) -> Option<Box<Spec>>
where
    Spec: DeserializeOwned + JsonSchema + 'static,
{
    let root = Place::Object(position, Path::default());
    match body.get("spec").filter(|_| has_own_envelope(body)) {
        Some(spec) => decode::checked(spec, Reading::Manifest, &root.key("spec"), findings),
        None => decode::checked(body, Reading::Manifest, &root, findings).map(|Envelope { spec, .. }| spec),
    }
}

/// Whether pgkube made all that is beside `spec`, so that its types need no check.
fn has_own_envelope(body: &Node) -> bool {
    let is_own = |entry: &Entry| !entry.key_span.is_written() && !entry.node.holds_written();
    body.entries().iter().all(|entry| entry.key == "spec" || is_own(entry))
}

impl<'a, Spec> Resources<'a, Spec> {
    pub(super) fn iter(&self) -> std::slice::Iter<'_, Resource<'a, Spec>> {
        self.all.iter()
    }

    /// The object that `from` refers to by `name`, if it is in the input.
    pub(super) fn referred_to<From>(&self, from: &Resource<From>, name: &str) -> Option<&Resource<'a, Spec>> {
        self.by_name.get(&(from.namespace, name)).copied().map(|index| &self.all[index])
    }
}

impl<'a, 'b, Spec> IntoIterator for &'b Resources<'a, Spec> {
    type Item = &'b Resource<'a, Spec>;
    type IntoIter = std::slice::Iter<'b, Resource<'a, Spec>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<Spec> Resource<'_, Spec> {
    /// A dotted path below `spec`, such as `managed.roles[2].name`.
    pub(super) fn at(&self, dotted: impl AsRef<str>) -> Place {
        Place::Object(self.position, Path::from("spec").join(dotted.as_ref()))
    }

    /// The node at dotted keys below `spec`, for where it matters that a field is written at all.
    pub(super) fn written(&self, dotted: &str) -> Option<&Node> {
        self.object.body.get("spec")?.dig(dotted).filter(|node| !node.is_null())
    }

    pub(super) fn at_name(&self) -> Place {
        Place::Object(self.position, "metadata.name".into())
    }

    pub(super) fn at_annotation(&self, key: &str) -> Place {
        Place::Object(self.position, Path::from("metadata.annotations").key(key))
    }
}

impl Cluster<'_> {
    pub(super) fn at_parameter(&self, name: &str) -> Place {
        self.at("postgresql.parameters").key(name)
    }

    /// The field that sets the major version.
    pub(super) fn at_major(&self) -> Place {
        self.at(if self.spec.image_catalog_ref.is_some() { "imageCatalogRef.major" } else { "imageName" })
    }

    pub(super) fn is_replica(&self) -> bool {
        self.spec.is_replica(self.name)
    }
}
