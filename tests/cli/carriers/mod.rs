//! Values in the files of Flux, Argo CD, Helm, kustomize and helmfile, and finding them in a repository.

mod argo;
mod flux;

use std::process::Command;

use crate::fleet::{clusters, places};
use crate::harness::Folder;

const NONE: [&str; 0] = [];
const CHARTS: &str = "https://cloudnative-pg.github.io/charts";
const HALF_BACKUPS: &str = "backups: {enabled: true, provider: google}";

/// `spec` starts at line 7.
fn helm_release(spec: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: db, namespace: flux}}\nspec:\n  \
         chart:\n    spec: {{chart: cluster, sourceRef: {{kind: HelmRepository, name: cnpg}}}}\n{spec}"
    )
}

/// `helm` starts at line 10.
fn application(helm: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: db, namespace: argocd}}\nspec:\n  \
         destination: {{namespace: shop}}\n  sources:\n  - repoURL: {CHARTS}\n    chart: cluster\n    helm:\n{helm}  \
         - {{repoURL: 'https://example.com/repo', ref: values}}\n"
    )
}

fn application_set(generator: &str, is_go: bool, name: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n  goTemplate: {is_go}\n  \
         generators: [{generator}]\n  template:\n    metadata: {{name: '{name}'}}\n    spec:\n      \
         destination: {{namespace: shop}}\n      source:\n{source}"
    )
}

fn umbrella() -> Folder {
    let chart = format!(
        "apiVersion: v2\nname: shop\ndependencies:\n- {{name: cluster, alias: pg, repository: '{CHARTS}'}}\n\
         - {{name: cluster, alias: spare, repository: '{CHARTS}', condition: spare.enabled}}\n"
    );
    let values = "web: {a: 1, a: 2}\npg:\n  own: 1\n  cluster:\n    instances: 2\nspare: {enabled: false, junk: 1}\n";
    Folder::new()
        .file("charts/shop/Chart.yaml", chart)
        .file("charts/shop/values.yaml", values)
        .file("charts/shop/templates/web.yaml", "a: {{ .Values.pg.own }}\n")
}

#[test]
fn a_helm_release_is_named_as_flux_names_it() {
    let named = |spec: &str| clusters(&Folder::new().file("db.yaml", helm_release(spec)), &["db.yaml"]);
    assert_eq!(named(""), ["flux/db-cluster 3"]);
    assert_eq!(named("  targetNamespace: shop\n"), ["shop/shop-db-cluster 3"]);
    assert_eq!(named("  targetNamespace: shop\n  releaseName: orders\n"), ["shop/orders-cluster 3"]);
    let folder = Folder::new()
        .file("app/db.yaml", helm_release(""))
        .file("app/kustomization.yaml", "namespace: shop\nresources: [db.yaml]\n");
    assert_eq!(clusters(&folder, &["."]), ["shop/db-cluster 3"]);
}

#[test]
fn values_from_are_read_from_the_repository() {
    let spec = "  valuesFrom:\n  - {kind: Secret, name: count, valuesKey: n, targetPath: cluster.instances}\n  \
        - {kind: ConfigMap, name: made}\n  - {kind: ConfigMap, name: written}\n  values: {cluster: {instances: 2}}\n";
    let written = |key: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: written}}\ndata:\n  values.yaml: |\n    cluster:\n\n      {key}: debug\n"
        )
    };
    let folder = Folder::new()
        .file("db.yaml", helm_release(spec))
        .file("kustomization.yaml", "configMapGenerator: [{name: made, files: [values.yaml=v/db.yaml]}]\n")
        .file("v/db.yaml", "fullnameOverride: orders\n")
        .file("count.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: count}\ndata: {n: NQ==}\n")
        .file("written.yaml", written("logLevel"));
    assert_eq!(clusters(&folder, &["db.yaml"]), ["flux/orders 5"]);
    let folder = folder.file("written.yaml", written("logLevl"));
    for changed in ["written.yaml", "v/db.yaml", "."] {
        assert_eq!(places(&folder, &[changed]), ["error unknown-key written.yaml:8"], "{changed}");
    }
}

#[test]
fn unknowns_are_checked_around_and_never_rendered() {
    let from_secret = "  valuesFrom: [{kind: Secret, name: elsewhere}]\n";
    for spec in [
        "  values: {cluster: {instances: '${N}', storage: {size: '${SIZE:=1Gi}'}}, fullnameOverride: '${APP}-db'}\n"
            .into(),
        "  values: {version: {postgresql: '${V}'}, cluster: {postgresql: {parameters: {io_method: sync}}}}\n".into(),
        "  values: {cluster: {imageName: 'pg:${V}', postgresql: {parameters: {io_method: sync}}}}\n".into(),
        "  values: {mode: '${MODE}', backups: {enabled: '${ON}', provider: s3, s3: {bucket: b}}}\n".into(),
        "  values: {backups: {enabled: true, provider: '${P}', s3: {bucket: b}}}\n".into(),
        "  releaseName: ${APP}\n  targetNamespace: ${NS}\n".into(),
        format!("{from_secret}  values: {{{HALF_BACKUPS}, mode: recovery}}\n"),
        format!("{from_secret}  values: {{cluster: {{postgresql: {{parameters: {{io_method: sync}}}}}}}}\n"),
        format!(
            "{from_secret}  values: {{type: timescaledb, cluster: {{postgresql: {{parameters: {{io_method: sync}}}}}}}}\n"
        ),
        "  valuesFrom: [{kind: Secret, name: s, targetPath: cluster.instances}]\n".into(),
        "  postRenderers: [{kustomize: {patches: [{patch: x}]}}]\n".into(),
    ] {
        let folder = Folder::new().file("db.yaml", helm_release(&spec));
        let mut found = places(&folder, &["db.yaml"]);
        found.retain(|found| !found.starts_with("note unresolved-value"));
        assert_eq!(found, NONE, "{spec}");
        let run = folder.run(&["render", "db.yaml"]);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains("unresolved-value"), "{spec}: {run:?}");
    }
}

#[test]
fn a_fault_beside_an_unknown_is_still_found() {
    let check = |spec: &str| places(&Folder::new().file("db.yaml", helm_release(spec)), &["db.yaml"]);
    let values = "  values:\n    cluster:\n      instances: ${N}\n      storage: {size: 10GB}\n      \
        postgresql: {parameters: {work_mem: lots}}\n    poolrs: [{name: '${P}'}]\n    version: {postgresql: 17}\n";
    let faults =
        ["error invalid-value db.yaml:10", "error invalid-parameter-value db.yaml:11", "error unknown-key db.yaml:12"];
    assert_eq!(check(values), faults);
    assert_eq!(check(&format!("{values}  valuesFrom: [{{kind: Secret, name: s}}]\n"))[..3], faults);
    let half = check(&format!("  values: {{{HALF_BACKUPS}, cluster: {{instances: '${{N}}'}}}}\n"));
    assert!(half.contains(&"error setting-missing db.yaml:7".into()), "{half:?}");
}

#[test]
fn a_patched_base_and_its_patch_are_parts() {
    let patch = |key: &str| {
        format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: db}}\nspec:\n  values: {{backups: {{google: {{{key}: b}}}}}}\n"
        )
    };
    let folder = Folder::new()
        .file("base/db.yaml", helm_release(&format!("  values: {{{HALF_BACKUPS}}}\n")))
        .file("base/kustomization.yaml", "resources: [db.yaml]\n")
        .file("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: db.yaml}]\n")
        .file("prod/db.yaml", patch("bucket"));
    assert_eq!((folder.run(&["check", "--strict", "."]).code, folder.run(&["render", "."]).code), (0, 1));
    assert!(
        places(&folder.file("prod/db.yaml", patch("buket")), &["."])
            .contains(&"error unknown-key prod/db.yaml:5".into())
    );

    let component = "kind: Component\npatches: [{target: {kind: HelmRelease}, patch: 'spec: {values: {}}'}]\n";
    let folder = Folder::new().file("app/db.yaml", helm_release("")).file("part/kustomization.yaml", component);
    assert_eq!(folder.run(&["render", "."]).code, 0);
    let flux =
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./app, components: [../part]}\n";
    assert_eq!(folder.file("flux.yaml", flux).run(&["render", "."]).code, 1);
}

#[test]
fn an_application_layers_files_values_and_parameters() {
    let render = |helm: &str| {
        let folder =
            Folder::new().file("apps/db.yaml", application(helm)).file("v/db.yaml", "cluster: {instances: 2}\n");
        clusters(&folder, &["apps/db.yaml"])
    };
    let files = "      valueFiles: [$values/v/*.yaml]\n";
    let text = "      values: 'cluster: {instances: 4}'\n";
    assert_eq!(render(files), ["shop/db-cluster 2"]);
    assert_eq!(render(&format!("{files}{text}      releaseName: pg\n")), ["shop/pg-cluster 4"]);
    assert_eq!(render(&format!("{files}{text}      valuesObject: {{nameOverride: x}}\n")), ["shop/db-x 2"]);
    assert_eq!(
        render(&format!("{text}      parameters: [{{name: cluster.instances, value: '5'}}]\n")),
        ["shop/db-cluster 5"]
    );
}

#[test]
fn a_finding_in_embedded_values_has_its_line_and_shows_no_credential() {
    let folder =
        Folder::new().file("db.yaml", application("      values: |\n        cluster:\n          instanses: 2\n"));
    let found = &folder.run(&["check", "--format", "json", "db.yaml"]).diagnostics()[0];
    assert_eq!((&found["line"], &found["column"], &found["release"]), (&12.into(), &11.into(), &"shop/db".into()));
    for helm in [
        "      values: \"backups:\\n  s3: {secretKy: hunter2}\"\n",
        "      parameters: [{name: backups.s3.secretKy, value: hunter2}]\n",
    ] {
        let run = Folder::new().file("db.yaml", application(helm)).run(&["check", "db.yaml"]);
        assert!(run.code == 1 && run.stdout.contains("db.yaml:10") && !run.stdout.contains("hunter2"), "{run:?}");
    }
}

#[test]
fn an_application_set_gives_a_release_for_each_element() {
    let source = format!(
        "        repoURL: {CHARTS}\n        chart: cluster\n        helm:\n          values: |\n            cluster:\n              instances: {{{{count}}}}\n"
    );
    let list = "{list: {elements: [{name: a, count: '2'}, {name: b, count: '4'}]}}";
    let folder = Folder::new().file("set.yaml", application_set(list, false, "{{name}}", &source));
    assert_eq!(clusters(&folder, &["."]), ["shop/a-cluster 2", "shop/b-cluster 4"]);
    let folder = folder.file("set.yaml", application_set("{clusters: {}}", false, "{{name}}", &source));
    assert_eq!((folder.run(&["check", "--strict", "."]).code, folder.run(&["render", "."]).code), (0, 1));

    let folders = "{git: {directories: [{path: 'charts/*'}]}}";
    let set = application_set(folders, true, "{{ .path.basename }}-1", "        path: '{{ .path.path }}'\n");
    assert_eq!(clusters(&umbrella().file("set.yaml", set), &["charts/shop"]), ["shop/shop-1-pg 2"]);
}

#[test]
fn an_umbrella_chart_is_checked_without_a_name_and_rendered_with_one() {
    let folder = umbrella().file("charts/shop/values-prod.yaml", "pg: {cluster: {instances: 5}}\n");
    assert_eq!(places(&folder, &["."]), NONE);
    let run = folder.run(&["render", "charts/shop"]);
    assert!(run.code == 1 && run.stderr.contains("NAME --chart"), "{run:?}");
    assert_eq!(
        clusters(&folder, &["db", "--chart", "charts/shop", "-f", "charts/shop/values-prod.yaml"]),
        ["/db-pg 5"]
    );
    let folder = folder.file("charts/shop/values-prod.yaml", "pg:\n  cluster: {instanses: 5}\n");
    assert_eq!(
        places(&folder, &["charts/shop/values-prod.yaml"]),
        ["error unknown-key charts/shop/values-prod.yaml:2"]
    );
}

#[test]
fn a_wrapper_chart_is_complete_only_with_its_parent() {
    let folder = Folder::new()
        .file("lib/Chart.yaml", format!("name: lib\ndependencies: [{{name: cluster, repository: '{CHARTS}'}}]\n"))
        .file("lib/values.yaml", format!("cluster: {{{HALF_BACKUPS}, cluster: {{instances: 2}}}}\n"))
        .file("app/Chart.yaml", "name: app\ndependencies: [{name: lib, alias: db, repository: 'file://../lib'}]\n")
        .file("app/values.yaml", "db: {cluster: {backups: {google: {bucket: b, gkeEnvironment: true}}}}\n");
    assert_eq!(folder.run(&["check", "lib/values.yaml"]).code, 0);
    assert_eq!(clusters(&folder, &["shop", "--chart", "app"]), ["/shop-cluster 2"]);
}

#[test]
fn a_vendored_chart_gives_its_defaults_and_is_not_blamed_for_its_keys() {
    let folder = Folder::new()
        .file("Chart.yaml", "name: app\ndependencies: [{name: cluster}]\n")
        .file("values.yaml", "cluster:\n  typo: 1\n")
        .file("charts/cluster/Chart.yaml", "name: cluster\n")
        .file("charts/cluster/values.yaml", "cluster: {instances: 2, retired: ''}\n");
    assert_eq!(places(&folder, &["."]), ["error unknown-key values.yaml:2"]);
    assert_eq!(clusters(&folder.file("values.yaml", ""), &["db", "--chart", "."]), ["/db-cluster 2"]);
}

#[test]
fn helmfile_and_kustomize_declare_releases_too() {
    let helmfile = "releases:\n- {name: a, namespace: x, chart: cnpg/cluster, values: [v.yaml]}\n- {name: b, chart: other/redis}\n";
    let kustomization =
        format!("helmCharts: [{{name: cluster, repo: '{CHARTS}', releaseName: c, valuesFile: v.yaml}}]\n");
    let folder = Folder::new().file("helmfile.yaml", helmfile).file("kustomization.yaml", kustomization);
    assert_eq!(
        clusters(&folder.file("v.yaml", "cluster: {instances: 2}\n"), &["."]),
        ["x/a-cluster 2", "/c-cluster 2"]
    );
}

#[test]
fn other_files_are_passed_over_whether_found_or_named() {
    let files = [
        ("ci.yaml", "on: push\njobs: !reference [a]\n".to_owned()),
        ("broken.yaml", "a: [\n".into()),
        ("README.md", format!("Use `it`:\n\n```\ncluster:\n  instances: 2\n{}```\n", helm_release(""))),
        (".github/workflows/pgkube.yaml", "on: push\ndefaults: {run: {shell: sh}}\njobs: {}\n".into()),
        ("values.yaml.j2", "cluster: {instances: many}\n".into()),
        ("cilium.yaml", "cluster: {name: home}\n".into()),
        ("changes.yaml", "releases: [{name: v1, date: today}]\n".into()),
        ("db.sops.yaml", "cluster:\n  instances: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n".into()),
        ("template.yaml", "cluster:\n  instances: {{ count }}\n".into()),
        (
            "other/Chart.yaml",
            "name: other\ndependencies: [{name: cluster, repository: 'https://example.com'}]\n".into(),
        ),
        ("other/values.yaml", "cluster: {instances: many}\n".into()),
        ("other/templates/db.yaml", "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\n".into()),
        ("capi.yaml", helm_release("  values: {global: {}, provider: aws}\n").replace("cnpg", "capi")),
        ("values.yaml", format!("{HALF_BACKUPS}\ncluster: {{instances: 2}}\n")),
        ("values-prod.yaml", "backups: {google: {bucket: b}}\n".into()),
    ];
    let folder = files.iter().fold(Folder::new(), |folder, (name, text)| folder.file(name, text));
    let folder = folder.file(".gitignore", "build/\n").file("build/db.yaml", "cluster: {instances: many}\n");
    assert_eq!(places(&folder, &["."]), NONE);
    assert_eq!(places(&folder, &files.each_ref().map(|(name, _)| *name)), NONE);
    assert_eq!(places(&folder, &["build/db.yaml"]), ["error invalid-value build/db.yaml:1"]);
}

#[test]
fn a_carrier_that_cannot_be_parsed_is_not_left_out() {
    let broken = helm_release("  values:\n    cluster: {description: '{{ a }}'}\n   poolers: []\n");
    let folder = Folder::new().file("a.yaml", helm_release("  releaseName: a\n")).file("b.yaml", &broken);
    assert_eq!(places(&folder, &["."]), ["error invalid-yaml b.yaml:9"]);
    let run = folder.file("b.yaml", broken.replace("cnpg", "mirror")).run(&["render", "."]);
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
}

#[test]
fn damaged_carriers_never_crash_a_command() {
    let helm = "      valueFiles: [$values/v.yaml]\n      values: |\n        cluster:\n          description: é\n      \
        parameters: [{name: 'poolers[0].name', value: rw}]\n";
    let source = format!(
        "        repoURL: {CHARTS}\n        chart: cluster\n        helm: {{values: 'mode: {{{{ .a | lower }}}}'}}\n"
    );
    let samples = [
        helm_release("  valuesFrom: [{kind: Secret, name: s, targetPath: a.b}]\n  values: {cluster: {instances: 2}}\n"),
        application(helm),
        application_set(
            "{matrix: {generators: [{list: {elements: [{a: b}]}}, {git: {files: [{path: '*'}]}}]}}",
            true,
            "a",
            &source,
        ),
        "defaults: {values: [{mode: standalone}]}\nreleases:\n- {name: a, labels: {b: c}, values: []}\n".into(),
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let damage = |number: usize| {
        let mut words = Vec::from_iter(samples[number % samples.len()].split_inclusive([' ', '\n']));
        let at = random.usize(..words.len());
        words[at] = ["", "[] ", "{} ", "~\n", "é ", "'${A}' ", "\n"][random.usize(..7)];
        (format!("{number}.yaml"), words.concat())
    };
    let folder = (0..400).map(damage).fold(Folder::new(), |folder, (name, text)| folder.file(&name, text));
    for command in ["check", "render"] {
        let run = folder.run(&[command, "."]);
        assert!(matches!(run.code, 1 | 2) && !run.stderr.contains("panicked"), "{}", run.stderr);
    }
}

#[test]
fn bare_values_and_manifests_are_checked() {
    let cluster = "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: '${APP}'}\nspec:\n  \
        storage: {size: '${SIZE}'}\n  instanses: 2\n";
    let folder = Folder::new()
        .file("a.yaml", "cluster:\n  instances: 2\n  logLevl: info\n")
        .file("b.yaml", "cluster:\n\tinstances: 2\n")
        .file("c.yaml", cluster);
    let expected = ["error invalid-yaml b.yaml:2", "error unknown-key a.yaml:3", "error unknown-key c.yaml:6"];
    assert_eq!(places(&folder, &["."]), expected);
}

#[test]
fn apply_refuses_a_carrier_that_may_be_for_another_cluster() {
    let remote = helm_release("  kubeConfig: {secretRef: {name: west}}\n");
    let folder = Folder::new().file("prod/db.yaml", helm_release("")).file("remote.yaml", remote);
    for path in ["prod", "remote.yaml"] {
        let run = folder.run(&["apply", path]);
        assert!(run.code == 2 && run.stderr.contains("may be meant for another cluster"), "{run:?}");
    }
    // Named by itself, it gets as far as looking for the cluster.
    let run = folder.run(&["apply", "prod/db.yaml"]);
    assert!(run.stderr.contains("no kubeconfig was found"), "{run:?}");
}

#[test]
fn clashes_among_discovered_files_are_warnings() {
    let release = helm_release(
        "  values: {backups: {enabled: true, provider: google, google: {bucket: b, gkeEnvironment: true}}}\n",
    );
    let folder = Folder::new().file("prod/db.yaml", &release).file("test/db.yaml", &release);
    let mut found = places(&folder, &["."]);
    found.retain(|found| found.contains("shared-"));
    assert_eq!(found, ["warning shared-object test/db.yaml:3", "warning shared-archive test/db.yaml:7"]);
    assert_eq!(folder.run(&["check", "prod/db.yaml", "test/db.yaml"]).code, 0);
    assert_eq!(folder.run(&["render", "prod/db.yaml", "test/db.yaml"]).code, 1);
}

#[test]
fn a_folder_is_compared_with_its_own_past() {
    let named = |name: &str, count: u8| {
        helm_release(&format!("  releaseName: {name}\n  values: {{cluster: {{instances: {count}}}}}\n"))
    };
    let folder = Folder::new().file("apps/a.yaml", named("a", 2)).file("apps/b.yaml", named("b", 2));
    for args in
        ["init -q", "add .", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first"]
    {
        assert!(Command::new("git").args(args.split(' ')).current_dir(folder.path("")).status().unwrap().success());
    }
    std::fs::remove_file(folder.path("apps/b.yaml")).unwrap();
    let folder = folder.file("apps/a.yaml", named("a", 3)).file("apps/c.yaml", named("c", 2));
    let run = folder.run(&["diff", ".", "--against", "git:HEAD", "--format", "json"]);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    let clusters = report["objects"].as_array().unwrap().iter().filter(|object| object["kind"] == "Cluster");
    let actions = clusters.map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["action"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(actions), ["a-cluster update", "c-cluster create", "b-cluster orphan"]);
}

#[test]
fn flux_builds_a_chart_with_its_values_files_in_place_of_the_default() {
    let with = |files: &str| {
        let source = format!("./charts/shop, valuesFiles: [{files}], sourceRef: {{kind: GitRepository");
        umbrella()
            .file("db.yaml", helm_release("").replace("cluster, sourceRef: {kind: HelmRepository", &source))
            .file("prod.yaml", "pg: {cluster: {instances: 5}}\n")
            .file("named.yaml", "pg: {fullnameOverride: orders}\nspare: {enabled: false}\n")
    };
    assert_eq!(clusters(&with("charts/shop/values.yaml, ./prod.yaml"), &["db.yaml"]), ["flux/db-pg 5"]);
    assert_eq!(clusters(&with("named.yaml"), &["db.yaml"]), ["flux/orders 3"]);
    assert_not_rendered(&with("charts/shop/values.yaml, absent.yaml"));
}

#[track_caller]
fn assert_not_rendered(folder: &Folder) {
    let run = folder.run(&["render", "db.yaml"]);
    assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains("unresolved-value"), "{run:?}");
}

#[test]
fn a_release_that_a_kustomization_renames_or_patches_is_not_rendered() {
    let built = |carrier: String, settings: &str| {
        Folder::new().file("db.yaml", carrier).file("kustomization.yaml", format!("resources: [db.yaml]\n{settings}\n"))
    };
    let patch = |target: &str, path: &str| {
        format!("patches: [{{target: {{{target}}}, patch: '[{{op: add, path: /spec/{path}, value: a}}]'}}]")
    };
    let argo = || application("      releaseName: db\n");
    assert_not_rendered(&built(helm_release(""), "namePrefix: prod-"));
    assert_not_rendered(&built(helm_release(""), &patch("kind: HelmRelease", "targetNamespace")));
    assert_not_rendered(&built(helm_release(""), &patch("name: db", "values/nameOverride")));
    assert_not_rendered(&built(argo(), &patch("kind: Application", "sources/0/helm/valueFiles/-")));
    let named = built(helm_release("  releaseName: db\n"), "namePrefix: prod-");
    assert_eq!(clusters(&named, &["db.yaml"]), ["flux/db-cluster 3"]);
    assert_eq!(clusters(&built(argo(), &patch("kind: Application", "project")), &["db.yaml"]), ["shop/db-cluster 3"]);
}

#[test]
fn argo_cd_overrides_a_source_from_files_beside_the_chart() {
    let source = application("      releaseName: db\n").replace("chart: cluster", "path: charts/shop");
    let folder = umbrella()
        .file("db.yaml", source)
        .file(
            "charts/shop/.argocd-source.yaml",
            "helm: {releaseName: orders, values: 'pg: {cluster: {instances: 4}}'}\n",
        )
        .file("charts/shop/.argocd-source-db.yaml", "helm: {parameters: [{name: pg.cluster.instances, value: '5'}]}\n");
    assert_eq!(clusters(&folder, &["db.yaml"]), ["shop/orders-pg 5"]);
}

/// The annotation `note` of the Cluster that `db.yaml` renders.
#[track_caller]
fn note(folder: &Folder) -> serde_json::Value {
    folder.run(&["render", "db.yaml"]).object("Cluster")["metadata"]["annotations"]["note"].clone()
}

#[test]
fn helmfile_sets_commas_and_braces_as_text() {
    let helmfile =
        "releases: [{name: a, chart: cnpg/cluster, set: [{name: cluster.annotations.note, value: '{a,b}'}]}]\n";
    assert_eq!(note(&Folder::new().file("db.yaml", helmfile)), "{a,b}");
}

#[test]
fn a_helmfile_or_a_kustomization_that_cannot_be_parsed_is_not_left_out() {
    for (name, broken) in [
        ("helmfile.yaml", "releases:\n- name: b\n  version: '1'\n\tchart: cnpg/cluster\n".to_owned()),
        ("kustomization.yaml", format!("helmCharts:\n- name: cluster\n  version: '1'\n\trepo: {CHARTS}\n")),
    ] {
        let folder = Folder::new().file("a.yaml", helm_release("")).file(name, broken);
        assert_eq!(places(&folder, &["."]), [format!("error invalid-yaml {name}:4")]);
        let run = folder.run(&["render", "."]);
        assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    }
}

#[test]
fn carriers_are_found_however_they_were_saved() {
    let release = helm_release("  valuesFrom: [{kind: ConfigMap, name: v}]\n");
    let exported = format!("apiVersion: v1\nkind: List\nitems:\n- {}", release.replace('\n', "\n  "));
    let values = r#"{"kind": "ConfigMap", "metadata": {"name": "v"}, "data": {"values.yaml": "nameOverride: pg"}}"#;
    let folder = Folder::new()
        .file("DB.YAML", exported)
        .file("v.yaml", values)
        .file("Kustomization", "namespace: shop\nresources: [DB.YAML, v.yaml]\n");
    assert_eq!(clusters(&folder, &["."]), ["shop/db-pg 3"]);
}

#[test]
fn many_carriers_keep_their_order_and_their_own_values() {
    let entries = (1..=40).map(|n| format!("- {{name: h{n}, chart: ./chart, values: [v{}.yaml]}}\n", n % 4 + 1));
    let mut folder = Folder::new()
        .file("helmfile.yaml", format!("releases:\n{}", String::from_iter(entries)))
        .file("chart/Chart.yaml", "name: cluster\n")
        .file("chart/values.yaml", "nameOverride: pg\ncluster: {instances: 9}\n");
    for n in 1..=4 {
        folder = folder.file(&format!("v{n}.yaml"), format!("cluster: {{instances: {n}}}\n"));
    }
    for n in 10..50 {
        let generator = format!("configMapGenerator: [{{name: v, files: [values.yaml=../../v{}.yaml]}}]", n % 4 + 1);
        folder = folder
            .file(&format!("apps/{n}/db.yaml"), helm_release("  valuesFrom: [{kind: ConfigMap, name: v}]\n"))
            .file(
                &format!("apps/{n}/kustomization.yaml"),
                format!("namespace: n{n}\nresources: [db.yaml]\n{generator}"),
            );
    }
    let of_flux = (10..50).map(|n| format!("n{n}/db-cluster {}", n % 4 + 1));
    let expected = Vec::from_iter(of_flux.chain((1..=40).map(|n| format!("/h{n}-pg {}", n % 4 + 1))));
    assert_eq!(clusters(&folder, &["."]), expected);
}
