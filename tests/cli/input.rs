//! How files and flags are read and merged.

use serde_json::json;

use crate::harness::{Folder, RELEASE, check, findings, render};

#[test]
fn layers_apply_in_helms_order_wherever_the_flags_stand() {
    let folder = Folder::new()
        .file("a.yaml", "cluster:\n  instances: 2\n  annotations: {a: file, b: file, c: file, d: file, gone: file}\n")
        .file("b.yaml", "cluster:\n  annotations: {gone: null}\n---\ncluster: {instances: 4}\n")
        .file("note.txt", "line\n");
    let run = folder.run_with_input(
        &[
            "render",
            "db",
            "--set-literal=cluster.annotations.d=x,y",
            "--set-file=cluster.annotations.c=note.txt,cluster.annotations.d=note.txt",
            "--set-string=cluster.annotations.b=null,cluster.annotations.c=text",
            "--set=cluster.annotations.a=007,cluster.annotations.b=typed,deletionProtection=no",
            r#"--set-json=cluster.annotations.a="json""#,
            "-fa.yaml,b.yaml",
            "-f",
            "-",
        ],
        "cluster: {storage: {size: 1Gi}}",
    );
    let cluster = run.object("Cluster");
    assert_eq!(cluster["metadata"]["annotations"], json!({"a": "007", "b": "null", "c": "line\n", "d": "x,y"}));
    assert_eq!((&cluster["spec"]["instances"], &cluster["spec"]["storage"]["size"]), (&json!(4), &json!("1Gi")));
    assert_eq!(cluster["metadata"].get("namespace"), None);
}

#[test]
fn a_file_gives_the_same_bytes_however_it_is_saved() {
    let clean =
        "cluster:\n  instances: 2\n  initdb:\n    postInitSQL:\n      - |\n        -- Zürich\n        SELECT 1;\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(to_bytes).collect();
    let saved: [Vec<u8>; 7] = [
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        r#"{"cluster": {"initdb": {"postInitSQL": ["-- Z\u00fcrich\nSELECT 1;\n"]}, "instances": 2.0}}"#.into(),
        format!("%YAML 1.1\n---\nglobal: {{a: 1}}\nenabled: true\nx-note: hi\nbackups:\n  # off\n{clean}...\n").into(),
    ];
    let expected = render(clean).stdout;
    for bytes in saved {
        let run = Folder::with_values(&bytes).run(&[&["render"], &RELEASE[..]].concat());
        assert_eq!(run.stdout, expected, "{:?}\n{}", String::from_utf8_lossy(&bytes), run.stderr);
    }
}

#[test]
fn a_file_in_another_encoding_is_named_as_such() {
    let without_mark: Vec<u8> = "a: 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [(b"# Z\xfcrich\n".to_vec(), "Latin-1"), (without_mark, "UTF-16")] {
        let run = Folder::with_values(bytes).run(&[&["render"], &RELEASE[..]].concat());
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
    }
}

#[test]
fn what_copying_from_a_page_leaves_is_named() {
    for (values, cause) in [
        ("```yaml\ncluster:\n  instances: 2\n```\n", "Markdown fence"),
        ("cluster:\n  instances:\u{a0}2\n", "no-break space"),
        ("cluster:\n  instances:\u{a0}2\n  logLevel: info\n", "no-break space"),
        ("cluster:\n\u{a0}\u{a0}instances: 2\n", "\\u{a0}"),
    ] {
        assert!(render(values).stderr.contains(cause), "{:?}", render(values));
    }
}

#[test]
fn null_deletes_a_default_but_an_empty_section_keeps_its_own() {
    let spec = &render("cluster:\n  affinity:\n  enableSuperuserAccess:\n  storage:\n  logLevel: ''\nversion:\n")
        .object("Cluster")["spec"];
    assert_eq!([spec.get("affinity"), spec.get("enableSuperuserAccess"), spec.get("logLevel")], [None; 3]);
    assert_eq!(spec["storage"], json!({"size": "8Gi"}));
    assert_eq!(findings("cluster:\n  instances:\n"), ["warning instances-unset cluster.instances"]);
}

#[test]
fn scalars_are_read_by_the_fields_type() {
    let values = "cluster:\n  enablePDB: no\n  additionalLabels: {v: 3.10}\n  resources: {limits: {cpu: 0.5}, requests: {cpu: 0}}\n  \
        postgresql: {parameters: {jit: off, app.mask: 0700}}\n";
    let cluster = render(values).object("Cluster");
    assert_eq!(cluster["metadata"]["labels"]["v"], "3.10");
    assert_eq!(cluster["spec"]["enablePDB"], false);
    assert_eq!(cluster["spec"]["resources"], json!({"limits": {"cpu": "0.5"}, "requests": {"cpu": 0}}));
    assert_eq!(cluster["spec"]["postgresql"]["parameters"], json!({"jit": "off", "app.mask": "0700"}));
}

#[test]
fn a_key_that_only_holds_anchors_is_passed_over_once_they_are_used() {
    assert_eq!(findings("sizes: {data: &size 20Gi}\ncluster: {storage: {size: *size}}"), [""; 0]);
    assert_eq!(findings("sizes: {data: &size 20Gi}"), ["error unknown-key sizes"]);
}

#[test]
fn an_unknown_key_is_told_where_it_belongs() {
    for (values, place) in [
        ("cluster: {backups: {enabled: true}}", "`backups`"),
        ("postgresql: {parameters: {work_mem: 8MB}}", "`cluster.postgresql`"),
        ("cluster: {instance: 2}", "`cluster.instances`"),
        ("cluster: {nodeSelector: {disk: ssd}}", "`cluster.affinity.nodeSelector`"),
        ("poolers: [{name: rw, paused: true}]", "`poolers[0].pgbouncer.paused`"),
        ("backups: {enabled: false, s3: {buckett: acme}}", "`backups.s3.bucket`"),
        ("namespace: shop", "`namespaceOverride`"),
        ("version: {major: 17}", "`version.postgresql`"),
    ] {
        let found = check(values);
        assert!(found[0]["help"].as_str().unwrap().contains(place), "{values}: {found:?}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep = format!("x-deep: {}{}", "[".repeat(200), "]".repeat(200));
    let bomb = format!("x-a: &a {}\nx-b: [{}]", "x".repeat(1 << 20), "*a,".repeat(17));
    for values in [deep, bomb, "#".repeat((32 << 20) + 1)] {
        assert_eq!(check(&values)[0]["rule"], "input-limit");
    }
}

#[test]
fn an_unreadable_file_is_a_failure_and_not_a_finding() {
    let run = Folder::new().run(&["render", "db", "-f", "absent.yaml"]);
    assert!(run.code == 2 && run.stderr.contains("absent.yaml"), "{run:?}");
}

#[test]
fn an_empty_export_is_no_baseline() {
    let folder = Folder::with_values("").file("old.yaml", "\n");
    let against = |path: &str| folder.run(&[&["diff", "--against", path], &RELEASE[..]].concat());
    for path in ["old.yaml", "-"] {
        let run = against(path);
        assert!(run.code == 2 && run.stderr.contains("is empty"), "{run:?}");
    }
    #[cfg(unix)]
    assert!(against("/dev/null").stdout.contains("to create"));
}

#[test]
fn arguments_in_helms_manner_get_advice() {
    for (args, advice) in [
        (&["check"][..], "or start with `pgkube init`"),
        (&["render", "db"], "select it with --release"),
        (&["render", "db", "./chart", "-f", "values.yaml"], "and no chart"),
    ] {
        let run = Folder::with_values("").run(args);
        assert!(run.code == 2 && run.stderr.contains(advice), "{run:?}");
    }
}

#[test]
fn a_tab_after_an_unquoted_value_is_found_on_its_own_line() {
    let found = &check("cluster:\n  logLevel: info\n\n\tinstances: 2\n")[0];
    assert_eq!((&found["line"], &found["help"]), (&json!(4), &json!("indent with spaces")));
}
