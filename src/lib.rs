//! Typed values become checked PostgreSQL manifests for Kubernetes.

pub mod across;
pub mod cli;
pub mod cnpg;
pub mod compile;
mod credentials;
pub mod cron;
pub mod decode;
pub mod diagnostic;
pub mod diff;
pub mod duration;
pub mod edit;
pub mod fix;
pub mod graph;
pub mod input;
pub mod live;
pub mod manifest;
pub mod migrate;
pub mod output_folder;
pub mod postgres;
pub mod quantity;
pub mod reference;
pub mod release;
pub mod render;
pub mod report;
pub mod rules;
pub mod values;
pub mod yaml;
