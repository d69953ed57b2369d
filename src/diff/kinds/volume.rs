//! The Kinds that hold data, or hold what holds it.

use serde_json::Value;

use super::{Behaviour, Update, immutable};
use crate::diff::defaults::Defaults;
use crate::diff::fields::Field;
use crate::diff::impact::{Effect, Impact};
use crate::diff::normalize::quantity;
use crate::diff::resource::Resource;
use crate::diff::scene::Scene;

/// The effect of asking for another size of volume. A size that is not given is not compared.
pub(super) fn resized(old: &Value, new: &Value) -> Effect {
    match quantity(old).zip(quantity(new)) {
        Some((old, new)) if new < old => Impact::Refused.because("a volume cannot shrink"),
        Some((old, new)) if new == old => Impact::None.because("the size is the same"),
        _ => Impact::Online.because("the volumes grow in place, if their storage class can expand them"),
    }
}

pub(super) struct Claim;

impl Behaviour for Claim {
    fn add_defaults(&self, body: &mut Value) {
        Defaults("spec.volumeMode ~ Filesystem").apply(body);
    }

    fn updated(&self, _: &Update, field: &Field) -> Option<Effect> {
        match field.path {
            ["spec", "resources", "requests", "storage"] => Some(resized(field.old, field.new)),
            ["spec", "volumeAttributesClassName"] => None,
            ["spec", ..] => Some(immutable()),
            _ => None,
        }
    }

    fn removed(&self, _: &Resource, _: &Scene) -> Effect {
        Impact::DataLoss.because("deleting a claim deletes its volume")
    }

    fn holds_data(&self) -> bool {
        true
    }
}

pub(super) struct Backup;

impl Behaviour for Backup {
    fn add_defaults(&self, body: &mut Value) {
        Defaults("spec.method = barmanObjectStore\nspec.onlineConfiguration?.waitForArchive = true").apply(body);
    }

    fn updated(&self, _: &Update, field: &Field) -> Option<Effect> {
        matches!(field.path, ["spec", ..]).then(immutable)
    }

    fn removed(&self, old: &Resource, scene: &Scene) -> Effect {
        Container.removed(old, scene)
    }

    fn holds_data(&self) -> bool {
        true
    }
}

/// A volume, a snapshot, a namespace or a CRD.
pub(super) struct Container;

impl Behaviour for Container {
    fn normalize(&self, _: &mut Resource) {}

    fn updated(&self, _: &Update, _: &Field) -> Option<Effect> {
        None
    }

    fn removed(&self, _: &Resource, _: &Scene) -> Effect {
        Impact::DataLoss.because("deleting it deletes what it holds")
    }

    fn holds_data(&self) -> bool {
        true
    }
}
