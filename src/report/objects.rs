//! Rendered objects as text.

use serde_json::json;

use crate::manifest::Object;
use crate::parallel::{self, MANY_OBJECTS};
use crate::yaml;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ObjectFormat {
    #[default]
    Yaml,
    /// One `List`
    Json,
}

pub fn objects_yaml(objects: &[Object]) -> String {
    yaml_parts(objects).concat()
}

fn yaml_parts(objects: &[Object]) -> Vec<String> {
    let emit = |objects: &[Object]| {
        let mut text = String::with_capacity(objects.len() << 10);
        for object in objects {
            text.push_str("---\n");
            yaml::emit_into(&mut text, &object.body);
        }
        text
    };
    parallel::map_for(objects.len(), objects.chunks(MANY_OBJECTS), emit).collect()
}

impl ObjectFormat {
    /// The text of one release's objects, so that their trees need not be kept until all can be printed.
    pub fn parts(self, objects: &[Object]) -> Vec<String> {
        let item = |object: &Object| format!("    {:#}", json!(object.body)).replace('\n', "\n    ");
        match self {
            ObjectFormat::Yaml => yaml_parts(objects),
            ObjectFormat::Json => objects.iter().map(item).collect(),
        }
    }

    /// The whole output, in pieces that are printed one after the other.
    pub fn complete(self, parts: Vec<String>) -> Vec<String> {
        match self {
            ObjectFormat::Yaml => parts,
            ObjectFormat::Json => {
                let items = parts.join(",\n");
                vec![format!(
                    "{{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [\n{items}\n  ]\n}}\n"
                )]
            }
        }
    }
}
