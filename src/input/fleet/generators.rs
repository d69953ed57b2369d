//! The generators of an ApplicationSet that need nothing but the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::carried::tops;
use super::expression::{fill, normalised, parameter, printed};
use super::fields::{filled, is_set, items, text};
use super::glob::Glob;
use super::paths::{folder_of, name_of};
use super::repository::{File, Repository};
use crate::input::Placeholder;
use crate::yaml::{Node, Nulls, Value};

pub(super) struct Generators<'a> {
    pub repository: &'a Repository<'a>,
    pub file: &'a File,
    pub is_go: bool,
}

/// What one Application is made from.
pub(super) struct Element {
    pub parameters: Node,
    pub reads: Vec<PathBuf>,
}

impl From<Node> for Element {
    fn from(parameters: Node) -> Self {
        Self { parameters, reads: Vec::new() }
    }
}

impl Generators<'_> {
    /// `None` if only Argo CD can run it.
    pub(super) fn run(&self, generator: &Node) -> Option<Vec<Element>> {
        self.run_under(generator, &Node::empty_map())
    }

    /// `outer` has the parameters of the first generator of a matrix.
    fn run_under(&self, generator: &Node, outer: &Node) -> Option<Vec<Element>> {
        let [only] = Vec::from_iter(generator.entries().iter().filter(|entry| entry.key != "selector"))[..] else {
            return None;
        };
        let mut settings = only.node.clone();
        fill(&mut settings, outer, self.is_go);
        let all = match only.key.as_str() {
            "list" if filled(&settings, "elementsYaml").is_none() => {
                items(&settings, "elements").iter().cloned().map(Element::from).collect()
            }
            "git" => {
                let mut all = self.in_git(&settings)?;
                all.iter_mut().for_each(|element| self.add_values(&only.node, outer, &mut element.parameters));
                all
            }
            "matrix" => self.matrix(&settings)?,
            _ => return None,
        };
        let Some(selector) = filled(generator, "selector") else { return Some(all) };
        let judged = all.into_iter().map(|it| Some(selects(selector, &it.parameters)?.then_some(it)));
        Some(judged.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn matrix(&self, settings: &Node) -> Option<Vec<Element>> {
        let [first, second] = items(settings, "generators") else { return None };
        let mut all = Vec::new();
        for outer in self.run(first)? {
            for mut inner in self.run_under(second, &outer.parameters)? {
                inner.parameters.merge(outer.parameters.clone(), Nulls::Keep);
                inner.reads.extend(outer.reads.iter().cloned());
                all.push(inner);
            }
        }
        Some(all)
    }

    /// A generator's `values` are templates over its other parameters.
    fn add_values(&self, settings: &Node, outer: &Node, parameters: &mut Node) {
        let Some(mut values) = filled(settings, "values").cloned() else { return };
        let mut known = parameters.clone();
        known.merge(outer.clone(), Nulls::Keep);
        fill(&mut values, &known, self.is_go);
        self.put(parameters, "values", values);
    }

    /// `None` if nothing fits, since the generator is then about another repository.
    fn in_git(&self, settings: &Node) -> Option<Vec<Element>> {
        let (glob, patterns) = match items(settings, "directories") {
            [] => (Glob::GeneratorFiles, items(settings, "files")),
            folders => (Glob::GeneratorFolders, folders),
        };
        if patterns.iter().any(|pattern| Placeholder::any_in(text(pattern, "path"))) {
            return None;
        }
        let find = |top: &Path, is_excluded: bool| {
            let patterns = patterns.iter().filter(|pattern| is_set(pattern, "exclude") == is_excluded);
            BTreeSet::from_iter(patterns.flat_map(|pattern| glob.find(self.repository, top, text(pattern, "path"))))
        };
        let mut tops = tops(self.repository, self.file).map(|top| (top, find(top, false)));
        let (top, included) = tops.find(|(_, found)| !found.is_empty())?;
        let mut all = Vec::new();
        for path in included.difference(&find(top, true)) {
            let file = (glob == Glob::GeneratorFiles).then(|| self.repository.existing(path)).flatten();
            let place = match &file {
                Some(_) => self.path_parameters(folder_of(path).strip_prefix(top).ok()?, Some(name_of(path))),
                None => self.path_parameters(path.strip_prefix(top).ok()?, None),
            };
            file.iter().for_each(|file| self.repository.claim(&file.path));
            let content = file.as_ref().and_then(|file| file.documents().first()).filter(|it| !it.is_null());
            let content = content.cloned().unwrap_or_else(Node::empty_map);
            for mut parameters in if content.as_map().is_some() { vec![content] } else { content.items().to_vec() } {
                match (text(settings, "pathParamPrefix"), self.is_go) {
                    ("", _) => self.put(&mut parameters, "path", place.clone()),
                    (prefix, true) => self.put(&mut parameters, prefix, Node::from_iter([("path", place.clone())])),
                    (prefix, false) => self.put(&mut parameters, &format!("{prefix}.path"), place.clone()),
                }
                all.push(Element { parameters, reads: file.iter().map(|file| file.path.clone()).collect() });
            }
        }
        Some(all)
    }

    fn path_parameters(&self, folder: &Path, file: Option<&str>) -> Node {
        let mut segments = Vec::from_iter(folder.iter().map(|name| name.to_string_lossy()));
        if segments.is_empty() {
            segments.push(".".into());
        }
        let names = [("basename", segments.last().map(|name| &**name)), ("filename", file)];
        let names = names.into_iter().filter_map(|(key, name)| Some((key, name?))).flat_map(|(key, name)| {
            [(key.to_owned(), Node::text(name)), (format!("{key}Normalized"), Node::text(normalised(name)))]
        });
        let path = Node::text(segments.join("/"));
        let segments = segments.iter().map(|name| Node::text(&**name));
        if self.is_go {
            let segments = Value::List(segments.collect()).into();
            return names.chain([("path".into(), path), ("segments".into(), segments)]).collect();
        }
        names
            .chain(segments.enumerate().map(|(at, name)| (format!("[{at}]"), name)))
            .chain([("".into(), path)])
            .collect()
    }

    /// Without Go templates, parameters are flat: `name.key`, `name[0]`, and `name` itself for the key `""`.
    fn put(&self, parameters: &mut Node, name: &str, group: Node) {
        let Some(map) = parameters.as_map_mut() else { return };
        if self.is_go {
            return map.insert(name, group);
        }
        for entry in group.entries() {
            let dot = if entry.key.is_empty() || entry.key.starts_with('[') { "" } else { "." };
            map.insert(&format!("{name}{dot}{}", entry.key), entry.node.clone());
        }
    }
}

/// A label selector over the parameters. `None` if it cannot be judged.
fn selects(selector: &Node, parameters: &Node) -> Option<bool> {
    let value_of = |key: &str| parameter(parameters, key).and_then(printed);
    let labels = selector.get("matchLabels").map_or(&[][..], Node::entries);
    let mut holds = true;
    for label in labels {
        let wanted = label.node.as_str().filter(|text| !Placeholder::any_in(text))?;
        holds &= value_of(&label.key).as_deref() == Some(wanted);
    }
    for term in items(selector, "matchExpressions") {
        let value = value_of(text(term, "key"));
        let is_among = value.is_some() && items(term, "values").iter().any(|it| it.as_str() == value.as_deref());
        holds &= match text(term, "operator") {
            "In" => is_among,
            "NotIn" => !is_among,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => return None,
        };
    }
    Some(holds)
}
