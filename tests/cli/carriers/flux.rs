//! Where Flux does more, or other, than its manual says.

use super::{assert_not_rendered, helm_release, note};
use crate::fleet::{clusters, places};
use crate::harness::Folder;

const OPT_OUT: &str = "annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}";

/// `data` is that of the ConfigMap `v`.
fn with_references(references: &[&str], values: &str, data: &str) -> Folder {
    let references = Vec::from_iter(references.iter().map(|fields| format!("{{kind: ConfigMap, name: v, {fields}}}")));
    Folder::new()
        .file("db.yaml", helm_release(&format!("  valuesFrom: [{}]\n  values: {{{values}}}\n", references.join(", "))))
        .file("v.yaml", format!("kind: ConfigMap\nmetadata: {{name: v}}\ndata: {{{data}}}\n"))
}

#[test]
fn a_target_path_wins_only_where_it_does_in_flux() {
    let data = "five: '5', pg: pg, whole: 'cluster: {instances: 4}'";
    let (count, whole) = ("valuesKey: five, targetPath: cluster.instances", "valuesKey: whole");
    let (name, inline) = ("valuesKey: pg, targetPath: nameOverride", "cluster: {instances: 2}");
    for (references, values, expected) in [
        (&[count][..], inline, "cluster 5"),
        (&[count, whole], inline, "cluster 5"),
        (&[whole, count], inline, "cluster 2"),
        (&[name, count], inline, "pg 2"),
        (&[count, whole], "", "cluster 4"),
        (&[whole, count], "", "cluster 5"),
        (&[name], "nameOverride: own", "own 3"),
    ] {
        let folder = with_references(references, values, data);
        assert_eq!(clusters(&folder, &["db.yaml"]), [format!("flux/db-{expected}")], "{references:?} {values}");
    }
    let in_list = [whole, "valuesKey: five, targetPath: 'poolers[0].instances'"];
    let folder = with_references(&in_list, "poolers: [{name: rw, instances: 1}]", data);
    assert_eq!(folder.run(&["render", "db.yaml"]).object("Pooler")["spec"]["instances"], 5);
}

#[test]
fn a_target_path_takes_its_value_as_a_flag_does_unless_it_is_literal() {
    let with = |more: &str, value: &str| {
        let reference = format!("valuesKey: k, targetPath: cluster.annotations.note{more}");
        with_references(&[&reference], "", &format!("k: {value}"))
    };
    assert_eq!(places(&with("", "'a,b'"), &["db.yaml"]), ["error invalid-flag db.yaml:7"]);
    assert_eq!(clusters(&with("", "'a,cluster.instances=2'"), &["db.yaml"]), ["flux/db-cluster 2"]);
    assert_eq!(note(&with("", r"'a\,b'")), "a,b");
    assert_eq!(note(&with("", r#""'\"5\"'""#)), "5");
    assert_eq!(note(&with(", literal: true", r"'{a\,b}'")), r"{a\,b}");

    let dotted = with_references(&[r"valuesKey: k, literal: true, targetPath: cluster.annotations.a\.b"], "", "k: c");
    assert_eq!(dotted.run(&["render", "db.yaml"]).object("Cluster")["metadata"]["annotations"]["a.b"], "c");
}

#[test]
fn a_generated_literal_loses_its_quotes_and_a_secret_its_line_breaks() {
    let reference =
        |kind| format!("  valuesFrom: [{{kind: {kind}, name: v, valuesKey: k, targetPath: cluster.instances}}]\n");
    let generated = Folder::new()
        .file("db.yaml", helm_release(&reference("ConfigMap")))
        .file("kustomization.yaml", "configMapGenerator: [{name: v, literals: ['k=\"5\"']}]\n");
    let wrapped = Folder::new()
        .file("db.yaml", helm_release(&reference("Secret")))
        .file("v.yaml", "kind: Secret\nmetadata: {name: v}\ndata:\n  k: |\n    NQ\n    ==\n");
    for folder in [generated, wrapped] {
        assert_eq!(clusters(&folder, &["db.yaml"]), ["flux/db-cluster 5"]);
    }
}

#[test]
fn substitution_is_decided_for_each_object() {
    let opted_out = |text: String| text.replace("metadata: {", &format!("metadata: {{{OPT_OUT}, "));
    let release = opted_out(helm_release("  valuesFrom: [{kind: ConfigMap, name: v}]\n"));
    let values =
        "kind: ConfigMap\nmetadata: {name: v}\ndata: {values.yaml: 'cluster: {annotations: {note: \"${A}\"}}'}\n";
    let folder = Folder::new().file("db.yaml", release).file("v.yaml", values);
    assert_not_rendered(&folder);
    assert_eq!(note(&folder.file("v.yaml", opted_out(values.into()))), "${A}");

    let release = helm_release("  values: {cluster: {annotations: {note: DO $$ x $$}}}\n");
    let folder = Folder::new().file("db.yaml", &release);
    assert_eq!(note(&folder), "DO $$ x $$");
    let folder = folder.file("flux.yaml", "kind: Kustomization\nspec: {path: ./, postBuild: {substitute: {a: b}}}\n");
    assert_not_rendered(&folder);
    assert_eq!(note(&folder.file("db.yaml", opted_out(release))), "DO $$ x $$");
}

#[test]
fn common_metadata_and_replacements_are_not_passed_over() {
    assert_not_rendered(&Folder::new().file("db.yaml", helm_release("  commonMetadata: {labels: {a: b}}\n")));
    let replacing = |field: &str| {
        let targets = format!("targets: [{{select: {{kind: HelmRelease}}, fieldPaths: [spec.{field}]}}]");
        let kustomization = format!("resources: [db.yaml]\nreplacements: [{{{targets}}}]\n");
        Folder::new().file("db.yaml", helm_release("")).file("kustomization.yaml", kustomization)
    };
    assert_not_rendered(&replacing("values.nameOverride"));
    assert_eq!(clusters(&replacing("interval"), &["db.yaml"]), ["flux/db-cluster 3"]);
}

#[test]
fn a_kubeconfig_from_a_config_map_is_another_cluster_too() {
    let folder = Folder::new().file("db.yaml", helm_release("  kubeConfig: {configMapRef: {name: west}}\n"));
    let run = folder.run(&["apply", "db.yaml"]);
    assert!(run.code == 2 && run.stderr.contains("may be meant for another cluster"), "{run:?}");
}
