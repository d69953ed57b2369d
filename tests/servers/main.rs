//! Tests against real servers. They need `$PGKUBE_TOOLS` and `$PGKUBE_CRDS`, and fail without them.
//!
//! Run them with `cargo test --test servers`.

// `allow-unwrap-in-tests` does not reach helper functions in a test binary.
#![allow(clippy::unwrap_used)]

mod adopt;
mod alerts;
mod api_server;
mod apply;
mod conflicts;
mod crds;
mod diff;
mod examples;
mod fleet;
mod harness;
mod hba;
mod late_crds;
mod metric_queries;
mod parameters;
mod passed_on;
mod postgres;
mod process;
mod relay;
mod release;
mod wait;
