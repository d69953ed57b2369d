//! Files and Helm's flags become one merged tree.

mod files;
mod flags;
pub mod fleet;
mod layers;
mod revision;
mod syntax;
mod unknowns;

pub use files::{Disk, FileKind, Files, MAX_FILE_SIZE, Unreadable, WorkingTree};
pub use flags::{INVALID_FLAG, SetKind};
pub use layers::Layers;
pub use revision::Revision;
pub use syntax::{DUPLICATE_KEY, INPUT_LIMIT, INVALID_YAML, Text};
pub use unknowns::{Gap, Placeholder, UNKNOWN, UNRESOLVED_VALUE, Unknowns};

use crate::diagnostic::Rule;
use crate::release::Identity;

/// All that one release is made from.
#[derive(Debug, Clone, Default)]
pub struct Input {
    pub identity: Identity,
    pub layers: Layers,
}

pub const RULES: [&Rule; 8] = [
    &syntax::INVALID_YAML,
    &syntax::DUPLICATE_KEY,
    &syntax::INPUT_LIMIT,
    &layers::MERGE_KEY_ORDER,
    &layers::ENCRYPTED_VALUES,
    &layers::EMPTY_PIPE,
    &flags::INVALID_FLAG,
    &UNRESOLVED_VALUE,
];
