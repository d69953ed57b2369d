//! Lists every fault of a tree against its schema.

use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value as Json;

use super::{Expected, Fault, Problem, Reading, Schema, Shape};
use crate::quantity::Quantity;
use crate::yaml::{Node, Path, Step, Value};

pub(super) fn all_faults(schema: &Schema, node: &Node, reading: Reading) -> Vec<Fault> {
    let mut reader = Reader { reading, path: Path::default(), faults: Vec::new() };
    let instance = reader.typed(node, Some(schema.root()));
    let mut faults = reader.faults;
    let validator = jsonschema::draft7::new(&narrowed(schema.root(), &[&instance]));
    for error in validator.iter().flat_map(|validator| validator.iter_errors(&instance)) {
        let path = path_of(&instance, error.instance_path().as_str());
        let shape = schema.at(&path);
        let choices: Vec<_> = shape.into_iter().flat_map(Shape::choices).map(str::to_owned).collect();
        let (path, problem) = match error.kind() {
            Kind::Required { property } => (path.key(property.as_str().unwrap_or_default()), Problem::Missing),
            _ if node.at(&path).is_some_and(Node::is_null) => {
                (path, Problem::Invalid("this list item is empty".into()))
            }
            _ if !choices.is_empty() => (path, Problem::NotAChoice(choices)),
            Kind::Type { .. } => (path, Problem::WrongType(shape.map_or(Expected::NumberOrText, Expected::of))),
            _ => (path, Problem::Invalid(error.masked().to_string())),
        };
        if faults.last().is_none_or(|last| last.path != path) {
            faults.push(Fault { path, problem });
        }
    }
    faults
}

/// The part of a schema that these instances reach. Compiling all of it would take longer than the rest of a run.
fn narrowed(shape: Shape<'_>, instances: &[&Json]) -> Json {
    let mut schema: serde_json::Map<_, _> =
        shape.constraints().map(|(key, value)| (key.clone(), value.clone())).collect();
    let maps = || instances.iter().filter_map(|instance| instance.as_object());
    let reached = |shape, below: Vec<&Json>| (!below.is_empty()).then(|| narrowed(shape, &below));
    let property = |(key, field)| Some((key, reached(field, maps().filter_map(|map| map.get(key)).collect())?));
    let items = instances.iter().filter_map(|instance| instance.as_array()).flatten();
    let below = [
        ("properties", shape.properties().next().map(|_| shape.properties().filter_map(property).collect())),
        (
            "additionalProperties",
            shape.values().and_then(|values| reached(values, maps().flat_map(|map| map.values()).collect())),
        ),
        ("items", shape.items().and_then(|item| reached(item, items.collect()))),
    ];
    schema.extend(below.into_iter().filter_map(|(keyword, below)| Some((keyword.to_owned(), below?))));
    schema.into()
}

/// Makes JSON of the tree as the deserializer would read it, so that the two agree on what is a fault.
struct Reader {
    reading: Reading,
    path: Path,
    faults: Vec<Fault>,
}

impl Reader {
    fn typed(&mut self, node: &Node, shape: Option<Shape<'_>>) -> Json {
        let Some(shape) = shape else { return node.to_json() };
        match &node.value {
            Value::List(items) => {
                let item = |(index, item)| self.child(Step::Index(index), item, shape.items());
                items.iter().enumerate().map(item).collect()
            }
            Value::Map(_)
                if shape.properties().next().is_some()
                    && let Some(problem) = Problem::of_section(node) =>
            {
                self.faults.push(Fault { path: self.path.clone(), problem });
                serde_json::Map::new().into()
            }
            Value::Map(map) => {
                let mut fields = serde_json::Map::new();
                for entry in &map.0 {
                    let field = shape.property(&entry.key).or_else(|| shape.values());
                    if field.is_none() && shape.properties().next().is_some() {
                        self.faults.push(Fault { path: self.path.key(&entry.key), problem: Problem::UnknownKey });
                    } else if !self.is_unset(&entry.node, field) {
                        fields.insert(
                            entry.key.to_string(),
                            self.child(Step::Key(entry.key.clone()), &entry.node, field),
                        );
                    }
                }
                fields.into()
            }
            Value::Scalar(scalar) if shape.is_quantity() && scalar.text.parse::<Quantity>().is_err() => {
                self.faults.push(Fault { path: self.path.clone(), problem: Problem::NotAQuantity });
                scalar.text.as_str().into()
            }
            Value::Scalar(scalar)
                if self.reading == Reading::Values && shape.type_name() == Some("string")
                    || shape.is_quantity() && scalar.is_decimal() =>
            {
                scalar.text.as_str().into()
            }
            _ => node.to_json(),
        }
    }

    fn child(&mut self, step: Step, node: &Node, shape: Option<Shape<'_>>) -> Json {
        self.path.0.push(step);
        let json = self.typed(node, shape);
        self.path.0.pop();
        json
    }

    fn is_unset(&self, node: &Node, shape: Option<Shape<'_>>) -> bool {
        let is_text = |shape: Shape<'_>| Expected::of(shape) == Expected::Text && shape.choices().next().is_none();
        match &node.value {
            Value::Null => true,
            Value::Scalar(scalar) => scalar.text.is_empty() && !shape.is_some_and(is_text),
            Value::Map(map) => self.reading == Reading::Values && map.0.iter().all(|entry| entry.node.is_null()),
            Value::List(_) => false,
        }
    }
}

/// A JSON pointer does not tell an index from a key, so it is followed through the instance.
fn path_of(instance: &Json, pointer: &str) -> Path {
    let mut at = instance;
    let step = |part: &str| {
        if let (Json::Array(items), Ok(index)) = (at, part.parse::<usize>()) {
            at = items.get(index).unwrap_or(&Json::Null);
            return Step::Index(index);
        }
        let key = part.replace("~1", "/").replace("~0", "~");
        at = &at[&key];
        Step::Key(key.into())
    };
    Path(pointer.split('/').skip(1).map(step).collect())
}
