//! No key is dropped: each one of the schema changes the output or is refused by name.

use pgkube::decode::{Schema, Shape};
use pgkube::render::statefulset::LIMITS;
use pgkube::values::Values;
use pgkube::yaml::{Source, parse};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::harness::{render, repository};

/// The keys that shape no object under the operator either, or only beside a key that is refused here, or that bind nobody.
const NOT_RENDERED: [&str; 11] = [
    // Preferences, which a backup from the primary meets.
    "backups.target",
    "backups.scheduledBackups[].target",
    "checks.allow",
    "cluster.initdb.import",
    "imageCatalog.create",
    // The chart's way to say `existingSecret`.
    "backups.objectStorage.createSecret",
    "recovery.methodSettings.objectStorage.createSecret",
    // The type is shared with `recovery`, whose connection has these parts.
    "backups.existingSecret.keys.password",
    "backups.existingSecret.keys.key",
    "backups.existingSecret.keys.crt",
    "backups.existingSecret.keys.ca",
];

struct Walk {
    /// Valid releases, which between them switch every section on.
    bases: Vec<(Json, String)>,
    /// For the keys at which not just any text or number will do.
    samples: Json,
}

#[test]
fn every_key_changes_the_output_or_is_refused() {
    let fixture = parse(&Source::new("keys.yaml", include_str!("keys.yaml"))).unwrap().documents[0].to_json();
    let bases = fixture["bases"].as_array().unwrap().iter().map(|base| {
        let base = with(base.clone(), "target", json!("statefulset"));
        let run = render(&base.to_string());
        assert_eq!(run.code, 0, "{}", run.stderr);
        (base, run.stdout)
    });
    let walk = Walk { bases: bases.collect(), samples: fixture["samples"].clone() };
    let schema = Schema::of::<Values>();
    let mut keys = Vec::new();
    collect_keys(schema.root(), "", &mut keys);
    assert!(keys.len() > 300, "{}", keys.len());

    let dropped = keys.par_iter().filter(|(key, shape)| !walk.has_effect(key, *shape));
    assert_eq!(dropped.map(|(key, _)| key.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_manual_lists_every_refused_key_and_the_schema_has_it() {
    let manual = std::fs::read_to_string(repository().join("docs/statefulset-limits.md")).unwrap();
    let schema = Schema::of::<Values>();
    for (key, _) in LIMITS.iter().flat_map(|limit| limit.keys) {
        assert!(schema.at(&key.replace("[]", "[0]").into()).is_some(), "{key} is no key");
        assert!(manual.contains(&format!("`{key}`")), "the manual lacks {key}");
    }
}

/// A Kubernetes type is placed whole, and a refused section is refused whole, so neither is entered.
fn collect_keys<'a>(shape: Shape<'a>, at: &str, keys: &mut Vec<(String, Shape<'a>)>) {
    let (inner, inner_at) = shape.items().map_or((shape, at.to_owned()), |item| (item, format!("{at}[]")));
    let is_refused = LIMITS.iter().flat_map(|limit| limit.keys).any(|(key, _)| *key == at);
    if NOT_RENDERED.contains(&at) {
        return;
    }
    if is_refused || inner.kubernetes_type().is_some() || inner.properties().next().is_none() {
        keys.push((at.to_owned(), shape));
    } else {
        for (name, property) in inner.properties() {
            collect_keys(property, format!("{inner_at}.{name}").trim_start_matches('.'), keys);
        }
    }
}

impl Walk {
    fn has_effect(&self, key: &str, shape: Shape) -> bool {
        let name = key.rsplit('.').next().unwrap();
        let own = [key, name].into_iter().find_map(|it| self.samples.get(it)).cloned();
        let candidates = Vec::from_iter(own.into_iter().chain(samples(shape)));
        let refusal = format!("the StatefulSet target does not support `{}`", key.replace("[]", "[0]"));
        // The bases that have the key's section come first, as they are the likeliest to show its effect.
        let mut bases = Vec::from_iter(&self.bases);
        bases.sort_by_key(|(base, _)| std::cmp::Reverse(depth_within(base, key)));
        bases.iter().any(|(base, before)| {
            candidates.iter().any(|value| {
                let run = render(&with(base.clone(), key, value.clone()).to_string());
                if run.code == 0 { run.stdout != *before } else { run.stderr.contains(&refusal) }
            })
        })
    }
}

fn samples(shape: Shape) -> Vec<Json> {
    let one = |shape| samples(shape).swap_remove(0);
    match shape.type_name() {
        _ if shape.choices().any(|it| !it.is_empty()) => {
            shape.choices().filter(|it| !it.is_empty()).map(Json::from).collect()
        }
        _ if shape.is_quantity() => vec![json!("3Gi")],
        Some("boolean") => vec![json!(true), json!(false)],
        Some("integer") => vec![json!(2), json!(45)],
        Some("array") => vec![json!([one(shape.items().unwrap())])],
        Some("object") => {
            let required =
                shape.properties().enumerate().filter(|(index, (name, _))| *index == 0 || shape.requires(name));
            let fields = required.map(|(_, field)| field).chain(shape.values().map(|value| ("sample", value)));
            vec![fields.map(|(name, field)| (name, one(field))).collect()]
        }
        _ => vec![json!("sample")],
    }
}

fn with(mut values: Json, key: &str, value: Json) -> Json {
    let mut node = &mut values;
    for step in key.split('.') {
        node = &mut node[step.trim_end_matches("[]")];
        if step.ends_with("[]") {
            *node = if node.is_null() { json!([{}]) } else { node.take() };
            node = &mut node[0];
        }
    }
    *node = value;
    values
}

fn depth_within(values: &Json, key: &str) -> usize {
    let pointer = format!("/{}", key.replace("[]", "/0").replace('.', "/"));
    pointer.match_indices('/').filter(|(end, _)| values.pointer(&pointer[..*end]).is_some()).count()
}

#[test]
fn what_the_default_image_cannot_do_is_refused() {
    let compressed = super::BACKUPS.replace("provider: s3", "provider: s3, wal: {compression: zstd}");
    for values in [&compressed, "cluster: {podSecurityContext: {runAsUser: 26}}\n"] {
        let run = crate::harness::render(&format!("target: statefulset\n{values}"));
        assert!(run.code == 1 && run.stderr.contains("beyond-the-image"), "{run:?}");
    }
    assert!(
        !super::objects(&format!("{compressed}cluster: {{imageName: 'example.com/pg:17', postgresUID: 26}}"))
            .is_empty()
    );
}
