//! Checks across releases, which neither of two can show by itself.

mod reach;
mod rules;
mod summary;

use std::collections::HashMap;

pub use reach::Reach;
pub use rules::RULES;
use rules::{PEER_FOLDER_MISMATCH, SHARED_ARCHIVE, SHARED_OBJECT, SOURCE_MAJOR_MISMATCH, TWO_PRIMARIES};
use summary::{Address, Role};
pub use summary::{Summary, is_service_of};

use crate::diagnostic::Rule;
use crate::yaml::Path;

const PRIMARY: &str = "replica.topologySettings.distributed.primary";

/// A fault of one release, in the light of another.
#[derive(Debug)]
pub struct Clash {
    pub rule: &'static Rule,
    pub message: String,
    pub own: Side,
    pub other: Side,
    /// What the other release does, to follow its name.
    pub label: String,
    pub help: &'static str,
}

#[derive(Debug)]
pub struct Side {
    /// A position among the summaries.
    pub release: usize,
    /// In the native values. The root stands for the release's name.
    pub path: Path,
}

type Member<'a> = (usize, &'a Summary);

/// A release that has no summary is left out. Either side may allow a rule.
pub fn check(summaries: &[Option<Summary>]) -> Vec<Clash> {
    let all = Vec::from_iter(summaries.iter().enumerate().filter_map(|(at, summary)| Some((at, summary.as_ref()?))));
    let mut writers = HashMap::<&Address, Vec<Member>>::new();
    for &member in &all {
        member.1.writes.iter().for_each(|folder| writers.entry(&folder.address).or_default().push(member));
    }
    let mut clashes = shared_objects(&all);
    for &member in &all {
        let first = member.1.writes.as_ref().map(|folder| writers[&folder.address][0]);
        clashes.extend(first.filter(|first| first.0 != member.0).and_then(|first| shared_archive(member, first)));
        let Some(source) = source_of(member, &all, &writers) else { continue };
        clashes.extend([other_major, two_primaries, other_folder].iter().filter_map(|check| check(member, source)));
    }
    let allows =
        |side: &Side, rule: &Rule| summaries[side.release].iter().any(|it| it.allowed.iter().any(|id| id == rule.id));
    clashes.retain(|clash| !allows(&clash.own, clash.rule) && !allows(&clash.other, clash.rule));
    clashes
}

fn side(release: usize, path: impl Into<Path>) -> Side {
    Side { release, path: path.into() }
}

/// One clash for each release, since a shared name shows in all its objects.
fn shared_objects(all: &[Member]) -> Vec<Clash> {
    let (mut objects, mut labels) = (HashMap::new(), HashMap::new());
    let mut clashes = Vec::new();
    for &(own, summary) in all {
        let owners =
            summary.objects.iter().map(|object| (*objects.entry((&summary.site, object)).or_insert(own), object));
        let shared = owners.filter(|(owner, _)| *owner != own).min_by_key(|(_, object)| object.kind != "Cluster");
        let namesake = summary
            .label
            .as_ref()
            .map(|label| *labels.entry((&summary.site, &summary.namespace, label)).or_insert(own));
        let (other, message, label) = match (shared, namesake.filter(|first| *first != own)) {
            (Some((other, object)), _) => {
                (other, format!("two releases render the {} `{}`", object.kind, object.name), "renders it too")
            }
            (None, Some(other)) => (other, "two releases have this name in one namespace".into(), "has it too"),
            (None, None) => continue,
        };
        clashes.push(Clash {
            rule: &SHARED_OBJECT,
            message,
            own: side(own, ""),
            other: side(other, ""),
            label: label.into(),
            help: "give one of them another name or namespace; in a release file, `context` tells clusters apart",
        });
    }
    clashes
}

fn shared_archive((own, summary): Member, (other, first): Member) -> Option<Clash> {
    let folder = summary.writes.as_ref()?;
    Some(Clash {
        rule: &SHARED_ARCHIVE,
        message: format!("two clusters archive into one folder, `{}`", folder.server),
        own: side(own, &folder.at),
        other: side(other, &first.writes.as_ref()?.at),
        label: "archives there too".into(),
        help: "give the newer cluster another path or `serverName`",
    })
}

/// The one release that this one is restored from or follows.
fn source_of<'a>(
    (own, summary): Member,
    all: &[Member<'a>],
    writers: &HashMap<&Address, Vec<Member<'a>>>,
) -> Option<Member<'a>> {
    let only = |candidates: &mut dyn Iterator<Item = Member<'a>>| {
        let mut others = candidates.filter(|(other, _)| *other != own);
        others.next().filter(|_| others.next().is_none())
    };
    if summary.role == Role::Own {
        return None;
    }
    if let Some(writers) = summary.reads.as_ref().and_then(|folder| writers.get(&folder.address)) {
        return only(&mut writers.iter().copied());
    }
    let Role::Site { peer, .. } = &summary.role else {
        return only(&mut all.iter().copied().filter(|(_, other)| summary.connects_to(other)));
    };
    // By name, unless that site follows a namesake of this one in another environment.
    let follows_this = |other: &Summary| {
        let followed = other.reads.as_ref().and_then(|folder| writers.get(&folder.address));
        matches!(&other.role, Role::Site { peer, .. } if *peer == summary.cluster)
            && followed.is_none_or(|writers| writers.iter().any(|(writer, _)| *writer == own))
    };
    only(&mut all.iter().copied().filter(|(_, other)| other.cluster == *peer && follows_this(other)))
}

fn other_major((own, summary): Member, (other, source): Member) -> Option<Clash> {
    let ((major, at), (source_major, source_at)) = summary.major.zip(source.major)?;
    let is_followed = matches!(summary.role, Role::Site { is_primary: true, .. });
    (major != source_major && !is_followed).then(|| Clash {
        rule: &SOURCE_MAJOR_MISMATCH,
        message: format!("PostgreSQL {major} cannot read the data of its source, which runs {source_major}"),
        own: side(own, at),
        other: side(other, source_at),
        label: format!("is the source, and runs {source_major}"),
        help: "run the source's major, or change it on the way with `mode: import`",
    })
}

fn two_primaries((own, summary): Member, (other, peer): Member) -> Option<Clash> {
    let is_primary = |summary: &Summary| matches!(summary.role, Role::Site { is_primary: true, .. });
    (is_primary(summary) && is_primary(peer) && own > other).then(|| Clash {
        rule: &TWO_PRIMARIES,
        message: "both sites of this pair are primary".into(),
        own: side(own, PRIMARY),
        other: side(other, PRIMARY),
        label: "is primary too".into(),
        help: "set `primary: false` on one of them",
    })
}

fn other_folder((own, summary): Member, (other, peer): Member) -> Option<Clash> {
    let (read, written) = summary.reads.as_ref().zip(peer.writes.as_ref())?;
    let difference = if read.address.path == written.address.path { "at another endpoint" } else { "elsewhere" };
    (matches!(summary.role, Role::Site { .. }) && read.address != written.address).then(|| Clash {
        rule: &PEER_FOLDER_MISMATCH,
        message: "this site reads a folder that its peer does not write".into(),
        own: side(own, &read.at),
        other: side(other, &written.at),
        label: format!("archives {difference}"),
        help: "give the source the endpoint, bucket and path of the peer's backups",
    })
}
