//! The program that runs in the pods, built into the binary.

use std::sync::LazyLock;

use crate::manifest::patroni;

macro_rules! modules {
    ($($name:literal)*) => {
        &[$((concat!($name, ".py"), include_str!(concat!("../../../agent/", $name, ".py")))),*]
    };
}

/// File names and their text. The ConfigMap that holds them is mounted as the package `agent`.
pub(super) const FILES: &[(&str, &str)] = modules!(
    "__init__" "__main__" "archive_claim" "archive_gaps" "archive_wal" "backups" "barman" "bootstrap" "certificates"
    "clone" "data_directory" "entrypoint" "errors" "fetch" "files" "finish_bootstrap" "generated" "kube" "list_wal"
    "logical_import" "metrics" "metrics_server" "mounted" "paths" "patroni_api" "patroni_config" "plan" "pod"
    "pooler_metrics" "postgres" "process" "refresh" "restarts" "restore_wal" "schedule" "scram" "scripts" "setup_sql"
    "sidecar" "slots" "stranded" "tls" "wal"
);

/// In the pod template, so that other code rolls the pods.
pub(super) fn digest() -> &'static str {
    static DIGEST: LazyLock<String> = LazyLock::new(|| patroni::digest(FILES.iter().map(|(_, code)| *code)));
    &DIGEST
}

/// A command line of the agent, for a shell.
pub(super) fn command(arguments: &str) -> String {
    format!("python3 -m agent {arguments}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_module_is_shipped() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/agent")).unwrap();
        let mut on_disk: Vec<_> = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        on_disk.retain(|name| name.ends_with(".py"));
        on_disk.sort();
        assert_eq!(super::FILES.iter().map(|(name, _)| *name).collect::<Vec<_>>(), on_disk);
    }

    #[test]
    fn nothing_looks_like_a_variable_to_flux() {
        assert!(super::FILES.iter().all(|(_, code)| !code.contains("${") && !code.contains("$$")));
    }
}
