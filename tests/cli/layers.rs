//! Imports point one way, and the pipeline does no I/O.

use std::path::{Path, PathBuf};

use crate::harness::repository;

/// A module may use those before it. Up to and including `reference`, they are pure, but for reading input.
const ORDER: [&str; 27] = [
    "parallel",
    "yaml",
    "quantity",
    "duration",
    "cron",
    "postgres",
    "credentials",
    "diagnostic",
    "manifest",
    "cnpg",
    "decode",
    "values",
    "release",
    "rules",
    "render",
    "input",
    "across",
    "compile",
    "diff",
    "edit",
    "fix",
    "graph",
    "reference",
    "report",
    "migrate",
    "output_folder",
    "live",
];
const IMPURE: [&str; 7] = ["std::fs", "std::env", "TcpStream", "std::process", "Instant", "SystemTime", "tokio"];

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

#[test]
fn modules_use_only_those_below_them() {
    let declared = std::fs::read_to_string(repository().join("src/lib.rs")).unwrap();
    let modules = declared.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';'));
    let mut faults = Vec::new();
    for module in modules.filter(|&module| module != "cli") {
        let rank = ORDER.iter().position(|&known| known == module).unwrap_or_else(|| panic!("{module} has no rank"));
        for file in sources(&repository().join("src").join(module)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap();
            let above = ORDER[rank + 1..].iter().chain(&["cli"]).map(|name| format!("crate::{name}::"));
            let impure = IMPURE
                .iter()
                .filter(|_| !["input", "output_folder", "live"].contains(&module))
                .map(|name| name.to_string());
            let used = above.chain(impure).chain(["anyhow".to_owned()]).filter(|name| code.contains(name));
            faults.extend(used.map(|name| format!("{} uses {name}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
