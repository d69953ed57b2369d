//! A HelmRelease's values, with those in ConfigMaps and Secrets that the repository holds or generates.

use std::path::Path;
use std::sync::Arc;

use super::fields::{filled, is_set, items, text};
use super::paths::beside;
use super::repository::{File, Repository};
use super::spans::start_of;
use super::stack::Stack;
use super::substitution::Substitution;
use crate::input::{Placeholder, SetKind};
use crate::manifest::decode_base64;
use crate::yaml::{Node, Value};

const QUOTES: [char; 2] = ['"', '\''];

pub(super) fn values(repository: &Repository<'_>, file: &File, release: &Node, spec: &Node) -> Stack {
    let namespace = release.dig_str("metadata.namespace");
    let mut all = References { repository, file, namespace, stack: Stack::new(file), substitution: Default::default() };
    let mut inline = spec.get("values").cloned().unwrap_or_default();
    for reference in items(spec, "valuesFrom") {
        if filled(reference, "targetPath").is_none() || inline.as_map().is_none() {
            all.add(reference);
            continue;
        }
        let before = all.stack.layers.tree.clone();
        all.stack.add(inline.clone());
        all.add(reference);
        write_through(&mut inline, &before, &all.stack.layers.tree);
    }
    let References { mut stack, mut substitution, .. } = all;
    stack.add(inline);
    let mut texts = Vec::new();
    spec.get("values").into_iter().for_each(|values| {
        values.walk(&mut |_, node| texts.extend(node.as_str().map(|it| (it, start_of(&file.text.source, node.span)))));
    });
    substitution.add(repository, file, release, &texts);
    substitution.mark(&mut stack);
    stack
}

/// Flux merges the inline values before it sets a `targetPath`, and once more at the end. So the `targetPath` beats
/// them only where the first merge shared their memory: in a list, and in a map that no earlier merge had brought.
fn write_through(inline: &mut Node, before: &Node, after: &Node) {
    for entry in inline.as_map_mut().into_iter().flat_map(|map| &mut map.0) {
        let Some(after) = after.get(&entry.key) else { continue };
        let is_same_node = entry.node.span == after.span;
        match (&mut entry.node.value, before.get(&entry.key).filter(|it| it.as_map().is_some())) {
            (Value::Map(_), Some(before)) => write_through(&mut entry.node, before, after),
            (Value::Map(_), None) if after.as_map().is_some() => entry.node = after.clone(),
            (Value::List(items), _) if is_same_node => {
                items.iter_mut().zip(after.items()).for_each(|(item, after)| item.clone_from(after));
            }
            _ => {}
        }
    }
}

struct References<'a> {
    repository: &'a Repository<'a>,
    file: &'a File,
    namespace: Option<&'a str>,
    stack: Stack,
    substitution: Substitution,
}

/// What a key of a ConfigMap or a Secret holds.
enum Content {
    File(Arc<File>),
    /// The text, and the scalar that holds it.
    Scalar(String, Node),
}

impl<'a> References<'a> {
    fn add(&mut self, reference: &'a Node) {
        let (kind, name) = (text(reference, "kind"), text(reference, "name"));
        let key = filled(reference, "valuesKey").and_then(Node::as_str).unwrap_or("values.yaml");
        let target = filled(reference, "targetPath").and_then(|path| Some((path.as_str()?, path.span)));
        let at = reference.entries().first().map_or(reference.span, |entry| entry.key_span);
        let mut content = self.content(kind, name, key);
        let missing = format!("the {kind} `{name}` is not in the repository, or its `{key}` cannot be read there");
        if content.is_none() && kind == "Secret" && target.is_none() {
            // External Secrets often makes the Secret from a template in a ConfigMap of the same name.
            content = self.content("ConfigMap", name, key);
            if content.is_some() {
                let help = "list the release in pgkube.yaml, and refer to an existing Secret for its credentials";
                self.stack.refuse(at, &missing, help);
            }
        }
        let stack = &mut self.stack;
        match (target, content) {
            (None, Some(Content::File(values))) => stack.add_file(&values, at),
            (None, Some(Content::Scalar(yaml, written))) => stack.add_embedded(&yaml, &written),
            (None, None) => stack.hide(at, missing),
            (Some((path, _)), None) => stack.set_unknown(path, at, missing),
            (Some((path, at)), Some(content)) => match content.text() {
                value if is_set(reference, "literal") => stack.set_text(path, value, at),
                value if unquoted(value).is_some() => stack.set(SetKind::String, path, value.trim_matches(QUOTES), at),
                // Flux escapes nothing, so a comma starts another pair.
                value => stack.set(SetKind::Typed, path, value, at),
            },
        }
    }

    fn content(&mut self, kind: &'a str, name: &'a str, key: &str) -> Option<Content> {
        let (holder, object) = self.origin(kind, name)?;
        let content = match object.get("kind") {
            Some(_) => in_object(object, key),
            None => in_generator(self.repository, holder, object, key),
        }?;
        let (source, written, at) = match &content {
            Content::File(file) => (&**file, content.text(), file.text.source.span(0..0)),
            Content::Scalar(_, node) => (&**holder, node.as_str()?, start_of(&holder.text.source, node.span)),
        };
        self.stack.uses(source);
        // A generated Secret is in base64 by the time that Flux substitutes.
        let texts = (kind != "Secret" || object.get("kind").is_some()).then_some((written, at));
        self.substitution.add(self.repository, holder, object, texts.as_slice());
        Some(content)
    }

    /// The object, or the generator that makes it.
    fn origin(&self, kind: &'a str, name: &'a str) -> Option<(&'a Arc<File>, &'a Node)> {
        let kustomizations = self.repository.kustomizations();
        let is_here = |(_, object): &(&Arc<File>, &Node)| {
            self.namespace.zip(object.dig_str("metadata.namespace")).is_none_or(|(one, other)| one == other)
        };
        let all = || kustomizations.generators(kind, name).chain(self.repository.named(kind, name).filter(is_here));
        let mut candidates = Vec::from_iter(all().filter(|(holder, _)| kustomizations.joins(self.file, holder)));
        // A name with a placeholder is another one in each folder.
        if candidates.is_empty() && !Placeholder::any_in(name) {
            candidates.extend(all());
        }
        for (holder, generator) in &candidates {
            let paths = items(generator, "files").iter().filter_map(|item| item.as_str()?.rsplit('=').next());
            paths.for_each(|path| self.repository.claim(&beside(&holder.path, path)));
        }
        // Of several environments' none is the right one.
        candidates.pop().filter(|_| candidates.is_empty())
    }
}

impl Content {
    fn text(&self) -> &str {
        match self {
            Content::File(file) => &file.text.source.text,
            Content::Scalar(text, _) => text,
        }
    }
}

fn in_object(object: &Node, key: &str) -> Option<Content> {
    let written = object.get("stringData").and_then(|data| data.get(key));
    let is_encoded = written.is_none() && text(object, "kind") == "Secret";
    let written = written.or_else(|| object.get("data")?.get(key))?;
    let text = written.as_str().filter(|text| !text.starts_with("ENC["))?;
    let decoded = || String::from_utf8(decode_base64(text)?).ok();
    Some(Content::Scalar(if is_encoded { decoded()? } else { text.into() }, written.clone()))
}

fn in_generator(repository: &Repository<'_>, holder: &File, generator: &Node, key: &str) -> Option<Content> {
    let literal = items(generator, "literals").iter().find_map(|written| {
        let value = written.as_str()?.strip_prefix(key)?.strip_prefix('=')?;
        Some(Content::Scalar(unquoted(value).unwrap_or(value).into(), written.clone()))
    });
    literal.or_else(|| {
        let mut files = items(generator, "files").iter().filter_map(Node::as_str);
        let path = files.find_map(|item| match item.split_once('=') {
            Some((own, path)) => (own == key).then_some(path),
            None => Path::new(item).ends_with(key).then_some(item),
        });
        repository.existing(&beside(&holder.path, path?)).map(Content::File)
    })
}

fn unquoted(text: &str) -> Option<&str> {
    QUOTES.into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}
