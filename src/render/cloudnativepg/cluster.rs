//! The Cluster.

use minijinja::context;
use minijinja::value::Serde;

use super::{backups, bootstrap, external, images};
use crate::cnpg::{KeySelector, OperatorVersion};
use crate::release::{Image, Release};
use crate::render::metadata::Metadata;
use crate::render::template::{template, tree};
use crate::render::{Origin, Rendered, TemplateError};
use crate::values::{Flavour, given};
use crate::yaml::{Node, Span, Value};

/// The keys of `cluster` that are not copied into the spec as they stand.
const PLACED: [&str; 19] = [
    "additionalLabels",
    "annotations",
    "console",
    "externalClusters",
    "imageCatalogRef",
    "imageName",
    "initdb",
    "instances",
    "monitoring",
    "plugins",
    "postgresGID",
    "postgresUID",
    "postgresql",
    "roles",
    "services",
    "stopDelay",
    "storage",
    "superuserSecret",
    "walStorage",
];
const OPERATORS_MONITORING: [&str; 7] = [
    "disableDefaultQueries",
    "tls",
    "customQueriesSecret",
    "metricsQueriesTTL",
    "enablePodMonitor",
    "podMonitorRelabelings",
    "podMonitorMetricRelabelings",
];

/// Where a blank would be refused or be looked up as a Secret. Other blanks stay, as the Helm chart leaves them.
const UNSET_IF_BLANK: [(&str, &[&str]); 3] = [
    ("spec.bootstrap.initdb", &["icuLocale", "icuRules", "builtinLocale"]),
    ("spec.managed.roles", &["validUntil"]),
    ("spec.externalClusters", &["password", "sslCert", "sslKey", "sslRootCert", "barmanObjectStore"]),
];

/// The libraries that come before the user's.
pub(super) fn own_libraries(release: &Release) -> impl Iterator<Item = &'static str> {
    let has_statements = release.values.cluster.monitoring.instrumentation.pg_stat_statements;
    let timescale = (release.flavour == Flavour::TimescaleDb).then_some("timescaledb");
    timescale.into_iter().chain(has_statements.then_some("pg_stat_statements"))
}

pub(super) fn render(
    release: &Release,
    mut queries: Vec<KeySelector>,
    rendered: &mut Rendered,
) -> Result<(), TemplateError> {
    let cluster = &release.values.cluster;
    let written = release.written("cluster");
    let image_user = if matches!(release.image, Image::TimescaleCatalog { .. }) { 1000 } else { 26 };
    let id = |given: Option<i64>| given.map(|id| if id < 0 { image_user } else { id });
    let listed = cluster.postgresql.iter().flat_map(|postgresql| &postgresql.shared_preload_libraries);
    let libraries: Vec<String> = own_libraries(release).map(str::to_owned).chain(listed.cloned()).collect();
    queries.splice(..0, cluster.monitoring.custom_queries_config_map.iter().cloned());
    let mut body = template!("cloudnativepg/cluster.yaml").fill(context! {
        metadata => Metadata::of_cluster(release).annotated().protected().done(),
        instances => cluster.instances,
        image_name => match &release.image {
            Image::Named(name) | Image::Default(name) => Some(name.clone()),
            // Never printed. The rules read the major from the tag.
            Image::WithPatroni(_) => Some(format!("patroni:{}", release.major)),
            _ => None,
        },
        catalog => Serde(images::reference(release)),
        uid => id(cluster.postgres_uid),
        gid => id(cluster.postgres_gid),
        storage => tree(written.at("storage").without(&[])),
        wal_storage => tree((cluster.wal_storage.enabled == Some(true)).then(|| written.at("walStorage").without(&["enabled"]))),
        postgresql => tree(written.at("postgresql").copy()),
        libraries,
        bootstrap => tree(bootstrap::field(release)?),
        replica => tree(external::replica(release)?),
        external_clusters => tree(external::clusters(release)?),
        backup => tree(backups::field(release)?),
        plugins => tree(backups::plugins(release)?),
        roles => tree(written.at("roles").copy()),
        services => tree(written.at("services").copy()),
        superuser_secret => given(&cluster.superuser_secret),
        monitoring => tree(written.at("monitoring").only(&OPERATORS_MONITORING)),
        query_config_maps => Serde(queries),
        stop_delay => cluster.stop_delay,
        rest => tree(written.without(&PLACED)),
    })?;
    // A WAL volume without a size must stay in sight of the rule that refuses it.
    if let Some(size) =
        body.make("spec.walStorage", Span::default()).filter(|wal| wal.as_map().is_some() && wal.is_empty())
    {
        *size = Node::from_iter([("size", "".into())]);
    }
    // The CRD's rule on outside standbys reads this default, which only the operator's webhook fills in.
    let synchronous = cluster.postgresql.as_ref().and_then(|postgresql| postgresql.synchronous.as_ref());
    if synchronous.is_some_and(|it| it.data_durability.is_none() && it.outside_standbys() > 0)
        && release.operator.is_at_least(OperatorVersion::line(25))
        && let Some(durability) = body.make("spec.postgresql.synchronous.dataDurability", Span::default())
    {
        *durability = "required".into();
    }
    for (section, keys) in UNSET_IF_BLANK {
        body.dig_mut(section).into_iter().for_each(|section| drop_blank(section, keys));
    }
    rendered.add(Origin::Cluster, body);
    Ok(())
}

/// From a map, or from each map of a list.
fn drop_blank(node: &mut Node, keys: &[&str]) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| drop_blank(item, keys)),
        Value::Map(map) => map.0.retain(|entry| !keys.contains(&entry.key.as_str()) || !entry.node.is_empty()),
        _ => {}
    }
}
