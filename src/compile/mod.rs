//! The pipeline that every command goes through. It is pure: the same input gives the same bytes.

mod manifests;
mod provenance;
mod reading;
mod registry;
mod unknowns;

pub use manifests::{check_manifests, check_manifests_in_sight};
pub use provenance::Provenance;
pub use registry::all_rules;

use std::collections::BTreeSet;

use crate::decode::UNKNOWN_KEY;
use crate::diagnostic::{Diagnostic, Finding, Findings, Place, Severity, has_errors};
use crate::input::Input;
use crate::manifest::Object;
use crate::release::{self, Release};
use crate::render::{self, Rendered, TemplateError, statefulset};
use crate::rules;
use crate::values::Target;
use crate::yaml::Path;

#[derive(Debug)]
pub struct Compiled {
    /// In the order in which they apply. There are none if there is an error.
    pub objects: Vec<Object>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there is an error.
    pub release: Option<Box<Release>>,
    /// Locates further findings about this release.
    pub provenance: Provenance,
}

impl Compiled {
    pub fn has_errors(&self) -> bool {
        has_errors(&self.diagnostics)
    }
}

/// Where unknowns are tolerated, only the diagnostics are sound: the objects may hold stand-ins, or be missing.
pub fn compile(input: Input) -> Result<Compiled, TemplateError> {
    let (are_tolerated, is_partial) = (input.layers.unknowns.are_tolerated, input.layers.unknowns.is_partial());
    let vendored = input.layers.unknowns.vendored_defaults;
    let mut compiled = run_stages(input)?;
    if are_tolerated && !compiled.diagnostics.is_empty() {
        let is_vendored = |found: &Diagnostic| found.location.as_ref().is_some_and(|at| vendored.contains(at.span));
        compiled.diagnostics.retain(|found| *found.rule != UNKNOWN_KEY || !is_vendored(found));
        let doubts = unknowns::Doubts::of(&compiled.provenance.written, is_partial);
        compiled.diagnostics = compiled.diagnostics.into_iter().filter_map(|found| doubts.weigh(found)).collect();
    }
    Ok(compiled)
}

/// Only what locates further findings, for a fraction of the work of [`compile`].
pub fn provenance(input: Input) -> Provenance {
    reading::read(input).0
}

fn run_stages(input: Input) -> Result<Compiled, TemplateError> {
    let (provenance, mut findings, read) = reading::read(input);
    let Some(read) = read else {
        return Ok(Compiled {
            objects: Vec::new(),
            diagnostics: provenance.locate_all(findings),
            release: None,
            provenance,
        });
    };
    // A stage that follows an error works on stand-ins, so what it says about those places is dropped.
    let mut doubtful = BTreeSet::from_iter(read.skipped);
    let mut found = Findings::default();
    let release = release::resolve(&provenance.identity, read.values, read.tree, &mut found);
    let mut rendered = render::render(&release, &mut found)?;
    let mut of_objects = Vec::new();
    if release.target == Target::StatefulSet {
        statefulset::check(&release, &mut found);
        let mut before_lowering = check_objects(&release, &rendered);
        before_lowering.0.retain(statefulset::bears_on_target);
        of_objects.push(before_lowering);
        rendered = statefulset::lower(&release, rendered)?;
    }
    render::add_extras(&release, &mut rendered, &mut found);
    keep_sound(&mut findings, found, &mut doubtful);
    doubtful.extend(release.abandoned.iter().cloned());

    let allowed = &release.values.checks.allow;
    of_objects.push(check_objects(&release, &rendered));
    for mut found in of_objects {
        found.0.retain(|finding| !allowed.iter().any(|id| id == finding.rule.id));
        keep_sound(&mut findings, found, &mut doubtful);
    }
    registry::apply_allowed(allowed, &mut findings);

    let diagnostics = provenance.locate_all(findings);
    let (objects, release) =
        if has_errors(&diagnostics) { (Vec::new(), None) } else { (rendered.objects, Some(Box::new(release))) };
    Ok(Compiled { objects, diagnostics, release, provenance })
}

/// Runs the rules, and says each finding in terms of the values.
fn check_objects(release: &Release, rendered: &Rendered) -> Findings {
    let mut findings = Findings::default();
    let context = rules::Context { operator: release.operator, origin: rules::Origin::Generated };
    rules::check(&rendered.objects, &context, &mut findings);
    findings.0.iter_mut().for_each(|finding| rendered.trace(release, finding));
    findings
}

fn keep_sound(findings: &mut Findings, found: Findings, doubtful: &mut BTreeSet<Path>) {
    let is_doubtful = |path: &Path| {
        let is_below_one = std::iter::successors(path.parent(), Path::parent).any(|above| doubtful.contains(&above));
        is_below_one || doubtful.range(path..).next().is_some_and(|below| below.starts_with(path))
    };
    let is_sound = |finding: &Finding| {
        let places = std::iter::once(&finding.place).chain(finding.related.iter().map(|(place, _)| place));
        !places.map(Place::path).any(|path| !path.is_root() && is_doubtful(path))
    };
    findings.0.extend(found.0.into_iter().filter(is_sound));
    let errors =
        findings.0.iter().filter(|finding| finding.severity == Severity::Error && *finding.rule != UNKNOWN_KEY);
    doubtful.extend(errors.map(|finding| finding.place.path().clone()).filter(|path| !path.is_root()));
}
