//! Which files declare releases, and which hold the objects that those refer to. Only what is asked for is parsed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::fields::text;
use super::paths::is_yaml;
use super::recognise::{holds_definitions, may_declare};
use super::repository::{File, Repository};
use crate::yaml::Node;

/// The kinds that can be looked up.
const KINDS: [&str; 8] = [
    "ConfigMap",
    "GitRepository",
    "HelmChart",
    "HelmRelease",
    "HelmRepository",
    "Kustomization",
    "OCIRepository",
    "Secret",
];

pub(super) struct Index {
    skimmed: Vec<Skimmed>,
    objects: [OnceLock<Objects>; KINDS.len()],
}

struct Skimmed {
    path: PathBuf,
    may_declare: bool,
    may_hold: [bool; KINDS.len()],
}

/// Those of one kind.
struct Objects {
    files: Vec<Arc<File>>,
    /// Positions in `files`.
    by_name: HashMap<String, Vec<usize>>,
}

impl Index {
    pub(super) fn of(repository: &Repository<'_>) -> Self {
        let listed = repository.listing().iter().filter(|path| is_yaml(path));
        let mut paths = Vec::from_iter(listed.chain(&repository.given).map(PathBuf::as_path));
        paths.sort();
        paths.dedup();
        let skimmed = repository.skim(&paths, |path, text| {
            let (kinds, may_declare) = (kinds_in(text), may_declare(path, text));
            let may_hold = KINDS.map(|kind| kinds.contains(&kind));
            let matters = may_declare || may_hold.contains(&true) && !holds_definitions(text);
            (matters && !repository.is_template(path)).then(|| Skimmed { path: path.into(), may_declare, may_hold })
        });
        Self { skimmed, objects: Default::default() }
    }
}

impl Repository<'_> {
    /// The files that may declare a release.
    pub(super) fn declaring(&self) -> Vec<Arc<File>> {
        self.parsed(|file| file.may_declare)
    }

    pub(super) fn objects<'s>(&'s self, kind: &'s str) -> impl Iterator<Item = (&'s Arc<File>, &'s Node)> {
        self.of_kind(kind).into_iter().flat_map(|all| &all.files).flat_map(move |file| objects_in(file, kind))
    }

    pub(super) fn named<'s>(&'s self, kind: &'s str, name: &'s str) -> impl Iterator<Item = (&'s Arc<File>, &'s Node)> {
        let holders = |all: &'s Objects| all.by_name.get(name).into_iter().flatten().map(|&at| &all.files[at]);
        let objects = self.of_kind(kind).into_iter().flat_map(holders).flat_map(move |file| objects_in(file, kind));
        objects.filter(move |(_, object)| text(object, "metadata.name") == name)
    }

    fn of_kind(&self, kind: &str) -> Option<&Objects> {
        let slot = KINDS.iter().position(|known| *known == kind)?;
        Some(self.index().objects[slot].get_or_init(|| {
            let files = self.parsed(|file| file.may_hold[slot]);
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for (position, file) in files.iter().enumerate() {
                for (_, object) in objects_in(file, kind) {
                    by_name.entry(text(object, "metadata.name").to_owned()).or_default().push(position);
                }
            }
            by_name.values_mut().for_each(Vec::dedup);
            Objects { files, by_name }
        }))
    }

    fn parsed(&self, is_wanted: impl Fn(&&Skimmed) -> bool) -> Vec<Arc<File>> {
        let paths = Vec::<&Path>::from_iter(self.index().skimmed.iter().filter(is_wanted).map(|file| &*file.path));
        self.read_all(&paths, |_, _| true).into_iter().flatten().collect()
    }
}

fn objects_in<'a>(file: &'a Arc<File>, kind: &'a str) -> impl Iterator<Item = (&'a Arc<File>, &'a Node)> {
    file.objects().filter(move |object| text(object, "kind") == kind).map(move |object| (file, object))
}

/// The kinds that the objects in a text may have. Beside a `kind` at the margin, the others are only references.
fn kinds_in(text: &str) -> Vec<&str> {
    let mut kinds = Vec::new();
    for document in Some(text).filter(|text| text.contains("kind")).into_iter().flat_map(|text| text.split("\n---")) {
        let kind_at = |(at, key): (usize, &str)| {
            let value = document[at + key.len()..].trim_start_matches(['"', '\'', ' ']).strip_prefix(':')?;
            let kind = value.split(|it: char| !it.is_ascii_alphabetic()).find(|word| !word.is_empty())?;
            Some((at == 0 || document[..at].ends_with('\n'), kind))
        };
        let mut all = Vec::from_iter(document.match_indices("kind").filter_map(kind_at));
        if all.iter().any(|(is_at_margin, kind)| *is_at_margin && !kind.ends_with("List")) {
            all.retain(|(is_at_margin, _)| *is_at_margin);
        }
        kinds.extend(all.into_iter().map(|(_, kind)| kind));
    }
    kinds
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reference_is_no_object() {
        for (text, expected) in [
            ("kind: HelmRelease\nspec: {chartRef: {kind: HelmChart}}\n---\nkind:  'Secret'\r\n", "HelmRelease Secret"),
            ("kind: Secret\n--- {\"kind\": \"ConfigMap\"}", "Secret ConfigMap"),
            ("kind: List\nitems:\n- kind: Secret\n", "List Secret"),
            ("note: a kind of Secret", ""),
        ] {
            assert_eq!(super::kinds_in(text).join(" "), expected);
        }
    }
}
