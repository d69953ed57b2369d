//! The commands that kustomize, Argo CD and shells run. `.ci/steps` runs the real kustomize.

use std::process::Output;

use pgkube::yaml::{Source, parse};

use crate::harness::{Folder, repository};

const FLEET: &str = "releases: [{name: a, labels: {tier: prod}}, {name: b, namespace: own}]";

/// Runs the plugin's command as Argo CD does, for an Application at `apps/db`.
fn generate(folder: &Folder, parameters: &str) -> Output {
    let plugin = std::fs::read_to_string(repository().join("integrations/argocd/plugin.yaml")).unwrap();
    let plugin = parse(&Source::new("plugin", plugin)).unwrap().documents.remove(0);
    let words: Vec<_> =
        plugin.dig("spec.generate.command").unwrap().items().iter().flat_map(|word| word.as_str()).collect();
    let environment = [
        ("ARGOCD_APP_NAMESPACE", "shop"),
        ("ARGOCD_APP_SOURCE_PATH", "apps/db"),
        ("ARGOCD_APP_PARAMETERS", parameters),
    ];
    folder.command(&words[1..]).current_dir(folder.path("repository/apps/db")).envs(environment).output().unwrap()
}

#[test]
fn an_application_selects_releases_and_lends_its_namespace() {
    let folder = Folder::new().file("repository/apps/db/pgkube.yaml", FLEET).file("repository/all.pgkube.yaml", FLEET);
    for (parameters, flags) in [
        ("null", &[][..]),
        (r#"[{"name": "releases", "array": ["b"]}]"#, &["--release=b"]),
        (
            r#"[{"name": "path", "string": "../../all.pgkube.yaml"}, {"name": "selector", "string": "tier=prod"}]"#,
            &["--release=a"],
        ),
    ] {
        let expected = folder.run(&[&["render", "-n", "shop", "repository/all.pgkube.yaml"], flags].concat());
        assert!(!expected.objects().is_empty());
        assert_eq!(String::from_utf8(generate(&folder, parameters).stdout).unwrap(), expected.stdout);
    }
}

#[test]
fn an_application_gets_no_output_and_a_failure_for_anything_doubtful() {
    for (fleet, parameters, message) in [
        ("releases: []", "", "no release"),
        (FLEET, r#"[{"name": "relases", "array": ["b"]}]"#, "no setting"),
        (FLEET, r#"[{"name": "selector", "map": {"tier": "prod"}}]"#, "string or an array"),
        ("releases: [{name: a, values: [../../../other.yaml]}]", "", "outside the repository"),
        ("releases: [{name: a, context: east}, {name: b, context: west}]", "", "different clusters"),
        ("releases: [{name: a}, {name: b, values: {mode: x}}]", "", "invalid-value"),
    ] {
        let folder = Folder::new().file("repository/apps/db/pgkube.yaml", fleet).file("other.yaml", "{}");
        let output = generate(&folder, parameters);
        assert!(!output.status.success() && output.stdout.is_empty(), "{message}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{output:?}");
    }
}

#[test]
fn the_generator_adds_to_the_items_that_it_is_given() {
    let folder = Folder::new().file("pgkube.yaml", FLEET);
    let list =
        "kind: ResourceList\nitems: [{kind: Namespace}]\nfunctionConfig: {metadata: {namespace: shop}, releases: [a]}";
    let items = folder.run_with_input(&["krm"], list).object("ResourceList")["items"].clone();
    let rendered = folder.run(&["render", "-n", "shop", "--release=a"]).objects();
    assert_eq!(items[0]["kind"], "Namespace");
    assert_eq!(items.as_array().unwrap()[1..], rendered);
    assert_eq!(folder.run_with_input(&["krm"], "kind: Pod").code, 2);
}

#[test]
fn bash_completes_commands() {
    let script = Folder::new().run(&["completions", "bash"]).stdout;
    let ask = "COMP_WORDS=(pgkube mig); COMP_CWORD=1; _pgkube pgkube mig pgkube; echo $COMPREPLY";
    let folder = Folder::new().file("ask.sh", format!("{script}\n{ask}"));
    assert_eq!(std::process::Command::new("bash").arg(folder.path("ask.sh")).output().unwrap().stdout, b"migrate\n");
}

#[test]
fn an_application_may_be_sent_only_a_part_of_its_repository() {
    let folder = Folder::new()
        .file("unpacked/db/pgkube.yaml", "releases: [{name: a, values: [../base.yaml]}]\n")
        .file("unpacked/base.yaml", "")
        .file("other.yaml", "");
    let generate = |folder: &Folder| {
        let mut command = folder.command(&["argocd"]);
        command.current_dir(folder.path("unpacked/db")).env("ARGOCD_APP_SOURCE_PATH", "teams/shop/db").output().unwrap()
    };
    assert!(generate(&folder).status.success());
    let folder = folder.file("unpacked/db/pgkube.yaml", "releases: [{name: a, values: [../../other.yaml]}]\n");
    assert!(String::from_utf8_lossy(&generate(&folder).stderr).contains("outside the repository"));
}
