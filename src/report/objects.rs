//! Rendered objects as text.

use serde_json::json;

use crate::manifest::Object;
use crate::yaml;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ObjectFormat {
    #[default]
    Yaml,
    /// One `List`
    Json,
}

pub fn objects_yaml(objects: &[Object]) -> String {
    let mut text = String::with_capacity(objects.len() << 10);
    for object in objects {
        text.push_str("---\n");
        yaml::emit_into(&mut text, &object.body);
    }
    text
}

impl ObjectFormat {
    /// The text of one release's objects, so that their trees need not be kept until all can be printed.
    pub fn part(self, objects: &[Object]) -> String {
        let item = |object: &Object| format!("    {:#}", json!(object.body)).replace('\n', "\n    ");
        match self {
            ObjectFormat::Yaml => objects_yaml(objects),
            ObjectFormat::Json => Vec::from_iter(objects.iter().map(item)).join(",\n"),
        }
    }

    pub fn join(self, mut parts: Vec<String>) -> String {
        parts.retain(|part| !part.is_empty());
        match self {
            ObjectFormat::Yaml => parts.into_iter().reduce(|text, part| text + &part).unwrap_or_default(),
            ObjectFormat::Json => {
                let items = parts.join(",\n");
                format!("{{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [\n{items}\n  ]\n}}\n")
            }
        }
    }
}
