//! A release becomes Kubernetes objects, one submodule a target.

mod cloudnativepg;
mod console;
mod extras;
mod metadata;
pub mod monitoring;
mod origin;
mod overrides;
mod retype;
pub mod statefulset;
mod template;
mod written;

pub use extras::add_extras;
pub use origin::Origin;
pub use overrides::OVERRIDE_UNMATCHED;
pub use template::TemplateError;

use crate::diagnostic::Findings;
use crate::manifest::{self, Object};
use crate::parallel;
use crate::release::Release;
use crate::yaml::Node;

/// Objects, and beside each the part of the values that it was made from.
#[derive(Debug, Default)]
pub struct Rendered {
    pub objects: Vec<Object>,
    pub origins: Vec<Origin>,
}

/// What others refer to comes first, so that the stream applies cleanly from the top.
const KIND_ORDER: [&str; 14] = [
    "Namespace",
    "CustomResourceDefinition",
    "ServiceAccount",
    "Role",
    "RoleBinding",
    "Secret",
    "ConfigMap",
    "PersistentVolumeClaim",
    "ClusterImageCatalog",
    "ImageCatalog",
    "ObjectStore",
    "Service",
    "Cluster",
    "StatefulSet",
];

/// The objects for the operator, before overrides.
pub fn render(release: &Release, findings: &mut Findings) -> Result<Rendered, TemplateError> {
    let mut rendered = Rendered::default();
    cloudnativepg::render(release, &mut rendered, findings)?;
    console::render(release, &mut rendered)?;
    Ok(rendered)
}

fn pruned(mut body: Node) -> Object {
    manifest::prune(&mut body);
    Object { body }
}

impl Rendered {
    fn add(&mut self, origin: Origin, body: Node) {
        self.objects.push(pruned(body));
        self.origins.push(origin);
    }

    /// An object for each item of a list.
    fn add_each<Item: Send>(
        &mut self,
        items: impl ExactSizeIterator<Item = Item>,
        origin: impl Fn(usize) -> Origin,
        fill: impl Fn(Item) -> Result<Node, TemplateError> + Sync,
    ) -> Result<(), TemplateError> {
        for (index, object) in parallel::map_for(items.len(), items, |item| fill(item).map(pruned)).enumerate() {
            self.objects.push(object?);
            self.origins.push(origin(index));
        }
        Ok(())
    }

    fn sort(&mut self) {
        let rank =
            |object: &Object| KIND_ORDER.iter().position(|&kind| kind == object.kind()).unwrap_or(KIND_ORDER.len());
        let mut both: Vec<_> = self.objects.drain(..).zip(self.origins.drain(..)).collect();
        both.sort_by_cached_key(|(object, _)| rank(object));
        (self.objects, self.origins) = both.into_iter().unzip();
    }
}
