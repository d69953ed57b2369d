//! No credential leaves the module.

use super::{changes, cluster, object, patched};
use crate::diff::{Resource, without_credentials};

/// The change from nothing and from one credential to another, with `@@` in `make` standing for the credential.
fn shown(make: impl Fn(&str) -> Resource, template: &str) -> String {
    let with = |credential| [make(&template.replace("@@", credential))];
    let pairs = [(with("hunter2"), with("hunter3")), ([make("")], with("hunter2")), (with("hunter2"), [make("")])];
    let all = pairs.map(|(old, new)| changes(&old, &new));
    assert!(all.iter().all(|changes| !changes.is_empty()), "{template}");
    format!("{all:?}")
}

#[test]
fn a_secret_shows_which_key_changed_and_neither_value() {
    let secret = |fields: &str| object("Secret/login", fields);
    let field =
        changes(&[secret("stringData: {a: one, b: same}")], &[secret("data: {a: dHdv, b: c2FtZQ==}")]).remove(0).fields;
    assert_eq!(field.len(), 1);
    assert_eq!(
        (&*field[0].path, &field[0].old, &field[0].new),
        ("data.a", &"(hidden)".into(), &"(hidden, changed)".into())
    );
    for template in
        ["stringData: {a: @@, b: @@}", "data: {a: @@}", "metadata: {annotations: {kapp.k14s.io/original: @@}}"]
    {
        let shown = shown(secret, template);
        assert!(!shown.contains("hunter") && !shown.contains("aHVudGVy"), "{shown}");
    }
}

#[test]
fn the_last_applied_copy_is_never_compared() {
    let applied = "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}";
    assert_eq!(changes(&[patched(cluster(""), applied)], &[cluster("")]), []);
}

#[test]
fn credentials_outside_secrets_are_masked() {
    for template in [
        "env: [{name: AWS_SECRET_ACCESS_KEY, value: @@}]",
        "env: [{name: PGPASSWORD, value: @@}, {name: PGPASSWORD, value: again}]",
        "env: [{name: LICENSE_KEY, value: @@}]",
        "env: [{name: HTTPS_PROXY, value: 'http://me:a@b@@@proxy:3128/x'}]",
        "externalClusters: [{name: a, connectionParameters: {password: @@}}]",
        "postgresql: {parameters: {app.jwt_secret: @@}}",
        "postgresql: {parameters: {app.link: 'host=a password = @@ user=b'}}",
        r#"postgresql: {pg_hba: ['host all all all ldap ldapbindpasswd="a @@" ldapport=1']}"#,
        "postgresql: {pg_hba: ['host all all all radius radiussecrets=@@']}",
        r#"bootstrap: {initdb: {postInitSQL: ["CREATE ROLE a PASSWORD '@@';"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["create role a password\n  E'it''s @@ x' login"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["ALTER ROLE a PASSWORD $p$ @@ $p$"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["EXECUTE 'ALTER ROLE a PASSWORD ''a @@'''"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["CREATE USER MAPPING OPTIONS (user 'a', password '@@')"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["ALTER DATABASE a SET \"app.jwt_secret\" TO '@@'"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["SELECT set_config('app.api_key', '@@', false)"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["EXECUTE format('ALTER ROLE %I PASSWORD %L', 'a', '@@')"]}}"#,
        r#"bootstrap: {initdb: {postInitSQL: ["EXECUTE 'ALTER ROLE a PASSWORD ' || quote_literal('@@')"]}}"#,
        "env: [{name: DBPASS, value: @@}, {name: BASIC_AUTH, value: @@}, {name: MASTERKEY, value: @@}]",
        "env: [{name: SENTRY_DSN, value: 'https://@@@example.com/1'}]",
        "env: [{name: DATABASE_URL, value: 'postgres://me:a/@@@db/app'}]",
        "env: [{name: HEADERS, value: 'Authorization: Basic @@'}, {name: HEADER, value: 'Bearer @@'}]",
        "env: [{name: OPTIONS, value: '-v --password @@ --port 1'}]",
        r#"env: [{name: PEM, value: "-----BEGIN EC PRIVATE KEY-----\n@@\n-----END EC PRIVATE KEY-----"}]"#,
        "backup: {barmanObjectStore: {data: {additionalCommandArgs: [--sse-customer-key, @@]}}}",
        "backup: {barmanObjectStore: {endpointURL: 'https://a.example.com/?X-Amz-Signature=@@'}}",
        "replica: {primary: db, source: a, promotionToken: @@}",
        "templates: [{name: a, stringData: {url: @@}}]",
        "backup: {barmanObjectStore: {endpointURL: 'https://a.example.com/?sv=1&sig=@@'}}",
        r#"^ metadata: {annotations: {config: '{"user":"a","password":"x @@"}'}}"#,
    ] {
        let shown = shown(cluster, template);
        assert!(!shown.contains("hunter"), "{shown}");
    }
}

#[test]
fn a_bare_value_is_masked_wherever_its_name_is_the_users_own() {
    for template in [
        "env: [{name: TZ, value: @@}]",
        "env: [{name: A, value: @@}, {name: A, value: @@}]",
        "postgresql: {extensions: [{name: a, env: [{name: B, value: @@}]}]}",
        "postgresql: {parameters: {app.hmac: @@}}",
        "plugins: [{name: a, parameters: {login: @@}}]",
        "externalClusters: [{name: a, plugin: {name: a, parameters: {login: @@}}}]",
        r#"bootstrap: {initdb: {postInitSQL: ["/* it's */ INSERT INTO a VALUES (1, '@@'), (2, E'\\'@@')"]}}"#,
        r#"^ metadata: {annotations: {cnpg.io/podPatch: '[{"op":"add","value":{"name":"A","value":"@@"}}]'}}"#,
        "description: 'see sk_live_Zk3vQ9mTb7Lp@@ for more'",
    ] {
        let shown = shown(cluster, template);
        assert!(!shown.contains("hunter") && shown.contains("(hidden, changed)"), "{shown}");
    }
    for (name, template) in [
        ("Pooler/a", "spec: {template: {spec: {containers: [{name: a, env: [{name: B, value: @@}]}]}}}"),
        ("Deployment/a", "spec: {livenessProbe: {httpGet: {httpHeaders: [{name: X-A, value: @@}]}}}"),
        ("Database/a", "spec: {servers: [{name: a, options: [{name: login, value: @@}]}]}"),
        ("ExternalSecret/a", "spec: {target: {template: {data: {url: @@}}}}"),
        ("Deployment/a", "spec: {template: {spec: {containers: [{name: a, args: [login, -p@@]}]}}}"),
        ("ConfigMap/a", "data: {HMAC: @@, start.sh: 'export LOGIN=@@'}"),
        ("ConfigMap/a", "binaryData: {store: @@}"),
        ("ConfigMap/a", r#"data: {pod.yaml: "- name: A\n  value: @@\n"}"#),
    ] {
        let shown = shown(|fields| object(name, fields), template);
        assert!(!shown.contains("hunter"), "{shown}");
    }
}

#[test]
fn the_amounts_of_an_extension_are_shown() {
    let with = |value| [cluster(&format!("postgresql: {{parameters: {{timescaledb.max_memory: {value}}}}}"))];
    let field = changes(&with("'off'"), &with("512MB")).remove(0).fields.remove(0);
    assert_eq!((field.old, field.new), ("off".into(), "512MB".into()));
}

#[test]
fn the_names_of_secrets_and_ordinary_text_are_shown() {
    for template in [
        "imageName: 'pg:16@sha256:0f3a9c1e5b7d2468ace013579bdf2468@@'",
        "postgresql: {parameters: {pgaudit.log: @@, auto_explain.log_format: @@}}",
        "plugins: [{name: a, parameters: {serverName: @@}}]",
        "bootstrap: {initdb: {postInitSQL: [\"CREATE TABLE @@ (a text DEFAULT 'x')\"]}}",
        "env: [{name: PGPASSWORD, valueFrom: {secretKeyRef: {name: @@, key: @@}}}]",
        "managed: {roles: [{name: a, passwordSecret: {name: @@}}]}",
        "certificates: {serverCASecret: @@}",
        "postgresql: {parameters: {password_encryption: @@}}",
        "postgresql: {pg_hba: ['host all all all password @@']}",
        "description: 'https://example.com:8443/a@@@ postgres://@@@db/app'",
        "backup: {barmanObjectStore: {data: {additionalCommandArgs: [--no-password, --jobs, @@]}}}",
        "description: 'https://example.com:8443/@@ has the password policy'",
    ] {
        assert!(shown(cluster, template).contains("hunter3"), "{template}");
    }
}

#[test]
fn a_message_from_the_server_is_cleaned() {
    let secret = object("Secret/login", "stringData: {a: hunter2}");
    assert_eq!(without_credentials("got hunter2 or aHVudGVyMg==", &secret), "got (hidden) or (hidden)");
    let variables = cluster("env: [{name: A, value: prod}, {name: B, value: 'true'}, {name: C, value: hunter2}]");
    assert_eq!(without_credentials("prod: true, hunter2", &variables), "prod: true, (hidden)");
}

#[test]
fn masking_changes_text_only_where_it_says_so() {
    let pieces =
        ["password", "=", ":", "'", "\"", "$", "://", "@", " ", "é", "\\", "E", "\n", "a", "%L", "to", ",", "/"];
    let mut rng = fastrand::Rng::with_seed(9);
    let nothing = cluster("");
    for _ in 0..2000 {
        let text: String = (0..rng.usize(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let masked = without_credentials(&text, &nothing);
        match masked.split_once("(hidden)") {
            Some((start, _)) => assert!(text.starts_with(start), "{text}"),
            None => assert_eq!(masked, text),
        }
    }
}
