//! What a finding is: a rule, a severity, places and help.
//!
//! A check reports a [`Finding`], which names paths. It becomes a [`Diagnostic`], which names lines, once the
//! paths have been looked up in what the user wrote.

mod finding;
mod located;
mod locator;
mod rule;
mod sensitive;

pub use finding::{Finding, Findings, Fix, Place};
pub use located::{Diagnostic, Location, Related, has_errors};
pub use locator::Locator;
pub use rule::{Rule, Severity};
pub use sensitive::looks_generated;
