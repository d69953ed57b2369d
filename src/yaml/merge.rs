//! Lays one tree over another: maps merge key by key, and anything else replaces.

use foldhash::HashMap;

use super::{Map, Node, Value};

/// What a null in the upper tree does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// It stays, and later deletes a default, as in Helm.
    Keep,
    /// It removes the key, as in a JSON merge patch.
    Delete,
}

impl Node {
    pub fn merge(&mut self, upper: Node, nulls: Nulls) {
        if nulls == Nulls::Delete && upper.as_map().is_some() && self.as_map().is_none() {
            *self = Node::empty_map().spanning(upper.span);
        }
        match (&mut self.value, upper.value) {
            (Value::Map(lower), Value::Map(map)) => lower.merge(map, nulls),
            (_, value) => *self = Node { value, span: upper.span },
        }
    }
}

impl Map {
    pub fn merge(&mut self, upper: Map, nulls: Nulls) {
        let positions: HashMap<_, _> = self.0.iter().zip(0..).map(|(entry, at)| (entry.key.clone(), at)).collect();
        for mut entry in upper.0 {
            let node = std::mem::take(&mut entry.node);
            let position = positions.get(&entry.key).copied().unwrap_or(self.0.len());
            match self.0.get_mut(position) {
                Some(known) => known.key_span = entry.key_span,
                None => self.0.push(entry),
            }
            self.0[position].node.merge(node, nulls);
        }
        if nulls == Nulls::Delete {
            self.0.retain(|entry| !entry.node.is_null());
        }
    }
}
