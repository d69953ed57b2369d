//! Values become checked choices. The checks here are those that only the values can show.

mod backups;
mod bootstrap;
mod cluster;
mod connection;
mod credentials;
mod flavour;
mod image;
mod names;
mod queries;
mod replica;
mod resolver;
mod source;
mod store;

pub use backups::{Archive, Backups, Schedule};
pub use bootstrap::{Application, Bootstrap, Import, Restore, RestoreFrom};
pub use connection::Connection;
pub use credentials::Credentials;
pub use image::Image;
pub use names::{INVALID_RELEASE, Identity, Names};
pub use replica::Replica;
pub use resolver::{Purpose, Secret};
pub use source::{Source, SourceStore};
pub use store::{PATH_WITHOUT_SLASH, Store};

use crate::cnpg::OperatorVersion;
use crate::diagnostic::{Findings, Rule};
use crate::values::{Flavour, Target, Values};
use crate::yaml::{Node, Path};
use resolver::Resolver;

#[derive(Debug)]
pub struct Release {
    pub names: Names,
    pub target: Target,
    pub operator: OperatorVersion,
    pub flavour: Flavour,
    pub image: Image,
    /// That of the image which really runs.
    pub major: u32,
    pub bootstrap: Bootstrap,
    /// The cluster that this one is restored, imported or replicated from.
    pub source: Option<Source>,
    pub replica: Option<Replica>,
    pub backups: Backups,
    pub secrets: Vec<Secret>,
    pub values: Values,
    /// The same values as a tree, for the parts that objects take as they are written.
    pub tree: Node,
    /// Sections that were left out for their errors. A release with any is only checked further, never printed.
    pub abandoned: Vec<Path>,
}

pub const RULES: [&Rule; 15] = [
    &names::INVALID_RELEASE,
    &cluster::CONSOLE_CANNOT_SCALE,
    &cluster::INSTANCES_UNSET,
    &cluster::NAMESPACE_UNKNOWN,
    &queries::UNEXPORTABLE_METRIC,
    &flavour::TIMESCALEDB_TOO_OLD,
    &flavour::POSTGIS_TOO_OLD,
    &credentials::CREDENTIALS_CONFLICT,
    &store::PATH_WITHOUT_SLASH,
    &backups::DEFAULT_ENCRYPTION,
    &backups::SNAPSHOTS_WITHOUT_ARCHIVE,
    &bootstrap::TARGET_WITHOUT_ARCHIVE,
    &source::METHOD_UNSUITABLE,
    &replica::OWN_PEER,
    &replica::PROMOTION_WITHOUT_TOKEN,
];

/// After an error, a stand-in takes the place of what is missing, so that one run finds all other faults too.
pub fn resolve(identity: &Identity, values: Values, tree: Node, findings: &mut Findings) -> Release {
    let names = Names::resolve(identity, &values, findings);
    let mut resolver = Resolver::new(&values, &tree, &names, findings);
    let operator = cluster::operator(&mut resolver);
    cluster::check(&mut resolver);
    queries::check(&mut resolver);
    let (image, major) = image::resolve(&mut resolver);
    let backups = backups::resolve(&mut resolver);
    let source = source::resolve(&mut resolver);
    let replica = replica::resolve(&mut resolver, source.as_ref(), &backups);
    let bootstrap = bootstrap::resolve(&mut resolver, source.as_ref());
    let Resolver { secrets, abandoned, .. } = resolver;
    Release {
        target: values.target.unwrap_or_default(),
        flavour: values.flavour.unwrap_or_default(),
        names,
        operator,
        image,
        major,
        bootstrap,
        source,
        replica,
        backups,
        secrets,
        values,
        tree,
        abandoned,
    }
}
