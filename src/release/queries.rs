//! Custom metric queries, held against what the operator's exporter does with them.

use foldhash::{HashMap, HashMapExt};

use super::resolver::Resolver;
use crate::diagnostic::{Findings, Rule, Severity};
use crate::values::{ColumnUsage, CustomQuery, SETTING_UNUSED};
use crate::yaml::Path;

pub(super) static UNEXPORTABLE_METRIC: Rule = Rule {
    id: "unexportable-metric",
    severity: Severity::Warning,
    summary: "A custom query gives metrics that the exporter drops, or that fail every scrape",
    explanation: "A metric is named `cnpg_QUERY_COLUMN`, so both parts are letters, digits and `_`. Two series with \
        the same name and labels fail the whole scrape, and the cluster then has no metrics and no alerts. That \
        happens when two columns give one name, or a query runs in several databases with no label to tell them apart.",
    wrong: "cluster:\n  monitoring:\n    customQueries:\n      - name: tables\n        target_databases: [\"*\"]\n        \
        query: SELECT count(*) AS total FROM pg_tables\n        metrics: [{total: {usage: GAUGE}}]\n",
    right: "cluster:\n  monitoring:\n    customQueries:\n      - name: tables\n        target_databases: [\"*\"]\n        \
        query: SELECT current_database() AS datname, count(*) AS total FROM pg_tables\n        \
        metrics: [{datname: {usage: LABEL}}, {total: {usage: GAUGE}}]\n",
};

const INSTRUMENTATION: &str = "cluster.monitoring.instrumentation";

pub(super) fn check(resolver: &mut Resolver<'_>) {
    let monitoring = &resolver.values.cluster.monitoring;
    let at = |index| Path::from("cluster.monitoring.customQueries").index(index);
    let (mut queries, mut metrics) = (HashMap::new(), HashMap::new());
    for (index, query) in monitoring.custom_queries.iter().enumerate() {
        // The exporter keeps its queries by name, and reads the built-in ones after these.
        let first = *queries.entry(&query.name).or_insert(index);
        let winner = match query.name.as_str() {
            _ if first != index => at(first).key("name"),
            "pg_stat_subscription" if monitoring.instrumentation.logical_replication => {
                Path::from(INSTRUMENTATION).key("logicalReplication")
            }
            "pg_stat_statements" if monitoring.instrumentation.pg_stat_statements => {
                Path::from(INSTRUMENTATION).key("pgStatStatements")
            }
            _ => {
                check_query(query, &at(index), resolver.findings);
                check_columns(query, &at(index), &mut metrics, resolver.findings);
                continue;
            }
        };
        resolver
            .findings
            .report(&SETTING_UNUSED, at(index).key("name"), "this query never runs, since another has its name")
            .related(winner, "gives the one that runs")
            .help("rename it");
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn check_query(query: &CustomQuery, at: &Path, findings: &mut Findings) {
    let usages = || query.metrics.iter().flat_map(|item| item.values()).map(|column| column.usage);
    let mut report =
        |field, message, help| _ = findings.report(&UNEXPORTABLE_METRIC, at.key(field), message).help(help);
    if !is_word(&query.name) {
        report("name", "this cannot be part of a metric's plain name", "use letters, digits and `_`");
    }
    if query.query.trim().is_empty() {
        report("query", "the query is empty", "give the SQL");
    }
    if usages().all(|usage| matches!(usage, ColumnUsage::Label | ColumnUsage::Discard)) {
        report("metrics", "no column becomes a metric", "give a column the usage `GAUGE` or `COUNTER`");
    }
    let databases = &query.target_databases;
    let runs_in_several = databases.len() > 1 || databases.iter().any(|name| name.contains(['*', '?', '[']));
    if runs_in_several && !usages().any(|usage| usage == ColumnUsage::Label) {
        let message = "each database gives the same series, which fails every scrape";
        report("target_databases", message, "select `current_database()` too, with the usage `LABEL`");
    }
}

/// `metrics` has where each name so far comes from.
fn check_columns(query: &CustomQuery, at: &Path, metrics: &mut HashMap<String, Path>, findings: &mut Findings) {
    let mut columns = HashMap::new();
    let listed = query.metrics.iter().enumerate().flat_map(|(index, item)| item.iter().map(move |it| (index, it)));
    for (index, (name, column)) in listed {
        let place = at.key("metrics").index(index).key(name);
        let own_name = column.name.as_deref().filter(|it| !it.is_empty()).unwrap_or(name);
        let (is_plain, metric) = match column.usage {
            ColumnUsage::Discard => (true, None),
            ColumnUsage::Label => {
                (is_word(name) && !name.starts_with("__") && !name.starts_with(|it: char| it.is_ascii_digit()), None)
            }
            ColumnUsage::Duration => (is_word(own_name), Some(format!("cnpg_{}_{own_name}_milliseconds", query.name))),
            _ => (is_word(own_name), Some(format!("cnpg_{}_{own_name}", query.name))),
        };
        let (message, other) = if let Some(first) = columns.insert(name, place.clone()) {
            ("this column is already listed".to_owned(), Some(first))
        } else if let Some((name, first)) =
            metric.and_then(|it| Some(it.clone()).zip(metrics.insert(it, place.clone())))
        {
            (format!("another column already gives the metric `{name}`"), Some(first))
        } else if !is_plain {
            ("this is no plain name for a metric or a label".to_owned(), None)
        } else {
            continue;
        };
        let finding = findings.report(&UNEXPORTABLE_METRIC, place, message).on_key();
        match other {
            Some(first) => finding.related(first, "the other one").help("rename one of the two"),
            None => finding.help("rename it with `AS`, to letters, digits and `_`"),
        };
    }
}
