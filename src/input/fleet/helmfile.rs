//! The releases of a helmfile that is plain YAML.

use super::SEVERAL;
use super::carried::{Carried, Chart};
use super::fields::{filled, items, text};
use super::paths::beside;
use super::planned::Planned;
use super::recognise::is_cluster_chart;
use super::repository::{CHART_FILE, File, Repository};
use super::stack::{Stack, escaped};
use crate::input::{Placeholder, SetKind};
use crate::parallel;
use crate::yaml::Node;

pub(super) fn plan(repository: &Repository<'_>, file: &File, helmfile: &Node) -> Vec<Planned> {
    let plan_one = |release: &Node| {
        let stack = values(repository, file, release);
        let (chart, folder) = (text(release, "chart"), beside(&file.path, text(release, "chart")));
        let prefix = chart.split('/').next().unwrap_or_default();
        let source = items(helmfile, "repositories").iter().find(|source| text(source, "name") == prefix);
        let chart = if chart.is_empty() || release.get("installed").and_then(Node::as_bool) == Some(false) {
            return Vec::new();
        } else if repository.is_file(&folder.join(CHART_FILE)) {
            Chart::Local(folder)
        } else if is_cluster_chart(chart, source.map_or("", |source| text(source, "url")), Some(&stack.layers.tree)) {
            Chart::Cluster
        } else {
            return Vec::new();
        };
        let carried = Carried {
            namespace: filled(release, "namespace"),
            labels: release.get("labels"),
            destination: release.dig_str("kubeContext"),
            ..Carried::new(file, filled(release, "name"), stack)
        };
        carried.plan(repository, &chart)
    };
    parallel::map(items(helmfile, "releases"), SEVERAL, plan_one).flatten().collect()
}

fn values(repository: &Repository<'_>, file: &File, release: &Node) -> Stack {
    let mut stack = Stack::new(file);
    for item in items(release, "values").iter().chain(items(release, "secrets")) {
        let Some(name) = item.as_str() else {
            stack.add(item.clone());
            continue;
        };
        let path = beside(&file.path, name);
        repository.claim(&path);
        match repository.existing(&path).filter(|_| !name.ends_with(".gotmpl")) {
            Some(values) => stack.add_file(&values, item.span),
            None => stack.hide(item.span, "only helmfile can read these values"),
        }
    }
    for (key, kind) in [("set", SetKind::Typed), ("setString", SetKind::String)] {
        for item in items(release, key) {
            match item.get("value").and_then(|value| Some((value.as_str()?, value.span))) {
                Some((value, span)) if Placeholder::any_in(value) => stack.set_text(text(item, "name"), value, span),
                Some((value, span)) => stack.set(kind, text(item, "name"), &escaped(value, &[',', '{', '}']), span),
                None => stack.set_unknown(text(item, "name"), item.span, "only helmfile can read this value"),
            }
        }
    }
    let unread = ["inherit", "condition", "valuesTemplate", "setTemplate", "jsonPatches", "strategicMergePatches"];
    for entry in release.entries().iter().filter(|entry| unread.contains(&entry.key.as_str())) {
        stack.hide(entry.key_span, format!("only helmfile can apply `{}`", entry.key));
    }
    stack
}
