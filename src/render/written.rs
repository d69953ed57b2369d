//! Parts of the values that objects take as they are written. They were checked against their types already.

use crate::release::Release;
use crate::yaml::{Entry, Map, Node, Value};

/// A node of the values, or nothing.
#[derive(Clone, Copy)]
pub(super) struct Written<'a>(pub Option<&'a Node>);

impl<'a> Written<'a> {
    pub(super) fn at(self, dotted: &str) -> Written<'a> {
        Written(self.0.and_then(|node| node.dig(dotted)))
    }

    pub(super) fn items(self) -> impl ExactSizeIterator<Item = Written<'a>> {
        self.0.map_or(&[][..], Node::items).iter().map(|item| Written(Some(item)))
    }

    /// `""` is "not set".
    pub(super) fn copy(self) -> Option<Node> {
        self.0.filter(|node| node.as_str() != Some("")).cloned()
    }

    /// The keys of a map that are set, but for the given ones.
    pub(super) fn without(self, keys: &[&str]) -> Node {
        self.select(|key| !keys.contains(&key))
    }

    /// Those of the given keys of a map that are set.
    pub(super) fn only(self, keys: &[&str]) -> Node {
        self.select(|key| keys.contains(&key))
    }

    fn select(self, is_wanted: impl Fn(&str) -> bool) -> Node {
        let is_kept = |entry: &&Entry| is_wanted(&entry.key) && entry.node.as_str() != Some("");
        Value::Map(Map(self.0.map_or(&[][..], Node::entries).iter().filter(is_kept).cloned().collect())).into()
    }
}

impl Release {
    pub(super) fn written(&self, dotted: &str) -> Written<'_> {
        Written(self.tree.dig(dotted))
    }
}
