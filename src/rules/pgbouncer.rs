//! PgBouncer's own configuration: which parameters a pooler takes, their values, and its `pg_hba` lines.

use super::common::choices;
use super::{Family, Input, Resource};
use crate::cnpg::PoolerSpec;
use crate::diagnostic::{Findings, Rule, Severity};
use crate::postgres::{NEWEST_MAJOR, hba, parse_bool};

pub(super) const FAMILY: Family = Family { rules: &[&POOLER_PARAMETER, &POOLER_VALUE, &POOLER_HBA], check };

pub const POOLER_PARAMETER: Rule = Rule {
    id: "pooler-parameter",
    severity: Severity::Error,
    summary: "A PgBouncer parameter is not among those that the operator allows",
    explanation: "The operator writes the addresses, the TLS files, the authentication query and the pool mode \
                  itself, and allows a fixed list of the other parameters.",
    wrong: "poolers: [{name: rw, parameters: {pool_mode: transaction}}]\n",
    right: "poolers: [{name: rw, poolMode: transaction}]\n",
};

pub const POOLER_VALUE: Rule = Rule {
    id: "invalid-pooler-value",
    severity: Severity::Error,
    summary: "PgBouncer cannot read a parameter's value",
    explanation: "The operator passes values on unread, and PgBouncer does not start with one that it cannot parse. \
                  Unlike PostgreSQL it takes no units and no words for switches: a time is a number of seconds, and a \
                  switch is `0` or `1`.",
    wrong: "poolers: [{name: rw, parameters: {query_timeout: 30s}}]\n",
    right: "poolers: [{name: rw, parameters: {query_timeout: \"30\"}}]\n",
};

const POOLER_HBA: Rule = Rule {
    id: "pooler-hba-line",
    severity: Severity::Warning,
    summary: "PgBouncer passes over a `pg_hba` line",
    explanation: "PgBouncer logs a line that it cannot read, and goes on without it. The operator's own last lines \
                  then let in any client with a password, including those that the line was to keep out.",
    wrong: "poolers: [{name: rw, pg_hba: [\"host all all 10.9.0.0/16 deny\"]}]\n",
    right: "poolers: [{name: rw, pg_hba: [\"host all all 10.9.0.0/16 reject\"]}]\n",
};

#[derive(Clone, Copy)]
enum Kind {
    Integer,
    Seconds,
    SslMode,
    Text,
}

/// The parameters that the operator allows.
const PARAMETERS: [(Kind, &str); 4] = [
    (
        Kind::Integer,
        "default_pool_size max_client_conn min_pool_size reserve_pool_size max_db_connections max_user_connections \
         max_prepared_statements application_name_add_host disable_pqexec listen_backlog log_connections \
         log_disconnections log_pooler_errors log_stats max_packet_size pkt_buf sbuf_loopcnt server_fast_close \
         server_reset_query_always server_round_robin stats_period tcp_defer_accept tcp_keepalive tcp_keepcnt \
         tcp_keepidle tcp_keepintvl tcp_socket_buffer tcp_user_timeout verbose",
    ),
    (
        Kind::Seconds,
        "autodb_idle_timeout cancel_wait_timeout client_idle_timeout client_login_timeout dns_max_ttl \
         dns_nxdomain_ttl idle_transaction_timeout query_timeout query_wait_timeout reserve_pool_timeout \
         server_check_delay server_connect_timeout server_idle_timeout server_lifetime server_login_retry \
         suspend_timeout",
    ),
    (Kind::SslMode, "client_tls_sslmode server_tls_sslmode"),
    (
        Kind::Text,
        "auth_type client_tls13_ciphers client_tls_ciphers ignore_startup_parameters server_check_query \
         server_reset_query server_tls13_ciphers server_tls_ciphers server_tls_protocols track_extra_parameters",
    ),
];

fn allowed() -> impl Iterator<Item = (Kind, &'static str)> {
    PARAMETERS.into_iter().flat_map(|(kind, names)| names.split(' ').map(move |name| (kind, name)))
}

fn check(input: &Input, findings: &mut Findings) {
    for pooler in &input.poolers {
        let pgbouncer = &pooler.spec.pgbouncer;
        for (name, value) in &pgbouncer.parameters {
            check_parameter(pooler, name, value, findings);
        }
        // PgBouncer reads a part of PostgreSQL's grammar.
        for (index, fault) in hba::check_hba(&pgbouncer.pg_hba, NEWEST_MAJOR) {
            findings.report(&POOLER_HBA, pooler.at("pgbouncer.pg_hba").index(index), fault.message).help = fault.help;
        }
    }
}

fn check_parameter(pooler: &Resource<PoolerSpec>, name: &str, value: &str, findings: &mut Findings) {
    let place = || pooler.at("pgbouncer.parameters").key(name);
    let Some((kind, _)) = allowed().find(|(_, allowed)| *allowed == name) else {
        let help = match name {
            "pool_mode" => "use `poolMode`".to_owned(),
            "auth_query" | "auth_user" => "use `authQuery`".to_owned(),
            "auth_hba_file" => "use `pg_hba`".to_owned(),
            _ => choices(name, allowed().map(|(_, name)| name), "remove it"),
        };
        let message = format!("the operator does not allow the PgBouncer parameter `{name}`");
        findings.report(&POOLER_PARAMETER, place(), message).on_key().help(help);
        return;
    };
    if let Some(form) = kind.unmet_by(value.trim()) {
        let finding = findings.report(&POOLER_VALUE, place(), format!("`{name}` must be {form}"));
        finding.help = parse_bool(value).map(|is_on| format!("a switch is `\"{}\"`", u8::from(is_on)));
    }
}

impl Kind {
    /// Words that complete "must be".
    fn unmet_by(self, value: &str) -> Option<&'static str> {
        let is_hex = value.starts_with("0x");
        let (fits, form) = match self {
            Kind::Integer => (is_hex || value.parse::<i64>().is_ok(), "a whole number"),
            Kind::Seconds => {
                (is_hex || value.parse::<f64>().is_ok_and(|it| it >= 0.0), "a number of seconds, without a unit")
            }
            Kind::SslMode => (
                super::external_clusters::SSL_MODES.iter().any(|mode| mode.eq_ignore_ascii_case(value)),
                "`disable`, `allow`, `prefer`, `require`, `verify-ca` or `verify-full`",
            ),
            Kind::Text => return None,
        };
        (!fits).then_some(form)
    }
}
