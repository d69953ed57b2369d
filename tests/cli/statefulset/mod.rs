//! `target: statefulset`. tests/e2e runs what is rendered here.

mod changes;
mod keys;

use serde_json::{Value as Json, json};

use crate::harness::{findings, render};

fn objects(values: &str) -> Vec<Json> {
    render(&format!("target: statefulset\n{values}")).objects()
}

#[track_caller]
fn named<'a>(objects: &'a [Json], kind: &str, name: &str) -> &'a Json {
    objects.iter().find(|it| it["kind"] == kind && it["metadata"]["name"] == name).unwrap()
}

fn embedded(text: &Json) -> Json {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

fn plan(values: &str) -> Json {
    embedded(&named(&objects(values), "ConfigMap", "db-cluster-agent")["data"]["plan.json"])
}

fn configuration(values: &str) -> Json {
    embedded(&named(&objects(values), "ConfigMap", "db-cluster-config")["metadata"]["annotations"]["config"])
}

fn pod_template(values: &str) -> Json {
    named(&objects(values), "StatefulSet", "db-cluster")["spec"]["template"].clone()
}

const BACKUPS: &str = "backups: {objectStorage: {provider: s3, providerSettings: \
    {s3: {region: eu-west-1, bucket: vault, accessKey: id, secretKey: hunter2}}}}\n";

#[test]
fn only_built_in_kinds_are_rendered_and_no_password() {
    let objects = objects(&format!("{BACKUPS}poolers: [{{name: rw}}]\ndatabases: [{{name: shop, owner: app}}]"));
    let groups = ["v1", "apps/v1", "policy/v1", "rbac.authorization.k8s.io/v1"];
    assert!(objects.iter().all(|object| groups.iter().any(|group| object["apiVersion"] == *group)));
    assert!(objects.iter().all(|object| !object.to_string().contains("hunter2")));
    let keys = named(&objects, "Secret", "db-cluster-app")["data"].as_object().unwrap().keys();
    assert_eq!(Vec::from_iter(keys), ["username", "user", "dbname", "host", "port"]);
}

#[test]
fn pods_create_nothing_and_write_only_by_name() {
    let objects = objects(BACKUPS);
    for rule in named(&objects, "Role", "db-cluster")["rules"].as_array().unwrap() {
        let allowed = match rule["resourceNames"].is_array() {
            true => [json!(["get"]), json!(["get", "patch"])].contains(&rule["verbs"]),
            false => rule["verbs"] == json!(["list", "watch"]) && rule["resources"] == json!(["configmaps", "pods"]),
        };
        assert!(allowed, "{rule}");
    }
}

#[test]
fn what_the_running_database_can_take_up_leaves_the_pods_alone() {
    let values = "cluster: {instances: 5, roles: [{name: a, passwordSecret: {name: b}}], \
        postgresql: {parameters: {max_connections: 300}}}\npatroni: {ttl: 60}\n";
    assert_eq!(pod_template(&format!("{values}{BACKUPS}")), pod_template(""));
}

#[test]
fn each_component_has_its_own_count() {
    let objects =
        objects("cluster: {instances: 12}\npoolers: [{name: a, instances: 2}, {name: b, type: ro, instances: 5}]");
    let replicas = |kind, name| named(&objects, kind, name)["spec"]["replicas"].clone();
    assert_eq!(replicas("StatefulSet", "db-cluster"), 12);
    assert_eq!([replicas("Deployment", "db-cluster-pooler-a"), replicas("Deployment", "db-cluster-pooler-b")], [2, 5]);
    let config = embedded(&named(&objects, "ConfigMap", "db-cluster-config")["metadata"]["annotations"]["config"]);
    assert_eq!(config["postgresql"]["parameters"]["max_wal_senders"], "16");
    let settings = &named(&objects, "ConfigMap", "db-cluster-pooler-b")["data"]["pgbouncer.ini"];
    assert!(settings.as_str().unwrap().contains("host=db-cluster-ro\n"));
    assert!(!named(&objects, "Deployment", "db-cluster-pooler-a").to_string().contains("pgkube.dev/cluster"));
}

#[test]
fn the_annotation_is_spelt_as_patroni_writes_it_back() {
    let objects = objects("cluster: {postgresql: {parameters: {app.motto: \"ü🐘\"}}}");
    let config = &named(&objects, "ConfigMap", "db-cluster-config")["metadata"]["annotations"]["config"];
    assert!(config.as_str().unwrap().contains(r#""app.motto":"\u00fc\ud83d\udc18""#));
}

#[test]
fn parameters_are_spelt_as_patroni_reads_them() {
    let written = "jit: f, track_io_timing: Y, fsync: 'True', sort_mem: 9MB, temp_buffers: '0X400', \
        random_page_cost: '2.', shared_buffers: 1.5GB, wal_buffers: '0xFF', lock_timeout: 5.s";
    let config = configuration(&format!("cluster: {{postgresql: {{parameters: {{{written}}}}}}}"));
    let expected = json!({"jit": "off", "track_io_timing": "on", "fsync": "True", "sort_mem": null, "work_mem": "9MB",
        "temp_buffers": "1024", "random_page_cost": "2", "shared_buffers": "1.5GB", "wal_buffers": "255", "lock_timeout": "5000"});
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(config["postgresql"]["parameters"][name], *value, "{name}");
    }
}

#[test]
fn an_instance_on_an_old_timeline_is_not_elected() {
    assert_eq!(configuration("")["check_timeline"], true);
}

#[test]
fn there_is_room_for_every_declared_slot() {
    let slots = Vec::from_iter((0..40).map(|number| format!("s{number}: {{type: physical}}"))).join(", ");
    let config = configuration(&format!("patroni: {{slots: {{{slots}}}}}"));
    assert_eq!(config["postgresql"]["parameters"]["max_replication_slots"], "47");
}

#[test]
fn credentials_stay_out_of_what_patroni_serves() {
    let line = "host all all all ldap ldapserver=a ldapbasedn=b ldapbinddn=c ldapbindpasswd=hunter2";
    let parameters = "app.jwt_secret: hunter2, app.key: hunter2, passwordcheck.min_length: 9";
    let values = format!("cluster: {{postgresql: {{pg_hba: ['{line}'], parameters: {{{parameters}}}}}}}");
    assert!(!configuration(&values).to_string().contains("hunter2"));
    let private = &plan(&values)["private"];
    assert_eq!(private["parameters"], json!({"app.jwt_secret": "hunter2", "app.key": "hunter2"}));
    assert_eq!(private["pg_hba"][3], line);
    assert_eq!(plan("")["private"], json!({"parameters": {}, "pg_hba": []}));
    assert!(
        !changes::diff("target: statefulset", &format!("target: statefulset\n{values}"))
            .to_string()
            .contains("hunter2")
    );
}

#[test]
fn each_provider_gets_its_own_options_and_variables() {
    let archive = |provider: &str, settings: &str| {
        let store = format!("{{provider: {provider}, providerSettings: {{{provider}: {settings}}}}}");
        plan(&format!("backups: {{objectStorage: {store}}}"))["archive"].clone()
    };
    let azure = archive("azure", "{storageAccount: acme, containerName: vault, storageKey: key}");
    assert_eq!(azure["store"]["options"], json!(["--cloud-provider=azure-blob-storage"]));
    assert_eq!(azure["store"]["variables"]["AZURE_STORAGE_KEY"]["name"], "db-cluster-backup-azure-creds");
    assert_eq!(azure["wal_options"], json!(["--gzip"]));
    let google = archive("google", "{bucket: vault, applicationCredentials: '{}'}");
    assert_eq!(google["store"]["options"], json!(["--cloud-provider=google-cloud-storage"]));
    assert_eq!(google["store"]["file_variables"]["GOOGLE_APPLICATION_CREDENTIALS"]["key"], "APPLICATION_CREDENTIALS");
}

#[test]
fn values_for_the_barman_plugin_give_the_same_plan() {
    let values = |integration: &str| {
        let store = format!(
            "integration: {integration}, provider: google, providerSettings: {{google: {{bucket: vault, gkeEnvironment: true}}}}"
        );
        let source = format!("method: objectStorage, methodSettings: {{objectStorage: {{{store}, clusterName: old}}}}");
        format!("mode: recovery\nrecovery: {{{source}}}\nbackups: {{objectStorage: {{{store}, serverName: new}}}}")
    };
    assert_eq!(plan(&values("plugin")), plan(&values("inTree")));
    assert_eq!(plan(&values("plugin"))["archive"]["store"]["server"], "new");
}

#[test]
fn the_defaults_written_out_are_accepted() {
    let values = pgkube::reference::commented_defaults() + "---\ntarget: statefulset\n";
    let errors = findings(&values).into_iter().filter(|finding| finding.starts_with("error"));
    assert_eq!(Vec::from_iter(errors), [""; 0]);
}

#[test]
fn monitoring_uses_no_series_of_the_operator() {
    let objects = objects(&format!(
        "{BACKUPS}cluster: {{monitoring: {{enabled: true, prometheusRule: {{backupAlerts: true}}}}}}"
    ));
    let selector = &named(&objects, "PodMonitor", "db-cluster-cluster-podmonitor")["spec"]["selector"]["matchLabels"];
    assert_eq!(*selector, json!({"pgkube.dev/cluster": "db-cluster"}));
    let rules =
        named(&objects, "PrometheusRule", "db-cluster-alert-rules")["spec"]["groups"][0]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 14);
    assert!(rules.iter().all(|rule| !rule["expr"].as_str().unwrap().contains("cnpg_")));
}

#[test]
fn a_monitored_pooler_is_scraped_at_its_own_pods() {
    let objects = objects("poolers: [{name: rw, monitoring: {enabled: true, podMonitor: {enabled: true}}}]");
    let monitor = &named(&objects, "PodMonitor", "db-cluster-pooler-rw-podmonitor")["spec"];
    let deployment = &named(&objects, "Deployment", "db-cluster-pooler-rw")["spec"];
    assert_eq!(monitor["selector"], deployment["selector"]);
    let exporter = &deployment["template"]["spec"]["containers"][1];
    assert_eq!(monitor["podMetricsEndpoints"][0]["port"], exporter["ports"][0]["name"]);
    assert_eq!(exporter["securityContext"], deployment["template"]["spec"]["containers"][0]["securityContext"]);
}

#[test]
fn faults_are_refused_at_their_own_key() {
    let table = [
        ("version: {postgresql: 14}", "needs-operator version.postgresql"),
        ("version: {postgresql: '17.2'}", "needs-operator version.postgresql"),
        ("cluster: {imageName: 'timescale/timescaledb-ha:pg14.9-ts2.11'}", "needs-operator cluster.imageName"),
        ("cluster: {imageName: 'postgres:17'}", "image-without-patroni cluster.imageName"),
        (
            "cluster: {annotations: {cnpg.io/hibernation: 'on'}}",
            "needs-operator cluster.annotations.cnpg.io/hibernation",
        ),
        ("cluster: {env: [{name: PATRONI_NAME, value: a}]}", "needs-operator cluster.env[0].name"),
        ("cluster: {instances: 9223372036854775807}", "needs-operator cluster.instances"),
        (
            "cluster: {postgresql: {parameters: {wal_keep_size: 8MB}}}",
            "patroni-parameter cluster.postgresql.parameters.wal_keep_size",
        ),
        (
            "cluster: {postgresql: {parameters: {search_path: \"a\\n\"}}}",
            "patroni-parameter cluster.postgresql.parameters.search_path",
        ),
        ("patroni: {loopWait: 0}", "patroni-timing patroni.loopWait"),
        ("patroni: {retryTimeout: 15}", "patroni-timing patroni.retryTimeout"),
        ("patroni: {slots: {Orders: {type: physical}}}", "patroni-slot patroni.slots.Orders"),
        // The operator's rules hold here too.
        ("cluster: {postgresql: {parameters: {port: 5433}}}", "fixed-parameter cluster.postgresql.parameters.port"),
        (
            "cluster: {postgresql: {parameters: {work_mem: 4Mi}}}",
            "invalid-parameter-value cluster.postgresql.parameters.work_mem",
        ),
        (
            "cluster: {postgresql: {synchronous: {method: any, number: 3}}}",
            "sync-exceeds-standbys cluster.postgresql.synchronous.number",
        ),
        ("overrides: [{kind: Cluster, patch: {}}]", "override-unmatched overrides[0].kind"),
    ];
    for (values, expected) in table {
        assert_eq!(findings(&format!("target: statefulset\n{values}")), [format!("error {expected}")], "{values}");
    }
    assert_eq!(findings("patroni: {ttl: 60}"), ["warning setting-unused patroni"]);
}

#[test]
fn names_are_limited_by_the_revision_label_and_not_by_the_operator() {
    let with_name = |length| findings(&format!("target: statefulset\nfullnameOverride: {}", "a".repeat(length)));
    assert_eq!(with_name(52), [""; 0]);
    assert_eq!(with_name(53), ["error needs-operator fullnameOverride"]);
}

#[test]
fn the_console_runs_as_restricted_as_a_pooler() {
    let objects = objects("cluster: {console: {enabled: true}}\npoolers: [{name: rw}]");
    let [console, pooler] = [("StatefulSet", "db-cluster-console"), ("Deployment", "db-cluster-pooler-rw")]
        .map(|(kind, name)| &named(&objects, kind, name)["spec"]["template"]["spec"]);
    for pointer in ["/securityContext", "/containers/0/securityContext", "/containers/0/image"] {
        assert!(pooler.pointer(pointer).is_some() && console.pointer(pointer) == pooler.pointer(pointer), "{pointer}");
    }
    assert_eq!(console["containers"][0]["env"][0]["name"], "DB_APP_URI");
    assert_eq!(console["containers"][0].get("args"), None);
}

#[test]
fn a_locale_that_the_default_image_lacks_is_warned_of() {
    let with = |initdb: &str| findings(&format!("target: statefulset\ncluster: {{initdb: {initdb}}}"));
    assert_eq!(with("{localeCollate: de_DE.UTF-8}"), ["warning beyond-the-image cluster.initdb.localeCollate"]);
    assert_eq!(with("{localeCollate: en_US.utf8, localeProvider: icu, icuLocale: de}"), [""; 0]);
}
