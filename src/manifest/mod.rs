//! A Kubernetes object, its identity, and what may name it.

mod bytes;
pub mod names;
mod object;
pub mod patroni;
mod prune;

pub use bytes::decode_base64;
pub use object::{Identity, Object, RELEASE_LABEL};
pub use prune::{means_something_empty, prune, prune_nulls};
