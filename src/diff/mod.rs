//! The changes between two sets of objects, and what each does to a running database. No I/O.
//!
//! [`compare`] brings both sides to one spelling, lists the fields that differ, and asks the module of each Kind for
//! the effect. Credentials are masked before a change leaves this module.

mod baseline;
mod change;
mod defaults;
mod fields;
mod impact;
pub(crate) mod json;
mod kinds;
mod mask;
mod normalize;
pub mod ownership;
mod references;
mod release;
mod resource;
mod scene;
#[cfg(test)]
mod tests;

pub use baseline::{Baseline, between_revisions};
pub use change::{Action, FieldChange, ObjectChange, Problem, ReleaseDiff, compare, differing_fields};
pub use impact::{Effect, Impact};
pub use kinds::patroni::is_instances;
pub use kinds::{ClusterView, holds_data, is_database};
pub use mask::without_credentials;
pub use normalize::Marks;
pub use references::{Need, Reference, references};
pub use release::{INSTANCE_LABEL, Release};
pub use resource::{Id, Resource, group};
