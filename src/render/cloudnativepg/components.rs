//! One object for each item of `poolers`, `databases`, `publications` and `subscriptions`.

use minijinja::context;

use crate::manifest::prune;
use crate::release::Release;
use crate::render::metadata::{COMPONENT_LABEL, Metadata};
use crate::render::template::{template, tree};
use crate::render::written::Written;
use crate::render::{Origin, Rendered, TemplateError};
use crate::values::{Pooler, given};
use crate::yaml::{Node, Span, Value};

/// The keys of a pooler that the Helm chart lifts out of `pgbouncer`.
const LIFTED: [&str; 5] = ["poolMode", "parameters", "pg_hba", "authQuery", "authQuerySecret"];
const POOLER_SPEC: [&str; 6] =
    ["type", "instances", "template", "deploymentStrategy", "serviceTemplate", "serviceAccountName"];

pub(super) fn pooler_name(release: &Release, pooler: &Pooler) -> String {
    release.names.of(&format!("pooler-{}", pooler.name))
}

pub(super) fn poolers(release: &Release, rendered: &mut Rendered) -> Result<(), TemplateError> {
    let poolers = release.values.poolers.iter().zip(release.written("poolers").items());
    rendered.add_each(poolers, Origin::Pooler, |(pooler, written)| {
        let mut item = written.only(&POOLER_SPEC);
        prune(&mut item);
        // The CRD requires the list even where the operator's own container is all that runs.
        if item.dig("template.spec").is_some()
            && let Some(containers) =
                item.make("template.spec.containers", Span::default()).filter(|list| list.is_null())
        {
            *containers = Value::List(Vec::new()).into();
        }
        template!("cloudnativepg/pooler.yaml").fill(context! {
            metadata => Metadata::named(release, pooler_name(release, pooler)).label(COMPONENT_LABEL, "pooler").done(),
            cluster => release.names.full.as_str(),
            item => tree(item),
            pgbouncer => tree(written.only(&LIFTED)),
            nested => tree(written.at("pgbouncer").without(&[])),
            monitoring => tree(written.at("monitoring").without(&["enabled", "podMonitor"])),
        })
    })
}

fn metadata<'a>(release: &'a Release, item: Written<'_>) -> Metadata<'a> {
    let text = |key| item.at(key).0.and_then(Node::as_str).and_then(given);
    let suffix = text("objectName").map(str::to_owned).or_else(|| Some(text("name")?.replace('_', "-")));
    Metadata::suffixed(release, &suffix.unwrap_or_default())
}

pub(super) fn databases(release: &Release, rendered: &mut Rendered) -> Result<(), TemplateError> {
    let databases = release.values.databases.iter().zip(release.written("databases").items());
    let origin = |index| Origin::Item("databases", index);
    rendered.add_each(databases, origin, |(database, written)| {
        let each = |list| written.at(list).items().map(|item| tree(item.without(&[]))).collect::<Vec<_>>();
        template!("cloudnativepg/database.yaml").fill(context! {
            metadata => metadata(release, written).annotated().done(),
            cluster => release.names.full.as_str(),
            name => database.name.as_str(),
            item => tree(written.without(&["objectName", "schemas", "extensions"])),
            is_template => database.is_template,
            schemas => each("schemas"),
            extensions => each("extensions"),
        })
    })
}

pub(super) fn logical_replication(release: &Release, rendered: &mut Rendered) -> Result<(), TemplateError> {
    for (list, kind) in [("publications", "Publication"), ("subscriptions", "Subscription")] {
        let origin = |index| Origin::Item(list, index);
        rendered.add_each(release.written(list).items(), origin, |written| {
            template!("cloudnativepg/logical-replication.yaml").fill(context! {
                kind,
                metadata => metadata(release, written).done(),
                cluster => release.names.full.as_str(),
                item => tree(written.without(&["objectName"])),
            })
        })?;
    }
    Ok(())
}
