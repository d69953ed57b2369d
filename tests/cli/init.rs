//! `pgkube init`.

use std::fs;

use crate::harness::Folder;

#[test]
fn each_preset_renders_with_no_finding_once_its_buckets_are_named() {
    for (preset, clusters, has_backups) in [("development", 1, false), ("production", 1, true), ("two-sites", 2, true)]
    {
        let folder = Folder::new();
        assert_eq!(folder.run(&["init", preset]).code, 0);
        assert_eq!(folder.run(&["check", "--strict"]).code, i32::from(has_backups), "{preset}");
        for file in fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path()) {
            let text = fs::read_to_string(&file).unwrap();
            let named = text.replace("CHANGE_ME_EAST", "east").replace("CHANGE_ME_WEST", "west");
            fs::write(file, named.replace("CHANGE_ME", "acme")).unwrap();
        }
        let run = folder.run(&["render"]);
        assert_eq!(run.stderr, "", "{preset}");
        let count = |kind: &str| run.objects().iter().filter(|object| object["kind"] == kind).count();
        assert_eq!((count("Cluster"), count("ObjectStore") > 0), (clusters, has_backups), "{preset}");
        assert_eq!(run.stdout.contains("alert: CNPGClusterBackup"), has_backups, "{preset}");
        assert!(run.object("Cluster")["spec"]["imageName"].as_str().unwrap().ends_with(":18"));

        let values = fs::read_to_string(folder.path("values.yaml")).unwrap();
        let schema = values.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
        assert_eq!(fs::read_to_string(folder.path(schema)).unwrap(), folder.run(&["schema"]).stdout);
    }
}

#[test]
fn check_knows_the_values_by_their_modeline() {
    let folder = Folder::new();
    folder.run(&["init"]);
    let modeline = fs::read_to_string(folder.path("values.yaml")).unwrap().lines().next().unwrap().to_owned();
    let folder = folder.file("other.yaml", format!("{modeline}\ninstances: 2\n"));
    assert_eq!(folder.run(&["check", "other.yaml"]).code, 1);
}

#[test]
fn nothing_is_written_if_any_file_is_in_the_way() {
    let folder = Folder::new().file("db/west.yaml", "mine");
    assert_eq!(folder.run(&["init", "two-sites", "--dir", "db"]).code, 2);
    assert_eq!(fs::read_dir(folder.path("db")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path("db/west.yaml")).unwrap(), "mine");
}
