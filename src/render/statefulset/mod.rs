//! The objects for Patroni, made from the objects for the operator: its work, done at render time.
//!
//! Both targets so share every default and every rule, and the same values give the same Services, Secrets and bucket
//! layout. What is left for run time is done by the program in `agent/`.

mod access;
mod agent;
mod checks;
mod configuration;
mod console;
mod dynamic;
mod instances;
mod limits;
mod operands;
mod parameters;
mod patroni;
mod placement;
mod plan;
mod pooler;
mod security;
mod services;
mod setup;
mod sql;
mod support;
mod volumes;

pub use checks::{RULES, bears_on_target, check};
pub use limits::{LIMITS, Limit, Refuses};

use super::metadata::Metadata;
use super::{Origin, Rendered, TemplateError};
use crate::cnpg;
use crate::release::{Image, Release};
use crate::yaml::Node;
use dynamic::DynamicConfiguration;
use operands::Operands;
use plan::Plan;
use setup::Setup;

/// Among the operator's objects, only the console is one.
const CONSOLE_KIND: &str = "StatefulSet";

/// What the parts of the renderer read, and where their objects go.
struct Lowering<'a> {
    release: &'a Release,
    image: &'a str,
    operands: &'a Operands<'a>,
    rendered: Rendered,
}

/// Replaces the operator's objects. Those of built-in Kinds, and Prometheus's, stay.
pub fn lower(release: &Release, operator: Rendered) -> Result<Rendered, TemplateError> {
    let mut rendered = Rendered::default();
    if let (Some(operands), Image::WithPatroni(image)) = (&Operands::of(&operator.objects), &release.image) {
        let setup = Setup::new(operands);
        let mut dynamic = DynamicConfiguration::new(operands, &release.values.patroni, release.major);
        let plan = Plan::new(operands, &release.values.patroni, setup.passwords, dynamic.take_private());
        let mut lowering = Lowering { release, image, operands, rendered };
        lowering.access(&plan)?;
        lowering.generated_secrets(&plan)?;
        lowering.configuration(&dynamic, &plan, &setup.sql)?;
        lowering.services()?;
        lowering.snapshot_claim(&plan)?;
        lowering.instances()?;
        lowering.poolers()?;
        for (object, origin) in operator.objects.iter().zip(&operator.origins) {
            if object.kind() == CONSOLE_KIND {
                lowering.console(*origin, object.body.clone())?;
            }
        }
        rendered = lowering.rendered;
    }
    for (object, origin) in operator.objects.into_iter().zip(operator.origins) {
        let is_for_operator = [cnpg::GROUP, cnpg::BARMAN_GROUP].contains(&object.group());
        let holds_queries = object.kind() == "ConfigMap";
        if !is_for_operator && !holds_queries && object.kind() != CONSOLE_KIND {
            rendered.add(origin, object.body);
        }
    }
    Ok(rendered)
}

impl<'a> Lowering<'a> {
    fn spec(&self) -> &'a cnpg::ClusterSpec {
        &self.operands.cluster.spec
    }

    /// A field of the Cluster's spec, for a template to place as it is.
    fn field(&self, dotted: &str) -> Option<Node> {
        self.operands.cluster.object.body.get("spec")?.dig(dotted).cloned()
    }

    fn metadata(&self, name: impl Into<String>) -> Metadata<'a> {
        let metadata = Metadata::named(self.release, name.into());
        match &self.spec().inherited_metadata {
            Some(inherited) => metadata.labels(&inherited.labels).annotations(&inherited.annotations),
            None => metadata,
        }
    }

    fn add(&mut self, body: Node) {
        self.rendered.add(Origin::Section("cluster"), body);
    }
}
