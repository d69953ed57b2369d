//! Finds the nodes that a pattern such as `spec.managed.roles.*.name` names, for rules that are tables.

use crate::yaml::{Node, Path, Step};

/// Calls `visit` on each match. `*` stands for every item of a list or value of a map.
///
/// Where only the last key is missing or null, `visit` gets `None`.
pub(super) fn select<'a>(root: &'a Node, pattern: &str, visit: &mut dyn FnMut(&Match, Option<&'a Node>)) {
    descend(root, pattern, None, visit);
}

/// The way to a node. It becomes a path only once there is something to report.
pub(super) struct Match<'a> {
    /// The map or list that the node is in.
    pub(super) holder: &'a Node,
    parent: Option<&'a Match<'a>>,
    key: Option<&'a str>,
    index: usize,
}

impl Match<'_> {
    pub(super) fn path(&self) -> Path {
        let step = self.key.map_or(Step::Index(self.index), |key| Step::Key(key.into()));
        self.parent.map(Match::path).unwrap_or_default().then(&[step])
    }
}

fn descend<'a>(node: &'a Node, pattern: &str, parent: Option<&Match>, visit: &mut dyn FnMut(&Match, Option<&'a Node>)) {
    let (head, rest) = Path::first_key_in(pattern);
    let mut enter = |key: Option<&str>, index: usize, child: Option<&'a Node>| {
        let here = Match { holder: node, parent, key, index };
        match (child.filter(|child| !child.is_null()), rest) {
            (child, None) => visit(&here, child),
            (Some(child), Some(rest)) => descend(child, rest, Some(&here), visit),
            (None, Some(_)) => {}
        }
    };
    if head == "*" {
        node.items().iter().enumerate().for_each(|(index, item)| enter(None, index, Some(item)));
        node.entries().iter().for_each(|entry| enter(Some(&entry.key), 0, Some(&entry.node)));
    } else if node.as_map().is_some() {
        enter(Some(head), 0, node.get(head));
    }
}

/// Whether `pattern` can match in a value of type `T`. A table with a misspelt pattern would silently check nothing.
#[cfg(test)]
pub(super) fn can_match<T: schemars::JsonSchema>(pattern: &str) -> bool {
    fn reaches(root: &serde_json::Value, schema: &serde_json::Value, steps: &[&str]) -> bool {
        let Some((step, rest)) = steps.split_first() else { return !schema.is_null() };
        let schema = schema.pointer("/anyOf/0").unwrap_or(schema);
        let schema = schema["$ref"].as_str().and_then(|target| root.pointer(&target[1..])).unwrap_or(schema);
        let fields = schema["properties"].as_object().into_iter().flatten();
        let named = fields.filter(|(name, _)| name == step || *step == "*").map(|(_, field)| field);
        let items = [&schema["items"], &schema["additionalProperties"]].into_iter().filter(|_| *step == "*");
        named.chain(items).any(|child| reaches(root, child, rest))
    }
    let root = schemars::schema_for!(T).to_value();
    reaches(&root, &root, &pattern.split('.').collect::<Vec<_>>())
}
