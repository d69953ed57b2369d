//! Argo CD ApplicationSets: a template, filled in once for each set of parameters.

use super::SEVERAL;
use super::argo::{self, Application};
use super::expression::fill;
use super::fields::{filled, is_set, items};
use super::generators::Generators;
use super::planned::Planned;
use super::repository::{File, Repository};
use super::stack::Stack;
use crate::input::Placeholder;
use crate::parallel;
use crate::yaml::{Node, Nulls, Path};

const VALUES_OBJECT: &str = "spec.source.helm.valuesObject";

pub(super) fn plan(repository: &Repository<'_>, file: &File, set: &Node) -> Vec<Planned> {
    let Some(template) = set.dig("spec.template") else { return Vec::new() };
    let is_go = is_set(set, "spec.goTemplate");
    let mut base = Stack::new(file);
    base.layers.unknowns.placeholders.push(Placeholder::Template);
    if let Some(patch) = filled(set, "spec.templatePatch") {
        let start = patch.span.range().start;
        base.alter(file.text.source.span(start..start), "`templatePatch` may change the Applications");
    }
    let mut releases = Vec::new();
    for generator in items(set, "spec.generators") {
        let mut base = base.clone();
        let own = generator.entries().iter().find_map(|entry| filled(&entry.node, "template"));
        let template = own.map_or_else(|| template.clone(), |own| over(template, own));
        let elements = Generators { repository, file, is_go }.run(generator).unwrap_or_else(|| {
            let at = generator.entries().first().map_or(generator.span, |entry| entry.key_span);
            base.refuse(at, "only Argo CD can run this generator", "list the releases in pgkube.yaml");
            vec![Node::empty_map().into()]
        });
        let planned = parallel::map(&elements, SEVERAL, |element| {
            let (mut filled, mut base) = (template.clone(), base.clone());
            fill(&mut filled, &element.parameters, is_go);
            base.reads.extend(element.reads.iter().cloned());
            argo::plan(repository, file, &Application { declared: set, written: &template, filled: &filled }, &base)
        });
        releases.extend(planned.flatten());
    }
    releases
}

/// A generator's own template wins where it says something. To Argo CD, `valuesObject` is one value.
fn over(template: &Node, own: &Node) -> Node {
    fn drop_empty(node: &mut Node) {
        if let Some(map) = node.as_map_mut() {
            map.0.iter_mut().filter(|entry| entry.key != "valuesObject").for_each(|it| drop_empty(&mut it.node));
            map.0.retain(|entry| !entry.node.is_empty());
        }
    }
    let (mut template, mut own) = (template.clone(), own.clone());
    drop_empty(&mut own);
    if own.dig(VALUES_OBJECT).is_some() {
        template.take(&Path::from(VALUES_OBJECT));
    }
    template.merge(own, Nulls::Keep);
    template
}
