//! What the operator passes on to Kubernetes unread, held against the API server's verdict on the object that it makes.

use serde_json::{Value, json};

use crate::release::Release;

/// Each fragment must be refused by both pgkube and the server, or by neither.
fn assert_same_verdicts(fragments: &Value, values: fn(&Value) -> Value, object: fn(&Value) -> Value) {
    let release = Release::new();
    let mut refused = 0;
    for fragment in fragments.as_array().unwrap() {
        let ours = release.run("check", &values(fragment).to_string());
        let dry_run = ["create", "--dry-run=server", "-f", "-"];
        let theirs = release.namespace.kubectl(&dry_run, &object(fragment).to_string());
        assert_eq!(ours.code, theirs.code, "{fragment}\n{}\n{}", ours.stdout, theirs.stderr);
        refused += usize::from(ours.code == Some(1));
    }
    assert!((1..fragments.as_array().unwrap().len()).contains(&refused));
}

fn pod(spec: &Value) -> Value {
    json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "a"}, "template": {"spec": spec}})
}

#[test]
fn the_fields_of_a_clusters_pods() {
    let secret = json!({"name": "a", "key": "b"});
    let field = |path| json!({"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": path}}}]});
    let node = |operator, values: &[&str], weight| {
        let preference = json!({"matchExpressions": [{"key": "disk", "operator": operator, "values": values}]});
        let terms = json!([{"weight": weight, "preference": preference}]);
        json!({"affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}})
    };
    let fragments = json!([
        {"env": [{"name": "A=b"}]},
        {"env": [{"name": "A", "value": "b", "valueFrom": {"secretKeyRef": secret}}]},
        {"env": [{"name": "A", "value": "", "valueFrom": {"secretKeyRef": secret}}]},
        {"env": [{"name": "A", "valueFrom": {"secretKeyRef": secret, "configMapKeyRef": secret}}]},
        field("status.podIPs"), field("metadata.labels['a']"), field("metadata.labels"), field("spec.host"),
        {"envFrom": [{"prefix": "A"}]},
        {"envFrom": [{"secretRef": {"name": "a"}, "configMapRef": {"name": "a"}}]},
        {"envFrom": [{"secretRef": {"name": ""}}]},
        {"securityContext": {"runAsUser": -1}},
        {"securityContext": {"seccompProfile": {"type": "Default"}}},
        {"securityContext": {"seccompProfile": {"type": "Localhost"}}},
        {"securityContext": {"seccompProfile": {"type": "Localhost", "localhostProfile": "a.json"}}},
        {"probes": {"liveness": {"successThreshold": 2}}},
        {"probes": {"liveness": {"periodSeconds": -1}}},
        {"probes": {"liveness": {"successThreshold": 1, "periodSeconds": 0}}},
        node("In", &["a"], 1), node("In", &["a"], 0), node("In", &["a"], 101), node("In", &[], 1),
        node("Equals", &["a"], 1), node("Exists", &["a"], 1), node("Gt", &["1"], 1), node("Gt", &["1", "2"], 1),
    ]);
    assert_same_verdicts(
        &fragments,
        |fragment| json!({"cluster": fragment}),
        |fragment| {
            let mut probe = fragment["probes"]["liveness"].clone();
            probe["tcpSocket"] = json!({"port": 1});
            let container = json!({
                "name": "a", "image": "a", "livenessProbe": probe,
                "env": fragment["env"], "envFrom": fragment["envFrom"], "securityContext": fragment["securityContext"],
            });
            pod(&json!({"containers": [container], "affinity": fragment["affinity"]}))
        },
    );
}

#[test]
fn the_spec_of_a_poolers_service() {
    let fragments = json!([
        {"ports": [{"port": 5432}]},
        {"ports": [{"port": 6432}]},
        {"ports": [{"port": 6432, "name": "other"}]},
        {"ports": [{"port": 5432}, {"port": 9127, "name": "metrics"}]},
        {"ports": [{"port": 5432, "protocol": "tcp"}]},
        {"ports": [{"port": 5432, "nodePort": 31000}]},
        {"ports": [{"port": 5432, "nodePort": 31000}], "type": "NodePort"},
        {"ports": [], "loadBalancerSourceRanges": ["10.0.0.0/8"]},
        {"ports": [], "loadBalancerClass": "example.com/a", "type": "NodePort"},
        {"ports": [], "loadBalancerClass": "example.com/a", "type": "LoadBalancer"},
        {"ports": [], "externalTrafficPolicy": "local", "type": "LoadBalancer"},
    ]);
    assert_same_verdicts(
        &fragments,
        |spec| json!({"poolers": [{"name": "rw", "serviceTemplate": {"spec": spec}}]}),
        |spec| {
            let mut spec = spec.clone();
            let ports = spec["ports"].as_array_mut().unwrap();
            if ports.iter().all(|port| port["port"] != 5432) {
                ports.push(json!({"name": "pgbouncer", "port": 5432}));
            }
            json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec})
        },
    );
}
