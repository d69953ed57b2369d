//! The ConfigMaps: Patroni's four, and the agent's.

use minijinja::context;

use super::dynamic::DynamicConfiguration;
use super::plan::Plan;
use super::{Lowering, agent};
use crate::manifest::patroni::{CLUSTER_LABEL, CONFIG_ANNOTATION, PLAN_KEY, SCOPE_LABEL, SETUP_KEY};
use crate::render::TemplateError;
use crate::render::template::{template, tree};
use crate::yaml::Node;

/// Rendered so that Patroni needs no right to create anything.
pub(super) const STATE: [&str; 4] = ["config", "leader", "failover", "sync"];

impl Lowering<'_> {
    pub(super) fn configuration(
        &mut self,
        dynamic: &DynamicConfiguration,
        plan: &Plan,
        setup_sql: &str,
    ) -> Result<(), TemplateError> {
        let operands = self.operands;
        let config_map = template!("statefulset/config-map.yaml");
        for suffix in STATE {
            let mut metadata = self.metadata(operands.named(suffix)).protected();
            metadata = metadata.label(CLUSTER_LABEL, operands.name).label(SCOPE_LABEL, operands.name);
            if suffix == "config" {
                metadata = metadata.annotation(CONFIG_ANNOTATION, &dynamic.to_annotation());
            }
            self.add(config_map.fill(context! { metadata => metadata.done(), data => () })?);
        }

        let plan = serde_json::to_string_pretty(plan).unwrap_or_default() + "\n";
        let files = [(PLAN_KEY, plan.as_str()), (SETUP_KEY, setup_sql)].into_iter().chain(agent::FILES.iter().copied());
        self.add(config_map.fill(context! {
            metadata => self.metadata(operands.named("agent")).done(),
            data => tree(files.map(|(name, text)| (name, Node::text(text))).collect::<Node>()),
        })?);
        Ok(())
    }
}
