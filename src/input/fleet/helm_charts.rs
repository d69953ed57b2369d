//! The charts that a kustomization inflates itself, under `helmCharts`.

use super::SEVERAL;
use super::carried::{Carried, Chart};
use super::fields::{filled, items, text};
use super::paths::beside;
use super::planned::Planned;
use super::recognise::is_cluster_chart;
use super::repository::{File, Repository};
use super::stack::Stack;
use crate::parallel;
use crate::yaml::Node;

pub(super) fn plan(repository: &Repository<'_>, file: &File, kustomization: &Node) -> Vec<Planned> {
    let plan_one = |entry: &Node| {
        let mut stack = Stack::new(file);
        let add_file = |stack: &mut Stack, name: &Node| {
            let path = beside(&file.path, name.as_str().unwrap_or_default());
            repository.claim(&path);
            match repository.existing(&path) {
                Some(values) => stack.add_file(&values, name.span),
                None => stack.hide(name.span, "this values file is not in the repository"),
            }
        };
        let inline = filled(entry, "valuesInline").cloned().unwrap_or_default();
        let manner = text(entry, "valuesMerge");
        if manner == "merge" {
            stack.add(inline.clone());
        }
        let own = filled(entry, "valuesFile").filter(|_| manner != "replace" || inline.is_null());
        own.into_iter().for_each(|name| add_file(&mut stack, name));
        if manner != "merge" {
            stack.add(inline);
        }
        items(entry, "additionalValuesFiles").iter().for_each(|name| add_file(&mut stack, name));
        if let Some(patch) = items(kustomization, "patches").first() {
            stack.alter(patch.span, "this patch may change the chart's objects");
        }
        let chart = match text(entry, "repo") {
            "" => {
                let home = kustomization.dig_str("helmGlobals.chartHome").unwrap_or("charts");
                Chart::Local(beside(&file.path, home).join(text(entry, "name")))
            }
            address if is_cluster_chart(text(entry, "name"), address, Some(&stack.layers.tree)) => Chart::Cluster,
            _ => return Vec::new(),
        };
        let namespace = filled(kustomization, "namespace").or(filled(entry, "namespace"));
        Carried { namespace, ..Carried::new(file, filled(entry, "releaseName"), stack) }.plan(repository, &chart)
    };
    parallel::map(items(kustomization, "helmCharts"), SEVERAL, plan_one).flatten().collect()
}
