//! Release files, and the checks across releases.

use serde_json::Value as Json;

use crate::harness::Folder;

const BUCKET: &str = "backups:\n  objectStorage:\n    provider: google\n    providerSettings:\n      google: {bucket: acme, gkeEnvironment: true}\n";

/// Each finding of `pgkube check` as `severity rule file:line`.
pub(crate) fn places(folder: &Folder, args: &[&str]) -> Vec<String> {
    let word = |found: &Json, key: &str| found[key].as_str().unwrap_or_default().to_owned();
    let found = folder.run(&[&["check", "--format", "json"], args].concat()).diagnostics();
    let place =
        |it: &Json| format!("{} {} {}:{}", word(it, "severity"), word(it, "rule"), word(it, "file"), it["line"]);
    found.iter().map(place).collect()
}

/// Each Cluster of `pgkube render` as `namespace/name instances`.
pub(crate) fn clusters(folder: &Folder, args: &[&str]) -> Vec<String> {
    let objects = folder.run(&[&["render"], args].concat()).objects();
    let describe = |cluster: &Json| {
        let word = |key: &str| cluster["metadata"][key].as_str().unwrap_or_default().to_owned();
        format!("{}/{} {}", word("namespace"), word("name"), cluster["spec"]["instances"])
    };
    objects.iter().filter(|object| object["kind"] == "Cluster").map(describe).collect()
}

fn shop() -> Folder {
    let releases = "\
defaults:
  namespace: shop
  labels: {tier: prod}
  values: [base.yaml]
releases:
  - name: orders
    values: [values/orders.yaml, {cluster: {instances: 5}}]
  - name: carts
    namespace: web
    labels: {tier: test}
  - name: audit
    values: values/orders.yaml
";
    Folder::new()
        .file("pgkube.yaml", releases)
        .file("base.yaml", "cluster:\n  instances: 2\n")
        .file("values/orders.yaml", "cluster:\n  instances: 4\n")
}

fn many(count: usize) -> String {
    let releases: String = (0..count).map(|n| format!("  - {{name: db{n}, namespace: prod}}\n")).collect();
    format!("defaults: {{values: [base.yaml]}}\nreleases:\n{releases}")
}

#[test]
fn releases_lie_over_defaults_and_equal_their_flags() {
    let folder = shop();
    assert_eq!(clusters(&folder, &[]), ["shop/orders-cluster 5", "web/carts-cluster 2", "shop/audit-cluster 4"]);
    let alone = folder.run(&["render", "audit", "-n", "shop", "-f", "base.yaml", "-f", "values/orders.yaml"]);
    assert_eq!(folder.run(&["render", "--release", "audit"]).stdout, alone.stdout);
    let list: Json = serde_json::from_str(&folder.run(&["render", "-o", "json"]).stdout).unwrap();
    assert_eq!(list["items"].as_array().unwrap(), &folder.run(&["render"]).objects());
}

#[test]
fn output_keeps_the_order_of_the_file() {
    let folder = Folder::new().file("pgkube.yaml", many(40)).file("base.yaml", "");
    assert_eq!(clusters(&folder, &[]), Vec::from_iter((0..40).map(|n| format!("prod/db{n}-cluster 3"))));
}

#[test]
fn releases_are_selected_by_name_or_label() {
    let folder = shop();
    assert_eq!(clusters(&folder, &["-l", "tier=test"]), ["web/carts-cluster 2"]);
    assert_eq!(clusters(&folder, &["-l", "tier!=test,name!=orders"]), ["shop/audit-cluster 4"]);
    assert_eq!(clusters(&folder, &["--release", "shop/audit,carts"]), ["web/carts-cluster 2", "shop/audit-cluster 4"]);
    for args in [["render", "--release", "audit,typo"], ["render", "-l", "tier=none"], ["check", "-l", "tier=none"]] {
        let run = folder.run(&args);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{args:?}");
    }
}

#[test]
fn render_prints_all_or_nothing() {
    let run = shop().file("values/orders.yaml", "cluster:\n  instanses: 4\n").run(&["render"]);
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    for (folder, args) in [
        (Folder::new(), &["render"][..]),
        (Folder::new().file("pgkube.yaml", "releases: []\n"), &["render"]),
        (Folder::with_values("cluster: {instances: 2}\n"), &["render", "."]),
        (Folder::with_values("cluster: {instances: 2}\n"), &["render", "values.yaml"]),
        (Folder::new().file("pgkube.yaml", many(2)), &["render"]),
    ] {
        let run = folder.run(args);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{run:?}");
    }
}

#[test]
fn a_fault_in_shared_values_is_said_once() {
    for base in ["cluster:\n  instanses: 2\n", "cluster: [\n", "backups:\n  objectStorage: {provider: google}\n"] {
        let folder = |count| Folder::new().file("pgkube.yaml", many(count)).file("base.yaml", base);
        let found = folder(30).run(&["check", "--format", "json"]).diagnostics();
        assert_eq!(found.len(), places(&folder(1), &[]).len());
        assert_eq!(found[0]["release"], "prod/db0 and 29 more");
    }
}

#[test]
fn faults_of_the_release_file_point_into_it() {
    let check = |text| places(&Folder::new().file("pgkube.yaml", text), &[]);
    assert_eq!(check("releases:\n  - name: db\n    namspace: a\n"), ["error unknown-key pgkube.yaml:3"]);
    assert_eq!(check("releases:\n  - name: db\n  - name: Db\n"), ["error invalid-release pgkube.yaml:3"]);
    assert_eq!(
        check("releases:\n  - name: db\n    values:\n      - clustr: {a: 1}\n"),
        ["error unknown-key pgkube.yaml:4"]
    );
    assert_eq!(check("releases:\n  - name: db\n    values:\n      - [a]\n"), ["error invalid-value pgkube.yaml:4"]);
}

#[test]
fn a_changed_values_file_is_checked_as_part_of_its_release() {
    let overlay = "backups:\n  objectStorage:\n    providerSettings:\n      google: {path: /a}\n";
    let releases = "defaults: {values: [base.yaml]}\nreleases:\n  - {name: db, namespace: a, values: [a/db.yaml]}\n  - {name: db, namespace: b}\n";
    let folder = Folder::new().file("pgkube.yaml", releases).file("base.yaml", BUCKET).file("a/db.yaml", overlay);
    assert_eq!(places(&folder, &["a/db.yaml"]), [""; 0]);
    let folder = folder.file("a/db.yaml", overlay.replace("/a", "/"));
    for args in [&["a/db.yaml"][..], &["--release", "b/db"], &["."]] {
        let found = places(&folder, args);
        assert!(matches!(&found[..], [only] if only.starts_with("error shared-archive")), "{args:?}: {found:?}");
    }
    assert_eq!(folder.run(&["render", "--release", "a/db"]).code, 1);
}

#[test]
fn only_what_can_meet_clashes() {
    let check = |base: &str, releases: &str| {
        let text = format!("defaults: {{values: [base.yaml]}}\nreleases: [{releases}]\n");
        let found = places(&Folder::new().file("pgkube.yaml", text).file("base.yaml", base), &[]);
        Vec::from_iter(found.iter().filter_map(|it| Some(it.strip_prefix("error ")?.split(' ').next()?.to_owned())))
    };
    let two_sites = "{name: db, namespace: a, context: east}, {name: db, namespace: a, context: west}";
    let minio = |url: &str| {
        let s3 = "{bucket: acme, region: x, inheritFromIAMRole: true}";
        format!("backups: {{objectStorage: {{provider: s3, endpointURL: '{url}', providerSettings: {{s3: {s3}}}}}}}")
    };
    assert_eq!(check("", two_sites), [""; 0]);
    assert_eq!(check(BUCKET, two_sites), ["shared-archive"]);
    assert_eq!(check(&minio("http://minio.storage.svc:9000"), two_sites), [""; 0]);
    assert_eq!(check(&minio("https://minio.example.com"), two_sites), ["shared-archive"]);
    assert_eq!(check(&format!("{BUCKET}checks: {{allow: [shared-archive]}}"), two_sites), [""; 0]);
    assert_eq!(check("", "{name: db}, {name: db, values: [{fullnameOverride: other}]}"), ["shared-object"]);

    let copy = |mode: &str, host: &str| {
        let source = format!("{{connectionParameters: {{host: {host}, user: u}}, authDetails: {{password: p}}}}");
        let recovery = format!("{{method: pgBasebackup, methodSettings: {{pgBasebackup: {source}}}}}");
        let values = format!("{{version: {{postgresql: 17}}, {mode}, recovery: {recovery}}}");
        check("", &format!("{{name: db, namespace: a}}, {{name: copy, namespace: b, values: [{values}]}}"))
    };
    assert_eq!(copy("mode: recovery", "db-cluster-rw.a.svc"), ["source-major-mismatch"]);
    assert_eq!(copy("mode: recovery", "db-cluster-rw"), [""; 0]);
    assert_eq!(
        copy(
            "mode: import, import: {type: microservice, typeSettings: {microservice: {database: app}}}",
            "db-cluster-rw.a"
        ),
        [""; 0]
    );
}

/// What lets a release be left uncompiled when others are selected.
#[test]
fn each_object_is_named_after_its_release_or_in_its_values() {
    for (example, values) in crate::examples::all() {
        let full = values.lines().find_map(|line| line.strip_prefix("fullnameOverride: ")).unwrap_or("db");
        for object in crate::harness::render(&values).objects() {
            let name = object["metadata"]["name"].as_str().unwrap();
            assert!(name.starts_with(full) || values.contains(name), "{example}: {name}");
        }
    }
}

#[test]
fn a_selected_release_has_the_clashes_that_it_has_in_the_whole_fleet() {
    let store = "provider: s3, providerSettings: {s3: {bucket: acme, region: x, inheritFromIAMRole: true}}";
    let mut random = fastrand::Rng::with_seed(3);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..60 {
        let mut release = |number: usize| {
            let other = format!("r{}-cluster", random.usize(..2));
            let copy = format!("{{connectionParameters: {{host: {other}-rw, user: u}}, authDetails: {{password: p}}}}");
            let restore = |method: &str, settings: &str| {
                let recovery = format!("{{method: {method}, methodSettings: {{{method}: {settings}}}}}");
                format!("version: {{postgresql: 17}}, mode: recovery, recovery: {recovery}")
            };
            let values = [
                String::new(),
                format!("fullnameOverride: {other}"),
                format!("backups: {{objectStorage: {{{store}}}}}"),
                format!("backups: {{objectStorage: {{serverName: {other}, {store}}}}}"),
                "extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}]".into(),
                restore("pgBasebackup", &copy),
                restore("objectStorage", &format!("{{clusterName: {other}, {store}}}")),
            ];
            (format!("r{number}.yaml"), format!("{{{}}}", values[random.usize(..values.len())]))
        };
        let fleet = Vec::from_iter((0..4).map(&mut release));
        let listed = (0..4).map(|number| format!("- {{name: r{number}, namespace: a, values: [r{number}.yaml]}}\n"));
        let folder = Folder::new().file("pgkube.yaml", format!("releases:\n{}", String::from_iter(listed)));
        let folder = fleet.iter().fold(folder, |folder, (name, values)| folder.file(name, values));
        let clashes = |args: &[&str]| {
            let found = folder.run(&[&["check", "--format", "json"], args].concat()).diagnostics();
            let of_first = |it: &&Json| it["release"] == "a/r0" || it["related"].to_string().contains("a/r0 ");
            let rules = found.iter().filter(of_first).filter_map(|it| it["rule"].as_str().map(str::to_owned));
            Vec::from_iter(rules.filter(|rule| rule.starts_with("shared-") || rule.ends_with("-mismatch")))
        };
        // A release gets one clash of a rule, so in the whole fleet one with a third release may take its place.
        let (whole, selected) = (clashes(&[]), clashes(&["r0.yaml"]));
        assert!(whole.iter().all(|rule| selected.contains(rule)), "{fleet:#?}");
        seen.extend(whole);
    }
    assert_eq!(Vec::from_iter(seen), ["shared-archive", "shared-object", "source-major-mismatch"]);
}
