//! A release before its values files are read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::repository::File;
use super::stack::Stack;
use crate::input::{Files, Input, Layers, SetKind, Text, Unreadable};
use crate::release::Identity;
use crate::yaml::{Node, Source};

/// The name of a release that is only checked, where nothing gives it one.
pub const UNNAMED: &str = "release";

/// Small, so that a fleet can be held whole while only a few releases at a time are trees.
#[derive(Debug, Clone, Default)]
pub struct Planned {
    pub identity: Identity,
    /// The kube context that its release file names.
    pub context: Option<String>,
    /// The Kubernetes cluster that a carrier names. It is no kube context, and only tells sites apart.
    pub destination: Option<String>,
    pub labels: Vec<(String, String)>,
    /// Whether its name is [`UNNAMED`] for want of the real one.
    pub is_unnamed: bool,
    /// Whether a release file lists it.
    pub is_listed: bool,
    /// Whether the file that declares it was not itself asked for.
    pub is_discovered: bool,
    /// Bare values or a patch: enough to check, and no release.
    pub is_fragment: bool,
    /// Whether what cannot be known of it is checked around, and not refused.
    pub tolerates_unknowns: bool,
    /// The files that it is made from, as absolute paths.
    pub reads: Vec<PathBuf>,
    /// The file that declares it. Flags have none.
    pub declared_in: Option<Arc<Source>>,
    /// Lowest first.
    pub layers: Vec<Layer>,
}

#[derive(Debug, Clone)]
pub enum Layer {
    File(Arc<ValuesFile>),
    /// A map in the file that declares the release.
    Inline(Arc<Node>),
    Flag(SetKind, String),
    /// All that a carrier gives. It replaces the layers below it.
    Merged(Arc<Layers>),
    /// It goes under the layers before it.
    Beneath(ChartDefaults),
}

#[derive(Debug, Clone)]
pub struct ChartDefaults(Arc<File>);

#[derive(Debug)]
pub struct ValuesFile {
    pub path: PathBuf,
    parsed: OnceLock<Text>,
}

impl ValuesFile {
    pub fn new(path: impl Into<PathBuf>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), parsed: OnceLock::new() })
    }

    /// A file that several releases share is parsed once, and so is standard input, which can be read only once.
    fn text(self: &Arc<Self>, files: &dyn Files) -> Result<Text, Unreadable> {
        if let Some(text) = self.parsed.get() {
            return Ok(text.clone());
        }
        let text = Text::read(files, &self.path)?;
        let is_kept = Arc::strong_count(self) > 1 || self.path == Path::new("-");
        Ok(if is_kept { self.parsed.get_or_init(|| text).clone() } else { text })
    }
}

impl Planned {
    /// Reads and merges its values.
    pub fn input(&self, files: &dyn Files) -> Result<Input, Unreadable> {
        let mut layers = Layers::default();
        self.declared_in.iter().for_each(|source| layers.sources.add(source.clone()));
        for layer in &self.layers {
            match layer {
                Layer::File(file) => layers.add_text(file.text(files)?),
                Layer::Inline(values) => layers.add_node(Node::clone(values)),
                Layer::Flag(kind, argument) => layers.set(*kind, argument, files)?,
                Layer::Merged(merged) => layers = Layers::clone(merged),
                Layer::Beneath(ChartDefaults(file)) => layers = Stack { layers, ..Stack::default() }.over(file).layers,
            }
        }
        layers.unknowns.are_tolerated = self.tolerates_unknowns;
        Ok(Input { identity: self.identity.clone(), layers })
    }

    /// Without those of its own files whose text does not matter, to spare them the parser.
    pub fn only_files_that(&self, files: &dyn Files, matter: impl Fn(&str) -> bool) -> Planned {
        let is_kept = |layer: &&Layer| match layer {
            Layer::File(file) if Arc::strong_count(file) == 1 => {
                files.read(&file.path).ok().is_none_or(|bytes| matter(&encoding_rs::UTF_8.decode(&bytes).0))
            }
            _ => true,
        };
        let layers = self.layers.iter().filter(is_kept).cloned().collect();
        Planned { identity: self.identity.clone(), layers, ..Planned::default() }
    }

    pub(super) fn with_values(&self, alias: Option<String>, Stack { layers, reads, beneath, .. }: Stack) -> Planned {
        let identity = Identity { alias, ..self.identity.clone() };
        let beneath = beneath.map(|file| Layer::Beneath(ChartDefaults(file)));
        let layers = std::iter::once(Layer::Merged(Arc::new(layers))).chain(beneath).collect();
        Planned { identity, layers, reads, ..self.clone() }
    }

    /// The Kubernetes cluster that it is for, if it names one.
    pub fn site(&self) -> Option<&str> {
        self.context.as_deref().or(self.destination.as_deref())
    }

    /// For example `shop/orders`, or `shop/orders (west)` with a context.
    pub fn title(&self) -> String {
        let Identity { name, namespace, alias, .. } = &self.identity;
        let mut title = match (&self.declared_in, namespace) {
            (Some(file), _) if self.is_unnamed => file.name.clone(),
            (_, Some(namespace)) => format!("{namespace}/{name}"),
            (_, None) => name.clone(),
        };
        title.extend(alias.iter().map(|alias| format!(":{alias}")));
        title.extend(self.site().map(|site| format!(" ({site})")));
        title
    }
}
