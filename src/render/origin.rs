//! The way back from a field of an object to the values that it came from.

use super::Rendered;
use super::cloudnativepg::{self, in_store};
use super::overrides::override_at;
use crate::diagnostic::{Finding, Fix, Place};
use crate::release::Release;
use crate::yaml::{Node, Path, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Cluster,
    /// An item of the list at this path, whose keys are those of the object's spec.
    Item(&'static str, usize),
    Pooler(usize),
    /// The cluster's, or that of a pooler.
    PodMonitor(Option<usize>),
    BackupStore,
    SourceStore,
    /// A position in the release's Secrets.
    Secret(usize),
    Extra(usize),
    /// The keys of the object's spec are those of this section.
    Spec(&'static str),
    /// The object as a whole comes from this section.
    Section(&'static str),
}

/// A path in an object, to be matched against prefixes.
#[derive(Clone, Copy)]
pub(super) struct Field<'a>(pub &'a [Step]);

impl<'a> Field<'a> {
    pub(super) fn under(self, prefix: &str) -> Option<Field<'a>> {
        self.0.strip_prefix(Path::from(prefix).0.as_slice()).map(Field)
    }

    /// The same steps below a path in the values.
    pub(super) fn below(self, values: impl Into<Path>) -> Path {
        values.into().then(self.0)
    }

    /// By the first pair whose prefix fits.
    pub(super) fn by_table(self, table: &[(&str, &str)]) -> Option<Path> {
        table.iter().find_map(|&(prefix, values)| Some(self.under(prefix)?.below(values)))
    }

    pub(super) fn split_index(self) -> Option<(usize, Field<'a>)> {
        match self.0 {
            [Step::Index(index), rest @ ..] => Some((*index, Field(rest))),
            _ => None,
        }
    }
}

impl Origin {
    /// The root stands for the release's own name.
    pub fn values_path(self, release: &Release, path: &Path) -> Path {
        let field = Field(&path.0);
        let spec = field.under("spec").unwrap_or(Field(&[]));
        if let Some(shared) = self.in_metadata(release, field) {
            return shared;
        }
        match self {
            Origin::Cluster => cloudnativepg::in_cluster(release, spec),
            Origin::Item(list, index) => {
                let own = spec.below(Path::from(list).index(index));
                // A schedule that names no method has that of the backups' plugin.
                let is_inherited = spec.under("method").is_some() && release.tree.at(&own).is_none_or(Node::is_empty);
                if is_inherited && !release.values.backups.plugin_name.is_empty() {
                    "backups.pluginName".into()
                } else {
                    own
                }
            }
            Origin::Pooler(index) => {
                let nested = spec.below(Path::from("poolers").index(index));
                let is_nested = release.tree.at(&Path(nested.0.iter().take(4).cloned().collect())).is_some();
                let flat = spec.under("pgbouncer").filter(|_| !is_nested);
                flat.map_or(nested, |flat| flat.below(Path::from("poolers").index(index)))
            }
            Origin::PodMonitor(pooler) => {
                let endpoint = spec.under("podMetricsEndpoints[0]").unwrap_or(Field(&[]));
                endpoint.below(pod_monitor(pooler))
            }
            Origin::BackupStore | Origin::SourceStore => match spec.under("configuration") {
                Some(store) => in_store(release, self, store),
                None if spec.under("retentionPolicy").is_some() => "backups.retentionPolicy".into(),
                None => in_store(release, self, spec),
            },
            Origin::Secret(index) => {
                let named_by = release.secrets[index].named_by.as_str();
                // Only a Secret that is given as `{name, key}` has a key of the user's choosing.
                let is_key = field.under("data").is_some_and(|key| !key.0.is_empty());
                match named_by.strip_suffix(".name") {
                    Some(reference) if is_key => Path::from(reference).key("key"),
                    _ => named_by.into(),
                }
            }
            Origin::Extra(index) => field.below(Path::from("extraObjects").index(index)),
            Origin::Spec(section) => spec.below(section),
            Origin::Section(section) => section.into(),
        }
    }

    fn in_metadata(self, release: &Release, field: Field<'_>) -> Option<Path> {
        let field = field.under("metadata")?;
        let written = |path: Path| release.tree.at(&path).is_some_and(|node| !node.is_empty()).then_some(path);
        let cluster_name =
            || written("fullnameOverride".into()).or_else(|| written("nameOverride".into())).unwrap_or_default();
        if let Origin::Extra(index) = self
            && release.tree.at(&field.below(Path::from("extraObjects").index(index).key("metadata"))).is_some()
        {
            return None;
        }
        if let Some(label) = field.under("labels") {
            let own = |pooler| written(label.below(pod_monitor(pooler).key("labels")));
            let of_monitor =
                if let Origin::PodMonitor(pooler) = self { own(pooler).or_else(|| own(None)) } else { None };
            let of_pooler =
                if let Origin::PodMonitor(Some(index)) = self { Some(item_name("poolers", index)) } else { None };
            let additional = || written(label.below("cluster.additionalLabels"));
            return Some(of_monitor.or_else(additional).or(of_pooler).unwrap_or_else(cluster_name));
        }
        if field.under("name").is_none() {
            return field.by_table(&[("annotations", "cluster.annotations"), ("namespace", "namespaceOverride")]);
        }
        Some(match self {
            Origin::Item(list, index) => {
                written(Path::from(list).index(index).key("objectName")).unwrap_or_else(|| item_name(list, index))
            }
            Origin::Pooler(index) | Origin::PodMonitor(Some(index)) => item_name("poolers", index),
            Origin::Secret(index) => {
                written(release.secrets[index].named_by.as_str().into()).unwrap_or_else(cluster_name)
            }
            _ => cluster_name(),
        })
    }
}

fn item_name(list: &str, index: usize) -> Path {
    Path::from(list).index(index).key("name")
}

fn pod_monitor(pooler: Option<usize>) -> Path {
    pooler.map_or("cluster".into(), |index| Path::from("poolers").index(index)).join("monitoring.podMonitor")
}

impl Rendered {
    /// Turns a finding's places in these objects into places in the values.
    pub fn trace(&self, release: &Release, finding: &mut Finding) {
        if let Place::Object(_, path) = finding.place.clone() {
            finding.place = self.trace_place(release, &finding.place);
            finding.message = finding.message.replace(&format!("`{path}`"), &format!("`{}`", finding.place.path()));
            // The fix is a path in the object, which holds only where the user wrote the object's own keys.
            let root = finding.place.path().0.strip_suffix(path.0.as_slice()).map(|root| Path(root.to_vec()));
            finding.fix = root.zip(finding.fix.take()).map(|(root, Fix::MoveTo(to))| Fix::MoveTo(root.then(&to.0)));
        }
        finding.related.iter_mut().for_each(|(place, _)| *place = self.trace_place(release, place));
        blame_written_side(release, finding);
    }

    fn trace_place(&self, release: &Release, place: &Place) -> Place {
        let Place::Object(position, path) = place else { return place.clone() };
        let object = &self.objects[*position];
        let own = self.origins[*position].values_path(release, path);
        Place::Values(override_at(release, object, path, &own).unwrap_or(own))
    }
}

/// Where a default clashes with something that the user wrote, the fault lies with what was written.
fn blame_written_side(release: &Release, finding: &mut Finding) {
    let path = finding.place.path();
    let nearest = std::iter::successors(Some(path.clone()), Path::parent)
        .take_while(|it| !it.is_root())
        .find_map(|it| release.tree.at(&it));
    if path.is_root() || nearest.is_some_and(Node::holds_written) {
        return;
    }
    let is_written_at =
        |place: &Place| !place.path().is_root() && release.tree.at(place.path()).is_some_and(Node::holds_written);
    if let Some((place, label)) = finding.related.iter_mut().find(|(place, _)| is_written_at(place)) {
        std::mem::swap(place, &mut finding.place);
        let of_default = finding.label.replace(std::mem::take(label));
        *label = of_default.unwrap_or_else(|| "left at its default".to_owned());
        finding.on_key = false;
    }
}
