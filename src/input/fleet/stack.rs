//! The values that a carrier hands to its chart.

use std::path::PathBuf;
use std::sync::Arc;

use super::recognise::is_template;
use super::repository::File;
use super::spans::{Lines, move_spans, start_of};
use crate::diagnostic::Place;
use crate::input::syntax::DUPLICATE_KEY;
use crate::input::{Disk, Gap, Layers, Placeholder, SetKind, Text, UNKNOWN};
use crate::yaml::{Node, Nulls, Path, Source, Span, Step};

const TEMPLATE: &str = "these values are a template, and not YAML until it is filled in";
const ELSEWHERE: &str = "put these values into the repository, or list the release in pgkube.yaml";

#[derive(Debug, Clone, Default)]
pub(super) struct Stack {
    pub layers: Layers,
    /// The files that it is made from.
    pub reads: Vec<PathBuf>,
    /// Whether other files have taken the place of the chart's own `values.yaml`.
    pub replaces_defaults: bool,
    /// The defaults of a local `cluster` chart. They are large and shared, so a release gets its copy only when compiled.
    pub beneath: Option<Arc<File>>,
}

impl Stack {
    pub(super) fn new(declared_in: &File) -> Self {
        let mut stack = Self::default();
        stack.layers.unknowns.placeholders = vec![Placeholder::Variable, Placeholder::Secret];
        stack.uses(declared_in);
        stack
    }

    /// Nodes of this file may now be added.
    pub(super) fn uses(&mut self, file: &File) {
        self.layers.sources.add(file.text.source.clone());
        self.layers.aliased.extend(&file.text.parsed.aliased);
        self.reads.push(file.path.clone());
    }

    /// `named_at` is where the carrier refers to it.
    pub(super) fn add_file(&mut self, file: &File, named_at: Span) {
        self.uses(file);
        self.add_text(file.text.clone(), named_at);
    }

    /// Adds the YAML that a scalar holds. `written` is that scalar before any expansion.
    pub(super) fn add_embedded(&mut self, yaml: &str, written: &Node) {
        let Some(outer) = self.layers.sources.of(written.span).cloned() else { return };
        let mut text = Text::parse(Source::new(&outer.name, yaml));
        if is_template(&text) {
            return self.hide(start_of(&outer, written.span), TEMPLATE);
        }
        let lines = Lines::of(&text.source, &outer, written);
        text.parsed.documents.iter_mut().for_each(|document| lines.move_all(document));
        for finding in &mut text.findings.0 {
            for place in std::iter::once(&mut finding.place).chain(finding.related.iter_mut().map(|(place, _)| place)) {
                if let Place::Text(span, _) = place {
                    *span = lines.moved(*span);
                }
            }
        }
        self.layers.aliased.extend(text.parsed.aliased.iter().map(|span| lines.moved(*span)));
        self.add_text(text, start_of(&outer, written.span));
    }

    fn add_text(&mut self, text: Text, named_at: Span) {
        if is_template(&text) {
            return self.hide(named_at, TEMPLATE);
        }
        self.layers.findings.0.extend(text.findings.0);
        text.parsed.documents.into_iter().for_each(|document| self.add(document));
    }

    /// Ciphertext stays, as a placeholder.
    pub(super) fn add(&mut self, mut values: Node) {
        if let Some(map) = values.as_map_mut() {
            map.remove("sops");
            self.layers.tree.merge(values, Nulls::Keep);
        } else if values.as_str().is_some_and(Placeholder::any_in) {
            self.hide(values.span, "these values are filled in by another tool");
        } else {
            self.layers.add_node(values);
        }
    }

    /// As `--set PATH=VALUE`, with its escapes and lists. What it sets is located at `at`.
    pub(super) fn set(&mut self, kind: SetKind, path: &str, value: &str, at: Span) {
        if Placeholder::any_in(value) { self.set_text(path, value, at) } else { self.assign(kind, path, value, at) }
    }

    /// The path may have escapes, and the text is taken as it stands.
    pub(super) fn set_text(&mut self, path: &str, text: &str, at: Span) {
        self.assign(SetKind::String, path, &escaped(text, &['\\', ',', '{']), at);
    }

    fn assign(&mut self, kind: SetKind, path: &str, value: &str, at: Span) {
        if Placeholder::any_in(path) {
            return self.hide(at, "the key that this sets is filled in by another tool");
        }
        let (known, before) = (self.layers.sources.clone(), self.layers.findings.0.len());
        // These kinds read no file.
        _ = self.layers.set(kind, &format!("{path}={value}"), &Disk);
        // Only the start, since an excerpt would show all that a key's span covers.
        let start = known.of(at).map_or(at, |source| start_of(source, at));
        move_spans(&mut self.layers.tree, &|span| if known.of(span).is_some() { span } else { start });
        self.layers.findings.0[before..].iter_mut().for_each(|found| found.place = Place::Text(start, Path::default()));
        self.layers.sources = known;
    }

    /// One value that cannot be read.
    pub(super) fn set_unknown(&mut self, path: &str, at: Span, message: impl Into<String>) {
        self.set_text(path, UNKNOWN, at);
        self.refuse(at, message, ELSEWHERE);
    }

    /// Values that cannot be read, and may set anything.
    pub(super) fn hide(&mut self, span: Span, message: impl Into<String>) {
        self.layers.unknowns.gaps.push(Gap { span, message: message.into(), help: ELSEWHERE, hides_values: true });
    }

    /// A change that is made to the values or the objects later.
    pub(super) fn alter(&mut self, span: Span, message: impl Into<String>) {
        let help = "list the release in pgkube.yaml, with the patch as values or as `overrides`";
        self.layers.unknowns.gaps.push(Gap { span, message: message.into(), help, hides_values: true });
    }

    /// Something that only a render needs to know.
    pub(super) fn refuse(&mut self, span: Span, message: impl Into<String>, help: &'static str) {
        self.layers.unknowns.gaps.push(Gap { span, message: message.into(), help, hides_values: false });
    }

    /// Lays a chart's own values under these.
    pub(super) fn over(mut self, defaults: &File) -> Self {
        let upper = std::mem::take(&mut self.layers.tree);
        self.add_file(defaults, defaults.text.source.span(0..0));
        self.add(upper);
        self
    }

    /// What a subchart gets. `self` has had its tree taken, and `values` are the subchart's section of that.
    pub(super) fn within(&self, key: &str, values: Option<&Node>) -> Self {
        let mut inner = self.clone();
        // A fault in another chart's section is not this release's.
        inner.layers.findings.0.retain_mut(|finding| match &mut finding.place {
            Place::Text(_, path) if !path.is_root() && finding.rule.id == DUPLICATE_KEY.id => {
                path.0.remove(0) == Step::Key(key.into())
            }
            _ => true,
        });
        values.into_iter().for_each(|values| inner.add(values.clone()));
        inner
    }
}

/// With a backslash before each of `special`.
pub(super) fn escaped(text: &str, special: &[char]) -> String {
    text.chars().flat_map(|it| special.contains(&it).then_some('\\').into_iter().chain([it])).collect()
}
