//! Keeps a check from blaming what it cannot see, and a render from guessing at it.

use crate::diagnostic::{Diagnostic, Findings, Place, Rule, Severity};
use crate::input::{Placeholder, UNKNOWN, UNRESOLVED_VALUE, Unknowns};
use crate::rules::{self, hba, parameters, schedule_timing};
use crate::values::{SETTING_MISSING, chart};
use crate::yaml::{Node, Path, Span, Step};
use crate::{decode, input, release};

/// The rules that judge one piece of text by itself, so that nothing written elsewhere can clear it.
static SELF_CONTAINED: &[&Rule] = &[
    &input::INVALID_YAML,
    &input::DUPLICATE_KEY,
    &input::INPUT_LIMIT,
    &input::INVALID_FLAG,
    &UNRESOLVED_VALUE,
    &decode::UNKNOWN_KEY,
    &decode::INVALID_VALUE,
    &chart::BOTH_SPELLINGS,
    &release::INVALID_RELEASE,
    &release::PATH_WITHOUT_SLASH,
    &rules::DUPLICATE_NAME,
    &rules::FIXED_PARAMETER,
    &rules::INVALID_ANNOTATION,
    &rules::INVALID_IMAGE,
    &rules::INVALID_LABEL,
    &rules::INVALID_NAME,
    &rules::MALFORMED_ANNOTATION,
    &rules::MALFORMED_VALUE,
    &rules::OUT_OF_RANGE,
    &rules::POOLER_PARAMETER,
    &rules::POOLER_VALUE,
    &rules::RESERVED_DATABASE,
    &rules::RESERVED_ROLE,
    &hba::MALFORMED_HBA,
    &hba::MALFORMED_IDENT,
    &parameters::INVALID_VALUE,
    &parameters::READ_ONLY,
    &parameters::UNKNOWN,
    &schedule_timing::INVALID,
    &schedule_timing::NEVER_FIRES,
];

/// The rules that are about a key, whatever its value.
static ABOUT_THE_KEY: &[&Rule] =
    &[&input::DUPLICATE_KEY, &input::INVALID_YAML, &decode::UNKNOWN_KEY, &parameters::READ_ONLY, &parameters::UNKNOWN];

/// The rules that miss a setting, which may be written out of sight.
static ABOUT_AN_ABSENCE: &[&Rule] = &[&rules::MISSING_COMPANION, &SETTING_MISSING];

/// Keys that decide what the keys around them mean.
const SWITCHES: [&str; 14] = [
    "create",
    "createSecret",
    "enabled",
    "gkeEnvironment",
    "inheritFromAzureAD",
    "inheritFromIAMRole",
    "integration",
    "method",
    "mode",
    "primary",
    "provider",
    "target",
    "topology",
    "type",
];

/// What is not known of one tree.
pub(super) struct Doubts<'a> {
    tree: &'a Node,
    placeholders: Vec<Path>,
    /// The sections in which what is not written may yet be set.
    open: Vec<Path>,
}

impl<'a> Doubts<'a> {
    pub(super) fn of(tree: &'a Node, is_partial: bool) -> Self {
        let placeholders = placeholders_in(tree, &Placeholder::ALL);
        let switches = placeholders.iter().filter(|path| path.last_key().is_some_and(|key| SWITCHES.contains(&key)));
        let section = |switch: &Path| match switch.0.as_slice() {
            [Step::Key(first), _, ..] if first != "cluster" && first != "spec" => Path::default().key(first),
            _ => switch.parent().unwrap_or_default(),
        };
        let open = switches.map(section).chain(is_partial.then(Path::default)).collect();
        Self { tree, placeholders, open }
    }

    /// `None` if it rests on something unknown. An error that lacks its proof becomes a warning.
    pub(super) fn weigh(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        let (rule, path) = (diagnostic.rule, &diagnostic.path);
        if ABOUT_THE_KEY.contains(&rule) {
            return (!path.last_key().is_some_and(Placeholder::any_in)).then_some(diagnostic);
        }
        let paths = || std::iter::once(path).chain(diagnostic.related.iter().map(|related| &related.path));
        if paths().any(|path| !path.is_root() && self.placeholders.iter().any(|unknown| unknown.overlaps(path))) {
            return None;
        }
        let is_open = |path: &Path| self.open.iter().any(|section| path.starts_with(section));
        if SELF_CONTAINED.contains(&rule) || !paths().any(is_open) {
            return Some(diagnostic);
        }
        let is_written =
            |path: &Path| self.tree.at(path).is_some_and(|node| node.as_map().is_none() && !node.is_empty());
        if !paths().all(is_written) || ABOUT_AN_ABSENCE.contains(&rule) {
            return None;
        }
        // Both sides of a cross-check are in sight.
        if diagnostic.related.is_empty() {
            diagnostic.severity = diagnostic.severity.min(Severity::Warning);
        }
        Some(diagnostic)
    }
}

/// Before the values are read: refuses the unknowns, or notes those that limit the check.
pub(super) fn report(unknowns: &Unknowns, written: &mut Node, findings: &mut Findings) {
    let allowed = written.dig("checks.allow").map_or(&[][..], Node::items);
    let is_allowed = allowed.iter().any(|id| id.as_str() == Some(UNRESOLVED_VALUE.id));
    let is_refused = !unknowns.are_tolerated && !is_allowed;
    for gap in unknowns.gaps.iter().filter(|gap| is_refused || gap.hides_values && !is_allowed) {
        let finding = findings.report(&UNRESOLVED_VALUE, Place::Text(gap.span, Path::default()), &gap.message);
        match is_refused {
            true => finding.help(gap.help),
            false => finding.severity(Severity::Note).help("only the values in sight were checked"),
        };
    }
    let paths = if is_refused { placeholders_in(written, &unknowns.placeholders) } else { Vec::new() };
    // The stand-in has its own gap.
    for path in paths.into_iter().filter(|path| written.at(path).and_then(Node::as_str) != Some(UNKNOWN)) {
        let message = format!("`{path}` is filled in by another tool");
        findings.report(&UNRESOLVED_VALUE, path, message).help(
            "substitute or decrypt it first, and pipe the file to `pgkube render -`; or, if the text is meant as it \
             stands, allow this rule in `checks.allow`",
        );
    }
    // Otherwise parameters would be judged by the default major.
    if unknowns.are_tolerated && unknowns.is_partial() {
        let major = written.make("version.postgresql", Span::default()).filter(|major| major.is_null());
        major.into_iter().for_each(|major| *major = Node::text(UNKNOWN));
    }
}

fn placeholders_in(tree: &Node, forms: &[Placeholder]) -> Vec<Path> {
    let mut paths = Vec::new();
    if forms.is_empty() {
        return paths;
    }
    tree.walk(&mut |path, node| {
        let is_helms = path.0.first().is_some_and(|first| *first == Step::Key("global".into()));
        let mut texts = node.as_str().into_iter().chain(path.last_key());
        if !is_helms && texts.any(|text| forms.iter().any(|form| form.is_in(text))) {
            paths.push(path.clone());
        }
    });
    paths
}
