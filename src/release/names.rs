//! What a release and its cluster are called. The rules are the Helm chart's, so that nothing is renamed.

use crate::diagnostic::{Findings, Place, Rule, Severity};
use crate::manifest::names::{is_dns_label, is_dns_subdomain, short_digest};
use crate::values::{Values, given};
use crate::yaml::{Path, Span};

pub static INVALID_RELEASE: Rule = Rule {
    id: "invalid-release",
    severity: Severity::Error,
    summary: "A release's name or namespace is not valid",
    explanation: "As in Helm, a release's name has at most 53 characters: lower-case letters, digits, `-` and `.`. \
        A namespace is a DNS label.",
    wrong: "namespaceOverride: Shop\n",
    right: "namespaceOverride: shop\n",
};

const DEFAULT_SHORT_NAME: &str = "cluster";
const LONGEST_RELEASE: usize = 53;
const LONGEST_LABEL: usize = 63;

/// What is said about a release outside its values.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    pub name: String,
    pub namespace: Option<String>,
    /// The alias under which an umbrella chart lists the `cluster` chart.
    pub alias: Option<String>,
    /// Where a file gives the name, if one does.
    pub span: Span,
}

#[derive(Debug, Clone)]
pub struct Names {
    pub release: String,
    /// The label `app.kubernetes.io/name`.
    pub short: String,
    /// The cluster's name, with which every other object's starts.
    pub full: String,
    pub namespace: Option<String>,
    /// The value of the release label. It tells two aliases apart and does not follow `fullnameOverride`.
    pub label: String,
}

impl Names {
    pub(super) fn resolve(identity: &Identity, values: &Values, findings: &mut Findings) -> Names {
        let mut release = identity.name.as_str();
        let outside = Place::Text(identity.span, Path::default());
        if release.len() > LONGEST_RELEASE || !is_dns_subdomain(release) {
            findings
                .report(&INVALID_RELEASE, &outside, format!("{release:?} is not a valid name for a release"))
                .help(format!("use at most {LONGEST_RELEASE} lower-case letters, digits and dashes"));
            release = "release";
        }
        let overridden = given(&values.namespace_override);
        let mut namespace = overridden.or(identity.namespace.as_deref());
        if let Some(invalid) = namespace.filter(|namespace| !is_dns_label(namespace)) {
            let place = if overridden.is_some() { "namespaceOverride".into() } else { outside };
            findings
                .report(&INVALID_RELEASE, place, format!("{invalid:?} is not a valid name for a namespace"))
                .help(format!("use at most {LONGEST_LABEL} lower-case letters, digits and dashes"));
            namespace = Some("default");
        }
        let short = given(&values.name_override).or(identity.alias.as_deref()).unwrap_or(DEFAULT_SHORT_NAME);
        let full = match given(&values.fullname_override) {
            Some(full) => full.to_owned(),
            None if release.contains(short) => release.to_owned(),
            None => format!("{release}-{short}"),
        };
        let short = trimmed(&short[..short.floor_char_boundary(LONGEST_LABEL)]);
        Names {
            release: release.to_owned(),
            short: short.to_owned(),
            full: trimmed(&full).to_owned(),
            namespace: namespace.map(str::to_owned),
            label: release_label(release, short),
        }
    }

    /// The name of an object that belongs to the cluster.
    pub fn of(&self, suffix: &str) -> String {
        [&self.full, "-", suffix].concat()
    }
}

fn trimmed(name: &str) -> &str {
    name.strip_suffix('-').unwrap_or(name)
}

/// No release's name holds `_`, so no two releases share a label.
fn release_label(release: &str, short: &str) -> String {
    if short == DEFAULT_SHORT_NAME {
        return release.to_owned();
    }
    let label = format!("{release}_{short}");
    if label.len() <= LONGEST_LABEL {
        return label;
    }
    let digest = short_digest(short, 4);
    format!("{release}_{digest}")
}
