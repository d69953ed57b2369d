//! What a change does to the Kinds around the Cluster.

use super::{assert_worst, cluster, object, patched};
use crate::diff::Impact::{self, DataLoss, Ignored, Online, Refused, Restart};
use crate::diff::holds_data;

/// Each row gives the fields before, and a patch.
#[track_caller]
fn check(name: &str, rows: &[(&str, &str, Impact)]) {
    for (fields, patch, impact) in rows {
        assert_worst(&[object(name, fields)], &[patched(object(name, fields), patch)], *impact, "");
    }
}

#[test]
fn poolers() {
    let pooler = "spec: {cluster: {name: db}, instances: 2, serviceAccountName: a}";
    check(
        "Pooler/rw",
        &[
            (pooler, "spec: {type: ro, pgbouncer: {poolMode: transaction, parameters: {a: b}, pg_hba: [x]}}", Online),
            (pooler, "spec: {pgbouncer: {paused: true}}", Online),
            (pooler, "spec: {instances: 3}", Online),
            (pooler, "spec: {instances: 1}", Restart),
            (pooler, "spec: {pgbouncer: {image: other}}", Restart),
            (pooler, "spec: {template: {spec: {containers: [{name: pgbouncer}]}}}", Restart),
            (pooler, "spec: {futureField: 1}", Restart),
            (pooler, "spec: {cluster: {name: other}}", Refused),
            (pooler, "spec: {serviceAccountName: b}", Refused),
        ],
    );
    assert_worst(&[object("Pooler/rw", pooler)], &[object("Pooler/main", pooler)], Restart, "can no longer connect");
}

#[test]
fn schedules() {
    let schedule =
        "spec: {cluster: {name: db}, schedule: '0 0 0 * * *', backupOwnerReference: self, method: volumeSnapshot}";
    check(
        "ScheduledBackup/daily",
        &[
            (schedule, "spec: {schedule: '0 0 1 * * *', method: plugin, target: primary, suspend: true}", Online),
            (schedule, "spec: {immediate: true}", Ignored),
            (schedule, "spec: {cluster: {name: other}}", Refused),
        ],
    );
    for (owner, impact, why) in [("backup", DataLoss, "their volume snapshots"), ("none", Online, "stays")] {
        let db = cluster(&format!("backup: {{volumeSnapshot: {{snapshotOwnerReference: {owner}}}}}"));
        let old = [db.clone(), object("ScheduledBackup/daily", schedule)];
        assert_worst(&old, &[db, object("ScheduledBackup/nightly", schedule)], impact, why);
    }
}

#[test]
fn databases() {
    let database = "spec: {cluster: {name: db}, name: shop, encoding: UTF8, extensions: [{name: vector}]}";
    check(
        "Database/shop",
        &[
            (
                database,
                "spec: {owner: a, connectionLimit: 5, allowConnections: false, isTemplate: true, tablespace: b}",
                Online,
            ),
            (database, "spec: {extensions: [{name: vector, ensure: absent}], schemas: [{name: a}]}", Online),
            (database, "spec: {extensions: null, databaseReclaimPolicy: delete}", Online),
            (database, "spec: {template: template0, locale: C, encoding: null}", Ignored),
            (database, "spec: {encoding: LATIN1}", Refused),
            (database, "spec: {name: store}", Refused),
            (database, "spec: {cluster: {name: other}}", Refused),
            ("spec: {template: a}", "spec: {template: b}", Refused),
            (database, "spec: {ensure: absent}", DataLoss),
        ],
    );
    let with = |patch| patched(object("Database/shop", database), patch);
    let (db, replica) = (cluster(""), cluster("replica: {enabled: true}"));
    let deleting = with("spec: {databaseReclaimPolicy: delete}");
    assert_worst(&[db.clone(), with("")], &[cluster("")], Online, "stays in PostgreSQL");
    assert_worst(&[db.clone(), deleting.clone()], &[cluster("")], DataLoss, "drops the database `shop`");
    assert_worst(&[replica.clone(), deleting], &[replica], Ignored, "replica");
    assert_worst(&[cluster("")], &[db.clone(), with("spec: {ensure: absent}")], DataLoss, "drops");
    assert_worst(&[], &[db, with("spec: {ensure: absent}")], Online, "");
}

#[test]
fn logical_replication() {
    let spec = "spec: {name: orders, dbname: shop}";
    check("Publication/orders", &[(spec, "spec: {parameters: {a: b}}", Online), (spec, "spec: {dbname: b}", Refused)]);
    check("Subscription/orders", &[(spec, "spec: {publicationName: b}", Online), (spec, "spec: {name: b}", Refused)]);
}

#[test]
fn plain_kinds() {
    check(
        "Secret/login",
        &[
            ("stringData: {a: b}", "stringData: {a: c}", Online),
            ("stringData: {a: b}", "type: kubernetes.io/basic-auth", Refused),
            ("stringData: {a: b}, immutable: true", "stringData: {a: c}", Refused),
        ],
    );
    check("ConfigMap/queries", &[("data: {a: b}", "data: {empty: ''}", Online)]);
    let service = "spec: {selector: {role: primary}, ports: [{name: sql, port: 5432}]}";
    check(
        "Service/rw",
        &[
            (service, "spec: {type: LoadBalancer}", Online),
            (service, "spec: {selector: {role: replica}}", Restart),
            (service, "spec: {clusterIP: None}", Refused),
        ],
    );
    check("PrometheusRule/alerts", &[("", "spec: {groups: [{name: a}]}", Online)]);
    check("PodMonitor/pods", &[("", "spec: {selector: {}}", Online)]);
    check("Role/agent", &[("", "rules: [{verbs: [get]}]", Online)]);
    check("RoleBinding/agent", &[("roleRef: {name: a}", "roleRef: {name: b}", Refused)]);
    check("PodDisruptionBudget/db", &[("", "spec: {maxUnavailable: 1}", Online)]);
    check("Deployment/pooler", &[("", "spec: {template: {metadata: {labels: {a: b}}}}", Restart)]);
    let claim = "spec: {resources: {requests: {storage: 2Gi}}}";
    check(
        "PersistentVolumeClaim/data",
        &[(claim, &claim.replace('2', "1"), Refused), (claim, &claim.replace('2', "3"), Online)],
    );
    check("Widget/any", &[("", "spec: {selfSigned: {}}", Restart), ("", "metadata: {labels: {a: b}}", Online)]);
}

#[test]
fn the_console_is_no_database() {
    let console = "metadata: {labels: {app.kubernetes.io/component: console}}, spec: {serviceName: a}";
    let image = "spec: {template: {spec: {containers: [{name: console, image: 'pg:17'}]}}}";
    check("StatefulSet/console", &[(console, image, Online), (console, "spec: {serviceName: b}", Refused)]);
    assert!(!holds_data(&object("StatefulSet/console", console)));
    assert!(
        ["StatefulSet/db", "Cluster/db", "PersistentVolumeClaim/a", "Backup/a"]
            .iter()
            .all(|it| holds_data(&object(it, "")))
    );
}

#[test]
fn roles_and_backups_keep_what_their_crds_fix() {
    let role = "spec: {cluster: {name: db}, name: reader}";
    check(
        "DatabaseRole/reader",
        &[
            (role, "spec: {login: true, inRoles: [pg_monitor], inherit: true}", Online),
            (role, "spec: {name: writer}", Refused),
            (role, "spec: {cluster: {name: other}}", Refused),
        ],
    );
    assert_worst(&[object("DatabaseRole/reader", role)], &[], Online, "stays");
    let backup = "spec: {cluster: {name: db}}";
    check(
        "Backup/first",
        &[
            (backup, "spec: {target: primary}", Refused),
            (backup, "metadata: {labels: {a: b}}, spec: {method: barmanObjectStore}", Online),
        ],
    );
}
