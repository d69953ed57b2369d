//! Fills templates, in such a way that a user's text can never become structure.
//!
//! An interpolated value is not written into the template's output. A numbered slot is, the output is parsed, and
//! the value is put into the tree. So `{{ }}` stands for a whole key or value: write `{{ name ~ "-rw" }}`, never
//! `{{ name }}-rw`. The key `...` spreads a map into the one around it, and a later key wins.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{Environment, Output, State, UndefinedBehavior};

use crate::yaml::{self, Entry, Map, Node, Source, Span, Value};

/// A template of the `templates` folder. It is compiled when it is first used.
macro_rules! template {
    ($name:literal) => {{
        static TEMPLATE: $crate::render::template::Template = $crate::render::template::Template::new(
            $name,
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $name)),
        );
        &TEMPLATE
    }};
}
pub(crate) use template;

const SLOT: char = '$';
const SPREAD: &str = "...";

/// A fault of pgkube's own templates. No input can cause it.
#[derive(Debug, thiserror::Error)]
#[error("the template {name} is broken: {why}")]
pub struct TemplateError {
    name: &'static str,
    why: String,
}

pub(crate) struct Template {
    name: &'static str,
    text: &'static str,
    compiled: OnceLock<Result<Environment<'static>, String>>,
}

thread_local! {
    static SLOTS: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
    /// The output holds no values, so releases of one shape share its parse.
    static SKELETONS: RefCell<BTreeMap<String, Rc<Node>>> = const { RefCell::new(BTreeMap::new()) };
}

/// A tree for a template's context. Templates place it, once, and do not look inside.
pub(crate) fn tree(node: impl Into<Option<Node>>) -> minijinja::Value {
    match node.into() {
        Some(node) => minijinja::Value::from_object(Placed(Mutex::new(node))),
        None => ().into(),
    }
}

#[derive(Debug)]
struct Placed(Mutex<Node>);

impl Object for Placed {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

impl Template {
    pub(crate) const fn new(name: &'static str, text: &'static str) -> Self {
        Self { name, text, compiled: OnceLock::new() }
    }

    pub(crate) fn fill(&self, context: minijinja::Value) -> Result<Node, TemplateError> {
        self.try_fill(context).map_err(|why| TemplateError { name: self.name, why })
    }

    fn try_fill(&self, context: minijinja::Value) -> Result<Node, String> {
        let environment = self.compiled.get_or_init(|| self.compile().map_err(|error| error.to_string())).as_ref()?;
        let output = environment.get_template(self.name).and_then(|template| template.render(context));
        let mut slots = SLOTS.take();
        let output = output.map_err(|error| error.to_string())?;
        let skeleton = match SKELETONS.with_borrow(|known| known.get(&output).cloned()) {
            Some(skeleton) => skeleton,
            None => {
                let parsed = yaml::parse(&Source::new(self.name, &output)).map_err(|errors| errors[0].to_string())?;
                let skeleton = Rc::new(parsed.documents.into_iter().next().unwrap_or_default());
                SKELETONS.with_borrow_mut(|known| known.insert(output, skeleton.clone()));
                skeleton
            }
        };
        splice(&skeleton, &mut slots)
    }

    fn compile(&self) -> Result<Environment<'static>, minijinja::Error> {
        let mut environment = Environment::empty();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_formatter(write_slot);
        // Each spread gets a key of its own, since a map cannot hold one key twice.
        let mut parts = self.text.split("...:");
        let mut text = parts.next().unwrap_or_default().to_owned();
        parts.enumerate().for_each(|(number, rest)| _ = write!(text, "x{SPREAD}{number}:{rest}"));
        environment.add_template_owned(self.name, text)?;
        Ok(environment)
    }
}

fn write_slot(out: &mut Output, _: &mut State, value: &minijinja::Value) -> Result<(), minijinja::Error> {
    let node = to_node(value)?;
    let number = SLOTS.with_borrow_mut(|slots| {
        slots.push(node);
        slots.len() - 1
    });
    out.write_char(SLOT)?;
    Ok(out.write_str(itoa::Buffer::new().format(number))?)
}

fn to_node(value: &minijinja::Value) -> Result<Node, minijinja::Error> {
    if let Some(Placed(node)) = value.downcast_object_ref() {
        return Ok(std::mem::take(&mut node.lock().unwrap_or_else(PoisonError::into_inner)));
    }
    Ok(match value.kind() {
        ValueKind::Undefined => return Err(minijinja::ErrorKind::UndefinedError.into()),
        ValueKind::None => Node::default(),
        ValueKind::Bool => Node::plain(value.is_true()),
        ValueKind::Number => Node::plain(value),
        ValueKind::String => Node::text(value.as_str().unwrap_or_default()),
        ValueKind::Map => {
            let entry = |key: minijinja::Value| Ok((key.to_string(), to_node(&value.get_item(&key)?)?));
            value.try_iter()?.map(entry).collect::<Result<_, minijinja::Error>>()?
        }
        _ => Value::List(value.try_iter()?.map(|item| to_node(&item)).collect::<Result<_, _>>()?).into(),
    })
}

fn splice(skeleton: &Node, slots: &mut [Node]) -> Result<Node, String> {
    Ok(match &skeleton.value {
        Value::Scalar(scalar) if scalar.plain && scalar.text.bytes().any(|byte| char::from(byte) == SLOT) => {
            take_slot(&scalar.text, slots)?
        }
        Value::List(items) => {
            Value::List(items.iter().map(|item| splice(item, slots)).collect::<Result<_, _>>()?).into()
        }
        Value::Map(entries) => {
            let mut map = Map(Vec::with_capacity(entries.0.len()));
            // The template's own keys differ from each other, so only a given one can be there already.
            let mut has_given_keys = false;
            for entry in &entries.0 {
                let node = splice(&entry.node, slots)?;
                if entry.key.starts_with(SLOT) {
                    map.insert(take_slot(&entry.key, slots)?.as_str().unwrap_or_default(), node);
                    has_given_keys = true;
                } else if !entry.key.get(1..).is_some_and(|key| key.starts_with(SPREAD)) {
                    let own = Entry { key: entry.key.clone(), key_span: Span::default(), node };
                    if has_given_keys { map.put(own) } else { map.0.push(own) }
                } else if let Value::Map(spread) = node.value {
                    let given = spread.0.into_iter().filter(|entry| !entry.node.is_null());
                    given.for_each(|entry| map.put(entry));
                    has_given_keys = true;
                }
            }
            Value::Map(map).into()
        }
        value => value.clone().into(),
    })
}

fn take_slot(text: &str, slots: &mut [Node]) -> Result<Node, String> {
    let slot = text.strip_prefix(SLOT).and_then(|number| slots.get_mut(number.parse::<usize>().ok()?));
    slot.map(std::mem::take).ok_or_else(|| format!("an expression is only a part of {text:?}"))
}

#[cfg(test)]
mod tests {
    use minijinja::context;
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_placed_and_never_parsed() {
        let template = Template::new("test", "a: {{ text }}\n{{ text }}: [{{ 1 + 1 }}]\nb: 1\n...: {{ map }}\nc: 1\n");
        let map = Node::from(&json!({"b": 2, "c": 2, "a": null}));
        let filled = template.fill(context! { text => "x\n- $0: #", map => tree(map) }).unwrap();
        assert_eq!(filled.to_json(), json!({"a": "x\n- $0: #", "x\n- $0: #": [2], "b": 2, "c": 1}));
    }

    #[test]
    fn a_slip_in_a_template_is_an_error() {
        assert!(Template::new("part", "a: {{ name }}-rw").fill(context! { name => "db" }).is_err());
        assert!(Template::new("undefined", "a: {{ nam }}").fill(context! { name => "db" }).is_err());
    }
}
