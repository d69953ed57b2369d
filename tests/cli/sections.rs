//! How the sections of the values bear on each other.

use serde_json::json;

use crate::harness::{findings, render};

const S3: &str = "provider: s3, providerSettings: {s3: {region: r, bucket: b, inheritFromIAMRole: true}}";
const SERVER: &str = "connectionParameters: {host: h, user: u, sslMode: require}";

/// `$S3`, `$SOURCE` and `$SERVER` stand for settings that are complete.
fn filled(values: &str) -> String {
    let source = format!("clusterName: old, {S3}");
    values.replace("$SOURCE", &source).replace("$S3", S3).replace("$SERVER", SERVER).replace("; ", "\n")
}

#[test]
fn each_situation_gives_its_one_finding() {
    let store = "backups.objectStorage";
    let settings = "recovery.methodSettings";
    let cases = [
        (
            "backups: {objectStorage: {provider: google, providerSettings: {google: {gkeEnvironment: true}}}}",
            format!("error setting-missing {store}.providerSettings.google.bucket"),
        ),
        (
            "backups: {objectStorage: {provider: google, destinationPath: 'gs://b'}}",
            format!("error setting-missing {store}.providerSettings.google.applicationCredentials"),
        ),
        (
            "backups: {objectStorage: {provider: azure, providerSettings: {azure: {storageAccount: a, containerName: c}}}}",
            format!("error setting-missing {store}.providerSettings.azure.storageKey"),
        ),
        (
            "backups: {existingSecret: {name: s}, objectStorage: {provider: azure, destinationPath: 'https://a.blob.core.windows.net/c'}}",
            "error setting-missing backups.existingSecret.keys".into(),
        ),
        (
            "backups: {objectStorage: {providerSettings: {s3: {bucket: b}}}}",
            format!("warning setting-unused {store}.providerSettings.s3"),
        ),
        (
            "backups: {existingSecret: {name: s}, objectStorage: {provider: google, providerSettings: {google: {bucket: b, applicationCredentials: x}}}}",
            format!("error credentials-conflict {store}.providerSettings.google.applicationCredentials"),
        ),
        (
            "backups: {objectStorage: {$S3, endpointCA: {name: ca}}}",
            format!("error setting-missing {store}.endpointCA.key"),
        ),
        (
            "backups: {objectStorage: {$S3, endpointCA: {create: true, value: 'not a CA'}}}",
            format!("error invalid-value {store}.endpointCA.value"),
        ),
        (
            "backups: {volumeSnapshot: {className: c}}",
            "warning snapshots-without-archive backups.volumeSnapshot.className".into(),
        ),
        ("backups: {volumeSnapshot: {walClassName: c}}", "warning setting-unused backups.volumeSnapshot".into()),
        (
            "backups: {scheduledBackups: [{name: n, schedule: '0 0 0 * * *'}]}",
            "warning setting-unused backups.scheduledBackups".into(),
        ),
        ("recovery: {method: backup, methodSettings: {backup: {name: n}}}", "warning setting-unused recovery".into()),
        ("mode: standalone; recovery: {method: backup, methodSettings: {backup: {name: n}}}", String::new()),
        ("import: {type: monolith}", "warning setting-unused import".into()),
        ("replica: {topology: standalone}", "warning setting-unused replica".into()),
        ("mode: recovery", "error setting-missing recovery.method".into()),
        ("mode: recovery; recovery: {method: backup}", format!("error setting-missing {settings}.backup.name")),
        (
            "mode: recovery; recovery: {method: objectStorage, methodSettings: {objectStorage: {$S3}}}",
            format!("error setting-missing {settings}.objectStorage.clusterName"),
        ),
        (
            "mode: recovery; recovery: {method: objectStorage, methodSettings: {backup: {name: n}, objectStorage: {$SOURCE}}}",
            format!("warning setting-unused {settings}.backup"),
        ),
        (
            "mode: recovery; recovery: {method: pgBasebackup, methodSettings: {pgBasebackup: {$SERVER}}}",
            format!("error setting-missing {settings}.pgBasebackup.authDetails.password"),
        ),
        (
            "mode: recovery; recovery: {method: pgBasebackup, existingSecret: {name: s}, methodSettings: {pgBasebackup: {$SERVER, authDetails: {password: p}}}}",
            format!("error credentials-conflict {settings}.pgBasebackup.authDetails.password"),
        ),
        (
            "mode: recovery; recovery: {method: pgBasebackup, existingSecret: {name: s}, pitrTarget: {lsn: 0/1}, methodSettings: {pgBasebackup: {$SERVER}}}",
            "error target-without-archive recovery.pitrTarget".into(),
        ),
        (
            "mode: replica; replica: {topology: standalone}; recovery: {method: objectStorage, pitrTarget: {lsn: 0/1}, methodSettings: {objectStorage: {$SOURCE}}}",
            "error target-without-archive recovery.pitrTarget".into(),
        ),
        (
            "mode: import; import: {type: monolith, typeSettings: {monolith: {databases: [a]}}}; recovery: {method: objectStorage}",
            "error method-unsuitable recovery.method".into(),
        ),
        (
            "mode: replica; recovery: {method: objectStorage, methodSettings: {objectStorage: {$SOURCE}}}",
            "error setting-missing replica.topology".into(),
        ),
        (
            "mode: replica; replica: {topology: standalone}; recovery: {method: volumeSnapshot, methodSettings: {volumeSnapshot: {storageSnapshotName: s}}}",
            format!("error setting-missing {settings}"),
        ),
        (
            "mode: replica; replica: {topology: distributed, topologySettings: {distributed: {primary: false}}}; recovery: {method: objectStorage, methodSettings: {objectStorage: {$SOURCE}}}",
            format!("error setting-missing {store}.provider"),
        ),
        ("cluster: {imageCatalogRef: {name: c}}", "error setting-missing cluster.imageCatalogRef.kind".into()),
        (
            "poolers: [{name: a, poolMode: session, pgbouncer: {poolMode: transaction}}]",
            "error both-spellings poolers[0].pgbouncer.poolMode".into(),
        ),
        ("operatorVersion: 1.20", "error invalid-value operatorVersion".into()),
        ("extraObjects: [{kind: ConfigMap}]", "error missing-key extraObjects[0].apiVersion".into()),
        ("cluster: {wat: 1, walStorage: {size: 2Gi}}; checks: {allow: [unknown-key, setting-unused]}", String::new()),
        ("mode: recovery; checks: {allow: [setting-missing]}", "error setting-missing recovery.method".into()),
    ];
    let wrong = cases.iter().map(|(values, expected)| (values, expected, findings(&filled(values)).join(" + ")));
    let wrong: Vec<_> = wrong.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn faults_of_every_stage_are_reported_in_one_run() {
    let values = "cluster:\n  instance: 2\n  enablePDB: maybe\n  postgresql:\n    parameters: {work_mem: 4Mi}\n\
        backups:\n  objectStorage:\n    provider: s3\n    providerSettings: {s3: {region: r, inheritFromIAMRole: true}}\n  \
        scheduledBackups: [{name: a, schedule: never}]\n";
    let paths: Vec<_> = findings(values).iter().map(|found| found.rsplit(' ').next().unwrap().to_owned()).collect();
    let expected = [
        "cluster.instance",
        "cluster.enablePDB",
        "cluster.postgresql.parameters.work_mem",
        "backups.objectStorage.providerSettings.s3.bucket",
        "backups.scheduledBackups[0].schedule",
    ];
    assert_eq!(paths, expected);
}

#[test]
fn a_switchover_changes_the_primary_and_never_the_bootstrap() {
    let site = |settings: &str| {
        let values = format!(
            "mode: replica; replica: {{topology: distributed, topologySettings: {{distributed: {settings}}}}}; \
            backups: {{objectStorage: {{$S3}}}}; recovery: {{method: objectStorage, methodSettings: {{objectStorage: {{$SOURCE}}}}}}"
        );
        render(&filled(&values)).object("Cluster")["spec"].take()
    };
    for first in ["true", "false"] {
        let [mut primary, mut standby] =
            ["true", "false"].map(|now| site(&format!("{{primary: {now}, initialPrimary: {first}}}")));
        assert_eq!(primary["replica"].take(), json!({"source": "old", "primary": "db-cluster"}));
        assert_eq!(standby["replica"].take(), json!({"source": "old", "primary": "old"}));
        assert_eq!(primary, standby);
    }
}

#[test]
fn inline_credentials_of_a_server_go_into_secrets_that_the_cluster_names() {
    let values = "mode: replica; replica: {topology: standalone}; recovery: {method: pgBasebackup, methodSettings: \
        {pgBasebackup: {$SERVER, auth: tls, authDetails: {tls: {key: k, crt: c, ca: a}}}}}";
    let run = render(&filled(values));
    let name = "db-cluster-origin-pg-basebackup-tls";
    assert_eq!(run.object("Secret")["metadata"]["name"], name);
    assert_eq!(run.object("Secret")["data"], json!({"tls.key": "aw==", "tls.crt": "Yw==", "ca.crt": "YQ=="}));
    assert_eq!(
        run.object("Cluster")["spec"]["externalClusters"][0]["sslRootCert"],
        json!({"name": name, "key": "ca.crt"})
    );
}

#[test]
fn a_claim_templates_size_is_not_overruled_by_the_default() {
    let storage = json!({"pvcTemplate": {"resources": {"requests": {"storage": "1Ti"}}}});
    assert_eq!(render(&format!("cluster: {{storage: {storage}}}")).object("Cluster")["spec"]["storage"], storage);
}

#[test]
fn protection_joins_the_users_sync_options() {
    let annotations = |values: &str| render(values).object("Cluster")["metadata"]["annotations"].take();
    let own = annotations("cluster: {annotations: {argocd.argoproj.io/sync-options: 'Replace=false,Delete=confirm'}}");
    assert_eq!(own["argocd.argoproj.io/sync-options"], "Replace=false,Delete=confirm,Prune=false");
    assert_eq!(annotations("deletionProtection: false"), json!(null));
}

#[test]
fn overrides_patch_by_type_and_are_checked_where_they_are_written() {
    let patch = |spec: &str| format!("overrides: [{{kind: Cluster, patch: {{spec: {spec}}}}}]");
    let spec =
        render(&patch("{affinity: null, postgresql: {parameters: {max_connections: 200}}}")).object("Cluster")["spec"]
            .take();
    assert_eq!((spec.get("affinity"), &spec["postgresql"]["parameters"]), (None, &json!({"max_connections": "200"})));
    assert_eq!(findings(&patch("{startDely: 1}")), ["error unknown-key overrides[0].patch.spec.startDely"]);
    assert_eq!(
        findings(&patch("{postgresql: {synchronous: {method: any}}}")),
        ["error missing-key overrides[0].patch.spec.postgresql.synchronous.number"]
    );
}

#[test]
fn objects_come_in_an_order_that_applies() {
    let values = "poolers: [{name: rw}]; backups: {objectStorage: {integration: plugin, provider: google, providerSettings: \
        {google: {bucket: b, applicationCredentials: x}}}}; extraObjects: [{apiVersion: v1, kind: Namespace, metadata: {name: prod}}]";
    let objects = render(&filled(values)).objects();
    let kinds: Vec<_> = objects.iter().map(|object| object["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["Namespace", "Secret", "ConfigMap", "ObjectStore", "Cluster", "ScheduledBackup", "Pooler"]);
    assert_eq!(objects[0]["metadata"].get("namespace"), None);
}

#[test]
fn dollar_quotes_are_shielded_from_flux() {
    let cluster = render("cluster: {initdb: {postInitSQL: ['DO $$ BEGIN END $$']}}").object("Cluster");
    assert_eq!(cluster["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/substitute"], "disabled");
}

#[test]
fn a_release_that_is_large_enough_for_threads_keeps_its_order_and_its_lines() {
    let values = |odd_one: &str| {
        let item =
            |number| format!("  - {{name: d{number}, owner: app{}}}\n", if number == 777 { odd_one } else { "" });
        format!("databases:\n{}", (0..900).map(item).collect::<String>())
    };
    let objects = render(&values("")).objects();
    let databases = objects.iter().filter(|object| object["kind"] == "Database");
    let names = databases.map(|object| object["spec"]["name"].as_str().unwrap().to_owned());
    assert_eq!(Vec::from_iter(names), Vec::from_iter((0..900).map(|number| format!("d{number}"))));

    assert_eq!(findings(&values(", connectionLimit: -2")), ["error out-of-range databases[777].connectionLimit"]);
}
