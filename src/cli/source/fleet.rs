//! Works through releases in parallel, and keeps their order.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::clashes;
use super::progress::Progress;
use crate::across::{Reach, Summary};
use crate::compile::{Compiled, compile};
use crate::diagnostic::{Diagnostic, has_errors};
use crate::input::fleet::{Manifests, Planned, Purpose};
use crate::input::{Files, Input};
use crate::parallel;
use crate::values::SETTING_MISSING;

/// Stands in during a check, of which nothing is printed or applied.
const UNNAMED_NAMESPACE: &str = "default";

pub(in crate::cli) struct Fleet<'a> {
    pub files: &'a dyn Files,
    pub purpose: Purpose,
    /// The selected ones, in the order in which they are declared.
    pub releases: Vec<Planned>,
    /// The others. They are read only to see whether they clash with a selected one.
    pub bystanders: Vec<Planned>,
    /// For a check.
    pub manifests: Vec<Manifests>,
    /// Faults of the files that declare releases.
    pub diagnostics: Vec<Diagnostic>,
}

pub(in crate::cli) struct Outcome<T> {
    /// One for each release that has no error of its own.
    pub products: Vec<T>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Outcome<T> {
    pub(in crate::cli) fn has_errors(&self) -> bool {
        has_errors(&self.diagnostics)
    }
}

impl Fleet<'_> {
    /// Reads a release's files.
    pub(in crate::cli) fn input(&self, release: &Planned) -> Result<Input> {
        let mut input = release.input(self.files);
        if let (Ok(input), Purpose::Check) = (&mut input, self.purpose) {
            input.identity.namespace.get_or_insert_with(|| UNNAMED_NAMESPACE.into());
        }
        match &release.declared_in {
            Some(file) => input.with_context(|| {
                let line = file.line_of(release.identity.span.range().start);
                format!("in release {} ({}:{line})", release.title(), file.name)
            }),
            None => Ok(input?),
        }
    }

    /// Gives a namespace to each release that names none.
    pub(in crate::cli) fn default_namespace(&mut self, mut of: impl FnMut(&Planned) -> Result<String>) -> Result<()> {
        for release in self.releases.iter_mut().filter(|release| release.identity.namespace.is_none()) {
            release.identity.namespace = Some(of(release)?);
        }
        for release in self.bystanders.iter_mut().filter(|release| release.identity.namespace.is_none()) {
            release.identity.namespace = of(release).ok();
        }
        Ok(())
    }

    /// Compiles every release. `keep` takes what is needed of one that has no error, so that its trees can go at once.
    pub(in crate::cli) fn compile<T: Send>(
        &self,
        keep: impl Fn(&Planned, Compiled) -> Result<T> + Sync,
    ) -> Result<Outcome<T>> {
        let all = Vec::from_iter(self.releases.iter().chain(&self.bystanders));
        let results = in_parallel(&self.releases, |release| {
            let (summary, mut compiled) = self.summarised(release, self.input(release)?)?;
            let diagnostics = std::mem::take(&mut compiled.diagnostics);
            let product = if has_errors(&diagnostics) { None } else { Some(keep(release, compiled)?) };
            Ok((product, diagnostics, summary))
        })?;
        let (products, of_releases, mut summaries): (Vec<_>, Vec<_>, Vec<_>) = results.into_iter().collect();
        summaries.extend(self.summaries_of_bystanders(&summaries)?);
        let mut diagnostics = self.diagnostics.clone();
        diagnostics.extend(once_each(self.releases.iter().zip(of_releases)));
        diagnostics.extend(clashes::diagnose(self, &all, &summaries)?);
        Ok(Outcome { products: products.into_iter().flatten().collect(), diagnostics })
    }

    fn summarised(&self, release: &Planned, input: Input) -> Result<(Option<Summary>, Compiled)> {
        let is_alone = self.releases.len() + self.bystanders.len() == 1;
        let is_comparable = !is_alone && !release.is_fragment && !input.layers.unknowns.is_partial();
        let compiled = compile(input)?;
        let checked = compiled.release.as_ref().filter(|_| is_comparable);
        Ok((checked.map(|checked| Summary::of(release, checked, &compiled.objects)), compiled))
    }

    /// Only those are compiled that may meet a selected release, or be the source of one that does.
    fn summaries_of_bystanders(&self, selected: &[Option<Summary>]) -> Result<Vec<Option<Summary>>> {
        let mut summaries = Vec::from_iter(self.bystanders.iter().map(|_| None));
        if self.bystanders.is_empty() {
            return Ok(summaries);
        }
        let mut reach = Reach::of(selected.iter().flatten());
        for _ in 0..2 {
            let open = Vec::from_iter((0..summaries.len()).filter(|&at| summaries[at].is_none() && !reach.is_empty()));
            let found = in_parallel(&open, |&at| {
                let release = &self.bystanders[at];
                let outline = release.only_files_that(self.files, |text| reach.may_be_in(text)).input(self.files);
                let input = outline.is_ok_and(|outline| reach.may_include(&outline)).then(|| self.input(release));
                Ok(input.and_then(|input| self.summarised(release, input.ok()?).ok()?.0))
            })?;
            reach = Reach::of(found.iter().flatten().filter(|summary| summary.reads_a_folder()));
            open.into_iter().zip(found).for_each(|(at, summary)| summaries[at] = summary);
        }
        Ok(summaries)
    }
}

/// The results in order, or the first failure in that order. One item starts no thread.
pub(super) fn in_parallel<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> Result<T> + Sync) -> Result<Vec<T>> {
    let progress = Progress::new(items.len());
    parallel::map(items, 2, |item| progress.count(work(item))).collect()
}

/// Names each diagnostic's release, and says once what a shared file causes in many.
fn once_each<'a>(all: impl Iterator<Item = (&'a Planned, Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    let mut causes = HashMap::new();
    let mut kept: Vec<(Diagnostic, Vec<&Planned>)> = Vec::new();
    for (release, diagnostics) in all {
        for diagnostic in diagnostics {
            // A key that is missing has no place of its own: its cause is the setting that asks for it.
            let asking = diagnostic.related.iter().find_map(|related| related.location.as_ref());
            let cause = asking.filter(|_| diagnostic.rule.id == SETTING_MISSING.id);
            let cause = cause.or(diagnostic.location.as_ref()).map(|at| (at.source.name.clone(), at.span.range()));
            let key = (diagnostic.rule.id, diagnostic.path.clone(), diagnostic.message.clone(), cause);
            let position = *causes.entry(key).or_insert(kept.len());
            if position == kept.len() {
                kept.push((diagnostic, Vec::new()));
            }
            kept[position].1.push(release);
        }
    }
    let name = |(diagnostic, releases): (Diagnostic, Vec<&Planned>)| {
        let release = match releases[..] {
            [first, ..] if first.declared_in.is_none() => None,
            [only] => Some(only.title()),
            [first, second] => Some(format!("{} and {}", first.title(), second.title())),
            [first, ..] => Some(format!("{} and {} more", first.title(), releases.len() - 1)),
            [] => None,
        };
        Diagnostic { release, ..diagnostic }
    };
    kept.into_iter().map(name).collect()
}
