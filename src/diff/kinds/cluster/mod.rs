//! The Cluster: what CloudNativePG 1.30 does when each of its fields changes.

mod annotations;
pub(super) mod backups;
mod defaults;
mod image;
mod parameters;
mod replica;
mod rollout;
mod storage;
mod view;

pub(super) use backups::store_changed;
pub(super) use defaults::add_to_store as add_store_defaults;
pub(super) use image::catalog_changed;
use rollout::{Cause, rollout};
use serde_json::Value;
pub use view::ClusterView;

use super::{Behaviour, Update, immutable, is_database};
use crate::diff::fields::Field;
use crate::diff::impact::{Effect, Impact};
use crate::diff::json::Dig;
use crate::diff::resource::Resource;
use crate::diff::scene::Scene;

/// The fields that go into the part of a pod that the operator compares.
const POD_FIELDS: [&str; 17] = [
    "affinity",
    "env",
    "envFrom",
    "ephemeralVolumeSource",
    "ephemeralVolumesSizeLimit",
    "livenessProbeTimeout",
    "logLevel",
    "podSecurityContext",
    "probes",
    "resources",
    "schedulerName",
    "seccompProfile",
    "securityContext",
    "serviceAccountName",
    "startDelay",
    "stopDelay",
    "topologySpreadConstraints",
];

/// The fields that the operator reads afresh each time that it needs them.
const OPERATOR_FIELDS: [&str; 9] = [
    "description",
    "enablePDB",
    "failoverDelay",
    "inheritedMetadata",
    "nodeMaintenanceWindow",
    "primaryUpdateMethod",
    "primaryUpdateStrategy",
    "smartShutdownTimeout",
    "switchoverDelay",
];

pub(super) struct Cluster;

impl Behaviour for Cluster {
    fn add_defaults(&self, body: &mut Value) {
        defaults::add(body);
    }

    fn updated(&self, update: &Update, field: &Field) -> Option<Effect> {
        match field.path {
            ["metadata", "annotations", key] => annotations::changed(update, key, field),
            ["spec", "serviceAccountName"] if update.replaces("spec.serviceAccountName") => Some(immutable()),
            ["spec", path @ ..] => spec_changed(update, path, field).map(|effect| by_webhook(update.new, effect)),
            _ => None,
        }
    }

    fn unclassified(&self, update: &Update) -> Effect {
        rollout(update, Cause::Assumed, "pgkube does not know what this field does, and assumes a restart")
    }

    fn created(&self, new: &Resource, scene: &Scene) -> Effect {
        match replaced(scene) {
            _ if ClusterView(new).is_replica() && new.body.has("spec.bootstrap.initdb") => by_webhook(
                new,
                Impact::Refused
                    .because("a replica cannot be created with initdb; only a primary that exists is demoted"),
            ),
            Some(old) => not_moved(old),
            None if ClusterView(new).is_replica() => Impact::Online.because("a new replica cluster is bootstrapped"),
            None => Impact::Online.because("a new cluster is bootstrapped"),
        }
    }

    fn removed(&self, _: &Resource, _: &Scene) -> Effect {
        Impact::DataLoss.because("deleting a Cluster deletes its volumes")
    }

    fn holds_data(&self) -> bool {
        true
    }
}

/// `path` starts below `spec`.
fn spec_changed(update: &Update, path: &[&str], field: &Field) -> Option<Effect> {
    let online = |why| Impact::Online.because(why);
    Some(match path {
        ["postgresUID" | "postgresGID"] => Impact::Refused.because("the operator does not let the files' owner change"),
        ["replicationSlots", "highAvailability", "slotPrefix"]
            if update.old.body.at("spec.replicationSlots.highAvailability.enabled") == true =>
        {
            Impact::Refused.because("the operator does not let the prefix change while these slots are enabled")
        }

        ["imageName" | "imageCatalogRef", ..] => image::changed(update),
        ["storage" | "walStorage" | "tablespaces", ..] => return storage::changed(update, path, field),
        ["postgresql", "parameters", name] => parameters::changed(update, name, field),
        ["postgresql", "shared_preload_libraries"] => parameters::libraries_changed(update),
        ["backup", ..] => return backups::changed(update, path),
        ["plugins", ..] => return backups::plugin_changed(update, path, field),
        ["replica", key] => replica::changed(update, key),
        ["externalClusters", name, ..] => replica::external_cluster_changed(update, name),
        ["externalClusters"] if field.is_reordering() => Impact::None.because("their order means nothing"),
        ["bootstrap", _, "secret", ..] => online("the owner's password is kept in step with this Secret"),
        ["bootstrap", _, "database" | "owner"] => Impact::Ignored.because(
            "no database or role is created or renamed, yet the application Secret is rewritten to name this one",
        ),
        ["bootstrap", ..] => Impact::Ignored.because("it is read only when the cluster is created"),

        ["probes", _, "isolationCheck" | "type" | "maximumLag", ..] => online("the instances read it at each probe"),
        ["projectedVolumeTemplate", ..] => rollout(update, Cause::Pod, "it is mounted in the pods"),
        [key, ..] if POD_FIELDS.contains(key) => rollout(update, Cause::PodSpec, "it is part of the pods"),
        ["postgresql", "extensions", ..] | ["monitoring", "tls", ..] => {
            rollout(update, Cause::PodSpec, "it is part of the pods")
        }
        ["priorityClassName" | "imagePullPolicy"] => {
            Impact::Ignored.because("running pods keep the old value; only pods created later get this one")
        }
        ["imagePullSecrets" | "serviceAccountTemplate", ..] => {
            online("the ServiceAccount is updated; what is injected from it reaches only pods created later")
        }

        ["instances"] if field.new.as_i64() > field.old.as_i64() => online("new replicas are cloned from the primary"),
        ["instances"] => online("replicas are deleted with their volumes; the primary is not touched"),
        ["managed", "roles", rest @ ..] => online(match rest {
            [_] if field.new.is_null() => "the role is no longer managed, and stays in PostgreSQL",
            [_] if field.new["ensure"] == "absent" => "the operator drops the role, unless it owns something",
            [_, "ensure"] if field.new == "absent" => "the operator drops the role, unless it owns something",
            _ => "the operator creates or alters the role",
        }),
        ["managed", "services", ..] => online("Services are created, updated or deleted to match"),
        ["enableSuperuserAccess"] if field.new == false => {
            online("the superuser's password is cleared, and its generated Secret deleted")
        }
        ["enableSuperuserAccess" | "superuserSecret", ..] => online("the operator sets the superuser's password"),
        ["postgresql", "pg_hba" | "pg_ident" | "ldap" | "synchronous" | "enableAlterSystem", ..]
        | ["postgresql", "syncReplicaElectionConstraint" | "promotionTimeout", ..]
        | ["podSelectorRefs" | "minSyncReplicas" | "maxSyncReplicas" | "replicationSlots" | "certificates", ..] => {
            online("the instances reload their configuration")
        }
        ["monitoring", ..] => online("only the metrics change"),
        ["primaryLease", ..] => online("the operator and the instances read it when they next take the lease"),
        [key, ..] if OPERATOR_FIELDS.contains(key) => online("the operator acts on it without touching PostgreSQL"),
        _ => return None,
    })
}

/// What the operator's webhook refuses goes through, at the user's risk, where an annotation switches it off.
fn by_webhook(cluster: &Resource, effect: Effect) -> Effect {
    if effect.impact == Impact::Refused && cluster.annotation("cnpg.io/validation") == Some("disabled") {
        Impact::DataLoss.because(format!("admitted only because `cnpg.io/validation` is disabled: {}", effect.why))
    } else {
        effect
    }
}

/// The database that the release had and no longer renders.
pub(super) fn replaced(scene: &Scene) -> Option<&Resource> {
    scene.old.values().find(|old| is_database(old) && !scene.new.contains_key(&old.id))
}

pub(super) fn not_moved(old: &Resource) -> Effect {
    Impact::DataLoss.because(format!("this is another cluster: the data in {} is not moved to it", old.id))
}

/// The update of each existing Cluster that refers to the object of `update`.
pub(super) fn clusters_using<'a>(update: &Update<'a>) -> impl Iterator<Item = Update<'a>> {
    let scene = update.scene;
    let clusters = scene.users(&update.new.id).iter().filter(|(user, _)| user.is_cluster());
    clusters.filter_map(move |(id, _)| Some(Update { old: scene.old.get(id)?, new: scene.new.get(id)?, scene }))
}

/// The effect of other settings for the backup plugin's container.
pub(super) fn sidecar_changed(cluster: &Update) -> Effect {
    // The operator does not watch ObjectStores, so the time of the restart is open.
    rollout(cluster, Cause::PodSpec, "the sidecar is part of the pods, and is compared at the next reconciliation")
        .with_restarts(false)
}
