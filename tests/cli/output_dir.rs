//! `render --output-dir`.

use std::collections::BTreeMap;

use crate::harness::{Folder, RELEASE, Run};

const POOLER: &str = "poolers: [{name: rw}]\n";

fn write(folder: &Folder, args: &[&str]) -> Run {
    folder.run(&[&["render", "--output-dir", "out"], args].concat())
}

fn files(folder: &Folder) -> BTreeMap<String, String> {
    let top = folder.path("out");
    let paths = ignore::WalkBuilder::new(&top).standard_filters(false).build().flatten().map(|entry| entry.into_path());
    let read = |path: std::path::PathBuf| {
        Some((path.strip_prefix(&top).ok()?.to_str()?.to_owned(), std::fs::read_to_string(&path).ok()?))
    };
    paths.filter_map(read).collect()
}

#[test]
fn earlier_output_is_replaced_and_nothing_else() {
    let folder = Folder::with_values(POOLER).file("out/notes.yaml", "a: 1\n");
    assert_eq!(write(&folder, &RELEASE).code, 0);
    let first = files(&folder);
    assert_eq!(first.len(), folder.run(&[&["render"], &RELEASE[..]].concat()).objects().len() + 2);
    assert!(first["kustomization.yaml"].contains("  - pooler-db-cluster-pooler-rw.yaml\n"));

    let copy = &first["pooler-db-cluster-pooler-rw.yaml"];
    let folder = folder.file("values.yaml", "").file("out/copy.yaml", copy);
    assert_eq!(write(&folder, &RELEASE).code, 0);
    let second = files(&folder);
    assert!(
        !second.contains_key("pooler-db-cluster-pooler-rw.yaml") && !second["kustomization.yaml"].contains("pooler")
    );
    assert_eq!((&second["copy.yaml"], second["notes.yaml"].as_str()), (copy, "a: 1\n"));
}

#[test]
fn check_finds_a_stale_folder_and_writes_nothing() {
    let checking = [&RELEASE[..], &["--check"]].concat();
    let folder = Folder::with_values(POOLER);
    assert_eq!((write(&folder, &checking).code, folder.path("out").exists()), (1, false));
    write(&folder, &RELEASE);
    assert_eq!(write(&folder, &checking).code, 0);
    let before = files(&folder);
    let folder = folder.file("values.yaml", "");
    let run = write(&folder, &checking);
    assert!(
        run.code == 1 && run.stderr.contains("no longer rendered: out/pooler-db-cluster-pooler-rw.yaml"),
        "{run:?}"
    );
    assert_eq!(files(&folder), before);
}

#[test]
fn a_refusal_leaves_the_folder_as_it_was() {
    let secret = "extraObjects: [{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}]\n";
    for (folder, code) in [
        (Folder::with_values("").file("out/kustomization.yaml", "resources: []\n"), 2),
        (Folder::with_values("cluster: {instanses: 1}\n"), 1),
        (Folder::with_values(secret), 1),
    ] {
        let before = files(&folder);
        assert_eq!((write(&folder, &RELEASE).code, files(&folder)), (code, before));
    }
    let folder = Folder::with_values(secret);
    assert_eq!(write(&folder, &[&RELEASE[..], &["--write-secrets"]].concat()).code, 0);
    assert!(files(&folder).contains_key("secret-s.yaml"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_earlier_files() {
    let folder = Folder::with_values(POOLER);
    assert_eq!(write(&folder, &RELEASE).code, 0);
    let before = files(&folder);

    // The Cluster's file fits under the limit, and comes before the ConfigMap's, which does not.
    let big =
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: big}}, data: {{k: {}}}}}", "x".repeat(100_000));
    let folder = folder.file("values.yaml", format!("cluster: {{instances: 5}}\nextraObjects: [{big}]\n"));
    let output = render_with_file_limit(&folder, "out", 32);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && stderr.contains("cannot use out/configmap-big.yaml"), "{stderr}");
    assert_eq!(files(&folder), before);
}

#[test]
fn a_fleet_has_a_folder_for_each_release_and_context() {
    let west = "  - {name: a, namespace: shop, context: 'aws:eu/west'}\n";
    let fleet = |b: &str| format!("releases:\n  - {{name: a, namespace: shop}}\n{b}{west}");
    let folder = Folder::new().file("pgkube.yaml", fleet("  - {name: b, namespace: shop}\n"));
    assert_eq!(write(&folder, &[]).code, 0);
    let all = files(&folder);
    assert!(all["kustomization.yaml"].ends_with("resources:\n  - shop\n"));
    assert!(all["shop/kustomization.yaml"].ends_with("resources:\n  - a\n  - b\n"));
    assert!(
        all.keys().any(|name| name.starts_with("@aws_eu_west") && name.ends_with("/shop/a/cluster-a-cluster.yaml"))
    );

    assert_eq!((write(&folder, &["--release", "b"]).code, files(&folder)), (0, all));
    let folder = folder.file("pgkube.yaml", fleet(""));
    assert_eq!((write(&folder, &[]).code, folder.path("out/shop/b").exists()), (0, false));
}

#[test]
fn one_release_never_removes_the_files_of_another() {
    let folder = Folder::with_values("");
    for name in ["a", "b"] {
        assert_eq!(write(&folder, &[name, "-f", "values.yaml"]).code, 0);
    }
    let listed = &files(&folder)["kustomization.yaml"];
    assert!(listed.contains("cluster-a-cluster.yaml") && listed.contains("cluster-b-cluster.yaml"));
}

#[cfg(unix)]
#[test]
fn a_link_is_not_written_through() {
    let folder =
        Folder::new().file("pgkube.yaml", "releases: [{name: a}]\n").file("out/keep", "").file("other/keep", "");
    std::os::unix::fs::symlink(folder.path("other"), folder.path("out/a")).unwrap();
    assert_eq!(write(&folder, &[]).code, 2);
    assert_eq!(std::fs::read_dir(folder.path("other")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn an_interrupt_waits_until_the_folder_is_whole() {
    let fleet = |count: u8| {
        let releases = String::from_iter((0..300).map(|number| format!("- {{name: r{number}}}\n")));
        format!("defaults: {{values: [{{cluster: {{instances: {count}}}}}]}}\nreleases:\n{releases}")
    };
    let folder = Folder::new().file("pgkube.yaml", fleet(2));
    assert_eq!(write(&folder, &[]).code, 0);
    let folder = folder.file("pgkube.yaml", fleet(4));
    let has_drafts = || {
        let mut entries = std::fs::read_dir(folder.path("out")).unwrap();
        entries.any(|entry| entry.unwrap().file_name().to_string_lossy().starts_with('.'))
    };
    let mut child = folder.command(&["render", "--output-dir", "out"]).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if has_drafts() {
            std::process::Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
            child.wait().unwrap();
        }
    }
    assert_eq!((has_drafts(), write(&folder, &["--check"]).code), (false, 0));
}

#[test]
fn the_drafts_of_a_killed_run_are_cleared_away() {
    let folder = Folder::with_values("").file("out/.pgkube-drafts-x/0", "a: b\n").file("out/.keep", "");
    assert_eq!(write(&folder, &RELEASE).code, 0);
    assert!(!folder.path("out/.pgkube-drafts-x").exists() && folder.path("out/.keep").exists());
}

#[cfg(unix)]
#[test]
fn a_first_write_that_fails_leaves_no_folder() {
    let folder = Folder::with_values("");
    let output = render_with_file_limit(&folder, "out/prod", 0);
    assert_eq!((output.status.code(), folder.path("out").exists()), (Some(2), false));
}

/// A write past so many blocks fails, as on a full disk.
#[cfg(unix)]
fn render_with_file_limit(folder: &Folder, output_dir: &str, blocks: u32) -> std::process::Output {
    let script = format!(r#"trap '' XFSZ; ulimit -f {blocks}; exec "$@""#);
    std::process::Command::new("sh")
        .args(["-c", &script, "sh", env!("CARGO_BIN_EXE_pgkube")])
        .args(["render", "--output-dir", output_dir])
        .args(RELEASE)
        .current_dir(folder.path(""))
        .output()
        .unwrap()
}
