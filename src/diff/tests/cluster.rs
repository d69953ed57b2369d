//! What each field of a Cluster does.

use super::{assert_worst, changes, cluster, object};
use crate::diff::Impact::{self, DataLoss, Downtime, Ignored, Online, Refused, Restart};

#[track_caller]
fn check(rows: &[(&str, &str, Impact, &str)]) {
    for (old, new, impact, why) in rows {
        assert_worst(&[cluster(old)], &[cluster(new)], *impact, why);
    }
}

fn parameters(text: &str) -> String {
    format!("postgresql: {{parameters: {{{text}}}}}")
}

#[test]
fn updates_that_the_operator_refuses() {
    let tablespace = |size| format!("tablespaces: [{{name: cold, storage: {{size: {size}}}}}]");
    let template =
        |size| format!("storage: {{size: null, pvcTemplate: {{resources: {{requests: {{storage: {size}}}}}}}}}");
    let prefix = |enabled, prefix| {
        format!("replicationSlots: {{highAvailability: {{enabled: {enabled}, slotPrefix: {prefix}}}}}")
    };
    let demoting = "replica: {enabled: true, source: a} ^ status: {switchReplicaClusterStatus: {inProgress: true}}";
    check(&[
        ("", "imageName: 'pg:15.8'", Refused, "cannot go back"),
        ("^ status: {pgDataImageInfo: {majorVersion: 17}}", "imageName: 'pg:16.5'", Refused, "cannot go back"),
        ("imageName: 'pg:14'", "imageName: 'pg:15'", Refused, "16 or later"),
        ("", &format!("imageName: 'pg:16.5', {}", parameters("work_mem: 8MB")), Refused, "in one update"),
        ("", &format!("imageName: 'pg:17', {}", parameters("work_mem: 4MB")), Refused, "in one update"),
        ("", "storage: {size: 8G}", Refused, "shrink"),
        ("walStorage: {size: 2Gi}", "walStorage: {size: 2047Mi}", Refused, "shrink"),
        ("", &template("4Gi"), Refused, "shrink"),
        (&tablespace("2Gi"), &tablespace("1Gi"), Refused, "shrink"),
        ("walStorage: {size: 2Gi}", "", Refused, "taken away"),
        (&tablespace("2Gi"), "", Refused, "removed or renamed"),
        (&tablespace("2Gi"), &tablespace("2Gi").replace("cold", "warm"), Refused, "removed or renamed"),
        ("", "postgresUID: 1000", Refused, "owner"),
        ("postgresGID: 1000", "", Refused, "owner"),
        ("", &prefix(false, "_x_"), Refused, "prefix"),
        ("", &parameters("wal_level: minimal"), Refused, "minimal"),
        (demoting, "replica: {enabled: false, source: a}", Refused, "demotion"),
        ("serviceAccountName: a", "serviceAccountName: b", Refused, "API server"),
        // What looks like one of these, and is not.
        (&prefix(false, "_x_"), &prefix(false, "_y_"), Online, "reload"),
        ("", "serviceAccountName: b", Restart, "pods"),
        ("", &template("8192Mi"), Impact::None, "same"),
        ("", &format!("imageName: 'pg:16.5', {}", parameters("wal_level: logical")), Restart, "image"),
        ("imageName: 'pg:17' ^ status: {pgDataImageInfo: {majorVersion: 16}}", "", Online, "not succeeded"),
        (
            "",
            &format!("imageName: 'pg:16.5', primaryUpdateMethod: restart, {}", parameters("jit: 'off'")),
            Downtime,
            "image",
        ),
    ]);
}

#[test]
fn images() {
    check(&[
        ("", "imageName: 'pg:16.5'", Restart, "switchover"),
        ("", "imageName: 'pg:18.1'", Downtime, "major upgrade from 16 to 18"),
        ("", "imageName: null", Downtime, "may be a major upgrade"),
    ]);
}

#[test]
fn catalogs() {
    let reference = |major| {
        cluster(&format!("imageName: null, imageCatalogRef: {{kind: ImageCatalog, name: all, major: {major}}}"))
    };
    let catalog = |sixteen, seventeen| {
        let images = format!("[{{major: 16, image: 'pg:{sixteen}'}}, {{major: 17, image: 'pg:{seventeen}'}}]");
        object("ImageCatalog/all", &format!("spec: {{images: {images}}}"))
    };
    let old = [reference(16), catalog("16.4", "17.1")];
    assert_worst(&old, &[reference(16), catalog("16.5", "17.1")], Restart, "entry that Cluster/prod/db runs");
    assert_worst(&old, &[reference(16), catalog("16.4", "17.2")], Online, "no running instance");
    assert_worst(&old, &[reference(17), catalog("16.4", "17.1")], Downtime, "major upgrade");
    assert_worst(&old, &[reference(15), catalog("16.4", "17.1")], Refused, "cannot go back");
    assert_worst(&[cluster("")], &old, Online, "new object");
    assert_worst(&[cluster("imageName: 'pg:16.3'")], &old, Restart, "new image");
    // The webhook's rule about parameters looks at `imageName` alone.
    let tuned = super::patched(reference(16), &format!("spec: {{{}}}", parameters("work_mem: 8MB")));
    assert_worst(&old, &[tuned, catalog("16.5", "17.1")], Restart, "entry");
}

#[test]
fn parameters_are_compared_by_their_effective_value() {
    for (old, new, impact, why) in [
        ("shared_buffers: 1GB", "shared_buffers: 1024MB", Impact::None, "already"),
        ("shared_buffers: 256MB", "shared_buffers: '32768'", Impact::None, "already"),
        ("", "max_connections: '100'", Impact::None, "already"),
        ("", "wal_log_hints: 'true'", Impact::None, "already"),
        ("", "archive_timeout: '300'", Impact::None, "already"),
        ("Work_Mem: 8MB", "work_mem: 8MB", Impact::None, "already"),
        ("", "work_mem: 8MB", Online, "reloads"),
        ("", "log_line_prefix: ''", Online, "reloads"),
        ("", "myapp.tenant: blue", Online, "reloads"),
        ("pgaudit.log: ddl", "pgaudit.log: all", Online, "reloads"),
        ("pgaudit.log: ddl", "pgaudit.log: ddl, pgaudit.role: x", Online, "reloads"),
        ("", "shared_buffers: 1GB", Restart, "only at start"),
        ("", "wal_level: replica", Restart, "only at start"),
        ("", "max_replication_slots: '10'", Restart, "only at start"),
        ("", "autovacuum_max_workers: '5'", Restart, "only at start"),
        ("", "max_connections: '300'", Restart, "then a switchover"),
        ("pg_stat_statements.max: '5000'", "pg_stat_statements.max: '9000'", Restart, "only at start"),
        ("", "auto_explain.log_analyze: 'off'", Restart, "`auto_explain` is loaded"),
        ("pgaudit.log: ddl", "", Restart, "`pgaudit` is unloaded"),
        ("max_connections: '300'", "max_connections: '200'", Downtime, "primary restarts first"),
        ("max_locks_per_transaction: '128'", "", Downtime, "primary restarts first"),
        // The operator's default is 32, where PostgreSQL's is 8.
        ("", "max_worker_processes: '8'", Downtime, "primary restarts first"),
        ("max_worker_processes: '16'", "", Restart, "then a switchover"),
        (
            "",
            "max_wal_senders: '5', max_connections: '300'",
            Downtime,
            "raise `max_connections` in an update of its own",
        ),
    ] {
        check(&[(&parameters(old), &parameters(new), impact, why)]);
    }
    let on_18 = |text| format!("imageName: 'pg:18', {}", parameters(text));
    let preloading =
        |library, text| format!("postgresql: {{shared_preload_libraries: [{library}], parameters: {{{text}}}}}");
    check(&[
        (&on_18(""), &on_18("autovacuum_max_workers: '5'"), Online, "reloads"),
        ("", &preloading("pg_cron", ""), Restart, "loaded at start"),
        (&preloading("pg_cron", ""), &preloading("pg_cron", "cron.timezone: UTC"), Restart, "does not know"),
        (&preloading("pgaudit", ""), &preloading("pgaudit", "pgaudit.log: ddl"), Online, "reloads"),
        (&parameters("pgaudit.log: ddl"), &preloading("pgaudit", "pgaudit.log: ddl"), Impact::None, "same libraries"),
    ]);
}

#[test]
fn the_primary_step_decides_between_restart_and_downtime() {
    let causes = ["logLevel: debug", "imageName: 'pg:16.5'", &parameters("shared_buffers: 1GB"), "futureField: 1"];
    for (setting, impact, why) in [
        ("enablePDB: true", Restart, "then a switchover"),
        ("instances: 1", Downtime, "the only instance"),
        ("primaryUpdateMethod: restart", Downtime, "no switchover"),
        ("primaryUpdateMethod: null", Downtime, "no switchover"),
        ("primaryUpdateMethod: restart, primaryUpdateStrategy: supervised", Restart, "waits for your switchover"),
        ("^ metadata: {annotations: {cnpg.io/hibernation: 'on'}}", Online, "when the cluster wakes"),
    ] {
        for cause in causes {
            check(&[(setting, &format!("{cause}, {setting}"), impact, why)]);
        }
    }
    let supervised = "primaryUpdateStrategy: supervised";
    let frozen = "^ metadata: {annotations: {cnpg.io/reconcilePodSpec: disabled}}";
    check(&[
        ("", "instances: 1, logLevel: debug", Downtime, "the only instance"),
        (supervised, &format!("{supervised}, {}", parameters("max_connections: '50'")), Restart, "waits for you"),
        (frozen, &format!("logLevel: debug {frozen}"), Ignored, "reconcilePodSpec"),
        (frozen, &format!("imageName: 'pg:16.5' {frozen}"), Restart, "image"),
        (frozen, &format!("walStorage: {{size: 1Gi}} {frozen}"), Restart, "volume"),
    ]);
}

#[test]
fn fields_that_replace_the_pods() {
    for field in [
        "resources: {limits: {memory: 2Gi}}",
        "env: [{name: TZ, value: UTC}]",
        "envFrom: [{secretRef: {name: env}}]",
        "affinity: {nodeSelector: {disk: ssd}}",
        "affinity: {tolerations: [{operator: Exists}]}",
        "affinity: {enablePodAntiAffinity: false}",
        "topologySpreadConstraints: [{maxSkew: 1}]",
        "schedulerName: other",
        "probes: {readiness: {periodSeconds: 3}}",
        "startDelay: 60",
        "stopDelay: 60",
        "livenessProbeTimeout: 60",
        "podSecurityContext: {runAsNonRoot: false}",
        "securityContext: {readOnlyRootFilesystem: false}",
        "seccompProfile: {type: Unconfined}",
        "projectedVolumeTemplate: {sources: [{secret: {name: a}}]}",
        "ephemeralVolumeSource: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}",
        "ephemeralVolumesSizeLimit: {shm: 1Gi}",
        "postgresql: {extensions: [{name: vector}]}",
        "logLevel: debug",
        "monitoring: {tls: {enabled: true}}",
        "walStorage: {size: 1Gi}",
        "tablespaces: [{name: cold, storage: {size: 1Gi}}]",
        "^ metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}",
        "^ metadata: {annotations: {cnpg.io/podPatch: '[]'}}",
        "^ metadata: {annotations: {cnpg.io/skipWalArchiving: enabled}}",
    ] {
        check(&[("", field, Restart, "then a switchover")]);
        assert!(!format!("{:?}", changes(&[cluster("")], &[cluster(field)])).contains("does not know"), "{field}");
    }
}

#[test]
fn fields_that_change_online() {
    for field in [
        "instances: 5",
        "instances: 2",
        "storage: {size: 20Gi}",
        "imagePullSecrets: [{name: registry}]",
        "serviceAccountTemplate: {metadata: {annotations: {role: a}}}",
        "postgresql: {pg_hba: [host all all all md5], pg_ident: [a b c], ldap: {server: a}, enableAlterSystem: true}",
        "postgresql: {synchronous: {method: any, number: 1}, promotionTimeout: 5}",
        "podSelectorRefs: [{name: app, selector: {}}]",
        "minSyncReplicas: 1, maxSyncReplicas: 1",
        "replicationSlots: {updateInterval: 5, highAvailability: {enabled: false}}",
        "managed: {roles: [{name: a, login: true}, {name: b, ensure: absent}]}",
        "managed: {services: {disabledDefaultServices: [r]}}",
        "enableSuperuserAccess: true, superuserSecret: {name: su}",
        "certificates: {serverAltDNSNames: [db.example.com]}",
        "enablePDB: false, inheritedMetadata: {labels: {a: b}}, description: orders",
        "primaryUpdateStrategy: supervised, primaryUpdateMethod: restart",
        "failoverDelay: 5, switchoverDelay: 5, smartShutdownTimeout: 5",
        "nodeMaintenanceWindow: {inProgress: true}, primaryLease: {leaseDurationSeconds: 30}",
        "monitoring: {customQueriesConfigMap: [{name: a, key: b}], disableDefaultQueries: true}",
        "probes: {readiness: {type: streaming}, liveness: {isolationCheck: {enabled: false}}}",
        "bootstrap: {initdb: {secret: {name: owner}}}",
        "^ metadata: {labels: {team: a}, annotations: {note: b}}",
    ] {
        check(&[("", field, Online, "")]);
    }
}

#[test]
fn fields_that_do_not_reach_what_exists() {
    let recovery = "bootstrap: {recovery: {source: a}}, externalClusters: [{name: a, password: {name: login, key: k}}]";
    check(&[
        (
            "",
            "bootstrap: {initdb: {postInitSQL: [SELECT 1], encoding: LATIN1}}",
            Ignored,
            "only when the cluster is created",
        ),
        ("", "bootstrap: {initdb: {database: shop}}", Ignored, "application Secret"),
        ("", recovery, Ignored, "nothing reads this source"),
        ("", "priorityClassName: high, imagePullPolicy: Always", Ignored, "pods created later"),
        ("", "storage: {storageClass: fast}", Ignored, "no data moves"),
        ("storage: {resizeInUseVolumes: false}", "storage: {resizeInUseVolumes: false, size: 9Gi}", Ignored, "is off"),
    ]);
    let login = |password| object("Secret/login", &format!("stringData: {{k: {password}}}"));
    assert_worst(&[cluster("")], &[cluster(recovery), login("a")], Ignored, "only read to bootstrap");
    assert_worst(&[cluster(recovery), login("a")], &[cluster(recovery), login("b")], Ignored, "only read to bootstrap");
    let subscription = object("Subscription/in", "spec: {externalClusterName: a}");
    let (old, new) =
        ([cluster(recovery), login("a"), subscription.clone()], [cluster(recovery), login("b"), subscription]);
    assert_worst(&old, &new, Online, "new content");
}

#[test]
fn replicas_and_annotations() {
    let following = |rest| format!("replica: {{enabled: true, source: a{rest}}}, externalClusters: [{{name: a}}]");
    let site = |primary, rest| format!("replica: {{primary: {primary}, source: other{rest}}}");
    let annotated = |text| format!("^ metadata: {{annotations: {{{text}}}}}");
    check(&[
        (&following(""), &following(", minApplyDelay: 1h"), Online, "reload"),
        (&following(""), &following("").replace("name: a", "name: a, password: {name: b}"), Online, "replication"),
        (&following(""), "externalClusters: [{name: a}]", Restart, "no token"),
        (&site("other", ""), &site("db", ", promotionToken: x"), Restart, "up to the token"),
        (&site("db", ""), &site("other", ""), Downtime, "demotion"),
        ("", &following(""), Downtime, "demotion"),
        ("", &site("db", ""), Online, "reload"),
        ("", &annotated("cnpg.io/hibernation: 'on'"), Downtime, "volumes stay"),
        (&annotated("cnpg.io/hibernation: 'on'"), "", Online, "start again"),
        ("", &annotated(r#"cnpg.io/fencedInstances: '["*"]'"#), Downtime, "fenced"),
        ("", &annotated("alpha.cnpg.io/unheardOf: 'on'"), Restart, "does not know"),
    ]);
}

fn in_tree(store: &str, rest: &str) -> String {
    format!("backup: {{barmanObjectStore: {{destinationPath: 's3://vault/pg', {store}}}, {rest}}}")
}

#[test]
fn backups_in_tree() {
    let kept = |policy| in_tree("", &format!("retentionPolicy: {policy}"));
    let snapshots = "volumeSnapshot: {className: csi}";
    check(&[
        ("", &kept("30d"), Online, "next WAL file"),
        (&kept("30d"), "", DataLoss, "archiving stops"),
        (&kept("30d"), &kept("4w"), DataLoss, "window of 4w"),
        (&in_tree("", ""), &kept("1m"), DataLoss, "window of 1m"),
        (&kept("30d"), &kept("1m"), Online, ""),
        (&kept("30d"), &in_tree("", ""), Online, ""),
        (&in_tree("", ""), &in_tree("wal: {compression: zstd}", ""), Online, ""),
        (&in_tree("", ""), &in_tree("serverName: db", ""), Online, ""),
        (&in_tree("", ""), &in_tree("", "").replace("/pg", "/pg/"), Online, ""),
        (&in_tree("", ""), &in_tree("", "").replace("vault", "other"), DataLoss, "new archive"),
        (&in_tree("", ""), &in_tree("serverName: db2", ""), DataLoss, "new archive"),
        (&in_tree("", ""), &format!("imageName: 'pg:17', {}", in_tree("serverName: db17", "")), Downtime, "upgrade"),
        (&in_tree("", snapshots), &in_tree("", ""), Online, "snapshots stop"),
        (&in_tree("", snapshots), &format!("backup: {{{snapshots}}}"), DataLoss, "archiving stops"),
        (&format!("backup: {{{snapshots}}}"), "", DataLoss, "no other backup"),
        (
            &kept("30d"),
            &(kept("30d") + "^ metadata: {annotations: {cnpg.io/skipWalArchiving: enabled}}"),
            DataLoss,
            "stops",
        ),
    ]);
}

#[test]
fn backups_through_the_plugin() {
    let plugin = |rest: &str| {
        let name = "name: barman-cloud.cloudnative-pg.io, isWALArchiver: true";
        cluster(&format!("plugins: [{{{name}, parameters: {{barmanObjectName: vault{rest}}}}}]"))
    };
    let store = |path, policy, rest| {
        let spec =
            format!("configuration: {{destinationPath: 's3://vault/{path}'}}, retentionPolicy: {policy}, {rest}");
        object("ObjectStore/vault", &format!("spec: {{{spec}}}"))
    };
    let old = [plugin(""), store("pg", "30d", "")];
    assert_worst(&[cluster("")], &old, Downtime, "recreated with no switchover");
    assert_worst(&old, &[cluster("")], DataLoss, "archiving stops");
    assert_worst(&old, &[plugin(""), store("pg", "7d", "")], DataLoss, "window of 7d");
    assert_worst(&old, &[plugin(""), store("pg", "90d", "")], Online, "");
    assert_worst(&old, &[plugin(""), store("elsewhere", "30d", "")], DataLoss, "new archive");
    assert_worst(&old, &[plugin(", serverName: db2"), store("pg", "30d", "")], DataLoss, "new archive");
    assert_worst(&old, &[plugin("")], DataLoss, "backups fail");
    let resources = "instanceSidecarConfiguration: {resources: {limits: {cpu: 1}}}";
    assert_worst(&old, &[plugin(""), store("pg", "30d", resources)], Restart, "sidecar");
    // Moving between the two integrations keeps the archive, as long as its place stays.
    let before = [cluster(&in_tree("", "retentionPolicy: 30d"))];
    assert_worst(&before, &old, Downtime, "sidecar");
    assert_worst(&old, &before, Restart, "sidecar");
    assert_worst(&before, &[plugin(""), store("pg", "7d", "")], DataLoss, "window of 7d");
    assert_worst(&before, &[plugin(""), store("elsewhere", "30d", "")], DataLoss, "new archive");
    assert_worst(&[cluster("")], &[cluster("plugins: [{name: other.example.com}]")], Restart, "does not know");
}

#[test]
fn a_renamed_cluster_is_a_new_one() {
    let renamed = changes(&[cluster("")], &[cluster("^ metadata: {name: shop}")]);
    assert_eq!(Vec::from_iter(renamed.iter().map(|change| change.impact())), [DataLoss, DataLoss]);
    assert_worst(&[], &[cluster("")], Online, "bootstrapped");
}

#[test]
fn a_field_is_reported_at_its_own_path() {
    let old = cluster("managed: {roles: [{name: a}, {name: b}]}");
    let new = cluster("managed: {roles: [{name: b, login: true}]}, walStorage: {size: 1Gi}, logLevel: debug");
    let change = changes(&[old], &[new]).remove(0);
    let fields =
        Vec::from_iter(change.fields.iter().map(|field| format!("{} {} {}", field.path, field.old, field.new)));
    let expected = [
        "spec.managed.roles[b].login null true",
        r#"spec.managed.roles[a] {"name":"a"} null"#,
        r#"spec.walStorage null {"size":"1Gi","resizeInUseVolumes":true}"#,
        r#"spec.logLevel "info" "debug""#,
    ];
    assert_eq!(fields, expected);
}

#[test]
fn a_demoted_primary_cannot_be_created_anew() {
    let demoted = "replica: {primary: other, source: other}";
    assert_worst(&[], &[cluster(demoted)], Refused, "initdb");
    assert_worst(&[], &[cluster("replica: {primary: db, source: other}")], Online, "new cluster");
    assert_worst(&[], &[cluster(&format!("{demoted}, bootstrap: {{recovery: {{source: other}}}}"))], Online, "replica");
}

#[test]
fn without_the_webhook_only_the_crd_refuses() {
    let unvalidated = |spec| format!("{spec} ^ metadata: {{annotations: {{cnpg.io/validation: disabled}}}}");
    check(&[
        ("", &unvalidated("storage: {size: 4Gi}"), DataLoss, "is disabled"),
        (&unvalidated(""), "storage: {size: 4Gi}", Refused, "shrink"),
        ("serviceAccountName: a", &unvalidated("serviceAccountName: b"), Refused, "API server"),
    ]);
}
