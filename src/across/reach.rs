//! Tells from its values alone that a release cannot meet some others, which spares compiling it.
//!
//! Every clash rests on a name that both sides have: of an object, a release, a folder in a store or a host. A release
//! gets each such name from its own name or `fullnameOverride` and a suffix, or has it written in its values.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

use super::summary::{Role, Summary};
use crate::input::Input;
use crate::yaml::Node;

const FULL_NAME: &str = "fullnameOverride";
/// Beyond this, parsing a file is quicker than searching it for each name.
const MOST_SEARCHES: usize = 200;

/// The names through which some releases can meet another.
pub struct Reach {
    names: BTreeSet<String>,
    labels: BTreeSet<String>,
}

impl Reach {
    pub fn of<'a>(summaries: impl IntoIterator<Item = &'a Summary>) -> Self {
        let (mut names, mut labels) = (BTreeSet::new(), BTreeSet::new());
        for summary in summaries {
            let folders = summary.writes.iter().chain(&summary.reads).filter_map(|it| it.server.rsplit('/').next());
            let host = summary.host.as_deref().and_then(|host| host.split('.').next());
            let peer = if let Role::Site { peer, .. } = &summary.role { Some(peer.as_str()) } else { None };
            let objects = summary.objects.iter().map(|object| object.name.as_str());
            names.extend(folders.chain(host).chain(peer).chain(objects).chain([&*summary.cluster]).map(str::to_owned));
            labels.extend(summary.label.clone());
        }
        Self { names, labels }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Whether a values file may bear on [`Self::may_include`]. An escape can spell anything.
    pub fn may_be_in(&self, text: &str) -> bool {
        let mut words = self.names.iter().map(String::as_str).chain([FULL_NAME, "\\"]);
        self.names.len() > MOST_SEARCHES || words.any(|word| text.contains(word))
    }

    pub fn may_include(&self, input: &Input) -> bool {
        let (name, values) = (input.identity.name.as_str(), &input.layers.tree);
        let overridden = values.dig_str(FULL_NAME).filter(|full| !full.is_empty());
        has_start(&self.labels, name)
            || has_start(&self.names, overridden.unwrap_or(name).trim_end_matches('-'))
            || self.is_mentioned_in(values)
    }

    /// As a text, a step of a path, or the start of a host's name.
    fn is_mentioned_in(&self, node: &Node) -> bool {
        let starts_with_one = |step: &str| {
            let mut ends = step.match_indices(['-', '.']).map(|(at, _)| at).chain([step.len()]);
            ends.any(|end| self.names.contains(&step[..end]))
        };
        let mut children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.node));
        node.as_str().is_some_and(|text| text.split('/').any(starts_with_one))
            || children.any(|child| self.is_mentioned_in(child))
    }
}

fn has_start(names: &BTreeSet<String>, start: &str) -> bool {
    names.range::<str, _>((Included(start), Unbounded)).next().is_some_and(|name| name.starts_with(start))
}
