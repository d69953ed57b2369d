//! The specs of CloudNativePG's kinds and of the Barman Cloud plugin's ObjectStore.
//!
//! The types say what was written, so a field that the CRD or the operator defaults is an `Option` here. Their doc
//! comments become the JSON Schema and the reference of the values.

mod backup;
mod bootstrap;
mod cluster;
mod database;
mod effective;
mod external;
mod image;
mod image_catalog;
mod logical_replication;
mod monitoring;
mod object_store;
mod pods;
mod pooler;
mod postgresql;
mod references;
mod roles;
mod services;
mod storage;
mod version;

pub use backup::*;
pub use bootstrap::*;
pub use cluster::*;
pub use database::*;
pub use effective::*;
pub use external::*;
pub use image::*;
pub use image_catalog::*;
pub use logical_replication::*;
pub use monitoring::*;
pub use object_store::*;
pub use pods::*;
pub use pooler::*;
pub use postgresql::*;
pub use references::*;
pub use roles::*;
pub use services::*;
pub use storage::*;
pub use version::*;
