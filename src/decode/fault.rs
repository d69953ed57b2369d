//! What does not fit a type, and how that is said.

use std::sync::Arc;

use super::{Expected, Schema, suggest};
use crate::diagnostic::{Findings, Fix, Place, Rule, Severity};
use crate::quantity::Quantity;
use crate::yaml::{Node, Path, Scalar, Typed};

pub static UNKNOWN_KEY: Rule = Rule {
    id: "unknown-key",
    severity: Severity::Error,
    summary: "A key that nothing reads",
    explanation: "Helm passes over a key that it does not know, so a misplaced `backups` block silently means no \
        backups. pgkube refuses the key and names the place where it belongs; `check --fix` moves it there if only one \
        place fits. An unknown key with an empty value is only a warning. At the top of the values, `global`, \
        `enabled`, `x-*` and keys that only hold anchors are passed over.",
    wrong: "cluster:\n  tolerations:\n    - {key: databases, operator: Exists}\n",
    right: "cluster:\n  affinity:\n    tolerations:\n      - {key: databases, operator: Exists}\n",
};

pub static INVALID_VALUE: Rule = Rule {
    id: "invalid-value",
    severity: Severity::Error,
    summary: "A value of the wrong type, or outside a field's choices",
    explanation: "In values, a text field takes any scalar as it is written, so `max_connections: 200` needs no \
        quotes. A number or a boolean must not be quoted, and a size must be a Kubernetes quantity such as `20Gi`. In \
        plain manifests the API server's stricter reading applies.",
    wrong: "cluster:\n  storage:\n    size: 20GB\n",
    right: "cluster:\n  storage:\n    size: 20Gi\n",
};

pub static MISSING_KEY: Rule = Rule {
    id: "missing-key",
    severity: Severity::Error,
    summary: "A required key is not given",
    explanation: "A list replaces the default list as a whole, as in Helm, so each item must have all its required \
        keys, also when it is made by `--set`.",
    wrong: "poolers:\n  - instances: 2\n",
    right: "poolers:\n  - name: rw\n    instances: 2\n",
};

#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub path: Path,
    pub problem: Problem,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    UnknownKey,
    Missing,
    WrongType(Expected),
    NotAChoice(Vec<String>),
    NotAQuantity,
    Invalid(String),
}

/// Longer lists of keys are no help in a message.
const MOST_KEYS_LISTED: usize = 12;
const MOST_KEYS_IN_A_SECTION: usize = 1000;

impl Problem {
    /// For a map with fixed keys. One with this many is the wrong text altogether, and is one fault.
    pub(super) fn of_section(node: &Node) -> Option<Problem> {
        let keys = node.entries().len();
        (keys > MOST_KEYS_IN_A_SECTION).then(|| Problem::Invalid(format!("it has {keys} keys, most of them unknown")))
    }
}

impl Fault {
    /// `tree` is what was decoded, and stands at `root`.
    pub fn report(&self, tree: &Node, root: &Place, schema: fn() -> Arc<Schema>, findings: &mut Findings) {
        let place = root.with_path(root.path().then(&self.path.0));
        let absent = Node::default();
        let node = tree.at(&self.path).unwrap_or(&absent);
        let name = if place.path().is_root() { "the document".to_owned() } else { format!("`{}`", place.path()) };
        let (message, help) = match &self.problem {
            Problem::UnknownKey => return self.report_unknown(node, root, place, schema, findings),
            Problem::Missing => {
                let finding = findings.report(&MISSING_KEY, &place, format!("{name} is missing"));
                finding.help(format!("add `{}`", self.path.last_key().unwrap_or_default()));
                return;
            }
            Problem::WrongType(expected) => {
                (format!("{name} must be {expected}, not {}", node.describe()), retyping_help(node, *expected))
            }
            Problem::NotAChoice(choices) => {
                let nearest = node.as_str().and_then(|text| suggest::nearest(text, choices));
                let message = format!("{name} must be one of: {}", choices.join(", "));
                (message, nearest.map(|choice| format!("did you mean {choice}?")))
            }
            Problem::NotAQuantity => (format!("{name} is not a Kubernetes quantity"), Some(quantity_help(node))),
            Problem::Invalid(why) => (format!("{name} is not valid: {why}"), None),
        };
        let finding = findings.report(&INVALID_VALUE, place, message);
        finding.help = help;
        // A scalar in place of a map or a list may be anything, and its key does not tell.
        finding.hides_value = matches!(self.problem, Problem::WrongType(Expected::Map | Expected::List));
    }

    fn report_unknown(&self, node: &Node, root: &Place, place: Place, schema: fn() -> Arc<Schema>, out: &mut Findings) {
        let key = self.path.last_key().unwrap_or_default();
        let is_plain = key.chars().all(|character| character.is_ascii_graphic());
        let shown = if is_plain { format!("`{}`", place.path()) } else { format!("\"{}\"", key.escape_default()) };
        let is_leftover = node.is_empty() && !matches!(root, Place::Object(..));
        let finding = out.report(&UNKNOWN_KEY, place, format!("unknown key {shown}")).on_key();
        if is_leftover && is_plain {
            finding.severity(Severity::Warning).help("it is empty and has no effect: remove it");
            return;
        }
        let schema = schema();
        if let Some(suggestion) = suggest::place_for(&schema, &self.path, node) {
            let target = root.path().then(&suggestion.path.0);
            let is_beside = suggestion.path.parent() == self.path.parent();
            finding.help(match (is_beside, suggestion.is_certain) {
                (true, _) => format!("did you mean `{target}`?"),
                (false, true) => format!("it belongs at `{target}`"),
                (false, false) => format!("it may belong at `{target}`"),
            });
            finding.fix = suggestion.is_certain.then_some(Fix::MoveTo(target));
        } else if let Some(parent) = self.path.parent().and_then(|parent| schema.at(&parent)) {
            let keys: Vec<_> = parent.properties().map(|(key, _)| key).collect();
            finding.help(match keys.len() {
                ..=MOST_KEYS_LISTED => format!("remove it; the keys here are {}", keys.join(", ")),
                _ => "nothing reads it: remove it".to_owned(),
            });
        }
    }
}

fn retyping_help(node: &Node, expected: Expected) -> Option<String> {
    let help = match (node.as_scalar(), expected) {
        (Some(scalar), _) if scalar.text.contains('\u{a0}') => "the text has a no-break space: type a plain one",
        (Some(_), Expected::Text | Expected::Quantity) => "put it in quotes",
        (Some(_), Expected::List) => "make it a list item, with `- ` before it",
        (Some(scalar), _) => match (Scalar { plain: true, ..scalar.clone() }.typed(), expected) {
            (Typed::Int(_), Expected::Integer) | (Typed::Bool(_), Expected::Bool) => "remove the quotes",
            _ => return None,
        },
        (None, Expected::Text) if node.as_map().is_some() => "text that holds `: ` must be in quotes",
        (None, Expected::List) => "each item starts with `- `",
        (None, _) => return None,
    };
    Some(help.to_owned())
}

fn quantity_help(node: &Node) -> String {
    let text = node.as_str().unwrap_or_default().replace(' ', "");
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(0));
    let binary = unit.chars().next().map(|prefix| format!("{number}{}i", prefix.to_ascii_uppercase()));
    match binary.filter(|binary| !number.is_empty() && binary.parse::<Quantity>().is_ok()) {
        Some(binary) => format!("write {binary}"),
        None => "write a number with a suffix such as Mi, Gi or, for CPU, m".to_owned(),
    }
}
