//! Argo CD's build environment, which it expands in a Helm source's parameters and file names.

use super::argo::Application;
use super::fields::text;
use crate::input::Placeholder;
use crate::yaml::Node;

pub(super) struct Variables<'a> {
    pub application: &'a Application<'a>,
    pub source: &'a Node,
}

impl Variables<'_> {
    /// `None` if it needs what only Argo CD knows. Another tool's `${NAME}` stays.
    pub(super) fn expand(&self, text: &str) -> Option<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let length = match after.chars().next() {
                Some('{') => after.find('}').map_or(0, |end| end + 1),
                Some('0'..='9' | '*' | '#' | '$' | '@' | '!' | '?' | '-') => 1,
                _ => after.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(after.len()),
            };
            let (whole, name) = (&rest[before.len()..][..=length], after[..length].trim_matches(['{', '}']));
            let is_foreign = Placeholder::Variable.is_in(whole) && !name.starts_with("ARGOCD_APP_");
            expanded.extend([before, if is_foreign || length == 0 { whole } else { self.get(name)? }]);
            rest = &after[length..];
        }
        Some(expanded + rest)
    }

    fn get(&self, name: &str) -> Option<&str> {
        let Application { declared, filled, .. } = self.application;
        // Outside Argo CD's own namespace, the name has the Application's before it.
        let is_at_home = matches!(text(declared, "metadata.namespace"), "" | "argocd");
        Some(match name.strip_prefix("ARGOCD_APP_") {
            Some("NAME") => is_at_home.then(|| text(filled, "metadata.name"))?,
            Some("NAMESPACE") => text(filled, "spec.destination.namespace"),
            Some("PROJECT_NAME") => text(filled, "spec.project"),
            Some("SOURCE_PATH") => text(self.source, "path"),
            Some("SOURCE_REPO_URL") => text(self.source, "repoURL"),
            Some("SOURCE_TARGET_REVISION") => text(self.source, "targetRevision"),
            Some(_) => return None,
            None if name == "$" => "$",
            None => "",
        })
    }
}
