//! The JSON Schema of a type, in a plain form that both a validator and a person can follow.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value as Json, json};

use super::suggest::Places;
use crate::yaml::{Path, Step};

/// Kubernetes' types that few files reach. They are described once one does.
const SELDOM_REACHED: &[&str] = &[
    "Affinity",
    "AppArmorProfile",
    "Container",
    "EnvVarSource",
    "EphemeralContainer",
    "HostAlias",
    "NodeSelector",
    "PersistentVolumeClaimTemplate",
    "PodAffinityTerm",
    "PodDNSConfig",
    "PodOS",
    "PodReadinessGate",
    "PodResourceClaim",
    "PodSchedulingGate",
    "PodSchedulingGroup",
    "PreferredSchedulingTerm",
    "ResourceClaim",
    "SELinuxOptions",
    "SessionAffinityConfig",
    "Sysctl",
    "TypedObjectReference",
    "Volume",
    "VolumeProjection",
    "WeightedPodAffinityTerm",
    "WindowsSecurityContextOptions",
];

pub struct Schema {
    /// With null for each definition that is seldom reached.
    outline: Json,
    whole: LazyLock<Json>,
    pub(super) places: OnceLock<Places>,
}

/// One place in a schema, with references followed.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    schema: &'a Schema,
    /// Holds the field's own description and default.
    field: &'a Json,
    reference: Option<&'a str>,
    /// `None` if the outline lacks it.
    outlined: Option<&'a Json>,
}

fn generate<T: JsonSchema>(left_out: &[&str]) -> Json {
    let mut settings = SchemaSettings::draft07();
    settings.transforms.clear();
    let mut generator = settings.into_generator();
    // The generator passes over a type that has a definition.
    generator.definitions_mut().extend(left_out.iter().map(|name| (format!("io.k8s.api.core.v1.{name}"), Json::Null)));
    let mut json = generator.into_root_schema_for::<T>().to_value();
    simplify(&mut json);
    json
}

impl Schema {
    /// Made once in a process.
    pub fn of<T: JsonSchema + 'static>() -> Arc<Schema> {
        static MADE: Mutex<BTreeMap<TypeId, Arc<Schema>>> = Mutex::new(BTreeMap::new());
        let make = || {
            let (outline, whole) = (generate::<T>(SELDOM_REACHED), || generate::<T>(&[]));
            Arc::new(Schema { outline, whole: LazyLock::new(whole), places: OnceLock::new() })
        };
        MADE.lock().unwrap_or_else(PoisonError::into_inner).entry(TypeId::of::<T>()).or_insert_with(make).clone()
    }

    pub fn json(&self) -> &Json {
        &self.whole
    }

    pub fn root(&self) -> Shape<'_> {
        Shape::new(self, &self.outline)
    }

    pub fn at(&self, path: &Path) -> Option<Shape<'_>> {
        path.0.iter().try_fold(self.root(), |shape, step| match step {
            Step::Key(key) => shape.property(key).or_else(|| shape.values()),
            Step::Index(_) => shape.items(),
        })
    }
}

impl<'a> Shape<'a> {
    fn new(schema: &'a Schema, field: &'a Json) -> Self {
        let reference = field["$ref"].as_str().and_then(|pointer| pointer.strip_prefix("#/definitions/"));
        let target = reference.map_or(field, |name| &schema.outline["definitions"][name]);
        Shape { schema, field, reference, outlined: Some(target).filter(|target| !target.is_null()) }
    }

    fn target(self) -> &'a Json {
        self.outlined.unwrap_or_else(|| &self.schema.whole["definitions"][self.reference.unwrap_or_default()])
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Shape<'a>)> {
        let properties = self.target()["properties"].as_object().into_iter().flatten();
        properties.map(move |(key, field)| (key.as_str(), Shape::new(self.schema, field)))
    }

    pub fn property(self, key: &str) -> Option<Shape<'a>> {
        self.target()["properties"].get(key).map(|field| Shape::new(self.schema, field))
    }

    /// The items of a list.
    pub fn items(self) -> Option<Shape<'a>> {
        self.target().get("items").map(|items| Shape::new(self.schema, items))
    }

    /// The values of a free map.
    pub fn values(self) -> Option<Shape<'a>> {
        self.target()
            .get("additionalProperties")
            .filter(|v| v.is_object())
            .map(|values| Shape::new(self.schema, values))
    }

    /// JSON Schema's word for it: `object`, `array`, `string`, `integer` or `boolean`.
    pub fn type_name(self) -> Option<&'a str> {
        self.target()["type"].as_str()
    }

    pub fn choices(self) -> impl Iterator<Item = &'a str> {
        self.target()["enum"].as_array().into_iter().flatten().filter_map(Json::as_str)
    }

    pub fn requires(self, key: &str) -> bool {
        self.target()["required"].as_array().is_some_and(|keys| keys.iter().any(|required| required == key))
    }

    pub fn description(self) -> Option<&'a str> {
        self.field["description"].as_str().or(self.target()["description"].as_str())
    }

    pub fn default(self) -> Option<&'a Json> {
        self.field.get("default")
    }

    /// The name of the Kubernetes type, if it is one.
    pub fn kubernetes_type(self) -> Option<&'a str> {
        self.reference?.rsplit_once('.').map(|(_, name)| name)
    }

    pub fn is_quantity(self) -> bool {
        self.kubernetes_type() == Some("Quantity")
    }

    /// Its own constraints, without those on what it holds.
    pub(super) fn constraints(self) -> impl Iterator<Item = (&'a String, &'a Json)> {
        let keywords = self.target().as_object().into_iter().flatten();
        keywords.filter(|(keyword, _)| matches!(keyword.as_str(), "type" | "enum" | "required" | "minimum" | "maximum"))
    }
}

/// Without this, all faults under an optional section would collapse into one.
fn simplify(schema: &mut Json) {
    let Some(fields) = schema.as_object_mut() else { return };
    let mut replaced = None;
    let mut added = Vec::new();
    for (keyword, value) in fields.iter_mut() {
        match (keyword.as_str(), &mut *value) {
            ("anyOf", Json::Array(options)) if options.len() == 2 && options[1]["type"] == "null" => {
                simplify(&mut options[0]);
                added.extend(options[0].as_object_mut().map(std::mem::take).into_iter().flatten());
                replaced = Some("anyOf");
            }
            ("oneOf", Json::Array(variants)) => {
                let names = |variant: &Json| {
                    variant["enum"].as_array().cloned().unwrap_or_else(|| vec![variant["const"].clone()])
                };
                added.extend([
                    ("type".into(), json!("string")),
                    ("enum".into(), variants.iter().flat_map(names).collect()),
                ]);
                replaced = Some("oneOf");
            }
            ("type", Json::Array(types)) if types.len() == 2 && types[1] == "null" => *value = types[0].take(),
            ("x-kubernetes-int-or-string", _) => added.push(("type".into(), json!(["integer", "string"]))),
            // A pod template may leave its containers to the operator.
            ("required", Json::Array(keys)) if *keys == ["containers"] => replaced = Some("required"),
            ("properties", Json::Object(properties)) => {
                properties.values_mut().for_each(simplify);
                added.push(("additionalProperties".into(), false.into()));
            }
            ("definitions", Json::Object(definitions)) => definitions.values_mut().for_each(simplify),
            ("items" | "additionalProperties", below) => simplify(below),
            _ => {}
        }
    }
    replaced.and_then(|keyword| fields.shift_remove(keyword));
    fields.extend(added);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::Values;

    #[test]
    fn the_outline_is_the_whole_without_the_definitions_that_are_seldom_reached() {
        let schema = Schema::of::<Values>();
        let outline = schema.outline["definitions"].as_object().unwrap();
        for (name, definition) in outline {
            let whole = &schema.json()["definitions"][name];
            assert!(whole.is_object() && (definition.is_null() || definition == whole), "{name}");
        }
        let deep = schema.at(&"poolers[0].template.spec.containers[0].env[0].valueFrom.secretKeyRef".into());
        assert!(deep.unwrap().requires("key"));
    }
}
