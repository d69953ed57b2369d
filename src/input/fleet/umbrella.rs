//! Charts in the repository that depend on the `cluster` chart, directly or through another.

use std::path::{Path, PathBuf};

use super::fields::{filled, items, text};
use super::paths::tidy;
use super::recognise::{is_cluster_chart, is_top_key};
use super::repository::{CHART_FILE, Repository};
use super::stack::Stack;
use crate::yaml::Node;

pub(super) const VALUES_FILE: &str = "values.yaml";
/// Ends a cycle of dependencies.
const MOST_LEVELS: usize = 5;

/// The alias and the values of each `cluster` chart that is switched on.
pub(super) fn instances(repository: &Repository<'_>, folder: &Path, stack: Stack) -> Vec<(Option<String>, Stack)> {
    descend(repository, folder, None, stack, 0)
}

/// Marks the charts that this one depends on: they are only complete as its parts.
pub(super) fn claim_parts(repository: &Repository<'_>, folder: &Path, chart: &Node) {
    let parts = items(chart, "dependencies").iter().filter_map(|dependency| local(repository, folder, dependency));
    parts.for_each(|part| repository.claim(&part.join(CHART_FILE)));
}

/// The keys under which the chart's dependencies get their values.
pub(super) fn keys(chart: &Node) -> impl Iterator<Item = &str> {
    items(chart, "dependencies").iter().map(key)
}

fn descend(
    repository: &Repository<'_>,
    folder: &Path,
    alias: Option<&str>,
    mut stack: Stack,
    level: usize,
) -> Vec<(Option<String>, Stack)> {
    let Some(file) = repository.existing(&folder.join(CHART_FILE)).filter(|_| level < MOST_LEVELS) else {
        return Vec::new();
    };
    let Some(chart) = file.documents().first() else { return Vec::new() };
    repository.claim(&file.path);
    stack.uses(&file);
    let defaults = repository.existing(&folder.join(VALUES_FILE));
    defaults.iter().for_each(|defaults| repository.claim(&defaults.path));
    let is_replaced = std::mem::take(&mut stack.replaces_defaults);
    let beneath = defaults.clone().filter(|_| !is_replaced);
    if is_cluster_chart(text(chart, "name"), "", defaults.as_ref().and_then(|file| file.documents().first())) {
        let whole = defaults.map(|file| file.text.source.span(0..usize::MAX));
        stack.layers.unknowns.vendored_defaults = whole.unwrap_or_default();
        stack.reads.extend(beneath.iter().map(|file| file.path.clone()));
        return vec![(alias.map(str::to_owned), Stack { beneath, ..stack })];
    }
    if items(chart, "dependencies").is_empty() {
        return Vec::new();
    }
    if let Some(defaults) = &beneath {
        stack = stack.over(defaults);
    }
    let tree = std::mem::take(&mut stack.layers.tree);
    let mut found = Vec::new();
    for dependency in items(chart, "dependencies").iter().filter(|it| is_enabled(it, &tree)) {
        let (key, alias) = (key(dependency), filled(dependency, "alias").and_then(Node::as_str));
        let values = tree.get(key);
        let inner = || without_parents_keys(repository, folder, key, stack.within(key, values));
        if let Some(part) = local(repository, folder, dependency) {
            let is_last = text(dependency, "name") == "cluster";
            found.extend(descend(
                repository,
                &part,
                alias,
                if is_last { inner() } else { stack.within(key, values) },
                level + 1,
            ));
        } else if is_cluster_chart(text(dependency, "name"), text(dependency, "repository"), values) {
            found.push((alias.map(str::to_owned), inner()));
        }
    }
    found
}

fn key(dependency: &Node) -> &str {
    filled(dependency, "alias").and_then(Node::as_str).unwrap_or(text(dependency, "name"))
}

fn local(repository: &Repository<'_>, folder: &Path, dependency: &Node) -> Option<PathBuf> {
    let path = match text(dependency, "repository") {
        "" => folder.join("charts").join(text(dependency, "name")),
        address => tidy(&folder.join(address.strip_prefix("file://")?)),
    };
    repository.is_file(&path.join(CHART_FILE)).then_some(path)
}

/// As in Helm, the first condition that is set decides, and then any tag.
fn is_enabled(dependency: &Node, values: &Node) -> bool {
    let condition = text(dependency, "condition").split(',').find_map(|path| values.dig(path.trim())?.as_bool());
    let tags = items(dependency, "tags").iter().filter_map(|tag| values.get("tags")?.get(tag.as_str()?)?.as_bool());
    condition.or_else(|| tags.reduce(|one, other| one || other)).unwrap_or(true)
}

/// An umbrella may keep settings for its own templates in the subchart's section. They are no unknown keys.
fn without_parents_keys(repository: &Repository<'_>, folder: &Path, section: &str, mut stack: Stack) -> Stack {
    let Some(map) = stack.layers.tree.as_map_mut().filter(|map| map.0.iter().any(|entry| !is_top_key(&entry.key)))
    else {
        return stack;
    };
    let templates = repository.templates_of(folder);
    // A section whose name has a dash is reached through `index`, and often kept in a variable.
    let is_indexed = templates.contains(&format!(".Values \"{section}\""));
    let is_read = |key: &str| {
        let forms = if is_indexed { vec![format!(".{key}"), format!("\"{key}\"")] } else { Vec::new() };
        forms.iter().chain([&format!("{section}.{key}")]).any(|form| {
            let mut rests = templates.split(form.as_str()).skip(1);
            rests.any(|rest| !rest.starts_with(|next: char| next.is_ascii_alphanumeric()))
        })
    };
    map.0.retain(|entry| is_top_key(&entry.key) || !is_read(&entry.key));
    stack
}
