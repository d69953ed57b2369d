//! What kustomizations, and those of Flux, do to the files that they build.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::carried::from_the_top;
use super::fields::{filled, items, text};
use super::patch::Patch;
use super::paths::{beside, folder_of, tidy};
use super::recognise::is_kustomization;
use super::repository::{File, Repository};
use crate::yaml::Node;

pub(super) struct Kustomizations {
    /// By their folder.
    files: HashMap<PathBuf, Arc<File>>,
    /// Those that generate a ConfigMap or a Secret, by its name.
    generating: HashMap<String, Vec<Arc<File>>>,
    builds: Vec<Build>,
    /// For each file, the positions of the builds that take it.
    builds_of: HashMap<PathBuf, Vec<usize>>,
}

struct Build {
    owner: Arc<File>,
    /// Every file that goes into it, kustomizations too.
    inputs: HashSet<PathBuf>,
    namespace: Option<Node>,
    /// A prefix or a suffix for every name.
    affix: Option<Node>,
    patches: Vec<Patch>,
    /// A component patches all that is built along with it.
    is_component: bool,
    /// Whether Flux runs its objects through `envsubst`.
    substitutes: bool,
}

impl Kustomizations {
    pub(super) fn of(repository: &Repository<'_>) -> Self {
        let paths = repository.listing().iter().map(PathBuf::as_path).filter(|path| is_kustomization(path));
        let files = Vec::from_iter(repository.read_all(&Vec::from_iter(paths), |_, _| true).into_iter().flatten());
        let mut all = Self {
            files: files.iter().rev().map(|file| (folder_of(&file.path).to_owned(), file.clone())).collect(),
            generating: HashMap::new(),
            builds: Vec::new(),
            builds_of: HashMap::new(),
        };
        for file in &files {
            let generators = ["ConfigMap", "Secret"].into_iter().flat_map(|kind| generators_in(file, kind));
            for name in HashSet::<&str>::from_iter(generators.map(|generator| text(generator, "name"))) {
                all.generating.entry(name.to_owned()).or_default().push(file.clone());
            }
        }
        let build = |owner: &Arc<File>, settings: &Node, namespace: &str, roots: Vec<PathBuf>| Build {
            owner: owner.clone(),
            inputs: all.inputs(repository, roots),
            namespace: filled(settings, namespace).cloned(),
            affix: filled(settings, "namePrefix").or(filled(settings, "nameSuffix")).cloned(),
            patches: Patch::all(repository, owner, settings),
            substitutes: filled(settings, "postBuild").is_some(),
            is_component: text(settings, "kind") == "Component",
        };
        let own = files.iter().filter_map(|file| {
            Some(build(file, file.documents().first()?, "namespace", vec![folder_of(&file.path).into()]))
        });
        let of_flux = repository.objects("Kustomization").filter_map(|(file, object)| {
            let spec = object.get("spec")?;
            let folder = from_the_top(repository, file, text(spec, "path"), |path| repository.is_folder(path))?;
            let components =
                items(spec, "components").iter().filter_map(|name| Some(tidy(&folder.join(name.as_str()?))));
            Some(build(file, spec, "targetNamespace", components.chain([folder.clone()]).collect()))
        });
        let builds: Vec<_> = own.chain(of_flux).collect();
        for (position, build) in builds.iter().enumerate() {
            build.inputs.iter().for_each(|path| all.builds_of.entry(path.clone()).or_default().push(position));
        }
        all.builds = builds;
        all
    }

    fn inputs(&self, repository: &Repository<'_>, mut pending: Vec<PathBuf>) -> HashSet<PathBuf> {
        let mut inputs = HashSet::new();
        while let Some(path) = pending.pop() {
            if !inputs.insert(path.clone()) {
                continue;
            }
            if let Some(file) = self.files.get(&path) {
                let lists = file
                    .documents()
                    .iter()
                    .flat_map(|it| ["resources", "bases", "components"].map(|key| items(it, key)));
                pending.extend(lists.flatten().filter_map(|name| Some(beside(&file.path, name.as_str()?))));
                inputs.insert(file.path.clone());
                continue;
            }
            // Flux builds a folder that has no kustomization from all that is in it.
            let below = repository.listed_in(&path).iter();
            pending.extend(below.filter_map(|file| Some(path.join(file.strip_prefix(&path).ok()?.iter().next()?))));
        }
        inputs
    }

    fn building(&self, path: &Path) -> impl Iterator<Item = &Build> + use<'_> {
        self.builds_of.get(path).into_iter().flatten().map(|&position| &self.builds[position])
    }

    /// The generators of a ConfigMap or a Secret.
    pub(super) fn generators<'a>(
        &'a self,
        kind: &'a str,
        name: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<File>, &'a Node)> {
        let owners = self.generating.get(name).into_iter().flatten();
        let all = owners.flat_map(move |owner| generators_in(owner, kind).iter().map(move |it| (owner, it)));
        all.filter(move |(_, generator)| text(generator, "name") == name)
    }

    /// Whether Flux substitutes variables in the objects of a file.
    pub(super) fn substitutes_in(&self, path: &Path) -> bool {
        self.building(path).any(|build| build.substitutes)
    }

    pub(super) fn is_patch(&self, path: &Path) -> bool {
        self.builds.iter().flat_map(|build| &build.patches).any(|patch| patch.path.as_deref() == Some(path))
    }

    /// A patch that may change an object of `file`.
    pub(super) fn patch_on(&self, file: &File, object: &Node) -> Option<&Patch> {
        let (kind, name) = (text(object, "kind"), text(object, "metadata.name"));
        let fits = |patch: &&Patch| patch.fits(kind, name);
        let reaches =
            |build: &Build| build.inputs.contains(&file.path) || build.is_component && self.joins(file, &build.owner);
        self.builds.iter().find_map(|build| build.patches.iter().find(fits).filter(|_| reaches(build)))
    }

    /// The namespace that the builds of a file give its objects, if they agree.
    pub(super) fn namespace_of(&self, path: &Path) -> Option<(&Arc<File>, &Node)> {
        let naming = Vec::from_iter(self.building(path).filter(|build| build.namespace.is_some()));
        let is_within = |inner: &Build, outer: &Build| {
            !std::ptr::eq(inner, outer)
                && is_kustomization(&inner.owner.path)
                && outer.inputs.contains(&inner.owner.path)
        };
        let mut outermost = naming.iter().filter(|inner| !naming.iter().any(|outer| is_within(inner, outer)));
        let first = outermost.next()?;
        let namespace = first.namespace.as_ref().filter(|_| outermost.all(|other| other.namespace == first.namespace));
        Some((&first.owner, namespace?))
    }

    /// A setting that gives the objects of a file other names.
    pub(super) fn renaming(&self, path: &Path) -> Option<(&Arc<File>, &Node)> {
        self.building(path).find_map(|build| Some((&build.owner, build.affix.as_ref()?)))
    }

    /// Whether two files are in one folder, or some build takes both.
    pub(super) fn joins(&self, one: &File, other: &File) -> bool {
        folder_of(&one.path) == folder_of(&other.path)
            || self.building(&one.path).any(|build| build.inputs.contains(&other.path))
    }
}

fn generators_in<'a>(kustomization: &'a File, kind: &str) -> &'a [Node] {
    let list = if kind == "Secret" { "secretGenerator" } else { "configMapGenerator" };
    kustomization.documents().first().map_or(&[], |settings| items(settings, list))
}
