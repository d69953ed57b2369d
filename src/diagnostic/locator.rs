//! Looks paths up in what the user wrote.

use super::sensitive::may_be_credential;
use super::{Diagnostic, Finding, Location, Place, Related};
use crate::yaml::{Node, Sources, Span, Step};

/// Paths of the values, and of objects too, are looked up in `tree`.
#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub sources: &'a Sources,
    pub tree: &'a Node,
    /// Where to point when nothing on a path is written.
    pub fallback: Span,
}

struct Found {
    location: Option<Location>,
    /// Whether the path itself is written, and not only a map above it.
    is_exact: bool,
}

impl<'a> Locator<'a> {
    pub fn locate(self, finding: Finding) -> Diagnostic {
        self.locate_among(finding, |_| self.tree)
    }

    /// For a finding whose other sides may be in other objects.
    pub fn locate_among(self, finding: Finding, tree_of: impl Fn(&Place) -> &'a Node) -> Diagnostic {
        let primary = self.find(&finding.place, finding.on_key, !finding.hides_value).location;
        let is_text = matches!(finding.place, Place::Text(..));
        let related: Vec<_> = (finding.related.into_iter())
            .filter(|(place, _)| {
                is_text || (place.object(), place.path()) != (finding.place.object(), finding.place.path())
            })
            .map(|(place, label)| {
                let found = Locator { tree: tree_of(&place), ..self }.find(
                    &place,
                    matches!(place, Place::Text(..)) && finding.on_key,
                    true,
                );
                // Another object is worth pointing at even where it only has the field by default.
                let is_shown = found.is_exact || place.object() != finding.place.object();
                Related { location: found.location.filter(|_| is_shown), path: place.path().clone(), label }
            })
            .collect();
        let location = primary
            .or_else(|| related.iter().find_map(|other| other.location.clone()))
            .or_else(|| Location::find(self.sources, self.fallback));
        Diagnostic {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            path: finding.place.path().clone(),
            location,
            label: finding.label,
            related,
            help: finding.help,
            fix: finding.fix,
            release: None,
        }
    }

    fn find(self, place: &Place, on_key: bool, may_show_value: bool) -> Found {
        if let Place::Text(span, _) = place {
            let harmless = if on_key { vec![*span] } else { Vec::new() };
            let location = Location::find(self.sources, *span).map(|location| Location { harmless, ..location });
            return Found { location, is_exact: true };
        }
        let path = place.path();
        let (mut node, mut span, mut depth) = (self.tree, Span::default(), 0);
        let mut harmless = Vec::new();
        for step in &path.0 {
            let Some(below) = node.step(step) else { break };
            span = match step {
                Step::Key(key) => node.as_map().and_then(|map| map.entry(key)).map(|entry| entry.key_span),
                Step::Index(_) => below.entries().first().map(|entry| entry.key_span),
            }
            .inspect(|&key| harmless.push(key))
            .unwrap_or(below.span);
            (node, depth) = (below, depth + 1);
        }
        let is_exact = depth == path.0.len();
        if let Some(text) = node.as_str().filter(|_| is_exact && !on_key && !node.span.range().is_empty()) {
            span = node.span;
            if text.is_empty() || may_show_value && !may_be_credential(path, text) {
                harmless.push(span);
            }
        }
        Found {
            location: Location::find(self.sources, span).map(|location| Location { harmless, ..location }),
            is_exact,
        }
    }
}
