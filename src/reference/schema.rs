//! The JSON Schema for editors, which takes all that pgkube reads.

use serde_json::{Value as Json, json};

use crate::decode::Schema;
use crate::input::fleet::ReleaseFile;
use crate::values::{self, Values, chart};
use crate::yaml::Step;

pub fn values_schema() -> Json {
    for_editors(&Schema::of::<Values>(), "pgkube values", "")
}

pub fn releases_schema() -> Json {
    for_editors(&Schema::of::<ReleaseFile>(), "pgkube releases", "/definitions/Values")
}

/// The strict schema serves the decoder, which has typed each scalar already. An editor sees them as written.
fn for_editors(strict: &Schema, title: &str, values_at: &str) -> Json {
    let mut schema = strict.json().clone();
    loosen(&mut schema);
    values::defaults().walk(&mut |path, default| {
        let pointer = path.0.iter().try_fold(values_at.to_owned(), |pointer, step| {
            let Step::Key(key) = step else { return None };
            let reference = schema.pointer(&pointer)?["$ref"].as_str().map(|reference| &reference[1..]);
            Some(format!("{}/properties/{key}", reference.unwrap_or(&pointer)))
        });
        if let Some(field) = pointer
            .and_then(|pointer| schema.pointer_mut(&pointer))
            .filter(|_| default.as_str().is_some_and(|text| !text.is_empty()))
        {
            field["default"] = default.to_json();
        }
    });
    for (section, keys) in chart::sections() {
        for key in keys {
            let description = "The Helm chart's spelling. `pgkube migrate` rewrites it.";
            schema["definitions"][section]["properties"][key] = json!({"description": description});
        }
    }
    if let Some(methods) = schema["definitions"]["RecoveryMethod"]["enum"].as_array_mut() {
        methods.extend(chart::METHODS_OF_THE_CHART.map(Json::from));
    }
    schema["title"] = title.into();
    schema["patternProperties"] = json!({"^x-": {}});
    if let Some(values) = schema.pointer_mut(values_at) {
        values["patternProperties"] = json!({"^(x-.*|global|enabled)$": {}});
    }
    schema
}

fn loosen(schema: &mut Json) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.shift_remove("format");
    if fields.get("default").is_some_and(|default| !default.is_boolean() && !default.is_number()) {
        fields.shift_remove("default");
    }
    // Kubernetes' descriptions run to pages.
    if let Some(Json::String(description)) = fields.get_mut("description") {
        description.truncate(description.find("\n\n").unwrap_or(description.len()));
    }
    if let Some(Json::Array(choices)) = fields.get_mut("enum") {
        choices.extend([json!(""), Json::Null]);
    }
    if let Some(kind) = fields.get_mut("type").filter(|kind| kind.is_string()) {
        *kind = if *kind == "string" { json!(["string", "number", "boolean", "null"]) } else { json!([kind, "null"]) };
    }
    for (keyword, below) in fields {
        match (keyword.as_str(), below) {
            ("properties" | "definitions", Json::Object(named)) => named.values_mut().for_each(loosen),
            ("anyOf" | "oneOf", Json::Array(options)) => options.iter_mut().for_each(loosen),
            ("items" | "additionalProperties", below) => loosen(below),
            _ => {}
        }
    }
}
