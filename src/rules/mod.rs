//! Checks on the final objects, so that they also cover overrides and hand-written manifests.
//!
//! Each file is one family: its rules, and one function that looks for them. To add a rule, write its constant and
//! its check, and list it in the file's `FAMILY`.

mod annotations;
mod archives;
mod authentication;
mod backups;
mod bootstrap;
mod common;
mod databases;
mod defaulting;
mod extensions;
mod external_clusters;
mod ignored;
mod images;
mod input;
mod libraries;
mod limits;
mod locales;
mod logical_replication;
mod metadata;
mod names;
mod object_stores;
mod operator_parameters;
mod operator_version;
mod pgbouncer;
mod pod_fields;
mod pods;
mod poolers;
mod recovery;
mod references;
mod replica;
mod resources;
mod roles;
mod select;
mod services;
mod slots;
mod storage;
mod synchronous;
mod timestamp;

pub use annotations::MALFORMED_ANNOTATION;
pub use common::{DUPLICATE_NAME, MALFORMED_VALUE, MISSING_COMPANION};
pub use databases::RESERVED_DATABASE;
pub use images::INVALID_IMAGE;
pub use limits::OUT_OF_RANGE;
pub use metadata::{INVALID_ANNOTATION, INVALID_LABEL};
pub use names::INVALID_NAME;
pub use operator_parameters::FIXED_PARAMETER;
pub use pgbouncer::{POOLER_PARAMETER, POOLER_VALUE};
pub use roles::RESERVED_ROLE;

use crate::cnpg::OperatorVersion;
use crate::diagnostic::{Findings, Rule};
use crate::manifest::Object;
use crate::parallel;
use input::{Cluster, Input, Resource};

// These also serve a target that has no Cluster object.
pub mod encodings;
pub mod hba;
pub mod parameter_conflicts;
pub mod parameters;
pub mod schedule_timing;

/// Rules about what the operator does, which Patroni and the agent do not do.
pub static OPERATOR_ONLY: [&Rule; 5] = [
    &ignored::IN_TREE_BACKUPS,
    &ignored::UNCACHED_METRICS,
    &libraries::EXTENSION_DROPPED,
    &names::NAME_TOO_LONG,
    &services::UNNAMED_PORT,
];

/// What the objects themselves do not say.
#[derive(Debug, Clone, Copy)]
pub struct Context {
    pub operator: OperatorVersion,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// All the objects of one release.
    Generated,
    /// Manifests, which may refer to objects that are elsewhere. Kinds of other projects are passed over.
    HandWritten,
}

impl Context {
    /// Whether the operator may have what these rules do not know of.
    fn is_newer_than_known(self) -> bool {
        self.operator.is_at_least(OperatorVersion::line(OperatorVersion::CURRENT.minor + 1))
    }
}

struct Family {
    rules: &'static [&'static Rule],
    check: fn(&Input, &mut Findings),
}

/// What Kubernetes and the operator refuse, and what the operator admits and then fails on. Each stands alone.
const OF_THE_OPERATOR: &[Family] = &[
    common::FAMILY,
    names::FAMILY,
    metadata::FAMILY,
    limits::FAMILY,
    references::FAMILY,
    operator_version::FAMILY,
    annotations::FAMILY,
    images::FAMILY,
    pods::FAMILY,
    pod_fields::FAMILY,
    resources::FAMILY,
    storage::FAMILY,
    operator_parameters::FAMILY,
    synchronous::FAMILY,
    slots::FAMILY,
    extensions::FAMILY,
    authentication::FAMILY,
    roles::FAMILY,
    services::FAMILY,
    bootstrap::FAMILY,
    locales::FAMILY,
    recovery::FAMILY,
    external_clusters::FAMILY,
    replica::FAMILY,
    object_stores::FAMILY,
    archives::FAMILY,
    backups::FAMILY,
    poolers::FAMILY,
    pgbouncer::FAMILY,
    databases::FAMILY,
    logical_replication::FAMILY,
    ignored::FAMILY,
];

/// What PostgreSQL refuses. They run in turn, and pass over a place that has an error already.
const OF_POSTGRESQL: &[Family] = &[
    parameters::FAMILY,
    parameter_conflicts::FAMILY,
    libraries::FAMILY,
    hba::FAMILY,
    encodings::FAMILY,
    schedule_timing::FAMILY,
];

/// Reports all that is wrong with `objects`. A `Place::Object` counts positions in that slice.
pub fn check(objects: &[Object], context: &Context, findings: &mut Findings) {
    let input = Input::decode(objects, context, findings);
    let run = |family: &Family| {
        let mut found = Findings::default();
        (family.check)(&input, &mut found);
        found.0
    };
    findings.0.extend(parallel::map_for(objects.len(), OF_THE_OPERATOR, run).flatten());
    for family in OF_POSTGRESQL {
        (family.check)(&input, findings);
    }
    annotations::waive_unvalidated(&input, findings);
}

/// Every rule that [`check`] reports, apart from those of the decoder.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    OF_THE_OPERATOR.iter().chain(OF_POSTGRESQL).flat_map(|family| family.rules).copied()
}
