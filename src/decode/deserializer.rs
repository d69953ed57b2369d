//! A serde deserializer over the located tree, in which the field's type decides how a scalar is read.
//!
//! Its methods are instantiated for thousands of fields, so what they share is kept out of line.

use std::cell::RefCell;
use std::fmt;

use foldhash::HashSet;
use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::{Expected, Fault, Problem, Reading, required};
use crate::manifest::means_something_empty;
use crate::quantity::Quantity;
use crate::yaml::{Entry, Node, Path, Scalar, Step, Typed, Value};

/// What was seen on the way and does not stop the reading.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub unknown: Vec<Fault>,
    /// Numbers and booleans in text fields.
    pub retyped: HashSet<Path>,
    /// `""` in fields that are not text.
    pub blank: Vec<Path>,
}

pub(super) fn read<T: DeserializeOwned>(node: &Node, reading: Reading) -> (Result<T, Fault>, Notes) {
    let notes = RefCell::default();
    let root = Cursor { node, trail: None, reading, notes: &notes };
    let result = T::deserialize(root).map_err(|error| *root.locate(error).fault);
    (result, notes.into_inner())
}

#[derive(Debug)]
struct Error {
    fault: Box<Fault>,
    /// Until then the fault's path is relative to the node that was being read.
    is_located: bool,
}

impl Error {
    #[cold]
    fn at(path: Path, problem: Problem) -> Self {
        Error { fault: Box::new(Fault { path, problem }), is_located: false }
    }
}

impl From<Problem> for Error {
    #[cold]
    fn from(problem: Problem) -> Self {
        Error::at(Path::default(), problem)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.fault)
    }
}

impl std::error::Error for Error {}

/// serde's own messages quote the value, which may be a credential, so none of them is used.
impl de::Error for Error {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Problem::Invalid(message.to_string()).into()
    }

    #[cold]
    fn invalid_type(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Problem::Invalid(format!("expected {expected}")).into()
    }

    fn invalid_value(_: de::Unexpected<'_>, _: &dyn de::Expected) -> Self {
        Problem::Invalid("it is out of range".into()).into()
    }

    #[cold]
    fn unknown_variant(_: &str, choices: &'static [&'static str]) -> Self {
        Problem::NotAChoice(choices.iter().map(|&choice| choice.to_owned()).collect()).into()
    }

    #[cold]
    fn missing_field(field: &'static str) -> Self {
        Error::at(Path::default().key(field), Problem::Missing)
    }
}

/// The way from the root, kept on the stack so that a clean tree allocates no path.
struct Trail<'a> {
    parent: Option<&'a Trail<'a>>,
    turn: Turn<'a>,
}

/// A [`Step`] that borrows its key.
#[derive(Clone, Copy)]
enum Turn<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    node: &'a Node,
    trail: Option<&'a Trail<'a>>,
    reading: Reading,
    notes: &'a RefCell<Notes>,
}

impl<'a> Cursor<'a> {
    /// From here to the root.
    fn turns(self) -> impl Iterator<Item = Turn<'a>> {
        std::iter::successors(self.trail, |trail| trail.parent).map(|trail| trail.turn)
    }

    fn key(self) -> Option<&'a str> {
        match self.trail?.turn {
            Turn::Key(key) => Some(key),
            Turn::Index(_) => None,
        }
    }

    fn path(self) -> Path {
        let steps = self.turns().map(|turn| match turn {
            Turn::Key(key) => Step::Key(key.into()),
            Turn::Index(index) => Step::Index(index),
        });
        let mut path = Path(steps.collect());
        path.0.reverse();
        path
    }

    #[cold]
    fn locate(&self, mut error: Error) -> Error {
        if !std::mem::replace(&mut error.is_located, true) {
            error.fault.path = self.path().then(&error.fault.path.0);
        }
        error
    }

    fn child<'de, S: DeserializeSeed<'de>>(self, turn: Turn, node: &Node, seed: S) -> Result<S::Value, Error> {
        let trail = Trail { parent: self.trail, turn };
        let child = Cursor { node, trail: Some(&trail), ..self };
        if node.is_null() && matches!(turn, Turn::Index(_)) {
            return Err(child.locate(Problem::Invalid("this list item is empty".into()).into()));
        }
        seed.deserialize(child).map_err(|error| child.locate(error))
    }

    #[inline(never)]
    fn text(self) -> Result<&'a str, Error> {
        let scalar = match &self.node.value {
            Value::Scalar(scalar) => scalar,
            Value::Null => return Ok(""),
            _ => return Err(Problem::WrongType(Expected::Text).into()),
        };
        if !matches!(scalar.typed(), Typed::Text(_)) {
            if self.reading == Reading::Manifest {
                return Err(Problem::WrongType(Expected::Text).into());
            }
            self.notes.borrow_mut().retyped.insert(self.path());
        }
        Ok(&scalar.text)
    }

    #[inline(never)]
    fn quantity(self) -> Result<&'a str, Error> {
        let text = match self.node.as_scalar() {
            Some(scalar) if scalar.is_decimal() => &scalar.text,
            _ => self.text()?,
        };
        text.parse::<Quantity>().map(|_| text).map_err(|_| Problem::NotAQuantity.into())
    }

    #[inline(never)]
    fn integer(self) -> Result<i64, Error> {
        self.node.as_scalar().and_then(Scalar::integer).ok_or_else(|| Problem::WrongType(Expected::Integer).into())
    }

    #[inline(never)]
    fn flag(self) -> Result<bool, Error> {
        let flag = self.node.as_bool().or(self.node.is_null().then_some(false));
        flag.ok_or_else(|| Problem::WrongType(Expected::Bool).into())
    }

    #[inline(never)]
    fn is_unset(self, is_text: bool) -> bool {
        let is_blank = self.node.is_null() || !is_text && self.may_be_blank() && self.note_blank();
        // Helm cannot tell `{}` from a missing key, and the chart's defaults are full of them.
        let is_empty_map = self.reading == Reading::Values
            && self.node.as_map().is_some_and(|map| map.0.iter().all(|entry| entry.node.is_null()))
            && !self.key().is_some_and(means_something_empty);
        is_blank || is_empty_map
    }

    #[inline(never)]
    fn section(self, type_name: &str, fields: &'static [&'static str]) -> Result<Entries<'a>, Error> {
        let entries = self.entries(Some(fields))?;
        if let Some(problem) = Problem::of_section(self.node) {
            return Err(problem.into());
        }
        match required::keys_of(type_name).iter().find(|key| self.node.get(key).is_none_or(Node::is_null)) {
            Some(key) => Err(de::Error::missing_field(key)),
            None => Ok(entries),
        }
    }

    /// A section whose lines are all commented out is null, and reads as an empty one.
    fn entries(self, fields: Option<&'static [&'static str]>) -> Result<Entries<'a>, Error> {
        if self.node.as_map().is_none() && !self.is_blank() {
            return Err(Problem::WrongType(Expected::Map).into());
        }
        Ok(Entries { cursor: self, rest: self.node.entries().iter(), fields, current: None })
    }

    /// Whether a null here deletes a default. In a manifest or a list item it is an absent key.
    fn has_defaults(self) -> bool {
        self.reading == Reading::Values && self.turns().all(|turn| matches!(turn, Turn::Key(_)))
    }

    #[inline(never)]
    fn is_blank(self) -> bool {
        self.node.is_null() || self.reading == Reading::Values && self.note_blank()
    }

    /// The API server refuses `""` for a choice, unless only the operator reads it or fills it in first.
    fn may_be_blank(self) -> bool {
        const LENIENT: [&str; 4] = ["imagePullPolicy", "podAntiAffinityType", "logLevel", "dataDurability"];
        self.reading == Reading::Values || self.key().is_some_and(|key| LENIENT.contains(&key))
    }

    fn note_blank(self) -> bool {
        let is_blank = self.node.as_str() == Some("");
        if is_blank {
            self.notes.borrow_mut().blank.push(self.path());
        }
        is_blank
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.visit_i64(self.integer()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Cursor<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.value {
            Value::Null => visitor.visit_unit(),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
            Value::Scalar(scalar) => match scalar.typed() {
                Typed::Text(text) => visitor.visit_str(text),
                Typed::Bool(flag) => visitor.visit_bool(flag),
                Typed::Int(int) => visitor.visit_i64(int),
                Typed::Float(float) => visitor.visit_f64(float),
            },
        }
    }

    integers!(deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.flag()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_text = typeid::of::<V::Value>() == typeid::of::<Option<String>>();
        if self.is_unset(is_text) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        match name {
            "Quantity" => visitor.visit_newtype_struct(StrDeserializer::new(self.quantity()?)),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if !matches!(self.node.value, Value::List(_)) && !self.is_blank() {
            return Err(Problem::WrongType(Expected::List).into());
        }
        visitor.visit_seq(Items { cursor: self, next: 0 })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.entries(None)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.section(name, fields)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(StrDeserializer::new(self.text()?))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct Items<'a> {
    cursor: Cursor<'a>,
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some(item) = self.cursor.node.items().get(self.next) else { return Ok(None) };
        self.next += 1;
        self.cursor.child(Turn::Index(self.next - 1), item, seed).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.cursor.node.items().len() - self.next)
    }
}

struct Entries<'a> {
    cursor: Cursor<'a>,
    rest: std::slice::Iter<'a, Entry>,
    /// `None` for a free map.
    fields: Option<&'static [&'static str]>,
    current: Option<&'a Entry>,
}

impl<'a> Entries<'a> {
    #[inline(never)]
    fn advance(&mut self) -> Option<&'a str> {
        self.current = self.rest.find(|entry| match self.fields {
            Some(fields) if !fields.contains(&entry.key.as_str()) => {
                let fault = Fault { path: self.cursor.path().key(&entry.key), problem: Problem::UnknownKey };
                self.cursor.notes.borrow_mut().unknown.push(fault);
                false
            }
            _ => !entry.node.is_null() || self.fields.is_some() && self.cursor.has_defaults(),
        });
        self.current.map(|entry| entry.key.as_str())
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.advance().map(|key| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let entry = self.current.ok_or(Problem::Missing)?;
        self.cursor.child(Turn::Key(&entry.key), &entry.node, seed)
    }
}
