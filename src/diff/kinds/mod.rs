//! What a change to each Kind does. To teach pgkube a Kind, implement [`Behaviour`] and add a line to [`of`].

mod cluster;
mod database;
mod image_catalog;
mod object_store;
pub(super) mod patroni;
mod plain;
mod pooler;
mod scheduled_backup;
mod settings;
mod volume;
mod workload;

pub use cluster::ClusterView;
use serde_json::Value;

use super::fields::Field;
use super::impact::{Effect, Impact};
use super::json::Dig;
use super::normalize::tidy;
use super::references::Need;
use super::resource::{Resource, group};
use super::scene::Scene;

/// Both versions of one object, normalized.
pub(super) struct Update<'a> {
    pub(super) old: &'a Resource,
    pub(super) new: &'a Resource,
    pub(super) scene: &'a Scene,
}

impl Update<'_> {
    /// The old and the new value at a dotted path.
    fn both(&self, path: &str) -> (&Value, &Value) {
        (self.old.body.at(path), self.new.body.at(path))
    }

    /// Whether a field that the CRD declares immutable changes. Such a rule lets the field come and go.
    fn replaces(&self, path: &str) -> bool {
        let (old, new) = self.both(path);
        !old.is_null() && !new.is_null() && old != new
    }
}

pub(super) trait Behaviour {
    /// Writes the defaults in, so that leaving one out and spelling it out compare equal.
    fn add_defaults(&self, _body: &mut Value) {}

    /// Brings the object to the one spelling in which it is compared.
    fn normalize(&self, resource: &mut Resource) {
        tidy(&mut resource.body, "");
        self.add_defaults(&mut resource.body);
    }

    /// The effect of one changed field, or `None` if it is not known.
    fn updated(&self, update: &Update, field: &Field) -> Option<Effect>;

    /// What to assume of a field that [`Self::updated`] does not know.
    fn unclassified(&self, _update: &Update) -> Effect {
        Impact::Restart.because("pgkube does not know what this field does, and assumes that it interrupts clients")
    }

    fn created(&self, _new: &Resource, _scene: &Scene) -> Effect {
        Impact::Online.because("a new object")
    }

    fn removed(&self, old: &Resource, scene: &Scene) -> Effect;

    /// Whether deleting it can delete a database's files. Such an object is never pruned.
    fn holds_data(&self) -> bool {
        false
    }
}

pub(super) fn of(resource: &Resource) -> &'static dyn Behaviour {
    match resource.id.group_kind() {
        (group::CNPG, "Cluster") => &cluster::Cluster,
        (group::CNPG, "Pooler") => &pooler::Pooler,
        (group::CNPG, "ScheduledBackup") => &scheduled_backup::ScheduledBackup,
        (group::CNPG, "Database") => &database::Database,
        (group::CNPG, "DatabaseRole") => &database::Role,
        (group::CNPG, "Backup") => &volume::Backup,
        (group::CNPG, "Publication") => &database::PUBLICATION,
        (group::CNPG, "Subscription") => &database::SUBSCRIPTION,
        (group::CNPG, "ImageCatalog" | "ClusterImageCatalog") => &image_catalog::ImageCatalog,
        (group::BARMAN, "ObjectStore") => &object_store::ObjectStore,
        (group::APPS, "StatefulSet") if workload::is_console(resource) => &workload::Console,
        (group::APPS, "StatefulSet") if patroni::is_instances(resource) => &patroni::Instances,
        (group::APPS, "StatefulSet") => &workload::StatefulSet,
        (group::APPS, "Deployment") => &workload::Deployment,
        (group::CORE, "ConfigMap") if patroni::is_state(resource) => &patroni::State,
        (group::CORE, "ConfigMap") if patroni::is_agent_files(resource) => &patroni::AgentFiles,
        (group::CORE, "Secret" | "ConfigMap") => &plain::Data,
        (group::CORE, "Service") => &plain::Service,
        (group::CORE, "PersistentVolumeClaim") => &volume::Claim,
        (group::CORE, "PersistentVolume" | "Namespace")
        | (group::SNAPSHOT, "VolumeSnapshot" | "VolumeSnapshotContent")
        | ("apiextensions.k8s.io", "CustomResourceDefinition") => &volume::Container,
        (group::CORE, "ServiceAccount") | (group::RBAC, _) => &plain::Access,
        (group::MONITORING, _) => &plain::Monitoring,
        (group::POLICY, "PodDisruptionBudget") => &plain::DisruptionBudget,
        (group::NETWORKING, "NetworkPolicy") => &plain::NetworkPolicy,
        _ => &plain::Unknown,
    }
}

/// Whether deleting the object can delete a database's files.
pub fn holds_data(resource: &Resource) -> bool {
    of(resource).holds_data()
}

/// Whether the object runs PostgreSQL, under either target.
pub fn is_database(resource: &Resource) -> bool {
    resource.id.is_cluster() || (resource.id.kind == "StatefulSet" && holds_data(resource))
}

const DORMANT: &str = "it is only read to bootstrap a cluster, and this cluster exists";

pub(super) fn updated(update: &Update, field: &Field) -> Effect {
    let kind = of(update.new);
    let known = kind.updated(update, field).or_else(|| match field.path {
        ["metadata", "labels" | "annotations", ..] => Some(Impact::Online.because("only metadata changes")),
        _ => None,
    });
    match known.unwrap_or_else(|| kind.unclassified(update)) {
        effect if effect.impact < Impact::Refused && is_dormant(update.new, update.scene) => {
            Impact::Ignored.because(DORMANT)
        }
        effect => effect,
    }
}

pub(super) fn created(new: &Resource, scene: &Scene) -> Effect {
    if is_dormant(new, scene) { Impact::Ignored.because(DORMANT) } else { of(new).created(new, scene) }
}

pub(super) fn removed(old: &Resource, scene: &Scene) -> Effect {
    let own = of(old).removed(old, scene);
    let breakage = scene.users(&old.id).iter().filter_map(|(user, need)| match need {
        Need::Archive => Some(Impact::DataLoss.because(format!("{user} still needs it; without it, backups fail"))),
        Need::Running => Some(Impact::Restart.because(format!("{user} still needs it"))),
        Need::Bootstrap | Need::Optional | Need::Unused => None,
    });
    breakage.fold(own, |worst, effect| if effect.impact > worst.impact { effect } else { worst })
}

fn is_dormant(resource: &Resource, scene: &Scene) -> bool {
    matches!(&*resource.id.kind, "Secret" | "ConfigMap" | "ObjectStore") && scene.is_dormant(&resource.id)
}

fn immutable() -> Effect {
    Impact::Refused.because("the API server does not let this field change")
}
