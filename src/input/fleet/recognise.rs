//! Tells files apart by their content. A file that is not plainly pgkube's is left alone.

use std::path::Path;

use super::fields::text;
use super::paths::{is_yaml, name_of};
use super::repository::{CHART_FILE, File};
use super::{Purpose, RELEASE_FILE, argo, flux};
use crate::diagnostic::Place;
use crate::input::{Placeholder, Text};
use crate::yaml::Node;

const TOP_KEYS: [&str; 26] = [
    "backups",
    "checks",
    "cluster",
    "databases",
    "deletionProtection",
    "enabled",
    "extraObjects",
    "fullnameOverride",
    "global",
    "imageCatalog",
    "import",
    "mode",
    "nameOverride",
    "namespaceOverride",
    "operatorVersion",
    "overrides",
    "patroni",
    "poolers",
    "publications",
    "recovery",
    "replica",
    "subscriptions",
    "target",
    "type",
    "version",
    "pooler",
];

/// Sections, each with the keys that other tools do not have there.
const TELLING_KEYS: [(&str, &[&str]); 11] = [
    (
        "cluster",
        &[
            "instances",
            "storage",
            "walStorage",
            "initdb",
            "postgresql",
            "imageName",
            "imageCatalogRef",
            "enableSuperuserAccess",
            "primaryUpdateMethod",
            "primaryUpdateStrategy",
            "roles",
            "monitoring",
            "resources",
            "console",
            "enablePDB",
            "externalClusters",
            "replicationSlots",
            "superuserSecret",
            "tablespaces",
        ],
    ),
    ("version", &["postgresql", "timescaledb", "postgis"]),
    (
        "backups",
        &[
            "scheduledBackups",
            "objectStorage",
            "volumeSnapshot",
            "destinationPath",
            "endpointURL",
            "retentionPolicy",
            "s3",
            "azure",
            "google",
        ],
    ),
    ("recovery", &["methodSettings", "pitrTarget", "backupName", "clusterName", "pgBaseBackup"]),
    ("replica", &["topology", "origin", "bootstrap"]),
    ("imageCatalog", &["images"]),
    ("poolers", &["name"]),
    ("databases", &["owner"]),
    ("publications", &["dbname"]),
    ("subscriptions", &["dbname"]),
    ("overrides", &["patch"]),
];

pub(super) const MANIFEST_GROUPS: [&str; 2] = ["postgresql.cnpg.io/", "barmancloud.cnpg.io/"];

pub(super) const KUSTOMIZATION_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(super) fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATION_FILES.contains(&name_of(path))
}

/// A quick look at the text, to spare most files the parser.
pub(super) fn may_declare(path: &Path, text: &str) -> bool {
    let is_after_key = |rest: &str| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':');
    let lists_releases = || text.contains("releases") && text.split("releases").skip(1).any(is_after_key);
    let is_carrier = || ["HelmRelease", "argoproj.io/v1alpha1", "helmCharts"].iter().any(|word| text.contains(word));
    name_of(path) == CHART_FILE
        || has_release_file_name(path)
        || (is_carrier() || lists_releases()) && !holds_definitions(text)
}

/// Such a file is large, and names kinds of which it holds no object.
pub(super) fn holds_definitions(text: &str) -> bool {
    text.contains("\nkind: CustomResourceDefinition")
}

/// Whether it holds only Kubernetes objects from which no other file's release takes anything.
pub(super) fn stands_alone(file: &File) -> bool {
    let groups = MANIFEST_GROUPS.iter().chain(&[flux::GROUP, argo::GROUP, "monitoring.coreos.com/"]);
    let is_own = |object: &Node| groups.clone().any(|group| text(object, "apiVersion").starts_with(group));
    !file.documents().is_empty() && file.objects().all(|object| object.is_null() || is_own(object))
}

pub(super) fn may_be_checked(_: &Path, text: &str) -> bool {
    let sections = TELLING_KEYS.iter().map(|(section, _)| *section);
    sections.chain(["cnpg.io/", "pgkube", "clust"]).any(|word| text.contains(word))
}

fn has_release_file_name(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    is_yaml(path) && stem.rsplit('.').next() == RELEASE_FILE.strip_suffix(".yaml")
}

/// Under any other name, nothing but pgkube's own keys may stand in it: many tools list `releases`.
pub(super) fn is_release_file(path: &Path, document: &Node) -> bool {
    let has_only = |node: &Node, keys: &[&str]| {
        node.entries()
            .iter()
            .all(|entry| entry.key.starts_with("x-") || keys.iter().any(|key| is_near(&entry.key, key)))
    };
    let releases = document.get("releases").map_or(&[][..], Node::items);
    // A workflow may have the name too.
    has_release_file_name(path)
        && document.entries().iter().any(|entry| is_near(&entry.key, "releases") || entry.key == "release")
        || has_only(document, &["releases", "defaults"])
            && releases.iter().all(|release| has_only(release, &["name", "namespace", "context", "labels", "values"]))
            && releases.iter().chain(document.get("defaults")).any(|release| release.get("values").is_some())
}

pub(super) fn is_top_key(key: &str) -> bool {
    TOP_KEYS.contains(&key) || key.starts_with("x-")
}

/// Whether a map is plainly values of pgkube or of the `cluster` chart, misspelt keys and all.
pub(super) fn is_values(document: &Node) -> bool {
    let entries = document.entries();
    let telling = |(section, keys): &(&str, &[&str])| {
        let sections = entries.iter().filter(|entry| is_near(&entry.key, section));
        let written = sections.flat_map(|entry| entry.node.items().first().unwrap_or(&entry.node).entries());
        written.filter(|entry| keys.iter().any(|key| is_near(&entry.key, key))).count()
    };
    let signs: usize = TELLING_KEYS.iter().map(telling).sum();
    // One of the cluster's keys at the top is a slip of indentation, and the very fault to find.
    let is_outdented = |key: &str| TELLING_KEYS[0].1.contains(&key) && document.get("cluster").is_some();
    let is_foreign =
        |key: &str| !is_top_key(key) && !is_outdented(key) && !TOP_KEYS.iter().any(|top| is_near(key, top));
    let foreign = entries.iter().filter(|entry| is_foreign(&entry.key)).count();
    let has_instances = document.dig("cluster.instances").is_some();
    document.get("apiVersion").is_none()
        && signs + usize::from(has_instances) > foreign
        && foreign <= entries.len() - foreign
}

/// Whether a file failed to parse because it is not YAML until it is filled in.
pub(super) fn is_template(text: &Text) -> bool {
    let source = &text.source;
    let failing = text.findings.0.iter().filter_map(|finding| match finding.place {
        Place::Text(span, _) if source.holds(span) => source.line_range(source.line_of(span.range().start)),
        _ => None,
    });
    let has_bare_action = |line: &str| {
        ["{{", "{%"].iter().any(|open| line.trim_start_matches([' ', '-']).starts_with(open)) || line.contains(": {{")
    };
    text.parsed.documents.is_empty()
        && !text.findings.0.is_empty()
        && (source.text.lines().any(has_bare_action)
            || failing.into_iter().any(|line| Placeholder::any_in(&source.text[line])))
}

/// Whether a file is meant as YAML, and cannot be parsed.
pub(super) fn is_broken(file: &File) -> bool {
    let is_meant = is_yaml(&file.path) || name_of(&file.path) == "-";
    is_meant && file.documents().is_empty() && !file.text.findings.0.is_empty() && !is_template(&file.text)
}

/// For a file that cannot be parsed. A render must not leave out what may be a release, while a check blames only
/// what is plainly one.
pub(super) fn reads_like_declaration(path: &Path, text: &str, purpose: Purpose) -> bool {
    let has_line = |start: &str| text.lines().any(|line| line.trim_start_matches([' ', '-']).starts_with(start));
    let names_the_chart = ["chart: cluster", "name: cluster", "/cluster"].iter().any(|words| text.contains(words));
    let is_carrier = ["kind: HelmRelease", "kind: Application", "helmCharts:"].into_iter().any(has_line)
        || name_of(path) == CHART_FILE
        || has_line("releases:") && (names_the_chart || has_line("values:"));
    has_release_file_name(path) && (has_line("releases:") || purpose == Purpose::Render)
        || is_carrier && (purpose == Purpose::Render || names_the_chart && names_the_project(text))
}

/// For a file that cannot be parsed.
pub(super) fn reads_like_values(text: &str) -> bool {
    let has_key = |key: &str, is_nested: bool| {
        let mut lines = text.lines().filter(|line| line.starts_with([' ', '\t']) == is_nested);
        lines.any(|line| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
    };
    let is_telling =
        |(section, keys): &(&str, &[&str])| has_key(section, false) && keys.iter().any(|key| has_key(key, true));
    !has_key("apiVersion", false) && TELLING_KEYS.iter().any(is_telling)
}

/// The editor's modeline names pgkube's schema for values.
pub(super) fn has_values_modeline(text: &str) -> bool {
    let mut header = text.lines().take_while(|line| line.starts_with('#') || *line == "---");
    header.any(|line| {
        line.contains("yaml-language-server:") && line.contains("pgkube") && !line.contains("releases.schema")
    })
}

pub(super) fn is_encrypted(document: &Node) -> bool {
    document.dig("sops.mac").is_some()
}

/// Whether a repository's address or name is that of CloudNativePG's charts.
pub(super) fn names_the_project(text: &str) -> bool {
    let text = text.to_ascii_lowercase().replace(['-', '_'], "");
    (text.contains("cloudnativepg") || text.contains("cnpg")) && !text.contains("grafana")
}

/// Other projects have a chart called `cluster` too, so its source or its values must tell.
pub(super) fn is_cluster_chart(chart: &str, source: &str, values: Option<&Node>) -> bool {
    has_cluster_name(chart) && (names_the_project(chart) || names_the_project(source) || values.is_some_and(is_values))
}

pub(super) fn has_cluster_name(chart: &str) -> bool {
    chart.trim_end_matches('/').rsplit('/').next() == Some("cluster")
}

fn is_near(written: &str, key: &str) -> bool {
    // One slip leaves all but two letters in place, counted from the two ends. That is far quicker to see.
    let (one, other) = (written.bytes(), key.bytes());
    let is_same = |(one, other): &(u8, u8)| one == other;
    let ahead = one.clone().zip(other.clone()).take_while(is_same).count();
    let is_alike = ahead + one.rev().zip(other.rev()).take_while(is_same).count() + 2 >= key.len();
    written == key
        || is_alike
            && key.len() > 5
            && written.strip_suffix('s') != Some(key)
            && strsim::damerau_levenshtein(written, key) == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::defaults;
    use crate::yaml::{Source, parse};

    #[test]
    fn every_section_of_the_values_is_known() {
        for entry in defaults().entries() {
            assert!(is_top_key(&entry.key), "{}", entry.key);
        }
    }

    #[test]
    fn values_are_told_from_other_files_with_the_same_words() {
        for (text, expected) in [
            ("cluster: {instances: 3}", true),
            ("clustr: {instanses: 3}", true),
            ("cluster: {instances: 3}\npostgresql: {}", true),
            ("cluster: {storage: {}}\nstorage: {size: 1Gi}", true),
            ("poolers: [{name: rw}]", true),
            ("cluster: {name: home, id: 1}", false),
            ("cluster: {network: {}}\nmachine: {}", false),
            ("cluster: {storage: {}}\nimage: {}\ningress: {}", false),
            ("clusters: [{instances: 1}]", false),
            ("version: 2\nupdates: []", false),
            ("mode: daemonset", false),
        ] {
            assert_eq!(is_values(&parse(&Source::new("test", text)).unwrap().documents[0]), expected, "{text}");
        }
    }
}
