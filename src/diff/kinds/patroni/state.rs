//! The ConfigMaps in whose annotations Patroni keeps its state and reads its configuration.

use serde_json::Value;

use super::{expand, plan_of};
use crate::diff::defaults::each_map;
use crate::diff::fields::Field;
use crate::diff::impact::{Effect, Impact};
use crate::diff::json::Dig;
use crate::diff::kinds::settings::{self, Reading};
use crate::diff::kinds::{Behaviour, Update};
use crate::diff::resource::{Resource, group};
use crate::diff::scene::{Scene, Side};
use crate::manifest::patroni::{CONFIG_ANNOTATION, MAJOR_ANNOTATION, SCOPE_LABEL};
use crate::postgres::NEWEST_MAJOR;

/// What Patroni and the agent write while they run, some of it every few seconds.
const RUNNING_STATE: &str = "acquireTime failsafe history initialize leader member optime pgkube.dev/archive quorum \
    renewTime retain_slots scheduled_at slots sync_standby transitions ttl";

pub(in crate::diff::kinds) struct State;

impl Behaviour for State {
    fn normalize(&self, resource: &mut Resource) {
        each_map(&mut resource.body, "metadata.annotations", |annotations| {
            annotations.retain(|key, _| !RUNNING_STATE.split_whitespace().any(|own| own == key));
            annotations.get_mut(CONFIG_ANNOTATION).into_iter().for_each(expand);
        });
    }

    fn updated(&self, update: &Update, field: &Field) -> Option<Effect> {
        let ["metadata", "annotations", CONFIG_ANNOTATION, path @ ..] = field.path else { return None };
        let (old, new) = (configuration(update.old), configuration(update.new));
        Some(match path {
            ["postgresql", "parameters", name] => parameter(update, name),
            ["postgresql", "pg_hba" | "pg_ident"] => Impact::Online.because("it applies to new connections"),
            ["standby_cluster", ..] if !new.has("standby_cluster") => promotion(update),
            ["standby_cluster", ..] if !old.has("standby_cluster") => Impact::DataLoss
                .because("the primary is demoted to follow the source, and what the source lacks is rewound"),
            ["slots", ..] if field.new.is_null() => {
                Impact::DataLoss.because("the slot is dropped, with the changes that its consumer has not read")
            }
            ["pause"] => Impact::Online.because("Patroni was paused by hand, and resumes"),
            _ => Impact::Online.because("Patroni takes it up within a loop"),
        })
    }

    fn removed(&self, _: &Resource, _: &Scene) -> Effect {
        Impact::Downtime.because("Patroni loses its state, and with it the leader's lock")
    }

    /// It knows which volume holds the latest commits.
    fn holds_data(&self) -> bool {
        true
    }
}

/// Whether or not the object is normalized.
pub(super) fn configuration_of(state: &Resource) -> Value {
    let mut settings = configuration(state).clone();
    expand(&mut settings);
    settings
}

fn configuration(state: &Resource) -> &Value {
    &state.body["metadata"]["annotations"][CONFIG_ANNOTATION]
}

fn instances_in<'a>(side: &'a Side, state: &Resource) -> Option<&'a Resource> {
    side.get(&state.id.neighbour(group::APPS, "StatefulSet", state.label(SCOPE_LABEL)?))
}

fn plan_in(side: &Side, state: &Resource) -> Option<Value> {
    side.get(&state.id.neighbour(group::CORE, "ConfigMap", &format!("{}-agent", state.label(SCOPE_LABEL)?)))
        .map(plan_of)
}

/// Only a pod that has followed the source knows its archive, and replays the rest of it before it is promoted.
fn promotion(update: &Update) -> Effect {
    let (old, new) = (&update.scene.old, &update.scene.new);
    let plan = plan_in(old, update.new);
    let [old_pods, new_pods] = [old, new].map(|side| Some(instances_in(side, update.new)?.body.at("spec.template")));
    if plan.is_some_and(|plan| plan.has("source.store")) && old_pods != new_pods {
        return Impact::DataLoss.because(
            "the pods are replaced as it is promoted, and new ones skip the end of the source's archive: \
             apply the other changes first",
        );
    }
    Impact::Online.because("the cluster is promoted: it leaves its source for good, and takes writes")
}

fn parameter(update: &Update, name: &str) -> Effect {
    let instances = instances_in(&update.scene.new, update.new);
    let major = instances.and_then(|it| it.annotation(MAJOR_ANNOTATION)?.parse().ok()).unwrap_or(NEWEST_MAJOR);
    let [old, new] = [update.old, update.new].map(|state| configuration(state).at("postgresql.parameters"));
    let libraries: Vec<_> = new.text("shared_preload_libraries").split(',').filter(|it| !it.is_empty()).collect();

    let (what, is_lowered) = match settings::reading(name, major, [old, new].map(|it| it[name].as_str()), &libraries) {
        Reading::Same => return Impact::None.because("PostgreSQL runs with this value already"),
        Reading::Reloaded => return Impact::Online.because("PostgreSQL reloads it"),
        Reading::AtStart => ("PostgreSQL reads it only at start", false),
        Reading::Lowered => ("a standby cannot run with less than its primary", true),
        Reading::Unknown => ("pgkube does not know this parameter, and assumes a restart", false),
    };
    let plan = plan_in(&update.scene.new, update.new).unwrap_or_default();
    let (impact, how) = match instances.map_or(1, |it| it.body.count("spec.replicas")) {
        ..=1 => (Impact::Downtime, "the only instance restarts"),
        _ if is_lowered => (Impact::Downtime, "the primary restarts first, in place; the replicas follow"),
        _ if plan["switchover"] == true => {
            (Impact::Restart, "the replicas restart in turn, then a switchover replaces the primary")
        }
        _ => (Impact::Downtime, "the replicas restart in turn, then the primary in place"),
    };
    impact.because(format!("{what}: {how}"))
}
