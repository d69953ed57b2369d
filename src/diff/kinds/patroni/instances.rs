//! The StatefulSet that runs PostgreSQL under Patroni.

use serde_json::Value;

use super::state::configuration_of;
use crate::diff::fields::Field;
use crate::diff::impact::{Effect, Impact};
use crate::diff::json::Dig;
use crate::diff::kinds::volume::resized;
use crate::diff::kinds::{Behaviour, Update, cluster, workload};
use crate::diff::resource::{Resource, group};
use crate::diff::scene::Scene;
use crate::manifest::patroni::MAJOR_ANNOTATION;

pub(in crate::diff::kinds) struct Instances;

impl Behaviour for Instances {
    fn add_defaults(&self, body: &mut Value) {
        workload::StatefulSet.add_defaults(body);
        // A claim template has its name in its metadata. By name, each is compared field by field.
        if let Some(Value::Array(templates)) = body.pointer_mut("/spec/volumeClaimTemplates") {
            templates.iter_mut().for_each(|template| template["name"] = template["metadata"]["name"].clone());
        }
    }

    fn updated(&self, update: &Update, field: &Field) -> Option<Effect> {
        let is_alone = update.new.body.count("spec.replicas") <= 1;
        Some(match field.path {
            ["metadata", "annotations", MAJOR_ANNOTATION] if !field.old.is_null() => {
                Impact::Refused.because("another major version cannot read this data: import it into a new release")
            }
            ["spec", "volumeClaimTemplates", _, "spec", "resources", "requests", "storage"] => {
                match resized(field.old, field.new) {
                    grown if grown.impact == Impact::Online => Impact::Online.because(
                        "`pgkube apply` grows each claim and replaces the StatefulSet around its running pods; \
                         other tools are refused",
                    ),
                    effect => effect,
                }
            }
            ["spec", "volumeClaimTemplates", ..] => Impact::Refused
                .because("a StatefulSet's volumes can only grow: follow it with a standby release, and promote that"),
            ["spec", "replicas"] if field.new.as_i64() > field.old.as_i64() => {
                Impact::Online.because("new instances copy the primary")
            }
            ["spec", "replicas"] if may_lose_its_voters(update) => Impact::Downtime.because(
                "they stop at once, and if the primary and a synchronous standby are among them, Patroni elects \
                 nobody: remove one at a time",
            ),
            ["spec", "replicas"] => {
                Impact::Restart.because("the last instances go, with a failover if one is primary; their claims stay")
            }
            ["spec", "template", ..] if is_alone => Impact::Downtime.because("the only instance restarts"),
            ["spec", "template", ..] => {
                Impact::Restart.because("the pods are replaced in turn, and the primary hands over as it stops")
            }
            _ => return workload::StatefulSet.updated(update, field),
        })
    }

    fn created(&self, _: &Resource, scene: &Scene) -> Effect {
        match cluster::replaced(scene) {
            Some(old) if old.id.is_cluster() => Impact::DataLoss.because(format!(
                "a change of target moves no data from {}: follow it with a standby release, and promote that",
                old.id
            )),
            Some(old) => cluster::not_moved(old),
            None => Impact::Online.because("a new cluster is bootstrapped"),
        }
    }

    fn removed(&self, old: &Resource, scene: &Scene) -> Effect {
        workload::StatefulSet.removed(old, scene)
    }

    fn holds_data(&self) -> bool {
        true
    }
}

fn may_lose_its_voters(update: &Update) -> bool {
    let [old, new] = [update.old, update.new].map(|it| it.body.count("spec.replicas"));
    let state = update.new.id.neighbour(group::CORE, "ConfigMap", &format!("{}-config", update.new.id.name));
    old > new + 1 && update.scene.new.get(&state).is_some_and(|it| configuration_of(it).has("synchronous_mode"))
}
