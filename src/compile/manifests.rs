//! Checks hand-written objects with the rules that rendered ones get.

use super::unknowns::Doubts;
use crate::cnpg::OperatorVersion;
use crate::diagnostic::{Diagnostic, Finding, Locator, Place};
use crate::input::Text;
use crate::manifest::Object;
use crate::rules;
use crate::yaml::{Node, Sources};

/// An object's own way to accept rules: their ids, parted by commas.
const ALLOW_ANNOTATION: &str = "pgkube.dev/allow";

/// Each file is checked by itself, since two files may be overlays that are never applied together.
pub fn check_manifests(text: Text, operator: OperatorVersion) -> Vec<Diagnostic> {
    check_manifests_in_sight(text, operator, false)
}

/// A patch `is_partial`, and so is what it patches. Placeholders are unknowns.
pub fn check_manifests_in_sight(text: Text, operator: OperatorVersion, is_partial: bool) -> Vec<Diagnostic> {
    let mut sources = Sources::default();
    sources.add(text.source);
    let objects = Object::all_in(text.parsed);
    let mut findings = text.findings;
    rules::check(&objects, &rules::Context { operator, origin: rules::Origin::HandWritten }, &mut findings);

    let nothing = Node::default();
    let object_of = |place: &Place| objects.get(place.object()?);
    let tree_of = |place: &Place| object_of(place).map_or(&nothing, |object| &object.body);
    let is_allowed = |finding: &Finding| {
        let allowed = object_of(&finding.place).and_then(|object| object.annotation(ALLOW_ANNOTATION));
        allowed.is_some_and(|ids| ids.split(',').any(|id| id.trim() == finding.rule.id))
    };
    let mut diagnostics = Vec::new();
    for finding in findings.0.into_iter().filter(|finding| !is_allowed(finding)) {
        let tree = tree_of(&finding.place);
        let fallback = tree.entries().first().map(|entry| entry.key_span).unwrap_or_default();
        let diagnostic = Locator { sources: &sources, tree, fallback }.locate_among(finding, tree_of);
        diagnostics.extend(Doubts::of(tree, is_partial).weigh(diagnostic));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.as_ref().map(|location| location.span.range().start));
    diagnostics
}
