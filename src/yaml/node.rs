//! The tree that holds values and objects alike.

use smol_str::{SmolStr, ToSmolStr};

use super::{Path, Scalar, Span, Step, Typed};

/// Nodes are equal by value, wherever they were written and in whatever order their keys stand.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Scalar(Scalar),
    List(Vec<Node>),
    Map(Map),
}

/// Entries in the order written, with unique keys.
#[derive(Debug, Clone, Default)]
pub struct Map(pub Vec<Entry>);

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: SmolStr,
    pub key_span: Span,
    pub node: Node,
}

impl Map {
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.key == key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.0.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// The node under `key`, added as null if there is none.
    pub fn slot(&mut self, key: &str, key_span: Span) -> &mut Node {
        let position = self.0.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            self.0.push(Entry { key: key.into(), key_span, node: Node::default() });
            self.0.len() - 1
        });
        &mut self.0[position].node
    }

    pub fn insert(&mut self, key: &str, node: impl Into<Node>) {
        *self.slot(key, Span::default()) = node.into();
    }

    /// Adds the entry, or replaces the value of its key.
    pub fn put(&mut self, entry: Entry) {
        match self.get_mut(&entry.key) {
            Some(node) => *node = entry.node,
            None => self.0.push(entry),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Entry> {
        let position = self.0.iter().position(|entry| entry.key == key)?;
        Some(self.0.remove(position))
    }
}

impl Node {
    pub fn text(text: impl Into<SmolStr>) -> Node {
        Value::Scalar(Scalar { text: text.into(), plain: false }).into()
    }

    /// A boolean or a number.
    pub fn plain(value: impl ToSmolStr) -> Node {
        Value::Scalar(Scalar { text: value.to_smolstr(), plain: true }).into()
    }

    pub fn empty_map() -> Node {
        Value::Map(Map::default()).into()
    }

    #[must_use]
    pub fn spanning(self, span: Span) -> Node {
        Node { span, ..self }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Null, `""`, or a collection that holds nothing else.
    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Scalar(scalar) => scalar.text.is_empty(),
            Value::List(items) => items.iter().all(Node::is_empty),
            Value::Map(map) => map.0.iter().all(|entry| entry.node.is_empty()),
        }
    }

    /// Whether it, or any node below it, comes from a source.
    pub fn holds_written(&self) -> bool {
        self.span.is_written()
            || self.items().iter().any(Node::holds_written)
            || self.entries().iter().any(|entry| entry.node.holds_written())
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match &self.value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The text of any scalar, as written.
    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar().map(|scalar| scalar.text.as_str())
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.as_scalar()?.typed() {
            Typed::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// The items of a list; none for any other node.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map; none for any other node.
    pub fn entries(&self) -> &[Entry] {
        self.as_map().map_or(&[], |map| &map.0)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.entry(key).map(|entry| &entry.node)
    }

    /// The node under dotted keys such as `metadata.name`.
    pub fn dig(&self, dotted: &str) -> Option<&Node> {
        Path::keys_in(dotted).try_fold(self, |node, key| node.get(key))
    }

    pub fn dig_mut(&mut self, dotted: &str) -> Option<&mut Node> {
        Path::keys_in(dotted).try_fold(self, |node, key| node.as_map_mut()?.get_mut(key))
    }

    pub fn dig_str(&self, dotted: &str) -> Option<&str> {
        self.dig(dotted)?.as_str()
    }

    pub fn step(&self, step: &Step) -> Option<&Node> {
        match step {
            Step::Key(key) => self.get(key),
            Step::Index(index) => self.items().get(*index),
        }
    }

    pub fn at(&self, path: &Path) -> Option<&Node> {
        path.0.iter().try_fold(self, |node, step| node.step(step))
    }

    pub fn at_mut(&mut self, path: &Path) -> Option<&mut Node> {
        path.0.iter().try_fold(self, |node, step| match (&mut node.value, step) {
            (Value::Map(map), Step::Key(key)) => map.get_mut(key),
            (Value::List(items), Step::Index(index)) => items.get_mut(*index),
            _ => None,
        })
    }

    /// Removes the map entry at `path`.
    pub fn take(&mut self, path: &Path) -> Option<Entry> {
        self.at_mut(&path.parent()?)?.as_map_mut()?.remove(path.last_key()?)
    }

    /// The node under dotted keys, made along with the maps above it. `None` if something else is in the way.
    pub fn make(&mut self, dotted: &str, key_span: Span) -> Option<&mut Node> {
        Path::keys_in(dotted).try_fold(self, |node, key| {
            if node.is_null() {
                node.value = Value::Map(Map::default());
            }
            Some(node.as_map_mut()?.slot(key, key_span))
        })
    }

    /// Sorts every map by key, with `name` first, so that the order in which keys were written changes nothing.
    pub fn sort_keys(&mut self) {
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(Node::sort_keys),
            Value::Map(map) => {
                map.0
                    .sort_unstable_by(|a, b| (a.key != "name", a.key.as_str()).cmp(&(b.key != "name", b.key.as_str())));
                map.0.iter_mut().for_each(|entry| entry.node.sort_keys());
            }
            _ => {}
        }
    }

    /// Calls `visit` on this node and all below it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&Path, &'a Node)) {
        fn descend<'a>(node: &'a Node, path: &mut Path, visit: &mut impl FnMut(&Path, &'a Node)) {
            visit(path, node);
            let items = node.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item));
            let entries = node.entries().iter().map(|entry| (Step::Key(entry.key.clone()), &entry.node));
            for (step, child) in items.chain(entries) {
                path.0.push(step);
                descend(child, path, visit);
                path.0.pop();
            }
        }
        descend(self, &mut Path::default(), visit);
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&Path, &mut Node)) {
        fn descend(node: &mut Node, path: &mut Path, visit: &mut impl FnMut(&Path, &mut Node)) {
            visit(path, node);
            let enter = |(step, child)| {
                path.0.push(step);
                descend(child, path, visit);
                path.0.pop();
            };
            match &mut node.value {
                Value::List(items) => (0..).map(Step::Index).zip(items).for_each(enter),
                Value::Map(map) => map.0.iter_mut().map(|it| (Step::Key(it.key.clone()), &mut it.node)).for_each(enter),
                _ => {}
            }
        }
        descend(self, &mut Path::default(), visit);
    }

    /// The kind of value, for a message. It never quotes the value, which may be a credential.
    pub fn describe(&self) -> &'static str {
        match &self.value {
            Value::Null => "nothing",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Scalar(scalar) => match scalar.typed() {
                Typed::Text(_) => "text",
                Typed::Bool(_) => "a boolean",
                Typed::Int(_) | Typed::Float(_) => "a number",
            },
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Node { value, span: Span::default() }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Node::text(text)
    }
}

impl<K: Into<SmolStr>> FromIterator<(K, Node)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Node)>>(pairs: I) -> Self {
        let entry = |(key, node): (K, Node)| Entry { key: key.into(), key_span: Span::default(), node };
        Map(pairs.into_iter().map(entry).collect())
    }
}

impl<K: Into<SmolStr>> FromIterator<(K, Node)> for Node {
    fn from_iter<I: IntoIterator<Item = (K, Node)>>(pairs: I) -> Self {
        Value::Map(pairs.into_iter().collect()).into()
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = |entry: &Entry| other.entry(&entry.key).is_some_and(|theirs| theirs.node == entry.node);
        self.0.len() == other.0.len() && self.0.iter().all(is_shared)
    }
}
