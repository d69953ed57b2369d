//! The rules on objects, through values in both spellings: each fault at its path, and near-misses that must pass.
//!
//! A row of a table is `VERDICT | VALUES`, with the values in flow style and `$NAME` standing for a line of
//! `fragments.txt`. The verdict is `clean`, or a severity, a rule and a path. An error must be the only one.

use crate::harness::{Folder, check, findings, render};

fn expand(values: &str) -> String {
    // A fragment may use those above it.
    let fragments = include_str!("rules/fragments.txt").lines().rev().map(|line| line.split_once(' ').unwrap());
    fragments.fold(format!("{{{values}}}"), |text, (name, fragment)| text.replace(name, fragment))
}

fn failure(row: &str) -> Option<String> {
    let (verdict, values) = row.split_once(" | ").unwrap();
    let mut found = findings(&expand(values));
    found.retain(|finding| !finding.starts_with("note"));
    let errors: Vec<_> = found.iter().filter(|finding| finding.starts_with("error")).collect();
    let holds = match verdict.split(' ').next() {
        Some("clean") => found.is_empty(),
        Some("warning") => errors.is_empty() && found.iter().any(|finding| finding == verdict),
        _ => errors == [verdict],
    };
    (!holds).then(|| format!("{row}\n    found {found:?}"))
}

fn run_table(table: &str) {
    let rows = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let failures: Vec<_> = rows.filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn names_pods_and_postgresql() {
    run_table(include_str!("rules/cluster.txt"));
}

#[test]
fn bootstrap_backups_and_components() {
    run_table(include_str!("rules/data.txt"));
}

#[test]
fn what_the_crd_needs_beyond_its_schema_is_written_out() {
    let values = "
        cluster:
          storage: {size: 10737418240}
          postgresql: {synchronous: {method: any, number: 1, standbyNamesPre: [b]}}";
    let spec = &render(values).object("Cluster")["spec"];
    assert_eq!(spec["storage"]["size"], "10737418240");
    assert_eq!(spec["postgresql"]["synchronous"]["dataDurability"], "required");
}

#[test]
fn a_clash_with_a_default_is_reported_at_the_line_that_was_written() {
    let found = check("# The default major is 16.\nimageCatalog:\n  images: [{major: 17, image: 'pg:17'}]\n");
    assert_eq!((&found[0]["rule"], &found[0]["line"]), (&"catalog-lacks-major".into(), &3.into()));
}

#[test]
fn a_fault_in_an_object_is_worded_in_the_paths_of_the_values() {
    let found = check("databases: [{name: shop, owner: app, schemas: [{name: ''}]}]");
    assert_eq!(found[0]["message"], "`databases[0].schemas[0].name` is missing");
}

/// The `rule path` of each error in hand-written manifests.
fn manifest_errors(manifests: &str) -> Vec<String> {
    let run = Folder::new().file("db.yaml", manifests).run(&["check", "--format", "json", "db.yaml"]);
    let errors = run.diagnostics().into_iter().filter(|found| found["severity"] == "error");
    errors.map(|found| format!("{} {}", found["rule"].as_str().unwrap(), found["path"].as_str().unwrap())).collect()
}

fn cluster(spec: &str) -> String {
    expand(&format!("$CNPG, kind: Cluster, metadata: {{name: db}}, spec: {{instances: 1, {spec}}}"))
}

#[test]
fn manifests_may_refer_to_what_is_elsewhere() {
    let plugin = "plugins: [{name: $BARMAN, isWALArchiver: true, parameters: {barmanObjectName: db-backups}}]";
    let store = "barmanObjectStore: {destinationPath: 's3://a', s3Credentials: {inheritFromIAMRole: true}}";
    let source = format!(
        "bootstrap: {{recovery: {{source: originCluster}}}}, externalClusters: [{{name: originCluster, {store}}}]"
    );
    let other_kind = "{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_Checked}}";
    let manifests = format!("{}\n---\n{other_kind}", cluster(&format!("storage: {{size: 1Gi}}, {plugin}, {source}")));
    assert_eq!(manifest_errors(&manifests), [""; 0]);
}

#[test]
fn what_the_operator_mends_or_only_frowns_on_passes_a_strict_check() {
    for spec in [
        "resources: {requests: {cpu: 0.5}}",
        "serviceAccountTemplate: {}, bootstrap: {initdb: {secret: {}}}, imageName: ''",
        "postgresql: {syncReplicaElectionConstraint: {nodeLabelsAntiAffinity: [zone]}}",
        "monitoring: {enablePodMonitor: true}, nodeMaintenanceWindow: {reusePVC: true}",
    ] {
        let manifest = cluster(&format!("storage: {{size: 1Gi}}, {spec}"));
        let run = Folder::new().file("db.yaml", &manifest).run(&["check", "--strict", "db.yaml"]);
        assert_eq!(run.code, 0, "{}", run.stdout);
    }
}

#[test]
fn manifests_get_the_checks_that_values_cannot_reach() {
    let reads = "externalClusters: [{name: old, plugin: {name: $BARMAN, parameters: {barmanObjectName: store}}}]";
    let writes = "plugins: [{name: $BARMAN, isWALArchiver: true, parameters: {barmanObjectName: store}}]";
    let server = "externalClusters: [{name: old, connectionParameters: {host: old}}]";
    let clones = "bootstrap: {pg_basebackup: {source: old}}";
    for (spec, error) in [
        (
            format!("bootstrap: {{recovery: {{source: old}}}}, {reads}, {writes}"),
            "archive-collision spec.plugins[0].parameters.barmanObjectName",
        ),
        (
            format!("bootstrap: {{recovery: {{source: old}}}}, {reads}, {}", writes.replace("true", "false")),
            "archive-collision spec.plugins[0].parameters.barmanObjectName",
        ),
        (
            "imageName: '', imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: a, major: 17}"
                .to_owned(),
            "conflicting-fields spec.imageName",
        ),
        (
            "resources: {requests: {cpu: 1.5}, limits: {cpu: 0.5}}".to_owned(),
            "request-above-limit spec.resources.requests.cpu",
        ),
        (format!("{clones}, {reads}"), "source-without-host spec.externalClusters[0].connectionParameters.host"),
        (
            format!("{clones}, replica: {{enabled: true, source: old, primary: old}}, {server}"),
            "conflicting-fields spec.replica.primary",
        ),
        (format!("replica: {{enabled: true, source: old}}, {server}"), "replica-starts-empty spec.replica"),
        (
            "bootstrap: {recovery: {volumeSnapshots: {storage: {kind: VolumeSnapshot, name: a}}}}".to_owned(),
            "malformed-value spec.bootstrap.recovery.volumeSnapshots.storage.kind",
        ),
        ("walStorage: {size: 10737418240}".to_owned(), "invalid-value spec.walStorage.size"),
        (
            "imageCatalogRef: {kind: ImageCatalog, name: a, major: 17}".to_owned(),
            "empty-field spec.imageCatalogRef.apiGroup",
        ),
    ] {
        assert_eq!(manifest_errors(&cluster(&format!("storage: {{size: 1Gi}}, {spec}"))), [error]);
    }
}

#[test]
fn a_primary_that_the_server_has_stored_may_have_been_demoted() {
    let server = "externalClusters: [{name: old, connectionParameters: {host: old}}]";
    let demoted = cluster(&format!("storage: {{size: 1Gi}}, replica: {{enabled: true, source: old}}, {server}"));
    assert_eq!(manifest_errors(&demoted.replace("name: db", "name: db, resourceVersion: '7'")), [""; 0]);
}

#[test]
fn a_default_version_of_an_extension_gives_way_to_one_that_has_an_image() {
    let postgis = render("{type: postgis, version: {postgresql: '18'}}");
    assert_eq!(postgis.object("Cluster")["spec"]["imageName"], "ghcr.io/cloudnative-pg/postgis:18-3.6-system-trixie");
    for (version, tag) in [("", "pg17-ts2.17"), (", timescaledb: '2.15'", "pg17-ts2.15")] {
        let rendered = render(&format!("{{type: timescaledb, version: {{postgresql: '17'{version}}}}}"));
        assert!(rendered.object("ImageCatalog")["spec"]["images"].to_string().contains(tag), "{tag}");
    }
}

#[test]
fn a_source_that_chart_values_leave_out_is_missed_in_their_spelling() {
    for (recovery, source) in [
        ("method: pg_basebackup", "recovery.pgBaseBackup.source"),
        ("method: import, import: {databases: [shop]}", "recovery.import.source"),
    ] {
        let found = findings(&format!("{{mode: recovery, recovery: {{{recovery}}}}}"));
        assert!(found.contains(&format!("error setting-missing {source}.host")), "{found:?}");
        assert!(found.iter().all(|finding| !finding.contains("methodSettings")), "{found:?}");
    }
}
