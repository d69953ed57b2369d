//! The values that Argo CD hands to Helm for one source.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::argo_variables::Variables;
use super::carried::tops;
use super::fields::{is_set, items, text};
use super::glob::{Glob, is_pattern};
use super::repository::{File, Repository};
use super::stack::Stack;
use super::umbrella::VALUES_FILE;
use crate::input::{Placeholder, SetKind};
use crate::yaml::Node;

pub(super) struct Helm<'a> {
    pub repository: &'a Repository<'a>,
    pub file: &'a File,
    /// The chart's, if it is in the repository.
    pub folder: Option<&'a Path>,
    /// All of the Application's.
    pub sources: &'a [Node],
    pub variables: Variables<'a>,
}

impl Helm<'_> {
    /// `written` is `source` before an ApplicationSet filled it in.
    pub(super) fn values(&self, source: &Node, written: &Node, mut stack: Stack) -> Stack {
        self.add_files(source, &mut stack);
        let object = source.dig("helm.valuesObject").filter(|it| !it.is_null());
        match (object, source.dig_str("helm.values"), written.dig("helm.values")) {
            (Some(values), ..) => stack.add(values.clone()),
            (None, Some(yaml), Some(written)) => stack.add_embedded(yaml, written),
            _ => {}
        }
        self.add_parameters(source, &mut stack);
        for parameter in items(source, "helm.fileParameters") {
            let (name, at) = (text(parameter, "name"), parameter.get("path").unwrap_or(parameter).span);
            let paths = self.find(text(parameter, "path")).unwrap_or_default();
            match paths.first().and_then(|path| self.repository.text_of(path)) {
                Some(value) => stack.set_text(name, &value, at),
                None => stack.set_unknown(name, at, "this file is not in the repository"),
            }
            stack.reads.extend(paths);
        }
        stack
    }

    /// A file counts once: where it is first named, or else where a pattern first finds it.
    fn add_files(&self, source: &Node, stack: &mut Stack) {
        let names = items(source, "helm.valueFiles").iter().map(|item| (item.as_str().unwrap_or_default(), item.span));
        let all = Vec::from_iter(names.map(|(name, at)| (name, at, self.find(name))));
        let named = all.iter().filter(|(name, ..)| !is_pattern(name)).flat_map(|(.., paths)| paths).flatten();
        let (named, mut seen) = (HashSet::<&PathBuf>::from_iter(named), HashSet::new());
        for (position, (name, at, paths)) in all.iter().enumerate() {
            // A remote chart's own values change nothing only if they come first.
            let may_be_absent = match *name == VALUES_FILE && self.folder.is_none() {
                true => position == 0,
                false => *name == VALUES_FILE || is_set(source, "helm.ignoreMissingValueFiles"),
            };
            if paths.as_ref().is_none_or(|paths| paths.is_empty() && !may_be_absent) {
                stack.hide(*at, format!("the values file `{name}` is not in the repository"));
            }
            let paths = paths.iter().flatten().filter(|path| !(is_pattern(name) && named.contains(path)));
            for file in paths.filter(|path| seen.insert(*path)).filter_map(|path| self.repository.existing(path)) {
                self.repository.claim(&file.path);
                stack.add_file(&file, *at);
            }
        }
    }

    /// Helm applies flags kind by kind. Within a kind Argo CD keeps no order, so a list's items may be in any.
    fn add_parameters(&self, source: &Node, stack: &mut Stack) {
        let indexes = |name: &str| {
            Vec::from_iter(name.split('[').skip(1).filter_map(|rest| rest.split(']').next()?.parse::<usize>().ok()))
        };
        let mut parameters = Vec::from_iter(items(source, "helm.parameters"));
        parameters.sort_by_cached_key(|parameter| (is_set(parameter, "forceString"), indexes(text(parameter, "name"))));
        for parameter in parameters {
            let kind = if is_set(parameter, "forceString") { SetKind::String } else { SetKind::Typed };
            let (name, at) = (text(parameter, "name"), parameter.get("value").unwrap_or(parameter).span);
            match self.variables.expand(text(parameter, "value")) {
                Some(list) if list.starts_with('{') && list.ends_with('}') => stack.set(kind, name, &list, at),
                Some(value) => stack.set(kind, name, &value.replace("\\,", ",").replace(',', "\\,"), at),
                None => stack.set_unknown(name, at, "this value is filled in by Argo CD"),
            }
        }
    }

    /// A name starts at the chart, or with `$REF/` or `/` at the top of a repository. `None` if it cannot be known.
    fn find(&self, name: &str) -> Option<Vec<PathBuf>> {
        let is_reference = |first: &str| self.sources.iter().any(|source| source.dig_str("ref") == Some(first));
        let in_reference = name.strip_prefix('$').and_then(|name| name.split_once('/')).filter(|it| is_reference(it.0));
        let name = self.variables.expand(in_reference.map_or(name, |(_, name)| name))?;
        if Placeholder::any_in(&name) || name.contains("://") {
            return None;
        }
        let find = |top: &Path| Glob::ValueFiles.find(self.repository, top, &name);
        let found = match in_reference.is_some() || name.starts_with('/') && self.folder.is_some() {
            true => tops(self.repository, self.file).map(find).find(|paths| !paths.is_empty()),
            false => self.folder.map(find),
        };
        Some(found.unwrap_or_default())
    }
}
