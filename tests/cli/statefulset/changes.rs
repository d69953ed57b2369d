//! What `pgkube diff` says of a change.

use serde_json::Value as Json;

use super::BACKUPS;
use crate::harness::{Folder, RELEASE, render};

const TARGET: &str = "target: statefulset\n";
const STANDBY: &str = "mode: replica\nreplica: {topology: standalone}\nrecovery: {method: pgBasebackup, methodSettings: \
    {pgBasebackup: {connectionParameters: {host: old, user: copy, sslMode: require}, authDetails: {password: word}}}}";
const FOLLOWS_ARCHIVE: &str = "mode: replica\nreplica: {topology: standalone}\nrecovery: {method: objectStorage, \
    methodSettings: {objectStorage: {clusterName: old, provider: s3, \
    providerSettings: {s3: {bucket: vault, region: eu-west-1, inheritFromIAMRole: true}}}}}";

pub(super) fn diff(old: &str, new: &str) -> Json {
    let folder = Folder::with_values(new).file("old.yaml", render(old).stdout);
    let run = folder.run(&[&["diff", "--against", "old.yaml", "--format", "json"], &RELEASE[..]].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

fn parameters(settings: &str) -> String {
    format!("cluster: {{postgresql: {{parameters: {{{settings}}}}}}}")
}

#[test]
fn a_parameter_is_shown_by_itself() {
    let report = diff(TARGET, &format!("{TARGET}{}", parameters("work_mem: 9MB")));
    let [object] = report["objects"].as_array().unwrap().as_slice() else { panic!("{report}") };
    assert_eq!(object["changes"][0]["path"], "metadata.annotations.config.postgresql.parameters.work_mem");
    assert_eq!(object["changes"][0]["new"], "9MB");
}

#[test]
fn impacts() {
    let raised = parameters("max_connections: 200");
    let synchronous =
        |count| format!("cluster: {{instances: {count}, postgresql: {{synchronous: {{method: any, number: 1}}}}}}");
    let table = [
        ("", "", "none"),
        (&parameters("shared_buffers: 1GB"), &parameters("shared_buffers: 1024MB"), "none"),
        ("", "cluster: {initdb: {encoding: LATIN1}}", "ignored"),
        ("", &parameters("work_mem: 9MB"), "online"),
        ("", "patroni: {ttl: 60}", "online"),
        ("", "cluster: {instances: 4, storage: {size: 9Gi}}", "online"),
        ("", BACKUPS, "online"),
        (STANDBY, "", "online"),
        (FOLLOWS_ARCHIVE, "", "online"),
        (STANDBY, "cluster: {priorityClassName: high}", "restart"),
        (FOLLOWS_ARCHIVE, "cluster: {priorityClassName: high}", "data-loss"),
        ("", &raised, "restart"),
        ("", "cluster: {instances: 2}", "restart"),
        ("", "cluster: {resources: {limits: {memory: 4Gi}}}", "restart"),
        (&synchronous(4), &synchronous(3), "restart"),
        (&synchronous(4), "cluster: {instances: 2}", "restart"),
        (&synchronous(4), &synchronous(2), "downtime"),
        (&raised, "", "downtime"),
        (
            "",
            "cluster: {primaryUpdateMethod: restart, postgresql: {shared_preload_libraries: [auto_explain]}}",
            "downtime",
        ),
        ("cluster: {instances: 1}", "cluster: {instances: 1, priorityClassName: high}", "downtime"),
        (BACKUPS, "", "data-loss"),
        (BACKUPS, &BACKUPS.replace("eu-west-1", "us-east-2"), "data-loss"),
        (BACKUPS, &BACKUPS.replace("vault", "other"), "data-loss"),
        (BACKUPS, &BACKUPS.replace("backups: {", "backups: {retentionPolicy: 1w, "), "data-loss"),
        ("", "databases: [{name: shop, owner: app, ensure: absent}]", "data-loss"),
        ("patroni: {slots: {orders: {type: physical}}}", "", "data-loss"),
        ("", STANDBY, "data-loss"),
        ("", "fullnameOverride: other", "data-loss"),
        ("", "cluster: {storage: {size: 7Gi}}", "refused"),
        ("", "cluster: {storage: {storageClass: fast}}", "refused"),
        ("", "cluster: {walStorage: {enabled: true}}", "refused"),
        ("", "version: {postgresql: 17}", "refused"),
    ];
    for (old, new, impact) in table {
        let report = diff(&format!("{TARGET}{old}"), &format!("{TARGET}{new}"));
        assert_eq!(report["impact"], impact, "{old} -> {new}: {report:#}");
    }
}

#[test]
fn a_change_of_target_moves_no_data() {
    let to_patroni = diff("{}", TARGET);
    assert_eq!(to_patroni["impact"], "data-loss");
    assert!(to_patroni.to_string().contains("a change of target moves no data"));
    assert_eq!(diff(TARGET, "{}")["impact"], "data-loss");
}
