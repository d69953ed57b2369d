//! The finer points of Argo CD's Helm sources and generators.

use super::{CHARTS, application, application_set, assert_not_rendered, note, umbrella};
use crate::fleet::{clusters, places};
use crate::harness::Folder;

fn with_value_files(list: &str) -> Folder {
    let files = [("v/a.yaml", 2), ("v/z.yaml", 4), ("v/m/deep.yaml", 5), ("db/own.yaml", 6)];
    let helm = format!("      ignoreMissingValueFiles: true\n      valueFiles: [{list}]\n");
    let folder = Folder::new().file("db.yaml", application(&helm));
    files.iter().fold(folder, |folder, (name, count)| folder.file(name, format!("cluster: {{instances: {count}}}\n")))
}

/// `name` and `values` are templates.
fn set(generator: &str, is_go: bool, name: &str, values: &str) -> Folder {
    let source =
        format!("        repoURL: {CHARTS}\n        chart: cluster\n        helm: {{valuesObject: {{{values}}}}}\n");
    Folder::new().file("db.yaml", application_set(generator, is_go, name, &source))
}

#[track_caller]
fn names(folder: &Folder) -> String {
    let all = clusters(folder, &["db.yaml"]);
    Vec::from_iter(all.iter().map(|it| it.trim_start_matches("shop/").trim_end_matches("-cluster 3"))).join(" ")
}

#[test]
fn value_files_come_in_argo_cds_order() {
    for (list, count) in [
        ("$values/v/a.yaml, $values/v/z.yaml, $values/v/a.yaml", 4),
        ("$values/v/z.yaml, $values/v/*.yaml", 2),
        ("$values/v/**/*.yaml", 5),
        ("'$values/v/[a-c].yam?'", 2),
        ("$values/$ARGOCD_APP_NAME/own.yaml", 6),
        ("values.yaml, $values/v/a.yaml", 2),
        ("$undeclared/v/a.yaml", 3),
    ] {
        assert_eq!(clusters(&with_value_files(list), &["db.yaml"]), [format!("shop/db-cluster {count}")], "{list}");
    }
    assert_not_rendered(&with_value_files("$values/v/$ARGOCD_APP_REVISION.yaml"));
    assert_not_rendered(&with_value_files("$values/v/a.yaml, values.yaml"));
}

#[test]
fn parameters_are_expanded_and_may_list_items_in_any_order() {
    let with =
        |parameters: &str| Folder::new().file("db.yaml", application(&format!("      parameters: [{parameters}]\n")));
    let noting = |value: &str| with(&format!("{{name: cluster.annotations.note, value: '{value}'}}"));
    assert_eq!(note(&noting("a$$b$none.c$1d$")), "a$b.cd$");
    assert_eq!(note(&noting(r"$ARGOCD_APP_NAME,${ARGOCD_APP_NAMESPACE}\,$KUBE_VERSION")), "db,shop,");
    assert_not_rendered(&noting("$ARGOCD_APP_REVISION"));
    assert_not_rendered(&noting("${OTHER}"));
    let poolers = with("{name: 'poolers[1].name', value: b}, {name: 'poolers[0].name', value: a}");
    assert_eq!(poolers.run(&["render", "db.yaml"]).objects().iter().filter(|it| it["kind"] == "Pooler").count(), 2);
}

#[test]
fn a_source_is_read_by_the_tool_that_argo_cd_picks() {
    let with = |source: &str| {
        let spec = format!("spec: {{destination: {{namespace: shop}}, {source}}}");
        umbrella().file(
            "db.yaml",
            format!("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: db}}\n{spec}"),
        )
    };
    assert_eq!(clusters(&with("sourceHydrator: {drySource: {path: charts/shop}}"), &["db.yaml"]), ["shop/db-pg 2"]);
    let kustomized = |source: &str| with(source).file("charts/shop/kustomization.yaml", "resources: []\n");
    assert_eq!(clusters(&kustomized("source: {path: charts/shop, helm: {}}"), &["db.yaml"]), ["shop/db-pg 2"]);
    for folder in
        [kustomized("source: {path: charts/shop}"), with("sources: [{repoURL: 'git@x:cnpg/cluster', ref: v}]")]
    {
        assert!(folder.run(&["render", "db.yaml"]).stderr.contains("found no release"));
    }
}

#[test]
fn the_git_generator_matches_files_as_git_does_and_folders_by_name() {
    let found = |settings: &str, is_go: bool, name: &str| {
        let folder = set(&format!("{{git: {{{settings}}}}}"), is_go, name, "");
        let files = ["e/top.json", "e/a/c.json", "e/_B_/c.json", "e/a/deep/c.json"];
        names(&files.iter().fold(folder, |folder, name| folder.file(name, r#"{"tiers": ["x", "y"]}"#)))
    };
    let base = "{{path.basenameNormalized}}";
    assert_eq!(found("files: [{path: 'e/*/c.json'}]", false, base), "b a deep");
    assert_eq!(found("files: [{path: 'e/**/*.json'}, {path: e/a/deep, exclude: true}]", false, base), "b a");
    assert_eq!(found("directories: [{path: 'e/**'}]", false, base), "b a");
    assert_eq!(found("files: [{path: e/top.json}]", false, "{{path[0]}}-{{tiers.1}}"), "e-y");
    let prefixed = "directories: [{path: 'e/?'}], pathParamPrefix: p, values: {n: 'db-{{DOTp.path.basename}}'}";
    assert_eq!(found(&prefixed.replace("DOT", ""), false, "{{values.n}}"), "db-a");
    assert_eq!(found(&prefixed.replace("DOT", "."), true, r#"{{ .values.n | default "other" }}"#), "db-a");
}

#[test]
fn a_generators_file_leads_to_its_release() {
    let folder = set("{git: {files: [{path: '*.json'}]}}", true, "db", "cluster: {logLevel: '{{ .level }}'}");
    let found = places(&folder.file("db.json", r#"{"level": "loud"}"#), &["db.json"]);
    assert_eq!(found, ["error invalid-value db.yaml:14"]);
}

#[test]
fn a_selector_drops_elements() {
    let list = "list: {elements: [{n: a, env: prod}, {n: b, env: test}, {n: c}]}";
    let with = |selector: &str| names(&set(&format!("{{{list}, selector: {{{selector}}}}}"), false, "{{n}}", ""));
    assert_eq!(with("matchLabels: {env: prod}"), "a");
    assert_eq!(with("matchExpressions: [{key: env, operator: NotIn, values: [prod]}]"), "b c");
}

#[test]
fn keys_are_filled_in_and_numbers_printed_as_go_prints_them() {
    let with = |value: &str| {
        let list = format!("{{list: {{elements: [{{k: note, v: {value}}}]}}}}");
        set(&list, true, "db", "cluster: {annotations: {'{{ .k }}': '{{ .v }}'}}")
    };
    for (written, printed) in [("16.10", "16.1"), ("'16.10'", "16.10"), ("yes", "true"), ("20Gi", "20Gi")] {
        assert_eq!(note(&with(written)), printed);
    }
    assert_not_rendered(&with("1000000"));
}

#[test]
fn a_generators_template_replaces_the_values_object_and_keeps_what_it_leaves_empty() {
    let own = "{metadata: {}, spec: {source: {chart: '', helm: {valuesObject: {nameOverride: pg}}}}}";
    let folder =
        set(&format!("{{list: {{elements: [{{a: b}}], template: {own}}}}}"), false, "db", "cluster: {instances: 2}");
    assert_eq!(clusters(&folder, &["db.yaml"]), ["shop/db-pg 3"]);
}

#[test]
fn a_patch_on_an_application_set_is_not_passed_over() {
    let patch = "patches: [{target: {kind: ApplicationSet}, patch: '[{op: remove, path: /spec/generators/0}]'}]";
    let folder = set("{list: {elements: [{a: b}]}}", false, "db", "");
    assert_not_rendered(&folder.file("kustomization.yaml", format!("resources: [db.yaml]\n{patch}\n")));
}
