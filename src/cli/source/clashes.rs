//! Points the clashes between releases at their lines. Only the releases involved are read again for it.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::Fleet;
use super::fleet::in_parallel;
use crate::across::{self, Clash, Side, Summary};
use crate::compile::{Provenance, provenance};
use crate::diagnostic::{Diagnostic, Findings, Related};
use crate::input::fleet::{Planned, Purpose};

/// `summaries` are those of `all`, in which the selected releases come first.
pub(super) fn diagnose(fleet: &Fleet<'_>, all: &[&Planned], summaries: &[Option<Summary>]) -> Result<Vec<Diagnostic>> {
    let mut clashes = across::check(summaries);
    clashes.retain(|clash| clash.own.release.min(clash.other.release) < fleet.releases.len());
    let mut involved = BTreeMap::<usize, Vec<(usize, &Side)>>::new();
    for (position, clash) in clashes.iter().enumerate() {
        for side in [&clash.own, &clash.other] {
            involved.entry(side.release).or_default().push((position, side));
        }
    }
    let locate = |provenance: &Provenance, clash: &Clash, side: &Side| {
        let is_doubtful = !are_deployed_together(all[clash.own.release], all[clash.other.release], fleet.purpose);
        let mut findings = Findings::default();
        let finding = findings.report(clash.rule, &side.path, &clash.message).help(clash.help).warning_if(is_doubtful);
        provenance.locate(finding.clone())
    };
    let located = in_parallel(&Vec::from_iter(involved), |(release, sides)| {
        let provenance = provenance(fleet.input(all[*release])?);
        Ok(Vec::from_iter(sides.iter().map(|&(at, side)| ((at, *release), locate(&provenance, &clashes[at], side)))))
    })?;
    let mut located = HashMap::<_, _>::from_iter(located.into_iter().flatten());
    let join = |(at, clash): (usize, &Clash)| {
        let (own, other) = (located.remove(&(at, clash.own.release))?, located.remove(&(at, clash.other.release))?);
        let label = format!("{} {}", all[clash.other.release].title(), clash.label);
        let related = vec![Related { path: other.path, location: other.location, label }];
        Some(Diagnostic { related, release: Some(all[clash.own.release].title()), ..own })
    };
    Ok(clashes.iter().enumerate().filter_map(join).collect())
}

/// Two files may be overlays for different environments, unless both were named for one output.
fn are_deployed_together(one: &Planned, other: &Planned, purpose: Purpose) -> bool {
    let file = |release: &Planned| release.declared_in.as_ref().map(|source| source.name.clone());
    file(one) == file(other) && (one.is_listed || !one.is_discovered)
        || purpose == Purpose::Render && !one.is_discovered && !other.is_discovered
}
