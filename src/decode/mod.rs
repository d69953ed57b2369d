//! Reads a tree into a type, and finds everything in it that does not fit.
//!
//! A clean tree costs one pass of serde. Only when that fails is the type's JSON Schema built, to list all faults.

mod deserializer;
mod expected;
mod fault;
mod required;
mod schema;
mod suggest;
mod validate;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub use expected::Expected;
pub use fault::{Fault, INVALID_VALUE, MISSING_KEY, Problem, UNKNOWN_KEY};
pub use schema::{Schema, Shape};

use crate::diagnostic::{Findings, Place};
use crate::yaml::{Node, Path, Value};
use deserializer::Notes;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Any scalar in a text field keeps its text, and `""` leaves out a field that is not text.
    Values,
    /// As the API server reads it: a number or a boolean in a text field is a fault.
    Manifest,
}

#[derive(Debug)]
pub struct Decoded<T> {
    /// What could be read without the `skipped` parts.
    pub value: Option<T>,
    pub faults: Vec<Fault>,
    pub skipped: Vec<Path>,
    notes: Notes,
}

impl<T> Decoded<T> {
    /// Turns the numbers and booleans in text fields of the tree that was decoded into text.
    pub fn retype(&self, tree: &mut Node) {
        if self.notes.retyped.is_empty() {
            return;
        }
        // One walk, since a look-up for each would be quadratic in a map of many numbers.
        tree.walk_mut(&mut |path, node| {
            if let Value::Scalar(scalar) = &mut node.value {
                scalar.plain &= !self.notes.retyped.contains(path);
            }
        });
    }

    /// Makes the tree that was decoded say what was read, so that parts of it can be copied into objects.
    pub fn normalise(&self, tree: &mut Node) {
        self.retype(tree);
        for path in self.notes.blank.iter().chain(&self.skipped).chain(self.faults.iter().map(|fault| &fault.path)) {
            tree.take(path);
        }
    }
}

/// Bounds the passes over a tree with faults that the schema does not know.
const MAX_PASSES: usize = 40;

/// Reads `node`, which stands at `place`, and reports its faults. There is a value unless more than keys are wrong.
pub fn checked<T>(node: &Node, reading: Reading, place: &Place, findings: &mut Findings) -> Option<T>
where
    T: DeserializeOwned + JsonSchema + 'static,
{
    let decoded = decode::<T>(node, reading);
    for fault in &decoded.faults {
        fault.report(node, place, Schema::of::<T>, findings);
    }
    decoded.value.filter(|_| decoded.skipped.is_empty())
}

pub fn decode<T: DeserializeOwned + JsonSchema + 'static>(node: &Node, reading: Reading) -> Decoded<T> {
    let (result, mut notes) = deserializer::read::<T>(node, reading);
    let mut failure = match result {
        Ok(value) => {
            return Decoded {
                value: Some(value),
                faults: std::mem::take(&mut notes.unknown),
                skipped: Vec::new(),
                notes,
            };
        }
        Err(fault) => fault,
    };
    let faults = validate::all_faults(&Schema::of::<T>(), node, reading);
    let mut decoded = Decoded { value: None, faults, skipped: Vec::new(), notes };
    let mut rest = node.clone();
    for fault in decoded.faults.iter().filter(|fault| fault.problem != Problem::UnknownKey) {
        decoded.skipped.push(skip(&mut rest, &fault.path));
    }
    for _ in 0..MAX_PASSES {
        // A key is missing here only because it was skipped.
        let is_known = decoded.skipped.iter().any(|skipped| failure.path.starts_with(skipped))
            || decoded.faults.iter().any(|fault| fault.path == failure.path);
        if failure.problem == Problem::Missing || !is_known {
            decoded.skipped.push(skip(&mut rest, &failure.path));
        }
        if !is_known {
            decoded.faults.push(failure);
        }
        if decoded.skipped.iter().any(Path::is_root) {
            break;
        }
        match deserializer::read::<T>(&rest, reading) {
            (Ok(value), notes) => return Decoded { value: Some(value), notes, ..decoded },
            (Err(fault), _) => failure = fault,
        }
    }
    decoded
}

/// Removes the nearest map entry at or above `path`. A list goes whole, so that no item changes its index.
fn skip(tree: &mut Node, path: &Path) -> Path {
    let mut path = path.clone();
    while tree.take(&path).is_none() && path.0.pop().is_some() {
        if tree.at(&path).is_none() {
            break;
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cnpg::{ClusterSpec, LogLevel};
    use crate::yaml::{Source, parse};

    fn read(text: &str, reading: Reading) -> Decoded<ClusterSpec> {
        decode(&parse(&Source::new("test", text)).unwrap().documents[0], reading)
    }

    fn faulty_paths(text: &str, reading: Reading) -> Vec<String> {
        let mut paths: Vec<_> = read(text, reading).faults.iter().map(|fault| fault.path.to_string()).collect();
        paths.sort();
        paths
    }

    #[test]
    fn text_fields_keep_what_was_written() {
        let text = "postgresql: {parameters: {a: 3.10, b: on, c: null}}\nlogLevel: ''\ninstances: 2.0";
        let spec = read(text, Reading::Values).value.unwrap();
        assert_eq!(spec.postgresql.unwrap().parameters.values().collect::<Vec<_>>(), ["3.10", "on"]);
        assert_eq!((spec.log_level, spec.instances), (None, Some(2)));
        assert_eq!(faulty_paths(text, Reading::Manifest), ["postgresql.parameters.a", "postgresql.parameters.b"]);
    }

    #[test]
    fn every_fault_is_found_and_the_rest_is_read() {
        let text = "
            instances: '2'
            logLevel: debug
            imagePullPolicy: sometimes
            storage: {size: 10GB, clas: fast}
            resources: {limits: {memory: 1GB}}
            env: [{name: A}, {value: b}]
            managed: {roles: [{login: true}, {name: a, login: maybe}]}
            postgresql: {synchronous: {method: all, number: 1}}";
        let expected = [
            "env[1].name",
            "imagePullPolicy",
            "instances",
            "managed.roles[0].name",
            "managed.roles[1].login",
            "postgresql.synchronous.method",
            "resources.limits.memory",
            "storage.clas",
            "storage.size",
        ];
        assert_eq!(faulty_paths(text, Reading::Values), expected);
        assert_eq!(read(text, Reading::Values).value.unwrap().log_level, Some(LogLevel::Debug));
    }

    #[test]
    fn a_section_with_thousands_of_keys_is_one_fault_but_a_free_map_may_have_them() {
        let keys = Vec::from_iter((0..2000).map(|number| format!("k{number}: 1"))).join(", ");
        assert_eq!(
            faulty_paths(&format!("{{storage: {{{keys}}}, instances: x}}"), Reading::Values),
            ["instances", "storage"]
        );
        assert!(faulty_paths(&format!("postgresql: {{parameters: {{{keys}}}}}"), Reading::Values).is_empty());
    }

    #[test]
    fn a_required_key_of_a_kubernetes_type_is_missed_on_its_own() {
        assert_eq!(faulty_paths("env: [{value: b}]", Reading::Values), ["env[0].name"]);
    }

    #[test]
    fn a_scalar_in_place_of_a_collection_is_kept_out_of_excerpts() {
        for (text, is_hidden) in [("storage: hunter2", true), ("env: hunter2", true), ("instances: three", false)] {
            let tree = &parse(&Source::new("test", text)).unwrap().documents[0];
            let mut findings = Findings::default();
            checked::<ClusterSpec>(tree, Reading::Values, &Place::Values(Path::default()), &mut findings);
            assert_eq!(findings.0[0].hides_value, is_hidden, "{text}");
        }
    }
}
